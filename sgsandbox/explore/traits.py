"""The values of a grammar that shape what it grows, and so are worth changing."""

from collections.abc import Iterator
from typing import NamedTuple

from sgsandbox.grammar.edit.rewriting import node_at
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import KeyPath, Kind, Section
from sgsandbox.grammar.schema.scalars import Number, Target, Triple

_FLIGHT = ("max_velocity", "max_acceleration", "separation", "alignment", "cohesion", "random", "direction")
_LEFT_ALONE = {"priority", "points", "position", "counters", "set", "add"}


class Trait(NamedTuple):
    path: KeyPath
    kind: Kind
    text: str

    @property
    def number(self) -> float | None:
        try:
            return float(self.text) if isinstance(self.kind, Number) else None
        except ValueError:
            return None


def traits_of(grammar: Grammar) -> Iterator[Trait]:
    """What is written in the templates that are used and in the start entries, and every agent's weights."""
    for name in used_templates(grammar):
        path: KeyPath = ("templates", name)
        node, kind = node_at(grammar.effective, path), DOCUMENT.part("templates").part(name)
        assert node
        yield from (_as_formula(grammar, trait) for trait in _leaves(kind, node, path))
        if (flight := grammar.templates[name].flight) is not None and flight.velocity is None:
            for key in (key for key in _FLIGHT if node_at(node, ("flight", key)) is None):
                yield Trait((*path, "flight", key), kind.part("flight").part(key), f"{getattr(flight, key):g}")
    if start := node_at(grammar.effective, ("start",)):
        yield from _leaves(DOCUMENT.part("start"), start, ("start",))


def used_templates(grammar: Grammar) -> list[str]:
    """Those that are started or made, since a scene from the window has a palette of others. On a terrain, all."""
    used = list(dict.fromkeys(grammar.templates if grammar.terrain else (entry.template for entry in grammar.start)))
    for name in used:
        for outcome in (outcome for rule in grammar.templates[name].rules for outcome in rule.outcomes()):
            for made in (*(product.template for product in outcome.produce), outcome.become):
                if made is not None and made not in used:
                    used.append(made)
    return used


def _as_formula(grammar: Grammar, trait: Trait) -> Trait:
    """A target that names no template is a vector formula."""
    is_formula = isinstance(trait.kind, Target) and trait.text not in grammar.templates
    return trait._replace(kind=Number()) if is_formula else trait


def _leaves(kind: Kind, node: Node, path: KeyPath) -> Iterator[Trait]:
    if isinstance(kind, Target) and node.items:
        kind = kind.point
    if isinstance(node.value, str):
        yield Trait(path, kind.item if isinstance(kind, Triple) else kind, node.text)
    for index, item in enumerate(node.items):
        yield from _leaves(kind.item if isinstance(kind, Triple) else kind.part(str(index)), item, (*path, str(index)))
    for key, child in node.entries.items():
        if not (isinstance(kind, Section) and key in _LEFT_ALONE):
            yield from _leaves(kind.part(key), child, (*path, key))
