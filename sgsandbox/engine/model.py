"""The model: a grammar as flat tables. Kernels read it and never write it, so no grammar recompiles them.

Fields declared with `value_fields` hold where a formula starts in `code`, or NONE. Fields declared with `span_fields`
hold a first and a one-past-last row of another table.
"""

from dataclasses import dataclass

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import HIDDEN_VARIABLES, VARIABLES
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Table

NONE = -1
# The formula registers hold variables, three random keys, a number, counters, readings, a stack, and kept values.
AGE, GENERATION, STEP, BORN, PARENT_AGE, X, Y, HEIGHT, SCALE, SPEED, LADEN, INDEX, COUNT = range(len(VARIABLES))
VELOCITY, ORIENTATION, ID, LOAD = (
    len(VARIABLES) + HIDDEN_VARIABLES.index(f"({name})") for name in ("vx", "qx", "id", "load")
)
SEED_KEY, OWN_KEY, FRESH_KEY, IMMEDIATE, FIRST_COUNTER = range(LOAD + 1, LOAD + 6)
FIRST_READING = FIRST_COUNTER + limits.COUNTERS + 1  # and food
STACK = FIRST_READING + limits.READINGS + 3 * limits.SCENTS + 3 * limits.LETS + limits.QUERIES + limits.RULES
LONGEST_CODE = limits.FORMULA_OPERATIONS + 200  # the compiler adds some operations of its own
FIRST_KEPT = STACK + LONGEST_CODE
REGISTER_COUNT = FIRST_KEPT + LONGEST_CODE

# COPY and END give their first operand. UNIFORM, in a query, is a value that is the same for all neighbours.
CONSTANT, END, COPY, UNIFORM = range(arithmetic.RANDOM + 1, arithmetic.RANDOM + 5)
UPHILL = UNIFORM + 1  # with an axis added, reads that component of the gradient of the scent that an urge follows
HOLDS, FAILS = -1, -2
SAME_LOAD = -2  # of an outcome that neither takes nor drops

UPRIGHT, ALIGNED, JOINED = range(3)
BASE, RAMP, PALETTE, INHERIT = range(4)
GROUND_BOUNCE, GROUND_STOP, GROUND_SLIDE, GROUND_DIE = range(4)
ENDLESS, BOUNCE, WRAP, REMOVE = range(4)
COUNTED, AMOUNT, SLOPE, COMPUTED, QUERIED = range(5)
SUM, MEAN, LEAST, MOST, HOW_MANY = range(5)
PAIR_CONSTANTS = 64  # numbers in queries that have a column of their own, after those of the instructions
MOST_OUTPUTS = 9  # of one reading
FREE, SURFACE = range(2)
LINK_TO, LINK_FROM, CUT, SPLIT = range(4)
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
        *integer_fields(
            "ground edge most_agents most_blocks most_links lattice_grid terrain_grid engine flight_searches"
        ),
        ("only_moves", "i8"),  # no step makes, changes or removes a thing
        ("terrain", "i8", 2),  # its cells along x and y
    ]
)
# Operands and target are registers. IMMEDIATE holds `number` meanwhile, and a draw's last operand is its salt.
INSTRUCTION = np.dtype([("operator", "i4"), ("target", "u4"), ("operands", "u4", 4), ("number", "f8")])
TEMPLATE = np.dtype(
    [
        *integer_fields("is_agent is_actor snaps hops pose ground declared_counters"),  # the last is a bit per counter
        *integer_fields("role priority mind"),
        *value_fields("lifespan spin"),
        *vector_fields("size heading plane velocity"),
        *value_fields("max_velocity max_acceleration separation alignment cohesion random direction"),
        *integer_fields("is_steady needs_variables"),  # whether those are all numbers; whether `move` has any formula
        *integer_fields("flock_search home_grid"),  # home: the grid whose order its agents are handled in
        *span_fields("rules urges grids counters readings copy_readings form_readings drops"),
        *integer_fields("keep_inside keep_outside keep_on"),
        *integer_fields("coloring"),
        *span_fields("colors"),
        *value_fields("color_position hue saturation brightness"),
    ]
)
RULE = np.dtype(
    [
        *integer_fields("first_test prey_search handles_load salt link_action link_kind"),
        *value_fields("partner"),  # 1 more than the id of the thing at the link's other end, or 0
        *span_fields("outcomes"),
    ]
)
CHANGE = np.dtype([*integer_fields("counter adds"), *value_fields("amount")])  # in a deposit, `counter` is the scent
# `source` is a search, a scent or a filter, and `target` a register. `formula` is a let, or how far ahead it smells.
READING = np.dtype(
    [*integer_fields("kind source axis target"), *value_fields("formula"), *span_fields("program outputs")]
)
# Whom a query chooses: from `links`, which has two bits for each kind; or from a tree, if it takes the nearest so many;
# or else from a search. `near` is the personal space.
FILTER = np.dtype(
    [*integer_fields("search tree links"), *value_fields("within beyond near cosine nearest"), *span_fields("where")]
)
# Each makes one column of values, a value for each neighbour, from the columns of earlier ones of its program.
PAIR_INSTRUCTION = np.dtype([*integer_fields("operator argument"), *vector_fields("operands")])
OUTPUT = np.dtype(integer_fields("aggregate column target"))
SPAWN = np.dtype(  # a product or a start entry
    [
        *integer_fields("template salt confined displaced is_load splits link_kind"),
        *value_fields("count scale jitter spread"),
        *vector_fields("offset velocity turn move launch"),
        *span_fields("changes lines link_lines"),  # without lines, a link starts at the producer
    ]
)
# A form has a formula, or else cells: triangles or segments. `levels` are the first nodes of each level of their tree.
FORM = np.dtype(
    [
        ("position", "f8", 3),
        ("radius", "f8"),
        *value_fields("formula"),
        *integer_fields("is_distance is_line first_cell depth"),
        ("levels", "i8", 8),
    ]
)
FORM_READING = np.dtype(integer_fields("form part column"))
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
    filters: Table
    pair_code: Table  # PAIR_INSTRUCTION
    pair_constants: Table  # (n,) float64
    outputs: Table
    tree_members: Table  # (trees, templates) uint8
    scents: Table  # spatial.scent_fields.FIELD
    grids: Table  # spatial.hash_grid.GRID
    grid_lists: Table  # (n,) int64: what the `grids` spans of templates and searches refer to
    link_looks: Table  # (kinds,) TEMPLATE, whose size is the radius
    forms: Table
    form_readings: Table
    form_nodes: Table  # see spatial.nearest_points
    form_cells: Table
    form_normals: Table
    new_thing: Table  # (1,) THING and (1,) ACTOR, with their defaults
    new_actor: Table
    colors: Table  # (n, 3) sRGB from 0 to 1
