"""A fused solid in place of the world, so that a picture shows what would be printed."""

from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from sgsandbox.export.mesh.selection import select
from sgsandbox.export.mesh.solid import fused, material_of
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.fusion.bodies import channels
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Integers, Solids
from sgsandbox.geometry.topology import CREASE_COSINE, compacted, creased, members
from sgsandbox.grammar.schema.kinds import NameTable
from sgsandbox.grammar.schema.look import Material
from sgsandbox.grammar.schema.templates import Template

_SKIN_CREASE = 0.2  # a cosine: in a skin, only the foot and the base have edges


def solid_source(source: ExportSource, options: ExportOptions) -> tuple[ExportSource, list[str]]:
    """Also returns notes for the user. The solid has the size and place of what grew, but stands on any ground."""
    grammar, chosen = source.grammar, select(source, options)
    fusion, notes = fused(grammar, chosen, options, partial(source.progress, "Fusing"))
    body, on_ground = fusion.body, grammar.world.ground and not grammar.world.wraps
    normals, origins, triangles = creased(
        body.vertices, body.triangles, _SKIN_CREASE if options.smooth else CREASE_COSINE
    )
    vertices = body.vertices[origins] / fusion.scale + fusion.foot * (1, 1, not on_ground)

    # The renderer gives a mesh one colour, so there is a mesh for each.
    palette, labels = _palette(body.colors)
    meshes, boxes = {}, []
    for number, rows in enumerate(members(labels)):
        used, own = compacted(np.arange(len(vertices)), triangles[rows])
        low, high = vertices[used].min(axis=0), vertices[used].max(axis=0)
        size = np.maximum(high - low, 1e-3 * (high - low).max())
        meshes[f"solid {number}"] = Mesh((vertices[used] - (low + high) / 2) / size, normals[used] * size, own)
        boxes.append(((low + high) / 2, size))
    (centers, sizes), count = np.swapaxes(boxes, 0, 1), len(meshes)
    unturned = np.tile([0.0, 0.0, 0.0, 1.0], (count, 1))
    solids = Solids(len(SHAPES) + np.arange(count), np.zeros(count, int), centers, unturned, sizes, palette)
    material = material_of(grammar, chosen)
    roughness = None if material == Material.of(Template(material=material.kind)) else material.roughness
    templates = NameTable({"solid": Template(material=material.kind, roughness=roughness, opacity=material.opacity)})
    shown = replace(grammar, templates=templates, shapes=meshes)
    return source._replace(grammar=shown, solids=lambda: solids, strands=dict, ground_overlays=list), notes


def _palette(colors: Integers) -> tuple[Floats, Integers]:
    """At most 256 colours, each of which is used, and the row among them of each given one."""
    reduced = Image.fromarray(channels(colors)[None]).quantize(dither=Image.Dither.NONE)
    used, labels = np.unique(np.asarray(reduced)[0], return_inverse=True)
    return np.reshape(np.array(reduced.getpalette()), (-1, 3))[used] / 255, labels
