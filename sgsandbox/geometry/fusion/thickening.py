"""Any mesh, placed many times, as closed meshes of some least thickness: what fusing starts from."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.fusion.bodies import slices
from sgsandbox.geometry.meshes import Mesh, unit_vectors
from sgsandbox.geometry.solids import Floats, Integers, Solids, rotation_matrices
from sgsandbox.geometry.topology import area_vectors, clusters, cone_volumes, members, twins, welded

TRIANGLES_AT_ONCE = 60_000
_SHEET_THICKNESS = 0.02  # of the solid's size
_DIRECTIONS = unit_vectors(np.array([steps for steps in product(range(-2, 3), repeat=3) if any(steps)], float))
# A hexagonal prism: two fans and six walls.
_TILE = np.array(
    [(0, corner + 1, corner) for corner in range(1, 5)]
    + [(6, corner + 6, corner + 7) for corner in range(1, 5)]
    + [(corner, (corner + 1) % 6, corner + 6) for corner in range(6)]
    + [((corner + 1) % 6, (corner + 1) % 6 + 6, corner + 6) for corner in range(6)]
)


class ClosedMeshes(NamedTuple):
    """Closed surfaces that share their triangles."""

    vertices: Floats  # (n, v, 3)
    triangles: Integers  # (t, 3)
    colors: Integers  # (n, t) or (n, 1), as 0xRRGGBB


class Shell(NamedTuple):
    """A closed part of a mesh, in a box of its own that can be widened."""

    vertices: Floats  # (v, 3), from -0.5 to 0.5 along the box's edges
    triangles: Integers
    edges: Floats  # (3, 3), one to a row
    middle: Floats
    width: float  # the least, as a part of the box


class Decomposition(NamedTuple):
    shells: list[Shell]
    sheet: Floats  # (t, 3, 3) the corners of the triangles that enclose nothing

    @property
    def triangle_count(self) -> int:
        return sum(len(shell.triangles) for shell in self.shells) + len(self.sheet) * len(_TILE)


def decompose(mesh: Mesh) -> Decomposition:
    points, rows = welded(mesh.vertices)
    triangles = rows[mesh.triangles]
    back = twins(triangles)
    linked = np.flatnonzero(back >= 0)
    labels = clusters(len(triangles), linked // 3, back[linked] // 3)
    in_sheet = np.isin(labels, labels[np.flatnonzero(back < 0) // 3])
    parts, shells = members(labels), []
    for part in parts:
        if not in_sheet[part[0]]:
            used, own = np.unique(triangles[part], return_inverse=True)
            shell = _shell(points[used], own.reshape(-1, 3), whole=len(parts) == 1)
            shells += [shell] if shell else []
            in_sheet[part] = shell is None
    return Decomposition(shells, points[triangles[in_sheet]])


def _shell(points: Floats, triangles: Integers, *, whole: bool) -> Shell | None:
    """None if it is flat. A part, such as a leg, has axes of its own."""
    axes = np.eye(3) if whole else np.linalg.eigh(np.cov(points.T))[1].T
    axes[2] = np.cross(axes[0], axes[1])
    low, high = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
    vertices = (points @ axes.T - (low + high) / 2) / np.maximum(high - low, 1e-9)
    volume = cone_volumes(vertices[triangles]).sum()
    if abs(volume) < 1e-4 or (high - low).min() < 1e-6 * (high - low).max():
        return None
    width = min(float(np.ptp(vertices @ some.T, axis=0).min()) for some in np.split(_DIRECTIONS, 4))
    outward = triangles if volume > 0 else triangles[:, ::-1]
    return Shell(vertices, outward, axes * (high - low)[:, None], (low + high) / 2 @ axes, width)


def closed_meshes_of(
    decomposition: Decomposition, solids: Solids, colors: Integers, least: float, margin: float
) -> Iterator[ClosedMeshes]:
    """Each is at least `least` thick, and then grown by `margin` on every side."""
    for shell in decomposition.shells:
        for rows in slices(len(colors), max(TRIANGLES_AT_ONCE // len(shell.triangles), 1)):
            vertices = _thickened(shell, solids.select(rows), least, margin)
            yield ClosedMeshes(vertices, shell.triangles, colors[rows, None])
    for pairs in slices(len(colors) * len(decomposition.sheet), TRIANGLES_AT_ONCE // len(_TILE)):
        owners, triangles = np.divmod(np.arange(pairs.start, pairs.stop), len(decomposition.sheet))
        some = solids.select(owners)
        corners = decomposition.sheet[triangles] @ _axes(some) + some.center[:, None]
        reach = np.maximum(least, _SHEET_THICKNESS * some.size.max(axis=1)) / 2 + margin
        areas = area_vectors(corners)
        real = np.linalg.norm(areas, axis=1) > 1e-12 * reach**2
        if real.any():
            yield ClosedMeshes(
                _tiles(corners[real], unit_vectors(areas[real]), reach[real]), _TILE, colors[owners[real], None]
            )


def _axes(solids: Solids) -> Floats:
    """(n, 3, 3), one to a row, as long as the solid's sizes but never of no length."""
    sizes = np.maximum(solids.size, 1e-6 * solids.size.max(axis=1, keepdims=True))
    axes: Floats = rotation_matrices(unit_vectors(solids.orientation)).transpose(0, 2, 1) * sizes[:, :, None]
    return axes


def _thickened(shell: Shell, solids: Solids, least: float, margin: float) -> Floats:
    axes = _axes(solids)
    edges = shell.edges @ axes
    faces = unit_vectors(np.cross(np.roll(edges, -1, axis=1), np.roll(edges, -2, axis=1)))
    depths = np.einsum("nij,nij->ni", edges, faces)[..., None]
    added = np.maximum(least / shell.width - depths, 0) + 2 * margin
    # Along the faces' normals, since a stretched solid shears its parts' boxes.
    vertices: Floats = shell.vertices @ (edges + faces * added) + (shell.middle @ axes + solids.center)[:, None]
    return vertices


def _tiles(corners: Floats, normals: Floats, reach: Floats) -> Floats:
    """A prism round each triangle. It reaches past the edges too, so that no groove opens along a fold."""
    ends = np.roll(corners, -1, axis=1)
    outward = np.cross(unit_vectors(ends - corners), normals[:, None]) * reach[:, None, None]
    rim = np.stack([corners + outward, ends + outward], axis=2).reshape(-1, 6, 3)
    up = (normals * reach[:, None])[:, None]
    return np.concatenate([rim - up, rim + up], axis=1)
