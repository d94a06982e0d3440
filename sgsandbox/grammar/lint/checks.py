"""Warnings about a grammar that is valid but probably not what its author meant."""

import math
import re
from collections.abc import Iterator

from sgsandbox.grammar.formula import draws, estimate, instructions_in
from sgsandbox.grammar.lint.forecast import first_overflow, has_noise
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.problems import Problem, ProblemCode, quote
from sgsandbox.grammar.schema import Rule, SpanSettings, Template, Turn, When
from sgsandbox.interrupts import Uninterrupted

_EFFORT = 500_000  # instructions for trying tests at each age, which keeps `check` quick


def warnings_for(grammar: Grammar) -> list[Problem]:
    checks = (
        _runaway,
        _idle_rules,
        _empty_rules,
        _short_lived_links,
        _unused_lets,
        _outrun_views,
        _unseen_turns,
        _empty_start,
        _dead_ends,
    )
    return sorted({*grammar.doubts, *(problem for check in checks for problem in check(grammar))})


def is_runaway(warning: Problem) -> bool:
    return warning.code is ProblemCode.RUNAWAY


def rule_name(template: str, index: int) -> str:
    return f"rule {index + 1} of {quote(template)}"


def _number(value: object, otherwise: float) -> float:
    return value if isinstance(value, int | float) else otherwise


def _runaway(grammar: Grammar) -> Iterator[Problem]:
    if overflow := first_overflow(grammar):
        limit = getattr(grammar.world.limits, overflow.kind)
        splits = grammar.templates[overflow.template].rules[overflow.rule].split
        remedy = "Give the split longer_than" if splits else "Shorten lives"
        yield Problem(
            grammar.place("templates", overflow.template, "rules", overflow.rule),
            f"{rule_name(overflow.template, overflow.rule)} will reach the limit of {limit:,} {overflow.kind} "
            f"at about step {overflow.step}. {remedy}, or add a condition such as generation: {{max: 5}}.",
            ProblemCode.RUNAWAY,
        )


