"""Making one thing from a recipe, for a product or a start entry."""

import math
from typing import NamedTuple

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST, FASTEST
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.actions import change_counters
from sgsandbox.engine.stages.census import register, room_for, tally
from sgsandbox.engine.stages.formulas import attend, value, vector
from sgsandbox.engine.stages.lattice import content, lattice_of, snapped
from sgsandbox.engine.stages.space import confined
from sgsandbox.engine.stages.stacks import cell_under, has_room
from sgsandbox.engine.state import BIRTHPLACE, State
from sgsandbox.kernels.draws import derive, in_ball, key_of_seed, uniform
from sgsandbox.kernels.frames import IDENTITY, Frame, carried, composed, leveled, store_frame, swung, to_world, turned
from sgsandbox.kernels.jit import Record, Table, helper, kernel
from sgsandbox.kernels.vectors import ORIGIN, UP, Vec, bounded, length, load, plus, store, times

_LARGEST_SCALE = 1e12


class Pose(NamedTuple):
    position: Vec
    frame: Frame
    velocity: Vec
    scale: float


@helper
def placed(engine: int, code: Table, slate: Table, recipe: Record, producer: Pose) -> Pose:
    frame, velocity, key = producer.frame, producer.velocity, slate[m.FRESH_KEY]
    if recipe.velocity[0] != NONE:
        velocity = vector(code, slate, recipe.velocity)
        frame = swung(frame, velocity)
    before = frame
    if recipe.turn[0] != NONE:
        frame = turned(frame, vector(code, slate, recipe.turn))
    if recipe.jitter != NONE:
        side = 360.0 * uniform(key, recipe.salt)
        most, part = value(code, slate, recipe.jitter), math.sqrt(uniform(key, recipe.salt + 1))
        if engine == 1:  # even over a flat disc, which crowds the rim of a cap
            frame = turned(frame, (side, most * part, 0.0))
        else:  # a cap's area goes with the squared sine of half its angle
            sine = sine_and_cosine(most / 2)[0] * part
            frame = composed(turned(frame, (side, 0.0, 0.0)), (-sine, 0.0, 0.0, math.sqrt(1.0 - sine * sine)))
        frame = turned(frame, (-side, 0.0, 0.0))
    if recipe.launch[0] != NONE:
        velocity = to_world(frame, vector(code, slate, recipe.launch))
    elif recipe.turn[0] != NONE or recipe.jitter != NONE:
        velocity = carried(velocity, before, frame)
    offset = vector(code, slate, recipe.offset)
    if recipe.move[0] != NONE:
        offset = plus(offset, to_world(frame, vector(code, slate, recipe.move)))
    if recipe.spread != NONE:
        offset = plus(offset, times(in_ball(key, recipe.salt + 2), value(code, slate, recipe.spread)))
    position = bounded(plus(producer.position, times(offset, producer.scale)), FARTHEST)
    scale = min(producer.scale * value(code, slate, recipe.scale), _LARGEST_SCALE)
    return Pose(position, frame, bounded(velocity, FASTEST), scale)


@helper
def start_counters(changes: Table, code: Table, slate: Table, template: Record, kept: int, counters: Table) -> None:
    """Gives the template's counters their first values, except those with a bit in `kept`."""
    for index in range(template.counters[0], template.counters[1]):
        change = changes[index]
        if not kept >> change.counter & 1:
            counters[change.counter] = value(code, slate, change.amount)


@helper
def create(model: Model, state: State, slates: Table, recipe: Record, pose: Pose, producer_row: int) -> int:
    """Appends the thing and returns its row, or NONE if its cell is taken. The first slate speaks of the producer."""
    header, template = state.header[0], model.templates[recipe.template]
    if template.snaps:
        pose = Pose(snapped(model.space[0], pose.position), pose.frame, pose.velocity, pose.scale)
        if content(lattice_of(model, state), pose.position) != m.EMPTY:
            return NONE
    elif template.priority != NONE:
        if not has_room(lattice_of(model, state), model.templates, template, pose.position):
            return NONE
        x, y = cell_under(model.space[0], pose.position)
        pose = Pose((x + 0.5, y + 0.5, 0.0), pose.frame, pose.velocity, pose.scale)
    row = header.rows + 0
    state.things[row] = model.new_thing[0]
    thing, counters = state.things[row], state.counters[row]
    thing.id, thing.template, thing.born, thing.scale = (
        header.next_id,
        recipe.template,
        header.step,
        pose.scale,
    )
    if producer_row != NONE:
        producer = state.things[producer_row]
        thing.parent, thing.generation = producer.id, producer.generation + 1
        thing.parent_age = header.step - producer.born
    store(thing.position, pose.position)
    store_frame(thing.orientation, pose.frame)
    header.rows += 1
    header.next_id += 1

    velocity = pose.velocity if template.is_agent else ORIGIN
    if len(counters):
        for index in range(len(counters)):
            counters[index] = slates[0, m.FIRST_COUNTER + index]
        attend(slates[1], header, thing, counters, header.step, length(velocity))
        slates[1, m.LADEN] = slates[0, m.LADEN]  # like the counters, it is still the producer's
        start_counters(model.changes, model.code, slates[1], template, 0, counters)
        change_counters(model.changes, model.code, slates[0], recipe.changes, counters)
    if template.is_actor:
        state.actors[header.actors] = model.new_actor[0]
        actor = state.actors[header.actors]
        actor.row = row
        store(actor.velocity, velocity)
        for strand in range(state.anchors.shape[1]):
            store(state.anchors[header.actors, strand], pose.position)
            state.anchors[header.actors, strand, 3] = BIRTHPLACE
        header.actors += 1
    tally(header, template, 1)
    register(model, state, slates[1], row, 1)
    return int(row)


@kernel
def enter(model: Model, state: State, slates: Table, recipe_index: int, positions: Table, velocities: Table) -> int:
    """Starts a thing at each position, as far as the limits allow, and returns how many did not fit."""
    header, space, code, slate = state.header[0], model.space[0], model.code, slates[0]
    recipe = model.recipes[recipe_index]
    template = model.templates[recipe.template]
    for index in range(m.STACK):
        slate[index] = 0.0
    slate[m.SCALE], slate[m.STEP], slate[m.BORN], slate[m.COUNT] = (
        1.0,
        header.step,
        header.step,
        len(positions),
    )
    missed = False
    for copy in range(len(positions)):
        if room_for(space, header, template) == 0:
            return len(positions) - copy
        slate[m.INDEX] = copy
        slate[m.OWN_KEY] = derive(key_of_seed(header.seed), header.next_id)
        if missed:  # a copy whose cell was taken used no id, and the next must not draw the same cell
            slate[m.OWN_KEY] = derive(slate[m.OWN_KEY], copy)
        slate[m.FRESH_KEY] = derive(slate[m.OWN_KEY], 0)
        velocity = load(velocities[copy]) if recipe.velocity[0] == NONE else vector(code, slate, recipe.velocity)
        facing = velocity if length(velocity) > 0.0 else vector(code, slate, template.heading)
        origin = Pose(load(positions[copy]), leveled(swung(IDENTITY, facing), UP), velocity, 1.0)
        pose = placed(space.engine, code, slate, recipe, origin)
        if recipe.confined:
            position, velocity, gone, _ = confined(space, m.GROUND_BOUNCE, pose.position, pose.velocity)
            if gone:
                header.next_id += 1
                continue
            pose = Pose(position, pose.frame, velocity, pose.scale)
        missed = create(model, state, slates, recipe, pose, NONE) == NONE
    return 0
