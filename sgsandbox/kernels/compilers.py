"""Compiling kernels side by side, in other processes: first those that are wanted, and then the rest.

The processes only fill the cache, and end with this one. Whatever they fail at is compiled here when it is called.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from types import ModuleType
from typing import Any

from sgsandbox.interrupts import Uninterrupted
from sgsandbox.kernels.cache import cached_names, writable_folder
from sgsandbox.kernels.threads import thread_count

COMPILING = "Compiling the engine, only this once"
_PROGRAM = "sgsandbox.world.compiler_process"
_MOST_PROCESSES = 6  # each takes about 400 MB
_LAST_STAGE = 0.4  # optimising a kernel, as a share of the time that its helpers take
_POLL = 0.1  # seconds
# So that Ctrl-C does not reach it, and Windows shows no console for it.
_APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _APART = {"creationflags": subprocess.CREATE_NO_WINDOW}

Kernel = Any
Reporting = Callable[[], AbstractContextManager[Callable[[str, float], None]]]


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__.removeprefix('sgsandbox.')}.{function.__name__}"


def _names_of(kernels: Iterable[Kernel]) -> list[str]:
    return [name_of(each.py_func) for each in kernels]


@cache
def _helpers_of(function: Callable[..., Any]) -> frozenset[str]:
    """The names of all that are compiled along with it, and its own."""
    names = function.__code__.co_names
    used: list[Any] = [function.__globals__.get(name) for name in names]
    used += [vars(module).get(name) for module in used if isinstance(module, ModuleType) for name in names]
    return frozenset([name_of(function)]).union(
        *(_helpers_of(each.py_func) for each in used if hasattr(each, "py_func"))
    )


class Compilers:
    """Each process is handed one kernel's name at a time, by a thread of its own."""

    reporting: Reporting = staticmethod(lambda: nullcontext(lambda task, fraction: None))  # of a wait

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._count = min(thread_count(), _MOST_PROCESSES)
        self._finished = cached_names()  # or failed
        self._wanted: list[str] = []
        self._rest: list[str] = []
        self._begun: dict[str, set[str]] = {}  # for each kernel, the helpers that its process has
        self._awaited: list[dict[str, frozenset[str]]] = []
        self._serving: set[int] = set()
        self._is_broken = False

    def begin(self, kernels: Iterable[Kernel], *, later: Iterable[Kernel] = ()) -> None:
        """Half of the processes take them from each end, so those that share helpers should stand together."""
        with self._changed:
            self._finished |= cached_names()  # by another program
            names = self._lacking([*_names_of(kernels), *self._wanted])
            self._wanted = [name for name in names if name not in self._begun]
            count = len(self._wanted) or int(self._count > 1 and any(self._lacking(_names_of(later))))
            for number in sorted(set(range(self._count)) - self._serving)[:count]:
                self._serving.add(number)
                threading.Thread(target=self._serve, args=(number,), name="sgsandbox-compiler", daemon=True).start()

    def wait_for(self, kernels: list[Kernel]) -> None:
        if not self._lacking(_names_of(kernels)):
            return
        helpers = {name_of(each.py_func): _helpers_of(each.py_func) for each in kernels}
        awaited = {name: helpers[name] for name in self._lacking(helpers)}
        self._awaited.append(awaited)
        try:
            with Compilers.reporting() as report:
                while self._lacking(awaited):
                    with Uninterrupted(is_long=True), self._changed:
                        self.begin(kernels)
                        self._changed.wait(_POLL)
                    report(COMPILING, self._fraction_of(awaited))
        finally:
            self._awaited.remove(awaited)

    def progress(self) -> float | None:
        """Of what a thread is waiting for, if any is."""
        return min(map(self._fraction_of, list(self._awaited)), default=None)

    def _lacking(self, names: Iterable[str]) -> list[str]:
        return [] if self._is_broken else [name for name in dict.fromkeys(names) if name not in self._finished]

    def _fraction_of(self, awaited: dict[str, frozenset[str]]) -> float:
        with self._changed:
            done = sum(
                len(helpers)
                if name in self._finished
                else len(helpers & self._begun.get(name, set())) / (1 + _LAST_STAGE)
                for name, helpers in awaited.items()
            )
        return done / max(1, sum(map(len, awaited.values())))

    def _next(self, number: int, helpers: set[str]) -> str | None:
        with self._changed:
            may_go_on = number < self._count - 1 or self._awaited  # the rest leave a core to the user
            rest = [name for name in self._lacking(self._rest) if may_go_on and name not in self._begun]
            wanted = [name for name in self._wanted if any(name in each for each in self._awaited)] or self._wanted
            if not wanted and not rest:
                return None
            name = wanted[-(number % 2)] if wanted else rest[0]
            self._wanted = [other for other in self._wanted if other != name]
            self._begun[name] = helpers
            return name

    def _serve(self, number: int) -> None:
        try:
            with _started() as process:
                helpers: set[str] = set()
                self._rest = list(_answer_of(process))
                while name := self._next(number, helpers):
                    print(name, file=process.stdin, flush=True)
                    for helper in _answer_of(process):
                        with self._changed:
                            helpers.add(helper)
                    with self._changed:
                        self._finished.add(name)
                        self._changed.notify_all()
        except (OSError, EOFError):
            self._is_broken = True
        finally:
            with self._changed:
                self._serving.remove(number)


def _answer_of(process: "subprocess.Popen[str]") -> Iterator[str]:
    """Names, each on a line, up to an empty line."""
    for line in process.stdout or ():
        if not line.strip():
            return
        yield line.strip()
    raise EOFError


def _started() -> "subprocess.Popen[str]":
    settings = {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "NUMBA_CACHE_DIR": str(writable_folder().parent),
        "OPENBLAS_NUM_THREADS": "1",
    }
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
        text=True,
        **_APART,
    )
    atexit.register(process.kill)
    return process


@cache
def _compilers_of(process: int) -> Compilers:
    return Compilers()


def compilers() -> Compilers:
    """A forked process gets its own, since it has none of the threads."""
    return _compilers_of(os.getpid())
