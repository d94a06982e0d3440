"""Keeping the k-d trees in which queries find the nearest so many. No cell size of a grid would suit all densities.

Actors are sorted anew in each step. Resting blocks are sorted when they come, into segments that merge as they grow.
Three halvings make one node, so that a search can test its eight children at once.
"""

import math

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import ACTOR_INDEX, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.lanes import LANES
from sgsandbox.kernels.selection import extremes, ranked
from sgsandbox.kernels.vectors import ORIGIN, load, store

LEAF_BITS = 5
LEAF = 1 << LEAF_BITS  # points
TOP = 9  # a level above every node's
HALF_SIDES = 3 * LANES  # a node's row of `tree_boxes` has the middles of its children along each axis, and then these


@inlined
def child_bits(level: int) -> int:
    """Each child of a node on this level has two to that power of points. Only a segment's last may have fewer."""
    return LEAF_BITS + 3 * level


@inlined
def level_of(size: int, above: int) -> int:
    """Of a node with so many points, more than a leaf has, that is below that level."""
    level = above - 1
    while size <= 1 << child_bits(level):
        level -= 1
    return level


@inlined
def boxes_of(first: int, level: int) -> int:
    """The row of `tree_boxes` of the node that begins at this point. It follows from where its second child begins."""
    return first + (1 << child_bits(level)) >> LEAF_BITS


@inlined
def _partition(points: Table, first: int, last: int, axis: int, limit: float, takes_equal: bool) -> None:
    """Puts the points below the limit first. It swaps every point, to need no branch."""
    end = first
    for index in range(first, last):
        is_below = points[axis, index] <= limit if takes_equal else points[axis, index] < limit
        for column in range(4):
            points[column, end], points[column, index] = points[column, index], points[column, end]
        end += is_below


@helper
def _split(points: Table, first: int, last: int, middle: int, axis: int, span: tuple[float, float]) -> None:
    """No point before `middle` then lies further along the axis than one from there on."""
    limit, within = ranked(points, axis, first, last, middle - first, span)
    _partition(points, first, last, axis, limit, True)
    if first + within > middle:  # several lie at the limit
        _partition(points, first, first + within, axis, limit, False)


@helper
def _measure(points: Table, first: int, last: int, boxes: Table, child: int) -> tuple[int, tuple[float, float]]:
    """Writes the box around the points, and returns its longest axis and the ends of that."""
    longest, span = 0, (math.inf, 0.0)
    for axis in range(3):
        low, high = extremes(points, axis, first, last)
        boxes[axis * LANES + child] = 0.5 * (low + high)
        boxes[HALF_SIDES + axis * LANES + child] = 0.5 * (high - low) + 1e-15 * (abs(low) + abs(high))  # for rounding
        longest, span = (axis, (low, high)) if high - low > span[1] - span[0] else (longest, span)
    return longest, span


@helper
def _sort_segment(state: State, pending: Table, start: int, end: int) -> None:
    """Halves the children of each node three times over. A piece that is not yet one child has its box overwritten."""
    points, count = state.tree_points, int(end - start > LEAF)
    pending[0, 0], pending[0, 1], pending[0, 2] = start, end, TOP
    while count:
        count -= 1
        first, last, level = int(pending[count, 0]), int(pending[count, 1]), int(pending[count, 2])
        child = first - start >> child_bits(level) & LANES - 1
        row = boxes_of(first - (child << child_bits(level)), level) if level < TOP else 0
        axis, span = _measure(points, first, last, state.tree_boxes[row], child)
        if last - first > LEAF:
            level = level_of(last - first, level + 1)
            middle = first + ((last - first - 1 >> child_bits(level) + 1) + 1 << child_bits(level))
            _split(points, first, last, middle, axis, span)
            pending[count, 0], pending[count, 1], pending[count, 2] = middle, last, level
            pending[count + 1, 0], pending[count + 1, 1], pending[count + 1, 2] = first, middle, level
            count += 2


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
        order[count], count = state.motions[int(state.tree_points[3, index]), ACTOR_INDEX], count + 1
    for index in range(state.header[0].actors):
        if not model.tree_members[0, state.things[state.actors[index].row].template]:
            order[count], count = index, count + 1


@helper
def _note_motions(state: State) -> None:
    header = state.header[0]
    for index in range(header.indexed_actors):
        store(state.motions[state.indexed_actors[index]], ORIGIN)  # it may have come to rest
    for index in range(header.actors):
        actor = state.actors[index]
        state.indexed_actors[index], state.motions[actor.row, ACTOR_INDEX] = actor.row, index
        store(state.motions[actor.row], load(actor.velocity))


@kernel
def update_trees(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch) -> int:
    """Also fills `motions`. Returns NONE, with nothing changed, if a tree might outgrow its room."""
    header = state.header[0]
    for index in range(len(state.trees)):
        tree = state.trees[index]
        wanted = tree.starts[tree.segments] - tree.starts[0]
        for template in range(len(state.population)):
            wanted += state.population[template] * model.tree_members[index, template]
        if wanted >= tree.capacity:
            return NONE
    for index in range(len(state.trees)):
        _update_tree(model, state, scratch.pending, state.trees[index], model.tree_members[index])
    _note_motions(state)
    header.indexed_rows, header.indexed_actors = header.rows, header.actors
    if len(state.trees) and not len(buffers.owners):
        _order_as_in_first_tree(model, state, buffers.order)
    return 0
