"""Shortest paths on a grid with eight neighbours, by A*."""

import math
import operator

import numpy as np
from numpy.typing import ArrayLike

from sgsandbox.errors import InputError, suggest
from sgsandbox.grammar.schema.minds import HEURISTICS
from sgsandbox.kernels.heaps import pop, push
from sgsandbox.kernels.jit import Table, helper, kernel

GridCell = tuple[int, int]

_OCTILE, _STRAIGHT = 0, 1
_CELL_BITS = 22
MOST_CELLS = 1 << _CELL_BITS
# Costs are whole numbers, so that equal paths tie exactly. 275807 / 195025 is √2 to eleven places.
_SIDE, _DIAGONAL = 195_025, 275_807
_COST, BEFORE, _STAMP = range(3)
NEVER, CLEAR, CUTTING = range(3)  # when a diagonal move is allowed: clear needs both cells beside it free


def workspace(cells: int) -> tuple[Table, Table]:
    """The scratch and heap of `search`. The scratch's last row counts the searches, so that it is never cleared."""
    return np.zeros((cells + 1, 3), np.int64), np.empty(8 * cells + 1, np.int64)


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
    """Cells are y × width + x. Leaves the cell before each in the column BEFORE of `scratch`."""
    height, width = passable.shape
    scratch[height * width, _STAMP] += 2
    reached = scratch[height * width, _STAMP]
    done = reached + 1
    # Ties go to the lower number, so cells are numbered to make that the one nearer the goal.
    flip = (MOST_CELLS - 1) * (goal > start)
    scratch[start, _COST], scratch[start, _STAMP], heap[0], waiting = 0, reached, start ^ flip, 1
    while waiting:
        cell = pop(heap, waiting) & (MOST_CELLS - 1) ^ flip
        waiting -= 1
        if cell == goal:
            return True
        # A cell is closed when it is taken out, not when it is put in: a cheaper way may yet turn up.
        if scratch[cell, _STAMP] == done:
            continue
        scratch[cell, _STAMP] = done
        y, x = divmod(cell, width)
        for next_y in range(max(y - 1, 0), min(y + 2, height)):
            for next_x in range(max(x - 1, 0), min(x + 2, width)):
                neighbour, diagonal = next_y * width + next_x, next_x != x and next_y != y
                if scratch[neighbour, _STAMP] == done or not passable[next_y, next_x]:
                    continue
                if diagonal and not cut_corners and not (passable[y, next_x] and passable[next_y, x]):
                    continue
                cost = scratch[cell, _COST] + (_DIAGONAL if diagonal else _SIDE)
                if scratch[neighbour, _STAMP] != reached or cost < scratch[neighbour, _COST]:
                    scratch[neighbour, _COST], scratch[neighbour, BEFORE] = cost, cell
                    scratch[neighbour, _STAMP] = reached
                    cost += _estimate(heuristic, abs(goal % width - next_x), abs(goal // width - next_y))
                    push(heap, waiting, cost << _CELL_BITS | neighbour ^ flip)
                    waiting += 1
    return False


@kernel
def flood(passable: Table, diagonals: int, moves: Table, queue: Table, waiting: int) -> None:
    height, width = passable.shape
    served = 0
    while served < waiting:
        y, x = divmod(queue[served], width)
        served += 1
        for next_y in range(max(y - 1, 0), min(y + 2, height)):
            for next_x in range(max(x - 1, 0), min(x + 2, width)):
                needs = (
                    NEVER
                    if next_x == x or next_y == y
                    else CLEAR
                    if passable[y, next_x] and passable[next_y, x]
                    else CUTTING
                )
                if needs <= diagonals and passable[next_y, next_x] and moves[next_y * width + next_x] < 0:
                    moves[next_y * width + next_x], queue[waiting] = moves[y * width + x] + 1, next_y * width + next_x
                    waiting += 1


def moves_from(passable: Table, starts: Table, diagonals: int) -> Table:
    """For each cell, the fewest moves from any of these different cells, or -1."""
    moves, queue = np.full(passable.size, -1), np.empty(passable.size, np.int64)
    moves[starts], queue[: len(starts)] = 0, starts
    flood(passable, diagonals, moves, queue, len(starts))
    return moves


def _grid_of(passable: ArrayLike) -> Table:
    try:
        grid = np.asarray(passable)
    except ValueError:  # ragged
        grid = np.zeros(0)
    if grid.dtype.kind in "US":  # every character would count as true
        raise InputError('passable must hold booleans, not characters. Compare them first, as in cells == ".".')
    if grid.ndim != 2 or grid.size > MOST_CELLS:
        raise InputError(f"passable must be rows of equal length, with at most {MOST_CELLS:,} cells in all.")
    return np.array(grid, bool, order="C")


def find_path(
    passable: ArrayLike, start: GridCell, goal: GridCell, *, heuristic: str = "octile", cut_corners: bool = False
) -> list[GridCell]:
    """The cells (x, y) from start to goal, both included, or none. `passable` is indexed [y, x]."""
    grid = _grid_of(passable)
    if heuristic not in HEURISTICS:
        raise InputError(f"There is no heuristic {heuristic!r}. {suggest(heuristic, HEURISTICS)}")
    height, width = grid.shape
    try:
        ends = [(operator.index(x), operator.index(y)) for x, y in (start, goal)]
    except (TypeError, ValueError):
        raise InputError(f"A cell is two whole numbers, (x, y). Check {start!r} and {goal!r}.") from None
    for x, y in ends:
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(f"The cell ({x}, {y}) is outside the grid, which is {width} wide and {height} high.")
    first, last = (y * width + x for x, y in ends)
    scratch, heap = workspace(grid.size)
    if not (grid.flat[first] and grid.flat[last]):
        return []
    if not search(grid, first, last, HEURISTICS.index(heuristic), bool(cut_corners), scratch, heap):
        return []
    cells = [last]
    while cells[-1] != first:
        cells.append(int(scratch[cells[-1], BEFORE]))
    return [(cell % width, cell // width) for cell in reversed(cells)]
