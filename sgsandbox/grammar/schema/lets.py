"""A template's `let`: named numbers and vectors for its rules and flight."""

from typing import Any

from sgsandbox import arithmetic
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import Code, Instruction, Value, code_of
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.parse.vector_math import Term, VectorTerm
from sgsandbox.grammar.problems import InvalidValue, quote
from sgsandbox.grammar.schema.kinds import KeyPath, Named, Reader
from sgsandbox.grammar.schema.scalars import NewName, Number, Triple, Vector


def references(name: str, value: Value | Vector) -> list[Code]:
    """What other formulas read for each part. A number or a query stands for itself, and needs no register."""
    parts = {f"{name}.{axis}": part for axis, part in enumerate(value)} if isinstance(value, tuple) else {name: value}
    return [
        code
        if len(code := code_of(part)) == 1 and code[0].operator in (arithmetic.NUMBER, arithmetic.QUERY)
        else (Instruction(arithmetic.LET, key),)
        for key, part in parts.items()
    ]


class _Unlimited(Number):
    def _limit(self, value: Value, *, literal: bool) -> Value:
        return super()._limit(value, literal=literal) if literal else value


class LetValue(Triple):
    def __init__(self) -> None:
        super().__init__(_Unlimited(-arithmetic.LARGEST, arithmetic.LARGEST), lone="all")

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        lets, name = reader.lets[path[1]], path[-1]
        if name in reader.counters:
            raise InvalidValue(f"{quote(name)} is already a counter. Choose another name.")
        lets[name] = "which is itself. For a value that lasts from step to step, use a counter."
        try:
            value = super().read(node, path, reader)
        finally:
            lets[name] = "which has an error. Mend that first."
        if isinstance(value, tuple):
            lets[name] = VectorTerm(*map(Term, references(name, value)))
        elif isinstance(node.value, str):
            [lets[name]] = references(name, value)
        return value

    def describe(self) -> str:
        return "number or vector"


class Lets(Named):
    defines_names = True

    def __init__(self) -> None:
        super().__init__(NewName(in_formulas=True), LetValue(), most=limits.LETS)

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        reader.lets[path[1]] = dict.fromkeys(node.entries, "which comes later in let. Move it above this one.")
        return super().read(node, path, reader)
