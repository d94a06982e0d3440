"""Generations of variants of one grammar, which grow in other processes."""

import secrets
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

from sgsandbox.explore.breeding import BreedJob, Variant, grown_variant
from sgsandbox.explore.local_workers import LocalWorkers, cores
from sgsandbox.explore.runs import RunLimits
from sgsandbox.explore.texts import standalone
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.source import Source

SIZE = 12
MOST_FAVOURITES = 4  # they live on, and must leave room for offspring
_MOST_WORKERS = 6
_SECONDS, _AGENTS, _BLOCKS, _ROOM = 20, 5_000, 200_000, 3  # a runaway has that much, and so many times the original


@dataclass(eq=False)
class Cradle:
    seed: int | None  # none for the original
    growing: Future[Variant] | None = None

    @property
    def is_done(self) -> bool:
        return self.growing is not None and self.growing.done()

    @property
    def variant(self) -> Variant | None:
        return self.growing.result() if self.growing and self.is_done and not self.growing.exception() else None

    @property
    def problem(self) -> str:
        if self.variant:
            return self.variant.outcome.error
        return f"It could not be grown: {self.growing.exception()}" if self.growing and self.is_done else ""


@dataclass
class Generation:
    parents: list[Cradle]
    boldness: float
    cradles: list[Cradle] = field(init=False)  # the parents come first
    favourites: list[Cradle] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.cradles = [*self.parents, *(Cradle(secrets.randbits(32)) for _ in range(SIZE - len(self.parents)))]


class Nursery:
    def __init__(self, grammar: Grammar, step: int, counts: Mapping[str, int]) -> None:
        """`counts` are of the things that the grammar has grown by this step."""
        self.boldness = 1.0
        self.generations = [Generation([Cradle(None)], self.boldness)]
        self.place = 0
        self._scene = grammar.source
        self._original = standalone(grammar, {("steps",): step} if step > grammar.steps else {}).source
        agents = sum(counts.get(name, 0) for name, template in grammar.templates.items() if template.is_agent)
        started, blocks = sum(entry.copies for entry in grammar.start), sum(counts.values()) - agents
        self._run_limits = RunLimits(max(_AGENTS, _ROOM * max(agents, started)), max(_BLOCKS, _ROOM * blocks), _SECONDS)
        self._workers: LocalWorkers | None = None
        self._busy: list[Cradle] = []

    @property
    def generation(self) -> Generation:
        return self.generations[self.place]

    def knows(self, source: Source) -> bool:
        variants = (cradle.variant for generation in self.generations for cradle in generation.cradles)
        return source == self._scene or any(each and source == each.outcome.source for each in variants)

    def toggle(self, cradle: Cradle) -> None:
        """One too many pushes out the first that was picked."""
        favourites = self.generation.favourites
        if cradle in favourites:
            favourites.remove(cradle)
        elif cradle.variant:
            favourites[:] = [*favourites, cradle][-MOST_FAVOURITES:]

    def breed(self) -> None:
        """The new generation comes last, so none is ever lost."""
        self.generations.append(Generation(list(self.generation.favourites), self.boldness))
        self.place = len(self.generations) - 1

    def tend(self) -> bool:
        """Gives idle workers what the generation in view lacks. Returns whether a variant has come in."""
        # One core is left to the window.
        self._workers = self._workers or LocalWorkers(min(max(1, cores() - 1), _MOST_WORKERS))
        before, self._busy = self._busy, [cradle for cradle in self._busy if not cradle.is_done]
        has_news, generation = before != self._busy, self.generation
        parents = [cradle.variant for cradle in generation.parents if cradle.variant]
        sources = [parent.source for parent in parents] or [self._original]
        is_ready = all(parent.is_done for parent in generation.parents)
        waiting = [each for each in (generation.cradles if is_ready else generation.parents) if each.growing is None]
        for cradle in waiting[: self._workers.count - len(self._busy)]:
            breed_job = BreedJob(
                sources, cradle.seed, generation.boldness, self._run_limits, [each.fingerprint for each in parents]
            )
            cradle.growing = self._workers.submit(grown_variant, breed_job)
            self._busy.append(cradle)
        return has_news

    def rest(self) -> None:
        """Ends its processes. `tend` takes up what was not done."""
        for cradle in (cradle for cradle in self._busy if not cradle.is_done):
            cradle.growing = None
        if self._workers:
            self._workers.close()
        self._workers, self._busy = None, []
