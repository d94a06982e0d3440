"""Every key of a grammar: its kind, default and meaning.

Validation, the reference page and the JSON Schema all come from these declarations.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, replace

from sgsandbox.arithmetic import RADIAN
from sgsandbox.geometry import SHAPES
from sgsandbox.grammar import limits, presets
from sgsandbox.grammar.formula import Formula, Value
from sgsandbox.grammar.kinds import ListOf, Named, NameTable, Section, Settings, setting
from sgsandbox.grammar.limits import COORDINATE, MAGNITUDE
from sgsandbox.grammar.nodes import Node
from sgsandbox.grammar.scalars import (
    AT_BIRTH,
    IN_PRODUCT,
    IN_START,
    Angle,
    CounterName,
    Layer,
    NewName,
    Number,
    Paint,
    Paints,
    Rgb,
    ScentName,
    Switch,
    Target,
    TemplateName,
    Text,
    Triple,
    Vector,
    Word,
)

Conflicts = Iterator[tuple[str, str]]
Point = tuple[float, float, float]
ZERO = (0.0, 0.0, 0.0)
URGES = ("toward", "away", "around", "pace", "noise", "follow")

_ANY = Number(-1e15, 1e15)
_WEIGHT = Number()
_DISTANCE = Number(0, MAGNITUDE)
_TALLY = Number(0, limits.STEPS, whole=True)
_VECTOR = Triple(Number(-COORDINATE, COORDINATE))
_FIXED = Number(-COORDINATE, COORDINATE, variables=())


def _exceeds(first: Value | None, second: Value | None) -> bool:
    return isinstance(first, int | float) and isinstance(second, int | float) and first > second


def _upside_down(lowest: Point, highest: Point, axes: str) -> Conflicts:
    for axis, low, high in zip(axes, lowest, highest, strict=False):
        if low >= high:
            yield "max", f"max must be greater than min on every axis. Raise its {axis} above {low:g}."


def _one_of(section: Settings, keys: tuple[str, ...], *, what: str, required: bool) -> Conflicts:
    given = [key for key in keys if getattr(section, key) not in (None, ())]
    if len(given) > 1:
        yield given[1], f"{what} cannot have both {given[0]} and {given[1]}. Keep one."
    if required and not given:
        yield "", f"{what} needs one of: {', '.join(keys)}. Add one."


@dataclass(frozen=True, kw_only=True)
class Parameter(Settings):
    """A named number that formulas can use and `--set NAME=VALUE` can change. A bare number is its default."""

    default: float = setting(_FIXED, MISSING, "Its value.")
    min: float | None = setting(_FIXED, None, "The least value allowed.")
    max: float | None = setting(_FIXED, None, "The greatest value allowed.")
    description: str = setting(Text(), "", "What it changes.")

    def conflicts(self) -> Conflicts:
        if _exceeds(self.min, self.default):
            yield "default", f"{self.default:g} is out of this parameter's range. Use {self.min:g} or more."
        if _exceeds(self.default, self.max):
            yield "default", f"{self.default:g} is out of this parameter's range. Use {self.max:g} or less."


@dataclass(frozen=True, kw_only=True)
class Color(Settings):
    """One of `base`, `ramp`, `palette` and `inherit`, and then the shifts. A bare colour is `base`."""

    base: Rgb | None = setting(Paint(), None, "One colour.")
    ramp: tuple[Rgb, ...] = setting(Paints(presets.PALETTES), (), "Blends through these colours.")
    palette: tuple[Rgb, ...] = setting(Paints(presets.PALETTES), (), "Picks one of these colours.")
    inherit: Rgb | None = setting(Paint(), None, "Takes its producer's colour, or this one if it has none.")
    over: Value | None = setting(
        _ANY, None, "What a ramp follows, or which palette colour to take, from 0.", default_text="by chance"
    )
    from_: Value = setting(_ANY, 0.0, "The value of `over` at the ramp's first colour.")
    to: Value = setting(_ANY, 1.0, "The value of `over` at the ramp's last colour.")
    hue: Value = setting(Angle(), 0.0, "Turns the colour round the colour wheel.")
    saturation: Value = setting(Number(0, 100), 1.0, "Multiplies how vivid it is.")
    brightness: Value = setting(Number(0, 100), 1.0, "Multiplies how bright it is.")

    def conflicts(self) -> Conflicts:
        yield from _one_of(self, ("base", "ramp", "palette", "inherit"), what="color", required=True)
        if self.over is not None and not (self.ramp or self.palette):
            yield "over", "over needs a ramp or a palette to choose from. Add one, or remove over."


@dataclass(frozen=True, kw_only=True)
class View(Settings):
    """What a thing perceives."""

    max_distance: Value = setting(_DISTANCE, 6.0, "How far it sees.")
    min_distance: Value = setting(_DISTANCE, 1.0, "Its personal space: what is this close is near.")
    max_angle: Value = setting(
        Angle(0, 180, wide=True),
        1.4 * RADIAN,
        "How far from its velocity it sees; 180 is all round.",
        default_text="1.4 rad",
    )

    def conflicts(self) -> Conflicts:
        if _exceeds(self.min_distance, self.max_distance):
            yield (
                "min_distance",
                f"min_distance {self.min_distance:g} is above max_distance {self.max_distance:g}. "
                "Lower the first or raise the second.",
            )


@dataclass(frozen=True, kw_only=True)
class Urge(Settings):
    """One of `toward`, `away`, `around`, `pace`, `noise` and `follow`, with its weight and options."""

    toward: Vector | str | None = setting(Target(), None, "Pulls toward a point or a template's things.")
    away: Vector | str | None = setting(Target(), None, "Pushes away from a point or a template's things.")
    around: Vector | None = setting(
        Triple(Number(), words={"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}),
        None,
        "Circles this axis, anticlockwise as seen from its tip.",
    )
    pace: Value | None = setting(_DISTANCE, None, "Speeds up or brakes toward this speed.")
    noise: Value | None = setting(Number(1e-3, MAGNITUDE), None, "Follows smooth swirls of about this size.")
    follow: str | None = setting(ScentName(), None, "Climbs this scent; with a negative weight, flees it.")
    weight: Value = setting(_WEIGHT, 0.1, "How strong the urge is; may be negative.")
    pick: str = setting(Word("nearest", "mean"), "nearest", "Which of a template's things is the target.")
    within: Value | None = setting(
        _DISTANCE,
        None,
        "Notices the target only this close, but all round.",
        default_text="its view; a point at any distance",
    )
    arrive: Value | None = setting(_DISTANCE, None, "Starts to brake this far from the target, to stop on it.")
    ahead: Value | None = setting(_DISTANCE, None, "Smells this far in front of itself, as with antennae.")
    center: Vector = setting(_VECTOR, ZERO, "A point on the axis of `around`.")
    radius: Value | None = setting(_DISTANCE, None, "Keeps this far from the axis of `around`.")

    @property
    def kind(self) -> str:
        return next(key for key in URGES if getattr(self, key) is not None)

    def conflicts(self) -> Conflicts:
        yield from _one_of(self, URGES, what="an urge", required=True)
        owners = {"within": ("toward", "away"), "arrive": ("toward",), "radius": ("around",), "ahead": ("follow",)}
        for option, needs in owners.items():
            if getattr(self, option) is not None and all(getattr(self, key) is None for key in needs):
                yield option, f"{option} belongs to {' or '.join(needs)}. Remove it from this urge."


@dataclass(frozen=True, kw_only=True)
class Flight(Settings):
    """Makes a thing an agent. `flight: {}` takes every default; `flight: false` drops an inherited one."""

    preset: str | None = setting(Word(*presets.FLIGHTS), None, "Ready-made values. Keys beside it win.")
    max_velocity: Value = setting(_DISTANCE, 1.0, "Its top speed, in units a step.")
    max_acceleration: Value = setting(_DISTANCE, 0.25, "The most that its velocity changes in a step.")
    separation: Value = setting(_WEIGHT, 0.4, "The urge to leave those that are near.")
    alignment: Value = setting(_WEIGHT, 0.7, "The urge to match the velocity of the others that it sees.")
    cohesion: Value = setting(_WEIGHT, 0.7, "The urge to join the others that it sees.")
    random: Value = setting(_WEIGHT, 0.4, "The urge to go a new random way each step.")
    direction: Value = setting(_WEIGHT, 0.1, "The urge to follow `heading`.")
    heading: Vector = setting(_VECTOR, (0.0, 0.0, 1.0), "Where the direction urge points.")
    flocks_with: tuple[str, ...] | None = setting(
        ListOf(TemplateName()), None, "Whom it flocks with; `[]` is nobody.", default_text="every agent"
    )
    urges: tuple[Urge, ...] = setting(ListOf(Section(lambda: Urge), most=limits.RULES), (), "Further urges.")
    plane: Vector | None = setting(
        Triple(Number(), words={"xy": "0 0 1", "xz": "0 1 0", "yz": "1 0 0"}),
        None,
        "Keeps its velocity in the plane with this normal.",
    )
    hops: str | None = setting(
        Word("free", "surface"), None, "Moves from lattice cell to cell: through any empty one, or along what is solid."
    )
    ground: str = setting(
        Word("bounce", "stop", "slide", "die"), "bounce", "What it does at the ground. `stop` is for good."
    )

    def conflicts(self) -> Conflicts:
        if sum(urge.follow is not None for urge in self.urges) > limits.SCENTS:
            yield "urges", f"more than {limits.SCENTS} urges follow a scent. Remove some."


@dataclass(frozen=True, kw_only=True)
class Span(Settings):
    """A range, ends included. A bare number is both ends."""

    min: Value | None = setting(_TALLY, None, "At least this.")
    max: Value | None = setting(_TALLY, None, "At most this.")


@dataclass(frozen=True, kw_only=True)
class Count(Settings):
    """How many things are sensed. A bare number is `min`, except that a bare 0 means none."""

    min: Value | None = setting(_TALLY, None, "At least this many.", default_text="1, or 0 beside `max`")
    max: Value | None = setting(_TALLY, None, "At most this many.")
    within: Value | None = setting(
        _DISTANCE, None, "Stands in for `max_distance` under `sees`, and `min_distance` under `near`."
    )

    @property
    def least(self) -> Value:
        return self.min if self.min is not None else 1 if self.max is None else 0


def _count_shorthand(node: Node) -> tuple[str, ...]:
    try:
        return ("max",) if float(node.text) == 0 else ("min",)
    except ValueError:
        return ("min",)


_SPAN = Section(lambda: Span, shorthand=lambda node: ("min", "max"))
_COUNTS = Named(TemplateName(), Section(lambda: Count, shorthand=_count_shorthand), bare="1")


@dataclass(frozen=True, kw_only=True)
class Pattern(Settings):
    """The lattice cells round a thing: `.` is empty, `*` solid, `_` the ground, `?` anything, a letter a template."""

    above: str = setting(Layer(), "?" * 9, "The layer above it.", default_text="anything")
    level: str = setting(Layer(), "?" * 9, "Its own layer, with itself in the middle.", default_text="anything")
    below: str = setting(Layer(), "?" * 9, "The layer below it.", default_text="anything")
    key: Mapping[str, str] = setting(Named(NewName(), TemplateName()), NameTable(), "The template of each letter.")
    turns: bool = setting(Switch(), True, "Also matches when turned by quarters about z.")

    def conflicts(self) -> Conflicts:
        for layer in ("above", "level", "below"):
            for letter in sorted(set(getattr(self, layer)) - {*".*_?", *self.key})[:1]:
                yield layer, f"{letter!r} stands for nothing. Add it to key, as in key: {{{letter}: wall}}."


@dataclass(frozen=True, kw_only=True)
class When(Settings):
    """Conditions that must all hold. They look at the world as it was when the step began."""

    chance: Value | None = setting(Number(0, 1), None, "A fresh draw from 0 to 1 is below this.")
    every: Value | None = setting(Number(1, limits.STEPS, whole=True), None, "Its age is a multiple of this.")
    age: Span | None = setting(_SPAN, None, "Its age is this.")
    step: Span | None = setting(_SPAN, None, "The world's step is this.")
    generation: Span | None = setting(_SPAN, None, "Its generation is this.")
    test: Value | None = setting(_ANY, None, "This formula is true, as in `energy > 3 and height < 20`.")
    sees: Mapping[str, Count] = setting(_COUNTS, NameTable(), "It sees so many, the near ones included.")
    near: Mapping[str, Count] = setting(_COUNTS, NameTable(), "So many are in its personal space.")
    pattern: Pattern | None = setting(Section(lambda: Pattern), None, "The lattice round it looks like this.")
    any: tuple[When, ...] = setting(ListOf(Section(lambda: When), filled=True), (), "At least one of these holds.")
    not_: When | None = setting(Section(lambda: When), None, "This does not hold.")

    def parts(self) -> list[When]:
        """Itself, and all the conditions inside it."""
        return [self, *(part for inner in (*self.any, *filter(None, [self.not_])) for part in inner.parts())]


@dataclass(frozen=True, kw_only=True)
class Turn(Settings):
    """A turn in the thing's own frame: first roll, then pitch, then yaw."""

    roll: Value = setting(Angle(variables=IN_PRODUCT), 0.0, "About its heading.")
    pitch: Value = setting(Angle(variables=IN_PRODUCT), 0.0, "Nose up.")
    yaw: Value = setting(Angle(variables=IN_PRODUCT), 0.0, "Nose to the left.")


