"""Scents and users' meshes as boxes, which are all that a camera can frame."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_vectors
from sgsandbox.geometry.solids import GroundOverlay, Solids, joined, rotation_matrices

DIRECTIONS = unit_vectors(np.array([way for way in product(range(-2, 3), repeat=3) if 2 in np.abs(way)], np.float32))
_MOST_OUTLINED = 50  # solids of one mesh; more of them are each too small to matter
_MOST_VERTICES = 20_000
_SAMPLES = 48  # along each side of a stain
_FAINTEST = 0.1  # cover that is worth seeing


def _slabs(stain: GroundOverlay) -> Solids:
    stride = 1 + max(stain.cover.shape) // _SAMPLES
    cells = np.argwhere(stain.cover[::stride, ::stride] > _FAINTEST)[:, ::-1] * stride
    low, high = stain.corners
    cell, count = (high - low) / stain.cover.shape[::-1], len(cells)
    return Solids(
        shape=np.zeros(count, int),
        template=np.zeros(count, int),
        center=np.pad(low + (cells + 0.5) * cell, ((0, 0), (0, 1))),
        orientation=np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)),
        size=np.tile([*cell * stride, 0.0], (count, 1)),
        color=np.zeros((count, 3)),
    )


def _outlined(solids: Solids, shape: int, mesh: Mesh) -> Solids:
    """Points in place of the solids of this mesh, which may fill little of its box."""
    own = solids.shape == shape
    if not 0 < own.sum() <= _MOST_OUTLINED:
        return solids
    vertices = mesh.vertices[:: 1 + len(mesh.vertices) // _MOST_VERTICES]
    outline = vertices[np.unique((vertices @ DIRECTIONS.T).argmax(axis=0))]
    points = solids.select(np.repeat(np.flatnonzero(own), len(outline)))
    offsets = points.size * np.tile(outline, (own.sum(), 1))
    center = points.center + np.einsum("nij,nj->ni", rotation_matrices(points.orientation), offsets)
    return joined([solids.select(~own), points._replace(center=center, size=np.zeros_like(points.size))])


def boxes_to_frame(solids: Solids, meshes: Iterable[Mesh], stains: list[GroundOverlay]) -> Solids:
    """With flat slabs where a scent shows, since trails are part of what a colony makes."""
    for shape, mesh in enumerate(meshes, len(SHAPES)):
        solids = _outlined(solids, shape, mesh)
    return joined([solids, *map(_slabs, stains)]) if stains else solids
