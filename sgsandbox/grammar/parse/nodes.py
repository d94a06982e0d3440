"""A YAML document as a tree whose scalars are still text and know their place."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import NamedTuple

from sgsandbox.grammar import limits
from sgsandbox.grammar.problems import GrammarError, Place, Problem, ProblemCode

Plain = str | list["Plain"] | dict[str, "Plain"]


class Extent(NamedTuple):
    """Where a node stands in the text, in characters."""

    start: int
    end: int
    style: str  # flow, block, or whole for a scalar or an alias, which have no parts to edit
    key: tuple[int, int] | None = None


@dataclass(slots=True)
class Node:
    """Never changed once built: aliases and edited grammars share nodes."""

    value: "str | list[Node] | dict[str, Node]"
    place: Place
    key_place: Place | None = None
    merged: bool = False  # came through `<<`, so a key written beside it wins
    extent: Extent | None = None  # only as parsed, before tidying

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

    def holding(self, value: "str | list[Node] | dict[str, Node]") -> "Node":
        return Node(value, self.place, self.key_place, self.merged)

    def under(self, key: "Node") -> "Node":
        extent = self.extent and key.extent and self.extent._replace(key=key.extent[:2])
        return Node(self.value, self.place, key.place, extent=extent)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.items or self.entries.values())


def to_plain(node: Node) -> Plain:
    if isinstance(node.value, dict):
        return {key: to_plain(child) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [to_plain(child) for child in node.value]
    return node.value


def from_python(value: object, place: Place) -> Node:
    """The tree that typing `value` into a file would give."""
    remaining = limits.VALUES

    def convert(part: object, depth: int) -> Node:
        nonlocal remaining
        remaining -= 1
        if remaining < 0 or depth > limits.NESTING:
            raise GrammarError([Problem(place, "this value is too large or nested too deeply.", ProblemCode.TOO_LARGE)])
        if isinstance(part, Mapping):
            return Node({str(key): convert(child, depth + 1) for key, child in part.items()}, place)
        if isinstance(part, Iterable) and not isinstance(part, str | Number):
            return Node([convert(child, depth + 1) for child in part], place)
        return Node("" if part is None else str(part), place)

    return convert(value, 0)
