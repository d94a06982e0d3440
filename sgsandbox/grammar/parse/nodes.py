"""A YAML document as a tree whose scalars are still text and know their place."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import NamedTuple

from sgsandbox.grammar import limits
from sgsandbox.grammar.problems import GrammarError, Location, Problem, ProblemCode

Plain = str | list["Plain"] | dict[str, "Plain"]


class TextRange(NamedTuple):
    """Where a node stands in the text, in characters."""

    start: int
    end: int
    style: str  # flow, block, or whole for a scalar or an alias, which have no parts to edit
    key: tuple[int, int] | None = None


@dataclass(slots=True)
class Node:
    """Never changed once built: aliases and edited grammars share nodes."""

    value: "str | list[Node] | dict[str, Node]"
    location: Location
    key_location: Location | None = None
    merged: bool = False  # came through `<<`, so a key written beside it wins
    extent: TextRange | None = None  # only as parsed, before normalizing

    @property
    def blank(self) -> bool:
        return isinstance(self.value, str) and self.value.lower() in ("", "~", "null")

    @property
    def entries(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        return self.value if isinstance(self.value, list) else []

    @property
    def text(self) -> str:
        return self.value.strip() if isinstance(self.value, str) else ""

    def with_value(self, value: "str | list[Node] | dict[str, Node]") -> "Node":
        return Node(value, self.location, self.key_location, self.merged)

    def under(self, key: "Node") -> "Node":
        extent = self.extent and key.extent and self.extent._replace(key=key.extent[:2])
        return Node(self.value, self.location, key.location, extent=extent)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.items or self.entries.values())


def to_plain(node: Node) -> Plain:
    if isinstance(node.value, dict):
        return {key: to_plain(child) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [to_plain(child) for child in node.value]
    return node.value


def from_python(value: object, location: Location) -> Node:
    """The tree that typing `value` into a file would give."""
    remaining = limits.VALUES

    def convert(part: object, depth: int) -> Node:
        nonlocal remaining
        remaining -= 1
        if remaining < 0 or depth > limits.NESTING:
            raise GrammarError(
                [Problem(location, "this value is too large or nested too deeply.", ProblemCode.TOO_LARGE)]
            )
        if isinstance(part, Mapping):
            return Node({str(key): convert(child, depth + 1) for key, child in part.items()}, location)
        if isinstance(part, Iterable) and not isinstance(part, str | Number):
            return Node([convert(child, depth + 1) for child in part], location)
        return Node("" if part is None else str(part), location)

    return convert(value, 0)
