"""Copying the things round an observer into one buffer, over which perception is a straight loop."""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import MEMO_COUNT, MEMO_HIGH, MEMO_LOW, MEMO_PROBE, MEMO_WANTED, Desk, Plan, State
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.vectors import ORIGIN, Vec, load, minus, plus
from sgsandbox.stigmergy.block_index import NEXT
from sgsandbox.stigmergy.cells import AXIS_CELLS, Cell, cell_of, find_slot, key_of

_LANES = 16  # the buffer is padded to a multiple of this, so that the vector loop has no tail
_NOWHERE = (1e200, 1e200, 1e200)


@inlined
def _note(found: Table, rows: Table, count: int, row: int, position: Vec, velocity: Vec) -> int:
    if count < len(rows):
        found[0, count], found[1, count], found[2, count] = position
        found[3, count], found[4, count], found[5, count] = velocity
        rows[count] = row
    return count + 1


@helper
def _cells_round(grid: Record, position: Vec, radius: float) -> tuple[Cell, Cell]:
    """The first and last cell on each axis. Round a wrapping world no cell is met twice."""
    reach = (radius, radius, radius)
    low, high = cell_of(grid, minus(position, reach)), cell_of(grid, plus(position, reach))
    if grid.cells[0]:
        high = (
            min(high[0], low[0] + grid.cells[0] - 1),
            min(high[1], low[1] + grid.cells[1] - 1),
            min(high[2], low[2] + grid.cells[2] - 1),
        )
    return low, high


@helper
def _remembered(memo: Table, probe_index: int, low: Cell, high: Cell) -> bool:
    """Whether the buffer holds these cells already. From now on it is taken to."""
    same: bool = memo[MEMO_PROBE] == probe_index
    memo[MEMO_PROBE] = probe_index
    for axis in range(3):
        same = same and memo[MEMO_LOW + axis] == low[axis] and memo[MEMO_HIGH + axis] == high[axis]
        memo[MEMO_LOW + axis], memo[MEMO_HIGH + axis] = low[axis], high[axis]
    return same


@helper
def gather(model: Model, state: State, plan: Plan, desk: Desk, probe_index: int, position: Vec, radius: float) -> int:
    """Fills `desk.found` with at least the probe's things within `radius`, and returns how many there are.

    If they do not fit, the memo says how much room is wanted, and the stage has to be run again.
    """
    header, space, probe = state.header[0], model.space[0], model.probes[probe_index]
    found, rows = desk.found, desk.found_rows
    count = 0
    for listed in range(probe.grids[0], probe.grids[1]):
        grid_index = model.grid_lists[listed]
        grid = model.grids[grid_index]
        low, high = _cells_round(grid, position, radius)
        if probe.grids[1] - probe.grids[0] > 1:
            desk.memo[MEMO_PROBE] = NONE
        elif _remembered(desk.memo, probe_index, low, high):
            return int(desk.memo[MEMO_COUNT])
        of_agents = grid.layer == NONE
        slots = plan.agent_slots if of_agents else state.block_slots
        size = header.agent_slots if of_agents else len(slots)
        wide, deep, tall = high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1
        # A radius that varies can span far more cells than the table has slots.
        scan = float(wide) * deep * tall > size or max(wide, deep, tall) > AXIS_CELLS
        x, y, z = low
        for visit in range(size if scan else wide * deep * tall):
            index = visit
            if not scan:
                index = find_slot(slots, size, grid_index, key_of(grid, (x, y, z)))
                x += 1
                if x > high[0]:
                    x, y = low[0], y + 1
                    if y > high[1]:
                        y, z = low[1], z + 1
            slot = slots[index]
            if slot.grid != grid_index + 1:
                continue
            if of_agents:
                for entry_index in range(slot.first, slot.first + plan.slot_sizes[index]):
                    entry = plan.entries[entry_index]
                    count = _note(found, rows, count, entry.row + 0, load(entry.position), load(entry.velocity))
            else:
                row = slot.first + 0
                while row >= 0:
                    place = wrapped(space, load(state.things[row].position))
                    count = _note(found, rows, count, row, place, ORIGIN)
                    row = state.links[row, grid.layer, NEXT] + 0
    while count % _LANES:
        count = _note(found, rows, count, NONE, _NOWHERE, ORIGIN)
    if count > len(rows):
        desk.memo[MEMO_WANTED] = count
        count = 0
    desk.memo[MEMO_COUNT] = count
    return count
