"""Sorting the agents that anything looks for into cells."""

import math

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import ROUNDER, ROW, Plan, State
from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.machine import prefetch
from sgsandbox.kernels.vectors import load, minus, plus, store
from sgsandbox.stigmergy.cells import AXIS_CELLS, LEAST_SLOTS, cell_of, key_of, probe_from, row_by_row

_AHEAD = 16  # how many turns before its use a record is fetched
_CACHED_SLOTS = 1 << 16
_FIRST_GUESS = (200, 150, 100)


@inlined
def actor_in_turn(state: State, plan: Plan, turn: int, last: int) -> int:
    """Neighbours take turns together but lie anywhere in memory, so the coming ones are fetched meanwhile."""
    if turn + 6 < last:
        prefetch(state.actors, plan.order[turn + 6])
        prefetch(state.things, state.actors[plan.order[turn + 3]].row)
    return int(plan.order[turn])


@inlined
def agent_slot(plan: Plan, size: int, grid_index: int, key: int) -> int:
    return probe_from(plan.agent_slots, size, grid_index, key, row_by_row(key, plan.strides[grid_index]))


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
def _fetch_slot(model: Model, plan: Plan, size: int, thing: Record) -> None:
    grid_index = model.templates[thing.template].home_grid
    if grid_index != NONE:
        grid = model.grids[grid_index]
        index = row_by_row(key_of(grid, cell_of(grid, load(thing.position))), plan.strides[grid_index]) & size - 1
        prefetch(plan.agent_slots, index)
        prefetch(plan.slot_sizes, index)


@helper
def _count(model: Model, state: State, plan: Plan, size: int) -> int:
    """Counts each cell's agents in a table of this size. Returns how many cells they fill, or NONE if too many."""
    header, space = state.header[0], model.space[0]
    for index in range(size):
        plan.agent_slots[index].grid = plan.slot_sizes[index] = 0
    entries = cells = header.homeless = 0
    for actor_index in range(header.actors):
        if size > _CACHED_SLOTS and actor_index + _AHEAD < header.actors:
            _fetch_slot(model, plan, size, state.things[state.actors[actor_index + _AHEAD].row])
        row = state.actors[actor_index].row
        thing = state.things[row]
        template = model.templates[thing.template]
        if template.home_grid == NONE:
            plan.order[header.homeless] = actor_index
            header.homeless += 1
        for listed in range(template.grids[0], template.grids[1] * template.is_agent):
            grid_index = model.grid_lists[listed]
            grid = model.grids[grid_index]
            key = key_of(grid, cell_of(grid, wrapped(space, load(thing.position))))
            index = agent_slot(plan, size, grid_index, key)
            cells += plan.slot_sizes[index] == 0
            if 2 * cells > size:
                return NONE
            plan.agent_slots[index].key, plan.agent_slots[index].grid = key, grid_index + 1
            plan.slot_sizes[index] += 1
            owner = plan.unsorted[entries]
            owner.slot, owner.row, owner.actor, owner.at_home = (
                index,
                row,
                actor_index,
                grid_index == template.home_grid,
            )
            entries += 1
    return cells


@kernel
def survey(model: Model, state: State, plan: Plan) -> None:
    """A counting sort: count each cell's agents, give each cell a stretch of entries, then fill them."""
    header, space = state.header[0], model.space[0]
    _choose_strides(model.grids, header, plan.strides)
    # A table that suits the cells of the last step stays in the CPU's cache; one for every agent would not.
    size = LEAST_SLOTS
    while size < min(3 * header.agent_cells, len(plan.agent_slots)):
        size *= 2
    header.agent_cells = _count(model, state, plan, size)
    while header.agent_cells == NONE:
        size = min(4 * size, len(plan.agent_slots))
        header.agent_cells = _count(model, state, plan, size)
    header.agent_slots = size

    entries = 0
    for index in range(size):
        entries += plan.slot_sizes[index]
        plan.agent_slots[index].first = entries

    for index in range(entries):
        prefetch(plan.agent_slots, plan.unsorted[min(index + 2 * _AHEAD, entries - 1)].slot)
        prefetch(plan.owners, plan.agent_slots[plan.unsorted[min(index + _AHEAD, entries - 1)].slot].first - 1)
        slot = plan.agent_slots[plan.unsorted[index].slot]
        slot.first -= 1
        plan.owners[slot.first] = plan.unsorted[index]

    columns, ordered = plan.entries, header.homeless + 0
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for index in range(entries):
        coming, owner = plan.owners[min(index + _AHEAD, entries - 1)], plan.owners[index]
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
            plan.order[ordered] = owner.actor
            ordered += 1
    store(header.agent_low, low)
    store(header.agent_high, high)
