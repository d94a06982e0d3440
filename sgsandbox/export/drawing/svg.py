"""SVG in millimetres, with the layers that Inkscape, vpype and plotters' own programs read."""

from itertools import pairwise
from xml.etree import ElementTree

import numpy as np

from sgsandbox.export.drawing.plot import PenPlot, plot_of
from sgsandbox.export.drawing.scene import scene_of
from sgsandbox.export.mesh.model import safe_name
from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource
from sgsandbox.files import replacing

_NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": "http://www.inkscape.org/namespaces/inkscape"}
_NO_CHARACTER = "(?!)"


def write(source: ExportSource, output: Output) -> list[str]:
    source.progress("Measuring lines", 0)
    plot = plot_of(scene_of(source, output), source.progress)
    source.progress("Writing the drawing", 1)
    root = _document(plot, source.grammar.title, output.options.pen_width)
    with replacing(output.path) as stream:
        ElementTree.ElementTree(root).write(stream, "utf-8", xml_declaration=True)
    return [_summary(plot), *["Scents have no lines, so they are left out."] * source.shows_scents]


def _document(plot: PenPlot, title: str, pen: float) -> ElementTree.Element:
    width, height = (f"{side:g}" for side in plot.paper)
    page = {"width": f"{width}mm", "height": f"{height}mm", "viewBox": f"0 0 {width} {height}"}
    root = ElementTree.Element("svg", _NAMESPACES | page)
    ElementTree.SubElement(root, "title").text = safe_name(title, _NO_CHARACTER)
    for number, (layer, strokes) in enumerate(plot.layers, 1):
        # Plotters' programs take a layer's number from the start of its label.
        label = f"{number} {safe_name(layer.name, _NO_CHARACTER)}"
        named = {"id": f"layer{number}", "inkscape:groupmode": "layer", "inkscape:label": label}
        style = {"fill": "none", "stroke": layer.color, "stroke-width": f"{pen:g}"}
        group = ElementTree.SubElement(
            root, "g", named | style | {"stroke-linecap": "round", "stroke-linejoin": "round"}
        )
        points = [f"{x},{y}" for x, y in strokes.points.round(3).tolist()]
        for first, last in pairwise(strokes.starts.tolist()):
            ElementTree.SubElement(group, "path", d="M" + " ".join(points[first:last]))
    ElementTree.indent(root, "")
    return root


def _summary(plot: PenPlot) -> str:
    layers = [strokes for _, strokes in plot.layers]
    down = sum(each.lengths.sum() for each in layers)
    up = sum(
        np.hypot(*(each.points[each.starts[1:-1]] - each.points[each.starts[1:-1] - 1]).T).sum() for each in layers
    )
    paths = sum(len(each.layer) for each in layers)
    return (
        f"It has {paths:,} path{'s' * (paths > 1)} in {len(layers)} layer{'s' * (len(layers) > 1)}, "
        f"on {plot.paper[0]:g} x {plot.paper[1]:g} mm. "
        f"The pen draws {down / 1000:.1f} m, and travels {up / 1000:.1f} m lifted."
    )
