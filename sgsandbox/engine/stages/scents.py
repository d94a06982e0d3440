"""Laying scent, and letting it evaporate and diffuse."""

from sgsandbox.arithmetic import LARGEST, clamp
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import load_actor_variables, value
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import kernel
from sgsandbox.kernels.quaternions import load_quaternion, to_world
from sgsandbox.kernels.vectors import UP, load
from sgsandbox.spatial.scent_fields import cell_at, edge_behind, spread


@kernel
def update_scents(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch) -> int:
    """Writes the next step's scents beside the present ones, so they come true when `commit` counts the step."""
    header, registers = state.header[0], scratch.registers
    present, coming, laid = state.scents[header.step & 1], state.scents[1 - (header.step & 1)], state.scents[2]
    is_copied, left = False, header.ruled
    for actor_index in range(header.actors):
        if not left:
            break
        thing = state.things[state.actors[actor_index].row]
        rules = model.templates[thing.template].rules
        left -= rules[0] < rules[1]
        for rule_number in range(rules[1] - rules[0]):
            if buffers.verdicts[actor_index, rule_number] < 0:
                continue
            deposits = model.outcomes[buffers.verdicts[actor_index, rule_number]].deposits
            for index in range(deposits[0], deposits[1]):
                deposit = model.changes[index]
                field = model.scents[deposit.counter]
                cell = cell_at(field, wrapped(model.space[0], load(thing.position)))
                if cell != NONE:
                    for each in range(0 if is_copied else len(laid)):
                        laid[each] = present[each]
                    is_copied, cell = True, edge_behind(field, cell, to_world(load_quaternion(thing.orientation), UP))
                    load_actor_variables(registers, state, buffers, actor_index, header.step + 1)
                    laid[cell] = clamp(laid[cell] + value(model.code, registers, deposit.amount), 0.0, LARGEST)
    for index in range(len(model.scents)):
        spread(model.scents[index], laid if is_copied else present, coming)
    return 0
