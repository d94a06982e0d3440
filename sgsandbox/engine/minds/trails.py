"""Panait and Luke's foraging: each ant climbs one scent and tops up the other."""

from typing import Any

import numpy as np

from sgsandbox.arithmetic import power
from sgsandbox.engine.fields import Field
from sgsandbox.engine.minds.ants import deliver, face, fresh_key, is_laden, lane, own_key, pick_up, put, take_food
from sgsandbox.engine.minds.base import Ants, Colony, Examples, Given, MindContext, MindRuntime, settings_dtype
from sgsandbox.engine.minds.terrain import FOOD_CELL, NEST_CELL
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.stacks import cell_under
from sgsandbox.engine.state import State, StepBuffers
from sgsandbox.grammar.schema.minds import Trails
from sgsandbox.kernels.jit import Record, Table, as_int64, inlined, kernel
from sgsandbox.kernels.random_numbers import uniform
from sgsandbox.kernels.vectors import load
from sgsandbox.spatial.scent_fields import EAST, NORTH

_TIE, _STRAY, _OFFSET = range(3)
_SCATTER = 0.9
_OPEN = 255  # the exits of most cells, which get code of their own with no tests in it
# For each set of directions, as bits: its members and then NONE, and how many it has.
_DIRECTIONS = np.array(
    [([direction for direction in range(8) if bits >> direction & 1] + [NONE] * 8)[:8] for bits in range(256)], np.int8
)
_COUNTS = (_DIRECTIONS != NONE).sum(axis=1)


@inlined
def _layer(mind: Record, to_food: bool) -> int:
    return int(mind.to_home + to_food * (mind.to_food - mind.to_home))


@inlined
def _beside(scents: Table, at: int, width: int, exits: int, direction: int) -> float:
    """The neighbour's scent, or -1 if that direction is blocked."""
    return float(scents[at + NORTH[direction] * width + EAST[direction]]) if exits >> direction & 1 else -1.0


@inlined
def _topped_up(mind: Record, scents: Table, at: int, width: int, exits: int) -> float:
    straight, diagonal = scents[at] * 1.0, 0.0
    for direction in range(0, 8, 2):
        straight = max(straight, _beside(scents, at, width, exits, direction))
        diagonal = max(diagonal, _beside(scents, at, width, exits, direction + 1))
    return float(max(straight * mind.cut_down, diagonal * mind.diagonal_cut_down))


@inlined
def _strongest(scents: Table, at: int, width: int, exits: int) -> tuple[int, float]:
    """The directions, as bits, of the free neighbours with the most scent, and that amount."""
    most, equals = -1.0, 0
    for direction in range(8):
        most = max(most, _beside(scents, at, width, exits, direction))
    for direction in range(8):
        equals |= (_beside(scents, at, width, exits, direction) == most) << direction
    return equals & exits, most


@inlined
def _choose(mind: Record, ant: Record, laden: bool, scents: Table, cell: int, width: int, exits: int) -> int:
    at = _layer(mind, not laden) + cell
    equals, most = _strongest(scents, at, width, _OPEN) if exits == _OPEN else _strongest(scents, at, width, exits)
    direction = int(_DIRECTIONS[equals, int(ant.tie * _COUNTS[equals])])
    # With no branch, since none could be predicted.
    is_lost = (most == 0.0) & (ant.direction != NONE)
    momentum, laden_stray, stray = mind.momentum, mind.laden_stray, mind.stray
    wander = as_int64(ant.direction) if is_lost else ant.offset  # the ninth offset is no move, and no bit of `exits`
    wander = wander if ant.stray < (momentum if is_lost else laden_stray if laden else stray) else 8
    return wander if exits >> wander & 1 else direction


@inlined
def _draw(header: Record, ants: Ants) -> None:
    """In a loop of its own, where no mispredicted branch keeps the CPU from hashing for several ants at once."""
    for index in range(len(ants.members)):
        ant, key = ants.records[index], own_key(header, ants.members[index])
        fresh = fresh_key(header, key)
        ant.tie, ant.stray, ant.offset = uniform(fresh, _TIE), uniform(fresh, _STRAY), int(uniform(fresh, _OFFSET) * 9)
        ant.across, ant.up = lane(key, _SCATTER)


@kernel
def _step(model: Model, state: State, buffers: StepBuffers, colony: Colony, ants: Ants, registers: Table) -> None:
    header, space = state.header[0], model.space[0]
    scents, width = state.scents[header.step & 1], space.terrain[0]

    # All deposit from the old scents before any is changed, so the order of the ants does not matter.
    for index in range(len(ants.members)):
        ant, actor = ants.records[index], state.actors[ants.members[index].actor]
        thing = state.things[actor.row]
        mind = ants.settings[thing.template]
        ant.x, ant.y = x, y = cell_under(space, load(thing.position))
        cell = y * width + x
        ant.deposit_at = _layer(mind, is_laden(actor)) + cell
        rewarded = ant.rewarded or (ant.direction == NONE and colony.ground[cell] == NEST_CELL)
        at, exits = ant.deposit_at, as_int64(colony.exits[cell])
        most = (
            _topped_up(mind, scents, at, width, _OPEN) if exits == _OPEN else _topped_up(mind, scents, at, width, exits)
        )
        ant.deposit = most + rewarded * mind.reward
    for index in range(len(ants.members)):
        ant = ants.records[index]
        scents[ant.deposit_at] = max(scents[ant.deposit_at], ant.deposit)

    _draw(header, ants)
    for index in range(len(ants.members)):
        ant, actor = ants.records[index], state.actors[ants.members[index].actor]
        cell, mind = ant.y * width + ant.x, ants.settings[state.things[actor.row].template]
        ant.choice = _choose(mind, ant, is_laden(actor), scents, cell, width, as_int64(colony.exits[cell]))

    for index in range(len(ants.members)):
        ant, member = ants.records[index], ants.members[index]
        actor = state.actors[member.actor]
        thing, laden, x, y, direction = state.things[actor.row], is_laden(actor), ant.x, ant.y, ant.choice
        if direction != NONE:
            x, y, ant.direction = x + EAST[direction], y + NORTH[direction], direction
        put(actor, thing, x + ant.across, y + ant.up)
        if direction != NONE:
            face(actor, direction)
        cell, ant.rewarded = y * width + x, False
        if colony.ground[cell] == NEST_CELL and laden:
            ant.rewarded = deliver(model, state, buffers, colony, member, cell)
        elif colony.ground[cell] == FOOD_CELL and not laden:
            ant.rewarded = pick_up(state, colony, member, take_food(model, state, buffers, colony, registers, cell))


class TrailsMind(MindRuntime):
    SETTINGS = settings_dtype(
        whole="to_home to_food", real="reward cut_down diagonal_cut_down momentum stray laden_stray"
    )
    FIELDS = (
        Field("deposit_at", "i8", stored=None),  # within a step: the index in the array of scents, and the amount
        Field("deposit", "f8", stored=None),
        *(Field(name, "i8", stored=None) for name in ("x", "y", "offset", "choice")),  # its cell, and two directions
        *(Field(name, "f8", stored=None) for name in ("tie", "stray", "across", "up")),  # its draws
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
        return {_step: (*given[:3], colony, ants, np.zeros(1))}

    def step(self, model: Model, state: State, buffers: StepBuffers, colony: Colony) -> None:
        _step(model, state, buffers, colony, self.ants, self.registers)


MIND = TrailsMind
