"""Sorting the agents that anything looks for into cells."""

import math

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import ROUNDER, ROW, Plan, State
from sgsandbox.kernels.jit import helper, inlined, kernel
from sgsandbox.kernels.machine import prefetch
from sgsandbox.kernels.vectors import load, plus
from sgsandbox.stigmergy.cells import LEAST_SLOTS, cell_of, find_slot, key_of

_AHEAD = 16  # how many turns before its use a record is fetched


@inlined
def actor_in_turn(state: State, plan: Plan, turn: int, last: int) -> int:
    """Neighbours take turns together but lie anywhere in memory, so the coming ones are fetched meanwhile."""
    if turn + 6 < last:
        prefetch(state.actors, plan.order[turn + 6])
        prefetch(state.things, state.actors[plan.order[turn + 3]].row)
    return int(plan.order[turn])


@helper
def _count(model: Model, state: State, plan: Plan, size: int) -> int:
    """Counts each cell's agents in a table of this size. Returns how many cells they fill, or NONE if too many."""
    header, space = state.header[0], model.space[0]
    for index in range(size):
        plan.agent_slots[index].grid = plan.slot_sizes[index] = 0
    entries = cells = header.homeless = 0
    for actor_index in range(header.actors):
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
            index = find_slot(plan.agent_slots, size, grid_index, key)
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

    for owner in plan.unsorted[:entries]:
        slot = plan.agent_slots[owner.slot]
        slot.first -= 1
        plan.owners[slot.first] = owner

    columns, ordered = plan.entries, header.homeless + 0
    lowest, highest = math.inf, -math.inf
    for index in range(entries):
        coming, owner = plan.owners[min(index + _AHEAD, entries - 1)], plan.owners[index]
        prefetch(state.things, coming.row)
        prefetch(state.actors, coming.actor)
        position = wrapped(space, load(state.things[owner.row].position))
        velocity = plus(load(state.actors[owner.actor].velocity), (ROUNDER, ROUNDER, ROUNDER))
        columns[0, index], columns[1, index], columns[2, index] = position
        columns[3, index], columns[4, index], columns[5, index] = velocity
        columns[ROW, index] = owner.row
        lowest, highest = min(lowest, position[2]), max(highest, position[2])
        if owner.at_home:
            plan.order[ordered] = owner.actor
            ordered += 1
    header.agent_heights[0], header.agent_heights[1] = lowest, highest
