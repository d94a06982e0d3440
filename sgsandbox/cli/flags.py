"""The arguments and flags that the commands declare."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from sgsandbox.explore.options import RunOptions
from sgsandbox.options import Function, OptionDeclaration, OptionSet, options_of

RECORDS = "Records"


def flag(group: str, usage: str, help: str) -> Any:
    name, _, metavar = usage.partition(" ")
    return typer.Option(name, metavar=metavar or None, help=help, rich_help_panel=group)


def _typer_option(name: str, option: OptionDeclaration) -> Any:
    return typer.Option(
        option.flag(name),
        *option.aliases,
        metavar=option.type.metavar or None,
        help=option.help,
        rich_help_panel=option.group or None,
    )


def with_flags(
    option_set: type[OptionSet], *, fill_defaults: bool = True, before: Mapping[str, str] | None = None
) -> Callable[[Function], Function]:
    """Gives a command that takes `**given` a flag for each option.

    Without `fill_defaults`, a flag that is left out is None. `before` moves the command's own flags in the help.
    """

    def decorate(command: Function) -> Function:
        keyword, signature = inspect.Parameter.KEYWORD_ONLY, inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        parameters = {each.name: each.replace(kind=keyword) for each in own}
        for name, option in options_of(option_set).items():
            if (flag_type := option.type.flag_type) is not None:
                has_default = fill_defaults and flag_type != list[str]
                default = False if flag_type is bool else option.default if has_default else None
                annotation = Annotated[flag_type | None, _typer_option(name, option)]  # type: ignore[valid-type]
                parameters[name] = inspect.Parameter(name, keyword, default=default, annotation=annotation)
        order = list(parameters)
        for name, following in (before or {}).items():
            order.remove(name)
            order.insert(order.index(following), name)
        command.__signature__ = signature.replace(parameters=[parameters[name] for name in order])  # type: ignore[attr-defined]
        return command

    return decorate


def keywords(option_set: type[OptionSet], given: Mapping[str, Any]) -> dict[str, Any]:
    """The values of the flags from `with_flags`, as Python would give them."""
    found: dict[str, Any] = {}
    for name, value in given.items():
        option = options_of(option_set)[name]
        read = option.type.from_text
        if value is None:
            continue
        if option.default is True:
            found[name] = not value
        elif read and option.type.flag_type == list[str]:
            found[name] = [item for text in value for item in read(text)]
        else:
            found[name] = read(value) if read else value
    return found


SeedFlag = Annotated[int | None, typer.Option(metavar="S", help="Use this seed, not the grammar's.")]
SettingsFlag = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a parameter or any value, as in start.0.count=3."),
]

UntilFlag = Annotated[str | None, _typer_option("until", options_of(RunOptions)["until"])]

RecordFlag = Annotated[Path | None, flag(RECORDS, "--record FILE", "Write the measures of each step to a CSV.")]
MeasuresFlag = Annotated[str | None, flag(RECORDS, "--measures NAME,...", "Record only these, which is faster.")]
TrajectoriesFlag = Annotated[Path | None, flag(RECORDS, "--trajectories FILE", "Write each step's agents to a CSV.")]
EveryFlag = Annotated[int, flag(RECORDS, "--every N", "Record only every so many steps.")]
