"""Which of a k-d tree's boxes and points may be in a region."""

import math

from sgsandbox.engine.model import WRAP
from sgsandbox.engine.stages.perception import SLACK
from sgsandbox.engine.stages.regions import Region
from sgsandbox.engine.stages.space import shortest
from sgsandbox.engine.stages.tree_building import HALF_SIDES, LEAF
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    Lanes,
    append_lanes,
    filled,
    greater,
    lesser,
    load_lanes,
)
from sgsandbox.kernels.vectors import Vec, dot, length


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
def is_out_of_sight(region: Region, boxes: Table, least: float) -> bool:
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
def gaps_to(region: Region, boxes: Table, row: int, wraps: bool) -> Lanes:
    """For each child, no more than the squared distance of any of its points."""
    x, y = _gaps_along(region, boxes, row, 0, wraps), _gaps_along(region, boxes, row, 1, wraps)
    z = _gaps_along(region, boxes, row, 2, wraps)
    return (x * x + y * y + z * z) * filled(1.0 - SLACK)


@inlined
def pass_leaf(region: Region, points: Table, first: int, bound: float, passed: Table, found: int, wraps: bool) -> int:
    """Appends those of a whole leaf's points that may be within the squared bound."""
    for part in range(LEAF // LANES):
        at = first + part * LANES
        x, y = _apart(region, 0, load_lanes(points, 0, at), wraps), _apart(region, 1, load_lanes(points, 1, at), wraps)
        z = _apart(region, 2, load_lanes(points, 2, at), wraps)
        found = append_lanes(passed, found, at, x * x + y * y + z * z <= filled(bound))
    return found


@inlined
def reaches_an_edge(space: Record, position: Vec, bound: float) -> bool:
    reach, reaches = math.sqrt(abs(bound)) + SLACK * (space.period[0] + space.period[1] + space.period[2]), False
    for axis in range(3):
        reaches |= min(position[axis] - space.low[axis], space.high[axis] - position[axis]) <= reach
    return bool(reaches & (space.edge == WRAP))
