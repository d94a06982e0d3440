"""The mean and spread of each measure over the seeds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sgsandbox.explore.tables import CsvValue, table_bytes
from sgsandbox.explore.tally import Tally


class Summary(NamedTuple):
    """Of the runs that differ only in their seed."""

    values: tuple[CsvValue, ...]  # of the varied paths
    tallies: dict[str, Tally]  # by measure

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, CsvValue]], varied: Iterable[str], measures: Iterable[str]) -> "Summary":
        """`varied` and `measures` are columns of the rows. A run that failed is left out."""
        tallies = {name: Tally() for name in measures}
        for row in (row for row in rows if not row["error"]):
            for name, tally in tallies.items():
                if isinstance(value := row[name], int | float):
                    tally.add(value)
        return cls(tuple(rows[0][column] for column in varied), tallies)


def summary_bytes(summaries: Iterable[Summary], varied: Collection[str], measures: Collection[str]) -> bytes:
    figures = [f"{figure}_{name}" for name in measures for figure in ("mean", "sd", "n")]
    header = [*(f"parameters.{column}" if column in figures else column for column in varied), *figures]
    return table_bytes(header, ([*each.values, *_figures(each, measures)] for each in summaries))


def _figures(summary: Summary, measures: Iterable[str]) -> Iterable[CsvValue]:
    for tally in (summary.tallies[name] for name in measures):
        yield from (tally.mean, tally.deviation, tally.count)