_TURN = Section(lambda: Turn)
_PER_COPY = Number(-COORDINATE, COORDINATE, variables=IN_PRODUCT)


@dataclass(frozen=True, kw_only=True)
class Product(Settings):
    """What a rule makes. A bare name is `template`. Formulas here speak of the producer."""

    template: str = setting(TemplateName(), MISSING, "What to make.")
    count: Value = setting(Number(0, COORDINATE, whole=True), 1, "How many copies.")
    offset: Vector = setting(Triple(_PER_COPY), ZERO, "Where, in world axes, times the producer's scale.")
    scale: Value = setting(Number(0, MAGNITUDE, variables=IN_PRODUCT), 1.0, "Multiplies the producer's scale.")
    velocity: Vector | None = setting(
        Triple(_PER_COPY), None, "Its velocity in world axes.", default_text="the producer's"
    )
    turn: Turn = setting(_TURN, Turn(), "Turns its frame and its velocity.")
    fan: Value | None = setting(
        Angle(variables=IN_PRODUCT), None, "Sets the copies evenly round the heading, this far from it."
    )
    jitter: Value = setting(Angle(0, 180, variables=IN_PRODUCT), 0.0, "Tilts it at random by up to this.")
    move: Vector = setting(
        Triple(_PER_COPY, lone="z"),
        ZERO,
        "Moves it `[left, up, ahead]` in its turned frame, times the producer's scale. One number is ahead.",
    )
    launch: Vector | None = setting(
        Triple(_PER_COPY, lone="z"), None, "Its velocity as `[left, up, ahead]`. One number is ahead."
    )
    spread: Value = setting(
        Number(0, COORDINATE, variables=IN_PRODUCT),
        0.0,
        "Scatters it in a ball of this radius, times the producer's scale.",
    )
    set: Mapping[str, Value] = setting(Named(CounterName(), _PER_COPY), NameTable(), "Sets its counters.")

    def conflicts(self) -> Conflicts:
        yield from _one_of(self, ("velocity", "launch"), what="one entry", required=False)


