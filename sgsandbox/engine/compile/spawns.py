"""Products and start entries as rows of the table of spawns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sgsandbox import arithmetic
from sgsandbox.arithmetic import ADD, DIVIDE, MULTIPLY, SUBTRACT
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import Assembler, Rows, salt_of
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import Formula, Instruction, Value, apply
from sgsandbox.grammar.schema import ZERO, DocumentSettings, Product, Start, Turn
from sgsandbox.grammar.schema.scalars import Vector

# A joined template or a kind of link, and which of the lines that one producer lays side by side.
ProductLine = tuple[str, int]

_INDEX = Formula("index", (Instruction(arithmetic.VARIABLE, "index"),))
_COUNT = Formula("count", (Instruction(arithmetic.VARIABLE, "count"),))
_ROUND_THE_CIRCLE = apply(DIVIDE, apply(MULTIPLY, 360.0, _INDEX), _COUNT)


def _spread_out(value: Value | Vector) -> Vector:
    return value if isinstance(value, tuple) else (value, value, value)


def _arrangement(entry: Start) -> Sequence[Value]:
    """Each copy's offset from the entry's position, as formulas of its index."""
    if entry.box is not None:
        return [apply(MULTIPLY, side, apply(arithmetic.RANDOM, -0.5, 0.5)) for side in _spread_out(entry.box)]
    if entry.ring is not None:
        waves = (arithmetic.COS, arithmetic.SIN)
        return [*(apply(MULTIPLY, entry.ring, apply(wave, _ROUND_THE_CIRCLE)) for wave in waves), 0.0]
    if entry.line is not None:
        along = apply(DIVIDE, _INDEX, max(entry.copies - 1, 1))
        ends = zip(entry.position, entry.line, strict=True)
        return [apply(MULTIPLY, apply(SUBTRACT, last, first), along) for first, last in ends]
    if entry.grid is not None:
        strides = (1, entry.grid[0], entry.grid[0] * entry.grid[1])
        return [
            apply(
                MULTIPLY,
                gap,
                apply(arithmetic.MODULO, apply(arithmetic.FLOOR, apply(DIVIDE, _INDEX, stride)), side),
            )
            for gap, stride, side in zip(_spread_out(entry.spacing), strides, entry.grid, strict=True)
        ]
    return ZERO


class ProductLines:
    """The lines that producers lay side by side, each from one product to the next with the same `name_of`."""

    def __init__(self, grammar: DocumentSettings, name_of: Callable[[Product], str | None]) -> None:
        self._name_of = name_of
        widths: Counter[str] = Counter()
        for rule in (rule for template in grammar.templates.values() for rule in template.rules):
            for outcome in rule.outcomes():
                side_by_side: Counter[str] = Counter()
                for product in outcome.produce:
                    if (name := name_of(product)) is not None:
                        side_by_side[name] += self._width_of(product)
                widths |= side_by_side
        self.all = tuple((name, line) for name, width in widths.items() for line in range(min(width, limits.LINES)))

    @staticmethod
    def _width_of(product: Product) -> int:
        return limits.LINES if isinstance(product.count, Formula) else int(product.count)

    def spans(self, products: Iterable[Product]) -> Iterator[tuple[int, int]]:
        """For the products of one outcome. One that lays no line has NONE."""
        taken: Counter[str | None] = Counter()
        for product in products:
            name = self._name_of(product)
            lines = [at for at, line in enumerate(self.all) if line[0] == name][taken[name] :]
            lines = lines[: self._width_of(product)]
            taken[name] += len(lines)
            yield (lines[0], lines[-1] + 1) if lines else (m.NONE, m.NONE) if name is None else (0, 0)


def _continued_kind(product: Product) -> str | None:
    return product.link.kind if product.link and product.link.from_ == "previous" else None


class Spawns:
    def __init__(self, grammar: DocumentSettings, assembler: Assembler) -> None:
        self._assembler = assembler
        self._templates = {name: index for index, name in enumerate(grammar.templates)}
        self._link_kinds = list(grammar.links)
        joined = {name: name for name, template in grammar.templates.items() if template.pose == "joined"}
        self.lines = ProductLines(grammar, lambda product: joined.get(product.template))
        self.link_lines = ProductLines(grammar, _continued_kind)
        self.rows = Rows(m.SPAWN)
        self.changes = Rows(m.CHANGE)

    def counter_changes(
        self, path: str, sets: Mapping[str, Value], adds: Mapping[str, Value] | None = None
    ) -> tuple[int, int]:
        return self.changes.extend(
            [
                {
                    "counter": self._assembler.counters.index(name),
                    "adds": key == "add",
                    "amount": self._assembler.value(amount, f"{path}.{key}.{name}"),
                }
                for key, amounts in (("set", sets), ("add", adds or {}))
                for name, amount in amounts.items()
            ]
        )

    def turn(self, turn: Turn | None, path: str, fan: Value | None = None) -> list[int]:
        if turn is None or (turn == Turn() and fan is None):
            return [m.NONE] * 3
        roll, pitch = turn.roll, turn.pitch
        if fan is not None:
            roll, pitch = apply(ADD, roll, _ROUND_THE_CIRCLE), apply(ADD, pitch, fan)
        return self._assembler.vector((roll, pitch, turn.yaw), f"{path}.turn")

    def _shared_fields(self, entry: Product | Start, path: str) -> dict[str, Any]:
        value, vector = self._assembler.value, self._assembler.vector
        return {
            "template": self._templates[entry.template],
            "salt": salt_of(path),
            "scale": value(entry.scale, f"{path}.scale"),
            "jitter": value(entry.jitter or None, f"{path}.jitter"),
            "spread": value(entry.spread or None, f"{path}.spread"),
            "velocity": vector(entry.velocity, f"{path}.velocity"),
            "launch": vector(entry.launch, f"{path}.launch"),
            "turn": self.turn(entry.turn, path, entry.fan),
            "changes": self.counter_changes(path, entry.set),
        }

    def start(self, entry: Start) -> int:
        x, y, z = (apply(ADD, *pair) for pair in zip(entry.position, _arrangement(entry), strict=True))
        offset = self._assembler.vector((x, y, z), "start.position")
        return self.rows.add(**self._shared_fields(entry, "start"), offset=offset, confined=entry.scattered)

    def products(
        self, products: Sequence[Product], outcome_path: str, loads: Sequence[Product] = (), *, splits: bool = False
    ) -> tuple[int, int]:
        rows, made = [], (*products, *loads)
        spans = zip(made, self.lines.spans(made), self.link_lines.spans(made), strict=True)
        for index, (product, lines, link_lines) in enumerate(spans):
            path = f"{outcome_path}.produce.{index}"
            rows.append(
                self._shared_fields(product, path)
                | {
                    "count": self._assembler.value(product.count, f"{path}.count"),
                    "offset": self._assembler.vector(product.offset, f"{path}.offset"),
                    "move": self._assembler.vector(None if product.move == ZERO else product.move, f"{path}.move"),
                    "is_load": index >= len(products),
                    "displaced": product.offset != ZERO or product.move != ZERO,
                    "lines": lines,
                    "link_lines": link_lines,
                    "link_kind": self._link_kinds.index(product.link.kind) if product.link else m.NONE,
                    "splits": splits and index == 0,
                }
            )
        return self.rows.extend(rows)
