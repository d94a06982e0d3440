"""A zip of `world.json` and one `.npy` file for each named array."""

import json
import math
import zipfile
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from sgsandbox.kernels.jit import Table

HEADER_BYTES = 256_000_000  # meshes are in it twice, as text


def write_archive(stream: IO[bytes], header: str, arrays: Mapping[str, Table]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("world.json", "w") as member:
            member.write(header.encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), allow_pickle=False)


class ArchiveReader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        if archive.getinfo("world.json").file_size > HEADER_BYTES:
            raise ValueError("its header is too large")
        with archive.open("world.json") as member:
            self.header: dict[str, Any] = json.loads(member.read(HEADER_BYTES))
        self.migrated: dict[str, Table] = {}  # these take the place of members
        self._archive = archive

    def array(self, name: str, dtype: Any, shape: tuple[int, ...]) -> Table:
        """Its type and shape are compared with the expected ones before any of it is unpacked."""
        if name in self.migrated:
            return self.migrated[name]
        with self._archive.open(f"{name}.npy") as member:
            np.lib.format.read_magic(member)
            if np.lib.format.read_array_header_1_0(member) != (shape, False, np.dtype(dtype)):
                raise ValueError(f"{name} has the wrong type or shape")
            content = member.read(math.prod(shape) * np.dtype(dtype).itemsize + 1)
        return np.frombuffer(content, dtype).reshape(shape)