@dataclass(frozen=True, kw_only=True)
class Effects(Settings):
    produce: tuple[Product, ...] = setting(
        ListOf(Section(lambda: Product, shorthand=lambda node: ("template",))), (), "Makes things."
    )
    die: bool = setting(Switch(), False, "Removes the thing at the end of the step.")
    become: str | None = setting(TemplateName(), None, "Gives it this template and age 0 at the step's end.")
    turn: Turn | None = setting(_TURN, None, "Turns the thing and its velocity.")
    set: Mapping[str, Value] = setting(Named(CounterName(), _ANY), NameTable(), "Sets its counters.")
    add: Mapping[str, Value] = setting(Named(CounterName(), _ANY), NameTable(), "Adds to its counters.")
    deposit: Mapping[str, Value] = setting(
        Named(ScentName(), _WEIGHT), NameTable(), "Adds to these scents where it is; a negative amount takes away."
    )

    def conflicts(self) -> Conflicts:
        if self.die and self.become is not None:
            yield "become", "a rule cannot both die and become. Remove one of them."


@dataclass(frozen=True, kw_only=True)
class Option(Effects):
    """One alternative of `choose`. Its effects join those of the rule."""

    weight: Value = setting(_DISTANCE, 1.0, "Its share of the chance.")


@dataclass(frozen=True, kw_only=True)
class Consume(Settings):
    """Removes the nearest such thing. The rule fires only if it gets one. A bare name is `template`."""

    template: str = setting(TemplateName(), MISSING, "What to consume.")
    within: Value | None = setting(_DISTANCE, None, "How far it reaches.", default_text="`min_distance`")


