"""Choosing the neighbours of a query among the things at the other ends of links."""

import math

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.links import first_end, next_end, opposite_row
from sgsandbox.engine.stages.nearest_few import keep_nearest
from sgsandbox.engine.stages.pair_formulas import keep_where
from sgsandbox.engine.stages.regions import Region, choose_in_region
from sgsandbox.engine.stages.space import offset_to
from sgsandbox.engine.state import NEIGHBOUR_ROW, SQUARED, State, ThreadScratch
from sgsandbox.kernels.jit import Record, helper, inlined
from sgsandbox.kernels.lanes import LANES
from sgsandbox.kernels.vectors import dot, load


@inlined
def _pack_linked(model: Model, state: State, scratch: ThreadScratch, links: int, region: Region) -> int:
    neighbours, found, end = scratch.neighbours, 0, first_end(state, region.row)
    room = neighbours.shape[1] - LANES
    while end:
        if links >> 2 * state.links[end >> 1].kind + (end & 1) & 1:
            row, at = opposite_row(state, end), min(found, room)
            offset = offset_to(model.space[0], load(state.things[row].position), region.position)
            neighbours[0, at], neighbours[1, at], neighbours[2, at] = offset
            neighbours[SQUARED, at], neighbours[NEIGHBOUR_ROW, at] = dot(offset, offset), row
            found += 1
        end = next_end(state, end)
    if found > room:
        scratch.cache[0].wanted, found = found + LANES, 0
    return found


@helper
def choose_linked(model: Model, state: State, scratch: ThreadScratch, chooser: Record, region: Region) -> int:
    scratch.query_cache[0].search = NONE
    found = _pack_linked(model, state, scratch, chooser.links, region)
    count = choose_in_region(region, scratch, found, region.within_squared)
    if chooser.where[0] < chooser.where[1]:
        count = keep_where(model, state, scratch, chooser.where, count)
    if chooser.nearest == NONE:
        return count
    return keep_nearest(scratch, count, math.floor(value(model.code, scratch.registers, chooser.nearest) + 0.5))[0]
