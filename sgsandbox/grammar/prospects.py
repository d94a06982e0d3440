"""Whether a rule can still fire for one thing, judged by the ranges that its values can take from now on."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sgsandbox import arithmetic as op
from sgsandbox.grammar.explain import explain_condition
from sgsandbox.grammar.formula import Code, Formula, Instruction, Shared, Value, operand_count
from sgsandbox.grammar.schema import DocumentSettings, When
from sgsandbox.grammar.schema.rules import SpanSettings


class _Interval(NamedTuple):
    low: float
    high: float


_ANYTHING, _MAYBE = _Interval(-math.inf, math.inf), _Interval(0, 1)
_NEVER, _ALWAYS = _Interval(0, 0), _Interval(1, 1)
_SUBJECTS = {"age": "its age", "step": "the step", "generation": "its generation"}


class Prospects:
    """What it cannot follow may take any value. Later edits by the user are not counted."""

    def __init__(
        self, grammar: DocumentSettings, name: str, variables: Mapping[str, float], counters: Mapping[str, float]
    ) -> None:
        template, self._now = grammar.templates[name], variables
        self._shared: dict[Shared, _Interval] = {}
        self._known = {_variable(key): _exactly(variables[key]) for key in ("generation", "scale", "(id)")}
        self._known[_variable("age")] = _Interval(1, math.inf)
        self._known[_variable("step")] = _Interval(variables["step"] + 1, math.inf)
        if name in _heirs(grammar, name):  # it may come back at age 0, moved and with other counters
            return
        age = variables["age"]
        lifespan = math.inf if isinstance(template.lifespan, Formula) else template.lifespan or math.inf
        steps_left = max(lifespan - age, 1)
        for key in ("age", "step"):
            self._known[_variable(key)] = _Interval(variables[key] + 1, variables[key] + steps_left)
        rules = [rule for each in grammar.templates.values() for rule in each.rules]
        is_carried = any(rule.take and rule.take.template == name for rule in rules)
        fixed = ["born", "parent_age"]
        if not (template.is_agent or template.role or is_carried):
            fixed += ["x", "y", "height"]
        self._known |= {_variable(key): _exactly(variables[key]) for key in fixed}
        if not (template.mind or template.role):
            changed = {key for rule in template.rules for each in rule.outcomes() for key in (*each.set, *each.add)}
            self._known |= {
                Instruction(op.COUNTER, key): _exactly(value) for key, value in counters.items() if key not in changed
            }

    def why_never(self, when: When) -> str:
        """As the end of a sentence about the rule, or nothing if it may still fire."""
        for key, truth in self._truths(when).items():
            if truth == _NEVER:
                return f"it fires only when {explain_condition(when, key)}, and {self._fact(when, key)}"
        return ""

    def _fact(self, when: When, key: str) -> str:
        if key == "generation":
            return f"its generation is {self._now[key]:,.0f}"
        if key not in _SUBJECTS:
            return "that can no longer happen"
        low, high = self._ends(getattr(when, key))
        if low.low > (last := self._known[_variable(key)].high):
            return f"its life ends when {_SUBJECTS[key]} is {last:,.0f}"
        if high.high >= self._now[key]:
            return "its last chance has just passed"
        return f"{_SUBJECTS[key]} is already {self._now[key]:,.0f}"

    def _ends(self, span: SpanSettings) -> tuple[_Interval, _Interval]:
        return (
            _exactly(-math.inf) if span.min is None else self._interval(span.min),
            _exactly(math.inf) if span.max is None else self._interval(span.max),
        )

    def _truths(self, when: When) -> dict[str, _Interval]:
        """Of each key that can be judged."""
        truths = {}
        for key in _SUBJECTS:
            if span := getattr(when, key):
                (low, high), value = self._ends(span), self._known[_variable(key)]
                truths[key] = _all([_apply(op.AT_MOST, low, value), _apply(op.AT_MOST, value, high)])
        if when.every is not None:
            truths["every"] = _MAYBE if self._has_a_multiple(when) else _NEVER
        if when.chance is not None:
            truths["chance"] = _NEVER if self._interval(when.chance).high <= 0 else _MAYBE
        if when.test is not None:
            truths["test"] = _truth(self._interval(when.test))
        if when.any:
            truths["any"] = _negated(_all([_negated(self._whole(option)) for option in when.any]))
        if when.not_:
            truths["not"] = _negated(self._whole(when.not_))
        return truths

    def _whole(self, when: When) -> _Interval:
        senses = when.sees or when.near or when.pattern or when.carrying is not None
        return _all([*self._truths(when).values(), _MAYBE if senses else _ALWAYS])

    def _has_a_multiple(self, when: When) -> bool:
        if when.every is None or isinstance(when.every, Formula):
            return True
        (low, high), ages = self._ends(when.age or SpanSettings()), self._known[_variable("age")]
        return math.ceil(max(ages.low, low.low) / when.every) * when.every <= min(ages.high, high.high)

    def _interval(self, value: Value) -> _Interval:
        return self._evaluate(value.code) if isinstance(value, Formula) else _exactly(value)

    def _evaluate(self, code: Code) -> _Interval:
        stack: list[_Interval] = []
        for instruction in code:
            operator, argument = instruction
            if isinstance(argument, Shared):
                if argument not in self._shared:
                    self._shared[argument] = self._evaluate(argument.code)
                stack.append(self._shared[argument])
            elif operator == op.NUMBER and isinstance(argument, int | float):
                stack.append(_exactly(argument))
            elif count := operand_count(operator):
                stack[-count:] = [_apply(operator, *stack[-count:])]
            else:
                stack.append(self._known.get(instruction, _ANYTHING))
        return stack[0]


def _heirs(grammar: DocumentSettings, name: str) -> set[str]:
    """What a thing of this template may become, at once or later."""
    found: set[str] = set()
    pending = [name]
    while pending:
        rules = grammar.templates[pending.pop()].rules
        new = {each.become for rule in rules for each in rule.outcomes() if each.become is not None} - found
        found |= new
        pending += new
    return found


def _variable(name: str) -> Instruction:
    return Instruction(op.VARIABLE, name)


def _exactly(value: float) -> _Interval:
    return _Interval(value, value)


def _truth(value: _Interval) -> _Interval:
    return _NEVER if value == _NEVER else _MAYBE if value.low <= 0 <= value.high else _ALWAYS


def _negated(truth: _Interval) -> _Interval:
    return _Interval(1 - truth.high, 1 - truth.low)


def _all(truths: list[_Interval]) -> _Interval:
    return _Interval(min(each.low for each in truths), min(each.high for each in truths))


def _apply(operator: int, first: _Interval, second: _Interval = _NEVER, third: _Interval = _NEVER) -> _Interval:
    if operator == op.RANDOM:
        return _Interval(min(first.low, second.low), max(first.high, second.high))
    if operator == op.LESS:
        return _Interval(float(first.high < second.low), float(first.low < second.high))
    if operator == op.AT_MOST:
        return _Interval(float(first.high <= second.low), float(first.low <= second.high))
    if operator != op.NOISE and all(each.low == each.high for each in (first, second, third)):
        if operator >= op.SELECT:
            return _exactly(op.operate_on_three(operator, first.low, second.low, third.low))
        return _exactly(op.operate(operator, first.low, second.low))
    match operator:
        case op.NEGATE:
            return _Interval(-first.high, -first.low)
        case op.ADD:
            return _Interval(first.low + second.low, first.high + second.high)
        case op.SUBTRACT:
            return _Interval(first.low - second.high, first.high - second.low)
        case op.MULTIPLY:
            products = [one * other if one and other else 0.0 for one in first for other in second]
            return _Interval(min(products), max(products))
        case op.DIVIDE if second.low == second.high != 0:
            return _Interval(*sorted(end / second.low for end in first))
        case op.MIN | op.MAX | op.FLOOR | op.CEIL | op.ROUND:  # these never fall as an operand rises
            ends = zip((op.clamp(end, -op.LARGEST, op.LARGEST) for end in first), second, strict=True)
            return _Interval(*(op.operate(operator, *pair) for pair in ends))
        case op.EQUAL:
            return _NEVER if first.high < second.low or second.high < first.low else _MAYBE
        case op.NOT:
            return _negated(_truth(first))
        case op.AND:
            return _all([_truth(first), _truth(second)])
        case op.OR:
            return _negated(_all([_negated(_truth(first)), _negated(_truth(second))]))
    return _ANYTHING
