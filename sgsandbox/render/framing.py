"""Turns ground overlays and users' meshes into boxes, since the camera frames only boxes."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_vectors
from sgsandbox.geometry.solids import GroundOverlay, Solids, joined, rotation_matrices

DIRECTIONS = unit_vectors(
    np.array([direction for direction in product(range(-2, 3), repeat=3) if 2 in np.abs(direction)], np.float32)
)
_MAX_OUTLINED = 50  # solids of one mesh; more of them are each too small to matter
_MAX_VERTICES = 20_000
_SAMPLES = 48  # along each side of a ground overlay
_MIN_OPACITY = 0.1  # the least opacity that is framed


def _overlay_boxes(overlay: GroundOverlay) -> Solids:
    stride = 1 + max(overlay.cover.shape) // _SAMPLES
    cells = np.argwhere(overlay.cover[::stride, ::stride] > _MIN_OPACITY)[:, ::-1] * stride
    low, high = overlay.corners
    cell, count = (high - low) / overlay.cover.shape[::-1], len(cells)
    return Solids(
        shape=np.zeros(count, int),
        template=np.zeros(count, int),
        center=np.pad(low + (cells + 0.5) * cell, ((0, 0), (0, 1))),
        orientation=np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)),
        size=np.tile([*cell * stride, 0.0], (count, 1)),
        color=np.zeros((count, 3)),
    )


def _with_extreme_vertices(solids: Solids, shape: int, mesh: Mesh) -> Solids:
    """Replaces this mesh's solids by their extreme vertices, since a mesh may fill little of its box."""
    own = solids.shape == shape
    if not 0 < own.sum() <= _MAX_OUTLINED:
        return solids
    vertices = mesh.vertices[:: 1 + len(mesh.vertices) // _MAX_VERTICES]
    outline = vertices[np.unique((vertices @ DIRECTIONS.T).argmax(axis=0))]
    points = solids.select(np.repeat(np.flatnonzero(own), len(outline)))
    offsets = points.size * np.tile(outline, (own.sum(), 1))
    center = points.center + np.einsum("nij,nj->ni", rotation_matrices(points.orientation), offsets)
    return joined([solids.select(~own), points._replace(center=center, size=np.zeros_like(points.size))])


def boxes_to_frame(solids: Solids, meshes: Iterable[Mesh], ground_overlays: list[GroundOverlay]) -> Solids:
    """Adds flat boxes where an overlay is visible, since trails are part of what a colony makes."""
    for shape, mesh in enumerate(meshes, len(SHAPES)):
        solids = _with_extreme_vertices(solids, shape, mesh)
    return joined([solids, *map(_overlay_boxes, ground_overlays)]) if ground_overlays else solids
