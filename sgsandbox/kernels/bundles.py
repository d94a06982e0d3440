"""Named arrays that reach a kernel as one pointer.

A named tuple would be taken apart on every call from Python, and copied, seven words for each array, on every call
within a kernel. That costs more than a small world's whole step.
"""

import zlib
from dataclasses import dataclass, fields
from functools import cache, reduce
from typing import Any, Self

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, models, register_model, unbox

from sgsandbox.kernels.jit import Table

_WORD = ir.IntType(64)
_WORDS = 5  # for each array: its address and up to four lengths


class _BundleType(types.Type):
    def __init__(self, name: str, arrays: tuple[tuple[str, Any], ...]) -> None:
        self.arrays = arrays
        super().__init__(name)

    @property
    def key(self) -> object:
        return self.name, self.arrays


@cache
def _type_of(name: str, layout: tuple[tuple[str, np.dtype[Any], int], ...]) -> _BundleType:
    arrays = tuple((field, types.Array(numba.from_dtype(dtype), axes, "C")) for field, dtype, axes in layout)
    # The name stands for the type in the cache, so it must differ if the arrays do.
    return _BundleType(f"{name}{zlib.crc32(repr([(field, kind.name) for field, kind in arrays]).encode())}", arrays)


def _words_of(array: Table) -> tuple[int, ...]:
    assert array.flags.c_contiguous
    return (array.ctypes.data, *array.shape, 0, 0, 0)[:_WORDS]


@dataclass(frozen=True, eq=False)
class Bundle:
    """Every field of a subclass is a contiguous array."""

    def replaced(self, **arrays: Table) -> Self:
        """With other arrays of the same types. A colony does this at every birth, so the rest is not looked at."""
        other, directory = object.__new__(type(self)), vars(self)["_directory"].copy()
        for index, name in enumerate(self.__dataclass_fields__):
            if name in arrays:
                old, new = getattr(self, name), arrays[name]
                assert (old.dtype, old.ndim) == (new.dtype, new.ndim)
                directory[index] = _words_of(new)
        vars(other).update(vars(self), **arrays, _directory=directory, _address=directory.ctypes.data)
        return other

    def _arrays(self) -> dict[str, Table]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __reduce__(self) -> tuple[type, tuple[Table, ...]]:
        # A copy must not keep the original's addresses.
        return type(self), tuple(self._arrays().values())

    def __post_init__(self) -> None:
        # Plain attributes: Python code that ran within numba's dispatch could be interrupted, and numba would crash.
        arrays = self._arrays()
        layout = tuple((name, array.dtype, array.ndim) for name, array in arrays.items())
        directory = np.array([_words_of(each) for each in arrays.values()], np.uint64)
        vars(self).update(
            _numba_type_=_type_of(type(self).__name__, layout), _directory=directory, _address=directory.ctypes.data
        )


def address_of(bundle: Bundle) -> int:
    """What a kernel gets. It is good for as long as the bundle lives."""
    return int(vars(bundle)["_address"])


class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _BundleType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _BundleType

    def generic_resolve(self, kind: _BundleType, name: str) -> Any:
        return dict(kind.arrays).get(name)


def _from_python(kind: _BundleType, bundle: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(bundle, "_address")
    pointer = call.builder.bitcast(call.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    call.pyapi.decref(address)
    return NativeValue(pointer, is_error=call.pyapi.c_api_error())


def _array_in(context: Any, builder: Any, kind: _BundleType, directory: Any, name: str) -> Any:
    names = [field for field, _ in kind.arrays]
    array_type, first = dict(kind.arrays)[name], names.index(name) * _WORDS
    words = [builder.load(builder.gep(directory, [_WORD(first + word)])) for word in range(1 + array_type.ndim)]
    for word in words:
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))]
    for length in reversed(words[2:]):
        strides.insert(0, builder.mul(strides[0], length))
    model = context.data_model_manager[array_type]
    parts = {
        "nitems": reduce(builder.mul, words[1:]),
        "itemsize": strides[-1],
        "data": builder.inttoptr(words[0], context.get_data_type(array_type.dtype).as_pointer()),
        "shape": cgutils.pack_array(builder, words[1:]),
        "strides": cgutils.pack_array(builder, strides),
    }
    array = model.get_value_type()(None)
    for part, value in parts.items():
        array = model.set(builder, array, value, part)
    return array


register_model(_BundleType)(_Pointer)
infer_getattr(_Fields)
unbox(_BundleType)(_from_python)
lower_getattr_generic(_BundleType)(_array_in)
