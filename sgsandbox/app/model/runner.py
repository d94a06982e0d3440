"""The thread that owns the world, so that a slow step never blocks the window."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from sgsandbox.app.model.frames import DEFAULT_LAYERS, Focus, Frame, FrameBuilder
from sgsandbox.history.log import History, Snapshot
from sgsandbox.history.replay import Replayer
from sgsandbox.world import World, world_around

_REPORT_EVERY = 0.1  # seconds, while far from the requested step


class ViewRequest(NamedTuple):
    history: History
    step: int
    focus: Focus | None = None
    layers: frozenset[str] = DEFAULT_LAYERS

    def same_as(self, other: "ViewRequest | None") -> bool:
        return other is not None and self.history is other.history and self[1:] == other[1:]


class _WorldTask(NamedTuple):
    request: ViewRequest
    work: Callable[[World], Any]
    result: Future[Any]


class Runner:
    """The window requests a view. The thread works toward the latest request, and reports frames."""

    def __init__(self, checkpoints: Sequence[Snapshot] = ()) -> None:
        self.replayer = Replayer(checkpoints)
        self.failure: Exception | None = None
        self.steps_per_second = 30.0
        self._frame_builder = FrameBuilder()
        self._changed = threading.Condition()
        self._request: ViewRequest | None = None
        self._served: ViewRequest | None = None
        self._jobs: list[_WorldTask] = []
        self._frame: Frame | None = None
        self._closed = False
        threading.Thread(target=self._run, name="sgsandbox-world", daemon=True).start()

    @property
    def busy(self) -> bool:
        with self._changed:
            return self._has_work() or self._frame is not None

    def request_view(self, request: ViewRequest) -> None:
        with self._changed:
            if not request.same_as(self._request):
                self._request = request
                self._changed.notify()

    def do(self, request: ViewRequest, work: Callable[[World], Any]) -> Future[Any]:
        """Runs `work` on the world at this request's history and step, even if other requests follow."""
        with self._changed:
            self._jobs.append(_WorldTask(request, work, Future()))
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
        return bool(self._jobs) or self._request is not self._served

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._has_work())
                if self._closed and not self._jobs:  # a file that was asked for is still written
                    return
                job = self._jobs[0] if self._jobs else None
                request = job.request if job else self._request
            assert request
            try:
                if not self._advance_toward(request):
                    continue
                if job and self.replayer.current:
                    job.result.set_result(job.work(world_around(self.replayer.current)))
            except Exception as error:  # noqa: BLE001 (the window shows it, and the user's work stays)
                if job:
                    job.result.set_exception(error)
                else:
                    self.failure, self.replayer.current = error, None
            with self._changed:
                self._served = request
                if job:
                    self._jobs.pop(0)

    def _advance_toward(self, request: ViewRequest) -> bool:
        started = time.perf_counter()
        arrived, steps = False, -1
        while not arrived and (steps < 1 or time.perf_counter() - started < _REPORT_EVERY):
            arrived = self.replayer.advance(request.history, request.step)
            current = self.replayer.current
            assert current
            self._frame_builder.sample(current.simulation)
            steps += 1
        if steps:
            self.steps_per_second = steps / (time.perf_counter() - started)
        assert current
        frame = self._frame_builder.frame(current.simulation, request.focus, request.layers, len(current.log))
        with self._changed:
            frame.groups = (self._frame.groups if self._frame else {}) | frame.groups
            if self._frame and frame.ground_overlays is None:
                frame.ground_overlays = self._frame.ground_overlays
            self._frame = frame
        return arrived
