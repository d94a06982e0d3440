"""The model: a grammar as flat tables. Kernels read it and never write it, so no grammar recompiles them.

Fields declared with `value_fields` hold where a formula starts in `code`, or NONE. Fields declared with `span_fields`
hold a first and a one-past-last row of another table.
"""

from dataclasses import dataclass

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import VARIABLES
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Table

NONE = -1
# The formula registers hold variables, the load, two random keys, counters, readings, then the stack.
AGE, GENERATION, STEP, BORN, PARENT_AGE, X, Y, HEIGHT, SCALE, SPEED, LADEN, INDEX, COUNT = range(len(VARIABLES))
LOAD, OWN_KEY, FRESH_KEY, FIRST_COUNTER = range(len(VARIABLES), len(VARIABLES) + 4)
FIRST_READING = FIRST_COUNTER + limits.COUNTERS + 1  # and food
STACK = FIRST_READING + limits.READINGS + 3 * limits.SCENTS
REGISTER_COUNT = 1024

CONSTANT, END = arithmetic.RANDOM + 1, arithmetic.RANDOM + 2
UPHILL = END + 1  # with an axis added, reads that component of the gradient of the scent that an urge follows
HOLDS, FAILS = -1, -2
SAME_LOAD = -2  # of an outcome that neither takes nor drops

UPRIGHT, ALIGNED, JOINED = range(3)
BASE, RAMP, PALETTE, INHERIT = range(4)
GROUND_BOUNCE, GROUND_STOP, GROUND_SLIDE, GROUND_DIE = range(4)
ENDLESS, BOUNCE, WRAP, REMOVE = range(4)
COUNTED, AMOUNT, SLOPE = range(3)
FREE, SURFACE = range(2)
TRAIL, NEST, FOOD, MOVABLE, FIXED = range(5)
# What a cell of the lattice holds, or a pattern wants there, if not a template.
EMPTY, EARTH, SOLID, ANYTHING = -1, -2, -3, -4

DtypeEntry = tuple[str, str] | tuple[str, str, int]


def integer_fields(names: str) -> list[DtypeEntry]:
    return [(name, "i8") for name in names.split()]


def span_fields(names: str) -> list[DtypeEntry]:
    return [(name, "i8", 2) for name in names.split()]


def vector_fields(names: str) -> list[DtypeEntry]:
    return [(name, "i8", 3) for name in names.split()]


value_fields = integer_fields

SPACE = np.dtype(
    [
        ("low", "f8", 3),
        ("high", "f8", 3),
        ("period", "f8", 3),  # infinite unless the world wraps
        ("lattice", "f8"),
        *integer_fields("ground edge most_agents most_blocks lattice_grid terrain_grid engine"),
        ("terrain", "i8", 2),  # its cells along x and y
    ]
)
INSTRUCTION = np.dtype([("operator", "i8"), ("slot", "i8"), ("number", "f8")])
TEMPLATE = np.dtype(
    [
        *integer_fields("is_agent is_actor snaps hops pose ground declared_counters"),  # the last is a bit per counter
        *integer_fields("role priority mind"),
        *value_fields("lifespan spin"),
        *vector_fields("size heading plane"),
        *value_fields("max_velocity max_acceleration separation alignment cohesion random direction"),
        *integer_fields("flock_search home_grid"),  # home: the grid whose order its agents are handled in
        *span_fields("rules urges grids counters readings drops"),
        *integer_fields("coloring"),
        *span_fields("colors"),
        *value_fields("color_position hue saturation brightness"),
    ]
)
RULE = np.dtype([*integer_fields("first_test prey_search handles_load salt"), *span_fields("outcomes")])
CHANGE = np.dtype([*integer_fields("counter adds"), *value_fields("amount")])  # in a deposit, `counter` is the scent
READING = np.dtype([*integer_fields("kind source axis"), *value_fields("ahead")])  # its source is a search or a scent
SPAWN = np.dtype(  # a product or a start entry
    [
        *integer_fields("template salt confined displaced is_load"),
        *value_fields("count scale jitter spread"),
        *vector_fields("offset velocity turn move launch"),
        *span_fields("changes strands"),
    ]
)
# A search for neighbours: in all directions up to `near`, and within the cone up to `far`.
SEARCH = np.dtype([*value_fields("near far cosine"), *span_fields("grids")])


@dataclass(frozen=True, eq=False)
class Model(Bundle):
    space: Table  # (1,) SPACE
    code: Table
    templates: Table
    rules: Table
    tests: Table  # stages.rules.TEST
    outcomes: Table  # stages.actions.OUTCOME
    changes: Table
    spawns: Table
    urges: Table  # stages.urges.URGE
    searches: Table
    patterns: Table  # (n, 27) int64: x fastest, then y, then z, each from low to high
    readings: Table
    scents: Table  # spatial.scent_fields.FIELD
    grids: Table  # spatial.hash_grid.GRID
    grid_lists: Table  # (n,) int64: what the `grids` spans of templates and searches refer to
    new_thing: Table  # (1,) THING and (1,) ACTOR, with their defaults
    new_actor: Table
    colors: Table  # (n, 3) sRGB from 0 to 1
