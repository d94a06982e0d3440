"""A world's things apart from any layout in memory: what snapshots and saved worlds hold."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.compile.spawns import ProductLine
from sgsandbox.engine.fields import (
    ACTOR_FIELDS,
    APPEARANCE_FIELDS,
    CLOCK_FIELDS,
    LINK_FIELDS,
    THING_FIELDS,
    Column,
    columns_of,
    defaults,
    dtype_of,
    stored,
)
from sgsandbox.engine.minds.colony import ColonyState
from sgsandbox.engine.model import NONE
from sgsandbox.engine.state import BIRTHPLACE, State
from sgsandbox.grammar.formula import VARIABLES, estimate
from sgsandbox.kernels.jit import Table
from sgsandbox.spatial.scent_fields import cells_of

STORED_ACTOR_FIELDS = stored(ACTOR_FIELDS)
STORED_LINK_FIELDS = stored(LINK_FIELDS)


@dataclass(frozen=True)
class Contents:
    """Never changed once made. Columns and templates are numbered as in the grammar that goes with it."""

    seed: int
    step: int
    next_id: int
    dropped: int
    things: Table  # (n,) THING, the living, in id order
    appearances: Table  # (n,) APPEARANCE
    counters: Table  # (n, counters)
    actors: Table  # (actors,) STORED_ACTOR_FIELDS
    anchors: Table  # (actors, lines, 4)
    previous: Table  # (actors, link lines)
    links: Table  # (links,) STORED_LINK_FIELDS, by kind and ends
    fired: Table  # (rules,) int64
    scents: Table  # (cells,) float32, one field after another
    colony: ColonyState | None = None

    @property
    def nbytes(self) -> int:
        parts = (*vars(self).values(), *(self.colony.arrays() if self.colony else ()))
        return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))

    def columns(self) -> Iterator[Column]:
        """Every declared field that is saved."""
        yield from columns_of("things", THING_FIELDS, self.things)
        yield from columns_of("things", APPEARANCE_FIELDS, self.appearances)
        yield from columns_of("actors", ACTOR_FIELDS, self.actors)
        yield from columns_of("links", LINK_FIELDS, self.links)
        if self.colony:
            yield from self.colony.columns()


def living_links(state: State) -> Table:
    """In an order that does not depend on the past."""
    used = state.links[: state.header["link_rows"][0] + 1]
    rows = np.flatnonzero(used["alive"])
    kinds, ends = used["kind"][rows], used["ends"][rows]
    order = np.argsort(kinds.astype(np.int64) << 56 | ends[:, 0].astype(np.int64) << 28 | ends[:, 1])
    links = defaults(STORED_LINK_FIELDS, len(rows))
    links["kind"], links["ends"] = kinds[order], ends[order]
    return links


def _links_among(links: Table, rows: Table) -> Table:
    """Those with both ends in these rows, which are numbered anew."""
    kept = links[np.isin(links["ends"], rows).all(axis=1)]
    kept["ends"] = np.searchsorted(rows, kept["ends"])
    return kept


def extract(state: State, colony: ColonyState | None, rows: Table | None = None) -> Contents:
    """Of the things in these rows, or else of all."""
    header = state.header[0]
    actors, chosen = state.actors[: header["actors"]], slice(header["actors"])
    if rows is None:
        rows = np.flatnonzero(state.things["alive"][: header["rows"]])
    else:
        chosen = np.flatnonzero(np.isin(actors["row"], rows))  # type: ignore[assignment]
    kept = actors[[field.name for field in STORED_ACTOR_FIELDS]][chosen].astype(dtype_of(STORED_ACTOR_FIELDS))
    kept["row"] = np.searchsorted(rows, kept["row"])
    return Contents(
        **{field.name: int(header[field.name]) for field in CLOCK_FIELDS},
        things=state.things.take(rows),
        appearances=state.appearances.take(rows),
        counters=state.counters[rows],
        actors=kept,
        anchors=state.anchors[chosen].copy(),
        previous=state.previous[chosen].copy(),
        links=_links_among(living_links(state), rows),
        fired=state.fired.copy(),
        scents=state.scents[header["step"] & 1].copy(),
        colony=colony,
    )


def _matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """The indices, in both, of the names that they share."""
    indices = {name: index for index, name in enumerate(old)}
    shared = [(indices[name], index) for index, name in enumerate(new) if name in indices]
    return [pair[0] for pair in shared], [pair[1] for pair in shared]


def _new_numbers(old: Sequence[Hashable], new: Sequence[Hashable]) -> Table:
    """For each old name, or NONE."""
    numbers = np.full(len(old), NONE)
    sources, targets = _matches(old, new)
    numbers[sources] = targets
    return numbers


def translate(contents: Contents, old: Compiled, new: Compiled) -> Contents:
    """The same things under a changed grammar, matched by name. Those whose template has gone are removed."""
    renumbered = _new_numbers(old.names, new.names)
    kept = np.flatnonzero(renumbered[contents.things["template"]] >= 0)
    things = contents.things.take(kept)
    things["template"] = renumbered[things["template"]]

    counters = _first_counters(new)[things["template"]]
    sources, targets = _matches(old.counters, new.counters)
    counters[:, targets] = contents.counters[:, sources][kept]

    loads = np.append(renumbered, NONE)[things["load"]]
    things["load"] = np.where(np.isin(loads, [new.names.index(name) for name in new.loads]), loads, NONE)

    actor_rows = np.flatnonzero(new.model.templates["is_actor"][things["template"]])
    _, former, present = np.intersect1d(contents.actors["row"], kept[actor_rows], return_indices=True)
    actors = defaults(STORED_ACTOR_FIELDS, len(actor_rows))
    actors[present] = contents.actors[former]
    actors["row"] = actor_rows
    actors["velocity"][new.model.templates["is_agent"][things["template"][actor_rows]] == 0] = 0
    anchors = _anchors(things["position"][actor_rows], new.lines)
    for source, target in zip(*_matches(old.lines, new.lines), strict=True):
        anchors[present, target] = contents.anchors[former, source]
    previous = np.full((len(actor_rows), len(new.link_lines)), NONE)
    for source, target in zip(*_matches(old.link_lines, new.link_lines), strict=True):
        previous[present, target] = contents.previous[former, source]
    links = _links_among(contents.links, kept)
    links["kind"] = _new_numbers(list(old.grammar.links), list(new.grammar.links))[links["kind"]]

    fired = np.zeros(len(new.rules), np.int64)
    sources, targets = _matches(old.rules, new.rules)
    fired[targets] = contents.fired[sources]
    scents = np.zeros(new.model.scents["cells"].prod(axis=1).sum(), np.float32)
    for source, target in zip(*_matches(old.scents, new.scents), strict=True):
        cells_of(new.model.scents[target], scents)[...] = cells_of(old.model.scents[source], contents.scents)
    colony = contents.colony if new.minds else None
    if colony:  # on another terrain, every ant starts afresh
        is_same_terrain = np.array_equal(old.model.space["terrain"], new.model.space["terrain"])
        colony = colony.only(things["id"][actor_rows] if is_same_terrain else np.zeros(0))
    return replace(
        contents,
        things=things,
        appearances=contents.appearances.take(kept),
        counters=counters,
        actors=actors,
        anchors=anchors,
        previous=previous,
        links=links[links["kind"] != NONE],
        fired=fired,
        scents=scents,
        colony=colony,
    )


def _first_counters(compiled: Compiled) -> Table:
    known = dict.fromkeys(VARIABLES, 0.0) | {"scale": 1.0}
    values = [
        [estimate(template.counters.get(name, 0.0), known) or 0.0 for name in compiled.counters]
        for template in compiled.grammar.templates.values()
    ]
    return np.array(values, float).reshape(len(compiled.names), len(compiled.counters))


def _anchors(positions: Table, lines: tuple[ProductLine, ...]) -> Table:
    anchors = np.full((len(positions), len(lines), 4), BIRTHPLACE)
    anchors[:, :, :3] = positions[:, None]
    return anchors
