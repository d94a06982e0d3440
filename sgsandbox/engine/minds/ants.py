"""What all minds do: step and face, take up food and hand it in."""

import math

import numpy as np

from sgsandbox.engine.minds.base import GRAVES, TRIPS, Colony, Roll
from sgsandbox.engine.minds.terrain import FOOD_CELL, NEST_CELL, OPEN_CELL
from sgsandbox.engine.model import NEST, NONE, Model
from sgsandbox.engine.stages.bookkeeping import actor_at, retire
from sgsandbox.engine.stages.stacks import top_of
from sgsandbox.engine.state import CHUNK_BITS, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.quaternions import Quaternion
from sgsandbox.kernels.random_numbers import derive, key_of_seed, uniform
from sgsandbox.kernels.vectors import store
from sgsandbox.spatial.scent_fields import EAST, NORTH

_HALF = math.sqrt(0.5)
_LANE = 1 << 40  # a salt that no formula has


@inlined
def write_off(tally: Record, member: Record) -> None:
    """Food that it took and will never deliver counts as eaten, whoever ate it."""
    if member.found_at:
        tally.eaten, member.found_at = tally.eaten + 1.0, 0


@kernel
def match_members(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, colony: Colony, roll: Roll
) -> int:
    """Tells each member its index among the actors, and gives new ants the spare rows.

    Returns 0, or NONE if those are too few or the members are not the first ants with this mind.
    """
    members, mind, known, count = roll.members, roll.mind[0], roll.count[0], 0
    for index in range(state.header[0].actors):
        thing = state.things[state.actors[index].row]
        if model.templates[thing.template].mind == mind:
            if count == len(members) or (count < known and members[count].id != thing.id):
                return NONE
            members[count].id, members[count].actor = thing.id, index
            if members[count].found_at and thing.load == NONE:
                write_off(colony.tally[0], members[count])
            count += 1
    roll.count[0] = max(count, known)
    return NONE if count < known else 0


@kernel
def count_what_nests_eat(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, colony: Colony
) -> int:
    """What a nest's rules take from its store, as for births, has been eaten. Returns NONE if the maps are old."""
    if len(colony.mapped) and colony.mapped[0] != state.header[0].terrain_changes:
        return NONE
    column, left = colony.food_column[0], state.header[0].ruled
    for index in range(state.header[0].actors):
        if not left:
            break
        row = state.actors[index].row
        template = model.templates[state.things[row].template]
        left -= template.rules[0] < template.rules[1]
        if template.mind == NONE and template.role == NEST:
            colony.tally[0].eaten += max(0.0, state.counters[row, column] - buffers.counters[index, column])
    return 0


@inlined
def own_key(header: Record, member: Record) -> float:
    return derive(key_of_seed(header.seed), member.id)


@inlined
def fresh_key(header: Record, key: float) -> float:
    return derive(key, -2 - header.step)


@inlined
def lane(key: float, width: float) -> tuple[float, float]:
    """Each ant keeps to its own spot within a cell, so that a crowd is not drawn as one."""
    return 0.5 + width * (uniform(key, _LANE) - 0.5), 0.5 + width * (uniform(key, _LANE + 1) - 0.5)


def _facing(east: float, north: float) -> Quaternion:
    """Level, with its back up."""
    # The quaternion of a quarter turn about x, and then a turn about z by a quarter more than its heading.
    cosine, sine = math.sqrt(east * east + north * north) - north, east
    if cosine < 1e-9:
        cosine, sine = 0.0, 1.0
    factor = _HALF / math.sqrt(cosine * cosine + sine * sine)
    return cosine * factor, sine * factor, sine * factor, cosine * factor


facing = inlined(_facing)
_FACINGS = np.array([_facing(east, north) for east, north in zip(EAST, NORTH, strict=True)])


@inlined
def face(actor: Record, direction: int) -> None:
    for index in range(4):
        actor.next_orientation[index] = _FACINGS[direction, index]


@inlined
def put(actor: Record, thing: Record, x: float, y: float) -> None:
    """Where it will be. It keeps facing as it does, whatever its rules turned."""
    store(actor.next_velocity, (x - thing.position[0], y - thing.position[1], 0.0))
    store(actor.next_position, (x, y, 0.0))
    for index in range(4):
        actor.next_orientation[index] = thing.orientation[index]


@inlined
def is_laden(actor: Record) -> bool:
    """After what its rules and its mind have done so far in this step."""
    return bool(actor.next_load != NONE)


@helper
def change_stock(model: Model, state: State, buffers: StepBuffers, column: int, row: int, change: float) -> float:
    """Returns what the nest or pile then has. An actor's counters are about to be replaced by the buffered ones."""
    counters = state.counters[row]
    if model.templates[state.things[row].template].is_actor:
        counters = buffers.counters[actor_at(state, row)]
    else:
        state.revisions[row >> CHUNK_BITS] += 1
    counters[column] += change
    return float(counters[column])


@helper
def site_at(model: Model, state: State, cell: int) -> int:
    """The row of the nest or pile that `ground` says is there."""
    y, x = divmod(cell, model.space[0].terrain[0])
    return top_of(model, state, x, y)


@helper
def take_food(model: Model, state: State, buffers: StepBuffers, colony: Colony, registers: Table, cell: int) -> int:
    """Takes one unit from the pile in this cell, if there is one, and returns its template or else NONE."""
    if colony.ground[cell] != FOOD_CELL:
        return NONE
    row, column, tally = site_at(model, state, cell), colony.food_column[0], colony.tally[0]
    template = as_int64(state.things[row].template)
    if model.templates[template].declared_counters >> column & 1:
        left = change_stock(model, state, buffers, column, row, -1.0)
        if left < 1.0:
            tally.eaten += max(left if left >= 0.0 else left + 1.0, 0.0)  # the crumbs
            colony.ground[cell] = OPEN_CELL
            retire(model, state, registers, row)
        if left < 0.0:
            return NONE
    tally.first_found = tally.first_found or state.header[0].step + 1
    return int(template)


@helper
def pick_up(state: State, colony: Colony, member: Record, load: int) -> bool:
    """Has the ant carry what `take_food` gave, if anything."""
    if load != NONE:
        write_off(colony.tally[0], member)  # what a rule has just had it drop
        state.actors[member.actor].next_load, member.found_at = load, state.header[0].step + 1
    return load != NONE


@helper
def deliver(model: Model, state: State, buffers: StepBuffers, colony: Colony, member: Record, cell: int) -> bool:
    """Adds the ant's load to the store of the nest in this cell, if there is one."""
    if colony.ground[cell] != NEST_CELL:
        return False
    tally, step = colony.tally[0], state.header[0].step + 1
    change_stock(model, state, buffers, colony.food_column[0], site_at(model, state, cell), 1.0)
    state.actors[member.actor].next_load = NONE
    tally.trips[tally.delivered % TRIPS] = step - member.found_at
    tally.delivered, member.found_at = tally.delivered + 1, 0
    tally.first_delivered = tally.first_delivered or step
    return True


@helper
def starve(tally: Record, actor: Record) -> None:
    grave = tally.graves[tally.starved % GRAVES]
    grave[0], grave[1] = actor.next_position[0], actor.next_position[1]
    tally.starved += 1
    actor.leaving = True
