"""What all minds do: keep a record for each ant, step and face, take up food and hand it in."""

import math

import numpy as np

from sgsandbox.engine.minds.tables import FOOD, GRAVES, NEST, OPEN, TRIPS, Colony
from sgsandbox.engine.model import NEST as NEST_ROLE
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.census import retire
from sgsandbox.engine.stages.lattice import lattice_of
from sgsandbox.engine.stages.stacks import top_of
from sgsandbox.engine.state import CHUNK_BITS, Plan, State
from sgsandbox.kernels.draws import derive, key_of_seed, uniform
from sgsandbox.kernels.frames import Frame
from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.vectors import store
from sgsandbox.stigmergy.scents import EAST, NORTH

_HALF = math.sqrt(0.5)
_LANE = 1 << 40  # a salt that no formula has


@helper
def _forget(ant: Record, identity: int, kind: int) -> None:
    ant.id, ant.kind, ant.way, ant.rewarded = identity, kind, NONE, False
    ant.goal = ant.errand = ant.remembered = ant.steered = ant.lost = 0
    ant.node = ant.target = ant.album = NONE
    ant.searched = ant.route_next = ant.route_end = ant.pages = ant.thinned = ant.walked = ant.layout = 0
    ant.progress = ant.hunger = ant.heading = ant.at[0] = ant.at[1] = 0.0


@inlined
def write_off(tally: Record, ant: Record) -> None:
    """Food that it took and will never deliver counts as eaten, whoever ate it."""
    if ant.found_at:
        tally.eaten, ant.found_at = tally.eaten + 1.0, 0


@helper
def match_records(templates: Table, state: State, colony: Colony) -> None:
    """Both tables are in id order, and actors only leave or join at the end, so records only move up."""
    clock, tally, ants, actors = colony.clock[0], colony.tally[0], colony.ants, state.header[0].actors
    known = 0
    for index in range(actors):
        row = state.actors[index].row
        thing, ant = state.things[row], ants[index]
        while known < clock.ants and ants[known].id < thing.id:
            write_off(tally, ants[known])
            known += 1
        is_known = known < clock.ants and ants[known].id == thing.id
        if is_known and known != index:
            ants[index] = ants[known]
        known += is_known
        kind = templates[thing.template].mind
        if not is_known:
            ant.found_at = 0
        if not is_known or ant.kind != kind:
            _forget(ant, thing.id, kind)
        if ant.found_at and (kind == NONE or not state.counters[row, state.counters.shape[1] - 1]):
            write_off(tally, ant)
    for gone in range(known, clock.ants):
        write_off(tally, ants[gone])
    clock.ants = actors


@kernel
def enrol(templates: Table, state: State, colony: Colony) -> None:
    match_records(templates, state, colony)


@helper
def begin(model: Model, state: State, plan: Plan, colony: Colony) -> None:
    """What is done once in a step, before the first mind thinks."""
    clock, step = colony.clock[0], state.header[0].step + 1
    if clock.enrolled != step:
        clock.enrolled = step
        match_records(model.templates, state, colony)
        for index in range(clock.ants):
            row = state.actors[index].row
            if colony.ants[index].kind == NONE and model.templates[state.things[row].template].role == NEST_ROLE:
                # What a nest's rules take from its store, as for births, has been eaten.
                colony.tally[0].eaten += max(0.0, state.counters[row, clock.food] - plan.counters[index, clock.food])


@inlined
def own_key(header: Record, ant: Record) -> float:
    return derive(key_of_seed(header.seed), ant.id)


@inlined
def fresh_key(header: Record, key: float) -> float:
    return derive(key, -2 - header.step)


@inlined
def lane(key: float, width: float) -> tuple[float, float]:
    """Each ant keeps to its own spot within a cell, so that a crowd is not drawn as one."""
    return 0.5 + width * (uniform(key, _LANE) - 0.5), 0.5 + width * (uniform(key, _LANE + 1) - 0.5)


