"""Where runs are done: in processes on this computer, or on a cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, Protocol, TypeVar

import loky

from sgsandbox.errors import InputError

Key = TypeVar("Key")
Result = TypeVar("Result")
MOST_WORKERS = 1024
_ATTEMPTS = 3
# Each worker has one core, and none of its libraries may take more.
_ONE_THREAD = dict.fromkeys(
    ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LP_NUM_THREADS"), "1"
)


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


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the computer has."""
    return int(loky.cpu_count())


def workers_for(count: int | None, scheduler: str | None) -> Workers:
    if scheduler is not None and count is not None:
        raise InputError("A cluster has its own workers. Give a number of workers or a scheduler, not both.")
    if scheduler is not None:
        from sgsandbox.explore.cluster import ClusterWorkers

        return ClusterWorkers(scheduler)
    if count is not None and not 1 <= count <= MOST_WORKERS:
        raise InputError(f"There cannot be {count} workers. This computer has room for 1 to {cores()}.")
    return LocalWorkers(count or cores())


def as_finished(
    workers: Workers, function: Callable[[Any], Result], tasks: Iterable[tuple[Key, object]]
) -> Iterator[tuple[Key, Future[Result]]]:
    """Hands out only enough to keep all busy, so that a long sweep is never in memory at once."""
    waiting = iter(tasks)
    running: dict[Future[Result], Key] = {}
    while True:
        room = max(0, 2 * max(workers.count, 1) - len(running))
        running |= {workers.submit(function, task): key for key, task in islice(waiting, room)}
        if not running:
            return
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future


def _serve(parent: Any) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive a parent that was killed."""

    def watch() -> None:
        # Nothing is ever sent. The pipe closes with the parent, whereas on Windows its process number stays.
        with contextlib.suppress(EOFError, OSError):
            parent.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class LocalWorkers:
    """Each process is a pool of its own, since a pool breaks as a whole when one of its processes dies."""

    def __init__(self, count: int) -> None:
        # It renews a worker that has grown by 300 MB, as one does by drawing. That loses nothing.
        warnings.filterwarnings("ignore", "A worker", UserWarning, "loky")
        self.count = count
        self._minders = ThreadPoolExecutor(count, thread_name_prefix="sgsandbox-worker")
        self._pools: dict[int, Any] = {}  # by the thread that minds it
        self._lock = threading.Lock()
        self._pipe = multiprocessing.Pipe(duplex=False)
        self._is_closed = False

    def check(self, function: Callable[..., None], *arguments: object) -> None:
        function(*arguments)

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._minders.submit(self._see_through, function, *arguments)

    def close(self) -> None:
        with self._lock:
            self._is_closed, pools = True, list(self._pools.values())
        self._minders.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            pool.shutdown(kill_workers=True)

    def _see_through(self, function: Callable[..., Result], *arguments: object) -> Result:
        for _ in range(_ATTEMPTS):
            try:
                return self._begin(function, *arguments).result()
            except loky.process_executor.TerminatedWorkerError:
                with self._lock:
                    del self._pools[threading.get_ident()]
        raise WorkerLost

    def _begin(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        with self._lock:
            if self._is_closed:
                raise BrokenExecutor
            if threading.get_ident() not in self._pools:
                self._pools[threading.get_ident()] = loky.ProcessPoolExecutor(
                    1, initializer=_serve, initargs=(self._pipe[0],), env=_ONE_THREAD
                )
                if hasattr(signal, "pthread_sigmask"):  # inherited, so that Ctrl-C spares a worker while it starts
                    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            future: Future[Result] = self._pools[threading.get_ident()].submit(function, *arguments)
        return future
