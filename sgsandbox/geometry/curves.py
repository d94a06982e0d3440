"""Cubic curves through the points of strands and paths."""

import numpy as np

from sgsandbox.geometry.joints import FREE, headings_of, outward, partners_of, tangents_of, turns_of
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.strands import Strands, visible

_GENTLE_TURN = np.radians(15)
_MOST_FOR_A_TURN, _MOST_PIECES = 6, 16  # of one segment
_OF_EXTENT, _OF_RADIUS = 1 / 4000, 1 / 6  # how far a piece may stray from the curve: the less of these
_NEW_POINTS = 80_000  # at most, or one for each segment if that is more


def as_drawn(strands: Strands, *, is_curved: bool) -> Strands:
    """What the window, pictures, meshes and solids all show."""
    strands = visible(strands)
    return curved(strands) if is_curved else strands


def curved(strands: Strands) -> Strands:
    """Smooth curves through the same points, which keep their rows, with more points where they bend or swell.

    Every segment must be `visible`. The radius never overshoots. A thin branch leaves a thick one with a collar,
    instead of as a wedge.
    """
    points, radius, color, segments = strands
    if not len(segments):
        return strands
    headings, lengths = headings_of(strands)
    partners, radii = partners_of(strands, headings), radius[segments]
    growth, turns = radii[:, 1] - radii[:, 0], sharpest_turns(headings, partners)
    rates = _radius_rates(segments, partners, growth / lengths)
    bulge = np.abs(growth) * np.maximum(*np.abs(rates.T - 1))
    thickest, extent = np.maximum(*radii.T), np.ptp(np.ascontiguousarray(points.T), axis=1).max()
    tolerance = np.minimum(_OF_EXTENT * extent, _OF_RADIUS * thickest)
    # Chords stray from a curve by the inverse square of their number.
    squares = np.maximum(9 * bulge / thickest, (lengths * turns + 2 * bulge) / (8 * tolerance))
    added = np.maximum(piece_counts(turns), np.ceil(np.sqrt(squares)).clip(max=_MOST_PIECES)) - 1
    counts = 1 + np.rint(added * min(max(_NEW_POINTS, len(segments)) / max(added.sum(), 1), 1)).astype(int)
    rows, along = cuts(counts)
    is_new = along > 0
    starts = np.where(is_new, len(points) + np.cumsum(is_new) - 1, segments[rows, 0])
    ends = np.roll(starts, -1)
    ends[np.cumsum(counts) - 1] = segments[:, 1]
    rows, along = rows[is_new], along[is_new].astype(points.dtype)
    first, last = segments.take(rows, axis=0).T
    origins, steps = points.take(first, axis=0), points.take(last, axis=0) - points.take(first, axis=0)
    tangents = arc_tangents(headings, partners).take(rows, axis=0)
    swelling = cubic(radius[first], growth[rows], growth[rows], rates.take(rows, axis=0), along)
    tint = color.take(first, axis=0)
    return Strands(
        np.vstack([points, cubic(origins, steps, lengths[rows, None], tangents, along[:, None])]),
        np.r_[radius, swelling.clip(0)],
        np.vstack([color, tint + (color.take(last, axis=0) - tint) * along[:, None]]),
        np.stack([starts, ends], axis=1),
    )


def piece_counts(turns: Floats) -> Integers:
    """Into how many pieces each segment must be cut to bend gently."""
    counts: Integers = np.ceil(turns / _GENTLE_TURN).clip(1, _MOST_FOR_A_TURN).astype(int)
    return counts


def sharpest_turns(headings: Floats, partners: Integers) -> Floats:
    """Of the two at each segment's ends."""
    turns: Floats = np.maximum(*turns_of(headings, partners).T)
    return turns


def cuts(counts: Integers) -> tuple[Integers, Floats]:
    """The segment of each piece, and how far along it the piece begins."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]) / counts[rows]


def arc_tangents(headings: Floats, partners: Integers) -> Floats:
    """(m, 2, 3). A free end mirrors the other, so that the last stretch is an arc too."""
    tangents = tangents_of(headings, partners).reshape(-1, 3)
    free = np.flatnonzero(partners == FREE)
    own, other = headings[free >> 1], tangents[free ^ 1]
    alike = np.einsum("ij,ij->i", own, other)[:, None]
    tangents[free] = np.where(alike > 0.5, 2 * alike * own - other, own)
    return tangents.reshape(-1, 2, 3)


def cubic(start: Floats, step: Floats, scale: Floats, rates: Floats, along: Floats) -> Floats:
    """Hermite's curve from `start` to `start + step`, whose slopes there are `scale` times the two `rates`."""
    bend = scale * along * (1 - along) * ((1 - along) * rates[:, 0] - along * rates[:, 1])
    values: Floats = start + step * along**2 * (3 - 2 * along) + bend
    return values


def _radius_rates(segments: Integers, partners: Integers, slopes: Floats) -> Floats:
    """(m, 2): the slope of the radius at each end, over the segment's mean slope. A joint takes the harmonic mean."""
    own, at = outward(slopes), segments.ravel()
    other = -own[partners]
    rates: Floats = np.divide(2 * other, own + other, out=np.zeros_like(own), where=own * other > 0)
    free = np.flatnonzero(partners == FREE)
    collars = free[(np.bincount(at)[at[free]] > 2) & (own[free] < 0)]
    rates[free] = 1
    rates[(collars ^ 1)[partners[collars ^ 1] == FREE]] = 0
    rates[collars] = np.maximum(3 - 2 * rates[collars ^ 1], 1)  # the steepest start that leaves the cubic no bulge
    return rates.reshape(-1, 2)
