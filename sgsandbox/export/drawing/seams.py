"""The creases where one body passes into another.

Pairs that overlap are far too many to try, so only those that meet in the picture are: a grid of rays finds them, and
from there a short piece of each seam is followed along both surfaces. The pieces overlap, and are merged as strokes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.drawing.bodies import SLACK, PlacedShapes, by_kind, to_own_space
from sgsandbox.export.drawing.layers import owners_of
from sgsandbox.export.drawing.occluders import NONE, Occluders
from sgsandbox.export.drawing.outlines import Segments
from sgsandbox.export.drawing.shapes import BALL, MOST_FACES, TRIANGLE
from sgsandbox.geometry.fusion.bodies import slices
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import CREASE_COSINE

_MOST_RAYS, _RAYS_AT_ONCE = 3_000_000, 60_000
_STEPS, _HALVINGS = 10, 4  # each way along a seam; and of the last step, to find its end
_SLIGHT_CREASE = 0.995  # a cosine: between flat faces, or two templates, even a slight bend shows
_PAST_A_TRIANGLE = 0.2  # millimetres, to cover the slivers that no ray hits
_LEAST_SIZE = 2  # pen widths across the thinner body


class _Faces(NamedTuple):
    """One face of a body for each point on a seam."""

    kind: Integers
    owner: Integers
    taper: Floats
    leeway: Floats  # how far outside the body a point may lie, in its own space
    to_own: Floats  # (n, 3, 4)
    quadrics: Floats  # (n, 7)

    def select(self, which: Integers) -> "_Faces":
        return _Faces(*(column.take(which, axis=0) for column in self))

    def own(self, points: Floats) -> Floats:
        own: Floats = np.einsum("nij,nj->ni", self.to_own[:, :, :3], points) + self.to_own[:, :, 3]
        return own

    def at(self, points: Floats) -> tuple[Floats, Floats]:
        """About how far each point is outside the face's surface, and the normal."""
        own, squares, linear = self.own(points), self.quadrics[:, :3], self.quadrics[:, 3:6]
        values = np.einsum("ni,ni->n", squares * own + linear, own) + self.quadrics[:, 6]
        gradients = np.einsum("nij,ni->nj", self.to_own[:, :, :3], 2 * squares * own + linear)
        slopes = np.sqrt(np.einsum("ni,ni->n", gradients, gradients)).clip(1e-30)
        return values / slopes, gradients / slopes[:, None]

    def nearest(self, points: Floats) -> tuple[Integers, Floats]:
        """As `UnitShape.face_at`."""
        own, faces, heights = self.own(points).T, np.zeros(len(points), int), np.zeros(len(points))
        for shape, rows in by_kind(self.kind):
            faces[rows], heights[rows] = shape.face_at(own[:, rows], self.taper[rows])
        return faces, heights


def _faces_at(bodies: PlacedShapes, to_own: Floats, rows: Integers, points: Floats) -> tuple[_Faces, Integers]:
    some = bodies.select(rows)
    leeway = np.where(some.kind == TRIANGLE, _PAST_A_TRIANGLE, SLACK) / some.sizes.max(axis=1)
    found = _Faces(some.kind, owners_of(some.ink), some.taper, leeway, to_own[rows], np.zeros((len(rows), 7)))
    faces = found.nearest(points)[0]
    for shape, own in by_kind(found.kind):
        found.quadrics[own] = shape.quadrics(faces[own], found.taper[own]).T
    return found, rows * MOST_FACES + faces


