"""What the sections of the schema share."""

from __future__ import annotations

from collections.abc import Iterator

from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import Value
from sgsandbox.grammar.limits import COORDINATE, MAGNITUDE
from sgsandbox.grammar.schema.kinds import Settings
from sgsandbox.grammar.schema.scalars import (
    Number,
    Triple,
)

Conflicts = Iterator[tuple[str, str]]
Coordinates = tuple[float, float, float]
ZERO = (0.0, 0.0, 0.0)

ANY_NUMBER = Number(-1e15, 1e15)
WEIGHT = Number()
DISTANCE = Number(0, MAGNITUDE)
TALLY = Number(0, limits.STEPS, whole=True)
VECTOR = Triple(Number(-COORDINATE, COORDINATE))
FIXED = Number(-COORDINATE, COORDINATE, variables=())


def exceeds(first: Value | None, second: Value | None) -> bool:
    return isinstance(first, int | float) and isinstance(second, int | float) and first > second


def upside_down(lowest: Coordinates, highest: Coordinates, axes: str) -> Conflicts:
    for axis, low, high in zip(axes, lowest, highest, strict=False):
        if low >= high:
            yield "max", f"max must be greater than min on every axis. Raise its {axis} above {low:g}."


def one_of(section: Settings, keys: tuple[str, ...], *, what: str, required: bool) -> Conflicts:
    given = [key for key in keys if getattr(section, key) not in (None, ())]
    if len(given) > 1:
        yield given[1], f"{what} cannot have both {given[0]} and {given[1]}. Keep one."
    if required and not given:
        yield "", f"{what} needs one of: {', '.join(keys)}. Add one."
