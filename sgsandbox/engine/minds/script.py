"""The scripted agents of Agents2007: one action a step, chosen by what lies ahead."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sgsandbox.engine import model as m
from sgsandbox.engine.fields import Field
from sgsandbox.engine.minds import ants
from sgsandbox.engine.minds.base import (
    Ants,
    Colony,
    Examples,
    MindContext,
    MindRuntime,
    MindStage,
    settings_dtype,
)
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.calling import Given
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import load_actor_variables
from sgsandbox.engine.stages.rules import evaluate_conditions
from sgsandbox.engine.stages.stacks import cell_under, top_of
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.grammar import limits
from sgsandbox.grammar.schema.minds import ACTIONS, SITUATIONS, Script
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, kernel
from sgsandbox.kernels.quaternions import load_quaternion, to_world
from sgsandbox.kernels.random_numbers import uniform
from sgsandbox.kernels.vectors import UP, load
from sgsandbox.spatial import pathfinding
from sgsandbox.spatial.scent_fields import EAST, NORTH

_AGENT, _MOVABLE, _FIXED, _NOTHING = map(SITUATIONS.index, ("agent", "movable", "fixed", "nothing"))
_ROUTINES = len(SITUATIONS)  # where they begin among a script's lists
_GO, _LEFT, _RIGHT, _BACK = map(ACTIONS.index, ("go", "left", "right", "back"))
_RANDOM, _TAKE, _DROP = map(ACTIONS.index, ("random", "take", "drop"))  # a random action is one of those before it
_FIRST_DIRECTION, _RANDOM_ACTION = range(2)  # salts
# A negative action calls a routine: -1 the first.
_LINE = np.dtype([("first_test", "i8"), ("ahead", "i8"), ("action", "i8")])


@dataclass(frozen=True, eq=False)
class Scripts(Bundle):
    lists: Table  # (n, 2) spans of `lines`
    lines: Table  # _LINE
    occupants: Table  # (cells,) int32: 1 more than the template of the ant there, or 0
    calls: Table  # (ROUTINES + 1, 2) int64: a stack of the next line and the end of its list


@helper
def _facing(thing: Record, key: float) -> int:
    """The nearest of the four straight directions, or any if it points up."""
    east, north, _ = to_world(load_quaternion(thing.orientation), UP)
    if abs(east) + abs(north) < 1e-3:
        return 2 * int(uniform(key, _FIRST_DIRECTION) * 4)
    return (0 if east > 0.0 else 4) if abs(east) >= abs(north) else (2 if north > 0.0 else 6)


@helper
def _situation(model: Model, state: State, scripts: Scripts, priority: int, x: int, y: int) -> tuple[int, int, int]:
    """What that cell is to an ant of this priority, the template on top there, and the row of its top block."""
    width, height = model.space[0].terrain[0], model.space[0].terrain[1]
    if not (0 <= x < width and 0 <= y < height):
        return _FIXED, NONE, NONE
    occupant = scripts.occupants[y * width + x] - 1
    if occupant != NONE and model.templates[occupant].priority >= priority:
        return _AGENT, occupant, NONE
    top = top_of(model, state, x, y)
    if top == NONE:
        return _NOTHING, occupant, NONE
    name = as_int64(state.things[top].template)
    template = model.templates[name]
    return _MOVABLE if template.role == m.MOVABLE else _FIXED if template.priority >= priority else _NOTHING, name, top


@helper
def _run(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    scripts: Scripts,
    actor: Record,
    task: tuple[int, int, int],
) -> int:
    """The action of the first line that applies. A routine that decides nothing hands back to its caller."""
    first_list, situation, ahead = task
    calls, depth = scripts.calls, 0
    # A routine gives the same answer all through a step, so it is entered once. No script can loop.
    entered = 0
    calls[0, 0], calls[0, 1] = scripts.lists[first_list + situation, 0], scripts.lists[first_list + situation, 1]
    while depth >= 0:
        if calls[depth, 0] == calls[depth, 1]:
            depth -= 1
            continue
        line = scripts.lines[calls[depth, 0]]
        calls[depth, 0] += 1
        if (
            line.ahead not in (NONE, ahead)
            or evaluate_conditions(model, state, buffers, scratch, actor, line.first_test) != m.HOLDS
        ):
            continue
        if line.action >= 0:
            return int(line.action)
        routine = -1 - line.action
        if not entered >> routine & 1:
            entered, depth, span = entered | 1 << routine, depth + 1, scripts.lists[first_list + _ROUTINES + routine]
            calls[depth, 0], calls[depth, 1] = span[0], span[1]
    return _GO


@helper
def _mark(model: Model, state: State, scripts: Scripts, present: bool) -> None:
    space = model.space[0]
    for index in range(state.header[0].actors):
        thing = state.things[state.actors[index].row]
        if model.templates[thing.template].mind != NONE:
            x, y = cell_under(space, load(thing.position))
            scripts.occupants[y * space.terrain[0] + x] = (thing.template + 1) * present


@kernel
def _decide(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    colony: Colony,
    own: Ants,
    scripts: Scripts,
) -> int:
    """Chooses the actions, from the world as the step found it. Returns 0, or the scratch size needed to run again."""
    header = state.header[0]
    clear(scratch)
    _mark(model, state, scripts, True)
    for index in range(own.count[0]):
        actor = state.actors[own.members[index].actor]
        thing = state.things[actor.row]
        priority = model.templates[thing.template].priority
        load_actor_variables(scratch.registers, state, buffers, own.members[index].actor, header.step + 1)
        x, y = cell_under(model.space[0], load(thing.position))
        direction = _facing(thing, scratch.registers[m.OWN_KEY])
        situation, ahead, _ = _situation(model, state, scripts, priority, x + EAST[direction], y + NORTH[direction])
        task = (own.settings[thing.template].first_list, situation, ahead)
        action = _run(model, state, buffers, scratch, scripts, actor, task)
        if action == _RANDOM:
            action = int(uniform(scratch.registers[m.FRESH_KEY], _RANDOM_ACTION) * _RANDOM)
        own.records[index].action = action
    _mark(model, state, scripts, False)
    return int(scratch.cache[0].wanted)


@helper
def _is_occupied(scripts: Scripts, width: int, block: Record) -> bool:
    return bool(scripts.occupants[int(block.position[1]) * width + int(block.position[0])])


@kernel
def _step(
    model: Model,
    state: State,
    buffers: StepBuffers,
    scratch: ThreadScratch,
    colony: Colony,
    own: Ants,
    scripts: Scripts,
) -> int:
    """Ants act in id order, so of two that want one cell the older gets it."""
    header, space, width = state.header[0], model.space[0], model.space[0].terrain[0]
    _mark(model, state, scripts, True)
    for index in range(own.count[0]):
        actor = state.actors[own.members[index].actor]
        thing = state.things[actor.row]
        template, action = model.templates[thing.template], own.records[index].action
        x, y = cell_under(space, load(thing.position))
        direction = _facing(thing, ants.own_key(header, own.members[index]))
        direction = direction + (2 if action == _LEFT else 4 if action == _BACK else 6 if action == _RIGHT else 0) & 7
        laden, moves = ants.is_laden(actor), False
        situation, ahead, top = _situation(
            model, state, scripts, template.priority, x + EAST[direction], y + NORTH[direction]
        )
        if action == _GO:
            moves = situation == _NOTHING
        elif (
            action == _TAKE and situation == _MOVABLE and not (laden or _is_occupied(scripts, width, state.things[top]))
        ):
            actor.takes, actor.next_load, moves = top, ahead, True
        elif action == _DROP and laden and thing.load != NONE:
            for quarter in range(4):
                side = direction - 2 * quarter & 7
                if _situation(model, state, scripts, template.priority, x + EAST[side], y + NORTH[side])[0] == _NOTHING:
                    direction, moves = side, True
                    actor.drops, actor.next_load = True, NONE
                    break
        if moves:
            # A cell where a load is about to lie stays marked, so that nobody steps onto it.
            scripts.occupants[y * width + x] *= action == _DROP
            x, y = x + EAST[direction], y + NORTH[direction]
            scripts.occupants[y * width + x] = thing.template + 1
        ants.put(actor, thing, x + 0.5, y + 0.5)
        ants.face(actor, direction)
    _mark(model, state, scripts, False)
    for index in range(header.actors):
        x, y = cell_under(space, load(state.actors[index].next_position))
        scripts.occupants[y * width + x] = 0
    return 0


class ScriptMind(MindRuntime):
    SETTINGS = settings_dtype(whole="first_list")  # of its situations' rows of `lists`, and then its routines'
    FIELDS = (Field("action", "i1", stored=None),)
    USES_MAPS = False  # it looks into the stacks themselves, which it changes all the time
    DIAGONALS = pathfinding.NEVER

    @staticmethod
    def compile(settings: Script, context: MindContext) -> dict[str, Any]:
        spans, rows = context.tables.setdefault("lists", []), context.tables.setdefault("lines", [])
        first, routines = len(spans), list(settings.routines)
        for path, lines in settings.lists().items():
            spans.append((len(rows), len(rows) + len(lines)))
            for index, line in enumerate(lines):
                test = context.conditions.compile(line.when, context.view, f"mind.{'.'.join(path)}.{index}.when")
                ahead = NONE if line.ahead is None else context.templates.index(line.ahead)
                action = settings.action_of(line)
                rows.append((test, ahead, ACTIONS.index(action) if action else -1 - routines.index(line.do)))
        return {"first_list": first}

    @staticmethod
    def examples(given: Given, colony: Colony, ants: Ants) -> Examples:
        spans = np.zeros((1, 2), np.int64)
        scripts = Scripts(spans, np.zeros(0, _LINE), np.zeros(0, np.int32), spans)
        return dict.fromkeys((_decide, _step), (*given, colony, ants, scripts))

    def start(self) -> None:
        self._scripts = Scripts(
            lists=np.array(self.tables["lists"], np.int64),
            lines=np.array(self.tables["lines"], _LINE),
            occupants=np.zeros(self.compiled.model.space["terrain"][0].prod(), np.int32),
            calls=np.zeros((limits.ROUTINES + 1, 2), np.int64),
        )

    def perceiving(self) -> list[MindStage]:
        return [MindStage(_decide, lambda: self._scripts)]

    def acting(self) -> list[MindStage]:
        return [MindStage(_step, lambda: self._scripts)]


MIND = ScriptMind
