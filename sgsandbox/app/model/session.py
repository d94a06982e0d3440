"""One open scene: its grammar, its history, the requested step, and undo."""

import secrets
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sgsandbox.app.model.cells import cell_of, changes_to_erase
from sgsandbox.app.model.frames import DEFAULT_LAYERS, Focus, Frame
from sgsandbox.app.model.runner import Runner, ViewRequest
from sgsandbox.errors import InputError
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.grammar import limits
from sgsandbox.grammar.edit.rewriting import REMOVE, rewritten
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.problems import Problem
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.terrain import TerrainCell
from sgsandbox.history.edits import Clear, Edit, Move, Place, Remove, Rewrite, Set, Steer
from sgsandbox.history.log import History, Snapshot

SPEEDS = (1, 2, 5, 10, 20, 30, 60, 120, 500, 5000)  # steps a second
_MAX_UNDOS = 500
_LONGEST_FRAME = 0.5  # seconds; a longer one is a stall, as when shaders compile, and is not made up for


class Version:
    """What undo restores. The grammar is the newest one, even when the timeline shows an earlier step."""

    def __init__(self, grammar: Grammar, history: History) -> None:
        self.grammar = grammar
        self.history = history

    @cached_property
    def warnings(self) -> list[Problem]:
        return warnings_for(self.grammar)

    @property
    def is_reproducible_from_text(self) -> bool:
        """Whether the grammar alone grows this world: during the run, things were only placed or styled."""
        return all(
            isinstance(edit, Place) or (isinstance(edit, Set) and edit.values.keys() <= {"look", "camera"})
            for _, edit in self.history.log
        )


class UndoEntry(NamedTuple):
    label: str
    version: Version
    step: int


class PickedThing(NamedTuple):
    id: int
    template: str
    position: Floats
    born: int
    is_initial: bool = False  # not made by a rule


def _rounded(vector: Sequence[float] | Floats) -> tuple[float, float, float]:
    x, y, z = (round(float(part), 3) + 0.0 for part in np.clip(vector, -limits.COORDINATE, limits.COORDINATE))
    return x, y, z


def format_vector(vector: Sequence[float] | Floats) -> list[str]:
    return [f"{part:.12g}" for part in _rounded(vector)]


def _initial_speed(steps: int) -> int:
    """Slow enough to watch, but fast enough to finish a long run in about a minute."""
    return max(speed for speed in SPEEDS if speed <= min(max(20, steps / 50), 120))


