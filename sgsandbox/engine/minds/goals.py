"""Canfield's goal-driven ants. A goal has subgoals, a subgoal follows paths, and a path is edges."""

import math
import zlib
from typing import Any

import numpy as np

from sgsandbox.engine.fields import FARTHEST, Field
from sgsandbox.engine.minds import ants
from sgsandbox.engine.minds.base import (
    Ants,
    Colony,
    Examples,
    MindContext,
    MindRuntime,
    MindStage,
    Thoughts,
    settings_dtype,
)
from sgsandbox.engine.minds.routes import (
    CACHED,
    CACHED_ROUTES,
    ROUTE,
    Planner,
    is_edge,
    joined,
    nearest_nest,
    plan_route,
    random_target,
)
from sgsandbox.engine.minds.terrain import FOOD_CELL, NEST_CELL, Maps, maps_of
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.calling import Given
from sgsandbox.engine.stages.stacks import cell_under
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.grammar import limits
from sgsandbox.grammar.schema.minds import HEURISTICS, Goals
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, kernel
from sgsandbox.kernels.random_numbers import uniform
from sgsandbox.kernels.vectors import load
from sgsandbox.spatial import pathfinding
from sgsandbox.spatial.scent_fields import EAST, NORTH

NO_GOAL, EXPLORE, FORAGE, EAT = range(4)
NO_SUBGOAL, FIND_FOOD, GO_HOME = range(3)
_GOAL_NAMES = {EXPLORE: "Explore", FORAGE: "Forage", EAT: "Eat"}
_SUBGOAL_NAMES = {FIND_FOOD: "FindFood", GO_HOME: "GoHome"}
_MOST_ROUTES = 150  # that are shown
_GOAL, _ANY_DIRECTION, _APPETITE = range(3)  # salts
_SCATTER = 0.25
_DIAGONAL = math.sqrt(2.0)


@helper
def _set_goal(ant: Record, goal: int, subgoal: int) -> None:
    ant.goal, ant.subgoal, ant.target, ant.searched, ant.route_end = goal, subgoal, NONE, 0, 0


@helper
def _forget_place(ant: Record, at: int) -> None:
    ant.remembered -= 1
    for index in range(at, ant.remembered):
        ant.places[index] = ant.places[index + 1]


@helper
def _remember(mind: Record, ant: Record) -> None:
    for index in range(ant.remembered - 1, -1, -1):
        if ant.places[index] == ant.node:
            _forget_place(ant, index)
    ant.remembered = min(ant.remembered + 1, mind.memories)
    for index in range(ant.remembered - 1, 0, -1):
        ant.places[index] = ant.places[index - 1]
    ant.places[0] = ant.node


@helper
def _act_at_node(
    model: Model, state: State, buffers: StepBuffers, colony: Colony, registers: Table, own: Ants, index: int
) -> None:
    """Does what the goal asks at this node. That may end the subgoal, or the goal."""
    ant, member, tally = own.records[index], own.members[index], colony.tally[0]
    actor = state.actors[member.actor]
    mind = own.settings[state.things[actor.row].template]
    node = as_int64(ant.node)
    if ant.goal == EXPLORE:
        if colony.ground[node] == FOOD_CELL:
            _remember(mind, ant)
        if node == ant.target:
            _set_goal(ant, NO_GOAL, NO_SUBGOAL)
    elif ant.subgoal == FIND_FOOD:
        food = ants.take_food(model, state, buffers, colony, registers, node)
        if colony.ground[node] == FOOD_CELL:
            _remember(mind, ant)
        if ant.goal == FORAGE and ants.pick_up(state, colony, member, food):
            _set_goal(ant, FORAGE, GO_HOME)
        elif food != NONE:
            tally.eaten, ant.hunger = tally.eaten + 1.0, 0.0
            _set_goal(ant, NO_GOAL, NO_SUBGOAL)
        elif ant.searched >= mind.patience:
            _set_goal(ant, NO_GOAL, NO_SUBGOAL)
        else:
            ant.searched += ant.hunger >= mind.hungry_at
    elif ant.goal == FORAGE:
        if not ants.is_laden(actor) or ants.deliver(model, state, buffers, colony, member, node):
            _set_goal(ant, NO_GOAL, NO_SUBGOAL)
    elif ant.goal == EAT and colony.ground[node] == NEST_CELL:
        nest, column = ants.site_at(model, state, node), colony.food_column[0]
        if ants.change_stock(model, state, buffers, column, nest, 0.0) >= 1.0:
            ants.change_stock(model, state, buffers, column, nest, -1.0)
            tally.eaten, ant.hunger = tally.eaten + 1.0, 0.0
            _set_goal(ant, NO_GOAL, NO_SUBGOAL)
        else:
            _set_goal(ant, EAT, FIND_FOOD)