@dataclass(frozen=True, kw_only=True)
class Rule(Effects):
    """Each step, every rule whose `when` holds fires, in order, until one with `die` or `become` has."""

    when: When = setting(Section(lambda: When), When(), "When it fires.", default_text="always")
    choose: tuple[Option, ...] = setting(
        ListOf(Section(lambda: Option), most=limits.RULES), (), "Draws one of these by weight."
    )
    consume: Consume | None = setting(
        Section(lambda: Consume, shorthand=lambda node: ("template",)),
        None,
        "Takes a thing out of the world.",
    )

    def outcomes(self) -> tuple[Option, ...]:
        """Everything that happens under each alternative. A rule without `choose` has one."""
        return tuple(
            replace(
                option,
                produce=self.produce + option.produce,
                die=self.die or option.die,
                become=self.become if option.become is None else option.become,
                turn=option.turn or self.turn,
                set=NameTable({**self.set, **option.set}),
                add=NameTable({**self.add, **option.add}),
                deposit=NameTable({**self.deposit, **option.deposit}),
            )
            for option in self.choose or (Option(),)
        )

    def conflicts(self) -> Conflicts:
        yield from super().conflicts()
        if any(
            (self.die and option.become is not None) or (option.die and self.become is not None)
            for option in self.choose
        ):
            yield "choose", "a rule cannot both die and become. Move die and become into the options."


