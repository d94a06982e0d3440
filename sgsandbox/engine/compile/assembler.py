"""Writing values into the table of code."""

import zlib
from typing import Any

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.grammar.formula import VARIABLES, Formula, Instruction, Value
from sgsandbox.grammar.schema.scalars import Vector
from sgsandbox.kernels.jit import Table

_SLOTS = {name: slot for slot, name in enumerate(VARIABLES)} | {"(load)": m.LOAD}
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

    def value(self, value: Value | None, path: str = "") -> int:
        """Within rules and start entries `random` draws afresh each time; elsewhere, once for each thing."""
        if value is None:
            return m.NONE
        if not isinstance(value, Formula):
            if value not in self._constants:
                self._constants[value] = len(self._code)
                self._code.append((m.CONSTANT, 0, value + 0.0))
            return self._constants[value]
        start, salt = len(self._code), salt_of(path)
        for operator, argument in value.code:
            if operator == arithmetic.VARIABLE:
                self._code.append((operator, _SLOTS[str(argument)], 0.0))
            elif operator == arithmetic.COUNTER:
                self._code.append((arithmetic.VARIABLE, m.FIRST_COUNTER + self.counters.index(argument), 0.0))
            elif isinstance(argument, str):
                index = self.readings.setdefault(Instruction(operator, argument), len(self.readings))
                self._code.append((arithmetic.VARIABLE, m.FIRST_READING + index, 0.0))
            elif operator == arithmetic.RANDOM:
                self._code.append(
                    (operator, m.FRESH_KEY if path.startswith(("rules", "start", "mind")) else m.OWN_KEY, salt)
                )
                salt += 1
            else:
                self._code.append((operator, 0, float(argument)))
        self._code.append((m.END, 0, 0.0))
        return start

    def vector(self, vector: Vector | Value | None, path: str) -> list[int]:
        if isinstance(vector, tuple):
            return [self.value(part, f"{path}.{axis}") for axis, part in enumerate(vector)]
        return [self.value(vector, path)] * 3