@helper
def _choose_goal(mind: Record, ant: Record, laden: bool, key: float) -> None:
    if laden:
        _set_goal(ant, FORAGE, GO_HOME)
    elif ant.hunger >= mind.hungry_at:
        _set_goal(ant, EAT, GO_HOME)
    elif uniform(key, _GOAL) < mind.explore:
        _set_goal(ant, EXPLORE, NO_SUBGOAL)
    else:
        _set_goal(ant, FORAGE, FIND_FOOD)


@helper
def _scented_direction(mind: Record, scents: Table, node: int, cells: int, exits: int) -> int:
    """All marks start equal and fade alike, so the strongest is the most recent."""
    best, most = NONE, 0.0
    for direction in range(8 if mind.scent != NONE else 0):
        amount = scents[mind.scent + direction * cells + node] * 1.0
        if amount > most and is_edge(exits, direction):
            best, most = direction, amount
    return best


@helper
def _aim(planner: Planner, ant: Record, key: float) -> None:
    node = as_int64(ant.node)
    ant.target = nearest_nest(planner, node) if ant.subgoal == GO_HOME else NONE
    if ant.goal == EAT and ant.subgoal == GO_HOME and ant.target == NONE:
        _set_goal(ant, EAT, FIND_FOOD)
    while ant.subgoal == FIND_FOOD and ant.target == NONE and ant.remembered:
        if ant.places[0] != node and joined(planner, node, as_int64(ant.places[0])):
            ant.target = ant.places[0]
        _forget_place(ant, 0)
    if ant.target == NONE and ant.subgoal != GO_HOME:
        ant.target = random_target(planner, node, key)


@helper
def _next_edge(colony: Colony, planner: Planner, scents: Table, mind: Record, ant: Record, key: float) -> int:
    node, layout = as_int64(ant.node), planner.layout[0]
    exits = as_int64(colony.exits[node])
    direction = _scented_direction(mind, scents, node, len(colony.exits), exits) if ant.subgoal == FIND_FOOD else NONE
    if direction != NONE:
        ant.target, ant.route_end = NONE, 0
        return direction
    is_nest_gone = ant.subgoal == GO_HOME and ant.target != NONE and colony.ground[ant.target] != NEST_CELL
    if ant.target in (NONE, node) or is_nest_gone or not joined(planner, node, as_int64(ant.target)):
        ant.route_end = 0
        _aim(planner, ant, key)
    if ant.target not in (NONE, node) and (ant.route_next >= ant.route_end or ant.layout != layout):
        plan_route(planner, ant, mind.heuristic, layout)
    if ant.route_next < ant.route_end and is_edge(exits, as_int64(ant.route[ant.route_next])):
        ant.route_next += 1
        return int(ant.route[ant.route_next - 1])
    # With nowhere to go, or under a rock, it takes any edge.
    ant.route_end, first = 0, int(uniform(key, _ANY_DIRECTION) * 8)
    if ant.goal == EXPLORE:
        _set_goal(ant, NO_GOAL, NO_SUBGOAL)
    for turn in range(8):
        if is_edge(exits, first + turn & 7):
            return first + turn & 7
    return NONE


@helper
def _glide(colony: Colony, scents: Table, mind: Record, ant: Record, laden: bool, width: int) -> None:
    direction = as_int64(ant.direction)
    if not is_edge(as_int64(colony.exits[ant.node]), direction):  # a rock has been put in its way
        ant.direction, ant.progress, ant.route_end = NONE, 0.0, 0
        return
    ant.progress += 1.0 / (mind.edge_steps * (_DIAGONAL if direction & 1 else 1.0))
    if ant.progress >= 1.0 - 1e-9:
        ant.node += NORTH[direction] * width + EAST[direction]
        ant.direction, ant.progress = NONE, 0.0
        if laden and mind.scent != NONE:
            scents[mind.scent + (direction ^ 4) * len(colony.exits) + ant.node] = mind.mark


@kernel
def _step(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    colony: Colony,
    own: Ants,
    planner: Planner,
) -> int:
    header, space, tally, registers = state.header[0], model.space[0], colony.tally[0], scratch.registers
    scents, width = state.scents[header.step & 1], space.terrain[0]
    for index in range(own.count[0]):
        ant, member = own.records[index], own.members[index]
        actor = state.actors[member.actor]
        thing, own_key = state.things[actor.row], ants.own_key(header, member)
        mind = own.settings[thing.template]
        if ant.node == NONE or ant.at[0] != thing.position[0] or ant.at[1] != thing.position[1]:
            x, y = cell_under(space, load(thing.position))
            ant.node, ant.direction, ant.progress, ant.route_end = y * width + x, NONE, 0.0, 0

        if ant.direction == NONE:
            key = ants.fresh_key(header, own_key)
            for _ in range(2):  # a goal that ends here is followed by the next at once
                if ant.goal == NO_GOAL:
                    _choose_goal(mind, ant, ants.is_laden(actor), key)
                _act_at_node(model, state, buffers, colony, registers, own, index)
                if ant.goal != NO_GOAL:
                    ant.direction = _next_edge(colony, planner, scents, mind, ant, key)
                    break
        direction = as_int64(ant.direction)
        if direction != NONE:
            _glide(colony, scents, mind, ant, ants.is_laden(actor), width)
        across, up = ants.lane(own_key, _SCATTER)
        ant.at[0] = ant.node % width + across + EAST[direction & 7] * ant.progress
        ant.at[1] = ant.node // width + up + NORTH[direction & 7] * ant.progress
        ants.put(actor, thing, ant.at[0], ant.at[1])
        if direction != NONE:
            ants.face(actor, direction)

        ant.hunger += 1.0 / (mind.hunger_every * (0.65 + 0.7 * uniform(own_key, _APPETITE)))
        if ant.hunger >= mind.starves_past + 1 and ants.is_laden(actor):
            actor.next_load = NONE
            ants.write_off(tally, member)
            ant.hunger = 0.0
        elif ant.hunger >= mind.starves_past + 1:
            ants.starve(tally, actor)
    return 0


