"""Ending a command on Ctrl-C or a kill."""

import os
import signal
import sys

from sgsandbox.files import discard_unfinished
from sgsandbox.interrupts import STOPPED, Uninterrupted


def stop_as_on_ctrl_c() -> None:
    """Treats SIGTERM and SIGHUP as Ctrl-C, so no half-written file is left. Ignored signals stay ignored."""
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def stop_without_finishing_to_compile() -> None:
    """Makes Ctrl-C exit without waiting for a kernel to compile. For commands that then discard their world."""

    def leave() -> None:
        with Uninterrupted():
            from rich.console import Console

        discard_unfinished()
        Console(stderr=True).show_cursor()  # a progress bar hides it
        print(STOPPED, file=sys.stderr, flush=True)
        os._exit(1)

    Uninterrupted.on_long_wait = leave
