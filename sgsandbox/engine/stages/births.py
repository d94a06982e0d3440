"""Making one thing from a spawn, which is a compiled product or start entry."""

import math
from typing import NamedTuple

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST, FASTEST, LARGEST_SCALE
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.actions import change_counters
from sgsandbox.engine.stages.bookkeeping import add_to_counts, room_for, update_indexes
from sgsandbox.engine.stages.formulas import load_variables, value, vector
from sgsandbox.engine.stages.lattice import content, snapped
from sgsandbox.engine.stages.space import confined
from sgsandbox.engine.stages.stacks import cell_under, has_room
from sgsandbox.engine.state import BIRTHPLACE, State
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, kernel
from sgsandbox.kernels.quaternions import (
    IDENTITY,
    Quaternion,
    aimed_along,
    composed,
    leveled,
    rotated_with,
    store_quaternion,
    to_world,
    turned,
)
from sgsandbox.kernels.random_numbers import derive, in_ball, key_of_seed, uniform
from sgsandbox.kernels.vectors import ORIGIN, UP, Vec, bounded, length, load, plus, store, times

# The first columns, after its position, of a start. A facing of 0 and a counter that is NaN or missing are not given.
VELOCITY, FACING, SCALE, COUNTERS = 3, 6, 9, 10


class Pose(NamedTuple):
    position: Vec
    rotation: Quaternion
    velocity: Vec
    scale: float


@helper
def placed(engine: int, code: Table, registers: Table, spawn: Record, producer: Pose) -> Pose:
    rotation, velocity, key = producer.rotation, producer.velocity, registers[m.FRESH_KEY]
    if spawn.velocity[0] != NONE:
        velocity = vector(code, registers, spawn.velocity)
        rotation = aimed_along(rotation, velocity)
    before = rotation
    if spawn.turn[0] != NONE:
        rotation = turned(rotation, vector(code, registers, spawn.turn))
    if spawn.jitter != NONE:
        side = 360.0 * uniform(key, spawn.salt)
        most, part = value(code, registers, spawn.jitter), math.sqrt(uniform(key, spawn.salt + 1))
        if engine == 1:  # even over a flat disc, which crowds the rim of a cap
            rotation = turned(rotation, (side, most * part, 0.0))
        else:  # a cap's area goes with the squared sine of half its angle
            sine = sine_and_cosine(most / 2)[0] * part
            rotation = composed(turned(rotation, (side, 0.0, 0.0)), (-sine, 0.0, 0.0, math.sqrt(1.0 - sine * sine)))
        rotation = turned(rotation, (-side, 0.0, 0.0))
    if spawn.launch[0] != NONE:
        velocity = to_world(rotation, vector(code, registers, spawn.launch))
    elif spawn.turn[0] != NONE or spawn.jitter != NONE:
        velocity = rotated_with(velocity, before, rotation)
    offset = vector(code, registers, spawn.offset)
    if spawn.move[0] != NONE:
        offset = plus(offset, to_world(rotation, vector(code, registers, spawn.move)))
    if spawn.spread != NONE:
        offset = plus(offset, times(in_ball(key, spawn.salt + 2), value(code, registers, spawn.spread)))
    position = bounded(plus(producer.position, times(offset, producer.scale)), FARTHEST)
    scale = min(producer.scale * value(code, registers, spawn.scale), LARGEST_SCALE)
    return Pose(position, rotation, bounded(velocity, FASTEST), scale)


@helper
def start_counters(changes: Table, code: Table, registers: Table, template: Record, kept: int, counters: Table) -> None:
    """Gives the template's counters their first values, except those with a bit in `kept`."""
    for index in range(template.counters[0], template.counters[1]):
        change = changes[index]
        if not kept >> change.counter & 1:
            counters[change.counter] = value(code, registers, change.amount)


