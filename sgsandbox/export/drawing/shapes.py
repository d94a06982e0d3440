"""The shapes that hide lines, each of size 1 in its own space: where a ray enters one, and what its faces are.

Every face is part of a quadric, `squares · p² + linear · p + constant = 0`, whose value rises outward.
Vectors are (3, n) here, since NumPy is far quicker along rows.
"""

from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.solids import Floats, Integers

POLYHEDRA = SHAPES[:5]
BALL, FRUSTUM, TRIANGLE = range(len(POLYHEDRA), len(POLYHEDRA) + 3)  # the kinds of body that follow the polyhedra
MOST_FACES = 20


class UnitShape(Protocol):
    """`taper` is how much less a frustum's radius is at its top than the 0.5 at its bottom."""

    def entry(self, origin: Floats, direction: Floats, taper: Floats) -> Floats:
        """How many times `direction` a ray goes until it enters, or infinity."""

    def face_at(self, points: Floats, taper: Floats) -> tuple[Integers, Floats]:
        """The face that each point is farthest outside of, and about how far."""

    def quadrics(self, faces: Integers, taper: Floats) -> Floats:
        """(7, n): squares, linear and constant."""

    def hull(self) -> Floats:
        """(v, 3) points round it."""


def _dot(one: Floats, other: Floats) -> Floats:
    products: Floats = one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
    return products


def _if_hit(is_hit: NDArray[np.bool_], entry: Floats) -> Floats:
    return np.where(is_hit, entry, np.inf)


class _Polyhedron:
    def __init__(self, name: str) -> None:
        mesh = unit_mesh(name)
        first = np.unique(mesh.normals, axis=0, return_index=True)[1]
        self._corners, self._normals = np.unique(mesh.vertices.round(12), axis=0), mesh.normals[first]
        self._height = float(mesh.normals[0] @ mesh.vertices[0])

    def entry(self, origin: Floats, direction: Floats, taper: Floats) -> Floats:
        rates = self._normals @ direction
        rates[rates == 0] = 1e-30
        crossings = (self._height - self._normals @ origin) / rates
        entry = np.where(rates < 0, crossings, -np.inf).max(axis=0)
        return _if_hit(entry < np.where(rates > 0, crossings, np.inf).min(axis=0), entry)

    def face_at(self, points: Floats, taper: Floats) -> tuple[Integers, Floats]:
        heights = self._normals @ points - self._height
        return heights.argmax(axis=0), heights.max(axis=0)

    def quadrics(self, faces: Integers, taper: Floats) -> Floats:
        return np.vstack([np.zeros((3, len(faces))), self._normals[faces].T, np.full(len(faces), -self._height)])

    def hull(self) -> Floats:
        return self._corners


class _Ball:
    def entry(self, origin: Floats, direction: Floats, taper: Floats) -> Floats:
        squared = _dot(direction, direction)
        middle = -_dot(origin, direction) / squared
        closest = origin + direction * middle
        inside = 0.25 - _dot(closest, closest)
        return _if_hit(inside > 0, middle - np.sqrt(inside.clip(0) / squared))

    def face_at(self, points: Floats, taper: Floats) -> tuple[Integers, Floats]:
        return np.zeros(len(taper), int), np.sqrt(_dot(points, points)) - 0.5

    def quadrics(self, faces: Integers, taper: Floats) -> Floats:
        return np.repeat([[1], [1], [1], [0], [0], [0], [-0.25]], len(faces), axis=1)

    def hull(self) -> Floats:
        return unit_mesh("sphere", 2).vertices * 1.071


class _Frustum:
    """A cylinder, a cone, or anything between. Its faces are the side, the bottom and the top."""

    def entry(self, origin: Floats, direction: Floats, taper: Floats) -> Floats:
        middle = -_dot(origin, direction) / _dot(direction, direction)  # starting here keeps the precision
        (x, y, z), (along_x, along_y, along_z) = origin + direction * middle, direction
        along_z = np.where(along_z == 0, 1e-30, along_z)
        first, last = (-0.5 * np.sign(along_z) - z) / along_z, (0.5 * np.sign(along_z) - z) / along_z
        radius, widening = 0.5 - taper * (z + 0.5), -taper * along_z
        a = along_x * along_x + along_y * along_y - widening * widening
        b, c = x * along_x + y * along_y - radius * widening, x * x + y * y - radius * radius
        discriminant = b * b - a * c
        side = (-b - np.sqrt(discriminant.clip(0))) / np.where(a == 0, 1e-30, a)
        through_side = _if_hit((discriminant > 0) & (first <= side) & (side <= last), side)
        return middle + np.where((a * first + 2 * b) * first + c < 0, first, through_side)

    def face_at(self, points: Floats, taper: Floats) -> tuple[Integers, Floats]:
        x, y, z = points
        heights = np.array([np.hypot(x, y) - 0.5 + taper * (z + 0.5), -z - 0.5, z - 0.5])
        return heights.argmax(axis=0), heights.max(axis=0)

    def quadrics(self, faces: Integers, taper: Floats) -> Floats:
        found, radius = np.zeros((7, len(faces))), 0.5 - taper / 2
        found[0] = found[1] = faces == 0
        found[2] = -taper * taper * found[0]
        found[5] = np.where(faces == 0, 2 * radius * taper, 2 * faces - 3)
        found[6] = np.where(faces == 0, -radius * radius, -0.5)
        return found

    def hull(self) -> Floats:
        return np.unique(unit_mesh("cylinder", 2).vertices * [1.083, 1.083, 1], axis=0)


class _Triangle:
    """Its corners are the origin and the ends of the x and y axes. Both of its sides hide."""

    def entry(self, origin: Floats, direction: Floats, taper: Floats) -> Floats:
        entry = -origin[2] / np.where(direction[2] == 0, 1e-30, direction[2])
        return _if_hit(self.face_at(origin + direction * entry, taper)[1] < 1e-9, entry)

    def face_at(self, points: Floats, taper: Floats) -> tuple[Integers, Floats]:
        x, y, _ = points
        return np.zeros(len(taper), int), np.maximum(np.maximum(-x, -y), x + y - 1)

    def quadrics(self, faces: Integers, taper: Floats) -> Floats:
        return np.repeat([[0.0], [0], [0], [0], [0], [1], [0]], len(faces), axis=1)

    def hull(self) -> Floats:
        return np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])


@cache
def shape_of(kind: int) -> UnitShape:
    return _Polyhedron(POLYHEDRA[kind]) if kind < BALL else (_Ball, _Frustum, _Triangle)[kind - BALL]()
