"""Rows of things as the solids that stand for them."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from sgsandbox.engine.model import NONE, REGISTER_COUNT, UPRIGHT
from sgsandbox.engine.stages.appearance import compute_solids
from sgsandbox.engine.state import State
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.solids import Solids, joined, rotation_matrices
from sgsandbox.kernels.jit import Table

if TYPE_CHECKING:
    from sgsandbox.engine.compile.compiler import Compiled

_LOAD_SIZE = 0.36  # of its carrier's length
_LOAD_SPOT = (0.0, 0.14, 0.5)  # in the carrier's frame and length


def velocities_of(state: State, rows: Table) -> Table:
    actors = state.actors[: state.header["actors"][0]]
    velocities = np.zeros((len(rows), 3))
    if len(actors):
        indices = np.searchsorted(actors["row"], rows).clip(max=len(actors) - 1)
        acting = actors["row"][indices] == rows
        velocities[acting] = actors["velocity"][indices[acting]]
    return velocities


@cache
def _undersides() -> Table:
    """(shapes, 3): how far each reaches below its middle along its own axes."""
    return np.array([-unit_mesh(shape).vertices.min(axis=0) for shape in SHAPES])


def solids_of(compiled: "Compiled", state: State, rows: Table, link_kind: int = NONE) -> Solids:
    templates = state.things["template"][rows]
    solids = Solids(
        shape=compiled.shapes[templates],
        template=templates,
        center=np.empty((len(rows), 3)),
        orientation=np.empty((len(rows), 4)),
        size=np.empty((len(rows), 3)),
        color=np.empty((len(rows), 3)),
    )
    compute_solids(compiled.model, state, np.zeros(REGISTER_COUNT), rows, velocities_of(state, rows), solids, link_kind)
    if compiled.grammar.terrain and link_kind == NONE:  # what is on it stands on the ground, whatever its size
        made_from = compiled.model.templates
        standing = np.flatnonzero((made_from["priority"] != NONE)[templates])
        up = np.where((made_from["pose"] == UPRIGHT) | (made_from["mind"] == NONE), 2, 1)[templates[standing]]
        undersides = np.vstack(
            [_undersides(), *(-own.vertices.min(axis=0) for own in compiled.grammar.shapes.values())]
        )
        solids.center[standing, 2] += undersides[solids.shape[standing], up] * solids.size[standing, up]
    return solids


def with_loads(compiled: "Compiled", state: State, rows: Table) -> tuple[Solids, Table]:
    """The solids of these rows, then a small one before each that carries something; and the row of each solid."""
    solids = solids_of(compiled, state, rows)
    if not compiled.loads:
        return solids, rows
    loads = state.things["load"][rows]
    laden = np.flatnonzero((loads != NONE) & (compiled.shapes[loads] != NONE))
    carriers, loads = solids.select(laden), loads[laden]
    lengths = carriers.size.max(axis=1, keepdims=True)
    carried = carriers._replace(
        shape=compiled.shapes[loads],
        center=carriers.center + rotation_matrices(carriers.orientation) @ _LOAD_SPOT * lengths,
        size=np.repeat(lengths * _LOAD_SIZE, 3, axis=1),
        color=compiled.model.colors[compiled.model.templates["colors"][loads, 0]],
    )
    return joined([solids, carried]), np.concatenate([rows, rows[laden]])