@helper
def create(
    model: Model, state: State, register_pair: Table, spawn: Record, pose: Pose, producer_row: int, given: Table
) -> int:
    """Appends the thing and returns its row, or NONE if its cell is taken. The first registers are the producer's.

    `given` has values for its first so many counters, or NaN.
    """
    header, template = state.header[0], model.templates[spawn.template]
    if template.snaps:
        pose = Pose(snapped(model.space[0], pose.position), pose.rotation, pose.velocity, pose.scale)
        if content(model, state, pose.position) != m.EMPTY:
            return NONE
    elif template.priority != NONE:
        if not has_room(model, state, template, pose.position):
            return NONE
        x, y = cell_under(model.space[0], pose.position)
        pose = Pose((x + 0.5, y + 0.5, 0.0), pose.rotation, pose.velocity, pose.scale)
    row = as_int64(header.rows)
    state.things[row] = model.new_thing[0]
    thing, counters = state.things[row], state.counters[row]
    thing.id, thing.template, thing.born, thing.scale = (
        header.next_id,
        spawn.template,
        header.step,
        pose.scale,
    )
    if producer_row != NONE:
        producer = state.things[producer_row]
        thing.parent, thing.generation = producer.id, producer.generation + 1
        thing.parent_age = header.step - producer.born
    store(thing.position, pose.position)
    store_quaternion(thing.orientation, pose.rotation)
    header.rows += 1
    header.next_id += 1

    velocity = pose.velocity if template.is_agent else ORIGIN
    if len(counters):
        for index in range(len(counters)):
            counters[index] = register_pair[0, m.FIRST_COUNTER + index]
        load_variables(register_pair[1], header, thing, counters, header.step, velocity)
        register_pair[1, m.LADEN] = register_pair[0, m.LADEN]  # like the counters, it is still the producer's
        start_counters(model.changes, model.code, register_pair[1], template, 0, counters)
        change_counters(model.changes, model.code, register_pair[0], spawn.changes, counters)
        for index in range(len(given)):
            counters[index] = counters[index] if math.isnan(given[index]) else given[index]
    if template.is_actor:
        state.actors[header.actors] = model.new_actor[0]
        actor = state.actors[header.actors]
        actor.row = row
        store(actor.velocity, velocity)
        for line in range(state.anchors.shape[1]):
            store(state.anchors[header.actors, line], pose.position)
            state.anchors[header.actors, line, 3] = BIRTHPLACE
        for line in range(state.previous.shape[1]):
            state.previous[header.actors, line] = NONE
        header.actors += 1
    add_to_counts(header, template, 1)
    update_indexes(model, state, register_pair[1], row, 1)
    return int(row)


@kernel
def enter(model: Model, state: State, register_pair: Table, spawn_index: int, starts: Table, rows: Table) -> int:
    """Makes a thing of each start, and writes its row. Returns how many did not fit."""
    header, space, code, registers = state.header[0], model.space[0], model.code, register_pair[0]
    spawn = model.spawns[spawn_index]
    template = model.templates[spawn.template]
    for index in range(m.STACK):
        registers[index] = 0.0
    registers[m.SCALE], registers[m.STEP], registers[m.BORN], registers[m.COUNT] = (
        1.0,
        header.step,
        header.step,
        len(starts),
    )
    registers[m.SEED_KEY], missed = key_of_seed(header.seed), False
    for copy in range(len(starts)):
        if room_for(space, header, template) == 0:
            return len(starts) - copy
        registers[m.INDEX] = copy
        registers[m.OWN_KEY] = derive(registers[m.SEED_KEY], header.next_id)
        if missed:  # a copy whose cell was taken used no id, and the next must not draw the same cell
            registers[m.OWN_KEY] = derive(registers[m.OWN_KEY], copy)
        registers[m.FRESH_KEY] = derive(registers[m.OWN_KEY], 0)
        velocity = (
            load(starts[copy, VELOCITY:]) if spawn.velocity[0] == NONE else vector(code, registers, spawn.velocity)
        )
        facing = velocity if length(velocity) > 0.0 else vector(code, registers, template.heading)
        if length(load(starts[copy, FACING:])) > 0.0:
            facing = load(starts[copy, FACING:])
        origin = Pose(load(starts[copy]), leveled(aimed_along(IDENTITY, facing), UP), velocity, starts[copy, SCALE])
        pose = placed(space.engine, code, registers, spawn, origin)
        if spawn.confined:
            position, velocity, gone, _ = confined(space, m.GROUND_BOUNCE, pose.position, pose.velocity)
            if gone:
                header.next_id += 1
                continue
            pose = Pose(position, pose.rotation, velocity, pose.scale)
        rows[copy] = create(model, state, register_pair, spawn, pose, NONE, starts[copy, COUNTERS:])
        missed = rows[copy] == NONE
    return 0
