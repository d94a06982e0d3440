"""Finding a number of a given rank by counting, which needs no branch for each number and moves none of them."""

import math

from sgsandbox.kernels.jit import Table, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    count_lanes,
    filled,
    greater,
    largest_lane,
    leading,
    lesser,
    load_lanes,
    select,
)

_LEAST_STEP = 1 / 16  # of the range, in case the numbers are spread very unevenly


@inlined
def extremes(table: Table, row: int, first: int, last: int) -> tuple[float, float]:
    """Of table[row, first:last], which must not be empty."""
    low = high = filled(table[row, first])
    for at in range(first, last, LANES):
        numbers = select(leading(last - at), load_lanes(table, row, at), filled(table[row, first]))
        low, high = lesser(low, numbers), greater(high, numbers)
    return -largest_lane(-low), largest_lane(high)


@inlined
def ranked(table: Table, row: int, first: int, last: int, rank: int, span: tuple[float, float]) -> tuple[float, int]:
    """The least of those numbers that at least `rank` of them do not exceed, and how many do not.

    `span` is their extremes. Each guess takes the numbers that are left to be evenly spread.
    """
    (low, high), below, within = span, 0, last - first
    while within > rank and low < high:
        share = min(max((rank - below - 0.5) / (within - below - 1), _LEAST_STEP), 1.0 - _LEAST_STEP)
        guess = low + share * (high - low)
        limit, passing = filled(guess if guess < high else low), 0
        before, after = filled(low), filled(high)
        for at in range(first, last, LANES):
            numbers = select(leading(last - at), load_lanes(table, row, at), filled(math.inf))
            passing += count_lanes(numbers <= limit)
            before = greater(before, select(numbers <= limit, numbers, filled(low)))
            after = lesser(after, select(numbers <= limit, filled(high), numbers))
        is_enough, new_high, new_low = passing >= rank, largest_lane(before), -largest_lane(-after)
        low, below = low if is_enough else new_low, below if is_enough else passing
        high, within = new_high if is_enough else high, passing if is_enough else within
    return high, within
