"""Copying the things around an observer into one buffer, so that testing their distances is a straight loop."""

import numpy as np

from sgsandbox.engine.model import NONE, WRAP, Model
from sgsandbox.engine.stages.neighbour_grid import agent_slot, write_entry
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import COLUMNS, COPIED_AT_ONCE, ROW, SLABS, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.intrinsics import prefetch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    SINGLE_LANES,
    Lanes,
    as_singles,
    filled,
    load_columns,
    load_lanes,
    store_lanes,
)
from sgsandbox.kernels.vectors import ORIGIN, Vec, load, store
from sgsandbox.spatial.block_index import NEXT
from sgsandbox.spatial.hash_grid import AXIS_CELLS, LEAST_SLOTS, Cell, cell_of, find_slot, in_cells, key_of, whole_cells

_NOWHERE = 1e200  # the position of padding
_AHEAD = 16
CellRange = tuple[Cell, Cell]  # the first and last cell on each axis


@inlined
def clear(scratch: ThreadScratch) -> None:
    scratch.cache[0].search, scratch.cache[0].wanted = NONE, 0


@inlined
def _copy_block(candidates: Table, count: int, row: int, position: Vec) -> int:
    if count < len(candidates):
        write_entry(candidates[count], row, position, ORIGIN)
    return count + 1


@inlined
def _copy_agents(candidates: Table, count: int, entries: Table, first: int, size: int) -> int:
    """More than most cells hold, so that the loop can be predicted. What is copied in excess is overwritten next."""
    if count + size + COPIED_AT_ONCE <= len(candidates):
        for done in range(0, size, COPIED_AT_ONCE):
            for at in range(0, COPIED_AT_ONCE * COLUMNS, COLUMNS):  # on into the following rows
                store_lanes(candidates, count + done, at, load_lanes(entries, first + done, at))
                prefetch(entries[first + done], at + _AHEAD * COLUMNS)  # the next cells along x mostly come next
    return count + size


@inlined
def _corners(model: Model, state: State, grid: Record, position: Vec, radius: float) -> tuple[Vec, Vec]:
    """Of the box around the ball, without the layers that have no agents, which for a flock in a plane are most."""
    space, header, (x, y, z) = model.space[0], state.header[0], position
    bottom, top = z - radius, z + radius
    if grid.layer == NONE and (space.edge != WRAP or (space.low[2] < bottom and top < space.high[2])):
        bottom, top = min(max(bottom, header.agent_bottom), z), max(min(top, header.agent_top), z)
    return in_cells(grid, (x - radius, y - radius, bottom)), in_cells(grid, (x + radius, y + radius, top))


@inlined
def _cells_between(corners: tuple[Vec, Vec]) -> CellRange:
    return whole_cells(corners[0]), whole_cells(corners[1])


@inlined
def _is_served(cache: Record, corners: tuple[Vec, Vec]) -> bool:
    """By the range that the last observer had."""
    (low, high), served = corners, True
    for axis in range(3):
        served &= (cache.served[0, axis] <= low[axis]) & (high[axis] < cache.served[1, axis])
    return served


@inlined
def _for_its_cell(grid: Record, box: CellRange, position: Vec) -> CellRange:
    """With the one more layer that others in the same cell may need, where cells are larger than the radius."""
    (low, high), own = box, cell_of(grid, position)
    if high[0] - low[0] < 1 or high[1] - low[1] < 1 or 0 < grid.cells[0] < 4 or 0 < grid.cells[1] < 4:
        return box
    return (min(low[0], own[0] - 1), min(low[1], own[1] - 1), low[2]), (high[0], max(high[1], own[1] + 1), high[2])


@helper
def _collect(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    grid_index: int,
    box: CellRange,
    count: int,
) -> int:
    """Adds the things in these cells to so many, and returns how many there are then."""
    grid, candidates, (low, high) = model.grids[grid_index], scratch.candidates, box
    if grid.cells[0]:  # in a wrapping world no cell may be met twice
        high = (
            min(high[0], low[0] + grid.cells[0] - 1),
            min(high[1], low[1] + grid.cells[1] - 1),
            min(high[2], low[2] + grid.cells[2] - 1),
        )
    of_agents = grid.layer == NONE
    slots = buffers.agent_slots if of_agents else state.block_slots
    size = state.header[0].agent_slots if of_agents else len(slots)
    scan = _is_vast((low, high), size)
    x, y, z = low
    for visit in range(size if scan else (high[0] - x + 1) * (high[1] - y + 1) * (high[2] - z + 1)):
        index = visit
        if not scan:
            key = key_of(grid, (x, y, z))
            index = agent_slot(buffers, size, grid_index, key) if of_agents else find_slot(slots, size, grid_index, key)
            y += 1
            if y > high[1]:
                y, z = low[1], z + 1
                if z > high[2]:
                    z, x = low[2], x + 1
        slot = slots[index]
        if slot.grid != grid_index + 1:
            continue
        if of_agents:
            prefetch(slots, index + 4)
            prefetch(buffers.slot_sizes, index + 4)
            count = _copy_agents(
                candidates, count, buffers.entries, as_int64(slot.first), as_int64(buffers.slot_sizes[index])
            )
        else:
            row = as_int64(slot.first)
            while row >= 0:
                count = _copy_block(candidates, count, row, wrapped(model.space[0], load(state.things[row].position)))
                row = as_int64(state.chains[row, grid.layer, NEXT])
    return count


@inlined
def _is_vast(box: CellRange, slots: int) -> bool:
    """A radius that varies can span far more cells than the table has slots. Then all slots are read instead."""
    low, high = box
    wide, deep, tall = high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1
    return float(wide) * deep * tall > slots or max(wide, deep, tall) > AXIS_CELLS


