"""Which plots a sweep has, and their files."""

import re
from collections.abc import Iterable, Iterator, Sequence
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
from sgsandbox.explore.tally import Tally
from sgsandbox.grammar.schema.phrases import format_list

_MOST_UNASKED = 16
_LARGEST = 1e300  # beyond it, the length of an axis overflows


class Plot(NamedTuple):
    file: str
    caption: str
    svg: Element


def plots_of(setup: ExperimentSetup, sizes: Sequence[int], summaries: Sequence[Summary]) -> list[Plot]:
    """Of each measure that was asked for, then of others that change. `sizes` counts the values of each path."""
    sides = [index for index, size in enumerate(sizes) if size > 1]
    if not sides:
        return []
    asked, stems = setup.measures.asked, _stems(setup.names)

    def means_of(name: str) -> set[float]:
        return {mean for summary in summaries if (mean := _point(summary, sides, name).mean) is not None}

    def plots(name: str) -> Iterator[Plot]:
        paths, points = [setup.paths[side] for side in sides], [_point(each, sides, name) for each in summaries]
        average = "" if name in NEVER_AVERAGED else averaging(setup.average)
        caption = f"{name} against {' and '.join(paths)}{average}. {_spread_over_seeds(name, summaries)}"
        if len(paths) == 1:
            yield Plot(f"{stems[name]}.svg", caption, charts.curve(points, paths[0], name, caption))
        elif len(paths) == 2:
            yield Plot(f"{stems[name]}.svg", caption, charts.heat_map(points, paths[0], paths[1], name, caption))
        else:
            curves = [_pooled(points, at, [*paths[:at], *paths[at + 1 :]]) for at in range(len(paths))]
            beside = [point for pooled, _ in curves for point in pooled]
            for number, (path, (pooled, spread)) in enumerate(zip(paths, curves, strict=True), 1):
                caption = f"{name} against {path}{average}. {spread}"
                svg = charts.curve(pooled, path, name, caption, beside=beside)
                yield Plot(f"{stems[name]}.by-{number}.svg", caption, svg)

    others = (name for name in setup.names if name not in asked and len(means_of(name)) > 1)
    return [plot for name in (*filter(means_of, asked), *islice(others, _MOST_UNASKED)) for plot in plots(name)]


def write_plots(folder: Folder, plots: Iterable[Plot]) -> None:
    for plot in plots:
        folder.write_summary(plot.file, tostring(plot.svg, "utf-8", xml_declaration=True) + b"\n")


def _point(summary: Summary, sides: Sequence[int], name: str) -> PlotPoint:
    at, tally = tuple(summary.values[side] for side in sides), summary.tallies[name]
    return PlotPoint(at, tally.mean, tally.deviation) if abs(tally.mean or 0) < _LARGEST else PlotPoint(at, None, None)


def _pooled(points: Sequence[PlotPoint], index: int, other_paths: Sequence[str]) -> tuple[list[PlotPoint], str]:
    """A point for each value of one path, from the means of all the choices that have it. And words that say so."""
    tallies = {point.at[index]: Tally() for point in points}
    for point in points:
        if point.mean is not None:
            tallies[point.at[index]].add(point.mean)
    return (
        [PlotPoint((value,), tally.mean, tally.deviation) for value, tally in tallies.items()],
        f"Mean ± standard deviation over {_counts(tallies.values())} combinations of {format_list(other_paths)}.",
    )


def _spread_over_seeds(name: str, summaries: Sequence[Summary]) -> str:
    seeds = _counts(summary.tallies[name] for summary in summaries)
    return "One seed." if seeds == "1" else f"Mean ± standard deviation over {seeds} seeds."


def _counts(tallies: Iterable[Tally]) -> str:
    counts = [tally.count for tally in tallies if tally.count]
    fewest, most = min(counts), max(counts)
    return f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"


def _stems(names: Iterable[str]) -> dict[str, str]:
    """Of the files. They differ even where the case of letters does not count."""
    stems: dict[str, str] = {}
    taken: set[str] = set()
    for number, name in enumerate(names, 1):
        stem = re.sub(r"[^\w-]", "_", name)[:40]
        stems[name] = f"plot-{stem}.{number}" if stem.casefold() in taken else f"plot-{stem}"
        taken.add(stem.casefold())
    return stems
