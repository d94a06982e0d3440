"""Finding the nearest so many neighbours in a k-d tree."""

import math

import numpy as np

from sgsandbox.engine.model import NONE, WRAP, Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.pair_formulas import keep_where
from sgsandbox.engine.stages.perception import SLACK
from sgsandbox.engine.stages.regions import Region, choose_in_region, store_neighbours
from sgsandbox.engine.stages.sifting import offsets_to
from sgsandbox.engine.stages.space import shortest
from sgsandbox.engine.stages.tree_building import LEAF, boxes_of
from sgsandbox.engine.state import SQUARED, State, ThreadScratch
from sgsandbox.kernels.intrinsics import prefetch
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.lanes import LANES, gather_lanes, load_lanes
from sgsandbox.kernels.vectors import Vec, dot, length

_GUESS = 2.0  # times the squared distance that the last observer needed, which mostly holds enough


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
def _gap(region: Region, box: Table, axis: int) -> float:
    apart = abs(box[axis] - region.position[axis])
    around = region.period[axis] - apart
    gap: float = (around if around < apart else apart) - box[3 + axis]
    return gap if gap > 0.0 else 0.0


@inlined
def _least_squared(region: Region, box: Table) -> float:
    """No more than the squared distance of any thing in the box that is in the region. Infinite if none can be."""
    gap = _gap(region, box, 0), _gap(region, box, 1), _gap(region, box, 2)
    least = dot(gap, gap) * (1.0 - SLACK)
    if region.beyond_squared <= 0.0 and region.cosine <= -1.0:
        return least
    middle = _offset_to(region, box)
    corner = abs(middle[0]) + box[3], abs(middle[1]) + box[4], abs(middle[2]) + box[5]
    is_too_near = dot(corner, corner) * (1.0 + SLACK) < region.beyond_squared
    is_unseen = region.cosine > -1.0 and least > region.near_squared and _is_outside_cone(region, middle, box)
    return math.inf if is_too_near or is_unseen else least


@inlined
def _is_further(rows: Table, squared: float, point: float, other_squared: float, other_point: float) -> bool:
    """Of two equally near things, the one with the higher id counts as further."""
    if squared == other_squared:
        return bool(rows[int(point)] > rows[int(other_point)])
    return squared > other_squared


@inlined
def offer(rows: Table, heap: Table, size: int, most: int, squared: float, point: float) -> int:
    """Keeps the nearest so many in a heap of squared distances and rows, the furthest first. Returns its size."""
    at = size if size < most else 0
    if size < most:
        size += 1
        while at and _is_further(rows, squared, point, heap[0, (at - 1) >> 1], heap[1, (at - 1) >> 1]):
            heap[0, at], heap[1, at], at = heap[0, (at - 1) >> 1], heap[1, (at - 1) >> 1], (at - 1) >> 1
    elif _is_further(rows, squared, point, heap[0, 0], heap[1, 0]):
        return size
    else:
        while 2 * at + 1 < size:
            child = 2 * at + 1
            if child + 1 < size:
                child += _is_further(rows, heap[0, child + 1], heap[1, child + 1], heap[0, child], heap[1, child])
            if _is_further(rows, squared, point, heap[0, child], heap[1, child]):
                break
            heap[0, at], heap[1, at], at = heap[0, child], heap[1, child], child
    heap[0, at], heap[1, at] = squared, point
    return size


@helper
def _search(
    model: Model, state: State, scratch: ThreadScratch, chooser: Record, region: Region, most: int, bound: float
) -> int:
    """Fills the heap from within the squared bound, and returns its size. Nodes are visited nearest first."""
    tree, points, pending, heap = state.trees[chooser.tree], state.tree_points, scratch.pending, scratch.terms
    size, waiting, wraps = 0, tree.segments + 1, model.space[0].edge == WRAP
    for index in range(tree.segments + 1):  # the largest segment of blocks is taken first
        segment = tree.segments - index
        pending[index, 0], pending[index, 1], pending[index, 2] = tree.starts[segment], tree.starts[segment + 1], 0.0
    while waiting:
        waiting -= 1
        first, last, least = int(pending[waiting, 0]), int(pending[waiting, 1]), pending[waiting, 2]
        while last - first > LEAF and least <= bound:
            middle = (first + last) >> 1
            boxes = state.tree_boxes[boxes_of(middle)]
            lower, upper = _least_squared(region, boxes[0]), _least_squared(region, boxes[1])
            # The next observer mostly goes the same way, so with these branches the CPU can run ahead.
            if upper > bound:
                last, least = middle, lower
            elif lower > bound:
                first, least = middle, upper
            else:
                pending[waiting, 0], pending[waiting, 1] = (middle, last) if lower <= upper else (first, middle)
                first, last = (first, middle) if lower <= upper else (middle, last)
                pending[waiting, 2], least = max(lower, upper), min(lower, upper)
                waiting += 1
        if least > bound:
            continue
        for at in range(first, last, LANES):
            x, y, z = load_lanes(points, 0, at), load_lanes(points, 1, at), load_lanes(points, 2, at)
            store_neighbours(
                scratch.neighbours, at - first, offsets_to(region, x, y, z, wraps), load_lanes(points, 3, at)
            )
        count = choose_in_region(region, scratch, last - first, bound)
        if chooser.where[0] < chooser.where[1]:
            count = keep_where(model, state, scratch, chooser.where, count)
        if size + count + LANES > heap.shape[1]:
            scratch.cache[0].wanted = 2 * (size + count)
            return 0
        for index in scratch.chosen[:count]:
            row = int(points[3, first + index])
            prefetch(state.actor_of_row, row)  # in case the query reads its velocity
            if first >= tree.starts[tree.segments] or state.things[row].alive:  # gone blocks stay in their segment
                size = offer(points[3], heap, size, most, scratch.neighbours[SQUARED, index], float(first + index))
        bound = heap[0, 0] if size == most else bound
    return size


@helper
def choose_nearest(model: Model, state: State, scratch: ThreadScratch, chooser: Record, region: Region) -> int:
    """It first looks only a little further than the last observer had to. That changes the time, not the result."""
    shared, points, heap, chosen = scratch.query_cache[0], state.tree_points, scratch.terms, scratch.chosen
    most, size = math.floor(value(model.code, scratch.registers, chooser.nearest) + 0.5), 0
    for bound in (min(_GUESS * shared.guess, region.within_squared), region.within_squared):
        if size < most:
            size = _search(model, state, scratch, chooser, region, most, bound)
        if bound == region.within_squared:
            break
    shared.search, shared.guess = NONE, heap[0, 0] if 0 < size == most else math.inf
    for index in range(size + LANES - 1 & -LANES):
        chosen[index] = np.uint32(heap[1, min(index, size - 1)])
    for at in range(0, size, LANES):
        x, y, z = (
            gather_lanes(points, 0, chosen, at),
            gather_lanes(points, 1, chosen, at),
            gather_lanes(points, 2, chosen, at),
        )
        store_neighbours(scratch.neighbours, at, offsets_to(region, x, y, z, True), gather_lanes(points, 3, chosen, at))
    for index in range(size + LANES):
        chosen[index] = min(index, size)
    return size
