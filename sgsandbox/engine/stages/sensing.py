"""Taking the readings that formulas use: counts of things, and scents."""

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import attend_actor, value
from sgsandbox.engine.stages.perception import look, perceive
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.stages.survey import actor_in_turn
from sgsandbox.engine.state import Desk, Plan, State
from sgsandbox.kernels.frames import load_frame, to_world
from sgsandbox.kernels.jit import kernel
from sgsandbox.kernels.vectors import load, plus
from sgsandbox.stigmergy.scents import amount_at, cell_at, uphill


@kernel
def sense(model: Model, state: State, plan: Plan, desk: Desk, first: int, last: int) -> int:
    """Writes the readings of these actors. Returns 0, or the room that the desk lacks."""
    header = state.header[0]
    scents = state.scents[header.step & 1]
    clear(desk)
    for turn in range(first, last):
        actor_index = actor_in_turn(state, plan, turn, last)
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        readings = model.templates[thing.template].readings
        attend_actor(desk.slate, state, plan, actor_index, header.step + 1)
        for place in range(readings[1] - readings[0]):
            reading, result = model.readings[readings[0] + place], 0.0
            if reading.kind == m.COUNTED:
                percept = perceive(look(model, state, plan, desk, reading.source, actor), desk)
                result = float(percept.near + percept.others)
            else:
                field, spot = model.scents[reading.source], load(thing.position)
                if reading.ahead != NONE:
                    antenna = (0.0, 0.0, value(model.code, desk.slate, reading.ahead))
                    spot = plus(spot, to_world(load_frame(thing.orientation), antenna))
                cell = cell_at(field, wrapped(model.space[0], spot))
                if cell != NONE and reading.kind == m.AMOUNT:
                    result = amount_at(field, scents, cell)
                elif cell != NONE:
                    result = uphill(field, scents, cell)[reading.axis]
            plan.readings[actor_index, place] = result
        if desk.memo[0].wanted:
            break
    return int(desk.memo[0].wanted)
