"""The size and build of a heap of solids."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Floats, Integers, Solids, rotation_matrices
from sgsandbox.measures import contacts
from sgsandbox.measures.wrapping import laid_out

_SLACK = 1e-3  # the widest gap that counts as touching, as a part of the smaller solid
_SAMPLES = 16_384
_GOLDEN = (5**0.5 - 1) / 2
_EXACT = {
    "cube": (contacts.CUBE, 1.0),
    "sphere": (contacts.SPHERE, math.pi / 6),
    "cylinder": (contacts.CYLINDER, math.pi / 4),
    "cone": (contacts.CONE, math.pi / 12),
}


class _Outline(NamedTuple):
    """A shape at size 1. One with dents counts as its convex hull."""

    kind: int
    volume: float
    corners: Floats = np.zeros((0, 3))
    planes: Floats = np.zeros((0, 4))


def _hull(mesh: Mesh) -> _Outline:
    # Qhull refuses what is flat or has under four corners, unless they are repeated and shaken a little.
    hull = ConvexHull(np.tile(mesh.vertices, (2, 1)), qhull_options="QJ")
    corners = np.unique(hull.points[hull.vertices], axis=0)
    return _Outline(contacts.HULL, round(hull.volume, 7), corners, hull.equations)


@cache
def _built_in(shape: str) -> _Outline:
    return _Outline(*_EXACT[shape]) if shape in _EXACT else _hull(unit_mesh(shape))


@cache
def _spots() -> Floats:
    return np.random.Generator(np.random.PCG64(0)).random((4 * _SAMPLES, 3)) - 0.5


class Morphology:
    """Of at least one solid. Each measure is worked out when it is first asked for."""

    def __init__(self, solids: Solids, own_shapes: Sequence[Mesh], period: Floats | None = None) -> None:
        """`period` has the sides of a wrapping world."""
        shapes, outline_of = np.unique(solids.shape, return_inverse=True)
        outlines = [
            _built_in(SHAPES[shape]) if shape < len(SHAPES) else _hull(own_shapes[shape - len(SHAPES)])
            for shape in shapes
        ]
        bodies = contacts.Bodies(
            center=np.ascontiguousarray(solids.center, float),
            turn=np.ascontiguousarray(rotation_matrices(solids.orientation).transpose(0, 2, 1), float),
            size=np.ascontiguousarray(solids.size, float),
            outline=outline_of.astype(np.int64),
            kinds=np.array([each.kind for each in outlines]),
            spans=np.cumsum([(0, 0), *((len(each.corners), len(each.planes)) for each in outlines)], axis=0),
            corners=np.concatenate([each.corners for each in outlines]),
            planes=np.concatenate([each.planes for each in outlines]),
        )
        count = len(bodies.center)
        rows: Integers = np.arange(count)
        centers, sides = bodies.center, None
        if period is not None:
            low, high = np.empty((2, count, 3))
            contacts.find_boxes(bodies, low, high)
            rows, shifts, sides = laid_out(low, high, period, _SLACK * bodies.size.max())
            centers = centers[rows] + shifts

        # In this order, solids that are close in the list are close in space.
        order = KDTree(centers, leafsize=4).indices
        rows = rows[order]
        self._bodies = bodies._replace(
            center=centers[order], turn=bodies.turn[rows], size=bodies.size[rows], outline=bodies.outline[rows]
        )
        self._originals, self._copies = np.argsort(order)[rows], len(rows) - count
        volumes = np.array([each.volume for each in outlines])[self._bodies.outline] * self._bodies.size.prod(1)
        self._volumes = volumes * (order < count)
        self._tree = _tree_of(self._bodies)
        self._sides = self._tree.high[1] - self._tree.low[1] if sides is None else sides

    @property
    def height(self) -> float:
        return float(self._sides[2])

    @property
    def width(self) -> float:
        return float(self._sides[:2].max())

    @cached_property
    def volume(self) -> float:
        """Exact without overlaps. Those are counted once, by an estimate from a fixed set of points."""
        running = np.cumsum(self._volumes)
        if running[-1] == 0:
            return 0.0
        owners = np.searchsorted(running, np.arange(1, _SAMPLES + 1) * _GOLDEN % 1 * running[-1])
        return float(running[-1] * contacts.unshared_part(self._bodies, self._tree, owners, _spots()))

    @property
    def compactness(self) -> float:
        return min(1.0, self.volume / float(self._sides.prod())) if self._sides.all() else 0.0

    @cached_property
    def pieces(self) -> int:
        slacks = _SLACK * self._bodies.size.max(axis=1)
        leaders, united = self._originals.copy(), np.full(len(self._tree.low), -1)
        return contacts.count_pieces(self._bodies, self._tree, slacks, leaders, united) - self._copies


def _tree_of(bodies: contacts.Bodies) -> contacts.Tree:
    count = len(bodies.center)
    level = 1 << (count - 1).bit_length()
    low, high = np.full((2 * level, 3), np.inf), np.full((2 * level, 3), -np.inf)
    contacts.find_boxes(bodies, low[level : level + count], high[level : level + count])
    while level > 1:
        above, left, right = slice(level // 2, level), slice(level, 2 * level, 2), slice(level + 1, 2 * level, 2)
        low[above], high[above] = np.minimum(low[left], low[right]), np.maximum(high[left], high[right])
        level //= 2
    return contacts.Tree(low, high)
