"""Scattering on the terrain: cells are drawn in turn, and kept if nothing is within the gap of them.

Draws are judged in batches, with the result that judging them one by one would give.
"""

import random
from functools import lru_cache

import numpy as np

from sgsandbox.geometry.solids import Integers
from sgsandbox.grammar.terrain.outlines import Mask

_TRIES = 200  # for each scattered thing
_BATCH = 1 << 14
_NARROW = 8  # up to this gap, the surroundings of a whole batch fit in one small array


def scatter_cells(taken: Mask, wanted: int, gap: float, rng: random.Random) -> Integers:
    """Up to `wanted` cell numbers, in the order drawn. `taken` is indexed [y, x], and is left as it was."""
    scatterer, found, failures = _Scatterer(taken, min(gap, sum(taken.shape))), [np.zeros(0, np.int32)], 0
    while wanted and failures < _TRIES:
        size, before = min(max(wanted, failures), _BATCH), rng.getstate()
        tries = (np.fromiter(iter(rng.random, None), float, size) * taken.size).astype(np.int32)
        hits = scatterer.take(tries)
        # Where each run of failures begins, and how long it is.
        starts = np.r_[-failures, hits + 1]
        runs = np.r_[hits, size] - starts
        kept = min(wanted, len(hits), *np.flatnonzero(runs >= _TRIES)[:1])
        found.append(tries[hits[:kept]])
        taken.ravel()[tries[hits[kept:]]] = False
        wanted, failures = wanted - kept, runs[kept]
        used = starts[kept] + (min(failures, _TRIES) if wanted else 0)
        if used < size:  # the shape's count is drawn next
            rng.setstate(before)
            np.fromiter(iter(rng.random, None), float, used)
    cells = np.concatenate(found)
    taken.ravel()[cells] = False
    return cells


@lru_cache(maxsize=1)
def _disc(gap: float, height: int, width: int) -> Mask:
    """The cells that are too near its middle one, as far as a terrain of this size can hold them."""
    up, across = (np.arange(min(int(gap), side - 1) + 1, dtype=float) ** 2 for side in (height, width))
    quarter = across < max(gap * gap, 1) - up[:, None]
    return np.pad(quarter, ((len(up) - 1, 0), (len(across) - 1, 0)), "reflect")


class _Scatterer:
    def __init__(self, taken: Mask, gap: float) -> None:
        self._taken, self._gap = taken, gap
        self._height, self._width = taken.shape
        self._disc = _disc(gap, *taken.shape)
        self._middle = len(self._disc) // 2, self._disc.shape[1] // 2
        self._crowded = taken if gap <= 1 else np.zeros(taken.shape, bool)  # known to be too near something

    def take(self, tries: Integers) -> Integers:
        """Marks the cells that are kept, and returns their places among the tries."""
        indices: Integers = np.flatnonzero(~self._crowded.ravel()[tries])
        # A cell's second try always fails. Sorting on cell, then place, finds the first ones.
        keys = np.sort(tries[indices].astype(np.int64) * _BATCH + indices)
        indices = np.sort(keys[np.diff(keys // _BATCH, prepend=-1) > 0] % _BATCH)
        if self._gap <= 1:
            self._taken.ravel()[tries[indices]] = True
            return indices
        sure = indices[:0]
        if self._gap <= _NARROW:
            sure, indices = self._take_loners(tries, indices)
        others = [index for index, cell in zip(indices, tries[indices].tolist(), strict=True) if self._take_one(cell)]
        return np.sort(np.r_[sure, np.array(others, int)])

    def _take_loners(self, tries: Integers, indices: Integers) -> tuple[Integers, Integers]:
        """Returns the places that are kept whatever the order, and those that are near another of this batch."""
        taken, crowded = self._taken.ravel(), self._crowded.ravel()
        up, across = (np.argwhere(self._disc) - self._middle).T
        y, x = np.divmod(tries[indices, None], self._width)
        # At an edge a cell of the disc is named twice, which at worst leaves a loner to be judged singly.
        around = (y + up).clip(0, self._height - 1) * self._width + (x + across).clip(0, self._width - 1)
        free = ~taken[around].any(axis=1)
        crowded[tries[indices[~free]]] = True
        indices, around = indices[free], around[free]
        taken[tries[indices]] = True
        alone = taken[around].sum(axis=1) == 1
        taken[tries[indices[~alone]]], crowded[around[alone]] = False, True
        return indices[alone], indices[~alone]

    def _take_one(self, cell: int) -> bool:
        y, x = divmod(cell, self._width)
        if self._crowded[y, x]:
            return False
        window, disc = self._around(y, x)
        near = self._taken[window] & disc
        row, column = divmod(int(near.argmax()), near.shape[1])
        if is_free := not near[row, column]:
            self._taken[y, x] = True
        else:  # what is in the way would turn down many more tries
            window, disc = self._around(window[0].start + row, window[1].start + column)
        self._crowded[window] |= disc
        return is_free

    def _around(self, y: int, x: int) -> tuple[tuple[slice, slice], Mask]:
        """The part of the terrain that the disc round a cell lies on, and that part of the disc."""
        up, across = self._middle
        bottom, top = max(y - up, 0), min(y + up + 1, self._height)
        left, right = max(x - across, 0), min(x + across + 1, self._width)
        disc = self._disc[bottom - y + up : top - y + up, left - x + across : right - x + across]
        return (slice(bottom, top), slice(left, right)), disc
