"""Taking the readings that formulas use: counts of things, and scents."""

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import load_actor_variables, value
from sgsandbox.engine.stages.neighbour_grid import actor_in_order
from sgsandbox.engine.stages.perception import look, perceive
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import kernel
from sgsandbox.kernels.quaternions import load_quaternion, to_world
from sgsandbox.kernels.vectors import load, plus
from sgsandbox.spatial.scent_fields import amount_at, cell_at, uphill


@kernel
def sense(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int) -> int:
    """Writes the readings of these actors. Returns 0, or the scratch size needed to run again."""
    header = state.header[0]
    scents = state.scents[header.step & 1]
    clear(scratch)
    for order_index in range(first, last):
        actor_index = actor_in_order(state, buffers, order_index, last)
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        readings = model.templates[thing.template].readings
        load_actor_variables(scratch.registers, state, buffers, actor_index, header.step + 1)
        for index in range(readings[1] - readings[0]):
            reading, result = model.readings[readings[0] + index], 0.0
            if reading.kind == m.COUNTED:
                percept = perceive(look(model, state, buffers, scratch, reading.source, actor), scratch)
                result = float(percept.near + percept.others)
            else:
                field, spot = model.scents[reading.source], load(thing.position)
                if reading.ahead != NONE:
                    antenna = (0.0, 0.0, value(model.code, scratch.registers, reading.ahead))
                    spot = plus(spot, to_world(load_quaternion(thing.orientation), antenna))
                cell = cell_at(field, wrapped(model.space[0], spot))
                if cell != NONE and reading.kind == m.AMOUNT:
                    result = amount_at(field, scents, cell)
                elif cell != NONE:
                    result = uphill(field, scents, cell)[reading.axis]
            buffers.readings[actor_index, index] = result
        if scratch.cache[0].wanted:
            break
    return int(scratch.cache[0].wanted)
