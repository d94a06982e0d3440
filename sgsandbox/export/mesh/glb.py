"""Binary glTF: one named mesh for each part, with y up and linear vertex colours."""

import json
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.mesh import instancing
from sgsandbox.export.mesh.gltf_terms import (
    FLOAT,
    INDEX_BUFFER,
    NEAREST,
    UNSIGNED_INT,
    UNSIGNED_SHORT,
    VERTEX_BUFFER,
    material_json,
)
from sgsandbox.export.mesh.instancing import InstancedPart
from sgsandbox.export.mesh.model import SEGMENT, TRIANGLE, Y_UP, MeshModel, MeshPatch, Part, SizeLimit
from sgsandbox.export.mesh.palette import Palette
from sgsandbox.export.mesh.streams import FileRegion
from sgsandbox.files import replacing
from sgsandbox.geometry.fusion.bodies import bounds, channels
from sgsandbox.geometry.readers.gltf import HEAD, read_document
from sgsandbox.geometry.solids import Floats, to_linear

_RECIPE_KEY = "sgsandbox"
_CHUNK_HEAD = struct.Struct("<I4s")
_MODES = {TRIANGLE: 4, SEGMENT: 1}
_ATTRIBUTES: dict[str, tuple[Any, dict[str, Any]]] = {
    "POSITION": (("<f4", 3), {"componentType": FLOAT, "type": "VEC3"}),
    "NORMAL": (("<f4", 3), {"componentType": FLOAT, "type": "VEC3"}),
    "COLOR_0": (("<u2", 4), {"componentType": UNSIGNED_SHORT, "type": "VEC4", "normalized": True}),
    "TEXCOORD_0": (("<f4", 2), {"componentType": FLOAT, "type": "VEC2"}),
    "_RADIUS": (("<f4",), {"componentType": FLOAT, "type": "SCALAR"}),
    "_BIRTH_STEP": (("<f4",), {"componentType": FLOAT, "type": "SCALAR"}),
}
_LINEAR = np.rint(to_linear(np.arange(256) / 255) * 65535).astype(np.uint16)
_LONGEST_BOUNDS = np.full((2, 3), -1.2345678901234567e-100)


def recipe_of(path: Path) -> str | None:
    """The recipe that a GLB file carries, if it has one."""
    try:
        with path.open("rb") as stream:
            found: Any = read_document(stream, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its name.") from error
    for key in ("asset", "extras", _RECIPE_KEY):
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, str) and found else None


def _is_instanced(model: MeshModel, part: Part) -> bool:
    return model.options.instanced and part.copies is not None


def byte_count(model: MeshModel) -> int:
    return sum(
        instancing.byte_count(part) if _is_instanced(model, part) else sum(_byte_lengths(model, part))
        for part in model.parts
    )


def size_limit(model: MeshModel) -> SizeLimit:
    """The header counts bytes in 32 bits. The rest is left for the JSON and the picture."""
    return SizeLimit(byte_count(model), 4_200_000_000, "bytes")


def write(model: MeshModel, path: Path) -> None:
    instanced = []
    for part in (part for part in model.parts if _is_instanced(model, part)):
        model.report()
        instanced.append(InstancedPart(part))
    model = replace(model, parts=[part for part in model.parts if not _is_instanced(model, part)])
    glowing = [part for part in model.parts if part.material.kind == "glowing"]
    palette = Palette(glowing) if glowing else None
    picture, recipe = palette.png() if palette else b"", model.recipe()
    # The JSON comes first but holds the bounds, so room is left for it.
    json_length = len(_document(model, instanced, [_LONGEST_BOUNDS] * len(model.parts), len(picture), recipe))
    json_length += -json_length % 4
    start = position = HEAD.size + json_length + _CHUNK_HEAD.size
    extents = []
    with replacing(path) as stream:
        for part in model.parts:
            vertex_bytes, index_bytes = _byte_lengths(model, part)
            vertices, indices = FileRegion(stream, position), FileRegion(stream, position + vertex_bytes)
            first, ends = 0, []
            for patch in model.patches(part, Y_UP):
                vertices.append(_vertices(patch, _layout(model, part), palette))
                indices.append(patch.indices(first).astype("<u4", copy=False))
                ends.append(bounds([patch.vertices]))
                first += patch.vertex_count
            extents.append(bounds(ends).astype(np.float32))
            position += vertex_bytes + index_bytes
        stream.seek(position)
        position += sum(stream.write(array.tobytes()) for each in instanced for array in each.arrays)
        position += stream.write(picture + bytes(-len(picture) % 4))
        stream.seek(0)
        stream.write(HEAD.pack(b"glTF", 2, position, json_length, b"JSON"))
        stream.write(_document(model, instanced, extents, len(picture), recipe).ljust(json_length))
        stream.write(_CHUNK_HEAD.pack(position - start, b"BIN\0"))


