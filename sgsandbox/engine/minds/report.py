"""A colony's figures, and what one ant has in mind."""

import math
from typing import NamedTuple

import numpy as np

from sgsandbox.colony import paths
from sgsandbox.engine import model as m
from sgsandbox.engine.minds import snapshots
from sgsandbox.engine.minds import tables as t
from sgsandbox.engine.simulation import Simulation
from sgsandbox.kernels.jit import Table
from sgsandbox.stigmergy.scents import EAST, NORTH

_GOALS = {t.EXPLORE: "Explore", t.FORAGE: "Forage", t.EAT: "Eat"}
_ERRANDS = {t.FIND_FOOD: "FindFood", t.GO_HOME: "GoHome"}
_MOST_ROUTES = 150


class Views(NamedTuple):
    """Rows of colour (as 0xRRGGBB), height, first bar and last bar."""

    bars: int
    seen: Table
    remembered: Table


class Thoughts(NamedTuple):
    facts: dict[str, str]
    goals: tuple[str, ...] = ()  # the outermost first
    places: tuple[tuple[int, int], ...] = ()  # of food that it remembers
    views: Views | None = None


def figures_of(simulation: Simulation) -> dict[str, float]:
    """The metrics that cost nothing."""
    assert simulation.keeper
    tally = simulation.keeper.colony.tally[0]
    return {
        "delivered": int(tally["delivered"]),
        **{name: int(tally[name]) for name in ("first_found", "first_delivered") if tally[name]},
        **({"trip_length": float(tally["trips"][: tally["delivered"]].mean())} if tally["delivered"] else {}),
        "starved": int(tally["starved"]),
    }


def metrics_of(simulation: Simulation) -> dict[str, float]:
    keeper, state, templates = simulation.keeper, simulation.state, simulation.compiled.model.templates
    if keeper is None:
        return {}
    tally, column = keeper.tally(state)[0], keeper.colony.clock["food"][0]
    rows = np.flatnonzero(state.things["alive"][: simulation.read("rows")])
    made_from, counters = templates[state.things["template"][rows]], state.counters[rows]
    are_ants, are_finite = made_from["mind"] != m.NONE, made_from["declared_counters"] >> column & 1 == 1
    metrics = {
        **figures_of(simulation),
        **({"shortest_path": moves} if (moves := _shortest_path(simulation)) is not None else {}),
        "ants": int(are_ants.sum()),
        "stored": counters[made_from["role"] == m.NEST, column].sum(),
        "carried": np.count_nonzero(counters[are_ants, -1]),
        "eaten": tally["eaten"],
        "food_left": counters[(made_from["role"] == m.FOOD) & are_finite, column].sum(),
    }
    return {name: float(value) if name == "trip_length" or value % 1 else int(value) for name, value in metrics.items()}


def _shortest_path(simulation: Simulation) -> int | None:
    """For the first template with a mind."""
    assert simulation.keeper
    maps, minds = simulation.keeper.survey(simulation.state), simulation.keeper.colony.minds
    mind, cells, are_nests = minds[minds["kind"] != m.NONE][0], maps.sites["cell"], maps.sites["is_nest"] == 1
    if are_nests.all() or not are_nests.any():
        return None
    if mind["kind"] == t.SNAPSHOTS:
        spots = np.stack(np.divmod(cells, maps.passable.shape[1]), axis=1)
        distance = min(np.linalg.norm(spots[~are_nests] - nest, axis=1).min() for nest in spots[are_nests])
        return max(0, math.ceil((distance - mind["reach"]) / mind["pace"]))
    diagonals = {t.TRAILS: paths.CUTTING, t.GOALS: paths.CLEAR, t.SCRIPT: paths.NEVER}[mind["kind"]]
    moves = paths.moves_from(maps.passable, cells[are_nests], diagonals)[cells[~are_nests]]
    return int(moves[moves >= 0].min()) if (moves >= 0).any() else None


def graves_of(simulation: Simulation) -> Table:
    tally = simulation.keeper.colony.tally[0] if simulation.keeper else np.zeros(1, t.TALLY)[0]
    return tally["graves"][: tally["starved"]].copy()


def routes_of(simulation: Simulation) -> list[Table]:
    """The planned paths of the oldest ants, as points on the ground."""
    if simulation.keeper is None:
        return []
    records, width = simulation.keeper.records(simulation.state), simulation.compiled.model.space["terrain"][0, 0]
    steps, routes = np.stack([EAST, NORTH], axis=1), []
    for ant in records[np.flatnonzero((records["kind"] == t.GOALS) & (records["route_end"] > 0))[:_MOST_ROUTES]]:
        ways = ant["route"][ant["route_next"] - (ant["way"] != m.NONE) : ant["route_end"]]
        node = np.array([ant["node"] % width, ant["node"] // width])
        routes.append(np.vstack([ant["at"], node + 0.5 + steps[ways].cumsum(axis=0)]))
    return routes


def thoughts_of(simulation: Simulation, actor: int) -> Thoughts | None:
    keeper, state = simulation.keeper, simulation.state
    ant = keeper.records(state)[actor] if keeper else None
    if keeper is None or ant is None or ant["kind"] == m.NONE:
        return None
    row = state.actors["row"][actor]
    thing, load = state.things[row], int(state.counters[row, -1])
    facts = {"load": simulation.compiled.names[load - 1] if load else "nothing"}
    if ant["kind"] == t.GOALS:
        goals = [_GOALS.get(ant["goal"]), _ERRANDS.get(ant["errand"]), "FollowPath" if ant["route_end"] else None]
        goals.append("MoveToNode" if ant["way"] != m.NONE else None)
        width = int(simulation.compiled.model.space["terrain"][0, 0])
        places = tuple((cell % width, cell // width) for cell in ant["places"][: ant["remembered"]].tolist())
        facts |= {"hunger": str(int(ant["hunger"])), "memory": ", ".join(f"[{x}, {y}]" for x, y in places) or "none"}
        return Thoughts(facts, tuple(filter(None, goals)), places)
    if ant["kind"] != t.SNAPSHOTS or ant["album"] == m.NONE:
        return Thoughts(facts)
    keeper.survey(state)
    mind, scenery = keeper.colony.minds[thing["template"] :][:1], keeper.scenery
    snapshots.look(mind, scenery, thing["position"][0], thing["position"][1], ant["heading"])
    page = scenery.albums[ant["album"], max(ant["pages"] - 1, 0)]
    facts |= {"doing": "lost" if ant["lost"] else "going home" if load else "going out", "snapshots": str(ant["pages"])}
    seen, remembered = (objects[objects[:, t.HEIGHT] > 0] for objects in (scenery.seen, page))
    return Thoughts(facts, views=Views(int(mind["rays"][0]), seen, remembered))
