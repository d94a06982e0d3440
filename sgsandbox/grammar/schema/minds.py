"""The keys of the four ant minds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import MISSING, fields

from sgsandbox.errors import suggest
from sgsandbox.grammar import limits
from sgsandbox.grammar.problems import quote
from sgsandbox.grammar.schema.common import Conflicts, one_of
from sgsandbox.grammar.schema.kinds import ListOf, Named, NameTable, Section, Settings, normalize_key, setting
from sgsandbox.grammar.schema.rules import When
from sgsandbox.grammar.schema.scalars import Angle, NewName, Number, ScentName, TemplateName, Text, Word

HEURISTICS = ("octile", "straight", "manhattan")
SITUATIONS = ("agent", "movable", "fixed", "nothing")
ACTIONS = ("go", "wait", "left", "right", "back", "random", "take", "drop")
METHODS = ("panoramic", "keer", "blind")

_PART = Number(0, 1, variables=())
_AMOUNT = Number(0, limits.MAGNITUDE, variables=())
_STEPS = Number(1, limits.STEPS, variables=(), whole=True)


class Trails(Settings):
    """Climbs one of two scents and tops up the other, after Panait and Luke."""

    to_home: str = setting(ScentName(), "to-home", "The scent that empty ants lay and laden ones climb.")
    to_food: str = setting(ScentName(), "to-food", "The scent that laden ants lay and empty ones climb.")
    reward: float = setting(_AMOUNT, 1.0, "What an ant adds to the scent on leaving the nest or the food.")
    cut_down: float = setting(_PART, 0.9, "The part of a neighbouring cell's scent that an ant copies.")
    diagonal_cut_down: float | None = setting(
        _PART, None, "The same from a cell across a corner.", default_text="`cut_down` ^ √2"
    )
    momentum: float = setting(_PART, 0.8, "The chance of going straight on where there is no scent.")
    stray: float = setting(_PART, 0.1, "The chance of a random move where there is scent.")
    laden_stray: float | None = setting(_PART, None, "The same for a laden ant.", default_text="`stray`")

    def conflicts(self) -> Conflicts:
        if self.to_home == self.to_food:
            yield "to_food", "the two ways need two scents. Name another one."


class Goals(Settings):
    """Forages, eats and explores along planned paths, after Canfield."""

    scent: str | None = setting(ScentName(), None, "The scent, on edges, that laden ants lay.", default_text="none")
    mark: float = setting(_AMOUNT, 10.0, "What a laden ant sets an edge's scent to.")
    edge_steps: float = setting(Number(1, 10_000, variables=()), 29.0, "How many steps a straight edge takes.")
    heuristic: str = setting(Word(*HEURISTICS), "octile", "How A* guesses the rest of the way.")
    hunger_every: float = setting(Number(1, limits.STEPS, variables=()), 180.0, "Steps for 1 more hunger, ± 35%.")
    hungry_at: int = setting(_STEPS, 60, "The hunger from which it wants to eat.")
    starves_past: int = setting(_STEPS, 100, "The most hunger that it survives.")
    explore: float = setting(_PART, 0.01, "The chance that a fed ant's next goal is Explore, and not Forage.")
    patience: int = setting(_STEPS, 20, "After how many nodes a hungry ant gives up its search.")
    memories: int = setting(
        Number(0, limits.MEMORIES, variables=(), whole=True), 3, "How many food places it remembers."
    )


class Line(Settings):
    """One line of a script. A bare word is `do`."""

    when: When = setting(Section(lambda: When), When(), "When it applies, as in a rule.", default_text="always")
    ahead: str | None = setting(TemplateName(), None, "Applies only if this is on top in the cell ahead.")
    do: str = setting(Text(), MISSING, f"An action ({', '.join(ACTIONS)}) or the name of a routine.")


_LINES = ListOf(Section(lambda: Line, shorthand=lambda node: ("do",)), most=limits.RULES)


class Script(Settings):
    """What to do in each of four situations, after Agents2007. The first line that applies decides; else it goes."""

    agent: tuple[Line, ...] = setting(_LINES, (), "With an agent ahead.")
    movable: tuple[Line, ...] = setting(_LINES, (), "With something ahead that it can take.")
    fixed: tuple[Line, ...] = setting(_LINES, (), "With something else in its way, or the terrain's edge.")
    nothing: tuple[Line, ...] = setting(_LINES, (), "With the way free.")
    routines: Mapping[str, tuple[Line, ...]] = setting(
        Named(NewName(), _LINES, most=limits.ROUTINES), NameTable(), "Named lists of lines that `do` can call."
    )

    def lists(self) -> dict[tuple[str, ...], tuple[Line, ...]]:
        """By path: the situations, then the routines."""
        situations: dict[tuple[str, ...], tuple[Line, ...]] = {(key,): getattr(self, key) for key in SITUATIONS}
        return situations | {("routines", name): lines for name, lines in self.routines.items()}

    def action_of(self, line: Line) -> str | None:
        """None for a call."""
        word = normalize_key(line.do).removeprefix("turn")
        return word if line.do not in self.routines and word in ACTIONS else None

    def conflicts(self) -> Conflicts:
        for path, lines in self.lists().items():
            for line in lines:
                if line.do not in self.routines and self.action_of(line) is None:
                    remedy = suggest(line.do, [*ACTIONS, *self.routines])
                    yield path[0], f"there is no action or routine {quote(line.do)}. {remedy}"


class Snapshots(Settings):
    """Remembers what it saw on the way out, and follows those pictures home, after Keer."""

    method: str = setting(Word(*METHODS), "panoramic", "How it compares a snapshot with its view.")
    field: float | None = setting(
        Angle(10, 360, variables=()), None, "How wide it sees.", default_text="360; 120 for `keer`"
    )
    rays: int | None = setting(
        Number(4, limits.RAYS, variables=(), whole=True), None, "The bars of its view.", default_text="one for each 2°"
    )
    every: int | None = setting(
        _STEPS, None, "Steps between snapshots.", default_text="3; 5 for `keer`", slider=(1, 100)
    )
    pace: float = setting(Number(0.01, 2, variables=()), 1.0, "The length of a step.", slider=(0, 2))
    reach: float = setting(_AMOUNT, 2.0, "How close it must come to notice food or the nest.")
    pull: float = setting(_PART, 0.12, "How strongly the nearest food draws it on the way out.")
    wander: float = setting(Angle(0, 180, variables=()), 35.0, "The most that it turns by chance in a step.")
    good_match: float = setting(_PART, 0.3, "For `keer`: it is lost if width or height match less than this.")
    height_match: float = setting(
        Number(0, 2, variables=()), 1.05, "For `keer`: it takes the next snapshot once heights match this well."
    )
    close_match: float = setting(
        _PART, 0.15, "For `panoramic`: it takes the next snapshot once it is this near, in landmark heights."
    )

    @property
    def degrees(self) -> float:
        return self.field or (120.0 if self.method == "keer" else 360.0)


class Mind(Settings):
    """Makes a thing an ant that walks the terrain. It has one of these; a bare word takes every default."""

    trails: Trails | None = setting(Section(lambda: Trails), None, "Follows two scents.")
    goals: Goals | None = setting(Section(lambda: Goals), None, "Plans paths, gets hungry and remembers.")
    script: Script | None = setting(Section(lambda: Script), None, "Does as its script says.")
    snapshots: Snapshots | None = setting(Section(lambda: Snapshots), None, "Steers by landmarks.")

    @property
    def kind(self) -> str:
        return next(key for key in MINDS if getattr(self, key) is not None)

    @property
    def scents(self) -> tuple[str, ...]:
        if self.trails:
            return self.trails.to_home, self.trails.to_food
        return (self.goals.scent,) if self.goals and self.goals.scent else ()

    def conflicts(self) -> Conflicts:
        yield from one_of(self, MINDS, what="a mind", required=True)


# Each has the module of its name in engine/minds. They act in this order, so a new one comes last.
MINDS = tuple(field.name for field in fields(Mind))
MIND = Section(lambda: Mind, bare_keys=True, switchable=True)
