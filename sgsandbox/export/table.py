"""CSV with one row for each thing."""

import csv
import io
import re
from typing import Any, BinaryIO

import numpy as np

from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource

_ROWS_AT_ONCE = 50_000
# Also after a semicolon, where the spreadsheets of many countries begin a new cell.
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])')


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. An apostrophe makes it text."""
    return _FORMULA_START.sub(r"\1'", cell)


def write(source: ExportSource, options: ExportOptions, stream: BinaryIO) -> None:
    things = source.things()
    safe = {name: as_text(name) for name in source.grammar.templates}
    channels = np.round(things["color"] * 255).astype(int)
    columns: dict[str, Any] = {
        "id": things["id"],
        "template": np.array([safe[name] for name in things["template"]], object),
        **{name: things[name] for name in ("parent", "generation", "age")},
        **dict(zip("xyz", things["position"].T, strict=True)),
        **{f"{name}_{axis}": things[name][:, at] for name in ("velocity", "size") for at, axis in enumerate("xyz")},
        "color": np.array([f"#{code:06x}" for code in (channels @ [1 << 16, 1 << 8, 1]).tolist()], object),
        **{f"counter_{name}": values for name, values in things["counters"].items()},
    }
    # The byte-order mark makes Excel read names as UTF-8.
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(columns)
    for first in range(0, len(things["id"]), _ROWS_AT_ONCE):
        source.progress("Writing the table", first / len(things["id"]))
        writer.writerows(
            zip(*(column[first : first + _ROWS_AT_ONCE].tolist() for column in columns.values()), strict=True)
        )
    text.detach()
