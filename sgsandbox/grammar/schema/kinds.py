"""The kinds of setting that hold other settings: sections, lists and tables of names.

A kind reads a node in two passes. `normalize` spells keys one way and writes shorthands out, so that overrides and
`extends` meet one form. `read` then gives the frozen value.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sgsandbox.errors import suggest
from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.parse.parser import duplicate_remedy
from sgsandbox.grammar.problems import InvalidValue, Location, ProblemCode, Report, quote
from sgsandbox.grammar.schema.frozen import Frozen

KeyPath = tuple[str, ...]
JsonSchema = dict[str, Any]
FAILED: Any = object()
YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@dataclass
class Reader:
    """What is known while one grammar is read."""

    report: Report
    parameters: dict[str, float] = field(default_factory=dict)
    counters: tuple[str, ...] = ()
    templates: dict[str, Node] = field(default_factory=dict)
    locations: dict[KeyPath, Location] = field(default_factory=dict)
    scents: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    forms: tuple[str, ...] = ()
    readings: set[object] = field(default_factory=set)
    formula_characters: int = 0
    queries: dict[str, set[object]] = field(default_factory=dict)  # by template
    lets: dict[str, dict[str, Any]] = field(default_factory=dict)  # by template, as `Scope.lets`

    def read(self, kind: "Kind", node: Node, path: KeyPath) -> Any:
        """The value, or FAILED once the reason is in the report."""
        self.locations[path] = node.location
        try:
            return kind.read(node, path, self)
        except InvalidValue as problem:
            self.report.error(node.location, str(problem), problem.code)
            return FAILED


def label(path: KeyPath) -> str:
    """What a message calls the value at this path."""
    if len(path) == 2 and path[0] == "templates":
        return f"template {quote(path[1])}"
    if (path[-1:] in (("min",), ("max",)) and "when" in path) or path[-1:] in (("default",), ("base",)):
        return path[-2]  # mostly written as a bare number
    if path and path[-1].isdecimal():
        return {"rules": "a rule", "urges": "an urge", "start": "a start entry"}.get(path[-2], label(path[:-1]))
    return path[-1] if path else "a grammar"


@lru_cache(maxsize=1024)
def normalize_key(word: str) -> str:
    """One spelling for maxDistance, Max_Distance and max-distance, and for colour and color."""
    return re.sub(r"[\s_-]", "", word.lower()).replace("colour", "color").replace("centre", "center")


class Kind:
    defines_names = False  # that the other keys of its section can use, so it is read before them

    def part(self, key: str) -> "Kind":
        """The kind of the value under this key or list position."""
        return Kind()

    def normalize(self, node: Node, path: KeyPath, report: Report) -> Node:
        return node

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        raise NotImplementedError

    def describe(self) -> str:
        """What may be written, for the reference page."""
        raise NotImplementedError

    def json_schema(self) -> JsonSchema:
        raise NotImplementedError


class Setting(NamedTuple):
    key: str
    attribute: str
    kind: Kind
    default: Any
    help: str
    default_text: str | None
    slider: tuple[float, float] | None


def setting(
    kind: Kind, default: Any, help: str, *, default_text: str | None = None, slider: tuple[float, float] | None = None
) -> Any:
    """Declares a key of a section. A default of MISSING makes it required.

    `slider` is the range of the window's slider: the useful values, not all that are allowed.
    """
    return field(default=default, metadata={"kind": kind, "help": help, "default_text": default_text, "slider": slider})


class Settings(Frozen):
    """The base of every section of the schema."""

    def conflicts(self) -> Iterator[tuple[str, str]]:
        """The key and message of each contradiction between settings that are right one by one."""
        return iter(())


@cache
def settings_of(section: type) -> dict[str, Setting]:
    declared = [
        Setting(entry.name.rstrip("_"), entry.name, default=entry.default, **entry.metadata)
        for entry in fields(section)
    ]
    return {entry.key: entry for entry in declared}


def heading_of(section: type) -> str:
    """Its name in the reference and the JSON Schema. The suffix only tells `WorldSettings` from `World`."""
    return section.__name__.removesuffix("Settings")


@cache
def _keys_by_folded(section: type) -> dict[str, str]:
    return {normalize_key(key): key for key in settings_of(section)}


class Section(Kind):
    """A mapping with fixed keys. `shorthand` names the keys that a bare value stands for.

    With `bare_keys`, a bare word is that key with nothing under it.
    """

    def __init__(
        self,
        section: Callable[[], type[Settings]],
        *,
        shorthand: Callable[[Node], tuple[str, ...]] | None = None,
        switchable: bool = False,
        bare_keys: bool = False,
    ) -> None:
        self._section = section  # called late, since `any` and `not` contain their own section
        self.shorthand = shorthand
        self.switchable = switchable
        self.bare_keys = bare_keys

    @property
    def section(self) -> type:
        return self._section()

    @property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.section)

    def part(self, key: str) -> Kind:
        return self.settings[key].kind

    def key_for(self, typed: str) -> str | None:
        return _keys_by_folded(self.section).get(normalize_key(typed))

    def unknown_key(self, typed: str, path: KeyPath) -> str:
        if typed.isdecimal():
            return f"a decimal comma cuts this number in two. Write a point before {typed}, as in 0.5."
        return f"{label(path)} has no setting {quote(typed)}. {self._remedy(typed)}"

    def _remedy(self, typed: str) -> str:
        if ":" in typed:
            return "Put a plain space after the colon."
        if "test" in self.settings and re.search("[<>=]", typed):
            return f"For a comparison, write {{test: {typed[:60]}}}."
        for key, entry in self.settings.items():
            if isinstance(entry.kind, Section) and entry.kind.key_for(typed):
                return f"It belongs under {key}."
        remedy = suggest(typed, self.settings)
        cut = " " in typed and not remedy.startswith("Did")
        return "Between braces, text that contains a comma needs quotes." if cut else remedy

    def normalize(self, node: Node, path: KeyPath, report: Report) -> Node:
        if self.switchable and node.text.lower() in YES:
            return node.with_value({})
        if self.bare_keys and node.text and not node.blank and node.text.lower() not in (*NO, "none"):
            node = node.with_value({node.text: node.with_value("")})
        if not isinstance(node.value, dict):
            if self.shorthand and node.value != "" and (keys := self.shorthand(node)):
                node = node.with_value(dict.fromkeys(keys, node))
            else:
                return node.with_value({}) if node.blank else node
        entries: dict[str, Node] = {}
        for typed, child in node.entries.items():
            key = self.key_for(typed)
            location = child.key_location or child.location
            if key is None:
                report.error(location, self.unknown_key(typed, path), ProblemCode.UNKNOWN_KEY)
            elif key not in entries or (entries[key].merged and not child.merged):
                entries[key] = self.settings[key].kind.normalize(child, (*path, key), report)
            elif not child.merged:
                report.error(
                    location, duplicate_remedy(typed, entries[key].key_location or location), ProblemCode.SYNTAX
                )
        return node.with_value(entries)

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if self.switchable and node.text.lower() in (*NO, "none"):
            return None
        settings = self.settings
        if not isinstance(node.value, dict):
            raise InvalidValue(f"{label(path)} takes settings, each written as key: value. {self._remedy(node.text)}")
        values = {
            settings[key].attribute: reader.read(settings[key].kind, node.value[key], (*path, key))
            for key in sorted(node.value, key=lambda key: not settings[key].kind.defines_names)
        }
        for key, entry in settings.items():
            if entry.default is MISSING and key not in node.value:
                raise InvalidValue(f"{label(path)} needs {quote(key)}. Add it.")
        if any(value is FAILED for value in values.values()):
            self._report_conflicts_of_the_rest(node, values, reader)
            return FAILED
        section = self.section(**values)
        for key, message in section.conflicts():
            reader.report.error(node.value.get(key, node).location, message, ProblemCode.CONFLICT)
        return section

    def _report_conflicts_of_the_rest(self, node: Node, values: dict[str, Any], reader: Reader) -> None:
        """Only a broken part, not a broken value, can be left out without making false conflicts."""
        broken = [entry for entry in self.settings.values() if values.get(entry.attribute) is FAILED]
        if all(isinstance(entry.kind, Section | ListOf) and entry.default is not MISSING for entry in broken):
            rest = {name: value for name, value in values.items() if value is not FAILED}
            for key, message in self.section(**rest).conflicts():
                if key in node.entries:
                    reader.report.error(node.entries[key].location, message, ProblemCode.CONFLICT)

    def describe(self) -> str:
        name = heading_of(self.section)
        return f"[{name.lower()}](#{name.lower()})"

    def json_schema(self) -> JsonSchema:
        forms: list[JsonSchema] = [{"$ref": f"#/$defs/{heading_of(self.section)}"}, {"type": "null"}]
        if self.shorthand or self.bare_keys:
            forms.append({"type": ["string", "number", "boolean"]})
        if self.switchable:
            forms.append({"type": "boolean"})
        return {"anyOf": forms}


class ListOf(Kind):
    """A list. One item needs no brackets."""

    def __init__(self, item: Kind, *, most: int = limits.VALUES, filled: bool = False) -> None:
        self.filled = filled
        self.item = item
        self.most = most

    def part(self, key: str) -> Kind:
        return self.item

    def normalize(self, node: Node, path: KeyPath, report: Report) -> Node:
        items = node.value if isinstance(node.value, list) else [] if node.value in ("", "~") else [node]
        return node.with_value(
            [self.item.normalize(item, (*path, str(index)), report) for index, item in enumerate(items)]
        )

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if self.filled and not node.items:
            raise InvalidValue(f"{label(path)} is empty. Give it an entry, or remove it.")
        if len(node.items) > self.most:
            raise InvalidValue(f"{label(path)} has more than {self.most} entries. Remove some.")
        items = [reader.read(self.item, item, (*path, str(index))) for index, item in enumerate(node.items)]
        return FAILED if any(item is FAILED for item in items) else tuple(items)

    def describe(self) -> str:
        return f"one or a list of: {self.item.describe()}"

    def json_schema(self) -> JsonSchema:
        item = self.item.json_schema()
        return {"anyOf": [{"type": "array", "items": item, "maxItems": self.most}, item, {"type": "null"}]}


class Named(Kind):
    """A mapping whose keys are names, kept as typed. A bare name, or a list of names, gets `bare` values."""

    def __init__(self, name: Kind, item: Kind, *, bare: str | None = None, most: int = limits.TEMPLATES) -> None:
        self.name = name
        self.item = item
        self.bare = bare
        self.most = most

    def part(self, key: str) -> Kind:
        return self.item

    def normalize(self, node: Node, path: KeyPath, report: Report) -> Node:
        entries = node.entries
        if not isinstance(node.value, dict) and not node.blank:
            names = node.value if isinstance(node.value, list) else [node]
            if self.bare is None or not all(name.text and ":" not in name.text for name in names):
                return node
            entries = {name.text: name.with_value(self.bare) for name in names}
        return node.with_value(
            {name: self.item.normalize(child, (*path, name), report) for name, child in entries.items()}
        )

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if not isinstance(node.value, dict):
            raise InvalidValue(f"{label(path)} takes lines like name: value, with no dash before the name.")
        if len(node.value) > self.most:
            raise InvalidValue(f"{label(path)} has more than {self.most} names. Remove some.")
        names = [
            reader.read(self.name, Node(name, child.key_location or child.location), (*path, name))
            for name, child in node.value.items()
        ]
        items = {name: reader.read(self.item, child, (*path, name)) for name, child in node.value.items()}
        return FAILED if any(part is FAILED for part in (*names, *items.values())) else NameTable(items)

    def describe(self) -> str:
        return f"for each {self.name.describe()}: {self.item.describe()}"

    def json_schema(self) -> JsonSchema:
        table = {"type": "object", "additionalProperties": self.item.json_schema()}
        return {"anyOf": [table, {"type": ["null"] if self.bare is None else ["null", "string", "array"]}]}


class NameTable(dict[str, Any]):
    """A dict that a frozen section can hold."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))