@dataclass(frozen=True, kw_only=True)
class Template(Settings):
    """What a thing is made from. Every part is optional."""

    extends: str | None = setting(TemplateName(), None, "Starts as a copy of this template.")
    description: str = setting(Text(), "", "One line on what it is.")
    shape: str | None = setting(
        Word(*SHAPES, "none"), None, "Its solid.", default_text="`cube`; `tetrahedron` for an agent"
    )
    size: Value | Vector = setting(
        Triple(_DISTANCE, lone="all"),
        1.0,
        "A cube's edge, a cylinder's or cone's width and length, another shape's circumscribed diameter.",
    )
    color: Color | None = setting(
        Section(lambda: Color, shorthand=lambda node: ("base",)),
        None,
        "Its colour, in sRGB.",
        default_text="a distinct one",
    )
    pose: str | None = setting(
        Word("upright", "aligned", "joined"),
        None,
        "Drawn in world axes, along its heading, or stretched back to its producer's previous such block.",
        default_text="`upright`; `aligned` for an agent",
    )
    spin: Value = setting(Angle(), 0.0, "Turns the solid about its own z axis.")
    snap: bool = setting(Switch(), False, "Its blocks sit in the cells of the lattice, one to a cell.")
    lifespan: Value = setting(
        Number(0, limits.STEPS, variables=AT_BIRTH, whole=True), 0, "How many steps it lives; 0 is for ever."
    )
    counters: Mapping[str, Value] = setting(
        Named(NewName(in_formulas=True), _ANY, bare="0", most=limits.COUNTERS),
        NameTable(),
        "Numbers that each thing carries, with their first values.",
    )
    view: View = setting(Section(lambda: View), View(), "What it perceives.")
    flight: Flight | None = setting(Section(lambda: Flight, switchable=True), None, "How it moves.")
    rules: tuple[Rule, ...] = setting(ListOf(Section(lambda: Rule), most=limits.RULES), (), "What it does.")

    def conflicts(self) -> Conflicts:
        if self.snap and self.flight:
            yield "snap", "only a block can snap. For an agent on the lattice, use flight: {hops: free}."

    @property
    def is_agent(self) -> bool:
        return self.flight is not None

    @property
    def drawn_shape(self) -> str:
        return self.shape or ("tetrahedron" if self.is_agent else "cube")

    @property
    def drawn_pose(self) -> str:
        return self.pose or ("aligned" if self.is_agent else "upright")


