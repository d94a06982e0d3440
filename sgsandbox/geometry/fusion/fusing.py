"""Many solids as one body that can be printed: closed, with nothing inside, and standing on z = 0."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.errors import InputError
from sgsandbox.geometry.fusion import distance_field, union
from sgsandbox.geometry.fusion.bodies import (
    Body,
    Pieces,
    ProgressCallback,
    bounds,
    filled,
    packed,
    pieces_of,
    portion,
    snapped,
)
from sgsandbox.geometry.fusion.thickening import ClosedMeshes, closed_meshes_of, decompose
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Solids

MeshInstances = tuple[Mesh, Solids]  # a mesh, and the places of its copies

MOST_EXACT_TRIANGLES = 200_000
# Of the artefact's longest side. Solids that only touch then overlap, by enough to show in single precision.
_MARGIN = 1e-5
_PLATE_RIM = 0.04  # of the body's longer side
_PLATE_COLOR = 0xB4B0A8
_SIZING_ROUNDS = 30


class Sizing(NamedTuple):
    """In millimetres."""

    height: float | None  # with the plate; None makes a unit a millimetre
    base: float  # the plate's thickness, or 0 for none
    thickness: float

    def scale(self, span: float) -> float:
        """Millimetres to a unit, for a body so high. It is sunk halfway into the plate, to hold well."""
        return 1.0 if self.height is None else (self.height - self.base / 2) / span


class Fusion(NamedTuple):
    body: Body  # in millimetres
    cell: float  # of the distance field, in millimetres; 0 if the union is exact
    loose: int  # the pieces that are, or were, joined neither to the largest nor to the plate
    loose_share: float  # of the volume


class _Stock:
    """The meshes to be fused. They are made anew for each pass, so that memory stays small."""

    def __init__(self, groups: list[MeshInstances]) -> None:
        self._groups = [(decompose(mesh), solids, packed(solids.color)) for mesh, solids in groups]
        self.triangle_count = sum(
            decomposition.triangle_count * len(colors) for decomposition, _, colors in self._groups
        )

    def closed_meshes(self, least: float, progress: ProgressCallback, margin: float = 0) -> Iterator[ClosedMeshes]:
        done = 0
        for decomposition, solids, colors in self._groups:
            for closed_meshes in closed_meshes_of(decomposition, solids, colors, least, margin):
                progress(done / self.triangle_count)
                done += len(closed_meshes.vertices) * len(closed_meshes.triangles)
                yield closed_meshes

    def sides(self, least: float, progress: ProgressCallback) -> list[float]:
        low, high = bounds(closed_meshes.vertices for closed_meshes in self.closed_meshes(least, progress))
        return list(high - low)


def fuse(groups: list[MeshInstances], sizing: Sizing, progress: ProgressCallback, *, drop_loose: bool) -> Fusion:
    # Measured from one of their own, they keep their precision however far from the origin they grew.
    origin = groups[0][1].center[0].astype(float)
    groups = [(mesh, solids._replace(center=solids.center - origin)) for mesh, solids in groups]
    first_pass = portion(progress, 0, 0.5 if drop_loose else 0.75)
    body, cell = _united(_Stock(groups), sizing, first_pass)
    pieces = pieces_of(body, portion(first_pass, 1, 1))
    floor, held = _held(pieces, sizing, drop_loose=drop_loose)
    shown = held | (not drop_loose)
    low, high = pieces.low[shown].min(axis=0), pieces.high[shown].max(axis=0)
    share = pieces.volumes[~held].sum() / pieces.volumes.sum()
    # What is dropped has coarsened and thickened the rest. If by much, the rest is fused again by itself.
    if 2 * (high - low).max() < np.ptp(body.vertices, axis=0).max() and (near := _fewer(groups, low, high)):
        again = fuse(near, sizing, portion(progress, 0.5, 1), drop_loose=True)
        apart = ((pieces.low > high) | (pieces.high < low)).any(axis=1)
        return again._replace(loose=max(again.loose + int(apart.sum()), 1), loose_share=share)
    scale = sizing.scale(high[2] - floor)
    body, foot = body.select(shown[pieces.labels]), np.array([*(low + high)[:2] / 2, floor - sizing.base / 2 / scale])
    body = body._replace(vertices=(body.vertices - foot) * scale)
    if sizing.base:
        reach = ((high - low)[:2] / 2 + _PLATE_RIM * (high - low)[:2].max()) * scale
        corners = np.array([*-reach, 0]), np.array([*reach, sizing.base])
        body = filled(
            union.on_plate(body, *corners, _PLATE_COLOR, portion(progress, 0.75, 0.9)), portion(progress, 0.9, 0.95)
        )
    return Fusion(snapped(body, portion(progress, 0.95, 0.95)), cell * scale, int((~held).sum()), share)


def _united(stock: _Stock, sizing: Sizing, progress: ProgressCallback) -> tuple[Body, float]:
    """In units, with the cell of the distance field if there was one."""
    waiting = portion(progress, 0, 0)
    least = _least_thickness(stock, sizing, waiting)
    if stock.triangle_count > MOST_EXACT_TRIANGLES:
        return distance_field.fused(stock.closed_meshes, least, progress)
    margin = _MARGIN * max(stock.sides(least, waiting))
    body = union.united(stock.closed_meshes(least, waiting, margin), margin / 10, portion(progress, 0, 0.9))
    return filled(body, portion(progress, 0.9, 1)), 0.0


def _held(pieces: Pieces, sizing: Sizing, *, drop_loose: bool) -> tuple[float, NDArray[np.bool_]]:
    """The level that the body stands on, and the pieces that are not loose."""
    largest, bottoms, tops = pieces.volumes.argmax(), pieces.low[:, 2], pieces.high[:, 2]
    floor = bottoms[largest] if drop_loose else bottoms.min()
    if not sizing.base:
        return floor, np.arange(len(tops)) == largest
    top = tops.max()
    while True:  # dropping the top enlarges the rest, which may lift another piece off the plate
        held = (bottoms < floor + sizing.base / 2 / sizing.scale(top - floor)) & (tops > floor)
        if not drop_loose or tops[held].max() == top:
            return floor, held
        top = tops[held].max()


def _fewer(groups: list[MeshInstances], low: Floats, high: Floats) -> list[MeshInstances]:
    """The solids whose middles lie in a box, or nothing if that is all of them."""
    masks = [np.all((solids.center >= low) & (solids.center <= high), axis=1) for _, solids in groups]
    if all(mask.all() for mask in masks):
        return []
    return [(mesh, solids.select(mask)) for (mesh, solids), mask in zip(groups, masks, strict=True) if mask.any()]


def _least_thickness(stock: _Stock, sizing: Sizing, progress: ProgressCallback) -> float:
    """In units. Thickening makes the artefact taller, so that it is scaled down and must be thickened again."""
    if sizing.height is None or sizing.thickness == 0:
        return sizing.thickness
    least = 0.0
    for _ in range(_SIZING_ROUNDS):
        needed = sizing.thickness / sizing.scale(stock.sides(least, progress)[2])
        if needed <= least:
            return least
        least = needed * 1.005
    raise InputError(
        f"No solid that is {sizing.height:g} mm high can be {sizing.thickness:g} mm thick everywhere. "
        "Give a greater height or a smaller thickness."
    )
