"""Reporting the progress of long work, and cancelling it."""

from collections.abc import Callable, Generator
from contextlib import closing

# Called with the current task and the fraction done, from 0 to 1. It cancels the work by raising an exception.
Progress = Callable[[str, float], None]
# Yields the arguments of `Progress`, so that a window can do a little in each frame and close it to cancel.
Work = Generator[tuple[str, float], None, None]


def unreported(task: str, fraction: float) -> None:
    pass


def finish(work: Work, progress: Progress) -> None:
    with closing(work):
        for task, fraction in work:
            progress(task, fraction)
