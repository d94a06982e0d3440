"""Binary PLY: one object, with z up and sRGB vertex colours."""

from pathlib import Path

import numpy as np

from sgsandbox.export.mesh.model import SEGMENT, TRIANGLE, Z_UP, MeshModel, SizeLimit
from sgsandbox.export.mesh.streams import FileRegion
from sgsandbox.files import replacing
from sgsandbox.geometry.fusion.bodies import channels

_FACE = np.dtype([("count", "u1"), ("indices", "<u4", 3)])


def byte_count(model: MeshModel) -> int:
    return sum((15 + 12 * part.has_normals) * part.vertex_count + 13 * part.element_count for part in model.parts)


def size_limit(model: MeshModel) -> SizeLimit:
    return SizeLimit(sum(part.vertex_count for part in model.parts), 2**31 - 1, "vertices")


def write(model: MeshModel, path: Path) -> None:
    shaded, vertex_count = any(part.has_normals for part in model.parts), size_limit(model).needed
    has_radii = any(part.has_radii for part in model.parts)
    faces, edges = (
        sum(part.element_count for part in model.parts if part.corners == kind) for kind in (TRIANGLE, SEGMENT)
    )
    lines = [
        "ply",
        "format binary_little_endian 1.0",
        "comment sgsandbox",
        f"element vertex {vertex_count}",
        *(f"property float {name}" for name in ["x", "y", "z"] + ["nx", "ny", "nz"] * shaded),
        *(f"property uchar {name}" for name in ("red", "green", "blue")),
        *["property float radius"] * has_radii,
        *[f"element face {faces}", "property list uchar int vertex_indices"] * (faces > 0),
        *[f"element edge {edges}", "property int vertex1", "property int vertex2"] * (edges > 0),
        "end_header\n",
    ]
    layout = np.dtype(
        [("position", "<f4", 3), *[("normal", "<f4", 3)] * shaded, ("color", "u1", 3), *[("radius", "<f4")] * has_radii]
    )
    with replacing(path) as stream:
        start = stream.write("\n".join(lines).encode())
        faces_start = start + vertex_count * layout.itemsize
        of_vertices, of_faces = FileRegion(stream, start), FileRegion(stream, faces_start)
        of_edges, first = FileRegion(stream, faces_start + faces * _FACE.itemsize), 0
        for part in model.parts:
            for patch in model.patches(part, Z_UP):
                vertices = np.empty(patch.vertices.shape[:2], layout)
                vertices["position"], vertices["color"] = patch.vertices, channels(patch.colors)
                if shaded:
                    vertices["normal"] = (0, 0, 1) if patch.normals is None else patch.normals
                if has_radii:
                    vertices["radius"] = 0 if patch.radii is None else patch.radii
                of_vertices.append(vertices)
                indices = patch.indices(first)
                if part.corners == TRIANGLE:
                    records = np.empty(len(indices), _FACE)
                    records["count"], records["indices"] = 3, indices
                    of_faces.append(records)
                else:
                    of_edges.append(indices.astype("<u4"))
                first += patch.vertex_count
