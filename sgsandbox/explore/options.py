"""The options of `sweep` and `evolve`. Their flags, keywords and rows in the docs follow from these declarations.

A limit that depends on the grammar or on another option is checked where the option is used.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

from sgsandbox.errors import InputError
from sgsandbox.explore.variations import MOST_RUNS, range_in, split
from sgsandbox.grammar import limits
from sgsandbox.options import OptionSet, ValueType, option

if TYPE_CHECKING:
    from sgsandbox.world import World

OwnMeasure = Callable[["World"], float]
Measures = Mapping[str, OwnMeasure] | Sequence[str | Mapping[str, OwnMeasure]]

_COUNT, _FORMULA = ValueType(int, "N"), ValueType(str, "FORMULA")
_CELLS = range(2, 21)
_LEAST_BATCH = 4
EACH_RUN, _WHERE = "Each run", "Where it runs"


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _check_average(name: str, given: object) -> range:
    steps = given if isinstance(given, range) else range(0)
    if isinstance(given, str):
        with suppress(InputError):  # its message offers lists and fractions
            if (span := range_in(given)) and span.is_whole and not (span.step or 1) % 1:
                steps = range(int(span.low), int(span.high) + 1, int(span.step or 1))
    elif isinstance(given, tuple | list) and len(given) == 2 and all(isinstance(end, Integral) for end in given):
        steps = range(given[0], given[1] + 1)
    if not steps or not 0 <= steps[0] < steps[-1] <= limits.STEPS:
        raise InputError(
            f"Cannot average over {given!r}. Give a first and a later step, from 0 to {limits.STEPS:,}, "
            "as in 500..1000, or 500..1000:10 for every tenth."
        )
    return steps


def _check_cells(name: str, cells: int) -> int:
    if cells not in _CELLS:
        raise InputError(f"A map cannot be {cells} cells wide. Use a number from {_CELLS[0]} to {_CELLS[-1]}.")
    return cells


def _check_batch(name: str, batch: int) -> int:
    if not _LEAST_BATCH <= batch <= MOST_RUNS:
        raise InputError(f"A batch cannot have {batch:,} candidates. Use from {_LEAST_BATCH} to {MOST_RUNS:,}.")
    return batch


@dataclass(frozen=True, kw_only=True)
class RunOptions(OptionSet):
    """What `sweep` and `evolve` share."""

    seeds: int = option(
        _COUNT,
        1,
        "How many seeds to run each choice of values with.",
        details="They count up from `--seed`, or from the grammar's.",
        group=EACH_RUN,
    )
    steps: int | None = option(_COUNT, None, "How many steps. Default: the grammar's.", group=EACH_RUN)
    until: str | None = option(_FORMULA, None, "Stop once this holds, as in 'agents == 0' or 'height > 50'.")
    measures: Measures | None = option(
        ValueType(list[str], "NAME,...", from_text=names_in),
        None,
        "Take only these, as in polarisation,height_wood. This is faster, and a sweep plots each.",
        details="In Python, also [functions of your own](exploring.md#python).",
        group=EACH_RUN,
    )
    average: range | None = option(
        ValueType(str, "FIRST..LAST", "steps, as in `500..1000` or `500..1000:10`", check=_check_average),
        None,
        "Take each measure's mean over these steps, as in 500..1000, not its last value.",
        details="See [Averages](exploring.md#averages).",
        group=EACH_RUN,
    )
    pictures: bool = option(ValueType(bool), True, "Draw nothing. This needs no OpenGL.", group=EACH_RUN)
    workers: int | None = option(_COUNT, None, "How many processes. Default: one for each core.", group=_WHERE)
    scheduler: str | None = option(ValueType(str, "ADDRESS"), None, "Run on this Dask cluster.", group=_WHERE)


@dataclass(frozen=True, kw_only=True)
class SearchOptions(OptionSet):
    """What only `evolve` takes."""

    maximise: str | None = option(
        _FORMULA,
        None,
        "Seek much of this, as in 'height / blocks'.",
        details="Without a map, the score is climbed with CMA-ES, and the twelve best are shown.",
        aliases=("--maximize",),
    )
    minimise: str | None = option(_FORMULA, None, "Seek little of this.", aliases=("--minimize",))
    map: Sequence[str] = option(
        ValueType(list[str], "A,B", "two formulas", from_text=split),
        (),
        "Seek variety over two measures, as in width,height=0..80.",
        details="MAP-Elites fills a grid over them, keeping each cell's best, or with no score its first. "
        "A range fixes the ends of an axis, and what lies beyond counts in the last cell. "
        "Otherwise it stretches over all that is found.",
    )
    cells: int = option(
        ValueType(int, "N", f"{_CELLS[0]} to {_CELLS[-1]}", check=_check_cells), 8, "Along each side of the map."
    )
    runs: int = option(
        _COUNT,
        240,
        "How many runs in all. Raise it later to go on.",
        details="With several seeds, a candidate takes a run for each, and is judged by the mean.",
    )
    batch: int = option(
        ValueType(int, "N", f"{_LEAST_BATCH} to {MOST_RUNS:,}", check=_check_batch),
        8,
        "How many candidates are tried at once.",
        details="Raise it to keep more workers busy.",
    )


@dataclass(frozen=True, kw_only=True)
class EvolveOptions(RunOptions, SearchOptions):
    """All that `evolve` takes."""
