"""Fuses what was selected, and says what a user should know before printing it."""

import numpy as np

from sgsandbox.export.mesh.selection import Selection, template_mesh
from sgsandbox.export.options import ExportOptions
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.fusion.bodies import Body, ProgressCallback
from sgsandbox.geometry.fusion.fusing import Fusion, MeshInstances, Sizing, fuse
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.solids import joined
from sgsandbox.geometry.tubes import beads
from sgsandbox.grammar.loading import Grammar

# Among this many, a facet is smaller than a cell of the distance field, so more detail would only cost time.
_ENOUGH_TRIANGLES = 8_000_000
_MIN_ROUND_DETAIL = 2


def fused(
    grammar: Grammar, chosen: Selection, options: ExportOptions, progress: ProgressCallback
) -> tuple[Body, list[str]]:
    pairs = [beads(polyline, 0) for polylines in chosen.polylines.values() for polyline in polylines]
    of_paths = [joined(list(alike)) for alike in zip(*pairs, strict=True)]

    def groups(detail: int) -> list[MeshInstances]:
        things = [(template_mesh(grammar, name, detail), solids) for name, solids in chosen.solids.items()]
        paths = [(unit_mesh(SHAPES[each.shape[0]], detail), each.select(each.size[:, 0] > 0)) for each in of_paths]
        return things + paths

    detail = options.detail
    while detail > _MIN_ROUND_DETAIL and _triangle_count(groups(detail)) > _ENOUGH_TRIANGLES:
        detail -= 1
    sizing = Sizing(options.height, options.base or 0.0, options.thickness or 0.0)
    fusion = fuse(groups(detail), sizing, progress, drop_loose=options.drop_loose)
    return fusion.body, _notes(fusion, options)


def _triangle_count(groups: list[MeshInstances]) -> int:
    return sum(len(mesh.triangles) * len(solids.size) for mesh, solids in groups)


def _notes(fusion: Fusion, options: ExportOptions) -> list[str]:
    sides = np.ptp(fusion.body.vertices, axis=0)
    width, depth, height = (np.format_float_positional(side, 4, fractional=False, trim="-") for side in sides)
    notes = [f"The solid is {width} mm wide, {depth} mm deep and {height} mm high."]
    if fusion.cell:
        notes.append(f"It is too large to fuse exactly, so it was traced in steps of {fusion.cell:.2g} mm.")
    share = "under 1%" if fusion.loose_share < 0.01 else f"{fusion.loose_share:.0%}"
    pieces = f"{fusion.loose:,} loose piece{'s' * (fusion.loose > 1)} ({share} of the volume)"
    if fusion.loose and options.drop_loose:
        notes.append(f"Dropped {pieces}.")
    elif fusion.loose:
        remedy = "a greater thickness" if options.base else "a base or a greater thickness"
        notes.append(f"It has {pieces}. Drop what is loose, or join it with {remedy}.")
    return notes
