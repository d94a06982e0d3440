"""Copies of what is in a world, for users, pictures and meshes. Nothing here changes it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sgsandbox.engine.model import LOAD, NONE, SLATE_SIZE
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.stages.looks import appraise
from sgsandbox.geometry.solids import Solids, Stain
from sgsandbox.grammar.presets import distinct_color
from sgsandbox.grammar.scalars import parse_color
from sgsandbox.kernels.jit import Table
from sgsandbox.stigmergy.scents import cells_of


@dataclass(frozen=True)
class Things:
    """One row for each thing, in id order."""

    id: NDArray[np.int64]
    parent: NDArray[np.int64]  # the producer's id, or -1
    template: NDArray[np.object_]  # names
    load: NDArray[np.object_]  # the template of what it carries, or an empty name
    age: NDArray[np.int64]
    generation: NDArray[np.int64]
    position: NDArray[np.float64]  # (n, 3)
    velocity: NDArray[np.float64]  # (n, 3)
    size: NDArray[np.float64]  # (n, 3), as drawn
    scale: NDArray[np.float64]
    orientation: NDArray[np.float64]  # (n, 4) quaternions x, y, z, w; a thing's own z axis is its heading
    color: NDArray[np.float64]  # (n, 3) sRGB from 0 to 1
    counters: dict[str, NDArray[np.float64]]

    def __len__(self) -> int:
        return len(self.id)


def living_rows(simulation: Simulation, of_templates: Table, first: int = 0, last: int | None = None) -> Table:
    """`of_templates` has a truth value for each template."""
    things = simulation.state.things[: simulation.read("rows")][first:last]
    return first + np.flatnonzero((things["alive"] != 0) & of_templates[things["template"]])


def velocities_of(simulation: Simulation, rows: Table) -> Table:
    actors = simulation.state.actors[: simulation.read("actors")]
    velocities = np.zeros((len(rows), 3))
    if len(actors):
        places = np.searchsorted(actors["row"], rows).clip(max=len(actors) - 1)
        acting = actors["row"][places] == rows
        velocities[acting] = actors["velocity"][places[acting]]
    return velocities


def solids_of(simulation: Simulation, rows: Table) -> Solids:
    templates = simulation.state.things["template"][rows]
    solids = Solids(
        shape=simulation.compiled.shapes[templates],
        template=templates,
        center=np.empty((len(rows), 3)),
        orientation=np.empty((len(rows), 4)),
        size=np.empty((len(rows), 3)),
        color=np.empty((len(rows), 3)),
    )
    speeds = np.linalg.norm(velocities_of(simulation, rows), axis=1)
    appraise(simulation.compiled.model, simulation.state, np.zeros(SLATE_SIZE), rows, speeds, solids)
    return solids


def visible_solids(simulation: Simulation) -> Solids:
    return solids_of(simulation, living_rows(simulation, simulation.compiled.shapes != NONE))


def scent_of(simulation: Simulation, name: str) -> Table:
    """A view, indexed [z, y, x]."""
    field = simulation.compiled.model.scents[list(simulation.compiled.grammar.scents).index(name)]
    return cells_of(field, simulation.state.scents[simulation.read("step") & 1])


def stains_of(simulation: Simulation) -> list[Stain]:
    grammar, stains = simulation.compiled.grammar, []
    for index, (name, scent) in enumerate(grammar.scents.items()):
        amounts = scent_of(simulation, name).max(axis=0)
        color = scent.color or parse_color(distinct_color(index))
        stains.append(Stain(np.array(scent.corners(grammar.world))[:, :2], amounts / (amounts + scent.full), color))
    return stains


def things_of(simulation: Simulation, rows: Table) -> Things:
    compiled, state = simulation.compiled, simulation.state
    things, solids = state.things.take(rows), solids_of(simulation, rows)
    loads = state.counters[rows, -1] if LOAD in compiled.counters else np.zeros(len(rows))
    return Things(
        id=things["id"].copy(),
        parent=things["parent"].copy(),
        template=np.array(compiled.names, object)[things["template"]],
        load=np.array(("", *compiled.names), object)[loads.astype(int)],
        age=simulation.read("step") - things["born"].astype(np.int64),
        generation=things["generation"].astype(np.int64),
        position=things["position"].copy(),
        velocity=velocities_of(simulation, rows),
        size=solids.size,
        scale=things["scale"].astype(float),
        orientation=things["orientation"].astype(float),
        color=solids.color,
        counters={name: state.counters[rows, column] for column, name in enumerate(compiled.grammar.counters)},
    )
