"""Choosing what to try next, with pyribs. Both searches begin with a random batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter, IsoLineEmitter
from ribs.schedulers import Scheduler

from sgsandbox.geometry.solids import Floats

Ends = tuple[float, float]
_FAILED = -1e30  # pyribs needs a finite score
_OVERHANG = 0.05  # of the range at each end, all of which stands for that end, so that the end itself gets tried
_FIRST_REACH = 0.15  # a wider one takes more runs to narrow down than most searches have
_MUTATION, _CROSSING = 0.15, 0.5


class Candidate(NamedTuple):
    genome: Floats  # from 0 to 1
    score: float | None  # more is better; None if it failed
    map_position: Sequence[float] = ()  # on the map


def _folded(points: Floats) -> Floats:
    """Mirrored back into the range, since beyond a clipped end all is flat and a search would drift."""
    length = 1 + 2 * _OVERHANG
    folded: Floats = (length - np.abs((points + _OVERHANG) % (2 * length) - length) - _OVERHANG).clip(0, 1)
    return folded


@dataclass(kw_only=True)
class Search:
    genes: int
    batch: int
    seed: int
    tried: list[Candidate] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng(self.seed)

    def ask(self) -> Floats:
        """The next batch of genomes. The last must be in `tried` by now."""
        has_a_lead = any(candidate.score is not None for candidate in self.tried)
        return _folded(self._propose()) if has_a_lead else self._rng.random((self.batch, self.genes))

    def ranking(self) -> list[int]:
        """The ranked in `tried` of those that have a score, the best first."""
        scored = [(-each.score, index) for index, each in enumerate(self.tried) if each.score is not None]
        return [index for _, index in sorted(scored)]

    def ends(self) -> list[Ends]:
        """Of the axes of its map, if it makes one."""
        return []

    def elites(self) -> dict[tuple[int, int], int]:
        """For each cell of its map that has any, the place in `tried` of the best."""
        return {}

    def _propose(self) -> Floats:
        raise NotImplementedError

    def _new_seed(self) -> int:
        return int(self._rng.integers(2**32))


@dataclass(kw_only=True)
class CmaSearch(Search):
    """CMA-ES, from the best of the first batch."""

    _scheduler: Any = None

    def _propose(self) -> Floats:
        if self._scheduler is None:
            archive = GridArchive(solution_dim=self.genes, dims=[1], ranges=[(-1, 1)], seed=self._new_seed())
            emitter = EvolutionStrategyEmitter(
                archive,
                x0=self.tried[self.ranking()[0]].genome,
                sigma0=_FIRST_REACH,
                ranker="obj",
                selection_rule="mu",
                restart_rule="basic",
                batch_size=self.batch,
                seed=self._new_seed(),
            )
            self._scheduler = Scheduler(archive, [emitter])
        else:
            scores = [_FAILED if each.score is None else each.score for each in self.tried[-self.batch :]]
            self._scheduler.tell(scores, np.zeros((self.batch, 1)))
        return np.asarray(self._scheduler.ask())


@dataclass(kw_only=True)
class MapElitesSearch(Search):
    """MAP-Elites: offspring of the best in each cell of a map."""

    cells: int  # along each side
    fixed: Sequence[Ends | None]  # an axis without ends stretches over all that has been found

    def ends(self) -> list[Ends]:
        spots = np.array([each.map_position for each in self.tried if each.score is not None])
        found = zip(spots.min(axis=0).tolist(), spots.max(axis=0).tolist(), strict=True)
        return [
            ends or (low, high if high > low else low + max(1, abs(low)))
            for ends, (low, high) in zip(self.fixed, found, strict=True)
        ]

    def elites(self) -> dict[tuple[int, int], int]:
        if not self.ranking():
            return {}
        archive = self._archive()
        cells = archive.int_to_grid_index(archive.data("index")).tolist()
        return {(x, y): index for (x, y), index in zip(cells, archive.data("candidate").tolist(), strict=True)}

    def _archive(self, seed: int = 0) -> Any:
        """Made anew each time, since the map's ends move."""
        ranked, ends = self.ranking(), self.ends()
        genomes, scores, spots = zip(*(self.tried[index] for index in ranked), strict=True)
        extra = {"candidate": ((), np.int64)}
        archive = GridArchive(
            solution_dim=self.genes, dims=[self.cells] * 2, ranges=[(0, 1)] * 2, seed=seed, extra_fields=extra
        )
        low, high = np.transpose(ends)
        archive.add(genomes, scores, ((spots - low) / (high - low)).clip(0, 1), candidate=ranked)
        return archive

    def _propose(self) -> Floats:
        emitter = IsoLineEmitter(
            self._archive(self._new_seed()),
            x0=np.full(self.genes, 0.5),
            iso_sigma=_MUTATION,
            line_sigma=_CROSSING,
            batch_size=self.batch,
            seed=self._new_seed(),
        )
        return np.asarray(emitter.ask())
