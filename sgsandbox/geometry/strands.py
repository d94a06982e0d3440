"""Links as they are drawn: a graph of points, each with a radius and a colour."""

from typing import NamedTuple

import numpy as np

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.solids import Floats, Integers, Solids, joined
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


def balls_and_rods(strands: Strands) -> Solids:
    """Nearly the same shape, for measuring: a sphere at each point, and a straight cylinder along each segment."""
    points, radius, _, segments = visible(strands)
    steps = np.diff(points[segments], axis=1)[:, 0]
    steps = np.where(steps[:, 2:] < 0, -steps, steps)
    lengths, widths = np.linalg.norm(steps, axis=1), radius[segments].sum(axis=1)
    turns = np.column_stack([-steps[:, 1], steps[:, 0], 0 * lengths, lengths + steps[:, 2]])

    def solids(shape: str, center: Floats, turn: Floats, size: Floats) -> Solids:
        shapes, turn = np.full(len(center), SHAPES.index(shape)), turn / np.linalg.norm(turn, axis=1, keepdims=True)
        return Solids(shapes, 0 * shapes, center, turn, size, 0 * center)

    balls = solids("sphere", points, np.tile([0.0, 0, 0, 1], (len(points), 1)), np.outer(radius, [2, 2, 2]))
    rods = solids("cylinder", points[segments].mean(axis=1), turns, np.column_stack([widths, widths, lengths]))
    return joined([balls, rods])
