"""What is wrong with a grammar, and where."""

from collections.abc import Iterable
from typing import NamedTuple

from sgsandbox.errors import InputError
from sgsandbox.grammar import limits


class Place(NamedTuple):
    """Line and column count from 1. Line 0 is a value that came from no file, such as an override."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{max(self.column, 1)}" if self.line else self.file


class Problem(NamedTuple):
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class GrammarError(InputError):
    """A grammar that cannot be used. Its text has one line for each of `problems`."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(set(problems)))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Unreadable(Exception):
    """One value is wrong. Whoever catches this knows its place."""


class Report:
    """Gathers a file's problems so that they can be told at once."""

    def __init__(self) -> None:
        self.errors: set[Problem] = set()
        self.warnings: set[Problem] = set()
        self._told = 0

    def error(self, place: Place, message: str) -> None:
        self.errors.add(Problem(place, message))
        self._told += 1
        # Aliases can repeat one mistake many thousand times.
        if len(self.errors) >= limits.PROBLEMS or self._told >= 10 * limits.PROBLEMS:
            raise self.fatal(Place(place.file), "there may be more problems. Mend these first.")

    def warn(self, place: Place, message: str) -> None:
        self.warnings.add(Problem(place, message))

    def fatal(self, place: Place, message: str) -> GrammarError:
        return GrammarError([*self.errors, Problem(place, message)])

    def raise_errors(self) -> None:
        if self.errors:
            raise GrammarError(self.errors)


def quote(text: str) -> str:
    """Users' text, short and without control characters, for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
