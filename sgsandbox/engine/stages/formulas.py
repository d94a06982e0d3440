"""Working out formulas for one thing."""

from sgsandbox.arithmetic import ADD, NUMBER, RANDOM, SELECT, VARIABLE, operate
from sgsandbox.engine import model as m
from sgsandbox.engine.state import Plan, State
from sgsandbox.kernels.draws import derive, key_of_seed, uniform
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.vectors import Vec, dot, length, load, unit


@helper
def attend(slate: Table, header: Record, thing: Record, counters: Table, step: int, speed: float) -> None:
    """Makes the slate speak of this thing at this step."""
    slate[m.AGE] = step - thing.born
    slate[m.GENERATION] = thing.generation
    slate[m.STEP] = step
    slate[m.BORN] = thing.born
    slate[m.PARENT_AGE] = thing.parent_age
    slate[m.X], slate[m.Y], slate[m.HEIGHT] = thing.position[0], thing.position[1], thing.position[2]
    slate[m.SCALE] = thing.scale
    slate[m.SPEED] = speed
    slate[m.LOAD], slate[m.LADEN] = thing.load, thing.load != m.NONE
    slate[m.INDEX] = 0.0
    slate[m.COUNT] = 1.0
    slate[m.OWN_KEY] = derive(key_of_seed(header.seed), thing.id)
    slate[m.FRESH_KEY] = derive(slate[m.OWN_KEY], -1 - step)
    for index in range(len(counters)):
        slate[m.FIRST_COUNTER + index] = counters[index]


@inlined
def attend_actor(slate: Table, state: State, plan: Plan, actor_index: int, step: int) -> None:
    """The same for an actor within a step, with what it has sensed."""
    actor = state.actors[actor_index]
    speed = length(load(actor.velocity))
    attend(slate, state.header[0], state.things[actor.row], state.counters[actor.row], step, speed)
    for index in range(plan.readings.shape[1]):
        slate[m.FIRST_READING + index] = plan.readings[actor_index, index]


@helper
def _run(code: Table, slate: Table, start: int) -> float:
    top = m.STACK - 1
    while code[start].operator != m.END:
        instruction = code[start]
        operator = instruction.operator
        start += 1
        if operator in (NUMBER, VARIABLE):
            top += 1
            slate[top] = instruction.number if operator == NUMBER else slate[instruction.slot]
        elif operator == RANDOM:
            top -= 1
            draw = uniform(slate[instruction.slot], int(instruction.number))
            slate[top] += (slate[top + 1] - slate[top]) * draw
        elif operator == SELECT:
            top -= 2
            slate[top] = slate[top + 1] if slate[top] != 0.0 else slate[top + 2]
        else:
            top -= operator >= ADD
            slate[top] = operate(operator, slate[top], slate[top + 1])
    result: float = slate[top]
    return result


@helper
def value(code: Table, slate: Table, start: int) -> float:
    first = code[start]
    return first.number if first.operator == m.CONSTANT else _run(code, slate, start)


@helper
def vector(code: Table, slate: Table, starts: Table) -> Vec:
    return value(code, slate, starts[0]), value(code, slate, starts[1]), value(code, slate, starts[2])


@inlined
def direction(code: Table, slate: Table, starts: Table) -> Vec:
    """Of unit length. Most are so already, which saves a root."""
    given = value(code, slate, starts[0]), value(code, slate, starts[1]), value(code, slate, starts[2])
    return given if dot(given, given) == 1.0 else unit(given)
