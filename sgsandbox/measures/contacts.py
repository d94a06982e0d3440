"""Kernels that find where convex solids reach, touch and overlap."""

import math
from typing import NamedTuple

from sgsandbox.kernels.jit import Table, helper, kernel
from sgsandbox.kernels.vectors import Vec, dot, length, load, minus, plus, times

CUBE, SPHERE, CYLINDER, CONE, HULL = range(5)
_APPROACHES = 64  # after which two solids that no plane was found to part count as touching
_MOST_VISITS = 30_000_000  # to boxes, for one volume; only a dense clump needs that many
_LEAST_SAMPLES = 64


class Bodies(NamedTuple):
    """Placed solids, and their outlines at size 1."""

    center: Table  # (n, 3)
    turn: Table  # (n, 3, 3), whose rows are its own axes
    size: Table  # (n, 3)
    outline: Table  # (n,)
    kinds: Table  # (outlines,)
    spans: Table  # (outlines + 1, 2): its first corner and its first plane
    corners: Table  # (c, 3)
    planes: Table  # (p, 4): inside, normal · point + offset <= 0


class Tree(NamedTuple):
    """Boxes in a binary heap: node k holds 2k and 2k + 1, and solid i is node i + len(low) / 2."""

    low: Table  # (nodes, 3)
    high: Table


@helper
def _half(value: float) -> float:
    return 0.5 if value > 0 else -0.5 if value < 0 else 0.0


@helper
def _outermost_at_size_one(bodies: Bodies, outline: int, way: Vec) -> Vec:
    kind = bodies.kinds[outline]
    if kind == CUBE:
        return _half(way[0]), _half(way[1]), _half(way[2])
    if kind == SPHERE:
        return times(way, 0.5 / max(length(way), 1e-300))
    if kind == HULL:
        best = bodies.spans[outline, 0]
        for corner in range(best + 1, bodies.spans[outline + 1, 0]):
            if dot(load(bodies.corners[corner]), way) > dot(load(bodies.corners[best]), way):
                best = corner
        return load(bodies.corners[best])
    across = math.sqrt(way[0] * way[0] + way[1] * way[1])
    x, y, _ = times(way, 0.5 / max(across, 1e-300))
    if kind == CYLINDER:
        return x, y, _half(way[2])
    return (0.0, 0.0, 0.5) if 2 * way[2] > across else (x, y, -0.5)


@helper
def _turned_into(bodies: Bodies, solid: int, vector: Vec) -> Vec:
    turn = bodies.turn[solid]
    return dot(load(turn[0]), vector), dot(load(turn[1]), vector), dot(load(turn[2]), vector)


@helper
def _placed(bodies: Bodies, solid: int, point: Vec) -> Vec:
    placed = load(bodies.center[solid])
    for axis in range(3):
        placed = plus(placed, times(load(bodies.turn[solid, axis]), point[axis] * bodies.size[solid, axis]))
    return placed


@helper
def _outermost(bodies: Bodies, solid: int, way: Vec) -> Vec:
    (x, y, z), size = _turned_into(bodies, solid, way), bodies.size[solid]
    own_way = (x * size[0], y * size[1], z * size[2])
    return _placed(bodies, solid, _outermost_at_size_one(bodies, bodies.outline[solid], own_way))


@helper
def _holds_at_size_one(bodies: Bodies, outline: int, point: Vec) -> bool:
    kind, (x, y, z) = bodies.kinds[outline], point
    if kind == HULL:
        for plane in range(bodies.spans[outline, 1], bodies.spans[outline + 1, 1]):
            if not dot(load(bodies.planes[plane]), point) + bodies.planes[plane, 3] <= 0:
                return False
        return True
    if kind == SPHERE:
        return length(point) <= 0.5
    across = max(abs(x), abs(y)) if kind == CUBE else math.sqrt(x * x + y * y)
    return abs(z) <= 0.5 and across <= (0.25 - z / 2 if kind == CONE else 0.5)


@helper
def _holds(bodies: Bodies, solid: int, point: Vec) -> bool:
    (x, y, z), size = _turned_into(bodies, solid, minus(point, load(bodies.center[solid]))), bodies.size[solid]
    return _holds_at_size_one(bodies, bodies.outline[solid], (x / size[0], y / size[1], z / size[2]))


