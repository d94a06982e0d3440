"""The blocks that lie in each cell of the terrain."""

import math

from sgsandbox.engine.model import NONE, TRAIL
from sgsandbox.engine.stages.lattice import Lattice
from sgsandbox.kernels.jit import Record, Table, helper
from sgsandbox.kernels.vectors import Vec
from sgsandbox.stigmergy.block_index import NEXT
from sgsandbox.stigmergy.cells import find_slot, key_of


@helper
def cell_under(space: Record, position: Vec) -> tuple[int, int]:
    """The nearest one, for a position beside the terrain."""
    x, y = math.floor(position[0]), math.floor(position[1])
    return min(max(x, 0), space.terrain[0] - 1), min(max(y, 0), space.terrain[1] - 1)


@helper
def top_of(lattice: Lattice, templates: Table, x: int, y: int) -> int:
    """The row of the block with the highest priority, the newest among equals, or NONE."""
    grid_index = lattice.space[0].terrain_grid
    if grid_index == NONE:
        return NONE
    grid = lattice.grids[grid_index]
    slot = lattice.slots[find_slot(lattice.slots, len(lattice.slots), grid_index, key_of(grid, (x, y, 0)))]
    row = slot.first + 0 if slot.grid else NONE
    top, highest = NONE, 0
    while row != NONE:
        thing = lattice.things[row]
        priority = templates[thing.template].priority
        if (priority > highest or (priority == highest and row > top)) and math.floor(thing.position[0]) == x:
            top, highest = row, priority
        row = lattice.links[row, grid.layer, NEXT] + 0
    return top


@helper
def has_room(lattice: Lattice, templates: Table, template: Record, position: Vec) -> bool:
    """Whether a thing of this template may be put here. Trails go under anything, and stack."""
    x, y = cell_under(lattice.space[0], position)
    if not (x <= position[0] <= x + 1 and y <= position[1] <= y + 1):
        return False
    top = NONE if template.role == TRAIL else top_of(lattice, templates, x, y)
    return top == NONE or bool(templates[lattice.things[top].template].priority < template.priority)