_IN_START = Number(-COORDINATE, COORDINATE, variables=IN_START)


@dataclass(frozen=True, kw_only=True)
class Start(Settings):
    """Things that the world begins with. A bare name is `template`. Formulas here may use `index`."""

    template: str = setting(TemplateName(), MISSING, "What to place.")
    position: Vector = setting(Triple(_IN_START), ZERO, "Where.")
    velocity: Vector | None = setting(Triple(_IN_START), None, "Its velocity.", default_text="`[0, 0, 0]`")
    count: int | None = setting(
        Number(0, limits.BLOCKS, variables=(), whole=True), None, "How many.", default_text="1, or the grid's"
    )
    spread: Value = setting(Number(0, COORDINATE, variables=IN_START), 0.0, "Scatters them in a ball of this radius.")
    box: Value | Vector | None = setting(
        Triple(_IN_START, lone="all"), None, "Scatters them in a box of this size round `position`."
    )
    ring: Value | None = setting(_IN_START, None, "Sets them evenly on a level circle of this radius.")
    line: Vector | None = setting(Triple(_IN_START), None, "Sets them evenly from `position` to this point.")
    grid: tuple[int, int, int] | None = setting(
        Triple(Number(1, limits.BLOCKS, variables=(), whole=True)),
        None,
        "Sets so many along x, y and z, from `position`.",
    )
    spacing: Value | Vector = setting(Triple(_IN_START, lone="all"), 1.0, "The distance between grid points.")
    step: int = setting(Number(0, limits.STEPS, variables=(), whole=True), 0, "They enter at the end of this step.")
    scale: Value = setting(Number(0, MAGNITUDE, variables=IN_START), 1.0, "Their scale.")
    turn: Turn = setting(_TURN, Turn(), "Turns their frame and their velocity.")
    fan: Value | None = setting(Angle(variables=IN_START), None, "As for a product.")
    jitter: Value = setting(Angle(0, 180, variables=IN_START), 0.0, "As for a product.")
    launch: Vector | None = setting(Triple(_IN_START, lone="z"), None, "As for a product.")
    set: Mapping[str, Value] = setting(Named(CounterName(), _IN_START), NameTable(), "Sets their counters.")

    @property
    def copies(self) -> int:
        if self.count is not None:
            return self.count
        return self.grid[0] * self.grid[1] * self.grid[2] if self.grid else 1

    @property
    def scattered(self) -> bool:
        return self.box is not None or isinstance(self.spread, Formula) or self.spread > 0

    def conflicts(self) -> Conflicts:
        yield from _one_of(self, ("box", "ring", "line", "grid"), what="a start entry", required=False)
        yield from _one_of(self, ("velocity", "launch"), what="one entry", required=False)
        if self.grid and self.count not in (None, self.grid[0] * self.grid[1] * self.grid[2]):
            yield "count", "the grid already says how many there are. Remove count."


@dataclass(frozen=True, kw_only=True)
class Bounds(Settings):
    """A box that holds the agents."""

    min: Point = setting(Triple(_FIXED), MISSING, "Its lowest corner.")
    max: Point = setting(Triple(_FIXED), MISSING, "Its highest corner.")
    edge: str = setting(Word("bounce", "wrap", "remove"), "bounce", "What happens to an agent at its walls.")

    def conflicts(self) -> Conflicts:
        return _upside_down(self.min, self.max, "xyz")


@dataclass(frozen=True, kw_only=True)
class Limits(Settings):
    """Products that do not fit are dropped, and the run says so once."""

    agents: int = setting(Number(0, limits.AGENTS, variables=(), whole=True), 200_000, "The most agents.")
    blocks: int = setting(Number(0, limits.BLOCKS, variables=(), whole=True), 2_000_000, "The most blocks.")


@dataclass(frozen=True, kw_only=True)
class World(Settings):
    """The space that things live in."""

    ground: bool = setting(Switch(), True, "Draws the plane z = 0 and keeps agents above it, unless wrapping.")
    bounds: Bounds | None = setting(Section(lambda: Bounds), None, "Its walls.", default_text="an endless world")
    lattice: float = setting(Number(1e-3, MAGNITUDE, variables=()), 1.0, "The side of the lattice's cells.")
    limits: Limits = setting(Section(lambda: Limits), Limits(), "How much it may hold.")

    @property
    def wraps(self) -> bool:
        return self.bounds is not None and self.bounds.edge == "wrap"


