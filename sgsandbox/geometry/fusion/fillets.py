"""Fillets on a grid, in whose cells lengths are measured.

The body is grown, its distance field blurred, and the result shrunk again. Growing and shrinking add only in corners,
so, unlike a smooth minimum, they raise no bulge where parts overlap. Alone, they would leave ribs on a row of balls and
sharp fins between neighbours. The blur takes those away, at a time when no part is thin enough to suffer from it.

The grid's underside is a mirror, so what touches it gets a neck there.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sgsandbox.geometry.fusion.bodies import ProgressCallback, portion
from sgsandbox.geometry.fusion.marching_cubes import strides_of
from sgsandbox.geometry.solids import Floats

# Of a fillet's radius. Together they give a right angle about that fillet.
_GROWTH, _GROWN_BLUR, _LAST_BLUR = 0.42, 0.5, 0.3
_THINNEST_BLURRED = 2.4  # standard deviations across a rod that keeps its width
_BLUR_REACH = 3  # standard deviations


def reach_of(radius: float) -> int:
    """How far round the body the grid must go."""
    return math.ceil(max(_GROWTH * radius, 1) + _BLUR_REACH * _GROWN_BLUR * radius) + 1


def filleted(
    inside: NDArray[np.bool_], crossings: list[Floats], radius: float, thinnest: float, progress: ProgressCallback
) -> Floats:
    """The depth of each node below the new surface. `crossings` are the old one's points on the edges of each axis."""
    growth = max(_GROWTH * radius, 1)  # any nearer, a distance to the crossings is not one to the surface
    depths = _depths(inside, crossings, reach_of(radius), portion(progress, 0, 0.4))
    depths += growth
    _blur(depths, _GROWN_BLUR * radius, portion(progress, 0.4, 0.55))
    inside, crossings = depths > 0, list(_crossings(depths))
    del depths
    last_blur = max(min(_LAST_BLUR * radius, thinnest / _THINNEST_BLURRED), 1)
    depths = _depths(inside, crossings, math.ceil(growth + _BLUR_REACH * last_blur), portion(progress, 0.55, 0.9))
    depths -= growth
    _blur(depths, last_blur, portion(progress, 0.9, 1))
    return depths


def _crossings(depths: Floats) -> Iterator[Floats]:
    for axis in range(3):
        lower = np.argwhere(np.diff(depths > 0, axis=axis))
        here, there = depths[tuple(lower.T)], depths[tuple((lower + np.eye(3, dtype=int)[axis]).T)]
        points = lower.astype(np.float32)
        points[:, axis] += here / (here - there)
        yield points


def _depths(inside: NDArray[np.bool_], crossings: Iterable[Floats], reach: int, progress: ProgressCallback) -> Floats:
    """The distance to the nearest crossing, up to `reach`, and negative outside.

    Squared distances add axis by axis. Starting along the crossings' own edges keeps their places between the nodes.
    """
    nearest, squares = np.full(inside.shape, reach**2, np.float32), np.empty(inside.shape, np.float32)
    for axis, points in enumerate(crossings):
        squares.fill(reach**2)
        _seed(squares, points, axis, reach)
        for done, other in enumerate(((axis + 1) % 3, (axis + 2) % 3), 2 * axis):
            _spread(squares, other, reach, portion(progress, done / 6, (done + 1) / 6))
        np.minimum(nearest, squares, out=nearest)
    np.sqrt(nearest, out=nearest)
    return np.negative(nearest, out=nearest, where=~inside)


def _seed(squares: Floats, points: Floats, axis: int, reach: int) -> None:
    """Writes the squared distances along the grid's lines that the points lie on."""
    strides, nodes = strides_of(squares.shape), np.rint(points).astype(int)
    along, nearest = points[:, axis].astype(np.float32), nodes[:, axis]
    lines = nodes @ strides - nearest * strides[axis]
    for shift in range(-reach, reach + 1):
        layers = (nearest + shift).clip(0, squares.shape[axis] - 1)
        np.minimum.at(squares.reshape(-1), lines + layers * strides[axis], (layers.astype(np.float32) - along) ** 2)


def _spread(squares: Floats, axis: int, reach: int, progress: ProgressCallback) -> None:
    """Lowers each to any other along the axis plus the square of their distance. A plane at a time stays in cache."""
    planes = np.moveaxis(squares, (1 if axis == 0 else 0, axis), (0, 1))
    for done, plane in enumerate(planes):
        progress(done / len(planes))
        before = plane.copy()
        if before.min() < reach**2:
            least = before.copy()
            for shift in range(1, min(reach, len(plane))):
                raised = before + np.float32(shift**2)
                np.minimum(least[shift:], raised[:-shift], out=least[shift:])
                np.minimum(least[:-shift], raised[shift:], out=least[:-shift])
            plane[...] = least


def _blur(depths: Floats, deviation: float, progress: ProgressCallback) -> None:
    """A Gaussian, weighted so that it has no second moment. So it does not shrink what is round."""
    half = math.ceil(_BLUR_REACH * deviation) + 1
    squares = np.arange(-half, half + 1) ** 2
    bell = np.exp(-squares / (2 * deviation**2))
    weights = bell * (bell @ squares**2 - squares * (bell @ squares))
    for axis in range(3):
        progress(axis / 3)
        ndimage.correlate1d(depths, weights / weights.sum(), axis, depths, mode="reflect")
