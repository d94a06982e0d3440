"""The table of commands."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sgsandbox import __version__
from sgsandbox.interrupts import import_whole

# The module and the function of each, and its help.
COMMANDS = {
    "open": ("opening", "open_window", "Build and watch in a window. With no SOURCE, start from the gallery."),
    "run": ("running", "run", "Grow a grammar without a window."),
    "sweep": ("exploring", "sweep", "Run every combination of some values, and compare the results."),
    "evolve": ("exploring", "evolve", "Search for the best values, or for a map of different shapes."),
    "check": ("checking", "check", "Report errors and warnings, without running."),
    "doctor": ("checking", "doctor", "Check the graphics and compile the engine, so that a lesson starts at once."),
    "list": ("gallery", "list_gallery", "List the gallery's grammars, group by group."),
    "site": ("gallery", "site", "Build the gallery as a static web site."),
}


class _GroupedCommand(TyperCommand):
    """Typer groups options only in its rich help, which is slow to load."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Options"
                if parameter.param_type_name == "argument":
                    usual, record = "Arguments", (str(parameter.metavar), record[1])  # without its Python type
                groups.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _function_of(name: str) -> Any:
    module, function, _ = COMMANDS[name]
    return getattr(import_whole(f"sgsandbox.cli.{module}"), function)


def sgsandbox(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Grow 3D artefacts from swarm grammars. With no command, open the window."""
    if version:
        print(f"sgsandbox {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        _function_of("open")()


def commands_for(arguments: list[str]) -> typer.Typer:
    """Only the command that these call is loaded. The others are there to be listed."""
    commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    commands.callback(invoke_without_command=True)(sgsandbox)
    called = next((each for each in arguments if not each.startswith("-")), None)
    for name, (_, _, help_text) in COMMANDS.items():
        commands.command(name, cls=_GroupedCommand, help=help_text)(
            _function_of(name) if name == called else lambda: None
        )
    return commands
