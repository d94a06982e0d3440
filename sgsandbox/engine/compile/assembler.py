"""Writing values into the table of code."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import (
    HIDDEN_VARIABLES,
    OTHER_FIELDS,
    VARIABLES,
    Code,
    Formula,
    Instruction,
    Query,
    Shared,
    Value,
    linked,
    operand_count,
)
from sgsandbox.grammar.schema.scalars import Vector
from sgsandbox.kernels.jit import Table

_Operand = int | float  # a register, or a number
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
    def __init__(self, counters: tuple[str, ...], link_kinds: Iterable[str] = ()) -> None:
        self.counters = counters
        links = [linked(kind).argument for kind in link_kinds]
        self.other_fields = (*OTHER_FIELDS, *links, *[None] * (limits.LINK_KINDS - len(links)), *counters)
        self.readings: dict[Instruction, int] = {}  # of the template that is being written, with their indices
        self._code: list[tuple[int, int, list[int], float]] = []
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
        self._kept: dict[Shared, int] = {}
        starts = []
        for value, path in zip(values, paths, strict=True):
            if isinstance(value, Formula):
                starts.append(len(self._code))
                key = m.FRESH_KEY if _DRAWN_AFRESH.match(path) else m.OWN_KEY
                self._emit(m.END, m.STACK, [self._write(value.code, m.STACK, key, count(salt_of(path)))])
            else:
                starts.append(m.NONE if value is None else self._constant(value))
        return starts

    def _constant(self, number: float) -> int:
        if number not in self._constants:
            self._constants[number] = len(self._code)
            self._emit(m.CONSTANT, m.STACK, [number + 0.0])
        return self._constants[number]

    def _emit(self, operator: int, target: int, operands: list[_Operand], top: int = m.STACK) -> None:
        """An instruction holds one number. Any others are first put on the stack, from `top` on."""
        registers, number = [m.IMMEDIATE] * 4, None
        for index, operand in reversed(list(enumerate(operands))):
            if isinstance(operand, int):
                registers[index] = operand
            elif number is None:
                number = operand
            else:
                registers[index] = top + index
                self._emit(m.COPY, top + index, [operand])
        self._code.append((operator, target, registers, 0.0 if number is None else number))

    def _write(self, code: Code, top: int, key: int, salts: Iterator[int], result: int | None = None) -> _Operand:
        """Uses the stack from `top` on. The last operation writes to `result`, if one is given."""
        stack: list[_Operand] = []
        for position, (operator, argument) in enumerate(code, 1):
            if isinstance(argument, Shared):
                if argument not in self._kept:
                    self._kept[argument] = m.FIRST_KEPT + len(self._kept)
                    self._write(argument.code, top + len(stack), key, salts, self._kept[argument])
                stack.append(self._kept[argument])
            elif operator == arithmetic.VARIABLE:
                stack.append(_SLOTS[str(argument)])
            elif operator == arithmetic.COUNTER:
                stack.append(m.FIRST_COUNTER + self.counters.index(argument))
            elif isinstance(argument, str | Query):
                stack.append(self.register_of(Instruction(operator, argument)))
            elif operator == arithmetic.NUMBER:
                stack.append(float(argument))
            else:
                operands = [stack.pop() for _ in range(operand_count(operator))][::-1]
                operands += (key, float(next(salts))) if operator == arithmetic.RANDOM else ()
                free = top + len(stack)
                stack.append(result if result is not None and position == len(code) else free)
                self._emit(operator, int(stack[-1]), operands, free)
        return stack[0]
