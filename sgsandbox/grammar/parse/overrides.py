"""Changing one value of a normalized document by its dotted path."""

from dataclasses import MISSING
from typing import Any

from sgsandbox.errors import suggest
from sgsandbox.grammar import limits
from sgsandbox.grammar.parse import inheritance
from sgsandbox.grammar.parse.nodes import Node, Plain, from_python, to_plain
from sgsandbox.grammar.parse.parser import Parser
from sgsandbox.grammar.problems import InvalidValue, Location, ProblemCode, Report, quote
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import KeyPath, Kind, ListOf, Named, Section, label
from sgsandbox.grammar.schema.scalars import Target, Triple


def location_of(path: str) -> Location:
    return Location(f"override {quote(path)}")


def parse_typed(path: str, text: str) -> Plain:
    """A value from the command line. Only brackets and quotes make it YAML, so `#f80` stays a colour."""
    if not text.lstrip().startswith(("[", "{", '"', "'")):
        return text
    report = Report()
    node = Parser(report).parse(text, location_of(path).file)
    report.raise_errors()
    return to_plain(node)


def apply(document: Node, path: str | KeyPath, value: Plain, report: Report) -> Node:
    return _applied(document, path, value, report)[0]


def target_of(document: Node, path: str, value: Plain) -> tuple[KeyPath, Node | None]:
    """The one spelling of a path, as far as it can be followed, and the normalized value that would be put there."""
    change = _applied(document, path, value, Report())[1]
    return change.reached, change.normalized


def _applied(document: Node, path: str | KeyPath, value: Plain, report: Report) -> tuple[Node, "_Change"]:
    parts = path.strip().split(".") if isinstance(path, str) else list(path)
    location = location_of(".".join(parts))
    change = _Change(from_python(value, location), tuple(parts), report)
    parameters = document.entries["parameters"].entries if "parameters" in document.entries else {}
    try:
        if len(parts) > limits.NESTING:
            raise InvalidValue("this path is too long. Shorten it.")
        if len(parts) > 1 and not parts[0] and DOCUMENT.key_for(parts[1]):
            del parts[0]  # a leading dot names a top-level key, although a parameter has its name
        elif len(parts) == 1 and parts[0] in parameters:
            parts.insert(0, "parameters")
        elif DOCUMENT.key_for(parts[0]) is None:
            remedy = suggest(parts[0], [*parameters, *DOCUMENT.settings])
            raise InvalidValue(
                f"there is no parameter or top-level key {quote(parts[0])}. {remedy}", ProblemCode.UNKNOWN_KEY
            )
        if DOCUMENT.key_for(parts[0]) == "include":
            raise InvalidValue("include cannot be overridden. Change it in the file.")
        if DOCUMENT.key_for(parts[0]) == "parameters" and len(parts) == 2 and isinstance(value, str):
            parts.append("default")  # and not the whole parameter, which would lose its range
        effective = inheritance.resolve(document, Report())
        return change.at(DOCUMENT, document, effective, parts, (), None), change
    except InvalidValue as problem:
        report.error(location, str(problem), problem.code)
        return document, change


class _Change:
    def __init__(self, value: Node, typed: KeyPath, report: Report) -> None:
        self.reached = typed
        self.normalized: Node | None = None
        self._value = value
        self._report = report

    def at(
        self, kind: Kind, own: Node | None, effective: Node | None, parts: list[str], path: KeyPath, default: Any
    ) -> Node:
        """`own` with the value put at `parts`. `effective` is the same node with what it inherits."""
        self.reached = (*path, *parts)
        if not parts:
            self.normalized = kind.normalize(self._value, path, self._report)
            return self.normalized
        if isinstance(kind, ListOf | Triple | Target):
            return self._in_list(kind, own or effective, parts, path, default)
        if not isinstance(kind, Section | Named):
            raise InvalidValue(f"{label(path)} is a single value, with no {quote(parts[0])} in it. End there.")
        if own is None and path[-1] == "color":
            own = effective  # replaced as a whole, unlike view and flight
        own = own or self._value.with_value({})
        inherited = (effective or own).entries
        if isinstance(kind, Named):
            key, rest = self._name(inherited, parts, path)
            child_kind, default = kind.item, None
        else:
            key, rest = kind.key_for(parts[0]) or "", parts[1:]
            if not key:
                raise InvalidValue(kind.unknown_key(parts[0], path))
            child_kind, default = kind.settings[key].kind, kind.settings[key].default
        child = self.at(child_kind, own.entries.get(key), inherited.get(key), rest, (*path, key), default)
        return own.with_value({**own.entries, key: child})

    def _name(self, names: dict[str, Node], parts: list[str], path: KeyPath) -> tuple[str, list[str]]:
        for length in range(len(parts), 0, -1):  # a name may contain dots
            if ".".join(parts[:length]) in names:
                return ".".join(parts[:length]), parts[length:]
        # Only a whole definition makes a new template or parameter, so a slip in a name cannot.
        if len(path) == 1 and len(parts) > 1:
            raise InvalidValue(f"{path[0]} has no {quote(parts[0])}. {suggest(parts[0], names)}")
        return parts[0], parts[1:]

    def _in_list(
        self, kind: ListOf | Triple | Target, node: Node | None, parts: list[str], path: KeyPath, default: Any
    ) -> Node:
        if isinstance(kind, ListOf):
            node, item_kind = node or self._value.with_value([]), kind.item
            items = list(node.items)
            if len(items) == 1 and not parts[0].isdecimal():
                parts = ["0", *parts]
        else:
            node = node or from_python((0, 0, 0) if default in (None, MISSING) else default, self._value.location)
            items, item_kind = list(node.items) or [node] * 3, Kind()
            parts = [{"x": "0", "y": "1", "z": "2"}.get(parts[0].lower(), parts[0]), *parts[1:]]
        index = int(parts[0]) if parts[0].isdecimal() and len(parts[0]) < 10 else -1
        if not (0 <= index < len(items) or (index == len(items) and len(parts) == 1)):
            remedy = f"Use a number from 0 to {len(items) - 1}." if items else "It is empty."
            raise InvalidValue(f"{label(path)} has no entry {quote(parts[0])}. {remedy}")
        item = items[index] if index < len(items) else None
        items[index : index + 1] = [self.at(item_kind, item, item, parts[1:], (*path, str(index)), None)]
        return node.with_value(items)
