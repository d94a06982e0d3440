"""Running a command. Failures end here as one message and an exit status."""

import atexit
import gc
import os
import sys
import warnings
from typing import Any

from typer.main import get_command

from sgsandbox.cli.commands import commands_for
from sgsandbox.cli.streams import tolerant
from sgsandbox.errors import InputError, SetupError, WorldWarning, described
from sgsandbox.interrupts import Uninterrupted

_INTERRUPTED = 130  # typer's exit status for Ctrl-C


def _show_warning(message: Warning | str, *origin: object, **options: object) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def _hold_while_parsing(command: Any) -> None:
    """Typer imports native libraries as it reads the arguments."""

    def parse(*arguments: object, make_context: Any = command.make_context, **options: object) -> object:
        with Uninterrupted():
            return make_context(*arguments, **options)

    command.make_context = parse


def _run_command() -> None:
    try:
        group: Any = get_command(commands_for(sys.argv[1:]))
        for command in (group, *group.commands.values()):
            _hold_while_parsing(command)
        group(prog_name="sgsandbox")
    except SystemExit as exit_request:
        if exit_request.code == _INTERRUPTED:
            atexit.unregister(gc.freeze)  # Manifold prints leak warnings for objects that the traceback keeps alive
            raise KeyboardInterrupt from None
        if exit_request.code:
            raise
    except Exception as error:
        if os.environ.get("SGSANDBOX_DEBUG") and not isinstance(error, InputError | SetupError | OSError):
            raise
        print(described(error), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def run_program() -> None:
    atexit.register(gc.freeze)
    sys.stdout = output = tolerant(sys.stdout)
    sys.stderr = tolerant(sys.stderr)
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", WorldWarning)
    _run_command()
    output.flush()
    sys.exit(f"Standard output could not be written: {output.failure.strerror}." if output.failure else 0)
