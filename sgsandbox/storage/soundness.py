"""Checks on contents from outside. Kernels trust every index and number that they are given."""

import numpy as np

from sgsandbox.arithmetic import LARGEST
from sgsandbox.engine.compiler import Compiled
from sgsandbox.engine.contents import Contents, Recollections
from sgsandbox.engine.minds import tables
from sgsandbox.engine.model import LOAD
from sgsandbox.engine.state import FARTHEST, FASTEST
from sgsandbox.grammar import limits
from sgsandbox.kernels.jit import Table


def require_within(what: str, values: Table, low: float, high: float) -> None:
    if not np.all((values >= low) & (values <= high)):
        raise ValueError(f"{what} is out of range")


def check(compiled: Compiled, contents: Contents) -> None:
    """Raises ValueError with the reason."""
    things = contents.things
    ranges = {
        "the seed": (contents.seed, 0, limits.SEED),
        "the step": (contents.step, 0, limits.STEPS),
        "the next id": (contents.next_id, 0, 2**62),
        "the number of dropped products": (contents.dropped, 0, 2**62),
        "an id": (things["id"], 0, contents.next_id - 1),
        "the order of ids": (np.diff(things["id"]), 1, 2**62),
        "a parent": (things["parent"], -1, contents.next_id),
        "a template": (things["template"], 0, len(compiled.names) - 1),
        "a birth step": (things["born"], 0, contents.step),
        "a generation": (things["generation"], 0, limits.STEPS),
        "a parent's age": (things["parent_age"], 0, limits.STEPS),
        "a position": (things["position"], -FARTHEST, FARTHEST),
        "an orientation": (np.abs(things["orientation"]).max(axis=1), 0.4, 1.01),
        "a scale": (things["scale"], 0, LARGEST),
        "a joined block's length": (contents.trims["reach"], 0, LARGEST),
        "a counter": (contents.counters, -LARGEST, LARGEST),
        "a velocity": (contents.velocities, -FASTEST, FASTEST),
        "a scent": (contents.scents, 0, 2 * LARGEST),
        "an anchor": (contents.anchors, -FARTHEST, FARTHEST),
    }
    if LOAD in compiled.counters:
        ranges["a load"] = (contents.counters[:, -1], 0, len(compiled.names))
    if contents.colony:
        ranges |= _colony_ranges(int(compiled.model.space["terrain"].prod()), contents.colony)
    for what, (values, low, high) in ranges.items():
        require_within(what, values, low, high)
    acting = np.flatnonzero(compiled.model.templates["is_actor"][things["template"]])
    if not np.array_equal(acting, contents.actor_rows):
        raise ValueError("its actors do not match its things")
    if contents.colony and not np.array_equal(contents.colony.ants["id"], things["id"][acting]):
        raise ValueError("its ants do not match its things")


def _colony_ranges(cells: int, colony: Recollections) -> dict[str, tuple[Table, float, float]]:
    ants, tally = colony.ants, colony.tally
    most = {"way": 7, "node": cells - 1, "target": cells - 1, "album": len(colony.albums) - 1}
    ranges: dict[str, tuple[Table, float, float]] = {name: (ants[name], -1, high) for name, high in most.items()}
    most = {"remembered": limits.MEMORIES, "places": cells - 1, "route": 7, "progress": 1}
    most |= {"route_next": tables.ROUTE, "route_end": tables.ROUTE, "pages": tables.PAGES, "thinned": 31}
    ranges |= {name: (ants[name], 0, high) for name, high in most.items()}
    ranges |= {name: (ants[name], -FARTHEST, FARTHEST) for name in ("steer", "at", "hunger", "heading")}
    return {f"an ant's {name}": limit for name, limit in ranges.items()} | {
        "a snapshot": (colony.albums, 0, LARGEST),
        **{f"the colony's {name}": (tally[name], 0, LARGEST) for name in tally.dtype.names},
    }
