"""Panait and Luke's foraging: each ant climbs one scent and tops up the other."""

from typing import Any

import numpy as np

from sgsandbox.arithmetic import power
from sgsandbox.engine.fields import Field
from sgsandbox.engine.minds.ants import deliver, face, fresh_key, is_laden, lane, own_key, pick_up, put, take_food
from sgsandbox.engine.minds.base import (
    Ants,
    Colony,
    Examples,
    MindContext,
    MindRuntime,
    MindStage,
    settings_dtype,
)
from sgsandbox.engine.minds.terrain import FOOD_CELL, NEST_CELL
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.calling import Given
from sgsandbox.engine.stages.stacks import cell_under
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.grammar.schema.minds import Trails
from sgsandbox.kernels.jit import Record, Table, as_int64, inlined, kernel
from sgsandbox.kernels.lanes import Lanes, filled, largest_lane, load_lanes, mask_of, select, widened
from sgsandbox.kernels.random_numbers import uniform
from sgsandbox.kernels.vectors import load
from sgsandbox.spatial.scent_fields import EAST, NORTH

_TIE, _STRAY, _OFFSET = range(3)
_SCATTER = 0.9
_OPEN = 255  # the exits of most cells, which get code of their own with no tests in it
_DIAGONALS = np.array([[0.0, 1.0] * 4])
# For each set of directions, as bits: its members and then NONE, and how many it has.
_DIRECTIONS = np.array(
    [([direction for direction in range(8) if bits >> direction & 1] + [NONE] * 8)[:8] for bits in range(256)], np.int8
)
_COUNTS = (_DIRECTIONS != NONE).sum(axis=1)


@inlined
def _layer(mind: Record, to_food: bool) -> int:
    return int(mind.to_home + to_food * (mind.to_food - mind.to_home))


@inlined
def _beside(scents: Table, at: int, width: int, exits: int, direction: int) -> Any:
    """The neighbour's scent, or -1 if that direction is blocked."""
    return scents[at + NORTH[direction] * width + EAST[direction]] if exits >> direction & 1 else np.float32(-1.0)


@inlined
def _all_beside(scents: Table, at: int, width: int, exits: int) -> Lanes:
    spot = scents, at, width, exits
    return widened(
        (
            _beside(*spot, 0),
            _beside(*spot, 1),
            _beside(*spot, 2),
            _beside(*spot, 3),
            _beside(*spot, 4),
            _beside(*spot, 5),
            _beside(*spot, 6),
            _beside(*spot, 7),
        )
    )


@inlined
def _around(scents: Table, at: int, width: int, exits: int) -> Lanes:
    return _all_beside(scents, at, width, _OPEN) if exits == _OPEN else _all_beside(scents, at, width, exits)


@inlined
def _topped_up(mind: Record, scents: Table, at: int, width: int, exits: int) -> float:
    factors = select(load_lanes(_DIAGONALS, 0, 0), filled(mind.diagonal_cut_down), filled(mind.cut_down))
    return max(scents[at] * mind.cut_down, largest_lane(_around(scents, at, width, exits) * factors))


@inlined
def _choose(mind: Record, ant: Record, around: Lanes, exits: int) -> int:
    most = largest_lane(around)
    equals = mask_of(around == filled(most)) & exits
    direction = int(_DIRECTIONS[equals, int(ant.tie * _COUNTS[equals])])
    # With no branch, since none could be predicted.
    is_lost = (most == 0.0) & (ant.direction != NONE)
    wander = as_int64(ant.direction) if is_lost else ant.offset  # the ninth offset is no move, and no bit of `exits`
    momentum, laden_stray, stray = mind.momentum, mind.laden_stray, mind.stray
    wander = wander if ant.stray < (momentum if is_lost else laden_stray if ant.laden else stray) else 8
    return wander if exits >> wander & 1 else direction


@inlined
def _draw(header: Record, ants: Ants) -> None:
    """In a loop of its own, where no mispredicted branch keeps the CPU from hashing for several ants at once."""
    for index in range(ants.count[0]):
        ant = ants.records[index]
        fresh = fresh_key(header, ant.key)
        ant.tie, ant.stray, ant.offset = uniform(fresh, _TIE), uniform(fresh, _STRAY), int(uniform(fresh, _OFFSET) * 9)


