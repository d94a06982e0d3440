"""Maps typed as text, with or without the header of a Moving AI file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.parse.parser import with_plain_line_ends
from sgsandbox.grammar.problems import InvalidValue, Location, ProblemCode
from sgsandbox.grammar.schema.kinds import FAILED, JsonSchema, KeyPath, Kind, Reader
from sgsandbox.grammar.schema.scalars import TemplateName

_HEADER = re.compile(r"\s*type\s+\S+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map[ \t]*\n", re.IGNORECASE)
_FILE_NAME = re.compile(r".*\.(?:map|txt)", re.IGNORECASE)
_ROW = re.compile(r"\S(?:.*\S)?")
_SPACED = re.compile(r"\S(?:\s\S)*+")
_HOW = 'Write "map: |" and, indented below it, rows such as #..N..F#.'
FREE = "."


@dataclass(frozen=True)
class MapRows:
    """All of one length, from the top down."""

    rows: tuple[str, ...]
    written: Node = field(compare=False, repr=False)

    def location_of(self, row: int) -> Location:
        """Found when it is asked for, since a map may have millions of rows."""
        node = self.written
        if not isinstance(node.value, str):
            return node.items[row].location
        if not node.location.line or _is_folded(node):  # an override has no lines
            return node.location
        found = next(islice(_ROW.finditer(node.value, _header_length(node.value)), row, None))
        # A block of text begins below its key. A whole file has column 0.
        first = node.location.line + (node.location.column > 0)
        return Location(node.location.file, first + node.value.count("\n", 0, found.start()), 1)


def _header_length(text: str) -> int:
    header = _HEADER.match(text)
    return header.end() if header else 0


def _is_folded(node: Node) -> bool:
    """Whether YAML has joined the rows into one line."""
    return "\n" not in node.text and not (_SPACED.fullmatch(node.text) and len(node.text) > 1)


def _rows_in(node: Node) -> list[str]:
    if not isinstance(node.value, str):
        return [item.text for item in node.items]
    if _FILE_NAME.fullmatch(node.text):
        raise InvalidValue("map takes the rows themselves. For a file, write file: in place of map:.")
    start = _header_length(node.value)
    cells = len(node.value) - start - sum(node.value.count(each, start) for each in set(node.value) if each.isspace())
    if cells > limits.TERRAIN_CELLS:
        raise InvalidValue(f"a map of {cells:,} cells is too large for memory. It may have {limits.TERRAIN_CELLS:,}.")
    if _is_folded(node):
        return node.text.split()
    if "\n" not in node.value:
        raise InvalidValue(f"nothing shows where the rows of this map end. {_HOW}")
    return _ROW.findall(node.value, start)


def _closed_up(rows: tuple[str, ...]) -> tuple[str, ...]:
    """Some type a space after each cell, to make the map look square."""
    return tuple(row[::2] for row in rows) if all(map(_SPACED.fullmatch, set(rows))) else rows


def _fault_of(row: str, width: int) -> str | None:
    if not row:
        return "is empty. YAML skips what follows a #, so put the row in quotes."
    if " " in row:  # never a cell, since editors strip those at the ends of a row
        return f"has a space in column {row.index(' ') + 1}. Write a free cell as a full stop, with no spaces between."
    return None if len(row) == width else f"has {len(row)} cells, not {width}. Make all rows equally long."


class Meaning(TemplateName):
    """What a character of the map stands for."""

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        return FREE if node.text == FREE else super().read(node, path, reader)


class MapText(Kind):
    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if isinstance(node.value, str):
            node = node.with_value(with_plain_line_ends(node.value))
        rows = _closed_up(tuple(_rows_in(node)))
        if not any(rows):
            is_file = node.location.line and not node.location.column
            raise InvalidValue(f"the map has no rows. {'Put some in it, such as #..N..F#.' if is_file else _HOW}")
        header = _HEADER.match(node.text)
        stated = {side.lower(): int(size) for side, size in re.findall(r"(\w+)\s+(\d+)", header[1] if header else "")}
        width = stated.get("width", Counter(map(len, rows)).most_common(1)[0][0])
        for row in dict.fromkeys(rows):
            if fault := _fault_of(row, width):
                index = rows.index(row)
                reader.report.error(
                    MapRows(rows, node).location_of(index), f"row {index + 1} of the map {fault}", ProblemCode.TERRAIN
                )
                return FAILED
        if stated.get("height", len(rows)) != len(rows):
            raise InvalidValue(f"the map has {len(rows)} rows, but its header says {stated['height']}. Is it cut off?")
        return MapRows(rows, node)

    def describe(self) -> str:
        return "rows of characters"

    def json_schema(self) -> JsonSchema:
        return {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]}
