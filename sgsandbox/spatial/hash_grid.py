"""A hash table of the occupied cells of several grids. Empty space costs nothing, so the world is endless."""

import math

import numpy as np

from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.random_numbers import splitmix64
from sgsandbox.kernels.vectors import Vec, load, minus

Cell = tuple[int, int, int]

AXIS_CELLS = 1 << 20  # cells this far apart share a key; the distance test tells their things apart
LEAST_SLOTS = 128
GRID = np.dtype(
    [
        ("origin", "f8", 3),
        ("density", "f8", 3),  # cells per unit
        ("cells", "i8", 3),  # in a wrapping world; 0 where it does not wrap
        ("layer", "i8"),  # which chains of a block it uses; -1 for a grid of agents
    ],
    align=True,
)
SLOT = np.dtype([("key", "i8"), ("grid", "i4"), ("first", "i4")], align=True)  # grid counts from 1; 0 is free

_WITHIN_TILE = 15 | 1 << 20 | 1 << 40


@inlined
def in_cells(grid: Record, position: Vec) -> Vec:
    x, y, z = minus(position, load(grid.origin))
    return x * grid.density[0], y * grid.density[1], z * grid.density[2]


@inlined
def whole_cells(point: Vec) -> Cell:
    return math.floor(point[0]), math.floor(point[1]), math.floor(point[2])


@helper
def cell_of(grid: Record, position: Vec) -> Cell:
    return whole_cells(in_cells(grid, position))


@inlined
def key_of(grid: Record, cell: Cell) -> int:
    x, y, z = cell
    if grid.cells[0]:
        x = x if 0 <= x < grid.cells[0] else x % grid.cells[0]
        y = y if 0 <= y < grid.cells[1] else y % grid.cells[1]
        z = z if 0 <= z < grid.cells[2] else z % grid.cells[2]
    mask = AXIS_CELLS - 1
    return (x & mask) | (y & mask) << 20 | (z & mask) << 40


@inlined
def find_slot_from(slots: Table, size: int, grid_index: int, key: int, index: int) -> int:
    """The cell's slot, or the free one that it would take."""
    while True:
        index &= size - 1
        slot = slots[index]
        if slot.grid == 0 or (slot.key == key and slot.grid == grid_index + 1):
            return index
        index += int(np.int64(splitmix64(np.uint64(key)) >> np.uint64(8))) | 1


@inlined
def row_by_row(key: int, strides: Table) -> int:
    """A first slot to try. Where the strides suit the cells that are in use, they lie in order and never collide."""
    mask = AXIS_CELLS - 1
    return int((key & mask) + (key >> 20 & mask) * strides[0] + (key >> 40) * strides[1] + strides[2])


@inlined
def find_slot(slots: Table, size: int, grid_index: int, key: int) -> int:
    """In a table that lasts, wherever its things may spread. Cells of a 16×2×2 tile lie together in memory."""
    tile = splitmix64(np.uint64(key & ~_WITHIN_TILE) ^ np.uint64(grid_index) << np.uint64(48))
    within = (key & 15) | (key >> 16 & 16) | (key >> 35 & 32)
    return find_slot_from(slots, size, grid_index, key, int(np.int64(tile >> np.uint64(8)) + within))


def table_size(cells: int) -> int:
    """A power of two that leaves half of the slots free."""
    return max(LEAST_SLOTS, 1 << (2 * cells).bit_length())


@kernel
def rehash(outgrown: Table, slots: Table) -> None:
    for old in outgrown:
        if old.grid and old.first >= 0:
            slots[find_slot(slots, len(slots), old.grid - 1, old.key)] = old
