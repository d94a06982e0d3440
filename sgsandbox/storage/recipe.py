"""The recipe in a PNG, a GLB or a page: JSON text from which a world grows again."""

import json
import os
from base64 import b64decode, b64encode
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError, warn_at_caller
from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.source import Source, stored_by
from sgsandbox.history.log import History
from sgsandbox.storage import history_codec

FORMAT = 2  # format 1 is the same, but has no edits of things' values or of scents
MOST_BYTES = 48_000_000  # leaves room for the escapes that a GLB's own JSON adds
MOST_STEPS = 10_000_000
_STEPS_VARIABLE = "SGSANDBOX_RECIPE_STEPS"


class Recipe(NamedTuple):
    history: History
    step: int
    grammar: Source  # as it is at that step, so that it can be known without growing


def recipe_text(recipe: Recipe) -> str:
    """Empty, with a warning, if it would be too large to read back."""
    header, pieces = history_codec.encode_in_pieces(recipe.history)
    if 8 * sum(piece.size for each in pieces.values() for piece in each) <= MOST_BYTES:
        header = {"format": FORMAT, "seed": recipe.history.seed, "step": recipe.step} | header
        header["grammar"] = history_codec.difference(recipe.history.origin.source, recipe.grammar)
        header["arrays"] = {
            name: b64encode(array.tobytes()).decode() for name, array in history_codec.joined(pieces).items()
        }
        if len(text := json.dumps(header, separators=(",", ":"))) <= MOST_BYTES:
            return text
    message = f"The file has no recipe, since that would take over {MOST_BYTES // 10**6} MB. Save the world to keep it."
    warn_at_caller(message)
    return ""


def decode_recipe(text: str, path: Path) -> Recipe:
    """`path` is the file that the text came from."""
    if len(text) > MOST_BYTES:
        raise InputError(f"The recipe in {path} is larger than {MOST_BYTES // 10**6} MB, so it is not read.")
    try:
        return _decoded(json.loads(text), path)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        reason = str(error).strip("\"'")[:200]
        raise InputError(f"The recipe in {path} is damaged ({reason}). Use another copy of the file.") from error


def _whole(header: history_codec.Json, name: str, most: int) -> int:
    number = header[name]
    if not isinstance(number, int) or not 0 <= number <= most:
        raise ValueError(f"its {name} is out of range")
    return number


def _check_length(steps: int, path: Path) -> None:
    """Opening takes as long as the growing did, and a few bytes can ask for days."""
    allowed = os.environ.get(_STEPS_VARIABLE, "").strip()
    if steps > (most := int(allowed) if allowed.isdecimal() else MOST_STEPS):
        raise InputError(
            f"The recipe in {path} takes {steps:,} steps to grow, and the limit is {most:,}. "
            f"To wait for it all the same, set the environment variable {_STEPS_VARIABLE} to {steps}."
        )


def _decoded(header: history_codec.Json, path: Path) -> Recipe:
    if _whole(header, "format", limits.STEPS) > FORMAT:
        raise InputError(
            f"The recipe in {path} has format {header['format']}, which is newer than this sgsandbox reads "
            f"({FORMAT}). Upgrade sgsandbox."
        )
    _whole(header, "seed", limits.SEED)
    step = _whole(header, "step", limits.STEPS)
    _check_length(step, path)
    texts = header["arrays"] | ({"edits.values": ""} if header["format"] == 1 else {})
    arrays = {
        name: np.frombuffer(b64decode(texts[name], validate=True), dtype).reshape(-1, *shape)
        for name, (dtype, shape) in history_codec.ARRAYS.items()
    }
    history = history_codec.decode(header, arrays)
    if any(first > second for first, second in pairwise([0, *(logged.step for logged in history.log), step])):
        raise ValueError("its edits are out of order")
    if _whole(header, "engine", limits.STEPS) > limits.ENGINE:
        warn_at_caller(
            f"{path} was grown by engine version {header['engine']}, and this is version {limits.ENGINE}. "
            "It may grow differently."
        )
    grammar = history_codec.patched(history_codec.source_from_json(header["origin"]), header["grammar"])
    return Recipe(history, step, stored_by(header["engine"], grammar))
