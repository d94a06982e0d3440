"""Drawing a guide curve with the pointer."""

import numpy as np

from sgsandbox.app import structure_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.model.polylines import curve_of_stroke, length_of
from sgsandbox.app.state import AppState
from sgsandbox.app.view.overlay import UP, Overlay, pointer
from sgsandbox.geometry.solids import Floats

_CLOSING_RADIUS, _SHORTEST, _LEAST_MOVE = 14.0, 20.0, 2.0  # pixels
_LIFT = 0.5  # so that a thing of the usual size on the curve stands on the ground
_STEEP = 55  # degrees of elevation from which an upright sheet would be seen from its edge


class Stroke:
    """Where it begins decides what it lies on: the ground, the things on it, or a sheet that faces the camera."""

    def __init__(self, app: AppState, name: str) -> None:
        self._app, self._viewport, self._name = app, app.viewport, name
        self._points: list[Floats] = []
        self._on_things = self._viewport.pick(pointer()) is not None
        self._plane = self._upright_plane() if app.draws_upright else (UP * _LIFT * app.grammar.world.ground, UP)
        self._extend()

    def _on_thing(self) -> Floats | None:
        hit = self._viewport.pick(pointer()) if self._on_things else None
        return hit and self._viewport.along_ray(pointer(), hit.depth)

    def _upright_plane(self) -> tuple[Floats, Floats]:
        """Through the thing or the ground under the pointer, or else through the middle of the view."""
        viewport, camera = self._viewport, self._viewport.camera
        origin, ground = self._on_thing(), viewport.on_plane(pointer(), np.zeros(3), UP)
        is_near = ground is not None and viewport.depth_of(ground) < 1.5 * camera.distance
        if origin is None and ground is not None and is_near and np.allclose(self._held(ground), ground):
            origin = ground
        normal = camera.axes[2] * [1, 1, abs(camera.elevation) > _STEEP]
        return np.array(camera.target) if origin is None else origin, normal

    def _held(self, point: Floats) -> Floats:
        """Where agents can get to."""
        world = self._app.grammar.world
        point = point.clip(world.bounds.min, world.bounds.max) if world.bounds else point
        return np.maximum(point, [-np.inf, -np.inf, 0]) if world.ground else point

    def _extend(self) -> None:
        point = None if self._app.draws_upright else self._on_thing()
        point = self._viewport.on_plane(pointer(), *self._plane) if point is None else point
        if point is not None:
            moved = np.linalg.norm(self._on_screen([self._held(point)]) - self._on_screen(self._points[-1:]), axis=1)
            self._points += [self._held(point)] * bool((moved > _LEAST_MOVE).all())

    def _on_screen(self, points: list[Floats]) -> Floats:
        return self._viewport.project(np.reshape(points, (-1, 3)))

    @property
    def _closes(self) -> bool:
        apart = np.linalg.norm(self._on_screen(self._points) - self._on_screen(self._points[:1]), axis=1)
        return len(apart) > 3 and apart[-1] < px(_CLOSING_RADIUS) and apart.max() > 2 * px(_CLOSING_RADIUS)

    def draw(self, overlay: Overlay) -> None:
        """Extends the stroke to the pointer, and draws it."""
        self._extend()
        if not self._points:
            return
        points, closes = np.array(self._points), self._closes
        for point in points[[0, -1]]:
            overlay.line(point, point * [1, 1, 0], theme.FORM, 0.5)
        overlay.curve(points * [1, 1, 0], theme.MUTED, 0.35)
        overlay.curve(points, theme.FORM, 1, 2.5)
        overlay.disc(first := self._viewport.project(points[0]), px(_CLOSING_RADIUS if closes else 5), theme.FORM)
        if closes:
            overlay.label(first - [0, px(30)], "Let go to close it", theme.WHITE, theme.FORM)

    def finish(self) -> None:
        self._extend()
        if length_of(np.pad(self._on_screen(self._points), ((0, 0), (0, 1)))) < px(_SHORTEST):
            sky = "That is the sky. Draw on the ground, or choose Upright."
            self._app.notify("Hold the button down and drag to draw." if self._points else sky)
            return
        points = np.array(self._points)
        pixel = px(1) * self._viewport.pixel_size * float(np.median(self._viewport.depth_of(points)))
        self._viewport.auto_frames = False
        structure_actions.set_curve(self._app, self._name, curve_of_stroke(points, pixel, closed=self._closes))
