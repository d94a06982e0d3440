"""The numbers in a formula's text that are worth changing, and how each may change."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sgsandbox.grammar.edit.force_curves import CurvePoint, ForceCurve, curve_in
from sgsandbox.grammar.edit.formula_text import WHO

_NUMBER = r"(?:\d*\.)?\d+(?:[eE][-+]?\d+)?"
# Quoted names, an axis, and the change from radians to degrees.
_FIXED = re.compile(r"""'[^']*'|"[^"]*"|vector\((?:\s*-?[01]\s*[,)]){3}|180\s*/\s*pi|pi\s*/\s*180""", re.IGNORECASE)
# A draw about 0 counts as one number, since unequal ends would make a drift.
_TUNABLE = re.compile(rf"random\(\s*-({_NUMBER})\s*,\s*\1\s*\)|(?<![\w.])({_NUMBER})(?![\w.])")
_WHOLE_AFTER = re.compile(r"(?:\^|\*\*|%|//|(?<![<>])=)[\s-]*$")
_WHOLE_BEFORE = re.compile(r"\s*[=!]?=")
_DISTANCE_AFTER = re.compile(r"\b(?:within|beyond)\s*=\s*$", re.IGNORECASE)
_ANGLE_AFTER = re.compile(r"\bangle\s*=\s*$", re.IGNORECASE)


class FormulaNumber(NamedTuple):
    value: float
    scaled: Callable[[float], float]  # what it becomes by about this factor
    written: Callable[[float], str]  # the whole formula with that in its place


def rounded(number: float) -> float:
    return float(f"{number:.3g}") + 0.0


def other_whole(old: float, new: float) -> int:
    """The nearest whole number that is not the old one."""
    return round(new) if round(new) != old else round(old + math.copysign(1, new - old))


def numbers_in(text: str) -> list[FormulaNumber]:
    """Zeros are left out, since no factor moves them."""
    if curve := curve_in(text):
        return _of_curve(curve, [name for name in ("distance", "offset") if name.title() in text])
    blanked = _FIXED.sub(lambda found: "_" * len(found[0]), WHO.sub(lambda found: "_" * len(found[0]), text))
    numbers = []
    for found in _TUNABLE.finditer(blanked):
        typed, before, after = found[1] or found[2], text[: found.start()], text[found.end() :]
        if value := float(typed):
            written = partial(_spliced, before, "random(-{0}, {0})" if found[1] else "{0}", after)
            numbers.append(FormulaNumber(value, partial(_scaling_for(value, before, after), value), written))
    return numbers


def _spliced(before: str, pattern: str, after: str, number: float) -> str:
    return before + pattern.format(f"{number:.12g}") + after


def _scaling_for(value: float, before: str, after: str) -> Callable[[float, float], float]:
    if _ANGLE_AFTER.search(before):
        return lambda old, factor: min(rounded(old * factor), 180)
    if _DISTANCE_AFTER.search(before):
        return _freely
    if value % 1 == 0 and (_WHOLE_AFTER.search(before) or _WHOLE_BEFORE.match(after)):
        return lambda old, factor: max(1, other_whole(old, old * factor))
    return _as_a_share if 0.5 < value < 1 else _freely


def _freely(old: float, factor: float) -> float:
    return rounded(old * factor)


def _as_a_share(old: float, factor: float) -> float:
    """It stays below 1: 0.9 * velocity dies away, but 1.1 * velocity explodes."""
    return 1 - rounded((1 - old) / (1 - old + old * factor))


def _of_curve(curve: ForceCurve, own_names: list[str]) -> list[FormulaNumber]:
    """Its forces and its reach, changed so that it stays a curve that the window can show."""

    def with_force(index: int, force: float) -> str:
        return curve.with_point(index, curve.points[index]._replace(force=force)).formula(own_names)

    def with_reach(reach: float) -> str:
        points = (CurvePoint(rounded(distance * reach / curve.reach), force) for distance, force in curve.points)
        return curve._replace(points=tuple(points)).formula(own_names)

    def scaled_force(old: float, factor: float) -> float:
        return min(max(round(old * factor, 2), -1), 1)

    return [
        FormulaNumber(curve.reach, partial(_freely, curve.reach), with_reach),
        *(
            FormulaNumber(force, partial(scaled_force, force), partial(with_force, index))
            for index, (_, force) in enumerate(curve.points)
            if force
        ),
    ]
