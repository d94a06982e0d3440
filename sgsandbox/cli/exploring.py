"""The commands that do many runs: sweep and evolve."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgsandbox.cli import flags, sources
from sgsandbox.cli.progress import reporting
from sgsandbox.cli.stopping import stop_as_on_ctrl_c
from sgsandbox.errors import InputError
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.problems import quote

if TYPE_CHECKING:
    from sgsandbox.explore.experiment import ResultRow
    from sgsandbox.export.progress import Progress

_RUNS, _WHERE = "Each run", "Where it runs"

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A grammar file or a gallery name.")]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="A new folder, or one to go on with.")]
Seeds = Annotated[int, flags.flag(_RUNS, "--seeds N", "How many seeds to run each choice of values with.")]
FirstSeed = Annotated[int | None, flags.flag(_RUNS, "--seed S", "The first seed. Default: the grammar's.")]
Steps = Annotated[int | None, flags.flag(_RUNS, "--steps N", "How many steps. Default: the grammar's.")]
NoPictures = Annotated[bool, flags.flag(_RUNS, "--no-pictures", "Draw nothing. This needs no OpenGL.")]
Workers = Annotated[int | None, flags.flag(_WHERE, "--workers N", "How many processes. Default: one for each core.")]
Scheduler = Annotated[str | None, flags.flag(_WHERE, "--scheduler ADDRESS", "Run on this Dask cluster.")]


def sweep(
    source: Source,
    out: Out,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH=VALUES", help="Values such as 1,2,5, or a range such as 1..5 or 0..1:0.25."),
    ] = None,
    settings: flags.Settings = None,
    seeds: Seeds = 1,
    seed: FirstSeed = None,
    steps: Steps = None,
    until: flags.Until = None,
    no_pictures: NoPictures = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run every combination of some values, and compare the results."""
    varied = {}
    for path, values in _varied(vary or []).items():
        if values is None:
            raise InputError(f"--vary {quote(path)} has no values. Write it like --vary {path}=1,2,5.")
        varied[path] = values
    grammar = _grammar(source, seed, settings or [])
    from sgsandbox import explore

    with _working() as progress:
        rows = explore.sweep(
            grammar,
            varied,
            out=out,
            seeds=seeds,
            steps=steps,
            until=until,
            pictures=not no_pictures,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    failed, full = [row for row in rows if row["error"]], [row for row in rows if row["dropped"]]
    if full:
        _warn(f"{_some(full, rows)} reached a limit of the world. The column 'dropped' tells which.")
    if failed:
        _warn(f"{_some(failed, rows)} failed. Run {failed[0]['run']}: {failed[0]['error']}")
    print(f"{len(rows):,} run{'s' * (len(rows) > 1)}. See {out / 'index.html'} and {out / 'results.csv'}")
    if len(failed) == len(rows):
        raise typer.Exit(1)


def evolve(
    source: Source,
    out: Out,
    maximise: Annotated[
        str | None,
        typer.Option("--maximise", "--maximize", metavar="FORMULA", help="Seek much of this, as in 'height / blocks'."),
    ] = None,
    minimise: Annotated[
        str | None, typer.Option("--minimise", "--minimize", metavar="FORMULA", help="Seek little of this.")
    ] = None,
    axes: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="A,B", help="Seek variety over two measures, as in width,height=0..80."),
    ] = None,
    cells: Annotated[int, typer.Option(metavar="N", help="Along each side of the map.")] = 8,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH[=LOW..HIGH]", help="What may change. Default: the parameters, within their ranges."),
    ] = None,
    runs: Annotated[int, typer.Option(metavar="N", help="How many runs in all. Raise it later to go on.")] = 240,
    batch: Annotated[int, typer.Option(metavar="N", help="How many candidates are tried at once.")] = 8,
    settings: flags.Settings = None,
    seeds: Seeds = 1,
    seed: FirstSeed = None,
    steps: Steps = None,
    until: flags.Until = None,
    no_pictures: NoPictures = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Search for the best values, or for a map of different shapes."""
    varied, grammar = _varied(vary or []), _grammar(source, seed, settings or [])
    from sgsandbox import explore
    from sgsandbox.explore.variations import split

    with _working() as progress:
        rows = explore.evolve(
            grammar,
            varied,
            out=out,
            maximise=maximise,
            minimise=minimise,
            map=[axis for typed in axes or [] for axis in split(typed)],
            cells=cells,
            runs=runs,
            batch=batch,
            seeds=seeds,
            steps=steps,
            until=until,
            pictures=not no_pictures,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if axes:
        print(f"{len(rows)} of the map's {cells * cells} cells are filled.")
    if score := maximise or minimise:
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
    sources.announce_first_use()
    return grammar


def _some(some: "list[ResultRow]", rows: "list[ResultRow]") -> str:
    return f"{len(some):,} of {len(rows):,} runs"


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
