"""What is varied: a path with a list of values or a range, as typed after --vary."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from sgsandbox.errors import InputError
from sgsandbox.grammar.parse.nodes import Plain, from_python, to_plain
from sgsandbox.grammar.parse.overrides import location_of, parse_typed
from sgsandbox.grammar.problems import quote
from sgsandbox.grammar.schema.kinds import normalize_key

MOST_RUNS = 100_000
_NUMBER = r"\s*([-+]?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][-+]?[0-9]{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.(?!\.){_NUMBER}(?::{_NUMBER})?")
# These mistakes can pass for a formula, and so for one value: 10-50 is -40, and forks=3 is a comparison.
_OTHER_NOTATION = re.compile(rf"(?>{_NUMBER})(?:(?:[-–:;…]|\.\.+|to|(?<=\s))(?>{_NUMBER}))++")
_OTHER_PATH = re.compile(r"[^\W\d][\w.-]*=(?!=)")
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)

# Text as on the command line, or the values themselves.
Varied = str | Iterable[object]


class Range(NamedTuple):
    low: Decimal
    high: Decimal
    step: Decimal | None

    @property
    def is_whole(self) -> bool:
        """As typed: 1.0 is not."""
        return all("." not in f"{end:f}" for end in (self.low, self.high))


def split(text: str) -> list[str]:
    """At the commas that are in no brackets or quotes."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def range_in(varied: Varied) -> Range | None:
    if not isinstance(varied, str):
        return None
    if (found := _RANGE.fullmatch(varied)) is None:
        if _OTHER_NOTATION.fullmatch(varied):
            raise InputError(f"{quote(varied)} is no list or range. Write one like 1,2,5 or 1..5 or 0..1:0.25.")
        return None
    low, high, step = Decimal(found[1]), Decimal(found[2]), Decimal(found[3]) if found[3] else None
    if low >= high or (step is not None and step <= 0):
        raise InputError(f"The range {quote(found[0])} does not go upward. Write one like 1..5 or 0..1:0.25.")
    return Range(low, high, step)


def values_of(path: str, varied: Varied) -> list[Plain]:
    """Each once, in the order given."""
    if not isinstance(varied, Iterable):
        raise InputError(f"{quote(path)} is to be varied over one value. Give a list of values.")
    values: dict[str, Plain] = {}
    for count, value in enumerate(_typed(path, varied) if isinstance(varied, str) else varied):
        if count == MOST_RUNS:
            raise _too_many(path)
        plain = to_plain(from_python(value, location_of(path)))
        values[repr(plain)] = plain
    if not values:
        raise InputError(f"{quote(path)} has no values to try. Give some.")
    return list(values.values())


def check_paths(vary: Mapping[str, object], steps: int | None, average: range | None) -> None:
    if not isinstance(vary, Mapping):
        raise InputError("Give what is varied as paths with their values, as in {'angle': '10..50'}.")
    paths = [normalize_key(path) for path in vary]
    if "seed" in paths:
        raise InputError("The seed is not varied like a value. Give the number of seeds, and the first seed.")
    if "steps" in paths and steps is not None:
        raise InputError("The steps are both fixed and varied. Leave one out.")
    if "steps" in paths and average:
        raise InputError("An average is over the same steps in each run, so they cannot be varied. Leave one out.")


def _too_many(path: str) -> InputError:
    return InputError(f"{quote(path)} has over {MOST_RUNS:,} values, which is too many runs. Take larger steps.")


def _typed(path: str, text: str) -> Iterator[Plain]:
    for part in split(text):
        if not part:
            raise InputError(f"{quote(path)} has an empty value. Write values like 1,2,5 or a range like 0..1:0.25.")
        if _OTHER_PATH.match(part):
            raise InputError(f"{quote(part)} is among the values of {quote(path)}. Give each path its own --vary.")
        if (span := range_in(part)) is None:
            yield parse_typed(path, part)
            continue
        if span.step is None and not span.is_whole:
            step = (span.high - span.low) / 4
            raise InputError(f"The range {quote(part)} needs a step. Write it like {part}:{step:f}.")
        step = span.step or Decimal(1)
        if (span.high - span.low) / step >= MOST_RUNS:
            raise _too_many(path)
        for index in range(int((span.high - span.low) / step) + 1):
            yield f"{(span.low + index * step).normalize():f}"
