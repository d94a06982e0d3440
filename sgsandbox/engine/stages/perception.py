"""What an actor perceives.

Offsets are rounded to multiples of 2^-24 and summed as integers. Such a sum is the same in any order, so the
loop can be vectorised, and the result does not depend on the CPU or on how things are indexed.
"""

from typing import Any, NamedTuple

import numpy as np

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import gather
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.space import shortest, wrapped
from sgsandbox.engine.state import ROUNDER, ROW, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.vectors import Vec, dot, load, minus

_QUANTUM = 2.0**-24
_ROUNDER_BITS = int(np.float64(ROUNDER).view(np.int64))
# A block laid exactly min_distance behind must be near, whichever way the last bit was rounded.
SLACK = 1e-9


class Sight(NamedTuple):
    row: int
    itself: int  # 1 if it is among the things that it looks for
    position: Vec
    velocity: Vec
    period: Vec
    near_squared: float
    far_squared: float
    cone: float  # the least of ahead × |ahead| / distance², where ahead is offset · velocity


class Percept(NamedTuple):
    near: int
    others: int
    coincident: int
    near_offsets: Vec  # sums
    other_offsets: Vec
    other_velocities: Vec


@inlined
def cone_of(cosine: float, velocity: Vec) -> float:
    return (cosine * abs(cosine) - SLACK) * dot(velocity, velocity)


@inlined
def is_in_cone(offset: Vec, squared: float, velocity: Vec, cone: float) -> bool:
    ahead = dot(offset, velocity)
    return ahead * abs(ahead) >= cone * squared


@inlined
def candidate_offset(candidates: Table, index: Any, position: Vec, period: Vec, wraps: bool) -> Vec:
    x, y, z = minus((candidates[0, index], candidates[1, index], candidates[2, index]), position)
    return (shortest(x, period[0]), shortest(y, period[1]), shortest(z, period[2])) if wraps else (x, y, z)


@inlined
def look(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, search_index: int, actor: Record
) -> Sight:
    search, space = model.searches[search_index], model.space[0]
    near = value(model.code, scratch.registers, search.near) * (1.0 + SLACK)
    far = max(near, value(model.code, scratch.registers, search.far) * (1.0 + SLACK))
    cosine = value(model.code, scratch.registers, search.cosine)
    position, velocity = wrapped(space, load(state.things[actor.row].position)), load(actor.velocity)
    cone = cone_of(cosine, velocity)
    gather(model, state, buffers, scratch, search_index, position, far * (1.0 + SLACK))
    listed, itself = model.templates[state.things[actor.row].template].grids, 0
    for own in range(listed[0], listed[1]):
        for sought in range(search.grids[0], search.grids[1]):
            itself += model.grid_lists[own] == model.grid_lists[sought]
    return Sight(actor.row, itself, position, velocity, load(space.period), near * near, far * far, cone)


@inlined
def bits_of(number: float) -> np.int64:
    return np.float64(number).view(np.int64)


@inlined
def _total(rounded: np.int64, count: np.int64) -> float:
    """Of so many rounded numbers. Their sum may have overflowed, which cancels here."""
    return float(rounded - count * _ROUNDER_BITS) * _QUANTUM


@inlined
def _candidate(sight: Sight, candidates: Table, index: int, wraps: bool) -> tuple[Vec, float, bool, bool]:
    """Its offset and squared distance, whether it is near, and whether it is seen beyond that."""
    offset = candidate_offset(candidates, index, sight.position, sight.period, wraps)
    squared = dot(offset, offset)
    in_range = (squared > sight.near_squared) & (squared <= sight.far_squared)
    return (
        offset,
        squared,
        squared <= sight.near_squared,
        in_range & is_in_cone(offset, squared, sight.velocity, sight.cone),
    )


@inlined
def _summed(sight: Sight, candidates: Table, first: int, last: int, wraps: bool) -> Percept:
    near_count = others = coincident = np.int64(0)
    one = np.int64(last > first)  # as a plain 1 it would be added in two instructions
    near_x = near_y = near_z = other_x = other_y = other_z = speed_x = speed_y = speed_z = np.int64(0)
    for passed in range(last - first):
        index: Any = np.uint64(first + passed)  # one that might count from the end would scatter the loads
        offset, squared, near, other = _candidate(sight, candidates, index, wraps)
        x, y, z = bits_of(offset[0] + ROUNDER), bits_of(offset[1] + ROUNDER), bits_of(offset[2] + ROUNDER)
        near_mask, other_mask = -np.int64(near), -np.int64(other)
        near_count += one & near_mask
        others += one & other_mask
        coincident += one & -np.int64(squared == 0.0)
        near_x += x & near_mask
        near_y += y & near_mask
        near_z += z & near_mask
        other_x += x & other_mask
        other_y += y & other_mask
        other_z += z & other_mask
        speed_x += bits_of(candidates[3, index]) & other_mask
        speed_y += bits_of(candidates[4, index]) & other_mask
        speed_z += bits_of(candidates[5, index]) & other_mask
    return Percept(
        int(near_count - sight.itself * one),
        int(others),
        int(coincident - sight.itself * one),
        (_total(near_x, near_count), _total(near_y, near_count), _total(near_z, near_count)),
        (_total(other_x, others), _total(other_y, others), _total(other_z, others)),
        (_total(speed_x, others), _total(speed_y, others), _total(speed_z, others)),
    )


@helper
def perceive(sight: Sight, scratch: ThreadScratch) -> Percept:
    cache = scratch.cache[0]
    if cache.wraps:
        return _summed(sight, scratch.candidates, cache.first, cache.last, True)
    return _summed(sight, scratch.candidates, cache.first, cache.last, False)


@helper
def nearest(sight: Sight, scratch: ThreadScratch) -> int:
    """The row of the nearest thing seen, the oldest among equals, or NONE."""
    best, least = NONE, np.inf
    for index in range(scratch.cache[0].first, scratch.cache[0].last):
        _, squared, near, other = _candidate(sight, scratch.candidates, index, True)
        row = int(scratch.candidates[ROW, index]) if near or other else sight.row
        if row != sight.row and (squared < least or (squared == least and row < best)):
            best, least = row, squared
    return best
