"""Which plots a sweep has, and their files."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from sgsandbox.explore import charts
from sgsandbox.explore.charts import PlotPoint
from sgsandbox.explore.experiment import ExperimentSetup
from sgsandbox.explore.folder import Folder
from sgsandbox.explore.grid import averaging
from sgsandbox.explore.runs import NEVER_AVERAGED
from sgsandbox.explore.summary import Summary

_MOST_UNASKED = 16
_LARGEST = 1e300  # beyond it, the length of an axis overflows


class Plot(NamedTuple):
    file: str
    caption: str
    svg: Element


def plots_of(setup: ExperimentSetup, sizes: Sequence[int], summaries: Sequence[Summary]) -> list[Plot]:
    """Of each measure that was asked for, then of others that change. `sizes` counts the values of each path."""
    sides = [index for index, size in enumerate(sizes) if size > 1]
    if len(sides) not in (1, 2):
        return []
    paths, asked, files = [setup.paths[side] for side in sides], setup.measures.asked, _files(setup.names)

    def points_of(name: str) -> list[PlotPoint]:
        return [_point(summary, sides, name) for summary in summaries]

    def means_of(name: str) -> set[float]:
        return {point.mean for point in points_of(name) if point.mean is not None}

    def plot(name: str) -> Plot:
        caption, points = _caption(setup, name, paths, summaries), points_of(name)
        if len(paths) == 1:
            return Plot(files[name], caption, charts.curve(points, paths[0], name, caption))
        return Plot(files[name], caption, charts.heat_map(points, paths[0], paths[1], name, caption))

    others = (name for name in setup.names if name not in asked and len(means_of(name)) > 1)
    return [plot(name) for name in (*filter(means_of, asked), *islice(others, _MOST_UNASKED))]


def write_plots(folder: Folder, plots: Iterable[Plot]) -> None:
    for plot in plots:
        folder.write_summary(plot.file, tostring(plot.svg, "utf-8", xml_declaration=True) + b"\n")


def _point(summary: Summary, sides: Sequence[int], name: str) -> PlotPoint:
    at, tally = tuple(summary.values[side] for side in sides), summary.tallies[name]
    return PlotPoint(at, tally.mean, tally.deviation) if abs(tally.mean or 0) < _LARGEST else PlotPoint(at, None, None)


def _caption(setup: ExperimentSetup, name: str, paths: Sequence[str], summaries: Sequence[Summary]) -> str:
    counts = [count for summary in summaries if (count := summary.tallies[name].count)]
    fewest, most = min(counts), max(counts)
    seeds = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    spread = "One seed." if most == 1 else f"Mean ± standard deviation over {seeds} seeds."
    average = "" if name in NEVER_AVERAGED else averaging(setup.average)
    return f"{name} against {' and '.join(paths)}{average}. {spread}"


def _files(names: Iterable[str]) -> dict[str, str]:
    """They differ even where the case of letters does not count."""
    files: dict[str, str] = {}
    taken: set[str] = set()
    for number, name in enumerate(names, 1):
        stem = re.sub(r"[^\w-]", "_", name)[:40]
        files[name] = f"plot-{stem}.{number}.svg" if stem.casefold() in taken else f"plot-{stem}.svg"
        taken.add(stem.casefold())
    return files
