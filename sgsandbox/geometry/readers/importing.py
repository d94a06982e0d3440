"""Users' own meshes. What grows may depend on them, so no result here passes through BLAS or libm."""

from collections.abc import Callable

import numpy as np
import webencodings

from sgsandbox.errors import InputError
from sgsandbox.geometry import MESH_SUFFIXES
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.readers import engine1 as engine1
from sgsandbox.geometry.readers.gltf import GLTF_SUFFIXES
from sgsandbox.geometry.readers.gltf_scene import read_gltf
from sgsandbox.geometry.readers.stl import read_binary_stl, read_text_stl
from sgsandbox.geometry.readers.wavefront import read_obj, triangulated
from sgsandbox.geometry.scattering import scatter
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors, creased, welded

__all__ = ["MOST_TRIANGLES", "read_mesh", "scatter"]

MOST_TRIANGLES = 1_000_000
_FARTHEST = 1e15
_WELDING_STEPS = 2.0**32  # along the longest side
_NO_SURFACE = "The mesh shows no surface: no triangle in it has an area. Export it again with its faces."


def read_mesh(
    content: bytes,
    suffix: str,
    *,
    engine: int = 2,
    fitted: bool = True,
    warn: Callable[[str], None] = lambda message: None,
) -> Mesh:
    """Every object of the file as one mesh, with z up. A fitted one is centred, and its longest side is 1.

    Normals are made anew, and are sharp along creases. `warn` is told of what is left out.
    """
    suffix = suffix.lower()
    if suffix not in MESH_SUFFIXES:
        listed = ", ".join(MESH_SUFFIXES)
        raise InputError(f"A mesh cannot be read from a {suffix or 'suffixless'} file. Use {listed}.")
    as_at_first = engine == 1 and suffix in engine1.SUFFIXES
    try:
        with np.errstate(all="ignore"):
            if as_at_first:
                corners = engine1.read_corners(content, suffix, _check_count)
            else:
                corners = _corners(content, suffix, warn)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"The mesh is damaged, or is not a {suffix} file. Export it again.") from error
    if not (np.abs(corners) <= _FARTHEST).all():
        raise InputError(f"The mesh has a vertex that is not a number, or is beyond {_FARTHEST:g}. Delete that vertex.")
    if suffix != ".stl":
        corners = corners[..., [0, 2, 1]] * (1, -1, 1)
    corners = corners[area_vectors(corners).any(axis=1)] + 0.0
    if len(corners) == 0:
        raise InputError(_NO_SURFACE)
    points = corners.reshape(-1, 3)
    low, high = points.min(axis=0), points.max(axis=0)
    middle, side = (low + high) / 2, (high - low).max()
    if as_at_first:
        points, rows = welded(points)
        points, triangles = (points - middle) / side, rows.reshape(-1, 3)
    else:
        points, triangles = _without_seams((points - middle) / side)
    normals, origins, triangles = creased(points, triangles)
    return Mesh(points[origins] if fitted else points[origins] * side + middle, normals, triangles)


def _corners(content: bytes, suffix: str, warn: Callable[[str], None]) -> Floats:
    """(t, 3, 3) in the file's own axes. Damage raises a ValueError."""
    if suffix in GLTF_SUFFIXES:
        return read_gltf(content, _check_count)
    if suffix == ".stl" and (corners := read_binary_stl(content)) is not None:
        _check_count(len(corners))
        return corners
    text, _ = webencodings.decode(content, "utf-8", "replace")  # names and comments come in any encoding
    vertices, faces, left_out = read_obj(text) if suffix == ".obj" else read_text_stl(text)
    kinds = " and ".join(left_out)
    if not faces and kinds:
        raise InputError(f"The mesh has only {kinds}, and a shape is made of faces. Export it again with faces.")
    if not faces:
        causes = "empty, damaged, or not in UTF-8" if suffix == ".obj" else "empty, cut short or damaged"
        raise InputError(f"The mesh has no faces: it is {causes}. Export it again as {suffix}.")
    if kinds:
        warn(f"Its {kinds} are left out, since a shape is made of faces. Delete them, or turn them into faces.")
    _check_count(sum(len(face) - 2 for face in faces))
    # Concave faces are cut with a tolerance that grows with their distance from the origin.
    return vertices[triangulated(vertices - vertices[faces[0][0]], faces)]


def _check_count(triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise InputError(
            f"The mesh has {triangles:,} triangles, and the limit is {MOST_TRIANGLES:,}. "
            "Simplify it, for instance with Blender's Decimate modifier."
        )


def _without_seams(corners: Floats) -> tuple[Floats, Integers]:
    """Points and triangles from (3t, 3). Corners that differ only by rounding, as sin 0 and sin 2π do, become one."""
    _, rows = welded(np.rint(corners * _WELDING_STEPS))
    points, triangles = corners[np.unique(rows, return_index=True)[1]], rows.reshape(-1, 3)
    distinct = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    if not distinct.any():
        raise InputError(_NO_SURFACE)
    return points, triangles[distinct]
