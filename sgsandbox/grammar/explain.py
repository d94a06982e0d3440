"""Templates and their rules in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sgsandbox import arithmetic
from sgsandbox.grammar.edit.force_curves import curve_of
from sgsandbox.grammar.formula import VARIABLES, Code, Formula, Query, Value, constant_in, formulas_in, uses, walk
from sgsandbox.grammar.schema import DocumentSettings, Rule, Template, Urge, When
from sgsandbox.grammar.schema.lets import references
from sgsandbox.grammar.schema.minds import Script
from sgsandbox.grammar.schema.phrases import format_list, format_value
from sgsandbox.grammar.schema.rules import Effects, Option
from sgsandbox.grammar.schema.scalars import Vector

_LONGEST_SENTENCE = 110  # characters, which are three lines in the window's panel
_AHEAD = {"agent": "an agent", "movable": "something movable", "fixed": "something fixed", "nothing": "nothing"}
_AGGREGATES = {
    "sum": "a sum over",
    "mean": "a mean over",
    "least": "the least among",
    "most": "the most among",
    "nearest": "a value from",
    "sees": "a count of",
}
_SCRIPT_ACTIONS = {
    "go": "goes on",
    "wait": "waits",
    "left": "turns left",
    "right": "turns right",
    "back": "turns back",
    "random": "acts at random",
    "take": "takes it",
    "drop": "drops its load",
}


def explain_grammar(grammar: DocumentSettings) -> Iterator[str]:
    for label, text in (("Watch", grammar.watch), ("Try", grammar.try_)):
        if text:
            yield f"{label}: {text.replace('`', '')}"
    for name, form in grammar.forms.items():
        yield f"The form {name} is {form.phrase()}."
    for name, link in grammar.links.items():
        drawn = f"drawn as strands of radius {format_value(link.radius)}" if link.radius else "not drawn"
        started = [entry.template for entry in grammar.start if entry.link == name]
        beginning = f"start between things of {format_list(started)}, and " if started else ""
        yield f"Links of the kind {name} {beginning}are {drawn}."
    for name, template in grammar.templates.items():
        life = f" that lives {format_value(template.lifespan)} steps" if template.lifespan else ""
        mind, script = template.mind, template.mind and template.mind.script
        kind = f"an ant with the {mind.kind} mind" if mind else "an agent" if template.is_agent else "a block"
        urges = template.flight.urges if template.flight else ()
        velocity = template.flight and template.flight.velocity
        kept = template.flight.kept if template.flight else {}
        has_more = template.rules or script or urges or velocity or template.let or kept
        yield f"{name} is {kind}{life}{':' if has_more else '.'}"
        for let, value in template.let.items():
            yield f"  {let} is {format_value(value)}.{_sentence(explain_queries(template, value, let))}"
        if velocity:
            yield f"  Its next velocity is {format_value(velocity)}.{_sentence(explain_queries(template, velocity))}"
        for key, reference in kept.items():
            yield f"  It keeps {key.removeprefix('keep_')} {reference}."
        for urge in urges:
            yield f"  {_explain_urge(template, urge)}"
        for path, lines in script.lists().items() if script else ():
            if lines and script:
                yield f"  {explain_lines(script, path)}"
        for number, rule in enumerate(template.rules, start=1):
            first, *rest = rule_as_text(rule).splitlines()
            yield f"  {number}. {first}"
            yield from (" " * len(f"  {number}. ") + line for line in rest)
    camera = grammar.camera
    changing = [key for key, value in vars(camera).items() if uses(value, "time")]
    if doings := [
        *[f"glides through {len(camera.marks)} marks"] * (len(camera.marks) > 1),
        *[f"changes its {format_list(changing)}"] * bool(changing),
        *["follows the growth"] * camera.follow,
    ]:
        yield f"In a film, the camera {', and '.join(doings)}."
    if not isinstance(grammar.look, str):
        yield f"The look is {grammar.look.phrase()}."


def explain_lines(script: Script, path: tuple[str, ...]) -> str:
    """One situation or routine."""
    phrases = []
    for line in script.lists()[path]:
        action = script.action_of(line)
        phrase = _SCRIPT_ACTIONS[action] if action else f"follows the routine {line.do}"
        conditions = [*line.when.phrases(), *([f"a {line.ahead} is ahead"] if line.ahead else [])]
        phrases.append(f"{phrase} if {format_list(conditions)}" if conditions else phrase)
    opening = f"In the routine {path[1]}" if len(path) > 1 else f"With {_AHEAD[path[0]]} ahead"
    return (
        f"{opening}, it {', or else '.join(phrases) or ('does nothing' if len(path) > 1 else _SCRIPT_ACTIONS['go'])}."
    )


def explain_rule(rule: Rule) -> str:
    conditions = rule.when.phrases()
    opening = f"When {format_list(conditions)}" if conditions else "Every step"
    if rule.when.every is not None:
        others = conditions[1:]
        opening = f"Every {format_value(rule.when.every)} steps" if rule.when.every != 1 else "Every step"
        opening += f", if {format_list(others)}" if others else ""
    return f"{opening}, it {format_list(rule.phrases()) or 'does nothing'}."


class RuleLine(NamedTuple):
    depth: int  # 0 is a heading or a whole sentence, and more is an item of a list
    text: str
    condition: str = ""  # the phrase of the rule's own `when` that it is part of


def outline_rule(rule: Rule) -> list[RuleLine]:
    """A short rule as one sentence, and a long one as lists of its conditions and actions."""
    if len(sentence := explain_rule(rule)) <= _LONGEST_SENTENCE:
        return [RuleLine(0, sentence)]
    conditions, count = list(_condition_lines(rule.when, 1)), len(rule.when.phrases())
    lines = [RuleLine(0, "When all of these hold:" if count > 1 else "When:"), *conditions] if count else []
    opening = "Then it" if count else "Every step, it"
    if actions := _actions(replace(rule, choose=())):
        lines += [RuleLine(0, f"{opening}:"), *(RuleLine(1, action) for action in actions)]
    if rule.choose:
        lines.append(RuleLine(0, f"{'And it' if actions else opening} does one of these:"))
    elif not actions:
        lines.append(RuleLine(0, f"{opening} does nothing."))
    for option in rule.choose:
        first, *others = _actions(option) or ["does nothing"]
        lines += [RuleLine(1, f"{_share(option, rule)}: {first}"), *(RuleLine(2, f"and {each}") for each in others)]
    return lines


def rule_as_text(rule: Rule) -> str:
    return "\n".join(f"{'  ' * (depth - 1)}- {text}" if depth else text for depth, text, _ in outline_rule(rule))


def _condition_lines(when: When, depth: int, condition: str = "") -> Iterator[RuleLine]:
    for phrase in replace(when, any=(), not_=None).phrases():
        yield RuleLine(depth, phrase, condition or phrase)
    if when.any:
        whole = condition or explain_condition(when, "any")
        yield RuleLine(depth, "at least one of these holds:", whole)
        for option in when.any:
            yield from _alternative_lines(option, depth + 1, whole)
    if when.not_:
        whole = condition or explain_condition(when, "not")
        if len(phrases := when.not_.phrases()) < 2 and not (when.not_.any or when.not_.not_):
            yield RuleLine(depth, f"it is not so that {format_list(phrases) or 'always'}", whole)
        else:
            yield RuleLine(depth, "not all of these hold:" if len(phrases) > 1 else "it is not so that:", whole)
            yield from _condition_lines(when.not_, depth + 1, whole)


def _alternative_lines(when: When, depth: int, condition: str) -> Iterator[RuleLine]:
    if not (when.any or when.not_) and len(phrase := format_list(when.phrases())) <= _LONGEST_SENTENCE:
        yield RuleLine(depth, phrase or "always", condition)
    else:
        yield RuleLine(depth, "all of these hold:", condition)
        yield from _condition_lines(when, depth + 1, condition)


def _actions(effects: Effects) -> list[str]:
    """With a phrase for each product."""
    together, apart = Effects(produce=effects.produce).phrases(), [f"makes {each.phrase()}" for each in effects.produce]
    return [each for phrase in effects.phrases() for each in (apart if phrase in together else [phrase])]


def _share(option: Option, rule: Rule) -> str:
    weights = [each.weight for each in rule.choose if not isinstance(each.weight, Formula)]
    if isinstance(option.weight, Formula) or len(weights) < len(rule.choose) or not any(weights):
        return f"with the weight {format_value(option.weight)}"
    return f"{100 * option.weight / sum(weights):.3g}% of the time"


def explain_condition(when: When, key: str, name: str = "") -> str:
    """One key of `when`; under `sees` and `near`, one template."""
    attribute = "not_" if key == "not" else key
    value: Any = getattr(when, attribute)
    only: dict[str, Any] = {attribute: {name: value[name]} if isinstance(value, Mapping) else value}
    return format_list(When(**only).phrases())


def _sentence(text: str) -> str:
    return f" {text}" if text else ""


def _explain_urge(template: Template, urge: Urge) -> str:
    curve = curve_of(urge)
    queries = explain_queries(template, urge.vector) if urge.vector and not curve else ""
    return f"It {(curve or urge).phrase()} (weight {format_value(urge.weight)}).{_sentence(queries)}"


def explain_queries(template: Template, value: Value | Vector, own_let: str | None = None) -> str:
    """Whom the formula's queries choose, apart from those that an earlier let has named. Empty if it has none."""
    named: dict[Code, str] = {}
    for name, let in template.let.items():
        if name == own_let:
            break
        named |= {code: name for code in references(name, let) if constant_in(code) is None}
    phrases = [
        _query_phrase(each.argument, named)
        for each in walk(*(part.code for part in formulas_in(value)), into_queries=False)
        if isinstance(each.argument, Query) and (each,) not in named
    ]
    return f"It takes {', and '.join(dict.fromkeys(phrases))}." if phrases else ""


