"""A world and its past, as the writers of files want them."""

from collections.abc import Callable, Iterator

from sgsandbox.engine import readout
from sgsandbox.engine.simulation import Simulation
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.export.source import ExportSource, Growth
from sgsandbox.storage.recipe import Recipe, recipe_text, styled
from sgsandbox.storage.replay import replay
from sgsandbox.storage.tracks import tracks_of


def subject_of(simulation: Simulation, recipe: Callable[[], Recipe], progress: Progress = unreported) -> ExportSource:
    compiled = simulation.compiled
    everything = compiled.model.templates["is_agent"] >= 0

    def growth() -> Iterator[ExportSource]:
        for moment in replay(recipe()):
            yield subject_of(moment.simulation, moment.recipe)

    return ExportSource(
        compiled.grammar,
        solids=lambda: readout.visible_solids(simulation),
        things=lambda: vars(readout.things_of(simulation, readout.living_rows(simulation, everything))),
        stains=lambda: list(readout.stains_of(simulation).values()),
        tracks=lambda: tracks_of(recipe(), compiled.names, progress),
        recipe=lambda: recipe_text(recipe()),
        growth=Growth(growth, simulation.read("step")),
        styled_recipe=lambda style: recipe_text(styled(recipe(), style, compiled.grammar)),
        progress=progress,
    )
