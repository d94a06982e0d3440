"""Values in plain words, for the explanations that stand beside the keys."""

import math
from collections.abc import Sequence

from sgsandbox.grammar.formula import Formula, Value, VectorFormula
from sgsandbox.grammar.schema.scalars import Vector


def format_value(value: Value | Vector) -> str:
    if isinstance(value, tuple) and not isinstance(value, VectorFormula):
        return f"[{', '.join(map(format_value, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def format_list(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def format_range(low: Value | None, high: Value | None) -> str:
    if high is None:
        return f"at least {format_value(low or 0)}"
    if low == high:
        return format_value(high)
    return f"from {format_value(low)} to {format_value(high)}" if low else f"at most {format_value(high)}"


def format_offset(offset: Vector) -> str:
    x, y, z = offset
    if isinstance(x, Formula) or isinstance(y, Formula) or isinstance(z, Formula):
        return f"offset by {format_value(offset)}"
    ways = {"to the side": math.hypot(x, y), "above" if z > 0 else "below": abs(z)}
    return format_list([f"{round(distance, 1) or distance:.4g} {way}" for way, distance in ways.items() if distance])


def with_article(name: str) -> str:
    return f"{'an' if name[:1].lower() in 'aeiou' else 'a'} {name}"
