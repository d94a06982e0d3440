"""What a mesh writer is given: named parts, whose vertices are made a patch at a time to keep memory small."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sgsandbox.export.options import ExportOptions
from sgsandbox.geometry.fusion.bodies import ProgressCallback
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Integers, Solids
from sgsandbox.grammar.schema.look import Material

TRIANGLE, SEGMENT = 3, 2


class MeshPatch(NamedTuple):
    """n copies of one arrangement of vertices. Those along a crease, or between two colours, are repeated."""

    vertices: Floats  # (n, v, 3)
    normals: Floats | None  # (n, v, 3)
    colors: Integers  # (n, v) or (n, 1), sRGB as 0xRRGGBB
    elements: Integers  # (e, 3) triangles or (e, 2) segments, as rows of one copy's vertices
    weld_indices: Integers  # (v,) numbered from 0, and the same for a vertex and its repeats
    radii: Floats | None = None  # (n, v) of curves
    births: Floats | None = None  # steps, laid out like the colours

    @property
    def vertex_count(self) -> int:
        return len(self.vertices) * len(self.weld_indices)

    def indices(self, first: int) -> Integers:
        """(n × e, corners), where the patch's vertices are numbered from `first`."""
        return _repeated(self.elements, len(self.vertices), len(self.weld_indices), first)

    def welded(self, first: int) -> tuple[Floats, Integers]:
        """The vertices without repeats, and `indices` for those."""
        kept = np.empty(self.weld_indices.max() + 1, np.int64)
        kept[self.weld_indices] = np.arange(len(self.weld_indices))
        indices = _repeated(self.weld_indices[self.elements], len(self.vertices), len(kept), first)
        return self.vertices[:, kept].reshape(-1, 3), indices

    def per_element(self, values: Integers) -> Integers:
        """(n × e,) from values that are laid out like the colours."""
        return np.broadcast_to(values, self.vertices.shape[:2])[:, self.elements[:, 0]].ravel()


def _repeated(elements: Integers, copies: int, stride: int, first: int) -> Integers:
    starts = (first + stride * np.arange(copies)).astype(np.uint32)
    indices: Integers = starts[:, None] + elements.astype(np.uint32).ravel()
    return indices.reshape(-1, elements.shape[1])


class Part(NamedTuple):
    name: str
    material: Material
    corners: int  # TRIANGLE or SEGMENT
    has_normals: bool
    vertex_count: int
    welded_count: int
    element_count: int
    colors: Integers  # each that it uses, at least once
    patches: Callable[[Floats], Iterator[MeshPatch]]  # given the rotation from the world's axes to the file's
    is_two_sided: bool = False  # a user's mesh may be an open sheet
    has_radii: bool = False
    copies: tuple[Mesh, Solids] | None = None  # if it is made of copies of one mesh


class SizeLimit(NamedTuple):
    """A format's tightest size limit, and how much of it a model needs."""

    needed: int
    maximum: int
    unit: str


Z_UP = np.eye(3)
Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


@dataclass
class MeshModel:
    parts: list[Part]
    options: ExportOptions
    recipe: Callable[[], str]
    progress: ProgressCallback
    _written: int = 0

    def patches(self, part: Part, axes: Floats) -> Iterator[MeshPatch]:
        for patch in part.patches(axes):
            self.report()
            yield patch
            self._written += len(patch.vertices) * len(patch.elements)
        self.report()

    def report(self) -> None:
        self.progress(self._written / sum(part.element_count for part in self.parts))

    def names(self, forbidden: str) -> list[str]:
        """Distinct names for the parts, without the characters that a pattern matches."""
        names: list[str] = []
        for part in self.parts:
            name = safe_name(part.name, forbidden)
            while name in names:
                name += "_"
            names.append(name)
        return names


def safe_name(text: str, forbidden: str) -> str:
    return "".join(each if each.isprintable() and not re.match(forbidden, each) else "_" for each in text) or "_"
