"""Where the terrain's map and shapes put things, for one seed."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.geometry.solids import Integers
from sgsandbox.grammar.formula import Value, estimate
from sgsandbox.grammar.kinds import Path
from sgsandbox.grammar.maps import FREE, Rows
from sgsandbox.grammar.problems import Place, quote
from sgsandbox.grammar.schema import Document
from sgsandbox.grammar.schema.terrain import BLOCKING, Cell, Shape, Terrain

_USUALLY_FREE = ".GS"
_USUAL = {"fixed": "#@OTW", "nest": "N", "food": "F", "movable": "o", "ant": "A"}
_TRIES = 200  # for each scattered thing


class Patch(NamedTuple):
    """What one shape, or one character of the map, puts down."""

    template: str
    shape: int | None
    cells: Integers  # (n, 2) x and y
    copies: int  # on each cell


class Flaw(NamedTuple):
    where: Path | Place
    message: str
    is_error: bool


class Landscape:
    def __init__(self, document: Document, terrain: Terrain, seed: int) -> None:
        self.patches: list[Patch] = []
        self.flaws: list[Flaw] = []
        self._templates = document.templates
        self._seed = seed
        self.width, self.height = terrain.sides
        self._priorities = np.zeros((self.height, self.width), np.int16)  # of the top block in each cell
        if terrain.map:
            self._read(terrain.map, self._key(terrain))
        for index, shape in enumerate(terrain.shapes):
            self._draw(index, shape)

    def mask_of(self, *roles: str) -> Integers:
        """Indexed [y, x]."""
        mask = np.zeros((self.height, self.width), bool)
        for patch in self.patches:
            if self._templates[patch.template].role in roles:
                mask[patch.cells[:, 1], patch.cells[:, 0]] = True
        return mask

    def _key(self, terrain: Terrain) -> dict[str, str]:
        key = dict.fromkeys(_USUALLY_FREE, FREE)
        for name, template in reversed(list(self._templates.items())):
            key |= dict.fromkeys(_USUAL.get("ant" if template.mind else template.role or "", ""), name)
        return key | dict(terrain.key)

    def _read(self, text: Rows, key: dict[str, str]) -> None:
        codes = np.frombuffer("".join(text.rows).encode("utf-32-le", "replace"), "<u4").reshape(self.height, -1)
        for character in map(chr, np.unique(codes)):
            rows, columns = np.nonzero(codes == ord(character))
            if key.get(character, FREE) != FREE:
                self._put(Patch(key[character], None, np.stack([columns, self.height - 1 - rows], axis=1), 1))
            elif character not in key:
                message = f"row {rows[0] + 1}, column {columns[0] + 1} of the map has {quote(character)}"
                self.flaws.append(Flaw(text.places[rows[0]], f"{message}, {_remedy(character, key)}", True))

    def _draw(self, index: int, shape: Shape) -> None:
        # Each shape draws apart, so that changing one leaves the others' numbers as they were.
        dice = random.Random(self._seed << 20 | index)
        path = ("terrain", "shapes", str(index))
        for x, y in (cell for cell in (shape.at, shape.to, *shape.cells) if isinstance(cell, tuple)):
            if x >= self.width or y >= self.height:
                last = f"[{self.width - 1}, {self.height - 1}]"
                message = f"the cell [{x}, {y}] is outside the terrain. Use one from [0, 0] to {last}."
                self.flaws.append(Flaw(path, message, True))
                return
        cells = self._cells_of(shape, dice, path)
        if shape.template is None:
            self._clear(cells)
            return
        role = self._templates[shape.template].role
        opposed = BLOCKING if role == "nest" else ("nest",) if role in BLOCKING else ()
        for x, y in cells[self.mask_of(*opposed)[cells[:, 1], cells[:, 0]]][:1] if opposed else ():
            message = f"this would put a nest and a rock in one cell, [{x}, {y}]. Move one of them."
            self.flaws.append(Flaw(path, message, True))
        self._put(Patch(shape.template, index, cells, _drawn(shape.count, dice)))
        if len(cells) and not len(self.patches[-1].cells):
            message = f"no {quote(shape.template)} is put down, as the cell {cells[0].tolist()} is taken. Use another."
            self.flaws.append(Flaw(path, message, False))

    def _cells_of(self, shape: Shape, dice: random.Random, path: Path) -> Integers:
        if shape.scatter is not None:
            wanted = _drawn(shape.scatter, dice)
            cells = list(self._scattered(wanted, shape.gap, dice))
            if len(cells) < wanted:
                message = f"there is room for only {len(cells):,} of these {wanted:,}. Scatter fewer, or lower the gap."
                self.flaws.append(Flaw(path, message, False))
            return np.array(cells, int).reshape(-1, 2)
        if isinstance(shape.at, str):
            earlier = [patch.cells for patch in self.patches if patch.template == shape.at]
            if not any(map(len, earlier)):
                message = f"the terrain has no {quote(shape.at)} before this shape. Put one there first."
                self.flaws.append(Flaw(path, message, False))
            return np.concatenate([np.zeros((0, 2), int), *earlier])
        if shape.at is None:
            return np.array(shape.cells, int)
        if shape.radii:
            sine, cosine = sine_and_cosine(shape.angle)
            across, up = np.arange(self.width) - shape.at[0], np.arange(self.height)[:, None] - shape.at[1]
            along, aside = (
                (across * cosine + up * sine) / shape.radii[0],
                (up * cosine - across * sine) / shape.radii[1],
            )
            return np.argwhere(along * along + aside * aside <= 1 + 1e-12)[:, ::-1]
        low, high = np.sort([shape.at, shape.to or shape.at], axis=0)
        corner_first: Integers = np.indices(tuple(high - low + 1)).reshape(2, -1).T + low
        return corner_first

    def _scattered(self, wanted: int, gap: float, dice: random.Random) -> Iterator[Cell]:
        taken = np.zeros((self.height, self.width), bool)
        for patch in self.patches:
            taken[patch.cells[:, 1], patch.cells[:, 0]] = True
        reach, failures = int(gap), 0
        while wanted and failures < _TRIES:
            y, x = divmod(int(dice.random() * taken.size), self.width)
            left, bottom = max(x - reach, 0), max(y - reach, 0)
            rows, columns = np.nonzero(taken[bottom : y + reach + 1, left : x + reach + 1])
            if taken[y, x] or ((rows + bottom - y) ** 2 + (columns + left - x) ** 2 < gap * gap).any():
                failures += 1
            else:
                taken[y, x], wanted, failures = True, wanted - 1, 0
                yield x, y

    def _clear(self, cells: Integers) -> None:
        kept = np.ones((self.height, self.width), bool)
        kept[cells[:, 1], cells[:, 0]] = self._priorities[cells[:, 1], cells[:, 0]] = False
        self.patches = [
            patch._replace(cells=patch.cells[kept[patch.cells[:, 1], patch.cells[:, 0]]]) for patch in self.patches
        ]

    def _put(self, patch: Patch) -> None:
        template = self._templates[patch.template]
        if template.on_terrain:
            below = self._priorities[patch.cells[:, 1], patch.cells[:, 0]]
            patch = patch._replace(cells=patch.cells[below < template.rank + (template.role == "trail")])
        if template.role and patch.copies:
            self._priorities[patch.cells[:, 1], patch.cells[:, 0]] = template.rank
        self.patches.append(patch)


def _drawn(value: Value, dice: random.Random) -> int:
    return int(estimate(value, {"step": 0}, dice.random) or 0)


def _remedy(character: str, key: dict[str, str]) -> str:
    for role, characters in _USUAL.items():
        if character in characters:
            wanted = "a mind" if role == "ant" else f"role: {role}"
            return f"but no template has {wanted}. Add one."
    return f"which stands for nothing. Use one of {' '.join(key)}, or give it a template or . in the terrain's key."
