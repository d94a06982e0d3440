"""A world and its past, as the writers of files want them."""

from sgsandbox.engine import readout
from sgsandbox.export.subject import Growth, Progress, Subject, unreported
from sgsandbox.storage.recipe import Recipe, recipe_text, styled
from sgsandbox.storage.replay import Moment, replay
from sgsandbox.storage.tracks import tracks_of


def subject_of(moment: Moment, progress: Progress = unreported) -> Subject:
    simulation, recipe = moment
    compiled = simulation.compiled
    everything = compiled.model.templates["is_agent"] >= 0
    return Subject(
        compiled.grammar,
        solids=lambda: readout.visible_solids(simulation),
        things=lambda: vars(readout.things_of(simulation, readout.living_rows(simulation, everything))),
        stains=lambda: list(readout.stains_of(simulation).values()),
        tracks=lambda: tracks_of(recipe, compiled.names, progress),
        recipe=lambda: recipe_text(recipe),
        growth=_growth_of(recipe),
        styled_recipe=lambda style: recipe_text(styled(recipe, style, compiled.grammar)),
        progress=progress,
    )


def _growth_of(recipe: Recipe) -> Growth:
    return Growth(lambda: map(subject_of, replay(recipe)), recipe.step)
