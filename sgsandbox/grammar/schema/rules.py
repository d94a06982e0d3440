"""The keys of a rule."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import MISSING, replace
from typing import Any

from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import Value
from sgsandbox.grammar.limits import COORDINATE, MAGNITUDE
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.schema.common import (
    ANY_NUMBER,
    DISTANCE,
    TALLY,
    WEIGHT,
    ZERO,
    Conflicts,
    one_of,
)
from sgsandbox.grammar.schema.kinds import ListOf, Named, NameTable, Section, Setting, Settings, setting, settings_of
from sgsandbox.grammar.schema.linking import Cut, NewLink, NewLinkSection, ProductLink
from sgsandbox.grammar.schema.phrases import format_list, format_offset, format_range, format_value
from sgsandbox.grammar.schema.scalars import (
    IN_PRODUCT,
    Angle,
    CounterName,
    Layer,
    NewName,
    Number,
    ScentName,
    Switch,
    TemplateName,
    Triple,
    Vector,
)


class SpanSettings(Settings):
    """A range, ends included. A bare number is both ends."""

    min: Value | None = setting(TALLY, None, "At least this.", slider=(0, 100))
    max: Value | None = setting(TALLY, None, "At most this.", slider=(0, 100))


class Count(Settings):
    """How many things are sensed. A bare number is `min`, except that a bare 0 means none."""

    min: Value | None = setting(
        TALLY, None, "At least this many.", default_text="1, or 0 beside `max`", slider=(0, 100)
    )
    max: Value | None = setting(TALLY, None, "At most this many.", slider=(0, 100))
    within: Value | None = setting(
        DISTANCE, None, "Stands in for `max_distance` under `sees`, and `min_distance` under `near`.", slider=(0, 30)
    )

    @property
    def least(self) -> Value:
        return self.min if self.min is not None else 1 if self.max is None else 0

    def phrase(self, template: str) -> str:
        reach = "" if self.within is None else f" within {format_value(self.within)}"
        return f"{'no' if self.max == 0 else format_range(self.least, self.max)} {template}{reach}"


def _count_shorthand(node: Node) -> tuple[str, ...]:
    try:
        return ("max",) if float(node.text) == 0 else ("min",)
    except ValueError:
        return ("min",)


_SPAN = Section(lambda: SpanSettings, shorthand=lambda node: ("min", "max"))
_COUNTS = Named(TemplateName(), Section(lambda: Count, shorthand=_count_shorthand), bare="1")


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


class When(Settings):
    """Conditions that must all hold. They look at the world as it was when the step began."""

    chance: Value | None = setting(Number(0, 1), None, "A fresh draw from 0 to 1 is below this.", slider=(0, 1))
    every: Value | None = setting(
        Number(1, limits.STEPS, whole=True), None, "Its age is a multiple of this.", slider=(1, 100)
    )
    age: SpanSettings | None = setting(_SPAN, None, "Its age is this.", slider=(1, 100))
    step: SpanSettings | None = setting(_SPAN, None, "The world's step is this.")
    generation: SpanSettings | None = setting(_SPAN, None, "Its generation is this.")
    test: Value | None = setting(ANY_NUMBER, None, "This formula is true, as in `energy > 3 and height < 20`.")
    sees: Mapping[str, Count] = setting(_COUNTS, NameTable(), "It sees so many, the near ones included.")
    near: Mapping[str, Count] = setting(_COUNTS, NameTable(), "So many are in its personal space.")
    carrying: tuple[str, ...] | None = setting(
        ListOf(TemplateName()), None, "It carries one of these; `[]` is nothing."
    )
    pattern: Pattern | None = setting(Section(lambda: Pattern), None, "The lattice round it looks like this.")
    any: tuple[When, ...] = setting(ListOf(Section(lambda: When), filled=True), (), "At least one of these holds.")
    not_: When | None = setting(Section(lambda: When), None, "This does not hold.")

    def parts(self) -> list[When]:
        """Itself, and all the conditions inside it."""
        return [self, *(part for inner in (*self.any, *filter(None, [self.not_])) for part in inner.parts())]

    def phrases(self) -> list[str]:
        """Each condition in plain words. `every` comes first."""
        phrases = [] if self.every is None else [f"its age is a multiple of {format_value(self.every)}"]
        spans: dict[str, SpanSettings | None] = {
            "its age": self.age,
            "the step": self.step,
            "its generation": self.generation,
        }
        phrases += [f"{subject} is {format_range(span.min, span.max)}" for subject, span in spans.items() if span]
        if self.chance is not None:
            odds = f"{self.chance * 100:.4g}%" if isinstance(self.chance, float) else f"({self.chance})"
            phrases.append(f"a {odds} chance comes up")
        if self.test is not None:
            phrases.append(f"{format_value(self.test)} is true")
        phrases += [f"it sees {count.phrase(name)}" for name, count in self.sees.items()]
        phrases += [f"it is near {count.phrase(name)}" for name, count in self.near.items()]
        if self.carrying is not None:
            phrases.append(f"it carries {' or '.join(self.carrying) or 'nothing'}")
        if self.pattern:
            phrases.append("the cells round it match its pattern")
        if self.any:
            phrases.append(f"({' or '.join(format_list(option.phrases()) or 'always' for option in self.any)})")
        if self.not_:
            phrases.append(f"it is not so that ({format_list(self.not_.phrases()) or 'always'})")
        return phrases


class Turn(Settings):
    """A turn in the thing's own frame: first roll, then pitch, then yaw."""

    roll: Value = setting(Angle(variables=IN_PRODUCT), 0.0, "About its heading.", slider=(-180, 180))
    pitch: Value = setting(Angle(variables=IN_PRODUCT), 0.0, "Nose up.", slider=(-180, 180))
    yaw: Value = setting(Angle(variables=IN_PRODUCT), 0.0, "Nose to the left.", slider=(-180, 180))

    def phrase(self) -> str:
        angles = {"roll": self.roll, "pitch": self.pitch, "yaw": self.yaw}
        return ", ".join(f"{axis} {format_value(angle)}" for axis, angle in angles.items() if angle != 0) or "nothing"


