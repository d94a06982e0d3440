"""Eight doubles as one value in kernels. LLVM makes each operation into the vector instructions of the CPU at hand.

A loop that LLVM vectorises by itself spends longer on its checks and its tail than on a few dozen neighbours.
Lanes have + - * /, `abs`, and < <= == which give 1 or 0 as in a formula. Rows must have room for whole lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from sgsandbox.kernels.intrinsics import address_in
from sgsandbox.kernels.jit import Table

LANES = 8
Lanes = Any

_INDEX = ir.IntType(32)
_DOUBLES, _WORDS, _INDICES = (ir.VectorType(each, LANES) for each in (ir.DoubleType(), ir.IntType(64), _INDEX))
_ZEROS, _ONES = (ir.Constant(_DOUBLES, [number] * LANES) for number in (0.0, 1.0))


class _LanesType(types.Type):
    pass


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _DOUBLES)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType("Lanes")


def _define(function: Any, operands: int, emit: Callable[..., Any]) -> None:
    """Makes one of Python's operators stand for what `emit(builder, *lanes)` writes."""
    infer_global(function)(type("Template", (ConcreteTemplate,), {"cases": [_LANES(*[_LANES] * operands)]}))
    lower_builtin(function, *[_LanesType] * operands)(lambda context, builder, kinds, values: emit(builder, *values))


def _call(builder: Any, name: str, result: Any, argument: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [argument.type]), name)
    return builder.call(function, [argument])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.select(builder.fcmp_ordered(sign, left, right), _ONES, _ZEROS)


def _holds(builder: Any, test: Any) -> Any:
    return builder.fcmp_unordered("!=", test, _ZEROS)


def _spread(builder: Any, kind: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INDICES, None))


_define(operator.add, 2, ir.IRBuilder.fadd)
_define(operator.sub, 2, ir.IRBuilder.fsub)
_define(operator.mul, 2, ir.IRBuilder.fmul)
_define(operator.truediv, 2, ir.IRBuilder.fdiv)
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(operator.lt, 2, _comparison("<"))
_define(operator.le, 2, _comparison("<="))
_define(operator.eq, 2, _comparison("=="))
_define(abs, 1, lambda builder, lanes: _call(builder, f"llvm.fabs.v{LANES}f64", _DOUBLES, lanes))


def _root(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.sqrt.v{LANES}f64", _DOUBLES, values[0])

    return _LANES(_LANES), emit


def _select(typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(_holds(builder, values[0]), *values[1:])

    return _LANES(_LANES, _LANES, _LANES), emit


def _add_bits(typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.add(*(builder.bitcast(each, _WORDS) for each in values)), _DOUBLES)

    return _LANES(_LANES, _LANES), emit


def _reduction(name: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = builder.bitcast(values[0], _WORDS)
        return _call(builder, f"llvm.vector.reduce.{name}.v{LANES}i64", _WORDS.element, words)

    return intrinsic(lambda typing, lanes: (types.int64(_LANES), emit))


def _pointer(context: Any, builder: Any, table: Any, values: list[Any], kind: Any = _DOUBLES) -> Any:
    return builder.bitcast(address_in(context, builder, table, values[0], values[1:]), kind.as_pointer())


def _filled(typing: Any, number: Any) -> Any:
    return _LANES(types.float64), lambda context, builder, signature, values: _spread(builder, _DOUBLES, values[0])


def _leading(typing: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = ir.Constant(_WORDS, list(range(LANES)))
        return builder.select(builder.icmp_signed("<", numbers, _spread(builder, _WORDS, values[0])), _ONES, _ZEROS)

    return _LANES(types.int64), emit


def _load(typing: Any, table: Any, row: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, table, values), align=8)

    return _LANES(table, types.int64, types.int64), emit


def _store(typing: Any, table: Any, row: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _pointer(context, builder, table, values[:3]), align=8)

    return types.void(table, types.int64, types.int64, _LANES), emit


def _gather(typing: Any, table: Any, row: Any, indices: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, lanes = address_in(context, builder, indices, values[2], [values[3]]), _ZEROS
        for lane in map(_INDEX, range(LANES)):
            index = builder.zext(builder.load(builder.gep(first, [lane])), _WORDS.element)
            number = builder.load(address_in(context, builder, table, values[0], [values[1], index]))
            lanes = builder.insert_element(lanes, number, lane)
        return lanes

    return _LANES(table, types.int64, indices, types.int64), emit


def _append(typing: Any, indices: Any, count: Any, first: Any, test: Any) -> Any:
    """A table has the numbers of the set bits of each byte, so there is no branch to be mispredicted."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = (bytes(lane for lane in range(LANES) if mask >> lane & 1).ljust(LANES, b"\0") for mask in range(256))
        table = context.insert_const_bytes(builder.module, b"".join(rows), "set_bits")
        mask = builder.zext(builder.bitcast(_holds(builder, values[3]), ir.IntType(LANES)), _WORDS.element)
        packed = ir.VectorType(ir.IntType(8), LANES)
        lanes = builder.load(builder.gep(builder.bitcast(table, packed.as_pointer()), [mask]), align=1)
        found = builder.add(builder.zext(lanes, _INDICES), _spread(builder, _INDICES, builder.trunc(values[2], _INDEX)))
        builder.store(found, _pointer(context, builder, indices, values[:2], _INDICES), align=4)
        return builder.add(values[1], builder.ctpop(mask))

    return types.int64(indices, types.int64, types.int64, _LANES), emit


filled: Callable[[float], Lanes] = intrinsic(_filled)
# 1 in the first so many lanes, and 0 in the rest.
leading: Callable[[int], Lanes] = intrinsic(_leading)
# table[row, at:][:LANES]
load_lanes: Callable[[Table, int, int], Lanes] = intrinsic(_load)
store_lanes: Callable[[Table, int, int, Lanes], None] = intrinsic(_store)
# table[row, indices[at:][:LANES]], with indices of 32 bits.
gather_lanes: Callable[[Table, int, Table, int], Lanes] = intrinsic(_gather)
# After so many indices, appends `first` plus the number of each lane where the test holds. Returns the new count.
append_lanes: Callable[[Table, int, int, Lanes], int] = intrinsic(_append)
root: Callable[[Lanes], Lanes] = intrinsic(_root)
# then if test else otherwise
select: Callable[[Lanes, Lanes, Lanes], Lanes] = intrinsic(_select)
# These three read the bits of each lane as an integer.
add_bits: Callable[[Lanes, Lanes], Lanes] = intrinsic(_add_bits)
sum_of_bits: Callable[[Lanes], int] = _reduction("add")
largest_bits: Callable[[Lanes], int] = _reduction("smax")
