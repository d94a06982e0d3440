"""Holding Ctrl-C back over work that must not be cut in two, such as a step, an edit or an import."""

import signal
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

STOPPED = "Stopped."  # all that a command says after Ctrl-C

# The functions of `signal` convert to and from enums, which takes as long as a small world's step.
_signal = import_module("_signal")

# Any handler may raise: a time limit does so from SIGALRM, and the command line from SIGTERM.
_NAMES = "SIGINT SIGBREAK SIGTERM SIGHUP SIGQUIT SIGALRM SIGVTALRM SIGPROF SIGXCPU SIGUSR1 SIGUSR2"
_SIGNALS = [int(getattr(signal, name)) for name in _NAMES.split() if hasattr(signal, name)]


class Uninterrupted:
    """Signals that arrive within the `with` block reach their handlers at its end.

    Blocking them would not do: another thread would take the signal, and Python would still run the handler here.
    """

    # Called as a signal arrives during long work. A program that has no more use for that work can end itself here.
    on_long_wait: Callable[[], None] = staticmethod(lambda: None)

    def __init__(self, *, is_long: bool = False) -> None:
        self._is_long = is_long
        self.pending: list[int] = []
        self._handlers: dict[int, Any] = {}
        self._is_holding = False

    def __enter__(self) -> "Uninterrupted":
        if threading.current_thread() is threading.main_thread():  # no other thread runs handlers
            self._is_holding = True
            try:
                for number in _SIGNALS:
                    if callable(handler := _signal.getsignal(number)):
                        self._handlers[number] = handler
                        _signal.signal(number, self._receive)
            except BaseException:  # from a handler that was not yet exchanged
                self.__exit__()
                raise
        return self

    def __exit__(self, *failure: object) -> None:
        try:
            for number, handler in self._handlers.items():
                _signal.signal(number, handler)
        finally:
            self._is_holding = False
        if self.pending:
            self._deliver(list(dict.fromkeys(self.pending)))

    def _receive(self, number: int, frame: object) -> None:
        if self._is_holding:
            self.pending.append(number)
            if self._is_long:
                Uninterrupted.on_long_wait()
        else:  # the handlers were only partly exchanged
            self._handlers[number](number, frame)

    def _deliver(self, numbers: list[int]) -> None:
        try:
            self._handlers[numbers[0]](numbers[0], sys._getframe())  # noqa: SLF001
        finally:
            if numbers[1:]:
                self._deliver(numbers[1:])


def import_whole(name: str) -> ModuleType:
    """An import that is cut short can crash a native library, or leave a package unusable until Python restarts."""
    with Uninterrupted():
        return import_module(name)