TURN = Section(lambda: Turn)
_PER_COPY = Number(-COORDINATE, COORDINATE, variables=IN_PRODUCT)


class Product(Settings):
    """What a rule makes. A bare name is `template`. Formulas here speak of the producer."""

    template: str = setting(TemplateName(), MISSING, "What to make.")
    count: Value = setting(Number(0, COORDINATE, whole=True), 1, "How many copies.", slider=(0, 10))
    offset: Vector = setting(Triple(_PER_COPY), ZERO, "Where, in world axes, times the producer's scale.")
    scale: Value = setting(
        Number(0, MAGNITUDE, variables=IN_PRODUCT), 1.0, "Multiplies the producer's scale.", slider=(0, 2)
    )
    velocity: Vector | None = setting(
        Triple(_PER_COPY), None, "Its velocity in world axes.", default_text="the producer's"
    )
    turn: Turn = setting(TURN, Turn(), "Turns its frame and its velocity.")
    fan: Value | None = setting(
        Angle(variables=IN_PRODUCT),
        None,
        "Sets the copies evenly round the heading, this far from it.",
        slider=(0, 180),
    )
    jitter: Value = setting(
        Angle(0, 180, variables=IN_PRODUCT), 0.0, "Tilts it at random by up to this.", slider=(0, 180)
    )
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
        slider=(0, 8),
    )
    set: Mapping[str, Value] = setting(Named(CounterName(), _PER_COPY), NameTable(), "Sets its counters.")
    link: ProductLink | None = setting(
        Section(lambda: ProductLink, shorthand=lambda node: ("kind",)), None, "Links it."
    )

    def conflicts(self) -> Conflicts:
        yield from one_of(self, ("velocity", "launch"), what="one entry", required=False)

    def phrase(self) -> str:
        details = [
            f"{words} {format_value(value)}"
            for words, value, usual in (
                ("scaled by", self.scale, 1),
                ("with velocity", self.velocity, None),
                ("fanned out by", self.fan, None),
                ("jittered by", self.jitter, 0),
                ("moved by", self.move, ZERO),
                ("launched at", self.launch, None),
                ("scattered within", self.spread, 0),
            )
            if value is not None and value != usual
        ]
        details[:0] = [format_offset(self.offset)] if self.offset != ZERO else []
        details += [f"turned by {self.turn.phrase()}"] if self.turn != Turn() else []
        details += [f"with {name} {format_value(value)}" for name, value in self.set.items()]
        details += [self.link.phrase()] if self.link else []
        number = "one" if self.count == 1 else format_value(self.count)
        return f"{number} {self.template}" + (f" ({', '.join(details)})" if details else "")


_PRODUCT = Section(lambda: Product, shorthand=lambda node: ("template",))


class Split(Cut):
    """The shortest of its links that fits becomes two, with a new thing between. The rule fires only if it gets one."""

    with_: Product = setting(_PRODUCT, MISSING, "The new thing, which is placed from the middle of the link.")

    def conflicts(self) -> Conflicts:
        if self.with_.count != 1:
            yield "with", "a link is split with one thing. Remove count."


