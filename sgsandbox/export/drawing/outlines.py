"""The outlines and creases of single bodies, on the sides that face the eye."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.drawing.bodies import SLACK, PlacedShapes, to_own_space
from sgsandbox.export.drawing.runs import repeats
from sgsandbox.export.drawing.shapes import BALL, FRUSTUM, POLYHEDRA
from sgsandbox.export.drawing.view import View
from sgsandbox.geometry.fusion.bodies import slices
from sgsandbox.geometry.joints import any_across
from sgsandbox.geometry.meshes import Mesh, unit_mesh, unit_vectors
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors, twins, welded

_AT_ONCE, _EDGES_AT_ONCE = 5_000, 200_000
_MOST_CHORDS = 2_000  # of one circle
_SMOOTH = 0.985  # the cosine between normals that make no crease
_LEAST_WITH_CREASES = 5  # pen widths across a body; creases would fill a smaller one with ink


class Segments(NamedTuple):
    """Straight pieces of line. One that begins exactly where the one before it ends belongs to the same stroke."""

    ends: Floats  # (n, 2, 3) in the camera's space, or (n, 2, 2) on the paper
    ink: Integers  # (n,)

    def select(self, which: NDArray[Any] | slice) -> "Segments":
        return Segments(self.ends[which], self.ink[which])


def outlines_of(bodies: PlacedShapes, view: View, pen: float, *, rims: bool = True) -> Iterator[Segments]:
    """Of all but meshes and triangles."""
    for kind in np.unique(bodies.kind).tolist():
        own = bodies.select(bodies.kind == kind)
        if kind < BALL:
            yield from mesh_outlines(own, unit_mesh(POLYHEDRA[kind]), view, pen, is_convex=True)
        for rows in slices(len(own.kind), _AT_ONCE):
            if kind == BALL:
                yield _ball_outlines(own.select(rows), view)
            elif kind == FRUSTUM:
                yield from _frustum_outlines(own.select(rows), view, pen, rims=rims)


def _has_creases(bodies: PlacedShapes, view: View, pen: float) -> NDArray[np.bool_]:
    widths = np.median(bodies.sizes, axis=1) * view.magnification(bodies.origin[:, 2])
    is_large: NDArray[np.bool_] = widths > _LEAST_WITH_CREASES * pen
    return is_large


def mesh_outlines(bodies: PlacedShapes, mesh: Mesh, view: View, pen: float, *, is_convex: bool) -> Iterator[Segments]:
    """An edge is drawn where the surface ends, turns away from the eye, or is shaded with a crease."""
    points, welds = welded(mesh.vertices.round(7))
    normals = unit_vectors(area_vectors(mesh.vertices[mesh.triangles].astype(float)))
    triangles, normals = mesh.triangles[normals.any(axis=1)], normals[normals.any(axis=1)]
    back = twins(welds[triangles])
    here = np.flatnonzero(back < np.arange(len(back)))
    is_border = back[here] < 0
    there = np.where(is_border, here, back[here])
    corners, following = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    bend = np.einsum("ij,ij->i", normals[here // 3], normals[there // 3])
    shading = np.minimum(
        np.einsum("ij,ij->i", mesh.normals[corners[here]], mesh.normals[following[there]]),
        np.einsum("ij,ij->i", mesh.normals[following[here]], mesh.normals[corners[there]]),
    )
    is_crease = np.maximum(bend, shading) < _SMOOTH
    edges = points[welds[np.stack([corners[here], following[here]], axis=1)]]
    planes = np.column_stack([normals, -np.einsum("ij,ij->i", normals, mesh.vertices[triangles[:, 0]])])
    for rows in slices(len(bodies.kind), max(_EDGES_AT_ONCE // max(len(edges), 1), 1)):
        some = bodies.select(rows)
        eyes = np.column_stack([to_own_space(some) @ view.eye, np.full(len(some.kind), view.eye[3])])
        faces_eye = unit_vectors(eyes) @ planes.T > 1e-9
        one, other = faces_eye[:, here // 3], faces_eye[:, there // 3]
        creases = is_crease & _has_creases(some, view, pen)[:, None] & (one | (not is_convex))
        body, edge = np.nonzero((one != other) | is_border | creases)
        yield Segments(some.select(body).placed(edges[edge]), some.ink[body])


def _arcs(bodies: PlacedShapes, circles: Floats, first: Floats, span: Floats, view: View) -> Segments:
    """`circles` are (n, 3, 3): a centre and two radii at right angles, in each body's own space."""
    center, one, other = (circles @ bodies.axes.transpose(0, 2, 1)).transpose(1, 0, 2)
    center = center + bodies.origin
    radius = np.sqrt(np.maximum((one * one).sum(axis=1), (other * other).sum(axis=1)))
    on_paper = radius * view.magnification(center[:, 2])
    chords = np.ceil(span * np.sqrt(on_paper / (4 * SLACK))).clip(max=_MOST_CHORDS).astype(int)
    rows, numbers = repeats(chords + 1)
    angles = (first[rows] + numbers * (span / chords.clip(1))[rows])[:, None]
    points = center[rows] + np.cos(angles) * one[rows] + np.sin(angles) * other[rows]
    later = np.flatnonzero(numbers)
    return Segments(np.stack([points[later - 1], points[later]], axis=1), bodies.ink[rows[later]])


def _ball_outlines(bodies: PlacedShapes, view: View) -> Segments:
    eyes = to_own_space(bodies) @ view.eye
    centers = eyes * (0.25 * view.eye[3] / (eyes * eyes).sum(axis=1, keepdims=True).clip(1e-30))
    radii = np.sqrt((0.25 - (centers * centers).sum(axis=1, keepdims=True)).clip(0))
    across = any_across(eyes)
    circles = np.stack([centers, radii * across, radii * np.cross(unit_vectors(eyes), across)], axis=1)
    return _arcs(bodies, circles, np.zeros(len(eyes)), np.full(len(eyes), 2 * np.pi), view)


def _frustum_outlines(bodies: PlacedShapes, view: View, pen: float, *, rims: bool) -> Iterator[Segments]:
    (x, y, z), weight, taper = (to_own_space(bodies) @ view.eye).T, view.eye[3], bodies.taper
    # The side faces the eye within `half` of the angle `toward`.
    cosines = (weight * (0.5 - taper / 2) - taper * z) / np.hypot(x, y).clip(1e-30)
    toward, half = np.arctan2(y, x), np.arccos(cosines.clip(-1, 1))
    radii, heights = np.column_stack([np.full(len(x), 0.5), 0.5 - taper]), np.tile([-0.5, 0.5], (len(x), 1))
    for angle in (toward - half, toward + half):
        ends = np.dstack([radii * np.cos(angle)[:, None], radii * np.sin(angle)[:, None], heights])
        yield Segments(bodies.placed(ends), bodies.ink).select(np.abs(cosines) < 1)
    has_creases = _has_creases(bodies, view, pen)
    for end, sign in enumerate((-1, 1) if rims else ()):
        circles = np.zeros((len(x), 3, 3))
        circles[:, 0, 2], circles[:, 1, 0], circles[:, 2, 1] = sign / 2, radii[:, end], radii[:, end]
        shows_cap = sign * z > weight / 2
        span = np.where(shows_cap, 2 * np.pi - 2 * half * ~has_creases, 2 * half)
        yield _arcs(bodies, circles, toward + np.where(shows_cap, half, -half), span, view)
