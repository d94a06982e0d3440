"""Settings that may be formulas of `time`, which runs from 0 to 1 over a film."""

from dataclasses import replace
from typing import Any

from sgsandbox import arithmetic
from sgsandbox.grammar.formula import Formula, Value, VectorFormula, estimate, instructions_of
from sgsandbox.grammar.limits import COORDINATE
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.grammar.problems import InvalidValue, ProblemCode
from sgsandbox.grammar.schema.kinds import KeyPath, Reader, Settings, label
from sgsandbox.grammar.schema.scalars import Angle, Number

END = 1.0  # the time of a still picture


class TimedNumber(Number):
    def __init__(self, low: float = -COORDINATE, high: float = COORDINATE) -> None:
        super().__init__(low, high, variables=("time",))

    def _parse(self, text: str, path: KeyPath, reader: Reader) -> Value | VectorFormula:
        value = super()._parse(text, path, reader)
        for time in (0, 0.25, 0.5, 0.75, 1) if isinstance(value, Formula) else ():
            if (number := at_time(value, time)) is not None and not self.low <= number <= self.high:
                message = f"{label(path)} is {number:g} at time {time}, and is held to the range {self._range()}."
                reader.report.warn(reader.locations[path], f"{message} Keep it within that.", ProblemCode.SUSPICIOUS)
                break
        return value

    def _limit(self, value: Value, *, literal: bool) -> Value:
        if any(operator in (arithmetic.RANDOM, arithmetic.NOISE) for operator, _ in instructions_of(value)):
            raise InvalidValue("cannot use random or noise. For a sway, use sin, as in 5 * sin(720 * time).")
        return super()._limit(value, literal=literal)


class TimedAngle(TimedNumber, Angle):
    pass


def at_time(value: Any, time: float) -> Any:
    """A setting or a section, with numbers in place of its formulas."""
    if isinstance(value, Formula):
        return estimate(value, {"time": time})
    if isinstance(value, Settings):
        return replace(value, **{key: at_time(part, time) for key, part in vars(value).items()})
    return tuple(at_time(part, time) for part in value) if isinstance(value, tuple) else value


def written_at_time(written: Plain, value: Any, time: float) -> Plain:
    """`written` is the normalized text of `value`. It gets numbers in place of the formulas of time."""
    if isinstance(value, Formula):
        return str(at_time(value, time))
    if isinstance(written, dict):
        return {key: written_at_time(part, getattr(value, key, None), time) for key, part in written.items()}
    if isinstance(written, list) and isinstance(value, tuple):
        return [written_at_time(*pair, time) for pair in zip(written, value, strict=True)]
    return written
