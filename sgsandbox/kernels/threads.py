"""Sharing a stage's actors among threads.

Plain threads round serial kernels, because numba's own threading layers abort when two worlds step at once,
or after a fork.
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise

import numba

WORTH_SHARING = 300e-6  # seconds of work; for less, waking a thread costs more than it saves


def thread_count() -> int:
    """The cores that this process may use, unless NUMBA_NUM_THREADS says otherwise."""
    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix=f"sgsandbox-{process}")


RangeWork = Callable[[int, int, int], None]


def _share(count: int, work: RangeWork) -> float:
    """Returns the seconds that the threads worked, together."""
    threads = thread_count()
    ends = [0]
    while (left := count - ends[-1]) > 0:  # ever smaller pieces, so that the threads finish together
        ends.append(ends[-1] + min(left, max(left // (2 * threads), count // (64 * threads) + 1)))
    pending = list(pairwise(ends))[::-1]

    def drain(thread: int) -> float:
        start = time.perf_counter()
        while True:
            try:
                first, last = pending.pop()
            except IndexError:
                return time.perf_counter() - start
            work(thread, first, last)

    others = [_pool(os.getpid()).submit(drain, thread) for thread in range(1, threads)]
    try:
        seconds = drain(0)
    finally:
        pending.clear()
        started = [other for other in others if not other.cancel()]
        wait(started)
    return seconds + sum(other.result() for other in started)


class Workload:
    """One stage's work. It is shared if that would have paid the last time, which never changes the result."""

    def __init__(self) -> None:
        self._seconds_each = 1e-7

    def do(self, work: RangeWork, count: int) -> float:
        """Calls `work(thread, first, last)` until the pieces cover `count`. Returns the threads' seconds, together."""
        if count * self._seconds_each >= WORTH_SHARING and thread_count() > 1:
            seconds = _share(count, work)
        else:
            start = time.perf_counter()
            work(0, 0, count)
            seconds = time.perf_counter() - start
        self._seconds_each = seconds / max(count, 1)
        return seconds
