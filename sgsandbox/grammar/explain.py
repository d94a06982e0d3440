"""Templates and their rules in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

from sgsandbox import arithmetic
from sgsandbox.grammar.formula import Code, Query, Value, constant_in, formulas_in, walk
from sgsandbox.grammar.schema import DocumentSettings, Rule, When
from sgsandbox.grammar.schema.minds import Script
from sgsandbox.grammar.schema.phrases import format_list, format_value
from sgsandbox.grammar.schema.scalars import Vector

_AHEAD = {"agent": "an agent", "movable": "something movable", "fixed": "something fixed", "nothing": "nothing"}
_AGGREGATES = {
    "sum": "a sum over",
    "mean": "a mean over",
    "least": "the least among",
    "most": "the most among",
    "nearest": "taken from",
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
    for name, template in grammar.templates.items():
        life = f" that lives {format_value(template.lifespan)} steps" if template.lifespan else ""
        mind, script = template.mind, template.mind and template.mind.script
        kind = f"an ant with the {mind.kind} mind" if mind else "an agent" if template.is_agent else "a block"
        urges = template.flight.urges if template.flight else ()
        velocity = template.flight and template.flight.velocity
        yield f"{name} is {kind}{life}{':' if template.rules or script or urges or velocity or template.let else '.'}"
        for let, value in template.let.items():
            yield f"  {let} is {explain_formula(value)}."
        if velocity:
            yield f"  Its next velocity is {explain_formula(velocity)}."
        for urge in urges:
            yield f"  It {urge.phrase()} (weight {format_value(urge.weight)})."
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


def explain_condition(when: When, key: str, name: str = "") -> str:
    """One key of `when`; under `sees` and `near`, one template."""
    attribute = "not_" if key == "not" else key
    value: Any = getattr(when, attribute)
    only: dict[str, Any] = {attribute: {name: value[name]} if isinstance(value, Mapping) else value}
    return format_list(When(**only).phrases())


def explain_formula(value: Value | Vector) -> str:
    """As it was typed, and whom each of its queries chooses."""
    text = format_value(value)
    instructions = walk(*(part.code for part in formulas_in(value)), into_queries=False)
    queries = [each for operator, each in instructions if operator == arithmetic.QUERY and isinstance(each, Query)]
    phrases = [
        phrase for query in queries if f"{query.aggregate}(" in text.lower() for phrase in [_query_phrase(query)]
    ]
    return f"{text} ({'; '.join(dict.fromkeys(phrases))})" if phrases else text


def _query_phrase(query: Query) -> str:
    def number(code: Code) -> str:
        return "a formula's value" if (known := constant_in(code)) is None else format_value(known)

    chosen = query.chosen
    who = " or ".join(chosen.who) or "nobody"
    if chosen.nearest:
        most = 1 if query.aggregate == "nearest" else constant_in(chosen.nearest)
        who = f"the nearest {'' if most == 1 else 'few ' if most is None else f'{most:g} '}{who}"
    details = [
        f"within {number(chosen.within)}" if chosen.within else "in view",
        f"beyond {number(chosen.beyond)}" if chosen.beyond else "",
        f"up to {number(chosen.angle)} degrees from its velocity" if chosen.angle else "",
        "for which the test after where holds" if chosen.where else "",
    ]
    return f"{_AGGREGATES[query.aggregate]} {'' if chosen.nearest else 'each '}{who} {', '.join(filter(None, details))}"
