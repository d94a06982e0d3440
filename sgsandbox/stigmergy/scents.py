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
        ("kept", "f8"),
        ("diffusion", "f8"),
    ]
)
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
def _beside(index: int, cells: int, wraps: int) -> tuple[int, int]:
    """The steps to the cell before and after. At a wall a cell is its own neighbour, so nothing flows out."""
    across = (cells - 1) * wraps
    return -1 if index > 0 else across, 1 if index < cells - 1 else -across


@helper
def uphill(field: Record, values: Table, place: int) -> Vec:
    """The unit vector in which the scent grows fastest, or zero where it is level."""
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
    place = field.first + 0
    for z in range(tall):
        down, up = _beside(z, tall, field.wraps)
        for y in range(deep):
            south, north = _beside(y, deep, field.wraps)
            for x in range(wide):
                amount = before[place] * 1.0
                if share:
                    west, east = _beside(x, wide, field.wraps)
                    inflow = -6.0 * amount + before[place + west] + before[place + east]
                    inflow = inflow + before[place + south * wide] + before[place + north * wide]
                    inflow = inflow + before[place + down * wide * deep] + before[place + up * wide * deep]
                    amount += share * inflow
                amount *= field.kept
                after[place] = amount if amount >= _FAINTEST else 0.0
                place += 1
