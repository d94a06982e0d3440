"""Laying the solids of a wrapping world out in plain space, so that where its edges lie changes no measure."""

from itertools import product
from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.solids import Floats, Integers


class Layout(NamedTuple):
    """Each solid once, and after those the copies that meet others across an edge."""

    rows: Integers  # (m,) of the solids
    shifts: Floats  # (m, 3) whole periods
    sides: Floats  # (3,) of the least box round them all


def _cut(low: Floats, high: Floats, period: float) -> tuple[float, float]:
    """Along one axis: where the widest empty stretch ends, and how wide it is."""
    starts = low % period
    order = np.argsort(starts)
    ends = np.maximum.accumulate((starts + (high - low))[order])
    gaps = starts[order] - np.maximum(np.r_[-np.inf, ends[:-1]], ends[-1] - period)
    return float(starts[order[gaps.argmax()]]), float(gaps.max())


def laid_out(low: Floats, high: Floats, period: Floats, slack: float) -> Layout:
    """`low` and `high` are the corners of each solid's box. Solids touch across gaps of up to `slack`."""
    cuts, gaps = np.array([_cut(low[:, axis], high[:, axis], period[axis]) for axis in range(3)]).T
    shifts = (np.round((low % period - low) / period) + (low % period < cuts)) * period
    low, high = low + shifts, high + shifts
    first, last = low.min(axis=0) - slack, high.max(axis=0) + slack

    all_rows, all_shifts = [np.arange(len(low))], [shifts]
    for turns in product(*((0,) if gap > slack else (0, -1, 1) for gap in gaps)):
        if any(turns):
            offset = period * turns
            rows = np.flatnonzero(((low + offset <= last) & (high + offset >= first)).all(axis=1))
            all_rows.append(rows)
            all_shifts.append(shifts[rows] + offset)
    return Layout(np.concatenate(all_rows), np.concatenate(all_shifts), period - np.maximum(gaps, 0))
