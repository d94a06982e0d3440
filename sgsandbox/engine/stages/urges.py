"""The urges that steer an agent."""

import numpy as np

from sgsandbox.arithmetic import clamp
from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import direction, value, vector
from sgsandbox.engine.stages.perception import Percept, look, nearest, perceive
from sgsandbox.engine.stages.space import offset_to
from sgsandbox.engine.state import Desk, Plan, State
from sgsandbox.kernels.draws import key_of_seed, on_sphere, swirl
from sgsandbox.kernels.frames import Frame, to_world
from sgsandbox.kernels.jit import Record, Table, helper, inlined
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

TOWARD, AWAY, AROUND, PACE, NOISE, ALONG = range(6)
URGE = np.dtype(
    [*m.integer_fields("kind probe nearest"), *m.value_fields("weight amount within"), *m.vector_fields("point axis")]
)
_WANDER, _PART = 1, 2  # salts


@inlined
def flocking(code: Table, slate: Table, template: Record, percept: Percept, velocity: Vec) -> Vec:
    total = ORIGIN
    if percept.near:
        apart = times(percept.near_offsets, -1.0 / percept.near)
        if percept.coincident:
            apart = plus(apart, on_sphere(slate[m.FRESH_KEY], _PART))
        total = times(apart, value(code, slate, template.separation))
    if percept.others:
        matching = minus(times(percept.other_velocities, 1.0 / percept.others), velocity)
        joining = times(percept.other_offsets, 1.0 / percept.others)
        total = plus(total, times(matching, value(code, slate, template.alignment)))
        total = plus(total, times(joining, value(code, slate, template.cohesion)))
    return total


@inlined
def wandering_and_heading(code: Table, slate: Table, template: Record) -> Vec:
    total = times(direction(code, slate, template.heading), value(code, slate, template.direction))
    restlessness = value(code, slate, template.random)
    if restlessness != 0.0:
        total = plus(total, times(on_sphere(slate[m.FRESH_KEY], _WANDER), restlessness))
    return total


@helper
def _circling(code: Table, slate: Table, urge: Record, position: Vec) -> Vec:
    axis = unit(vector(code, slate, urge.axis))
    outward = flattened(minus(position, vector(code, slate, urge.point)), axis)
    if urge.amount != NONE and length(outward) == 0.0:  # from the axis itself, any way out will do
        outward = times(cross(axis, UP if abs(axis[2]) < 0.9 else (0.0, -1.0, 0.0)), 1e-9)
    push = cross(axis, unit(outward))
    if urge.amount == NONE:
        return push
    return plus(push, times(unit(outward), clamp(value(code, slate, urge.amount) - length(outward), -4.0, 4.0)))


@helper
def listed_urge(
    model: Model, state: State, plan: Plan, desk: Desk, urge: Record, actor: Record, turned: tuple[Vec, Frame]
) -> Vec:
    """Before its weight. `turned` is its velocity and orientation after the turns of its rules."""
    code, slate, space, thing = model.code, desk.slate, model.space[0], state.things[actor.row]
    position, velocity = load(thing.position), load(actor.velocity) if space.engine == 1 else turned[0]
    if urge.kind == AROUND:
        return _circling(code, slate, urge, position)
    if urge.kind == ALONG:
        return vector(code, slate, urge.axis)
    if urge.kind == PACE:
        ahead = unit(turned[0]) if slate[m.SPEED] > 0.0 else to_world(turned[1], UP)
        return times(ahead, value(code, slate, urge.amount) - slate[m.SPEED])
    if urge.kind == NOISE:
        point = bounded(times(position, 1.0 / value(code, slate, urge.amount)), FARTHEST)
        return swirl(key_of_seed(state.header[0].seed), point)
    if urge.kind != TOWARD and urge.kind != AWAY:
        raise NotImplementedError("This kind of urge has no branch in listed_urge.")

    if urge.probe == NONE:
        offset = offset_to(space, vector(code, slate, urge.point), position)
        if urge.within != NONE and length(offset) > value(code, slate, urge.within):
            return ORIGIN
    else:
        sight = look(model, state, plan, desk, urge.probe, actor)
        if urge.nearest:
            row = nearest(sight, desk)
            if row == NONE:
                return ORIGIN
            offset = offset_to(space, load(state.things[row].position), position)
        else:
            percept = perceive(sight, desk)
            if percept.near + percept.others == 0:
                return ORIGIN
            offset = times(plus(percept.near_offsets, percept.other_offsets), 1.0 / (percept.near + percept.others))
    if urge.amount == NONE:
        return times(unit(offset), 1.0 if urge.kind == TOWARD else -1.0)
    top_speed = value(code, slate, model.templates[thing.template].max_velocity)
    wanted = top_speed * min(1.0, length(offset) / max(value(code, slate, urge.amount), 1e-9))
    return minus(times(unit(offset), wanted), velocity)
