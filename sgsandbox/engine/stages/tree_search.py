"""Finding the nearest so many neighbours in a k-d tree."""

import math

from sgsandbox.engine.model import NONE, WRAP, Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.nearest_few import keep_nearest
from sgsandbox.engine.stages.pair_formulas import keep_where
from sgsandbox.engine.stages.perception import SLACK
from sgsandbox.engine.stages.regions import Region, choose_in_region, store_neighbours
from sgsandbox.engine.stages.sifting import offsets_to
from sgsandbox.engine.stages.space import shortest
from sgsandbox.engine.stages.tree_building import HALF_SIDES, LEAF, TOP, boxes_of, child_bits, level_of
from sgsandbox.engine.state import GUESSES, NEIGHBOUR_ROW, State, ThreadScratch
from sgsandbox.kernels.intrinsics import prefetch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    Lanes,
    append_lanes,
    filled,
    gather_lanes,
    greater,
    largest_lane,
    leading,
    lesser,
    load_lanes,
    select,
    store_lanes,
)
from sgsandbox.kernels.vectors import Vec, dot, length

_GUESS = 1.6  # times the squared distance that the last observers needed, which mostly holds enough
_LEVEL_BIT = 27  # a waiting child is its parent's level, and below that its number among its like in the segment


@helper
def _is_outside_cone(region: Region, middle: Vec, half: Vec) -> bool:
    """Judged by the ball around the box. One that may reach round a wrapping world could lie in any direction."""
    distance, radius, speed = length(middle), length(half), length(region.velocity)
    for axis in range(3):
        if abs(middle[axis]) + half[axis] >= 0.5 * region.period[axis]:
            return False
    if distance <= radius or speed == 0.0:
        return False
    sine = radius / distance
    cosine = math.sqrt(1.0 - sine * sine)
    widened = region.cosine * cosine - math.sqrt(max(1.0 - region.cosine * region.cosine, 0.0)) * sine
    return bool(region.cosine > -cosine and dot(middle, region.velocity) < (widened - 1e-4) * distance * speed)


@helper
def _is_out_of_sight(region: Region, boxes: Table, least: float) -> bool:
    """Whether all in the first of these boxes are too near, or outside the cone."""
    x, y, z = boxes[0] - region.position[0], boxes[LANES] - region.position[1], boxes[2 * LANES] - region.position[2]
    middle = shortest(x, region.period[0]), shortest(y, region.period[1]), shortest(z, region.period[2])
    half = boxes[HALF_SIDES], boxes[HALF_SIDES + LANES], boxes[HALF_SIDES + 2 * LANES]
    corner = abs(middle[0]) + half[0], abs(middle[1]) + half[1], abs(middle[2]) + half[2]
    if dot(corner, corner) * (1.0 + SLACK) < region.beyond_squared:
        return True
    return region.cosine > -1.0 and least > region.near_squared and _is_outside_cone(region, middle, half)


@inlined
def _apart(region: Region, axis: int, coordinates: Lanes, wraps: bool) -> Lanes:
    direct = abs(coordinates - filled(region.position[axis]))
    return lesser(direct, filled(region.period[axis]) - direct) if wraps else direct


@inlined
def _gaps_along(region: Region, boxes: Table, row: int, axis: int, wraps: bool) -> Lanes:
    apart = _apart(region, axis, load_lanes(boxes, row, axis * LANES), wraps)
    return greater(apart - load_lanes(boxes, row, HALF_SIDES + axis * LANES), filled(0.0))


@inlined
def _gaps(region: Region, boxes: Table, row: int, wraps: bool) -> Lanes:
    """For each child, no more than the squared distance of any of its points."""
    x, y = _gaps_along(region, boxes, row, 0, wraps), _gaps_along(region, boxes, row, 1, wraps)
    z = _gaps_along(region, boxes, row, 2, wraps)
    return (x * x + y * y + z * z) * filled(1.0 - SLACK)


@inlined
def _pass_leaf(region: Region, points: Table, first: int, bound: float, passed: Table, found: int, wraps: bool) -> int:
    """Appends those of a whole leaf's points that may be within the squared bound."""
    for part in range(LEAF // LANES):
        at = first + part * LANES
        x, y = _apart(region, 0, load_lanes(points, 0, at), wraps), _apart(region, 1, load_lanes(points, 1, at), wraps)
        z = _apart(region, 2, load_lanes(points, 2, at), wraps)
        found = append_lanes(passed, found, at, x * x + y * y + z * z <= filled(bound))
    return found


@inlined
def _reaches_an_edge(space: Record, position: Vec, bound: float) -> bool:
    reach, reaches = math.sqrt(abs(bound)) + SLACK * (space.period[0] + space.period[1] + space.period[2]), False
    for axis in range(3):
        reaches |= min(position[axis] - space.low[axis], space.high[axis] - position[axis]) <= reach
    return bool(reaches & (space.edge == WRAP))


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
    points, wraps = state.tree_points, _reaches_an_edge(model.space[0], region.position, bound)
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
                if _is_out_of_sight(region, boxes[parent, child:], least):
                    continue
            if last - first > LEAF:
                level = level_of(last - first, above)
                row, eldest = boxes_of(first, level), level << _LEVEL_BIT | first - start >> child_bits(level)
                gaps = _gaps(region, boxes, row, True) if wraps else _gaps(region, boxes, row, False)
                gaps = select(leading((last - first - 1 >> child_bits(level)) + 1), gaps, filled(math.inf))
                store_lanes(scratch.gaps, level, 0, gaps)
                count = _push(waiting, count, eldest, gaps, bound, is_loose)
                continue
            if found + LEAF + LANES > scratch.neighbours.shape[1]:
                scratch.cache[0].wanted = found + LEAF + LANES
                return 0, math.inf
            before = found
            if wraps:
                found = _pass_leaf(region, points, first, bound, passed, found, True)
            else:
                found = _pass_leaf(region, points, first, bound, passed, found, False)
            while last - first < LEAF and found > before and passed[found - 1] >= last:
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
    most, usual = (
        math.floor(value(model.code, scratch.registers, chooser.nearest) + 0.5),
        shared.guesses[filter_index % GUESSES],
    )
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
