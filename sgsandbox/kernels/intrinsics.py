"""A hint to the CPU that Python cannot spell."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from sgsandbox.kernels.jit import Table

_LINE = 64  # bytes


def address_in(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), indices)


def _prefetch(typing: Any, table: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = builder.bitcast(address_in(context, builder, table, values[0], [values[1]]), cgutils.voidptr_t)
        size, whole = context.get_abi_sizeof(context.get_data_type(table.dtype)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in (*range(0, size, _LINE), size - 1):
            builder.call(hint, [builder.gep(start, [whole(offset)]), whole(0), whole(3), whole(1)])

    return types.void(table, types.int64), emit


# Starts to fetch table[index] from memory.
prefetch: Callable[[Table, int], None] = intrinsic(_prefetch)
