"""The lattice: what its cells hold, patterns of them, and hopping from one to the next."""

import numpy as np

from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import State
from sgsandbox.kernels.jit import Record, Table, as_int64, helper
from sgsandbox.kernels.vectors import ORIGIN, Vec, bounded, dot, length, load, minus, plus, times, unit
from sgsandbox.spatial.block_index import NEXT
from sgsandbox.spatial.hash_grid import cell_of, find_slot, key_of

_MIDDLE, _BELOW = 13, 4  # of the 27 cells


@helper
def snapped(space: Record, position: Vec) -> Vec:
    x, y, z = wrapped(space, position)
    side = space.lattice
    middle = ((np.floor(x / side) + 0.5) * side, (np.floor(y / side) + 0.5) * side, (np.floor(z / side) + 0.5) * side)
    return bounded(middle, FARTHEST)


@helper
def _step(index: int) -> Vec:
    return index % 3 - 1.0, index // 3 % 3 - 1.0, index // 9 - 1.0


@helper
def _neighbour(space: Record, middle: Vec, index: int) -> Vec:
    return snapped(space, plus(middle, times(_step(index), space.lattice)))


@helper
def content(model: Model, state: State, middle: Vec) -> int:
    """The template of the block in the cell with this middle, or EMPTY or EARTH."""
    space = model.space[0]
    if space.ground and middle[2] < 0.0:
        return m.EARTH
    if space.lattice_grid == NONE:
        return m.EMPTY
    grid = model.grids[space.lattice_grid]
    key = key_of(grid, cell_of(grid, wrapped(space, middle)))
    slot = state.block_slots[find_slot(state.block_slots, len(state.block_slots), space.lattice_grid, key)]
    row = as_int64(slot.first) if slot.grid else NONE
    while row != NONE:
        thing = state.things[row]
        if length(minus(load(thing.position), middle)) < 0.5 * space.lattice:
            return as_int64(thing.template)
        row = as_int64(state.chains[row, grid.layer, NEXT])
    return m.EMPTY


@helper
def matches(model: Model, state: State, rows: Table, position: Vec) -> bool:
    middle = snapped(model.space[0], position)
    for row in range(rows[0], rows[1]):
        fits = True
        for index in range(27):
            wanted = model.patterns[row, index]
            if fits and wanted != m.ANYTHING:
                found = content(model, state, _neighbour(model.space[0], middle, index))
                fits = found == wanted or (wanted == m.SOLID and found != m.EMPTY)
        if fits:
            return True
    return False


@helper
def _is_open(model: Model, state: State, middle: Vec) -> bool:
    space, inside = model.space[0], True
    for axis in range(3 if space.edge != m.ENDLESS else 0):
        inside = inside and space.low[axis] <= middle[axis] <= space.high[axis]
    return inside and content(model, state, middle) == m.EMPTY


@helper
def _has_a_hold(model: Model, state: State, middle: Vec) -> bool:
    """Whether a cell that shares a side with this one is solid."""
    holds = False
    for index in (_BELOW, 10, 12, 14, 16, 22):
        holds = holds or content(model, state, _neighbour(model.space[0], middle, index)) != m.EMPTY
    return holds


@helper
def hop(model: Model, state: State, manner: int, position: Vec, velocity: Vec) -> tuple[Vec, Vec]:
    """The new position, and the velocity turned the way that it went."""
    space = model.space[0]
    middle = snapped(space, position)
    best, agreement, speed = _MIDDLE, -np.inf, length(velocity)
    for index in range(27):
        candidate = dot(unit(_step(index)), velocity)
        if index != _MIDDLE and candidate > agreement:
            cell = _neighbour(space, middle, index)
            if _is_open(model, state, cell) and (manner == m.FREE or _has_a_hold(model, state, cell)):
                best, agreement = index, candidate
    if best == _MIDDLE and manner == m.SURFACE and _is_open(model, state, _neighbour(space, middle, _BELOW)):
        return _neighbour(space, middle, _BELOW), velocity
    if speed == 0.0:
        return middle, ORIGIN
    return _neighbour(space, middle, best), times(unit(_step(best)), speed)
