"""Lines, labels and handles over the scene. They are not part of the scene, so exports never show them."""

from collections.abc import Callable
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import Rgb, pack_color, px
from sgsandbox.app.view.viewport import Viewport
from sgsandbox.geometry.solids import Floats

Action = Callable[[], object]
UP = np.array([0.0, 0.0, 1.0])


class Handle(NamedTuple):
    """A circle on the screen that gets mouse input before the scene does."""

    name: object
    center: Floats
    radius: float
    help: str
    click: Action | None = None
    drag: Action | None = None
    drop: Action | None = None
    remove: Action | None = None


def pointer() -> Floats:
    return np.array([*imgui.get_mouse_pos()]).clip(-1e6, 1e6)


class Overlay:
    def __init__(self, viewport: Viewport) -> None:
        self.viewport = viewport
        self.draw = imgui.get_background_draw_list()
        self.handles: list[Handle] = []

    def line(self, start: Floats, end: Floats, color: Rgb, alpha: float = 1.0, width: float = 1.3) -> None:
        ends = np.array([start, end])
        depths, near = self.viewport.depth_of(ends), self.viewport.camera.distance / 50
        if depths.max() > near:
            if depths.min() < near:
                ends[depths.argmin()] = start + (end - start) * (near - depths[0]) / (depths[1] - depths[0])
            first, last = self.viewport.project(ends).tolist()
            self.draw.add_line(first, last, pack_color(color, alpha), px(width))

    def curve(self, points: Floats, color: Rgb, alpha: float, width: float = 1.3) -> None:
        if self.viewport.depth_of(points).min() > 0:
            self.draw.add_polyline(self.viewport.project(points).tolist(), pack_color(color, alpha), px(width), 0)

    def box(self, low: Floats, high: Floats, color: Rgb, alpha: float) -> None:
        for first, second in combinations(product((False, True), repeat=3), 2):
            if sum(np.not_equal(first, second)) == 1:
                self.line(np.where(first, high, low), np.where(second, high, low), color, alpha)

    def arrow(self, start: Floats, end: Floats, color: Rgb, width: float) -> None:
        """Between points of the screen."""
        length = np.linalg.norm(end - start)
        if length > 1:
            along = (end - start) / length
            side, head = np.array([-along[1], along[0]]), min(length, px(8) + 1.2 * width)
            neck, packed_color = end - along * head, pack_color(color, 0.9)
            self.draw.add_line(start.tolist(), (neck + along).tolist(), packed_color, width)
            wing = side * (px(4) + 0.8 * width)
            self.draw.add_triangle_filled(end.tolist(), (neck + wing).tolist(), (neck - wing).tolist(), packed_color)

    def label(self, center: Floats, text: str, color: Rgb = theme.TEXT, background: Rgb = theme.WHITE) -> None:
        imgui.push_font(None, 13.5)
        half = np.array([*imgui.calc_text_size(text)]) / 2
        margin = half + np.array([px(6), px(2.5)])
        self.draw.add_rect_filled(
            (center - margin).tolist(), (center + margin).tolist(), pack_color(background, 0.92), px(8)
        )
        self.draw.add_text((center - half).round().tolist(), pack_color(color), text)
        imgui.pop_font()

    def disc(self, center: Floats, radius: float, color: Rgb, glyph: str = "") -> None:
        self.draw.add_circle_filled(center.tolist(), radius, pack_color(theme.WHITE, 0.95))
        self.draw.add_circle(center.tolist(), radius, pack_color(color), 0, px(2))
        if glyph:
            corner = center - np.array([*imgui.calc_text_size(glyph)]) / 2
            self.draw.add_text(corner.round().tolist(), pack_color(color), glyph)
