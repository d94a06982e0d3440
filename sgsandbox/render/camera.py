"""The camera, and framing solids with it."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np

from sgsandbox.geometry.solids import Floats, Solids, half_extents, rotation_matrices
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.film_time import END
from sgsandbox.grammar.schema.look import USUAL_LENS, VIEWS

Point = tuple[float, float, float]
_HALF_FRAME, _MODEL_HEIGHT = 12, 100  # millimetres
_FILL = 0.88


@lru_cache(64)
def axes_toward(azimuth: float, elevation: float) -> Floats:
    """The rows are right, up and back for a camera that looks from this direction."""
    azimuth_radians, elevation_radians = math.radians(azimuth), math.radians(elevation)
    east, north, level, high = (
        math.cos(azimuth_radians),
        math.sin(azimuth_radians),
        math.cos(elevation_radians),
        math.sin(elevation_radians),
    )
    axes = np.array([(east, north, 0.0), (-north * high, east * high, level), (north * level, -east * level, high)])
    axes.flags.writeable = False
    return axes


def bounds(solids: Solids) -> Floats:
    """The lowest and the highest corner."""
    center, half = np.ascontiguousarray(solids.center.T), half_extents(solids).T  # NumPy reduces rows far faster
    return np.array([(center - half).min(axis=1), (center + half).max(axis=1)])


def corner_elevation(solids: Solids) -> float:
    """Higher for a flat artefact, which would look like a sliver from near the ground."""
    *sides, height = np.ptp(bounds(solids), axis=0)
    tallness = height / max(min(sides), 1e-9)
    return float(np.interp(tallness, (0.06, 0.2), (VIEWS["aerial"].elevation, VIEWS["corner"].elevation)))


def _point(vector: Floats) -> Point:
    return float(vector[0]), float(vector[1]), float(vector[2])


@dataclass(frozen=True)
class Camera:
    target: Point = (0.0, 0.0, 8.0)
    distance: float = 60.0
    azimuth: float = 30.0
    elevation: float = 14.0
    orthographic: bool = False  # the view is then as large as the perspective view is at the target
    lens: float = USUAL_LENS
    focus: float | None = None  # the depth that is sharp, if not the target's
    aperture: float | None = None  # an f-number

    @classmethod
    def of(cls, grammar: DocumentSettings, solids: Solids, aspect: float, *, turntable: bool = False) -> "Camera":
        """The grammar's camera. Values that it does not set are chosen to frame the solids."""
        wanted = grammar.camera.at(END)
        camera = cls(
            **wanted.viewpoint._asdict(), lens=wanted.lens or USUAL_LENS, focus=wanted.focus, aperture=wanted.aperture
        )
        if len(solids.center):
            if wanted.tilts:
                camera = replace(camera, elevation=corner_elevation(solids))
            camera = (camera.turntable_framing if turntable else camera.framing)(solids, aspect)
        return replace(camera, target=wanted.target or camera.target, distance=wanted.distance or camera.distance)

    @property
    def slope(self) -> float:
        """Half the view's height, per unit of depth."""
        return _HALF_FRAME / self.lens

    @property
    def lens_radius(self) -> float:
        """A world has no scale, so what fills the frame at the focus is taken to be a model of a set height."""
        if not self.aperture or self.orthographic:
            return 0.0
        return _HALF_FRAME / _MODEL_HEIGHT * (self.focus or self.distance) / self.aperture

    @property
    def axes(self) -> Floats:
        return axes_toward(self.azimuth, self.elevation)

    @property
    def eye(self) -> Floats:
        eye: Floats = np.add(self.target, self.axes[2] * self.distance)
        return eye

    def framing(self, solids: Solids, aspect: float) -> "Camera":
        """Keeps the direction, and fits the sides of the view frustum tightly to the solids."""
        if len(solids.center) == 0:
            return self
        right, up, back = self.axes
        slopes = np.array([self.slope * aspect, self.slope]) * _FILL
        leans = slopes * (not self.orthographic)
        sides = np.array(
            [sign * axis + lean * back for axis, lean in zip((right, up), leans, strict=True) for sign in (1, -1)]
        )
        spans = np.abs(sides @ rotation_matrices(solids.orientation)) @ solids.size[:, :, None] / 2
        reach = (solids.center @ sides.T + spans[:, :, 0]).max(axis=0).reshape(2, 2)
        across, along = (reach[:, 0] - reach[:, 1]) / 2
        middle = (solids.center.min(axis=0) + solids.center.max(axis=0)) @ back / 2
        distance = ((reach.sum(axis=1) / 2 - leans * middle) / slopes).max()
        target = across * right + along * up + middle * back
        return replace(self, target=_point(target), distance=max(float(distance), 1e-3))

    def backed_off(self, solids: Solids, aspect: float) -> "Camera":
        """Keeps the direction and the target, and takes the distance from which the solids just fit."""
        slopes = np.repeat([self.slope * aspect, self.slope], 2) * _FILL
        right, up, back = self.axes
        sides = np.array([right, -right, up, -up]) / slopes[:, None] + back * (not self.orthographic)
        spans = np.abs(sides @ rotation_matrices(solids.orientation)) @ solids.size[:, :, None] / 2
        return replace(
            self, distance=float(((solids.center - self.target) @ sides.T + spans[:, :, 0]).max(initial=1e-3))
        )

    def turntable_framing(self, solids: Solids, aspect: float) -> "Camera":
        """Aims at the solids' vertical axis, from far enough that they stay in view during a whole orbit."""
        low, high = bounds(solids)
        axis = (low + high)[:2] / 2
        turns = rotation_matrices(solids.orientation) * solids.size[:, None, :] / 2
        radii = np.zeros(len(turns))
        for signs in product((1, -1), repeat=3):
            radii = np.maximum(radii, np.hypot(*(solids.center[:, :2] - axis + turns[:, :2] @ signs).T))
        half_heights = np.abs(turns[:, 2]).sum(axis=1)
        right, up, back = self.axes
        slopes = np.array([self.slope * aspect, self.slope, self.slope]) * _FILL
        leans = slopes * (not self.orthographic)
        sides = np.array([right, up, -up]) + leans[:, None] * back
        # How far each side of the view must stand off from the ring that each solid sweeps.
        rings = np.outer(radii, np.hypot(*sides[:, :2].T)) + np.outer(half_heights, np.abs(sides[:, 2]))
        reach = (rings + np.outer(solids.center[:, 2], sides[:, 2])).max(axis=0)
        heights = np.linspace(low[2], high[2], 101)
        distances = ((reach - np.outer(heights, sides[:, 2])) / slopes)[:, 1:].max(axis=1)
        height = heights[distances.argmin()]
        distance = ((reach - height * sides[:, 2]) / slopes).max()
        return replace(self, target=_point(np.array([*axis, height])), distance=max(float(distance), 1e-3))

    def orbited(self, azimuth: float, elevation: float) -> "Camera":
        return replace(
            self,
            azimuth=(self.azimuth + azimuth) % 360,
            elevation=min(90, max(-90, self.elevation + elevation)),
        )

    def turned(self, azimuth: float, elevation: float) -> "Camera":
        """Changes the direction and keeps the eye's position."""
        camera = self.orbited(azimuth, elevation)
        return camera.moved(self.eye - camera.eye)

    def moved(self, offset: Floats) -> "Camera":
        return replace(self, target=_point(np.add(self.target, offset)))

    def zoomed(self, factor: float, anchor: Floats) -> "Camera":
        """Closer to `anchor`, which stays where it is in the picture."""
        factor = min(1e9, max(1e-2, self.distance * factor)) / self.distance
        return replace(
            self,
            target=_point(anchor + (np.array(self.target) - anchor) * factor),
            distance=self.distance * factor,
        )

    def ray(self, x: float, y: float, aspect: float) -> Floats:
        """The direction through a point of the picture (-1 to 1, y up), as long as one unit of depth."""
        direction: Floats = np.array([x * self.slope * aspect, y * self.slope, -1.0]) @ self.axes
        return direction