class Session:
    def __init__(self, version: Version, step: int = 0, checkpoints: Sequence[Snapshot] = ()) -> None:
        self.version = version
        self.step = step
        self.furthest_step = step
        self.running = False
        self.speed = _initial_speed(self.version.grammar.steps)
        self.focus: Focus | None = None
        self.layers = DEFAULT_LAYERS
        self.frame = Frame()
        self.invalid_text: str | None = None  # typed in the YAML pane, but not a valid grammar yet
        self.ended = False  # has just paused at the grammar's own length
        self.undos: list[UndoEntry] = []
        self.redos: list[UndoEntry] = []
        self.runner = Runner(checkpoints)
        self._gesture: str | None = None
        self._pending_steps = 0.0
        self._has_world = False  # not while the engine compiles

    @classmethod
    def of(cls, grammar: Grammar) -> "Session":
        return cls(Version(grammar, History.beginning_with(grammar)))

    @property
    def grammar(self) -> Grammar:
        return self.version.grammar

    @property
    def request(self) -> ViewRequest:
        return ViewRequest(self.version.history, self.step, self.focus, self.layers)

    def tick(self, seconds: float) -> Frame | None:
        """Advances the requested step while running. Returns the runner's new frame, if there is one."""
        if frame := self.runner.take_frame():
            self.frame, self._has_world = frame, True
        if self.running and self._has_world:
            seconds = min(seconds, _LONGEST_FRAME)
            # At most a few steps beyond the last one computed, so that a pause or an edit takes effect at once.
            lead = max(1, int(self.runner.steps_per_second * max(seconds, 0.05)))
            self._pending_steps = min(self._pending_steps + seconds * self.speed, lead)
            steps = max(0, min(int(self._pending_steps), self.frame.step + lead - self.step))
            self._pending_steps -= steps
            end = self.grammar.steps
            if ("steps",) in self.grammar.places and self.step < end <= self.step + steps:
                steps, self.running, self.ended = end - self.step, False, True
            self.step += steps
        self.furthest_step = max(self.furthest_step, self.step)
        self.runner.request_view(self.request)
        return frame

    def go_to(self, step: int) -> None:
        self.step, self.running = min(max(0, step), limits.STEPS), False

    def change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]

    def end_gesture(self) -> None:
        """Until this is called, edits with one label are undone as one."""
        self._gesture = None

    def undo(self) -> None:
        self._swap(self.undos, self.redos)

    def redo(self) -> None:
        self._swap(self.redos, self.undos)

    def _swap(self, source: list[UndoEntry], target: list[UndoEntry]) -> None:
        self.require_valid_text()
        if source:
            label, version, step = source.pop()
            target.append(UndoEntry(label, self.version, self.step))
            self.version, self.step, self._gesture = version, max(self.step, step), None

    def require_valid_text(self) -> None:
        """Refuses edits while the YAML is invalid: once corrected, that text would overwrite them."""
        if self.invalid_text is not None:
            raise InputError("The YAML has errors. First mend them, or take back what you typed.")

    def _push_version(self, label: str, version: Version) -> None:
        self.require_valid_text()
        if label != self._gesture:
            self.undos = [*self.undos[-_MAX_UNDOS:], UndoEntry(label, self.version, self.step)]
        self.version, self.redos, self.furthest_step, self._gesture = version, [], self.step, label

    def _logged(self, grammar: Grammar, *edits: Edit) -> Version:
        """An edit at an earlier step replaces what happened after it. Later changes of the text are applied now."""
        past = self.version.history.up_to(self.step)
        if len(past.log) < len(self.version.history.log):
            edits = (Rewrite(self.grammar), *edits)
        return Version(grammar, past.followed_by(self.step, *edits))

    def _is_at_unedited_start(self) -> bool:
        return self.step == 0 and all(logged.step > 0 for logged in self.version.history.log)

    def regrow(self, label: str, grammar: Grammar) -> None:
        """Grows this grammar from the start up to the present step."""
        self._push_version(label, Version(grammar, History.beginning_with(grammar)))

    def change(self, label: str, changes: Mapping[KeyPath, object], *, regrow: bool = False) -> None:
        """Applies at once to the things that are there, unless the world is to be grown again."""
        self.set_grammar(label, rewritten(self.grammar, changes), regrow=regrow)

    def needs_regrowing(self, path: KeyPath) -> bool:
        """Whether this value decides where things start, so that changing it from now on would show nothing."""
        if path[0] == "forms" and len(path) > 1:
            return any(entry.form and entry.form.name == path[1] for entry in self.grammar.start)
        return path[0] in ("terrain", "start")

    def set_grammar(self, label: str, grammar: Grammar, *, regrow: bool = False) -> None:
        if grammar.source == self.grammar.source:
            return
        if regrow or self._is_at_unedited_start():
            self.regrow(label, grammar)
        else:
            self._push_version(label, self._logged(grammar, Rewrite(grammar)))

    def annotate(self, changes: Mapping[KeyPath, object]) -> None:
        """For keys that have no effect on what grows, such as the camera."""
        self.version = Version(rewritten(self.grammar, changes), self.version.history)

    def restyle(self, label: str, changes: Mapping[KeyPath, object]) -> None:
        """Like `annotate`, as a step that can be undone."""
        furthest_step = self.furthest_step
        self._push_version(label, Version(rewritten(self.grammar, changes), self.version.history))
        self.furthest_step = furthest_step

    def restart(self) -> None:
        if self.version.history.log:
            self.regrow("Restart", self.grammar)
        self.go_to(0)

    def reseed(self) -> None:
        self.change("New seed", {("seed",): secrets.randbelow(100_000)}, regrow=True)

    def place(self, template: str, position: Floats, velocity: Floats | None = None) -> None:
        where = {"position": format_vector(self.constrained_position(template, position))}
        self.add_start_entry(template, where | ({} if velocity is None else {"velocity": format_vector(velocity)}))

    def paint(self, template: str, cells: Sequence[TerrainCell]) -> None:
        points = [format_vector((x + 0.5, y + 0.5, 0)) for x, y in cells]
        self.add_start_entry(template, {"points": points} if len(points) > 1 else {"position": points[0]})

    def steer(self, ant: int, turn: float, pace: float) -> None:
        self._push_version("Steer", self._logged(self.grammar, Steer(ant, turn, pace)))
        self.go_to(self.step + 1)

    def add_start_entry(self, template: str, where: Mapping[str, object], label: str = "") -> None:
        grammar, label = self.grammar, label or f"Place {template}"
        is_agent = grammar.templates[template].is_agent
        alike = sum(
            self.frame.counts.get(name, 0) for name, each in grammar.templates.items() if each.is_agent == is_agent
        )
        if alike >= (grammar.world.limits.agents if is_agent else grammar.world.limits.blocks):
            raise InputError("The world is full. Remove something first, or restart.")
        entry = {"template": template, **where} | ({"step": self.step} if self.step else {})
        grammar = rewritten(grammar, {("start", str(len(grammar.start))): entry})
        if self._is_at_unedited_start():
            self.regrow(label, grammar)
        else:
            self._push_version(label, self._logged(grammar, Place(grammar)))

    def constrained_position(self, template: str, position: Floats) -> Floats:
        grammar = self.grammar
        if bounds := grammar.world.bounds:
            position = position.clip(bounds.min, bounds.max)
        if grammar.terrain and template in grammar.templates and grammar.templates[template].on_terrain:
            return np.append(np.clip(cell_of(position), 0, np.subtract(grammar.terrain.sides, 1)) + 0.5, 0)
        snaps = template in grammar.templates and grammar.templates[template].snap
        return (np.floor(position / grammar.world.lattice) + 0.5) * grammar.world.lattice if snaps else position

    def _entry_of(self, thing: PickedThing) -> int | None:
        """The start entry that placed this thing alone, if the thing is still where it was put."""
        for index, entry in reversed(list(enumerate(self.grammar.start))):
            if (entry.template, entry.step, entry.copies, entry.position) == (
                thing.template,
                thing.born,
                1,
                tuple(thing.position),
            ):
                return index
        return None

    def _origin_entry_of(self, thing: PickedThing) -> int | None:
        """The start entry of a thing that may have moved since, if it can be identified."""
        entries = self.grammar.start
        alike = [
            index
            for index, entry in enumerate(entries)
            if thing.is_initial and (entry.template, entry.step, entry.copies) == (thing.template, thing.born, 1)
        ]
        if len(alike) > 1 and thing.born == 0:  # ids count through the entries that the run began with
            origin = self.version.history.origin.parsed()
            firsts = accumulate((entry.copies * (entry.step == 0) for entry in origin.start), initial=0)
            own = [entry for entry, first in zip(origin.start, firsts, strict=False) if first == thing.id]
            alike = [index for index in alike if entries[index] in own][:1]
        return alike[0] if len(alike) == 1 else None

    def _without_cells(self, grammar: Grammar, things: Sequence[PickedThing]) -> Grammar:
        """The grammar without the terrain cells and painted points that placed these things."""
        on_terrain = [
            each for each in things if each.is_initial and (made := grammar.templates.get(each.template)) and made.role
        ]
        changes = changes_to_erase(grammar, {(thing.template, cell_of(thing.position)) for thing in on_terrain})
        return rewritten(grammar, changes) if changes else grammar

    def remove(self, label: str, ids: Integers, things: Sequence[PickedThing]) -> None:
        """Those of `things` that were placed also leave the start entries, so a restart does not bring them back."""
        found = [
            self._origin_entry_of(thing) if (entry := self._entry_of(thing)) is None else entry for thing in things
        ]
        entries = sorted({entry for entry in found if entry is not None}, reverse=True)
        edits: list[Edit] = [Remove(np.asarray(ids, np.int64))]
        grammar = self.grammar
        if entries:
            grammar = rewritten(grammar, {("start", str(index)): REMOVE for index in entries})
        grammar = self._without_cells(grammar, things)
        if grammar is not self.grammar:
            edits.append(Rewrite(grammar))
        if self._is_at_unedited_start() and len(entries) == len(ids):
            self.regrow(label, grammar)
        else:
            self._push_version(label, self._logged(grammar, *edits))

    def move(self, thing: PickedThing, position: Floats) -> PickedThing:
        """Returns the thing as it now is, for the next move of a drag."""
        label, entry, grammar = f"Move {thing.template}", self._entry_of(thing), self.grammar
        position = self.constrained_position(thing.template, position)
        edits: list[Edit] = [Move(thing.id, _rounded(position))]
        if entry is not None:
            grammar = rewritten(grammar, {("start", str(entry), "position"): format_vector(position)})
        elif (cleared := self._without_cells(grammar, [thing])) is not grammar:
            own = {"template": thing.template, "position": format_vector(position)} | (
                {"step": thing.born} if thing.born else {}
            )
            grammar = rewritten(cleared, {("start", str(len(cleared.start))): own})
        if grammar is not self.grammar:
            edits.append(Rewrite(grammar))
        if entry is not None and self._is_at_unedited_start():
            self.regrow(label, grammar)
        else:
            self._push_version(label, self._logged(grammar, *edits))
        return thing._replace(position=np.array(_rounded(position)))

    def late_entries(self) -> list[int]:
        """The indices of the start entries that were probably placed by hand during a run."""
        entries = enumerate(self.grammar.start)
        return [index for index, entry in entries if entry.step and (entry.count is None or entry.form)]

    def start_all_at_once(self) -> None:
        self.change("Start at step 0", {("start", str(index), "step"): REMOVE for index in self.late_entries()})

    def clear_built(self) -> None:
        self._push_version("Clear what was built", self._logged(self.grammar, Clear()))
