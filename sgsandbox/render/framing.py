"""Scents as something that a camera can frame."""

import numpy as np

from sgsandbox.geometry.solids import Solids, Stain, joined

_FEW_SOLIDS = 500
_FAINTEST = 0.01  # cover that can be seen


def with_scents(solids: Solids, stains: list[Stain]) -> Solids:
    """Among few solids the scents are the artefact, so each that shows is added as a flat slab."""
    shown = [stain.corners for stain in stains if stain.cover.max(initial=0) > _FAINTEST]
    if not shown or len(solids.shape) >= _FEW_SOLIDS:
        return solids
    corners, count = np.pad(np.array(shown, float), ((0, 0), (0, 0), (0, 1))), len(shown)
    slabs = Solids(
        shape=np.zeros(count, int),
        template=np.zeros(count, int),
        center=corners.mean(axis=1),
        orientation=np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)),
        size=corners[:, 1] - corners[:, 0],
        color=np.zeros((count, 3)),
    )
    return joined([solids, slabs])
