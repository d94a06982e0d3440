"""The thread that owns the world, so that a slow step never holds up the window."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from sgsandbox.app.model.frames import USUAL_LAYERS, Focus, Frame, Reporter
from sgsandbox.app.model.timeline import Story, Timeline
from sgsandbox.world import Snapshot, World

_REPORT_EVERY = 0.1  # seconds, on a long way


class Wish(NamedTuple):
    story: Story
    step: int
    focus: Focus | None = None
    layers: frozenset[str] = USUAL_LAYERS

    def same_as(self, other: "Wish | None") -> bool:
        return other is not None and self.story is other.story and self[1:] == other[1:]


class _Job(NamedTuple):
    wish: Wish
    work: Callable[[World], Any]
    result: Future[Any]


class Runner:
    """The window says what it wishes to see. The thread works toward the latest wish, and reports frames."""

    def __init__(self, known: Sequence[Snapshot] = ()) -> None:
        self.timeline = Timeline(known)
        self.failure: Exception | None = None
        self.steps_per_second = 30.0
        self._reporter = Reporter()
        self._changed = threading.Condition()
        self._wish: Wish | None = None
        self._granted: Wish | None = None
        self._jobs: list[_Job] = []
        self._frame: Frame | None = None
        self._closed = False
        threading.Thread(target=self._run, name="sgsandbox-world", daemon=True).start()

    @property
    def busy(self) -> bool:
        with self._changed:
            return self._has_work() or self._frame is not None

    def wish(self, wish: Wish) -> None:
        with self._changed:
            if not wish.same_as(self._wish):
                self._wish = wish
                self._changed.notify()

    def do(self, wish: Wish, work: Callable[[World], Any]) -> Future[Any]:
        """Runs `work` on the world as it is at this wish, whatever is wished meanwhile."""
        with self._changed:
            self._jobs.append(_Job(wish, work, Future()))
            self._changed.notify()
            return self._jobs[-1].result

    def take_frame(self) -> Frame | None:
        with self._changed:
            frame, self._frame = self._frame, None
            return frame

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _has_work(self) -> bool:
        return bool(self._jobs) or self._wish is not self._granted

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._has_work())
                if self._closed and not self._jobs:  # a file that was asked for is still written
                    return
                job = self._jobs[0] if self._jobs else None
                wish = job.wish if job else self._wish
            assert wish
            try:
                if not self._approach(wish):
                    continue
                if job and self.timeline.world:
                    job.result.set_result(job.work(self.timeline.world))
            except Exception as error:  # noqa: BLE001 (the window shows it, and the user's work stays)
                if job:
                    job.result.set_exception(error)
                else:
                    self.failure, self.timeline.world = error, None
            with self._changed:
                self._granted = wish
                if job:
                    self._jobs.pop(0)

    def _approach(self, wish: Wish) -> bool:
        started = time.perf_counter()
        arrived, steps = False, -1
        while not arrived and (steps < 1 or time.perf_counter() - started < _REPORT_EVERY):
            arrived = self.timeline.toward(wish.story, wish.step)
            assert self.timeline.world
            self._reporter.sample(self.timeline.world._simulation)
            steps += 1
        if steps:
            self.steps_per_second = steps / (time.perf_counter() - started)
        world = self.timeline.world
        assert world
        frame = self._reporter.frame(world._simulation, wish.focus, wish.layers, len(world._log))
        with self._changed:
            frame.groups = (self._frame.groups if self._frame else {}) | frame.groups
            if self._frame and frame.stains is None:
                frame.stains = self._frame.stains
            self._frame = frame
        return arrived
