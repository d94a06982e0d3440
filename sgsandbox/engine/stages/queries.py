"""Answering queries: choosing the neighbours, evaluating the values for each, and aggregating those."""

import numpy as np

from sgsandbox.arithmetic import LARGEST, clamp
from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.choosing import choose
from sgsandbox.engine.stages.pair_formulas import evaluate_pack
from sgsandbox.engine.state import PACK, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.lanes import (
    LANES,
    add_bits,
    filled,
    greater,
    largest_lane,
    leading,
    load_lanes,
    select,
    store_lanes,
    sum_of_bits,
)

_MANTISSA = 52  # bits
_SMALLEST = 2.0**-900  # keeps the grid of a sum clear of subnormal numbers


@inlined
def _bits_of(number: float) -> int:
    return int(np.float64(number).view(np.int64))


@inlined
def _number_of(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))


@inlined
def _exact_sum(terms: Table, row: int, count: int) -> float:
    """The same in any order: each term is rounded to a grid that suits the largest, and added as an integer."""
    whole = count - 1 & -LANES
    tail = select(leading(count - whole), load_lanes(terms, row, whole), filled(0.0))
    largest = greater(filled(_SMALLEST), abs(tail))
    for at in range(0, whole, LANES):
        largest = greater(largest, abs(load_lanes(terms, row, at)))
    exponent = (_bits_of(largest_lane(largest)) >> _MANTISSA) + (
        2 if count <= 2048 else 17
    )  # with room for the carries
    rounder_bits = exponent << _MANTISSA | 1 << _MANTISSA - 1
    rounder = filled(_number_of(rounder_bits))
    totals = add_bits(filled(0.0), tail + rounder)
    for at in range(0, whole, LANES):
        totals = add_bits(totals, load_lanes(terms, row, at) + rounder)
    total = sum_of_bits(totals) - rounder_bits * (whole + LANES)  # any overflow cancels here
    return float(total) * _number_of(exponent - _MANTISSA << _MANTISSA)


@inlined
def _aggregated(aggregate: int, terms: Table, row: int, count: int) -> float:
    if aggregate == m.HOW_MANY or count == 0:
        return float(count)
    if aggregate == m.SUM or aggregate == m.MEAN:
        total = _exact_sum(terms, row, count)
        return clamp(total / count if aggregate == m.MEAN else total, -LARGEST, LARGEST)
    extreme: float = terms[row, 0]
    for term in terms[row, :count]:
        extreme = min(extreme, term) if aggregate == m.LEAST else max(extreme, term)
    return extreme + 0.0  # or the order would decide between 0 and -0


@inlined
def forget_neighbours(scratch: ThreadScratch) -> None:
    scratch.query_cache[0].search = scratch.query_cache[0].filter = NONE


@helper
def answer(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, reading: Record, actor: Record
) -> None:
    """Writes the reading's outputs to their registers."""
    count, done = choose(model, state, buffers, scratch, reading.source, actor), 0
    first, last = reading.outputs[0], reading.outputs[1]
    is_one_pack = count <= PACK  # then the values are aggregated where they are
    while done < count:
        packed = evaluate_pack(model, state, scratch, reading.program, done, count)
        for index in range(first, first if is_one_pack else last):
            for at in range(0, packed, LANES):
                values = load_lanes(scratch.pair_values, model.outputs[index].column, at)
                store_lanes(scratch.terms, index - first, done + at, values)
        done += packed
    for index in range(first, last):
        output = model.outputs[index]
        terms, row = (scratch.pair_values, output.column) if is_one_pack else (scratch.terms, index - first)
        scratch.registers[output.target] = _aggregated(output.aggregate, terms, row, count)
