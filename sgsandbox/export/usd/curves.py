"""Strands as linear curves with widths."""

from collections.abc import Iterator

import numpy as np
from pxr import UsdGeom

from sgsandbox.export.growth import recording as columns
from sgsandbox.export.growth.recording import StrandStates
from sgsandbox.export.usd.instancers import SceneContext
from sgsandbox.export.usd.materials import bind, vertex_material
from sgsandbox.export.usd.prims import TYPES, Animated, define, extent_of, narrow, number_attributes, primvar
from sgsandbox.geometry.solids import Floats, Integers, to_linear
from sgsandbox.geometry.spines import spines_of
from sgsandbox.geometry.strands import Strands


def _lines_at(strands: StrandStates, step: int) -> tuple[Floats, Integers]:
    """The values of the points, line after line, and how many each line has."""
    points, segments = strands.points.at(step), strands.segments.at(step)
    if not len(segments.key):
        return points.values[:0], np.zeros(0, int)
    values, ends = points.values, np.searchsorted(points.key, segments.values)
    # In place of colours, the points carry their rows.
    spines = spines_of(Strands(values[:, columns.CENTER], values[:, columns.RADIUS], np.arange(len(values)), ends))
    return values[spines.color], np.diff(spines.starts)


def add_curves(context: SceneContext, kind: str, strands: StrandStates) -> Iterator[None]:
    """Yields at each frame."""
    curves = define(UsdGeom.BasisCurves, context.root, kind)
    curves.CreateTypeAttr(UsdGeom.Tokens.linear)
    bind(curves, vertex_material(context.materials, kind, strands.material))
    attributes = {
        "counts": curves.CreateCurveVertexCountsAttr(),
        "points": curves.CreatePointsAttr(),
        "widths": curves.CreateWidthsAttr(),
        "extent": curves.CreateExtentAttr(),
        "colors": primvar(curves, "displayColor", TYPES.Color3fArray).GetAttr(),
    } | number_attributes(curves, context.numbers)
    curves.SetWidthsInterpolation(UsdGeom.Tokens.vertex)
    animated = Animated(attributes)
    for step, time in context.times.items():
        yield
        values, counts = _lines_at(strands, step)
        points, radius = values[:, columns.CENTER], values[:, columns.RADIUS]
        arrays = {"counts": narrow(counts), "points": points, "widths": 2 * radius}
        arrays |= {"extent": extent_of(points, radius[:, None]), "colors": to_linear(values[:, columns.POINT_COLOR])}
        arrays |= dict(zip(context.numbers, values[:, columns.POINT_BIRTH :].T, strict=True))
        animated.add(time, arrays, glides=False)
    animated.finish()
