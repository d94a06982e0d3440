"""What sweeps and searches share: doing the runs that a folder lacks, and their tables."""

import hashlib
import os
import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from numbers import Integral
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from sgsandbox.engine.compile.compiler import compile_grammar
from sgsandbox.engine.needed_kernels import wait_for_kernels
from sgsandbox.errors import InputError, warn_at_caller
from sgsandbox.explore.cluster import ClusterWorkers
from sgsandbox.explore.folder import Folder, RunRecord, folder_for
from sgsandbox.explore.local_workers import LocalWorkers, cores
from sgsandbox.explore.measuring import MeasureChoice, StopCondition
from sgsandbox.explore.metric_formulas import MetricFormula
from sgsandbox.explore.options import OwnMeasure, RunOptions
from sgsandbox.explore.overlaps import refuse_overlaps
from sgsandbox.explore.runs import NEVER_AVERAGED, Job, Outcome, RunLimits, check_worker, described, run_job
from sgsandbox.explore.summary import Summary, summary_bytes
from sgsandbox.explore.tables import CsvValue, table_bytes
from sgsandbox.explore.variations import MOST_RUNS
from sgsandbox.explore.workers import WorkerLost, Workers, as_finished
from sgsandbox.grammar import limits
from sgsandbox.grammar.edit import writing
from sgsandbox.grammar.loading import Grammar, from_source, on_engine_of
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.grammar.parse.source import ENGINE_PATH, engine_of_folder
from sgsandbox.grammar.problems import GrammarError, quote
from sgsandbox.storage.history_codec import source_from_json, source_to_json

ResultRow = dict[str, CsvValue]
_OWN_COLUMNS = ("run", "seed", "score", "grammar", "picture", "error")
_MOST_WORKERS = 1024
_TABLE_SHARE = 50  # the table is kept up to date in at most one part in so many of the time


@dataclass(frozen=True, kw_only=True)
class ExperimentSetup:
    """What all the runs have in common."""

    grammar: Grammar
    paths: tuple[str, ...]  # that are varied
    seeds: range
    until: StopCondition | None
    measures: MeasureChoice
    average: range | None  # of steps
    is_resuming: bool  # its folder has a plan already
    run_limits: RunLimits | None = None

    @classmethod
    def of(
        cls,
        grammar: Grammar,
        out: str | os.PathLike[str],
        paths: Iterable[str],
        options: RunOptions,
    ) -> "ExperimentSetup":
        seeds, steps, until, average = options.seeds, options.steps, options.until, options.average
        if not isinstance(grammar, Grammar):
            raise TypeError("This takes a Grammar. Get one from sgsandbox.load or sgsandbox.loads.")
        if not isinstance(seeds, Integral):
            raise InputError("Give the number of seeds, such as 3. They count up from the grammar's seed.")
        if not 1 <= seeds <= min(MOST_RUNS, limits.SEED - grammar.seed + 1):
            raise InputError(f"There cannot be {seeds:,} seeds. Use a number from 1 to {MOST_RUNS:,}.")
        grammar = on_engine_of(Path(out), grammar)
        grammar = grammar if steps is None else grammar.with_overrides({"steps": steps})
        if average and steps is not None and grammar.steps < average[-1]:
            raise InputError(
                f"The average goes up to step {average[-1]:,}, but the runs end at step {grammar.steps:,}. "
                "Raise the steps or leave them out, or average over earlier ones."
            )
        measures = replace(MeasureChoice.of(options.measures, grammar, _OWN_COLUMNS), needed=NEVER_AVERAGED)
        _check_can_be_sent(measures.own)
        return cls(
            # Without the name of its folder, so that an error reads the same wherever the work is begun.
            grammar=from_source(source_from_json(source_to_json(grammar.source))),
            paths=tuple(paths),
            seeds=range(grammar.seed, grammar.seed + seeds),
            until=None if until is None else measures.stop_condition(until, grammar),
            measures=measures,
            average=average,
            is_resuming=engine_of_folder(Path(out)) is not None,
        )

    @property
    def names(self) -> tuple[str, ...]:
        """Of the measures that are taken."""
        return self.measures.names(self.grammar)

    @property
    def known_names(self) -> tuple[str, ...]:
        """Of those that a score may ask for."""
        return self.measures.known_names(self.grammar)

    def needing(self, names: Iterable[str]) -> "ExperimentSetup":
        """For a search. All the usual measures at every step would take far longer than its runs."""
        needed, with_usual = (*self.measures.needed, *names), self.measures.with_usual and not self.average
        return replace(self, measures=replace(self.measures, needed=needed, with_usual=with_usual))

    def check_paths(self, axes: Mapping[str, Sequence[Plain]]) -> None:
        if not self.is_resuming:  # release 1 took any, and its folders must resume
            refuse_overlaps(self.grammar, axes)

    def check_values(self, trials: Iterable[Mapping[str, Plain]]) -> None:
        """What no trial can take, such as a wrong path, is an error. What only some cannot take is a warning."""
        first, does_any_work = None, False
        for values in trials:
            try:
                self.grammar.with_overrides(values)
                does_any_work = True
            except GrammarError as error:
                first = first or error
        if first and not does_any_work:
            raise first
        if first:
            warn_at_caller(f"Some runs will fail. {described(first)}")

    def plan(self) -> dict[str, Any]:
        plan: dict[str, Any] = {
            "engine": self.grammar.engine,
            "grammar": source_to_json(self.grammar.source) | {"overrides": self._overrides()},
            "steps": self.grammar.steps,
            "seeds": [self.seeds[0], self.seeds[-1]],
            "until": self.until and self.until.formula.text,
            "measures": {name: measure and _digest_of(measure) for name, measure in self.measures.asked.items()},
        }
        if self.average:
            plan["average"] = [self.average[0], self.average[-1], self.average.step]
        return plan

    def _overrides(self) -> list[tuple[str, Plain]]:
        apart = ("steps", "seed", ENGINE_PATH, *["engine"] * ("engine" not in self.grammar.parameters))
        return [(path, value) for path, value in self.grammar.source.overrides if path not in apart]


