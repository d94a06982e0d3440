"""Copying the things round an observer into one buffer, over which perception is a straight loop."""

from sgsandbox.engine.model import NONE, WRAP, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.stages.survey import agent_slot
from sgsandbox.engine.state import COLUMNS, ROUNDER, ROW, SLABS, Desk, Plan, State
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.machine import LANES, copy_lanes, prefetch
from sgsandbox.kernels.vectors import Vec, load
from sgsandbox.stigmergy.block_index import NEXT
from sgsandbox.stigmergy.cells import AXIS_CELLS, LEAST_SLOTS, Cell, cell_of, find_slot, key_of

Box = tuple[Cell, Cell]  # the first and last cell on each axis


@inlined
def clear(desk: Desk) -> None:
    desk.memo[0].probe, desk.memo[0].wanted = NONE, 0


@inlined
def _note_still(found: Table, count: int, row: int, position: Vec) -> int:
    if count < found.shape[1]:
        found[0, count], found[1, count], found[2, count] = position
        found[3, count] = found[4, count] = found[5, count] = ROUNDER
        found[ROW, count] = row
    return count + 1


@inlined
def _note_agents(found: Table, count: int, entries: Table, first: int, size: int) -> int:
    """In whole vectors. What is copied beyond the last agent is overwritten next."""
    if count + size + LANES <= found.shape[1]:
        for done in range(0, size, LANES):
            for column in range(COLUMNS):
                copy_lanes(column, found, count + done, entries, first + done)
    for column in range(COLUMNS):  # the next cell along x mostly comes next
        prefetch(entries[column], first + size + LANES)
        prefetch(entries[column], first + size + 2 * LANES)
    return count + size


@inlined
def _cells_round(model: Model, state: State, grid: Record, position: Vec, radius: float) -> Box:
    """Without the layers that have no agents, which for a flock in a plane are most."""
    space, header, (x, y, z) = model.space[0], state.header[0], position
    bottom, top = z - radius, z + radius
    if grid.layer == NONE and (space.edge != WRAP or (space.low[2] < bottom and top < space.high[2])):
        bottom, top = min(max(bottom, header.agent_low[2]), z), max(min(top, header.agent_high[2]), z)
    return cell_of(grid, (x - radius, y - radius, bottom)), cell_of(grid, (x + radius, y + radius, top))


@inlined
def _for_its_cell(grid: Record, box: Box, position: Vec) -> Box:
    """With the one more layer that others in the same cell may need, where cells are larger than the radius."""
    (low, high), own = box, cell_of(grid, position)
    if high[0] - low[0] < 1 or high[1] - low[1] < 1 or 0 < grid.cells[0] < 4 or 0 < grid.cells[1] < 4:
        return box
    return (min(low[0], own[0] - 1), min(low[1], own[1] - 1), low[2]), (high[0], max(high[1], own[1] + 1), high[2])


@helper
def _collect(model: Model, state: State, plan: Plan, desk: Desk, grid_index: int, box: Box, count: int) -> int:
    """Adds the things in these cells to so many, and returns how many there are then."""
    grid, found, (low, high) = model.grids[grid_index], desk.found, box
    if grid.cells[0]:  # round a wrapping world no cell may be met twice
        high = (
            min(high[0], low[0] + grid.cells[0] - 1),
            min(high[1], low[1] + grid.cells[1] - 1),
            min(high[2], low[2] + grid.cells[2] - 1),
        )
    of_agents = grid.layer == NONE
    slots = plan.agent_slots if of_agents else state.block_slots
    size = state.header[0].agent_slots if of_agents else len(slots)
    scan = _is_vast((low, high), size)
    x, y, z = low
    for visit in range(size if scan else (high[0] - x + 1) * (high[1] - y + 1) * (high[2] - z + 1)):
        index = visit
        if not scan:
            key = key_of(grid, (x, y, z))
            index = agent_slot(plan, size, grid_index, key) if of_agents else find_slot(slots, size, grid_index, key)
            y += 1
            if y > high[1]:
                y, z = low[1], z + 1
                if z > high[2]:
                    z, x = low[2], x + 1
        slot = slots[index]
        if slot.grid != grid_index + 1:
            continue
        if of_agents:
            count = _note_agents(found, count, plan.entries, slot.first + 0, plan.slot_sizes[index] + 0)
        else:
            row = slot.first + 0
            while row >= 0:
                count = _note_still(found, count, row, wrapped(model.space[0], load(state.things[row].position)))
                row = state.links[row, grid.layer, NEXT] + 0
    return count


