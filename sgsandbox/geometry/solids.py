"""Things as placed solids: the arrays that pictures and meshes are made from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # single or double precision
Integers = NDArray[np.integer[Any]]


class Solids(NamedTuple):
    shape: Integers  # (n,) index into SHAPES
    template: Integers  # (n,)
    center: Floats  # (n, 3), z up
    orientation: Floats  # (n, 4) quaternions x, y, z, w
    size: Floats  # (n, 3), along the solid's own axes
    color: Floats  # (n, 3) sRGB from 0 to 1

    def select(self, which: NDArray[Any] | slice) -> "Solids":
        return Solids(*(column[which] for column in self))


class GroundOverlay(NamedTuple):
    """A scent, as it is drawn: on the plane z = 0, or in its box if it has a third axis."""

    corners: Floats  # the lowest and the highest x and y, and any z
    cover: Floats  # [y, x] or [z, y, x], from 0 to 1
    color: tuple[float, float, float]


def joined(parts: list[Solids]) -> Solids:
    none = Solids(np.zeros(0, int), np.zeros(0, int), *(np.zeros((0, width), np.float32) for width in (3, 4, 3, 3)))
    return Solids(*map(np.concatenate, zip(none, *parts, strict=True)))


def rotation_matrices(quaternions: Floats) -> Floats:
    """(n, 3, 3), whose columns are the turned axes."""
    x, y, z, w = np.ascontiguousarray(quaternions.T)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.array(rows).transpose(2, 0, 1)


def half_extents(solids: Solids) -> Floats:
    """(n, 3): half the sides of an upright box round each solid."""
    turns = np.abs(rotation_matrices(solids.orientation).transpose(1, 2, 0))
    extents: Floats = (turns * np.ascontiguousarray(solids.size.T)).sum(axis=1) / 2
    return extents.T


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
