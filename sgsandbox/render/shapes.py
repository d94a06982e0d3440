"""Meshes as Panda3D draws them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import (
    Geom,
    GeomEnums,
    GeomNode,
    GeomPoints,
    GeomTriangles,
    GeomVertexData,
    GeomVertexFormat,
    OmniBoundingVolume,
)

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_mesh


def drawable(mesh: Mesh) -> Any:
    vertices = GeomVertexData("mesh", GeomVertexFormat.get_v3n3(), Geom.UH_static)
    corners = np.ascontiguousarray(np.hstack([mesh.vertices, mesh.normals]), np.float32)
    vertices.modify_array_handle(0).copy_data_from(corners)
    triangles = GeomTriangles(Geom.UH_static)
    triangles.set_index_type(GeomEnums.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(np.ascontiguousarray(mesh.triangles, np.uint32))
    geom = Geom(vertices)
    geom.add_primitive(triangles)
    return geom


def points(first: int, count: int) -> Any:
    """Empty vertices, which a shader positions by gl_VertexID."""
    vertices = GeomVertexData("points", GeomVertexFormat.get_v3(), Geom.UH_static)
    vertices.set_num_rows(first + count)
    primitive = GeomPoints(Geom.UH_static)
    primitive.add_consecutive_vertices(first, count)
    geom = Geom(vertices)
    geom.add_primitive(primitive)
    return geom


def attach(parent: Any, geom: Any) -> Any:
    """Shaders position the vertices, so Panda3D must not cull by them."""
    node = GeomNode("drawable")
    node.add_geom(geom)
    node.set_bounds(OmniBoundingVolume())
    node.set_final(True)
    return parent.attach_new_node(node)


class Shape(NamedTuple):
    fine: Any
    coarse: Any
    coarse_triangles: int
    breadth: float  # the side of a square as large as its mean silhouette, at size 1
    is_sphere: bool
    is_two_sided: bool
    number: int
    mesh: Mesh


def breadth_of(mesh: Mesh) -> float:
    corners = mesh.vertices[mesh.triangles]
    area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2
    return float(min(area, 6.0) ** 0.5 / 2)


def shape_of(number: int, extra_meshes: Sequence[Mesh]) -> Shape:
    """The meshes for a value of `Solids.shape`. An extra mesh may be open, so both of its sides show."""
    is_extra = number >= len(SHAPES)
    is_sphere = not is_extra and SHAPES[number] == "sphere"
    if is_extra:
        exact = fine = coarse = extra_meshes[number - len(SHAPES)]
    else:
        # A sphere is traced inside a cube: perfectly round, for twelve triangles.
        name = "cube" if is_sphere else SHAPES[number]
        exact, fine, coarse = unit_mesh(SHAPES[number]), unit_mesh(name), unit_mesh(name, coarse=True)
    geom, breadth = drawable(fine), breadth_of(exact)
    return Shape(
        geom, geom if is_extra else drawable(coarse), len(coarse.triangles), breadth, is_sphere, is_extra, number, exact
    )
