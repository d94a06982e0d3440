"""Where the terrain's map and shapes put things, for one seed.

Things are counted before any are listed. A later shape may clear what an earlier one put down, so the first step is
to find when each cell is last cleared. What is put there afterwards stays, and counting can stop at a limit.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.solids import Integers
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import Value, draws, estimate
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.problems import GrammarError, Location, Problem, ProblemCode, quote
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.maps import FREE, MapRows
from sgsandbox.grammar.schema.terrain import ShapeSettings, Terrain
from sgsandbox.grammar.terrain.occupancy import Occupancy
from sgsandbox.grammar.terrain.outlines import CellCounts, outline
from sgsandbox.grammar.terrain.scattering import scatter_cells

_USUALLY_FREE = ".GS"
_USUAL = {"fixed": "#@OTW", "nest": "N", "food": "F", "movable": "o", "ant": "A"}


class Placement(NamedTuple):
    """What one shape, or one character of the map, puts down."""

    template: str
    shape: int | None
    cells: Integers  # (n, 2) x and y
    copies: int  # on each cell


class TerrainProblem(NamedTuple):
    where: KeyPath | Location
    message: str
    is_error: bool


class _Layer(NamedTuple):
    """A patch that is counted but not yet listed."""

    template: str
    turn: int  # 0 for the map, and one more for each shape
    copies: int
    length: int = 0
    cells: Integers | None = None  # only where the shape alone does not give them

    @property
    def path(self) -> KeyPath:
        return _path_of(self.turn)


class TerrainLayout:
    """With an `excess`, the terrain has more than the world's limits and `spare`, and there are no patches."""

    def __init__(self, document: DocumentSettings, terrain: Terrain, seed: int, *, spare: int = 0) -> None:
        self._document, self._terrain, self._seed = document, terrain, seed
        self.width, self.height = terrain.sides
        self._shapes = dict(enumerate(terrain.shapes, start=1))
        self._last_named = {shape.at: turn for turn, shape in self._shapes.items() if isinstance(shape.at, str)}
        self.problems: list[TerrainProblem] = []
        self._room: dict[str, int] = {}  # for agents and for blocks, once counting has begun
        self._cleared = self._last_clearings()
        self.problems.clear()  # counting finds them again
        self._layers: list[_Layer] = []
        self.excess = self._count(spare) or self._drop_idle_layers()

    def placements(self) -> Iterator[Placement]:
        occupancy = Occupancy(self._terrain.sides, self._document.templates, {})
        earlier: dict[str, list[Integers]] = defaultdict(lambda: [np.zeros(0, np.int32)])
        for template, turn, copies, _, cells in () if self.excess else self._layers:
            if cells is None:
                shape = self._shapes[turn]
                if isinstance(shape.at, str):
                    cells = np.concatenate(earlier[shape.at])
                    earlier[shape.at] = [cells]
                else:
                    cells = self._lasting(outline(shape, self._terrain.sides), turn).cells
                if shape.to:  # a rectangle's things get their ids column by column
                    cells = cells[np.argsort(cells % self.width, kind="stable")]
            cells = occupancy.put(template, CellCounts.once(cells), copies, turn).cells
            if turn < self._last_named.get(template, 0):
                earlier[template].append(cells)
            if copies:
                y, x = np.divmod(cells, self.width)
                yield Placement(template, turn - 1 if turn else None, np.stack([x, y], axis=1), copies)

    def _bare_ground(self) -> Occupancy:
        return Occupancy(self._terrain.sides, self._document.templates, self._last_named)

    def _last_clearings(self) -> Integers:
        """For each cell a turn, or 0. Only what `at: template` clears takes a rehearsal to know."""
        clearing = {turn: shape for turn, shape in self._shapes.items() if shape.template is None}
        rehearsed = max((turn for turn, shape in clearing.items() if isinstance(shape.at, str)), default=0)
        occupancy = self._bare_ground()
        for _ in self._draw(occupancy, rehearsed) if rehearsed else ():
            pass
        for turn, shape in clearing.items():
            if turn > rehearsed and shape.scatter is None and self._is_inside(shape, turn):
                outline(shape, self._terrain.sides).write(occupancy.cleared, turn)
        return occupancy.cleared

    def _lasting(self, spots: CellCounts, turn: int) -> CellCounts:
        return spots.where(spots.read(self._cleared) <= turn)

    def _kind_of(self, template: str) -> str:
        return "agents" if self._document.templates[template].is_agent else "blocks"

    def _count(self, spare: int) -> TerrainProblem | None:
        most = vars(self._document.world.limits)
        self._room = {kind: limit + spare for kind, limit in most.items()}
        for layer, put in self._draw(self._bare_ground(), len(self._shapes)):
            cells, times, _ = self._lasting(put, layer.turn)
            is_outlined = layer.turn and self._shapes[layer.turn].scatter is None
            layer = layer._replace(length=int(times.sum(dtype=np.int64)), cells=None if is_outlined else cells)
            self._layers.append(layer)
            kind = self._kind_of(layer.template)
            self._room[kind] -= layer.length * layer.copies
            if self._room[kind] < 0:
                total = most[kind] + spare - self._room[kind]
                message = f"the terrain has {total:,} {kind} or more, beyond the limit of {most[kind]:,}."
                return TerrainProblem(layer.path, f"{message} Put down fewer, or raise world.limits.{kind}.", True)
        return None

    def _worth_scattering(self, shape: ShapeSettings, turn: int, wanted: int) -> int:
        """No more than it takes to be sure that a limit is passed."""
        copies = 0 if draws(shape.count) else int(estimate(shape.count, {"step": 0}) or 0)
        if not (self._room and shape.template and copies):
            return wanted
        too_many = self._room[self._kind_of(shape.template)] // copies + 1
        return wanted if wanted <= too_many else min(wanted, too_many + int(np.count_nonzero(self._cleared > turn)))

    def _drop_idle_layers(self) -> TerrainProblem | None:
        """A count of 0 makes nothing, so no limit holds it. Yet a later `at: template` needs its cells listed."""
        needed: list[_Layer] = []
        named: set[object] = set()
        marked = 0
        for layer in reversed(self._layers):
            if layer.length and (layer.copies or layer.template in named):
                needed.append(layer)
                named.add(layer.turn and self._shapes[layer.turn].at)
                marked += 0 if layer.copies else layer.length
                if marked > limits.BLOCKS:
                    message = f"shapes with a count of 0 name over {limits.BLOCKS:,} cells. Remove some of them."
                    return TerrainProblem(layer.path, message, True)
        self._layers = needed[::-1]
        return None

    def _draw(self, occupancy: Occupancy, last_turn: int) -> Iterator[tuple[_Layer, CellCounts]]:
        """Yields what is put down, once it is on the ground."""
        for template, cells in self._read(self._terrain.map) if self._terrain.map else ():
            yield _Layer(template, 0, 1), occupancy.put(template, CellCounts.once(cells), 1, 0)
        for turn, shape in enumerate(self._terrain.shapes[:last_turn], start=1):
            if not self._is_inside(shape, turn):
                continue
            # Each shape draws apart, so that changing one leaves the others' numbers as they were.
            rng = random.Random(self._seed << 20 | turn - 1)
            spots = self._spots_of(shape, turn, occupancy, rng)
            if shape.template is None:
                occupancy.clear(spots, turn)
                continue
            for cell in occupancy.opposed(shape.template, spots)[:1]:
                message = f"this would put a nest and a rock in one cell, {self._shown(cell)}. Move one of them."
                self.problems.append(TerrainProblem(_path_of(turn), message, True))
            copies = _drawn(shape.count, rng)
            put = occupancy.put(shape.template, spots, copies, turn)
            if len(spots.cells) and not len(put.cells):
                message = f"no {quote(shape.template)} is put down, as the cell {self._shown(spots.cells[0])} is taken."
                self.problems.append(TerrainProblem(_path_of(turn), f"{message} Use another.", False))
            yield _Layer(shape.template, turn, copies), put

    def _read(self, text: MapRows) -> Iterator[tuple[str, Integers]]:
        key = dict.fromkeys(_USUALLY_FREE, FREE)
        for name, template in reversed(list(self._document.templates.items())):
            key |= dict.fromkeys(_USUAL.get("ant" if template.mind else template.role or "", ""), name)
        key |= self._terrain.key
        typed = "".join(text.rows)
        characters = sorted(set(typed))
        for character in [character for character in characters if character not in key][: limits.PROBLEMS]:
            row, column = divmod(typed.index(character), self.width)
            message = f"row {row + 1}, column {column + 1} of the map has {quote(character)}"
            self.problems.append(TerrainProblem(text.location_of(row), f"{message}, {_remedy(character, key)}", True))
        codes = np.frombuffer(typed.encode("utf-32-le", "surrogatepass"), "<u4")
        for character in (character for character in characters if key.get(character, FREE) != FREE):
            rows, columns = np.divmod(np.flatnonzero(codes == ord(character)).astype(np.int32), self.width)
            yield key[character], (self.height - 1 - rows) * self.width + columns

    def _is_inside(self, shape: ShapeSettings, turn: int) -> bool:
        for x, y in (cell for cell in (shape.at, shape.to, *shape.cells) if isinstance(cell, tuple)):
            if x >= self.width or y >= self.height:
                last = f"[{self.width - 1}, {self.height - 1}]"
                message = f"the cell [{x}, {y}] is outside the terrain. Use one from [0, 0] to {last}."
                self.problems.append(TerrainProblem(_path_of(turn), message, True))
                return False
        return True

    def _spots_of(self, shape: ShapeSettings, turn: int, occupancy: Occupancy, rng: random.Random) -> CellCounts:
        if shape.scatter is not None:
            wanted = _drawn(shape.scatter, rng)
            sought = self._worth_scattering(shape, turn, wanted)
            cells = scatter_cells(occupancy.taken, sought, shape.gap, rng)
            if len(cells) < sought:
                message = f"there is room for only {len(cells):,} of these {wanted:,}. Scatter fewer, or lower the gap."
                self.problems.append(TerrainProblem(_path_of(turn), message, False))
            return CellCounts.once(cells)
        if isinstance(shape.at, str):
            spots = occupancy.spots_of(shape.at, turn)
            if not len(spots.cells):
                message = f"the terrain has no {quote(shape.at)} before this shape. Put one there first."
                self.problems.append(TerrainProblem(_path_of(turn), message, False))
            return spots
        spots = outline(shape, self._terrain.sides)
        return CellCounts(*np.unique(spots.cells, return_counts=True)) if shape.cells else spots

    def _shown(self, cell: int) -> str:
        return f"[{cell % self.width}, {cell // self.width}]"


def placements_for(grammar: Grammar, seed: int) -> Iterator[Placement]:
    """Another seed than the grammar's own may draw more than fits. The world drops the rest, up to a point."""
    if grammar.terrain:
        layout = TerrainLayout(grammar, grammar.terrain, seed, spare=limits.TERRAIN_CELLS)
        if excess := layout.excess:
            raise GrammarError(
                [Problem(grammar.place(*excess.where), f"with the seed {seed}, {excess.message}", ProblemCode.TERRAIN)]
            )
        yield from layout.placements()


def _path_of(turn: int) -> KeyPath:
    return ("terrain", "shapes", str(turn - 1)) if turn else ("terrain",)


def _drawn(value: Value, rng: random.Random) -> int:
    return int(estimate(value, {"step": 0}, rng.random) or 0)


def _remedy(character: str, key: dict[str, str]) -> str:
    for role, characters in _USUAL.items():
        if character in characters:
            wanted = "a mind" if role == "ant" else f"role: {role}"
            return f"but no template has {wanted}. Add one."
    return f"which stands for nothing. Use one of {' '.join(key)}, or give it a template or . in the terrain's key."
