"""Sharing a stage's actors among threads.

Plain threads round serial kernels, because numba's own threading layers abort when two worlds step at once,
or after a fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

import numba

# Below this many actors, waking a thread costs more than it saves.
THRESHOLD = 1024
_LARGEST_PIECE = 4096


def thread_count() -> int:
    """The cores that this process may use, unless NUMBA_NUM_THREADS says otherwise."""
    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix=f"sgsandbox-{process}")


def share(count: int, work: Callable[[int, int, int], None]) -> None:
    """Calls `work(thread, first, last)` until the pieces cover `count`."""
    threads = thread_count()
    size = min(_LARGEST_PIECE, count // (2 * threads) + 1)
    pending = list(range(0, count, size))

    def drain(thread: int) -> None:
        while True:
            try:
                first = pending.pop()
            except IndexError:
                return
            work(thread, first, min(first + size, count))

    others = [_pool(os.getpid()).submit(drain, thread) for thread in range(1, threads)]
    try:
        drain(0)
    finally:
        pending.clear()
        wait(others)
    for other in others:
        other.result()
