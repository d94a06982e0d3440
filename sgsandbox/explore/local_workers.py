"""Workers in processes on this computer."""

import contextlib
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from typing import Any

import loky

from sgsandbox.explore.workers import Result, WorkerLost

_ATTEMPTS = 3
# Each worker has one core, and none of its libraries may take more.
_ONE_THREAD = dict.fromkeys(
    ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LP_NUM_THREADS"), "1"
)


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the computer has."""
    return int(loky.cpu_count())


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
        self._supervisors = ThreadPoolExecutor(count, thread_name_prefix="sgsandbox-worker")
        self._pools: dict[int, Any] = {}  # by the thread that supervises it
        self._lock = threading.Lock()
        self._pipe = multiprocessing.Pipe(duplex=False)
        self._is_closed = False

    def check(self, function: Callable[..., None], *arguments: object) -> None:
        function(*arguments)

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._supervisors.submit(self._run_with_retries, function, *arguments)

    def close(self) -> None:
        with self._lock:
            self._is_closed, pools = True, list(self._pools.values())
        self._supervisors.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            pool.shutdown(kill_workers=True)

    def _run_with_retries(self, function: Callable[..., Result], *arguments: object) -> Result:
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
