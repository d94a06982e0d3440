"""The point of a figure that is nearest to a position, exactly."""

import numpy as np

from sgsandbox.arithmetic import clamp
from sgsandbox.kernels.intrinsics import prefetch
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.lanes import LANES, Lanes, filled, load_lanes, root, select, store_lanes
from sgsandbox.kernels.vectors import Vec, cross, dot, load, minus, plus, times
from sgsandbox.spatial.bounding_trees import AXIS, CENTER, HALF_HEIGHT, NODE_ROWS, NOWHERE, RADIUS

_SLACK = 1e-6


@inlined
def _on_cell(cell: Table, is_line: bool, position: Vec) -> tuple[Vec, int]:
    """The nearest point, and the part that it lies on, as `Figure.normals` numbers them."""
    corners = load(cell[0]), load(cell[1]), load(cell[2])
    normal = cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]))
    nearest, part, least, has_area = position, 0, np.inf, dot(normal, normal) > 0.0
    for side in range(1 if is_line else 3):
        start, end = load(cell[side]), load(cell[(side + 1) % 3])
        along, offset = minus(end, start), minus(position, start)
        if not has_area or dot(cross(along, offset), normal) < 0.0:
            share = clamp(dot(offset, along) / max(dot(along, along), 1e-300), 0.0, 1.0)
            point = end if share == 1.0 else plus(start, times(along, share))
            squared = dot(minus(position, point), minus(position, point))
            if squared < least:
                nearest, least = point, squared
                part = 1 + side if share == 0.0 else 1 + (side + 1) % 3 if share == 1.0 else 4 + side
    if part == 0:
        nearest = minus(position, times(normal, dot(minus(position, corners[0]), normal) / dot(normal, normal)))
    return nearest, part


@inlined
def _positive(lanes: Lanes) -> Lanes:
    return select(filled(0.0) < lanes, lanes, filled(0.0))


@inlined
def _measure_children(nodes: Table, row: int, position: Vec, measures: Table) -> None:
    """Writes for each child the least squared distance of anything in it, and a guess at the true one."""
    x = filled(position[0]) - load_lanes(nodes, row + CENTER, 0)
    y = filled(position[1]) - load_lanes(nodes, row + CENTER + 1, 0)
    z = filled(position[2]) - load_lanes(nodes, row + CENTER + 2, 0)
    height = x * load_lanes(nodes, row + AXIS, 0) + y * load_lanes(nodes, row + AXIS + 1, 0)
    height = abs(height + z * load_lanes(nodes, row + AXIS + 2, 0))
    squared = x * x + y * y + z * z
    above = _positive(height - load_lanes(nodes, row + HALF_HEIGHT, 0))
    beside = _positive(root(_positive(squared - height * height)) - load_lanes(nodes, row + RADIUS, 0))
    store_lanes(measures, 0, 0, (above * above + beside * beside) * filled(1.0 - _SLACK * _SLACK))
    store_lanes(measures, 1, 0, squared)


@helper
def nearest_point(
    form: Record, nodes: Table, cells: Table, pending: Table, measures: Table, position: Vec
) -> tuple[Vec, int, int]:
    """And its cell and part. Of equally near cells the first counts, so the order of the search changes nothing."""
    nearest, best_cell, best_part, least = position, 0, 0, NOWHERE
    level = index = waiting = 0
    while True:
        following = -1
        if level == form.depth:
            cell = form.first_cell + index
            point, part = _on_cell(cells[cell], form.is_line != 0, position)
            squared = dot(minus(position, point), minus(position, point))
            if squared < least or (squared == least and cell < best_cell):
                nearest, best_cell, best_part, least = point, cell, part, squared
        else:
            if level + 1 == form.depth:  # a large mesh is not in the cache, so its cells are fetched meanwhile
                for child in range(LANES):
                    prefetch(cells[min(form.first_cell + index * LANES + child, len(cells) - 1), 1], 1)
            _measure_children(nodes, (form.levels[level] + index) * NODE_ROWS, position, measures)
            following = 0
            for child in range(1, LANES):
                following = child if measures[1, child] < measures[1, following] else following
            for child in range(LANES):
                top = pending[waiting]
                top[0], top[1], top[2] = level + 1, index * LANES + child, measures[0, child]
                waiting += (measures[0, child] <= least) & (child != following)
            following = following if measures[0, following] <= least else -1
        if following >= 0:
            level, index = level + 1, index * LANES + following
            continue
        while waiting and pending[waiting - 1, 2] > least:
            waiting -= 1
        if not waiting:
            return nearest, best_cell, best_part
        waiting -= 1
        level, index = int(pending[waiting, 0]), int(pending[waiting, 1])