@inlined
def _is_vast(box: Box, slots: int) -> bool:
    """A radius that varies can span far more cells than the table has slots. Then all slots are read instead."""
    low, high = box
    wide, deep, tall = high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1
    return float(wide) * deep * tall > slots or max(wide, deep, tall) > AXIS_CELLS


@inlined
def _crosses_an_edge(grid: Record, box: Box) -> bool:
    crosses = False
    for axis in range(3):
        crosses |= (box[0][axis] < 0) | (box[1][axis] >= grid.cells[axis]) | (grid.cells[axis] == 1)
    return bool(crosses & (grid.cells[0] != 0))


@inlined
def _lines_up(memo: Record, grid: Record, box: Box) -> bool:
    """Whether the buffer's slabs, with a few more at the end, hold these cells and not many others."""
    low, high = box
    fits = (memo.low[0] <= low[0]) & (low[0] <= memo.high[0]) & (high[0] - memo.low[0] < SLABS)
    for axis in (1, 2):
        below, above = low[axis] - memo.low[axis], memo.high[axis] - high[axis]
        fits &= (below >= 0) & (above >= 0) & (below + above <= 1)
    return bool(fits & ((grid.cells[0] == 0) | (high[0] - memo.low[0] < grid.cells[0])))


@inlined
def _close(desk: Desk, count: int) -> int:
    """Pads the buffer, so that the loop over it needs no tail. Returns the count, or 0 if there is no room."""
    if count + LANES > desk.found.shape[1]:
        desk.memo[0].wanted, desk.memo[0].probe, count = count + LANES, NONE, 0
    for column in range(COLUMNS):
        copy_lanes(column, desk.found, count, desk.nowhere, 0)
    return count


@helper
def _add_slabs(model: Model, state: State, plan: Plan, desk: Desk, grid_index: int, last_x: int) -> None:
    memo = desk.memo[0]
    count = memo.starts[memo.high[0] + 1 - memo.low[0]]
    for x in range(memo.high[0] + 1, last_x + 1):
        slab = (x, memo.low[1], memo.low[2]), (x, memo.high[1], memo.high[2])
        count = memo.starts[x + 1 - memo.low[0]] = _collect(model, state, plan, desk, grid_index, slab, count)
    memo.high[0] = last_x
    _close(desk, count)


@helper
def _gather_afresh(
    model: Model, state: State, plan: Plan, desk: Desk, probe: Record, position: Vec, radius: float
) -> None:
    memo, count = desk.memo[0], 0
    memo.probe, memo.wraps = NONE, model.space[0].edge == WRAP
    for listed in range(probe.grids[0], probe.grids[1]):
        box = _cells_round(model, state, model.grids[model.grid_lists[listed]], position, radius)
        count = _collect(model, state, plan, desk, model.grid_lists[listed], box, count)
    memo.first, memo.last = 0, _close(desk, count)


@helper
def gather(model: Model, state: State, plan: Plan, desk: Desk, probe_index: int, position: Vec, radius: float) -> None:
    """Makes the memo's stretch of `desk.found` hold at least the probe's things within `radius`.

    Observers come cell by cell along x, so the next one mostly needs the same slabs of cells, or one more.
    If the things do not fit, the memo says how much room is wanted, and the stage has to be run again.
    """
    probe, memo = model.probes[probe_index], desk.memo[0]
    slides = probe.grids[1] - probe.grids[0] == 1
    if slides:
        grid_index = model.grid_lists[probe.grids[0]]
        grid = model.grids[grid_index]
        low, high = box = _cells_round(model, state, grid, position, radius)
        if memo.probe != probe_index or not _lines_up(memo, grid, box):
            first, last = _for_its_cell(grid, box, position)
            is_narrow = last[0] - first[0] < min(grid.cells[0] or SLABS, SLABS)
            slides = is_narrow and not _is_vast((first, last), LEAST_SLOTS)
            memo.probe, memo.starts[0] = probe_index, 0
            memo.low[0], memo.low[1], memo.low[2] = first
            memo.high[0], memo.high[1], memo.high[2] = first[0] - 1, last[1], last[2]
    if not slides:
        _gather_afresh(model, state, plan, desk, probe, position, radius)
    else:
        if high[0] > memo.high[0]:
            _add_slabs(model, state, plan, desk, grid_index, high[0])
        memo.wraps = _crosses_an_edge(grid, box)
        memo.first, memo.last = memo.starts[low[0] - memo.low[0]], memo.starts[high[0] + 1 - memo.low[0]]
    if memo.wanted:
        memo.first = memo.last = 0
    memo.last += (memo.first - memo.last) % LANES
