"""Generations of variants of one grammar, which grow in other processes."""

import secrets
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

from sgsandbox.explore.breeding import BreedJob, Variant, grown_variant
from sgsandbox.explore.local_workers import LocalWorkers, cores
from sgsandbox.explore.runs import RunLimits
from sgsandbox.grammar.edit.standalone import standalone
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.source import Source

SIZE = 12
MAX_FAVOURITES = 4  # parents are part of the next generation, and must leave room for offspring
_MAX_WORKERS = 6
# A variant is stopped at these limits. Those on agents and blocks are at least _HEADROOM times the original's counts.
_SECONDS, _AGENTS, _BLOCKS, _HEADROOM = 20, 5_000, 200_000, 3


@dataclass(eq=False)
class VariantSlot:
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
    parents: list[VariantSlot]
    boldness: float
    slots: list[VariantSlot] = field(init=False)  # the parents come first
    favourites: list[VariantSlot] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.slots = [*self.parents, *(VariantSlot(secrets.randbits(32)) for _ in range(SIZE - len(self.parents)))]


class Breeder:
    def __init__(self, grammar: Grammar, step: int, counts: Mapping[str, int]) -> None:
        """`counts` are of the things that the grammar has grown by this step."""
        self.boldness = 1.0
        self.generations = [Generation([VariantSlot(None)], self.boldness)]
        self.generation_index = 0
        self._scene = grammar.source
        self._original = standalone(grammar, {("steps",): step} if step > grammar.steps else {}).source
        agents = sum(counts.get(name, 0) for name, template in grammar.templates.items() if template.is_agent)
        started, blocks = sum(entry.copies for entry in grammar.start), sum(counts.values()) - agents
        self._run_limits = RunLimits(
            max(_AGENTS, _HEADROOM * max(agents, started)), max(_BLOCKS, _HEADROOM * blocks), _SECONDS
        )
        self._workers: LocalWorkers | None = None
        self._busy: list[VariantSlot] = []

    @property
    def generation(self) -> Generation:
        return self.generations[self.generation_index]

    def contains(self, source: Source) -> bool:
        variants = (slot.variant for generation in self.generations for slot in generation.slots)
        return source == self._scene or any(each and source == each.outcome.source for each in variants)

    def toggle(self, slot: VariantSlot) -> None:
        """Adds or removes a favourite. Beyond the limit, the earliest one is dropped."""
        favourites = self.generation.favourites
        if slot in favourites:
            favourites.remove(slot)
        elif slot.variant:
            favourites[:] = [*favourites, slot][-MAX_FAVOURITES:]

    def breed(self) -> None:
        """Appends a generation, even when an earlier one is shown, so that none is lost."""
        self.generations.append(Generation(list(self.generation.favourites), self.boldness))
        self.generation_index = len(self.generations) - 1

    def poll(self) -> bool:
        """Submits the shown generation's missing variants to idle workers. Returns whether one has finished."""
        # One core is left to the window.
        self._workers = self._workers or LocalWorkers(min(max(1, cores() - 1), _MAX_WORKERS))
        before, self._busy = self._busy, [slot for slot in self._busy if not slot.is_done]
        has_finished, generation = before != self._busy, self.generation
        parents = [slot.variant for slot in generation.parents if slot.variant]
        sources = [parent.source for parent in parents] or [self._original]
        is_ready = all(parent.is_done for parent in generation.parents)
        waiting = [each for each in (generation.slots if is_ready else generation.parents) if each.growing is None]
        for slot in waiting[: self._workers.count - len(self._busy)]:
            breed_job = BreedJob(
                sources, slot.seed, generation.boldness, self._run_limits, [each.fingerprint for each in parents]
            )
            slot.growing = self._workers.submit(grown_variant, breed_job)
            self._busy.append(slot)
        return has_finished

    def stop_workers(self) -> None:
        """Unfinished variants are submitted again by the next `poll`."""
        for slot in (slot for slot in self._busy if not slot.is_done):
            slot.growing = None
        if self._workers:
            self._workers.close()
        self._workers, self._busy = None, []
