"""PNG files, written a band at a time and read without their pixels. Pillow can do neither."""

import os
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from sgsandbox.errors import InputError

MAX_RECIPE_BYTES = 64_000_000
_TEXT_BYTES = 1_000_000  # in one chunk; Pillow refuses a whole picture for a longer one
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RECIPE = b"sgsandbox recipe\0\0"  # the chunk's keyword, its end, and the compression method
_COLOR_TYPES = {"RGB": 2, "RGBA": 6}
_FILTER_UP = 2
_LEVEL = 2  # level 5 saves an eighth of the file, and takes over twice as long


class PngWriter:
    def __init__(self, stream: BinaryIO, size: tuple[int, int], mode: str, recipe: str) -> None:
        if len(recipe) > MAX_RECIPE_BYTES:
            raise InputError(f"A PNG cannot carry a recipe of {len(recipe):,} bytes. Write a JPEG, and save the world.")
        self._stream = stream
        self._deflate = zlib.compressobj(_LEVEL)
        self._row_above = np.zeros((1, size[0] * len(mode)), np.uint8)
        stream.write(_SIGNATURE)
        self._chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 8, _COLOR_TYPES[mode], 0, 0, 0))
        self._chunk(b"sRGB", b"\0")
        for start in range(0, len(recipe), _TEXT_BYTES):
            self._chunk(b"zTXt", _RECIPE + zlib.compress(recipe[start : start + _TEXT_BYTES].encode("ascii")))

    def add(self, band: Image.Image) -> None:
        """The next rows."""
        rows = np.asarray(band).reshape(band.height, -1)
        filtered = np.insert(np.diff(rows, axis=0, prepend=self._row_above), 0, _FILTER_UP, axis=1)
        self._row_above = rows[-1:].copy()
        if packed := self._deflate.compress(filtered.tobytes()):
            self._chunk(b"IDAT", packed)

    def finish(self) -> None:
        self._chunk(b"IDAT", self._deflate.flush())
        self._chunk(b"IEND", b"")

    def _chunk(self, kind: bytes, content: bytes) -> None:
        self._stream.write(struct.pack(">I4s", len(content), kind) + content)
        self._stream.write(struct.pack(">I", zlib.crc32(content, zlib.crc32(kind))))


def recipe_of(path: str | os.PathLike[str]) -> str | None:
    """The recipe that a PNG carries, or None if it is a valid PNG without one."""
    try:
        with Path(path).open("rb") as stream:
            if stream.read(len(_SIGNATURE)) != _SIGNATURE:
                raise InputError(f"{path} is not a PNG file. Use one that sgsandbox wrote.")
            return _find_recipe(stream, path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (struct.error, zlib.error, UnicodeDecodeError) as error:
        raise _damaged(path) from error


def _damaged(path: object) -> InputError:
    return InputError(f"{path} is damaged, so its recipe cannot be read. Use another copy of it.")


def _find_recipe(stream: BinaryIO, path: object) -> str | None:
    """Reads to the last chunk, so that a file which was cut short is noticed."""
    recipe, kind = bytearray(), b""
    while kind != b"IEND":
        length, kind = struct.unpack(">I4s", stream.read(8))
        if not kind.isalpha():
            raise _damaged(path)
        start = stream.read(min(length, len(_RECIPE)))
        if kind == b"zTXt" and start == _RECIPE:
            recipe += _read_piece(stream, length - len(start), MAX_RECIPE_BYTES - len(recipe), path)
        else:
            stream.seek(length - len(start) + 4, os.SEEK_CUR)
    return recipe.decode("ascii") or None


def _read_piece(stream: BinaryIO, length: int, max_bytes: int, path: object) -> bytes:
    packed, inflate = stream.read(min(length, MAX_RECIPE_BYTES)), zlib.decompressobj()
    text = inflate.decompress(packed, max_bytes + 1)
    if len(text) > max_bytes:
        raise InputError(f"The recipe in {path} is larger than {MAX_RECIPE_BYTES // 10**6} MB, so it is not read.")
    if not inflate.eof or struct.unpack(">I", stream.read(4))[0] != zlib.crc32(packed, zlib.crc32(b"zTXt" + _RECIPE)):
        raise _damaged(path)
    return text
