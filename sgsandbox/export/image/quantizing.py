"""The 256 colours of a GIF's frame, and the few of a template whose colours are materials.

Pillow allocates colours by area alone, so a small thing takes the colour of something large. Here a picture's colours
are split into boxes, first until none is far from its box's mean, and then to lessen the error over the whole area.
"""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sgsandbox.geometry.fusion.bodies import channels
from sgsandbox.geometry.solids import Floats, Integers

_COLORS = 256
_MAX_FOR_OUTLIERS = 160  # the rest are kept for skies and shadows, which would show bands
_NEAR = 24  # a distance between colours whose channels go to 255


class _ColorBox(NamedTuple):
    rows: Integers  # of the picture's distinct colours
    mean: Floats  # (3,) weighted
    worst: float  # squared distance from the mean
    total: float  # of the weighted squared distances


def quantized(picture: Image.Image) -> Image.Image:
    """In mode P, without dithering, which would flicker from frame to frame."""
    pixels = np.asarray(picture.convert("RGB"), np.uint32)
    codes = pixels[..., 0] << 16 | pixels[..., 1] << 8 | pixels[..., 2]
    distinct, counts = np.unique(codes, return_counts=True)
    # Bands show where one colour covers a wide area, so such a colour weighs more than its pixels.
    boxes = _boxes(np.ascontiguousarray(channels(distinct).T, float), np.square(counts, dtype=float))
    entries = np.zeros(1 << 24, np.uint8)
    for entry, box in enumerate(boxes):
        entries[distinct[box.rows]] = entry
    result = Image.fromarray(entries[codes])
    result.putpalette(np.rint([box.mean for box in boxes]).astype(np.uint8).tobytes())
    return result


def reduced(codes: Integers, most: int) -> tuple[NDArray[np.uint8], Integers]:
    """At most so many colours as (n, 3) bytes, and which of them stands for each of these, given as 0xRRGGBB."""
    distinct, rows, counts = np.unique(codes, return_inverse=True, return_counts=True)
    boxes = _boxes(np.ascontiguousarray(channels(distinct).T, float), counts.astype(float), most)
    entries = np.zeros(len(distinct), np.int64)
    for entry, box in enumerate(boxes):
        entries[box.rows] = entry
    return np.rint([box.mean for box in boxes]).astype(np.uint8), entries[rows]


def _boxes(colors: Floats, weights: Floats, most: int = _COLORS) -> list[_ColorBox]:
    """`colors` is (3, n)."""

    def box_of(rows: Integers) -> _ColorBox:
        inside, shares = colors.take(rows, axis=1), weights[rows]
        mean = (inside * shares).sum(axis=1) / shares.sum()
        errors = np.square(inside - mean[:, None]).sum(axis=0)
        return _ColorBox(rows, mean, float(errors.max()), float((errors * shares).sum()))

    boxes = [box_of(np.arange(len(weights)))]
    while len(boxes) < min(most, len(weights)):
        box = max(boxes, key=attrgetter("worst"))
        for_outliers = box.worst > _NEAR**2 and len(boxes) < _MAX_FOR_OUTLIERS * most / _COLORS
        box = box if for_outliers else max(boxes, key=attrgetter("total"))
        inside = colors.take(box.rows, axis=1)
        if for_outliers:
            axis = np.ptp(inside, axis=1).argmax()
            cut = (inside[axis].min() + inside[axis].max()) / 2
        else:
            axis = (np.square(inside - box.mean[:, None]) * weights[box.rows]).sum(axis=1).argmax()
            cut = box.mean[axis]
        low = inside[axis] <= cut
        boxes = [*(other for other in boxes if other is not box), box_of(box.rows[low]), box_of(box.rows[~low])]
    return boxes
