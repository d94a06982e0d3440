"""Arrays that hold runs of differing lengths, one after another."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.solids import Floats, Integers


def repeats(counts: Integers) -> tuple[Integers, Integers]:
    """For runs of these lengths, the run of each item and its number within it."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def starts_of(begins: NDArray[np.bool_]) -> Integers:
    """The first item of each run, and then the number of items."""
    starts: Integers = np.r_[np.flatnonzero(begins), len(begins)]
    return starts


def batches(costs: Floats, most: float) -> list[slice]:
    """Consecutive items that together cost about `most`."""
    firsts = np.unique((np.cumsum(costs) - costs) // most, return_index=True)[1].tolist()
    return [slice(*ends) for ends in pairwise([*firsts, len(costs)])]
