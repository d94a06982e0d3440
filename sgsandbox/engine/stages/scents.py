"""Laying scent, and letting it evaporate and diffuse."""

from sgsandbox.arithmetic import LARGEST, clamp
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import attend_actor, value
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import Plan, State
from sgsandbox.kernels.jit import Table, kernel
from sgsandbox.kernels.vectors import load
from sgsandbox.stigmergy.scents import cell_at, spread


@kernel
def waft(model: Model, state: State, plan: Plan, slate: Table) -> None:
    """Writes the next step's scents beside the present ones, so they come true when `commit` counts the step."""
    header = state.header[0]
    present, coming, laid = state.scents[header.step & 1], state.scents[1 - (header.step & 1)], state.scents[2]
    for cell in range(len(laid)):
        laid[cell] = present[cell]
    for actor_index in range(header.actors):
        thing = state.things[state.actors[actor_index].row]
        rules = model.templates[thing.template].rules
        for place in range(rules[1] - rules[0]):
            if plan.verdicts[actor_index, place] < 0:
                continue
            deposits = model.outcomes[plan.verdicts[actor_index, place]].deposits
            for index in range(deposits[0], deposits[1]):
                deposit = model.changes[index]
                cell = cell_at(model.scents[deposit.counter], wrapped(model.space[0], load(thing.position)))
                if cell != NONE:
                    attend_actor(slate, state, plan, actor_index, header.step + 1)
                    laid[cell] = clamp(laid[cell] + value(model.code, slate, deposit.amount), 0.0, LARGEST)
    for index in range(len(model.scents)):
        spread(model.scents[index], laid, coming)
