"""The command that opens the window."""

from typing import Annotated

import typer

from sgsandbox.cli import flags, sources
from sgsandbox.errors import InputError
from sgsandbox.interrupts import Uninterrupted


def open_window(
    source: Annotated[str | None, typer.Argument(metavar="SOURCE", help=sources.HELP)] = None,
    seed: flags.SeedFlag = None,
    settings: flags.SettingsFlag = None,
) -> None:
    overrides = sources.parse_settings(settings or [])
    if source is None and (overrides or seed is not None):
        raise InputError("--seed and --set need a grammar to change. Name one, as in: sgsandbox open tree --seed 3")
    sources.refuse_seed_of_grown_world(source or "", seed)
    with Uninterrupted():
        from sgsandbox.app.model.document import Document
        from sgsandbox.app.window import show

    show(None if source is None else Document.open(source, overrides | ({} if seed is None else {"seed": str(seed)})))
