"""Formulas as data: code for a stack machine, which is never executed as Python. A vector is three such formulas."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sgsandbox import arithmetic as op
from sgsandbox.grammar import limits
from sgsandbox.grammar.problems import InvalidValue

VARIABLES = {
    "age": "steps since the thing was made, or last became another",
    "generation": "0 for a started thing, its producer's + 1 for a product",
    "step": "the world's step",
    "born": "the step at which its age was 0",
    "parent_age": "how old its producer was then",
    "x": "its position along x",
    "y": "its position along y",
    "height": "its position along z",
    "scale": "its scale",
    "speed": "the length of its velocity",
    "laden": "1 if it carries something, else 0",
    "index": "in a product or start entry: which copy this is, from 0",
    "count": "in a product or start entry: how many copies there are",
}
# What `velocity`, `ahead` and `id` are made of, and the template of what a thing carries.
HIDDEN_VARIABLES = ("(vx)", "(vy)", "(vz)", "(qx)", "(qy)", "(qz)", "(qw)", "(id)", "(load)")
# What an OTHER instruction can read of a neighbour, besides its counters.
OTHER_FIELDS = (
    *(f"({name}.{axis})" for name in ("offset", "position", "velocity") for axis in "xyz"),
    *(f"({name})" for name in ("age", "generation", "scale", "id")),
)
AGGREGATES = ("sum", "mean", "least", "most", "nearest", "sees")
READINGS = (op.LET, op.SEES, op.NEAR, op.SCENT, op.FORM, op.QUERY)  # these are taken once in a step, before the rules
OUTGOING, INCOMING = 1, 2  # the bits of `LinkEnds.ways`
# What a FORM instruction can read.
FORM_PARTS = ("distance", *(f"{name}.{axis}" for name in ("normal", "along") for axis in "xyz"))


class Instruction(NamedTuple):
    """The argument is a number, the name of what it reads, or for RANDOM which draw of its formula it is."""

    operator: int
    argument: "float | str | Shared | Query" = 0.0


Code = tuple[Instruction, ...]


class Shared:
    """Code that is evaluated once, however often it is used. Written out in full, it could double at every level."""

    __slots__ = ("code", "depth", "digest")

    def __init__(self, code: Code) -> None:
        self.code = code
        self.depth: int = 1 + max((each.depth for _, each in code if isinstance(each, Shared)), default=0)
        self.digest = hashlib.blake2b(repr(code).encode(), digest_size=12).hexdigest()
        if self.depth > limits.FORMULA_DEPTH:
            raise InvalidValue("is nested too deeply. Name a part of it under let.")

    def __repr__(self) -> str:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shared) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


class LinkEnds(NamedTuple):
    """The things at the other ends of a thing's links of one kind."""

    kind: str
    ways: int = OUTGOING | INCOMING

    def __str__(self) -> str:
        return {OUTGOING: "outgoing ", INCOMING: "incoming "}.get(self.ways, "") + self.kind


class FormReference(NamedTuple):
    """A form, or the edge of one."""

    name: str
    is_edge: bool = False

    def __str__(self) -> str:
        return "the edge of " * self.is_edge + self.name

    def reading(self, part: str) -> Instruction:
        return Instruction(op.FORM, f"{self.name} {self.is_edge:d} {part}")


def form_read_by(reading: Instruction) -> tuple[FormReference, str]:
    """And the part of it."""
    name, is_edge, part = str(reading.argument).rsplit(" ", 2)
    return FormReference(name, is_edge == "1"), part


def linked(kind: str) -> Instruction:
    """In a query: 1 if a link of this kind joins the observer and the other."""
    return Instruction(op.OTHER, f"(linked {kind})")


class NeighbourFilter(NamedTuple):
    """Whom a query chooses: things of the templates `who`, or those at the ends of `links`. None is a default."""

    who: tuple[str, ...]
    within: Code | None = None
    beyond: Code | None = None
    angle: Code | None = None
    where: Code | None = None
    nearest: Code | None = None
    salt: str = ""  # the path of its formula, if it draws
    links: tuple[LinkEnds, ...] = ()

    @property
    def keywords(self) -> tuple[Code, ...]:
        return tuple(filter(None, (self.within, self.beyond, self.angle, self.where, self.nearest)))


class Query(NamedTuple):
    """One number from the neighbours. A query of vectors is three of these."""

    aggregate: str
    chosen: NeighbourFilter
    value: Code
    salt: str = ""


@dataclass(frozen=True, slots=True)
class Formula:
    """A value that differs between things or steps."""

    text: str
    code: Code

    def __str__(self) -> str:
        return self.text


