"""Hints to the CPU and to LLVM, and a call, that Python cannot spell."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_LINE = 64  # bytes


def address_in(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), indices)


def _prefetch(typing: Any, table: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        indices = [values[1], *[values[1].type(0)] * (table.ndim - 1)]
        start = builder.bitcast(address_in(context, builder, table, values[0], indices), cgutils.voidptr_t)
        size, whole = context.get_abi_sizeof(context.get_data_type(table.dtype)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in (*range(0, size, _LINE), size - 1) if isinstance(table.dtype, types.Record) else [0]:
            builder.call(hint, [builder.gep(start, [whole(offset)]), whole(0), whole(3), whole(1)])

    return types.void(table, types.int64), emit


def _never_inline(typing: Any) -> Any:
    return types.void(), lambda context, builder, signature, values: builder.function.attributes.add("noinline")


def _call_kernel_at(typing: Any, address: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, list(arguments)
        callee = builder.inttoptr(values[0], convention.get_function_type(types.int64, kinds).as_pointer())
        status, result = convention.call_function(
            builder, callee, types.int64, kinds, cgutils.unpack_tuple(builder, values[1])
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, arguments), emit


# For a kernel that takes bundles and integers, which are one word each, and returns an integer. It may take fewer.
call_kernel_at: Callable[[int, tuple[Any, ...]], int] = intrinsic(_call_kernel_at)
# Keeps the helper that calls it from being merged into its callers.
never_inline: Callable[[], None] = intrinsic(_never_inline)
# Starts to fetch table[index] from memory, or the start of that row. An index beyond the table does no harm.
prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
