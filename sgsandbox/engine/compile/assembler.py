"""Writing values into the table of code."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.grammar.formula import (
    HIDDEN_VARIABLES,
    VARIABLES,
    Code,
    Formula,
    Instruction,
    Query,
    Shared,
    Value,
    code_of,
    walk,
)
from sgsandbox.grammar.schema.scalars import Vector
from sgsandbox.kernels.jit import Table

_SLOTS = {name: slot for slot, name in enumerate((*VARIABLES, *HIDDEN_VARIABLES))}
# The paths under which `random` draws afresh each time. Elsewhere it draws once for each thing.
_DRAWN_AFRESH = re.compile(r"rules|start|mind|let|flight\.velocity|flight\.urges\.\d+\.vector")
# The template of what a thing carries, or NONE. No grammar can write this name.
LOAD = Formula("(load)", (Instruction(arithmetic.VARIABLE, "(load)"),))


def salt_of(path: str) -> int:
    """From the path inside the template, so that editing one value leaves all other draws as they were."""
    return (zlib.crc32(path.encode()) + 1) << 10


class Rows:
    """A table being written. Fields that are left out hold NONE."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._dtype = dtype
        self.rows: list[dict[str, Any]] = []

    def __len__(self) -> int:
        return len(self.rows)

    def add(self, **fields: Any) -> int:
        self.rows.append(fields)
        return len(self.rows) - 1

    def extend(self, rows: list[dict[str, Any]]) -> tuple[int, int]:
        self.rows += rows
        return len(self.rows) - len(rows), len(self.rows)

    def table(self) -> Table:
        table = np.full(len(self.rows), m.NONE, self._dtype)
        for record, fields in zip(table, self.rows, strict=True):
            for name, field in fields.items():
                record[name] = field
        return table


class Assembler:
    def __init__(self, counters: tuple[str, ...]) -> None:
        self.counters = counters
        self.readings: dict[Instruction, int] = {}  # of the template that is being written, with their indices
        self._code: list[tuple[int, int, float]] = []
        self._constants: dict[float, int] = {}

    def table(self) -> Table:
        return np.array(self._code, m.INSTRUCTION)

    def register_of(self, reading: Instruction) -> int:
        return m.FIRST_READING + self.readings.setdefault(reading, len(self.readings))

    def value(self, value: Value | None, path: str = "") -> int:
        return self.values([value], [path])[0]

    def vector(self, vector: Vector | Value | None, path: str) -> list[int]:
        if isinstance(vector, tuple):
            return self.values(vector, [f"{path}.{axis}" for axis in range(3)])
        return [self.value(vector, path)] * 3

    def values(self, values: Sequence[Value | None], paths: Sequence[str]) -> list[int]:
        """Where each starts. They must be evaluated in this order, since what they share is kept by the first."""
        codes = [code_of(value) for value in values if isinstance(value, Formula)]
        uses = Counter(each for _, each in walk(*codes, into_queries=False) if isinstance(each, Shared))
        kept: dict[Shared, int] = {}
        starts = []
        for value, path in zip(values, paths, strict=True):
            if isinstance(value, Formula):
                starts.append(len(self._code))
                key = m.FRESH_KEY if _DRAWN_AFRESH.match(path) else m.OWN_KEY
                self._write(value.code, uses, kept, key, count(salt_of(path)))
                self._code.append((m.END, 0, 0.0))
            else:
                starts.append(m.NONE if value is None else self._constant(value))
        return starts

    def _constant(self, number: float) -> int:
        if number not in self._constants:
            self._constants[number] = len(self._code)
            self._code.append((m.CONSTANT, 0, number + 0.0))
        return self._constants[number]

    def _write(
        self, code: Code, uses: Counter[Shared], kept: dict[Shared, int], key: int, salts: Iterator[int]
    ) -> None:
        for operator, argument in code:
            if isinstance(argument, Shared) and argument not in kept:
                self._write(argument.code, uses, kept, key, salts)
                if uses[argument] > 1:
                    self._code.append((m.KEEP, kept.setdefault(argument, m.FIRST_KEPT + len(kept)), 0.0))
            elif isinstance(argument, Shared):
                self._code.append((arithmetic.VARIABLE, kept[argument], 0.0))
            elif operator == arithmetic.VARIABLE:
                self._code.append((operator, _SLOTS[str(argument)], 0.0))
            elif operator == arithmetic.COUNTER:
                self._code.append((arithmetic.VARIABLE, m.FIRST_COUNTER + self.counters.index(argument), 0.0))
            elif isinstance(argument, str | Query):
                self._code.append((arithmetic.VARIABLE, self.register_of(Instruction(operator, argument)), 0.0))
            elif operator == arithmetic.RANDOM:
                self._code.append((operator, key, next(salts)))
            else:
                self._code.append((operator, 0, float(argument)))