def _check_can_be_sent(own: Mapping[str, OwnMeasure]) -> None:
    for name, measure in own.items():
        try:
            cloudpickle.dumps(measure)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"The measure {quote(name)} cannot be sent to a worker: {error}.") from error


def _digest_of(measure: Callable[..., object]) -> str:
    """Changes with a function's own code, but not with its place in a file."""

    def parts(value: object) -> object:
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, [parts(constant) for constant in value.co_consts]
        return sorted(map(repr, value)) if isinstance(value, frozenset) else value

    code = getattr(measure, "__code__", type(measure).__qualname__)
    return hashlib.sha256(repr(parts(code)).encode()).hexdigest()[:16]


def shown(value: Plain) -> str:
    return value if isinstance(value, str) else writing.inline(value)


def _cell(value: Plain) -> CsvValue:
    """A number stays one, so that a spreadsheet does not take -1 for a formula or for text."""
    text = shown(value)
    for kind in (int, float):
        try:
            return kind(text) if text.strip("+-.0123456789eE") == "" and abs(float(text)) < 1e300 else text
        except ValueError:
            continue
    return text


class Experiment:
    def __init__(self, setup: ExperimentSetup, folder: Folder, workers: Workers, score: MetricFormula | None) -> None:
        self.setup, self.folder = setup, folder
        self._workers, self._score = workers, score
        self._table_due = 0.0
        self._names = setup.names
        self._varied = [self._column(path) for path in setup.paths]
        self._measured = ["score", *self._names] if score else list(self._names)

    def complete(self, runs: Iterable[RunRecord], *, with_picture: bool) -> Iterator[RunRecord]:
        """Stores what the folder lacks of these runs, and yields each when it has all of it, in any order."""
        missing = []
        for run in runs:
            stored = self.folder.runs.get(run.number)
            if stored and (stored.error or not with_picture or self.folder.link(run.number, ".png")):
                yield stored
            else:
                missing.append(stored or run)
        for run, outcome in self._outcomes(missing, with_picture):
            self.folder.store(replace(run, measures=outcome.measures, error=outcome.error), outcome)
            if (began := time.monotonic()) >= self._table_due:
                self.write_table(is_final=False)
                self._table_due = began + _TABLE_SHARE * (time.monotonic() - began)
            yield self.folder.runs[run.number]

    def rows(self) -> list[ResultRow]:
        return [self.row(run) for _, run in sorted(self.folder.runs.items())]

    def row(self, run: RunRecord) -> ResultRow:
        return {
            "run": run.number,
            **{self._column(path): _cell(run.values.get(path, "")) for path in self.setup.paths},
            "seed": run.seed,
            **({"score": None if run.error else self._score.value(run.measures)} if self._score else {}),
            **{name: run.measures.get(name) for name in self._names},
            "grammar": self.folder.link(run.number, ".yaml"),
            "picture": self.folder.link(run.number, ".png"),
            "error": run.error,
        }

    def write_table(self, *, is_final: bool = True) -> None:
        table = table_bytes(self.row(RunRecord(number=0, values={}, seed=0)), (row.values() for row in self.rows()))
        self.folder.write_summary("results.csv", table, is_final=is_final)

    def summaries(self) -> list[Summary]:
        """One for each choice of values that has a run. A choice's seeds have consecutive numbers."""
        runs = (run for _, run in sorted(self.folder.runs.items()))
        choices = groupby(runs, lambda run: (run.number - 1) // len(self.setup.seeds))
        return [Summary.of([*map(self.row, alike)], self._varied, self._measured) for _, alike in choices]

    def write_summary_table(self) -> None:
        self.folder.write_summary("summary.csv", summary_bytes(self.summaries(), self._varied, self._measured))

    def _column(self, path: str) -> str:
        return f"parameters.{path}" if path in (*self._names, *_OWN_COLUMNS) else path

    def _outcomes(self, runs: list[RunRecord], with_picture: bool) -> Iterator[tuple[RunRecord, Outcome]]:
        refused: list[tuple[RunRecord, Outcome]] = []

        def jobs() -> Iterator[tuple[RunRecord, Job]]:
            for run in runs:
                try:
                    yield run, self._job(run, with_picture)
                except GrammarError as error:
                    refused.append((run, Outcome(error=described(error))))

        for run, future in as_finished(self._workers, run_job, jobs()):
            try:
                outcome = future.result()
            except WorkerLost as error:
                outcome = Outcome(error=f"The run failed: {error}")
            yield run, outcome
        yield from refused

    def _job(self, run: RunRecord, with_picture: bool) -> Job:
        """The values are put in here, since one may name a file that only this computer has."""
        setup = self.setup
        grammar = setup.grammar.with_overrides(run.values)
        return Job(
            source=grammar.source,
            seed=run.seed,
            until=setup.until,
            run_limits=setup.run_limits,
            meter=None if run.number in self.folder.runs else setup.measures.meter(grammar),
            average=setup.average,
            with_picture=with_picture,
        )


def workers_for(count: int | None, scheduler: str | None) -> Workers:
    if scheduler is not None and count is not None:
        raise InputError("A cluster has its own workers. Give a number of workers or a scheduler, not both.")
    if scheduler is not None:
        return ClusterWorkers(scheduler)
    if count is not None and not 1 <= count <= _MOST_WORKERS:
        raise InputError(f"There cannot be {count} workers. This computer has room for 1 to {cores()}.")
    return LocalWorkers(count or cores())


@contextmanager
def open_experiment(
    setup: ExperimentSetup,
    plan: dict[str, Any],
    out: str | os.PathLike[str],
    options: RunOptions,
    *,
    score: MetricFormula | None = None,
) -> Iterator[Experiment]:
    """The folder is touched only once the workers are known to work. However this ends, its tables are current."""
    with closing(workers_for(options.workers, options.scheduler)) as pool:
        pool.check(check_worker, limits.ENGINE, options.pictures)
        if not options.scheduler:  # or each worker would compile the same
            wait_for_kernels(compile_grammar(setup.grammar))
        with folder_for(Path(out), plan | setup.plan()) as folder:
            experiment = Experiment(setup, folder, pool, score)
            try:
                yield experiment
            finally:
                pool.close()
                experiment.write_table()
                experiment.write_summary_table()
