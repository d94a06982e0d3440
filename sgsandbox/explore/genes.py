"""What a search may change. It works on numbers from 0 to 1, and a gene turns one of those into a value."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sgsandbox.errors import InputError, suggest
from sgsandbox.explore.formula_numbers import numbers_in
from sgsandbox.explore.traits import traits_of
from sgsandbox.explore.variations import Varied, range_in, values_of
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.grammar.problems import GrammarError, ProblemCode, quote
from sgsandbox.grammar.schema.scalars import Number

_ENOUGH_WHOLE_NUMBERS = 5  # a range with fewer, such as 0..1, is meant to have fractions
_FACTORS = (0.5, 0.7, 1, 1.4, 2)


class Gene(NamedTuple):
    path: str
    low: float = 0
    high: float = 1
    is_whole: bool = False
    choices: Sequence[Plain] = ()

    def value(self, part: float) -> Plain:
        if self.choices:
            return self.choices[min(int(part * len(self.choices)), len(self.choices) - 1)]
        if self.is_whole:
            return str(min(math.floor(self.low + part * (self.high - self.low + 1)), int(self.high)))
        rounded = round(self.low + part * (self.high - self.low), 3 - math.floor(math.log10(self.high - self.low)))
        return f"{min(max(rounded, self.low), self.high) + 0.0:.15g}"


def looks_whole(low: float, high: float, *others: float) -> bool:
    return high - low >= _ENOUGH_WHOLE_NUMBERS and all(number % 1 == 0 for number in (low, high, *others))


def genes_for(grammar: Grammar, vary: Mapping[str, Varied | None]) -> list[Gene]:
    """With nothing named: the parameters that have a range, or else the numbers that say how things behave."""
    if vary:
        return [_named(grammar, path, varied) for path, varied in vary.items()]
    genes = [*_parameters(grammar).values()] or _behaviour(grammar)
    if not genes:
        raise InputError("This grammar has nothing to vary by itself. Name a value, as in start.0.count=1..50.")
    return genes


def _parameters(grammar: Grammar) -> dict[str, Gene]:
    return {
        name: Gene(name, each.min, each.max, looks_whole(each.min, each.max, each.default))
        for name, each in grammar.parameters.items()
        if each.min is not None and each.max is not None and each.min < each.max
    }


def _behaviour(grammar: Grammar) -> list[Gene]:
    genes = []
    for trait in traits_of(grammar):
        path, kind, number = trait.path, trait.kind, trait.number
        is_half_a_span = path[-1] in ("min", "max") and path[2] != "let"
        if not isinstance(kind, Number) or path[2] not in ("let", "flight", "mind", "rules") or is_half_a_span:
            continue
        if number:
            low, high = (min(max(end, kind.low), kind.high) for end in sorted((number / 2, number * 2)))
            genes.append(Gene(".".join(path), math.ceil(low) if kind.whole else low, high, kind.whole))
        elif len(variants := _variants(grammar, ".".join(path), trait.text)) > 1:
            genes.append(Gene(".".join(path), choices=variants))
    return genes


def _variants(grammar: Grammar, path: str, formula: str) -> list[str]:
    """The valid forms of a formula with one of its numbers changed, from the halved to the doubled."""
    texts = (
        formula if factor == 1 else number.written(number.scaled(factor))
        for factor in _FACTORS
        for number in numbers_in(formula)
    )
    return [text for text in dict.fromkeys(texts) if _is_valid(grammar, path, text)]


def _is_valid(grammar: Grammar, path: str, text: str) -> bool:
    try:
        grammar.with_overrides({path: text})
    except GrammarError:
        return False
    return True


def _named(grammar: Grammar, path: str, varied: Varied | None) -> Gene:
    if varied is None:
        ranged = _parameters(grammar)
        if path not in ranged:
            other = suggest(path, ranged) if ranged and "." not in path else ""
            raise InputError(f"{quote(path)} has no range of its own. Give one, as in {path}=0..1. {other}".strip())
        return ranged[path]
    span = range_in(varied)
    if span is None or span.step is not None:
        return Gene(path, choices=values_of(path, varied))
    low, high = float(span.low), float(span.high)
    is_whole = span.is_whole and (looks_whole(low, high) or not _takes(grammar, path, low + 0.5))
    return Gene(path, low, high, is_whole)


def _takes(grammar: Grammar, path: str, value: float) -> bool:
    try:
        grammar.with_overrides({path: value})
    except GrammarError as error:
        return all(problem.code is not ProblemCode.NOT_WHOLE for problem in error.problems)
    return True
