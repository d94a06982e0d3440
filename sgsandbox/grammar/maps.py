"""Maps typed as text, with or without the header of a Moving AI file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sgsandbox.grammar.kinds import FAILED, Json, Kind, Path, Reader
from sgsandbox.grammar.nodes import Node
from sgsandbox.grammar.problems import Place, Unreadable
from sgsandbox.grammar.scalars import TemplateName

_HEADER = re.compile(r"\s*type\s+\S+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map[ \t]*\r?\n", re.IGNORECASE)
_FILE_NAME = re.compile(r".*\.(?:map|txt)", re.IGNORECASE)
_SPACED = re.compile(r"\S(?:\s\S)*")
_HOW = 'Write "map: |" and, indented below it, rows such as #..N..F#.'
FREE = "."


@dataclass(frozen=True)
class Rows:
    """All of one length, from the top down."""

    rows: tuple[str, ...]
    places: tuple[Place, ...] = field(compare=False)


def _lines_of(node: Node) -> list[tuple[str, Place]]:
    if not isinstance(node.value, str):
        return [(item.text, item.place) for item in node.items]
    if _FILE_NAME.fullmatch(node.text):
        raise Unreadable("map takes the rows themselves. For a file, write file: in place of map:.")
    if "\n" not in node.text:  # YAML has folded the rows into one line
        if not (_SPACED.fullmatch(node.text) and len(node.text) > 1):
            return [(row, node.place) for row in node.text.split()]
        if "\n" not in node.value:
            raise Unreadable(f"nothing shows where the rows of this map end. {_HOW}")
    header = _HEADER.match(node.value)
    skipped = header[0].count("\n") if header else 0
    # A block of text begins below its key. A whole file has column 0, and an override has no lines.
    first = node.place.line + (node.place.column > 0)
    return [
        (line.strip(), Place(node.place.file, first + index, 1) if node.place.line else node.place)
        for index, line in enumerate(node.value.split("\n"))
        if index >= skipped and line.strip()
    ]


def _closed_up(rows: tuple[str, ...]) -> tuple[str, ...]:
    """Some type a space after each cell, to make the map look square."""
    return tuple(row[::2] for row in rows) if all(map(_SPACED.fullmatch, rows)) else rows


def _fault_of(row: str, width: int) -> str | None:
    if not row:
        return "is empty. YAML skips what follows a #, so put the row in quotes."
    if " " in row:  # never a cell, since editors strip those at the ends of a row
        return f"has a space in column {row.index(' ') + 1}. Write a free cell as a full stop, with no spaces between."
    return None if len(row) == width else f"has {len(row)} cells, not {width}. Make all rows equally long."


class Meaning(TemplateName):
    """What a character of the map stands for."""

    def read(self, node: Node, path: Path, reader: Reader) -> Any:
        return FREE if node.text == FREE else super().read(node, path, reader)


class MapText(Kind):
    def read(self, node: Node, path: Path, reader: Reader) -> Any:
        lines = _lines_of(node)
        rows = _closed_up(tuple(row for row, _ in lines))
        if not any(rows):
            raise Unreadable(f"the map has no rows. {_HOW}")
        header = _HEADER.match(node.text)
        stated = {side.lower(): int(size) for side, size in re.findall(r"(\w+)\s+(\d+)", header[1] if header else "")}
        width = stated.get("width", Counter(map(len, rows)).most_common(1)[0][0])
        for number, (row, (_, place)) in enumerate(zip(rows, lines, strict=True), start=1):
            if fault := _fault_of(row, width):
                reader.report.error(place, f"row {number} of the map {fault}")
                return FAILED
        if stated.get("height", len(rows)) != len(rows):
            raise Unreadable(f"the map has {len(rows)} rows, but its header says {stated['height']}. Is it cut off?")
        return Rows(rows, tuple(place for _, place in lines))

    def describe(self) -> str:
        return "rows of characters"

    def json_schema(self) -> Json:
        return {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]}
