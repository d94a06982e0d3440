"""The files that a run writes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sgsandbox.cli.progress import reporting
from sgsandbox.errors import InputError, SetupError, described
from sgsandbox.export import writing
from sgsandbox.export.output import Output, resolve_all
from sgsandbox.grammar.loading import Grammar
from sgsandbox.interrupts import Uninterrupted

if TYPE_CHECKING:
    from sgsandbox.world import World


def _refuse_clashes(outputs: list[Output]) -> None:
    for several, other in permutations(outputs, 2):
        if several.path.parent.resolve() == other.path.parent.resolve() and several.also_writes(other.path.name):
            raise InputError(
                f"{other.path} is one of the files of {several.path}, and would replace it. Choose another name."
            )


class Outputs:
    """The constructor checks everything that needs no grammar, so that mistakes are found before a long run."""

    def __init__(self, paths: list[Path], options: dict[str, Any]) -> None:
        self._outputs = resolve_all(paths, options)
        self.status = 0  # for the command to exit with
        _refuse_clashes(self._outputs)
        self.check(None)
        if rendered := [output for output in self._outputs if output.format.is_rendered]:
            with Uninterrupted():
                from sgsandbox.render.device import offscreen_device

            with self._leaving_out(rendered), offscreen_device():
                pass

    @property
    def are_all_left_out(self) -> bool:
        return bool(self.status) and not self._outputs

    def check(self, grammar: Grammar | None) -> None:
        for output in self._outputs:
            with self._leaving_out([output]):
                writing.check(output, grammar)

    @contextmanager
    def _leaving_out(self, outputs: list[Output]) -> Iterator[None]:
        """What the computer lacks costs only these outputs. A mistake in the command still refuses the run."""
        try:
            yield
        except SetupError as error:
            print(f"{', '.join(str(output.path) for output in outputs)} cannot be written. {error}", file=sys.stderr)
            self._outputs = [output for output in self._outputs if output not in outputs]
            self.status = 1

    def announce_the_rest(self, records: list[Path]) -> None:
        if self.status and (paths := [*(output.path for output in self._outputs), *records]):
            print(f"The run goes on, and will write {', '.join(map(str, paths))}.", file=sys.stderr)

    def write(self, world: "World") -> None:
        """Prints a failure, records it in `status`, and continues with the other files."""
        for output in self._outputs:
            path = output.path
            try:
                with reporting(f"{path.name}: ") as report:
                    notes = world.export(output, progress=report)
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
