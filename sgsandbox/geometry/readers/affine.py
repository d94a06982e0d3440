"""Stacks of affine transforms, each (3, 4). Products are written out, since BLAS gives other bits on other CPUs."""

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.solids import Floats, Integers, rotation_matrices

IDENTITY = np.eye(3, 4)


def from_columns(numbers: Floats) -> Floats:
    """From (n, 16) matrices that are stored column by column."""
    return numbers.reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3]


def from_parts(translations: Floats, quaternions: Floats, scales: Floats) -> Floats:
    """Scales, turns and then moves. Stored quaternions are rounded, so they are brought to length 1."""
    x, y, z, w = quaternions.T
    lengths = np.sqrt(x * x + y * y + z * z + w * w)[:, None]
    turns = rotation_matrices(quaternions / np.where(lengths > 0, lengths, 1))
    return np.concatenate([turns * scales[:, None], translations[:, :, None]], axis=2)


def applied(transforms: Floats, points: Floats) -> Floats:
    x, y, z = (transforms[..., axis] * points[..., axis, None] for axis in range(3))
    moved: Floats = x + y + z + transforms[..., 3]
    return moved


def composed(outer: Floats, inner: Floats) -> Floats:
    x, y, z = (outer[..., axis, None] * inner[..., None, axis, :] for axis in range(3))
    product: Floats = x + y + z
    product[..., 3] += outer[..., 3]
    return product


def is_mirroring(transforms: Floats) -> NDArray[np.bool_]:
    terms = np.cross(transforms[..., 0], transforms[..., 1]) * transforms[..., 2]
    mirroring: NDArray[np.bool_] = terms[..., 0] + terms[..., 1] + terms[..., 2] < 0
    return mirroring


def from_roots(local: Floats, parents: Integers) -> Floats:
    """Each transform of a forest composed with all above it. A root's parent is -1, and a cycle raises a ValueError.

    Each round doubles how far up every transform reaches, so a deep chain takes few rounds.
    """
    world, above = local.copy(), parents.copy()
    for _ in range(len(parents).bit_length() + 1):
        rows = np.flatnonzero(above >= 0)
        world[rows] = composed(world[above[rows]], world[rows])
        above[rows] = above[above[rows]]
    if (above >= 0).any():
        raise ValueError("a node is its own ancestor")
    return world
