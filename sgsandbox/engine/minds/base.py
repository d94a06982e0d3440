"""What a mind declares, and the arrays that its kernels are given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from sgsandbox.arithmetic import LARGEST
from sgsandbox.engine.compile.conditions import Conditions
from sgsandbox.engine.fields import Field, dtype_of
from sgsandbox.engine.minds.terrain import Maps
from sgsandbox.engine.stages.calling import Given
from sgsandbox.engine.state import State
from sgsandbox.grammar import limits
from sgsandbox.grammar.schema import ViewSettings
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Table
from sgsandbox.spatial import pathfinding

if TYPE_CHECKING:
    from sgsandbox.engine.compile.compiler import Compiled

TRIPS, GRAVES = 200, 1000  # the latest ones are kept, in a ring
TALLY_FIELDS = (
    Field("delivered", "i8", range=(0, LARGEST)),
    Field("first_found", "i8", range=(0, LARGEST)),  # a step, or 0
    Field("first_delivered", "i8", range=(0, LARGEST)),
    Field("starved", "i8", range=(0, LARGEST)),
    Field("eaten", "f8", range=(0, LARGEST)),
    Field("trips", "i8", (TRIPS,), range=(0, LARGEST)),
    Field("graves", "f8", (GRAVES, 2), range=(0, LARGEST)),
)
# What every ant has, whatever its mind.
MEMBER_FIELDS = (
    Field("id", "i8", range=(0, "last_id")),
    Field("actor", "i8", stored=None),  # its index among the actors in this step
    Field("found_at", "i8", range=(0, limits.STEPS)),  # the step at which it took food; 0 once that is accounted for
)
MEMBER = dtype_of(MEMBER_FIELDS)


@dataclass(frozen=True, eq=False)
class Colony(Bundle):
    """What all minds share."""

    tally: Table  # (1,) TALLY_FIELDS
    food_column: Table  # (1,) int64: among the counters
    mapped: Table  # (1,) int64: the `terrain_changes` that the maps show; empty if no mind uses them
    ground: Table  # as in `Maps`
    exits: Table


@dataclass(frozen=True, eq=False)
class Roll(Bundle):
    """Who has one mind, in id order."""

    mind: Table  # (1,) int64: its index in the table of minds
    count: Table  # (1,) int64: the rest of the members are spare
    members: Table  # (n,) MEMBER


@dataclass(frozen=True, eq=False)
class Ants(Roll):
    settings: Table  # (templates,) the mind's SETTINGS
    records: Table  # (n,) the mind's FIELDS


class MindContext(NamedTuple):
    """What a mind's settings are compiled with."""

    templates: tuple[str, ...]
    scents: Mapping[str, int]  # where each begins in the array of scents
    conditions: Conditions
    view: ViewSettings  # of the template
    tables: dict[str, list[Any]]  # for the mind's own use, shared among its templates


class Views(NamedTuple):
    """Rows of colour (as 0xRRGGBB), height, first bar and last bar."""

    bars: int
    seen: Table
    remembered: Table


class Thoughts(NamedTuple):
    facts: dict[str, str]
    goals: tuple[str, ...] = ()  # the outermost first
    places: tuple[tuple[int, int], ...] = ()  # of food that it remembers
    views: Views | None = None


class MindStage(NamedTuple):
    """Its kernel takes what any stage does, and then the colony, the mind's ants and its own bundle, if it has one."""

    kernel: Any
    own: Callable[[], Bundle] | None = None
    prelude: Callable[[State], None] | None = None  # what Python must do before it, in every step


Examples = dict[Any, tuple[Any, ...]]


def settings_dtype(*, whole: str = "", real: str = "") -> np.dtype[Any]:
    return np.dtype([*((name, "i8") for name in whole.split()), *((name, "f8") for name in real.split())])


class MindRuntime(ABC):
    """One mind in one simulation. Its module names the subclass as `MIND`."""

    SETTINGS: ClassVar[np.dtype[Any]]  # one template's, as kernels read them
    FIELDS: ClassVar[tuple[Field, ...]] = ()  # of each ant; a new ant has the defaults
    POOLS: ClassVar[Mapping[Field, int]] = {}  # further saved arrays, each with its greatest length
    USES_MAPS: ClassVar[bool] = True
    DIAGONALS: ClassVar[int] = pathfinding.CUTTING  # how it may cross a corner

    def __init__(self, compiled: "Compiled", ants: Ants, tables: dict[str, list[Any]], pools: dict[str, Table]) -> None:
        self.compiled, self.ants, self.tables, self.pools = compiled, ants, tables, pools
        self.roll = Roll(ants.mind, ants.count, ants.members)  # which has one type, whatever the mind
        self.start()

    @property
    def members(self) -> Table:
        return self.ants.members[: self.ants.count[0]]

    @property
    def records(self) -> Table:
        return self.ants.records[: self.ants.count[0]]

    def enroll(self, members: Table, records: Table, count: int) -> None:
        """The rows after so many must have the defaults."""
        self.ants.count[0] = count
        self.ants, self.roll = self.ants.replaced(members=members, records=records), self.roll.replaced(members=members)

    @staticmethod
    def compile(settings: Any, context: MindContext) -> dict[str, Any]:
        """The fields of SETTINGS, from a template's section of the grammar."""
        return dict(vars(settings))

    @staticmethod
    def examples(given: Given, colony: Colony, ants: Ants) -> Examples:
        """Arguments of the right types for its kernels, so that they can be compiled before they are called."""
        return {}

    def start(self) -> None:  # noqa: B027
        """Allocates what is not saved."""

    def read_maps(self, state: State, maps: Maps) -> None:  # noqa: B027
        """The terrain has changed."""

    def perceiving(self) -> list[MindStage]:
        """The stages in which it looks at the world, before any mind has acted."""
        return []

    @abstractmethod
    def acting(self) -> list[MindStage]:
        """The stages that write its ants' intentions, and update their records."""

    def inspect(self, state: State, index: int) -> Thoughts:
        """What the ant with this index in `ants` has in mind."""
        return Thoughts({})

    def steer(self, index: int, turn: float, pace: float) -> None:  # noqa: B027
        """The user's choice for that ant's next step."""

    def routes(self) -> list[Table]:
        """Planned paths, as (n, 2) points on the ground."""
        return []

    def shortest_path(self, maps: Maps, template: int) -> int | None:
        """The fewest moves from a nest to food. There is at least one of each."""
        cells, are_nests = maps.sites["cell"], maps.sites["is_nest"] == 1
        moves = pathfinding.moves_from(maps.passable, cells[are_nests], self.DIAGONALS)[cells[~are_nests]]
        return int(moves[moves >= 0].min()) if (moves >= 0).any() else None