def _query_phrase(query: Query, lets: Mapping[Code, str]) -> str:
    def amount(code: Code, otherwise: str) -> str:
        if (known := constant_in(code)) is not None:
            return format_value(known)
        operator, name = code[0]
        is_a_name = len(code) == 1 and (operator == arithmetic.COUNTER or name in VARIABLES)
        return f"its {name}" if is_a_name else lets.get(code, otherwise)

    chosen = query.chosen
    kinds = " or ".join(chosen.who) or f"thing on its {' or '.join(map(str, chosen.links))} links"
    is_anybody = chosen.who or chosen.links
    who = f"each {kinds}" if is_anybody else "nobody"
    if chosen.nearest and is_anybody:
        most = 1 if query.aggregate == "nearest" else constant_in(chosen.nearest)
        who = f"the nearest {'' if most == 1 else 'few ' if most is None else f'{most:g} '}{kinds}"
    angle = chosen.angle and amount(chosen.angle, "some")
    near, far = (code and amount(code, "a varying distance") for code in (chosen.beyond, chosen.within))
    view = (
        "that it sees" if not angle else "all round" if angle == "180" else f"up to {angle} degrees from its velocity"
    )
    details = [
        view if angle or not chosen.links else "",
        f"from {near} to {far} away" if near and far else f"beyond {near}" if near else f"within {far}" if far else "",
        "for which its where holds" if chosen.where else "",
    ]
    return " ".join(filter(None, [_AGGREGATES[query.aggregate], who, *details]))
