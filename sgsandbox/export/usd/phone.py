"""A model for a phone's viewer, which reads neither point instancers nor curves: plain meshes, to stand on a table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, UsdGeom

from sgsandbox.errors import InputError
from sgsandbox.export.mesh.model import Y_UP, MeshModel, Part
from sgsandbox.export.mesh.palette import Palette
from sgsandbox.export.mesh.parts import model_of
from sgsandbox.export.output import Output
from sgsandbox.export.sizes import caution_if_huge
from sgsandbox.export.source import ExportSource
from sgsandbox.export.usd.materials import bind, picture_material
from sgsandbox.export.usd.prims import TYPES, define, extent_of, fill_mesh, narrow, new_stage, primvar, usd_array
from sgsandbox.geometry import SIDES, USUAL_DETAIL
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats

MOST_TRIANGLES = 10_000_000
_EASY_TRIANGLES = 1_000_000
_LONGEST_SIDE = 0.4  # metres
_PICTURE = "colors.png"


def _triangles(model: MeshModel) -> int:
    return sum(part.element_count for part in model.parts)


def _light_model(source: ExportSource, output: Output) -> tuple[MeshModel, list[str]]:
    model, notes = model_of(source, replace(output.options, agents=True))
    while output.options.detail == USUAL_DETAIL and model.options.detail > min(SIDES):
        if _triangles(model) <= _EASY_TRIANGLES:
            break
        model = model_of(source, replace(model.options, detail=model.options.detail - 1))[0]
    if _triangles(model) > MOST_TRIANGLES:
        raise InputError(
            f"This model would have {_triangles(model):,} triangles, and one for phones ends at {MOST_TRIANGLES:,}. "
            "Lower the detail, choose fewer templates, grow fewer steps, or write an .html or a .usdc."
        )
    if model.options.detail != output.options.detail:
        notes.append(f"The detail is lowered to {model.options.detail}, so that a phone can show it.")
    return model, notes


def _add_part(root: Any, materials: Any, model: MeshModel, part: Part, palette: Palette) -> Floats:
    """Returns its extent."""
    pieces, first = [], 0
    for patch in model.patches(part, Y_UP):
        assert patch.normals is not None
        vertices, normals = (each.reshape(-1, 3).astype(np.float32) for each in (patch.vertices, patch.normals))
        pieces.append((vertices, normals, patch.indices(first), palette.rows(patch.per_element(patch.colors))))
        first += patch.vertex_count
    vertices, normals, triangles, entries = map(np.concatenate, zip(*pieces, strict=True))
    mesh = define(UsdGeom.Mesh, root, part.name)
    fill_mesh(mesh, Mesh(vertices, normals, triangles), is_two_sided=part.is_two_sided)
    places = primvar(mesh, "st", TYPES.TexCoord2fArray, "faceVarying")
    places.Set(usd_array(palette.uv_coordinates(palette.colors) * (1, -1) + (0, 1)))
    places.SetIndices(usd_array(narrow(entries).repeat(3)))
    bind(mesh, picture_material(materials, part.name, part.material, _PICTURE))
    return extent_of(vertices)


def phone_stage(source: ExportSource, output: Output, folder: Path) -> tuple[Any, list[str]]:
    """Returns the stage, and notes for the user. Its picture is put in the folder."""
    model, notes = _light_model(source, output)
    byte_count = sum(24 * part.vertex_count + 4 * part.element_count for part in model.parts)
    caution_if_huge(source, output, byte_count, "A lower --detail is lighter, and phones open an .html too.")
    stage, root = new_stage(source.grammar.title, UsdGeom.Tokens.y)
    materials, palette = define(UsdGeom.Scope, root, "Materials").GetPrim(), Palette(model.parts)
    (folder / _PICTURE).write_bytes(palette.png())
    low, high = extent_of(np.vstack([_add_part(root, materials, model, part, palette) for part in model.parts]))
    foot = np.where([False, True, False], low, (low + high) / 2)
    UsdGeom.Xformable(root).AddScaleOp().Set(Gf.Vec3f(_LONGEST_SIDE / float((high - low).max())))
    UsdGeom.Xformable(root).AddTranslateOp().Set(Gf.Vec3d(*(-foot).tolist()))
    return stage, notes
