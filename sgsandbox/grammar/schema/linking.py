"""The keys that make and remove links."""

from __future__ import annotations

from dataclasses import MISSING
from typing import Any

from sgsandbox.grammar.formula import LinkEnds, Value
from sgsandbox.grammar.parse.formulas import WAYS
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.problems import InvalidValue
from sgsandbox.grammar.schema.common import DISTANCE, Conflicts
from sgsandbox.grammar.schema.kinds import KeyPath, ListOf, Reader, Section, Settings, setting
from sgsandbox.grammar.schema.phrases import format_value
from sgsandbox.grammar.schema.scalars import Angle, DeclaredName, NeighbourTest, TemplateName, Word


class LinkName(DeclaredName):
    noun, key = "kind of link", "links"


class OwnLinks(LinkName):
    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        way, kind = self.read_wrapped(WAYS, node, path, reader)
        return LinkEnds(kind, WAYS[way]) if way else LinkEnds(kind)

    def describe(self) -> str:
        return "kind of link, `outgoing(kind)` or `incoming(kind)`"


class NewLinkSection(Section):
    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        source = node.entries["from"].items if "from" in node.entries else ()
        if node.text in reader.links or {each.text for each in source} & (
            {"previous", "producer"} - {*reader.templates}
        ):
            raise InvalidValue(
                "a rule's own link needs a thing that is there, as in {kind: rope, to: post}. "
                "To link a product, put link inside it: produce: {template: post, link: rope}."
            )
        return super().read(node, path, reader)


def _details(*details: tuple[str, Value | None]) -> str:
    return "".join(f" {words.format(format_value(value))}" for words, value in details if value is not None)


class ProductLink(Settings):
    """A link that runs to each copy of a product. A bare name is `kind`."""

    kind: str = setting(LinkName(), MISSING, "Of which kind.")
    from_: str = setting(
        Word("producer", "previous"),
        "producer",
        "Where it starts. `previous` is the last product that was linked in this way, here or by an ancestor.",
    )

    def phrase(self) -> str:
        return f"linked by {self.kind} from {'its producer' if self.from_ == 'producer' else 'the previous one'}"


class NewLink(Settings):
    """A link with the nearest such thing to which it has none of this kind. The rule fires only if it gets one."""

    kind: str = setting(LinkName(), MISSING, "Of which kind.")
    to: tuple[str, ...] = setting(ListOf(TemplateName()), (), "It runs to a thing of these templates.")
    from_: tuple[str, ...] = setting(ListOf(TemplateName()), (), "It runs from a thing of these templates.")
    within: Value | None = setting(DISTANCE, None, "As in a query.", default_text="`max_distance`", slider=(0, 30))
    beyond: Value | None = setting(DISTANCE, None, "As in a query.", slider=(0, 30))
    angle: Value = setting(
        Angle(0, 180, wide=True), 180.0, "As in a query, but all round unless given.", slider=(0, 180)
    )
    where: Value | None = setting(NeighbourTest(), None, "As in a query.")

    def conflicts(self) -> Conflicts:
        if bool(self.to) == bool(self.from_):
            yield "from", "a link needs either to or from, with a template. Give just one."

    def phrase(self) -> str:
        details = _details(
            ("within {}", self.within),
            ("beyond {}", self.beyond),
            ("up to {} degrees from its velocity", None if self.angle == 180 else self.angle),
            ("for which {} holds", self.where),
        )
        whom = f"{'to' if self.to else 'from'} the nearest {' or '.join(self.to or self.from_)}"
        return f"makes a {self.kind} link {whom}{details} (if it can)"


class Cut(Settings):
    """The shortest of its links that fits. The rule fires only if it gets one. A bare name is `link`."""

    link: LinkEnds = setting(OwnLinks(), MISSING, "Which of its links.")
    longer_than: Value | None = setting(DISTANCE, None, "Only one that is longer than this.", slider=(0, 8))
    where: Value | None = setting(NeighbourTest(), None, "Only one for whose other end this holds.")

    def phrase(self) -> str:
        details = _details(("longer than {}", self.longer_than), ("for which {} holds", self.where))
        return f"one {self.link} link{details} (if it can)"