def _layout(model: MeshModel, part: Part) -> np.dtype[Any]:
    optional = {"NORMAL": part.has_normals, "TEXCOORD_0": part.material.kind == "glowing", "_RADIUS": part.has_radii}
    optional["_BIRTH_STEP"] = model.options.births
    return np.dtype([(name, *kind) for name, (kind, _) in _ATTRIBUTES.items() if optional.get(name, True)])


def _byte_lengths(model: MeshModel, part: Part) -> tuple[int, int]:
    return part.vertex_count * _layout(model, part).itemsize, part.element_count * part.corners * 4


def _vertices(patch: MeshPatch, layout: np.dtype[Any], palette: Palette | None) -> Any:
    vertices = np.empty(patch.vertices.shape[:2], layout)
    vertices["POSITION"] = patch.vertices
    vertices["COLOR_0"] = np.pad(_LINEAR[channels(patch.colors)], [(0, 0), (0, 0), (0, 1)], constant_values=65535)
    if patch.normals is not None:
        vertices["NORMAL"] = patch.normals
    if patch.radii is not None:
        vertices["_RADIUS"] = patch.radii
    if patch.births is not None:
        vertices["_BIRTH_STEP"] = patch.births
    if palette and "TEXCOORD_0" in (layout.names or ()):
        vertices["TEXCOORD_0"] = palette.uv_coordinates(patch.colors)
    return vertices


def _document(
    model: MeshModel, instanced: list[InstancedPart], extents: list[Floats], picture_bytes: int, recipe: str
) -> bytes:
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []
    meshes, offset = [], 0

    def add_view(length: int, **more: int) -> int:
        nonlocal offset
        views.append({"buffer": 0, "byteOffset": offset, "byteLength": length} | more)
        offset += length
        return len(views) - 1

    for number, (part, (low, high)) in enumerate(zip(model.parts, extents, strict=True)):
        (vertex_bytes, index_bytes), layout, attributes = _byte_lengths(model, part), _layout(model, part), {}
        view = add_view(vertex_bytes, byteStride=layout.itemsize, target=VERTEX_BUFFER)
        for name, (_, field_offset, *_) in (layout.fields or {}).items():
            attributes[name] = len(accessors)
            accessors.append(
                {"bufferView": view, "byteOffset": field_offset, "count": part.vertex_count} | _ATTRIBUTES[name][1]
            )
        accessors[attributes["POSITION"]] |= {"min": low.tolist(), "max": high.tolist()}
        primitive = {
            "attributes": attributes,
            "indices": len(accessors),
            "material": number,
            "mode": _MODES[part.corners],
        }
        meshes.append({"name": part.name, "primitives": [primitive]})
        view = add_view(index_bytes, target=INDEX_BUFFER)
        accessors.append(
            {"bufferView": view, "count": index_bytes // 4, "componentType": UNSIGNED_INT, "type": "SCALAR"}
        )
    to_metres = {"scale": [0.001] * 3} if model.options.height is not None else {}
    document: dict[str, Any] = {
        "asset": {"version": "2.0", "generator": "sgsandbox"} | ({"extras": {_RECIPE_KEY: recipe}} if recipe else {}),
        "scene": 0,
        "scenes": [{"nodes": list(range(len(meshes)))}],
        "nodes": [{"name": part.name, "mesh": number} | to_metres for number, part in enumerate(model.parts)],
        "meshes": meshes,
        "materials": [material_json(part.name, part) for part in model.parts],
        "accessors": accessors,
        "bufferViews": views,
    }
    for each in instanced:
        each.add_to(document, add_view)
    if picture_bytes:
        document["images"] = [{"name": "glow", "bufferView": add_view(picture_bytes), "mimeType": "image/png"}]
        document["samplers"] = [{"magFilter": NEAREST, "minFilter": NEAREST}]
        document["textures"] = [{"source": 0, "sampler": 0}]
    return json.dumps(document | {"buffers": [{"byteLength": offset}]}, separators=(",", ":")).encode()
