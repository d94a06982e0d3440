"""A rule's `when` as a flow chart of tests."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from math import inf
from typing import Any

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import LOAD, Assembler, Rows, salt_of
from sgsandbox.engine.compile.searches import Searches
from sgsandbox.engine.stages.rules import CHANCE, IN_RANGE, MULTIPLE, PATTERN, SENSED, TEST
from sgsandbox.grammar.formula import Formula, Instruction, Value, apply
from sgsandbox.grammar.schema import Pattern, ViewSettings, When

# Given where to go on if it holds and if it fails, writes a condition and returns its first test.
TestBuilder = Callable[[int, int], int]


class Conditions:
    def __init__(self, assembler: Assembler, searches: Searches, templates: tuple[str, ...]) -> None:
        self._templates = templates
        self.patterns: list[list[int]] = []
        self._assembler = assembler
        self._searches = searches
        self.rows = Rows(TEST)
        self.paths: list[str] = []  # of each test, inside its template

    def compile(
        self, when: When, view: ViewSettings, path: str, if_true: int = m.HOLDS, if_false: int = m.FAILS
    ) -> int:
        following = if_true
        for build in reversed(list(self._builders(when, view, path))):
            following = build(following, if_false)
        return following

    def _builders(self, when: When, view: ViewSettings, path: str) -> Iterator[TestBuilder]:
        """The cheap ones first."""
        if when.every is not None:
            yield self._test(f"{path}.every", MULTIPLE, subject=when.every)
        for name in ("age", "step", "generation"):
            if span := getattr(when, name):
                variable = Formula(name, (Instruction(arithmetic.VARIABLE, name),))
                yield self._test(f"{path}.{name}", IN_RANGE, subject=variable, low=span.min, high=span.max)
        if when.chance is not None:
            yield self._test(f"{path}.chance", CHANCE, subject=when.chance)
        if when.test is not None:
            yield self._test(f"{path}.test", IN_RANGE, subject=apply(arithmetic.NOT, when.test), high=0.0)
        if when.carrying is not None:
            loads = [float(self._templates.index(name)) for name in when.carrying] or [float(m.NONE)]
            hits = [apply(arithmetic.EQUAL, LOAD, load) for load in loads]
            yield self._test(f"{path}.carrying", IN_RANGE, subject=reduce(partial(apply, arithmetic.OR), hits), low=1.0)
        if when.pattern:
            yield self._test(f"{path}.pattern", PATTERN, low=1.0, patterns=self._patterns(when.pattern))
        for name, count in when.near.items():
            search = self._searches.all_round(name, view, count.within)
            yield self._test(f"{path}.near.{name}", SENSED, search=search, low=count.least, high=count.max)
        for name, count in when.sees.items():
            search = self._searches.in_view([name], view, count.within)
            yield self._test(f"{path}.sees.{name}", SENSED, search=search, low=count.least, high=count.max)
        if when.any:
            yield partial(self._any, when.any, view, path)
        if opposite := when.not_:
            yield lambda if_true, if_false: self.compile(opposite, view, f"{path}.not", if_false, if_true)

    def _patterns(self, pattern: Pattern) -> tuple[int, int]:
        codes = {letter: self._templates.index(name) for letter, name in pattern.key.items()}
        codes |= {".": m.EMPTY, "_": m.EARTH, "*": m.SOLID, "?": m.ANYTHING}
        cells = np.reshape([codes[letter] for letter in pattern.below + pattern.level + pattern.above], (3, 3, 3))
        turned = [np.rot90(cells[:, ::-1], quarters, (1, 2)) for quarters in range(4 if pattern.turns else 1)]
        first = len(self.patterns)
        self.patterns += np.unique(np.reshape(turned, (-1, 27)), axis=0).tolist()
        return first, len(self.patterns)

    def _any(self, options: tuple[When, ...], view: ViewSettings, path: str, if_true: int, if_false: int) -> int:
        following = if_false
        for index, option in reversed(list(enumerate(options))):
            following = self.compile(option, view, f"{path}.any.{index}", if_true, following)
        return following

    def _test(
        self,
        path: str,
        kind: int,
        *,
        subject: Value | None = None,
        search: int = m.NONE,
        patterns: tuple[int, int] = (0, 0),
        low: Value | None = None,
        high: Value | None = None,
    ) -> TestBuilder:
        value = self._assembler.value
        # Both ends share a path, so that `age: random(5, 9)` is one draw.
        fields: dict[str, Any] = {
            "patterns": patterns,
            "subject": value(subject, f"{path}.value"),
            "low": value(-inf if low is None else low, f"{path}.value"),
            "high": value(inf if high is None else high, f"{path}.value"),
        }

        def build(if_true: int, if_false: int) -> int:
            self.paths.append(path)
            return self.rows.add(
                kind=kind, search=search, salt=salt_of(path), if_true=if_true, if_false=if_false, **fields
            )

        return build
