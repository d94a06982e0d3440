"""The cells that a shape names, whatever is on the terrain. A cell's number is y * width + x."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.geometry.solids import Integers
from sgsandbox.grammar.schema.terrain import ShapeSettings, TerrainCell

Mask = NDArray[np.bool_]

_AT_ONCE = 1 << 16  # cells
_MARGIN = 0.01  # far more than rounding can add to a radius


class CellCounts(NamedTuple):
    """Some cells of the terrain. Grids are indexed [y, x]."""

    cells: Integers  # (n,) cell numbers
    times: Integers  # (n,) how often the shape names each
    box: tuple[slice, slice] | None = None  # if they fill one, which is ten times as quick to reach

    @classmethod
    def once(cls, cells: Integers, box: tuple[slice, slice] | None = None) -> "CellCounts":
        return cls(cells, np.broadcast_to(np.int32(1), len(cells)), box)

    def where(self, kept: Mask) -> "CellCounts":
        return self if kept.all() else CellCounts(self.cells[kept], self.times[kept])

    def read(self, grid: NDArray[Any]) -> NDArray[Any]:
        return grid[self.box].flatten() if self.box else grid.ravel()[self.cells]

    def write(self, grid: NDArray[Any], values: Integers | int) -> None:
        if self.box:
            grid[self.box] = values if isinstance(values, int) else values.reshape(grid[self.box].shape)
        else:
            grid.ravel()[self.cells] = values


def outline(shape: ShapeSettings, sides: TerrainCell) -> CellCounts:
    """Listed cells as they are listed, and others row by row."""
    if not isinstance(shape.at, tuple):
        return CellCounts.once(np.array([y * sides[0] + x for x, y in shape.cells], np.int32))
    if shape.radii:
        return CellCounts.once(_ellipse(shape.at, shape.radii, shape.angle, sides))
    across, up = (slice(min(ends), max(ends) + 1) for ends in zip(shape.at, shape.to or shape.at, strict=True))
    columns, rows = (np.arange(span.start, span.stop, dtype=np.int32) for span in (across, up))
    return CellCounts.once((rows[:, None] * sides[0] + columns).ravel(), (up, across))


def _ellipse(middle: TerrainCell, radii: tuple[float, float], angle: float, sides: TerrainCell) -> Integers:
    sine, cosine = sine_and_cosine(angle)
    # Only the cells of a slightly larger ellipse are tested, so the cost follows the area.
    long, short = radii[0] + _MARGIN, radii[1] + _MARGIN
    tall = math.hypot(long * sine, short * cosine)
    rows = np.arange(max(middle[1] - int(tall), 0), min(middle[1] + int(tall) + 1, sides[1]), dtype=np.int32)
    bands = np.array_split(rows, 1 + len(rows) * min(sides[0], 2 * int(max(radii)) + 3) // _AT_ONCE)
    found = []
    for band in filter(len, bands):
        up = (band - middle[1]).astype(float)
        centres = middle[0] + up * (long * long - short * short) * sine * cosine / (tall * tall)
        halves = long * short * np.sqrt(np.maximum(tall * tall - up * up, 0)) / (tall * tall)
        first, last = (np.clip(end, 0, sides[0]).astype(np.int32) for end in (centres - halves, centres + halves + 1))
        lengths = last - first
        x = np.arange(lengths.sum()) + np.repeat(last - np.cumsum(lengths), lengths)
        across, up = x - middle[0], np.repeat(up, lengths)
        along, aside = (across * cosine + up * sine) / radii[0], (up * cosine - across * sine) / radii[1]
        cells = (np.repeat(band * sides[0], lengths) + x).astype(np.int32)
        found.append(cells[along * along + aside * aside <= 1 + 1e-12])
    return np.concatenate(found)
