"""Links as they are drawn: a graph of points, each with a radius and a colour."""

from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.solids import Floats, Integers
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
