"""Progress on standard error: a bar in a terminal, and otherwise a line every few seconds."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from sgsandbox.interrupts import Uninterrupted

if TYPE_CHECKING:
    from sgsandbox.export.progress import Progress

_DELAY = 1.0  # seconds before progress is first shown
_LINE_EVERY, _BAR_EVERY = 5.0, 0.1  # seconds


def _bar(exit_stack: ExitStack) -> Callable[[str, float], None]:
    with Uninterrupted():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

    bar = exit_stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    row = bar.add_task("", total=1)
    return lambda task, fraction: bar.update(row, completed=fraction, description=escape(task))


def _line(task: str, fraction: float) -> None:
    print(f"{task} ({fraction:.0%})", file=sys.stderr)


@contextmanager
def reporting(prefix: str = "") -> Iterator["Progress"]:
    """Work that is over within a second of its first report shows nothing."""
    due: float | None = None
    show: Progress | None = None

    def report(task: str, fraction: float) -> None:
        nonlocal due, show
        now = time.monotonic()
        due = due or now + _DELAY
        if now >= due:
            show = show or (_bar(exit_stack) if sys.stderr.isatty() else _line)
            show(prefix + task, fraction)
            due = now + (_LINE_EVERY if show is _line else _BAR_EVERY)

    with ExitStack() as exit_stack:
        yield report
