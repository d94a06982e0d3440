"""A scene as the tables that hits.glsl reads."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, rotation_matrices
from sgsandbox.grammar.schema.look import Material
from sgsandbox.render.batches import SolidBatch, StrandBatch, material_texel
from sgsandbox.render.scene import Scene
from sgsandbox.render.tracing.box_tree import box_tree

_EXACT = ("cube", "sphere", "cylinder", "cone")  # a part's kind is its place here, or one of the next two
_STRAND, _FIRST_MESH = 4, 5
_LEAST_GLOWING = material_texel(Material("glowing", 0.0))[0] - 0.01
_LEAST_PICKS = 1024


class Tables(NamedTuple):
    """Each array is a buffer texture of that name. A part is a solid, or a segment of a strand."""

    buffers: dict[str, Floats]
    part_count: int
    glowing_area: float  # the sum of the squared radii of the glowing parts
    macros: tuple[str, ...]


class _Parts(NamedTuple):
    texels: Floats  # (n, 4, 4)
    low: Floats
    high: Floats
    radius: Floats  # of the bounding sphere


def _solid_parts(batch: SolidBatch, kind: int, materials: Floats) -> _Parts:
    texels = batch.texels.copy()
    surfaces = materials[texels[:, 3, 3].astype(int).clip(0, len(materials) - 1)]
    texels[:, 0, 3], texels[:, 3, 3], texels[:, 2, 3] = kind, surfaces[:, 0], surfaces[:, 1]
    texels = texels[(texels[:, 2, :3] > 0).sum(axis=1) > 1]
    size = texels[:, 2, :3] = np.maximum(texels[:, 2, :3], 1e-4 * texels[:, 2, :3].max(axis=1, keepdims=True))
    sides = rotation_matrices(texels[:, 1]) * size[:, None] / 2
    is_sphere = batch.shape.is_sphere
    half = np.linalg.norm(sides, axis=2) if is_sphere else np.abs(sides).sum(axis=2)
    radius = size.max(axis=1) / 2 if is_sphere else np.linalg.norm(size, axis=1) / 2
    return _Parts(texels, texels[:, 0, :3] - half, texels[:, 0, :3] + half, radius)


def _strand_parts(batch: StrandBatch, first: int) -> _Parts:
    """`first` is its first row in the table of segments, which has what only shading needs."""
    segments, (surface, opacity) = batch.texels, material_texel(batch.material)
    texels, ends, radii = segments[:, :4].copy(), segments[:, :2, :3], segments[:, :2, 3:]
    texels[:, 0, 3], texels[:, 3, 3], texels[:, 2, 3] = _STRAND, surface, opacity
    texels[:, 2, 0], texels[:, 2, 1] = segments[:, 0, 3], first + np.arange(len(segments))
    radius = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / 2 + radii.max(axis=(1, 2))
    return _Parts(texels, (ends - radii).min(axis=1), (ends + radii).max(axis=1), radius)


def _picks(areas: Floats) -> Floats:
    """Rows of parts, each as often as its share of the area, so that a shader picks one with a single look-up."""
    count, total = max(_LEAST_PICKS, 2 * int(np.count_nonzero(areas))), np.cumsum(areas, dtype=float)
    return np.repeat(np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1]), 4)


def tables_of(scene: Scene) -> Generator[None, None, Tables]:
    """Yields often, since a large scene takes seconds."""
    materials = np.array([material_texel(each) for each in scene.materials or [Material()]])
    meshes: dict[int, Mesh] = {}
    found, segments = [], list[Floats]()
    for batch in scene.batches:
        if isinstance(batch, StrandBatch):
            found.append(_strand_parts(batch, sum(map(len, segments))))
            segments.append(batch.texels)
        elif (number := batch.shape.number) < len(SHAPES) and SHAPES[number] in _EXACT:
            found.append(_solid_parts(batch, _EXACT.index(SHAPES[number]), materials))
        else:
            mesh = meshes.setdefault(id(batch.shape.mesh), batch.shape.mesh)
            found.append(_solid_parts(batch, _FIRST_MESH + list(meshes).index(id(mesh)), materials))
        yield
    if not any(each.texels[:, 2, 3].any() for each in found):
        return Tables({}, 0, 0.0, ())
    every = [np.concatenate(column) for column in zip(*found, strict=True)]
    parts = _Parts(*(column[every[0][:, 2, 3] > 0] for column in every))
    tree = yield from box_tree(parts.low, parts.high)
    texels, nodes, triangles, mesh_rows = parts.texels[tree.order], [tree.texels], list[Floats](), []
    for mesh in meshes.values():
        corners = mesh.vertices[mesh.triangles]
        own = yield from box_tree(corners.min(axis=1) - 1e-5, corners.max(axis=1) + 1e-5)
        mesh_rows.append((sum(map(len, nodes)), len(corners), sum(map(len, triangles)), 0))
        nodes.append(own.texels)
        with_normals = np.concatenate([corners, mesh.normals[mesh.triangles]], axis=1)[own.order]
        triangles.append(np.pad(with_normals, ((0, 0), (0, 0), (0, 1))))
    areas = np.where(texels[:, 3, 3] > _LEAST_GLOWING, parts.radius[tree.order] ** 2, 0)
    lists = {"nodes": nodes, "segments": segments, "triangles": triangles}
    buffers = {name: np.concatenate(each) for name, each in lists.items() if each}
    buffers |= {"parts": texels, "meshes": np.array(mesh_rows), "glowing_parts": _picks(areas)}
    kinds = texels[:, 0, 3]
    macros = {"ROUND": ((kinds > 0) & (kinds < _STRAND)).any(), "STRANDS": segments, "MESHES": meshes}
    return Tables(buffers, len(texels), float(areas.sum()), tuple(name for name, is_on in macros.items() if is_on))
