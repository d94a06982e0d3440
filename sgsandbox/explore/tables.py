"""CSV files in which users' text stays text."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sgsandbox.export.table import as_text
from sgsandbox.files import replacing

CsvValue = str | float | None
AddRows = Callable[[Iterable[Iterable[CsvValue]]], object]


def _encoded(rows: Iterable[Iterable[CsvValue]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def table_bytes(header: Iterable[str], rows: Iterable[Iterable[CsvValue]] = ()) -> bytes:
    return codecs.BOM_UTF8 + _encoded([header, *rows])  # the byte-order mark makes Excel read names as UTF-8


@contextmanager
def writing_table(path: Path, header: Iterable[str]) -> Iterator[AddRows]:
    with replacing(path) as stream:
        stream.write(table_bytes(header))
        yield lambda rows: stream.write(_encoded(rows))
