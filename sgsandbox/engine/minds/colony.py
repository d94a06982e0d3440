"""The colony of one simulation: it keeps each mind's ants and the maps up to date, and runs the minds."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.fields import Column, columns_of, defaults, dtype_of
from sgsandbox.engine.minds.ants import count_what_nests_eat, match_members
from sgsandbox.engine.minds.base import MEMBER, MEMBER_FIELDS, TALLY_FIELDS, Ants, Colony, MindRuntime, RunStage
from sgsandbox.engine.minds.registry import RUNTIMES
from sgsandbox.engine.minds.terrain import Maps, maps_of
from sgsandbox.engine.model import NONE
from sgsandbox.engine.state import State, StepBuffers
from sgsandbox.grammar.schema.minds import MINDS
from sgsandbox.grammar.schema.terrain import FOOD
from sgsandbox.kernels.jit import Table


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


@cache
def _newcomer(name: str) -> tuple[bytes, bytes]:
    """Its member, which will take the id of the next ant, and its record."""
    member = defaults(MEMBER_FIELDS, 1, MEMBER)
    member["id"] = NONE
    return member.tobytes(), defaults(RUNTIMES[name].FIELDS, 1, record_dtype(name)).tobytes()


def _extended(table: Table, row: bytes, count: int) -> Table:
    """As bytes, since NumPy copies records field by field, which is slow."""
    return np.ndarray(len(table) + count, table.dtype, bytearray(table.tobytes() + row * count))


def _locate(known: Table, ids: Table) -> tuple[Table, Table]:
    """Which of the ids are among the sorted known ones, and where."""
    indices: Table = np.searchsorted(known, ids)
    found = np.flatnonzero(np.append(known, -1)[indices] == ids)
    return found, indices[found]


class ColonyRuntime:
    def __init__(self, compiled: Compiled, past: ColonyState | None) -> None:
        self._compiled = compiled
        past = past or ColonyState.empty()
        self.minds: dict[str, MindRuntime] = {}
        for name, (settings, tables) in compiled.minds.items():
            members, records, pools = past.minds.get(name) or MindState.empty(name)
            ants = Ants(settings, members.copy(), records.copy())
            self.minds[name] = RUNTIMES[name](compiled, ants, tables, {key: pool.copy() for key, pool in pools.items()})
        # The ants of a mind that the grammar no longer has may still carry food.
        self._former: list[Table] = [mind.members for name, mind in past.minds.items() if name not in self.minds]
        self._numbered = [(MINDS.index(name), mind) for name, mind in self.minds.items()]
        self._uses_maps = any(mind.USES_MAPS for mind in self.minds.values())
        no_map = np.zeros(0, np.uint8)
        self.shared = Colony(past.tally.copy(), np.array([compiled.counters.index(FOOD)], np.int64), no_map, no_map)
        self._mapped: object = None

    def snapshot(self, state: State) -> ColonyState:
        self.update_ants(state)
        minds = {
            name: MindState(
                mind.ants.members.copy(),
                mind.ants.records.copy(),
                {key: pool.copy() for key, pool in mind.pools.items()},
            )
            for name, mind in self.minds.items()
        }
        return ColonyState(self.shared.tally.copy(), minds)

    def step(self, state: State, buffers: StepBuffers, run: RunStage) -> None:
        model = self._compiled.model
        self.update_ants(state)
        if self._uses_maps:
            self.maps(state)
        for mind in self.minds.values():
            mind.perceive(self.shared, run)
        count_what_nests_eat(model, state, buffers, self.shared)
        for mind in self.minds.values():
            mind.step(model, state, buffers, self.shared)

    def maps(self, state: State) -> Maps:
        """Drawn anew if the terrain has changed."""
        if self._mapped != (changes := state.header["terrain_changes"][0]):
            self._maps = maps = maps_of(self._compiled.model, state)
            self.shared = self.shared.replaced(ground=maps.ground, exits=maps.exits)
            for mind in self.minds.values():
                mind.read_maps(state, maps)
            self._mapped = changes
        return self._maps

    def find(self, state: State, identity: int) -> tuple[MindRuntime, int] | None:
        """The mind of the ant with this id, and its index among that mind's ants."""
        self.update_ants(state)
        for mind in self.minds.values():
            for index in np.flatnonzero(mind.ants.members["id"] == identity):
                return mind, int(index)
        return None

    def update_ants(self, state: State) -> None:
        """Gives each mind the ants that it now has. Food that was lost with an ant, or by it, counts as eaten."""
        newcomers = [NONE] if self._former else self._match(state)
        if NONE in newcomers:
            self._regroup(state)
        elif any(newcomers):  # births alone, which come in most steps of some colonies
            for (name, mind), count in zip(self.minds.items(), newcomers, strict=True):
                ants, (member, record) = mind.ants, _newcomer(name)
                members, records = _extended(ants.members, member, count), _extended(ants.records, record, count)
                mind.ants = ants.replaced(members=members, records=records)
        if any(newcomers):
            self._match(state)

    def _match(self, state: State) -> list[int]:
        model = self._compiled.model
        return [match_members(model, state, self.shared, number, mind.ants.members) for number, mind in self._numbered]

    def _regroup(self, state: State) -> None:
        rows = state.actors["row"][: state.header["actors"][0]]
        ids, numbers = state.things["id"][rows], self._compiled.model.templates["mind"][state.things["template"][rows]]
        everyone = (*self._former, *(mind.ants.members for mind in self.minds.values()))
        carriers = np.concatenate([members[members["found_at"] != 0] for members in everyone])
        carriers, self._former = carriers[np.argsort(carriers["id"])], []
        lost = len(carriers)
        for number, mind in self._numbered:
            members = np.zeros(np.count_nonzero(numbers == number), MEMBER)
            members["id"] = ids[numbers == number]
            found, indices = _locate(carriers["id"], members["id"])
            members["found_at"][found], lost = carriers["found_at"][indices], lost - len(found)
            records = defaults(mind.FIELDS, len(members), mind.ants.records.dtype)
            found, indices = _locate(mind.ants.members["id"], members["id"])
            records.put(found, mind.ants.records.take(indices))
            mind.ants = mind.ants.replaced(members=members, records=records)
        for _ in range(lost):  # one at a time, for the same rounding whenever it is done
            self.shared.tally["eaten"] += 1.0
