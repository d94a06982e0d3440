"""A world's measures by name, and formulas over them."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sgsandbox.errors import InputError
from sgsandbox.grammar import formula
from sgsandbox.grammar.parse.formula_names import Scope
from sgsandbox.grammar.parse.formulas import parse
from sgsandbox.grammar.problems import InvalidValue, quote
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.measures import metrics
from sgsandbox.world import World


def usual_names(grammar: DocumentSettings) -> tuple[str, ...]:
    """The measures that a table has unless some are chosen."""
    return "step", *metrics.names_for(grammar), *metrics.template_names_for(grammar, ["count"])


def built_in_names(grammar: DocumentSettings, own: Collection[str] = ()) -> tuple[str, ...]:
    """A name among the user's `own` hides a template's measure that a formula would spell alike."""
    hidden = set(map(_in_a_formula, own))
    of_templates = (name for name in metrics.template_names_for(grammar) if _in_a_formula(name) not in hidden)
    return tuple(dict.fromkeys((*usual_names(grammar), *of_templates)))


def read(world: World, names: Collection[str]) -> dict[str, float]:
    others = [name for name in names if name != "step"]
    values = {"step": world.step_count, **(world.metrics(*others) if others else {})}
    return {name: values[name] for name in names if name in values}


def _in_a_formula(name: str) -> str:
    return re.sub(r"\W", "_", name)


def by_spelling(names: Collection[str]) -> dict[str, str]:
    """Each name, by how a formula spells it. A name that needs no change comes last, and so keeps its meaning."""
    return {_in_a_formula(name): name for name in sorted(names, key=str.isidentifier)}


class MetricFormula(NamedTuple):
    """A formula over measures, such as `height / blocks` or `agents == 0`."""

    text: str
    needs: tuple[str, ...]

    @classmethod
    def of(cls, text: str, known: Collection[str]) -> "MetricFormula":
        if not isinstance(text, str):
            raise InputError("A condition or score is a formula in text, such as 'agents == 0' or 'height / blocks'.")
        meanings = by_spelling(known)
        try:
            code = formula.code_of(parse(text, Scope({}, counters=meanings, noun="measure")))
        except InvalidValue as problem:
            raise InputError(f"The formula {quote(text)} {problem}") from problem
        needs = tuple(dict.fromkeys(meanings[name] for _, name in formula.walk(code) if isinstance(name, str)))
        if not needs:
            raise InputError(f"The formula {quote(text)} names no measure. Write one like height or agents == 0.")
        return cls(text.strip(), needs)

    def value(self, measures: Mapping[str, float]) -> float | None:
        """None if it divides by zero, or needs a measure that has no value."""
        values = {_in_a_formula(name): measures[name] for name in self.needs if name in measures}
        try:
            return formula.estimate(parse(self.text, Scope(values)), {})
        except InvalidValue:
            return None
