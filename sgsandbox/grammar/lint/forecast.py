"""A rough forecast of the population, from expected numbers alone."""

import math
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from sgsandbox import arithmetic
from sgsandbox.grammar.formula import Value, draws, estimate, instructions_in, instructions_of, uses
from sgsandbox.grammar.schema import DocumentSettings, Rule, SpanSettings, Template, When
from sgsandbox.grammar.schema.kinds import settings_of

_HORIZON = 2000  # steps, since a window runs on past `steps`
_EFFORT = 60_000  # rules tried, which keeps `check` quick
_PLAIN_RULE = 40  # instructions and inner conditions; a longer rule counts as several
_DRAWS = (0.1, 0.3, 0.5, 0.7, 0.9)  # at which a test that draws is tried
# Listed by exclusion, so that a new condition is not taken to hold always.
_UNPREDICTABLE = [
    entry
    for key, entry in settings_of(When).items()
    if key not in ("age", "step", "generation", "chance", "every", "test", "not", "any")
]


class Overflow(NamedTuple):
    step: int
    kind: str  # agents or blocks
    template: str
    rule: int


class _Cohort(NamedTuple):
    template: str
    born: int
    generation: int
    scale: float


def _likelihood(when: When, known: dict[str, float]) -> float | None:
    """How likely the conditions are to hold, or None where that takes a real run to know."""
    is_unpredictable = any(getattr(when, entry.attribute) != entry.default for entry in _UNPREDICTABLE)
    factors: list[float | None] = [None] if is_unpredictable else []
    for name in ("age", "step", "generation"):
        if span := getattr(when, name):
            factors.append(_inside(span, known[name], known))
    if when.chance is not None:
        factors.append(estimate(when.chance, known))
    if when.every is not None:
        period = estimate(when.every, known)
        factors.append(period and float(known["age"] % period == 0))
    if when.test is not None:
        factors.append(_truth(when.test, known))
    if when.not_:
        inner = _likelihood(when.not_, known)
        factors.append(None if inner is None else 1 - inner)
    if when.any:
        options = [_likelihood(option, known) for option in when.any]
        factors.append(None if None in options else 1 - math.prod(1 - (each or 0) for each in options))
    if 0 in factors:
        return 0.0
    return None if None in factors else math.prod(factor or 0 for factor in factors)


def has_noise(value: object) -> bool:
    """`estimate` takes all noise for 0."""
    return any(operator == arithmetic.NOISE for operator, _ in instructions_of(value))


def _truth(test: Value, known: dict[str, float]) -> float | None:
    truth = estimate(test, known)
    if truth is None or has_noise(test):
        return None
    if truth and draws(test):
        return sum(bool(estimate(test, known, partial(float, draw))) for draw in _DRAWS) / len(_DRAWS)
    return float(bool(truth))


def _inside(span: SpanSettings, number: float, known: dict[str, float]) -> float | None:
    low = 0 if span.min is None else estimate(span.min, known)
    high = math.inf if span.max is None else estimate(span.max, known)
    return None if low is None or high is None else float(low <= number <= high)


def _may_still_act(template: Template, cohort: _Cohort, step: int) -> bool:
    def over(span: SpanSettings | None, number: int) -> bool:
        return span is not None and isinstance(span.max, int) and number > span.max

    return any(
        not over(rule.when.age, step - cohort.born)
        and not over(rule.when.step, step)
        and not over(rule.when.generation, cohort.generation)
        for rule in template.rules
    )


def _amounts(template: Template) -> tuple[object, ...]:
    """The values on which its numbers depend."""
    outcomes = [outcome for rule in template.rules for outcome in rule.outcomes()]
    counts = [product.count for outcome in outcomes for product in outcome.produce]
    return (template.lifespan, *(rule.when for rule in template.rules), *(each.weight for each in outcomes), *counts)


def _period(template: Template) -> int:
    """After how many steps its behaviour repeats, or 0 if its very age matters."""
    whens = [part for rule in template.rules for part in rule.when.parts()]
    periods = [when.every for when in whens if when.every is not None]
    if template.lifespan or any(when.age for when in whens) or uses(_amounts(template), "age", "born"):
        return 0
    return math.lcm(*map(int, periods)) if all(isinstance(period, int) for period in periods) else 0  # type: ignore[arg-type]


