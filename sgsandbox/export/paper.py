"""Sizes of paper, in millimetres."""

import re
from numbers import Real
from typing import Any, NamedTuple

UNITS = {"mm": 1.0, "cm": 10.0, "in": 25.4}
_SIDES = (10, 5000)
_SIDE = rf"(\d{{1,9}}(?:\.\d*)?)\s*({'|'.join(UNITS)})?"


class Paper(NamedTuple):
    width: float
    height: float
    may_turn: bool = False


PAPERS = {
    name: Paper(*sides, may_turn=True)
    for name, sides in {
        "a6": (105, 148),
        "a5": (148, 210),
        "a4": (210, 297),
        "a3": (297, 420),
        "a2": (420, 594),
        "a1": (594, 841),
        "a0": (841, 1189),
        "letter": (215.9, 279.4),
        "legal": (215.9, 355.6),
        "tabloid": (279.4, 431.8),
    }.items()
}


def paper_in(value: Any) -> Paper | None:
    """From a name, a size in words, or a pair. None if it is none of these."""
    if isinstance(value, Paper):
        return value
    if isinstance(value, str):
        text = value.strip().lower()
        named = re.fullmatch(r"(\w+)(?:[- ](portrait|landscape))?", text)
        if named and (paper := PAPERS.get(named[1])):
            return Paper(*sorted(paper[:2], reverse=named[2] == "landscape")) if named[2] else paper  # type: ignore[arg-type]
        if not (sides := re.fullmatch(rf"{_SIDE}\s*[x×]\s*{_SIDE}", text)):
            return None
        unit = sides[4] or sides[2] or "mm"
        value = float(sides[1]) * UNITS[sides[2] or unit], float(sides[3]) * UNITS[unit]
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    if is_pair and all(isinstance(side, Real) and _SIDES[0] <= float(side) <= _SIDES[1] for side in value):
        return Paper(float(value[0]), float(value[1]))
    return None
