"""The command line. Failures end here as one message and an exit status."""

import atexit
import gc
import os
import sys
import warnings

from sgsandbox.cli.commands import commands
from sgsandbox.cli.stopping import STOPPED
from sgsandbox.cli.streams import tolerant
from sgsandbox.errors import InputError, SetupError, WorldWarning, described

_INTERRUPTED = 130  # typer's exit status for Ctrl-C


def _show_warning(message: Warning | str, *origin: object, **options: object) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def _run_command() -> None:
    try:
        commands(prog_name="sgsandbox")
    except SystemExit as exit_request:
        if exit_request.code == _INTERRUPTED:
            atexit.unregister(gc.freeze)  # Manifold prints leak warnings for objects that the traceback keeps alive
            sys.exit(STOPPED)
        if exit_request.code:
            raise
    except Exception as error:
        if os.environ.get("SGSANDBOX_DEBUG") and not isinstance(error, InputError | SetupError | OSError):
            raise
        print(described(error), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def main() -> None:
    # Loading numba makes many objects that all stay. Searching them for cycles would take a quarter of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    sys.stdout = output = tolerant(sys.stdout)
    sys.stderr = tolerant(sys.stderr)
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", WorldWarning)
    _run_command()
    output.flush()
    sys.exit(f"Standard output could not be written: {output.failure.strerror}." if output.failure else 0)
