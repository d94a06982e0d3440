"""The solids and strands on the GPU, in named groups that are replaced one at a time."""

from collections.abc import Hashable, Sequence

import numpy as np
from panda3d.core import NodePath

from sgsandbox.geometry.joints import Joints
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Solids
from sgsandbox.geometry.strands import Strands
from sgsandbox.grammar.schema.look import Material
from sgsandbox.render.batches import (
    LOD_LENGTHS,
    SolidBatch,
    StrandBatch,
    buffer_of,
    longest_sides,
    material_texel,
    strand_texels,
)
from sgsandbox.render.camera import bounds
from sgsandbox.render.shapes import Shape, shape_of

_DRAFT_TRIANGLES, _FEW_TRIANGLES = 120_000, 15_000
_LARGEST_POINT_SPRITE = 1 / 25  # a solid larger than this share of the scene always keeps its mesh

_Batch = SolidBatch | StrandBatch


class Scene:
    """`root` has all the detail that shows. `draft_root` has coarse meshes, and sprites and ribbons in a crowd."""

    def __init__(self) -> None:
        self.root, self.draft_root = NodePath("scene"), NodePath("draft")
        self._groups: dict[Hashable, list[_Batch]] = {}
        self._extents: dict[Hashable, Floats] = {}
        self.count = self._lod_level = 0
        self._stale_lod: set[Hashable] = set()
        self._triangles = np.zeros(len(LOD_LENGTHS), np.int64)  # by LOD level: of the solids that keep their meshes
        self._bounding_sphere: tuple[Floats, float] | None = None
        self._extra_meshes: Sequence[Mesh] = ()
        self._shapes: dict[int, Shape] = {}
        self.set_materials([])

    def set_extra_meshes(self, meshes: Sequence[Mesh]) -> None:
        """What `Solids.shape` means from len(SHAPES) upward, in groups shown from now on. Each fits the unit cube."""
        if list(map(id, meshes)) != list(map(id, self._extra_meshes)):
            self._extra_meshes, self._shapes = meshes, {}

    def set_materials(self, materials: list[Material]) -> None:
        """One for each template."""
        self.materials = materials
        table = buffer_of(np.array([(*material_texel(each), 0, 0) for each in materials or [Material()]]))
        for root in (self.root, self.draft_root):
            root.set_shader_input("materials", table)
        self.changed = True

    @property
    def batches(self) -> list[_Batch]:
        return [batch for group in self._groups.values() for batch in group]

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
        largest_first = np.argsort(-longest_sides(texels[:, 2]), kind="stable")
        self._groups[name] = []
        for number in np.unique(solids.shape).tolist():
            if number not in self._shapes:
                self._shapes[number] = shape_of(number, self._extra_meshes)
            alike = texels[largest_first[solids.shape[largest_first] == number]]
            for first in range(0, len(alike), SolidBatch.CAPACITY):
                shape = self._shapes[number]
                if spare and isinstance(batch := spare[0], SolidBatch) and batch.shape is shape:
                    del spare[0]
                else:
                    batch = SolidBatch(self.root, self.draft_root, shape)
                batch.fill(alike[first : first + SolidBatch.CAPACITY])
                self._groups[name].append(batch)
                self._update_counts(batch, 1)
        for batch in spare:
            batch.remove()

    def show_strands(
        self,
        name: Hashable,
        strands: Strands,
        joints: Joints,
        material: Material,
        *,
        shadow_bounds: Floats | None = None,
    ) -> None:
        """Like `show`. There must be at least one segment."""
        self.hide(name)
        self._stale_lod.add(name)
        points, radius = np.ascontiguousarray(strands.points.T), strands.radius
        own_bounds = np.array([(points - radius).min(axis=1), (points + radius).max(axis=1)])
        self._extents[name] = own_bounds if shadow_bounds is None else shadow_bounds
        texels = strand_texels(strands, joints)
        self._groups[name] = [
            StrandBatch(self.root, self.draft_root, texels[first : first + StrandBatch.CAPACITY], material)
            for first in range(0, len(texels), StrandBatch.CAPACITY)
        ]
        for batch in self._groups[name]:
            self._update_counts(batch, 1)

    def _update_counts(self, batch: _Batch, sign: int) -> None:
        self.count += sign * batch.count
        self._triangles += sign * batch.mesh_counts * batch.coarse_triangles
        self.changed = True

    def update_lod(self, unseen: float = 0) -> None:
        """Picks the LOD level of `draft_root`: the largest solids keep their meshes, within a budget of triangles.

        The shape of a solid that is no longer than `unseen` would not show, so in a crowd it never keeps its mesh.
        """
        budgets = np.where(unseen <= LOD_LENGTHS, _DRAFT_TRIANGLES, _FEW_TRIANGLES)
        allowed = (self._triangles <= budgets) | (2 * self.bounding_sphere()[1] * _LARGEST_POINT_SPRITE <= LOD_LENGTHS)
        lod_level = max(int(allowed.sum()) - 1, 0)
        for name in self._stale_lod if lod_level == self._lod_level else self._groups:
            for batch in self._groups[name]:
                batch.update_lod(lod_level)
        self._lod_level, self._stale_lod = lod_level, set()

    def update_detail(self, length: float) -> None:
        """In `root`, solids that are no larger than this get their coarse meshes."""
        lod_level = min(int(np.searchsorted(-LOD_LENGTHS, -length)), len(LOD_LENGTHS) - 1)
        for batch in self.batches:
            if isinstance(batch, SolidBatch):
                batch.update_detail(lod_level)

    def bounding_sphere(self) -> tuple[Floats, float]:
        """The centre and radius of a sphere around everything that casts shadows."""
        if self._bounding_sphere is None:
            corners = np.concatenate(list(self._extents.values()) or [np.array([[-1.0] * 3, [1.0] * 3])])
            low, high = corners.min(axis=0), corners.max(axis=0)
            self._bounding_sphere = (low + high) / 2, max(float(np.linalg.norm(high - low)) * 0.51, 1e-3)
        return self._bounding_sphere
