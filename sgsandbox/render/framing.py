"""Turns ground overlays, strands and users' meshes into boxes, since the camera frames only boxes."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_vectors
from sgsandbox.geometry.solids import Floats, GroundOverlay, Solids, joined, rotation_matrices
from sgsandbox.geometry.strands import Strands
from sgsandbox.render.camera import bounds

DIRECTIONS = unit_vectors(
    np.array([direction for direction in product(range(-2, 3), repeat=3) if 2 in np.abs(direction)], np.float32)
)
_MAX_OUTLINED = 50  # solids of one mesh; more of them are each too small to matter
_MAX_VERTICES = 20_000
_SAMPLES = 48  # along each side of a ground overlay
_MIN_OPACITY = 0.1  # the least opacity that is framed


def _upright_boxes(centers: Floats, sizes: Floats) -> Solids:
    zeros, upright = np.zeros(len(centers), int), np.tile([0.0, 0.0, 0.0, 1.0], (len(centers), 1))
    return Solids(zeros, zeros, centers, upright, sizes, np.zeros_like(centers))


def _overlay_boxes(overlay: GroundOverlay) -> Solids:
    stride = 1 + max(overlay.cover.shape) // _SAMPLES
    cover, missing = overlay.cover, (0, 3 - overlay.cover.ndim)
    cells = np.argwhere(cover[(slice(None, None, stride),) * cover.ndim] > _MIN_OPACITY)[:, ::-1] * stride
    low, high = overlay.corners
    cell = (high - low) / cover.shape[::-1]
    centers = np.pad(low + (cells + 0.5) * cell, ((0, 0), missing))
    return _upright_boxes(centers, np.tile(np.pad(cell * stride, missing), (len(cells), 1)))


def strand_boxes(kinds: Iterable[Strands], stride: int = 1) -> Solids:
    """A box round the ball at each point, or at one in every `stride`."""
    return joined([_upright_boxes(each.points[::stride], np.outer(each.radius[::stride], [2, 2, 2])) for each in kinds])


def is_among(solids: Solids, boxes: Solids) -> NDArray[np.bool_]:
    """Which solids have their centres within the bounds of these boxes, as the things that strands join do."""
    if not len(boxes.shape):
        return np.zeros(len(solids.shape), bool)
    low, high = bounds(boxes)
    within: NDArray[np.bool_] = ((low <= solids.center) & (solids.center <= high)).all(axis=1)
    return within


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
    """Adds boxes where an overlay is visible, since trails are part of what a colony makes."""
    for shape, mesh in enumerate(meshes, len(SHAPES)):
        solids = _with_extreme_vertices(solids, shape, mesh)
    return joined([solids, *map(_overlay_boxes, ground_overlays)]) if ground_overlays else solids
