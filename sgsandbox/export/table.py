"""CSV with one row for each thing."""

import csv
import io
import re
from typing import BinaryIO

import numpy as np

from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource
from sgsandbox.files import replacing

_ROWS_AT_ONCE = 50_000
# Also after a semicolon, where the spreadsheets of many countries begin a new cell.
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])')


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. An apostrophe makes it text."""
    return _FORMULA_START.sub(r"\1'", cell)


def write(source: ExportSource, output: Output) -> list[str]:
    with replacing(output.path) as stream:
        _write_rows(source, stream)
    return []


def _write_rows(source: ExportSource, stream: BinaryIO) -> None:
    columns = dict(source.things())
    safe = {name: as_text(name) for name in source.grammar.templates}
    columns["template"] = np.array([safe[name] for name in columns["template"]], object)
    # The byte-order mark makes Excel read names as UTF-8.
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(columns)
    for first in range(0, len(columns["id"]), _ROWS_AT_ONCE):
        source.progress("Writing the table", first / len(columns["id"]))
        writer.writerows(
            zip(*(column[first : first + _ROWS_AT_ONCE].tolist() for column in columns.values()), strict=True)
        )
    text.detach()
