"""The solids on the graphics card, in named groups that are replaced one at a time."""

from collections.abc import Hashable
from functools import cache
from typing import Any

import numpy as np
from panda3d.core import (
    CullFaceAttrib,
    Geom,
    GeomEnums,
    GeomNode,
    GeomTriangles,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    OmniBoundingVolume,
    Texture,
)

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Floats, Solids, half_extents
from sgsandbox.render.shaders import program

_BATCH = 16384  # at four texels each, the least that OpenGL allows in a buffer texture


def drawable(mesh: Mesh) -> Any:
    vertices = GeomVertexData("mesh", GeomVertexFormat.get_v3n3(), Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.hstack([mesh.vertices, mesh.normals]).astype(np.float32))
    triangles = GeomTriangles(Geom.UH_static)
    triangles.set_index_type(GeomEnums.NT_uint16)
    triangles.modify_vertices().modify_handle().copy_data_from(mesh.triangles.astype(np.uint16))
    geom = Geom(vertices)
    geom.add_primitive(triangles)
    return geom


def attach(parent: Any, geom: Any) -> Any:
    """Shaders place the vertices, so Panda3D must not cull by them."""
    node = GeomNode("drawable")
    node.add_geom(geom)
    node.set_bounds(OmniBoundingVolume())
    node.set_final(True)
    return parent.attach_new_node(node)


@cache
def _shape_geom(shape: str, coarse: bool) -> Any:
    # A sphere is traced inside a cube: perfectly round, for twelve triangles.
    return drawable(unit_mesh("cube" if shape == "sphere" else shape, coarse=coarse))


class Scene:
    def __init__(self) -> None:
        self.root = NodePath("scene")
        self._polyhedra, self._spheres = (
            self.root.attach_new_node("polyhedra"),
            self.root.attach_new_node("spheres"),
        )
        self._polyhedra.set_shader(program("solid.vert", "polyhedron.frag"))
        self._spheres.set_shader(program("solid.vert", "sphere.frag"))
        # The far side, so that a sphere stays visible when the camera is inside its cube.
        self._spheres.set_attrib(CullFaceAttrib.make_reverse())
        self._groups: dict[Hashable, list[Any]] = {}
        self._extents: dict[Hashable, Floats] = {}
        self._coarse = False
        self.changed = True

    def set_coarse(self, coarse: bool) -> None:
        """Fewer sides on round shapes, for a slow driver while things move."""
        if coarse != self._coarse:
            self._coarse = coarse
            self.changed |= not coarse
            for batch in (batch for group in self._groups.values() for batch in group):
                batch.node().set_geom(0, _shape_geom(batch.get_tag("shape"), coarse))

    def hide(self, name: Hashable) -> None:
        for batch in self._groups.pop(name, ()):
            batch.remove_node()
            self.changed = True
        self._extents.pop(name, None)

    def show(self, name: Hashable, solids: Solids, *, lit: Solids | None = None) -> None:
        """`lit` are those that the shadow map must cover, if not all."""
        self.hide(name)
        lit = solids if lit is None else lit
        if len(lit.shape):
            half = half_extents(lit)
            self._extents[name] = np.array([(lit.center - half).min(axis=0), (lit.center + half).max(axis=0)])
        texels = np.zeros((len(solids.shape), 4, 4), np.float32)
        texels[:, 0, :3], texels[:, 1], texels[:, 2, :3] = solids.center, solids.orientation, solids.size
        texels[:, 3, :3] = solids.color
        self._groups[name] = []
        for shape in np.unique(solids.shape):
            alike = texels[solids.shape == shape]
            for first in range(0, len(alike), _BATCH):
                self._groups[name].append(self._batch(SHAPES[shape], alike[first : first + _BATCH]))
                self.changed = True

    def _batch(self, shape: str, texels: Floats) -> Any:
        instances = Texture("instances")
        instances.setup_buffer_texture(4 * len(texels), Texture.T_float, Texture.F_rgba32, GeomEnums.UH_static)
        instances.set_ram_image(texels.tobytes())
        batch = attach(self._spheres if shape == "sphere" else self._polyhedra, _shape_geom(shape, self._coarse))
        batch.set_tag("shape", shape)
        batch.set_shader_input("instances", instances)
        batch.set_instance_count(len(texels))
        return batch

    def extent(self) -> Floats:
        """The lowest and the highest corner of what casts shadows."""
        corners = np.concatenate(list(self._extents.values()) or [np.zeros((1, 3))])
        return np.array([corners.min(axis=0), corners.max(axis=0)])
