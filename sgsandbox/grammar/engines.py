"""Keeping what an earlier engine stored on that engine. Its grammars could not name one."""

import contextlib
import json
from dataclasses import replace
from pathlib import Path

from sgsandbox.grammar.source import Source

ENGINE_PATH = ".engine"


def stored_by(engine: object, source: Source) -> Source:
    """The source as it must be read, given the version of the engine that wrote it down."""
    return replace(source, overrides=((ENGINE_PATH, "1"), *source.overrides)) if engine == 1 else source


def engine_of_folder(folder: Path) -> object:
    """The version that the sweep or search in this folder runs on, or None if there is none."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads((folder / "plan.json").read_bytes())["engine"]
    return None
