"""A recording as a few compressed bytes. `assets/viewer/unpacking.js` reads them."""

import json
import math
import struct
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sgsandbox.export.growth import recording as columns
from sgsandbox.export.growth.recording import GrowthRecording, StrandStates
from sgsandbox.export.growth.states import States
from sgsandbox.geometry.solids import Floats, GroundOverlay

_ORIENTATION_STEP = 2.0**-11
_OCTAVE_STEP = 2.0**-8  # of a size's logarithm
_SMALLEST = 1e-7
_RANGE = 2**27  # leaves room in 32 bits for second differences
Described = dict[str, Any]


class Packer:
    """Each column is rounded to whole steps, differenced, and stored a byte at a time, which deflates well."""

    def __init__(self, report: Callable[[], None] = lambda: None) -> None:
        self._report = report
        self._planes: list[bytes] = []
        self._length = 0

    def column(self, values: ArrayLike, step: float = 1.0) -> Described:
        self._report()
        whole = np.rint(np.nan_to_num(np.asarray(values, float).ravel(), posinf=0, neginf=0) / step).astype(np.int64)
        low = int(whole.min()) if len(whole) else 0
        orders = [(whole - low).clip(max=_RANGE)]
        for _ in range(2):
            orders.append(np.diff(orders[-1], prepend=0))
        order = int(np.argmin([np.log2(1 + np.abs(each[:: 1 + len(each) // 50_000])).sum() for each in orders]))
        unsigned = (orders[order] << 1 ^ orders[order] >> 63).astype("<u4")
        planes = (int(unsigned.max(initial=0)).bit_length() + 7) // 8
        start = self._length
        self._planes.append(unsigned.view(np.uint8).reshape(-1, 4).T[:planes].tobytes())
        self._length += planes * len(whole)
        return {"column": [start, len(whole), planes, order, low, step]}

    def columns(self, values: Floats, step: float) -> list[Described]:
        return [self.column(each, step) for each in values.T]

    def packed(self, contents: object) -> bytes:
        """`contents` is JSON that holds what `column` returned."""
        head, deflater = json.dumps(contents, separators=(",", ":")).encode(), zlib.compressobj()
        parts = []
        for each in (struct.pack("<I", len(head)), head, *self._planes):
            self._report()
            parts += [deflater.compress(each), deflater.flush(zlib.Z_BLOCK)]
        return b"".join([*parts, deflater.flush()])


def position_step(positions: Floats, thickness: Floats) -> float:
    """A power of two, so that a lattice stays exact, and small beside the thinner things."""
    thickness = thickness[thickness > 0]
    if not len(thickness):
        return 1.0
    extent = float(np.ptp(positions, axis=0).max())
    wanted = min(float(np.percentile(thickness, 5)) / 48, extent / 4000 or math.inf)
    return float(2.0 ** math.floor(math.log2(max(wanted, 2 * extent / _RANGE, _SMALLEST))))


def _spans(packer: Packer, states: States, steps: list[int]) -> Described:
    first, past = np.searchsorted(steps, states.first), np.searchsorted(steps, states.last, "right")
    is_new = np.r_[True, np.diff(states.key) != 0][: len(first)]
    return {"starts": packer.column(np.flatnonzero(is_new)), "first": packer.column(first), "past": packer.column(past)}


def _octaves(sizes: Floats) -> Floats:
    octaves: Floats = np.log2(sizes.clip(_SMALLEST))
    return octaves


def _solids(packer: Packer, states: States, steps: list[int]) -> Described:
    values = states.values
    center, size = values[:, columns.CENTER], values[:, columns.SIZE]
    return _spans(packer, states, steps) | {
        "center": packer.columns(center, position_step(center, size.min(axis=1))),
        "orientation": packer.columns(values[:, columns.ORIENTATION], _ORIENTATION_STEP),
        "octaves": packer.columns(_octaves(size), _OCTAVE_STEP),
        "color": packer.columns(values[:, columns.COLOR], 1 / 255),
        "group": packer.column(values[:, columns.GROUP]),
        "birth": packer.column(values[:, columns.BIRTH]),
    }


def _strands(packer: Packer, strands: StrandStates, steps: list[int]) -> Described:
    _, points, segments = strands
    center, radius = points.values[:, columns.CENTER], points.values[:, columns.RADIUS]
    own = {
        "center": packer.columns(center, position_step(center, 2 * radius)),
        "octaves": packer.column(_octaves(radius), _OCTAVE_STEP),
        "color": packer.columns(points.values[:, columns.POINT_COLOR], 1 / 255),
    }
    ends = packer.columns(np.searchsorted(np.unique(points.key), segments.values), 1)
    return {"points": _spans(packer, points, steps) | own, "segments": _spans(packer, segments, steps) | {"ends": ends}}


def packed_things(recording: GrowthRecording, report: Callable[[], None]) -> bytes:
    packer, steps = Packer(report), recording.steps
    strands = [_strands(packer, each, steps) for each in recording.strands.values()]
    return packer.packed({"steps": steps, "solids": _solids(packer, recording.solids, steps), "strands": strands})


def packed_overlays(overlays: dict[int, list[GroundOverlay]], report: Callable[[], None]) -> bytes:
    packer = Packer(report)
    layers = [
        [
            {"corners": corners.tolist(), "sides": cover.shape[::-1], "cover": packer.column(cover), "color": color}
            for corners, cover, color in each
        ]
        for each in overlays.values()
    ]
    return packer.packed({"steps": [*overlays], "layers": layers})
