"""Links as they are drawn: a graph of points, each with a radius and a colour."""

from typing import NamedTuple

import numpy as np

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats, Integers, Solids
from sgsandbox.geometry.topology import compacted


class Strands(NamedTuple):
    """The links of one kind. Each segment is the hull of the balls at its ends, so they join with no gap or knob."""

    points: Floats  # (n, 3)
    radius: Floats  # (n,)
    color: Floats  # (n, 3) sRGB from 0 to 1
    segments: Integers  # (m, 2) rows of the points: from and to


def visible(strands: Strands) -> Strands:
    """Without the segments that have no length or no thickness, and the points that are then alone."""
    points, radius, color, segments = strands
    first, last = segments.T
    steps = points.take(last, axis=0) - points.take(first, axis=0)
    thickest = np.maximum(radius[first], radius[last])
    shows = (thickest > 0) & (np.einsum("ij,ij->i", steps, steps) > (1e-4 * thickest) ** 2)
    if shows.all():
        return strands
    used, rows = compacted(np.arange(len(points)), segments[shows])
    return Strands(points[used], radius[used], color[used], rows)


def cut_at_edges(strands: Strands, period: Floats) -> Strands:
    """A segment that is shorter the other way round a wrapping world becomes two halves, one on each side."""
    points, radius, color, segments = strands
    spans = np.diff(points[segments], axis=1)[:, 0]
    jumps = period * np.round(spans / period)
    crosses = jumps.any(axis=1)
    ends, halves = segments[crosses], (spans - jumps)[crosses] / 2
    middles = len(points) + np.arange(2 * len(ends)).reshape(2, -1)
    return Strands(
        np.vstack([points, points[ends[:, 0]] + halves, points[ends[:, 1]] - halves]),
        np.concatenate([radius, *[radius[ends].mean(axis=1)] * 2]),
        np.vstack([color, *[color[ends].mean(axis=1)] * 2]),
        np.vstack([segments[~crosses], np.c_[ends[:, 0], middles[0]], np.c_[middles[1], ends[:, 1]]]),
    )


def balls_and_rods(strands: Strands, template: int = 0) -> tuple[Solids, Solids]:
    """Nearly the same shape: a sphere at each point, and a straight cylinder along each segment."""
    points, radius, color, segments = strands
    (first, last), count = segments.T, len(points)
    steps, widths = points[last] - points[first], radius[first] + radius[last]
    balls = Solids(
        np.full(count, SHAPES.index("sphere")),
        np.full(count, template),
        points,
        np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)),
        2 * radius[:, None].repeat(3, axis=1),
        color,
    )
    # A cylinder is the same either way up, and half a turn about the bisector takes z to its axis.
    bisectors = unit_vectors(unit_vectors(steps) * np.where(steps[:, 2:] < 0, -1, 1) + (0, 0, 1))
    return balls, balls.select(first)._replace(
        shape=np.full(len(steps), SHAPES.index("cylinder")),
        center=points[first] + steps / 2,
        orientation=np.pad(bisectors, [(0, 0), (0, 1)]),
        size=np.stack([widths, widths, np.linalg.norm(steps, axis=1)], axis=1),
    )
