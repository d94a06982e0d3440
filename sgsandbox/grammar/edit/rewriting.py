"""Changing a grammar's text in place, so that its comments, order and layout stay."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sgsandbox.errors import InputError
from sgsandbox.grammar.edit import writing
from sgsandbox.grammar.loading import Grammar, from_source
from sgsandbox.grammar.parse import overrides
from sgsandbox.grammar.parse.nodes import Node, Plain, TextRange, from_python, to_plain
from sgsandbox.grammar.parse.parser import Parser
from sgsandbox.grammar.parse.source import IncludeResolver
from sgsandbox.grammar.problems import GrammarError, Location, Report
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import KeyPath, Kind, ListOf, Section

REMOVE: Any = object()
_MOST_EDITS = 2000


class _Difference(NamedTuple):
    path: KeyPath
    action: str  # put, insert or remove


def node_at(node: Node | None, path: KeyPath) -> Node | None:
    for part in path:
        if node and isinstance(node.value, list):
            node = node.value[int(part)] if part.isdecimal() and int(part) < len(node.value) else None
        else:
            node = node.entries.get(part) if node else None
    return node


def rewritten(grammar: Grammar, changes: Mapping[KeyPath, object]) -> Grammar:
    """The grammar whose text has these values, and those that were overrides. REMOVE takes one out."""
    report, wanted = Report(), grammar.written
    for path, value in changes.items():
        if value is REMOVE:
            path, value = path[:-1], _without(grammar, wanted, path)
        plain = to_plain(from_python(value, Location("")))
        wanted = overrides.apply(wanted, path, plain, report) if path else from_python(plain, wanted.location)
    report.raise_errors()

    goal, source = to_plain(wanted), replace(grammar.source, overrides=())
    present = None if grammar.source.overrides else grammar.written
    for _ in range(_MOST_EDITS):
        try:
            present = present or IncludeResolver(source, None, Report()).document()
        except GrammarError as error:
            raise InputError("This change would break an anchor that the file uses. Make it in the YAML.") from error
        difference = _first_difference(to_plain(present), goal, ())
        if difference is None:
            needs_files = "include" in present.entries or node_at(present, ("terrain", "file"))
            return from_source(source if needs_files else replace(source, includes={}))
        text = _Editor(source.text, goal).edited(difference)
        if text == source.text:
            break
        source, present = replace(source, text=text), None
    raise InputError("This comes from an included file. Change it there.")


def _without(grammar: Grammar, written: Node, path: KeyPath) -> Plain:
    holder = node_at(written, path[:-1])
    if node_at(written, path) is None and ("rules" in path[2:] or "urges" in path[2:]):
        holder = node_at(grammar.effective, path[:-1])  # an inherited list becomes its own
    remaining = to_plain(holder) if holder else {}
    if isinstance(remaining, list):
        del remaining[int(path[-1])]
    elif isinstance(remaining, dict):
        remaining.pop(path[-1], None)
    return remaining


def _first_difference(old: Plain, new: Plain, path: KeyPath) -> _Difference | None:
    """A curve is replaced whole, since each difference costs a reading of the text."""
    if old == new:
        return None
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new:
            if key not in old:
                return _Difference((*path, key), "insert")
            if difference := _first_difference(old[key], new[key], (*path, key)):
                return difference
        return _Difference((*path, next(key for key in old if key not in new)), "remove")
    if isinstance(old, list) and isinstance(new, list) and not (path[0] == "forms" and path[2:] == ("curve",)):
        index = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
        index = min(len(old), len(new)) if index is None else index
        if len(old) > len(new):
            return _Difference((*path, str(index)), "remove")
        if index == len(old):
            return _Difference((*path, str(index)), "insert")
        return _first_difference(old[index], new[index], (*path, str(index)))
    return _Difference(path, "put")


def _extent(node: Node) -> TextRange:
    assert node.extent
    return node.extent


class _Editor:
    """Follows a path as far as the text spells it out, and writes the rest anew."""

    def __init__(self, text: str, goal: Plain) -> None:
        self._text = text.removeprefix("\ufeff")
        self._goal = goal

    def edited(self, difference: _Difference) -> str:
        path, action = difference
        root = Parser(Report()).parse(self._text, "")
        holder, node = root, root
        kind: Kind = DOCUMENT
        for depth, part in enumerate(path):
            last = depth == len(path) - 1
            if isinstance(kind, ListOf) and isinstance(node.value, dict) and not last:
                kind = kind.item  # one item without brackets
                continue
            is_list = isinstance(self._wanted(path[:depth]), list)
            if _extent(node).style == "whole" or not node.value or isinstance(node.value, list) != is_list:
                return self._replace(holder, node, path[:depth])
            if action == "insert" and _extent(holder).style == "block" and self._outgrows_its_line(node, path[:depth]):
                return self._replace(holder, node, path[:depth])
            child = self._child(node, kind, part)
            if last and action == "remove":
                if child is None or len(self._own(node)) == 1:
                    return self._replace(holder, node, path[:depth])
                return self._remove(node, child)
            if child is None:
                return self._append(node, path[: depth + 1])
            holder, node, kind = node, child, kind.part(part)
        return self._replace(holder, node, path)

    def _outgrows_its_line(self, node: Node, path: KeyPath) -> bool:
        start, end, style, _ = _extent(node)
        on_one_line = style == "flow" and "\n" not in self._text[start:end]
        return on_one_line and self._column(start) + len(writing.inline(self._short(path))) > writing.WIDTH + 10

    def _wanted(self, path: KeyPath) -> Plain:
        value: Any = self._goal
        for part in path:
            value = value[int(part) if isinstance(value, list) else part]
        return value  # type: ignore[no-any-return]

    def _short(self, path: KeyPath) -> Plain:
        kind: Kind = DOCUMENT
        for part in path:
            kind = kind.part(part)
        return writing.shortened(kind, self._wanted(path))

    def _own(self, node: Node) -> list[Node]:
        children = node.items or [child for child in node.entries.values() if not child.merged]
        return sorted(children, key=self._start)

    def _start(self, child: Node) -> int:
        extent = _extent(child)
        return extent.key[0] if extent.key else extent.start

    def _end(self, node: Node) -> int:
        return len(self._text[: _extent(node).end].rstrip())

    def _column(self, index: int) -> int:
        return index - self._text.rfind("\n", 0, index) - 1

    def _line_end(self, index: int) -> int:
        return index + len(re.split(r"\r?\n", self._text[index:], maxsplit=1)[0])

    def _dash(self, item: Node) -> int:
        dashes = re.finditer(r"(?m)^[ -]*-(?=\s|$)", self._text[: _extent(item).start])
        return max(dash.end() for dash in dashes) - 1

    def _splice(self, start: int, end: int, new: str) -> str:
        return self._text[:start] + (new.replace("\n", "\r\n") if "\r\n" in self._text else new) + self._text[end:]

    def _child(self, node: Node, kind: Kind, part: str) -> Node | None:
        if isinstance(node.value, list):
            return node_at(node, (part,))
        for key, child in node.entries.items():
            if not child.merged and (kind.key_for(key) if isinstance(kind, Section) else key) == part:
                return child
        return None

    def _replace(self, holder: Node, node: Node, path: KeyPath) -> str:
        value, extent, end = self._short(path), _extent(node), self._end(node)
        if node is holder:
            return self._splice(extent.start, end, writing.block(value, 0))
        anchor = re.match(r"&[^\s,\]}]+", self._text[extent.start : end])
        one_line = _extent(holder).style == "flow" or anchor
        written = f"{anchor[0]} {writing.inline(value)}" if anchor else writing.inline(value)
        if extent.key:
            start, key = extent.key[0], self._text[slice(*extent.key)]
            new = f"{key}: {written}" if one_line else writing.entry(key, value, self._column(start))
            return self._splice(start, max(end, extent.key[1]), new)
        if one_line:
            return self._splice(extent.start, end, written)
        dash = self._dash(node)
        return self._splice(dash, end, f"- {writing.item(value, self._column(dash))}")

    def _append(self, node: Node, path: KeyPath) -> str:
        value, key, is_list = self._short(path), writing.inline(path[-1]), isinstance(node.value, list)
        if _extent(node).style == "flow":
            own = self._own(node)
            end = self._end(own[-1]) if own else _extent(node).end - 1
            return self._splice(
                end, end, f", {writing.inline(value) if is_list else f'{key}: {writing.inline(value)}'}"
            )
        end = self._line_end(self._end(node))
        first = re.compile(r"(&\S+\s+)?").match(self._text, _extent(node).start)
        own = self._own(node)
        indent = self._column(
            self._dash(own[0]) if is_list else self._start(own[0]) if own else first.end() if first else 0
        )
        new = f"- {writing.item(value, indent)}" if is_list else writing.entry(key, value, indent)
        return self._splice(end, end, f"\n{' ' * indent}{new}")

    def _remove(self, node: Node, child: Node) -> str:
        own = self._own(node)
        position = next(index for index, each in enumerate(own) if each is child)
        if _extent(node).style == "flow":
            if position:
                return self._splice(self._end(own[position - 1]), self._end(child), "")
            return self._splice(self._start(child), self._start(own[1]), "")
        start = self._dash(child) if isinstance(node.value, list) else self._start(child)
        line = start - self._column(start)
        if self._text[line:start].strip():  # it shares its line with a dash, which the next key takes over
            return self._splice(start, self._start(own[position + 1]), "")
        after = self._text.find("\n", self._end(child))
        return self._splice(line, len(self._text) if after < 0 else after + 1, "")
