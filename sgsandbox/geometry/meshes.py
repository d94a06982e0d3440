"""Each shape as triangles, wound anticlockwise from outside, centred on the origin and of size 1."""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry import SIDES, USUAL_DETAIL, ant
from sgsandbox.geometry.solids import Floats, Integers

_GOLDEN = (1 + 5**0.5) / 2
_ANT_SIDES = {1: 4, 2: 5, 3: 7, 4: 10, 5: 16}


class Mesh(NamedTuple):
    vertices: Floats  # (v, 3)
    normals: Floats  # (v, 3)
    triangles: Integers  # (t, 3)


def unit_vectors(vectors: Floats) -> Floats:
    """A vector of no length stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    units: Floats = vectors / np.where(lengths > 0, lengths, 1)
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
        return unit_vectors(np.array([(0, 0, 1), *base])) / 2
    seeds = {
        "octahedron": [(1.0, 0.0, 0.0)],
        "icosahedron": [(0.0, 1.0, _GOLDEN)],
        "dodecahedron": [(1.0, 1.0, 1.0), (0.0, 1 / _GOLDEN, _GOLDEN)],
    }
    return unit_vectors(_signs_and_shifts(*seeds[shape])) / 2


def _polyhedron(corners: Floats) -> Mesh:
    """The convex hull, with flat faces: a face is a plane through three corners with all others behind it."""
    triples = corners[np.array(list(combinations(range(len(corners)), 3)))]
    normals = unit_vectors(np.cross(triples[:, 1] - triples[:, 0], triples[:, 2] - triples[:, 0]))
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
        corners = unit_vectors(triangles)
        points = np.concatenate([corners, unit_vectors(corners + np.roll(corners, -1, axis=1))], axis=1)
        triangles = points[:, [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]].reshape(-1, 3, 3)
    normals, indices = np.unique(unit_vectors(triangles).reshape(-1, 3).round(12) + 0.0, axis=0, return_inverse=True)
    return Mesh(normals / 2, normals, indices.reshape(-1, 3))


def _lathed(sides: int, *, pointed: bool) -> Mesh:
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    outward = np.stack([np.cos(angles), np.sin(angles), np.zeros(sides)], axis=1)
    up = np.array([0.0, 0.0, 1.0])
    bottom, top = (outward - up) / 2, (outward * (not pointed) + up) / 2
    normals = unit_vectors(outward + up * pointed / 2)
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


def skin(ring_counts: Integers, sides: int, is_loop: NDArray[np.bool_]) -> Integers:
    """The triangles over tubes that each have so many rings of vertices.

    Those that are no loops are closed by poles. These follow the rings: one before each tube, then one past each.
    """
    last = np.cumsum(ring_counts) - 1
    first, following = last + 1 - ring_counts, np.arange(1, last[-1] + 2)
    following[last] = first
    first, last = first[~is_loop], last[~is_loop]
    here = np.arange(len(following) * sides).reshape(-1, sides)
    there, lower = np.roll(here, -1, axis=1), np.delete(np.arange(len(following)), last)
    upper, poles = following[lower], np.repeat(here.size + np.arange(2 * len(first)), sides).reshape(2, -1, sides)
    triangles = [
        (here[lower], there[lower], there[upper]),
        (here[lower], there[upper], here[upper]),
        (there[first], here[first], poles[0]),
        (here[last], there[last], poles[1]),
    ]
    return np.vstack([np.stack(each, axis=-1).reshape(-1, 3) for each in triangles])


def _spindle(spine: ant.Spine, sides: int) -> Mesh:
    points, radii = np.array(spine)[:, :3], np.array(spine)[:, 3, None, None]
    headings = unit_vectors(np.diff(points, axis=0))
    along = unit_vectors(headings[:-1] + headings[1:])
    across = unit_vectors(np.cross((0, 1, 0), along))
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    outward = np.cos(angles) * np.cross(along, across)[:, None] - np.sin(angles) * across[:, None]
    slopes = (radii[2:] - radii[:-2]) / np.linalg.norm(points[2:] - points[:-2], axis=1)[:, None, None]
    return Mesh(
        np.vstack([*(points[1:-1, None] + radii[1:-1] * outward), points[0], points[-1]]),
        np.vstack([*unit_vectors(outward - slopes * along[:, None]), -headings[0], headings[-1]]),
        skin(np.array([len(along)]), sides, np.array([False])),
    )


def _ant(detail: int) -> Mesh:
    limbs = [[leg[0], *leg[2:]] for leg in ant.LEGS] if detail == 1 else [*ant.LEGS, ant.ANTENNA, ant.JAW]
    left, flip = _merged([_spindle(limb, max(detail, 3)) for limb in limbs]), (-1, 1, 1)
    right = Mesh(left.vertices * flip, left.normals * flip, left.triangles[:, ::-1])
    return _merged([*(_spindle(part, _ANT_SIDES[detail]) for part in ant.BODY), left, right])


@cache
def unit_mesh(shape: str, detail: int = USUAL_DETAIL, *, coarse: bool = False) -> Mesh:
    """`coarse` is for what is drawn small: the least detail at which the shape can still be told from the others."""
    if shape == "sphere":
        return _sphere(detail - 1)
    if shape == "ant":
        return _ant(1 if coarse else detail)
    if shape in ("cylinder", "cone"):
        return _lathed(SIDES[1 if coarse else detail], pointed=shape == "cone")
    return _polyhedron(_corners(shape))
