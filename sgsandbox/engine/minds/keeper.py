"""The colony of one simulation: it holds the minds' arrays, keeps its maps true, and lets the minds think."""

import zlib
from typing import NamedTuple

import numpy as np

from sgsandbox.colony import paths
from sgsandbox.engine import model as m
from sgsandbox.engine.compiler import Compiled
from sgsandbox.engine.contents import Recollections
from sgsandbox.engine.minds import goals, scripts, snapshots, trails
from sgsandbox.engine.minds import tables as t
from sgsandbox.engine.minds.ants import enrol
from sgsandbox.engine.solids import solids_of
from sgsandbox.engine.state import Desk, Plan, State
from sgsandbox.grammar import limits
from sgsandbox.grammar.schema.terrain import FOOD
from sgsandbox.kernels.jit import Table
from sgsandbox.stigmergy.scents import EAST, NORTH


class Maps(NamedTuple):
    ground: Table
    exits: Table
    passable: Table
    sites: Table
    rocks: Table  # their rows


def _maps_of(compiled: Compiled, state: State) -> Maps:
    width, height = compiled.model.space["terrain"][0]
    things, templates = state.things[: state.header["rows"][0]], compiled.model.templates
    rows = np.flatnonzero((things["alive"] != 0) & (templates["role"] != m.NONE)[things["template"]])
    x, y = np.floor(things["position"][rows, :2]).astype(np.int64).T
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    rows, cells = rows[inside], (y * width + x)[inside]
    # Only the top of each stack counts.
    order = np.lexsort((rows, templates["priority"][things["template"][rows]], cells))
    tops = order[np.diff(cells[order], append=-1) != 0]
    rows, cells = rows[tops], cells[tops]
    kinds = np.array([t.OPEN, t.NEST, t.FOOD, t.ROCK, t.ROCK], np.uint8)[templates["role"][things["template"][rows]]]
    ground = np.zeros(width * height, np.uint8)
    ground[cells] = kinds
    passable = (ground != t.ROCK).reshape(height, width)
    framed, exits = np.pad(passable, 1).view(np.uint8), np.zeros((height, width), np.uint8)
    for way, (east, north) in enumerate(zip(EAST, NORTH, strict=True)):
        exits |= framed[1 + north :, 1 + east :][:height, :width] << way
    are_sites = kinds > t.ROCK
    sites = np.zeros(are_sites.sum(), t.SITE)
    sites["cell"], sites["row"], sites["is_nest"] = cells[are_sites], rows[are_sites], kinds[are_sites] == t.NEST
    return Maps(ground, exits.ravel(), passable, sites, rows[kinds == t.ROCK])


class Keeper:
    def __init__(self, compiled: Compiled, recollections: Recollections | None) -> None:
        self._compiled = compiled
        self.kinds = sorted(set(compiled.minds.minds["kind"].tolist()) - {m.NONE})
        past = recollections or Recollections.none()
        self.albums = past.albums.copy()
        clock, nothing = np.zeros(1, t.CLOCK), np.zeros(0, np.uint8)
        clock["ants"], clock["food"] = len(past.ants), compiled.counters.index(FOOD)
        self.colony = t.Colony(compiled.minds.minds, clock, past.tally.copy(), past.ants.copy(), nothing, nothing)
        self._mapped: object = None
        self._layout: int | None = None
        self._slate = np.zeros(m.SLATE_SIZE)
        cells = int(compiled.model.space["terrain"][0].prod())
        calls = np.zeros((limits.ROUTINES + 1, 2), np.int64)
        self._scripts = t.Scripts(*compiled.minds[1:], np.zeros(cells, np.int32), calls, np.zeros(0, np.int8))
        self._planning = (np.zeros(t.CACHED_ROUTES, t.CACHED), *paths.workspace(cells * (t.GOALS in self.kinds)))

    def recollections(self, state: State) -> Recollections:
        return Recollections(self.tally(state).copy(), self.records(state).copy(), self.albums.copy())

    def tally(self, state: State) -> Table:
        self.records(state)  # which writes off the loads of ants that are gone
        return self.colony.tally

    def records(self, state: State) -> Table:
        """One for each actor."""
        self._make_room(state)
        enrol(self._compiled.model.templates, state, self.colony)
        return self.colony.ants[: state.header["actors"][0]]

    def _make_room(self, state: State) -> None:
        if len(self.colony.ants) < len(state.actors):
            ants = np.zeros(len(state.actors), t.ANT)
            ants[: len(self.colony.ants)] = self.colony.ants
            self.colony = self.colony.replaced(ants=ants)
        if len(self._scripts.deeds) < len(state.actors):
            self._scripts = self._scripts.replaced(deeds=np.zeros(len(state.actors), np.int8))
        if t.SNAPSHOTS in self.kinds:
            wanted = min(int(state.population[self.colony.minds["kind"] == t.SNAPSHOTS].sum()), t.ALBUMS)
            if wanted > len(self.albums):
                more = np.zeros((wanted - len(self.albums), *self.albums.shape[1:]), np.float32)
                self.albums, self._mapped = np.concatenate([self.albums, more]), None

    def survey(self, state: State) -> Maps:
        """The maps, drawn anew if the terrain has changed."""
        if self._mapped != (changes := state.header["terrain_changes"][0]):
            self._maps = maps = _maps_of(self._compiled, state)
            self.colony = self.colony.replaced(ground=maps.ground, exits=maps.exits)
            if t.GOALS in self.kinds:
                self._chart(maps)
            if t.SNAPSHOTS in self.kinds:
                self._stage(state, maps)
            self._mapped = changes
        return self._maps

    def _chart(self, maps: Maps) -> None:
        layout = zlib.crc32(maps.passable) | zlib.adler32(maps.passable) >> 1 << 32
        if layout != self._layout:
            from scipy import ndimage  # slow to load

            self._layout, self._regions = layout, ndimage.label(maps.passable, output=np.int32)[0].ravel()
        self.colony.clock["layout"] = layout
        self._planner = t.Planner(maps.passable, self._regions, maps.sites, *self._planning)

    def _stage(self, state: State, maps: Maps) -> None:
        solids, landmarks = solids_of(self._compiled, state, maps.rocks), np.zeros(len(maps.rocks), t.LANDMARK)
        landmarks["x"], landmarks["y"] = solids.center[:, :2].T
        landmarks["radius"], landmarks["height"] = solids.size[:, :2].max(axis=1) / 2, solids.size[:, 2]
        landmarks["color"] = np.rint(solids.color * 255) @ [1 << 16, 1 << 8, 1]
        bars, view = np.zeros((limits.RAYS, 2)), np.zeros((t.OBJECTS, 4), np.float32)
        self.scenery = t.Scenery(landmarks, maps.sites, self.albums, bars, view)

    def prepare(self, state: State) -> None:
        self._make_room(state)
        if self.kinds != [t.SCRIPT]:  # scripts look into the stacks themselves, which they change all the time
            self.survey(state)

    def decide(self, model: m.Model, state: State, plan: Plan, desk: Desk, first: int, last: int) -> int:
        return scripts.decide(model, state, plan, desk, self.colony, self._scripts)

    def think(self, state: State, plan: Plan) -> None:
        """Changes the world, so the step must then be committed."""
        shared = (self._compiled.model, state, plan, self.colony)
        for kind in self.kinds:
            if kind == t.TRAILS:
                trails.think(*shared, self._slate)
            elif kind == t.GOALS:
                goals.think(*shared, self._slate, self._planner)
            elif kind == t.SCRIPT:
                scripts.think(*shared, self._scripts)
            else:
                snapshots.think(*shared, self._slate, self.scenery)
