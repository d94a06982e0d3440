"""What each cell of the terrain holds while shapes are drawn. It counts things, and never lists them."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from sgsandbox.geometry.solids import Integers
from sgsandbox.grammar import limits
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.terrain import BLOCKING, TerrainCell
from sgsandbox.grammar.terrain.outlines import CellCounts

_VERY_OFTEN = 2 * limits.BLOCKS  # past every limit, and twice it fits 32 bits


class Occupancy:
    """A turn is 0 for the map, and counts up with the shapes. `last_named` is the last turn with `at: template`."""

    def __init__(self, sides: TerrainCell, templates: Mapping[str, Template], last_named: Mapping[str, int]) -> None:
        size = sides[::-1]
        self.taken = np.zeros(size, bool)
        self.cleared = np.zeros(size, np.int32)  # the turn at which each cell was last cleared
        self._nests, self._rocks = np.zeros(size, bool), np.zeros(size, bool)
        self._priorities = np.zeros(size, np.int16)  # of the top block in each cell
        self._sums = np.zeros(size, np.int32)  # all 0 between calls
        self._templates, self._last_named = templates, last_named
        self._history: dict[str, list[tuple[int, CellCounts]]] = defaultdict(list)  # with turns, as they were put
        self._lengths: Counter[str] = Counter()

    def clear(self, spots: CellCounts, turn: int) -> None:
        spots.write(self.cleared, turn)
        for grid in (self.taken, self._nests, self._rocks, self._priorities):
            spots.write(grid, 0)

    def opposed(self, name: str, spots: CellCounts) -> Integers:
        """The cells in which a nest and a rock would meet."""
        role = self._templates[name].role
        others = self._rocks if role == "nest" else self._nests if role in BLOCKING else None
        return spots.cells[:0] if others is None else spots.where(spots.read(others)).cells

    def put(self, name: str, spots: CellCounts, copies: int, turn: int) -> CellCounts:
        """Returns those that had room."""
        template = self._templates[name]
        if template.on_terrain:
            spots = spots.where(spots.read(self._priorities) < template.rank + (template.role == "trail"))
        if template.role and copies:
            spots.write(self._priorities, template.rank)
        if template.role in ("nest", *BLOCKING):
            spots.write(self._nests if template.role == "nest" else self._rocks, True)
        spots.write(self.taken, True)
        if turn < self._last_named.get(name, 0):
            self._history[name].append((turn, spots))
            self._lengths[name] += len(spots.cells)
            if self._lengths[name] > 2 * self.taken.size:
                self.spots_of(name, turn)
        return spots

    def spots_of(self, name: str, turn: int) -> CellCounts:
        """Where this template is, with each cell once. The answer replaces the template's history."""
        parts, history = [], self._history.pop(name, [])
        while history:
            put_at, spots = history.pop()
            spots = spots.where(spots.read(self.cleared) <= put_at)
            before = spots.read(self._sums)
            if (is_new := before == 0).any():
                parts.append(CellCounts.once(spots.cells, spots.box).where(is_new))
            spots.write(self._sums, np.minimum(before + spots.times, _VERY_OFTEN))
        cells = [np.zeros(0, np.int32), *(part.cells for part in parts)]
        spots = parts[0] if len(parts) == 1 else CellCounts.once(np.concatenate(cells))
        spots = spots._replace(times=spots.read(self._sums))
        spots.write(self._sums, 0)
        if turn < self._last_named[name]:
            # A turn earlier, in case it is this turn that clears them.
            self._history[name], self._lengths[name] = [(turn - 1, spots)], len(spots.cells)
        return spots
