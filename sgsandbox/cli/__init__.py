"""The command line. This module imports next to nothing, so that Ctrl-C is handled from the start."""

import gc
import sys

from sgsandbox.interrupts import STOPPED, Uninterrupted


def main() -> None:
    # Imports make many objects that all stay. Searching them for cycles would take a quarter of a short run.
    gc.set_threshold(50_000)
    try:
        with Uninterrupted():
            from sgsandbox.cli.program import run_program

        run_program()
    except KeyboardInterrupt:
        sys.exit(STOPPED)
