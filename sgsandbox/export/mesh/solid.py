"""Fuses what was selected, and says what a user should know before printing it."""

import numpy as np

from sgsandbox.export.mesh.selection import Selection, template_mesh
from sgsandbox.export.options import ExportOptions
from sgsandbox.geometry import SHAPES, SIDES, USUAL_DETAIL
from sgsandbox.geometry.fusion.bodies import ProgressCallback, portion
from sgsandbox.geometry.fusion.capsules import capsule_triangles
from sgsandbox.geometry.fusion.fusing import Fusion, Sizing, fuse
from sgsandbox.geometry.fusion.simplifying import simplified
from sgsandbox.geometry.fusion.skin import THINNEST
from sgsandbox.geometry.fusion.stock import MeshInstances, Stock
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.solids import joined
from sgsandbox.geometry.tubes import beads
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema.look import Material

# Among this many, a facet is smaller than a cell of the distance field, so more detail would only cost time.
_ENOUGH_TRIANGLES = 8_000_000
_CHEAP_TRIANGLES = 2_000_000
_MIN_ROUND_DETAIL = 2


def fused(
    grammar: Grammar, chosen: Selection, options: ExportOptions, progress: ProgressCallback
) -> tuple[Fusion, list[str]]:
    pairs = [beads(polyline, 0) for polylines in chosen.polylines.values() for polyline in polylines]
    of_paths = [joined(list(alike)) for alike in zip(*pairs, strict=True)]
    strands = list(chosen.strands.values())

    def groups(detail: int) -> list[MeshInstances]:
        things = [(template_mesh(grammar, name, detail), solids) for name, solids in chosen.solids.items()]
        paths = [(unit_mesh(SHAPES[each.shape[0]], detail), each.select(each.size[:, 0] > 0)) for each in of_paths]
        return things + paths

    def triangle_count(detail: int) -> int:
        of_strands = len(capsule_triangles(SIDES[detail])) * sum(len(each.segments) for each in strands)
        return of_strands + sum(len(mesh.triangles) * len(solids.size) for mesh, solids in groups(detail))

    detail = options.detail
    while detail > _MIN_ROUND_DETAIL and triangle_count(detail) > _ENOUGH_TRIANGLES:
        detail -= 1
    # Facets would show in a skin.
    while options.smooth and USUAL_DETAIL <= detail < max(SIDES) and triangle_count(detail + 1) < _CHEAP_TRIANGLES:
        detail += 1
    sizing = Sizing(options.height, options.base or 0.0, options.thickness or 0.0, options.smooth or 0.0)
    fusing = portion(progress, 0, 0.6 if options.triangles else 1)
    fusion = fuse(Stock(groups(detail), strands, SIDES[detail]), sizing, fusing, drop_loose=options.drop_loose)
    if not options.triangles or (before := len(fusion.body.triangles)) <= options.triangles:
        return fusion, _notes(fusion, options)
    body, pieces = simplified(fusion.body, options.triangles, portion(progress, 0.6, 1))
    fusion = fusion._replace(body=body, loose=fusion.loose if options.drop_loose else pieces - 1)
    return fusion, [*_notes(fusion, options), f"Simplified from {before:,} to {len(body.triangles):,} triangles."]


def material_of(grammar: Grammar, chosen: Selection) -> Material:
    """Of the solid: the one that all its parts share, if they do."""
    known = grammar.materials
    materials = {known[name] for name in (*chosen.solids, *chosen.polylines, *chosen.strands)}
    return materials.pop() if len(materials) == 1 else Material()


def _notes(fusion: Fusion, options: ExportOptions) -> list[str]:
    sides = np.ptp(fusion.body.vertices, axis=0)
    width, depth, height = (np.format_float_positional(side, 4, fractional=False, trim="-") for side in sides)
    notes = [f"The solid is {width} mm wide, {depth} mm deep and {height} mm high."]
    if options.smooth:
        notes.append(
            f"Its skin was traced in steps of {fusion.cell:.2g} mm, "
            f"so any part under {THINNEST * fusion.cell:.2g} mm thick was widened."
        )
    elif fusion.cell:
        notes.append(f"It is too large to fuse exactly, so it was traced in steps of {fusion.cell:.2g} mm.")
    share = "under 1%" if fusion.loose_share < 0.01 else f"{fusion.loose_share:.0%}"
    pieces = f"{fusion.loose:,} loose piece{'s' * (fusion.loose > 1)} ({share} of the volume)"
    if fusion.loose and options.drop_loose:
        notes.append(f"Dropped {pieces}.")
    elif fusion.loose:
        remedy = "a greater thickness" if options.base else "a base or a greater thickness"
        notes.append(f"It has {pieces}. Drop what is loose, or join it with {remedy}.")
    return notes
