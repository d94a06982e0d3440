"""Runs laid out in a grid: what the contact sheet and the page both show."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sgsandbox.explore.experiment import shown
from sgsandbox.explore.folder import RunRecord


class Thumbnail(NamedTuple):
    run: RunRecord
    title: str
    lines: Sequence[str]


class Axis(NamedTuple):
    name: str
    edges: Sequence[float]  # of its cells, from the left or from the top

    @property
    def labels(self) -> list[str]:
        return [f"{format_number(min(ends), 3)} to {format_number(max(ends), 3)}" for ends in pairwise(self.edges)]


class RunGrid(NamedTuple):
    title: str
    subtitle: str
    columns: int
    tiles: Sequence[Thumbnail | None]  # row by row
    axes: tuple[Axis, Axis] | None = None  # of a map: across, then down


def format_number(value: float, digits: int = 4) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def averaging(steps: range | None) -> str:
    """The end of a sentence."""
    if not steps:
        return ""
    stride = f", {steps.step:,} apart" if steps.step > 1 else ""
    return f", averaged over steps {steps[0]:,} to {steps[-1]:,}{stride}"


def value_lines(run: RunRecord) -> list[str]:
    """Each path is cut to the few last keys that tell it from the others."""
    keys = {path: path.split(".") for path in run.values}

    def label(own: list[str]) -> str:
        for length in range(1, len(own)):
            is_alone = sum(other[-length:] == own[-length:] for other in keys.values()) == 1
            if is_alone and not own[-length].isdecimal() and own[-length] not in ("x", "y", "z", "min", "max"):
                return ".".join(own[-length:])
        return ".".join(own)

    return [f"{label(keys[path])} = {shown(value)}" for path, value in run.values.items()]
