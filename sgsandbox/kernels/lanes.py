"""Eight doubles, or sixteen singles, as one value in kernels. Each operation becomes the CPU's vector instructions.

A loop that LLVM vectorises by itself spends longer on its checks and its tail than on a few dozen neighbours.
Lanes have + - * /, `abs`, and < <= == which give 1 or 0 as in a formula. Rows must have room for whole lanes.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.core.types.containers import UniTuple
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from sgsandbox.kernels.intrinsics import address_in
from sgsandbox.kernels.jit import Table, inlined

LANES, SINGLE_LANES = 8, 16
Lanes = Any
Columns = tuple[Lanes, Lanes, Lanes, Lanes]

_INDEX, _WORD = ir.IntType(32), ir.IntType(64)
# Lanes are held in parts that fit a register. If LLVM has to split them, it repacks the result of every comparison.
_HAS_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
_DOUBLES_IN_A_PART = 8 if _HAS_AVX512 else 4
SINGLES_IN_A_PART = 2 * _DOUBLES_IN_A_PART


class _LanesType(types.Type):
    def __init__(self, name: str, number: Any, count: int) -> None:
        super().__init__(name)
        self.count, self.parts = count, LANES // _DOUBLES_IN_A_PART
        self.part = ir.VectorType(number, count // self.parts)


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.ArrayType(kind.part, kind.parts))


register_model(_LanesType)(_LanesModel)
_DOUBLES = _LanesType("Doubles", ir.DoubleType(), LANES)
_SINGLES = _LanesType("Singles", ir.FloatType(), SINGLE_LANES)
_WORDS = ir.VectorType(_WORD, _DOUBLES_IN_A_PART)


def _lanes_of(number: Any) -> _LanesType:
    return _SINGLES if number == types.float32 else _DOUBLES


def _parts(builder: Any, lanes: Any) -> list[Any]:
    return cgutils.unpack_tuple(builder, lanes)  # type: ignore[no-any-return]


def _by_parts(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Applies `emit(builder, *parts)` to each part of the arguments."""

    def emit_all(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        together = zip(*(_parts(builder, each) for each in values), strict=True)
        return cgutils.pack_array(builder, [emit(builder, *parts) for parts in together])

    return emit_all


def _define(function: Any, operands: int, emit: Callable[..., Any]) -> None:
    """Makes one of Python's operators stand for what `emit(builder, *parts)` writes."""
    cases = [kind(*[kind] * operands) for kind in (_DOUBLES, _SINGLES)]
    infer_global(function)(type("Template", (ConcreteTemplate,), {"cases": cases}))
    lower_builtin(function, *[_LanesType] * operands)(_by_parts(emit))


def _call(builder: Any, name: str, vector: Any, *others: Any, result: Any = None) -> Any:
    kind = ir.FunctionType(result or vector.type, [vector.type] * (1 + len(others)))
    name = f"llvm.{name}.v{vector.type.count}{vector.type.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector, *others])


def _truths(builder: Any, holds: Any, part: Any) -> Any:
    return builder.select(holds, ir.Constant(part, [1.0] * part.count), ir.Constant(part, None))


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: _truths(builder, builder.fcmp_ordered(sign, left, right), left.type)


def _holds(builder: Any, test: Any) -> Any:
    return builder.fcmp_unordered("!=", test, ir.Constant(test.type, None))


def _mask_of(builder: Any, test: Any) -> Any:
    """A bit for each lane."""
    mask = _WORD(0)
    for index, part in enumerate(_parts(builder, test)):
        bits = builder.zext(builder.bitcast(_holds(builder, part), ir.IntType(part.type.count)), _WORD)
        mask = builder.or_(mask, builder.shl(bits, _WORD(index * part.type.count)))
    return mask


def _counting(count: int) -> Any:
    return ir.Constant(ir.VectorType(_INDEX, count), list(range(count)))


def _spread(builder: Any, kind: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, kind.count), None))


