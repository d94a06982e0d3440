"""Every value that a thing or an actor has, declared once.

The arrays' types, snapshots, saving, opening and the checks of a saved world all follow from these tables. A field that
an older file lacks gets its default, so adding one needs no migration.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from sgsandbox.arithmetic import LARGEST
from sgsandbox.grammar import limits
from sgsandbox.kernels.jit import Table

FARTHEST = 1e9
FASTEST = limits.SPEED
LARGEST_SCALE = 1e12


class Field(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...] = ()
    default: float = 0
    # The least and the greatest value. Text names a bound that depends on the world; see `storage.validation`.
    range: tuple[float | str, float | str] | None = None
    stored: str | None = ""  # its name in a saved world, if that differs; None if it is not saved

    @property
    def stored_name(self) -> str:
        return self.stored or self.name


def stored(fields: Iterable[Field]) -> tuple[Field, ...]:
    return tuple(field for field in fields if field.stored is not None)


Column = tuple[str, Field, Table]  # its name in a saved world, its field and its values


def columns_of(prefix: str, fields: Iterable[Field], table: Table) -> Iterator[Column]:
    return ((f"{prefix}.{field.stored_name}", field, table[field.name]) for field in stored(fields))


def dtype_of(fields: Iterable[Field], *, align: bool = False) -> np.dtype[Any]:
    return np.dtype([(field.name, field.type, field.shape) for field in fields], align=align)


def defaults(fields: tuple[Field, ...], count: int, dtype: np.dtype[Any] | None = None) -> Table:
    table = np.zeros(count, dtype or dtype_of(fields))
    for field in fields:
        if field.default:
            table[field.name] = field.default
    return table


THING_FIELDS = (
    Field("id", "i8", range=(0, "last_id")),
    Field("parent", "i8", default=-1, range=(-1, "last_id")),  # the producer's id
    Field("position", "f8", (3,), range=(-FARTHEST, FARTHEST)),
    Field("orientation", "f4", (4,), range=(-1.01, 1.01)),  # a quaternion
    Field("scale", "f4", default=1, range=(0, LARGEST)),
    Field("born", "i4", range=(0, "step")),  # the step at which its age was 0
    Field("generation", "i4", range=(0, limits.STEPS)),
    Field("parent_age", "i4", range=(0, limits.STEPS)),
    Field("template", "i2", range=(0, "last_template")),
    Field("load", "i2", default=-1, range=(-1, "last_template")),  # the template of what it carries
    Field("alive", "u1", default=1, stored=None),
    Field("claimed", "u1", stored=None),  # set only while conflicts are resolved
)

# What only some grammars write. It lies apart, since pages that are never written take no memory. Defaults must be 0.
APPEARANCE_FIELDS = (
    Field("reach", "f4", range=(0, LARGEST)),  # how far a joined block stretches back
    Field("tint", "u2", (3,)),  # its producer's colour, if `tinted`
    Field("tinted", "u1"),
)

ACTOR_FIELDS = (
    Field("row", "i8", range=(0, "last_row")),  # among the things
    Field("velocity", "f8", (3,), range=(-FASTEST, FASTEST)),
    # Intentions: `move` and the minds write them, and `commit` applies them.
    Field("next_position", "f8", (3,), stored=None),
    Field("next_velocity", "f8", (3,), stored=None),
    Field("next_orientation", "f4", (4,), stored=None),
    Field("takes", "i4", stored=None),  # the row of the block that its mind picks up, or -1
    Field("next_load", "i2", stored=None),
    Field("become", "i2", stored=None),
    Field("drops", "u1", stored=None),  # its mind puts its load down
    Field("leaving", "u1", stored=None),
    Field("expiring", "u1", stored=None),
    Field("next_landed", "u1", stored=None),
    Field("landed", "u1"),  # has stopped at the ground for good
)

LINK_FIELDS = (
    Field("kind", "i1", range=(0, "last_link_kind")),
    Field("ends", "i4", (2,), range=(0, "last_row")),  # among the things: from and to
    Field("next", "i4", (2,), stored=None),  # in the list of each end's thing; see `stages.links`
    Field("before", "i4", (2,), stored=None),
    Field("alive", "u1", stored=None),
    Field("claimed", "u1", stored=None),
)

# Of the world as a whole.
CLOCK_FIELDS = (
    Field("seed", "u8", range=(0, limits.SEED)),
    Field("step", "i8", range=(0, limits.STEPS)),  # completed steps
    Field("next_id", "i8", range=(0, 2**62)),
    Field("dropped", "i8", range=(0, 2**62)),  # products, becomings and links that did not fit
)

THING = dtype_of(THING_FIELDS)
APPEARANCE = dtype_of(APPEARANCE_FIELDS, align=True)
ACTOR = dtype_of(ACTOR_FIELDS, align=True)
LINK = dtype_of(LINK_FIELDS, align=True)
