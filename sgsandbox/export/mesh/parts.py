"""Makes a model's parts from solids, paths, strands or a fused body."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from sgsandbox.export.mesh.births import codes_and_births, with_births
from sgsandbox.export.mesh.model import SEGMENT, TRIANGLE, Z_UP, MeshModel, MeshPatch, Part
from sgsandbox.export.mesh.selection import select, template_mesh
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry import SIDES
from sgsandbox.geometry.fusion.bodies import Body, packed, portion, slices
from sgsandbox.geometry.meshes import Mesh, unit_vectors
from sgsandbox.geometry.solids import Floats, Solids, rotation_matrices
from sgsandbox.geometry.spines import Spines, spines_of
from sgsandbox.geometry.strands import Strands
from sgsandbox.geometry.topology import welded
from sgsandbox.geometry.tubes import Polyline, spine_of, tube_counts, tubes
from sgsandbox.grammar.schema.look import Material
from sgsandbox.interrupts import Uninterrupted

_VERTICES_AT_ONCE = 60_000
_FUSING_SHARE = 0.85
_THIN = 1 / 200  # of the whole kind's length: a strand with less radius is a level of detail lower


def model_of(source: ExportSource, options: ExportOptions) -> tuple[MeshModel, list[str]]:
    """Returns the model, and notes for the user."""
    grammar, chosen = source.grammar, select(with_births(source) if options.births else source, options)
    writing = partial(source.progress, "Writing the mesh")
    notes = (
        ["The mesh has no paths, since no chosen agent has moved."] if options.paths and not chosen.polylines else []
    )
    materials = grammar.materials
    if options.solid:
        with Uninterrupted():
            from sgsandbox.export.mesh.solid import fused, material_of  # SciPy and Manifold are slow to import

        fusing = portion(partial(source.progress, "Fusing"), 0, _FUSING_SHARE)
        fusion, fusion_notes = fused(grammar, chosen, options, fusing)
        whole = _of_body("solid", material_of(grammar, chosen), fusion.body)
        return MeshModel([whole], options, source.recipe, portion(writing, _FUSING_SHARE, 1)), notes + fusion_notes
    parts = [
        _of_solids(name, materials[name], template_mesh(grammar, name, options.detail), solids)._replace(
            is_two_sided=grammar.templates[name].shape in grammar.shapes
        )
        for name, solids in chosen.solids.items()
    ]
    parts += [_of_paths(f"{name} paths", materials[name], each, options) for name, each in chosen.polylines.items()]
    parts += [_of_strands(kind, materials[kind], each, options) for kind, each in chosen.strands.items()]
    return MeshModel(parts, options, source.recipe, writing), notes


def _of_solids(name: str, material: Material, mesh: Mesh, solids: Solids) -> Part:
    colors, (points, weld_indices) = codes_and_births(solids.color)[0], welded(mesh.vertices)

    def patches(axes: Floats) -> Iterator[MeshPatch]:
        for rows in slices(len(colors), max(_VERTICES_AT_ONCE // len(weld_indices), 1)):
            some = solids.select(rows)
            turned = rotation_matrices(some.orientation).transpose(0, 2, 1) @ axes.T
            vertices = mesh.vertices @ (turned * some.size[:, :, None])
            vertices += (some.center @ axes.T)[:, None]
            # Normals stretch by the inverse of the size, which a flat solid does not quite have.
            proportions = np.maximum(some.size / some.size.max(axis=1, keepdims=True), 1e-9)
            normals = unit_vectors(mesh.normals @ (turned / proportions[:, :, None]))
            codes, births = codes_and_births(some.color[:, None])
            yield MeshPatch(vertices, normals, codes, mesh.triangles, weld_indices, births=births)

    repeated, distinct, triangles = (len(colors) * len(each) for each in (weld_indices, points, mesh.triangles))
    return Part(name, material, TRIANGLE, True, repeated, distinct, triangles, colors, patches, copies=(mesh, solids))


def _of_paths(name: str, material: Material, polylines: list[Polyline], options: ExportOptions) -> Part:
    if options.paths == "curves":
        lines = [
            Strands(points, width / 2, color, np.arange(len(points) - 1)[:, None] + np.arange(2))
            for points, width, color in polylines
        ]
        return _of_curves(name, material, lines, has_radii=False)

    def batches(axes: Floats) -> Iterator[tuple[Spines, int]]:
        return ((spine_of(each._replace(points=each.points @ axes.T)), SIDES[options.detail]) for each in polylines)

    return _of_tubes(name, material, batches)


def _of_strands(name: str, material: Material, strands: Strands, options: ExportOptions) -> Part:
    if options.strands == "curves":
        return _of_curves(name, material, [strands], has_radii=True)
    whole = spines_of(strands)
    is_thin = np.maximum.reduceat(whole.radius, whole.starts[:-1]) < _THIN * np.ptp(whole.points, axis=0).max()
    groups = [(whole.select(~is_thin), options.detail), (whole.select(is_thin), max(options.detail - 1, min(SIDES)))]

    def batches(axes: Floats) -> Iterator[tuple[Spines, int]]:
        for spines, detail in groups:
            firsts = np.unique(spines.starts[:-1] * SIDES[detail] // _VERTICES_AT_ONCE, return_index=True)[1]
            for first, last in pairwise([*firsts, len(spines.endings)]):
                some = spines.select(slice(first, last))
                yield some._replace(points=some.points @ axes.T, tangents=some.tangents @ axes.T), SIDES[detail]

    return _of_tubes(name, material, batches)


def _of_tubes(name: str, material: Material, batches: Callable[[Floats], Iterator[tuple[Spines, int]]]) -> Part:
    """`batches` yields spines in a file's axes, each with the sides of its tubes."""

    def patches(axes: Floats) -> Iterator[MeshPatch]:
        for spines, sides in batches(axes):
            mesh, owners = tubes(spines, sides)
            (codes, births), rows = codes_and_births(spines.color[None, owners]), np.arange(len(owners))
            yield MeshPatch(mesh.vertices[None], mesh.normals[None], codes, mesh.triangles, rows, births=births)

    counts, colors = zip(
        *((tube_counts(each, sides), packed(each.color[:, :3])) for each, sides in batches(Z_UP)), strict=True
    )
    vertices, triangles = np.sum(counts, axis=0).tolist()
    return Part(name, material, TRIANGLE, True, vertices, vertices, triangles, np.concatenate(colors), patches)


