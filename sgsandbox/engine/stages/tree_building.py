"""Keeping the k-d trees in which queries find the nearest so many. No cell size of a grid would suit all densities.

Actors are sorted anew in each step. Resting blocks are sorted when they come, into segments that merge as they grow.
"""

from sgsandbox.engine.model import Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.vectors import NO_BOX, highest, load, lowest

LEAF = 32  # the most points of a node that is not halved. So the middles of any two nodes are at least 16 apart.


@inlined
def boxes_of(middle: int) -> int:
    """The row of `tree_boxes` of the node that is halved at this point."""
    return middle >> 4


@inlined
def _partition(points: Table, first: int, last: int, axis: int, limit: float, takes_equal: bool) -> int:
    """Puts the points below the limit first, and returns where they end. It swaps every point, to need no branch."""
    end = first
    for index in range(first, last):
        is_below = points[axis, index] <= limit if takes_equal else points[axis, index] < limit
        for column in range(4):
            points[column, end], points[column, index] = points[column, index], points[column, end]
        end += is_below
    return end


@helper
def _split(points: Table, first: int, last: int, middle: int, axis: int) -> None:
    """Quickselect: no point before `middle` lies further along the axis than one from there on."""
    while first < middle < last:
        one, other, third = (
            points[axis, (first + middle) >> 1],
            points[axis, middle],
            points[axis, (middle + last) >> 1],
        )
        pivot = max(min(one, other), min(max(one, other), third))
        end = _partition(points, first, last, axis, pivot, False)
        if end == first:  # none is below the pivot, so those at it are taken
            end = _partition(points, first, last, axis, pivot, True)
            if middle <= end:
                return
        first, last = (end, last) if end <= middle else (first, end)


@helper
def _measure(points: Table, first: int, last: int, box: Table) -> int:
    """Writes the middle and the half sides of the box around the points, and returns its longest axis."""
    low, high = NO_BOX
    for index in range(first, last):
        point = points[0, index], points[1, index], points[2, index]
        low, high = lowest(low, point), highest(high, point)
    for axis in range(3):
        box[axis] = 0.5 * (low[axis] + high[axis])
        box[3 + axis] = 0.5 * (high[axis] - low[axis]) + 1e-15 * (abs(low[axis]) + abs(high[axis]))  # for rounding
    return 0 if box[3] >= max(box[4], box[5]) else 1 if box[4] >= box[5] else 2


@helper
def _sort_segment(state: State, pending: Table, first: int, last: int) -> None:
    points, count = state.tree_points, int(last - first > LEAF)
    if count:
        pending[0, 0], pending[0, 1] = first, last
        pending[0, 2] = _measure(points, first, last, state.tree_boxes[boxes_of((first + last) // 2), 0])
    while count:
        count -= 1
        first, last, axis = int(pending[count, 0]), int(pending[count, 1]), int(pending[count, 2])
        middle = (first + last) // 2
        _split(points, first, last, middle, axis)
        for half in range(2):
            start, end = (middle, last) if half else (first, middle)
            longest = _measure(points, start, end, state.tree_boxes[boxes_of(middle), half])
            if end - start > LEAF:
                pending[count, 0], pending[count, 1], pending[count, 2] = start, end, longest
                count += 1


@inlined
def _append(model: Model, state: State, members: Table, row: int, are_actors: bool, end: int) -> int:
    thing = state.things[row]
    if not (thing.alive and members[thing.template] and model.templates[thing.template].is_actor == are_actors):
        return end
    points = state.tree_points
    points[0, end], points[1, end], points[2, end] = wrapped(model.space[0], load(thing.position))
    points[3, end] = row
    return end + 1


@helper
def _update_tree(model: Model, state: State, pending: Table, tree: Record, members: Table) -> None:
    header, starts = state.header[0], tree.starts
    end = starts[tree.segments]
    for index in range(header.indexed_actors):  # it may have become a resting block
        end = _append(model, state, members, as_int64(state.indexed_actors[index]), False, end)
    for row in range(header.indexed_rows, header.rows):
        end = _append(model, state, members, row, False, end)
    if end > starts[tree.segments]:
        last = tree.segments
        while last and 2 * (end - starts[last]) > starts[last] - starts[last - 1]:
            last -= 1
        _sort_segment(state, pending, starts[last], end)
        tree.segments, starts[last + 1] = last + 1, end
    for index in range(header.actors):
        end = _append(model, state, members, state.actors[index].row, True, end)
    starts[tree.segments + 1] = end
    _sort_segment(state, pending, starts[tree.segments], end)


@helper
def _order_as_in_first_tree(model: Model, state: State, order: Table) -> None:
    """Neighbours are then handled one after another, and find the same nodes in the CPU's cache."""
    tree, count = state.trees[0], 0
    for index in range(tree.starts[tree.segments], tree.starts[tree.segments + 1]):
        order[count], count = state.actor_of_row[int(state.tree_points[3, index])], count + 1
    for index in range(state.header[0].actors):
        if not model.tree_members[0, state.things[state.actors[index].row].template]:
            order[count], count = index, count + 1


@kernel
def update_trees(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch) -> bool:
    """Also notes each actor under its row. Returns False, with nothing changed, if a tree might outgrow its room."""
    header = state.header[0]
    for index in range(len(state.trees)):
        tree = state.trees[index]
        wanted = tree.starts[tree.segments] - tree.starts[0]
        for template in range(len(state.population)):
            wanted += state.population[template] * model.tree_members[index, template]
        if wanted >= tree.capacity:
            return False
    for index in range(len(state.trees)):
        _update_tree(model, state, scratch.pending, state.trees[index], model.tree_members[index])
    for index in range(header.actors):
        row = state.indexed_actors[index] = state.actors[index].row
        state.actor_of_row[row] = index
    header.indexed_rows, header.indexed_actors = header.rows, header.actors
    if len(state.trees) and not len(buffers.owners):
        _order_as_in_first_tree(model, state, buffers.order)
    return True
