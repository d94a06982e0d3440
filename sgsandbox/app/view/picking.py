"""Finding things under the pointer."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sgsandbox.app.model.frames import Group, StrandGroup
from sgsandbox.app.model.session import PickedThing
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Integers, Solids, half_extents, rotation_matrices

_LARGE = 0.1  # a radius, per unit of distance, from which a user's mesh is picked by its triangles


class Hit(NamedTuple):
    depth: float
    group: Group
    solid_index: int
    hit_point: Floats | None = None  # the point on a strand or a large mesh, of which a box says little

    @property
    def thing(self) -> PickedThing:
        return thing_at(self.group, self.solid_index)

    @property
    def box(self) -> tuple[Floats, Floats]:
        """Its middle, and half its extent along the world's axes."""
        if self.hit_point is not None:
            return self.hit_point, np.zeros(3)
        solid = _boxes(self.group, np.array([self.solid_index]))
        return solid.center[0].astype(float), half_extents(solid)[0].astype(float)


def _boxes(group: Group, indices: Integers) -> Solids:
    """A user's mesh fills its size only along its longest side."""
    solids = group.solids.select(indices)
    sides = np.vstack([np.ones((len(SHAPES), 3)), *(np.ptp(mesh.vertices, axis=0) for mesh in group.shapes)])
    return solids._replace(size=solids.size * sides[solids.shape])


def _depth_of(mesh: Mesh, origin: Floats, direction: Floats) -> float:
    """How far along a ray its first triangle is, in lengths of `direction`; infinite if it meets none."""
    axes = _axes_along(direction)
    across, up, ahead = axes @ (mesh.vertices - origin).T
    first, second = np.roll(mesh.triangles, 1, axis=1), np.roll(mesh.triangles, 2, axis=1)
    barycentric = across[first] * up[second] - across[second] * up[first]
    is_hit = ((barycentric >= 0).all(axis=1) | (barycentric <= 0).all(axis=1)) & barycentric.any(axis=1)
    depths = np.average(ahead[mesh.triangles[is_hit]], 1, barycentric[is_hit]) / np.linalg.norm(direction)
    return float(depths[depths > 0].min(initial=np.inf))


def _axes_along(ray: Floats) -> Floats:
    direction = ray / np.linalg.norm(ray)
    side = np.cross(direction, np.eye(3)[np.abs(direction).argmin()])
    side /= np.linalg.norm(side)
    return np.array([side, np.cross(direction, side), direction])


def thing_at(group: Group, index: int) -> PickedThing:
    template = group.names[group.solids.template[index]]
    return PickedThing(
        int(group.ids[index]), template, group.positions[index], int(group.born[index]), bool(group.are_initial[index])
    )


def near_ray(group: Group, eye: Floats, ray: Floats, spread: float, *, padded: bool = True) -> Floats:
    """The indices of the things within a cone around the ray, whose radius is `spread` at depth 1."""
    axes = _axes_along(ray)
    across, up, ahead = axes.astype(np.float32) @ group.solids.center.T - (axes @ eye).astype(np.float32)[:, None]
    reach = ahead * np.float32(spread) + (group.radii if padded else 0)
    return np.flatnonzero((across * across + up * up <= reach * reach) & (ahead > 0))


def pick_strand(groups: Iterable[StrandGroup], eye: Floats, ray: Floats, padding: float) -> Hit | None:
    """The linked thing that is nearest to where the ray first meets a strand."""
    axes, hits = _axes_along(ray), []
    for group in groups:
        strands = group.strands
        aside = strands.points @ axes[0] - eye @ axes[0]
        reach = strands.radius + padding * (strands.points @ axes[2] - eye @ axes[2])
        sides = (aside > reach).view(np.int8) - (aside < -reach).view(np.int8)
        segments = strands.segments[sides[strands.segments[:, 0]] * sides[strands.segments[:, 1]] < 1]
        starts, ends = (strands.points[segments.T] - eye) @ axes.T
        spans = ends - starts
        along = -np.einsum("ij,ij->i", starts[:, :2], spans[:, :2]) / np.maximum((spans[:, :2] ** 2).sum(axis=1), 1e-30)
        across, up, ahead = (starts + along.clip(0, 1)[:, None] * spans).T
        radius = strands.radius[segments[:, 0]]
        is_hit = (np.hypot(across, up) <= np.maximum(radius, padding * ahead)) & (ahead > radius)
        if is_hit.any():
            depth = float((ahead - radius)[is_hit].min() / np.linalg.norm(ray))
            nearest = np.linalg.norm(group.ends.positions - (eye + ray * depth), axis=1).argmin()
            hits.append(Hit(depth, group.ends, int(nearest), eye + ray * depth))
    return min(hits, key=lambda hit: hit.depth, default=None)


