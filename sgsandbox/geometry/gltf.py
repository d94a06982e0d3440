"""The JSON at the head of a binary glTF file."""

import json
import struct
from typing import Any, BinaryIO

from sgsandbox.errors import InputError

# Magic, version and length of the file; length and kind of its first chunk.
HEAD = struct.Struct("<4sIII4s")
MOST_JSON_BYTES = 64_000_000


def read_document(stream: BinaryIO, name: str) -> dict[str, Any]:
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
