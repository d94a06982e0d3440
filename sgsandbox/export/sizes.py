"""Telling the user of a huge file before it is written."""

from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource

HUGE = 80_000_000  # bytes


def megabytes(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"


def caution_if_huge(source: ExportSource, output: Output, byte_count: float, lighter: str) -> None:
    if byte_count > HUGE:
        source.caution(f"{output.path.name} will take about {megabytes(byte_count)}. {lighter}")
