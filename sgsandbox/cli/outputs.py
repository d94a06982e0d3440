"""The files that a run writes."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sgsandbox.cli.progress import reporting
from sgsandbox.errors import InputError
from sgsandbox.export import formats, writing
from sgsandbox.grammar.loading import Grammar

if TYPE_CHECKING:
    from sgsandbox.world import World


def stop_as_on_ctrl_c() -> None:
    """So that `kill` or a closed terminal leaves no half-written file. What `nohup` ignores stays ignored."""
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


class Outputs:
    """Making one checks all that needs no grammar, so that a slip never costs a long run."""

    def __init__(self, paths: list[Path], flags: dict[str, Any]) -> None:
        templates = [name.strip() for listed in flags["templates"] or () for name in listed.split(",")]
        self._files = list(zip(paths, formats.shared_out(flags | {"templates": templates or None}, paths), strict=True))
        self.check(None)
        if any(map(formats.is_drawn, paths)):
            from sgsandbox.render.device import offscreen_device

            with offscreen_device():
                pass

    def check(self, grammar: Grammar | None) -> None:
        for path, options in self._files:
            writing.check(path, options, grammar)

    def write(self, world: "World") -> None:
        failures = []
        for path, options in self._files:
            try:
                with reporting(f"{path.name}: ") as report:
                    notes = world.export(path, progress=report, **options)
                print(f"Wrote {path}", *notes, sep="\n", file=sys.stderr)
            except InputError as error:  # a long run's other files are still worth having
                failures.append(f"{path} was not written. {error}")
        if failures:
            raise InputError("\n".join(failures))
