"""Reporting the progress of long work, and cancelling it."""

from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import closing
from typing import TypeVar

# Called with the current task and the fraction done, from 0 to 1. It cancels the work by raising an exception.
Progress = Callable[[str, float], None]
# Yields the arguments of `Progress`, so that a window can do a little in each frame and close it to cancel.
Work = Generator[tuple[str, float], None, None]
Returned = TypeVar("Returned")


def unreported(task: str, fraction: float) -> None:
    pass


def finish(work: Work, progress: Progress) -> None:
    with closing(work):
        for task, fraction in work:
            progress(task, fraction)


def in_background(function: Callable[[Progress], Returned]) -> Generator[tuple[str, float], None, Returned]:
    """Work that calls the function on another thread, and returns its result."""
    latest, is_closed = None, False

    def progress(task: str, fraction: float) -> None:
        nonlocal latest
        if is_closed:
            raise CancelledError
        latest = task, fraction

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(function, progress)
        try:
            while not wait([result], 0.02).done:
                yield latest or ("Starting", 0.0)
        finally:
            is_closed = True
    return result.result()
