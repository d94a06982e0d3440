"""The urges that steer an agent."""

import numpy as np

from sgsandbox.arithmetic import clamp
from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import fresh_key_of, value, vector
from sgsandbox.engine.stages.perception import Percept, look, nearest, perceive
from sgsandbox.engine.stages.space import offset_to
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.quaternions import Quaternion, to_world
from sgsandbox.kernels.random_numbers import curl_noise, key_of_seed, on_sphere
from sgsandbox.kernels.vectors import (
    ORIGIN,
    UP,
    Vec,
    bounded,
    cross,
    flattened,
    length,
    load,
    minus,
    plus,
    times,
    unit,
)

TOWARD, AWAY, AROUND, PACE, NOISE, FORMULA = range(6)
URGE = np.dtype(
    [*m.integer_fields("kind search nearest"), *m.value_fields("weight amount within"), *m.vector_fields("point axis")]
)
WANDER, _PART = 1, 2  # salts


@inlined
def flocking(header: Record, thing: Record, flight: Record, percept: Percept, velocity: Vec) -> Vec:
    apart = times(percept.near_offsets, -1.0 / max(percept.near, 1))
    if percept.coincident:
        apart = plus(apart, on_sphere(fresh_key_of(key_of_seed(header.seed), thing.id, header.step + 1), _PART))
    # Worked out even if nothing is near, since no CPU can foresee whether anything is.
    x, y, z = times(apart, flight.separation)
    total = x if percept.near else 0.0, y if percept.near else 0.0, z if percept.near else 0.0
    if percept.others:
        matching = minus(times(percept.other_velocities, 1.0 / percept.others), velocity)
        joining = times(percept.other_offsets, 1.0 / percept.others)
        total = plus(total, times(matching, flight.alignment))
        total = plus(total, times(joining, flight.cohesion))
    return total


@inlined
def with_wandering(total: Vec, direction: Vec, weight: float) -> Vec:
    x, y, z = plus(total, times(direction, weight))
    return x if weight else total[0], y if weight else total[1], z if weight else total[2]


@helper
def _circling(code: Table, registers: Table, urge: Record, position: Vec) -> Vec:
    axis = unit(vector(code, registers, urge.axis))
    outward = flattened(minus(position, vector(code, registers, urge.point)), axis)
    if urge.amount != NONE and length(outward) == 0.0:  # from the axis itself, any way out will do
        outward = times(cross(axis, UP if abs(axis[2]) < 0.9 else (0.0, -1.0, 0.0)), 1e-9)
    push = cross(axis, unit(outward))
    if urge.amount == NONE:
        return push
    return plus(push, times(unit(outward), clamp(value(code, registers, urge.amount) - length(outward), -4.0, 4.0)))


@helper
def listed_urge(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    urge: Record,
    actor: Record,
    turned: tuple[Vec, Quaternion],
) -> Vec:
    """Before its weight. `turned` is its velocity and orientation after the turns of its rules."""
    code, registers, space, thing = model.code, scratch.registers, model.space[0], state.things[actor.row]
    position, velocity = load(thing.position), load(actor.velocity) if space.engine == 1 else turned[0]
    if urge.kind == AROUND:
        return _circling(code, registers, urge, position)
    if urge.kind == FORMULA:
        return vector(code, registers, urge.axis)
    if urge.kind == PACE:
        ahead = unit(turned[0]) if registers[m.SPEED] > 0.0 else to_world(turned[1], UP)
        return times(ahead, value(code, registers, urge.amount) - registers[m.SPEED])
    if urge.kind == NOISE:
        point = bounded(times(position, 1.0 / value(code, registers, urge.amount)), FARTHEST)
        return curl_noise(key_of_seed(state.header[0].seed), point)
    if urge.kind != TOWARD and urge.kind != AWAY:
        raise NotImplementedError("This kind of urge has no branch in listed_urge.")

    if urge.search == NONE:
        offset = offset_to(space, vector(code, registers, urge.point), position)
        if urge.within != NONE and length(offset) > value(code, registers, urge.within):
            return ORIGIN
    else:
        sight = look(model, state, buffers, scratch, urge.search, actor)
        if urge.nearest:
            row = nearest(sight, scratch)
            if row == NONE:
                return ORIGIN
            offset = offset_to(space, load(state.things[row].position), position)
        else:
            percept = perceive(sight, scratch)
            if percept.near + percept.others == 0:
                return ORIGIN
            offset = times(plus(percept.near_offsets, percept.other_offsets), 1.0 / (percept.near + percept.others))
    if urge.amount == NONE:
        return times(unit(offset), 1.0 if urge.kind == TOWARD else -1.0)
    top_speed = value(code, registers, model.templates[thing.template].max_velocity)
    wanted = top_speed * min(1.0, length(offset) / max(value(code, registers, urge.amount), 1e-9))
    return minus(times(unit(offset), wanted), velocity)