_define(operator.add, 2, ir.IRBuilder.fadd)
_define(operator.sub, 2, ir.IRBuilder.fsub)
_define(operator.mul, 2, ir.IRBuilder.fmul)
_define(operator.truediv, 2, ir.IRBuilder.fdiv)
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(operator.lt, 2, _comparison("<"))
_define(operator.le, 2, _comparison("<="))
_define(operator.eq, 2, _comparison("=="))
_define(abs, 1, lambda builder, part: _call(builder, "fabs", part))


def _root(typing: Any, lanes: Any) -> Any:
    return lanes(lanes), _by_parts(lambda builder, part: _call(builder, "sqrt", part))


def _multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    return left(left, left, left), _by_parts(lambda builder, *parts: _call(builder, "fmuladd", *parts))


def _select(typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    return then(then, then, then), _by_parts(lambda builder, test, *both: builder.select(_holds(builder, test), *both))


def _words(builder: Any, lanes: Any) -> list[Any]:
    return [builder.bitcast(part, _WORDS) for part in _parts(builder, lanes)]


def _add_bits(typing: Any, totals: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = reduce(builder.add, [*_words(builder, values[1]), _words(builder, values[0])[0]])
        return builder.insert_value(values[0], builder.bitcast(first, _DOUBLES.part), 0)

    return _DOUBLES(_DOUBLES, _DOUBLES), emit


def _sum_of_bits(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.add", reduce(builder.add, _words(builder, values[0])), result=_WORD)

    return types.int64(_DOUBLES), emit


def _largest(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def greater_of(left: Any, right: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", left, right), left, right)

        part = reduce(greater_of, _parts(builder, values[0]))
        for bit in range(part.type.count.bit_length() - 1):
            swapped = ir.Constant(
                ir.VectorType(_INDEX, part.type.count), [n ^ 1 << bit for n in range(part.type.count)]
            )
            part = greater_of(part, builder.shuffle_vector(part, part, swapped))
        return builder.extract_element(part, _INDEX(0))

    return types.float64(_DOUBLES), emit


def _count(typing: Any, test: Any) -> Any:
    return types.int64(test), lambda context, builder, signature, values: builder.ctpop(_mask_of(builder, values[0]))


def _mask(typing: Any, test: Any) -> Any:
    return types.int64(test), lambda context, builder, signature, values: _mask_of(builder, values[0])


def _widened(typing: Any, singles: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = _DOUBLES.part.count
        parts = [ir.Constant(ir.VectorType(ir.FloatType(), width), None)] * _DOUBLES.parts
        for lane, number in enumerate(cgutils.unpack_tuple(builder, values[0])):
            parts[lane // width] = builder.insert_element(parts[lane // width], number, _INDEX(lane % width))
        return cgutils.pack_array(builder, [builder.fpext(part, _DOUBLES.part) for part in parts])

    return _DOUBLES(UniTuple(types.float32, LANES)), emit


def _filled(typing: Any, number: Any) -> Any:
    kind = _lanes_of(number)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.pack_array(builder, [_spread(builder, kind.part, values[0])] * kind.parts)

    return kind(number if kind == _SINGLES else types.float64), emit


def _as_singles(typing: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halves, whole = [*_parts(builder, values[0]), *_parts(builder, values[1])], _counting(_SINGLES.part.count)
        parts = (builder.shuffle_vector(*halves[at : at + 2], whole) for at in range(0, len(halves), 2))
        return cgutils.pack_array(builder, [builder.fptrunc(part, _SINGLES.part) for part in parts])

    return _SINGLES(_DOUBLES, _DOUBLES), emit


def _leading(typing: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        counts, width = _spread(builder, _WORDS, values[0]), _WORDS.count
        numbers = (ir.Constant(_WORDS, list(range(first, first + width))) for first in range(0, LANES, width))
        parts = [_truths(builder, builder.icmp_signed("<", each, counts), _DOUBLES.part) for each in numbers]
        return cgutils.pack_array(builder, parts)

    return _DOUBLES(types.int64), emit


def _pointers(context: Any, builder: Any, table: Any, values: Sequence[Any]) -> list[Any]:
    """To the parts of the lanes at an index."""
    kind = _lanes_of(table.dtype)
    first = builder.bitcast(address_in(context, builder, table, values[0], list(values[1:])), kind.part.as_pointer())
    return [builder.gep(first, [_INDEX(part)]) for part in range(kind.parts)]


def _load(typing: Any, table: Any, row: Any, at: Any) -> Any:
    kind = _lanes_of(table.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointers = _pointers(context, builder, table, values)
        return cgutils.pack_array(builder, [builder.load(each, align=4) for each in pointers])

    return kind(table, types.int64, types.int64), emit


def _store(typing: Any, table: Any, row: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointers = _pointers(context, builder, table, values[:3])
        for part, pointer in zip(_parts(builder, values[3]), pointers, strict=True):
            builder.store(part, pointer, align=4)

    return types.void(table, types.int64, types.int64, _lanes_of(table.dtype)), emit


def _indices_at(context: Any, builder: Any, indices: Any, values: Any) -> list[Any]:
    first = address_in(context, builder, indices, values[0], [values[1]])
    return [builder.zext(builder.load(builder.gep(first, [_INDEX(lane)])), _WORD) for lane in range(LANES)]


def _gather(typing: Any, table: Any, row: Any, indices: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = address_in(context, builder, table, values[0], [values[1], _WORD(0)])
        parts = [ir.Constant(_DOUBLES.part, None)] * _DOUBLES.parts
        for lane, index in enumerate(_indices_at(context, builder, indices, values[2:])):
            part, within = divmod(lane, _DOUBLES.part.count)
            parts[part] = builder.insert_element(
                parts[part], builder.load(builder.gep(numbers, [index])), _INDEX(within)
            )
        return cgutils.pack_array(builder, parts)

    return _DOUBLES(table, types.int64, indices, types.int64), emit


def _columns_at(context: Any, builder: Any, records: Any, values: Any, rows: Sequence[Any]) -> Any:
    """Each half of a register is loaded with neighbouring numbers of one row, which are then shuffled into columns."""
    width, numbers = _DOUBLES.part.count, address_in(context, builder, records, values[0], [_WORD(0), values[1]])
    half = ir.VectorType(ir.DoubleType(), width // 2).as_pointer()

    def shuffled(left: Any, right: Any, order: Iterable[int]) -> Any:
        return builder.shuffle_vector(left, right, ir.Constant(_counting(width).type, list(order)))

    def loaded(row: Any, column: int) -> Any:
        address = builder.gep(builder.gep(numbers, [builder.mul(row, _WORD(LANES))]), [_WORD(column)])
        return builder.load(builder.bitcast(address, half), align=8)

    def two_columns(four: Sequence[Any], column: int) -> list[Any]:
        evens, odds = (shuffled(loaded(four[n], column), loaded(four[n + 2], column), range(width)) for n in (0, 1))
        return [shuffled(evens, odds, ((n & ~1) + which + width * (n & 1) for n in range(width))) for which in (0, 1)]

    if width == 4:
        parts = [[*two_columns(four, 0), *two_columns(four, 2)] for four in (rows[:4], rows[4:])]
    else:  # each of those holds a further column, in its second and fourth pair of lanes
        both = list(zip(two_columns(rows[:4], 0), two_columns(rows[4:], 0), strict=True))
        parts = [[shuffled(*each, (n // 2 * 4 + n % 2 + skip for n in range(8))) for skip in (0, 2) for each in both]]
    return cgutils.pack_array(builder, [cgutils.pack_array(builder, each) for each in zip(*parts, strict=True)])


def _load_columns(typing: Any, records: Any, column: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [builder.add(values[2], _WORD(lane)) for lane in range(LANES)]
        return _columns_at(context, builder, records, values, rows)

    return UniTuple(_DOUBLES, 4)(records, types.int64, types.int64), emit


def _gather_columns(typing: Any, records: Any, column: Any, indices: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _columns_at(context, builder, records, values, _indices_at(context, builder, indices, values[2:]))

    return UniTuple(_DOUBLES, 4)(records, types.int64, indices, types.int64), emit


def _set_bits(context: Any, builder: Any, mask: Any, width: int) -> Any:
    """Their numbers, without a branch that could be mispredicted. AVX-512 has an instruction; else a table has them."""
    if _HAS_AVX512 and width == SINGLE_LANES:
        truths = builder.bitcast(builder.trunc(mask, ir.IntType(width)), ir.VectorType(ir.IntType(1), width))
        kind = ir.FunctionType(_counting(width).type, [_counting(width).type] * 2 + [truths.type])
        compress = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.mask.compress.v16i32")
        return builder.call(compress, [_counting(width), _counting(width), truths])
    rows = (bytes(lane for lane in range(LANES) if byte >> lane & 1).ljust(LANES, b"\0") for byte in range(256))
    table = context.insert_const_bytes(builder.module, b"".join(rows), "set_bits")
    row = builder.gep(builder.bitcast(table, ir.VectorType(ir.IntType(8), LANES).as_pointer()), [mask])
    return builder.zext(builder.load(row, align=1), _counting(LANES).type)


def _append(typing: Any, indices: Any, count: Any, first: Any, test: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole, total, width = _mask_of(builder, values[3]), values[1], max(test.part.count, LANES)
        for start in range(0, test.count, width):
            mask = builder.and_(builder.lshr(whole, _WORD(start)), _WORD((1 << width) - 1))
            lanes = _set_bits(context, builder, mask, width)
            offset = _spread(builder, lanes.type, builder.trunc(builder.add(values[2], _WORD(start)), _INDEX))
            end = builder.bitcast(address_in(context, builder, indices, values[0], [total]), lanes.type.as_pointer())
            builder.store(builder.add(lanes, offset), end, align=4)
            total = builder.add(total, builder.ctpop(mask))
        return total

    return types.int64(indices, types.int64, types.int64, test), emit


filled: Callable[[Any], Lanes] = intrinsic(_filled)
as_singles: Callable[[Lanes, Lanes], Lanes] = intrinsic(_as_singles)
# From eight singles.
widened: Callable[[tuple[Any, ...]], Lanes] = intrinsic(_widened)
# 1 in the first so many lanes, and 0 in the rest.
leading: Callable[[int], Lanes] = intrinsic(_leading)
# table[row, at:][:LANES]
load_lanes: Callable[[Table, int, int], Lanes] = intrinsic(_load)
store_lanes: Callable[[Table, int, int, Lanes], None] = intrinsic(_store)
# table[row, indices[at:][:LANES]], with indices of 32 bits.
gather_lanes: Callable[[Table, int, Table, int], Lanes] = intrinsic(_gather)
# Four columns from this one on, of a table whose rows are LANES wide: records[at:][:LANES, column]
load_columns: Callable[[Table, int, int], Columns] = intrinsic(_load_columns)
# The same for records[indices[at:][:LANES], column]
gather_columns: Callable[[Table, int, Table, int], Columns] = intrinsic(_gather_columns)
# After so many indices, appends `first` plus the number of each lane that passes. Returns the new count.
append_lanes: Callable[[Table, int, int, Lanes], int] = intrinsic(_append)
# In how many the test holds.
count_lanes: Callable[[Lanes], int] = intrinsic(_count)
# A bit for each in which it holds.
mask_of: Callable[[Lanes], int] = intrinsic(_mask)
largest_lane: Callable[[Lanes], float] = intrinsic(_largest)
# left * right + addend, rounded once or twice as suits the CPU. Nothing that grows may depend on its last bit.
roughly_multiply_add: Callable[[Lanes, Lanes, Lanes], Lanes] = intrinsic(_multiply_add)
root: Callable[[Lanes], Lanes] = intrinsic(_root)
# then if test else otherwise
select: Callable[[Lanes, Lanes, Lanes], Lanes] = intrinsic(_select)
# These two read the bits of each lane as an integer. The first adds to any of the lanes of the totals.
add_bits: Callable[[Lanes, Lanes], Lanes] = intrinsic(_add_bits)
sum_of_bits: Callable[[Lanes], int] = intrinsic(_sum_of_bits)


@inlined
def lesser(left: Lanes, right: Lanes) -> Lanes:
    return select(left < right, left, right)


@inlined
def greater(left: Lanes, right: Lanes) -> Lanes:
    return select(right < left, left, right)
