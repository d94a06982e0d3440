"""Fitting a drawing on its paper."""

from typing import NamedTuple

import numpy as np

from sgsandbox.export.options import ExportOptions
from sgsandbox.geometry.solids import Floats


class Fit(NamedTuple):
    paper: Floats  # the width and the height
    scale: float


def fit(extent: Floats, options: ExportOptions) -> Fit:
    """As large as the margins allow, on the paper turned whichever way allows more."""
    width, height, may_turn = options.sheet
    turns = [np.array(sides, float) for sides in [(width, height), (height, width)][: 1 + may_turn]]
    fits = [Fit(paper, float(((paper - 2 * options.margin) / extent.clip(1e-6)).min())) for paper in turns]
    return fits[-1] if fits[-1].scale > 1.001 * fits[0].scale else fits[0]
