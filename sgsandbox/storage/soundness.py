"""Checks on contents from outside. Kernels trust every index and number that they are given."""

import numpy as np

from sgsandbox.arithmetic import LARGEST
from sgsandbox.engine.compiler import Compiled
from sgsandbox.engine.contents import Contents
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
        "a joined block's length": (things["reach"], 0, LARGEST),
        "a counter": (contents.counters, -LARGEST, LARGEST),
        "a velocity": (contents.velocities, -FASTEST, FASTEST),
        "a scent": (contents.scents, 0, 2 * LARGEST),
        "an anchor": (contents.anchors, -FARTHEST, FARTHEST),
    }
    if LOAD in compiled.counters:
        ranges["a load"] = (contents.counters[:, -1], 0, len(compiled.names))
    for what, (values, low, high) in ranges.items():
        require_within(what, values, low, high)
    acting = np.flatnonzero(compiled.model.templates["is_actor"][things["template"]])
    if not np.array_equal(acting, contents.actor_rows):
        raise ValueError("its actors do not match its things")
