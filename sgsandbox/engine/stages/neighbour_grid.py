"""Sorting the agents that anything looks for into cells."""

import math

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import ROUNDER, ROW, State, StepBuffers
from sgsandbox.kernels.intrinsics import prefetch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.vectors import load, minus, plus, store
from sgsandbox.spatial.hash_grid import AXIS_CELLS, LEAST_SLOTS, cell_of, find_slot_from, key_of, row_by_row

_AHEAD = 16  # how many entries before its use a record is fetched
_CACHED_SLOTS = 1 << 16
_FIRST_GUESS = (200, 150, 100)


@inlined
def actor_in_order(state: State, buffers: StepBuffers, order_index: int, last: int) -> int:
    """Neighbours are handled one after another but lie anywhere in memory, so the coming ones are fetched meanwhile."""
    if order_index + 6 < last:
        prefetch(state.actors, buffers.order[order_index + 6])
        prefetch(state.things, state.actors[buffers.order[order_index + 3]].row)
    return int(buffers.order[order_index])


@inlined
def agent_slot(buffers: StepBuffers, size: int, grid_index: int, key: int) -> int:
    return find_slot_from(buffers.agent_slots, size, grid_index, key, row_by_row(key, buffers.strides[grid_index]))


@helper
def _choose_strides(grids: Table, header: Record, strides: Table) -> None:
    """For the box that the agents filled a step ago. Any strides give the same world; good ones give it sooner."""
    taken, span = 0, minus(load(header.agent_high), load(header.agent_low))
    for index in range(len(grids)):
        grid = grids[index]
        if grid.layer == NONE:
            wide, deep, tall = (grid.cells[0], grid.cells[1], grid.cells[2])
            if not wide:
                wide, deep, tall = cell_of(grid, span) if span[0] > 0.0 else _FIRST_GUESS
            # Odd, so that rows and layers never fall on each other.
            wide, deep, tall = wide % AXIS_CELLS + 3 | 1, deep % AXIS_CELLS + 3 | 1, tall % AXIS_CELLS + 3
            strides[index, 0], strides[index, 1], strides[index, 2] = wide, wide * deep, taken
            taken = (taken + wide * deep * tall) % (1 << 40)


@inlined
def _fetch_slot(model: Model, buffers: StepBuffers, size: int, thing: Record) -> None:
    grid_index = model.templates[thing.template].home_grid
    if grid_index != NONE:
        grid = model.grids[grid_index]
        index = row_by_row(key_of(grid, cell_of(grid, load(thing.position))), buffers.strides[grid_index]) & size - 1
        prefetch(buffers.agent_slots, index)
        prefetch(buffers.slot_sizes, index)


@helper
def _count(model: Model, state: State, buffers: StepBuffers, size: int) -> int:
    """Counts each cell's agents in a table of this size. Returns how many cells they fill, or NONE if too many."""
    header, space = state.header[0], model.space[0]
    for index in range(size):
        buffers.agent_slots[index].grid = buffers.slot_sizes[index] = 0
    entries = cells = header.gridless = 0
    for actor_index in range(header.actors):
        if size > _CACHED_SLOTS and actor_index + _AHEAD < header.actors:
            _fetch_slot(model, buffers, size, state.things[state.actors[actor_index + _AHEAD].row])
        row = state.actors[actor_index].row
        thing = state.things[row]
        template = model.templates[thing.template]
        if template.home_grid == NONE:
            buffers.order[header.gridless] = actor_index
            header.gridless += 1
        for listed in range(template.grids[0], template.grids[1] * template.is_agent):
            grid_index = model.grid_lists[listed]
            grid = model.grids[grid_index]
            key = key_of(grid, cell_of(grid, wrapped(space, load(thing.position))))
            index = agent_slot(buffers, size, grid_index, key)
            cells += buffers.slot_sizes[index] == 0
            if 2 * cells > size:
                return NONE
            buffers.agent_slots[index].key, buffers.agent_slots[index].grid = key, grid_index + 1
            buffers.slot_sizes[index] += 1
            owner = buffers.unsorted[entries]
            owner.slot, owner.row, owner.actor, owner.at_home = (
                index,
                row,
                actor_index,
                grid_index == template.home_grid,
            )
            entries += 1
    return cells


@kernel
def build_neighbour_grid(model: Model, state: State, buffers: StepBuffers) -> None:
    """A counting sort: count each cell's agents, give each cell a range of entries, then fill them."""
    header, space = state.header[0], model.space[0]
    _choose_strides(model.grids, header, buffers.strides)
    # A table that suits the cells of the last step stays in the CPU's cache; one for every agent would not.
    size = LEAST_SLOTS
    while size < min(3 * header.agent_cells, len(buffers.agent_slots)):
        size *= 2
    header.agent_cells = _count(model, state, buffers, size)
    while header.agent_cells == NONE:
        size = min(4 * size, len(buffers.agent_slots))
        header.agent_cells = _count(model, state, buffers, size)
    header.agent_slots = size

    entries = 0
    for index in range(size):
        entries += buffers.slot_sizes[index]
        buffers.agent_slots[index].first = entries

    for index in range(entries):
        prefetch(buffers.agent_slots, buffers.unsorted[min(index + 2 * _AHEAD, entries - 1)].slot)
        prefetch(buffers.owners, buffers.agent_slots[buffers.unsorted[min(index + _AHEAD, entries - 1)].slot].first - 1)
        slot = buffers.agent_slots[buffers.unsorted[index].slot]
        slot.first -= 1
        buffers.owners[slot.first] = buffers.unsorted[index]

    columns, ordered = buffers.entries, as_int64(header.gridless)
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for index in range(entries):
        coming, owner = buffers.owners[min(index + _AHEAD, entries - 1)], buffers.owners[index]
        prefetch(state.things, coming.row)
        prefetch(state.actors, coming.actor)
        position = wrapped(space, load(state.things[owner.row].position))
        velocity = plus(load(state.actors[owner.actor].velocity), (ROUNDER, ROUNDER, ROUNDER))
        columns[0, index], columns[1, index], columns[2, index] = position
        columns[3, index], columns[4, index], columns[5, index] = velocity
        columns[ROW, index] = owner.row
        low = min(low[0], position[0]), min(low[1], position[1]), min(low[2], position[2])
        high = max(high[0], position[0]), max(high[1], position[1]), max(high[2], position[2])
        if owner.at_home:
            buffers.order[ordered] = owner.actor
            ordered += 1
    store(header.agent_low, low)
    store(header.agent_high, high)
