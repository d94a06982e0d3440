"""Each shape as triangles, wound anticlockwise from outside, centred on the origin and of size 1."""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.solids import Floats, Integers

_GOLDEN = (1 + 5**0.5) / 2


class Mesh(NamedTuple):
    vertices: Floats  # (v, 3)
    normals: Floats  # (v, 3)
    triangles: Integers  # (t, 3)


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units


def _signs_and_shifts(*corners: tuple[float, float, float]) -> Floats:
    """The corners with every choice of signs, and with their coordinates cycled."""
    signs = np.array(list(product((1, -1), repeat=3)))
    points = [np.roll(corner, shift) * signs for corner in corners for shift in range(3)]
    return np.unique(np.concatenate(points) + 0.0, axis=0)


def _corners(shape: str) -> Floats:
    if shape == "cube":
        return _signs_and_shifts((0.5, 0.5, 0.5))
    if shape == "tetrahedron":  # its tip points along z, the heading
        base = [(8**0.5 * np.sin(angle), 8**0.5 * np.cos(angle), -1) for angle in np.radians([0, 120, 240])]
        return _unit(np.array([(0, 0, 1), *base])) / 2
    seeds = {
        "octahedron": [(1.0, 0.0, 0.0)],
        "icosahedron": [(0.0, 1.0, _GOLDEN)],
        "dodecahedron": [(1.0, 1.0, 1.0), (0.0, 1 / _GOLDEN, _GOLDEN)],
    }
    return _unit(_signs_and_shifts(*seeds[shape])) / 2


def _polyhedron(corners: Floats) -> Mesh:
    """The convex hull, with flat faces: a face is a plane through three corners with all others behind it."""
    triples = corners[np.array(list(combinations(range(len(corners)), 3)))]
    normals = _unit(np.cross(triples[:, 1] - triples[:, 0], triples[:, 2] - triples[:, 0]))
    normals = normals * np.sign(np.einsum("ij,ij->i", normals, triples[:, 0]))[:, None]
    heights = normals @ corners.T - np.einsum("ij,ij->i", normals, triples[:, 0])[:, None]
    outer = (heights < 1e-9).all(axis=1) & normals.any(axis=1)
    members, first = np.unique(np.abs(heights[outer]) < 1e-9, axis=0, return_index=True)
    faces = []
    for member, normal in zip(members, normals[outer][first], strict=True):
        ring = corners[member] - corners[member].mean(axis=0)
        angles = np.arctan2(ring @ np.cross(normal, ring[0]), ring @ ring[0])
        faces.append(_polygon(corners[member][np.argsort(angles)], normal))
    return _merged(faces)


def _polygon(ring: Floats, normal: Floats) -> Mesh:
    fan = [(0, corner, corner + 1) for corner in range(1, len(ring) - 1)]
    return Mesh(ring, np.tile(normal, (len(ring), 1)), np.array(fan))


def _merged(parts: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)]),
    )


def _sphere(subdivisions: int) -> Mesh:
    icosahedron = unit_mesh("icosahedron")
    triangles = icosahedron.vertices[icosahedron.triangles]
    for _ in range(subdivisions):
        corners = _unit(triangles)
        points = np.concatenate([corners, _unit(corners + np.roll(corners, -1, axis=1))], axis=1)
        triangles = points[:, [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]].reshape(-1, 3, 3)
    normals, indices = np.unique(triangles.reshape(-1, 3).round(12) + 0.0, axis=0, return_inverse=True)
    return Mesh(normals / 2, normals, indices.reshape(-1, 3))


def _lathed(sides: int, *, pointed: bool) -> Mesh:
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    outward = np.stack([np.cos(angles), np.sin(angles), np.zeros(sides)], axis=1)
    up = np.array([0.0, 0.0, 1.0])
    bottom, top = (outward - up) / 2, (outward * (not pointed) + up) / 2
    normals = _unit(outward + up * pointed / 2)
    here = np.arange(sides)
    there = np.roll(here, -1)
    lower, upper = (
        np.stack([here, there, here + sides], 1),
        np.stack([there, there + sides, here + sides], 1),
    )
    side = Mesh(
        np.vstack([bottom, top]),
        np.vstack([normals, normals]),
        lower if pointed else np.vstack([lower, upper]),
    )
    caps = [_polygon(bottom[::-1], -up), _polygon(top, up)]
    return _merged([side, *caps[: 1 if pointed else 2]])


@cache
def unit_mesh(shape: str, *, coarse: bool = False) -> Mesh:
    if shape == "sphere":
        return _sphere(2)
    if shape in ("cylinder", "cone"):
        return _lathed(6 if coarse else 16, pointed=shape == "cone")
    return _polyhedron(_corners(shape))
