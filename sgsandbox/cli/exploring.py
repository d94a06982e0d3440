"""The commands that do many runs: sweep and evolve."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sgsandbox import explore
from sgsandbox.cli import flags, sources
from sgsandbox.cli.progress import reporting
from sgsandbox.cli.stopping import stop_as_on_ctrl_c
from sgsandbox.errors import InputError
from sgsandbox.explore.options import EACH_RUN, EvolveOptions, RunOptions
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.problems import quote

if TYPE_CHECKING:
    from sgsandbox.explore.experiment import ResultRow
    from sgsandbox.export.progress import Progress

SourceArgument = Annotated[str, typer.Argument(metavar="SOURCE", help=sources.HELP)]
OutFlag = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="A new folder, or one to go on with.")]
FirstSeedFlag = Annotated[int | None, flags.flag(EACH_RUN, "--seed S", "The first seed. Default: the grammar's.")]


@flags.with_flags(RunOptions, before={"seed": "steps"})
def sweep(
    source: SourceArgument,
    out: OutFlag,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH=VALUES", help="Values such as 1,2,5, or a range such as 1..5 or 0..1:0.25."),
    ] = None,
    settings: flags.SettingsFlag = None,
    seed: FirstSeedFlag = None,
    **given: Any,
) -> None:
    varied = {}
    for path, values in _varied(vary or []).items():
        if values is None:
            raise InputError(f"--vary {quote(path)} has no values. Write it like --vary {path}=1,2,5.")
        varied[path] = values
    keywords = flags.keywords(RunOptions, given)
    options, grammar = RunOptions(**keywords), _grammar(source, seed, settings or [])

    with _working() as progress:
        rows = explore.sweep(grammar, varied, out=out, progress=progress, **keywords)
    failed, full = [row for row in rows if row["error"]], [row for row in rows if row["dropped"]]
    if full:
        _warn(f"{_some(full, rows)} reached a limit of the world. The column 'dropped' tells which.")
    if early := [row for row in rows if _ended_early(row, options.average)]:
        _warn(f"{_some(early, rows)} ended before the last step of the average. The column 'step' tells where.")
    if failed:
        _warn(f"{_some(failed, rows)} failed. Run {failed[0]['run']}: {failed[0]['error']}")
    print(f"{len(rows):,} run{'s' * (len(rows) > 1)}. See {out / 'index.html'} and {out / 'results.csv'}")
    if len(failed) == len(rows):
        raise typer.Exit(1)


@flags.with_flags(EvolveOptions, before={"vary": "runs", "settings": "seeds", "seed": "steps"})
def evolve(
    source: SourceArgument,
    out: OutFlag,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH[=LOW..HIGH]", help="What may change. Default: the parameters, within their ranges."),
    ] = None,
    settings: flags.SettingsFlag = None,
    seed: FirstSeedFlag = None,
    **given: Any,
) -> None:
    varied, grammar = _varied(vary or []), _grammar(source, seed, settings or [])

    with _working() as progress:
        rows = explore.evolve(grammar, varied, out=out, progress=progress, **flags.keywords(EvolveOptions, given))
    if given["map"]:
        print(f"{len(rows)} of the map's {given['cells'] ** 2} cells are filled.")
    if score := given["maximise"] or given["minimise"]:
        print(f"The best is {out / str(rows[0]['grammar'])}, whose {score} is {rows[0]['score']:.6g}.")
    print(f"See {out / 'index.html'} and {out / 'results.csv'}")


@contextmanager
def _working() -> Iterator["Progress"]:
    if not os.environ.get("SGSANDBOX_DEBUG"):
        logging.disable()  # Dask logs a traceback for each connection that Ctrl-C or a lost scheduler breaks
    stop_as_on_ctrl_c()
    try:
        with reporting() as progress:
            yield progress
    except KeyboardInterrupt:
        print("The runs that are done are kept, and the same command goes on from there.", file=sys.stderr)
        raise


def _varied(typed: list[str]) -> dict[str, str | None]:
    varied: dict[str, str | None] = {}
    for entry in typed:
        path, equals, values = entry.partition("=")
        if path.strip() in varied:
            raise InputError(f"--vary {quote(path)} is given twice. Put all its values in one.")
        varied[path.strip()] = values if equals else None
    return varied


def _grammar(source: str, seed: int | None, settings: list[str]) -> Grammar:
    overrides = sources.parse_settings(settings) | ({} if seed is None else {"seed": str(seed)})
    grammar = sources.grammar_from(source).with_overrides(overrides)
    sources.print_warnings(grammar)
    sources.report_compiling()
    return grammar


def _ended_early(row: "ResultRow", average: range | None) -> bool:
    return bool(average and not row["error"] and isinstance(row["step"], int) and row["step"] < average[-1])


def _some(some: "list[ResultRow]", rows: "list[ResultRow]") -> str:
    return f"{len(some):,} of {len(rows):,} runs"


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
