"""Which solids and strands stand between the camera and the inspected thing, and how they are drawn meanwhile."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.app.model.frames import Group, StrandGroup
from sgsandbox.app.view import picking
from sgsandbox.geometry.joints import Joints, headings_of
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.schema.look import Material
from sgsandbox.render.camera import Camera

FADED_MATERIAL = Material(opacity=0.13)
CLEAR, FADED, LEFT_OUT = range(3)
Fades = NDArray[np.int8]  # one of those for each solid or segment

# These three are parts of the distance from the camera to the thing.
_OPENING = 0.13  # the radius that is faded round the line of sight
_SURROUNDINGS = 0.17  # the radius round the thing that stays clear when the rest is faded
_ROOM = 0.3  # what is this near to the camera would fill the picture
_STEEPNESS = 1.2  # of the opening's pointed end, so that what lies level with the thing stays clear
_LEAST_ROOM, _MOST_BACKING_OFF = 0.15, 2.0  # times the distance that is wanted
_CROWDED = 2.5  # layers of built things, on average, in that part of the picture


class Subject(NamedTuple):
    """The thing that must stay in sight."""

    id: int
    position: tuple[float, float, float]
    size: float
    with_surroundings: bool  # as in a close-up
    fades_the_rest: bool  # all but its surroundings, wherever it is


class Sightline:
    def __init__(self, subject: Subject, camera: Camera) -> None:
        self._subject, self._position = subject, np.array(subject.position)
        self._eye = None if camera.orthographic else camera.eye
        way = camera.axes[2] * camera.distance if self._eye is None else self._eye - self._position
        self._distance = max(float(np.linalg.norm(way)), 1e-6)
        self._toward = way / self._distance

    def of_solids(self, group: Group) -> Fades:
        """Small solids count as points. Those on the line itself are tested by their boxes, whatever their size."""
        fades, size = self._of_balls(group.solids.center, group.radii), self._subject.size
        length = (self._distance if self._eye is not None else 1e3 * self._distance) - size / 2
        start = self._position + self._toward * size / 2
        crossed = picking.crossed(group, start, self._toward, length, size / 4)
        fades[crossed] = np.maximum(fades[crossed], FADED)
        fades[group.ids == self._subject.id] = CLEAR
        return fades

    def of_strands(self, group: StrandGroup) -> Fades:
        points, radius, _, segments = group.strands
        of_ends = self._of_balls(points, radius)[segments].max(axis=1)
        of_middles = self._of_balls(points[segments].mean(axis=1), radius[segments[:, 0]])
        fades: Fades = np.maximum(of_ends, of_middles)
        return fades

    def _of_balls(self, centers: Floats, radii: Floats) -> Fades:
        fades = np.zeros(len(centers), np.int8)
        if not self._subject.with_surroundings:
            return fades
        offsets = centers - self._position.astype(centers.dtype)
        along = offsets @ self._toward.astype(centers.dtype)
        aside = np.sqrt(np.maximum(np.einsum("ij,ij->i", offsets, offsets) - along * along, 0))
        opening = _OPENING * self._distance
        is_small = radii < opening
        fades[is_small & (aside < opening + radii) & (along > _STEEPNESS * aside + radii)] = FADED
        if self._subject.fades_the_rest:
            fades[np.hypot(along, aside) > _SURROUNDINGS * self._distance + radii] = FADED
        if self._eye is not None:
            fades[is_small & (np.hypot(along - self._distance, aside) < _ROOM * self._distance)] = LEFT_OUT
        return fades


def part_of(group: Group | StrandGroup, which: NDArray[np.bool_]) -> Group | StrandGroup:
    """These of its solids or segments."""
    if isinstance(group, StrandGroup):
        strands = group.strands._replace(segments=group.strands.segments[which])
        return group._replace(strands=strands, joints=Joints._make(column[which] for column in group.joints))
    part = Group._make(column[which] if isinstance(column, np.ndarray) else column for column in group)
    return part._replace(solids=group.solids.select(which))


def _built(camera: Camera, groups: Iterable[Group | StrandGroup]) -> tuple[Floats, Floats, Floats]:
    """Of each block and segment: how far it is from the target toward the camera, how far aside, and its area in view.

    Agents are left out, since they move on.
    """
    centers, areas = [np.zeros((0, 3))], [np.zeros(0)]
    for group in groups:
        if isinstance(group, StrandGroup):
            points, radius, _, segments = group.strands
            centers.append(points[segments].mean(axis=1))
            areas.append(radius[segments].sum(axis=1) * headings_of(group.strands)[1])
        else:
            blocks = group.solids.select(~group.are_agents)
            centers.append(blocks.center)
            areas.append((blocks.size * np.roll(blocks.size, 1, axis=1)).mean(axis=1))
    across, up, along = camera.axes @ (np.concatenate(centers) - camera.target).T
    return along, np.hypot(across, up), np.concatenate(areas)


def free_distance(camera: Camera, groups: Iterable[Group | StrandGroup]) -> float:
    """The camera's own distance, or a greater one at which it stands outside what was built, if there is one near."""
    along, aside, _ = _built(camera, groups)
    room = _LEAST_ROOM * camera.distance
    along, aside = along[aside < room], aside[aside < room]
    distances = () if camera.orthographic else camera.distance * np.linspace(1, _MOST_BACKING_OFF, 11)
    return next((float(each) for each in distances if (np.hypot(along - each, aside) > room).all()), camera.distance)


def is_crowded(camera: Camera, groups: Iterable[Group | StrandGroup]) -> bool:
    """Whether so much is built before and behind the target that a thing there would be lost against it."""
    _, aside, areas = _built(camera, groups)
    radius = _SURROUNDINGS * camera.distance
    disc = np.pi * radius**2
    return bool(np.minimum(areas[aside < radius], disc / 4).sum() > _CROWDED * disc)
