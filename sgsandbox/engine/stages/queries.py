"""Answering queries: choosing the neighbours, evaluating the values for each, and aggregating those."""

import numpy as np

from sgsandbox.arithmetic import LARGEST, clamp
from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.choosing import choose
from sgsandbox.engine.stages.pair_formulas import evaluate_pack
from sgsandbox.engine.stages.perception import bits_of
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined

_MANTISSA = 52  # bits
_MAGNITUDE = (1 << 63) - 1


@inlined
def _number_of(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))


@helper
def exact_sum(terms: Table) -> float:
    """The same in any order: each term is rounded to a grid that suits the largest, and added as an integer."""
    largest = np.int64(100 << _MANTISSA)  # keeps the grid clear of subnormal numbers
    for index in range(len(terms)):
        largest = max(largest, bits_of(terms[index]) & _MAGNITUDE)
    exponent = int(largest >> _MANTISSA) + (2 if len(terms) <= 2048 else 17)  # with room for the carries
    rounder_bits = exponent << _MANTISSA | 1 << _MANTISSA - 1
    rounder, total = _number_of(rounder_bits), np.int64(0)
    for index in range(len(terms)):
        total += bits_of(terms[index] + rounder) - rounder_bits
    return float(total) * _number_of(exponent - _MANTISSA << _MANTISSA)


@helper
def _aggregated(aggregate: int, terms: Table) -> float:
    if aggregate == m.HOW_MANY or len(terms) == 0:
        return float(len(terms))
    if aggregate == m.SUM or aggregate == m.MEAN:
        return clamp(exact_sum(terms) / (len(terms) if aggregate == m.MEAN else 1), -LARGEST, LARGEST)
    extreme: float = terms[0]
    for term in terms:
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
    outputs = model.outputs[reading.outputs[0] : reading.outputs[1]]
    while done < count and reading.program[0] < reading.program[1]:
        packed = evaluate_pack(model, state, scratch, reading.program, done, count)
        for index in range(len(outputs)):
            terms, values = scratch.terms[index, done:], scratch.pair_values[outputs[index].column]
            for lane in range(packed):
                terms[lane] = values[lane]
        done += packed
    for index in range(len(outputs)):
        scratch.registers[outputs[index].target] = _aggregated(outputs[index].aggregate, scratch.terms[index, :count])
