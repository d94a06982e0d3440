"""Normalized values as the YAML that a person would write."""

import json
import re

from sgsandbox.grammar.parse.nodes import Node, Plain
from sgsandbox.grammar.problems import Location
from sgsandbox.grammar.schema.kinds import Kind, ListOf, Section
from sgsandbox.grammar.schema.scalars import Triple

WIDTH = 100
_ONE_A_LINE = ("templates", "parameters", "links", "forms", "scents", "start", "rules")


def shortened(kind: Kind, value: Plain) -> Plain:
    """With the shorthands that normalizing writes out."""
    if isinstance(kind, Triple) and kind.lone == "z" and isinstance(value, list) and value[:-1] == ["0", "0"]:
        return value[2]
    if isinstance(value, list):
        items = [shortened(kind.part(str(index)), item) for index, item in enumerate(value)]
        bare = isinstance(kind, ListOf) and len(items) == 1 and isinstance(items[0], str)
        return items[0] if bare else items
    if not isinstance(value, dict):
        return value
    first = next(iter(value.values()), None)
    if isinstance(kind, Section) and kind.shorthand and isinstance(first, str) and first:
        bare_form = dict.fromkeys(kind.shorthand(Node(first, Location(""))), first)
        if value == bare_form:
            return first
    return {key: shortened(kind.part(key), part) for key, part in value.items()}


def inline(value: Plain) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    plain = re.fullmatch(r"(-?[\w.(])[\w .()+*/^<>=%'!-]*", value) and not value.endswith(" ")
    return value if plain and value.count("(") == value.count(")") else json.dumps(value, ensure_ascii=False)


def entry(key: str, value: Plain, indent: int) -> str:
    """`key: value` from the key on, for a key in column `indent`."""
    line = f"{key}: {inline(value)}"
    if not value or isinstance(value, str) or (indent + len(line) <= WIDTH and not _unfolds(key, value)):
        return line
    if key == "curve" and isinstance(value, list):
        return f"{key}: [{_filled(value, indent + len(key) + 3)}]"
    return f"{key}:\n{' ' * (indent + 2)}{block(value, indent + 2)}"


def item(value: Plain, indent: int) -> str:
    """A list's item from after its dash on, for a dash in column `indent`."""
    is_rule = isinstance(value, dict) and not value.keys().isdisjoint(("when", "produce"))
    fits = isinstance(value, str) or (indent + len(inline(value)) <= WIDTH and not is_rule)
    return inline(value) if fits else block(value, indent + 2)


def block(value: Plain, indent: int) -> str:
    if isinstance(value, dict):
        lines = [entry(inline(key), part, indent) for key, part in value.items()]
    else:
        lines = [f"- {item(part, indent)}" for part in value]
    return f"\n{' ' * indent}".join(lines)


def _filled(items: list[Plain], indent: int) -> str:
    """As many to a line as fit."""
    lines = [inline(items[0])]
    for text in map(inline, items[1:]):
        if indent + len(lines[-1]) + len(text) + 3 <= WIDTH:
            lines[-1] += f", {text}"
        else:
            lines.append(text)
    return f",\n{' ' * indent}".join(lines)


def _unfolds(key: str, value: Plain) -> bool:
    return key in _ONE_A_LINE or (isinstance(value, dict) and bool(value.get("rules")))
