"""Canfield's goal-driven ants. A goal runs errands, an errand follows paths, and a path is edges."""

import math

from sgsandbox.engine.minds import ants
from sgsandbox.engine.minds import tables as t
from sgsandbox.engine.minds.routes import is_edge, joined, nearest_nest, plan_route, random_target
from sgsandbox.engine.minds.tables import Colony, Planner
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.stacks import cell_under
from sgsandbox.engine.state import Plan, State
from sgsandbox.kernels.draws import uniform
from sgsandbox.kernels.jit import Record, Table, helper, kernel
from sgsandbox.kernels.vectors import load
from sgsandbox.stigmergy.scents import EAST, NORTH

_GOAL, _ANY_WAY, _APPETITE = range(3)
_SCATTER = 0.25
_DIAGONAL = math.sqrt(2.0)


@helper
def _take_up(ant: Record, goal: int, errand: int) -> None:
    ant.goal, ant.errand, ant.target, ant.searched, ant.route_end = goal, errand, NONE, 0, 0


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
def _settle(model: Model, state: State, plan: Plan, colony: Colony, slate: Table, index: int, mind: Record) -> None:
    """Does what the goal asks at this node. That may end the errand, or the goal."""
    ant, tally = colony.ants[index], colony.tally[0]
    node = ant.node + 0
    if ant.goal == t.EXPLORE:
        if colony.ground[node] == t.FOOD:
            _remember(mind, ant)
        if node == ant.target:
            _take_up(ant, t.NO_GOAL, t.NO_ERRAND)
    elif ant.errand == t.FIND_FOOD:
        morsel = ants.take_food(model, state, plan, colony, slate, node)
        if colony.ground[node] == t.FOOD:
            _remember(mind, ant)
        if ant.goal == t.FORAGE and ants.pick_up(state, plan, colony, index, morsel):
            _take_up(ant, t.FORAGE, t.GO_HOME)
        elif morsel:
            tally.eaten, ant.hunger = tally.eaten + 1.0, 0.0
            _take_up(ant, t.NO_GOAL, t.NO_ERRAND)
        elif ant.searched >= mind.patience:
            _take_up(ant, t.NO_GOAL, t.NO_ERRAND)
        else:
            ant.searched += ant.hunger >= mind.hungry_at
    elif ant.goal == t.FORAGE:
        if not ants.load_of(plan, index) or ants.deliver(model, state, plan, colony, index, node):
            _take_up(ant, t.NO_GOAL, t.NO_ERRAND)
    elif ant.goal == t.EAT and colony.ground[node] == t.NEST:
        nest, column = ants.site_at(model, state, node), colony.clock[0].food
        if ants.change_stock(model, state, plan, column, nest, 0.0) >= 1.0:
            ants.change_stock(model, state, plan, column, nest, -1.0)
            tally.eaten, ant.hunger = tally.eaten + 1.0, 0.0
            _take_up(ant, t.NO_GOAL, t.NO_ERRAND)
        else:
            _take_up(ant, t.EAT, t.FIND_FOOD)


@helper
def _choose_goal(mind: Record, ant: Record, laden: bool, key: float) -> None:
    if laden:
        _take_up(ant, t.FORAGE, t.GO_HOME)
    elif ant.hunger >= mind.hungry_at:
        _take_up(ant, t.EAT, t.GO_HOME)
    elif uniform(key, _GOAL) < mind.explore:
        _take_up(ant, t.EXPLORE, t.NO_ERRAND)
    else:
        _take_up(ant, t.FORAGE, t.FIND_FOOD)


@helper
def _scented_way(mind: Record, scents: Table, node: int, cells: int, exits: int) -> int:
    """All marks start equal and fade alike, so the strongest is the most recent."""
    best, most = NONE, 0.0
    for way in range(8 if mind.scent != NONE else 0):
        amount = scents[mind.scent + way * cells + node] * 1.0
        if amount > most and is_edge(exits, way):
            best, most = way, amount
    return best


@helper
def _aim(planner: Planner, ant: Record, key: float) -> None:
    node = ant.node + 0
    ant.target = nearest_nest(planner, node) if ant.errand == t.GO_HOME else NONE
    if ant.goal == t.EAT and ant.errand == t.GO_HOME and ant.target == NONE:
        _take_up(ant, t.EAT, t.FIND_FOOD)
    while ant.errand == t.FIND_FOOD and ant.target == NONE and ant.remembered:
        if ant.places[0] != node and joined(planner, node, ant.places[0] + 0):
            ant.target = ant.places[0]
        _forget_place(ant, 0)
    if ant.target == NONE and ant.errand != t.GO_HOME:
        ant.target = random_target(planner, node, key)


