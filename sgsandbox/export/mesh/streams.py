"""Writing arrays to files, as bytes or as lines of text."""

from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.fusion.bodies import slices

_LINES_AT_ONCE = 50_000


class FileRegion:
    """A region of a file with its own write position, so that each patch is made only once."""

    def __init__(self, stream: IO[bytes], start: int) -> None:
        self._stream, self._position = stream, start

    def append(self, array: NDArray[Any]) -> None:
        self._stream.seek(self._position)
        self._position += self._stream.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


def write_lines(stream: IO[bytes], pattern: bytes, table: NDArray[Any], report: Callable[[], None]) -> None:
    """One line for each row. A single `%` over many rows is several times faster than `numpy.savetxt`."""
    for rows in slices(len(table), _LINES_AT_ONCE):
        report()
        stream.write(pattern * len(table[rows]) % tuple(table[rows].ravel().tolist()))
