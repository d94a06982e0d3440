"""Many solids as one body that can be printed: closed, with nothing inside, and standing on z = 0."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.errors import InputError
from sgsandbox.geometry.fusion import distance_field, union
from sgsandbox.geometry.fusion.bodies import (
    PLATE_COLOR,
    Body,
    Pieces,
    ProgressCallback,
    filled,
    pieces_of,
    portion,
    snapped,
)
from sgsandbox.geometry.fusion.skin import skinned
from sgsandbox.geometry.fusion.stock import Stock
from sgsandbox.geometry.solids import Floats

MOST_EXACT_TRIANGLES = 200_000
# Of the artefact's longest side. Solids that only touch then overlap, by enough to show in single precision.
_MARGIN = 1e-5
_PLATE_RIM = 0.04  # of the body's longer side
_SIZING_ROUNDS = 30
_SAME_HEIGHT = 0.95


class Sizing(NamedTuple):
    """In millimetres."""

    height: float | None  # with the plate; None makes a unit a millimetre
    base: float  # the plate's thickness, or 0 for none
    thickness: float
    smooth: float  # the radius of fillets, or 0 for none

    def scale(self, span: float) -> float:
        """Millimetres to a unit, for a body so high. It is sunk halfway into the plate, to hold well."""
        return 1.0 if self.height is None else (self.height - self.base / 2) / span


class Fusion(NamedTuple):
    body: Body  # in millimetres
    cell: float  # of the distance field, in millimetres; 0 if the union is exact
    loose: int  # the pieces that are, or were, joined neither to the largest nor to the plate
    loose_share: float  # of the volume
    scale: float  # millimetres to a unit
    foot: Floats  # where in the world the body's origin lies


def fuse(
    stock: Stock, sizing: Sizing, progress: ProgressCallback, *, drop_loose: bool, levels: Floats | None = None
) -> Fusion:
    """`levels` are the world's z at the bottom and the top of what is not loose, once a first pass has found them."""
    first_pass = portion(progress, 0, 0.5 if drop_loose else 0.75)
    body, cell = _united(stock, sizing, levels, first_pass)
    pieces = pieces_of(body, portion(first_pass, 1, 1))
    floor, held = _held(pieces, sizing, drop_loose=drop_loose)
    shown = held | (not drop_loose)
    low, high = pieces.low[shown].min(axis=0), pieces.high[shown].max(axis=0)
    share = pieces.volumes[~held].sum() / pieces.volumes.sum()
    # What is dropped has coarsened and thickened the rest. If by much, the rest is fused again by itself.
    extent = np.ptp(body.vertices, axis=0)
    near = stock.within(low, high) if 2 * (high - low).max() < extent.max() else None
    # So is a skin, if what is dropped has taken its flat foot or changed the size of its fillets.
    if (
        sizing.smooth
        and levels is None
        and (floor > pieces.low[:, 2].min() or high[2] - floor < _SAME_HEIGHT * extent[2])
    ):
        near = stock.within(low, high) or stock
    if near:
        levels = np.array([floor, high[2]]) + stock.origin[2]
        again = fuse(near, sizing, portion(progress, 0.5, 1), drop_loose=True, levels=levels)
        apart = ((pieces.low > high) | (pieces.high < low)).any(axis=1) & (near is not stock)
        return again._replace(loose=max(again.loose + int(apart.sum()), 1), loose_share=share)
    scale = sizing.scale(high[2] - floor)
    body, foot = body.select(shown[pieces.labels]), np.array([*(low + high)[:2] / 2, floor - sizing.base / 2 / scale])
    body = body._replace(vertices=(body.vertices - foot) * scale)
    if sizing.base:
        reach = ((high - low)[:2] / 2 + _PLATE_RIM * (high - low)[:2].max()) * scale
        corners = np.array([*-reach, 0]), np.array([*reach, sizing.base])
        body = filled(
            union.on_plate(body, *corners, PLATE_COLOR, portion(progress, 0.75, 0.9)), portion(progress, 0.9, 0.95)
        )
    body = snapped(body, portion(progress, 0.95, 0.95))
    return Fusion(body, cell * scale, int((~held).sum()), share, scale, foot + stock.origin)


def _united(stock: Stock, sizing: Sizing, levels: Floats | None, progress: ProgressCallback) -> tuple[Body, float]:
    """In units, with the cell of the distance field if there was one."""
    waiting = portion(progress, 0, 0)
    least = _least_thickness(stock, sizing, waiting)
    if sizing.smooth:
        floor = None if levels is None else levels[0] - stock.origin[2]
        span = stock.extent(least, waiting)[2] if levels is None else levels[1] - levels[0]
        scale = sizing.scale(span)
        return skinned(stock, least, sizing.smooth / scale, scale, floor, progress)
    if stock.triangle_count > MOST_EXACT_TRIANGLES:
        return distance_field.traced(stock.closed_meshes, least, progress)
    margin = _MARGIN * stock.extent(least, waiting).max()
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


def _least_thickness(stock: Stock, sizing: Sizing, progress: ProgressCallback) -> float:
    """In units. Thickening makes the artefact taller, so that it is scaled down and must be thickened again."""
    if sizing.height is None or sizing.thickness == 0:
        return sizing.thickness
    least = 0.0
    for _ in range(_SIZING_ROUNDS):
        needed = sizing.thickness / sizing.scale(stock.extent(least, progress)[2])
        if needed <= least:
            return least
        least = needed * 1.005
    raise InputError(
        f"No solid that is {sizing.height:g} mm high can be {sizing.thickness:g} mm thick everywhere. "
        "Give a greater height or a smaller thickness."
    )
