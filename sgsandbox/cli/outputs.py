"""The files that a run writes."""

import os
import sys
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sgsandbox.cli.progress import reporting
from sgsandbox.errors import InputError, SetupError, described
from sgsandbox.export import formats, writing
from sgsandbox.grammar.loading import Grammar

if TYPE_CHECKING:
    from sgsandbox.world import World


def _refuse_clashes(paths: list[Path]) -> None:
    for several, other in permutations(paths, 2):
        if several.parent.resolve() == other.parent.resolve() and formats.includes(several, other.name):
            raise InputError(f"{other} is one of the files of {several}, and would replace it. Choose another name.")


class Outputs:
    """Making one checks all that needs no grammar, so that a mistake never costs a long run."""

    def __init__(self, paths: list[Path], flags: dict[str, Any]) -> None:
        templates = [name.strip() for listed in flags["templates"] or () for name in listed.split(",")]
        self._files = list(zip(paths, formats.shared_out(flags | {"templates": templates or None}, paths), strict=True))
        self.status = 0  # for the command to exit with
        self.check(None)
        _refuse_clashes(paths)
        if any(map(formats.is_drawn, paths)):
            from sgsandbox.render.device import offscreen_device

            with offscreen_device():
                pass

    def check(self, grammar: Grammar | None) -> None:
        for path, options in self._files:
            writing.check(path, options, grammar)

    def write(self, world: "World") -> None:
        """A failure is told and noted, since a long run's other files are still worth having."""
        for path, options in self._files:
            try:
                with reporting(f"{path.name}: ") as report:
                    notes = world.export(path, progress=report, **options)
                print(f"Wrote {path}", *notes, sep="\n", file=sys.stderr)
            except Exception as error:
                if os.environ.get("SGSANDBOX_DEBUG") and not isinstance(error, InputError | SetupError | OSError):
                    raise
                self.note_failure(path, error)

    def note_failure(self, path: Path | str, error: Exception) -> None:
        is_named = isinstance(error, OSError) and error.filename == str(path)
        cause = f": {error.strerror}." if isinstance(error, OSError) and is_named else f". {described(error)}"
        print(f"{path} was not written{cause}", file=sys.stderr)
        self.status = 2 if isinstance(error, InputError) and self.status != 1 else 1
