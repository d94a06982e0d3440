"""Making one template attract or repel another, by dragging a curve of force over distance."""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import escape_label, icon, paragraph, tooltip
from sgsandbox.app.panels.forms import Form, choice
from sgsandbox.app.panels.lets import lighting
from sgsandbox.app.state import AppState
from sgsandbox.app.view.overlay import pointer
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.edit.force_curves import MOST_POINTS, CurvePoint, ForceCurve, curve_of
from sgsandbox.grammar.edit.rewriting import REMOVE
from sgsandbox.grammar.formula import estimate
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.kinds import KeyPath

_HEIGHT, _MARGIN, _GRAB = 140.0, 10.0, 12.0  # pixels
_ROOM = 1.25  # the plot's width, as a multiple of the curve's reach
_MOST_TICKS = 200
_ATTRACTS, _REPELS = (0.24, 0.62, 0.3), (0.86, 0.33, 0.25)
_HELP = (
    "Drag a point up to attract, or down to repel. Click elsewhere to add a point, and right-click one to remove it."
)


class _Plot(NamedTuple):
    """Where distances and forces lie on the screen."""

    origin: Floats
    scale: Floats  # pixels for one unit of each
    width: float  # as a distance

    def at(self, distance: float, force: float) -> list[float]:
        point: list[float] = (self.origin + self.scale * (distance, force)).tolist()
        return point

    @property
    def grain(self) -> float:
        """Distances are multiples of this, so that they are short to write."""
        return float(10 ** math.floor(math.log10(self.width / 30)))

    def pointed(self) -> CurvePoint:
        distance, force = ((pointer() - self.origin) / self.scale).tolist()
        distance = round(round(min(max(distance, 0), self.width) / self.grain) * self.grain, 6)
        return CurvePoint(distance, min(max(round(force * 20) / 20, -1.0), 1.0))


class _Drag(NamedTuple):
    plot: _Plot  # as it was at the press, so that the axis does not move under the pointer
    point: int


_drags: dict[int, _Drag] = {}


def draw(app: AppState, form: Form, name: str, template: Template) -> None:
    assert template.flight
    path, urges = ("templates", name, "flight", "urges"), template.flight.urges
    curves = {index: curve for index, urge in enumerate(urges) if (curve := curve_of(urge))}
    for index, curve in curves.items():
        with lighting(app, (*path[2:], str(index), "vector")):
            _curve(app, form, (*path, str(index)), curve)
    taken = {curve.other for curve in curves.values()}
    others = [(other, each.description) for other, each in form.grammar.templates.items() if other not in taken]
    imgui.set_next_item_width(-1)
    if others and (other := choice("##attract or repel", f"{icon('magnet')} Attract or repel...", others)):
        urge = {"vector": _formula(app, _first_curve(other, template)), "weight": 0.1}
        if app.change(f"Attract or repel {other}", {(*path, str(len(urges))): urge}):
            app.clicked_formula = (*path[2:], str(len(urges)), "vector")
    if others:
        tooltip(f"Choose whom a {name} is drawn to or pushed from, and then shape that force by distance.")


def _first_curve(other: str, template: Template) -> ForceCurve:
    """Repels nearby, and attracts as far as it sees."""
    reach = max(estimate(template.view.max_distance, {}) or 6.0, 0.1)
    shape = ((0, -1.0), (0.3, 0.0), (0.6, 0.6), (1, 0.0))
    return ForceCurve(other, tuple(CurvePoint(float(f"{part * reach:.2g}"), force) for part, force in shape))


def _formula(app: AppState, curve: ForceCurve) -> str:
    return curve.formula([*app.grammar.parameters, *app.grammar.counters, *app.grammar.templates[app.template].let])


def _curve(app: AppState, form: Form, path: KeyPath, curve: ForceCurve) -> None:
    right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
    imgui.begin_group()  # the help is up here, where it does not cover the curve
    imgui.text_unformatted(f"{icon('magnet')} {curve.other}")
    imgui.same_line()
    imgui.text_disabled(f"drag the points {icon('circle_question')}")
    imgui.end_group()
    tooltip(_HELP)
    imgui.same_line(right - px(24))
    if imgui.small_button(f"{icon('xmark')}##remove curve"):
        app.change(f"Remove the curve for {curve.other}", {path: REMOVE})
    tooltip("Remove this curve.")
    corner, size = (
        np.array([*imgui.get_cursor_screen_pos()]),
        np.array([imgui.get_content_region_avail().x, px(_HEIGHT)]),
    )
    width, inner = _ROOM * curve.reach, np.maximum(size - 2 * px(_MARGIN), 1)
    plot = _Plot(corner + np.array([px(_MARGIN), size[1] / 2]), inner / (width, -2), width)
    buttons = imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_right
    imgui.invisible_button(f"curve for {escape_label(curve.other)}", np.maximum(size, 1).tolist(), buttons)
    changed, plot, held = _follow_pointer(app, plot, curve)
    if changed != curve:
        app.change(f"Drag the curve for {curve.other}", {(*path, "vector"): _formula(app, changed)})
    imgui.get_window_draw_list().add_rect_filled(
        corner.tolist(), (corner + size).tolist(), pack_color(theme.WHITE), px(5)
    )
    probed = app.probed.get((*path[2:], "vector"))
    _draw_axes(plot, np.linalg.norm(probed.chosen.offsets, axis=1) if probed and probed.chosen else np.zeros(0))
    _draw_curve(plot, changed, held)
    paragraph(f"It {changed.phrase()}.", theme.MUTED)
    form.fields(path, "weight")


