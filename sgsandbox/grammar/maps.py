"""Maps typed as text, with or without the header of a Moving AI file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sgsandbox.grammar.kinds import FAILED, Json, Kind, Path, Reader
from sgsandbox.grammar.nodes import Node
from sgsandbox.grammar.problems import Place, Unreadable

_HEADER = re.compile(r"\s*type\s+\S+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map[ \t]*\r?\n", re.IGNORECASE)


@dataclass(frozen=True)
class Rows:
    """All of one length, from the top down."""

    rows: tuple[str, ...]
    places: tuple[Place, ...] = field(compare=False)


def _lines_of(node: Node) -> list[tuple[str, Place]]:
    if not isinstance(node.value, str):
        return [(item.text, item.place) for item in node.items]
    if "\n" not in node.text:  # YAML has folded the rows into one line
        return [(row, node.place) for row in node.text.split()]
    header = _HEADER.match(node.value)
    skipped = header[0].count("\n") if header else 0
    # A block of text begins below its key. A whole file has column 0, and an override has no lines.
    first = node.place.line + (node.place.column > 0)
    return [
        (line.strip(), Place(node.place.file, first + index, 1) if node.place.line else node.place)
        for index, line in enumerate(node.value.split("\n"))
        if index >= skipped and line.strip()
    ]


def _closed_up(row: str) -> str:
    """Some type a space after each cell, to make the map look square."""
    cells = row.split()
    return "".join(cells) if all(len(cell) == 1 for cell in cells) else row


class MapText(Kind):
    def read(self, node: Node, path: Path, reader: Reader) -> Any:
        lines = _lines_of(node)
        rows = tuple(_closed_up(row) for row, _ in lines)
        if not any(rows):
            raise Unreadable('the map has no rows. Write "map: |" and, indented below it, rows such as #..N..F#.')
        header = _HEADER.match(node.text)
        stated = {side.lower(): int(size) for side, size in re.findall(r"(\w+)\s+(\d+)", header[1] if header else "")}
        width = stated.get("width", Counter(map(len, rows)).most_common(1)[0][0])
        for number, (row, (_, place)) in enumerate(zip(rows, lines, strict=True), start=1):
            if len(row) != width:
                message = f"row {number} of the map has {len(row)} cells, not {width}. Make all rows equally long."
                reader.report.error(place, message)
                return FAILED
        if stated.get("height", len(rows)) != len(rows):
            raise Unreadable(f"the map has {len(rows)} rows, but its header says {stated['height']}. Is it cut off?")
        return Rows(rows, tuple(place for _, place in lines))

    def describe(self) -> str:
        return "rows of characters"

    def json_schema(self) -> Json:
        return {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]}
