"""A rule as tokens that lie around an agent, and what adding, moving or removing one does to the rule.

Rules are handled here as normalized plain data, so whatever has no token stays as it was written.
"""

import copy
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from sgsandbox.app.model.session import format_vector
from sgsandbox.engine.inspection import Inspection
from sgsandbox.errors import InputError
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.schema import Rule
from sgsandbox.grammar.schema.phrases import format_value

PlainRule = dict[str, Any]
MAX_COUNT_TOKENS = 12  # tokens shown for one count


class Badge(NamedTuple):
    """A token for a condition or action that names no template."""

    name: str
    meaning: str
    initial_value: Any


BADGES = {
    "chance": Badge("Dice", "The rule fires only now and then, by chance.", "0.2"),
    "age": Badge("Timer", "The rule fires once, at a certain age.", {"min": "20", "max": "20"}),
    "every": Badge("Looped timer", "The rule fires again and again, with a pause between.", "20"),
    "die": Badge("Stop", "The thing disappears when the rule fires.", "true"),
}
# A rule has at most one of these. Each is a condition too: without such a link or thing, the rule does not fire.
LINK_ACTIONS = {
    "link": Badge("Link to a neighbour", "Links it to the nearest thing that fits, or else the rule waits.", None),
    "cut": Badge("Cut a link", "Removes the shortest of its links that fits, or else the rule waits.", None),
    "split": Badge("Split a link", "Puts a new thing into the shortest link that fits, or else the rule waits.", None),
}


class Token(NamedTuple):
    role: str  # a key of BADGES or LINK_ACTIONS, or sees, near or produce
    template: str = ""
    number: int = 0  # which product, or which of a count's tokens


class ViewCone(NamedTuple):
    ahead: Floats
    near: float
    far: float
    angle: float

    def role_at(self, offset: Floats) -> str:
        distance = float(np.linalg.norm(offset))
        if distance == 0:
            return "produce"
        if distance <= self.near:
            return "near"
        in_cone = offset @ self.ahead >= distance * math.cos(math.radians(self.angle))
        return "sees" if distance <= self.far and in_cone else "produce"


def tokens_of(rule: Rule) -> Iterator[Token]:
    yield from (Token(role) for role in ("chance", "age", "every") if getattr(rule.when, role) is not None)
    if rule.die:
        yield Token("die")
    yield from (Token(role) for role in LINK_ACTIONS if getattr(rule, role))
    for role in ("sees", "near"):
        for name, count in getattr(rule.when, role).items():
            if isinstance(count.least, int):
                yield from (Token(role, name, number) for number in range(min(count.least, MAX_COUNT_TOKENS)))
    yield from (Token("produce", product.template, number) for number, product in enumerate(rule.produce))


def product_offset(rule: Rule, token: Token, thing: Inspection) -> Floats:
    parts = [thing.number(part) for part in rule.produce[token.number].offset]
    offset: Floats = np.array(parts) * thing.variables["scale"]
    return offset


def _least(count: Mapping[str, str] | None) -> int:
    typed = "0" if count is None else count.get("min", "0" if "max" in count else "1")
    if not typed.isdecimal():
        raise InputError("This count is a formula. Change it in the form on the right.")
    return int(typed)


def added(rule: PlainRule, role: str, template: str = "", offset: Floats | None = None) -> tuple[PlainRule, Token]:
    """`offset` is in units of the producer's scale."""
    rule = copy.deepcopy(rule)
    if role == "die":
        return rule | {"die": "true"}, Token(role)
    if role == "produce":
        rule.setdefault("produce", []).append({"template": template})
        token = Token(role, template, len(rule["produce"]) - 1)
        return moved(rule, token, offset), token
    rule = {"when": {}} | rule  # conditions read best first
    if role in BADGES:
        rule["when"].setdefault(role, BADGES[role].initial_value)
        return rule, Token(role)
    counts = rule["when"].setdefault(role, {})
    number = _least(counts.get(template))
    count = counts[template] = counts.get(template, {}) | {"min": str(number + 1)}
    if count.get("max") == str(number):
        del count["max"]
    return rule, Token(role, template, number)


def moved(rule: PlainRule, token: Token, offset: Floats | None) -> PlainRule:
    rule = copy.deepcopy(rule)
    rule["produce"][token.number].pop("offset", None)
    if offset is not None and offset.any():
        rule["produce"][token.number]["offset"] = format_vector(offset.round(1))
    return rule


def removed(rule: PlainRule, token: Token) -> PlainRule:
    rule = copy.deepcopy(rule)
    when = rule.get("when", {})
    if token.role in ("die", *LINK_ACTIONS):
        del rule[token.role]
    elif token.role == "produce":
        del rule["produce"][token.number]
    elif token.role in BADGES:
        del when[token.role]
    else:
        counts = when[token.role]
        left = _least(counts[token.template]) - 1
        counts[token.template]["min"] = str(left)
        if left == 0 and "max" not in counts[token.template]:
            del counts[token.template]
        if not counts:
            del when[token.role]
    return {key: value for key, value in rule.items() if value not in ({}, [])}


def link_caption(rule: Rule) -> str:
    """What its link, cut or split does, in a few words."""
    if link := rule.link:
        words = f"link {'to' if link.to else 'from'} {' or '.join(link.to or link.from_)} by {link.kind}"
        reach = link.within
        return (
            words
            + ("" if reach is None else f"\nwithin {format_value(reach)}")
            + "\nif its test holds" * (link.where is not None)
        )
    cut = rule.split or rule.cut
    assert cut
    lines = [f"split {cut.link} with {rule.split.with_.template}" if rule.split else f"cut {cut.link}"]
    lines += [] if cut.longer_than is None else [f"if longer than {format_value(cut.longer_than)}"]
    return "\n".join(lines + ["if its test holds"] * (cut.where is not None))


def described(role: str, template: str, offset: Floats | None) -> str:
    """What a token in this role does, as the end of a sentence about the thing."""
    if role in BADGES:
        return f"has the {BADGES[role].name.lower()}"
    if role in LINK_ACTIONS:
        return "makes a link" if role == "link" else f"{role}s a link"
    if role == "produce":
        return f"makes a {template} {'here' if offset is not None and offset.any() else 'as a trace'}"
    return f"looks for a {template} in its {'personal space' if role == 'near' else 'field of view'}"
