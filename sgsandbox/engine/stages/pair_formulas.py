"""Evaluating a query's formulas for a pack of neighbours at once, so that each instruction is one vector loop."""

import numpy as np

from sgsandbox import arithmetic as op
from sgsandbox.engine import model as m
from sgsandbox.engine.model import Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.links import find_link
from sgsandbox.engine.state import NEIGHBOUR_ROW, PACK, State, ThreadScratch
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import OTHER_FIELDS
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    Lanes,
    filled,
    gather_lanes,
    greater,
    lesser,
    load_lanes,
    root,
    select,
    store_lanes,
)
from sgsandbox.kernels.random_numbers import derive, uniform, value_noise

# The argument of an OTHER instruction. Kinds of link and counters come after these.
_POSITION, _VELOCITY, _AGE, _GENERATION, _SCALE, _ID = (
    OTHER_FIELDS.index(f"({name})") for name in ("position.x", "velocity.x", "age", "generation", "scale", "id")
)
_FIRST_LINK = len(OTHER_FIELDS)
_FIRST_COUNTER = _FIRST_LINK + limits.LINK_KINDS
_ARITHMETIC = (op.MULTIPLY, op.ADD, op.SUBTRACT, op.DIVIDE, op.LENGTH, op.NEGATE, op.ABS)
_IN_LANES = sum(1 << each for each in (*_ARITHMETIC, op.MIN, op.MAX, op.LESS, op.AT_MOST, op.EQUAL, op.SELECT))


@helper
def _read_others(state: State, scratch: ThreadScratch, field: int, column: int, done: int, count: int) -> None:
    header, rows, result = state.header[0], scratch.neighbours[NEIGHBOUR_ROW], scratch.pair_values[column]
    chosen = scratch.chosen[done : done + count]
    if field >= _FIRST_COUNTER:
        for lane in range(len(chosen)):
            result[lane] = state.counters[np.uint32(rows[chosen[lane]]), field - _FIRST_COUNTER]
    elif field >= _FIRST_LINK:
        for lane in range(len(chosen)):
            link = find_link(state, field - _FIRST_LINK, scratch.query_cache[0].observer, int(rows[chosen[lane]]))
            result[lane] = link != m.NONE
    elif _VELOCITY <= field < _AGE:
        for lane in range(len(chosen)):
            result[lane] = state.motions[np.uint32(rows[chosen[lane]]), field - _VELOCITY]
    else:
        for lane in range(len(chosen)):
            thing = state.things[np.uint32(rows[chosen[lane]])]
            if field < _VELOCITY:
                result[lane] = thing.position[field - _POSITION]
            elif field == _AGE:
                result[lane] = header.step + 1 - thing.born
            else:
                result[lane] = (
                    thing.generation if field == _GENERATION else thing.scale if field == _SCALE else thing.id
                )


@inlined
def _operate_on_lanes(operator: int, first: Lanes, second: Lanes, third: Lanes) -> Lanes:
    """With the bits of `arithmetic.operate`, for the operators in _IN_LANES."""
    if operator == op.MULTIPLY:
        result = first * second
    elif operator == op.ADD:
        result = first + second
    elif operator == op.SUBTRACT:
        result = first - second
    elif operator == op.DIVIDE:
        result = select(second, first / second, filled(0.0))
    elif operator == op.LENGTH:
        result = root(first * first + second * second + third * third)
    elif operator == op.MIN:
        result = lesser(first, second)
    elif operator == op.MAX:
        result = greater(first, second)
    elif operator == op.LESS:
        result = first < second
    elif operator == op.AT_MOST:
        result = first <= second
    elif operator == op.EQUAL:
        result = first == second
    elif operator == op.NEGATE:
        result = -first
    elif operator == op.ABS:
        result = abs(first)
    else:
        return select(first, second, third)
    return lesser(greater(result, filled(-op.LARGEST)), filled(op.LARGEST))


@inlined
def _run_in_lanes(values: Table, operator: int, operands: Table, column: int, count: int) -> None:
    first, second, third = operands[0], operands[1], operands[2]
    for at in range(0, count, LANES):
        left, right = load_lanes(values, first, at), load_lanes(values, second, at)
        store_lanes(values, column, at, _operate_on_lanes(operator, left, right, load_lanes(values, third, at)))


@helper
def _run_singly(state: State, scratch: ThreadScratch, instruction: Record, column: int, done: int, count: int) -> None:
    operator, operands, values = instruction.operator, instruction.operands, scratch.pair_values
    for lane in range(count):
        first, second, third = values[operands[0], lane], values[operands[1], lane], values[operands[2], lane]
        if operator == op.NOISE:
            values[column, lane] = value_noise(scratch.registers[m.SEED_KEY], (first, second, third))
        elif operator == op.RANDOM:
            other = state.things[int(scratch.neighbours[NEIGHBOUR_ROW, scratch.chosen[done + lane]])]
            draw = uniform(derive(scratch.registers[m.FRESH_KEY], other.id), instruction.argument)
            values[column, lane] = first + (second - first) * draw
        else:
            values[column, lane] = op.operate(operator, first, second)


@inlined
def fill_constants(model: Model, scratch: ThreadScratch) -> None:
    for index in range(len(model.pair_constants)):
        for at in range(0, PACK, LANES):
            store_lanes(scratch.pair_values, m.LONGEST_CODE + index, at, filled(model.pair_constants[index]))


@helper
def evaluate_pack(model: Model, state: State, scratch: ThreadScratch, program: Table, done: int, count: int) -> int:
    """Fills `pair_values` for the next of `count` chosen neighbours, and returns for how many."""
    values, packed, start = scratch.pair_values, min(PACK, count - done), program[0]
    for column in range(program[1] - start):
        instruction = model.pair_code[start + column]
        operator, argument = instruction.operator, instruction.argument
        operands = instruction.operands
        # The commonest get loops of their own, with no choice of operator inside.
        if operator == op.MULTIPLY:
            _run_in_lanes(values, op.MULTIPLY, operands, column, packed)
        elif operator == op.DIVIDE:
            _run_in_lanes(values, op.DIVIDE, operands, column, packed)
        elif operator == op.SUBTRACT:
            _run_in_lanes(values, op.SUBTRACT, operands, column, packed)
        elif operator == op.ADD:
            _run_in_lanes(values, op.ADD, operands, column, packed)
        elif operator == op.EQUAL:
            _run_in_lanes(values, op.EQUAL, operands, column, packed)
        elif _IN_LANES >> operator & 1:
            _run_in_lanes(values, operator, operands, column, packed)
        elif operator == m.UNIFORM:
            number = filled(value(model.code, scratch.registers, argument))
            for at in range(0, packed, LANES):
                store_lanes(values, column, at, number)
        elif operator != op.OTHER:
            _run_singly(state, scratch, instruction, column, done, packed)
        elif argument < _POSITION:
            for at in range(0, packed, LANES):
                store_lanes(values, column, at, gather_lanes(scratch.neighbours, argument, scratch.chosen, done + at))
        else:
            _read_others(state, scratch, argument, column, done, packed)
    return packed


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
