"""The solids on the GPU, in named groups that are replaced one at a time."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from panda3d.core import CullFaceAttrib, GeomEnums, NodePath, ShaderAttrib, Texture

from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Solids
from sgsandbox.render.camera import bounds
from sgsandbox.render.shaders import program
from sgsandbox.render.shapes import Shape, attach, points, shape_of

_BATCH = 16384  # at four texels each, the least that OpenGL allows in a buffer texture
_DRAFT_TRIANGLES = 120_000
_LARGEST_POINT_SPRITE = 1 / 25  # a solid larger than this share of the scene always keeps its mesh
_LOD_LENGTHS = 1e10 * 0.8 ** np.arange(160)  # by LOD level: solids no longer than this become point sprites


def _lengths(sizes: Floats) -> Floats:
    longest: Floats = np.maximum(np.maximum(sizes[:, 0], sizes[:, 1]), sizes[:, 2])
    return longest


def _buffer(texels: Floats) -> Any:
    texture = Texture("buffer")
    texture.setup_buffer_texture(texels.size // 4, Texture.T_float, Texture.F_rgba32, GeomEnums.UH_static)
    texture.set_ram_image(np.asarray(texels, np.float32).tobytes())
    return texture


class _Batch:
    """Solids of one shape, the largest first."""

    def __init__(self, scene: "Scene", shape: Shape) -> None:
        self.shape = shape
        self._fine, self._coarse = attach(scene.root, shape.fine), attach(scene.draft_root, shape.coarse)
        self._point_sprites = attach(scene.draft_root, points(0, 1))
        for meshes in (self._fine, self._coarse):
            meshes.set_shader(program("solid.vert", "sphere.frag" if shape.is_sphere else "polyhedron.frag"))
            if shape.is_sphere:  # the far side, so that it stays visible when the camera is inside its cube
                meshes.set_attrib(CullFaceAttrib.make_reverse())
            if shape.is_two_sided:
                meshes.set_two_sided(True)
        point_sprites = ShaderAttrib.make(program("point_sprite.vert", "point_sprite.frag"))
        self._point_sprites.set_attrib(point_sprites.set_flag(ShaderAttrib.F_shader_point_size, True))

    def fill(self, texels: Floats) -> None:
        self.count, self._mesh_count = len(texels), -1
        # By LOD level: how many solids keep their meshes.
        self.mesh_counts = np.searchsorted(-_lengths(texels[:, 2]), -_LOD_LENGTHS)
        self._fine.set_instance_count(self.count)
        instances = _buffer(texels)
        for node in (self._fine, self._coarse, self._point_sprites):
            node.set_shader_inputs(instances=instances, breadth=self.shape.breadth)

    def update_lod(self, lod_level: int) -> None:
        mesh_count = int(self.mesh_counts[lod_level])
        if mesh_count != self._mesh_count:
            self._mesh_count, point_sprites = mesh_count, self.count - mesh_count
            self._coarse.set_instance_count(mesh_count)
            self._point_sprites.node().set_geom(0, points(mesh_count, max(point_sprites, 1)))
            for node, count in ((self._coarse, mesh_count), (self._point_sprites, point_sprites)):
                (node.show if count else node.hide)()

    def remove(self) -> None:
        for node in (self._fine, self._coarse, self._point_sprites):
            node.remove_node()


class Scene:
    """`root` has full detail. `draft_root` has coarse meshes, and point sprites for a large scene's small solids."""

    def __init__(self) -> None:
        self.root, self.draft_root = NodePath("scene"), NodePath("draft")
        self._groups: dict[Hashable, list[_Batch]] = {}
        self._extents: dict[Hashable, Floats] = {}
        self.count = self._lod_level = 0
        self._stale_lod: set[Hashable] = set()
        self._triangles = np.zeros(len(_LOD_LENGTHS), np.int64)  # by LOD level: of the solids that keep their meshes
        self._bounding_sphere: tuple[Floats, float] | None = None
        self._extra_meshes: Sequence[Mesh] = ()
        self._shapes: dict[int, Shape] = {}
        self.set_materials([])

    def set_extra_meshes(self, meshes: Sequence[Mesh]) -> None:
        """What `Solids.shape` means from len(SHAPES) upward, in groups shown from now on. Each fits the unit cube."""
        if list(map(id, meshes)) != list(map(id, self._extra_meshes)):
            self._extra_meshes, self._shapes = meshes, {}

    def set_materials(self, materials: list[int]) -> None:
        """One for each template, as an index into `MATERIAL.choices`."""
        table = _buffer(np.repeat(materials or [0], 4))
        for root in (self.root, self.draft_root):
            root.set_shader_input("materials", table)
        self.changed = True

    def hide(self, name: Hashable) -> None:
        for batch in self._pop_group(name):
            batch.remove()

    def _pop_group(self, name: Hashable) -> list[_Batch]:
        self._extents.pop(name, None)
        self._stale_lod.discard(name)
        self._bounding_sphere, batches = None, self._groups.pop(name, [])
        for batch in batches:
            self._update_counts(batch, -1)
        return batches

    def show(self, name: Hashable, solids: Solids, *, shadow_bounds: Floats | None = None) -> None:
        """`shadow_bounds` is the box that shadow maps must cover. By default it is the solids' bounding box."""
        spare = self._pop_group(name)
        self._stale_lod.add(name)
        if shadow_bounds is not None or len(solids.shape):
            self._extents[name] = bounds(solids) if shadow_bounds is None else shadow_bounds
        texels = np.zeros((len(solids.shape), 4, 4), np.float32)
        texels[:, 0, :3], texels[:, 1], texels[:, 2, :3] = solids.center, solids.orientation, solids.size
        texels[:, 3, :3], texels[:, 3, 3] = solids.color, solids.template
        largest_first = np.argsort(-_lengths(texels[:, 2]), kind="stable")
        self._groups[name] = []
        for number in np.unique(solids.shape).tolist():
            if number not in self._shapes:
                self._shapes[number] = shape_of(number, self._extra_meshes)
            alike = texels[largest_first[solids.shape[largest_first] == number]]
            for first in range(0, len(alike), _BATCH):
                shape = self._shapes[number]
                batch = spare.pop(0) if spare and spare[0].shape is shape else _Batch(self, shape)
                batch.fill(alike[first : first + _BATCH])
                self._groups[name].append(batch)
                self._update_counts(batch, 1)
        for batch in spare:
            batch.remove()

    def _update_counts(self, batch: _Batch, sign: int) -> None:
        self.count += sign * batch.count
        self._triangles += sign * batch.mesh_counts * batch.shape.coarse_triangles
        self.changed = True

    def update_lod(self) -> None:
        """Picks the LOD level of `draft_root`: the largest solids keep their meshes, within a budget of triangles."""
        allowed = (self._triangles <= _DRAFT_TRIANGLES) | (
            2 * self.bounding_sphere()[1] * _LARGEST_POINT_SPRITE <= _LOD_LENGTHS
        )
        lod_level = max(int(allowed.sum()) - 1, 0)
        for name in self._stale_lod if lod_level == self._lod_level else self._groups:
            for batch in self._groups[name]:
                batch.update_lod(lod_level)
        self._lod_level, self._stale_lod = lod_level, set()

    def bounding_sphere(self) -> tuple[Floats, float]:
        """The centre and radius of a sphere around everything that casts shadows."""
        if self._bounding_sphere is None:
            corners = np.concatenate(list(self._extents.values()) or [np.array([[-1.0] * 3, [1.0] * 3])])
            low, high = corners.min(axis=0), corners.max(axis=0)
            self._bounding_sphere = (low + high) / 2, max(float(np.linalg.norm(high - low)) * 0.51, 1e-3)
        return self._bounding_sphere
