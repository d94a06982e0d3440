"""Keer's desert ant. On the way home it knows only its snapshots and what it sees."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sgsandbox.arithmetic import LARGEST, sine_and_cosine
from sgsandbox.engine.fields import FARTHEST, Field
from sgsandbox.engine.minds import ants
from sgsandbox.engine.minds.base import (
    Ants,
    Colony,
    Examples,
    MindContext,
    MindRuntime,
    MindStage,
    Thoughts,
    Views,
    settings_dtype,
)
from sgsandbox.engine.minds.matching import keer, panoramic
from sgsandbox.engine.minds.sight import HEIGHT, OBJECTS, cast, gather_objects
from sgsandbox.engine.minds.terrain import FOOD_CELL, NEST_CELL, Maps, maps_of
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.solids import solids_of
from sgsandbox.engine.stages.calling import Given
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import uses
from sgsandbox.grammar.schema.minds import METHODS, Snapshots
from sgsandbox.grammar.schema.terrain import BLOCKING
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Record, Table, helper, kernel
from sgsandbox.kernels.quaternions import load_quaternion, store_quaternion, to_world
from sgsandbox.kernels.random_numbers import uniform
from sgsandbox.kernels.vectors import UP

ALBUMS = 256  # the most ants that get one; any others stand still
PAGES = 128  # snapshots in an album
KEER, BLIND = METHODS.index("keer"), METHODS.index("blind")
_LANDMARK = np.dtype([(name, "f8") for name in ("x", "y", "radius", "height", "color")])
_WANDER = 0  # a salt
_BODY = 0.3  # how far it keeps from a landmark
_PATIENCE = 12  # after so many times the steps between two snapshots, it tries the next


@dataclass(frozen=True, eq=False)
class Scenery(Bundle):
    landmarks: Table  # _LANDMARK
    sites: Table  # terrain.SITE
    albums: Table  # (albums, PAGES, OBJECTS, 4) float32; a height of 0 ends the objects
    bars: Table  # (RAYS, 2) float64: colour and height
    seen: Table  # (OBJECTS, 4) float32


@helper
def _degrees_of(ahead: float, left: float) -> float:
    """An arctangent by halving, which gives the same bits everywhere."""
    degrees, part = 0.0, 90.0
    for _ in range(12):
        sine, cosine = sine_and_cosine(degrees)
        degrees, part = degrees + (part if left * cosine - ahead * sine >= 0.0 else -part), part / 2
    return degrees


@helper
def _look(mind: Record, scenery: Scenery, x: float, y: float, heading: float, objects: Table) -> None:
    cast(mind, scenery.landmarks, x, y, heading, scenery.bars)
    gather_objects(scenery.bars, mind.rays, mind.field >= 360.0, objects)


@kernel
def _look_once(mind: Table, scenery: Scenery, x: float, y: float, heading: float) -> None:
    """Fills the scenery's bars and view."""
    _look(mind[0], scenery, x, y, heading, scenery.seen)


@helper
def _free_album(records: Table, albums: int) -> int:
    for album in range(albums):
        is_free = True
        for ant in records:
            is_free = is_free and ant.album != album
        if is_free:
            return album
    return NONE


