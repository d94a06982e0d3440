"""As many solids, or segments of strands, as one call can draw."""

from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from panda3d.core import CullFaceAttrib, GeomEnums, ShaderAttrib, Texture

from sgsandbox.geometry.joints import FREE, Joints
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Floats
from sgsandbox.geometry.strands import Strands
from sgsandbox.geometry.topology import welded
from sgsandbox.grammar.schema.look import MATERIAL, Material
from sgsandbox.render.shaders import program
from sgsandbox.render.shapes import Shape, attach, drawable, points

LOD_LENGTHS = 1e10 * 0.8 ** np.arange(160)  # by LOD level: what is no larger becomes a point sprite or a ribbon
_TEXELS = 65536  # the least that OpenGL allows in a buffer texture
_BURIED = 0.99  # of its radius: a branch's first ball would flicker through the strand that it leaves


def longest_sides(sizes: Floats) -> Floats:
    longest: Floats = np.maximum(np.maximum(sizes[:, 0], sizes[:, 1]), sizes[:, 2])
    return longest


def material_texel(material: Material) -> tuple[float, float]:
    """As material.glsl explains."""
    return 0.38 * MATERIAL.choices.index(material.kind) + 0.24 * material.roughness, material.opacity


def buffer_of(texels: Floats) -> Any:
    texture = Texture("buffer")
    texture.setup_buffer_texture(texels.size // 4, Texture.T_float, Texture.F_rgba32, GeomEnums.UH_static)
    texture.set_ram_image(np.asarray(texels, np.float32).tobytes())
    return texture


def _texels_in(buffer: Any, count: int) -> Floats:
    return np.frombuffer(buffer.get_ram_image(), np.float32).reshape(count, -1, 4)


class SolidBatch:
    """Solids of one shape, the largest first."""

    CAPACITY = _TEXELS // 4

    def __init__(self, root: Any, draft_root: Any, shape: Shape) -> None:
        self.shape, self.coarse_triangles = shape, shape.coarse_triangles
        self._fine, self._coarse = attach(root, shape.fine), attach(draft_root, shape.coarse)
        self._small, self._point_sprites = attach(root, shape.coarse), attach(draft_root, points(0, 1))
        self._nodes = (self._fine, self._small, self._coarse, self._point_sprites)
        for meshes in (self._fine, self._small, self._coarse):
            meshes.set_shader(program("solid.vert", "sphere.frag" if shape.is_sphere else "polyhedron.frag"))
            if shape.is_sphere:  # the far side, so that it stays visible when the camera is inside its cube
                meshes.set_attrib(CullFaceAttrib.make_reverse())
            if shape.is_two_sided:
                meshes.set_two_sided(True)
        point_sprites = ShaderAttrib.make(program("point_sprite.vert", "point_sprite.frag"))
        self._point_sprites.set_attrib(point_sprites.set_flag(ShaderAttrib.F_shader_point_size, True))

    def fill(self, texels: Floats) -> None:
        self.count, self._mesh_count, self._fine_count = len(texels), -1, -1
        # By LOD level: how many solids keep their meshes.
        self.mesh_counts = np.searchsorted(-longest_sides(texels[:, 2]), -LOD_LENGTHS)
        self._instances = instances = buffer_of(texels)
        for node in self._nodes:
            node.set_shader_inputs(instances=instances, breadth=self.shape.breadth, skipped=0)

    @property
    def texels(self) -> Floats:
        return _texels_in(self._instances, self.count)

    def update_lod(self, lod_level: int) -> None:
        mesh_count = int(self.mesh_counts[lod_level])
        if mesh_count != self._mesh_count:
            self._mesh_count, point_sprites = mesh_count, self.count - mesh_count
            self._coarse.set_instance_count(mesh_count)
            self._point_sprites.node().set_geom(0, points(mesh_count, max(point_sprites, 1)))
            for node, count in ((self._coarse, mesh_count), (self._point_sprites, point_sprites)):
                (node.show if count else node.hide)()

    def update_detail(self, lod_level: int) -> None:
        """Outside drafts, what is small at this level has the coarse mesh."""
        fine_count = int(self.mesh_counts[lod_level])
        if fine_count != self._fine_count:
            self._fine_count = fine_count
            self._small.set_shader_input("skipped", fine_count)
            for node, count in ((self._fine, fine_count), (self._small, self.count - fine_count)):
                node.set_instance_count(count)
                (node.show if count else node.hide)()

    def remove(self) -> None:
        for node in self._nodes:
            node.remove_node()


def strand_texels(strands: Strands, joints: Joints) -> Floats:
    """(m, 6, 4), as strand.glsl reads them. A free end has no tangent, so its ball keeps its own normals."""
    ends = strands.segments
    texels = np.empty((len(ends), 3, 2, 4), np.float32)
    texels[:, 0] = np.column_stack([strands.points, strands.radius]).take(ends, axis=0)
    texels[:, 1] = np.pad(strands.color, [(0, 0), (0, 1)]).take(ends, axis=0)
    texels[:, 2, :, :3], texels[:, 2, :, 3] = joints.tangents, joints.leans
    texels[:, 0, :, 3][joints.buried] *= _BURIED
    texels[:, 2][joints.partners == FREE] = 0
    return texels.reshape(-1, 6, 4)


@lru_cache(4)
def _copies(count: int, *, are_boxes: bool) -> Any:
    """Unit cubes or squares in one mesh, which a software driver draws far faster than as instances."""
    if are_boxes:
        corners, rows = welded(unit_mesh("cube").vertices)
        triangles = rows[unit_mesh("cube").triangles]
    else:
        corners, triangles = np.array([*product((-0.5, 0.5), (-0.5, 0.5), [0])]), np.array([[0, 2, 1], [1, 2, 3]])
    vertices, firsts = np.tile(corners, (count, 1)), len(corners) * np.arange(count)[:, None, None]
    return drawable(Mesh(vertices, np.zeros_like(vertices), (firsts + triangles).reshape(-1, 3)))


class StrandBatch:
    """Segments that are each traced inside a box. In a draft they are ribbons, if all of them are thin."""

    CAPACITY = _TEXELS // 8
    coarse_triangles = 12

    def __init__(self, root: Any, draft_root: Any, texels: Floats, material: Material) -> None:
        self.count, instances = len(texels), buffer_of(texels)
        self._instances, self.material = instances, material
        self.mesh_counts = self.count * (2 * texels[:, :2, 3].max() > LOD_LENGTHS)
        boxes, squares = _copies(self.count, are_boxes=True), _copies(self.count, are_boxes=False)
        self._fine, self._coarse = attach(root, boxes), attach(draft_root, boxes)
        for node in (self._fine, self._coarse):
            node.set_shader(program("strand.vert", "strand.frag"))
            node.set_attrib(CullFaceAttrib.make_reverse())  # as for a sphere
        self._ribbons = attach(draft_root, squares)
        self._ribbons.set_shader(program("ribbon.vert", "ribbon.frag"))
        self._ribbons.set_two_sided(True)
        for node in (self._fine, self._coarse, self._ribbons):
            node.set_shader_inputs(instances=instances, material=material_texel(material))

    @property
    def texels(self) -> Floats:
        return _texels_in(self._instances, self.count)

    def update_lod(self, lod_level: int) -> None:
        shown, hidden = (self._coarse, self._ribbons) if self.mesh_counts[lod_level] else (self._ribbons, self._coarse)
        shown.show()
        hidden.hide()

    def remove(self) -> None:
        for node in (self._fine, self._coarse, self._ribbons):
            node.remove_node()
