"""The terrain as maps that minds read. A cell is y × width + x, and directions count anticlockwise from +x."""

from typing import NamedTuple

import numpy as np

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.state import State
from sgsandbox.kernels.jit import Table
from sgsandbox.spatial.scent_fields import EAST, NORTH

OPEN_CELL, ROCK_CELL, NEST_CELL, FOOD_CELL = 0, 1, 2, 4  # what `ground` holds
SITE = np.dtype([("cell", "i8"), ("row", "i8"), ("is_nest", "i8")])


class Maps(NamedTuple):
    ground: Table  # (cells,) uint8
    exits: Table  # (cells,) uint8: a bit for each direction whose neighbour is no rock
    passable: Table  # (height, width) bool
    sites: Table  # SITE: the nests and piles
    rocks: Table  # their rows


def maps_of(model: Model, state: State) -> Maps:
    width, height = model.space["terrain"][0]
    things, templates = state.things[: state.header["rows"][0]], model.templates
    rows = np.flatnonzero((things["alive"] != 0) & (templates["role"] != NONE)[things["template"]])
    x, y = np.floor(things["position"][rows, :2]).astype(np.int64).T
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    rows, cells = rows[inside], (y * width + x)[inside]

    # Only the top of each stack counts.
    order = np.lexsort((rows, templates["priority"][things["template"][rows]], cells))
    tops = order[np.diff(cells[order], append=-1) != 0]
    rows, cells = rows[tops], cells[tops]
    kinds = np.array([OPEN_CELL, NEST_CELL, FOOD_CELL, ROCK_CELL, ROCK_CELL], np.uint8)[
        templates["role"][things["template"][rows]]
    ]
    ground = np.zeros(width * height, np.uint8)
    ground[cells] = kinds

    passable = (ground != ROCK_CELL).reshape(height, width)
    framed, exits = np.pad(passable, 1).view(np.uint8), np.zeros((height, width), np.uint8)
    for direction, (east, north) in enumerate(zip(EAST, NORTH, strict=True)):
        exits |= framed[1 + north :, 1 + east :][:height, :width] << direction
    are_sites = kinds > ROCK_CELL
    sites = np.zeros(are_sites.sum(), SITE)
    sites["cell"], sites["row"], sites["is_nest"] = cells[are_sites], rows[are_sites], kinds[are_sites] == NEST_CELL
    return Maps(ground, exits.ravel(), passable, sites, rows[kinds == ROCK_CELL])