@helper
def _record(mind: Record, scenery: Scenery, ant: Record, x: float, y: float) -> None:
    """Looking back the way it came. A full album keeps every second page."""
    album = scenery.albums[ant.album]
    if ant.pages == PAGES:
        for page in range(PAGES // 2):
            for index in range(OBJECTS):
                for part in range(4):
                    album[page, index, part] = album[2 * page, index, part]
        ant.pages, ant.thinned = PAGES // 2, ant.thinned + 1
    _look(mind, scenery, x, y, ant.heading + 180.0, album[ant.pages])
    ant.pages += 1


@helper
def _nearest_site(colony: Colony, sites: Table, width: int, kind: int, x: float, y: float) -> tuple[int, float, float]:
    """Its cell, or NONE, and the offset to it."""
    best, east, north = NONE, math.inf, 0.0
    for site in sites:
        across, up = site.cell % width + 0.5 - x, site.cell // width + 0.5 - y
        if colony.ground[site.cell] == kind and across * across + up * up < east * east + north * north:
            best, east, north = site.cell, across, up
    return best, east, north


@helper
def _homeward(mind: Record, scenery: Scenery, ant: Record, x: float, y: float) -> float:
    """The turn that the snapshots call for. It is lost if they call for none."""
    _look(mind, scenery, x, y, ant.heading, scenery.seen)
    ant.walked += 1
    while True:
        snapshot = scenery.albums[ant.album, ant.pages - 1]
        if mind.method == KEER:
            matches, width, height, bars = keer(snapshot, scenery.seen)
            ant.lost = matches == 0 or min(width, height) < mind.good_match
            turn, is_there = bars * mind.field / mind.rays, height >= mind.height_match
        else:
            matches, ahead, left = panoramic(mind, snapshot, scenery.seen)
            ant.lost = matches < 2
            turn, is_there = _degrees_of(ahead, left), math.sqrt(ahead * ahead + left * left) < mind.close_match
        is_stuck = ant.walked > _PATIENCE * (mind.every << ant.thinned)
        if ant.pages == 1 or not (is_stuck or (is_there and not ant.lost)):
            return float(turn)
        ant.pages, ant.walked = ant.pages - 1, 0


@helper
def _is_clear(landmarks: Table, x: float, y: float, next_x: float, next_y: float) -> bool:
    """A step out of a landmark that was put on top of it is clear."""
    for landmark in landmarks:
        east, north, room = landmark.x - next_x, landmark.y - next_y, landmark.radius + _BODY
        was_east, was_north = landmark.x - x, landmark.y - y
        if east * east + north * north < min(room * room, was_east * was_east + was_north * was_north):
            return False
    return True


@helper
def _stride(space: Record, landmarks: Table, ant: Record, pace: float, x: float, y: float) -> tuple[float, float]:
    """Where a step leads, with the least swerve that keeps it clear. It then faces that way."""
    for attempt in range(18 if pace else 0):
        heading = ant.heading + 20.0 * ((attempt + 1) // 2) * (1 if attempt & 1 else -1)
        north, east = sine_and_cosine(heading)
        next_x, next_y = x + pace * east, y + pace * north
        inside = 0.0 <= next_x <= space.terrain[0] and 0.0 <= next_y <= space.terrain[1]
        if inside and _is_clear(landmarks, x, y, next_x, next_y):
            ant.heading = heading
            return next_x, next_y
    return x, y


@kernel
def _step(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    colony: Colony,
    own: Ants,
    scenery: Scenery,
) -> int:
    header, space, width = state.header[0], model.space[0], model.space[0].terrain[0]
    registers, has_albums = scratch.registers, True
    for index in range(own.count[0]):
        ant, member = own.records[index], own.members[index]
        actor = state.actors[member.actor]
        thing = state.things[actor.row]
        mind, laden = own.settings[thing.template], ants.is_laden(actor)
        x, y = min(max(thing.position[0], 0.0), width), min(max(thing.position[1], 0.0), space.terrain[1])
        if ant.album == NONE:
            east, north, _ = to_world(load_quaternion(thing.orientation), UP)
            ant.album = _free_album(own.records[: own.count[0]], len(scenery.albums)) if has_albums else NONE
            ant.heading, has_albums = _degrees_of(east, north), ant.album != NONE
        if ant.album == NONE:
            ants.put(actor, thing, x, y)
            continue
        if ant.pages == 0 or (not laden and ant.walked >= mind.every << ant.thinned):
            _record(mind, scenery, ant, x, y)
            ant.walked = 0

        key = ants.fresh_key(header, ants.own_key(header, member))
        turn, pace = mind.wander * (2.0 * uniform(key, _WANDER) - 1.0), mind.pace
        if not laden:
            pile, east, north = _nearest_site(colony, scenery.sites, width, FOOD_CELL, x, y)
            if pile != NONE:
                left, ahead = sine_and_cosine(ant.heading)
                turn += mind.pull * _degrees_of(east * ahead + north * left, north * ahead - east * left)
        elif mind.method != BLIND:
            called_for = _homeward(mind, scenery, ant, x, y)
            turn = turn if ant.lost else called_for
        if ant.steered:
            turn, pace, ant.steered = ant.steer[0], ant.steer[1] * mind.pace, False
        ant.heading += turn
        ant.walked += not laden and pace != 0.0
        x, y = _stride(space, scenery.landmarks, ant, pace, x, y)

        site, east, north = _nearest_site(colony, scenery.sites, width, NEST_CELL if laden else FOOD_CELL, x, y)
        if site != NONE and east * east + north * north <= mind.reach * mind.reach:
            if laden:
                ants.deliver(model, state, buffers, colony, member, site)
                ant.pages = ant.thinned = ant.lost = 0
            else:
                ants.pick_up(state, colony, member, ants.take_food(model, state, buffers, colony, registers, site))
            ant.heading, ant.walked = ant.heading + 180.0, 0
        ant.heading -= 360.0 * math.floor(ant.heading / 360.0)
        north, east = sine_and_cosine(ant.heading)
        ants.put(actor, thing, x, y)
        store_quaternion(actor.next_orientation, ants.facing(east, north))
    return 0


class SnapshotsMind(MindRuntime):
    SETTINGS = settings_dtype(
        whole="method rays every", real="field pace reach pull wander good_match height_match close_match"
    )
    FIELDS = (
        Field("heading", "f8", range=(-FARTHEST, FARTHEST)),  # degrees
        Field("steer", "f8", (2,), range=(-FARTHEST, FARTHEST)),  # degrees to the left, and part of a pace
        Field("album", "i4", default=NONE, range=(NONE, "last_of_albums")),
        Field("pages", "i4", range=(0, PAGES)),  # filled; on the way home, the last of them is the one that it seeks
        Field("thinned", "i4", range=(0, 31)),  # how often a full album has lost every second page
        Field("walked", "i4"),  # steps on the way out; on the way home, steps spent on this page
        Field("steered", "u1"),  # for the next step
        Field("lost", "u1"),
    )
    POOLS: ClassVar = {Field("albums", "f4", (PAGES, OBJECTS, 4), range=(0, LARGEST)): ALBUMS}

    @staticmethod
    def compile(settings: Snapshots, context: MindContext) -> dict[str, Any]:
        return vars(settings) | {
            "method": METHODS.index(settings.method),
            "field": settings.degrees,
            "rays": settings.rays or round(settings.degrees / 2),
            "every": settings.every or (5 if settings.method == "keer" else 3),
        }

    @staticmethod
    def examples(given: Given, colony: Colony, ants: Ants) -> Examples:
        albums, sites = np.zeros((1, PAGES, OBJECTS, 4), np.float32), maps_of(*given[:2]).sites
        scenery = Scenery(np.zeros(0, _LANDMARK), sites, albums, np.zeros((1, 2)), albums[0, 0])
        return {
            _step: (*given, colony, ants, scenery),
            _look_once: (ants.settings, scenery, 0.0, 0.0, 0.0),
        }

    def start(self) -> None:
        grammar = self.compiled.grammar
        rocks = [template for template in grammar.templates.values() if template.role in BLOCKING]
        # Engine 1 sees a rock as it was when the terrain last changed, or when the world was opened.
        self._rocks_change = grammar.engine > 1 and any(
            rock.rules or uses((rock.size, rock.color), "age", "step") for rock in rocks
        )

    def read_maps(self, state: State, maps: Maps) -> None:
        self._maps = maps
        solids, landmarks = solids_of(self.compiled, state, maps.rocks), np.zeros(len(maps.rocks), _LANDMARK)
        landmarks["x"], landmarks["y"] = solids.center[:, :2].T
        landmarks["radius"], landmarks["height"] = solids.size[:, :2].max(axis=1) / 2, solids.size[:, 2]
        landmarks["color"] = np.rint(solids.color * 255) @ [1 << 16, 1 << 8, 1]
        bars, seen = np.zeros((limits.RAYS, 2)), np.zeros((OBJECTS, 4), np.float32)
        self._scenery = Scenery(landmarks, maps.sites, self.pools["albums"], bars, seen)

    def acting(self) -> list[MindStage]:
        return [MindStage(_step, lambda: self._scenery, self._update_scenery)]

    def _update_scenery(self, state: State) -> None:
        albums = self.pools["albums"]
        if (lacking := min(len(self.members), ALBUMS) - len(albums)) > 0:
            self.pools["albums"] = np.concatenate([albums, np.zeros((lacking, *albums.shape[1:]), np.float32)])
        if lacking > 0 or self._rocks_change:
            self.read_maps(state, self._maps)

    def inspect(self, state: State, index: int) -> Thoughts:
        ant, scenery = self.ants.records[index], self._scenery
        if ant["album"] == NONE:
            return Thoughts({})
        thing = state.things[state.actors["row"][self.ants.members["actor"][index]]]
        mind = self.ants.settings[thing["template"] :][:1]
        _look_once(mind, scenery, thing["position"][0], thing["position"][1], ant["heading"])
        page = scenery.albums[ant["album"], max(ant["pages"] - 1, 0)]
        doing = "lost" if ant["lost"] else "going out" if thing["load"] == NONE else "going home"
        seen, remembered = (objects[objects[:, HEIGHT] > 0] for objects in (scenery.seen, page))
        views = Views(int(mind["rays"][0]), seen, remembered)
        return Thoughts({"doing": doing, "snapshots": str(ant["pages"])}, views=views)

    def steer(self, index: int, turn: float, pace: float) -> None:
        self.ants.records["steered"][index], self.ants.records["steer"][index] = True, (turn, pace)

    def shortest_path(self, maps: Maps, template: int) -> int:
        mind, are_nests = self.ants.settings[template], maps.sites["is_nest"] == 1
        spots = np.stack(np.divmod(maps.sites["cell"], maps.passable.shape[1]), axis=1)
        distance = min(np.linalg.norm(spots[~are_nests] - nest, axis=1).min() for nest in spots[are_nests])
        return max(0, math.ceil((distance - mind["reach"]) / mind["pace"]))


MIND = SnapshotsMind