class GoalsMind(MindRuntime):
    SETTINGS = settings_dtype(
        whole="scent heuristic hungry_at starves_past patience memories", real="mark edge_steps hunger_every explore"
    )
    FIELDS = (
        Field("at", "f8", (2,), range=(-FARTHEST, FARTHEST)),  # where it put itself; anywhere else, it has been moved
        Field("progress", "f8", range=(0, 1)),  # along its edge
        Field("hunger", "f8", range=(-FARTHEST, FARTHEST)),
        Field("layout", "i8"),  # that its route was planned for
        Field("node", "i4", default=NONE, range=(NONE, "last_cell")),
        Field("target", "i4", default=NONE, range=(NONE, "last_cell")),
        Field("searched", "i4"),  # nodes in this search
        Field("places", "i4", (limits.MEMORIES,), range=(0, "last_cell")),  # of food, newest first
        Field("route_next", "i2", range=(0, ROUTE)),
        Field("route_end", "i2", range=(0, ROUTE)),
        Field("direction", "i1", default=NONE, range=(NONE, 7), stored="way"),  # of the edge that it is on
        Field("goal", "u1"),
        Field("subgoal", "u1", stored="errand"),
        Field("remembered", "u1", range=(0, limits.MEMORIES)),  # used entries of `places`
        Field("route", "u1", (ROUTE,), range=(0, 7)),  # directions
    )
    DIAGONALS = pathfinding.CLEAR

    @staticmethod
    def compile(settings: Goals, context: MindContext) -> dict[str, Any]:
        scent = NONE if settings.scent is None else context.scents[settings.scent]
        return vars(settings) | {"scent": scent, "heuristic": HEURISTICS.index(settings.heuristic)}

    @staticmethod
    def examples(given: Given, colony: Colony, ants: Ants) -> Examples:
        maps, workspace = maps_of(*given[:2]), (np.zeros(0, CACHED), *pathfinding.workspace(1))
        planner = Planner(maps.passable, np.zeros(1, np.int64), np.zeros(1, np.int32), maps.sites, *workspace)
        return {_step: (*given, colony, ants, planner)}

    def start(self) -> None:
        self._width, height = self.compiled.model.space["terrain"][0].tolist()
        self._workspace = (np.zeros(CACHED_ROUTES, CACHED), *pathfinding.workspace(self._width * height))
        self._layout: int | None = None

    def read_maps(self, state: State, maps: Maps) -> None:
        layout = zlib.crc32(maps.passable) | zlib.adler32(maps.passable) >> 1 << 32
        if layout != self._layout:
            with Uninterrupted():
                from scipy import ndimage  # slow to load

            self._layout, self._regions = layout, ndimage.label(maps.passable, output=np.int32)[0].ravel()
        self._planner = Planner(
            maps.passable, np.array([layout], np.int64), self._regions, maps.sites, *self._workspace
        )

    def acting(self) -> list[MindStage]:
        return [MindStage(_step, lambda: self._planner)]

    def inspect(self, state: State, index: int) -> Thoughts:
        ant = self.ants.records[index]
        goals = [_GOAL_NAMES.get(ant["goal"]), _SUBGOAL_NAMES.get(ant["subgoal"])]
        goals += ["FollowPath" if ant["route_end"] else None, "MoveToNode" if ant["direction"] != NONE else None]
        places = tuple(divmod(cell, self._width)[::-1] for cell in ant["places"][: ant["remembered"]].tolist())
        facts = {"hunger": str(int(ant["hunger"])), "memory": ", ".join(f"[{x}, {y}]" for x, y in places) or "none"}
        return Thoughts(facts, tuple(filter(None, goals)), places)

    def routes(self) -> list[Table]:
        records, steps, routes = self.records, np.stack([EAST, NORTH], axis=1), []
        for ant in records[np.flatnonzero(records["route_end"] > 0)[:_MOST_ROUTES]]:
            directions = ant["route"][ant["route_next"] - (ant["direction"] != NONE) : ant["route_end"]]
            node = np.array([ant["node"] % self._width, ant["node"] // self._width])
            routes.append(np.vstack([ant["at"], node + 0.5 + steps[directions].cumsum(axis=0)]))
        return routes


MIND = GoalsMind
