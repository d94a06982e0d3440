"""What local and cluster workers have in common."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, Protocol, TypeVar

TaskKey = TypeVar("TaskKey")
Result = TypeVar("Result")


class WorkerLost(RuntimeError):
    def __str__(self) -> str:
        return "its worker died each time that it was tried, perhaps for lack of memory."


class Workers(Protocol):
    """Work whose worker dies is tried again, and in the end raises WorkerLost."""

    @property
    def count(self) -> int: ...

    def check(self, function: Callable[..., None], *arguments: object) -> None:
        """Calls it once on each computer."""

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]: ...

    def close(self) -> None:
        """Gives up what is not done."""


def as_finished(
    workers: Workers, function: Callable[[Any], Result], tasks: Iterable[tuple[TaskKey, object]]
) -> Iterator[tuple[TaskKey, Future[Result]]]:
    """Hands out only enough to keep all busy, so that a long sweep is never in memory at once."""
    waiting = iter(tasks)
    running: dict[Future[Result], TaskKey] = {}
    while True:
        room = max(0, 2 * max(workers.count, 1) - len(running))
        running |= {workers.submit(function, task): key for key, task in islice(waiting, room)}
        if not running:
            return
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future
