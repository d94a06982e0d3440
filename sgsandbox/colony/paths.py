"""Shortest paths on a grid with eight neighbours, by A*."""

import math
import operator

import numpy as np
from numpy.typing import ArrayLike

from sgsandbox.errors import InputError, suggest
from sgsandbox.kernels.heaps import pop, push
from sgsandbox.kernels.jit import Table, helper, kernel

Cell = tuple[int, int]

HEURISTICS = ("octile", "straight", "manhattan")
_OCTILE, _STRAIGHT = 0, 1
_CELL_BITS = 22
MOST_CELLS = 1 << _CELL_BITS
# Costs are whole numbers, so that equal paths tie exactly. 275807 / 195025 is √2 to eleven places.
_SIDE, _DIAGONAL = 195_025, 275_807
_UNREACHED = 1 << 62


@helper
def _estimate(heuristic: int, across: int, down: int) -> int:
    if heuristic == _OCTILE:
        return _SIDE * abs(across - down) + _DIAGONAL * min(across, down)
    if heuristic == _STRAIGHT:
        return int((_SIDE - 1) * math.sqrt(across * across + down * down))
    return _SIDE * (across + down)


@kernel
def search(
    passable: Table, start: int, goal: int, heuristic: int, cut_corners: bool, scratch: Table, heap: Table
) -> bool:
    """Cells are y × width + x. Leaves the cell before each in `scratch[1]`; it is (3, cells)."""
    height, width = passable.shape
    costs, before, done = scratch[0], scratch[1], scratch[2]
    for cell in range(height * width):
        costs[cell], done[cell] = _UNREACHED, False
    costs[start], heap[0], waiting = 0, start, 1
    while waiting:
        cell = pop(heap, waiting) & (MOST_CELLS - 1)
        waiting -= 1
        if cell == goal:
            return True
        # A cell is closed when it is taken out, not when it is put in: a cheaper way may yet turn up.
        if done[cell]:
            continue
        done[cell] = True
        y, x = divmod(cell, width)
        for next_y in range(max(y - 1, 0), min(y + 2, height)):
            for next_x in range(max(x - 1, 0), min(x + 2, width)):
                neighbour, diagonal = next_y * width + next_x, next_x != x and next_y != y
                if done[neighbour] or not passable[next_y, next_x]:
                    continue
                if diagonal and not cut_corners and not (passable[y, next_x] and passable[next_y, x]):
                    continue
                cost = costs[cell] + (_DIAGONAL if diagonal else _SIDE)
                if cost < costs[neighbour]:
                    costs[neighbour], before[neighbour] = cost, cell
                    cost += _estimate(heuristic, abs(goal % width - next_x), abs(goal // width - next_y))
                    push(heap, waiting, cost << _CELL_BITS | neighbour)
                    waiting += 1
    return False


def find_path(
    passable: ArrayLike, start: Cell, goal: Cell, *, heuristic: str = "octile", cut_corners: bool = False
) -> list[Cell]:
    """The cells (x, y) from start to goal, both included, or none. `passable` is indexed [y, x]."""
    grid = np.array(passable, bool, order="C")
    if grid.ndim != 2 or grid.size > MOST_CELLS:
        raise InputError(f"passable must be rows of equal length, with at most {MOST_CELLS:,} cells in all.")
    if heuristic not in HEURISTICS:
        raise InputError(f"There is no heuristic {heuristic!r}. {suggest(heuristic, HEURISTICS)}")
    height, width = grid.shape
    ends = [(operator.index(x), operator.index(y)) for x, y in (start, goal)]
    for x, y in ends:
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(f"The cell ({x}, {y}) is outside the grid, which is {width} wide and {height} high.")
    first, last = (y * width + x for x, y in ends)
    scratch, heap = np.empty((3, grid.size), np.int64), np.empty(8 * grid.size, np.int64)
    if not (grid.flat[first] and grid.flat[last]):
        return []
    if not search(grid, first, last, HEURISTICS.index(heuristic), bool(cut_corners), scratch, heap):
        return []
    cells = [last]
    while cells[-1] != first:
        cells.append(int(scratch[1, cells[-1]]))
    return [(cell % width, cell // width) for cell in reversed(cells)]
