"""The order in a flock, after Couzin and others (2002). Agents at rest have no heading, and are left out."""

import numpy as np

from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats


def polarisation(velocities: Floats) -> float:
    """1 if all fly the same way."""
    return _mean_length(unit_vectors(velocities[velocities.any(axis=1)]))


def rotation(positions: Floats, velocities: Floats, wrap: Floats | None = None) -> float:
    """1 if all circle their middle in one plane and one sense. `wrap` has the sides of a wrapping world."""
    moving = velocities.any(axis=1)
    if not moving.any():
        return 0.0
    offsets = positions[moving]
    if wrap is not None:
        middle = np.angle(np.exp(2j * np.pi * offsets / wrap).sum(axis=0)) / (2 * np.pi) * wrap
        offsets = (offsets - middle + wrap / 2) % wrap
    return _mean_length(np.cross(unit_vectors(offsets - offsets.mean(axis=0)), unit_vectors(velocities[moving])))


def _mean_length(vectors: Floats) -> float:
    return round(float(np.linalg.norm(vectors.mean(axis=0))), 9) if len(vectors) else 0.0