@kernel
def _step(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, colony: Colony, ants: Ants) -> int:
    header, space, registers = state.header[0], model.space[0], scratch.registers
    scents, width, count = state.scents[header.step & 1], space.terrain[0], ants.count[0]

    # All deposit from the old scents before any is changed, so the order of the ants does not matter.
    for index in range(count):
        ant, actor = ants.records[index], state.actors[ants.members[index].actor]
        thing = state.things[actor.row]
        mind = ants.settings[thing.template]
        if not ant.key:
            ant.key = own_key(header, ants.members[index])
            ant.across, ant.up = lane(ant.key, _SCATTER)
        ant.x, ant.y = x, y = cell_under(space, load(thing.position))
        cell, laden = y * width + x, is_laden(actor)
        ant.template, ant.laden, ant.exits = thing.template, laden, colony.exits[cell]
        ant.deposit_at, ant.smell_at = _layer(mind, laden) + cell, _layer(mind, not laden) + cell
        rewarded = (ant.rewarded != 0) | (ant.direction == NONE) & (colony.ground[cell] == NEST_CELL)
        ant.deposit = _topped_up(mind, scents, ant.deposit_at, width, as_int64(ant.exits)) + rewarded * mind.reward
    for index in range(count):
        ant = ants.records[index]
        scents[ant.deposit_at] = max(scents[ant.deposit_at], ant.deposit)

    _draw(header, ants)
    for index in range(count):
        ant = ants.records[index]
        exits = as_int64(ant.exits)
        ant.choice = _choose(ants.settings[ant.template], ant, _around(scents, ant.smell_at, width, exits), exits)

    for index in range(count):
        ant, member = ants.records[index], ants.members[index]
        actor = state.actors[member.actor]
        thing, x, y, direction = state.things[actor.row], ant.x, ant.y, ant.choice
        if direction != NONE:
            x, y, ant.direction = x + EAST[direction], y + NORTH[direction], direction
        put(actor, thing, x + ant.across, y + ant.up)
        if direction != NONE:
            face(actor, direction)
        cell, ant.rewarded = y * width + x, False
        if colony.ground[cell] == NEST_CELL and ant.laden:
            ant.rewarded = deliver(model, state, buffers, colony, member, cell)
        elif colony.ground[cell] == FOOD_CELL and not ant.laden:
            ant.rewarded = pick_up(state, colony, member, take_food(model, state, buffers, colony, registers, cell))
    return 0


class TrailsMind(MindRuntime):
    SETTINGS = settings_dtype(
        whole="to_home to_food", real="reward cut_down diagonal_cut_down momentum stray laden_stray"
    )
    FIELDS = (
        # Within a step: its cell, two indices into the array of scents, two directions, its deposit and its draws.
        *(Field(name, "i8", stored=None) for name in ("x", "y", "deposit_at", "smell_at", "offset", "choice")),
        *(Field(name, "f8", stored=None) for name in ("deposit", "tie", "stray")),
        *(Field(name, "f8", stored=None) for name in ("key", "across", "up")),  # drawn once, if the key is 0
        Field("template", "i2", stored=None),
        *(Field(name, "u1", stored=None) for name in ("laden", "exits")),
        Field("direction", "i1", default=NONE, range=(NONE, 7), stored="way"),  # of its last move
        Field("rewarded", "u1"),
    )

    @staticmethod
    def compile(settings: Trails, context: MindContext) -> dict[str, Any]:
        diagonal = settings.diagonal_cut_down
        return vars(settings) | {
            "to_home": context.scents[settings.to_home],
            "to_food": context.scents[settings.to_food],
            "diagonal_cut_down": power(settings.cut_down, 1.4142135623730951) if diagonal is None else diagonal,
            "laden_stray": settings.stray if settings.laden_stray is None else settings.laden_stray,
        }

    @staticmethod
    def examples(given: Given, colony: Colony, ants: Ants) -> Examples:
        return {_step: (*given, colony, ants)}

    def acting(self) -> list[MindStage]:
        return [MindStage(_step)]


MIND = TrailsMind
