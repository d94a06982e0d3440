"""The camera's space, scaled so that a unit at its target is a millimetre on the paper.

Its axes are right, up and ahead. A *place* is an x and a y on the paper, from the middle of the view.
"""

from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.solids import Floats
from sgsandbox.render.camera import Camera

_NEAR = 0.01  # of the distance to the target, as in a picture


class View(NamedTuple):
    camera: Camera
    aspect: float
    scale: float  # millimetres for a unit of the world

    @property
    def is_flat(self) -> bool:
        return self.camera.orthographic

    @property
    def distance(self) -> float:
        return self.camera.distance * self.scale

    @property
    def near(self) -> float:
        """The least depth that shows."""
        return -np.inf if self.is_flat else _NEAR * self.distance

    @property
    def frame(self) -> Floats:
        """(2, 2): the lowest and the highest place in view."""
        half = self.camera.slope * self.distance
        return np.outer([-half, half], [self.aspect, 1])

    @property
    def turn(self) -> Floats:
        """Takes a vector of the world into this space."""
        turn: Floats = self.camera.axes * [[self.scale], [self.scale], [-self.scale]]
        return turn

    @property
    def eye(self) -> Floats:
        """In homogeneous coordinates, since a view without perspective has it infinitely far back."""
        return np.array([0.0, 0, -1, 0] if self.is_flat else [0.0, 0, 0, 1])

    def from_world(self, points: Floats) -> Floats:
        turned: Floats = (points - self.camera.eye) @ self.turn.T
        return turned

    def magnification(self, depths: Floats) -> Floats:
        return np.ones_like(depths) if self.is_flat else self.distance / np.maximum(depths, self.near)

    def places(self, points: Floats) -> Floats:
        return points[..., :2] * self.magnification(points[..., 2:])

    def points(self, places: Floats, depths: Floats) -> Floats:
        return np.column_stack([places / self.magnification(depths)[:, None], depths])

    def straightened(self, depths: Floats) -> Floats:
        """What changes evenly along a line on the paper. Applied twice, it gives the depths again."""
        return depths if self.is_flat else 1 / depths
