"""Where the neighbours that a query chooses can be, and testing eight things at a time for that."""

from typing import NamedTuple

from sgsandbox.engine.model import Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.perception import SLACK, cone_of, where_in_cone
from sgsandbox.engine.stages.sifting import Offsets
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import NEIGHBOUR_ROW, SQUARED, State, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    Lanes,
    append_lanes,
    filled,
    leading,
    load_lanes,
    select,
    store_lanes,
)
from sgsandbox.kernels.vectors import Vec, load

_FARTHEST_REACH = 1e10  # beyond every thing, and yet a number of cells that fits an integer


class Region(NamedTuple):
    row: int
    position: Vec
    velocity: Vec
    period: Vec
    within: float
    within_squared: float  # this and the next are negative where no distance is that small
    beyond_squared: float
    near_squared: float
    cosine: float
    cone: float


@inlined
def _squared(distance: float) -> float:
    return distance * distance if distance >= 0.0 else -1.0


@inlined
def reach_of(model: Model, registers: Table, start: int) -> float:
    return min(value(model.code, registers, start), _FARTHEST_REACH) * (1.0 + SLACK)


@inlined
def region_of(model: Model, state: State, registers: Table, chooser: Record, actor: Record) -> Region:
    space, velocity = model.space[0], load(actor.velocity)
    within, cosine = reach_of(model, registers, chooser.within), value(model.code, registers, chooser.cosine)
    return Region(
        actor.row,
        wrapped(space, load(state.things[actor.row].position)),
        velocity,
        load(space.period),
        within,
        _squared(within),
        _squared(reach_of(model, registers, chooser.beyond)),
        _squared(reach_of(model, registers, chooser.near)),
        cosine,
        cone_of(cosine, velocity),
    )


@inlined
def store_neighbours(neighbours: Table, at: int, offsets: Offsets, rows: Lanes) -> None:
    store_lanes(neighbours, 0, at, offsets[0])
    store_lanes(neighbours, 1, at, offsets[1])
    store_lanes(neighbours, 2, at, offsets[2])
    store_lanes(neighbours, SQUARED, at, offsets[3])
    store_lanes(neighbours, NEIGHBOUR_ROW, at, rows)


@inlined
def choose_in_region(region: Region, scratch: ThreadScratch, found: int, bound: float) -> int:
    """Chooses those of so many `neighbours` that are in the region and within the squared bound. Returns how many."""
    neighbours, count, no = scratch.neighbours, 0, filled(0.0)
    for at in range(0, found, LANES):
        squared = load_lanes(neighbours, SQUARED, at)
        passes = select(squared <= filled(bound), leading(found - at), no)
        passes = select(filled(region.beyond_squared) < squared, passes, no)
        passes = select(load_lanes(neighbours, NEIGHBOUR_ROW, at) == filled(region.row), no, passes)
        if region.cosine > -1.0:
            x, y, z = load_lanes(neighbours, 0, at), load_lanes(neighbours, 1, at), load_lanes(neighbours, 2, at)
            in_cone = where_in_cone(region.velocity, region.cone, (x, y, z, squared), passes)
            passes = select(squared <= filled(region.near_squared), passes, in_cone)
        count = append_lanes(scratch.chosen, count, at, passes)
    return count
