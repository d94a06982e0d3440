"""Makes a model's parts from solids, paths or a fused body."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sgsandbox.export.mesh.model import SEGMENT, TRIANGLE, MeshModel, MeshPatch, Part
from sgsandbox.export.mesh.selection import select, template_mesh
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry.fusion.bodies import Body, packed, portion, slices
from sgsandbox.geometry.meshes import SIDES, Mesh, unit_vectors
from sgsandbox.geometry.solids import Floats, Solids, rotation_matrices
from sgsandbox.geometry.topology import welded
from sgsandbox.geometry.tubes import Polyline, tube, tube_counts
from sgsandbox.interrupts import Uninterrupted

_VERTICES_AT_ONCE = 60_000
_FUSING_SHARE = 0.85


def model_of(source: ExportSource, options: ExportOptions) -> tuple[MeshModel, list[str]]:
    """Returns the model, and notes for the user."""
    grammar, chosen = source.grammar, select(source, options)
    writing = partial(source.progress, "Writing the mesh")
    notes = (
        ["The mesh has no paths, since no chosen agent has moved."] if options.paths and not chosen.polylines else []
    )
    materials = {name: grammar.templates[name].material for name in (*chosen.solids, *chosen.polylines)}
    if options.solid:
        with Uninterrupted():
            from sgsandbox.export.mesh.solid import fused  # SciPy and Manifold are slow to import

        fusing = portion(partial(source.progress, "Fusing"), 0, _FUSING_SHARE)
        body, fusion_notes = fused(grammar, chosen, options, fusing)
        material = next(iter(materials.values())) if len(set(materials.values())) == 1 else "matt"
        whole, in_millimetres = _of_body("solid", material, body), options.height is not None
        return MeshModel(
            [whole], in_millimetres, source.recipe, portion(writing, _FUSING_SHARE, 1)
        ), notes + fusion_notes
    parts = [
        _of_solids(name, materials[name], template_mesh(grammar, name, options.detail), solids)._replace(
            is_two_sided=grammar.templates[name].shape in grammar.shapes
        )
        for name, solids in chosen.solids.items()
    ]
    of_polylines = partial(_of_tubes, sides=SIDES[options.detail]) if options.paths == "tubes" else _of_curves
    parts += [of_polylines(f"{name} paths", materials[name], polylines) for name, polylines in chosen.polylines.items()]
    return MeshModel(parts, False, source.recipe, writing), notes


def _of_solids(name: str, material: str, mesh: Mesh, solids: Solids) -> Part:
    colors, (points, weld_indices) = packed(solids.color), welded(mesh.vertices)

    def patches(axes: Floats) -> Iterator[MeshPatch]:
        for rows in slices(len(colors), max(_VERTICES_AT_ONCE // len(weld_indices), 1)):
            some = solids.select(rows)
            turned = rotation_matrices(some.orientation).transpose(0, 2, 1) @ axes.T
            vertices = mesh.vertices @ (turned * some.size[:, :, None])
            vertices += (some.center @ axes.T)[:, None]
            # Normals stretch by the inverse of the size, which a flat solid does not quite have.
            proportions = np.maximum(some.size / some.size.max(axis=1, keepdims=True), 1e-9)
            normals = unit_vectors(mesh.normals @ (turned / proportions[:, :, None]))
            yield MeshPatch(vertices, normals, colors[rows, None], mesh.triangles, weld_indices)

    repeated, distinct, triangles = (len(colors) * len(each) for each in (weld_indices, points, mesh.triangles))
    return Part(name, material, TRIANGLE, True, repeated, distinct, triangles, colors, patches)


def _of_tubes(name: str, material: str, polylines: list[Polyline], sides: int) -> Part:
    def patches(axes: Floats) -> Iterator[MeshPatch]:
        for polyline in polylines:
            mesh, owners = tube(polyline._replace(points=polyline.points @ axes.T), sides)
            colors = packed(polyline.color)[None, owners]
            yield MeshPatch(mesh.vertices[None], mesh.normals[None], colors, mesh.triangles, np.arange(len(owners)))

    vertices, triangles = np.sum([tube_counts(polyline, sides) for polyline in polylines], axis=0).tolist()
    colors = np.concatenate([packed(polyline.color) for polyline in polylines])
    return Part(name, material, TRIANGLE, True, vertices, vertices, triangles, colors, patches)


def _of_curves(name: str, material: str, polylines: list[Polyline]) -> Part:
    def patches(axes: Floats) -> Iterator[MeshPatch]:
        for polyline in polylines:
            rows = np.arange(len(polyline.points))
            segments = np.stack([rows[:-1], rows[1:]], axis=1)
            yield MeshPatch((polyline.points @ axes.T)[None], None, packed(polyline.color)[None], segments, rows)

    colors = np.concatenate([packed(polyline.color) for polyline in polylines])
    return Part(name, material, SEGMENT, False, len(colors), len(colors), len(colors) - len(polylines), colors, patches)


def _of_body(name: str, material: str, body: Body) -> Part:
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
