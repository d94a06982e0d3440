"""The centre lines of tubes: strands cut into lines that do not fork, with their points in order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.joints import FREE, joints_of
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.strands import Strands

ROUND, BURIED, LOOPED = range(3)  # how a line ends: with a cap, inside another tube, or at its own start
_FINEST_TIP = 0.01  # of the mean radius, in place of 0: a ring of no size would leave the tube open once welded


class Spines(NamedTuple):
    """k lines, one after another. A loop's last point repeats its first."""

    points: Floats  # (n, 3)
    radius: Floats  # (n,)
    color: Floats  # (n, 3) sRGB
    tangents: Floats  # (n, 3)
    latitudes: Floats  # (n,) where the tube touches the point's ball: radians toward the tangent from its equator
    starts: Integers  # (k + 1,) the first point of each line, and then n
    endings: Integers  # (k, 2) ROUND, BURIED or LOOPED

    def select(self, which: NDArray[np.bool_] | slice) -> "Spines":
        counts = np.diff(self.starts)[which]
        starts = np.r_[0, np.cumsum(counts)]
        rows = np.arange(starts[-1]) + np.repeat(self.starts[:-1][which] - starts[:-1], counts)
        points, radius, color, tangents, latitudes = (column[rows] for column in self[:5])
        return Spines(points, radius, color, tangents, latitudes, starts, self.endings[which])


def spines_of(strands: Strands) -> Spines:
    """A line runs on through a fork wherever `joints_of` lets it, and stops at a corner."""
    joints = joints_of(strands)
    entries, starts = _walk(joints.partners.ravel())
    ends = np.insert(entries, starts[1:], entries[starts[1:] - 1] ^ 1)
    signs = 1 - 2 * np.insert(entries & 1, starts[1:], entries[starts[1:] - 1] & 1)
    starts = starts + np.arange(len(starts))
    tips = ends[np.stack([starts[:-1], starts[1:] - 1], axis=1)]
    endings = np.where(joints.partners.ravel()[tips] != FREE, LOOPED, joints.buried.ravel()[tips] * BURIED)
    rows = strands.segments.ravel()[ends]
    return Spines(
        strands.points[rows],
        np.where(strands.radius > 0, strands.radius, _FINEST_TIP * strands.radius.mean())[rows],
        strands.color[rows],
        joints.tangents.reshape(-1, 3)[ends] * signs[:, None],
        np.arcsin(joints.leans.ravel()[ends]) * signs,
        starts,
        endings,
    )


def _walk(partners: Integers) -> tuple[Integers, Integers]:
    """The end by which each segment is entered, line after line, and where the lines start in that order."""
    onward, is_walked = partners.tolist(), bytearray(len(partners) // 2)
    entries: list[int] = []
    starts = [0]
    # What is left after the lines that have ends is loops.
    for first in [*np.flatnonzero(partners == FREE).tolist(), *range(0, len(partners), 2)]:
        end = first
        while end != FREE and not is_walked[end >> 1]:
            is_walked[end >> 1] = True
            entries.append(end)
            end = onward[end ^ 1]
        if len(entries) > starts[-1]:
            starts.append(len(entries))
    return np.array(entries), np.array(starts)
