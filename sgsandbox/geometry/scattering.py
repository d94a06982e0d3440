"""An even spread of points over a surface, with the same bits on every platform.

Sums are exact, and floats meet only + - * / and sqrt, one operation at a time.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from sgsandbox.errors import InputError
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Integers

MOST_POINTS = 1_000_000
CANDIDATES = 8  # for each point
# A patch, a coordinate and a candidate's row share one 63-bit sorting key.
_COORDINATE_BITS, _ROW_BITS = 20, 23
_GOLDEN_TURN = 2654435769  # of 2³²


def point_count(mesh: Mesh, spacing: float, *, size: ArrayLike = 1.0) -> int:
    """How many points `scatter` gives, without the work."""
    return _count(_stretched(mesh, size)[2], spacing)


def _stretched(mesh: Mesh, size: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The corners of each triangle, the cross product of its sides, and twice its area."""
    corners = mesh.vertices[mesh.triangles] * np.asarray(size, float)
    crossed = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.sqrt(crossed[:, 0] * crossed[:, 0] + crossed[:, 1] * crossed[:, 1] + crossed[:, 2] * crossed[:, 2])
    return corners, crossed, areas


def _count(areas: Floats, spacing: float) -> int:
    if not 0 < spacing < math.inf:
        raise InputError(f"A spacing of {spacing:g} cannot be used. Give a number above 0.")
    area = math.fsum(areas.tolist()) / 2
    if not 0 < area < math.inf:
        raise InputError("The mesh has no surface to scatter over. Give it a size above 0.")
    if area / spacing / spacing > MOST_POINTS:
        raise InputError(
            f"A spacing of {spacing:g} would put over {MOST_POINTS:,} points on the mesh. "
            f"Use {1.01 * math.sqrt(area / MOST_POINTS):.3g} or more."
        )
    return max(round(area / spacing / spacing), 1)


def scatter(mesh: Mesh, spacing: float, *, size: ArrayLike = 1.0) -> tuple[Floats, Floats]:
    """Points on the mesh once it is stretched by `size`, and the normals of their triangles, each (n, 3).

    Each point is the middle of a patch with an area of about `spacing` squared. There is always at least one.
    """
    corners, crossed, areas = _stretched(mesh, size)
    count = _count(areas, spacing)
    points, triangles = _candidates(corners, areas, count * CANDIDATES)
    low, side = corners.min(axis=(0, 1)), np.ptp(corners, axis=(0, 1)).max()
    places = ((points - low) / side * (2**_COORDINATE_BITS - 1)).astype(np.int64)
    chosen = _middles_of_patches(places, count)
    return points[chosen], crossed[triangles[chosen]] / areas[triangles[chosen], None]


def thinned(points: Floats) -> Floats:
    """An evenly spread one of every CANDIDATES points."""
    places = (points - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1) * (2**_COORDINATE_BITS - 1)
    return points[_middles_of_patches(places.astype(np.int64), len(points) // CANDIDATES)]


def _middles_of_patches(places: Integers, count: int) -> Integers:
    patches = _patches(places, count)
    offsets = places[patches] * CANDIDATES - places[patches].sum(axis=1, keepdims=True)
    chosen: Integers = patches[np.arange(count), (offsets * offsets).sum(axis=2).argmin(axis=1)]
    return chosen


def _candidates(corners: Floats, areas: Floats, count: int) -> tuple[Floats, Integers]:
    """Equal steps through the triangles' areas, and golden steps across each triangle."""
    weights = (areas / areas.max() * 2**30).astype(np.int64)
    ends, rows = np.cumsum(weights), np.arange(count, dtype=np.int64)
    passed = (rows + 0.5) / count * ends[-1]
    triangles = np.searchsorted(ends, passed, side="right")
    outward = np.sqrt((ends[triangles] - passed) / weights[triangles])[:, None]
    across = ((rows * _GOLDEN_TURN + 2**31) % 2**32 / 2**32)[:, None]
    tip, left, right = (corners[triangles, corner] for corner in range(3))
    return tip + outward * (left - tip + across * (right - left)), triangles


def _patches(places: Integers, count: int) -> Integers:
    """(count, candidates) rows of `places`, by halving each group across its longest side."""
    order, cuts = np.arange(len(places), dtype=np.int64), np.array([0, count])
    while len(cuts) <= count:
        ordered, starts = places[order], cuts[:-1] * CANDIDATES
        axes = (np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts)).argmax(axis=1)
        groups = np.repeat(np.arange(len(starts), dtype=np.int64), np.diff(cuts) * CANDIDATES)
        keys = (groups << _COORDINATE_BITS | places[order, axes[groups]]) << _ROW_BITS | order
        order = np.sort(keys) & (2**_ROW_BITS - 1)
        cuts = np.union1d(cuts, (cuts[:-1] + cuts[1:]) // 2)
    return order.reshape(count, CANDIDATES)
