"""Scents as something that a camera can frame."""

import numpy as np

from sgsandbox.geometry.solids import Solids, Stain, joined

_SAMPLES = 48  # along each side of a stain
_FAINTEST = 0.1  # cover that is worth seeing


def _slabs(stain: Stain) -> Solids:
    stride = 1 + max(stain.cover.shape) // _SAMPLES
    cells = np.argwhere(stain.cover[::stride, ::stride] > _FAINTEST)[:, ::-1] * stride
    low, high = stain.corners
    cell, count = (high - low) / stain.cover.shape[::-1], len(cells)
    return Solids(
        shape=np.zeros(count, int),
        template=np.zeros(count, int),
        center=np.pad(low + (cells + 0.5) * cell, ((0, 0), (0, 1))),
        orientation=np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)),
        size=np.tile([*cell * stride, 0.0], (count, 1)),
        color=np.zeros((count, 3)),
    )


def with_scents(solids: Solids, stains: list[Stain]) -> Solids:
    """Adds flat slabs where a scent shows, since trails are part of what a colony makes."""
    return joined([solids, *map(_slabs, stains)]) if stains else solids
