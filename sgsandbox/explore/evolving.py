"""A search without a person: toward a score, or for a map of different shapes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.explore.exhibit import Axis, Exhibit, Tile, figure, value_lines
from sgsandbox.explore.folder import Run
from sgsandbox.explore.gauges import Gauge
from sgsandbox.explore.genes import Gene, genes_for
from sgsandbox.explore.page import write_page
from sgsandbox.explore.runs import Ceiling, Measures
from sgsandbox.explore.sheet import write_sheets
from sgsandbox.explore.study import Row, Setup, Study, studying
from sgsandbox.explore.variations import MOST_RUNS, Varied, check_paths, range_in
from sgsandbox.export.subject import Progress, unreported
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.nodes import Plain

if TYPE_CHECKING:
    from sgsandbox.explore.search import Ends, Search

_SHOWN, _COLUMNS = 12, 4  # of the best
_TRIALS = 60
_CELLS = range(2, 21)
_LEAST_BATCH = 4
_AGENTS, _BLOCKS = 20_000, 500_000  # more than a run starts with, above which it is a runaway


@dataclass(frozen=True, kw_only=True)
class _Aim:
    score: Gauge | None
    sign: int
    axes: tuple[Gauge, ...]
    ends: "tuple[Ends | None, ...]"
    cells: int

    @classmethod
    def of(cls, maximise: str | None, minimise: str | None, axes: Sequence[str], cells: int, setup: Setup) -> "_Aim":
        if maximise is not None and minimise is not None:
            raise InputError("A search has one score. Maximise one formula, such as height / blocks.")
        text = minimise if maximise is None else maximise
        if text is None and not axes:
            raise InputError("A search needs an aim. Give a formula to maximise or minimise, or two measures to map.")
        if axes and (isinstance(axes, str) or len(axes) != 2):
            raise InputError("A map has two measures, such as width and height. Give two.")
        if cells not in _CELLS:
            raise InputError(f"A map cannot be {cells} cells wide. Use a number from {_CELLS[0]} to {_CELLS[-1]}.")
        spans = [range_in(axis.rpartition("=")[2]) for axis in axes]
        formulas = [axis.rpartition("=")[0] if span else axis for axis, span in zip(axes, spans, strict=True)]
        return cls(
            score=None if text is None else Gauge.of(text, setup.names),
            sign=1 if minimise is None else -1,
            axes=tuple(Gauge.of(formula, setup.names) for formula in formulas),
            ends=tuple(span and (float(span.low), float(span.high)) for span in spans),
            cells=cells,
        )

    def plan(self) -> dict[str, Any]:
        return {
            "score": self.score and [self.score.text, self.sign],
            "map": self.axes and [[axis.text for axis in self.axes], self.ends, self.cells],
        }

    def judge(self, runs: Sequence[Run]) -> tuple[float | None, list[float]]:
        """The score and the spot on the map, as means over the seeds."""
        means = []
        for gauge in (self.score, *self.axes):
            values = [None if run.error else gauge.value(run.measures) if gauge else 0 for run in runs]
            if None in values:
                return None, []
            means.append(fmean(value for value in values if value is not None))
        return self.sign * means[0], means[1:]

    def search(self, genes: int, batch: int, seed: int) -> "Search":
        from sgsandbox.explore.search import Climb, Spread  # pyribs takes seconds to load

        if self.axes:
            return Spread(genes=genes, batch=batch, seed=seed, cells=self.cells, fixed=self.ends)
        return Climb(genes=genes, batch=batch, seed=seed)


def evolve(
    grammar: Grammar,
    vary: Mapping[str, Varied | None] | None = None,
    *,
    out: str | os.PathLike[str],
    maximise: str | None = None,
    minimise: str | None = None,
    map: Sequence[str] = (),
    cells: int = 8,
    runs: int = 240,
    batch: int = 8,
    seeds: int = 1,
    steps: int | None = None,
    until: str | None = None,
    measures: Measures | None = None,
    pictures: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unreported,
) -> list[Row]:
    """Goes on from what the folder `out` has. Returns the rows of the best, or of each cell's best, the best first."""
    check_paths(vary or {}, steps)
    setup = Setup.of(grammar, out, (), seeds, steps, until, measures or {})
    aim, genes = _Aim.of(maximise, minimise, map, cells, setup), genes_for(setup.grammar, vary or {})
    setup.check_paths({gene.path: gene.choices or [gene.value(0)] for gene in genes})
    if not seeds <= runs <= MOST_RUNS:
        raise InputError(f"A search cannot have {runs:,} runs. Use a number from {seeds:,} to {MOST_RUNS:,}.")
    if not _LEAST_BATCH <= batch <= MOST_RUNS:
        raise InputError(f"A batch cannot have {batch:,} candidates. Use from {_LEAST_BATCH} to {MOST_RUNS:,}.")
    setup.check_values(_values(genes, genome) for genome in np.random.default_rng(0).random((_TRIALS, len(genes))))
    started = sum(entry.copies for entry in setup.grammar.start)
    ceiling = Ceiling(agents=_AGENTS + 10 * started, blocks=_BLOCKS + 10 * started)
    setup = replace(setup, paths=tuple(gene.path for gene in genes), ceiling=ceiling)
    plan = {"command": "evolve", "vary": genes, "batch": batch, **aim.plan()}
    with studying(setup, plan, out, pictures=pictures, workers=workers, scheduler=scheduler, score=aim.score) as study:
        evolution = _Evolution(study, aim, genes, aim.search(len(genes), batch, grammar.seed))
        try:
            evolution.go_to(runs // seeds, progress)
            chosen = evolution.chosen()
            for done, _ in enumerate(study.complete(chosen, pictured=pictures), 1):
                progress(f"picture {done:,} of {len(chosen):,}", done / len(chosen))
        finally:
            exhibit = evolution.exhibit()
            write_page(study.folder, exhibit)
        if not chosen:
            reason = next((run.error for run in study.folder.runs.values() if run.error), "")
            raise InputError(f"No run has a score. {reason or 'A formula divides by zero, or a measure has no value.'}")
        if pictures:
            write_sheets(study.folder, exhibit, "map" if aim.axes else "contact-sheet")
        return [study.row(run) for run in chosen]


def _values(genes: Sequence[Gene], genome: Floats) -> dict[str, Plain]:
    return {gene.path: gene.value(part) for gene, part in zip(genes, genome.tolist(), strict=True)}


class _Evolution:
    """The search is the same each time, so it goes on by going through the stored runs again."""

    def __init__(self, study: Study, aim: _Aim, genes: Sequence[Gene], search: "Search") -> None:
        self._study, self._aim, self._genes, self._search = study, aim, genes, search
        self._seeds = study.setup.seeds

    def go_to(self, candidates: int, progress: Progress) -> None:
        from sgsandbox.explore.search import Candidate

        tried, total, done = self._search.tried, candidates * len(self._seeds), 0
        while len(tried) < candidates:
            genomes = self._search.ask()[: candidates - len(tried)]
            runs = [
                Run(number=number, values=_values(self._genes, genome), seed=seed)
                for place, genome in enumerate(genomes, len(tried))
                for number, seed in zip(self._numbers(place), self._seeds, strict=True)
            ]
            for _ in self._study.complete(runs, pictured=False):
                done += 1
                progress(f"run {done:,} of {total:,}", done / total)
            for genome in genomes:
                tried.append(Candidate(genome, *self._aim.judge(self._runs(len(tried)))))

    def chosen(self) -> list[Run]:
        return [self._runs(place)[0] for place in self._best_places()]

    def exhibit(self) -> Exhibit:
        aim, title = self._aim, self._study.setup.grammar.title
        toward = f" for the {'most' if aim.sign > 0 else 'least'} {aim.score.text}" if aim.score else ""
        among = f"{len(self._search.tried) * len(self._seeds):,} runs{toward}"
        search, elites = self._search, self._search.elites()
        if not elites:
            return Exhibit(title, f"The best of {among}.", _COLUMNS, [*map(self._tile, self._best_places())])
        across, up = (
            Axis(axis.text, np.linspace(low, high, aim.cells + 1).tolist())
            for axis, (low, high) in zip(aim.axes, search.ends(), strict=True)
        )
        cells = [(x, y) for y in reversed(range(aim.cells)) for x in range(aim.cells)]
        tiles = [self._tile(elites[cell]) if cell in elites else None for cell in cells]
        subtitle = f"{len(elites)} of {len(cells)} cells filled in {among}."
        return Exhibit(title, subtitle, aim.cells, tiles, (across, Axis(up.name, up.edges[::-1])))

    def _best_places(self) -> list[int]:
        ranking = self._search.ranking()
        if elites := set(self._search.elites().values()):
            return [place for place in ranking if place in elites]
        different = {repr(self._runs(place)[0].values): place for place in reversed(ranking)}
        return [place for place in ranking if different[repr(self._runs(place)[0].values)] == place][:_SHOWN]

    def _numbers(self, place: int) -> range:
        return range(place * len(self._seeds) + 1, (place + 1) * len(self._seeds) + 1)

    def _runs(self, place: int) -> list[Run]:
        return [self._study.folder.runs[number] for number in self._numbers(place)]

    def _tile(self, place: int) -> Tile:
        run, score = self._runs(place)[0], self._search.tried[place].score
        scored = f" · score {figure(self._aim.sign * score)}" if self._aim.score and score is not None else ""
        return Tile(run, f"Run {run.number}{scored}", () if self._aim.axes else value_lines(run))
