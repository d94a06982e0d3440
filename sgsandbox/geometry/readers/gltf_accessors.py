"""The arrays of numbers in a glTF file. Each is counted before it is unpacked, and unpacked only if it is used."""

from base64 import b64decode
from typing import Any
from urllib.parse import unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from sgsandbox.errors import InputError
from sgsandbox.geometry.readers.gltf import GltfObject, is_data
from sgsandbox.geometry.solids import Floats, Integers

_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
MOST_NUMBERS = 20_000_000
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def whole(value: Any) -> int:
    """An index, a count or an offset. JSON may spell 3 as 3.0."""
    if value != int(value) or value < 0:
        raise ValueError("not a whole number from 0 up")
    return int(value)


def item(document: GltfObject, kind: str, index: Any) -> GltfObject:
    found: GltfObject = document[kind][whole(index)]
    return found


def refuse_compression(extensions: Any) -> None:
    for name in _COMPRESSIONS:
        if name in extensions:
            raise InputError(f"The mesh is compressed ({name}). Export it again without Draco or meshopt compression.")


class Accessors:
    """Damage raises a ValueError, a LookupError or a TypeError."""

    def __init__(self, document: GltfObject, binary: bytes) -> None:
        self._document, self._binary = document, binary
        self._buffers: dict[int, bytes] = {}
        self._arrays: dict[tuple[int, str], Floats] = {}
        self._numbers = 0

    def count(self, index: Any) -> int:
        return whole(item(self._document, "accessors", index)["count"])

    def is_stored(self, index: Any) -> bool:
        return not item(self._document, "accessors", index).keys().isdisjoint(("bufferView", "sparse"))

    def read(self, index: Any, kind: str) -> Floats:
        """(count, width). Doubles hold every kind of component exactly."""
        key = whole(index), kind
        if key not in self._arrays:
            self._numbers += self.count(index) * _WIDTHS[kind]
            if self._numbers > MOST_NUMBERS:
                raise InputError(f"The mesh's data unpacks to over {MOST_NUMBERS:,} numbers. Simplify it.")
            self._arrays[key] = self._unpacked(item(self._document, "accessors", index), kind)
        return self._arrays[key]

    def _unpacked(self, accessor: GltfObject, kind: str) -> Floats:
        if accessor["type"] != kind:
            raise ValueError("an accessor is of the wrong type")
        shape, component = (whole(accessor["count"]), _WIDTHS[kind]), _COMPONENTS[accessor["componentType"]]
        values = np.zeros(shape)
        if "bufferView" in accessor:
            values[:] = self._stored(accessor, component, shape)
        if sparse := accessor.get("sparse"):
            count, indices = whole(sparse["count"]), sparse["indices"]
            if count > len(values):
                raise ValueError("more values are replaced than there are")
            rows = self._stored(indices, _COMPONENTS[indices["componentType"]], (count, 1))[:, 0]
            values[rows_of(rows)] = self._stored(sparse["values"], component, (count, shape[1]))
        return np.maximum(values / np.iinfo(component).max, -1.0) if accessor.get("normalized") else values

    def _stored(self, reference: GltfObject, component: str, shape: tuple[int, int]) -> NDArray[Any]:
        """NumPy refuses an array that reaches past its view."""
        view, size = item(self._document, "bufferViews", reference["bufferView"]), np.dtype(component).itemsize
        buffer, start, length = self._buffer(view), whole(view.get("byteOffset", 0)), whole(view["byteLength"])
        if start + length > len(buffer) or length == 0:
            raise ValueError("a view is empty, or reaches past its buffer")
        strides = whole(view.get("byteStride", 0)) or size * shape[1], size
        stretch = memoryview(buffer)[start : start + length]
        return np.ndarray(shape, component, stretch, whole(reference.get("byteOffset", 0)), strides)

    def _buffer(self, view: GltfObject) -> bytes:
        index = whole(view["buffer"])
        if index not in self._buffers:
            buffer = self._document["buffers"][index]
            if "uri" in buffer:
                self._buffers[index] = _data_of(buffer["uri"])
            elif index == 0 and self._binary:
                self._buffers[index] = self._binary
            else:
                refuse_compression(view.get("extensions", ()))
                raise ValueError("a buffer has no data")
        return self._buffers[index]


def rows_of(values: NDArray[Any]) -> Integers:
    rows = values.astype(np.int64)
    if (rows != values).any() or (rows < 0).any():
        raise ValueError("an index is not a whole number from 0 up")
    return rows


def _data_of(uri: str) -> bytes:
    if not is_data(uri):
        raise InputError("The mesh keeps its data in another file, which did not come with it. Export it as one GLB.")
    head, _, text = uri.partition(",")
    data = unquote_to_bytes(text)
    return b64decode(data + b"==") if head.lower().endswith(";base64") else data
