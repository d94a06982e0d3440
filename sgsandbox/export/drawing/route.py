"""The order in which a pen draws its strokes.

An end of a stroke is numbered 2 × the stroke's row, plus 1 for its far end.
"""

import numpy as np
from scipy.spatial import KDTree

from sgsandbox.export.drawing.runs import starts_of
from sgsandbox.export.drawing.strokes import Strokes
from sgsandbox.geometry.fusion.bodies import ProgressCallback
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats, Integers

_FREE = -1
_CANDIDATES = 6  # the nearest ends that each is offered


def routed(strokes: Strokes, gap: float, progress: ProgressCallback) -> Strokes:
    """One layer's strokes in order. Where the next begins within `gap`, the pen stays down."""
    tips = np.column_stack([strokes.starts[:-1], strokes.starts[1:] - 1]).ravel()
    ends = strokes.points[tips]
    outward = unit_vectors(ends - strokes.points[tips + np.tile([1, -1], len(strokes.layer))])
    entries = _tour(ends, outward, gap, progress)
    points, starts, layer = strokes.select(entries >> 1, entries & 1 == 1)
    left, entered = entries[:-1] ^ 1, entries[1:]
    moves = ends[entered] - ends[left]
    begins = np.r_[True, np.hypot(*moves.T) > gap]
    # Strokes that overlap meet halfway, since a plotter must stop to step back.
    overlaps = ~begins[1:] & ((moves * outward[left]).sum(axis=1) < 0) & ((moves * outward[entered]).sum(axis=1) > 0)
    firsts = starts[1:-1][overlaps]
    points[firsts] = points[firsts - 1] = points[firsts] - moves[overlaps] / 2
    return _closed(Strokes(points, starts[starts_of(begins)], layer[begins]), gap)


def _tour(ends: Floats, outward: Floats, gap: float, progress: ProgressCallback) -> Integers:
    """The end by which each stroke is entered. The shortest links are made first, but none that would close a loop."""
    partners, far_ends = [_FREE] * len(ends), [end ^ 1 for end in range(len(ends))]
    free = np.arange(len(ends))
    while len(free) > 2:
        progress(1 - len(free) / len(ends))
        # Among many ends at one point, all would be offered the same few.
        spread = ends[free] + np.random.default_rng(0).uniform(0, gap / 1000, (len(free), 2))
        nearest = KDTree(spread).query(spread, min(_CANDIDATES + 1, len(free)))[1]
        one, other = np.repeat(free, nearest.shape[1]), free[nearest.ravel()]
        distances = np.hypot(*(ends[one] - ends[other]).T)
        # Of the ends that touch, those that run straight on are linked first.
        bends = 1 + np.einsum("ij,ij->i", outward[one], outward[other])
        order = np.argsort(np.where(distances > gap, distances, (distances + gap * bends / 4) * 2 / 3), kind="stable")
        for end, partner in zip(one[order].tolist(), other[order].tolist(), strict=True):
            if partners[end] == partners[partner] == _FREE and partner not in (end, far_ends[end]):
                partners[end], partners[partner] = partner, end
                first, last = far_ends[end], far_ends[partner]
                far_ends[first], far_ends[last] = last, first
        free = np.array([end for end in free.tolist() if partners[end] == _FREE])
    entries = [int(free[ends[free].sum(axis=1).argmin()])]
    while (following := partners[entries[-1] ^ 1]) != _FREE:
        entries.append(following)
    return np.array(entries)


def _closed(strokes: Strokes, gap: float) -> Strokes:
    """A stroke that comes round to within `gap` of its start ends exactly there."""
    points, starts, layer = strokes
    is_loop = (np.hypot(*(points[starts[:-1]] - points[starts[1:] - 1]).T) <= gap) & (strokes.lengths > 2 * gap)
    points = np.insert(points, starts[1:][is_loop], points[starts[:-1][is_loop]], axis=0)
    return Strokes(points, starts + np.r_[0, np.cumsum(is_loop)], layer)
