"""Growing a world again from its recipe. Films and paths come from this, so a world records nothing as it steps."""

from collections.abc import Iterator
from typing import NamedTuple

from sgsandbox.engine.simulation import Simulation
from sgsandbox.grammar.loading import from_source
from sgsandbox.storage.history import History
from sgsandbox.storage.recipe import Recipe

TASK = "Growing it again"


class Moment(NamedTuple):
    simulation: Simulation  # the same one all along, so it must be read before the next moment
    recipe: Recipe  # of the world so far


def replay(recipe: Recipe) -> Iterator[Moment]:
    """Every step from 0 on, each after the edits that were made at it."""
    origin, log = recipe.history
    # Whoever grew it first was told of any limit.
    simulation = Simulation.started(from_source(origin), recipe.seed, warn=lambda message: None)
    past, done = History(origin, ()), 0
    for step in range(recipe.step + 1):
        if step:
            simulation.step()
        while done < len(log) and log[done].step <= step:
            log[done].edit.apply(simulation)
            done += 1
        if done > len(past.log):
            past = History(origin, log[:done])
        yield Moment(simulation, Recipe(past, recipe.seed, step, simulation.compiled.grammar.source))
