"""What an actor perceives.

Offsets are rounded to multiples of 2^-24 and summed as integers. Such a sum is the same in any order, so the
loop can be vectorised, and the result does not depend on the CPU or on how things are indexed.
"""

from typing import Any, NamedTuple

import numpy as np

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.sifting import Offsets, offsets_to, passed_columns, sift
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import ROUNDER, ROW, VELOCITY, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.lanes import LANES, Lanes, add_bits, filled, select, store_lanes, sum_of_bits
from sgsandbox.kernels.vectors import Vec, dot, load

_QUANTUM = 2.0**-24
_ROUNDER_BITS = int(np.float64(ROUNDER).view(np.int64))
_LOW_HALF = (1 << 32) - 1
_ONE, _HIGH_ONE = np.array([1, 1 << 32]).view(np.float64).tolist()  # whose bits count in the two halves of an integer
# A block laid exactly min_distance behind must be near, whichever way the last bit was rounded.
SLACK = 1e-9
Sums = tuple[Lanes, Lanes, Lanes]


class Vision(NamedTuple):
    search: int
    itself: int  # 1 if it is among the things that it looks for
    near: float
    far: float
    cosine: float


class Sight(NamedTuple):
    row: int
    itself: int
    position: Vec
    velocity: Vec
    period: Vec
    near_squared: float
    far_squared: float
    cone: float  # the least of ahead × |ahead| / distance², where ahead is offset · velocity
    candidates: int  # that passed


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
def where_in_cone(velocity: Vec, cone: float, offsets: Offsets, test: Lanes) -> Lanes:
    """The test, in the lanes whose offsets are in the cone."""
    x, y, z, squared = offsets
    ahead = x * filled(velocity[0]) + y * filled(velocity[1]) + z * filled(velocity[2])
    return select(filled(cone) * squared <= ahead * abs(ahead), test, filled(0.0))


@inlined
def view_of(model: Model, registers: Table, search_index: int, template: Record) -> Vision:
    search, itself = model.searches[search_index], 0
    near = value(model.code, registers, search.near) * (1.0 + SLACK)
    far = max(near, value(model.code, registers, search.far) * (1.0 + SLACK))
    for own in range(template.grids[0], template.grids[1]):
        for sought in range(search.grids[0], search.grids[1]):
            itself += model.grid_lists[own] == model.grid_lists[sought]
    return Vision(search_index, itself, near, far, value(model.code, registers, search.cosine))


@inlined
def look_through(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, view: Any, actor: Record
) -> Sight:
    space, near, far = model.space[0], view.near, view.far
    position, velocity = wrapped(space, load(state.things[actor.row].position)), load(actor.velocity)
    cone = cone_of(view.cosine, velocity)
    found = sift(model, state, buffers, scratch, view.search, position, far * (1.0 + SLACK))
    return Sight(actor.row, view.itself, position, velocity, load(space.period), near * near, far * far, cone, found)


@inlined
def look(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, search_index: int, actor: Record
) -> Sight:
    view = view_of(model, scratch.registers, search_index, model.templates[state.things[actor.row].template])
    return look_through(model, state, buffers, scratch, view, actor)


@inlined
def _seen(sight: Sight, scratch: ThreadScratch, at: int, is_flat: bool) -> tuple[Offsets, Lanes, Lanes]:
    """The offsets of the next candidates, which are near, and which are seen beyond that."""
    _, x, y, z = passed_columns(scratch, ROW, at)
    offsets = offsets_to(sight, x, y, filled(sight.position[2]) if is_flat else z, scratch.cache[0].wraps != 0)
    near = offsets[3] <= filled(sight.near_squared)
    in_range = select(near, filled(0.0), offsets[3] <= filled(sight.far_squared))
    return offsets, near, where_in_cone(sight.velocity, sight.cone, offsets, in_range)


@inlined
def _added(sums: Sums, test: Lanes, rounded: Sums) -> Sums:
    return (
        add_bits(sums[0], select(test, rounded[0], filled(0.0))),
        add_bits(sums[1], select(test, rounded[1], filled(0.0))),
        add_bits(sums[2], select(test, rounded[2], filled(0.0))),
    )


@inlined
def _total(sums: Sums, count: int, is_flat: bool) -> Vec:
    """Of so many rounded vectors. Their sums may have overflowed, which cancels here."""
    excess = count * _ROUNDER_BITS
    x, y, z = sum_of_bits(sums[0]) - excess, sum_of_bits(sums[1]) - excess, sum_of_bits(sums[2]) - excess
    return x * _QUANTUM, y * _QUANTUM, 0.0 if is_flat else z * _QUANTUM


@inlined
def _summed(sight: Sight, scratch: ThreadScratch, is_flat: bool) -> Percept:
    counts = coincident = nothing = filled(0.0)
    near_sums = other_sums = velocity_sums = nothing, nothing, nothing
    for at in range(0, sight.candidates, LANES):
        (x, y, z, squared), near, other = _seen(sight, scratch, at, is_flat)
        rounded = x + filled(ROUNDER), y + filled(ROUNDER), z + filled(ROUNDER)
        counts = add_bits(counts, select(near, filled(_ONE), select(other, filled(_HIGH_ONE), nothing)))
        coincident = add_bits(coincident, select(squared == nothing, filled(_ONE), nothing))
        near_sums, other_sums = _added(near_sums, near, rounded), _added(other_sums, other, rounded)
        x, y, z, _ = passed_columns(scratch, VELOCITY, at)
        velocity_sums = _added(velocity_sums, other, (x, y, z))
    itself, both = sight.itself if sight.candidates else 0, sum_of_bits(counts)
    near_count, others = both & _LOW_HALF, both >> 32
    return Percept(
        near_count - itself,
        others,
        sum_of_bits(coincident) - itself,
        _total(near_sums, near_count, is_flat),
        _total(other_sums, others, is_flat),
        _total(velocity_sums, others, False),
    )


@helper
def perceive(sight: Sight, scratch: ThreadScratch) -> Percept:
    return _summed(sight, scratch, False)


@inlined
def perceive_flock(sight: Sight, scratch: ThreadScratch) -> Percept:
    """The same, for the hottest loop. A flat flock gets code of its own, without the heights."""
    return _summed(sight, scratch, True) if scratch.cache[0].is_flat else _summed(sight, scratch, False)


@helper
def nearest(sight: Sight, scratch: ThreadScratch) -> int:
    """The row of the nearest thing seen, the oldest among equals, or NONE."""
    best, least, squares = NONE, np.inf, scratch.terms
    for at in range(0, sight.candidates, LANES):
        offsets, near, other = _seen(sight, scratch, at, False)
        store_lanes(squares, 0, at, select(near + other, offsets[3], filled(-1.0)))
    for index in range(sight.candidates):
        row, squared = int(scratch.candidates[scratch.passed[index], ROW]), squares[0, index]
        if row != sight.row and squared >= 0.0 and (squared < least or (squared == least and row < best)):
            best, least = row, squared
    return best
