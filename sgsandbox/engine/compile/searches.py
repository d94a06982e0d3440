"""Which grids a grammar needs for what its things look for."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import Assembler, Rows
from sgsandbox.grammar.formula import VARIABLES, Value, apply, estimate
from sgsandbox.grammar.schema import DocumentSettings, ViewSettings
from sgsandbox.kernels.jit import Table
from sgsandbox.spatial.hash_grid import AXIS_CELLS, GRID

_TYPICAL = dict.fromkeys(VARIABLES, 1.0)
_SHARING = 0.7  # a grid serves radii down to this part of its cell size


class Grid(NamedTuple):
    templates: tuple[str, ...]  # some agents, one block, all that snap, or all that have a role
    cell: float


class Searches:
    """Collects the searches. `finish` then lays out the grids."""

    def __init__(self, grammar: DocumentSettings, assembler: Assembler) -> None:
        self._grammar = grammar
        self._assembler = assembler
        self._wants: list[list[Grid]] = []
        self._groups = cache(self._group)
        self._rows = Rows(m.SEARCH)
        self.grids: list[Grid] = []
        self.lattice_grid = self.terrain_grid = m.NONE
        self.lists: list[int] = []

    def in_view(self, targets: Iterable[str], view: ViewSettings, within: Value | None = None) -> int:
        near = view.min_distance if within is None else apply(arithmetic.MIN, view.min_distance, within)
        far = view.max_distance if within is None else within
        value = self._assembler.value
        cosine = value(apply(arithmetic.COS, view.max_angle), "view.max_angle")
        return self._add(targets, far, value(near, "view.min_distance"), value(far, "view.max_distance"), cosine)

    def all_round(self, target: str, view: ViewSettings, within: Value | None) -> int:
        """Without `within`, the personal space."""
        radius = view.min_distance if within is None else within
        start = self._assembler.value(radius, "view.min_distance")
        return self._add([target], radius, start, start, self._assembler.value(-1.0))

    def for_queries(self, targets: Iterable[str], shared: Value, reaches: list[Value], view: ViewSettings) -> int:
        """Its cells suit the furthest of the reaches. One that depends on counters or lets is taken as the view's."""
        usual = estimate(view.max_distance, _TYPICAL)
        typical = [usual if (guess := estimate(reach, _TYPICAL)) is None else guess for reach in reaches]
        radius = max(6.0 if each is None else each for each in typical)
        return self._add(targets, radius, m.NONE, self._assembler.value(shared), m.NONE)

    def _group(self, targets: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The agents share a grid, and each kind of block has its own."""
        wanted = set(targets)
        named = [(name, template.is_agent) for name, template in self._grammar.templates.items() if name in wanted]
        agents = tuple(name for name, is_agent in named if is_agent)
        return ([agents] if agents else []) + [(name,) for name, is_agent in named if not is_agent]

    def _add(self, targets: Iterable[str], radius: Value, near: int, far: int, cosine: int) -> int:
        groups = self._groups(tuple(targets))
        typical = estimate(radius, _TYPICAL)
        cell = max(6.0 if typical is None else typical, 1e-3) * (1 + 1e-6)
        self._wants.append([Grid(group, cell) for group in groups])
        return self._rows.add(near=near, far=far, cosine=cosine)

    def finish(self) -> Table:
        serving: dict[Grid, int] = {}
        # These two come first, so that each uses the same layer of chains in all of its templates.
        if snapping := tuple(name for name, template in self._grammar.templates.items() if template.snap):
            self.lattice_grid = 0
            self.grids.append(Grid(snapping, self._grammar.world.lattice))
        if lying := tuple(name for name, template in self._grammar.templates.items() if template.role):
            self.terrain_grid = len(self.grids)
            self.grids.append(Grid(lying, 1.0))
        reserved = len(self.grids)
        for want in sorted({want for wants in self._wants for want in wants}, reverse=True):
            last = self.grids[-1] if len(self.grids) > reserved else None
            if last is None or last.templates != want.templates or want.cell < _SHARING * last.cell:
                self.grids.append(want)
            serving[want] = len(self.grids) - 1
        for row, wants in zip(self._rows.rows, self._wants, strict=True):
            row["grids"] = self.listed([serving[want] for want in wants])
        return self._rows.table()

    def listed(self, grids: list[int]) -> tuple[int, int]:
        self.lists += grids
        return len(self.lists) - len(grids), len(self.lists)

    def grids_of(self, template: str) -> list[int]:
        return [index for index, grid in enumerate(self.grids) if template in grid.templates]

    def home_of(self, template: str, searches: list[int]) -> int:
        """The first grid of these searches that the template's own agents are in."""
        spans = [self._rows.rows[search]["grids"] for search in searches if search != m.NONE]
        grids = [grid for first, last in spans for grid in self.lists[first:last]]
        own = (grid for grid in grids if template in self.grids[grid].templates)
        return next(own, m.NONE) if self._grammar.templates[template].is_agent else m.NONE

    def grid_table(self) -> Table:
        table = np.zeros(len(self.grids), GRID)
        bounds = self._grammar.world.bounds
        for index, (record, grid) in enumerate(zip(table, self.grids, strict=True)):
            name = grid.templates[0]
            record["layer"] = m.NONE if self._grammar.templates[name].is_agent else self.grids_of(name).index(index)
            record["density"] = (1, 1, 0) if index == self.terrain_grid else 1 / grid.cell
            if bounds and self._grammar.world.wraps:
                extent = np.subtract(bounds.max, bounds.min)
                record["origin"] = bounds.min
                record["cells"] = np.clip(extent // grid.cell, 1, AXIS_CELLS)
                record["density"] = np.minimum(record["cells"] / extent, 1e3)
        return table
