"""The triangles in an STL file, binary or text. Its normals are not read, since many programs write nonsense there."""

import re

import numpy as np

from sgsandbox.geometry.readers.wavefront import Polygons, vertex_of
from sgsandbox.geometry.solids import Floats

_HEAD_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
# A solid's name is the rest of its line, and may hold any of these words.
_STATEMENT = re.compile(r"(solid|endsolid)[^\r\n]*|(endloop|endfacet)|(vertex)\s+(\S+)\s+(\S+)\s+(\S+)")


def read_binary_stl(content: bytes) -> Floats | None:
    """(t, 3, 3), or None if it is text. Binary files too may begin with "solid", but text makes too large a count."""
    count = int.from_bytes(content[80:_HEAD_BYTES], "little")
    room, rest = divmod(len(content) - _HEAD_BYTES, _FACET.itemsize)
    if count > room:
        return None
    # Some programs pad the file, and some leave the count too low.
    return np.frombuffer(content, _FACET, count if rest else room, _HEAD_BYTES)["corners"].astype(float)


def read_text_stl(text: str) -> Polygons:
    """Damage raises a ValueError."""
    vertices, faces, first, keyword = list[tuple[float, float, float]](), [], 0, ""
    for statement in _STATEMENT.finditer(text.lower()):
        keyword = statement[1] or statement[2] or statement[3]
        if keyword == "vertex":
            vertices.append(vertex_of(statement.groups()[3:]))
        elif len(vertices) > first:
            faces.append(list(range(first, len(vertices))))
            first = len(vertices)
    if (vertices and keyword != "endsolid") or any(len(face) < 3 for face in faces):
        raise ValueError("the file or one of its facets is cut short")
    return Polygons(np.reshape(vertices, (-1, 3)), faces)
