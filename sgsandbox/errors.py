"""The failures and warnings that users are meant to read."""

import sys
import warnings
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest
from itertools import takewhile
from traceback import walk_stack


class InputError(ValueError):
    """Something the user gave cannot be used. The message says what to change."""


class SetupError(RuntimeError):
    """The computer lacks something. The message says what to install."""


class WorldWarning(UserWarning):
    """The world goes on, but perhaps not as its author meant."""


def warn_at_caller(message: str) -> None:
    """Names the line that called into the package, however deep within it the cause lies."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))  # noqa: SLF001
    depth = len(list(takewhile(lambda name: name.partition(".")[0] == __package__, modules)))
    warnings.warn(message, WorldWarning, stacklevel=depth + 1)


def described(error: BaseException) -> str:
    """Any failure, as a message for the user."""
    if isinstance(error, InputError | SetupError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Grow fewer steps, or lower world.limits."
    if isinstance(error, OSError):
        return f"{error.filename or 'A file could not be used'}: {error.strerror or error}."
    return f"sgsandbox failed ({type(error).__name__}: {error}). Set SGSANDBOX_DEBUG=1 for the details."


def missing_extra(what: str, extra: str) -> SetupError:
    return SetupError(
        f"{what} needs the {extra} extra. In the clone, install it with uv tool install '.[{extra}]', "
        f"or pip install '.[{extra}]'."
    )


def _resembles(word: str, choice: str) -> bool:
    """Whether a slip or two in typing would explain the word, or one is the start or a whole part of the other."""
    short, long = sorted((word, choice), key=len)
    if len(short) >= 3 and (long.startswith(short) or f"_{short}_" in f"_{long}_".replace("-", "_")):
        return True
    shared = sum(block.size for block in SequenceMatcher(None, word, choice).get_matching_blocks())
    unshared = len(word) + len(choice) - 2 * shared  # 2 for a wrong letter or a swapped pair
    return shared >= min(len(long), 2) and unshared <= min(max(len(word) // 2, 2), 6)


@lru_cache(maxsize=128)  # aliases can repeat one mistake very often
def _closest(word: str, choices: tuple[str, ...]) -> str | None:
    # A full comparison is slow, so only those with much the same letters get one.
    likely = nlargest(8, choices, key=lambda choice: SequenceMatcher(None, word, choice).quick_ratio())
    close = [choice for choice in likely if _resembles(word, choice)]
    return max(close, key=lambda choice: SequenceMatcher(None, word, choice).ratio(), default=None)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers a choice that is close, or else lists the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := _closest(word.casefold()[:100], tuple(by_folded)):
        return f"Did you mean '{by_folded[close]}'?"
    if not by_folded:
        return "There are none yet."
    listed = list(by_folded.values())
    return f"Choose from: {', '.join(listed[:24])}{', ...' if len(listed) > 24 else '.'}"
