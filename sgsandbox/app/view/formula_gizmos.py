"""The inspected thing's formulas in the scene: vectors as arrows, and the neighbours that they chose."""

import math

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import Rgb, pack_color, px
from sgsandbox.app.view.gizmos import Gizmos
from sgsandbox.engine.probing import VELOCITY, formulas_of
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.edit.force_curves import curve_of
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.scalars import parse_color

_COLORS = ("#d6336c", "#1c64d6", "#23892f", "#c9600a", "#8e3fc9", "#0b8793", "#8a6d00", "#b3261e")
_SHORTEST, _LONGEST = 55.0, 190.0  # pixels
_MOST_RINGS, _MOST_LINES = 400, 60


def name_of_formula(template: Template, path: KeyPath) -> str:
    if path[0] == "let" or path == VELOCITY:
        return path[-1]
    assert template.flight
    curve = curve_of(template.flight.urges[int(path[2])])
    return f"curve for {curve.other}" if curve else f"urge {int(path[2]) + 1}"


def color_of_formula(template: Template, path: KeyPath) -> Rgb:
    index = list(formulas_of(template)).index(path)
    return theme.TEXT if path == VELOCITY else parse_color(_COLORS[index % len(_COLORS)])


def draw_chosen(gizmos: Gizmos) -> None:
    """Rings the neighbours of the lit formula, and joins the nearest to the thing."""
    app, viewport, draw = gizmos.app, gizmos.viewport, gizmos.overlay.draw
    path = app.lit_formula
    if path is None or (chosen := app.probed[path].chosen) is None:
        return
    color = color_of_formula(gizmos.template, path)
    positions, offsets = chosen.positions[:_MOST_RINGS], chosen.offsets[:_MOST_RINGS]
    depths = viewport.depth_of(positions)
    radii = (0.62 * gizmos.thing.size / (viewport.pixel_size * np.maximum(depths, 1e-3))).clip(px(5), px(20))
    # No line leads to a neighbour across the edge of a wrapping world.
    is_direct = np.linalg.norm(gizmos.thing.position + offsets - positions, axis=1) <= 1e-3 * np.linalg.norm(
        offsets, axis=1
    )
    for index in np.flatnonzero(depths > 0).tolist():
        point, radius = viewport.project(positions[index]), float(radii[index])
        if index < _MOST_LINES and is_direct[index] and (length := np.linalg.norm(point - gizmos.center)) > radius:
            rim = point + (gizmos.center - point) * radius / length
            draw.add_line(gizmos.center.tolist(), rim.tolist(), pack_color(theme.WHITE, 0.25), px(2.5))
            draw.add_line(gizmos.center.tolist(), rim.tolist(), pack_color(color, 0.55), px(1))
        draw.add_circle(point.tolist(), radius, pack_color(theme.WHITE, 0.85), 0, px(4))
        draw.add_circle(point.tolist(), radius, pack_color(color), 0, px(2))


def draw_vectors(gizmos: Gizmos) -> None:
    """Lengths are on the screen and grow with the root, since the vectors can differ by any factor."""
    app, overlay = gizmos.app, gizmos.overlay
    vectors = {path: value for path, (value, _) in app.probed.items() if len(value) == 3 and np.linalg.norm(value) > 0}
    lengths = {path: float(np.linalg.norm(vector)) for path, vector in vectors.items()}
    tips = {}
    for path in sorted(vectors, key=lambda path: -lengths[path]):
        flat = gizmos.viewport.camera.axes[:2] @ vectors[path] * [1, -1] / lengths[path]
        pixels = _SHORTEST + (_LONGEST - _SHORTEST) * math.sqrt(lengths[path] / max(lengths.values()))
        direction = gizmos.on_screen(vectors[path])
        tips[path] = gizmos.center + direction * px(pixels) * max(float(np.linalg.norm(flat)), 0.4)
        width = px(5 if path == (app.pointed_formula or app.lit_formula) else 3)
        overlay.arrow(gizmos.center, tips[path] + direction * px(2.5), theme.WHITE, width + px(2.5))
        overlay.arrow(gizmos.center, tips[path], color_of_formula(gizmos.template, path), width)
    taken: list[tuple[Floats, Floats]] = []
    for path, tip in tips.items():
        text = f"{name_of_formula(gizmos.template, path)} {lengths[path]:.3g}"
        half = np.array([*imgui.calc_text_size(text)]) / 2 + px(3)
        outward = (tip - gizmos.center) / np.linalg.norm(tip - gizmos.center)
        center = tip + outward * (half + px(4))
        while any((abs(center - other) < half + other_half).all() for other, other_half in taken):
            center = center + np.array([0, math.copysign(px(4), outward[1])])
        taken.append((center, half))
        overlay.label(center, text, color_of_formula(gizmos.template, path))
