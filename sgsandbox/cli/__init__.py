"""The command line. Failures end here as one message and an exit status."""

import atexit
import gc
import io
import os
import sys
import warnings

from sgsandbox.cli.commands import commands
from sgsandbox.errors import InputError, SetupError, WorldWarning

_INTERRUPTED = 130  # what typer makes of Ctrl-C


def _show_warning(message: Warning | str, *origin: object, **options: object) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main() -> None:
    # Loading numba makes many objects that all stay. Searching them for cycles would take a quarter of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", WorldWarning)
    try:
        commands(prog_name="sgsandbox")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            atexit.unregister(gc.freeze)  # Manifold complains at length of objects that the traceback keeps alive
            sys.exit("Stopped.")
        raise
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except SetupError as error:
        sys.exit(str(error))
    except MemoryError:
        sys.exit("The computer ran out of memory. Grow fewer steps, or lower world.limits.")
    except OSError as error:
        sys.exit(f"{error.filename or 'A file could not be used'}: {error.strerror or error}.")
    except Exception as error:
        if os.environ.get("SGSANDBOX_DEBUG"):
            raise
        sys.exit(f"sgsandbox failed ({type(error).__name__}: {error}). Set SGSANDBOX_DEBUG=1 for the details.")
