"""Keeping the nearest so many of the neighbours that a query has chosen."""

import math

from sgsandbox.engine.state import NEIGHBOUR_ROW, SQUARED, ThreadScratch
from sgsandbox.kernels.jit import helper
from sgsandbox.kernels.lanes import LANES, gather_lanes, store_lanes
from sgsandbox.kernels.selection import extremes, ranked


@helper
def _break_ties(scratch: ThreadScratch, count: int, most: int, squared: float) -> float:
    """Replaces the keys with ones that order the things at this distance by id, and returns the last to stay."""
    keys, rows, highest = scratch.terms, scratch.neighbours[NEIGHBOUR_ROW], 0.0
    for index in range(count):
        key = rows[scratch.chosen[index]] * count + index  # a thing at the end of two links is there twice
        highest = max(highest, key)
        keys[0, index] = -1.0 if keys[0, index] < squared else key if keys[0, index] == squared else math.inf
    return ranked(keys, 0, 0, count, most, (-1.0, highest + 1.0))[0]


@helper
def keep_nearest(scratch: ThreadScratch, count: int, most: int) -> tuple[int, float]:
    """Returns how many stay, and the squared distance of the furthest, or infinity if they are too few."""
    if most <= 0 or count < most:
        return min(count, max(most, 0)), math.inf
    keys, chosen, kept = scratch.terms, scratch.chosen, 0
    for lane in range(LANES):
        chosen[count + lane] = 0
    for at in range(0, count, LANES):
        store_lanes(keys, 0, at, gather_lanes(scratch.neighbours, SQUARED, chosen, at))
    furthest, within = ranked(keys, 0, 0, count, most, extremes(keys, 0, 0, count))
    limit = furthest if within == most else _break_ties(scratch, count, most, furthest)
    for index in range(count):
        chosen[kept] = chosen[index]
        kept += keys[0, index] <= limit
    return kept, furthest
