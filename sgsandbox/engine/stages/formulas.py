"""Evaluating formulas for one thing."""

from sgsandbox.arithmetic import NOISE, RANDOM, SELECT, operate, operate_on_three
from sgsandbox.engine import model as m
from sgsandbox.engine.state import State, StepBuffers
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined
from sgsandbox.kernels.quaternions import Quaternion
from sgsandbox.kernels.random_numbers import derive, key_of_seed, uniform, value_noise
from sgsandbox.kernels.vectors import Vec, dot, length, load, unit

_operate = inlined(operate)


@inlined
def load_motion(registers: Table, velocity: Vec, rotation: Quaternion) -> None:
    for axis in range(3):
        registers[m.VELOCITY + axis] = velocity[axis]
    for part in range(4):
        registers[m.ORIENTATION + part] = rotation[part]


@inlined
def fresh_key_of(seed_key: float, identity: int, step: int) -> float:
    """What `load_variables` puts in the register FRESH_KEY."""
    return derive(derive(seed_key, identity), -1 - step)


@helper
def load_variables(registers: Table, header: Record, thing: Record, counters: Table, step: int, velocity: Vec) -> None:
    """Loads the thing's variables at this step into the formula registers."""
    registers[m.AGE] = step - thing.born
    registers[m.GENERATION] = thing.generation
    registers[m.STEP] = step
    registers[m.BORN] = thing.born
    registers[m.PARENT_AGE] = thing.parent_age
    registers[m.X], registers[m.Y], registers[m.HEIGHT] = thing.position[0], thing.position[1], thing.position[2]
    registers[m.SCALE] = thing.scale
    registers[m.SPEED], registers[m.ID] = length(velocity), thing.id
    load_motion(
        registers, velocity, (thing.orientation[0], thing.orientation[1], thing.orientation[2], thing.orientation[3])
    )
    registers[m.LOAD], registers[m.LADEN] = thing.load, thing.load != m.NONE
    registers[m.INDEX] = 0.0
    registers[m.COUNT] = 1.0
    registers[m.SEED_KEY] = key_of_seed(header.seed)
    registers[m.OWN_KEY] = derive(registers[m.SEED_KEY], thing.id)
    registers[m.FRESH_KEY] = derive(registers[m.OWN_KEY], -1 - step)
    for index in range(len(counters)):
        registers[m.FIRST_COUNTER + index] = counters[index]


@inlined
def load_actor_variables(registers: Table, state: State, buffers: StepBuffers, actor_index: int, step: int) -> None:
    """The same for an actor within a step, with what it has sensed."""
    actor = state.actors[actor_index]
    velocity = load(actor.velocity)
    load_variables(registers, state.header[0], state.things[actor.row], state.counters[actor.row], step, velocity)
    for index in range(buffers.readings.shape[1]):
        registers[m.FIRST_READING + index] = buffers.readings[actor_index, index]


@helper
def _run(code: Table, registers: Table, start: int) -> float:
    """Each result mostly goes straight into the next instruction. A branch passes it on sooner than memory does."""
    result, target = 0.0, m.NONE
    while True:
        instruction = code[start]
        operator, operands = instruction.operator, instruction.operands
        registers[m.IMMEDIATE] = instruction.number
        first: float = result if operands[0] == target else registers[operands[0]]
        second = registers[operands[1]]
        if operator < SELECT:
            first = _operate(operator, first, second)
        elif operator == m.END:
            return first
        elif operator == RANDOM:
            first += (second - first) * uniform(registers[operands[2]], int(instruction.number))
        elif operator == NOISE:
            first = value_noise(registers[m.SEED_KEY], (first, second, registers[operands[2]]))
        elif operator != m.COPY:
            first = operate_on_three(operator, first, second, registers[operands[2]])
        result, target = first, as_int64(instruction.target)
        registers[target] = result
        start += 1


@helper
def value(code: Table, registers: Table, start: int) -> float:
    first = code[start]
    return first.number if first.operator == m.CONSTANT else _run(code, registers, start)


@helper
def vector(code: Table, registers: Table, starts: Table) -> Vec:
    """In this order and with nothing between, since y and z may use values that x has kept."""
    return value(code, registers, starts[0]), value(code, registers, starts[1]), value(code, registers, starts[2])


@inlined
def unit_vector(code: Table, registers: Table, starts: Table) -> Vec:
    """Of unit length. Most are so already, which saves a root."""
    given = value(code, registers, starts[0]), value(code, registers, starts[1]), value(code, registers, starts[2])
    return given if dot(given, given) == 1.0 else unit(given)