Value = float | Formula


class VectorFormula(tuple[Value, Value, Value]):
    """The three parts of a formula whose value is a vector."""

    text = ""

    def __str__(self) -> str:
        return self.text


def walk(*codes: Code, into_queries: bool = True) -> Iterator[Instruction]:
    """Every instruction, and that of shared code only once."""
    pending, seen = list(codes), set()
    while pending:
        for instruction in pending.pop():
            yield instruction
            if isinstance(inner := instruction.argument, Shared | Query) and inner not in seen:
                seen.add(inner)
                if isinstance(inner, Shared):
                    pending.append(inner.code)
                elif into_queries:
                    pending += (inner.value, *inner.chosen.keywords)


def formulas_in(value: object) -> Iterator[Formula]:
    """The value itself, or those that a vector or section holds."""
    if isinstance(value, Formula):
        yield value
    else:
        table = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        for part in value if isinstance(value, tuple) else table.values():
            yield from formulas_in(part)


def instructions_of(value: object) -> Iterator[Instruction]:
    return walk(*(formula.code for formula in formulas_in(value)))


def uses(value: object, *variables: str) -> bool:
    return any(operator == op.VARIABLE and name in variables for operator, name in instructions_of(value))


def instructions_in(value: object) -> int:
    return sum(1 for _ in instructions_of(value))


def draws(value: object) -> bool:
    return any(operator == op.RANDOM for operator, _ in instructions_of(value))


def operand_count(operator: int) -> int:
    return (
        2
        if operator == op.RANDOM
        else 0
        if operator >= op.NUMBER
        else 1 + (operator >= op.ADD) + (operator >= op.SELECT)
    )


def code_of(value: Value) -> Code:
    return value.code if isinstance(value, Formula) else (Instruction(op.NUMBER, float(value)),)


def constant_in(code: Code) -> float | None:
    operator, argument = code[0]
    return argument if len(code) == 1 and operator == op.NUMBER and isinstance(argument, float) else None


def value_of(code: Code, text: str = "") -> Value:
    return Formula(text, code) if (number := constant_in(code)) is None else number


def apply(operator: int, *operands: Value) -> Value:
    """The operator's result, worked out now if it can be."""
    return value_of(combine(operator, *map(code_of, operands)))


def combine(operator: int, *operands: Code) -> Code:
    left, right = constant_in(operands[0]), constant_in(operands[-1])
    if operator < op.SELECT and left is not None and right is not None:
        if (operator in (op.DIVIDE, op.MODULO) and right == 0) or (operator == op.POWER and left == 0 > right):
            raise InvalidValue("divides by zero. Change the divisor.")
        if (
            (operator == op.SQRT and left < 0)
            or (operator == op.LOG and left <= 0)
            or (operator == op.POWER and left < 0 and right % 1)
        ):
            raise InvalidValue(f"takes a root or logarithm of {left:g}, which has none. Use a positive number.")
        return code_of(op.operate(operator, left, right))
    if operator == op.SELECT and left is not None:
        return operands[1] if left else operands[2]
    return (*(instruction for operand in operands for instruction in operand), Instruction(operator))


def estimate(value: Value, known: Mapping[str, float], draw: Callable[[], float] = lambda: 0.5) -> float | None:
    """The value, by default with every random draw at its middle, or None if it needs a name that is not known."""
    return _evaluate(value.code, known, draw, {}) if isinstance(value, Formula) else value


def _evaluate(
    code: Code, known: Mapping[str, float], draw: Callable[[], float], shared: dict[Shared, float]
) -> float | None:
    stack: list[float] = []
    for operator, argument in code:
        if isinstance(argument, Shared):
            if (
                result := shared[argument] if argument in shared else _evaluate(argument.code, known, draw, shared)
            ) is None:
                return None
            stack.append(shared.setdefault(argument, result))
        elif isinstance(argument, str | Query):
            if operator != op.VARIABLE or argument not in known:
                return None
            stack.append(known[str(argument)])
        elif operator == op.NUMBER:
            stack.append(argument)
        elif operator == op.RANDOM:
            high = stack.pop()
            stack[-1] += (high - stack[-1]) * draw()
        elif operator >= op.SELECT:
            stack[-3:] = [0.0 if operator == op.NOISE else op.operate_on_three(operator, *stack[-3:])]
        else:
            right = stack.pop() if operator >= op.ADD else 0.0
            stack.append(op.operate(operator, stack.pop(), right))
    return stack[0]