@helper
def _next_edge(colony: Colony, planner: Planner, scents: Table, mind: Record, ant: Record, key: float) -> int:
    node, layout = ant.node + 0, colony.clock[0].layout
    exits = colony.exits[node] + 0
    way = _scented_way(mind, scents, node, len(colony.exits), exits) if ant.errand == t.FIND_FOOD else NONE
    if way != NONE:
        ant.target, ant.route_end = NONE, 0
        return way
    homeless = ant.errand == t.GO_HOME and ant.target != NONE and colony.ground[ant.target] != t.NEST
    if ant.target in (NONE, node) or homeless or not joined(planner, node, ant.target + 0):
        ant.route_end = 0
        _aim(planner, ant, key)
    if ant.target not in (NONE, node) and (ant.route_next >= ant.route_end or ant.layout != layout):
        plan_route(planner, ant, mind.heuristic, layout)
    if ant.route_next < ant.route_end and is_edge(exits, ant.route[ant.route_next] + 0):
        ant.route_next += 1
        return int(ant.route[ant.route_next - 1])
    # With nowhere to go, or under a rock, it takes any edge.
    ant.route_end, first = 0, int(uniform(key, _ANY_WAY) * 8)
    if ant.goal == t.EXPLORE:
        _take_up(ant, t.NO_GOAL, t.NO_ERRAND)
    for turn in range(8):
        if is_edge(exits, first + turn & 7):
            return first + turn & 7
    return NONE


@helper
def _glide(colony: Colony, scents: Table, mind: Record, ant: Record, laden: bool, width: int) -> None:
    way = ant.way + 0
    if not is_edge(colony.exits[ant.node] + 0, way):  # a rock has been put in its way
        ant.way, ant.progress, ant.route_end = NONE, 0.0, 0
        return
    ant.progress += 1.0 / (mind.edge_steps * (_DIAGONAL if way & 1 else 1.0))
    if ant.progress >= 1.0 - 1e-9:
        ant.node += NORTH[way] * width + EAST[way]
        ant.way, ant.progress = NONE, 0.0
        if laden and mind.scent != NONE:
            scents[mind.scent + (way ^ 4) * len(colony.exits) + ant.node] = mind.mark


@kernel
def think(model: Model, state: State, plan: Plan, colony: Colony, slate: Table, planner: Planner) -> None:
    ants.begin(model, state, plan, colony)
    header, space, tally = state.header[0], model.space[0], colony.tally[0]
    scents, width = state.scents[header.step & 1], space.terrain[0]
    for index in range(header.actors):
        ant, actor = colony.ants[index], state.actors[index]
        if ant.kind != t.GOALS:
            continue
        thing, own_key = state.things[actor.row], ants.own_key(header, ant)
        mind = colony.minds[thing.template]
        if ant.node == NONE or ant.at[0] != thing.position[0] or ant.at[1] != thing.position[1]:
            x, y = cell_under(space, load(thing.position))
            ant.node, ant.way, ant.progress, ant.route_end = y * width + x, NONE, 0.0, 0

        if ant.way == NONE:
            key = ants.fresh_key(header, own_key)
            for _ in range(2):  # a goal that ends here is followed by the next at once
                if ant.goal == t.NO_GOAL:
                    _choose_goal(mind, ant, ants.load_of(plan, index) != 0, key)
                _settle(model, state, plan, colony, slate, index, mind)
                if ant.goal != t.NO_GOAL:
                    ant.way = _next_edge(colony, planner, scents, mind, ant, key)
                    break
        way = ant.way + 0
        if way != NONE:
            _glide(colony, scents, mind, ant, ants.load_of(plan, index) != 0, width)
        across, up = ants.lane(own_key, _SCATTER)
        ant.at[0] = ant.node % width + across + EAST[way & 7] * ant.progress
        ant.at[1] = ant.node // width + up + NORTH[way & 7] * ant.progress
        ants.put(actor, thing, ant.at[0], ant.at[1])
        if way != NONE:
            ants.face(actor, way)

        ant.hunger += 1.0 / (mind.hunger_every * (0.65 + 0.7 * uniform(own_key, _APPETITE)))
        if ant.hunger >= mind.starves_past + 1 and ants.load_of(plan, index):
            ants.set_load(plan, index, 0)
            ants.write_off(tally, ant)
            ant.hunger = 0.0
        elif ant.hunger >= mind.starves_past + 1:
            ants.starve(tally, actor)
