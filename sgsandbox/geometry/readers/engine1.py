"""Meshes as engine 1 reads them, to the bit. Stored worlds depend on its faults too, so none may be mended here.

It rounds to single precision before a mesh is centred, and leaves out whatever trimesh does. This is the only use of
trimesh in the package: the order of its triangles decides where points are scattered.
"""

import io
import logging

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.geometry.readers.gltf import GltfObject, read_document
from sgsandbox.geometry.readers.gltf_scene import CheckCount
from sgsandbox.geometry.readers.wavefront import read_obj, triangulated
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.interrupts import Uninterrupted

SUFFIXES = (".glb", ".obj", ".stl")
_MOST_ELEMENTS = 20_000_000
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_SILENCE = logging.NullHandler()


def read_corners(content: bytes, suffix: str, check_count: CheckCount) -> Floats:
    """(t, 3, 3) in the file's own axes. Damage raises a ValueError."""
    try:
        corners = _of_obj(content, check_count) if suffix == ".obj" else _of_scene(content, suffix, check_count)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # trimesh has no error class of its own: damage shows as whatever it trips over
        raise ValueError("trimesh cannot read it") from error
    # Single precision hides most of the last bits of trimesh's matrix products, which differ between platforms.
    return corners.astype(np.float32).astype(float)


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace")  # names and comments come in any encoding


def _of_obj(content: bytes, check_count: CheckCount) -> Floats:
    vertices, faces, _ = read_obj(_text(content))
    check_count(sum(len(face) - 2 for face in faces))
    return vertices[triangulated(vertices, faces)] if faces else np.zeros((0, 3, 3))


def _of_scene(content: bytes, suffix: str, check_count: CheckCount) -> Floats:
    with Uninterrupted():
        import trimesh  # it takes longer to import than a grammar takes to check

    # Without a handler of its own, it prints a traceback for normals that it cannot read, and that nothing here uses.
    logging.getLogger("trimesh").addHandler(_SILENCE)
    if suffix == ".glb":
        _check_glb(read_document(io.BytesIO(content), "The mesh"), check_count)
    else:
        content = _binary_stl(content) or _text(content).encode()
    # A stream without a name gives trimesh no folder in which to look for other files.
    scene = trimesh.load_scene(io.BytesIO(content), file_type=suffix[1:], skip_materials=True, process=False)
    nodes = [scene.graph[node] for node in sorted(scene.graph.nodes_geometry, key=str)]
    meshes = [(matrix, scene.geometry[name]) for matrix, name in nodes]
    meshes = [(matrix, mesh) for matrix, mesh in meshes if isinstance(mesh, trimesh.Trimesh)]
    check_count(sum(len(mesh.faces) for _, mesh in meshes))
    placed = [_placed(mesh.vertices, mesh.faces, matrix) for matrix, mesh in meshes if len(mesh.faces)]
    return np.concatenate([np.zeros((0, 3, 3)), *placed])


def _binary_stl(content: bytes) -> bytes | None:
    """Without the padding that some programs add. Text, read as a count of triangles, is far too many."""
    length = 84 + 50 * int.from_bytes(content[80:84], "little")
    return content[:length] if length <= len(content) else None


def _check_glb(document: GltfObject, check_count: CheckCount) -> None:
    """Refuses what trimesh would read wrongly, or unpack into far more memory than the file takes."""
    if any(name in _COMPRESSIONS for name in document.get("extensionsRequired", [])):
        raise InputError("The mesh is compressed. Export it again without Draco or meshopt compression.")
    if any(not buffer.get("uri", "data:").startswith("data:") for buffer in document.get("buffers", [])):
        raise InputError("The mesh keeps its data in another file, which is not read. Export it as one GLB file.")
    counts = [abs(int(accessor["count"])) for accessor in document.get("accessors", [])]
    primitives = [primitive for mesh in document.get("meshes", []) for primitive in mesh["primitives"]]
    check_count(sum(counts[each.get("indices", each["attributes"]["POSITION"])] for each in primitives) // 3)
    if sum(counts) + sum(counts[each["attributes"]["POSITION"]] for each in primitives) > _MOST_ELEMENTS:
        raise InputError("The mesh has far more data than its triangles need. Simplify it.")


def _placed(vertices: Floats, triangles: Integers, matrix: Floats) -> Floats:
    mirrored = np.linalg.det(matrix[:3, :3]) < 0
    corners = np.asarray(vertices)[triangles[:, ::-1] if mirrored else triangles]
    placed: Floats = sum(corners[..., axis, None] * matrix[:3, axis] for axis in range(3)) + matrix[:3, 3]
    return placed
