"""Colours by number, and as a small picture, for the formats that have no colours on vertices."""

import io
import math

import numpy as np

from sgsandbox.export.mesh.model import Part
from sgsandbox.geometry.fusion.bodies import channels
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.interrupts import Uninterrupted


class Palette:
    def __init__(self, parts: list[Part]) -> None:
        self.colors = np.unique(np.concatenate([part.colors for part in parts]))
        self._side = 2 ** math.ceil(math.log2(len(self.colors)) / 2)

    def rows(self, colors: Integers) -> Integers:
        return np.searchsorted(self.colors, colors)

    def uv_coordinates(self, colors: Integers) -> Floats:
        """(..., 2): the middle of each colour's pixel, rightward and downward from 0 to 1."""
        down, right = np.divmod(self.rows(colors), self._side)
        uv_coordinates: Floats = (np.stack([right, down], axis=-1) + 0.5) / self._side
        return uv_coordinates

    def png(self) -> bytes:
        with Uninterrupted():
            from PIL import Image  # checking a grammar has no use for it

        stream = io.BytesIO()
        Image.fromarray(channels(np.resize(self.colors, (self._side, self._side)))).save(stream, "PNG")
        return stream.getvalue()
