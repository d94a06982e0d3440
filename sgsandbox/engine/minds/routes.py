"""The paths of the goals mind: planning them, keeping them, and choosing where they lead."""

from dataclasses import dataclass

import numpy as np

from sgsandbox.engine.model import NONE
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Record, Table, as_int64, helper
from sgsandbox.kernels.random_numbers import splitmix64, uniform
from sgsandbox.spatial.pathfinding import BEFORE, search
from sgsandbox.spatial.scent_fields import direction_of

ROUTE = 160  # moves that are planned at a time
CACHED_ROUTES = 4096
CACHED = np.dtype([("key", "i8"), ("layout", "i8"), ("length", "i8"), ("route", "u1", ROUTE)])
_TRIES = 30


@dataclass(frozen=True, eq=False)
class Planner(Bundle):
    """None of it changes what happens, so none is saved."""

    passable: Table  # (height, width) bool
    layout: Table  # (1,) int64: a hash of where the rocks are
    regions: Table  # (cells,) int32: equal where a path joins them, 0 on a rock
    sites: Table  # terrain.SITE
    cache: Table  # (CACHED_ROUTES,) CACHED
    scratch: Table
    heap: Table


@helper
def is_edge(exits: int, direction: int) -> bool:
    """A diagonal edge needs both cells beside it free."""
    wanted = (7 << direction - 1 if direction < 7 else 0b11000001) if direction & 1 else 1 << direction
    return exits & wanted == wanted


@helper
def joined(planner: Planner, node: int, other: int) -> bool:
    return bool(planner.regions[node] != 0 and planner.regions[node] == planner.regions[other])


@helper
def plan_route(planner: Planner, ant: Record, heuristic: int, layout: int) -> None:
    """From its node to its target, which a path must join."""
    width, key = planner.passable.shape[1], (as_int64(ant.node)) << 32 | (as_int64(ant.target)) << 4 | heuristic + 1
    cached = planner.cache[np.int64(splitmix64(np.uint64(key)) % np.uint64(CACHED_ROUTES))]
    if cached.key != key or cached.layout != layout:
        cached.key, cached.layout, cached.length = key, layout, 0
        # Searched backwards, so that the cells before lead forwards.
        if search(
            planner.passable, as_int64(ant.target), as_int64(ant.node), heuristic, False, planner.scratch, planner.heap
        ):
            cell = as_int64(ant.node)
            while cell != ant.target and cached.length < ROUTE:
                following = planner.scratch[cell, BEFORE]
                cached.route[cached.length] = direction_of(
                    following % width - cell % width, following // width - cell // width
                )
                cell, cached.length = following, cached.length + 1
    for index in range(cached.length):
        ant.route[index] = cached.route[index]
    ant.route_next, ant.route_end, ant.layout = 0, cached.length, layout


@helper
def nearest_nest(planner: Planner, node: int) -> int:
    """As the crow flies, of those that it can reach, or NONE."""
    width, best, least = planner.passable.shape[1], NONE, 1 << 62
    for site in planner.sites:
        across, up = site.cell % width - node % width, site.cell // width - node // width
        if site.is_nest and joined(planner, node, site.cell) and across * across + up * up < least:
            best, least = site.cell, across * across + up * up
    return best


@helper
def random_target(planner: Planner, node: int, key: float) -> int:
    """Another node that it can reach, or NONE if it finds none soon."""
    for attempt in range(_TRIES):
        cell = int(uniform(key, 100 + attempt) * len(planner.regions))
        if cell != node and joined(planner, node, cell):
            return cell
    return NONE
