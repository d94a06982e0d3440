"""How the segments of strands run on into each other.

An end of a segment is numbered 2 × the segment's row, plus 1 for its far end.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.strands import Strands

FREE = -1  # the partner of an end that runs on into no other
_MOST_BRANCHES = 8  # nothing runs through a larger fork, whose pairs would be too many to compare
_LEAST_FIT = 0.55  # above the cosine of 60°, so that a honeycomb stays even
_CORNER = np.radians(35)
_STEEPEST_LEAN = 0.95


class Joints(NamedTuple):
    """What makes the segments one smooth surface, for each end. Directions run from a segment's start to its end."""

    partners: Integers  # (m, 2) the end that it runs on into without a corner, or FREE
    tangents: Floats  # (m, 2, 3)
    leans: Floats  # (m, 2) the part of the surface's normal along the tangent: positive where it narrows
    buried: NDArray[np.bool_]  # (m, 2) a free end whose ball lies within another strand at its point


def joints_of(strands: Strands) -> Joints:
    headings, lengths = headings_of(strands)
    partners, at = partners_of(strands, headings), strands.segments.ravel()
    radii = strands.radius[strands.segments]
    leans = ((radii[:, 0] - radii[:, 1]) / lengths).clip(-_STEEPEST_LEAN, _STEEPEST_LEAN)
    angles = outward(np.arcsin(leans))
    is_corner = (turns_of(headings, partners).ravel() > _CORNER) | (angles + angles[partners] > _CORNER)
    partners[is_corner] = FREE
    is_free = partners == FREE
    angles = np.where(is_free, angles, (angles - angles[partners]) / 2)
    # One end at each point holds its ball, and one that runs through it comes first.
    holders, free = np.empty(len(strands.points), np.int64), np.flatnonzero(is_free)
    holders[at[free]] = free
    holders[at[~is_free]] = FREE
    holder = holders[at]
    buried = is_free & ((holder == FREE) | ((holder != np.arange(len(at))) & (angles > _CORNER)))
    leans = np.sin(angles).reshape(-1, 2)
    leans[:, 1] *= -1
    return Joints(partners.reshape(-1, 2), tangents_of(headings, partners), leans, buried.reshape(-1, 2))


def headings_of(strands: Strands) -> tuple[Floats, Floats]:
    """The direction and the length of each segment."""
    steps = strands.points.take(strands.segments[:, 1], axis=0) - strands.points.take(strands.segments[:, 0], axis=0)
    lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", steps, steps)), 1e-30)
    return steps / lengths[:, None], lengths


def outward(rates: Floats) -> Floats:
    """From a direction or a slope for each segment, that which leads away from each end."""
    return np.stack([rates, -rates], axis=1).reshape(-1, *rates.shape[1:])


def partners_in_line(count: int) -> Integers:
    """For segments that each begin where the last one ends."""
    partners: Integers = np.arange(2 * count) + np.tile([-1, 1], count)
    partners[[0, -1]] = FREE
    return partners


def partners_of(strands: Strands, headings: Floats) -> Integers:
    """For each end, the end that it runs on into. At a fork, the straightest and thickest ways run through."""
    at = strands.segments.ravel()
    ends, degrees = np.arange(len(at)), np.bincount(at)[at]
    partners = np.where(degrees == 2, np.bincount(at, ends).astype(np.int64)[at] - ends, FREE)
    forked = np.flatnonzero((degrees > 2) & (degrees <= _MOST_BRANCHES))
    forked = forked[np.argsort(at[forked], kind="stable")]
    forks, thickness = at[forked], strands.radius[at[forked ^ 1]]
    thickness = thickness * degrees[forked] / np.maximum(np.bincount(forks, thickness)[forks], 1e-30)
    away = headings[forked >> 1] * (1 - 2 * (forked & 1))[:, None].astype(headings.dtype)
    firsts = [np.flatnonzero(forks[gap:] == forks[:-gap]) for gap in range(1, _MOST_BRANCHES)]
    one, other = np.concatenate(firsts), np.concatenate([rows + gap for gap, rows in enumerate(firsts, 1)])
    straightness = -np.einsum("ij,ij->i", away.take(one, axis=0), away.take(other, axis=0))
    fit = straightness + np.minimum(thickness[one], thickness[other]) - 1
    fitting = np.flatnonzero(fit > _LEAST_FIT)
    pairs = forked[np.stack([one, other])[:, fitting[np.argsort(-fit[fitting], kind="stable")]]]
    while pairs.size:
        best = pairs[:, np.unique(at[pairs[0]], return_index=True)[1]]
        partners[best] = best[::-1]
        pairs = pairs[:, (partners[pairs] == FREE).all(axis=0)]
    return partners


def turns_of(headings: Floats, partners: Integers) -> Floats:
    """(m, 2): the angle by which the way turns at each end, which is 0 at a free one."""
    away = outward(headings)
    cosines = -np.einsum("ij,ij->i", away, away.take(partners, axis=0))
    return np.where(partners == FREE, 0, np.arccos(cosines.clip(-1, 1))).reshape(-1, 2)


def tangents_of(headings: Floats, partners: Integers) -> Floats:
    """(m, 2, 3): halfway between a segment's heading and its partner's."""
    away = outward(headings)
    sums = away - away.take(partners, axis=0)
    free = np.flatnonzero(partners == FREE)
    sums[free] = away[free]
    doubling_back = np.flatnonzero(np.einsum("ij,ij->i", sums, sums) < 1e-12)
    earlier = doubling_back[doubling_back < partners[doubling_back]]
    sums[earlier] = any_across(away[earlier])
    sums[partners[earlier]] = -sums[earlier]
    tangents = unit_vectors(sums).reshape(-1, 2, 3)
    tangents[:, 1] *= -1
    return tangents


def any_across(directions: Floats) -> Floats:
    return unit_vectors(np.cross(directions, np.eye(3)[np.abs(directions).argmin(axis=1)]))