def _of_curves(name: str, material: Material, lines: list[Strands], *, has_radii: bool) -> Part:
    def patches(axes: Floats) -> Iterator[MeshPatch]:
        for points, radius, color, segments in lines:
            rows, radii = np.arange(len(points)), radius[None] if has_radii else None
            codes, births = codes_and_births(color[None])
            yield MeshPatch((points @ axes.T)[None], None, codes, segments, rows, radii, births)

    colors = np.concatenate([packed(each.color[:, :3]) for each in lines])
    count = sum(len(each.segments) for each in lines)
    return Part(name, material, SEGMENT, False, len(colors), len(colors), count, colors, patches, has_radii=has_radii)


def _of_body(name: str, material: Material, body: Body) -> Part:
    """It has no normals, since readers keep vertices with unlike normals apart, and would find the surface open."""
    keys, corners = np.unique(body.triangles << 24 | body.colors[:, None], return_inverse=True)
    weld_indices, colors = np.divmod(keys, 1 << 24)

    def patches(axes: Floats) -> Iterator[MeshPatch]:
        yield MeshPatch(
            (body.vertices @ axes.T)[None, weld_indices], None, colors[None], corners.reshape(-1, 3), weld_indices
        )

    return Part(
        name, material, TRIANGLE, False, len(weld_indices), len(body.vertices), len(body.triangles), colors, patches
    )
