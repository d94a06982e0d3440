"""The sensed blocks of each cell, as a chain that grows and shrinks in place.

`chains[row, layer]` holds the next and the previous row of a block's chain, or -1.
"""

from sgsandbox.kernels.jit import Table, helper
from sgsandbox.spatial.hash_grid import find_slot

NEXT, PREVIOUS = 0, 1


@helper
def insert_block(slots: Table, chains: Table, grid_index: int, layer: int, key: int, row: int) -> bool:
    """Returns whether this took a new slot."""
    slot = slots[find_slot(slots, len(slots), grid_index, key)]
    fresh: bool = slot.grid == 0
    if fresh:
        slot.key, slot.grid, slot.first = key, grid_index + 1, -1
    chains[row, layer, NEXT] = slot.first
    chains[row, layer, PREVIOUS] = -1
    if slot.first >= 0:
        chains[slot.first, layer, PREVIOUS] = row
    slot.first = row
    return fresh


@helper
def remove_block(slots: Table, chains: Table, grid_index: int, layer: int, key: int, row: int) -> None:
    following, preceding = chains[row, layer, NEXT], chains[row, layer, PREVIOUS]
    if following >= 0:
        chains[following, layer, PREVIOUS] = preceding
    if preceding >= 0:
        chains[preceding, layer, NEXT] = following
    else:
        slots[find_slot(slots, len(slots), grid_index, key)].first = following
