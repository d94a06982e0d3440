"""Growing a world until a condition holds, and writing down what happens on the way."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.explore.measuring import MeasureChoice
from sgsandbox.explore.options import Measures
from sgsandbox.explore.tables import CsvValue, writing_table
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.world import World

_REPORT_EVERY = 0.05  # seconds; a report takes as long as a small world's step
_OF_AN_AGENT = ("step", "id", "template", "x", "y", "z", "velocity_x", "velocity_y", "velocity_z")


def record(
    world: World,
    steps: int,
    *,
    until: str | None = None,
    table: str | os.PathLike[str] | None = None,
    measures: Measures = (),
    trajectories: str | os.PathLike[str] | None = None,
    every: int = 1,
    progress: Progress = unreported,
) -> bool:
    """Takes up to `steps` steps, and returns whether the formula `until` came true.

    `table` gets the `measures`, given as to `sweep`, and `trajectories` each agent: at the first step, at each multiple
    of `every`, and at the last. If one file cannot be written, the run and the other are finished first.
    """
    is_met, failures = run_and_record(world, steps, until, table, measures, trajectories, every, progress)
    for error in failures.values():
        raise error
    return is_met


class _RecordingTable:
    """A table that notes a failure to write it, and then takes no more rows."""

    def __init__(self, path: Path, header: Iterable[str], rows: Callable[[], Iterable[Iterable[CsvValue]]]) -> None:
        self.path, self._header, self._rows = path, header, rows
        self.failure: OSError | None = None
        self._file = ExitStack()

    def __enter__(self) -> "_RecordingTable":
        with self._noting_failure():
            self._add = self._file.enter_context(writing_table(self.path, self._header))
        return self

    def __exit__(self, *failure: Any) -> None:
        with self._noting_failure():
            self._file.__exit__(*failure)

    def add_step(self) -> None:
        if not self.failure:
            rows = self._rows()  # an OSError from a user's measure is no failure of this file
            try:
                self._add(rows)
            except OSError as error:
                self.failure = error
                self.__exit__(type(error), error, error.__traceback__)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error


def run_and_record(
    world: World,
    steps: int,
    until: str | None,
    table: str | os.PathLike[str] | None,
    measures: Measures,
    trajectories: str | os.PathLike[str] | None,
    every: int,
    progress: Progress,
) -> tuple[bool, dict[Path, OSError]]:
    """As `record`, but it returns the files that could not be written too."""
    choice = MeasureChoice.of(measures, world.grammar)
    goal = None if until is None else choice.stop_condition(until, world.grammar)
    _check(steps, table, choice.asked.keys() - (goal.meter.own if goal else ()), trajectories, every)
    names, meter = choice.names(world.grammar), choice.meter(world.grammar)
    first, last, report_due = world.step_count, world.step_count + steps, 0.0
    records = []
    if table:
        records.append(_RecordingTable(Path(table), names, lambda: [map(dict(meter.values(world)).get, names)]))
    if trajectories:
        records.append(_RecordingTable(Path(trajectories), _OF_AN_AGENT, lambda: _agents(world)))
    with ExitStack() as files:
        for each in records:
            files.enter_context(each)
        while True:
            step, is_met = world.step_count, goal is not None and goal.holds(world)
            if is_met or step in (first, last) or step % every == 0:
                for each in records:
                    each.add_step()
            if is_met or step == last:
                break
            world.step()
            if time.monotonic() >= report_due:
                progress(f"step {step + 1:,} of {last:,}, {world.count():,} things", (step + 1 - first) / steps)
                report_due = time.monotonic() + _REPORT_EVERY
    return is_met, {each.path: each.failure for each in records if each.failure}


def _check(
    steps: int,
    table: str | os.PathLike[str] | None,
    only_for_the_table: Collection[str],
    trajectories: str | os.PathLike[str] | None,
    every: int,
) -> None:
    if steps < 0 or steps % 1:
        raise InputError(f"Cannot take {steps} steps. Give a whole number from 0 up.")
    if every < 1:
        raise InputError(f"Cannot record every {every} steps. Give a whole number from 1 up.")
    if only_for_the_table and not table:
        raise InputError("There is no file to record these measures in. Name one.")
    paths = [Path(path) for path in (table, trajectories) if path]
    if every > 1 and not paths:
        raise InputError(f"There is no file to record every {every} steps in. Name one.")
    for path in (path for path in paths if path.suffix.lower() != ".csv"):
        raise InputError(f"Cannot record to {path}: a record is a table. End its name in .csv.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"{paths[0]} cannot hold both the measures and the trajectories. Name two files.")


def _agents(world: World) -> Sequence[Sequence[CsvValue]]:
    step, rows = world.step_count, []
    for name in (name for name, template in world.grammar.templates.items() if template.is_agent):
        things = world.things(name)
        motions = np.hstack([things.position, things.velocity]).tolist()
        rows += [(step, number, name, *motion) for number, motion in zip(things.id.tolist(), motions, strict=True)]
    return sorted(rows)
