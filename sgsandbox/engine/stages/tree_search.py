"""Finding the nearest so many neighbours in a k-d tree."""

import math

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.nearest_few import keep_nearest
from sgsandbox.engine.stages.pair_formulas import keep_where
from sgsandbox.engine.stages.regions import Region, choose_in_region, store_neighbours
from sgsandbox.engine.stages.sifting import offsets_to
from sgsandbox.engine.stages.tree_building import LEAF, TOP, boxes_of, child_bits, level_of
from sgsandbox.engine.stages.tree_sifting import gaps_to, is_out_of_sight, pass_leaf, reaches_an_edge
from sgsandbox.engine.state import GUESSES, NEIGHBOUR_ROW, State, ThreadScratch
from sgsandbox.kernels.intrinsics import prefetch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    Lanes,
    append_lanes,
    filled,
    gather_lanes,
    largest_lane,
    leading,
    select,
    store_lanes,
)

_GUESS = 1.6  # times the squared distance that the last observers needed, which mostly holds enough
_LEVEL_BIT = 27  # a waiting child is its parent's level, and below that its number among its like in the segment


@inlined
def _push(waiting: Table, count: int, eldest: int, gaps: Lanes, bound: float, nearest_last: bool) -> int:
    is_near = gaps <= filled(bound)
    if not nearest_last:
        return append_lanes(waiting, count, eldest, is_near)
    is_nearest = gaps == filled(-largest_lane(-gaps))
    count = append_lanes(waiting, count, eldest, select(is_nearest, filled(0.0), is_near))
    return append_lanes(waiting, count, eldest, select(is_nearest, is_near, filled(0.0)))


@helper
def _choose_among_passed(
    model: Model, state: State, scratch: ThreadScratch, chooser: Record, region: Region, found: int, bound: float
) -> int:
    tree, points, passed, chosen = state.trees[chooser.tree], state.tree_points, scratch.passed, scratch.chosen
    header = state.header[0]
    for lane in range(LANES):
        passed[found + lane] = 0
    for at in range(0, found, LANES):
        x, y = gather_lanes(points, 0, passed, at), gather_lanes(points, 1, passed, at)
        offsets = offsets_to(region, x, y, gather_lanes(points, 2, passed, at), True)
        store_neighbours(scratch.neighbours, at, offsets, gather_lanes(points, 3, passed, at))
    for index in range(found if tree.starts[tree.segments + 1] > tree.starts[tree.segments] else 0):
        prefetch(state.motions, int(scratch.neighbours[NEIGHBOUR_ROW, index]))  # the query may read actors' velocities
    count = choose_in_region(region, scratch, found, bound)
    if tree.segments and header.rows > header.agents + header.blocks:  # gone blocks stay in their segment
        tried, count = count, 0
        for index in chosen[:tried]:
            chosen[count] = index
            count += state.things[int(scratch.neighbours[NEIGHBOUR_ROW, index])].alive
    return keep_where(model, state, scratch, chooser.where, count) if chooser.where[0] < chooser.where[1] else count


@helper
def _search(
    model: Model, state: State, scratch: ThreadScratch, chooser: Record, region: Region, most: int, bound: float
) -> tuple[int, float]:
    """Chooses from within the squared bound, and returns what `keep_nearest` does."""
    tree, boxes, passed, waiting = state.trees[chooser.tree], state.tree_boxes, scratch.passed, scratch.waiting
    has_blind_spots, found = region.beyond_squared > 0.0 or region.cosine > -1.0, 0
    points, wraps = state.tree_points, reaches_an_edge(model.space[0], region.position, bound)
    is_loose = bound == region.within_squared  # only then does the order of the visits matter
    for segment in range(tree.segments + 1):  # the largest segment of blocks comes first
        start, end = tree.starts[segment], tree.starts[segment + 1]
        waiting[0], count, scratch.gaps[TOP, 0] = TOP << _LEVEL_BIT, 1, 0.0
        while count:
            count -= 1
            above, number = divmod(as_int64(waiting[count]), 1 << _LEVEL_BIT)
            child, first = number & LANES - 1, start + (number << child_bits(above))
            last, least = min(first + (1 << child_bits(above)), end), scratch.gaps[above, child]
            if least > bound:
                continue
            if has_blind_spots and above < TOP:
                parent = boxes_of(first - (child << child_bits(above)), above)
                if is_out_of_sight(region, boxes[parent, child:], least):
                    continue
            if last - first > LEAF:
                level = level_of(last - first, above)
                row, eldest = boxes_of(first, level), level << _LEVEL_BIT | first - start >> child_bits(level)
                gaps = gaps_to(region, boxes, row, True) if wraps else gaps_to(region, boxes, row, False)
                gaps = select(leading((last - first - 1 >> child_bits(level)) + 1), gaps, filled(math.inf))
                store_lanes(scratch.gaps, level, 0, gaps)
                count = _push(waiting, count, eldest, gaps, bound, is_loose)
                continue
            if found + LEAF + LANES > scratch.neighbours.shape[1]:
                scratch.cache[0].wanted = found + LEAF + LANES
                return 0, math.inf
            before = found
            if wraps:
                found = pass_leaf(region, points, first, bound, passed, found, True)
            else:
                found = pass_leaf(region, points, first, bound, passed, found, False)
            while last - first < LEAF and found > before and passed[found - 1] >= last:  # beyond a short leaf
                found -= 1
            if found > 2 * most + (0 if is_loose else LEAF):  # enough to draw the bound in
                found, furthest = keep_nearest(
                    scratch, _choose_among_passed(model, state, scratch, chooser, region, found, bound), most
                )
                bound, is_loose = min(bound, furthest), True
                for index in range(found):
                    passed[index] = passed[scratch.chosen[index]]
    return keep_nearest(scratch, _choose_among_passed(model, state, scratch, chooser, region, found, bound), most)


@helper
def choose_nearest(model: Model, state: State, scratch: ThreadScratch, filter_index: int, region: Region) -> int:
    """It first looks only a little further than the last observers had to. That changes the time, not the result."""
    shared, chooser = scratch.query_cache[0], model.filters[filter_index]
    most = math.floor(value(model.code, scratch.registers, chooser.nearest) + 0.5)
    usual = shared.guesses[filter_index % GUESSES]
    shared.search, count, furthest = NONE, 0, math.inf
    for bound in (min(_GUESS * usual, region.within_squared), region.within_squared):
        if count < most:
            count, furthest = _search(model, state, scratch, chooser, region, most, bound)
        if bound == region.within_squared:
            break
    shared.guesses[filter_index % GUESSES] = 0.7 * min(usual, 4.0 * furthest) + 0.3 * furthest
    for lane in range(LANES):
        scratch.chosen[count + lane] = 0
    return count
