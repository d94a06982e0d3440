"""The blocks that lie in each cell of the terrain."""

import math

from sgsandbox.engine.model import NONE, TRAIL, Model
from sgsandbox.engine.state import State
from sgsandbox.kernels.jit import Record, as_int64, helper
from sgsandbox.kernels.vectors import Vec
from sgsandbox.spatial.block_index import NEXT
from sgsandbox.spatial.hash_grid import find_slot, key_of


@helper
def cell_under(space: Record, position: Vec) -> tuple[int, int]:
    """The nearest one, for a position beside the terrain."""
    x, y = math.floor(position[0]), math.floor(position[1])
    return min(max(x, 0), space.terrain[0] - 1), min(max(y, 0), space.terrain[1] - 1)


@helper
def top_of(model: Model, state: State, x: int, y: int) -> int:
    """The row of the block with the highest priority, the newest among equals, or NONE."""
    grid_index = model.space[0].terrain_grid
    if grid_index == NONE:
        return NONE
    grid = model.grids[grid_index]
    slot = state.block_slots[find_slot(state.block_slots, len(state.block_slots), grid_index, key_of(grid, (x, y, 0)))]
    row = as_int64(slot.first) if slot.grid else NONE
    top, highest = NONE, 0
    while row != NONE:
        thing = state.things[row]
        priority = model.templates[thing.template].priority
        if (priority > highest or (priority == highest and row > top)) and math.floor(thing.position[0]) == x:
            top, highest = row, priority
        row = as_int64(state.chains[row, grid.layer, NEXT])
    return top


@helper
def has_room(model: Model, state: State, template: Record, position: Vec) -> bool:
    """Whether a thing of this template may be put here. Trails go under anything, and stack."""
    x, y = cell_under(model.space[0], position)
    if not (x <= position[0] <= x + 1 and y <= position[1] <= y + 1):
        return False
    top = NONE if template.role == TRAIL else top_of(model, state, x, y)
    return top == NONE or bool(model.templates[state.things[top].template].priority < template.priority)
