"""Two hints to the CPU that Python cannot spell. LLVM makes each into what the CPU at hand has."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from sgsandbox.kernels.jit import Table

LANES = 8
_LINE = 64  # bytes


def _address(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), indices)


def _prefetch(typing: Any, table: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = builder.bitcast(_address(context, builder, table, values[0], [values[1]]), cgutils.voidptr_t)
        size, whole = context.get_abi_sizeof(context.get_data_type(table.dtype)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in (*range(0, size, _LINE), size - 1):
            builder.call(hint, [builder.gep(start, [whole(offset)]), whole(0), whole(3), whole(1)])

    return types.void(table, types.int64), emit


def _copy_lanes(typing: Any, row: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes = ir.VectorType(ir.DoubleType(), LANES).as_pointer()
        to = builder.bitcast(_address(context, builder, target, values[1], [values[0], values[2]]), lanes)
        origin = builder.bitcast(_address(context, builder, source, values[3], [values[0], values[4]]), lanes)
        builder.store(builder.load(origin, align=8), to, align=8)

    return types.void(types.int64, target, types.int64, source, types.int64), emit


# Starts to fetch table[index] from memory.
prefetch: Callable[[Table, int], None] = intrinsic(_prefetch)
# target[row, at:][:LANES] = source[row, start:][:LANES], for doubles.
copy_lanes: Callable[[int, Table, int, Table, int], None] = intrinsic(_copy_lanes)
