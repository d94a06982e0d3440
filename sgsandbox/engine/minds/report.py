"""A colony's figures, and what one ant has in mind."""

import numpy as np

from sgsandbox.engine import model as m
from sgsandbox.engine.minds.base import Thoughts
from sgsandbox.engine.simulation import Simulation
from sgsandbox.kernels.jit import Table


def figures_of(simulation: Simulation) -> dict[str, float]:
    """The metrics that cost nothing."""
    assert simulation.colony
    tally = simulation.colony.shared.tally[0]
    return {
        "delivered": int(tally["delivered"]),
        **{name: int(tally[name]) for name in ("first_found", "first_delivered") if tally[name]},
        **({"trip_length": float(tally["trips"][: tally["delivered"]].mean())} if tally["delivered"] else {}),
        "starved": int(tally["starved"]),
    }


def metrics_of(simulation: Simulation) -> dict[str, float]:
    colony, state, templates = simulation.colony, simulation.state, simulation.compiled.model.templates
    if colony is None:
        return {}
    colony.update_ants(simulation.given)
    rows, column = np.flatnonzero(state.things["alive"][: simulation.read("rows")]), colony.shared.food_column[0]
    made_from, food = templates[state.things["template"][rows]], state.counters[rows, column]
    are_ants, are_finite = made_from["mind"] != m.NONE, made_from["declared_counters"] >> column & 1 == 1
    metrics = {
        **figures_of(simulation),
        **({"shortest_path": moves} if (moves := _shortest_path(simulation)) is not None else {}),
        "ants": int(are_ants.sum()),
        "stored": food[made_from["role"] == m.NEST].sum(),
        "carried": np.count_nonzero(state.things["load"][rows[are_ants]] != m.NONE),
        "eaten": colony.shared.tally["eaten"][0],
        "food_left": food[(made_from["role"] == m.FOOD) & are_finite].sum(),
    }
    return {name: float(value) if name == "trip_length" or value % 1 else int(value) for name, value in metrics.items()}


def _shortest_path(simulation: Simulation) -> int | None:
    """For the first template with a mind."""
    assert simulation.colony
    maps, templates = simulation.colony.maps(simulation.state), simulation.compiled.grammar.templates.values()
    if maps.sites["is_nest"].all() or not maps.sites["is_nest"].any():
        return None
    number, kind = next((number, each.mind.kind) for number, each in enumerate(templates) if each.mind)
    return simulation.colony.minds[kind].shortest_path(maps, number)


def graves_of(simulation: Simulation) -> Table:
    assert simulation.colony
    tally = simulation.colony.shared.tally[0]
    return tally["graves"][: tally["starved"]].copy()


def routes_of(simulation: Simulation) -> list[Table]:
    """The planned paths of the oldest ants, as points on the ground."""
    assert simulation.colony
    simulation.colony.update_ants(simulation.given)
    return [route for mind in simulation.colony.minds.values() for route in mind.routes()]


def thoughts_of(simulation: Simulation, row: int) -> Thoughts | None:
    colony, state = simulation.colony, simulation.state
    if colony is None or (found := colony.find(simulation.given, state.things["id"][row])) is None:
        return None
    mind, index = found
    if mind.USES_MAPS:
        colony.maps(state)
    thoughts, load = mind.inspect(state, index), state.things["load"][row]
    return thoughts._replace(facts={"load": (*simulation.compiled.names, "nothing")[load]} | thoughts.facts)
