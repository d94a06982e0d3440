"""The command that does one run."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sgsandbox.cli import flags, sources
from sgsandbox.cli.outputs import Outputs
from sgsandbox.cli.progress import reporting
from sgsandbox.cli.stopping import stop_as_on_ctrl_c, stop_without_finishing_to_compile
from sgsandbox.errors import InputError
from sgsandbox.explore.options import names_in
from sgsandbox.export import formats
from sgsandbox.export.options import ExportOptions
from sgsandbox.grammar import limits
from sgsandbox.interrupts import Uninterrupted


@flags.with_flags(ExportOptions, fill_defaults=False)
def run(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=sources.HELP)],
    steps: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many steps. Default: the grammar's; 0 for a grown world."),
    ] = None,
    seed: flags.SeedFlag = None,
    settings: flags.SettingsFlag = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help=f"Write a file: {', '.join(formats.FORMATS)}, or numbered frames such as frame-####.png.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    until: flags.UntilFlag = None,
    table: flags.RecordFlag = None,
    measures: flags.MeasuresFlag = None,
    trajectories: flags.TrajectoriesFlag = None,
    every: flags.EveryFlag = 1,
    **given: Any,
) -> None:
    if steps is not None and not 0 <= steps <= limits.STEPS:
        raise InputError(f"--steps {steps} is out of range. Use a number from 0 to {limits.STEPS:,}.")
    files = Outputs(outputs or [], flags.keywords(ExportOptions, given))
    records = [path for path in (table, trajectories) if path]
    for path in (path for path in outputs or [] if path.resolve() in map(Path.resolve, records)):
        raise InputError(f"{path} cannot be both an output and a record. Name two files.")
    if files.are_all_left_out and not (records or as_json):
        raise typer.Exit(files.status)
    stop_without_finishing_to_compile()
    world = sources.world_from(source, seed, settings or [])
    files.check(world.grammar)
    files.announce_the_rest(records)
    usual = 0 if sources.is_grown(source) else world.grammar.steps
    with Uninterrupted():
        from sgsandbox.explore.recording import run_and_record

    if table or trajectories:  # these are written during the run
        stop_as_on_ctrl_c()
    with reporting() as report:
        is_met, failures = run_and_record(
            world,
            usual if steps is None else steps,
            until=until,
            table=table,
            measures=names_in(measures) if measures else (),
            trajectories=trajectories,
            every=every,
            progress=report,
        )
    for path, error in failures.items():
        files.note_failure(path, error)
    if until and not is_met:
        print(f"Warning: {until} did not come true by step {world.step_count:,}. Raise --steps.", file=sys.stderr)
    stop_as_on_ctrl_c()
    files.write(world)
    counts = {name: world.count(name) for name in world.grammar.templates}
    if as_json:
        print(json.dumps({"step": world.step_count, "seed": world.seed, "counts": counts, "metrics": world.metrics()}))
    else:
        listed = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        print(f"{world.grammar.title}, seed {world.seed}, step {world.step_count}: {listed or 'nothing'}")
    raise typer.Exit(files.status)
