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
    whole: Recipe
    edits: int  # how many of its edits have been made

    def recipe(self) -> Recipe:
        """Of the world so far."""
        (origin, log), simulation = self.whole.history, self.simulation
        past = History(origin, log[: self.edits])
        return Recipe(past, self.whole.seed, simulation.read("step"), simulation.compiled.grammar.source)


def replay(recipe: Recipe) -> Iterator[Moment]:
    """Every step from 0 on, each after the edits that were made at it."""
    origin, log = recipe.history
    # Whoever grew it first was told of any limit.
    simulation = Simulation.started(from_source(origin), recipe.seed, warn=lambda message: None)
    done = 0
    for step in range(recipe.step + 1):
        if step:
            simulation.step()
        while done < len(log) and log[done].step <= step:
            log[done].edit.apply(simulation)
            done += 1
        yield Moment(simulation, recipe, done)
