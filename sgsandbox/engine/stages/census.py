"""Keeping the counts, the index of blocks and the expiry queue true as things come and go."""

from sgsandbox.engine.model import NONE, TRAIL, Model
from sgsandbox.engine.stages.formulas import attend, value
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import CHUNK_BITS, State
from sgsandbox.kernels.heaps import push
from sgsandbox.kernels.jit import Record, Table, helper, kernel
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


@kernel
def register_rows(model: Model, state: State, slate: Table, first: int, last: int) -> None:
    for row in range(first, last):
        tally(state.header[0], model.templates[state.things[row].template], 1)
        register(model, state, slate, row, 1)


@kernel
def retire_rows(model: Model, state: State, slate: Table, rows: Table) -> None:
    for row in rows:
        retire(model, state, slate, row)
