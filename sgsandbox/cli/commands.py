"""The commands and their options."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sgsandbox import __version__
from sgsandbox.cli import exploring, flags, sources
from sgsandbox.cli.outputs import Outputs
from sgsandbox.cli.progress import reporting
from sgsandbox.cli.stopping import stop_as_on_ctrl_c, stop_without_finishing_to_compile
from sgsandbox.errors import InputError
from sgsandbox.explore.options import names_in
from sgsandbox.export import formats
from sgsandbox.export.options import ExportOptions
from sgsandbox.grammar import limits
from sgsandbox.grammar.explain import explain_grammar
from sgsandbox.grammar.gallery import GalleryGroup, gallery_groups
from sgsandbox.grammar.problems import quote
from sgsandbox.interrupts import Uninterrupted

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@commands.callback(invoke_without_command=True)
def sgsandbox(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Grow 3D artefacts from swarm grammars. With no command, open the window."""
    if version:
        print(f"sgsandbox {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        open_window()


@commands.command("open")
def open_window(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=flags.SOURCE)] = None,
    seed: flags.SeedFlag = None,
    settings: flags.SettingsFlag = None,
) -> None:
    """Build and watch in a window. With no SOURCE, start from the gallery."""
    overrides = sources.parse_settings(settings or [])
    if source is None and (overrides or seed is not None):
        raise InputError("--seed and --set need a grammar to change. Name one, as in: sgsandbox open tree --seed 3")
    sources.refuse_seed_of_grown_world(source or "", seed)
    with Uninterrupted():
        from sgsandbox.app.model.document import Document
        from sgsandbox.app.window import show

    show(None if source is None else Document.open(source, overrides | ({} if seed is None else {"seed": str(seed)})))


@commands.command(cls=flags.GroupedCommand)
@flags.with_flags(ExportOptions, fill_defaults=False)
def run(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=flags.SOURCE)],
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
    """Grow a grammar without a window."""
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


commands.command(cls=flags.GroupedCommand)(exploring.sweep)
commands.command(cls=flags.GroupedCommand)(exploring.evolve)


@commands.command()
def check(
    names: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=flags.SOURCE)],
    explain: Annotated[bool, typer.Option("--explain", help="Put each rule and urge in plain words.")] = False,
) -> None:
    """Report errors and warnings, without running."""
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
            print(*explain_grammar(grammar), sep="\n")
    if failed:
        raise typer.Exit(2)


@commands.command()
def doctor() -> None:
    """Check the graphics and compile the engine, so that a lesson starts at once."""
    with Uninterrupted():
        from sgsandbox.cli.doctor import examine

    stop_without_finishing_to_compile()
    if not examine():
        raise typer.Exit(1)


def _groups_with(words: list[str] | None) -> list[GalleryGroup]:
    search = " ".join(words or [])
    if not (found := gallery_groups(search)):
        groups = ", ".join(group.name for group in gallery_groups())
        raise InputError(f"Nothing in the gallery matches {quote(search)}. Try fewer words, or a group: {groups}.")
    return found


@commands.command("list")
def list_gallery(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="List only those with all these words.")
    ] = None,
) -> None:
    """List the gallery's grammars, group by group."""
    rows = [(entry.name, group.name, entry.description) for group in _groups_with(words) for entry in group.entries]
    name_width, group_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, group, description in rows:
        print(f"{name:{name_width}}  {group:{group_width}}  {description}")


@commands.command()
def site(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write it.")],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="Take only the grammars with all these words.")
    ] = None,
) -> None:
    """Build the gallery as a static web site."""
    groups = _groups_with(words)
    with Uninterrupted():
        from sgsandbox.world.gallery_site import build_site

    stop_without_finishing_to_compile()
    stop_as_on_ctrl_c()
    sources.report_compiling()
    with reporting() as report:
        index = build_site(folder, groups, report)
    print(f"Wrote {index}", file=sys.stderr)
