"""Scent fields: dense cells in one flat array, x fastest, that evaporate and diffuse."""

import math

import numpy as np

from sgsandbox.kernels.jit import Record, Table, helper
from sgsandbox.kernels.vectors import Vec, unit

FIELD = np.dtype(
    [
        ("origin", "f8", 3),
        ("density", "f8", 3),  # cells per unit; 0 along z for a flat field
        ("cells", "i8", 3),
        ("first", "i8"),  # its place in the array
        ("wraps", "i8"),
        ("edges", "i8"),  # then it has a layer for each way, with the edges that leave the cells
        ("kept", "f8"),
        ("fading", "f8"),
        ("diffusion", "f8"),
    ]
)
# The eight ways out of a cell, anticlockwise.
EAST = (1, 1, 0, -1, -1, -1, 0, 1)
NORTH = (0, 1, 1, 1, 0, -1, -1, -1)
_FAINTEST = 1e-30  # below this, single precision would linger for ever in slow subnormal numbers


def cells_of(field: Record, values: Table) -> Table:
    """A view, indexed [z, y, x]."""
    return values[field["first"] :][: field["cells"].prod()].reshape(field["cells"][::-1])


@helper
def cell_at(field: Record, position: Vec) -> int:
    """Its place in the array, or -1 outside the field. The far walls count as inside."""
    place = 0
    for axis in (2, 1, 0):
        along, cells = (position[axis] - field.origin[axis]) * field.density[axis], field.cells[axis]
        if not -1e-9 <= along <= cells + 1e-9:
            return -1
        place = place * cells + min(max(math.floor(along), 0), cells - 1)
    return int(field.first + place)


@helper
def way_of(east: float, north: float) -> int:
    """The nearest of the eight."""
    best, most = 0, -math.inf
    for way in range(8):
        agreement = (EAST[way] * east + NORTH[way] * north) * (math.sqrt(0.5) if way & 1 else 1.0)
        if agreement > most:
            best, most = way, agreement
    return best


@helper
def edge_behind(field: Record, place: int, heading: Vec) -> int:
    """The edge that leads from the cell back the way that a thing came. For a scent on cells, the cell."""
    return int(place + way_of(-heading[0], -heading[1]) * field.cells[0] * field.cells[1] if field.edges else place)


@helper
def _strongest_way(field: Record, values: Table, place: int) -> int:
    best, layer = 0, field.cells[0] * field.cells[1]
    for way in range(8 if field.edges else 0):
        if values[place + way * layer] > values[place + best * layer]:
            best = way
    return best


@helper
def amount_at(field: Record, values: Table, place: int) -> float:
    """On edges, that of the strongest one that leaves the cell."""
    return float(values[place + _strongest_way(field, values, place) * field.cells[0] * field.cells[1]] * 1.0)


@helper
def _beside(index: int, cells: int, wraps: int) -> tuple[int, int]:
    """The steps to the cell before and after. At a wall a cell is its own neighbour, so nothing flows out."""
    across = (cells - 1) * wraps
    return -1 if index > 0 else across, 1 if index < cells - 1 else -across


@helper
def uphill(field: Record, values: Table, place: int) -> Vec:
    """The unit vector in which the scent grows fastest, or zero where it is level. On edges, the strongest one."""
    if field.edges:
        way, there = _strongest_way(field, values, place), amount_at(field, values, place) > 0.0
        return unit((1.0 * EAST[way] * there, 1.0 * NORTH[way] * there, 0.0))
    wide, deep, tall = field.cells[0], field.cells[1], field.cells[2]
    within = place - field.first
    west, east = _beside(within % wide, wide, field.wraps)
    south, north = _beside(within // wide % deep, deep, field.wraps)
    down, up = _beside(within // (wide * deep), tall, field.wraps)
    return unit(
        (
            (values[place + east] - values[place + west]) * field.density[0],
            (values[place + north * wide] - values[place + south * wide]) * field.density[1],
            (values[place + up * wide * deep] - values[place + down * wide * deep]) * field.density[2],
        )
    )


@helper
def spread(field: Record, before: Table, after: Table) -> None:
    """At a diffusion of 1 a cell becomes the mean of itself and those that share a side with it."""
    wide, deep, tall = field.cells[0], field.cells[1], field.cells[2]
    share = field.diffusion / (7.0 if field.density[2] else 5.0)
    place, kept, fading = field.first + 0, field.kept, field.fading
    if not share:  # a straight loop, which is vectorised
        source, target = before[place : place + wide * deep * tall], after[place:]
        for index in range(len(source)):
            amount = source[index] * kept - fading
            target[index] = amount if amount >= _FAINTEST else 0.0
        return
    for z in range(tall):
        down, up = (0, 0) if field.edges else _beside(z, tall, field.wraps)
        for y in range(deep):
            south, north = _beside(y, deep, field.wraps)
            for x in range(wide):
                amount = before[place] * 1.0
                west, east = _beside(x, wide, field.wraps)
                inflow = -6.0 * amount + before[place + west] + before[place + east]
                inflow = inflow + before[place + south * wide] + before[place + north * wide]
                inflow = inflow + before[place + down * wide * deep] + before[place + up * wide * deep]
                amount = (amount + share * inflow) * kept - fading
                after[place] = amount if amount >= _FAINTEST else 0.0
                place += 1
