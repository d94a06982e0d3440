"""The few widgets that all panels share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np
from imgui_bundle import icons_fontawesome_6, imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import Rgb, pack_color, px
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.scattering import scatter
from sgsandbox.geometry.solids import Floats
from sgsandbox.geometry.topology import area_vectors
from sgsandbox.grammar import limits
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema import ColorSettings, DocumentSettings
from sgsandbox.grammar.schema.presets import distinct_color
from sgsandbox.grammar.schema.scalars import parse_color
from sgsandbox.render.camera import axes_toward

Flags = imgui.WindowFlags_
_FIXED = Flags.no_title_bar | Flags.no_resize | Flags.no_move | Flags.no_focus_on_appearing | Flags.no_saved_settings
_DOTS = 300
_stippled: dict[int, tuple[Mesh, list[tuple[Floats, float]]]] = {}  # keeping the mesh stops its id from being reused


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def icon(name: str) -> str:
    return str(getattr(icons_fontawesome_6, f"ICON_FA_{name.upper()}"))


def escape_label(text: str) -> str:
    """Users' text as a label, in which ImGui would hide what follows ##."""
    return re.sub("#(?=#)", "# ", text)


@contextmanager
def panel(name: str, rect: Rect, *, scrolls: bool = True) -> Iterator[None]:
    imgui.set_next_window_pos(rect[:2])
    imgui.set_next_window_size(rect[2:])
    no_scrolling = 0 if scrolls else Flags.no_scrollbar | Flags.no_scroll_with_mouse
    imgui.begin(name, flags=_FIXED | Flags.no_bring_to_front_on_focus | no_scrolling)
    yield
    imgui.end()


@contextmanager
def card(name: str, anchor: tuple[float, float], width: float, *, pivot: tuple[float, float]) -> Iterator[None]:
    """A rounded panel over the scene, as tall as its content."""
    imgui.set_next_window_pos(anchor, pivot=pivot)
    imgui.set_next_window_size((width, 0))
    imgui.push_style_var(imgui.StyleVar_.window_rounding, px(9))
    imgui.begin(name, flags=_FIXED | Flags.no_scrollbar)
    imgui.pop_style_var()
    yield
    imgui.end()


def tooltip(text: str) -> None:
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(px(320))
        imgui.text_unformatted(text.replace("`", ""))
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def button(label: str, help: str = "", *, on: bool = False, enabled: bool = True, width: float = 0) -> bool:
    imgui.begin_disabled(not enabled)
    if on:
        imgui.push_style_color(imgui.Col_.button, (*theme.SELECTED, 1.0))
        imgui.push_style_color(imgui.Col_.button_hovered, (*theme.SELECTED, 1.0))
    pressed = imgui.button(label, (width, 0))
    imgui.pop_style_color(2 * on)
    imgui.end_disabled()
    tooltip(help)
    return pressed


def same_line_if_fits(next_label: str) -> None:
    """Stays on the line if a button with this label still fits."""
    imgui.same_line()
    if imgui.get_content_region_avail().x < imgui.calc_text_size(next_label, True).x + px(18):
        imgui.new_line()


def paragraph(text: str, color: Rgb = theme.TEXT) -> None:
    imgui.push_style_color(imgui.Col_.text, (*color, 1.0))
    imgui.push_text_wrap_pos(0)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def heading(text: str, size: float = 19) -> None:
    imgui.push_font(None, size)
    imgui.text_unformatted(text)
    imgui.pop_font()


def color_of(grammar: DocumentSettings, name: str) -> Rgb:
    """One colour that stands for a template."""
    color = grammar.templates[name].color or ColorSettings(
        base=parse_color(distinct_color(list(grammar.templates).index(name)))
    )
    return _typical(color)


def link_color_of(grammar: DocumentSettings, name: str) -> Rgb:
    color = grammar.links[name].color
    return _typical(color) if color else theme.MUTED


def _typical(color: ColorSettings) -> Rgb:
    stops = color.ramp or color.palette or (color.base or color.inherit or theme.TEXT,)
    return stops[len(stops) // 2]


@cache
def _facets(shape: str) -> list[tuple[Floats, float]]:
    """The faces that a viewer sees, flat and clockwise, each with how brightly it is lit."""
    mesh = unit_mesh(shape, coarse=True)  # narrow faces would show as stripes
    corners = (mesh.vertices @ axes_toward(28, 24).T)[mesh.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    flat = corners[:, :, :2] * [1, -1] / np.linalg.norm(corners[:, :, :2], axis=2).max()
    brightnesses = (0.72 + 0.42 * normals @ [-0.5, 0.75, 0.45]).round(4)
    facets = []
    for brightness in np.unique(brightnesses[normals[:, 2] > 0.05]):
        points = np.unique(flat[(brightnesses == brightness) & (normals[:, 2] > 0.05)].reshape(-1, 2).round(6), axis=0)
        x, y = (points - points.mean(axis=0)).T
        facets.append((points[np.argsort(np.arctan2(y, x))], float(brightness)))
    return facets


def _dots(mesh: Mesh) -> list[tuple[Floats, float]]:
    """A user's mesh may have any number of faces, so it is drawn as dots: back to front, with their brightness."""
    if id(mesh) not in _stippled:
        if len(_stippled) > limits.MESHES:
            _stippled.clear()
        area = np.linalg.norm(area_vectors(mesh.vertices[mesh.triangles]), axis=1).sum()
        points, normals = (each @ axes_toward(28, 24).T for each in scatter(mesh, float(area / _DOTS) ** 0.5))
        brightnesses = 0.72 + 0.42 * (normals * np.sign(normals[:, 2:])) @ [-0.5, 0.75, 0.45]
        flat = points[:, :2] * [1, -1] / max(np.linalg.norm(points[:, :2], axis=1).max(), 0.1)
        _stippled[id(mesh)] = mesh, [(flat[row], float(brightnesses[row])) for row in np.argsort(points[:, 2])]
    return _stippled[id(mesh)][1]


def draw_template(
    draw: imgui.ImDrawList, grammar: Grammar, name: str, center: Floats, radius: float, alpha: float = 1.0
) -> None:
    shape, color = grammar.templates[name].drawn_shape, np.array(color_of(grammar, name))

    def shaded(brightness: float) -> int:
        return pack_color(tuple(np.minimum(color * brightness, 1).tolist()), alpha)

    if shape == "none":
        draw.add_circle(center.tolist(), radius * 0.8, shaded(1), 0, px(1.5))
    elif shape in grammar.shapes:
        for point, brightness in _dots(grammar.shapes[shape]):
            draw.add_circle_filled((center + point * radius * 0.9).tolist(), radius * 0.14, shaded(brightness), 6)
    elif shape == "sphere":
        for shift, brightness in ((0.0, 0.8), (0.12, 0.95), (0.32, 1.1)):
            draw.add_circle_filled(
                (center - radius * shift * 0.7).tolist(), radius * (0.88 - shift * 1.3), shaded(brightness)
            )
    else:
        for points, brightness in _facets(shape):
            draw.add_convex_poly_filled((center + points * radius).tolist(), shaded(brightness))