class _Forecast:
    """Errs on the low side: a birth that is in doubt is left out, and a death in doubt happens."""

    def __init__(self, grammar: DocumentSettings) -> None:
        self.grammar = grammar
        self.active: dict[_Cohort, float] = defaultdict(float)
        self.expiring: dict[int, list[tuple[str, float]]] = defaultdict(list)
        self.population = {"agents": 0.0, "blocks": 0.0}
        self.makers: dict[str, dict[tuple[str, int], float]] = {}
        self.effort = 0
        rules = [rule for template in grammar.templates.values() for rule in template.rules]
        self.outcomes = {id(rule): rule.outcomes() for rule in rules}
        self.costs = {
            id(rule): 1 + (instructions_in(rule) + 10 * len(rule.when.parts())) // _PLAIN_RULE for rule in rules
        }
        # Things are told apart only by what some rule reads, which keeps the cohorts few.
        whens = [part for rule in rules for part in rule.when.parts()]
        amounts = tuple(_amounts(template) for template in grammar.templates.values())
        self.by_generation = uses(amounts, "generation") or any(when.generation for when in whens)
        self.by_scale = uses(amounts, "scale")
        self.periods = {name: _period(template) for name, template in grammar.templates.items()}
        self.hunted = {rule.prey.template for rule in rules if rule.prey}

    def kind(self, name: str) -> str:
        return "agents" if self.grammar.templates[name].is_agent else "blocks"

    def always_splits(self, template: str, rule: Rule) -> bool:
        """Whether the things start linked, and split links of any length with more of themselves."""
        split = rule.split
        if not split or split.longer_than or split.where is not None or split.with_.template != template:
            return False
        return any(
            each.link == split.link.kind and each.template == template and each.copies > 1
            for each in self.grammar.start
        )

    def admit(self, cohort: _Cohort, number: float) -> None:
        if number > 0 and cohort.template not in self.hunted:
            self.population[self.kind(cohort.template)] += number
            name, born, generation, scale = cohort
            born = born % self.periods[name] if self.periods[name] else born
            self.active[_Cohort(name, born, generation * self.by_generation, scale if self.by_scale else 1)] += number

    def step(self, step: int) -> None:
        self.makers = {kind: defaultdict(float) for kind in self.population}
        cohorts, self.active = self.active, defaultdict(float)
        for cohort, number in cohorts.items():
            if self.effort > 2 * _EFFORT:  # one step can have very many cohorts
                self.makers.clear()
                return
            template = self.grammar.templates[cohort.template]
            known = {
                "age": step - cohort.born,
                "step": step,
                "born": cohort.born,
                "generation": cohort.generation,
                "scale": cohort.scale,
            }
            lifespan = estimate(template.lifespan, known)
            self.effort += instructions_in(template.lifespan) // _PLAIN_RULE
            if isinstance(template.lifespan, int):
                last_step = cohort.born + template.lifespan if template.lifespan else _HORIZON * 10**6
            else:
                last_step = cohort.born + max(1, int(lifespan or 0))
            if not _may_still_act(template, cohort, step):
                self.effort += len(template.rules) // _PLAIN_RULE
                self.expiring[max(last_step, step)].append((cohort.template, number))
                continue
            survivors = self.fire(cohort, number, known) * (step < last_step)
            self.population[self.kind(cohort.template)] -= number - survivors
            if survivors > 0:
                self.active[cohort] += survivors
        for name, number in self.expiring.pop(step, ()):
            self.population[self.kind(name)] -= number

    def fire(self, cohort: _Cohort, number: float, known: dict[str, float]) -> float:
        """Admits what the cohort makes, and returns how many of it are left."""
        step = int(known["step"])

        def amount(value: Value) -> float:
            return estimate(value, known) or 0.0

        for index, rule in enumerate(self.grammar.templates[cohort.template].rules):
            self.effort += self.costs[id(rule)]
            likelihood = _likelihood(rule.when, known)
            if likelihood == 0:
                continue
            outcomes = self.outcomes[id(rule)]
            self.effort += sum(len(outcome.produce) + 1 for outcome in outcomes)
            is_weighed = all(estimate(outcome.weight, known) is not None for outcome in outcomes)
            is_certain = rule.is_certain or self.always_splits(cohort.template, rule)
            if likelihood is None or not is_weighed or not is_certain:
                number *= not any(outcome.die or outcome.become for outcome in outcomes)
                continue
            firing = number * likelihood / (sum(amount(outcome.weight) for outcome in outcomes) or 1)
            for outcome in outcomes:
                share = firing * amount(outcome.weight)
                for product in outcome.produce:
                    scale = float(f"{cohort.scale * amount(product.scale):.2g}")
                    made = share * amount(product.count) * (not self.grammar.templates[product.template].snap)
                    self.admit(_Cohort(product.template, step, cohort.generation + 1, scale), made)
                    self.makers[self.kind(product.template)][cohort.template, index] += made
                if outcome.become is not None:
                    self.admit(cohort._replace(template=outcome.become, born=step), share)
                if outcome.die or outcome.become is not None:
                    number -= share
        return number


def first_overflow(grammar: DocumentSettings) -> Overflow | None:
    forecast = _Forecast(grammar)
    entering = defaultdict(list)
    for entry in grammar.start:
        entering[entry.step].append(entry)
    last_entry = max(entering, default=0)
    for step in range(min(max(grammar.steps, _HORIZON), 10 * _HORIZON) + 1):
        forecast.step(step)
        for kind, makers in forecast.makers.items():
            if makers and forecast.population[kind] > getattr(grammar.world.limits, kind) + 0.5:
                return Overflow(step, kind, *max(makers, key=lambda maker: makers[maker]))
        for entry in entering.get(step, ()):
            forecast.admit(_Cohort(entry.template, step, 0, estimate(entry.scale, {}) or 1.0), entry.copies)
        if forecast.effort > _EFFORT or (not forecast.active and step >= last_entry):
            break
    return None
