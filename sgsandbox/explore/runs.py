"""One run, as a worker does it. A job holds all that it needs, so a worker reads and writes no file."""

import math
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sgsandbox.errors import InputError, SetupError, WorldWarning
from sgsandbox.explore import metric_formulas
from sgsandbox.explore.measuring import Meter, StopCondition
from sgsandbox.explore.tally import Tally
from sgsandbox.grammar import limits
from sgsandbox.grammar.edit.standalone import standalone
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.source import Source
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.world import World, logged_of
from sgsandbox.world.export_source import export_source

PICTURE_SIZE = (400, 300)
NEVER_AVERAGED = ("step", "dropped")  # they tell where a run ended, and whether it met a limit


class RunLimits(NamedTuple):
    """Above this, a run counts as a runaway and is cut short."""

    agents: int
    blocks: int
    seconds: float = math.inf


@dataclass(frozen=True, kw_only=True)
class Job:
    source: Source
    seed: int
    until: StopCondition | None = None
    run_limits: RunLimits | None = None
    meter: Meter | None = None  # with None, nothing is measured
    average: range | None = None  # of steps
    with_picture: bool = False
    is_close_up: bool = False  # the picture frames what grew, whatever the grammar's camera says


@dataclass(kw_only=True)
class Outcome:
    measures: dict[str, float] = field(default_factory=dict)
    error: str = ""
    source: Source | None = None  # of a grammar that grows this very world
    picture: bytes | None = None  # a PNG


def check_worker(engine: int, pictures: bool) -> None:
    if engine != limits.ENGINE:
        raise SetupError(f"A worker has engine version {limits.ENGINE}, not {engine}. Install one sgsandbox on all.")
    if pictures:
        try:
            with Uninterrupted():
                from sgsandbox.render.device import offscreen_device

            with offscreen_device():
                pass
        except (ImportError, SetupError) as error:
            raise SetupError(f"{error}\nTo go without pictures, add --no-pictures.") from error


def run_job(job: Job) -> Outcome:
    """What goes wrong with this run is its error. What is wrong with the worker is raised."""
    outcome = Outcome()
    try:
        if job.meter and job.average:
            return _averaged(job, job.meter, job.average)
        world, cut_short = grown(job)
        outcome = outcome_of(world, job, cut_short)
        if job.meter:
            outcome.measures.update(job.meter.values(world))  # one that fails leaves those before it
    except SetupError:
        raise
    except (Exception, SystemExit) as error:  # noqa: BLE001 (a user's measure may raise anything)
        outcome.error = described(error)
    return outcome


def _averaged(job: Job, meter: Meter, steps: range) -> Outcome:
    """Each mean is over those of the steps that the run reaches and at which the measure has a value."""
    tallies: dict[str, Tally] = defaultdict(Tally)

    def sample(world: World) -> None:
        if world.step_count in steps:
            for name, value in meter.values(world):
                tallies[name].add(value)

    world, cut_short = grown(job, sample)
    outcome = outcome_of(world, job, cut_short)
    means = {name: mean for name, tally in tallies.items() if (mean := tally.mean) is not None}
    outcome.measures = means | metric_formulas.read(world, NEVER_AVERAGED)
    return outcome


def described(error: BaseException) -> str:
    return " ".join((str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}").split())[:500]


def grown(job: Job, watch: Callable[[World], None] = lambda world: None) -> tuple[World, str]:
    """With why it was cut short, if it was. `watch` is called at the start and after each step."""
    # The measure `dropped` tells of a limit, and nobody reads a worker's output.
    warnings.simplefilter("ignore", WorldWarning)
    world, began = World(from_source(job.source), job.seed), math.inf
    last = max(world.grammar.steps, job.average[-1] if job.average else 0)
    watch(world)
    while world.step_count < last and not (job.until and job.until.holds(world)):
        world.step()
        began = min(began, time.monotonic())  # the first step may compile the engine
        watch(world)
        if job.run_limits:
            spent = {**world.metrics("agents", "blocks"), "seconds": time.monotonic() - began}
            for name in (name for name, most in job.run_limits._asdict().items() if spent[name] > most):
                return world, f"Cut short at step {world.step_count:,}: over {getattr(job.run_limits, name):,} {name}."
    return world, ""


def outcome_of(world: World, job: Job, error: str) -> Outcome:
    grammar = standalone(world.grammar, {("seed",): job.seed, ("steps",): world.step_count})
    outcome = Outcome(error=error, source=grammar.source)
    if job.with_picture:
        with Uninterrupted():
            from sgsandbox.explore.close_up import closely_framed
            from sgsandbox.export.image.picture import png_bytes
            from sgsandbox.export.options import ExportOptions

        shown = export_source(logged_of(world))
        shown = closely_framed(shown, PICTURE_SIZE) if job.is_close_up else shown
        outcome.picture = png_bytes(shown, ExportOptions(size=PICTURE_SIZE))
    return outcome
