"""A history, and a simulation that keeps its own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.contents import Contents
from sgsandbox.engine.simulation import Simulation
from sgsandbox.grammar.loading import Grammar
from sgsandbox.history.edits import Edit, LazyGrammar
from sgsandbox.interrupts import Uninterrupted


class Logged(NamedTuple):
    step: int  # made after this step
    edit: Edit


class History(NamedTuple):
    """All that decides a world. Histories share their origin and their edits, which are compared by identity."""

    origin: LazyGrammar  # as it was at step 0
    seed: int
    log: Sequence[Logged] = ()

    @classmethod
    def beginning_with(cls, grammar: Grammar, seed: int | None = None) -> "History":
        return cls(LazyGrammar(grammar), grammar.seed if seed is None else seed)

    def up_to(self, step: int) -> "History":
        return self._replace(log=tuple(logged for logged in self.log if logged.step <= step))

    def followed_by(self, step: int, *edits: Edit) -> "History":
        return self._replace(log=(*self.log, *(Logged(step, edit) for edit in edits)))


class Snapshot(NamedTuple):
    """A world at one moment, for `World.restore`. Its fields are internal."""

    compiled: Compiled
    contents: Contents
    history: History


class LoggedSimulation:
    """Every edit of a world goes through this, so that its history always grows it again."""

    def __init__(self, simulation: Simulation, history: History) -> None:
        self.simulation = simulation
        self.origin, self.seed, self.log = history.origin, history.seed, list(history.log)

    @classmethod
    def started(cls, history: History, *, warn: Callable[[str], None] | None = None) -> "LoggedSimulation":
        """At step 0, before any of the history's edits."""
        return cls(Simulation.started(history.origin.parsed(), history.seed, warn=warn), history._replace(log=()))

    @classmethod
    def restored(cls, snapshot: Snapshot) -> "LoggedSimulation":
        return cls(Simulation.restored(snapshot.compiled, snapshot.contents), snapshot.history)

    @property
    def step_count(self) -> int:
        return self.simulation.read("step")

    def history(self) -> History:
        return History(self.origin, self.seed, tuple(self.log))

    def snapshot(self) -> Snapshot:
        return Snapshot(self.simulation.compiled, self.simulation.contents(), self.history())

    def apply(self, edit: Edit) -> None:
        with Uninterrupted():
            edit.apply(self.simulation)
            self.log.append(Logged(self.step_count, edit))
        self.simulation.tell_warnings()
