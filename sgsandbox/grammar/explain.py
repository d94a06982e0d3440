"""Rules in plain words."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from sgsandbox.grammar.formula import Formula, Value
from sgsandbox.grammar.scalars import Vector
from sgsandbox.grammar.schema import ZERO, Count, Document, Effects, Product, Rule, Span, Turn, When
from sgsandbox.grammar.schema.minds import Script

_AHEAD = {"agent": "an agent", "movable": "something movable", "fixed": "something fixed", "nothing": "nothing"}
_DEEDS = {
    "go": "goes on",
    "wait": "waits",
    "left": "turns left",
    "right": "turns right",
    "back": "turns back",
    "random": "acts at random",
    "take": "takes it",
    "drop": "drops its load",
}


def explain_grammar(grammar: Document) -> Iterator[str]:
    for name, template in grammar.templates.items():
        life = f" that lives {_say(template.lifespan)} steps" if template.lifespan else ""
        mind, script = template.mind, template.mind and template.mind.script
        kind = f"an ant with the {mind.kind} mind" if mind else "an agent" if template.is_agent else "a block"
        yield f"{name} is {kind}{life}{':' if template.rules or script else '.'}"
        for path, lines in script.lists().items() if script else ():
            if lines and script:
                yield f"  {explain_lines(script, path)}"
        for number, rule in enumerate(template.rules, start=1):
            yield f"  {number}. {explain_rule(rule)}"


def explain_lines(script: Script, path: tuple[str, ...]) -> str:
    """One situation or routine."""
    phrases = []
    for line in script.lists()[path]:
        action = script.action_of(line)
        deed = _DEEDS[action] if action else f"follows the routine {line.do}"
        conditions = [*_conditions(line.when), *([f"a {line.ahead} is ahead"] if line.ahead else [])]
        phrases.append(f"{deed} if {_listed(conditions)}" if conditions else deed)
    opening = f"In the routine {path[1]}" if len(path) > 1 else f"With {_AHEAD[path[0]]} ahead"
    return f"{opening}, it {', or else '.join(phrases) or ('does nothing' if len(path) > 1 else _DEEDS['go'])}."


def explain_rule(rule: Rule) -> str:
    deeds = _effects(rule)
    if rule.prey:
        reach = "near it" if rule.prey.within is None else f"within {_say(rule.prey.within)}"
        deeds.insert(0, f"{'picks up' if rule.take else 'consumes'} one {rule.prey.template} {reach} (if it can)")
    if rule.drop:
        deeds.insert(0, "puts down what it carries (if anything)")
    if rule.choose:
        options = (
            f"{_listed(_effects(option)) or 'does nothing'} (weight {_say(option.weight)})" for option in rule.choose
        )
        deeds.append(f"does one of these: {'; or '.join(options)}")
    conditions = _conditions(rule.when)
    opening = f"When {_listed(conditions)}" if conditions else "Every step"
    if rule.when.every is not None:
        others = conditions[1:]
        opening = f"Every {_say(rule.when.every)} steps" if rule.when.every != 1 else "Every step"
        opening += f", if {_listed(others)}" if others else ""
    return f"{opening}, it {_listed(deeds) or 'does nothing'}."


def explain_condition(when: When, key: str, name: str = "") -> str:
    """One key of `when`; under `sees` and `near`, one template."""
    attribute = "not_" if key == "not" else key
    value: Any = getattr(when, attribute)
    return _listed(_conditions(When(**{attribute: {name: value[name]} if key in ("sees", "near") else value})))  # type: ignore[arg-type]


def _say(value: Value | Vector) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_say, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _range(low: Value | None, high: Value | None) -> str:
    if high is None:
        return f"at least {_say(low or 0)}"
    if low == high:
        return _say(high)
    return f"from {_say(low)} to {_say(high)}" if low else f"at most {_say(high)}"


def _sensed(name: str, count: Count) -> str:
    reach = "" if count.within is None else f" within {_say(count.within)}"
    return f"{'no' if count.max == 0 else _range(count.least, count.max)} {name}{reach}"


def _conditions(when: When) -> list[str]:
    phrases = [] if when.every is None else [f"its age is a multiple of {_say(when.every)}"]
    spans: dict[str, Span | None] = {
        "its age": when.age,
        "the step": when.step,
        "its generation": when.generation,
    }
    phrases += [f"{subject} is {_range(span.min, span.max)}" for subject, span in spans.items() if span]
    if when.chance is not None:
        odds = f"{when.chance * 100:.4g}%" if isinstance(when.chance, float) else f"({when.chance})"
        phrases.append(f"a {odds} chance comes up")
    if when.test is not None:
        phrases.append(f"{_say(when.test)} is true")
    phrases += [f"it sees {_sensed(name, count)}" for name, count in when.sees.items()]
    phrases += [f"it is near {_sensed(name, count)}" for name, count in when.near.items()]
    if when.carrying is not None:
        phrases.append(f"it carries {' or '.join(when.carrying) or 'nothing'}")
    if when.pattern:
        phrases.append("the cells round it match its pattern")
    if when.any:
        phrases.append(f"({' or '.join(_listed(_conditions(option)) or 'always' for option in when.any)})")
    if when.not_:
        phrases.append(f"it is not so that ({_listed(_conditions(when.not_)) or 'always'})")
    return phrases


def _turn(turn: Turn) -> str:
    angles = {"roll": turn.roll, "pitch": turn.pitch, "yaw": turn.yaw}
    return ", ".join(f"{axis} {_say(angle)}" for axis, angle in angles.items() if angle != 0) or "nothing"


def _offset(offset: Vector) -> str:
    x, y, z = offset
    if isinstance(x, Formula) or isinstance(y, Formula) or isinstance(z, Formula):
        return f"offset by {_say(offset)}"
    ways = {"to the side": math.hypot(x, y), "above" if z > 0 else "below": abs(z)}
    return _listed([f"{round(distance, 1) or distance:.4g} {way}" for way, distance in ways.items() if distance])


def _product(product: Product) -> str:
    details = [
        f"{words} {_say(value)}"
        for words, value, usual in (
            ("scaled by", product.scale, 1),
            ("with velocity", product.velocity, None),
            ("fanned out by", product.fan, None),
            ("jittered by", product.jitter, 0),
            ("moved by", product.move, ZERO),
            ("launched at", product.launch, None),
            ("scattered within", product.spread, 0),
        )
        if value is not None and value != usual
    ]
    details[:0] = [_offset(product.offset)] if product.offset != ZERO else []
    details += [f"turned by {_turn(product.turn)}"] if product.turn != Turn() else []
    details += [f"with {name} {_say(value)}" for name, value in product.set.items()]
    number = "one" if product.count == 1 else _say(product.count)
    return f"{number} {product.template}" + (f" ({', '.join(details)})" if details else "")


def _effects(effects: Effects) -> list[str]:
    phrases = [f"makes {_listed([_product(product) for product in effects.produce])}"] if effects.produce else []
    phrases += [f"sets {name} to {_say(value)}" for name, value in effects.set.items()]
    phrases += [f"adds {_say(value)} to {name}" for name, value in effects.add.items()]
    phrases += [f"leaves {_say(value)} of the scent {name}" for name, value in effects.deposit.items()]
    phrases += [f"turns by {_turn(effects.turn)}"] if effects.turn else []
    phrases += [f"becomes {effects.become}"] if effects.become is not None else []
    return [*phrases, "dies"] if effects.die else phrases
