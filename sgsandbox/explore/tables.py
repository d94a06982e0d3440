"""CSV files in which users' text stays text."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sgsandbox.export.table import as_text
from sgsandbox.files import replacing

Cell = str | float | None
AddRows = Callable[[Iterable[Iterable[Cell]]], None]


@contextmanager
def writing_table(path: Path, header: Iterable[str]) -> Iterator[AddRows]:
    with replacing(path) as stream:
        # The byte-order mark makes Excel read names as UTF-8.
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace", newline="", write_through=True)
        writer = csv.writer(text)

        def add(rows: Iterable[Iterable[Cell]]) -> None:
            writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)

        add([header])
        yield add
        text.detach()