def _follow_pointer(app: AppState, plot: _Plot, curve: ForceCurve) -> tuple[ForceCurve, _Plot, int | None]:
    """The curve after this frame's input, the plot to draw it on, and the point that is held or pointed at."""
    identity, points = imgui.get_item_id(), curve.points
    gaps = [float(np.linalg.norm(plot.at(*point) - pointer())) for point in points]
    pointed = int(np.argmin(gaps)) if imgui.is_item_hovered() and min(gaps) < px(_GRAB) else None
    if imgui.is_item_clicked(1) and pointed and len(points) > 2:
        return curve._replace(points=points[:pointed] + points[pointed + 1 :]), plot, None
    if imgui.is_item_clicked(0) and pointed is not None:
        _drags[identity] = _Drag(plot, pointed)
    elif imgui.is_item_clicked(0) and len(points) >= MOST_POINTS:
        app.notify(f"A curve has at most {MOST_POINTS} points. Right-click one to remove it.")
    elif imgui.is_item_clicked(0) and (new := plot.pointed()).distance not in [point.distance for point in points]:
        index = bisect(points, new)
        _drags[identity] = _Drag(plot, index)
        return curve._replace(points=(*points[:index], new, *points[index:])), plot, index
    if not imgui.is_mouse_down(0):
        _drags.pop(identity, None)
    drag = _drags.get(identity)
    if drag is None or drag.point >= len(points):
        return curve, plot, pointed
    if imgui.is_mouse_dragging(0, px(2)):
        curve = curve.with_point(drag.point, _between_neighbours(drag, points))
    return curve, drag.plot, drag.point


def _between_neighbours(drag: _Drag, points: tuple[CurvePoint, ...]) -> CurvePoint:
    """The first point stays at distance 0, and no point passes another."""
    (distance, force), index, grain = drag.plot.pointed(), drag.point, drag.plot.grain
    low = points[index - 1].distance + grain
    high = points[index + 1].distance - grain if index + 1 < len(points) else math.inf
    return CurvePoint(
        round(min(max(distance, low), high), 6) if index and low <= high else points[index].distance, force
    )


def _draw_axes(plot: _Plot, neighbours: Floats) -> None:
    """With a tick at the distance of each neighbour of the inspected thing."""
    draw = imgui.get_window_draw_list()
    imgui.push_font(None, 12.5)
    decade = 10 ** math.floor(math.log10(plot.width / 6))
    spacing = next(decade * factor for factor in (1, 2, 5, 10) if plot.width / (decade * factor) <= 6)
    for distance in np.arange(0, 0.95 * plot.width, spacing).tolist():
        x, y = plot.at(distance, 0)
        draw.add_line(plot.at(distance, 1), plot.at(distance, -1), pack_color(theme.MUTED, 0.15))
        draw.add_text((round(x + px(3)), round(y + px(5))), pack_color(theme.MUTED), f"{distance:g}")
    draw.add_line(plot.at(0, 0), plot.at(plot.width, 0), pack_color(theme.MUTED, 0.7))
    for text, force, above, color in (
        ("attract", 1, 0, _ATTRACTS),
        ("distance", 0, 1.2, theme.MUTED),
        ("repel", -1, 1, _REPELS),
    ):
        (x, y), size = plot.at(plot.width, force), imgui.calc_text_size(text)
        draw.add_text((round(x - size.x), round(y - above * size.y)), pack_color(color), text)
    imgui.pop_font()
    for distance in neighbours[:: 1 + len(neighbours) // _MOST_TICKS].clip(0, plot.width).tolist():
        x, y = plot.at(distance, 0)
        draw.add_line((x, y - px(4)), (x, y + px(4)), pack_color(theme.TEXT, 0.6), px(1.3))


def _draw_curve(plot: _Plot, curve: ForceCurve, held: int | None) -> None:
    draw, line = imgui.get_window_draw_list(), [plot.at(*point) for point in curve.points]
    for start, end in curve.stretches():
        outline = (CurvePoint(start.distance, 0), start, end, CurvePoint(end.distance, 0))
        corners, force = [plot.at(*corner) for corner in dict.fromkeys(outline)], start.force + end.force
        if force:
            clockwise = corners if force > 0 else corners[::-1]
            draw.add_convex_poly_filled([*clockwise], pack_color(_ATTRACTS if force > 0 else _REPELS, 0.2))
    draw.add_polyline([*line, plot.at(curve.reach, 0)], pack_color(theme.TEXT), px(2), 0)
    for index, point in enumerate(line):
        radius = px(7 if index == held else 5)
        draw.add_circle_filled(point, radius, pack_color(theme.WHITE))
        draw.add_circle(point, radius, pack_color(theme.ACCENT), 0, px(2))