def _facing(east: float, north: float) -> Frame:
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
def face(actor: Record, way: int) -> None:
    for index in range(4):
        actor.next_orientation[index] = _FACINGS[way, index]


@inlined
def put(actor: Record, thing: Record, x: float, y: float) -> None:
    """Where it will be. It keeps facing as it does, whatever its rules turned."""
    store(actor.next_velocity, (x - thing.position[0], y - thing.position[1], 0.0))
    store(actor.next_position, (x, y, 0.0))
    for index in range(4):
        actor.next_orientation[index] = thing.orientation[index]


@inlined
def load_of(plan: Plan, index: int) -> int:
    """0, or 1 more than the template of what the ant carries."""
    return int(plan.counters[index, plan.counters.shape[1] - 1])


@inlined
def set_load(plan: Plan, index: int, load: int) -> None:
    plan.counters[index, plan.counters.shape[1] - 1] = load


@helper
def change_stock(model: Model, state: State, plan: Plan, column: int, row: int, change: float) -> float:
    """Returns what the nest or pile then has. An actor's counters are about to be replaced by those in the plan."""
    counters = state.counters[row]
    if model.templates[state.things[row].template].is_actor:
        low, high = 0, state.header[0].actors - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if state.actors[middle].row < row else (low, middle)
        counters = plan.counters[low]
    else:
        state.revisions[row >> CHUNK_BITS] += 1
    counters[column] += change
    return float(counters[column])


@helper
def site_at(model: Model, state: State, cell: int) -> int:
    """The row of the nest or pile that `ground` says is there."""
    y, x = divmod(cell, model.space[0].terrain[0])
    return top_of(lattice_of(model, state), model.templates, x, y)


@helper
def take_food(model: Model, state: State, plan: Plan, colony: Colony, slate: Table, cell: int) -> int:
    """Takes one unit from the pile in this cell, if there is one, and returns it as a load or else 0."""
    if colony.ground[cell] != FOOD:
        return 0
    row, column, tally = site_at(model, state, cell), colony.clock[0].food, colony.tally[0]
    template = state.things[row].template + 0
    if model.templates[template].declared_counters >> column & 1:
        left = change_stock(model, state, plan, column, row, -1.0)
        if left < 1.0:
            tally.eaten += max(left if left >= 0.0 else left + 1.0, 0.0)  # the crumbs
            colony.ground[cell] = OPEN
            retire(model, state, slate, row)
        if left < 0.0:
            return 0
    tally.first_found = tally.first_found or state.header[0].step + 1
    return int(template + 1)


@helper
def pick_up(state: State, plan: Plan, colony: Colony, index: int, load: int) -> bool:
    """Has the ant carry what `take_food` gave, if anything."""
    if load:
        write_off(colony.tally[0], colony.ants[index])  # what a rule has just had it drop
        set_load(plan, index, load)
        colony.ants[index].found_at = state.header[0].step + 1
    return load != 0


@helper
def deliver(model: Model, state: State, plan: Plan, colony: Colony, index: int, cell: int) -> bool:
    """Adds the ant's load to the store of the nest in this cell, if there is one."""
    if colony.ground[cell] != NEST:
        return False
    tally, step = colony.tally[0], state.header[0].step + 1
    change_stock(model, state, plan, colony.clock[0].food, site_at(model, state, cell), 1.0)
    set_load(plan, index, 0)
    tally.trips[tally.delivered % TRIPS] = step - colony.ants[index].found_at
    tally.delivered, colony.ants[index].found_at = tally.delivered + 1, 0
    tally.first_delivered = tally.first_delivered or step
    return True


@helper
def starve(tally: Record, actor: Record) -> None:
    grave = tally.graves[tally.starved % GRAVES]
    grave[0], grave[1] = actor.next_position[0], actor.next_position[1]
    tally.starved += 1
    actor.leaving = True
