"""The keys of a template, its looks and its flight."""

from __future__ import annotations

from collections.abc import Mapping

from sgsandbox.arithmetic import RADIAN
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import FormReference, Value
from sgsandbox.grammar.limits import MAGNITUDE
from sgsandbox.grammar.schema import presets
from sgsandbox.grammar.schema.common import (
    ANY_NUMBER,
    DISTANCE,
    VECTOR,
    WEIGHT,
    ZERO,
    Conflicts,
    exceeds,
    one_of,
)
from sgsandbox.grammar.schema.forms import FormName
from sgsandbox.grammar.schema.kinds import ListOf, Named, NameTable, Section, Settings, setting, settings_of
from sgsandbox.grammar.schema.lets import Lets
from sgsandbox.grammar.schema.look import MATERIAL, opacity_setting, roughness_setting
from sgsandbox.grammar.schema.minds import MIND, Mind
from sgsandbox.grammar.schema.phrases import format_value
from sgsandbox.grammar.schema.rules import Rule
from sgsandbox.grammar.schema.scalars import (
    AT_BIRTH,
    Angle,
    NewName,
    Number,
    Paint,
    Paints,
    ScentName,
    Srgb,
    Switch,
    Target,
    TemplateName,
    Text,
    Triple,
    Vector,
    Word,
)
from sgsandbox.grammar.schema.shapes import ShapeName
from sgsandbox.grammar.schema.terrain import ANT_PRIORITY, PRIORITIES, ROLES


class ColorSettings(Settings):
    """One of `base`, `ramp`, `palette` and `inherit`, and then the shifts. A bare colour is `base`."""

    base: Srgb | None = setting(Paint(), None, "One colour.")
    ramp: tuple[Srgb, ...] = setting(Paints(presets.PALETTES), (), "Blends through these colours.")
    palette: tuple[Srgb, ...] = setting(Paints(presets.PALETTES), (), "Picks one of these colours.")
    inherit: Srgb | None = setting(Paint(), None, "Takes its producer's colour, or this one if it has none.")
    over: Value | None = setting(
        ANY_NUMBER, None, "What a ramp follows, or which palette colour to take, from 0.", default_text="by chance"
    )
    from_: Value = setting(ANY_NUMBER, 0.0, "The value of `over` at the ramp's first colour.")
    to: Value = setting(ANY_NUMBER, 1.0, "The value of `over` at the ramp's last colour.")
    hue: Value = setting(Angle(), 0.0, "Turns the colour round the colour wheel.", slider=(-180, 180))
    saturation: Value = setting(Number(0, 100), 1.0, "Multiplies how vivid it is.")
    brightness: Value = setting(Number(0, 100), 1.0, "Multiplies how bright it is.")

    def conflicts(self) -> Conflicts:
        yield from one_of(self, ("base", "ramp", "palette", "inherit"), what="color", required=True)
        if self.over is not None and not (self.ramp or self.palette):
            yield "over", "over needs a ramp or a palette to choose from. Add one, or remove over."


COLOR = Section(lambda: ColorSettings, shorthand=lambda node: ("base",))


class ViewSettings(Settings):
    """What a thing perceives."""

    max_distance: Value = setting(DISTANCE, 6.0, "How far it sees.", slider=(0, 30))
    min_distance: Value = setting(DISTANCE, 1.0, "Its personal space: what is this close is near.", slider=(0, 10))
    max_angle: Value = setting(
        Angle(0, 180, wide=True),
        1.4 * RADIAN,
        "How far from its velocity it sees; 180 is all round.",
        default_text="1.4 rad",
        slider=(0, 180),
    )

    def conflicts(self) -> Conflicts:
        if exceeds(self.min_distance, self.max_distance):
            yield (
                "min_distance",
                f"min_distance {self.min_distance:g} is above max_distance {self.max_distance:g}. "
                "Lower the first or raise the second.",
            )


