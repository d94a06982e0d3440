"""Finding the body in front at any place on the paper."""

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.drawing.bodies import PlacedShapes, boxes_of, by_kind, shrunk, to_own_space
from sgsandbox.export.drawing.runs import repeats
from sgsandbox.export.drawing.view import View
from sgsandbox.geometry.solids import Floats, Integers

NONE = -1
_MOST_CELLS, _MOST_ENTRIES = 1_000_000, 8_000_000
_TESTS_AT_ONCE = 20_000  # or one for each place, if that is more


class Occluders:
    """A grid over the paper, each of whose cells lists the bodies that may cover it, from front to back."""

    def __init__(self, bodies: PlacedShapes, view: View, area: Floats) -> None:
        """`area` is the lowest and the highest place that will be asked about."""
        self.view, self.bodies, self.area = view, bodies, area
        boxes = boxes_of(bodies, view)
        self._boxes = np.ascontiguousarray(boxes.reshape(-1, 6).T)
        self._to_own = to_own_space(shrunk(bodies, view)).reshape(-1, 12)
        extents = np.diff(boxes[:, :, :2].clip(*area), axis=1)[:, 0]
        self._cell = max(np.sqrt(np.prod(area[1] - area[0]) / _MOST_CELLS), np.ptp(area) / 10_000)
        self._cell = max(self._cell, np.median(extents) / 4 if len(extents) else np.ptp(area))
        while (extents / self._cell + 1).prod(axis=1).sum() > max(_MOST_ENTRIES, 3 * len(extents)):
            self._cell *= 1.25
        self._shape = np.floor((area[1] - area[0]) / self._cell).astype(int) + 1
        order = np.argsort(boxes[:, 0, 2], kind="stable")
        low, high = self._cells(boxes[order, 0, :2]), self._cells(boxes[order, 1, :2])
        widths, heights = (high - low + 1).T
        rows, numbers = repeats(widths * heights)
        up, across = np.divmod(numbers, widths[rows])
        cells = (low[rows, 1] + up) * self._shape[0] + low[rows, 0] + across
        self._listed = order[rows[np.argsort(cells, kind="stable")]]
        self._starts = np.r_[0, np.cumsum(np.bincount(cells, minlength=self._shape.prod()))]

    def hides(self, places: Floats, depths: Floats) -> NDArray[np.bool_]:
        is_hidden: NDArray[np.bool_] = self._search(places, depths.copy(), any_will_do=True) != NONE
        return is_hidden

    def in_front(self, places: Floats) -> tuple[Integers, Floats]:
        """The body or NONE, and its depth."""
        depths = np.full(len(places), np.inf)
        return self._search(places, depths, any_will_do=False), depths

    def _cells(self, places: Floats) -> Integers:
        cells: Integers = ((places - self.area[0]) / self._cell).clip(0, self._shape - 1).astype(int)
        return cells

    def _search(self, places: Floats, depths: Floats, *, any_will_do: bool) -> Integers:
        """Lowers `depths` to what it finds. All places go down their lists together, until the rest lies behind."""
        cells = self._cells(places) @ [1, self._shape[0]]
        (x, y), found = np.ascontiguousarray(places.T), np.full(len(places), NONE)
        left, bottom, front, right, top, _ = self._boxes
        active, positions, stops = np.arange(len(places)), self._starts[cells], self._starts[cells + 1]
        goes_on = positions < stops
        while goes_on.any():
            active, positions, stops = active[goes_on], positions[goes_on], stops[goes_on]
            stride = min(max(_TESTS_AT_ONCE // len(active), 1), int((stops - positions).max()))
            asked = np.tile(active, stride)
            bodies = self._listed[np.minimum(positions + np.arange(stride)[:, None], stops - 1).ravel()]
            is_ahead, at_x, at_y = front[bodies] < depths[asked], x[asked], y[asked]
            is_near = (left[bodies] <= at_x) & (at_x < right[bodies]) & (bottom[bodies] <= at_y) & (at_y < top[bodies])
            tested = np.flatnonzero(is_ahead & is_near)
            asked, bodies = asked[tested], bodies[tested]
            entries = self._entries(bodies, at_x[tested], at_y[tested])
            hits = np.flatnonzero((entries < depths[asked]) & (entries > self.view.near))
            np.minimum.at(depths, asked[hits], entries[hits])
            nearest = hits[entries[hits] == depths[asked[hits]]]
            found[asked[nearest]] = bodies[nearest]
            positions = positions + stride
            goes_on = (positions < stops) & is_ahead[-len(active) :]
            if any_will_do:
                goes_on &= found[active] == NONE
        return found

    def _entries(self, bodies: Integers, x: Floats, y: Floats) -> Floats:
        right, up, ahead, origin = self._to_own.take(bodies, axis=0).reshape(-1, 3, 4).transpose(2, 1, 0)
        aside = np.multiply(right, x, order="C") + np.multiply(up, y, order="C")
        origin, ahead = np.ascontiguousarray(origin), np.ascontiguousarray(ahead)
        if self.view.is_flat:
            origin += aside
        else:
            ahead += aside / self.view.distance
        entries, taper = np.empty(len(bodies)), self.bodies.taper[bodies]
        for shape, own in by_kind(self.bodies.kind[bodies]):
            entries[own] = shape.entry(origin[:, own], ahead[:, own], taper[own])
        return entries