class Effects(Settings):
    produce: tuple[Product, ...] = setting(ListOf(_PRODUCT), (), "Makes things.")
    die: bool = setting(Switch(), False, "Removes the thing at the end of the step.")
    become: str | None = setting(TemplateName(), None, "Gives it this template and age 0 at the step's end.")
    turn: Turn | None = setting(TURN, None, "Turns the thing and its velocity.")
    set: Mapping[str, Value] = setting(Named(CounterName(), ANY_NUMBER), NameTable(), "Sets its counters.")
    add: Mapping[str, Value] = setting(Named(CounterName(), ANY_NUMBER), NameTable(), "Adds to its counters.")
    deposit: Mapping[str, Value] = setting(
        Named(ScentName(), WEIGHT), NameTable(), "Adds to these scents where it is; a negative amount takes away."
    )

    def conflicts(self) -> Conflicts:
        if self.die and self.become is not None:
            yield "become", "a rule cannot both die and become. Remove one of them."

    def phrases(self) -> list[str]:
        """Each action in plain words."""
        phrases = [f"makes {format_list([product.phrase() for product in self.produce])}"] if self.produce else []
        phrases += [f"sets {name} to {format_value(value)}" for name, value in self.set.items()]
        phrases += [f"adds {format_value(value)} to {name}" for name, value in self.add.items()]
        phrases += [f"leaves {format_value(value)} of the scent {name}" for name, value in self.deposit.items()]
        phrases += [f"turns by {self.turn.phrase()}"] if self.turn else []
        phrases += [f"becomes {self.become}"] if self.become is not None else []
        return [*phrases, "dies"] if self.die else phrases


class Option(Effects):
    """One alternative of `choose`. Its effects join those of the rule."""

    weight: Value = setting(DISTANCE, 1.0, "Its share of the chance.", slider=(0, 1))


_ACTIONS = {entry.attribute: entry for entry in settings_of(Effects).values()}


def _combined(action: Setting, rule: Effects, option: Effects) -> Any:
    """Lists and tables are joined. Any other value of the option replaces the rule's."""
    shared, own = getattr(rule, action.attribute), getattr(option, action.attribute)
    if own == action.default:
        return shared
    if isinstance(action.kind, ListOf):
        return shared + own
    return NameTable({**shared, **own}) if isinstance(action.kind, Named) else own


class Consume(Settings):
    """The nearest such thing, to consume or to take. The rule fires only if it gets one. A bare name is `template`."""

    template: str = setting(TemplateName(), MISSING, "Of which template.")
    within: Value | None = setting(DISTANCE, None, "How far it reaches.", default_text="`min_distance`", slider=(0, 30))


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

    take: Consume | None = setting(
        Section(lambda: Consume, shorthand=lambda node: ("template",)), None, "Picks a thing up, if it carries none."
    )
    drop: bool = setting(Switch(), False, "Puts down what it carries, if anything, where it is.")
    link: NewLink | None = setting(NewLinkSection(lambda: NewLink), None, "Makes a link with another thing.")
    cut: Cut | None = setting(Section(lambda: Cut, shorthand=lambda node: ("link",)), None, "Removes one of its links.")
    split: Split | None = setting(Section(lambda: Split), None, "Puts a new thing into one of its links.")

    @property
    def prey(self) -> Consume | None:
        return self.consume or self.take

    @property
    def link_action(self) -> NewLink | Cut | None:
        return self.link or self.cut or self.split

    @property
    def is_certain(self) -> bool:
        """Whether it fires whenever its conditions hold."""
        return not (self.prey or self.drop or self.link_action)

    def outcomes(self) -> tuple[Option, ...]:
        """All that happens under each alternative; without `choose` there is one. A split's product is first."""
        shared = replace(self, produce=(self.split.with_, *self.produce)) if self.split else self
        return tuple(
            replace(option, **{name: _combined(entry, shared, option) for name, entry in _ACTIONS.items()})
            for option in self.choose or (Option(),)
        )

    def phrases(self) -> list[str]:
        phrases = super().phrases()
        if self.prey:
            reach = "near it" if self.prey.within is None else f"within {format_value(self.prey.within)}"
            phrases.insert(0, f"{'picks up' if self.take else 'consumes'} one {self.prey.template} {reach} (if it can)")
        if self.link:
            phrases.insert(0, self.link.phrase())
        if self.cut:
            phrases.insert(0, f"cuts {self.cut.phrase()}")
        if self.split:
            phrases.insert(0, f"splits {self.split.phrase()} with {self.split.with_.phrase()}")
        if self.drop:
            phrases.insert(0, "puts down what it carries (if anything)")
        if self.choose:
            options = (
                f"{format_list(option.phrases()) or 'does nothing'} (weight {format_value(option.weight)})"
                for option in self.choose
            )
            phrases.append(f"does one of these: {'; or '.join(options)}")
        return phrases

    def conflicts(self) -> Conflicts:
        yield from super().conflicts()
        yield from one_of(self, ("consume", "take", "link", "cut", "split"), what="a rule", required=False)
        if self.take and self.drop:
            yield "drop", "a rule cannot both take and drop. Make two rules of it."
        if any(
            (self.die and option.become is not None) or (option.die and self.become is not None)
            for option in self.choose
        ):
            yield "choose", "a rule cannot both die and become. Move die and become into the options."
