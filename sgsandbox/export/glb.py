"""Binary glTF: one mesh for each template, with y up and linear vertex colours."""

import json
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.subject import Subject, artefact
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Floats, Solids, rotation_matrices, to_linear

_MOST_BYTES = 2**32 - 2**20  # the header counts bytes in 32 bits
_VERTICES_AT_ONCE = 200_000
_VERTEX = np.dtype([("position", "<f4", 3), ("normal", "<f4", 3), ("color", "<u2", 4)])
_TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_FLOAT, _UNSIGNED_SHORT, _UNSIGNED_INT = 5126, 5123, 5125
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963


def write(subject: Subject, stream: BinaryIO) -> None:
    solids = artefact(subject.grammar, subject.solids())
    solids = solids.select(solids.size.max(axis=1) > 0)
    if len(solids.shape) == 0:
        raise InputError("There is nothing to make a mesh of: the world has no thing with a shape and a size.")
    names = list(subject.grammar.templates)
    parts = {names[index]: solids.select(solids.template == index) for index in np.unique(solids.template)}
    content = sum(sum(_byte_lengths(part)) for part in parts.values())
    if content > _MOST_BYTES:
        raise InputError(
            f"This mesh would take {content / 1e9:.1f} GB, and GLB ends at 4.2 GB. "
            "Grow fewer steps, or use cubes in place of spheres."
        )
    header = json.dumps(_document(parts, content), separators=(",", ":")).encode()
    header += b" " * (-len(header) % 4)
    stream.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(header) + content, len(header), b"JSON"))
    stream.write(header + struct.pack("<I4s", content, b"BIN\0"))
    for part in parts.values():
        mesh = _mesh_of(part)
        for _, piece in _pieces(part):
            stream.write(_vertices(piece).tobytes())
        for first, piece in _pieces(part):
            starts = np.arange(first, first + len(piece.shape)) * len(mesh.vertices)
            stream.write((starts[:, None, None] + mesh.triangles).astype("<u4").tobytes())


def _mesh_of(part: Solids) -> Mesh:
    return unit_mesh(SHAPES[part.shape[0]])


def _byte_lengths(part: Solids) -> tuple[int, int]:
    mesh, count = _mesh_of(part), len(part.shape)
    return count * len(mesh.vertices) * _VERTEX.itemsize, count * mesh.triangles.size * 4


def _pieces(part: Solids) -> Iterator[tuple[int, Solids]]:
    length = _VERTICES_AT_ONCE // len(_mesh_of(part).vertices)
    for first in range(0, len(part.shape), length):
        yield first, part.select(slice(first, first + length))


def _axes(piece: Solids) -> Floats:
    """(n, 3, 3), whose rows are each solid's axes in glTF's coordinates."""
    axes: Floats = _TO_Y_UP @ rotation_matrices(piece.orientation)
    return axes.transpose(0, 2, 1)


def _positions(piece: Solids) -> Floats:
    placed = _mesh_of(piece).vertices @ (_axes(piece) * piece.size[:, :, None])
    return np.asarray(placed + (piece.center @ _TO_Y_UP.T)[:, None], np.float32)


def _vertices(piece: Solids) -> Any:
    mesh = _mesh_of(piece)
    vertices = np.empty((len(piece.shape), len(mesh.vertices)), _VERTEX)
    vertices["position"] = _positions(piece)
    normals = mesh.normals @ (_axes(piece) / np.maximum(piece.size, 1e-12)[:, :, None])
    vertices["normal"] = normals / np.linalg.norm(normals, axis=2, keepdims=True)
    vertices["color"][..., :3] = np.round(to_linear(piece.color) * 65535)[:, None]
    vertices["color"][..., 3] = 65535
    return vertices


def _document(parts: dict[str, Solids], content: int) -> dict[str, Any]:
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []
    meshes = []
    offset = 0
    for name, part in parts.items():
        vertex_bytes, index_bytes = _byte_lengths(part)
        points = (_positions(piece).reshape(-1, 3).T.copy() for _, piece in _pieces(part))
        ends = np.array([(axes.min(axis=1), axes.max(axis=1)) for axes in points])
        extent = {"min": ends[:, 0].min(axis=0).tolist(), "max": ends[:, 1].max(axis=0).tolist()}
        first, per_vertex = (
            len(accessors),
            {"bufferView": len(views), "count": vertex_bytes // _VERTEX.itemsize},
        )
        accessors += [
            per_vertex | {"byteOffset": 0, "componentType": _FLOAT, "type": "VEC3"} | extent,
            per_vertex | {"byteOffset": 12, "componentType": _FLOAT, "type": "VEC3"},
            per_vertex | {"byteOffset": 24, "componentType": _UNSIGNED_SHORT, "type": "VEC4", "normalized": True},
            {
                "bufferView": len(views) + 1,
                "count": index_bytes // 4,
                "componentType": _UNSIGNED_INT,
                "type": "SCALAR",
            },
        ]
        views += [
            {
                "byteOffset": offset,
                "byteLength": vertex_bytes,
                "byteStride": _VERTEX.itemsize,
                "target": _VERTEX_BUFFER,
            },
            {"byteOffset": offset + vertex_bytes, "byteLength": index_bytes, "target": _INDEX_BUFFER},
        ]
        offset += vertex_bytes + index_bytes
        attributes = {"POSITION": first, "NORMAL": first + 1, "COLOR_0": first + 2}
        meshes.append({"name": name, "primitives": [{"attributes": attributes, "indices": first + 3, "material": 0}]})
    return {
        "asset": {"version": "2.0", "generator": "sgsandbox"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(parts)))}],
        "nodes": [{"name": name, "mesh": index} for index, name in enumerate(parts)],
        "meshes": meshes,
        "materials": [{"name": "matt", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.7}}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0} | view for view in views],
        "buffers": [{"byteLength": content}],
    }
