"""Choosing the neighbours of a query: all that pass its filter, or the nearest so many of those."""

import math
from typing import NamedTuple

import numpy as np

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import gather
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.pair_formulas import keep_where
from sgsandbox.engine.stages.perception import SLACK, candidate_offset, cone_of, is_in_cone
from sgsandbox.engine.stages.space import shortest, wrapped
from sgsandbox.engine.stages.tree_building import LEAF, boxes_of
from sgsandbox.engine.state import NEIGHBOUR_ROW, ROW, SQUARED, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.vectors import Vec, dot, length, load

_FARTHEST_REACH = 1e10  # beyond every thing, and yet a number of cells that fits an integer


class Region(NamedTuple):
    """Where an observer's chosen neighbours can be."""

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
def _reach(model: Model, registers: Table, start: int) -> float:
    return min(value(model.code, registers, start), _FARTHEST_REACH) * (1.0 + SLACK)


@inlined
def _region(model: Model, state: State, registers: Table, chooser: Record, actor: Record) -> Region:
    space, velocity = model.space[0], load(actor.velocity)
    within, cosine = _reach(model, registers, chooser.within), value(model.code, registers, chooser.cosine)
    return Region(
        actor.row,
        wrapped(space, load(state.things[actor.row].position)),
        velocity,
        load(space.period),
        within,
        _squared(within),
        _squared(_reach(model, registers, chooser.beyond)),
        _squared(_reach(model, registers, chooser.near)),
        cosine,
        cone_of(cosine, velocity),
    )


@inlined
def _contains(region: Region, offset: Vec, squared: float) -> bool:
    is_seen = (squared <= region.near_squared) | is_in_cone(offset, squared, region.velocity, region.cone)
    return is_seen & (squared <= region.within_squared) & (squared > region.beyond_squared)


@inlined
def _store(neighbours: Table, index: int, offset: Vec, squared: float, row: float) -> None:
    at = np.uint64(index)
    neighbours[0, at], neighbours[1, at], neighbours[2, at] = offset
    neighbours[SQUARED, at], neighbours[NEIGHBOUR_ROW, at] = squared, row


@inlined
def _measure_candidates(region: Region, candidates: Table, first: int, squares: Table, wraps: bool) -> None:
    for index in range(len(squares)):
        offset = candidate_offset(candidates, np.uint64(first + index), region.position, region.period, wraps)
        squares[index] = dot(offset, offset)


@helper
def _pack_candidates(region: Region, scratch: ThreadScratch, radius: float) -> int:
    """Copies the gathered candidates that are within the radius to `neighbours`, and returns how many they are."""
    cache, candidates, passed = scratch.cache[0], scratch.candidates, scratch.chosen
    squares = scratch.terms[0, : cache.last - cache.first]
    if cache.wraps:
        _measure_candidates(region, candidates, cache.first, squares, True)
    else:
        _measure_candidates(region, candidates, cache.first, squares, False)
    count = 0
    for index in range(len(squares)):  # with no branch, since none could be predicted
        passed[np.uint64(count)] = index
        count += squares[index] <= radius * radius
    found = 0
    for index in range(count):
        at = np.uint64(cache.first + passed[index])
        offset = candidate_offset(candidates, at, region.position, region.period, True)
        _store(scratch.neighbours, found, offset, dot(offset, offset), candidates[ROW, at])
        found += candidates[ROW, at] != region.row
    return found


@helper
def _choose_in_range(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, chooser: Record, region: Region
) -> int:
    """The first query of a search packs the neighbours for all its others too."""
    shared, neighbours = scratch.query_cache[0], scratch.neighbours
    if shared.search != chooser.search or shared.radius < region.within:
        radius = max(region.within, _reach(model, scratch.registers, model.searches[chooser.search].far), 0.0)
        gather(model, state, buffers, scratch, chooser.search, region.position, radius * (1.0 + SLACK))
        shared.search, shared.radius, shared.found = chooser.search, radius, _pack_candidates(region, scratch, radius)
    count = 0
    for index in range(shared.found):
        offset = neighbours[0, index], neighbours[1, index], neighbours[2, index]
        scratch.chosen[np.uint64(count)] = index
        count += _contains(region, offset, neighbours[SQUARED, index])
    return keep_where(model, state, scratch, chooser.where, count) if chooser.where[0] < chooser.where[1] else count


@inlined
def _offset_to(region: Region, point: Table) -> Vec:
    x, y, z = point[0] - region.position[0], point[1] - region.position[1], point[2] - region.position[2]
    return shortest(x, region.period[0]), shortest(y, region.period[1]), shortest(z, region.period[2])


@helper
def _is_outside_cone(region: Region, middle: Vec, box: Table) -> bool:
    """Judged by the ball around the box. One that may reach round a wrapping world could lie in any direction."""
    distance, radius, speed = length(middle), length((box[3], box[4], box[5])), length(region.velocity)
    for axis in range(3):
        if abs(middle[axis]) + box[3 + axis] >= 0.5 * region.period[axis]:
            return False
    if distance <= radius or speed == 0.0:
        return False
    sine = radius / distance
    cosine = math.sqrt(1.0 - sine * sine)
    widened = region.cosine * cosine - math.sqrt(max(1.0 - region.cosine * region.cosine, 0.0)) * sine
    return bool(region.cosine > -cosine and dot(middle, region.velocity) < (widened - 1e-4) * distance * speed)


