"""Sorting the agents that anything looks for into cells."""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import Plan, State
from sgsandbox.kernels.jit import kernel
from sgsandbox.kernels.vectors import load, store
from sgsandbox.stigmergy.cells import cell_of, find_slot, key_of


@kernel
def survey(model: Model, state: State, plan: Plan) -> None:
    """A counting sort: count each cell's agents, give each cell a stretch of entries, then fill them."""
    header, space = state.header[0], model.space[0]
    expected = 0
    for index in range(len(model.templates)):
        template = model.templates[index]
        expected += template.is_agent * state.population[index] * (template.grids[1] - template.grids[0])
    size = 64
    while size < 2 * expected:
        size *= 2
    header.agent_slots = size
    for index in range(size):
        plan.agent_slots[index].grid = 0
        plan.slot_sizes[index] = 0

    entries = ordered = 0
    for actor_index in range(header.actors):
        thing = state.things[state.actors[actor_index].row]
        template = model.templates[thing.template]
        if template.home_grid == NONE:
            plan.order[ordered] = actor_index
            ordered += 1
        for listed in range(template.grids[0], template.grids[1] * template.is_agent):
            grid_index = model.grid_lists[listed]
            grid = model.grids[grid_index]
            key = key_of(grid, cell_of(grid, wrapped(space, load(thing.position))))
            index = find_slot(plan.agent_slots, size, grid_index, key)
            plan.agent_slots[index].key = key
            plan.agent_slots[index].grid = grid_index + 1
            plan.slot_sizes[index] += 1
            plan.entry_slots[entries] = index
            entries += 1

    end = 0
    for index in range(size):
        end += plan.slot_sizes[index]
        plan.agent_slots[index].first = end

    entries = 0
    for actor_index in range(header.actors):
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        template = model.templates[thing.template]
        for listed in range(template.grids[0], template.grids[1] * template.is_agent):
            slot = plan.agent_slots[plan.entry_slots[entries]]
            entries += 1
            slot.first -= 1
            entry = plan.entries[slot.first]
            store(entry.position, wrapped(space, load(thing.position)))
            store(entry.velocity, load(actor.velocity))
            entry.row = actor.row
            entry.actor = actor_index if model.grid_lists[listed] == template.home_grid else NONE

    for index in range(entries):
        if plan.entries[index].actor != NONE:
            plan.order[ordered] = plan.entries[index].actor
            ordered += 1
