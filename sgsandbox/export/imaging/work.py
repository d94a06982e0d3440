"""Long work as a generator, so that a window can do a little of it in each frame and close it to cancel."""

from collections.abc import Generator
from contextlib import closing

from sgsandbox.export.subject import Progress

# Yields what is being done, and the part of the whole from 0 to 1.
Work = Generator[tuple[str, float], None, None]


def finish(work: Work, progress: Progress) -> None:
    with closing(work):
        for task, part in work:
            progress(task, part)
