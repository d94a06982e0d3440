"""Keeping the counts, the index of blocks and the expiry queue true as things come and go."""

from sgsandbox.engine.model import NONE, TRAIL, Model
from sgsandbox.engine.stages.formulas import load_variables, value
from sgsandbox.engine.stages.links import disconnect, first_end
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import CHUNK_BITS, State
from sgsandbox.kernels.heaps import push
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.vectors import ORIGIN, load
from sgsandbox.spatial.block_index import insert_block, remove_block
from sgsandbox.spatial.hash_grid import cell_of, key_of


@helper
def room_for(space: Record, header: Record, template: Record) -> int:
    room: int = space.most_agents - header.agents if template.is_agent else space.most_blocks - header.blocks
    return max(0, room)


@helper
def add_to_counts(header: Record, template: Record, change: int) -> None:
    if template.is_agent:
        header.agents += change
    else:
        header.blocks += change


@helper
def update_indexes(model: Model, state: State, registers: Table, row: int, change: int) -> None:
    """Adds the thing to the counts and indexes (change 1) or takes it out (-1). `tally` counts for the limits."""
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
            header.block_cells += insert_block(state.block_slots, state.chains, grid_index, grid.layer, key, row)
        else:
            remove_block(state.block_slots, state.chains, grid_index, grid.layer, key, row)
    if not template.is_actor:
        state.revisions[row >> CHUNK_BITS] += 1
        if change > 0 and template.lifespan != NONE:
            load_variables(registers, header, thing, state.counters[row], as_int64(thing.born), ORIGIN)
            due = thing.born + int(value(model.code, registers, template.lifespan))
            push(state.expiry, header.expiring, due << 32 | row)
            header.expiring += 1


@helper
def retire(model: Model, state: State, registers: Table, row: int) -> None:
    thing = state.things[row]
    if thing.alive:
        thing.alive = False
        add_to_counts(state.header[0], model.templates[thing.template], -1)
        update_indexes(model, state, registers, row, -1)
        while first_end(state, row):
            disconnect(state, first_end(state, row) >> 1)


@inlined
def move_actor(state: State, source: int, target: int) -> None:
    state.actors[target] = state.actors[source]
    for line in range(state.anchors.shape[1]):
        for index in range(4):
            state.anchors[target, line, index] = state.anchors[source, line, index]
    for line in range(state.previous.shape[1]):
        state.previous[target, line] = state.previous[source, line]


@kernel
def index_rows(model: Model, state: State, registers: Table, rows: Table, change: int) -> None:
    for row in rows:
        add_to_counts(state.header[0], model.templates[state.things[row].template], change)
        update_indexes(model, state, registers, row, change)


@kernel
def retire_rows(model: Model, state: State, registers: Table, rows: Table) -> None:
    for row in rows:
        retire(model, state, registers, row)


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


@helper
def row_of(state: State, thing_id: int) -> int:
    """Of the living thing with this id, or NONE."""
    low = 0
    high = used = state.header[0].rows
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if state.things[middle].id < thing_id else (low, middle)
    return low if low < used and state.things[low].id == thing_id and state.things[low].alive else NONE


@kernel
def find_rows(state: State, ids: Table) -> None:
    """Replaces each id with its row."""
    for index in range(len(ids)):
        ids[index] = row_of(state, ids[index])


@helper
def actor_at(state: State, row: int) -> int:
    """The index of the actor in this row."""
    low, high = 0, state.header[0].actors - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if state.actors[middle].row < row else (low, middle)
    return low


@kernel
def find_actors(state: State, rows: Table) -> None:
    """Replaces each actor's row with its index."""
    for index in range(len(rows)):
        rows[index] = actor_at(state, rows[index])
