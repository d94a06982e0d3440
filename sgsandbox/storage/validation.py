"""Checks on contents from outside. Kernels trust every index and number that they are given."""

import numpy as np

from sgsandbox.arithmetic import LARGEST
from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.contents import Contents
from sgsandbox.engine.fields import CLOCK_FIELDS, FARTHEST, Field
from sgsandbox.kernels.jit import Table


def require_within(what: str, values: Table, low: float, high: float) -> None:
    if not np.all((values >= low) & (values <= high)):
        raise ValueError(f"{what} is out of range")


def whole_number(value: object) -> int:
    if not isinstance(value, int) or value < 0:
        raise ValueError("a count is not a whole number")
    return value


def _named_bounds(compiled: Compiled, contents: Contents) -> dict[str, float]:
    minds = contents.colony.minds.values() if contents.colony else ()
    return {
        "step": contents.step,
        "last_id": contents.next_id - 1,
        "last_row": len(contents.things) - 1,
        "last_template": len(compiled.names) - 1,
        "last_link_kind": len(compiled.grammar.links) - 1,
        "last_cell": int(compiled.model.space["terrain"].prod()) - 1,
        **{f"last_of_{name}": len(pool) - 1 for mind in minds for name, pool in mind.pools.items()},
    }


def check(compiled: Compiled, contents: Contents) -> None:
    """Raises ValueError with the reason."""
    bounds, things = _named_bounds(compiled, contents), contents.things

    def check_range(name: str, field: Field, values: Table) -> None:
        if field.range:
            require_within(name, values, *(bounds[end] if isinstance(end, str) else end for end in field.range))

    for field in CLOCK_FIELDS:
        check_range(field.name, field, getattr(contents, field.name))
    for name, field, values in contents.columns():
        check_range(name, field, values)

    require_within("the order of ids", np.diff(things["id"]), 1, 2**62)
    require_within("an orientation", np.abs(things["orientation"]).max(axis=1), 0.4, 1.01)
    require_within("a counter", contents.counters, -LARGEST, LARGEST)
    require_within("a scent", contents.scents, 0, 2 * LARGEST)
    require_within("an anchor", contents.anchors, -FARTHEST, FARTHEST)
    templates, made_from = compiled.model.templates, things["template"]
    if not np.array_equal(np.flatnonzero(templates["is_actor"][made_from]), contents.actors["row"]):
        raise ValueError("its actors do not match its things")
    minds = contents.colony.minds.values() if contents.colony else ()
    ants = np.concatenate([np.zeros(0, np.int64), *(mind.members["id"] for mind in minds)])
    if not np.array_equal(np.sort(ants), things["id"][templates["mind"][made_from] >= 0]):
        raise ValueError("its ants do not match its things")
