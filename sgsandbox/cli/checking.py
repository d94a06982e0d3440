"""The commands that check a grammar, and this computer."""

import sys
from typing import Annotated

import typer

from sgsandbox.cli import sources
from sgsandbox.cli.stopping import stop_without_finishing_to_compile
from sgsandbox.errors import InputError
from sgsandbox.interrupts import Uninterrupted, import_whole


def check(
    names: Annotated[list[str], typer.Argument(metavar="SOURCE", help=sources.HELP)],
    explain: Annotated[bool, typer.Option("--explain", help="Put each rule and urge in plain words.")] = False,
) -> None:
    failed = False
    for name in names:
        try:
            grammar = sources.grammar_from(name)
        except InputError as error:
            print(error, file=sys.stderr)
            failed = True
            continue
        doubts = sources.print_warnings(grammar)
        print(f"{name}: ok" + (f", with {doubts} warning{'s' * (doubts > 1)}" if doubts else ""))
        if explain:
            print(*import_whole("sgsandbox.grammar.explain").explain_grammar(grammar), sep="\n")
    if failed:
        raise typer.Exit(2)


def doctor() -> None:
    with Uninterrupted():
        from sgsandbox.cli.doctor import examine

    stop_without_finishing_to_compile()
    if not examine():
        raise typer.Exit(1)
