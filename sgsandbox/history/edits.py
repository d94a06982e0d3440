"""Changes made to a world between steps. A world keeps them in a log, from which it can be grown again."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sgsandbox.engine.readout import living_rows, scent_of
from sgsandbox.engine.simulation import Simulation
from sgsandbox.errors import InputError, suggest
from sgsandbox.grammar.loading import Grammar, from_source, overridden
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.grammar.parse.source import Source
from sgsandbox.grammar.schema.scalars import unknown_template
from sgsandbox.history import updates
from sgsandbox.kernels.jit import Table


class LazyGrammar:
    """A grammar's source. One that is already parsed is kept only until it is used, since a log can hold thousands."""

    def __init__(self, grammar: Grammar | Source) -> None:
        self.source = grammar.source if isinstance(grammar, Grammar) else grammar
        self._parsed = grammar if isinstance(grammar, Grammar) else None

    def parsed(self) -> Grammar:
        grammar, self._parsed = self._parsed, None
        return grammar or from_source(self.source)


@dataclass(frozen=True)
class Add:
    template: str
    positions: Table  # (n, 3)
    velocities: Table  # (n, 3)
    values: Mapping[str, Table] = field(default_factory=dict)  # scales and counters, as in an Update

    def apply(self, simulation: Simulation) -> None:
        if self.template not in simulation.compiled.names:
            raise InputError(unknown_template(self.template, simulation.compiled.names))
        kind, limit = simulation.limit_of(self.template)
        if simulation.read(kind) + len(self.positions) > limit:
            raise InputError(
                f"{len(self.positions):,} more {kind} would pass the limit of {limit:,}. "
                f"Add fewer, or raise world.limits.{kind}."
            )
        updates.check_counters(simulation, self.values)
        simulation.add(self.template, self.positions, self.velocities, self.values)


@dataclass(frozen=True)
class Update:
    ids: Table  # (n,) int64, of living things
    values: Mapping[str, Table]  # `position`, `velocity`, `scale` or a `counter_key`; each has one row, or n

    def apply(self, simulation: Simulation) -> None:
        rows = updates.rows_to_update(simulation, self.ids)
        simulation.update(rows, updates.checked(simulation, rows, self.values))


@dataclass(frozen=True)
class SetScent:
    name: str
    amounts: Table  # (cells,) or (1,) float32

    def apply(self, simulation: Simulation) -> None:
        cells = scent_of(simulation, known_scent(simulation.compiled.grammar, self.name))
        if len(self.amounts) not in (1, cells.size):
            raise InputError(f"The scent {self.name!r} has {cells.size:,} cells, not {len(self.amounts):,}.")
        cells.flat = self.amounts


def known_scent(grammar: Grammar, name: str) -> str:
    if name not in grammar.scents:
        raise InputError(f"There is no scent {name!r}. {suggest(str(name), grammar.scents)}")
    return name


@dataclass(frozen=True)
class Remove:
    ids: Table  # (n,) int64; those that are gone already are passed over

    def apply(self, simulation: Simulation) -> None:
        rows = simulation.rows_of(self.ids)
        simulation.remove(rows[rows >= 0])


@dataclass(frozen=True)
class ChangeLinks:
    kind: str
    ids: Table  # (n, 2) int64: from and to
    adds: bool

    def apply(self, simulation: Simulation) -> None:
        known_link_kind(simulation.compiled.grammar, self.kind)
        ends = simulation.rows_of(self.ids.ravel()).reshape(-1, 2)
        if self.adds:
            updates.check_links(simulation, self.ids, ends)
        simulation.change_links(self.kind, ends[(ends >= 0).all(axis=1)], adds=self.adds)


def known_link_kind(grammar: Grammar, name: str) -> str:
    if str(name) not in grammar.links:
        remedy = suggest(str(name), grammar.links) if grammar.links else "Add it under the grammar's links."
        raise InputError(f"There is no kind of link {name!r}. {remedy}")
    return name


def _refuse_seed(values: dict[str, Plain]) -> None:
    if any(path.strip().lower() == "seed" for path in values):
        raise InputError("A world keeps the seed that it began with. Start a new one from the grammar.")


class Set:
    def __init__(self, values: dict[str, Plain], result: Grammar | None = None) -> None:
        self.values = values  # by path, in the order in which they apply
        self._result = result  # kept only until it is used

    def apply(self, simulation: Simulation) -> None:
        _refuse_seed(self.values)
        result, self._result = self._result, None
        simulation.change_grammar(result or overridden(simulation.compiled.grammar, self.values))


class Rewrite(LazyGrammar):
    def apply(self, simulation: Simulation) -> None:
        simulation.change_grammar(self.parsed())


class Place(LazyGrammar):
    """A rewrite whose last start entry is new, and enters now."""

    def apply(self, simulation: Simulation) -> None:
        grammar = self.parsed()
        simulation.change_grammar(grammar)
        simulation.admit(range(len(grammar.start))[-1:])


def edit_to_set(grammar: Grammar, values: dict[str, Plain]) -> Set | Rewrite:
    """A file that the values bring in is logged with them, since growing again reads nothing from disk."""
    _refuse_seed(values)
    result = grammar.with_overrides(values)
    old, new = grammar.source, result.source
    has_no_new_file = new.includes.items() <= old.includes.items() and new.meshes.items() <= old.meshes.items()
    return Set(values, result) if has_no_new_file else Rewrite(result)


@dataclass(frozen=True)
class Move:
    """A drag in the window. Unlike an Update, it is never refused."""

    id: int
    position: tuple[float, float, float]

    def apply(self, simulation: Simulation) -> None:
        rows = simulation.rows_of(np.array([self.id]))
        simulation.update(rows[rows >= 0], {"position": np.array([self.position])})


@dataclass(frozen=True)
class Clear:
    """Removes what was built: the blocks that rules made."""

    def apply(self, simulation: Simulation) -> None:
        rows = living_rows(simulation, simulation.compiled.model.templates["is_agent"] == 0)
        simulation.remove(rows[simulation.state.things["parent"][rows] >= 0])


@dataclass(frozen=True)
class Steer:
    """Takes the place of a snapshot ant's own choice in the next step."""

    id: int
    turn: float  # degrees to the left
    pace: float  # part of its step

    def apply(self, simulation: Simulation) -> None:
        if simulation.colony and (found := simulation.colony.find(simulation.given, self.id)):
            mind, index = found
            mind.steer(index, self.turn, self.pace)


Edit = Add | Update | SetScent | Remove | ChangeLinks | Set | Rewrite | Place | Move | Clear | Steer
