"""Copies of what is in a world, for users, pictures and meshes. Nothing here changes it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sgsandbox.engine.model import NONE
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import solids_of, velocities_of, with_loads
from sgsandbox.geometry.solids import GroundOverlay, Solids
from sgsandbox.grammar.schema.presets import distinct_color
from sgsandbox.grammar.schema.scalars import parse_color
from sgsandbox.kernels.jit import Table
from sgsandbox.spatial.scent_fields import EAST, NORTH, cells_of

_EDGE_TEXELS = 1024  # along a side
_FLOOR, _FLOOR_COVER = (0.46, 0.44, 0.42), 0.14
_GRAPH, _GRAPH_COVER = (0.55, 0.6, 0.7), 0.35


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

    def columns(self) -> dict[str, NDArray[Any]]:
        """Flat arrays under the names of the CSV's columns, as `pandas.DataFrame` takes them."""
        codes = np.round(self.color * 255).astype(int) @ [1 << 16, 1 << 8, 1]
        vectors = {"": self.position, "velocity_": self.velocity, "size_": self.size}
        return {
            **{name: getattr(self, name) for name in ("id", "template", "parent", "generation", "age")},
            **{start + axis: vector[:, at] for start, vector in vectors.items() for at, axis in enumerate("xyz")},
            "color": np.array([f"#{code:06x}" for code in codes.tolist()], object),
            **{f"counter_{name}": values for name, values in self.counters.items()},
        }


def living_rows(simulation: Simulation, of_templates: Table, first: int = 0, last: int | None = None) -> Table:
    """`of_templates` has a truth value for each template."""
    things = simulation.state.things[: simulation.read("rows")][first:last]
    return first + np.flatnonzero((things["alive"] != 0) & of_templates[things["template"]])


def visible_solids(simulation: Simulation) -> Solids:
    rows = living_rows(simulation, simulation.compiled.shapes != NONE)
    return with_loads(simulation.compiled, simulation.state, rows)[0]


def scent_of(simulation: Simulation, name: str) -> Table:
    """A view, indexed [z, y, x]."""
    field = simulation.compiled.model.scents[list(simulation.compiled.grammar.scents).index(name)]
    return cells_of(field, simulation.state.scents[simulation.read("step") & 1])


def _drawn_edges(layers: Table) -> Table:
    """Each edge as a line of texels from the middle of its cell to that of the next."""
    _, height, width = layers.shape
    fine = max(1, min(7, _EDGE_TEXELS // max(height, width)) - 1 | 1)
    picture = np.zeros(((height + 2) * fine, (width + 2) * fine), np.float32)
    for layer, east, north in zip(layers, EAST, NORTH, strict=True):
        for along in range(fine):
            spots = picture[fine + fine // 2 + north * along :: fine, fine + fine // 2 + east * along :: fine]
            np.maximum(spots[:height, :width], layer, out=spots[:height, :width])
    return picture[fine:-fine, fine:-fine]


def ground_overlays_of(simulation: Simulation) -> dict[str | None, GroundOverlay]:
    """By scent. The terrain's floor comes first, under None."""
    grammar = simulation.compiled.grammar
    ground_overlays: dict[str | None, GroundOverlay] = {}
    if grammar.terrain:
        ground_overlays[None] = GroundOverlay(
            np.array([(0, 0), grammar.terrain.sides], float), np.full((1, 1), _FLOOR_COVER), _FLOOR
        )
    for index, (name, scent) in enumerate(grammar.scents.items()):
        if not scent.visible:
            continue
        cells = scent_of(simulation, name)
        drawn = _drawn_edges(cells) if scent.edges else cells[0] if scent.flat else cells
        amounts = (drawn / scent.full).clip(max=1e3) ** scent.contrast
        color = scent.color or parse_color(distinct_color(index))
        ground_overlays[name] = GroundOverlay(
            np.array(scent.corners(grammar))[:, : drawn.ndim], amounts / (amounts + 1), color
        )
    return ground_overlays


def graph_of(simulation: Simulation) -> GroundOverlay:
    """The edges that ants may walk. One across a corner needs the cells beside it free."""
    assert simulation.colony
    maps = simulation.colony.maps(simulation.state)
    directions = np.unpackbits(maps.exits.reshape(1, *maps.passable.shape), axis=0, bitorder="little") & maps.passable
    directions[1::2] &= directions[0::2] & np.roll(directions[0::2], -1, axis=0)
    corners = np.array([(0, 0), maps.passable.shape[::-1]], float)
    return GroundOverlay(corners, _drawn_edges(directions) * _GRAPH_COVER, _GRAPH)


def things_of(simulation: Simulation, rows: Table) -> Things:
    compiled, state = simulation.compiled, simulation.state
    things, solids = state.things.take(rows), solids_of(compiled, state, rows)
    return Things(
        id=things["id"].copy(),
        parent=things["parent"].copy(),
        template=np.array(compiled.names, object)[things["template"]],
        load=np.array((*compiled.names, ""), object)[things["load"]],
        age=simulation.read("step") - things["born"].astype(np.int64),
        generation=things["generation"].astype(np.int64),
        position=things["position"].copy(),
        velocity=velocities_of(state, rows),
        size=solids.size,
        scale=things["scale"].astype(float),
        orientation=things["orientation"].astype(float),
        color=solids.color,
        counters={name: state.counters[rows, column] for column, name in enumerate(compiled.grammar.counters)},
    )
