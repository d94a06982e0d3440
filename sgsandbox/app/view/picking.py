"""Finding things under the pointer."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sgsandbox.app.model.frames import Group
from sgsandbox.app.model.session import Thing
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.solids import Floats, Integers, Solids, half_extents, rotation_matrices


class Hit(NamedTuple):
    depth: float
    group: Group
    place: int

    @property
    def thing(self) -> Thing:
        return thing_at(self.group, self.place)

    @property
    def box(self) -> tuple[Floats, Floats]:
        """Its middle, and half its extent along the world's axes."""
        solid = _boxes(self.group, np.array([self.place]))
        return solid.center[0].astype(float), half_extents(solid)[0].astype(float)


def _boxes(group: Group, places: Integers) -> Solids:
    """A user's mesh fills its size only along its longest side."""
    solids = group.solids.select(places)
    sides = np.vstack([np.ones((len(SHAPES), 3)), *(np.ptp(mesh.vertices, axis=0) for mesh in group.shapes)])
    return solids._replace(size=solids.size * sides[solids.shape])


def thing_at(group: Group, place: int) -> Thing:
    template = group.names[group.solids.template[place]]
    return Thing(
        int(group.ids[place]), template, group.positions[place], int(group.born[place]), bool(group.are_started[place])
    )


def near_ray(group: Group, eye: Floats, ray: Floats, spread: float, *, padded: bool = True) -> Floats:
    """The places of the things within a cone round the ray, whose radius is `spread` at depth 1."""
    direction = ray / np.linalg.norm(ray)
    side = np.cross(direction, np.eye(3)[np.abs(direction).argmin()])
    side /= np.linalg.norm(side)
    axes = np.array([side, np.cross(direction, side), direction])
    across, up, ahead = axes.astype(np.float32) @ group.solids.center.T - (axes @ eye).astype(np.float32)[:, None]
    reach = ahead * np.float32(spread) + (group.radii if padded else 0)
    return np.flatnonzero((across * across + up * up <= reach * reach) & (ahead > 0))


def pick(groups: Iterable[Group], eye: Floats, ray: Floats, slack: float) -> Hit | None:
    """The nearest thing whose box the ray passes through. None counts as thinner than `slack` at depth 1.

    An agent wins over a block just in front of it, since it is usually half inside its own trace.
    """
    best: Hit | None = None
    least = np.inf
    for group in groups:
        places = near_ray(group, eye, ray, slack)
        if len(places) == 0:
            continue
        solids = _boxes(group, places)
        frames = rotation_matrices(solids.orientation)
        origins, directions = np.einsum("nij,ni->nj", frames, eye - solids.center), ray @ frames
        half = np.maximum(solids.size / 2, slack * np.linalg.norm(origins, axis=1, keepdims=True))
        directions = np.where(directions == 0, 1e-12, directions)
        walls = np.array([(-half - origins) / directions, (half - origins) / directions])
        entry, leaving = walls.min(axis=0).max(axis=1), walls.max(axis=0).min(axis=1)
        ranks = np.where(
            (entry <= leaving) & (entry > 0), entry - group.are_agents[places] * 2 * group.radii[places], np.inf
        )
        if ranks.min() < least:
            least, best = ranks.min(), Hit(float(entry[ranks.argmin()]), group, int(places[ranks.argmin()]))
    return best