def _idle_rules(grammar: Grammar) -> Iterator[Problem]:
    outcomes = [
        outcome for template in grammar.templates.values() for rule in template.rules for outcome in rule.outcomes()
    ]
    produced = {outcome.become for outcome in outcomes if outcome.become is not None}
    produced |= {product.template for outcome in outcomes for product in outcome.produce}
    made = produced | {entry.template for entry in grammar.start}
    made |= set(grammar.templates) if grammar.terrain else set()  # things are painted onto a terrain
    tests = tuple(rule.when.test for template in grammar.templates.values() for rule in template.rules)
    most_ages = min(2000, _EFFORT // (instructions_in(tests) or 1))
    for name, template in grammar.templates.items():
        oldest, ender = _number(template.lifespan, 0) or math.inf, None
        for index, rule in enumerate(template.rules):
            reason = _why_never(rule, oldest, ender, made, most_ages)
            if name not in produced and _number(rule.when.generation and rule.when.generation.min, 0) > 0:
                reason = f"no rule produces {quote(name)}, so its generation is always 0. Remove that condition."
            if reason:
                location = grammar.place("templates", name, "rules", index)
                yield Problem(location, f"{rule_name(name, index)} can never fire: {reason}", ProblemCode.NO_EFFECT)
            elif (age := _ending_age(rule)) <= oldest and age < math.inf:
                oldest, ender = age - 1, index


def _empty_rules(grammar: Grammar) -> Iterator[Problem]:
    for name, template in grammar.templates.items():
        for index, rule in enumerate(template.rules):
            if rule == Rule(when=rule.when) != Rule():
                yield Problem(
                    grammar.place("templates", name, "rules", index),
                    f"{rule_name(name, index)} has conditions but does nothing. Add an effect, such as produce, "
                    "with no dash of its own.",
                    ProblemCode.NO_EFFECT,
                )


def _short_lived_links(grammar: Grammar) -> Iterator[Problem]:
    for name, template in grammar.templates.items():
        for index, rule in enumerate(template.rules):
            products = [product for outcome in rule.outcomes() if outcome.die for product in outcome.produce]
            if (rule.split and rule.die) or any(each.link and each.link.from_ == "producer" for each in products):
                yield Problem(
                    grammar.place("templates", name, "rules", index),
                    f"{rule_name(name, index)} links a product to a thing that dies, so the link goes at once. "
                    "Use become in place of die.",
                    ProblemCode.NO_EFFECT,
                )


def _words_in(node: Node) -> Iterator[str]:
    yield from re.findall(r"\w+", node.text)
    for child in node.items or node.entries.values():
        yield from _words_in(child)


def _unused_lets(grammar: Grammar) -> Iterator[Problem]:
    """Goes by the text, since a constant leaves no trace in the code. A template may hold lets for its heirs."""
    words: dict[str, set[str]] = {name: set() for name in grammar.templates}
    for name in (name for name, template in grammar.templates.items() if template.let):
        parts = grammar.effective.entries["templates"].entries[name].entries
        own = {word for key in ("let", "rules", "flight", "mind") if key in parts for word in _words_in(parts[key])}
        ancestor: str | None = name
        while ancestor is not None:
            words[ancestor] |= own
            ancestor = grammar.templates[ancestor].extends
    for name in grammar.templates:
        written = grammar.written.entries["templates"].entries[name].entries.get("let")
        for let in written.entries if written else ():
            if not words[name].issuperset(re.findall(r"\w+", let)):
                yield Problem(
                    grammar.place("templates", name, "let", let),
                    f"nothing uses the let {quote(let)} of {quote(name)}. Use it in a rule or in flight, or remove it.",
                    ProblemCode.NO_EFFECT,
                )


def _ending_age(rule: Rule) -> float:
    """The age at which this rule is certain to end the thing."""
    when = rule.when
    ends = all(outcome.die or outcome.become is not None for outcome in rule.outcomes())
    timers = (when.every, *((when.age.min, when.age.max) if when.age else ()))
    certain = all(isinstance(timer, int | None) for timer in timers) and rule.is_certain
    if ends and certain and when == When(every=when.every, age=when.age):
        return _first_age(when)
    return math.inf


def _first_age(when: When) -> float:
    period = _number(when.every, 1)
    return math.ceil(max(1, _number(when.age and when.age.min, 1)) / period) * period


def _why_never(rule: Rule, oldest: float, ender: int | None, made: set[str], most_ages: int) -> str | None:
    when = rule.when
    if when.chance == 0:
        return "its chance is 0. Raise it."
    if rule.choose and all(option.weight == 0 for option in rule.choose):
        return "every option has the weight 0. Raise one."
    ages = (
        range(1, int(oldest) + 1) if oldest <= most_ages and not draws(when.test) and not has_noise(when.test) else ()
    )
    if when.test == 0 or (when.test and ages and all(estimate(when.test, {"age": age}) == 0 for age in ages)):
        return "its test is always false. Change it."
    for key, least in (("age", 1), ("step", 1), ("generation", 0)):
        span: SpanSettings = getattr(when, key) or SpanSettings()
        if _number(span.max, math.inf) < least:
            return f"rules first look at {key} 1. Use 1 or more."
        if _number(span.min, 0) > _number(span.max, math.inf):
            return f"the min of its {key} is above the max. Swap them."
    if _first_age(when) > _number(when.age and when.age.max, math.inf):
        return f"no age in its range is a multiple of {when.every}. Widen the range, or remove every."
    if _first_age(when) > oldest:
        if ender is not None:
            return f"rule {ender + 1} always ends the thing first. Move this rule above it, or fire it sooner."
        return f"it waits for age {_first_age(when):g}, but the lifespan is {oldest:g}. Raise the lifespan."
    counts = [*when.sees.items(), *when.near.items()]
    if any(_number(count.least, 0) > _number(count.max, math.inf) for _, count in counts):
        return "the min of a count is above its max. Swap them."
    needed = [name for name, count in counts if _number(count.least, 0) > 0]
    for name in (*needed, *([rule.prey.template] if rule.prey else [])):
        if name not in made:
            return f"nothing starts or produces {quote(name)}. Add it to start."
    return None


def _looks_ahead(template: Template) -> bool:
    flight = template.flight
    flocks = flight and not flight.velocity and flight.flocks_with != () and (flight.alignment or flight.cohesion)
    return bool(flocks) or any(count.within is None for rule in template.rules for count in rule.when.sees.values())


def _outrun_views(grammar: Grammar) -> Iterator[Problem]:
    for name, template in grammar.templates.items():
        flight = template.flight
        speed = _number(flight.max_velocity, 0) if flight and not flight.velocity else 0
        sight = _number(template.view.max_distance, math.inf)
        if speed > sight > 0 and _looks_ahead(template):
            yield Problem(
                grammar.place("templates", name, "flight", "max_velocity"),
                f"{quote(name)} can fly {speed:g} a step but sees only {sight:g} far, so it outruns its view. "
                "Lower max_velocity or raise max_distance.",
                ProblemCode.SUSPICIOUS,
            )


def _unseen_turns(grammar: Grammar) -> Iterator[Problem]:
    for name, template in grammar.templates.items():
        for index, rule in enumerate(template.rules):
            for product in (product for outcome in rule.outcomes() for product in outcome.produce):
                made = grammar.templates[product.template]
                idle = made.pose is None and not made.is_agent and not made.rules
                if idle and product.turn != Turn() and product.move == (0, 0, 0):
                    yield Problem(
                        grammar.place("templates", name, "rules", index, "produce"),
                        f"this turn will not show, since {quote(product.template)} is drawn upright. "
                        "Give that template pose: aligned.",
                        ProblemCode.NO_EFFECT,
                    )


def _dead_ends(grammar: Grammar) -> Iterator[Problem]:
    if grammar.terrain:
        with Uninterrupted():
            from sgsandbox.grammar.lint.colonies import reachability_problems  # it loads NumPy

        for where, message, _ in reachability_problems(grammar):
            yield Problem(grammar.place(*where), message, ProblemCode.TERRAIN)


def _empty_start(grammar: Grammar) -> Iterator[Problem]:
    if grammar.is_empty:
        yield Problem(
            grammar.place(),
            "nothing is started, so the world is empty. Add start: with a template.",
            ProblemCode.NO_EFFECT,
        )
