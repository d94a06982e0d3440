"""Finding which things may be in range, in single precision. The exact test then has a sixth as many to try."""

from typing import Any

import numpy as np

from sgsandbox.engine.model import Model
from sgsandbox.engine.stages.candidates import gather
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Table, helper, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    SINGLE_LANES,
    SINGLES_IN_A_PART,
    Columns,
    Lanes,
    append_lanes,
    filled,
    gather_columns,
    lesser,
    load_lanes,
    roughly_multiply_add,
    select,
)
from sgsandbox.kernels.vectors import Vec, load, minus

_ERROR = 2.0**-19  # of a length that is worked out in singles, as a share of the numbers that went into it
_LEAST, _MOST = 1e-15, 1e12  # radii whose squares fit a single; no two things are further apart
Offsets = tuple[Lanes, Lanes, Lanes, Lanes]  # and their squared lengths


@inlined
def _distance_along(coarse: Table, axis: int, at: int, own: Vec, period: Vec, wraps: bool) -> Lanes:
    difference = load_lanes(coarse, axis, at) - filled(np.float32(own[axis]))
    return lesser(abs(difference), filled(np.float32(period[axis])) - abs(difference)) if wraps else difference


@inlined
def _pass(scratch: ThreadScratch, own: Vec, period: Vec, radius: float, wraps: bool) -> int:
    size = abs(own[0]) + abs(own[1]) + abs(own[2]) + radius + (period[0] + period[1] + period[2] if wraps else 0.0)
    generous = min(radius + _ERROR * size + _LEAST, _MOST)
    cache, coarse, passed = scratch.cache[0], scratch.coarse, scratch.passed
    bound, found, is_flat = filled(np.float32(generous * generous)), 0, cache.is_flat
    for at in range(cache.first & -SINGLES_IN_A_PART, cache.last, SINGLE_LANES):  # no load then spans two cache lines
        x, y = _distance_along(coarse, 0, at, own, period, wraps), _distance_along(coarse, 1, at, own, period, wraps)
        squared = roughly_multiply_add(y, y, x * x)
        if not is_flat:
            z = _distance_along(coarse, 2, at, own, period, wraps)
            squared = roughly_multiply_add(z, z, squared)
        found = append_lanes(passed, found, at, squared <= bound)
    return found


@helper
def sift(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    search_index: int,
    position: Vec,
    radius: float,
) -> int:
    """Makes `scratch.passed` name at least the search's things within `radius`, and returns how many it names."""
    gather(model, state, buffers, scratch, search_index, position, radius)
    cache, period = scratch.cache[0], load(model.space[0].period)
    own, radius = minus(position, load(cache.origin)), abs(radius)
    # Two loops, or every candidate would pay for wrapping.
    found = _pass(scratch, own, period, radius, True) if cache.wraps else _pass(scratch, own, period, radius, False)
    passed, padding = scratch.passed, cache.padding
    for lane in range(LANES):
        passed[found + lane] = padding
    return found


@inlined
def passed_columns(scratch: ThreadScratch, column: int, at: int) -> Columns:
    """Four from this one on, of the next candidates that passed."""
    return gather_columns(scratch.candidates, column, scratch.passed, at)


@inlined
def _along(observer: Any, axis: int, coordinates: Lanes, wraps: bool) -> Lanes:
    difference = coordinates - filled(observer.position[axis])
    if not wraps:
        return difference
    period, half = filled(observer.period[axis]), filled(0.5 * observer.period[axis])
    return difference - select(half < difference, period, select(difference < -half, -period, filled(0.0)))


@inlined
def offsets_to(observer: Any, x: Lanes, y: Lanes, z: Lanes, wraps: bool) -> Offsets:
    """The exact ones from its `position` to these, by the shortest way for its `period`."""
    x, y, z = _along(observer, 0, x, wraps), _along(observer, 1, y, wraps), _along(observer, 2, z, wraps)
    return x, y, z, x * x + y * y + z * z