@helper
def _touch(bodies: Bodies, first: int, second: int, slack: float) -> bool:
    """Gilbert's algorithm: shortens a line between the two until it has no length, or a plane across it parts them."""
    gap = minus(load(bodies.center[first]), load(bodies.center[second]))
    for _ in range(_APPROACHES):
        if length(gap) <= slack:
            break
        nearest = minus(_outermost(bodies, first, times(gap, -1.0)), _outermost(bodies, second, gap))
        if dot(nearest, gap) > slack * length(gap):
            return False
        change = minus(nearest, gap)
        gap = plus(gap, times(change, min(1.0, -dot(gap, change) / dot(change, change))))
    return True


@helper
def _meets(tree: Tree, node: int, low: Vec, high: Vec) -> bool:
    apart = False
    for axis in range(3):
        apart |= (tree.low[node, axis] > high[axis]) | (tree.high[node, axis] < low[axis])
    return not apart


@helper
def _past(node: int) -> int:
    """The next node that is not below this one, or 1 after the last."""
    while node & 1:
        node >>= 1
    return node + 1


@helper
def _root(leaders: Table, node: int) -> int:
    while leaders[node] != node:
        leaders[node] = leaders[leaders[node]]
        node = leaders[node]
    return node


@kernel
def find_boxes(bodies: Bodies, low: Table, high: Table) -> None:
    for solid in range(len(low)):
        for axis in range(3):
            way = (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
            low[solid, axis] = _outermost(bodies, solid, times(way, -1.0))[axis]
            high[solid, axis] = _outermost(bodies, solid, way)[axis]


@kernel
def count_pieces(bodies: Bodies, tree: Tree, slacks: Table, leaders: Table, united: Table) -> int:
    """`leaders` starts as each solid's own number, or its original's if it is a copy, and `united` as -1 for each node.

    A node whose solids are known to be one piece notes one of them in `united`. It can then be passed over as a whole,
    so a dense clump does not cost the square of its number.
    """
    leaves, pieces = len(tree.low) // 2, len(leaders)
    for solid in range(len(leaders)):
        margin = (slacks[solid], slacks[solid], slacks[solid])
        low, high = minus(load(tree.low[leaves + solid]), margin), plus(load(tree.high[leaves + solid]), margin)
        node, first_leaf = 1, 0
        while first_leaf < solid:  # each pair is looked at once, by its later solid
            is_joined = united[node] >= 0 and _root(leaders, united[node]) == _root(leaders, solid)
            is_wanted = not is_joined and _meets(tree, node, low, high)
            if is_wanted and node < leaves:
                node *= 2
                continue
            if is_wanted and _touch(bodies, solid, first_leaf, min(slacks[solid], slacks[first_leaf])):
                leaders[_root(leaders, solid)] = _root(leaders, first_leaf)
                pieces -= 1
            node = first_leaf = _past(node)
            while first_leaf < leaves:
                first_leaf *= 2
            first_leaf = first_leaf - leaves if node > 1 else solid
        node = leaves + solid
        united[node] = solid
        while (node & 1) and united[node - 1] >= 0 and _root(leaders, united[node - 1]) == _root(leaders, solid):
            node >>= 1
            united[node] = solid
    return pieces


@kernel
def unshared_part(bodies: Bodies, tree: Tree, owners: Table, spots: Table) -> float:
    """The mean of 1 / (how many solids hold it) over a point in each of `owners`. `spots` fill a cube of size 1."""
    leaves, total, samples, visits, spot = len(tree.low) // 2, 0.0, 0, 0, 0
    for owner in owners:
        for _ in range(len(spots)):
            spot = (spot + 1) % len(spots)
            if _holds_at_size_one(bodies, bodies.outline[owner], load(spots[spot])):
                break
        point, holders, node = _placed(bodies, owner, load(spots[spot])), 1, 1
        while True:
            visits += 1
            is_near = _meets(tree, node, point, point)
            if is_near and node < leaves:
                node *= 2
                continue
            holders += is_near and node - leaves != owner and _holds(bodies, node - leaves, point)
            node = _past(node)
            if node == 1:
                break
        total, samples = total + 1 / holders, samples + 1
        if visits > _MOST_VISITS and samples >= _LEAST_SAMPLES:
            break
    return total / samples
