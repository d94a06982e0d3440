"""Closed surfaces with coloured triangles: what fusing makes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors, clusters, compacted, cone_volumes, members
from sgsandbox.interrupts import Uninterrupted

# Told the part of a job that is done, from 0 to 1. It cancels the job by raising.
ProgressCallback = Callable[[float], None]
PLATE_COLOR = 0xB4B0A8
_TRIANGLES_AT_ONCE = 300_000
_GRID_BITS = 20  # on each side of the origin: single precision holds that with room to spare


class Body(NamedTuple):
    vertices: Floats  # (v, 3)
    triangles: Integers  # (t, 3); each edge belongs to two
    colors: Integers  # (t,) sRGB as 0xRRGGBB

    def select(self, which: NDArray[np.bool_]) -> "Body":
        return Body(*compacted(self.vertices, self.triangles[which]), self.colors[which])


class Pieces(NamedTuple):
    """The separate surfaces of a body."""

    labels: Integers  # (t,) the piece of each triangle
    volumes: Floats  # (p,) negative for the wall of a cavity
    low: Floats  # (p, 3)
    high: Floats  # (p, 3)


def portion(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    return lambda part: progress(start + (end - start) * part)


def packed(colors: Floats) -> Integers:
    """(..., 3) channels from 0 to 1 as 0xRRGGBB."""
    codes: Integers = np.rint(colors.clip(0, 1) * 255).astype(np.int64) @ [1 << 16, 1 << 8, 1]
    return codes


def channels(colors: Integers) -> NDArray[np.uint8]:
    """0xRRGGBB as (..., 3) bytes."""
    return (colors[..., None] >> [16, 8, 0] & 255).astype(np.uint8)


def nearest_colors(points: Floats, colors: Integers, places: Floats) -> Integers:
    """For each place, the colour of the nearest point."""
    if colors.min() == colors.max():
        return np.full(len(places), colors[0])
    with Uninterrupted():
        from scipy.spatial import KDTree

    return np.asarray(colors[KDTree(points, balanced_tree=False).query(places)[1]])


def slices(count: int, length: int) -> list[slice]:
    return [slice(first, min(first + length, count)) for first in range(0, count, length)]


def bounds(batches: Iterable[Floats]) -> Floats:
    """(2, 3): the lowest and the highest coordinates among arrays of points."""
    columns = (np.ascontiguousarray(points.reshape(-1, 3).T) for points in batches)
    ends = np.array([(each.min(axis=1), each.max(axis=1)) for each in columns])
    return np.array([ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)])


def pieces_of(body: Body, progress: ProgressCallback) -> Pieces:
    of_vertices = clusters(len(body.vertices), body.triangles[:, :2], body.triangles[:, 1:])
    labels, count = of_vertices[body.triangles[:, 0]], of_vertices.max() + 1
    volumes, low, high = np.zeros(count), np.full((3, count), np.inf), np.full((3, count), -np.inf)
    for axis in range(3):
        np.minimum.at(low[axis], of_vertices, body.vertices[:, axis])
        np.maximum.at(high[axis], of_vertices, body.vertices[:, axis])
    for rows in slices(len(labels), _TRIANGLES_AT_ONCE):
        progress(rows.start / len(labels))
        corners = body.vertices[body.triangles[rows]] - low.T[labels[rows], None]
        volumes += np.bincount(labels[rows], cone_volumes(corners), count)
    return Pieces(labels, volumes, low.T, high.T)


def filled(body: Body, progress: ProgressCallback) -> Body:
    """Without closed cavities, or whatever floats in them."""
    pieces = pieces_of(body, portion(progress, 0, 0.5))
    kept, cavities = pieces.volumes > 0, np.flatnonzero(pieces.volumes <= 0)
    if len(cavities) == 0:
        return body
    rows = members(pieces.labels)
    for done, cavity in enumerate(cavities):
        within = ((pieces.low >= pieces.low[cavity]) & (pieces.high <= pieces.high[cavity])).all(axis=1)
        for piece in np.flatnonzero(within & kept):
            progress(0.5 + done / len(cavities) / 2)
            wall = body.vertices[body.triangles[rows[cavity]]]
            kept[piece] = not _surrounds(wall, body.vertices[body.triangles[rows[piece][0], 0]])
    return body.select(kept[pieces.labels])


def _surrounds(corners: Floats, point: Floats) -> bool:
    """Whether the triangles' solid angles add up to a whole sphere."""
    rays = corners - point
    lengths = np.linalg.norm(rays, axis=2)
    products = np.einsum("tij,tij->ti", rays, np.roll(rays, 1, axis=1)) * np.roll(lengths, -1, axis=1)
    return bool(abs(np.arctan2(6 * cone_volumes(rays), lengths.prod(axis=1) + products.sum(axis=1)).sum()) > np.pi)


def snapped(body: Body, progress: ProgressCallback) -> Body:
    """On a grid that single precision holds exactly, with no two vertices alike and no triangle without area.

    STL tells vertices apart only by their place, and readers that throw flat triangles away would open the surface.
    """
    step = 2.0 ** (np.ceil(np.log2(np.abs(body.vertices).max() * 1.01)) - _GRID_BITS)
    nodes, doubtful = np.round(body.vertices / step), body.triangles
    nudges = np.random.default_rng(0)
    while True:
        keys = (nodes.astype(np.int64) + 2**_GRID_BITS) @ [1 << 2 * (_GRID_BITS + 1), 1 << _GRID_BITS + 1, 1]
        order, moving = np.argsort(keys, kind="stable"), np.zeros(len(nodes), bool)
        moving[order[1:][np.diff(keys[order]) == 0]] = True
        for rows in slices(len(doubtful), _TRIANGLES_AT_ONCE):
            progress(0)
            moving[doubtful[rows][~area_vectors(nodes[doubtful[rows]]).any(axis=1)]] = True
        if not moving.any():
            return body._replace(vertices=nodes * step)
        nodes[moving, :2] += nudges.integers(-1, 2, (moving.sum(), 2))  # not in z, so that what stands stays flat
        doubtful = body.triangles[moving[body.triangles].any(axis=1)]
