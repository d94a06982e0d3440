"""A variant fills its picture."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import sgsandbox as sg
from sgsandbox.explore.breeding import BreedJob, grown_variant
from sgsandbox.explore.runs import RunLimits

TOWER = "templates: {a: {color: red}}\nstart: [{template: a, grid: [2, 2, 8]}, %s]\nsteps: 0\ncamera: %s"
ABOVE = "{template: a, position: [0, 0, 8]}"


@pytest.mark.parametrize(
    ("extra", "camera"),
    [
        (ABOVE, "{target: [0, 0, 16], distance: 200}"),
        (ABOVE, "{target: [0, 0, 4], distance: 1, elevation: -20}"),
        ("{template: a, position: [300, 0, 0]}", "corner"),
    ],
)
def test_a_variant_is_framed_whatever_its_camera_and_strays(extra, camera):
    source = sg.loads(TOWER % (extra, camera)).source
    variant = grown_variant(BreedJob([source], None, 1, RunLimits(100, 100), []))
    picture = np.asarray(Image.open(BytesIO(variant.outcome.picture)), int)
    rows = np.flatnonzero((picture[..., 0] > picture[..., 2] + 60).any(axis=1))
    assert 0.75 < np.ptp(rows) / len(picture) < 0.95
    assert camera in variant.outcome.source.text
