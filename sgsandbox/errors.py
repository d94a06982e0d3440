"""The failures and warnings that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave cannot be used. The message says what to change."""


class SetupError(RuntimeError):
    """The computer lacks something. The message says what to install."""


class WorldWarning(UserWarning):
    """The world goes on, but perhaps not as its author meant."""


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


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or else lists the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold()[:100], by_folded, n=1)
    if close:
        return f"Did you mean '{by_folded[close[0]]}'?"
    if not by_folded:
        return "There are none yet."
    listed = list(by_folded.values())
    return f"Choose from: {', '.join(listed[:24])}{', ...' if len(listed) > 24 else '.'}"
