"""Keer's desert ant. On the way home it knows only its snapshots and what it sees."""

import math

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.engine.minds import ants
from sgsandbox.engine.minds import tables as t
from sgsandbox.engine.minds.matching import keer, panoramic
from sgsandbox.engine.minds.sight import cast, gather_objects
from sgsandbox.engine.minds.tables import Colony, Scenery
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.state import Plan, State
from sgsandbox.kernels.draws import uniform
from sgsandbox.kernels.frames import load_frame, store_frame, to_world
from sgsandbox.kernels.jit import Record, Table, helper, kernel
from sgsandbox.kernels.vectors import UP

_WANDER = 0
_BODY = 0.3  # how far it keeps from a landmark
_STUBBORNNESS = 12  # after so many times the steps between two snapshots, it tries the next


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
def look(mind: Table, scenery: Scenery, x: float, y: float, heading: float) -> None:
    """Fills the scenery's bars and view."""
    _look(mind[0], scenery, x, y, heading, scenery.seen)


@helper
def _free_album(colony: Colony, albums: int) -> int:
    for album in range(albums):
        is_free = True
        for ant in colony.ants[: colony.clock[0].ants]:
            is_free = is_free and ant.album != album
        if is_free:
            return album
    return NONE


@helper
def _record(mind: Record, scenery: Scenery, ant: Record, x: float, y: float) -> None:
    """Looking back the way it came. A full album keeps every second page."""
    album = scenery.albums[ant.album]
    if ant.pages == t.PAGES:
        for page in range(t.PAGES // 2):
            for index in range(t.OBJECTS):
                for part in range(4):
                    album[page, index, part] = album[2 * page, index, part]
        ant.pages, ant.thinned = t.PAGES // 2, ant.thinned + 1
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
        if mind.method == t.KEER:
            matches, width, height, bars = keer(snapshot, scenery.seen)
            ant.lost = matches == 0 or min(width, height) < mind.good_match
            turn, is_there = bars * mind.field / mind.rays, height >= mind.height_match
        else:
            matches, ahead, left = panoramic(mind, snapshot, scenery.seen)
            ant.lost = matches < 2
            turn, is_there = _degrees_of(ahead, left), math.sqrt(ahead * ahead + left * left) < mind.close_match
        is_stuck = ant.walked > _STUBBORNNESS * (mind.every << ant.thinned)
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
def think(model: Model, state: State, plan: Plan, colony: Colony, slate: Table, scenery: Scenery) -> None:
    ants.begin(model, state, plan, colony)
    header, space, width = state.header[0], model.space[0], model.space[0].terrain[0]
    has_albums = True
    for index in range(header.actors):
        ant, actor = colony.ants[index], state.actors[index]
        if ant.kind != t.SNAPSHOTS:
            continue
        thing = state.things[actor.row]
        mind, laden = colony.minds[thing.template], ants.load_of(plan, index) != 0
        x, y = min(max(thing.position[0], 0.0), width), min(max(thing.position[1], 0.0), space.terrain[1])
        if ant.album == NONE:
            east, north, _ = to_world(load_frame(thing.orientation), UP)
            ant.album = _free_album(colony, len(scenery.albums)) if has_albums else NONE
            ant.heading, has_albums = _degrees_of(east, north), ant.album != NONE
        if ant.album == NONE:
            ants.put(actor, thing, x, y)
            continue
        if ant.pages == 0 or (not laden and ant.walked >= mind.every << ant.thinned):
            _record(mind, scenery, ant, x, y)
            ant.walked = 0

        key = ants.fresh_key(header, ants.own_key(header, ant))
        turn, pace = mind.wander * (2.0 * uniform(key, _WANDER) - 1.0), mind.pace
        if not laden:
            pile, east, north = _nearest_site(colony, scenery.sites, width, t.FOOD, x, y)
            if pile != NONE:
                left, ahead = sine_and_cosine(ant.heading)
                turn += mind.pull * _degrees_of(east * ahead + north * left, north * ahead - east * left)
        elif mind.method != t.BLIND:
            called_for = _homeward(mind, scenery, ant, x, y)
            turn = turn if ant.lost else called_for
        if ant.steered:
            turn, pace, ant.steered = ant.steer[0], ant.steer[1] * mind.pace, False
        ant.heading += turn
        ant.walked += not laden and pace != 0.0
        x, y = _stride(space, scenery.landmarks, ant, pace, x, y)

        site, east, north = _nearest_site(colony, scenery.sites, width, t.NEST if laden else t.FOOD, x, y)
        if site != NONE and east * east + north * north <= mind.reach * mind.reach:
            if laden:
                ants.deliver(model, state, plan, colony, index, site)
                ant.pages = ant.thinned = ant.lost = 0
            else:
                ants.pick_up(state, plan, colony, index, ants.take_food(model, state, plan, colony, slate, site))
            ant.heading, ant.walked = ant.heading + 180.0, 0
        ant.heading -= 360.0 * math.floor(ant.heading / 360.0)
        north, east = sine_and_cosine(ant.heading)
        ants.put(actor, thing, x, y)
        store_frame(actor.next_orientation, ants.facing(east, north))