class _UrgeKinds(Settings):
    """The keys of which an urge has exactly one."""

    toward: Vector | str | None = setting(Target(VECTOR), None, "Pulls toward a point or a template's things.")
    away: Vector | str | None = setting(Target(VECTOR), None, "Pushes away from a point or a template's things.")
    around: Vector | None = setting(
        Triple(Number(), words={"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}),
        None,
        "Circles this axis, anticlockwise as seen from its tip.",
    )
    pace: Value | None = setting(DISTANCE, None, "Speeds up or brakes toward this speed.", slider=(0, 2))
    noise: Value | None = setting(
        Number(1e-3, MAGNITUDE), None, "Follows smooth swirls of about this size.", slider=(0, 30)
    )
    follow: str | None = setting(ScentName(), None, "Climbs this scent; with a negative weight, flees it.")
    vector: Vector | None = setting(VECTOR, None, "Pushes by this vector, which is mostly a formula.")


URGES = tuple(settings_of(_UrgeKinds))
KEEPING = ("keep_inside", "keep_outside", "keep_on")  # in the order in which they act


class Urge(_UrgeKinds):
    """One of `toward`, `away`, `around`, `pace`, `noise`, `follow` and `vector`, with its weight and options."""

    weight: Value = setting(WEIGHT, 0.1, "How strong the urge is; may be negative.", slider=(0, 1))
    pick: str = setting(Word("nearest", "mean"), "nearest", "Which of a template's things is the target.")
    within: Value | None = setting(
        DISTANCE,
        None,
        "Notices the target only this close, but all round.",
        default_text="its view; a point at any distance",
        slider=(0, 30),
    )
    arrive: Value | None = setting(
        DISTANCE, None, "Starts to brake this far from the target, to stop on it.", slider=(0, 30)
    )
    ahead: Value | None = setting(DISTANCE, None, "Smells this far in front of itself, as with antennae.")
    center: Vector = setting(VECTOR, ZERO, "A point on the axis of `around`.")
    radius: Value | None = setting(DISTANCE, None, "Keeps this far from the axis of `around`.", slider=(0, 30))

    @property
    def kind(self) -> str:
        return next(key for key in URGES if getattr(self, key) is not None)

    def phrase(self) -> str:
        """What the urge makes an agent do, in plain words."""

        def detail(words: str, value: Value | None) -> str:
            return "" if value is None else words.format(format_value(value))

        value = getattr(self, self.kind)
        picked = {"nearest": "the nearest", "mean": "the middle of every"}[self.pick]
        target = f"{picked} {value}" if isinstance(value, str) else format_value(value)
        target += detail(" within {}", self.within)
        return {
            "toward": f"steers toward {target}{detail(', braking from {} away', self.arrive)}",
            "away": f"steers away from {target}",
            "around": f"circles the axis {format_value(value)} through {format_value(self.center)}"
            + detail(" at a distance of {}", self.radius),
            "pace": f"keeps to a speed of {format_value(value)}",
            "noise": f"follows swirls of size {format_value(value)}",
            "follow": f"climbs the scent {value}{detail(', smelling {} ahead', self.ahead)}",
            "vector": f"is pushed by {format_value(value)}",
        }[self.kind]

    def conflicts(self) -> Conflicts:
        yield from one_of(self, URGES, what="an urge", required=True)
        owners = {"within": ("toward", "away"), "arrive": ("toward",), "radius": ("around",), "ahead": ("follow",)}
        for option, needs in owners.items():
            if getattr(self, option) is not None and all(getattr(self, key) is None for key in needs):
                yield option, f"{option} belongs to {' or '.join(needs)}. Remove it from this urge."


class Flight(Settings):
    """Makes a thing an agent. `flight: {}` takes every default; `flight: false` drops an inherited one."""

    preset: str | None = setting(Word(*presets.FLIGHTS), None, "Ready-made values. Keys beside it win.")
    max_velocity: Value = setting(DISTANCE, 1.0, "Its top speed, in units a step.", slider=(0, 2))
    max_acceleration: Value = setting(DISTANCE, 0.25, "The most that its velocity changes in a step.", slider=(0, 1))
    separation: Value = setting(WEIGHT, 0.4, "The urge to leave those that are near.", slider=(0, 1))
    alignment: Value = setting(WEIGHT, 0.7, "The urge to match the velocity of the others that it sees.", slider=(0, 1))
    cohesion: Value = setting(WEIGHT, 0.7, "The urge to join the others that it sees.", slider=(0, 1))
    random: Value = setting(WEIGHT, 0.4, "The urge to go a new random way each step.", slider=(0, 1))
    direction: Value = setting(WEIGHT, 0.1, "The urge to follow `heading`.", slider=(0, 1))
    heading: Vector = setting(VECTOR, (0.0, 0.0, 1.0), "Where the direction urge points.")
    flocks_with: tuple[str, ...] | None = setting(
        ListOf(TemplateName()), None, "Whom it flocks with; `[]` is nobody.", default_text="every agent"
    )
    urges: tuple[Urge, ...] = setting(ListOf(Section(lambda: Urge), most=limits.RULES), (), "Further urges.")
    velocity: Vector | None = setting(
        Triple(Number(-limits.SPEED, limits.SPEED)), None, "Its next velocity outright, in place of urges and clamps."
    )
    plane: Vector | None = setting(
        Triple(Number(), words={"xy": "0 0 1", "xz": "0 1 0", "yz": "1 0 0"}),
        None,
        "Keeps its velocity in the plane with this normal.",
    )
    keep_on: FormReference | None = setting(FormName(), None, "Slides on this form, with its own up along the normal.")
    keep_inside: FormReference | None = setting(FormName(), None, "Bounces off this form from within.")
    keep_outside: FormReference | None = setting(FormName(), None, "Bounces off this form from without.")
    hops: str | None = setting(
        Word("free", "surface"), None, "Moves from lattice cell to cell: through any empty one, or along what is solid."
    )
    ground: str = setting(
        Word("bounce", "stop", "slide", "die"), "bounce", "What it does at the ground. `stop` is for good."
    )

    def conflicts(self) -> Conflicts:
        if sum(urge.follow is not None for urge in self.urges) > limits.SCENTS:
            yield "urges", f"more than {limits.SCENTS} urges follow a scent. Remove some."
        if self.hops and self.kept:
            yield "hops", "what hops keeps to the lattice, and cannot keep to a form too. Remove one."

    @property
    def kept(self) -> dict[str, FormReference]:
        """The forms that it keeps to, by key."""
        return {key: form for key in KEEPING if (form := getattr(self, key))}


class Template(Settings):
    """What a thing is made from. Every part is optional."""

    extends: str | None = setting(TemplateName(), None, "Starts as a copy of this template.")
    description: str = setting(Text(), "", "One line on what it is.")
    shape: str | None = setting(
        ShapeName(), None, "Its solid.", default_text="`cube`; `tetrahedron` for an agent, `ant` with a mind"
    )
    size: Value | Vector = setting(
        Triple(DISTANCE, lone="all"),
        1.0,
        "A cube's edge, a cylinder's or cone's width and length, a mesh file's longest side, "
        "another shape's circumscribed diameter.",
        slider=(0, 8),
    )
    color: ColorSettings | None = setting(COLOR, None, "Its colour, in sRGB.", default_text="a distinct one")
    material: str = setting(MATERIAL, "matt", "How its surface takes the light.")
    roughness: float | None = roughness_setting()
    opacity: float = opacity_setting()
    pose: str | None = setting(
        Word("upright", "aligned", "joined"),
        None,
        "Drawn in world axes, along its heading, or stretched back to its producer's previous such block.",
        default_text="`upright`; `aligned` for an agent",
    )
    spin: Value = setting(Angle(), 0.0, "Turns the solid about its own z axis.", slider=(-180, 180))
    snap: bool = setting(Switch(), False, "Its blocks sit in the cells of the lattice, one to a cell.")
    role: str | None = setting(Word(*ROLES), None, "What its blocks are to ants. They sit in the cells of the terrain.")
    priority: int | None = setting(
        Number(1, 1000, variables=(), whole=True),
        None,
        "On the terrain, it can be put only on things of a lower priority.",
        default_text=", ".join(f"{role} {rank}" for role, rank in {**PRIORITIES, "ant": ANT_PRIORITY}.items()),
    )
    lifespan: Value = setting(
        Number(0, limits.STEPS, variables=AT_BIRTH, whole=True),
        0,
        "How many steps it lives; 0 is for ever.",
        slider=(0, 300),
    )
    counters: Mapping[str, Value] = setting(
        Named(NewName(in_formulas=True), ANY_NUMBER, bare="0", most=limits.COUNTERS),
        NameTable(),
        "Numbers that each thing carries, with their first values.",
    )
    let: Mapping[str, Value | Vector] = setting(
        Lets(), NameTable(), "Named values for its rules and flight, worked out in order once in each step."
    )
    view: ViewSettings = setting(Section(lambda: ViewSettings), ViewSettings(), "What it perceives.")
    flight: Flight | None = setting(Section(lambda: Flight, switchable=True), None, "How it moves.")
    mind: Mind | None = setting(MIND, None, "How it walks the terrain, in place of flight.")
    rules: tuple[Rule, ...] = setting(ListOf(Section(lambda: Rule), most=limits.RULES), (), "What it does.")

    def conflicts(self) -> Conflicts:
        if self.snap and self.flight:
            yield "snap", "only a block can snap. For an agent on the lattice, use flight: {hops: free}."
        if self.mind and self.flight:
            yield "mind", "a template cannot have both flight and a mind. Write flight: false, or remove the mind."
        if self.role and self.is_agent:
            yield "role", "only a block can have a role. Remove role, or the flight or mind."
        if self.snap and self.on_terrain:
            yield "snap", "what has a role or a mind sits on the terrain, not in the lattice. Remove snap."

    @property
    def is_agent(self) -> bool:
        return self.flight is not None or self.mind is not None

    @property
    def on_terrain(self) -> bool:
        return self.role is not None or self.mind is not None

    @property
    def rank(self) -> int:
        """Its priority, given or not."""
        return self.priority or PRIORITIES.get(self.role or "", ANT_PRIORITY)

    @property
    def drawn_shape(self) -> str:
        return self.shape or ("ant" if self.mind else "tetrahedron" if self.is_agent else "cube")

    @property
    def drawn_pose(self) -> str:
        return self.pose or ("aligned" if self.is_agent else "upright")