@inlined
def _least_squared(region: Region, box: Table) -> float:
    """No more than the squared distance of any thing in the box that is in the region. Infinite if none can be."""
    middle = _offset_to(region, box)
    gap = max(abs(middle[0]) - box[3], 0.0), max(abs(middle[1]) - box[4], 0.0), max(abs(middle[2]) - box[5], 0.0)
    corner = abs(middle[0]) + box[3], abs(middle[1]) + box[4], abs(middle[2]) + box[5]
    least = dot(gap, gap) * (1.0 - SLACK)
    is_too_near = dot(corner, corner) * (1.0 + SLACK) < region.beyond_squared
    is_unseen = region.cosine > -1.0 and least > region.near_squared and _is_outside_cone(region, middle, box)
    return math.inf if is_too_near or is_unseen else least


@inlined
def _is_further(points: Table, squared: float, point: float, other_squared: float, other_point: float) -> bool:
    """Of two equally near things, the one with the higher id counts as further."""
    return bool(
        squared > other_squared or (squared == other_squared and points[int(point), 3] > points[int(other_point), 3])
    )


@inlined
def _offer(points: Table, heap: Table, size: int, most: int, squared: float, point: float) -> int:
    """Keeps the nearest so many in a heap of squared distances and points, the furthest first. Returns its size."""
    at = size if size < most else 0
    if size < most:
        size += 1
        while at and _is_further(points, squared, point, heap[0, (at - 1) >> 1], heap[1, (at - 1) >> 1]):
            heap[0, at], heap[1, at], at = heap[0, (at - 1) >> 1], heap[1, (at - 1) >> 1], (at - 1) >> 1
    elif _is_further(points, squared, point, heap[0, 0], heap[1, 0]):
        return size
    else:
        while 2 * at + 1 < size:
            child = 2 * at + 1
            if child + 1 < size:
                child += _is_further(points, heap[0, child + 1], heap[1, child + 1], heap[0, child], heap[1, child])
            if _is_further(points, squared, point, heap[0, child], heap[1, child]):
                break
            heap[0, at], heap[1, at], at = heap[0, child], heap[1, child], child
    heap[0, at], heap[1, at] = squared, point
    return size


@inlined
def _pack_leaf(state: State, scratch: ThreadScratch, region: Region, first: int, last: int, bound: float) -> int:
    """Chooses those of its points that are in the region and within the bound. Each keeps its index in the leaf."""
    count = 0
    for index in range(last - first):
        point = state.tree_points[np.uint64(first + index)]
        offset = _offset_to(region, point)
        squared = dot(offset, offset)
        _store(scratch.neighbours, index, offset, squared, point[3])
        scratch.chosen[np.uint64(count)] = index
        count += (squared <= bound) & (point[3] != region.row) & _contains(region, offset, squared)
    return count


@helper
def _choose_nearest(model: Model, state: State, scratch: ThreadScratch, chooser: Record, region: Region) -> int:
    """Visits the tree's nodes nearest first, and passes over those that lie beyond the furthest of a full heap."""
    tree, points, pending, heap = state.trees[chooser.tree], state.tree_points, scratch.pending, scratch.terms
    most = math.floor(value(model.code, scratch.registers, chooser.nearest) + 0.5)
    size, bound, waiting = 0, region.within_squared, tree.segments + 1 if most > 0 else 0
    for index in range(waiting):  # the largest segment of blocks is taken first
        segment = tree.segments - index
        pending[index, 0], pending[index, 1], pending[index, 2] = tree.starts[segment], tree.starts[segment + 1], 0.0
    while waiting:
        waiting -= 1
        first, last = int(pending[waiting, 0]), int(pending[waiting, 1])
        if pending[waiting, 2] > bound:
            continue
        if last - first > LEAF:
            middle = (first + last) // 2
            boxes = state.tree_boxes[boxes_of(middle)]
            lower, upper = _least_squared(region, boxes[0]), _least_squared(region, boxes[1])
            low, high = waiting + (lower <= upper), waiting + (lower > upper)
            pending[low, 0], pending[low, 1], pending[low, 2] = first, middle, lower
            pending[high, 0], pending[high, 1], pending[high, 2] = middle, last, upper
            waiting += 2
            continue
        count = _pack_leaf(state, scratch, region, first, last, bound)
        if chooser.where[0] < chooser.where[1]:
            count = keep_where(model, state, scratch, chooser.where, count)
        if size + count > heap.shape[1]:
            scratch.cache[0].wanted = 2 * (size + count)
            return 0
        for index in scratch.chosen[:count]:
            # Blocks that are gone stay in their segment.
            if first >= tree.starts[tree.segments] or state.things[int(points[first + index, 3])].alive:
                size = _offer(points, heap, size, most, scratch.neighbours[SQUARED, index], float(first + index))
        bound = heap[0, 0] if size == most else bound
    for index in range(size):
        point = points[int(heap[1, index])]
        _store(scratch.neighbours, index, _offset_to(region, point), heap[0, index], point[3])
        scratch.chosen[index] = index
    scratch.query_cache[0].search = NONE
    return size


@helper
def choose(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, filter_index: int, actor: Record
) -> int:
    """Makes `scratch.chosen` name the filter's things among `scratch.neighbours`, and returns how many they are."""
    shared, chooser = scratch.query_cache[0], model.filters[filter_index]
    if shared.filter != filter_index:
        region = _region(model, state, scratch.registers, chooser, actor)
        if chooser.tree == NONE:
            shared.chosen = _choose_in_range(model, state, buffers, scratch, chooser, region)
        else:
            shared.chosen = _choose_nearest(model, state, scratch, chooser, region)
        shared.filter = filter_index
    return int(shared.chosen)
