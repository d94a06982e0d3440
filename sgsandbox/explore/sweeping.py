"""Every combination of some values, with some seeds."""

import math
import os
import random
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from sgsandbox.errors import InputError
from sgsandbox.explore.experiment import Experiment, ExperimentSetup, ResultRow, open_experiment
from sgsandbox.explore.folder import RunRecord
from sgsandbox.explore.grid import RunGrid, Thumbnail, averaging, format_number, value_lines
from sgsandbox.explore.options import RunOptions
from sgsandbox.explore.page import write_page
from sgsandbox.explore.plots import plots_of, write_plots
from sgsandbox.explore.sheet import write_sheets
from sgsandbox.explore.variations import MOST_RUNS, Varied, check_paths, values_of
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.grammar.loading import Grammar
from sgsandbox.options import with_keywords

_TRIALS = 60
_MOST_COLUMNS, _USUAL_COLUMNS = 12, 6


@with_keywords(RunOptions)
def sweep(
    grammar: Grammar,
    vary: Mapping[str, Varied],
    *,
    out: str | os.PathLike[str],
    progress: Progress = unreported,
    **keywords: Any,
) -> list[ResultRow]:
    """Does the runs that the folder `out` lacks, and returns the rows of its results.csv."""
    options = RunOptions.from_keywords("sweep", keywords)
    check_paths(vary, options.steps, options.average)
    setup = ExperimentSetup.of(grammar, out, vary, options)
    axes = {path: values_of(path, varied) for path, varied in vary.items()}
    setup.check_paths(axes)
    sizes = [*map(len, axes.values()), options.seeds]
    if (count := math.prod(sizes)) > MOST_RUNS:
        raise InputError(
            f"That is {' × '.join(f'{size:,}' for size in sizes)} = {count:,} runs, and a sweep may have "
            f"{MOST_RUNS:,}. Take fewer values or seeds, or let evolve search."
        )
    choices = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    setup.check_values([choices[0], *random.Random(0).sample(choices, min(len(choices), _TRIALS)), choices[-1]])
    runs = [
        RunRecord(number=number, values=values, seed=seed)
        for number, (values, seed) in enumerate(product(choices, setup.seeds), 1)
    ]
    plan = {"command": "sweep", "vary": list(axes.items())}
    with open_experiment(setup, plan, out, options) as experiment:
        try:
            for done, _ in enumerate(experiment.complete(runs, with_picture=options.pictures), 1):
                progress(f"run {done:,} of {count:,}", done / count)
        finally:
            run_grid = _run_grid(experiment, sizes)
            plots = plots_of(experiment.setup, sizes[:-1], experiment.summaries())
            write_plots(experiment.folder, plots)
            write_page(
                experiment.folder, run_grid, plots, plots_lead=bool(setup.measures.asked) or not options.pictures
            )
        if options.pictures:
            write_sheets(experiment.folder, run_grid, "contact-sheet")
        return experiment.rows()


def _columns(sizes: Sequence[int]) -> int:
    """A row has whole turns of what changes fastest, so that a column has one value of it."""
    count, columns = math.prod(sizes), 1
    for size in reversed(sizes):
        if columns * size > (_MOST_COLUMNS if columns == 1 else _USUAL_COLUMNS) or 1 < columns >= count // columns:
            break
        columns *= size
    return columns if columns > 1 and not count == columns > _USUAL_COLUMNS else min(8, math.ceil(count**0.5))


def _run_grid(experiment: Experiment, sizes: Sequence[int]) -> RunGrid:
    setup, runs, count = experiment.setup, experiment.folder.runs, math.prod(sizes)

    # Each picture fills its frame, so only a figure can tell how large the artefact is.
    lead = "height" if setup.measures.with_usual else next(iter(setup.measures.asked))

    def tile(run: RunRecord) -> Thumbnail:
        figure = f" · {lead} {format_number(run.measures[lead], 3)}" if lead in run.measures else ""
        return Thumbnail(run, f"Run {run.number} · seed {run.seed}{figure}", value_lines(run))

    done = f"{len(runs):,} of {count:,}" if len(runs) < count else f"{count:,}"
    varying = f", varying {', '.join(setup.paths)}" if setup.paths else ""
    tiles = [tile(runs[number]) if number in runs else None for number in range(1, max(runs, default=0) + 1)]
    subtitle = f"{done} run{'s' * (count > 1)}{varying}{averaging(setup.average)}."
    return RunGrid(setup.grammar.title, subtitle, _columns(sizes), tiles)
