"""Cutting away what is out of view or behind a body."""

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.drawing.occluders import Occluders
from sgsandbox.export.drawing.outlines import Segments
from sgsandbox.export.drawing.runs import repeats
from sgsandbox.export.drawing.view import View
from sgsandbox.geometry.solids import Floats, Integers

_HALVINGS = 5  # of the step in which a line goes out of sight


def _part(ends: Floats, first: Floats, last: Floats) -> Floats:
    """An end that is not moved keeps its bits."""
    along = np.column_stack([first, last])[:, :, None]
    part: Floats = ends[:, :1] * (1 - along) + ends[:, 1:] * along
    return part


def _clipped(segments: Segments, axis: int, sign: int, limit: float) -> Segments:
    beyond = sign * (segments.ends[:, :, axis] - limit)
    if not (beyond > 0).any():
        return segments
    kept = np.flatnonzero((beyond < 0).any(axis=1))
    (ends, ink), (start, end) = segments.select(kept), beyond[kept].T
    crossing = start / np.where(start == end, 1, start - end)
    return Segments(_part(ends, np.where(start > 0, crossing, 0), np.where(end > 0, crossing, 1)), ink)


def in_view(segments: Segments, view: View) -> Segments:
    """The ends become places with straightened depths."""
    ends, ink = segments if view.is_flat else _clipped(segments, 2, -1, view.near)
    segments = Segments(np.dstack([view.places(ends), view.straightened(ends[:, :, 2])]), ink)
    for sign, limits in zip((-1, 1), view.frame, strict=True):
        for axis, limit in enumerate(limits):
            segments = _clipped(segments, axis, sign, limit)
    return segments


def lengths_of(segments: Segments) -> Floats:
    """On the paper."""
    lengths: Floats = np.hypot(*(segments.ends[:, 1, :2] - segments.ends[:, 0, :2]).T)
    return lengths


def visible(segments: Segments, occluders: Occluders, step: float) -> Segments:
    """From what `in_view` gives, the parts that show, on the paper. Each is tested at least at every `step`."""
    start, change = segments.ends[:, 0], segments.ends[:, 1] - segments.ends[:, 0]

    def shows(rows: Integers, along: Floats) -> NDArray[np.bool_]:
        points = start.take(rows, axis=0) + change.take(rows, axis=0) * along[:, None]
        return ~occluders.hides(points[:, :2], occluders.view.straightened(points[:, 2]))

    counts = np.ceil(lengths_of(segments) / step).astype(int).clip(1)
    rows, numbers = repeats(counts + 1)
    along, is_first, is_last = numbers / counts[rows], numbers == 0, numbers == counts[rows]
    is_repeat = np.zeros(len(rows), bool)
    is_repeat[np.flatnonzero(is_first)[1:]] = (segments.ends[1:, 0] == segments.ends[:-1, 1]).all(axis=1)
    is_seen = shows(rows[~is_repeat], along[~is_repeat])[np.cumsum(~is_repeat) - 1]
    firsts = np.flatnonzero(is_seen & (is_first | ~np.roll(is_seen, 1)))
    lasts = np.flatnonzero(is_seen & (is_last | ~np.roll(is_seen, -1)))
    ends, outward = np.r_[firsts, lasts], np.repeat([-1, 1], len(firsts))
    cut = np.flatnonzero(~np.r_[is_first[firsts], is_last[lasts]])
    limits, reach = along[ends], outward[cut] / counts[rows[ends[cut]]]
    for _ in range(_HALVINGS):
        reach = reach / 2
        limits[cut] += reach * shows(rows[ends[cut]], limits[cut] + reach)
    kept = segments.select(rows[firsts])
    return Segments(_part(kept.ends[:, :, :2], *limits.reshape(2, -1)), kept.ink)
