"""The arrays that minds read and write, beside the model and the state. A cell is y × width + x."""

from dataclasses import dataclass

import numpy as np

from sgsandbox.grammar import limits
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Table

TRAILS, GOALS, SCRIPT, SNAPSHOTS = range(4)
# Directions, as in stigmergy.scents, count anticlockwise from +x.
OPEN, ROCK, NEST, FOOD = 0, 1, 2, 4  # bits of `ground`
NO_GOAL, EXPLORE, FORAGE, EAT = range(4)
NO_ERRAND, FIND_FOOD, GO_HOME = range(3)
GO, WAIT, LEFT, RIGHT, BACK, RANDOM, TAKE, DROP = range(8)
PANORAMIC, KEER, BLIND = range(3)

TRIPS = 200
GRAVES = 1000
ROUTE = 160  # moves that are planned at a time
CACHED_ROUTES = 4096
ALBUMS = 256  # the most ants with snapshots
PAGES = 128  # snapshots in an album
OBJECTS = 40  # in a view
COLOR, HEIGHT, FIRST_BAR, LAST_BAR = range(4)  # of an object

_WHOLE = "kind to_home to_food scent heuristic hungry_at starves_past patience memories method rays every"
_REAL = (
    "reward cut_down diagonal_cut_down momentum stray laden_stray mark edge_steps hunger_every explore "
    "field pace reach pull wander good_match height_match close_match"
)
MIND = np.dtype(
    [
        *((name, "i8") for name in _WHOLE.split()),  # a scent is its first place in the array of scents
        *((name, "f8") for name in _REAL.split()),
        ("first_list", "i8"),  # of a script: its situations' rows of `lists`, then its routines'
    ]
)
# A negative deed calls a routine: -1 the first.
LINE = np.dtype([("first_test", "i8"), ("ahead", "i8"), ("deed", "i8")])
LANDMARK = np.dtype([("x", "f8"), ("y", "f8"), ("radius", "f8"), ("height", "f8"), ("color", "f8")])
SITE = np.dtype([("cell", "i8"), ("row", "i8"), ("is_nest", "i8")])

TALLY = np.dtype(
    [
        *(
            (name, "i8") for name in ("delivered", "first_found", "first_delivered", "starved")
        ),  # steps are 0 until then
        ("eaten", "f8"),
        ("trips", "i8", TRIPS),  # a ring
        ("graves", "f8", (GRAVES, 2)),  # a ring
    ]
)
CLOCK = np.dtype(
    [
        ("ants", "i8"),  # used rows of `ants`
        ("enrolled", "i8"),  # the step that `ants` was last matched to the actors for
        ("food", "i8"),  # the counter's column
        ("layout", "i8"),  # a hash of where the rocks are
    ]
)
ANT = np.dtype(
    [
        ("id", "i8"),
        ("kind", "i1"),
        ("way", "i1"),  # of its last move, or of the edge that it is on; -1 for none
        ("rewarded", "u1"),
        ("goal", "u1"),
        ("errand", "u1"),
        ("remembered", "u1"),  # used entries of `places`
        ("steered", "u1"),  # for the next step
        ("lost", "u1"),
        ("found_at", "i8"),  # the step at which it took food from a pile; 0 once that is accounted for
        ("steer", "f8", 2),  # degrees to the left, and part of a pace
        # Goals
        ("at", "f8", 2),  # where it last put itself; anywhere else, it has been moved
        ("progress", "f8"),  # along its edge
        ("hunger", "f8"),
        ("layout", "i8"),  # that its route was planned for
        ("node", "i4"),
        ("target", "i4"),
        ("searched", "i4"),  # nodes in this search
        ("route_next", "i2"),
        ("route_end", "i2"),
        ("places", "i4", limits.MEMORIES),  # of food, newest first
        # Snapshots
        ("heading", "f8"),  # degrees
        ("album", "i4"),
        ("pages", "i4"),  # filled; on the way home, the last of them is the one that it seeks
        ("thinned", "i4"),  # how often a full album has lost every second page
        ("walked", "i4"),  # steps on the way out; on the way home, steps spent on this page
        ("route", "u1", ROUTE),  # directions
    ],
    align=True,
)
CACHED = np.dtype([("key", "i8"), ("layout", "i8"), ("length", "i8"), ("route", "u1", ROUTE)])


@dataclass(frozen=True, eq=False)
class Colony(Bundle):
    minds: Table  # (templates,) MIND
    clock: Table  # (1,) CLOCK
    tally: Table  # (1,) TALLY
    ants: Table  # ANT, one for each actor, in their order
    ground: Table  # (cells,) uint8
    exits: Table  # (cells,) uint8: a bit for each direction whose neighbour is no rock


@dataclass(frozen=True, eq=False)
class Planner(Bundle):
    """What the goals mind needs. None of it changes what happens, so none is saved."""

    passable: Table  # (height, width) bool
    regions: Table  # (cells,) int32: equal where a path joins them, 0 on a rock
    sites: Table  # SITE
    cache: Table  # (CACHED_ROUTES,) CACHED
    scratch: Table
    heap: Table


@dataclass(frozen=True, eq=False)
class Scripts(Bundle):
    lists: Table  # (n, 2) spans of `lines`
    lines: Table  # LINE
    occupants: Table  # (cells,) int32: 1 more than the template of the ant there, or 0
    calls: Table  # (ROUTINES + 1, 2) int64: a stack of the next line and the end of its list
    deeds: Table  # (actors,) int8


@dataclass(frozen=True, eq=False)
class Scenery(Bundle):
    landmarks: Table  # LANDMARK
    sites: Table  # SITE
    albums: Table  # (albums, PAGES, OBJECTS, 4) float32; a height of 0 ends the objects
    bars: Table  # (RAYS, 2) float64: colour and height
    seen: Table  # (OBJECTS, 4) float32
