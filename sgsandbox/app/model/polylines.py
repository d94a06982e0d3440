"""Lines through points: making a pointer's stroke into a curve, and finding the level lines of a surface."""

import heapq
import math

import numpy as np

from sgsandbox.geometry.figures import lengths
from sgsandbox.geometry.solids import Floats, Integers

MOST_CURVE_POINTS = 60
_SAMPLES = 400
_BLUR = 7.0  # pixels over which the tremor of a hand is averaged
_TOLERANCE = 0.7  # pixels


def length_of(line: Floats) -> float:
    return float(lengths(np.diff(line, axis=0)).sum())


def resampled(line: Floats, count: int) -> Floats:
    """So many points at equal distances along it."""
    travelled = np.r_[0, np.cumsum(lengths(np.diff(line, axis=0)))]
    return np.column_stack([np.interp(np.linspace(0, travelled[-1], count), travelled, axis) for axis in line.T])


def distances_to_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """In any number of dimensions."""
    spans, offsets = ends - starts, points - starts
    along = ((offsets * spans).sum(axis=-1) / np.maximum((spans * spans).sum(axis=-1), 1e-300)).clip(0, 1)
    distances: Floats = np.linalg.norm(offsets - along[..., None] * spans, axis=-1)
    return distances


def simplified(line: Floats, tolerance: float, most: int) -> Floats:
    """Its ends, and the points that lie furthest from the line so far, until all are within the tolerance."""
    kept, pending = [0, len(line) - 1], list[tuple[float, int, int, int]]()

    def consider(first: int, last: int) -> None:
        if last - first > 1:
            distances = distances_to_segments(line[first + 1 : last], line[first], line[last])
            if distances.max() > tolerance:
                heapq.heappush(pending, (-distances.max(), first, first + 1 + int(distances.argmax()), last))

    consider(*kept)
    while pending and len(kept) < most:
        _, first, middle, last = heapq.heappop(pending)
        kept.append(middle)
        consider(first, middle)
        consider(middle, last)
    return line[sorted(kept)]


def curve_of_stroke(stroke: Floats, pixel: float, *, closed: bool) -> Floats:
    """Smoothed, with few points and few digits. `pixel` is about how long one is where the stroke lies."""
    stroke = np.vstack([stroke, stroke[:1]]) if closed else stroke
    even = resampled(stroke, _SAMPLES + 1)
    deviation = _SAMPLES * min(_BLUR * pixel / length_of(stroke), 1 / 40)
    reach = math.ceil(3 * deviation)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    if closed:
        padded = np.pad(even[:-1], ((reach, reach + 1), (0, 0)), "wrap")
    else:  # mirrored through the ends, so that those stay where they are
        padded = np.pad(even, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    smooth = np.column_stack([np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T])
    decimals = max(0, math.ceil(-math.log10(pixel)))
    curve: Floats = simplified(smooth, _TOLERANCE * pixel, MOST_CURVE_POINTS).round(decimals) + 0.0
    return np.vstack([curve[:-1], curve[:1]]) if closed else curve


def chains(segments: Integers) -> list[list[int]]:
    """The points of each run of segments that follow each other. A loop ends on its first."""
    following = dict(segments.tolist())
    beginnings = following.keys() - following.values()
    runs = []
    for point in [*sorted(beginnings), *following]:
        run = [point]
        while run[-1] in following:
            run.append(following.pop(run[-1]))
        runs += [run] * (len(run) > 1)
    return runs


def level_lines(points: Floats, triangles: Integers, values: Floats) -> list[Floats]:
    """Where these values of the points pass through 0."""
    below = (values < 0)[triangles]
    is_cut = (below[:, 0] != below[:, 1]) | (below[:, 0] != below[:, 2])
    starts, below = triangles[is_cut].astype(np.int64), below[is_cut]
    ends, below_next = np.roll(starts, -1, axis=1), np.roll(below, -1, axis=1)
    sides = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    crossed, segments = np.unique([sides[below & ~below_next], sides[~below & below_next]], return_inverse=True)
    first, second = crossed >> 32, crossed & 0xFFFFFFFF
    along = values[first] / (values[first] - values[second])
    crossings = points[first] + along[:, None] * (points[second] - points[first])
    return [crossings[run] for run in chains(segments.reshape(2, -1).T)]
