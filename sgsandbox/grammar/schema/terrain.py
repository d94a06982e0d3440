"""The keys of the terrain: the grid that ants walk on, and what lies on it at first."""

from __future__ import annotations

from collections.abc import Mapping

from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import Value
from sgsandbox.grammar.schema.common import Conflicts, one_of
from sgsandbox.grammar.schema.kinds import ListOf, Named, NameTable, Section, Settings, setting
from sgsandbox.grammar.schema.maps import MapRows, MapText, Meaning
from sgsandbox.grammar.schema.scalars import (
    IN_START,
    Angle,
    CounterName,
    NewName,
    Number,
    Target,
    TemplateName,
    Text,
    Triple,
)

TerrainCell = tuple[int, int]

# With what a thing of each role can be covered: anything of a higher priority.
PRIORITIES = {"trail": 1, "nest": 2, "food": 2, "movable": 4, "fixed": 5}
ANT_PRIORITY = 3
ROLES = tuple(PRIORITIES)
BLOCKING = ("movable", "fixed")
FOOD = "food"  # the counter of a pile's or a nest's stock

_INDEX = Number(0, limits.TERRAIN_CELLS, variables=(), whole=True)
_CELL = Triple(_INDEX, axes="xy")
_DRAWN = Number(0, limits.BLOCKS, variables=("step",), whole=True)


class ShapeSettings(Settings):
    """Cells of the terrain, and what is put on each. It has one of `at`, `cells` and `scatter`."""

    template: str | None = setting(TemplateName(), None, "What to put there.", default_text="clears the cells")
    at: TerrainCell | str | None = setting(
        Target(_CELL), None, "One cell, or every cell that has this template so far."
    )
    to: TerrainCell | None = setting(_CELL, None, "Makes a rectangle from `at` to this cell.")
    radii: tuple[float, float] | None = setting(
        Triple(Number(1e-3, limits.MAGNITUDE, variables=()), axes="xy"), None, "Makes an ellipse round `at`."
    )
    angle: float = setting(Angle(variables=()), 0.0, "Turns the ellipse anticlockwise.")
    cells: tuple[TerrainCell, ...] = setting(ListOf(_CELL), (), "These cells.")
    scatter: Value | None = setting(_DRAWN, None, "So many empty cells, by chance. It may be `random(5, 15)`.")
    gap: float = setting(
        Number(0, limits.MAGNITUDE, variables=()), 0.0, "Scatters at least this far from all that is there so far."
    )
    count: Value = setting(_DRAWN, 1, "How many on each cell. Only ants and trails share one.", slider=(0, 10))
    set: Mapping[str, Value] = setting(
        Named(CounterName(), Number(-limits.COORDINATE, limits.COORDINATE, variables=IN_START)),
        NameTable(),
        "Sets their counters.",
    )

    def conflicts(self) -> Conflicts:
        yield from one_of(self, ("at", "cells", "scatter"), what="a shape", required=True)
        yield from one_of(self, ("to", "radii"), what="a shape", required=False)
        for key in ("to", "radii"):
            if getattr(self, key) and not isinstance(self.at, tuple):
                yield key, f"{key} needs a cell to start from. Add one, as in at: [10, 20]."


class Terrain(Settings):
    """Square cells of side 1 on the ground, from the origin along x and y. It has one of `size`, `map` and `file`."""

    size: TerrainCell | None = setting(
        Triple(Number(1, limits.COORDINATE, variables=(), whole=True), axes="xy"),
        None,
        "How many cells it has.",
        slider=(0, 8),
    )
    map: MapRows | None = setting(MapText(), None, "A character for each cell. The last row is y = 0.")
    file: str | None = setting(Text(), None, "A Moving AI `.map` file or a text map, from the grammar's folder.")
    key: Mapping[str, str] = setting(
        Named(NewName(), Meaning()), NameTable(), "The template of each further character, or `.` for a free cell."
    )
    shapes: tuple[ShapeSettings, ...] = setting(
        ListOf(Section(lambda: ShapeSettings)), (), "What is put on it, in this order."
    )

    @property
    def sides(self) -> TerrainCell:
        return (len(self.map.rows[0]), len(self.map.rows)) if self.map else self.size or (0, 0)

    def conflicts(self) -> Conflicts:
        if self.size and self.map:
            yield "size", "the map already says how large the terrain is. Remove size."
        if not (self.size or self.map or self.file):
            yield "", "a terrain needs one of: size, map, file. Add one."
        width, height = self.sides
        if width * height > limits.TERRAIN_CELLS:
            most = f"{limits.TERRAIN_CELLS:,}"
            yield "size", f"a terrain of {width:,} by {height:,} cells is too large for memory. It may have {most}."
        for character in (character for character in self.key if len(character) != 1):
            yield "key", f"{character!r} is not one character. Write the key as in {{x: rock}}."