def _onto_seam(one: _Faces, other: _Faces, points: Floats, rounds: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """By Newton's method. Returns the points, the seam's direction, and whether it is a crease of both bodies there."""
    for remaining in range(rounds, -1, -1):
        (gap, normal), (other_gap, other_normal) = one.at(points), other.at(points)
        cosines = np.einsum("ni,ni->n", normal, other_normal)
        if remaining:
            moves = normal * (gap - cosines * other_gap)[:, None] + other_normal * (other_gap - cosines * gap)[:, None]
            points = points - moves / (1 - cosines * cosines).clip(1e-4)[:, None]
    is_plain = (np.maximum(one.kind, other.kind) < BALL) | (one.owner != other.owner)
    is_open = np.maximum(one.kind, other.kind) == TRIANGLE
    is_sharp = np.where(is_open, np.abs(cosines), cosines) < np.where(is_plain, _SLIGHT_CREASE, CREASE_COSINE)
    is_on = np.maximum(np.abs(gap), np.abs(other_gap)) < SLACK / 2
    is_within = (one.nearest(points)[1] < one.leeway) & (other.nearest(points)[1] < other.leeway)
    return points, unit_vectors(np.cross(normal, other_normal)), is_sharp & is_on & is_within & (cosines > -0.9999)


def _followed(one: _Faces, other: _Faces, points: Floats, headings: Floats, steps: Floats) -> Floats:
    """(n, k, 3): each way ends in repeats of its last point."""
    track, points, headings, steps = [points], points.copy(), headings.copy(), steps.copy()
    shortest = np.abs(steps) / 2**_HALVINGS
    for _ in range(_STEPS + _HALVINGS):
        rows = np.flatnonzero(np.abs(steps) >= shortest)
        aims = points[rows] + headings[rows] * steps[rows, None]
        reached, onward, is_seam = _onto_seam(one.select(rows), other.select(rows), aims, 2)
        is_seam &= np.linalg.norm(reached - aims, axis=1) < np.abs(steps[rows]) / 5
        points[rows[is_seam]], headings[rows[is_seam]] = reached[is_seam], onward[is_seam]
        steps[rows[~is_seam]] /= 2
        track.append(points.copy())
    return np.stack(track, axis=1)


def seams_of(occluders: Occluders, has_seams: NDArray[np.bool_], pen: float) -> Iterator[tuple[Segments, float]]:
    """Yields them with the part of the work that is done."""
    view, bodies, (low, high) = occluders.view, occluders.bodies, occluders.area
    spacing = max(pen, float(np.sqrt(np.prod(high - low) / _MOST_RAYS)))
    across, up = (np.arange(low[axis], high[axis] + spacing, spacing) for axis in range(2))
    to_own, widths = to_own_space(bodies), np.median(bodies.sizes, axis=1)
    widths[bodies.kind == TRIANGLE] = view.distance  # of the whole mesh, which is not known
    takes_part = np.r_[has_seams & (widths * view.magnification(bodies.origin[:, 2]) > _LEAST_SIZE * pen), False]
    for band in slices(len(up) - 1, max(_RAYS_AT_ONCE // len(across), 8)) if takes_part.sum() > 1 else []:
        places = np.stack(np.meshgrid(across, up[band.start : band.stop + 1]), axis=-1).reshape(-1, 2)
        found, depths = occluders.in_front(places)
        found[~takes_part[found]] = NONE
        grid = np.arange(len(places)).reshape(-1, len(across))
        pairs = np.hstack([[grid[:, :-1].ravel(), grid[:, 1:].ravel()], [grid[:-1].ravel(), grid[1:].ravel()]])
        pairs = pairs[:, (found[pairs[0]] != found[pairs[1]]) & (found[pairs] != NONE).all(axis=0)]
        hits = [view.points(places[rays], depths[rays]) for rays in pairs]
        (one, face), (other, other_face) = (
            _faces_at(bodies, to_own, found[rays], points) for rays, points in zip(pairs, hits, strict=True)
        )
        points, headings, is_seam = _onto_seam(one, other, (hits[0] + hits[1]) / 2, 4)
        is_seam &= np.linalg.norm(view.places(points) - places[pairs[0]], axis=1) < 3 * spacing
        # Two triangles that share an edge only touch.
        is_inside = np.minimum(one.nearest(points)[1], other.nearest(points)[1]) < -1e-3
        rows = np.flatnonzero(is_seam & (is_inside | (np.minimum(one.kind, other.kind) < TRIANGLE)))
        thinner = np.where(widths[found[pairs[0, rows]]] < widths[found[pairs[1, rows]]], *found[pairs[:, rows]])
        steps = np.minimum(1.5 * spacing / view.magnification(points[rows, 2]), widths[thinner] / 10)
        cells = np.floor(points[rows] / (2 ** np.floor(np.log2(steps * _STEPS * 0.7)))[:, None])
        keys = np.column_stack([np.minimum(face, other_face)[rows], np.maximum(face, other_face)[rows], cells])
        first = np.unique(keys, axis=0, return_index=True)[1]
        rows, steps = rows[first], steps[first]
        back, forth = (
            _followed(one.select(rows), other.select(rows), points[rows], headings[rows], sign * steps)
            for sign in (-1, 1)
        )
        tracks = np.hstack([back[:, :0:-1], forth])
        ends = np.stack([tracks[:, :-1], tracks[:, 1:]], axis=2).reshape(-1, 2, 3)
        inks = bodies.ink[found[pairs[:, rows]]]
        inks = np.where(inks.min(axis=0) < 0, inks.max(axis=0), bodies.ink[thinner[first]])  # the ground has no ink
        segments = Segments(ends, np.repeat(inks, tracks.shape[1] - 1))
        yield segments.select((ends[:, 0] != ends[:, 1]).any(axis=1)), band.stop / len(up)
