"""The colony of one simulation: it keeps each mind's ants and the maps up to date, and runs the minds."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.fields import Column, columns_of, defaults, dtype_of
from sgsandbox.engine.minds.ants import count_what_nests_eat, match_members
from sgsandbox.engine.minds.base import MEMBER, MEMBER_FIELDS, TALLY_FIELDS, Ants, Colony, MindRuntime
from sgsandbox.engine.minds.registry import RUNTIMES
from sgsandbox.engine.minds.terrain import Maps, maps_of
from sgsandbox.engine.model import NONE
from sgsandbox.engine.stages.calling import Given, Stage, Stepped
from sgsandbox.engine.state import State
from sgsandbox.grammar.schema.minds import MINDS
from sgsandbox.grammar.schema.terrain import FOOD
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Table

_SPARE = 64  # rows for ants that will be born, beside a quarter more


class MindState(NamedTuple):
    members: Table  # (n,) MEMBER
    records: Table  # (n,) the mind's FIELDS
    pools: Mapping[str, Table]

    @classmethod
    def empty(cls, name: str) -> "MindState":
        runtime = RUNTIMES[name]
        pools = {pool.name: np.zeros((0, *pool.shape), pool.type) for pool in runtime.POOLS}
        return cls(np.zeros(0, MEMBER), np.zeros(0, record_dtype(name)), pools)


class ColonyState(NamedTuple):
    """What a colony has counted, and what its ants have in mind. Never changed once made."""

    tally: Table  # (1,) TALLY_FIELDS
    minds: Mapping[str, MindState]

    @classmethod
    def empty(cls) -> "ColonyState":
        return cls(defaults(TALLY_FIELDS, 1), {})

    def arrays(self) -> Iterator[Table]:
        yield self.tally
        for members, records, pools in self.minds.values():
            yield from (members, records, *pools.values())

    def columns(self) -> Iterator[Column]:
        yield from columns_of("colony", TALLY_FIELDS, self.tally)
        for name, (members, records, pools) in self.minds.items():
            yield from columns_of(name, MEMBER_FIELDS, members)
            yield from columns_of(name, RUNTIMES[name].FIELDS, records)
            yield from columns_of(name, RUNTIMES[name].POOLS, pools)

    def only(self, ids: Table) -> "ColonyState":
        """With the other ants left out. If they are still there, they start afresh."""
        minds = {}
        for name, mind in self.minds.items():
            kept = np.isin(mind.members["id"], ids)
            minds[name] = mind._replace(members=mind.members[kept], records=mind.records[kept])
        return self._replace(minds=minds)


def record_dtype(name: str) -> np.dtype[np.void]:
    return dtype_of(RUNTIMES[name].FIELDS, align=True)


def _locate(known: Table, ids: Table) -> tuple[Table, Table]:
    """Which of the ids are among the sorted known ones, and where."""
    indices: Table = np.searchsorted(known, ids)
    found = np.flatnonzero(np.append(known, -1)[indices] == ids)
    return found, indices[found]


def _run_prelude(prelude: Callable[[State], None], stepped: Stepped, request: int) -> bool:
    prelude(stepped.given[1])
    return False


class ColonyRuntime:
    def __init__(self, compiled: Compiled, past: ColonyState | None) -> None:
        self._compiled = compiled
        past = past or ColonyState.empty()
        self.minds: dict[str, MindRuntime] = {}
        for name, (settings, tables) in compiled.minds.items():
            members, records, pools = past.minds.get(name) or MindState.empty(name)
            number, count = np.array([[MINDS.index(name)], [len(members)]], np.int64)
            ants = Ants(number, count, members.copy(), settings, records.copy())
            self.minds[name] = RUNTIMES[name](compiled, ants, tables, {key: pool.copy() for key, pool in pools.items()})
        # The ants of a mind that the grammar no longer has may still carry food.
        self._former: list[Table] = [mind.members for name, mind in past.minds.items() if name not in self.minds]
        self._mapped, no_map = np.full(1, NONE, np.int64), np.zeros(0, np.uint8)
        mapped = self._mapped[: any(mind.USES_MAPS for mind in self.minds.values())]
        food_column = np.array([compiled.counters.index(FOOD)], np.int64)
        self.shared = Colony(past.tally.copy(), food_column, mapped, no_map, no_map)

    def snapshot(self, given: Given) -> ColonyState:
        self.update_ants(given)
        minds = {
            name: MindState(
                mind.members.copy(),
                mind.records.copy(),
                {key: pool.copy() for key, pool in mind.pools.items()},
            )
            for name, mind in self.minds.items()
        }
        return ColonyState(self.shared.tally.copy(), minds)

    def prepare(self, given: Given) -> None:
        """For its `stages`."""
        if self._former:
            self.update_ants(given)
        if len(self.shared.mapped) and self._mapped[0] == NONE:
            self.maps(given[1])

    def stages(self) -> list[Stage]:
        stages = [
            Stage(match_members, self._attend_to_members, partial(self._with_roll, mind))
            for mind in self.minds.values()
        ]
        stages.append(Stage(count_what_nests_eat, self._attend_to_maps, lambda: (self.shared,)))
        declared = [(mind, each) for mind in self.minds.values() for each in mind.perceiving()]
        declared += [(mind, each) for mind in self.minds.values() for each in mind.acting()]
        for mind, each in declared:
            stages += [Stage(None, partial(_run_prelude, each.prelude))] if each.prelude else []
            stages.append(Stage(each.kernel, None, self._bundles_for(mind, each.own)))
        return stages

    def _with_roll(self, mind: MindRuntime) -> tuple[Bundle, ...]:
        return self.shared, mind.roll

    def _bundles_for(self, mind: MindRuntime, own: Callable[[], Bundle] | None) -> Callable[[], tuple[Bundle, ...]]:
        return (lambda: (self.shared, mind.ants, own())) if own else (lambda: (self.shared, mind.ants))

    def _attend_to_maps(self, stepped: Stepped, request: int) -> bool:
        self.maps(stepped.given[1])
        return True

    def _attend_to_members(self, stepped: Stepped, request: int) -> bool:
        self.update_ants(stepped.given)
        return False

    def maps(self, state: State) -> Maps:
        """Drawn anew if the terrain has changed."""
        if self._mapped[0] != (changes := state.header["terrain_changes"][0]):
            self._maps = maps = maps_of(self._compiled.model, state)
            self.shared = self.shared.replaced(ground=maps.ground, exits=maps.exits)
            for mind in self.minds.values():
                mind.read_maps(state, maps)
            self._mapped[0] = changes
        return self._maps

    def find(self, given: Given, identity: int) -> tuple[MindRuntime, int] | None:
        """The mind of the ant with this id, and its index among that mind's ants."""
        self.update_ants(given)
        for mind in self.minds.values():
            for index in np.flatnonzero(mind.members["id"] == identity):
                return mind, int(index)
        return None

    def update_ants(self, given: Given) -> None:
        """Gives each mind the ants that it now has. Food that was lost with an ant, or by it, counts as eaten."""
        if self._former or any(self._match(given)):
            self._regroup(given[1])
            self._match(given)

    def _match(self, given: Given) -> list[int]:
        return [match_members(*given, self.shared, mind.roll) for mind in self.minds.values()]

    def _regroup(self, state: State) -> None:
        rows = state.actors["row"][: state.header["actors"][0]]
        ids, numbers = state.things["id"][rows], self._compiled.model.templates["mind"][state.things["template"][rows]]
        everyone = (*self._former, *(mind.members for mind in self.minds.values()))
        carriers = np.concatenate([members[members["found_at"] != 0] for members in everyone])
        carriers, self._former = carriers[np.argsort(carriers["id"])], []
        lost = len(carriers)
        for mind in self.minds.values():
            own = ids[numbers == mind.ants.mind[0]]
            members = np.zeros(len(own) * 5 // 4 + _SPARE, MEMBER)
            members["id"][: len(own)] = own
            found, indices = _locate(carriers["id"], own)
            members["found_at"][found], lost = carriers["found_at"][indices], lost - len(found)
            records = defaults(mind.FIELDS, len(members), mind.records.dtype)
            found, indices = _locate(mind.members["id"], own)
            records.put(found, mind.records.take(indices))
            mind.enroll(members, records, len(own))
        for _ in range(lost):  # one at a time, for the same rounding whenever it is done
            self.shared.tally["eaten"] += 1.0
