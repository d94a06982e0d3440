"""Forms in the scene: their outlines, finding one under the pointer, and moving one."""

from functools import partial

import numpy as np

from sgsandbox.app import structure_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import icon
from sgsandbox.app.model.outlines import Outline
from sgsandbox.app.model.polylines import distances_to_segments, length_of, resampled
from sgsandbox.app.model.session import format_vector
from sgsandbox.app.state import AppState
from sgsandbox.app.view.overlay import UP, Action, Handle, Overlay, pointer
from sgsandbox.geometry.solids import Floats

_REACH = 6.0  # pixels from a line, within which it is pointed at
_ARROW_SPACING = 130.0  # pixels


class FormGuides:
    """A drag shows the form in its new place at once, and changes the grammar when it ends."""

    def __init__(self, app: AppState) -> None:
        self._app, self._viewport = app, app.viewport
        self._dragged: tuple[str, Floats] | None = None  # and how far

    def _shown(self) -> dict[str, Outline]:
        """In the world's coordinates."""
        forms, shown = self._app.grammar.forms, {}
        for name, outline in self._app.session.frame.outlines.items():
            if name in forms and len(outline.points):
                shift = self._dragged[1] if self._dragged and self._dragged[0] == name else 0
                shown[name] = outline._replace(points=outline.points + forms[name].position + shift)
        return shown

    def _on_screen(self, outline: Outline) -> Outline:
        in_front = self._viewport.depth_of(outline.points) > self._viewport.camera.distance / 50
        return Outline(self._viewport.project(outline.points), outline.joined & in_front[1:] & in_front[:-1])

    def draw(self, overlay: Overlay) -> None:
        app = self._app
        for name, outline in self._shown().items():
            is_chosen, is_curve = (app.panel, app.entry) == ("forms", name), bool(app.grammar.forms[name].curve)
            alpha, width = (0.75, 2.0) if is_curve else (0.3, 1.0)
            alpha, width = (alpha + 0.25, width + 0.4) if is_chosen else (alpha, width)
            alpha *= 0.3 if app.cursor_item and app.cursor_item.curve == name else 1
            if is_curve and is_chosen:
                overlay.curve(outline.points * [1, 1, 0], theme.MUTED, 0.35)
            flat, color = self._on_screen(outline), pack_color(theme.FORM, alpha)
            depths = self._viewport.depth_of(outline.points).tolist()
            for line in np.split(flat.points, np.flatnonzero(~flat.joined) + 1):
                overlay.draw.add_polyline(line.tolist(), color, px(width), 0)
            for index in np.flatnonzero(outline.joined & ~flat.joined):
                if max(depths[index : index + 2]) > 0:  # it passes the camera, and is cut there
                    overlay.line(outline.points[index], outline.points[index + 1], theme.FORM, alpha, width)
            if is_curve:
                _draw_direction(overlay, flat, color)
                self._draw_tube(overlay, outline, app.grammar.forms[name].radius or 0, alpha / 2)
            if is_chosen and app.cursor_item is None and not app.erasing:
                self._add_handles(overlay, name, (outline.points.min(axis=0) + outline.points.max(axis=0)) / 2)

    def _draw_tube(self, overlay: Overlay, outline: Outline, radius: float, alpha: float) -> None:
        points = resampled(outline.points, int(min(2 + length_of(outline.points) / radius, 100)) if radius else 0)
        for point, depth in zip(self._viewport.project(points).tolist(), self._viewport.depth_of(points), strict=True):
            if depth > radius:
                overlay.draw.add_circle(
                    point, radius / (depth * self._viewport.pixel_size), pack_color(theme.FORM, alpha)
                )

    def _add_handles(self, overlay: Overlay, name: str, middle: Floats) -> None:
        if self._viewport.depth_of(middle) <= 0:
            return
        center, remove = self._viewport.project(middle), partial(structure_actions.delete, self._app, "forms", name)
        overlay.line(middle, middle * [1, 1, 0], theme.FORM, 0.5)
        for lifts, glyph, help in (
            (False, "up_down_left_right", "Drag to move it. It keeps its height."),
            (True, "up_down", "Drag to raise or lower it."),
        ):
            place = center - [0, px(30) * lifts]
            overlay.disc(place, px(12), theme.FORM, icon(glyph))
            drag, drop = self.mover(name, middle, lifts=lifts)
            overlay.handles.append(Handle((name, glyph), place, px(13), help, None, drag, drop, remove))

    def pointed(self, *, only_curves: bool = False) -> tuple[str, Floats] | None:
        """The form that has a line under the pointer, and a point of that line."""
        found = []
        for name, outline in self._shown().items():
            if self._app.grammar.forms[name].curve or not only_curves:
                points, joined = self._on_screen(outline)
                distances = np.where(joined, distances_to_segments(pointer(), points[:-1], points[1:]), np.inf)
                if distances[index := distances.argmin()] < px(_REACH):
                    along = resampled(outline.points[index : index + 2], 50)
                    nearest = np.linalg.norm(self._viewport.project(along) - pointer(), axis=1).argmin()
                    found.append((distances[index], name, along[nearest]))
        return min(found, key=lambda each: each[0])[1:] if found else None

    def mover(self, name: str, grabbed: Floats, *, lifts: bool = False) -> tuple[Action, Action]:
        """What a drag from here does, and what its end does."""
        app, viewport, start = self._app, self._viewport, pointer()
        pixel = viewport.pixel_size * float(viewport.depth_of(grabbed))
        decimals = max(0, int(np.ceil(-np.log10(3 * pixel))))
        right = viewport.camera.axes[0]

        def drag() -> None:
            first, last = (
                viewport.on_plane(viewport.project(grabbed) + each, grabbed, UP) for each in (0, pointer() - start)
            )
            across, down = (pointer() - start) * pixel
            if lifts:
                shift = -down * UP
            elif (
                first is None or last is None or abs(viewport.ray(start)[1][2]) < 0.15
            ):  # a level plane is seen from its edge
                shift = across * right - down * np.cross(UP, right)
            else:
                shift = last - first
            self._dragged, viewport.auto_frames = (name, shift.round(decimals)), False

        def drop() -> None:
            drag()
            assert self._dragged
            position, self._dragged = self._dragged[1] + app.grammar.forms[name].position, None
            path = ("forms", name, "position")
            app.change(f"Move {name}", {path: format_vector(position)}, regrow=app.session.needs_regrowing(path))

        return drag, drop


def _draw_direction(overlay: Overlay, flat: Outline, color: int) -> None:
    """Arrowheads that show which way `along` points."""
    steps = np.diff(flat.points, axis=0)
    sizes = np.linalg.norm(steps, axis=1)
    ends = np.cumsum(sizes * flat.joined)
    count = int(min(ends[-1] / px(_ARROW_SPACING) + 1, 40)) * bool(ends[-1] > px(20))
    for place in (np.arange(count) + 0.5) / max(count, 1) * ends[-1]:
        index = int(np.searchsorted(ends, place))
        along = steps[index] / sizes[index]
        middle, side = flat.points[index + 1] - along * (ends[index] - place), along[::-1] * [-px(4.5), px(4.5)]
        back = middle - along * px(4)
        overlay.draw.add_triangle_filled(
            (middle + along * px(6)).tolist(), (back + side).tolist(), (back - side).tolist(), color
        )
