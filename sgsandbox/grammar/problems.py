"""What is wrong with a grammar, and where."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple, Self

from sgsandbox.errors import InputError
from sgsandbox.grammar import limits


class Location(NamedTuple):
    """Line and column count from 1. Line 0 is a value that came from no file, such as an override."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{max(self.column, 1)}" if self.line else self.file


class ProblemCode(Enum):
    """The kind of a problem. Code tests this, never the message."""

    SYNTAX = auto()
    BAD_FILE = auto()  # missing, unreadable, or not what it should be
    TOO_LARGE = auto()
    UNKNOWN_KEY = auto()
    BAD_VALUE = auto()
    NOT_WHOLE = auto()  # a fraction where a whole number belongs
    CONFLICT = auto()  # between values that are each valid
    TERRAIN = auto()
    RUNAWAY = auto()  # the population will reach a limit
    NO_EFFECT = auto()
    SUSPICIOUS = auto()  # valid, but probably not what was meant


class _PlaceAndMessage(NamedTuple):
    place: Location
    message: str


class Problem(_PlaceAndMessage):
    """Unpacks as `place, message`. Its `code` is an attribute beside those two."""

    code: ProblemCode

    def __new__(cls, location: Location, message: str, code: ProblemCode = ProblemCode.BAD_VALUE) -> Self:
        problem = super().__new__(cls, location, message)
        problem.code = code
        return problem

    @property
    def summary(self) -> str:
        """The message's first sentence, which says what is wrong. The rest is the remedy."""
        return f"{self.message.split('. ')[0]}."

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class GrammarError(InputError):
    """A grammar that cannot be used. Its text has one line for each of `problems`."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(set(problems)))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class InvalidValue(Exception):
    """One value is wrong. Whoever catches this knows its place."""

    def __init__(self, message: str, code: ProblemCode = ProblemCode.BAD_VALUE) -> None:
        super().__init__(message)
        self.code = code


class Report:
    """Gathers a file's problems so that they can be reported at once."""

    def __init__(self) -> None:
        self.errors: set[Problem] = set()
        self.warnings: set[Problem] = set()
        self._count = 0

    def error(self, location: Location, message: str, code: ProblemCode) -> None:
        self.errors.add(Problem(location, message, code))
        self._count += 1
        # Aliases can repeat one mistake many thousand times.
        if len(self.errors) >= limits.PROBLEMS or self._count >= 10 * limits.PROBLEMS:
            raise self.fatal(
                Location(location.file), "there may be more problems. Mend these first.", ProblemCode.TOO_LARGE
            )

    def warn(self, location: Location, message: str, code: ProblemCode) -> None:
        self.warnings.add(Problem(location, message, code))

    def fatal(self, location: Location, message: str, code: ProblemCode) -> GrammarError:
        return GrammarError([*self.errors, Problem(location, message, code)])

    def raise_errors(self) -> None:
        if self.errors:
            raise GrammarError(self.errors)


def quote(text: str) -> str:
    """Users' text, short and without control characters, for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
