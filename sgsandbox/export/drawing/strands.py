"""Strands as single lines, or as outlined tubes."""

from typing import NamedTuple

import numpy as np

from sgsandbox.export.drawing.bodies import PlacedShapes, all_of, of_triangles
from sgsandbox.export.drawing.outlines import Segments
from sgsandbox.export.drawing.shapes import BALL, FRUSTUM
from sgsandbox.export.drawing.view import View
from sgsandbox.geometry.joints import any_across
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.spines import Spines

_WIDEST_RIBBON = (
    4  # pen widths. A thick strand that is drawn as a line would otherwise leave gaps with nothing in them.
)


class DrawnStrands(NamedTuple):
    lines: Segments
    ribbons: PlacedShapes  # with which the single lines hide what passes behind them
    tubes: PlacedShapes


def drawn(spines: Spines, ink: Integers, view: View, pen: float, outline: float | None) -> DrawnStrands:
    """`ink` is that of each point. What is wider on the paper than `outline` becomes a tube."""
    points, radius = view.from_world(spines.points), spines.radius * view.scale
    widths = 2 * radius * view.magnification(points[:, 2])
    first = np.delete(np.arange(len(points)), spines.starts[1:] - 1)
    pairs = np.column_stack([first, first + 1])
    is_tube = widths[pairs].mean(axis=1) > (np.inf if outline is None else outline)
    lines, tubes = pairs[~is_tube], pairs[is_tube]
    # A ribbon lies at the back of its tube, so that it hides neither its own line nor those that fork from it.
    away = unit_vectors(points * view.eye[3] - view.eye[:3])
    aside = unit_vectors(np.cross(spines.tangents @ view.turn.T, away))
    aside *= np.minimum(radius, _WIDEST_RIBBON * pen / 2 / view.magnification(points[:, 2]))[:, None]
    backs = points + away * radius[:, None]
    wide = lines[widths[lines].max(axis=1) > 2 * pen]
    corners = np.hstack([(backs - aside)[wide], (backs + aside)[wide]])[:, [[0, 1, 3], [0, 3, 2]]]
    return DrawnStrands(
        Segments(points[lines], ink[lines[:, 0]]),
        of_triangles(corners.reshape(-1, 3, 3), np.repeat(ink[wide[:, 0]], 2)),
        _tubes(points, radius, ink, tubes),
    )


def _tubes(points: Floats, radius: Floats, ink: Integers, pairs: Integers) -> PlacedShapes:
    """A ball at each point, and the frustum that touches each pair of balls."""
    used = np.unique(pairs[radius[pairs] > 0])
    axes = 2 * radius[used, None, None] * np.eye(3)
    balls = PlacedShapes(np.full(len(used), BALL), points[used], axes, np.zeros(len(used)), ink[used])
    thick, thin = np.take_along_axis(pairs, np.argsort(-radius[pairs], axis=1), axis=1).T
    sines = (radius[thick] - radius[thin]) / np.linalg.norm(points[thin] - points[thick], axis=1).clip(1e-30)
    thick, thin, sines = (each[(sines < 0.999) & (radius[thick] > 0)] for each in (thick, thin, sines))
    headings = unit_vectors(points[thin] - points[thick])
    bottom, top = (points[end] + headings * (radius[end] * sines)[:, None] for end in (thick, thin))
    across = any_across(headings) * (2 * radius[thick] * np.sqrt(1 - sines * sines))[:, None]
    axes = np.stack([across, np.cross(headings, across), top - bottom], axis=2)
    taper = 0.5 - 0.5 * radius[thin] / radius[thick]
    frusta = PlacedShapes(np.full(len(thick), FRUSTUM), (bottom + top) / 2, axes, taper, ink[thick])
    return all_of([balls, frusta.select(np.flatnonzero(headings.any(axis=1)))])
