"""What an actor perceives.

Offsets are rounded to multiples of 2^-24 and summed as integers. Such a sum is the same in any order, so the
loop can be vectorised, and the result does not depend on the CPU or on how things are indexed.
"""

from typing import NamedTuple

import numpy as np

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import gather
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.space import shortest, wrapped
from sgsandbox.engine.state import Desk, Plan, State
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.vectors import Vec, dot, load, times

_QUANTUM = 2.0**-24
_ROUNDER = 1.5 * 2.0**28  # adding it leaves a number's multiple of the quantum in the low bits
_ROUNDER_BITS = int(np.float64(_ROUNDER).view(np.int64))
# A block laid exactly min_distance behind must be near, whichever way the last bit was rounded.
_SLACK = 1e-9


class Sight(NamedTuple):
    row: int
    candidates: int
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


@helper
def look(model: Model, state: State, plan: Plan, desk: Desk, probe_index: int, actor: Record) -> Sight:
    probe, space = model.probes[probe_index], model.space[0]
    near = value(model.code, desk.slate, probe.near) * (1.0 + _SLACK)
    far = max(near, value(model.code, desk.slate, probe.far) * (1.0 + _SLACK))
    cosine = value(model.code, desk.slate, probe.cosine)
    position, velocity = wrapped(space, load(state.things[actor.row].position)), load(actor.velocity)
    cone = (cosine * abs(cosine) - _SLACK) * dot(velocity, velocity)
    candidates = gather(model, state, plan, desk, probe_index, position, far * (1.0 + _SLACK))
    return Sight(actor.row, candidates, position, velocity, load(space.period), near * near, far * far, cone)


@helper
def _quanta(number: float) -> np.int64:
    return np.float64(number + _ROUNDER).view(np.int64) - _ROUNDER_BITS


@inlined
def _candidate(sight: Sight, found: Table, rows: Table, index: int) -> tuple[Vec, float, bool, bool]:
    """Its offset and squared distance, whether it is near, and whether it is seen beyond that."""
    offset = (
        shortest(found[0, index] - sight.position[0], sight.period[0]),
        shortest(found[1, index] - sight.position[1], sight.period[1]),
        shortest(found[2, index] - sight.position[2], sight.period[2]),
    )
    squared, ahead = dot(offset, offset), dot(offset, sight.velocity)
    near = (squared <= sight.near_squared) & (rows[index] != sight.row)
    in_range = (squared > sight.near_squared) & (squared <= sight.far_squared)
    return offset, squared, near, in_range & (ahead * abs(ahead) >= sight.cone * squared)


@helper
def perceive(sight: Sight, found: Table, rows: Table) -> Percept:
    near_count = others = coincident = 0
    near_x = near_y = near_z = other_x = other_y = other_z = speed_x = speed_y = speed_z = np.int64(0)
    for index in range(sight.candidates):
        offset, squared, near, other = _candidate(sight, found, rows, index)
        x, y, z = _quanta(offset[0]), _quanta(offset[1]), _quanta(offset[2])
        near_mask, other_mask = -np.int64(near), -np.int64(other)
        near_count += near
        others += other
        coincident += near & (squared == 0.0)
        near_x += x & near_mask
        near_y += y & near_mask
        near_z += z & near_mask
        other_x += x & other_mask
        other_y += y & other_mask
        other_z += z & other_mask
        speed_x += _quanta(found[3, index]) & other_mask
        speed_y += _quanta(found[4, index]) & other_mask
        speed_z += _quanta(found[5, index]) & other_mask
    return Percept(
        near_count,
        others,
        coincident,
        times((float(near_x), float(near_y), float(near_z)), _QUANTUM),
        times((float(other_x), float(other_y), float(other_z)), _QUANTUM),
        times((float(speed_x), float(speed_y), float(speed_z)), _QUANTUM),
    )


@helper
def nearest(sight: Sight, found: Table, rows: Table) -> int:
    """The row of the nearest thing seen, the oldest among equals, or NONE."""
    best, least = NONE, np.inf
    for index in range(sight.candidates):
        _, squared, near, other = _candidate(sight, found, rows, index)
        if (near or other) and (squared < least or (squared == least and rows[index] < best)):
            best, least = rows[index], squared
    return best
