"""Users' own meshes. What grows may depend on them, so no result here passes through BLAS or libm."""

import io
from typing import Any

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.geometry import MESH_SUFFIXES
from sgsandbox.geometry.gltf import read_document
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.scattering import scatter
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors, creased, welded
from sgsandbox.geometry.wavefront import read_obj, triangulated

__all__ = ["MOST_TRIANGLES", "read_mesh", "scatter"]

MOST_TRIANGLES = 500_000
_FARTHEST = 1e15
_SIMPLIFY = "Simplify it, for instance with Blender's Decimate modifier."
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")


def read_mesh(content: bytes, suffix: str) -> Mesh:
    """Every object of the file as one mesh: z up, centred on the origin, and with a longest side of 1.

    Normals are made anew, and are sharp along creases.
    """
    suffix = suffix.lower()
    if suffix not in MESH_SUFFIXES:
        listed = ", ".join(MESH_SUFFIXES)
        raise InputError(f"A mesh cannot be read from a {suffix or 'suffixless'} file. Use {listed}.")
    corners = _corners(content, suffix)
    if not (np.abs(corners) <= _FARTHEST).all():
        raise InputError(f"The mesh has a vertex that is not a number, or is beyond {_FARTHEST:g}. Delete that vertex.")
    # Single precision hides the last bits of the parser's matrix products, which differ between platforms.
    corners = corners.astype(np.float32).astype(float)
    if suffix != ".stl":
        corners = corners[..., [0, 2, 1]] * (1, -1, 1)
    corners = corners[area_vectors(corners).any(axis=1)] + 0.0
    if len(corners) == 0:
        raise InputError(f"The mesh is empty or damaged: no triangle in it has an area. Export it again as {suffix}.")
    points, rows = welded(corners.reshape(-1, 3))
    low, high = points.min(axis=0), points.max(axis=0)
    points = (points - (low + high) / 2) / (high - low).max()
    normals, origins, triangles = creased(points, rows.reshape(-1, 3))
    return Mesh(points[origins], normals, triangles)


def _corners(content: bytes, suffix: str) -> Floats:
    """(t, 3, 3) in the file's own axes."""
    try:
        with np.errstate(all="ignore"):
            return _of_obj(content) if suffix == ".obj" else _of_scene(content, suffix)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # trimesh has no error class of its own: damage shows as whatever it trips over
        raise InputError(f"The mesh is damaged, or is not a {suffix} file. Export it again.") from error


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace")  # names and comments come in any encoding


def _of_obj(content: bytes) -> Floats:
    vertices, faces = read_obj(_text(content))
    _check_count(sum(len(face) - 2 for face in faces))
    return vertices[triangulated(vertices, faces)] if faces else np.zeros((0, 3, 3))


def _of_scene(content: bytes, suffix: str) -> Floats:
    import trimesh  # it takes longer to import than a grammar takes to check

    if suffix == ".glb":
        _check_glb(read_document(io.BytesIO(content), "The mesh"))
    else:
        content = _binary_stl(content) or _text(content).encode()
    # A stream without a name gives trimesh no folder in which to look for other files.
    scene = trimesh.load_scene(io.BytesIO(content), file_type=suffix[1:], skip_materials=True, process=False)
    nodes = [scene.graph[node] for node in sorted(scene.graph.nodes_geometry, key=str)]
    meshes = [(matrix, scene.geometry[name]) for matrix, name in nodes]
    meshes = [(matrix, mesh) for matrix, mesh in meshes if isinstance(mesh, trimesh.Trimesh)]
    _check_count(sum(len(mesh.faces) for _, mesh in meshes))
    placed = [_placed(mesh.vertices, mesh.faces, matrix) for matrix, mesh in meshes if len(mesh.faces)]
    return np.concatenate([np.zeros((0, 3, 3)), *placed])


def _binary_stl(content: bytes) -> bytes | None:
    """Without the padding that some programs add. Text, read as a count of triangles, is far too many."""
    length = 84 + 50 * int.from_bytes(content[80:84], "little")
    return content[:length] if length <= len(content) else None


def _check_count(triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise InputError(f"The mesh has {triangles:,} triangles, and the limit is {MOST_TRIANGLES:,}. {_SIMPLIFY}")


def _check_glb(document: dict[str, Any]) -> None:
    """Refuses what trimesh would read wrongly, or unpack into far more memory than the file takes."""
    if any(name in _COMPRESSIONS for name in document.get("extensionsRequired", [])):
        raise InputError("The mesh is compressed. Export it again without Draco or meshopt compression.")
    if any(not buffer.get("uri", "data:").startswith("data:") for buffer in document.get("buffers", [])):
        raise InputError("The mesh keeps its data in another file, which is not read. Export it as one GLB file.")
    counts = [abs(int(accessor["count"])) for accessor in document.get("accessors", [])]
    primitives = [primitive for mesh in document.get("meshes", []) for primitive in mesh["primitives"]]
    _check_count(sum(counts[each.get("indices", each["attributes"]["POSITION"])] for each in primitives) // 3)
    if sum(counts) + sum(counts[each["attributes"]["POSITION"]] for each in primitives) > 40 * MOST_TRIANGLES:
        raise InputError(f"The mesh has far more data than the limit of {MOST_TRIANGLES:,} triangles. {_SIMPLIFY}")


def _placed(vertices: Floats, triangles: Integers, matrix: Floats) -> Floats:
    mirrored = np.linalg.det(matrix[:3, :3]) < 0
    corners = np.asarray(vertices)[triangles[:, ::-1] if mirrored else triangles]
    placed: Floats = sum(corners[..., axis, None] * matrix[:3, axis] for axis in range(3)) + matrix[:3, 3]
    return placed