def _in_own_frames(solids: Solids, origin: Floats, ray: Floats) -> tuple[Floats, Floats]:
    frames = rotation_matrices(solids.orientation)
    directions = ray @ frames
    return np.einsum("nij,ni->nj", frames, origin - solids.center), np.where(directions == 0, 1e-12, directions)


def _through_boxes(half: Floats, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """The depths at which each ray enters and leaves its box. It misses if they are the wrong way round."""
    slabs = np.array([(-half - origins) / directions, (half - origins) / directions])
    return slabs.min(axis=0).max(axis=1), slabs.max(axis=0).min(axis=1)


def crossed(group: Group, start: Floats, direction: Floats, length: float, margin: float) -> Integers:
    """The indices of the things whose boxes, widened by `margin`, a line passes through. `direction` is a unit."""
    axes = _axes_along(direction)
    across, up, _ = axes.astype(np.float32) @ group.solids.center.T - (axes @ start).astype(np.float32)[:, None]
    indices = np.flatnonzero(across * across + up * up <= (group.radii + 2 * margin) ** 2)
    solids = _boxes(group, indices)
    origins, directions = _in_own_frames(solids, start, direction)
    entry, exit_depth = _through_boxes(solids.size / 2 + margin, origins, directions)
    is_hit = (entry <= exit_depth) & (exit_depth > 0) & (entry < length)
    is_large = group.radii[indices] > _LARGE * np.linalg.norm(origins, axis=1) + 4 * margin
    for at in np.flatnonzero(is_hit & is_large & (solids.shape >= len(SHAPES)) & (solids.size > 0).all(axis=1)):
        mesh, size = group.shapes[solids.shape[at] - len(SHAPES)], group.solids.size[indices[at]]
        is_hit[at] = _depth_of(mesh, origins[at] / size, directions[at] / size) < length
    return indices[is_hit]


def pick(groups: Iterable[Group], eye: Floats, ray: Floats, padding: float) -> Hit | None:
    """The nearest thing whose box the ray passes through. Boxes are padded to at least `padding` at depth 1.

    An agent wins over a block just in front of it, since it is usually half inside its own trace.
    """
    best: Hit | None = None
    least = np.inf
    for group in groups:
        indices = near_ray(group, eye, ray, padding)
        if len(indices) == 0:
            continue
        solids = _boxes(group, indices)
        origins, directions = _in_own_frames(solids, eye, ray)
        half = np.maximum(solids.size / 2, padding * np.linalg.norm(origins, axis=1, keepdims=True))
        entry, exit_depth = _through_boxes(half, origins, directions)
        is_hit = (entry <= exit_depth) & (exit_depth > 0)
        is_large = group.radii[indices] > _LARGE * np.linalg.norm(origins, axis=1)
        traced = is_hit & is_large & (solids.shape >= len(SHAPES)) & (solids.size > 0).all(axis=1)
        for at in np.flatnonzero(traced):
            mesh, size = group.shapes[solids.shape[at] - len(SHAPES)], group.solids.size[indices[at]]
            entry[at] = _depth_of(mesh, origins[at] / size, directions[at] / size)
        ranks = np.where(is_hit & (entry > 0), entry - group.are_agents[indices] * 2 * group.radii[indices], np.inf)
        if ranks.min() < least:
            at, least = ranks.argmin(), ranks.min()
            best = Hit(float(entry[at]), group, int(indices[at]), eye + ray * entry[at] if traced[at] else None)
    return best
