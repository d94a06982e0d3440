"""The command line. This module imports next to nothing, so that Ctrl-C is handled from the start."""

import sys

from sgsandbox.interrupts import STOPPED, Uninterrupted


def main() -> None:
    try:
        with Uninterrupted():
            from sgsandbox.cli.program import run_program

        run_program()
    except KeyboardInterrupt:
        sys.exit(STOPPED)
