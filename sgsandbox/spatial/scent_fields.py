"""Scent fields: dense cells in one flat array, x fastest, that evaporate and diffuse."""

import math

import numpy as np

from sgsandbox.kernels.jit import Record, Table, as_int64, helper
from sgsandbox.kernels.vectors import Vec, unit

FIELD = np.dtype(
    [
        ("origin", "f8", 3),
        ("density", "f8", 3),  # cells per unit; 0 along z for a flat field
        ("cells", "i8", 3),
        ("first", "i8"),  # its index in the array
        ("wraps", "i8"),
        ("edges", "i8"),  # then it has a layer for each direction, with the edges that leave the cells
        ("kept", "f8"),
        ("fading", "f8"),
        ("diffusion", "f8"),
    ]
)
# The eight directions out of a cell, anticlockwise.
EAST = (1, 1, 0, -1, -1, -1, 0, 1)
NORTH = (0, 1, 1, 1, 0, -1, -1, -1)
_FAINTEST = 1e-30  # below this, single precision would linger for ever in slow subnormal numbers


def cells_of(field: Record, values: Table) -> Table:
    """A view, indexed [z, y, x]."""
    return values[field["first"] :][: field["cells"].prod()].reshape(field["cells"][::-1])


@helper
def cell_at(field: Record, position: Vec) -> int:
    """Its index in the array, or -1 outside the field. The far walls count as inside."""
    cell = 0
    for axis in (2, 1, 0):
        along, cells = (position[axis] - field.origin[axis]) * field.density[axis], field.cells[axis]
        if not -1e-9 <= along <= cells + 1e-9:
            return -1
        cell = cell * cells + min(max(math.floor(along), 0), cells - 1)
    return int(field.first + cell)


@helper
def direction_of(east: float, north: float) -> int:
    """The nearest of the eight."""
    best, most = 0, -math.inf
    for direction in range(8):
        agreement = (EAST[direction] * east + NORTH[direction] * north) * (math.sqrt(0.5) if direction & 1 else 1.0)
        if agreement > most:
            best, most = direction, agreement
    return best


@helper
def edge_behind(field: Record, cell: int, heading: Vec) -> int:
    """The edge that leads from the cell back the way that a thing came. For a scent on cells, the cell."""
    return int(cell + direction_of(-heading[0], -heading[1]) * field.cells[0] * field.cells[1] if field.edges else cell)


@helper
def _strongest_direction(field: Record, values: Table, cell: int) -> int:
    best, layer = 0, field.cells[0] * field.cells[1]
    for direction in range(8 if field.edges else 0):
        if values[cell + direction * layer] > values[cell + best * layer]:
            best = direction
    return best


@helper
def amount_at(field: Record, values: Table, cell: int) -> float:
    """On edges, that of the strongest one that leaves the cell."""
    return float(values[cell + _strongest_direction(field, values, cell) * field.cells[0] * field.cells[1]] * 1.0)


@helper
def _beside(index: int, cells: int, wraps: int) -> tuple[int, int]:
    """The steps to the cell before and after. At a wall a cell is its own neighbour, so nothing flows out."""
    across = (cells - 1) * wraps
    return -1 if index > 0 else across, 1 if index < cells - 1 else -across


@helper
def uphill(field: Record, values: Table, cell: int) -> Vec:
    """The unit vector in which the scent grows fastest, or zero where it is level. On edges, the strongest one."""
    if field.edges:
        direction, there = _strongest_direction(field, values, cell), amount_at(field, values, cell) > 0.0
        return unit((1.0 * EAST[direction] * there, 1.0 * NORTH[direction] * there, 0.0))
    wide, deep, tall = field.cells[0], field.cells[1], field.cells[2]
    within = cell - field.first
    west, east = _beside(within % wide, wide, field.wraps)
    south, north = _beside(within // wide % deep, deep, field.wraps)
    down, up = _beside(within // (wide * deep), tall, field.wraps)
    return unit(
        (
            (values[cell + east] - values[cell + west]) * field.density[0],
            (values[cell + north * wide] - values[cell + south * wide]) * field.density[1],
            (values[cell + up * wide * deep] - values[cell + down * wide * deep]) * field.density[2],
        )
    )


@helper
def spread(field: Record, before: Table, after: Table) -> None:
    """At a diffusion of 1 a cell becomes the mean of itself and those that share a side with it."""
    wide, deep, tall = field.cells[0], field.cells[1], field.cells[2]
    share = field.diffusion / (7.0 if field.density[2] else 5.0)
    cell, kept, fading = as_int64(field.first), field.kept, field.fading
    if not share:  # a straight loop, which is vectorised
        source, target = before[cell : cell + wide * deep * tall], after[cell:]
        for index in range(len(source)):
            amount = source[index] * kept - fading
            target[index] = amount if amount >= _FAINTEST else 0.0
        return
    for z in range(tall):
        down, up = (0, 0) if field.edges else _beside(z, tall, field.wraps)
        for y in range(deep):
            south, north = _beside(y, deep, field.wraps)
            for x in range(wide):
                amount = before[cell] * 1.0
                west, east = _beside(x, wide, field.wraps)
                inflow = -6.0 * amount + before[cell + west] + before[cell + east]
                inflow = inflow + before[cell + south * wide] + before[cell + north * wide]
                inflow = inflow + before[cell + down * wide * deep] + before[cell + up * wide * deep]
                amount = (amount + share * inflow) * kept - fading
                after[cell] = amount if amount >= _FAINTEST else 0.0
                cell += 1
