"""Surfaces and lines that things can sense. What grows depends on them, so no result passes through BLAS or libm."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors, compacted, welded


def dots(first: Floats, second: Floats) -> Floats:
    products: Floats = first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1] + first[..., 2] * second[..., 2]
    return products


def lengths(vectors: Floats) -> Floats:
    roots: Floats = np.sqrt(dots(vectors, vectors))
    return roots


def units(vectors: Floats) -> Floats:
    """A vector of no length stays as it is."""
    sizes = lengths(vectors)[..., None]
    scaled: Floats = vectors / np.where(sizes > 0, sizes, 1)
    return scaled


def _sums(labels: Integers, vectors: Floats) -> Floats:
    return np.stack([np.bincount(labels.ravel(), axis) for axis in vectors.reshape(-1, 3).T], axis=1)


def _angles(first: Floats, second: Floats) -> Floats:
    """Between unit vectors, to a hundredth of a radian: from the tangent of an eighth of each."""
    quarter = lengths(first - second) / (2 + lengths(first + second))
    eighth = quarter / (1 + np.sqrt(1 + quarter * quarter))
    angles: Floats = 8 * eighth * (1 - eighth * eighth / 3)
    return angles


@dataclass(frozen=True, eq=False)
class Figure:
    """Triangles, or the segments of lines, that share their points."""

    points: Floats  # (n, 3)
    cells: Integers  # (m, 3) or (m, 2) rows of the points

    @property
    def is_line(self) -> bool:
        return bool(self.cells.shape[1] == 2)

    @cached_property
    def _sides(self) -> tuple[Integers, Integers]:
        """Both ends of the side that leaves each corner, and its row in `edges`."""
        ends = np.stack([self.cells, np.roll(self.cells, -1, axis=1)], axis=2).reshape(-1, 2)
        return ends, np.unique(ends.min(axis=1) << 32 | ends.max(axis=1), return_inverse=True)[1]

    @property
    def edges(self) -> Integers:
        """(e, 2) rows of the points, with each pair once."""
        ends, labels = self._sides
        return self.cells if self.is_line else ends[np.unique(labels, return_index=True)[1]]

    @cached_property
    def edge(self) -> "Figure":
        """The lines along which a surface is open."""
        ends, labels = self._sides
        rim = ends[np.bincount(labels)[labels] == 1]
        return Figure(*compacted(self.points, rim[_in_sequence(rim)]))

    @cached_property
    def is_closed(self) -> bool:
        """Whether each edge is passed as often one way as the other."""
        ends, labels = self._sides
        return not np.bincount(labels, np.sign(ends[:, 1] - ends[:, 0])).any()

    @cached_property
    def overlaps_itself(self) -> bool:
        """Whether a closed surface winds round a point just outside one of a sample of its faces."""
        corners = self.points[self.cells]
        tried = corners[np.linspace(0, len(corners) - 1, int(np.clip(2e6 / len(corners), 2, 64))).astype(int)]
        areas = area_vectors(tried)
        for point in tried.mean(axis=1) + 1e-3 * units(areas) * np.sqrt(lengths(areas))[:, None]:
            a, b, c = units(corners - point).transpose(1, 0, 2)
            if np.arctan2(dots(a, np.cross(b, c)), 1 + dots(a, b) + dots(b, c) + dots(c, a)).sum() > 1.5 * np.pi:
                return True
        return False

    def on_edge(self) -> Integers:
        """(m, 7): whether each of the parts that `normals` lists lies where the surface is open."""
        if self.is_line:
            return np.zeros((len(self.cells), 7), bool)
        ends, labels = self._sides
        is_open = np.bincount(labels)[labels] == 1
        return np.pad(np.hstack([np.isin(self.cells, ends[is_open]), is_open.reshape(-1, 3)]), ((0, 0), (1, 0)))

    def normals(self) -> Floats:
        """(m, 7, 3): of each triangle, its three corners, and the sides that leave those. A line has its direction.

        With these weights, the sign of a distance is right wherever the nearest point lies (Bærentzen and Aanæs, 2005).
        """
        corners = self.points[self.cells]
        sides = units(np.roll(corners, -1, axis=1) - corners)
        if self.is_line:
            return np.repeat(sides[:, :1], 7, axis=1)
        faces, labels = units(area_vectors(corners))[:, None], self._sides[1]
        at_points = _sums(self.cells, faces * _angles(sides, -np.roll(sides, 1, axis=1))[..., None])
        at_edges = _sums(labels, np.repeat(faces, 3, axis=1))
        return np.hstack([faces, units(at_points)[self.cells], units(at_edges)[labels.reshape(-1, 3)]])


def _in_sequence(segments: Integers) -> list[int]:
    """An order in which each segment starts where the one before it ends, as far as that can be."""
    leaving: dict[int, list[int]] = {}
    pairs = segments.tolist()
    for index, (start, _) in enumerate(pairs):
        leaving.setdefault(start, []).append(index)
    order: list[int] = []
    for point, _ in pairs:
        while leaving.get(point):
            order.append(leaving[point].pop())
            point = pairs[order[-1]][1]
    return order


def surface_of(vertices: Floats, triangles: Integers) -> Figure:
    """A closed one that is inside out is turned."""
    points, rows = welded(vertices)
    cells = rows[triangles]
    figure = Figure(*compacted(points, cells[(cells != np.roll(cells, 1, axis=1)).all(axis=1)]))
    corners = figure.points[figure.cells] - points[0]
    if figure.is_closed and math.fsum(dots(corners[:, 0], area_vectors(corners)).tolist()) < 0:
        return Figure(figure.points, figure.cells[:, ::-1].copy())
    return figure


def curve_through(points: Floats) -> Figure:
    points = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    rows = np.arange(len(points))
    if len(points) > 3 and (points[0] == points[-1]).all():
        points, rows[-1] = points[:-1], 0
    return Figure(points, np.column_stack([rows[:-1], rows[1:]]))
