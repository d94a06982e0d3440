"""Generations of variants of one grammar, which grow in other processes."""

import secrets
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

from sgsandbox.explore.breeding import Brood, Variant, grown_variant
from sgsandbox.explore.runs import Ceiling
from sgsandbox.explore.texts import standalone
from sgsandbox.explore.workers import LocalWorkers, cores
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.source import Source

SIZE = 12
MOST_FAVOURITES = 4  # they live on, and must leave room for offspring
_MOST_WORKERS = 6
_SECONDS, _AGENTS, _BLOCKS, _ROOM = 20, 5_000, 200_000, 3  # a runaway has that much, and so many times the original


@dataclass(eq=False)
class Cradle:
    brood: Brood
    growing: Future[Variant]

    @property
    def variant(self) -> Variant | None:
        is_grown = self.growing.done() and not self.growing.cancelled() and self.growing.exception() is None
        return self.growing.result() if is_grown else None

    @property
    def problem(self) -> str:
        if not self.growing.done() or self.growing.cancelled():
            return ""
        return self.variant.outcome.error if self.variant else f"It could not be grown: {self.growing.exception()}"


@dataclass
class Generation:
    cradles: list[Cradle]
    kept: int  # how many of the first are its parents
    favourites: list[Cradle] = field(default_factory=list)


class Nursery:
    """Only the generation that is looked at grows."""

    def __init__(self, grammar: Grammar, step: int, counts: Mapping[str, int]) -> None:
        """`counts` are of the things that the grammar has grown by this step."""
        self.boldness = 1.0
        self.place = 0
        self._relatives = [grammar.source]
        agents = sum(counts.get(name, 0) for name, template in grammar.templates.items() if template.is_agent)
        started, blocks = sum(entry.copies for entry in grammar.start), sum(counts.values()) - agents
        self._ceiling = Ceiling(max(_AGENTS, _ROOM * max(agents, started)), max(_BLOCKS, _ROOM * blocks), _SECONDS)
        self._workers: LocalWorkers | None = None
        self._seen = 0
        original = standalone(grammar, {("steps",): step} if step > grammar.steps else {}).source
        self.generations = [self._generation([self._cradle([original], None)], [original])]

    @property
    def generation(self) -> Generation:
        return self.generations[self.place]

    def knows(self, source: Source) -> bool:
        variants = (cradle.variant for generation in self.generations for cradle in generation.cradles)
        return source in self._relatives or any(each and source == each.outcome.source for each in variants)

    def toggle(self, cradle: Cradle) -> None:
        """One too many pushes out the first that was picked."""
        favourites = self.generation.favourites
        if cradle in favourites:
            favourites.remove(cradle)
        elif cradle.variant:
            favourites[:] = [*favourites, cradle][-MOST_FAVOURITES:]

    def breed(self) -> None:
        """The new generation comes last, so none is ever lost."""
        favourites = list(self.generation.favourites)
        self._stop_growing()
        self.generations.append(
            self._generation(favourites, [each.variant.source for each in favourites if each.variant])
        )
        self.place = len(self.generations) - 1

    def go_to(self, place: int) -> None:
        self._stop_growing()
        self.place = place
        for cradle in self.generation.cradles:
            if cradle.growing.cancelled() or (cradle.growing.done() and not cradle.variant):
                cradle.growing = self._grow(cradle.brood)

    def has_news(self) -> bool:
        seen, self._seen = self._seen, sum(cradle.growing.done() for cradle in self.generation.cradles)
        return seen != self._seen

    def rest(self) -> None:
        """Ends its processes. `go_to` takes up what was not done."""
        if self._workers:
            self._workers.close()
        self._workers = None

    def _stop_growing(self) -> None:
        for cradle in self.generation.cradles:
            cradle.growing.cancel()

    def _grow(self, brood: Brood) -> Future[Variant]:
        self._workers = self._workers or LocalWorkers(min(max(1, cores() - 1), _MOST_WORKERS))  # one is the window's
        return self._workers.submit(grown_variant, brood)

    def _cradle(self, parents: list[Source], seed: int | None) -> Cradle:
        brood = Brood(parents, seed, self.boldness, self._ceiling)
        return Cradle(brood, self._grow(brood))

    def _generation(self, kept: list[Cradle], parents: list[Source]) -> Generation:
        young = [self._cradle(parents, secrets.randbits(32)) for _ in range(SIZE - len(kept))]
        return Generation([*kept, *young], len(kept))
