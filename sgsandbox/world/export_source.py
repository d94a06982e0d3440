"""A world and its past, as the writers of files want them."""

from collections.abc import Iterator

import numpy as np

from sgsandbox.engine import readout
from sgsandbox.engine.model import NONE
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import with_loads
from sgsandbox.engine.strands import strands_of, strands_with_rows
from sgsandbox.export.output import Output
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.export.source import ExportSource, Growth, Identities
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.history.log import LoggedSimulation
from sgsandbox.history.replay import replay
from sgsandbox.measures.metrics import measured
from sgsandbox.storage.recipe import Recipe, recipe_text
from sgsandbox.world.recipes import recipe_of, with_style
from sgsandbox.world.tracks import tracks_of


def _identities(simulation: Simulation) -> Identities:
    compiled, things = simulation.compiled, simulation.state.things
    living = readout.living_rows(simulation, np.ones(len(compiled.names), bool))
    visible = readout.living_rows(simulation, compiled.shapes != NONE)
    rows = with_loads(compiled, simulation.state, visible)[1]
    of_solids = 2 * things["id"][rows] + (np.arange(len(rows)) >= len(visible))
    of_strands = {kind: things["id"][points] for kind, (_, points) in strands_with_rows(simulation).items()}
    return Identities(
        things["id"][living],
        things["position"][living],
        of_solids,
        things["parent"][rows],
        of_strands,
        things["born"][living],
        {name: simulation.state.counters[living, column] for column, name in enumerate(compiled.grammar.counters)},
    )


def export_source(
    logged: LoggedSimulation, progress: Progress = unreported, *, look: Plain = "", camera: Plain = ""
) -> ExportSource:
    """The look and the camera that a picture is taken with go into its recipe."""
    simulation, compiled = logged.simulation, logged.simulation.compiled
    everything = np.ones(len(compiled.names), bool)

    unstyled = recipe_of(logged)  # a film asks for it once the world has gone on

    def recipe() -> Recipe:
        return with_style(unstyled, {"look": look, "camera": camera}, compiled.grammar)

    def growth() -> Iterator[ExportSource]:
        return map(export_source, replay(recipe().history, logged.step_count))

    return ExportSource(
        compiled.grammar,
        solids=lambda: readout.visible_solids(simulation),
        things=lambda: readout.things_of(simulation, readout.living_rows(simulation, everything)).columns(),
        ground_overlays=lambda: list(readout.ground_overlays_of(simulation).values()),
        strands=lambda: strands_of(simulation),
        tracks=lambda: tracks_of(logged.history(), logged.step_count, compiled.names, progress),
        recipe=lambda: recipe_text(recipe()),
        growth=Growth(growth, logged.step_count, logged.seed),
        styled_recipe=lambda style: recipe_text(with_style(recipe(), style, compiled.grammar)),
        identities=lambda: _identities(simulation),
        progress=progress,
    )


def notes_on_emptiness(logged: LoggedSimulation, output: Output) -> list[str]:
    shows_the_past = output.format.kind in ("film", "page", "scene") and output.options.film == "growth"
    shown = measured(logged.simulation, ("made",))["made"] if shows_the_past else logged.simulation.population.any()
    return [] if shown or output.options.paths else ["The world is empty, so no thing is in this file."]
