"""Keeping the counts, the index of blocks and the expiry queue true as things come and go."""

from sgsandbox.engine.model import NONE, TRAIL, Model
from sgsandbox.engine.stages.formulas import attend, value
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import CHUNK_BITS, State
from sgsandbox.kernels.heaps import push
from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.vectors import load
from sgsandbox.stigmergy.block_index import link, unlink
from sgsandbox.stigmergy.cells import cell_of, key_of


@helper
def room_for(space: Record, header: Record, template: Record) -> int:
    room: int = space.most_agents - header.agents if template.is_agent else space.most_blocks - header.blocks
    return max(0, room)


@helper
def tally(header: Record, template: Record, change: int) -> None:
    if template.is_agent:
        header.agents += change
    else:
        header.blocks += change


@helper
def register(model: Model, state: State, slate: Table, row: int, change: int) -> None:
    """Enters the thing under its template (change 1) or strikes it out (-1). The limits' tally is apart."""
    header, thing = state.header[0], state.things[row]
    template = model.templates[thing.template]
    state.population[thing.template] += change
    if template.is_agent:
        return
    header.terrain_changes += template.role > TRAIL
    position = wrapped(model.space[0], load(thing.position))
    for listed in range(template.grids[0], template.grids[1]):
        grid_index = model.grid_lists[listed]
        grid = model.grids[grid_index]
        key = key_of(grid, cell_of(grid, position))
        if change > 0:
            header.block_cells += link(state.block_slots, state.links, grid_index, grid.layer, key, row)
        else:
            unlink(state.block_slots, state.links, grid_index, grid.layer, key, row)
    if not template.is_actor:
        state.revisions[row >> CHUNK_BITS] += 1
        if change > 0 and template.lifespan != NONE:
            attend(slate, header, thing, state.counters[row], thing.born + 0, 0.0)
            due = thing.born + int(value(model.code, slate, template.lifespan))
            push(state.expiry, header.expiring, due << 32 | row)
            header.expiring += 1


@helper
def retire(model: Model, state: State, slate: Table, row: int) -> None:
    thing = state.things[row]
    if thing.alive:
        thing.alive = False
        tally(state.header[0], model.templates[thing.template], -1)
        register(model, state, slate, row, -1)


@inlined
def move_actor(state: State, source: int, target: int) -> None:
    state.actors[target] = state.actors[source]
    for strand in range(state.anchors.shape[1]):
        for index in range(4):
            state.anchors[target, strand, index] = state.anchors[source, strand, index]


@kernel
def register_rows(model: Model, state: State, slate: Table, first: int, last: int) -> None:
    for row in range(first, last):
        tally(state.header[0], model.templates[state.things[row].template], 1)
        register(model, state, slate, row, 1)


@kernel
def retire_rows(model: Model, state: State, slate: Table, rows: Table) -> None:
    for row in rows:
        retire(model, state, slate, row)


@kernel
def close_gaps(state: State) -> None:
    """Takes the things that were removed between steps out of the table of actors."""
    header, kept = state.header[0], 0
    for index in range(header.actors):
        if state.things[state.actors[index].row].alive:
            if kept < index:
                move_actor(state, index, kept)
            kept += 1
    header.actors = kept


@kernel
def find_rows(state: State, ids: Table) -> None:
    """Replaces each id with the row of the living thing that has it, or with NONE."""
    used = state.header[0].rows
    for index in range(len(ids)):
        low, high = 0, used
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if state.things[middle].id < ids[index] else (low, middle)
        is_there = low < used and state.things[low].id == ids[index] and state.things[low].alive
        ids[index] = low if is_there else NONE
