"""A search without a person: toward a score, or for a map of different shapes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.explore.experiment import Experiment, ExperimentSetup, ResultRow, open_experiment
from sgsandbox.explore.folder import RunRecord
from sgsandbox.explore.genes import Gene, genes_for
from sgsandbox.explore.grid import Axis, RunGrid, Thumbnail, averaging, format_number, value_lines
from sgsandbox.explore.metric_formulas import MetricFormula
from sgsandbox.explore.options import EvolveOptions, SearchOptions
from sgsandbox.explore.page import write_page
from sgsandbox.explore.runs import RunLimits
from sgsandbox.explore.sheet import write_sheets
from sgsandbox.explore.variations import MOST_RUNS, Varied, check_paths, range_in
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.options import with_keywords

if TYPE_CHECKING:
    from sgsandbox.explore.search import Ends, Search

_SHOWN, _COLUMNS = 12, 4  # of the best
_TRIALS = 60
_AGENTS, _BLOCKS = 20_000, 500_000  # more than a run starts with, above which it is a runaway


@dataclass(frozen=True, kw_only=True)
class _Objective:
    score: MetricFormula | None
    sign: int
    axes: tuple[MetricFormula, ...]
    ends: "tuple[Ends | None, ...]"
    cells: int

    @classmethod
    def of(cls, options: SearchOptions, setup: ExperimentSetup) -> "_Objective":
        maximise, minimise, axes = options.maximise, options.minimise, options.map
        if maximise is not None and minimise is not None:
            raise InputError("A search has one score. Maximise one formula, such as height / blocks.")
        text = minimise if maximise is None else maximise
        if text is None and not axes:
            raise InputError("A search needs an aim. Give a formula to maximise or minimise, or two measures to map.")
        if axes and (isinstance(axes, str) or len(axes) != 2):
            raise InputError("A map has two measures, such as width and height. Give two.")
        spans = [range_in(axis.rpartition("=")[2]) for axis in axes]
        formulas = [axis.rpartition("=")[0] if span else axis for axis, span in zip(axes, spans, strict=True)]
        return cls(
            score=None if text is None else MetricFormula.of(text, setup.known_names),
            sign=1 if minimise is None else -1,
            axes=tuple(MetricFormula.of(formula, setup.known_names) for formula in formulas),
            ends=tuple(span and (float(span.low), float(span.high)) for span in spans),
            cells=options.cells,
        )

    @property
    def needs(self) -> list[str]:
        return [name for metric in (self.score, *self.axes) if metric for name in metric.needs]

    def plan(self) -> dict[str, Any]:
        return {
            "score": self.score and [self.score.text, self.sign],
            "map": self.axes and [[axis.text for axis in self.axes], self.ends, self.cells],
        }

    def evaluate(self, runs: Sequence[RunRecord]) -> tuple[float | None, list[float]]:
        """The score and the position on the map, as means over the seeds."""
        means = []
        for metric in (self.score, *self.axes):
            values = [None if run.error else metric.value(run.measures) if metric else 0 for run in runs]
            if None in values:
                return None, []
            means.append(fmean(value for value in values if value is not None))
        return self.sign * means[0], means[1:]

    def search(self, genes: int, batch: int, seed: int) -> "Search":
        with Uninterrupted():
            from sgsandbox.kernels.cache import share_writable_root

            share_writable_root()
            from sgsandbox.explore.search import CmaSearch, MapElitesSearch  # pyribs takes seconds to load

        if self.axes:
            return MapElitesSearch(genes=genes, batch=batch, seed=seed, cells=self.cells, fixed=self.ends)
        return CmaSearch(genes=genes, batch=batch, seed=seed)


@with_keywords(EvolveOptions)
def evolve(
    grammar: Grammar,
    vary: Mapping[str, Varied | None] | None = None,
    *,
    out: str | os.PathLike[str],
    progress: Progress = unreported,
    **keywords: Any,
) -> list[ResultRow]:
    """Resumes from what the folder `out` has. Returns the rows of the best, or of each cell's best, the best first."""
    options = EvolveOptions.from_keywords("evolve", keywords)
    seeds, runs, batch = options.seeds, options.runs, options.batch
    check_paths(vary or {}, options.steps, options.average)
    setup = ExperimentSetup.of(grammar, out, (), options)
    objective, genes = _Objective.of(options, setup), genes_for(setup.grammar, vary or {})
    setup.check_paths({gene.path: gene.choices or [gene.value(0)] for gene in genes})
    if not seeds <= runs <= MOST_RUNS:
        raise InputError(f"A search cannot have {runs:,} runs. Use a number from {seeds:,} to {MOST_RUNS:,}.")
    setup.check_values(_values(genes, genome) for genome in np.random.default_rng(0).random((_TRIALS, len(genes))))
    started = sum(entry.copies for entry in setup.grammar.start)
    run_limits = RunLimits(agents=_AGENTS + 10 * started, blocks=_BLOCKS + 10 * started)
    setup = replace(setup.needing(objective.needs), paths=tuple(gene.path for gene in genes), run_limits=run_limits)
    plan = {"command": "evolve", "vary": genes, "batch": batch, **objective.plan()}
    with open_experiment(setup, plan, out, options, score=objective.score) as experiment:
        evolution = _Evolution(experiment, objective, genes, objective.search(len(genes), batch, grammar.seed))
        try:
            evolution.run_until(runs // seeds, progress)
            chosen = evolution.chosen()
            for done, _ in enumerate(experiment.complete(chosen, with_picture=options.pictures), 1):
                progress(f"picture {done:,} of {len(chosen):,}", done / len(chosen))
        finally:
            run_grid = evolution.run_grid()
            write_page(experiment.folder, run_grid)
        if not chosen:
            reason = next((run.error for run in experiment.folder.runs.values() if run.error), "")
            early = ", as when a run ends before the steps of the average" * bool(setup.average)
            reason = reason or f"A formula divides by zero, or a measure has no value{early}."
            raise InputError(f"No run has a score. {reason}")
        if options.pictures:
            write_sheets(experiment.folder, run_grid, "map" if objective.axes else "contact-sheet")
        return [experiment.row(run) for run in chosen]


def _values(genes: Sequence[Gene], genome: Floats) -> dict[str, Plain]:
    return {gene.path: gene.value(part) for gene, part in zip(genes, genome.tolist(), strict=True)}


class _Evolution:
    """The search is the same each time, so it resumes by replaying the stored runs."""

    def __init__(self, experiment: Experiment, objective: _Objective, genes: Sequence[Gene], search: "Search") -> None:
        self._experiment, self._objective, self._genes, self._search = experiment, objective, genes, search
        self._seeds = experiment.setup.seeds

    def run_until(self, candidates: int, progress: Progress) -> None:
        with Uninterrupted():
            from sgsandbox.explore.search import Candidate

        tried, total, done = self._search.tried, candidates * len(self._seeds), 0
        while len(tried) < candidates:
            genomes = self._search.ask()[: candidates - len(tried)]
            runs = [
                RunRecord(number=number, values=_values(self._genes, genome), seed=seed)
                for index, genome in enumerate(genomes, len(tried))
                for number, seed in zip(self._numbers(index), self._seeds, strict=True)
            ]
            for _ in self._experiment.complete(runs, with_picture=False):
                done += 1
                progress(f"run {done:,} of {total:,}", done / total)
            for genome in genomes:
                tried.append(Candidate(genome, *self._objective.evaluate(self._runs(len(tried)))))

    def chosen(self) -> list[RunRecord]:
        return [self._runs(index)[0] for index in self._best_indices()]

    def run_grid(self) -> RunGrid:
        objective, title = self._objective, self._experiment.setup.grammar.title
        toward = (
            f" for the {'most' if objective.sign > 0 else 'least'} {objective.score.text}" if objective.score else ""
        )
        among = (
            f"{len(self._search.tried) * len(self._seeds):,} runs{toward}{averaging(self._experiment.setup.average)}"
        )
        search, elites = self._search, self._search.elites()
        if not elites:
            return RunGrid(title, f"The best of {among}.", _COLUMNS, [*map(self._tile, self._best_indices())])
        across, up = (
            Axis(axis.text, np.linspace(low, high, objective.cells + 1).tolist())
            for axis, (low, high) in zip(objective.axes, search.ends(), strict=True)
        )
        cells = [(x, y) for y in reversed(range(objective.cells)) for x in range(objective.cells)]
        tiles = [self._tile(elites[cell]) if cell in elites else None for cell in cells]
        subtitle = f"{len(elites)} of {len(cells)} cells filled in {among}."
        return RunGrid(title, subtitle, objective.cells, tiles, (across, Axis(up.name, up.edges[::-1])))

    def _best_indices(self) -> list[int]:
        ranking = self._search.ranking()
        if elites := set(self._search.elites().values()):
            return [index for index in ranking if index in elites]
        different = {repr(self._runs(index)[0].values): index for index in reversed(ranking)}
        return [index for index in ranking if different[repr(self._runs(index)[0].values)] == index][:_SHOWN]

    def _numbers(self, index: int) -> range:
        return range(index * len(self._seeds) + 1, (index + 1) * len(self._seeds) + 1)

    def _runs(self, index: int) -> list[RunRecord]:
        return [self._experiment.folder.runs[number] for number in self._numbers(index)]

    def _tile(self, index: int) -> Thumbnail:
        run, score = self._runs(index)[0], self._search.tried[index].score
        scored = (
            f" · score {format_number(self._objective.sign * score)}"
            if self._objective.score and score is not None
            else ""
        )
        return Thumbnail(run, f"Run {run.number}{scored}", () if self._objective.axes else value_lines(run))
