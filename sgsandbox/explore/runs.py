"""One run, as a worker does it. A job holds all that it needs, so a worker reads and writes no file."""

import math
import time
import warnings
from dataclasses import dataclass, field
from typing import NamedTuple

from sgsandbox.errors import InputError, SetupError, WorldWarning
from sgsandbox.explore import metric_formulas
from sgsandbox.explore.metric_formulas import MetricFormula
from sgsandbox.explore.options import Measures
from sgsandbox.explore.texts import standalone
from sgsandbox.grammar import limits
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.source import Source
from sgsandbox.world import World, logged_of
from sgsandbox.world.export_source import export_source

PICTURE_SIZE = (400, 300)


class RunLimits(NamedTuple):
    """Above this, a run counts as a runaway and is cut short."""

    agents: int
    blocks: int
    seconds: float = math.inf


@dataclass(frozen=True, kw_only=True)
class Job:
    source: Source
    seed: int
    until: MetricFormula | None = None
    run_limits: RunLimits | None = None
    measures: Measures | None = None  # the user's own, besides those built in; with None, nothing is measured
    with_picture: bool = False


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
            from sgsandbox.render.device import offscreen_device

            with offscreen_device():
                pass
        except (ImportError, SetupError) as error:
            raise SetupError(f"{error}\nTo go without pictures, add --no-pictures.") from error


def run_job(job: Job) -> Outcome:
    """What goes wrong with this run is its error. What is wrong with the worker is raised."""
    outcome = Outcome()
    try:
        world, cut_short = grown(job)
        outcome = outcome_of(world, job, cut_short)
        for name, measure in (job.measures or {}).items():
            if math.isfinite(value := float(measure(world))):
                outcome.measures[name] = value
    except SetupError:
        raise
    except (Exception, SystemExit) as error:  # noqa: BLE001 (a user's measure may raise anything)
        outcome.error = described(error)
    return outcome


def described(error: BaseException) -> str:
    return " ".join((str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}").split())[:500]


def grown(job: Job) -> tuple[World, str]:
    """With why it was cut short, if it was."""
    # The measure `dropped` tells of a limit, and nobody reads a worker's output.
    warnings.simplefilter("ignore", WorldWarning)
    world, began = World(from_source(job.source), job.seed), math.inf
    while world.step_count < world.grammar.steps and not (job.until and job.until.holds(world)):
        world.step()
        began = min(began, time.monotonic())  # the first step may compile the engine
        if job.run_limits:
            spent = {**world.metrics("agents", "blocks"), "seconds": time.monotonic() - began}
            for name in (name for name, most in job.run_limits._asdict().items() if spent[name] > most):
                return world, f"Cut short at step {world.step_count:,}: over {getattr(job.run_limits, name):,} {name}."
    return world, ""


def outcome_of(world: World, job: Job, error: str) -> Outcome:
    grammar = standalone(world.grammar, {("seed",): job.seed, ("steps",): world.step_count})
    outcome = Outcome(error=error, source=grammar.source)
    if job.measures is not None:
        outcome.measures = metric_formulas.read(world, metric_formulas.names_for(grammar))
    if job.with_picture:
        from sgsandbox.export.image.picture import png_bytes
        from sgsandbox.export.options import ExportOptions

        outcome.picture = png_bytes(export_source(logged_of(world)), ExportOptions(size=PICTURE_SIZE))
    return outcome