@inlined
def _crosses_an_edge(grid: Record, box: CellRange) -> bool:
    crosses = False
    for axis in range(3):
        crosses |= (box[0][axis] < 0) | (box[1][axis] >= grid.cells[axis]) | (grid.cells[axis] == 1)
    return bool(crosses & (grid.cells[0] != 0))


@inlined
def _lines_up(cache: Record, grid: Record, box: CellRange) -> bool:
    """Whether the buffer's slabs, with a few more at the end, hold these cells and not many others."""
    low, high = box
    fits = (cache.low[0] <= low[0]) & (low[0] <= cache.high[0]) & (high[0] - cache.low[0] < SLABS)
    for axis in (1, 2):
        below, above = low[axis] - cache.low[axis], cache.high[axis] - high[axis]
        fits &= (below >= 0) & (above >= 0) & (below + above <= 1)
    return bool(fits & ((grid.cells[0] == 0) | (high[0] - cache.low[0] < grid.cells[0])))


@inlined
def _offsets(candidates: Table, at: int, origin: Vec) -> tuple[Lanes, Lanes, Lanes]:
    _, x, y, z = load_columns(candidates, ROW, at)
    return x - filled(origin[0]), y - filled(origin[1]), z - filled(origin[2])


@inlined
def _close(state: State, scratch: ThreadScratch, first: int, count: int) -> int:
    """Gives the new things coarse positions, and pads the buffer so that loops over it need no tail.

    Returns the count, or 0 if there is no room.
    """
    cache = scratch.cache[0]
    if count + SINGLE_LANES > len(scratch.candidates):
        cache.wanted, cache.search, first, count = count + SINGLE_LANES, NONE, 0, 0
    candidates, coarse, origin = scratch.candidates, scratch.coarse, load(cache.origin)
    for at in range(first, count, SINGLE_LANES):
        one, other = _offsets(candidates, at, origin), _offsets(candidates, at + LANES, origin)
        store_lanes(coarse, 0, at, as_singles(one[0], other[0]))
        store_lanes(coarse, 1, at, as_singles(one[1], other[1]))
        store_lanes(coarse, 2, at, as_singles(one[2], other[2]))
    for index in range(first, count if state.counters.shape[1] else 0):  # which queries may read
        prefetch(state.counters, int(candidates[index, ROW]))
    store_lanes(candidates, count, 0, filled(_NOWHERE))
    store_lanes(coarse, 0, count, filled(np.float32(np.inf)))
    cache.padding = count
    return count


@helper
def _add_slabs(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, grid_index: int, last_x: int
) -> None:
    cache = scratch.cache[0]
    first = count = cache.starts[cache.high[0] + 1 - cache.low[0]]
    for x in range(cache.high[0] + 1, last_x + 1):
        slab = (x, cache.low[1], cache.low[2]), (x, cache.high[1], cache.high[2])
        count = cache.starts[x + 1 - cache.low[0]] = _collect(model, state, buffers, scratch, grid_index, slab, count)
    cache.high[0] = last_x
    _close(state, scratch, first, count)


@helper
def _gather_uncached(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    search: Record,
    position: Vec,
    radius: float,
) -> None:
    cache, count = scratch.cache[0], 0
    cache.search, cache.wraps = NONE, model.space[0].edge == WRAP
    store(cache.origin, position)
    for listed in range(search.grids[0], search.grids[1]):
        box = _cells_between(_corners(model, state, model.grids[model.grid_lists[listed]], position, radius))
        count = _collect(model, state, buffers, scratch, model.grid_lists[listed], box, count)
    cache.first, cache.last = 0, _close(state, scratch, 0, count)


@helper
def gather(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    search_index: int,
    position: Vec,
    radius: float,
) -> None:
    """Makes the cached range of `scratch.candidates` hold at least the search's things within `radius`.

    Observers come cell by cell along x, so the next one mostly needs the same slabs of cells, or one more.
    If the things do not fit, the cache notes the size that is needed, and the stage has to be run again.
    """
    search, cache = model.searches[search_index], scratch.cache[0]
    slides, header, cache.is_flat = search.grids[1] - search.grids[0] == 1, state.header[0], False
    if slides:
        grid_index = model.grid_lists[search.grids[0]]
        grid = model.grids[grid_index]
        corners = _corners(model, state, grid, position, radius)
        cache.is_flat = (grid.layer == NONE) & (header.agent_bottom == position[2]) & (header.agent_top == position[2])
        if cache.search == search_index and _is_served(cache, corners):
            return
        low, high = box = _cells_between(corners)
        if cache.search != search_index or not _lines_up(cache, grid, box):
            first, last = _for_its_cell(grid, box, position)
            is_narrow = last[0] - first[0] < min(grid.cells[0] or SLABS, SLABS)
            slides = is_narrow and not _is_vast((first, last), LEAST_SLOTS)
            cache.search, cache.starts[0] = search_index, 0
            store(cache.origin, position)
            cache.low[0], cache.low[1], cache.low[2] = first
            cache.high[0], cache.high[1], cache.high[2] = first[0] - 1, last[1], last[2]
    if not slides:
        _gather_uncached(model, state, buffers, scratch, search, position, radius)
    else:
        if high[0] > cache.high[0]:
            _add_slabs(model, state, buffers, scratch, grid_index, high[0])
        low, high = (low[0], cache.low[1], cache.low[2]), (high[0], cache.high[1], cache.high[2])
        cache.wraps = _crosses_an_edge(grid, (low, high))
        for axis in range(3):
            cache.served[0, axis], cache.served[1, axis] = low[axis], high[axis] + 1
        cache.first, cache.last = cache.starts[low[0] - cache.low[0]], cache.starts[high[0] + 1 - cache.low[0]]
    if cache.wanted:
        cache.first = cache.last = 0
