"""Which things, paths and strands go into a mesh, and the shape that each takes."""

from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource, drawn_strands
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Solids
from sgsandbox.geometry.strands import Strands
from sgsandbox.geometry.tubes import Polyline, smoothed, without_pauses
from sgsandbox.grammar.loading import Grammar


class Selection(NamedTuple):
    """By the names of templates, and of kinds of link."""

    solids: dict[str, Solids]
    polylines: dict[str, list[Polyline]]
    strands: dict[str, Strands]  # as they are drawn, so already curved, unless they are to be curves


def template_mesh(grammar: Grammar, name: str, detail: int) -> Mesh:
    """A template's mesh, for every mesh format. The mesh may be open, or in several parts."""
    shape = grammar.templates[name].drawn_shape
    return grammar.shapes[shape] if shape in grammar.shapes else unit_mesh(shape, detail)


def select(source: ExportSource, options: ExportOptions) -> Selection:
    templates, everything = source.grammar.templates, source.solids()
    names, polylines = list(templates), polylines_of(source, options)
    strands = {
        kind: each
        for kind, each in source.strands().items()
        if kind in (options.templates or [kind]) and len(each.segments)
    }
    if options.strands != "curves":
        strands = drawn_strands(source.grammar, strands)
    # A solid may be flat, but one that is only a line or a point has no surface.
    visible = np.count_nonzero(everything.size > 0, axis=1) >= 2
    present = {names[index]: index for index in np.unique(everything.template[visible])}
    if options.templates:
        chosen = [name for name in present if name in options.templates]
    else:
        chosen = [name for name in present if options.agents or not templates[name].is_agent]
        chosen = chosen if chosen or polylines or strands else list(present)
    if not chosen and not polylines and not strands:
        which = f" among {', '.join(options.templates)}" if options.templates else ""
        raise InputError(f"There is nothing to make a mesh of: the world has no thing with a shape and a size{which}.")
    solids = {name: everything.select(visible & (everything.template == present[name])) for name in chosen}
    return Selection(solids, polylines, strands)


def polylines_of(source: ExportSource, options: ExportOptions) -> dict[str, list[Polyline]]:
    names, tracks = list(source.grammar.templates), source.tracks() if options.paths else []
    polylines: dict[str, list[Polyline]] = {}
    for track in tracks:
        source.progress("Tracing paths", 0)
        name, polyline = names[track.template], without_pauses(Polyline(track.points, track.width, track.color))
        shows = len(polyline.points) > 1 and (options.paths == "curves" or polyline.width.max() > 0)
        if shows and (not options.templates or name in options.templates):
            polylines.setdefault(name, []).append(smoothed(polyline) if options.paths == "tubes" else polyline)
    return polylines
