"""Smooth closed tubes along lines of points."""

from typing import NamedTuple

import numpy as np

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, skin, unit_vectors
from sgsandbox.geometry.solids import Floats, Integers, Solids

_GENTLE_TURN = np.radians(15)
_MOST_SUBDIVISIONS = 6
_CAP_LATITUDES = np.radians([30, 60])


class Polyline(NamedTuple):
    points: Floats  # (n, 3), no two in a row alike
    width: Floats  # (n,)
    color: Floats  # (n, 3) sRGB


def without_pauses(strand: Polyline) -> Polyline:
    moved = np.r_[True, np.abs(np.diff(strand.points, axis=0)).max(axis=1, initial=0) > 1e-9]
    return Polyline(*(np.asarray(column, float)[moved] for column in strand))


def smoothed(strand: Polyline) -> Polyline:
    """A cubic curve through the same points, with more points where it turns sharply."""
    points, steps = strand.points, np.diff(strand.points, axis=0)
    headings = unit_vectors(steps)
    turns = np.r_[0, np.arccos(np.einsum("ij,ij->i", headings[:-1], headings[1:]).clip(-1, 1)), 0]
    counts = np.ceil(np.maximum(turns[:-1], turns[1:]) / _GENTLE_TURN).clip(1, _MOST_SUBDIVISIONS).astype(int)
    step = np.repeat(np.arange(len(steps)), counts)
    along = ((np.arange(len(step)) - (np.cumsum(counts) - counts)[step]) / counts[step])[:, None]
    tangents, lengths = _tangents(headings), np.linalg.norm(steps, axis=1, keepdims=True)[step]
    # An end mirrors its neighbour, so that the last stretch is an arc too.
    for end, neighbor in ((0, 1), (-1, -2)):
        if (alike := tangents[neighbor] @ headings[end]) > 0.5:
            tangents[end] = 2 * alike * headings[end] - tangents[neighbor]
    bend = lengths * along * (1 - along) * ((1 - along) * tangents[step] - along * tangents[step + 1])
    curve = points[step] + steps[step] * along**2 * (3 - 2 * along) + bend
    places, rows = np.r_[step + along[:, 0], len(steps)], np.arange(len(points))
    values = np.column_stack([np.interp(places, rows, each) for each in (strand.width, *strand.color.T)])
    return without_pauses(Polyline(np.vstack([curve, points[-1]]), values[:, 0], values[:, 1:]))


def tube_counts(strand: Polyline, sides: int) -> tuple[int, int]:
    """Of vertices and of triangles."""
    on_rings = (len(strand.points) + 2 * len(_CAP_LATITUDES)) * sides
    return on_rings + 2, 2 * on_rings


def tube(strand: Polyline, sides: int) -> tuple[Mesh, Integers]:
    """A tube with round ends, and the point of the strand that each vertex belongs to."""
    tangents, last = _tangents(unit_vectors(np.diff(strand.points, axis=0))), len(strand.points) - 1
    across = _untwisted(tangents)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    outward = np.cos(angles) * across[:, None] + np.sin(angles) * np.cross(tangents, across)[:, None]
    rings = np.pad(np.arange(last + 1), len(_CAP_LATITUDES), "edge")
    latitudes = np.r_[-_CAP_LATITUDES[::-1], np.zeros(last + 1), _CAP_LATITUDES][:, None, None]
    normals = np.cos(latitudes) * outward[rings] + np.sin(latitudes) * tangents[rings, None]
    normals = np.vstack([normals.reshape(-1, 3), -tangents[0], tangents[-1]])
    owners = np.r_[np.repeat(rings, sides), 0, last]
    vertices = strand.points[owners] + normals * strand.width[owners, None] / 2
    return Mesh(vertices, normals, skin(len(rings), sides)), owners


def beads(strand: Polyline, template: int) -> tuple[Solids, Solids]:
    """The tube as spheres and cylinders, which can be fused even where it passes through itself."""
    count, steps = len(strand.points), np.diff(strand.points, axis=0)
    spheres = Solids(
        np.full(count, SHAPES.index("sphere")),
        np.full(count, template),
        strand.points,
        np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)),
        strand.width[:, None].repeat(3, axis=1),
        strand.color,
    )
    # A cylinder is the same either way up, and half a turn about the bisector takes z to its axis.
    bisectors = unit_vectors(unit_vectors(steps) * np.where(steps[:, 2:] < 0, -1, 1) + (0, 0, 1))
    width = (strand.width[:-1] + strand.width[1:]) / 2
    return spheres, spheres.select(slice(-1))._replace(
        shape=np.full(count - 1, SHAPES.index("cylinder")),
        center=strand.points[:-1] + steps / 2,
        orientation=np.pad(bisectors, [(0, 0), (0, 1)]),
        size=np.stack([width, width, np.linalg.norm(steps, axis=1)], axis=1),
    )


def _tangents(headings: Floats) -> Floats:
    before, after = np.vstack([headings[0], headings]), np.vstack([headings, headings[-1]])
    doubles_back = np.abs(before + after).max(axis=1, keepdims=True) < 1e-6
    return unit_vectors(np.where(doubles_back, _any_across(before), before + after))


def _any_across(directions: Floats) -> Floats:
    return unit_vectors(np.cross(directions, np.eye(3)[np.abs(directions).argmin(axis=1)]))


def _untwisted(tangents: Floats) -> Floats:
    """A direction across each tangent, each carried to the next by the smallest rotation."""
    across = _any_across(tangents)
    beside = np.cross(tangents, across)
    halfway = unit_vectors(tangents[:-1] + tangents[1:])
    carried = across[:-1] - 2 * np.einsum("ij,ij->i", across[:-1], halfway)[:, None] * halfway
    slips = np.arctan2(np.einsum("ij,ij->i", carried, beside[1:]), np.einsum("ij,ij->i", carried, across[1:]))
    angles = np.r_[0, np.cumsum(slips)][:, None]
    turned: Floats = np.cos(angles) * across + np.sin(angles) * beside
    return turned
