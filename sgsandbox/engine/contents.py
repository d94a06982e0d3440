"""A world's things apart from any layout in memory: what snapshots and saved worlds hold."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sgsandbox.engine.compiler import Compiled
from sgsandbox.engine.minds.tables import ANT, OBJECTS, PAGES, TALLY
from sgsandbox.engine.model import LOAD
from sgsandbox.engine.recipes import Strand
from sgsandbox.engine.state import BIRTHPLACE, State
from sgsandbox.grammar.formula import VARIABLES, estimate
from sgsandbox.kernels.jit import Table
from sgsandbox.stigmergy.scents import cells_of


class Recollections(NamedTuple):
    """What a colony has counted, and what its ants have in mind."""

    tally: Table  # (1,) TALLY
    ants: Table  # (actors,) ANT
    albums: Table  # (n, PAGES, OBJECTS, 4) float32

    @classmethod
    def none(cls) -> "Recollections":
        return cls(np.zeros(1, TALLY), np.zeros(0, ANT), np.zeros((0, PAGES, OBJECTS, 4), np.float32))


@dataclass(frozen=True)
class Contents:
    """Never changed once made. Columns and templates are numbered as in the grammar that goes with it."""

    seed: int
    step: int
    next_id: int
    dropped: int
    things: Table  # (n,) THING, the living, in id order
    trims: Table  # (n,) TRIM
    counters: Table  # (n, counters)
    actor_rows: Table  # (actors,) int64
    velocities: Table  # (actors, 3)
    landed: Table  # (actors,) uint8
    anchors: Table  # (actors, strands, 4)
    fired: Table  # (rules,) int64
    scents: Table  # (cells,) float32, one field after another
    colony: Recollections | None = None

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (*vars(self).values(), *(self.colony or ())) if isinstance(part, np.ndarray))


def extract(state: State, colony: Recollections | None) -> Contents:
    header = state.header[0]
    living = np.flatnonzero(state.things["alive"][: header["rows"]])
    actors = state.actors[: header["actors"]]
    return Contents(
        seed=int(header["seed"]),
        step=int(header["step"]),
        next_id=int(header["next_id"]),
        dropped=int(header["dropped"]),
        things=state.things.take(living),
        trims=state.trims.take(living),
        counters=state.counters[living],
        actor_rows=np.searchsorted(living, actors["row"]),
        velocities=actors["velocity"].copy(),
        landed=actors["landed"].copy(),
        anchors=state.anchors[: len(actors)].copy(),
        fired=state.fired.copy(),
        scents=state.scents[header["step"] & 1].copy(),
        colony=colony,
    )


def _matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """The places, in both, of the names that they share."""
    places = {name: index for index, name in enumerate(old)}
    shared = [(places[name], index) for index, name in enumerate(new) if name in places]
    return [pair[0] for pair in shared], [pair[1] for pair in shared]


def translate(contents: Contents, old: Compiled, new: Compiled) -> Contents:
    """The same things under a changed grammar, matched by name. Those whose template has gone are removed."""
    renumbered = np.full(len(old.names), -1)
    sources, targets = _matches(old.names, new.names)
    renumbered[sources] = targets
    kept = np.flatnonzero(renumbered[contents.things["template"]] >= 0)
    things = contents.things.take(kept)
    things["template"] = renumbered[things["template"]]

    counters = _first_counters(new)[things["template"]]
    sources, targets = _matches(old.counters, new.counters)
    counters[:, targets] = contents.counters[:, sources][kept]

    if LOAD in old.counters and LOAD in new.counters:
        loads = np.append(0, renumbered + 1)[counters[:, -1].astype(int)]
        counters[:, -1] = loads * np.isin(loads - 1, [new.names.index(name) for name in new.loads])

    actor_rows = np.flatnonzero(new.model.templates["is_actor"][things["template"]])
    _, former, present = np.intersect1d(contents.actor_rows, kept[actor_rows], return_indices=True)
    velocities, landed = np.zeros((len(actor_rows), 3)), np.zeros(len(actor_rows), np.uint8)
    velocities[present], landed[present] = contents.velocities[former], contents.landed[former]
    velocities[new.model.templates["is_agent"][things["template"][actor_rows]] == 0] = 0
    anchors = _anchors(things["position"][actor_rows], new.strands)
    for source, target in zip(*_matches(old.strands, new.strands), strict=True):
        anchors[present, target] = contents.anchors[former, source]

    fired = np.zeros(len(new.rules), np.int64)
    sources, targets = _matches(old.rules, new.rules)
    fired[targets] = contents.fired[sources]
    scents = np.zeros(new.model.scents["cells"].prod(axis=1).sum(), np.float32)
    for source, target in zip(*_matches(old.scents, new.scents), strict=True):
        cells_of(new.model.scents[target], scents)[...] = cells_of(old.model.scents[source], contents.scents)
    clock = (contents.seed, contents.step, contents.next_id, contents.dropped)
    colony = contents.colony if new.has_minds else None
    if colony:
        ants = np.zeros(len(actor_rows), ANT)
        ants["id"], ants["kind"] = things["id"][actor_rows], -2  # no kind of mind, so they start afresh
        if np.array_equal(old.model.space["terrain"], new.model.space["terrain"]):
            ants[present] = colony.ants[former]
        colony = colony._replace(ants=ants)
    trims = contents.trims.take(kept)
    return Contents(*clock, things, trims, counters, actor_rows, velocities, landed, anchors, fired, scents, colony)


def _first_counters(compiled: Compiled) -> Table:
    known = dict.fromkeys(VARIABLES, 0.0) | {"scale": 1.0}
    values = [
        [estimate(template.counters.get(name, 0.0), known) or 0.0 for name in compiled.counters]
        for template in compiled.grammar.templates.values()
    ]
    return np.array(values, float).reshape(len(compiled.names), len(compiled.counters))


def _anchors(positions: Table, strands: tuple[Strand, ...]) -> Table:
    anchors = np.full((len(positions), len(strands), 4), BIRTHPLACE)
    anchors[:, :, :3] = positions[:, None]
    return anchors
