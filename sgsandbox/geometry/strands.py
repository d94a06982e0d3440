"""Links as they are drawn: a graph of points, each with a radius and a colour."""

from typing import NamedTuple

from sgsandbox.geometry.solids import Floats, Integers


class Strands(NamedTuple):
    """The links of one kind. Each segment is the hull of the balls at its ends, so they join with no gap or knob."""

    points: Floats  # (n, 3)
    radius: Floats  # (n,)
    color: Floats  # (n, 3) sRGB from 0 to 1
    segments: Integers  # (m, 2) rows of the points: from and to
