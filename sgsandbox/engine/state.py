"""The state: every array that a step changes.

All things share one table, in id order; the removed stay as gaps until there are many. Only actors, the things
with flight or rules, are visited in a step, so a block without rules costs nothing.
"""

from dataclasses import dataclass

import numpy as np

from sgsandbox.engine.fields import CLOCK_FIELDS
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Table

CHUNK_BITS = 11  # changes are noted, and boxes found, for chunks of 2,048 rows
CHUNK = 1 << CHUNK_BITS

HEADER = np.dtype(
    [
        *((field.name, field.type) for field in CLOCK_FIELDS),
        ("rows", "i8"),  # used rows of `things`, gaps included
        ("actors", "i8"),
        ("ruled", "i8"),  # actors with rules in this step. A pass can end at the last, such as a nest before its ants
        ("agents", "i8"),
        ("blocks", "i8"),
        ("links", "i8"),
        ("link_rows", "i8"),  # the last row of `links` that was ever used
        ("free_link", "i8"),  # the first of a list of rows that can be used again
        ("link_changes", "i8"),  # goes up when a link comes or goes
        ("expiring", "i8"),  # used entries of `expiry`
        ("block_cells", "i8"),  # used slots of `block_slots`
        ("agent_slots", "i8"),  # size of this step's table of agents
        ("agent_cells", "i8"),  # its used slots
        ("agent_bottom", "f8"),  # the heights of its lowest and highest agent
        ("agent_top", "f8"),
        ("gridless", "i8"),  # actors with no home grid, which are handled first
        ("dropped_by", "i8"),  # the first rule whose product did not fit, or -1 for a load that a mind put down
        ("dropped_template", "i8"),  # or -1 for a link
        ("terrain_changes", "i8"),  # goes up when a rock, nest or pile comes or goes
        ("indexed_rows", "i8"),  # how many rows and actors there were when the trees were last updated
        ("indexed_actors", "i8"),
        ("copy_cursor", "i8"),  # in `copy_readings`
        ("wanted_rows", "i8"),  # the room that `commit` asks for
        ("wanted_actors", "i8"),
        ("wanted_links", "i8"),
    ]
)
# An entry is a thing as others perceive it, in one cache line: its row, position, and velocity plus ROUNDER.
ROUNDER = 1.5 * 2.0**28  # adding it leaves a number's multiple of 2^-24 in the low bits
ROW, POSITION, VELOCITY, COLUMNS = 0, 1, 4, 8
COPIED_AT_ONCE = 12  # entries
# Where an agent is in a grid. Its rank is among those of its cell.
PLACE = np.dtype([("key", "i8"), ("slot", "i4"), ("rank", "i4"), ("grid", "i4"), ("at_home", "i4")])
SLABS = 20
CANDIDATE_CACHE = np.dtype(
    [
        ("search", "i8"),
        ("low", "i8", 3),  # the first and last cell
        ("high", "i8", 3),
        ("starts", "i8", SLABS + 1),  # where each slab of cells along x begins, and the last ends
        ("first", "i8"),  # the range that the present observer must look through
        ("last", "i8"),
        ("served", "f8", (2, 3)),  # the corners of the cells in that range
        ("padding", "i8"),  # a candidate that is nowhere, after the last
        ("origin", "f8", 3),  # of the coarse positions
        ("wraps", "i8"),  # whether some lie across the edge of a wrapping world
        ("is_flat", "i8"),  # whether all are at the observer's height
        ("wanted", "i8"),  # room, if they did not fit
    ]
)

# The points of a k-d tree lie in segments, each a tree of its own. The last holds actors, the others resting blocks.
TREE = np.dtype([("capacity", "i8"), ("segments", "i8"), ("starts", "i8", 40)])
# A neighbour is in five columns: its offset, the square of its distance, and its row.
SQUARED, NEIGHBOUR_ROW = 3, 4
ACTOR_INDEX = 3  # in `motions`
PACK = 72  # neighbours for which an instruction of a query runs at once
GUESSES = 8
QUERY_CACHE = np.dtype(  # what the queries of one observer share
    [
        ("observer", "i8"),  # its row
        ("search", "i8"),  # that `neighbours` holds the things of, up to `radius`
        ("radius", "f8"),
        ("found", "i8"),
        ("filter", "i8"),  # that `chosen` holds the result of
        ("chosen", "i8"),
        ("guesses", "f8", GUESSES),  # by filter: the squared distance within which searches of a tree found enough
    ]
)

FLIGHT = np.dtype(  # the values of an agent's settings
    [
        ("template", "i8"),  # for all of whose agents they hold, or -1
        *((name, "f8", 3) for name in ("heading", "normal")),
        *(
            (name, "f8")
            for name in ("random", "separation", "alignment", "cohesion", "max_acceleration", "max_velocity")
        ),
        *((name, "i8") for name in ("in_plane", "search", "itself")),  # the last two and the rest make a `Vision`
        *((name, "f8") for name in ("near", "far", "cosine")),
    ]
)
BATCH_SIZE = 32
QUEUE = np.dtype(  # of agents that wait to be integrated, in columns
    [
        *((name, "f8", (3, BATCH_SIZE)) for name in ("urge", "wandering", "flocking", "velocity", "normal")),
        ("rotation", "f8", (4, BATCH_SIZE)),
        *((name, "f8", BATCH_SIZE) for name in ("max_acceleration", "max_velocity", "random", "key")),
        *((name, "i8", BATCH_SIZE) for name in ("actor", "id", "in_plane", "is_rough", "failed")),
        ("taken", "i8"),
        ("has_planes", "i8"),
        ("wanders", "i8"),
    ]
)

