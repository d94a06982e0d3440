"""The solids on the graphics card, in named groups that are replaced one at a time."""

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
_SKETCH_TRIANGLES = 120_000
_NEVER_SPECKS = 1 / 25  # solids larger than this part of the scene
_LADDER = 1e10 * 0.8 ** np.arange(160)  # the lengths at which solids may turn into specks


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
        self._fine, self._coarse = attach(scene.root, shape.fine), attach(scene.sketch, shape.coarse)
        self._specks = attach(scene.sketch, points(0, 1))
        for meshes in (self._fine, self._coarse):
            meshes.set_shader(program("solid.vert", "sphere.frag" if shape.is_sphere else "polyhedron.frag"))
            if shape.is_sphere:  # the far side, so that it stays visible when the camera is inside its cube
                meshes.set_attrib(CullFaceAttrib.make_reverse())
            if shape.is_two_sided:
                meshes.set_two_sided(True)
        specks = ShaderAttrib.make(program("speck.vert", "speck.frag"))
        self._specks.set_attrib(specks.set_flag(ShaderAttrib.F_shader_point_size, True))

    def fill(self, texels: Floats) -> None:
        self.count, self._whole = len(texels), -1
        # How many are longer than each rung of the ladder.
        self.longer = np.searchsorted(-_lengths(texels[:, 2]), -_LADDER)
        self._fine.set_instance_count(self.count)
        instances = _buffer(texels)
        for node in (self._fine, self._coarse, self._specks):
            node.set_shader_inputs(instances=instances, breadth=self.shape.breadth)

    def simplify(self, rung: int) -> None:
        whole = int(self.longer[rung])
        if whole != self._whole:
            self._whole, specks = whole, self.count - whole
            self._coarse.set_instance_count(whole)
            self._specks.node().set_geom(0, points(whole, max(specks, 1)))
            for node, count in ((self._coarse, whole), (self._specks, specks)):
                (node.show if count else node.hide)()

    def remove(self) -> None:
        for node in (self._fine, self._coarse, self._specks):
            node.remove_node()


class Scene:
    """`root` draws it in full. `sketch` has coarse meshes, and in a crowded scene the smallest solids as points."""

    def __init__(self) -> None:
        self.root, self.sketch = NodePath("scene"), NodePath("sketch")
        self._groups: dict[Hashable, list[_Batch]] = {}
        self._extents: dict[Hashable, Floats] = {}
        self.count = self._rung = 0
        self._unsimplified: set[Hashable] = set()
        self._triangles = np.zeros(len(_LADDER), np.int64)  # of the solids above each rung
        self._ball: tuple[Floats, float] | None = None
        self._extra_meshes: Sequence[Mesh] = ()
        self._shapes: dict[int, Shape] = {}
        self.set_materials([])

    def set_extra_meshes(self, meshes: Sequence[Mesh]) -> None:
        """What `Solids.shape` means from len(SHAPES) upward, in groups shown from now on. Each fits the unit cube."""
        if list(map(id, meshes)) != list(map(id, self._extra_meshes)):
            self._extra_meshes, self._shapes = meshes, {}

    def set_materials(self, materials: list[int]) -> None:
        """One for each template, as a position in `MATERIAL.choices`."""
        table = _buffer(np.repeat(materials or [0], 4))
        for root in (self.root, self.sketch):
            root.set_shader_input("materials", table)
        self.changed = True

    def hide(self, name: Hashable) -> None:
        for batch in self._take_out(name):
            batch.remove()

    def _take_out(self, name: Hashable) -> list[_Batch]:
        self._extents.pop(name, None)
        self._unsimplified.discard(name)
        self._ball, batches = None, self._groups.pop(name, [])
        for batch in batches:
            self._tally(batch, -1)
        return batches

    def show(self, name: Hashable, solids: Solids, *, lit: Floats | None = None) -> None:
        """`lit` is the box that shadows must cover, if not that of the solids."""
        spare = self._take_out(name)
        self._unsimplified.add(name)
        if lit is not None or len(solids.shape):
            self._extents[name] = bounds(solids) if lit is None else lit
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
                self._tally(batch, 1)
        for batch in spare:
            batch.remove()

    def _tally(self, batch: _Batch, sign: int) -> None:
        self.count += sign * batch.count
        self._triangles += sign * batch.longer * batch.shape.coarse_triangles
        self.changed = True

    def simplify(self) -> None:
        """Brings `sketch` up to date: the largest solids keep their meshes, for as long as its triangles last."""
        allowed = (self._triangles <= _SKETCH_TRIANGLES) | (2 * self.ball()[1] * _NEVER_SPECKS <= _LADDER)
        rung = max(int(allowed.sum()) - 1, 0)
        for name in self._unsimplified if rung == self._rung else self._groups:
            for batch in self._groups[name]:
                batch.simplify(rung)
        self._rung, self._unsimplified = rung, set()

    def ball(self) -> tuple[Floats, float]:
        """The middle and radius of a ball round what casts shadows."""
        if self._ball is None:
            corners = np.concatenate(list(self._extents.values()) or [np.array([[-1.0] * 3, [1.0] * 3])])
            low, high = corners.min(axis=0), corners.max(axis=0)
            self._ball = (low + high) / 2, max(float(np.linalg.norm(high - low)) * 0.51, 1e-3)
        return self._ball
