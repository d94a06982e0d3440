"""Lines on the paper as strokes of a pen: each drawn once, with no more points than it needs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.drawing.runs import batches, repeats, starts_of
from sgsandbox.geometry.fusion.bodies import ProgressCallback
from sgsandbox.geometry.solids import Floats, Integers

_CELLS, _MOST_CELLS = 4, 400_000_000  # across the pen, and in all, in the map of what is inked
_DIRECTIONS = 8
_AROUND = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3) if x * x + y * y <= 5])  # cells under the pen
_LIFT = 4  # pen widths: going over less than this again is better than lifting the pen
STRAY = 0.03  # pen widths by which simplifying may move a stroke
_PIECES_AT_ONCE = 200_000


class Strokes(NamedTuple):
    points: Floats  # (n, 2)
    starts: Integers  # (k + 1,) the first point of each stroke, and then n
    layer: Integers  # (k,)

    @property
    def lengths(self) -> Floats:
        along = np.r_[0, np.cumsum(np.hypot(*np.diff(self.points, axis=0).T))]
        lengths: Floats = along[self.starts[1:] - 1] - along[self.starts[:-1]]
        return lengths

    def select(self, which: Integers, is_reversed: NDArray[np.bool_] | bool = False) -> "Strokes":
        counts = np.diff(self.starts)[which]
        rows, numbers = repeats(counts)
        numbers = np.where(np.broadcast_to(is_reversed, len(which))[rows], counts[rows] - 1 - numbers, numbers)
        return Strokes(self.points[self.starts[which][rows] + numbers], np.r_[0, np.cumsum(counts)], self.layer[which])


def strokes_of(ends: Floats, layer: Integers) -> Strokes:
    """From (n, 2, 2) segments. Those that follow on exactly make one stroke."""
    begins = np.ones(len(ends), bool)
    begins[1:] = (ends[1:, 0] != ends[:-1, 1]).any(axis=1) | (layer[1:] != layer[:-1])
    starts = starts_of(begins)
    points = np.insert(ends[:, 1], starts[:-1], ends[begins, 0], axis=0)
    return Strokes(points, starts + np.arange(len(starts)), layer[begins])


def all_strokes(parts: list[Strokes]) -> Strokes:
    counts = np.concatenate([np.diff(each.starts) for each in parts])
    layer = np.concatenate([each.layer for each in parts])
    return Strokes(np.vstack([each.points for each in parts]), np.r_[0, np.cumsum(counts)], layer)


def without_overdraw(strokes: Strokes, is_whole: NDArray[np.bool_], pen: float, progress: ProgressCallback) -> Strokes:
    """Leaves out what runs along a line that is already inked. The longest strokes go first.

    One that `is_whole` goes before all others, and is left out only if nothing of it is new.
    """
    cell = max(pen / _CELLS, np.sqrt(np.ptp(strokes.points, axis=0).prod() / _MOST_CELLS))
    lengths = strokes.lengths
    corner = strokes.points.min(axis=0) - 3 * cell
    width, height = ((strokes.points.max(axis=0) - corner) / cell).astype(int) + 4
    inked, around = np.zeros(width * height, np.uint8), _AROUND @ [1, width]  # a bit for each direction
    order, kept = np.lexsort([-lengths, ~is_whole]), []
    parts = batches(lengths[order] / (2 * cell) + np.diff(strokes.starts)[order] + 20, _PIECES_AT_ONCE)
    for number, part in enumerate(parts):
        progress(number / len(parts))
        some = strokes.select(order[part])
        ends, owners = _pieces(some, 2 * cell)
        cells = ((ends.mean(axis=1) - corner) / cell).astype(int) @ [1, width]
        steps = ends[:, 1] - ends[:, 0]
        direction = np.rint(np.arctan2(steps[:, 1], steps[:, 0]) / np.pi * _DIRECTIONS).astype(int)
        own, *beside = ((1 << (direction + turn) % _DIRECTIONS).astype(np.uint8) for turn in (0, -1, 1))
        alike, along = own | beside[0] | beside[1], np.r_[0, np.cumsum(np.hypot(*steps.T))]
        own[(lengths[order[part]] < pen)[owners]] = 255  # a dot has no direction
        is_new = np.zeros(len(ends), bool)
        bounds = np.searchsorted(owners, np.arange(len(some.starts))).tolist()
        for (first, last), whole in zip(pairwise(bounds), is_whole[order[part]].tolist(), strict=True):
            fresh = (inked[cells[first:last]] & own[first:last] == 0).nonzero()[0] + first
            if len(fresh) == 0:
                continue
            if whole:
                fresh = np.arange(first, last)
            elif len(fresh) < last - first:
                fresh = _worth_drawing(fresh, first, last, along, pen)
            is_new[fresh] = True
            inked[cells[fresh, None] + around] |= alike[fresh, None]
        kept.append(simplified(strokes_of(ends[is_new], some.layer[owners[is_new]]), pen * STRAY))
    return all_strokes(kept)


def _worth_drawing(fresh: Integers, first: int, stop: int, along: Floats, pen: float) -> Integers:
    """Of a stroke's pieces: with short gaps filled, and without what is then too short to see.

    Each run goes one piece into the ink, so that it meets the line that it continues.
    """
    breaks = (along[fresh[1:]] - along[fresh[:-1] + 1] > _LIFT * pen).nonzero()[0].tolist()
    runs = [(fresh[before + 1], fresh[last] + 1) for before, last in pairwise([-1, *breaks, len(fresh) - 1])]
    runs = [(start, end) for start, end in runs if along[end] - along[start] > pen / 2]
    return np.concatenate([fresh[:0], *(np.arange(max(start - 1, first), min(end + 1, stop)) for start, end in runs)])


def _pieces(strokes: Strokes, longest: float) -> tuple[Floats, Integers]:
    """(n, 2, 2) short segments, and the stroke of each."""
    first = np.delete(np.arange(len(strokes.points)), strokes.starts[1:] - 1)
    start, end = strokes.points[first], strokes.points[first + 1]
    counts = np.ceil(np.hypot(*(end - start).T) / longest).astype(int).clip(1)
    rows, numbers = repeats(counts)
    along = ((numbers[:, None] + [0, 1]) / counts[rows, None])[:, :, None]
    owners = repeats(np.diff(strokes.starts) - 1)[0]
    return start[rows, None] * (1 - along) + end[rows, None] * along, owners[rows]


def simplified(strokes: Strokes, tolerance: float) -> Strokes:
    """By Douglas and Peucker's method, for all strokes at once."""
    points, is_kept = strokes.points @ [1, 1j], np.zeros(len(strokes.points), bool)
    first, last = strokes.starts[:-1], strokes.starts[1:] - 1
    is_kept[first] = is_kept[last] = True
    while (has_inner := last - first > 1).any():
        first, last = first[has_inner], last[has_inner]
        spans, numbers = repeats(last - first - 1)
        inner, chords = first[spans] + 1 + numbers, (points[last] - points[first])[spans]
        offsets = points[inner] - points[first][spans]
        along = (offsets * chords.conj()).real / (np.abs(chords) ** 2).clip(1e-30)
        errors = np.abs(offsets - chords * along.clip(0, 1))
        worst = np.maximum.reduceat(errors, np.flatnonzero(numbers == 0))
        farthest = np.empty(len(first), int)
        farthest[spans[errors == worst[spans]]] = inner[errors == worst[spans]]
        first, farthest, last = (each[worst > tolerance] for each in (first, farthest, last))
        is_kept[farthest] = True
        first, last = np.r_[first, farthest], np.r_[farthest, last]
    return Strokes(strokes.points[is_kept], np.r_[0, np.cumsum(is_kept)][strokes.starts], strokes.layer)