# The fourth number of an anchor says where the other three come from.
BIRTHPLACE, INHERITED, LAID = 0.0, 1.0, 2.0
# A verdict is an outcome's row if the rule fires. HELD_BACK - n means that test n was the last one tried.
NOT_REACHED, NO_TARGET, NO_WEIGHT, HELD_BACK = -1, -2, -3, -4


@dataclass(frozen=True, eq=False)
class State(Bundle):
    header: Table  # (1,) HEADER
    things: Table  # (rows,) THING
    appearances: Table  # (rows,) APPEARANCE
    counters: Table  # (rows, counters) float64
    actors: Table  # (actors,) ACTOR, in id order
    anchors: Table  # (actors, lines, 4) float64: where its last joined blocks are
    previous: Table  # (actors, link lines) int64: the ids of its last linked products, or -1
    links: Table  # (n,) LINK, in no order; row 0 is not used
    link_heads: Table  # (rows,) int32: where each thing's list of links begins
    population: Table  # (templates,) int64
    fired: Table  # (rules,) int64
    expiry: Table  # (n,) int64: a heap of step << 32 | row, for blocks that are not actors
    block_slots: Table  # spatial.hash_grid.SLOT
    chains: Table  # (rows, layers, 2) int32
    scents: Table  # (3, cells) float32: at even steps, at odd steps, and scratch
    trees: Table  # (trees,) TREE
    tree_points: Table  # (4, n) float64: position and row
    tree_boxes: Table  # (n / LEAF, 6 * LANES) float64: the middles and half sides of the children of each node
    indexed_actors: Table  # (actors,) int32: their rows when the trees were last updated
    motions: Table  # (rows, 4) float64, in a step with queries: the velocity, and the index among the actors
    revisions: Table  # (chunks,) int64: goes up when a chunk's resting blocks change


@dataclass(frozen=True, eq=False)
class StepBuffers(Bundle):
    """What the stages of one step hand on. Nothing in it outlasts the step."""

    places: Table  # from `locate_agents`: (actors, grids of an agent) PLACE
    boxes: Table  # from `locate_agents`: (chunks, 2, 3) float64
    agent_slots: Table  # from `build_neighbour_grid`: SLOT, whose `first` is one of the `entries`
    strides: Table  # from `build_neighbour_grid`: (grids, 3) int64, for spatial.hash_grid.row_by_row
    slot_sizes: Table  # from `build_neighbour_grid`: (slots,) int32
    owners: Table  # within `fill_entries`: (entries,) int32, the actor of each entry in its home grid
    entries: Table  # from `fill_entries`: (entries + COPIED_AT_ONCE, COLUMNS) float64, grouped by cell
    order: Table  # from `fill_entries`: (actors,) int32, neighbours together
    readings: Table  # from `sense`: (actors, readings) float64
    copy_readings: Table  # from `sense_copies`: (n,) float64; for each spawn, its number of copies and their readings
    eventful: Table  # within `commit`: (actors,) int64, those that do more than move
    verdicts: Table  # from `evaluate_rules` and `resolve_conflicts`: (actors, rules) int32
    targets: Table  # from `evaluate_rules`: (actors, rules) int32 rows of prey, or of the other ends of links
    counters: Table  # from `move`: (actors, counters) float64


@dataclass(frozen=True, eq=False)
class ThreadScratch(Bundle):
    """One thread's scratch space."""

    registers: Table  # (REGISTER_COUNT,) float64
    register_pair: Table  # (2, REGISTER_COUNT) float64: for a producer and its product
    candidates: Table  # (n, COLUMNS) float64: the things around an observer
    coarse: Table  # (3, n) float32: their positions, from the cache's origin
    passed: Table  # (n,) uint32: the indices of those that may be in range
    cache: Table  # (1,) CANDIDATE_CACHE: what `candidates` holds, so that the next observer in the cell can reuse it
    flight: Table  # (1,) FLIGHT
    queue: Table  # (1,) QUEUE
    neighbours: Table  # (5, n) float64: the candidates that are in range
    chosen: Table  # (n,) uint32: indices into `neighbours`
    pair_values: Table  # (LONGEST_CODE + PAIR_CONSTANTS, PACK) float64: what each instruction of a query gave
    terms: Table  # (MOST_OUTPUTS, n) float64: the values that are to be aggregated
    query_cache: Table  # (1,) QUERY_CACHE
    pending: Table  # (128, 3) float64: what is still to be sorted of a tree, or to be visited of a form's
    waiting: Table  # (128,) uint32: the nodes of a tree that are still to be visited
    gaps: Table  # (levels, LANES) float64: the least squared distances to the children of those above them
