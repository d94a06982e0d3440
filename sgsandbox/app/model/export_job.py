"""An export that runs in the background, so that the window stays responsive."""

import time
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from sgsandbox.app.model.session import Session
from sgsandbox.errors import WorldWarning
from sgsandbox.export.output import Output
from sgsandbox.export.writing import write
from sgsandbox.history.log import LoggedSimulation
from sgsandbox.world import World, logged_of, world_around
from sgsandbox.world.export_source import export_source, notes_on_emptiness

_SLICE = 0.05  # seconds of drawing between two of the window's frames


# Like `Work`, but it may return notes for the user.
Draw = Callable[[World], Generator[tuple[str, float], None, list[str] | None]]


class _Cancelled(Exception):
    pass


class ExportJob:
    """It works on a copy of the world. `draw` runs on the window's OpenGL thread. Without it, a new thread writes."""

    def __init__(self, session: Session, output: Output, draw: Draw | None) -> None:
        self.path = output.path
        self.task, self.fraction = "Growing", 0.0
        self.cancelled = False
        self.caution = ""  # while there is one, it waits to be cancelled or told to go on
        self._warnings: list[str] = []
        self.outcome: Future[str] = Future()  # what to tell the user
        copy = session.runner.do(
            session.request, lambda world: world_around(LoggedSimulation.restored(world.snapshot()))
        )
        self._slices = self._work(copy, output, draw)

    def advance(self) -> None:
        deadline = time.monotonic() + _SLICE
        try:
            with warnings.catch_warnings(action="always", category=WorldWarning):
                warnings.showwarning = self._record_warning
                while next(self._slices) and time.monotonic() < deadline:
                    pass
        except StopIteration as end:
            self.outcome.set_result(" ".join([f"Saved {self.path.name}.", *end.value, *self._warnings]))
        except _Cancelled:
            self.outcome.set_result(f"Cancelled: {self.path.name} was not written.")
        except Exception as error:  # noqa: BLE001 (the window shows it, and the user's work stays)
            self.outcome.set_exception(error)

    def go_on(self) -> None:
        self.caution = ""

    def close(self) -> None:
        """Cancels it, and waits until nothing half-written is left."""
        self.cancelled = True
        self._slices.close()

    def _record_warning(self, message: Warning | str, *origin: object, **more: object) -> None:
        """The window may have no terminal to show a warning in."""
        if isinstance(message, WorldWarning) and str(message) not in self._warnings:
            self._warnings.append(str(message))

    def _report(self, task: str, fraction: float) -> None:
        if self.cancelled:
            raise _Cancelled
        self.task, self.fraction = task, fraction

    def ask(self, caution: str) -> None:
        """For the thread that writes."""
        self.caution = caution
        while self.caution:
            self._report(self.task, self.fraction)
            time.sleep(_SLICE)

    def _write(self, world: World, output: Output) -> list[str]:
        source = export_source(logged_of(world), self._report)._replace(caution=self.ask)
        return write(source, output) + notes_on_emptiness(logged_of(world), output)

    def _work(self, copy: Future[World], output: Output, draw: Draw | None) -> Generator[bool, None, list[str]]:
        """Yields whether there is more to do on this thread right away, and returns the notes."""
        while not copy.done():
            self._report(self.task, 0.0)
            yield False
        if draw:
            with closing(draw(copy.result())) as work:
                try:
                    while True:
                        self._report(*next(work))
                        yield True
                except StopIteration as end:
                    return [*(end.value or []), *notes_on_emptiness(logged_of(copy.result()), output)]
        self._report("Writing", 0.0)
        with ThreadPoolExecutor(1, "sgsandbox-export") as thread:
            writing = thread.submit(self._write, copy.result(), output)
            while not writing.done():
                yield False
        return writing.result()
