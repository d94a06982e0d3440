"""A curve of force over distance, written as the formula of an urge and read back from it."""

import math
import re
from collections.abc import Collection, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from sgsandbox.grammar.edit.formula_text import NAME, spelled, unquoted
from sgsandbox.grammar.formula import VectorFormula
from sgsandbox.grammar.schema import Urge
from sgsandbox.grammar.schema.phrases import format_list

MOST_POINTS = 7  # so that the formula is not too long
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_FRAME = re.compile(rf"sum\(\s*({NAME})\s*,(.*)", re.DOTALL)
_SEGMENT = re.compile(rf"mix\({_NUMBER},{_NUMBER},.*?(?:<|within=){_NUMBER}")


class CurvePoint(NamedTuple):
    distance: float
    force: float  # from -1, which repels, to 1, which attracts


def _typed(number: float) -> str:
    return f"{number + 0.0:.6f}".rstrip("0").rstrip(".")


def _sign_of(stretch: tuple[CurvePoint, CurvePoint]) -> int:
    force = stretch[0].force + stretch[1].force
    return (force > 0) - (force < 0)


class ForceCurve(NamedTuple):
    """Straight between its points. The first is at distance 0, and nothing acts beyond the last."""

    other: str
    points: tuple[CurvePoint, ...]

    @property
    def reach(self) -> float:
        return self.points[-1].distance

    def with_point(self, index: int, point: CurvePoint) -> "ForceCurve":
        return self._replace(points=(*self.points[:index], point, *self.points[index + 1 :]))

    def formula(self, own_names: Collection[str] = ()) -> str:
        """A parameter, counter or let hides a built-in name only in its own spelling."""
        distance, offset = (name.title() if name in own_names else name for name in ("distance", "offset"))
        force = ""
        for start, end in pairwise(self.points):
            along = f"({distance} - {_typed(start.distance)})" if start.distance else distance
            force += (
                f"mix({_typed(start.force)}, {_typed(end.force)}, {along} / {_typed(end.distance - start.distance)})"
            )
            force += f" if {distance} < {_typed(end.distance)} else " * (end.distance < self.reach)
        return f"sum({spelled(self.other)}, ({force}) * unit({offset}), within={_typed(self.reach)}, angle=180)"

    def stretches(self) -> Iterator[tuple[CurvePoint, CurvePoint]]:
        """Its segments, cut where they cross 0."""
        for start, end in pairwise(self.points):
            if start.force * end.force < 0:
                part = start.force / (start.force - end.force)
                crossing = CurvePoint(start.distance + (end.distance - start.distance) * part, 0.0)
                yield from ((start, crossing), (crossing, end))
            else:
                yield start, end

    def phrase(self) -> str:
        phrases: list[str] = []
        decimals = -math.floor(math.log10(self.reach / 24))
        for sign, group in groupby(self.stretches(), _sign_of):
            parts = list(group)
            near, far = (_typed(round(end.distance, decimals)) for end in (parts[0][0], parts[-1][1]))
            if sign:
                span = f"within {far}" if near == "0" else f"from {near} to {far} away"
                whom = "one" if phrases else f"each {self.other}"
                phrases.append(f"{'attracted' if sign > 0 else 'repelled'} by {whom} {span}")
        return f"is {format_list(phrases)}" if phrases else f"is neither attracted nor repelled by any {self.other}"


def curve_in(text: str) -> ForceCurve | None:
    """None unless the text is what `ForceCurve.formula` writes, apart from spaces and capitals."""

    def bare(formula: str) -> str:
        return "".join(formula.lower().split())

    frame = _FRAME.fullmatch(text)
    segments = [tuple(map(float, found)) for found in _SEGMENT.findall(bare(frame[2]))] if frame else []
    if not frame or not segments:
        return None
    points = (CurvePoint(0.0, segments[0][0]), *(CurvePoint(distance, force) for _, force, distance in segments))
    curve = ForceCurve(unquoted(frame[1]), points)
    is_in_order = all(start.distance < end.distance for start, end in pairwise(points))
    again = _FRAME.fullmatch(curve.formula())
    return curve if is_in_order and again and bare(again[2]) == bare(frame[2]) else None


def curve_of(urge: Urge) -> ForceCurve | None:
    return curve_in(urge.vector.text) if isinstance(urge.vector, VectorFormula) else None
