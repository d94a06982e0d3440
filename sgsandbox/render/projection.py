"""View and projection matrices, as shader uniforms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sgsandbox.geometry.solids import Floats
from sgsandbox.render.camera import Camera

Size = tuple[int, int]


class Tile(NamedTuple):
    """A part of a picture, in pixels from its bottom left corner. It may reach over the edges."""

    x: int
    y: int
    width: int
    height: int


def _view(axes: Floats, origin: Floats) -> Floats:
    view = np.eye(4)
    view[:3, :3], view[:3, 3] = axes, -(axes @ origin)
    return view


def light_uniforms(axes: Floats, middle: Floats, radius: float, side: int) -> dict[str, ArrayLike]:
    """A directional light's orthographic view of a bounding sphere, on a square of `side` pixels."""
    to_screen = np.diag([1 / radius, 1 / radius, -1 / radius, 1.0]) @ _view(axes, middle)
    return {"to_screen": to_screen, "eye": (*axes[2], 0.0), "magnification": side / (2 * radius)}


def pixel_length(camera: Camera, size: Size, bounding_sphere: tuple[Floats, float]) -> float:
    """What a pixel covers at the sphere's centre, but at most twice that at its nearest point."""
    middle, radius = bounding_sphere
    depth = float((camera.eye - middle) @ camera.axes[2])
    depth = camera.distance if camera.orthographic else max(min(depth, 2 * (depth - radius)), 0)
    return 2 * camera.slope * depth / size[1]


def camera_uniforms(
    camera: Camera, size: Size, tile: Tile, bounding_sphere: tuple[Floats, float]
) -> dict[str, ArrayLike]:
    """A camera's view of one tile of a picture. An orthographic depth range covers the bounding sphere."""
    right, up, back = camera.axes
    slopes = np.array([camera.slope * size[0] / size[1], camera.slope])
    if camera.orthographic:
        span = (
            2 * (float(np.linalg.norm(bounding_sphere[0] - camera.target)) + bounding_sphere[1]) + 4 * camera.distance
        )
        near = camera.distance - span
        projection = np.diag([*(1 / (slopes * camera.distance)), -1 / span, 1.0])
        projection[2, 3] = -camera.distance / span
    else:
        # With no far plane, a stored depth d means a distance of near / (1 - d).
        near = camera.distance / 100
        projection = np.array(
            [[1 / slopes[0], 0, 0, 0], [0, 1 / slopes[1], 0, 0], [0, 0, -1, -2 * near], [0, 0, -1, 0]]
        )
    corner, extent = np.divide(tile[:2], size), np.divide(tile[2:], size)
    crop = np.diag([*(1 / extent), 1.0, 1.0])
    crop[:2, 3] = (1 - 2 * corner) / extent - 1
    return {
        "to_screen": crop @ projection @ _view(camera.axes, camera.eye),
        "eye": (*back, 0.0) if camera.orthographic else (*camera.eye, 1.0),
        "magnification": projection[1, 1] * size[1] / 2,
        "view_origin": camera.eye,
        "view_right": right * slopes[0],
        "view_up": up * slopes[1],
        "view_ahead": -back,
        "near": near,
        "focus": camera.distance,
        "tile": tile,
        "picture_size": size,
    }
