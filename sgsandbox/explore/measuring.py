"""Which measures a record, a sweep or a search takes, built in or the user's own, and taking them."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self, SupportsFloat

from sgsandbox.errors import InputError, suggest
from sgsandbox.explore import metric_formulas
from sgsandbox.explore.metric_formulas import MetricFormula
from sgsandbox.explore.options import Measures, OwnMeasure
from sgsandbox.grammar.problems import quote
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.history.log import LoggedSimulation
from sgsandbox.world import World, logged_of, world_around


class Meter(NamedTuple):
    """Takes the chosen measures of the worlds of one grammar."""

    built_in: tuple[str, ...]
    own: Mapping[str, OwnMeasure]

    def values(self, world: World) -> Iterator[tuple[str, float]]:
        """Of those that have one. Each function gets its own copy of the world, which it may step or edit."""
        yield from metric_formulas.read(world, self.built_in).items()
        if self.own:
            snapshot = logged_of(world).snapshot()
            for name, function in self.own.items():
                value = _number(name, function(world_around(LoggedSimulation.restored(snapshot))))
                if math.isfinite(value):
                    yield name, value


class StopCondition(NamedTuple):
    formula: MetricFormula
    meter: Meter  # of just the measures that the formula names

    def holds(self, world: World) -> bool:
        return bool(self.formula.value(dict(self.meter.values(world))))


@dataclass(frozen=True, kw_only=True)
class MeasureChoice:
    asked: Mapping[str, OwnMeasure | None]  # in the user's order; None for one that is built in
    with_usual: bool  # naming one that is built in turns these off
    needed: tuple[str, ...] = ()  # besides those, as by a score

    @classmethod
    def of(cls, measures: Measures | None, grammar: DocumentSettings, columns: Collection[str] = ()) -> Self:
        """`columns` are the table's other ones, whose names no measure may take."""
        entries = list(_entries(measures))
        taken = {*metric_formulas.usual_names(grammar), *columns}
        known = metric_formulas.built_in_names(grammar)
        asked: dict[str, OwnMeasure | None] = {}
        for typed, function in entries:
            name = typed if function else _built_in_name(typed, known)
            if (function and name in taken) or asked.setdefault(name, function) is not function:
                raise InputError(f"There is a column {quote(name)} already. Give your measure another name.")
        return cls(asked=asked, with_usual=all(asked.values()))

    @property
    def own(self) -> dict[str, OwnMeasure]:
        return {name: function for name, function in self.asked.items() if function}

    def names(self, grammar: DocumentSettings) -> tuple[str, ...]:
        usual = metric_formulas.usual_names(grammar) if self.with_usual else ("step",)
        return tuple(dict.fromkeys((*usual, *self.asked, *self.needed)))

    def known_names(self, grammar: DocumentSettings) -> tuple[str, ...]:
        """Of those that a formula may ask for."""
        return *metric_formulas.built_in_names(grammar, self.own), *self.own

    def stop_condition(self, text: str, grammar: DocumentSettings) -> StopCondition:
        formula = MetricFormula.of(text, self.known_names(grammar))
        own = {name: function for name, function in self.own.items() if name in formula.needs}
        return StopCondition(formula, Meter(tuple(name for name in formula.needs if name not in own), own))

    def meter(self, grammar: DocumentSettings) -> Meter:
        """A varied grammar may lack a template or a mind, and so its measures."""
        known = set(metric_formulas.built_in_names(grammar, self.own))
        return Meter(tuple(name for name in self.names(grammar) if name in known), self.own)


def _entries(measures: Measures | None) -> Iterator[tuple[str, OwnMeasure | None]]:
    if isinstance(measures, str):
        raise InputError("Give the measures as a list, such as ['height', 'blocks'].")
    if measures is None:
        return
    for entry in measures if isinstance(measures, Iterable) and not isinstance(measures, Mapping) else [measures]:
        if isinstance(entry, str):
            yield entry, None
        elif isinstance(entry, Mapping) and all(isinstance(name, str) and callable(entry[name]) for name in entry):
            yield from entry.items()
        else:
            raise InputError(
                "Give your own measures as names with functions, as in {'leaves': lambda world: world.count('leaf')}."
            )


def _built_in_name(typed: str, known: Collection[str]) -> str:
    """A formula's spelling works too, since a list on the command line cannot hold a name with a comma."""
    if name := typed if typed in known else metric_formulas.by_spelling(known).get(typed):
        return name
    raise InputError(f"There is no measure {quote(typed)}. {suggest(typed, known)}")


def _number(name: str, result: SupportsFloat) -> float:
    try:
        return float(result)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The measure {quote(name)} returned a {type(result).__name__}. Return one number, or NaN for none."
        ) from error
