"""Evaluating a query's formulas for a pack of neighbours at once, so that each instruction is one vector loop."""

import numpy as np

from sgsandbox import arithmetic as op
from sgsandbox.engine import model as m
from sgsandbox.engine.model import Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.state import NEIGHBOUR_ROW, PACK, State, ThreadScratch
from sgsandbox.grammar.formula import OTHER_FIELDS
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.random_numbers import derive, uniform, value_noise

# The argument of an OTHER instruction. Counters come after these.
_POSITION, _VELOCITY, _AGE, _GENERATION, _SCALE, _ID = (
    OTHER_FIELDS.index(f"({name})") for name in ("position.x", "velocity.x", "age", "generation", "scale", "id")
)
_FIRST_COUNTER = len(OTHER_FIELDS)
_VECTOR_LOOP = 16  # values in one round of a vectorised loop; a shorter rest would be done one by one

# With a constant operator, only its own branch is left of these.
_operate, _operate_on_three = inlined(op.operate), inlined(op.operate_on_three)


@helper
def _read_others(state: State, scratch: ThreadScratch, field: int, chosen: Table, result: Table) -> None:
    header, rows = state.header[0], scratch.neighbours[NEIGHBOUR_ROW]
    if field < _POSITION:
        for lane in range(len(chosen)):
            result[lane] = scratch.neighbours[field, np.uint64(chosen[lane])]
    elif field >= _FIRST_COUNTER:
        for lane in range(len(chosen)):
            result[lane] = state.counters[int(rows[chosen[lane]]), field - _FIRST_COUNTER]
    elif _VELOCITY <= field < _AGE:
        for lane in range(len(chosen)):
            row = int(rows[chosen[lane]])
            actor = state.actors[min(state.actor_of_row[row], header.actors - 1)]
            result[lane] = actor.velocity[field - _VELOCITY] if actor.row == row else 0.0
    else:
        for lane in range(len(chosen)):
            thing = state.things[int(rows[chosen[lane]])]
            if field < _VELOCITY:
                result[lane] = thing.position[field - _POSITION]
            elif field == _AGE:
                result[lane] = header.step + 1 - thing.born
            else:
                result[lane] = (
                    thing.generation if field == _GENERATION else thing.scale if field == _SCALE else thing.id
                )


@inlined
def _for_each(operator: int, result: Table, left: Table, right: Table) -> None:
    for lane in range(len(result)):
        result[lane] = _operate(operator, left[lane], right[lane])


@helper
def _run_cheap(operator: int, result: Table, left: Table, right: Table) -> bool:
    """Whether it is one of the operators that vectorise. Each branch becomes a loop of its own."""
    if operator == op.MULTIPLY:
        _for_each(op.MULTIPLY, result, left, right)
    elif operator == op.ADD:
        _for_each(op.ADD, result, left, right)
    elif operator == op.SUBTRACT:
        _for_each(op.SUBTRACT, result, left, right)
    elif operator == op.DIVIDE:
        _for_each(op.DIVIDE, result, left, right)
    elif operator == op.MIN:
        _for_each(op.MIN, result, left, right)
    elif operator == op.MAX:
        _for_each(op.MAX, result, left, right)
    elif operator == op.LESS:
        _for_each(op.LESS, result, left, right)
    elif operator == op.AT_MOST:
        _for_each(op.AT_MOST, result, left, right)
    elif operator == op.EQUAL:
        _for_each(op.EQUAL, result, left, right)
    elif operator == op.NEGATE:
        _for_each(op.NEGATE, result, left, right)
    elif operator == op.ABS:
        _for_each(op.ABS, result, left, right)
    else:
        return False
    return True


@inlined
def _run(state: State, scratch: ThreadScratch, instruction: Record, chosen: Table, result: Table) -> None:
    operator, operands, values = instruction.operator, instruction.operands, scratch.pair_values
    first, second, third = values[operands[0]], values[operands[1]], values[operands[2]]
    if operator == op.SELECT:
        for lane in range(len(result)):
            result[lane] = _operate_on_three(op.SELECT, first[lane], second[lane], third[lane])
    elif operator == op.LENGTH:
        for lane in range(len(result)):
            result[lane] = _operate_on_three(op.LENGTH, first[lane], second[lane], third[lane])
    elif operator == op.NOISE:
        for lane in range(len(chosen)):
            result[lane] = value_noise(scratch.registers[m.SEED_KEY], (first[lane], second[lane], third[lane]))
    elif operator == op.RANDOM:
        for lane in range(len(chosen)):
            other = state.things[int(scratch.neighbours[NEIGHBOUR_ROW, chosen[lane]])]
            draw = uniform(derive(scratch.registers[m.FRESH_KEY], other.id), instruction.argument)
            result[lane] = first[lane] + (second[lane] - first[lane]) * draw
    elif not _run_cheap(operator, result, first, second):
        for lane in range(len(chosen)):
            result[lane] = op.operate(operator, first[lane], second[lane])


@helper
def evaluate_pack(model: Model, state: State, scratch: ThreadScratch, program: Table, done: int, count: int) -> int:
    """Fills `pair_values` for the next of `count` chosen neighbours, and returns for how many."""
    chosen = scratch.chosen[done : min(done + PACK, count)]
    width = (len(chosen) + _VECTOR_LOOP - 1) & -_VECTOR_LOOP
    for column in range(program[1] - program[0]):
        instruction, result = model.pair_code[program[0] + column], scratch.pair_values[column, :width]
        if instruction.operator == op.OTHER:
            _read_others(state, scratch, instruction.argument, chosen, result)
        elif instruction.operator != m.UNIFORM:
            _run(state, scratch, instruction, chosen, result)
        elif done == 0:  # no later pack is wider than the first
            number = value(model.code, scratch.registers, instruction.argument)
            for lane in range(width):
                result[lane] = number
    return len(chosen)


@helper
def keep_where(model: Model, state: State, scratch: ThreadScratch, program: Table, count: int) -> int:
    """Leaves those of the chosen for which the program's last value is not 0, and returns how many they are."""
    kept = done = 0
    while done < count:
        packed = evaluate_pack(model, state, scratch, program, done, count)
        for lane in range(packed):
            scratch.chosen[kept] = scratch.chosen[done + lane]
            kept += scratch.pair_values[program[1] - program[0] - 1, lane] != 0.0
        done += packed
    return kept
