"""Copies of the world's state for the window, which never reads the world directly."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sgsandbox.app.model.link_reports import OwnLink, link_counts, linked_rows, links_of
from sgsandbox.app.model.outlines import Outline, Outliner
from sgsandbox.engine import inspection, readout
from sgsandbox.engine.inspection import Inspection
from sgsandbox.engine.minds import report
from sgsandbox.engine.model import NONE
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import solids_of, with_loads
from sgsandbox.engine.state import CHUNK
from sgsandbox.engine.strands import strands_of
from sgsandbox.export.source import drawn_strands
from sgsandbox.geometry.joints import Joints, joints_of
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, GroundOverlay, Integers, Solids
from sgsandbox.geometry.strands import Strands
from sgsandbox.grammar.formula import uses
from sgsandbox.grammar.schema.look import Material
from sgsandbox.kernels.jit import Table

PREVIEW = "preview"
DELIVERED = ""  # among the samples of the population; no template has this name
LAYERS = {
    "graph": "the edges that ants walk on",
    "scent": "the scents",
    "paths": "the paths that ants have planned",
    "dead": "where ants starved",
    "ground": "the terrain's floor",
}
FORMS = "forms"  # a layer too, but not one of a colony's
DEFAULT_LAYERS = frozenset({"scent", "ground", FORMS})
_MAX_SAMPLES = 600
_GROUP_CHUNKS = 8


class Group(NamedTuple):
    """Things that are drawn together."""

    solids: Solids
    ids: Integers
    positions: Floats
    born: Integers
    names: tuple[str, ...]  # of the templates
    are_agents: Table
    are_initial: Table  # not made by a rule
    radii: Floats  # of each solid's bounding sphere
    shapes: tuple[Mesh, ...] = ()  # the grammar's own


class StrandGroup(NamedTuple):
    """The links of one kind, as they are drawn."""

    strands: Strands
    joints: Joints
    material: Material
    ends: Group  # the things that they join, for picking: those may have no shape of their own


class Focus(NamedTuple):
    """The thing that is inspected, and the rule whose products are previewed."""

    id: int
    template: str  # its oldest actor is inspected once that thing is gone
    rule: int | None = None


class ColonyReport(NamedTuple):
    figures: dict[str, float]
    routes: list[Floats]  # each (n, 2)
    death_positions: Floats  # (n, 2)


@dataclass
class Frame:
    step: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    fired: dict[tuple[str, int], int] = field(default_factory=dict)
    groups: dict[Hashable, Group | StrandGroup | None] = field(default_factory=dict)  # only those that changed
    focus: Focus | None = None  # for which `inspection` was made
    ground_overlays: list[GroundOverlay] | None = None  # if they changed
    inspection: Inspection | None = None
    colony: ColonyReport | None = None
    population: dict[int, dict[str, int]] = field(default_factory=dict)  # by step
    link_counts: dict[str, int] = field(default_factory=dict)
    own_links: list[OwnLink] = field(default_factory=list)  # of the inspected thing
    outlines: dict[str, Outline] = field(default_factory=dict)  # of the forms


class FrameBuilder:
    def __init__(self) -> None:
        self._versions: dict[Hashable, object] = {}
        self._strand_versions: dict[str, object] = {}
        self._population: dict[int, dict[str, int]] = {}
        self._outliner = Outliner()
        self._stride = 1
        self._layers = DEFAULT_LAYERS
        self._epoch, self._ageing = NONE, False

    def sample(self, simulation: Simulation) -> None:
        """Records the counts for the plot. The stride doubles as needed, so a long run uses bounded memory."""
        step = simulation.read("step")
        while self._population and next(reversed(self._population)) > step:
            self._population.popitem()
        if len(self._population) < 2:
            self._stride = 1
        if step % self._stride == 0:
            self._population[step] = _sample(simulation)
        if len(self._population) > _MAX_SAMPLES:
            self._stride *= 2
            self._population = {at: counts for at, counts in self._population.items() if at % self._stride == 0}

    def frame(self, simulation: Simulation, focus: Focus | None, layers: frozenset[str], edits: int) -> Frame:
        compiled, step = simulation.compiled, simulation.read("step")
        is_actor = compiled.model.templates["is_actor"] != 0
        if self._epoch != simulation.epoch:
            passive = (
                each for each, acts in zip(compiled.grammar.templates.values(), is_actor, strict=True) if not acts
            )
            self._ageing = any(uses((each.size, each.color, each.spin), "age", "step") for each in passive)
            self._epoch = simulation.epoch
        groups: dict[Hashable, Group | StrandGroup | None] = {}
        versions: dict[Hashable, object] = {"actors": (simulation.epoch, step, edits)}
        # The newest blocks go with the actors, so that growth seldom touches a large group.
        full = simulation.read("rows") // CHUNK
        revisions = simulation.state.revisions[:full].tolist()
        for first in range(0, full, _GROUP_CHUNKS):
            versions[first] = (simulation.epoch, revisions[first : first + _GROUP_CHUNKS], self._ageing and step)
        for name, version in versions.items():
            if self._versions.get(name) == version:
                continue
            if isinstance(name, int):
                rows = readout.living_rows(simulation, ~is_actor, name * CHUNK, min(name + _GROUP_CHUNKS, full) * CHUNK)
            else:
                rows = simulation.state.actors["row"][: simulation.read("actors")]
                rows = np.concatenate([rows, readout.living_rows(simulation, ~is_actor, full * CHUNK)])
            groups[name] = _group(simulation, rows)
        if "actors" in groups:
            groups |= self._changed_strands(simulation)

        ground_overlays = _ground_overlays(simulation, layers) if "actors" in groups or layers != self._layers else None
        self._layers = layers
        row = NONE if focus is None else int(simulation.rows_of(np.array([focus.id]))[0])
        if row == NONE and focus and focus.template in compiled.names:
            actors = simulation.state.actors["row"][: simulation.read("actors")]
            successors = actors[simulation.state.things["template"][actors] == compiled.names.index(focus.template)]
            row = int(successors[0]) if len(successors) else NONE
        inspected = None if row == NONE else inspection.inspect(simulation, row)
        if inspected and focus and focus.rule is not None and focus.rule < len(inspected.obstacles):
            versions[PREVIEW] = (versions["actors"], focus)
            if self._versions.get(PREVIEW) != versions[PREVIEW]:
                groups[PREVIEW] = _preview_group(inspection.preview(simulation, row, focus.rule))._replace(
                    shapes=(*compiled.grammar.shapes.values(),)
                )
        groups |= dict.fromkeys(self._versions.keys() - versions.keys())
        self._versions = versions
        fired = dict(zip(compiled.rules, simulation.state.fired.tolist(), strict=True))
        colony, population = _colony(simulation, layers), self._population | {step: _sample(simulation)}
        frame = Frame(step, _counts(simulation), fired, groups, focus, ground_overlays, inspected, colony, population)
        frame.link_counts, frame.own_links = link_counts(simulation), [] if row == NONE else links_of(simulation, row)
        frame.outlines = self._outliner.outlines(simulation) if FORMS in layers else {}
        return frame

    def _changed_strands(self, simulation: Simulation) -> dict[Hashable, StrandGroup | None]:
        """Almost anything can change a strand, and comparing one costs far less than curving and sending it."""
        grammar, straight = simulation.compiled.grammar, strands_of(simulation)
        before = self._strand_versions
        self._strand_versions = {
            kind: (grammar.links[kind], [column.tobytes() for column in each]) for kind, each in straight.items()
        }
        changed = [kind for kind in before | straight if before.get(kind) != self._strand_versions.get(kind)]
        drawn = drawn_strands(grammar, {kind: straight[kind] for kind in changed if kind in straight})
        groups = {
            kind: StrandGroup(each, joints_of(each), Material.of(grammar.links[kind]), _ends_of(simulation, kind))
            for kind, each in drawn.items()
        }
        return {(StrandGroup, kind): groups.get(kind) for kind in changed}


def _counts(simulation: Simulation) -> dict[str, int]:
    return dict(zip(simulation.compiled.names, simulation.state.population.tolist(), strict=True))


def _sample(simulation: Simulation) -> dict[str, int]:
    colony = simulation.colony
    return _counts(simulation) | ({DELIVERED: int(colony.shared.tally["delivered"][0])} if colony else {})


def _ground_overlays(simulation: Simulation, layers: frozenset[str]) -> list[GroundOverlay]:
    scents = readout.ground_overlays_of(simulation)
    floor = scents.pop(None, None)
    return [
        *([floor] if floor and "ground" in layers else []),
        *([readout.graph_of(simulation)] if simulation.colony and "graph" in layers else []),
        *(scents.values() if "scent" in layers else []),
    ]


def _colony(simulation: Simulation, layers: frozenset[str]) -> ColonyReport | None:
    if simulation.colony is None:
        return None
    routes = report.routes_of(simulation) if "paths" in layers else []
    death_positions = report.graves_of(simulation) if "dead" in layers else np.zeros((0, 2))
    return ColonyReport(report.figures_of(simulation), routes, death_positions)


def _as_float32(solids: Solids) -> Solids:
    return Solids(solids.shape, solids.template, *(column.astype(np.float32) for column in solids[2:]))


def _group(simulation: Simulation, rows: Table) -> Group:
    compiled, things = simulation.compiled, simulation.state.things
    rows = rows[compiled.shapes[things["template"][rows]] != NONE]
    return _group_of(simulation, *with_loads(compiled, simulation.state, rows))


def _ends_of(simulation: Simulation, kind: str) -> Group:
    index = list(simulation.compiled.grammar.links).index(kind)
    rows = linked_rows(simulation, index)
    return _group_of(simulation, solids_of(simulation.compiled, simulation.state, rows, index), rows)


def _group_of(simulation: Simulation, solids: Solids, rows: Table) -> Group:
    compiled, things = simulation.compiled, simulation.state.things
    solids = _as_float32(solids)
    return Group(
        solids=solids,
        ids=things["id"][rows],
        positions=things["position"][rows],
        born=things["born"][rows],
        names=compiled.names,
        are_agents=compiled.model.templates["is_agent"][solids.template] != 0,
        are_initial=things["parent"][rows] == NONE,
        radii=np.linalg.norm(solids.size, axis=1) / 2,
        shapes=(*compiled.grammar.shapes.values(),),
    )


def _preview_group(solids: Solids) -> Group:
    """Lightened solids that are drawn but cannot be picked."""
    solids, count = _as_float32(solids._replace(color=0.65 * solids.color + 0.22)), len(solids.shape)
    nobody, no = np.full(count, NONE), np.zeros(count, bool)
    return Group(solids, nobody, solids.center, nobody, (), no, no, np.linalg.norm(solids.size, axis=1) / 2)
