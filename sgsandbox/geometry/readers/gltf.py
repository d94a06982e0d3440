"""The two containers of glTF, binary and text, and the files of data that they name."""

import io
import json
import struct
from base64 import b64encode
from collections.abc import Callable
from typing import Any, BinaryIO
from urllib.parse import unquote

from sgsandbox.errors import InputError

GLTF_SUFFIXES = (".glb", ".gltf")
# Magic, version and length of the file; length and kind of its first chunk.
HEAD = struct.Struct("<4sIII4s")
MOST_JSON_BYTES = 64_000_000
_CHUNK_HEAD = struct.Struct("<I4s")

GltfObject = dict[str, Any]


def read_document(stream: BinaryIO, name: str) -> GltfObject:
    """The JSON at the head of a binary file."""
    damaged = InputError(f"{name} is damaged, or is not a GLB file. Export it again as binary glTF 2.")
    magic, version, length, json_length, kind = HEAD.unpack(stream.read(HEAD.size).ljust(HEAD.size, b"\0"))
    if (magic, version, kind) != (b"glTF", 2, b"JSON") or not HEAD.size + json_length <= length <= stream.seek(0, 2):
        raise damaged
    if json_length > MOST_JSON_BYTES:
        raise InputError(f"{name} has over {MOST_JSON_BYTES // 10**6} MB of JSON. Export it again with fewer objects.")
    stream.seek(HEAD.size)
    try:
        document = json.loads(stream.read(json_length))
    except (ValueError, RecursionError) as error:
        raise damaged from error
    if not isinstance(document, dict):
        raise damaged
    return document


def split(content: bytes) -> tuple[GltfObject, bytes | None]:
    """The JSON, and the chunks that follow it if the file is binary. Damage raises a ValueError."""
    if not content.startswith(b"glTF"):
        document = json.loads(content)
        if not isinstance(document, dict):
            raise ValueError("the JSON is no object")
        return document, None
    if content[4:8] == (1).to_bytes(4, "little"):
        raise version_refusal("1.0")
    document = read_document(io.BytesIO(content), "The mesh")
    _, _, length, json_length, _ = HEAD.unpack_from(content)
    return document, content[HEAD.size + json_length : length]


def version_refusal(version: str) -> InputError:
    return InputError(f"The mesh is glTF {version:.20}, and only glTF 2.0 is read. Export it again as glTF 2.0.")


def binary_chunk(chunks: bytes | None) -> bytes:
    """Empty if there is none."""
    length, kind = _CHUNK_HEAD.unpack_from((chunks or b"")[: _CHUNK_HEAD.size].ljust(_CHUNK_HEAD.size))
    return chunks[_CHUNK_HEAD.size : _CHUNK_HEAD.size + length] if chunks and kind == b"BIN\0" else b""


def is_data(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def self_contained(content: bytes, read: Callable[[str], bytes]) -> bytes:
    """With each buffer's own file inside it as a data URI. `read` is given paths from the glTF file's folder.

    A file that names no other comes back as it is, and so does a damaged one, which is refused when it is read.
    """
    try:
        document, chunks = split(content)
        outer = [buffer for buffer in document.get("buffers", []) if not is_data(buffer.get("uri", "data:"))]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return content
    if not outer:
        return content
    for buffer in outer:
        buffer["uri"] = "data:application/octet-stream;base64," + b64encode(read(_path_of(buffer["uri"]))).decode()
    text = json.dumps(document, separators=(",", ":")).encode()
    if chunks is None:
        return text
    text += b" " * (-len(text) % 4)
    return HEAD.pack(b"glTF", 2, HEAD.size + len(text) + len(chunks), len(text), b"JSON") + text + chunks


def _path_of(uri: object) -> str:
    """What is read goes into every recipe, so a stranger's mesh must not reach outside its folder."""
    path = unquote(str(uri)).replace("\\", "/")
    if ":" in path or path.startswith("/") or ".." in path.split("/"):
        raise InputError(
            f"The mesh keeps its data at {str(uri)[:80]!r}, and only files in its own folder, or below it, are read. "
            "Export it as one GLB file."
        )
    return path