@dataclass(frozen=True, kw_only=True)
class Scent(Settings):
    """A field of cells that rules deposit into. It covers `world.bounds` unless it has corners of its own."""

    min: Point | None = setting(Triple(_FIXED), None, "Its lowest corner.")
    max: Point | None = setting(Triple(_FIXED), None, "Its highest corner.")
    flat: bool = setting(Switch(), True, "Has one layer, which is the same at every height.")
    cell: float = setting(Number(1e-3, MAGNITUDE, variables=()), 1.0, "About how wide a cell is.")
    evaporation: float = setting(Number(0, 1, variables=()), 0.01, "The part that is lost in each step.")
    diffusion: float = setting(Number(0, 1, variables=()), 0.0, "How fast it spreads to the cells beside.")
    color: Rgb | None = setting(Paint(), None, "What it is drawn in.", default_text="a distinct one")
    full: float = setting(Number(1e-9, MAGNITUDE, variables=()), 1.0, "The amount that is drawn half covering.")

    def corners(self, world: World) -> tuple[Point, Point] | None:
        if self.min and self.max:
            return self.min, self.max
        return (world.bounds.min, world.bounds.max) if world.bounds else None

    def cells(self, world: World) -> tuple[int, int, int]:
        """Along x, y and z."""
        low, high = self.corners(world) or (ZERO, ZERO)
        x, y, z = (max(1, round((last - first) / self.cell)) for first, last in zip(low, high, strict=True))
        return x, y, 1 if self.flat else z

    def conflicts(self) -> Conflicts:
        if (self.min is None) != (self.max is None):
            yield "min" if self.min else "max", "a scent needs both min and max, or neither. Add the other."
        elif self.min and self.max:
            yield from _upside_down(self.min, self.max, "xy" if self.flat else "xyz")


@dataclass(frozen=True, kw_only=True)
class Camera(Settings):
    """Where pictures are taken from, and where the window first looks from."""

    azimuth: float = setting(Angle(variables=()), 30.0, "Round the z axis; 0 looks along +y.")
    elevation: float = setting(Angle(-90, 90, variables=()), 14.0, "Above the horizon.")
    target: Point | None = setting(
        Triple(_FIXED), None, "The point that it looks at.", default_text="the artefact's middle"
    )
    distance: float | None = setting(
        Number(1e-3, COORDINATE, variables=()), None, "From the target.", default_text="fills the frame"
    )


@dataclass(frozen=True, kw_only=True)
class Document(Settings):
    """The top level of a grammar file."""

    format: int = setting(
        Number(1, limits.FORMAT, variables=(), whole=True), limits.FORMAT, "The version of this language."
    )
    name: str = setting(Text(), "", "Its title.")
    description: str = setting(Text(), "", "What it grows.")
    seed: int = setting(Number(0, limits.SEED, variables=(), whole=True), 0, "Decides every random draw.")
    steps: int = setting(
        Number(0, limits.STEPS, variables=(), whole=True), 200, "The length of a run without a window."
    )
    include: tuple[str, ...] = setting(
        ListOf(Text()), (), "Files or gallery names whose templates, parameters and scents are taken in."
    )
    parameters: Mapping[str, Parameter] = setting(
        Named(NewName(in_formulas=True), Section(lambda: Parameter, shorthand=lambda node: ("default",))),
        NameTable(),
        "Named numbers.",
    )
    templates: Mapping[str, Template] = setting(
        Named(NewName(), Section(lambda: Template), bare=""), NameTable(), "The kinds of thing."
    )
    scents: Mapping[str, Scent] = setting(
        Named(NewName(), Section(lambda: Scent), bare="", most=limits.SCENTS), NameTable(), "Named scent fields."
    )
    start: tuple[Start, ...] = setting(
        ListOf(Section(lambda: Start, shorthand=lambda node: ("template",))), (), "What is there at first."
    )
    world: World = setting(Section(lambda: World), World(), "Ground, bounds and limits.")
    camera: Camera = setting(Section(lambda: Camera), Camera(), "The point of view.")


DOCUMENT = Section(lambda: Document)
