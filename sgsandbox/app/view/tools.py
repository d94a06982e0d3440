"""What the pointer does in the scene: place, aim, draw, move, erase, inspect, and steer the camera."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app import structure_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import draw_template
from sgsandbox.app.model.session import PickedThing
from sgsandbox.app.state import AppState
from sgsandbox.app.view import formula_gizmos, link_gizmos, picking
from sgsandbox.app.view.brush import Brush
from sgsandbox.app.view.form_guides import FormGuides
from sgsandbox.app.view.gizmos import Gizmos, draw_colony
from sgsandbox.app.view.overlay import UP, Action, Handle, Overlay, pointer
from sgsandbox.app.view.pen import Stroke
from sgsandbox.app.view.rule_editor import RuleEditor
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.formula import VARIABLES, estimate

LEFT, RIGHT, MIDDLE = range(3)
_DEGREES_A_PIXEL = 0.3
_ERASER_RADIUS = 30.0
_PAN_STEP = 0.03
_INITIAL_VARIABLES = dict.fromkeys(VARIABLES, 0.0) | {"scale": 1.0}
_FLIGHT_KEYS = {"d": (0, 1), "a": (0, -1), "e": (1, 1), "q": (1, -1), "s": (2, 1), "w": (2, -1)}


class _Gesture(NamedTuple):
    """What a press will do, depending on whether the pointer then moves."""

    button: int
    click: Action | None = None
    drag: Action | None = None
    drop: Action | None = None


class Tools:
    def __init__(self, app: AppState) -> None:
        self.editor = RuleEditor(app)
        self.handles: list[Handle] = []
        self._app = app
        self._viewport = app.viewport
        self._guides = FormGuides(app)
        self._gesture: _Gesture | None = None
        self._dragging = False
        self._in_scene = self._reaches_handles = False

    def draw(self) -> None:
        app, rect = self._app, self._viewport.rect
        self._overlay = overlay = Overlay(self._viewport)
        overlay.draw.push_clip_rect(rect[:2], (rect.x + rect.width, rect.y + rect.height))
        covered = imgui.HoveredFlags_.any_window | imgui.HoveredFlags_.allow_when_blocked_by_active_item
        inside = bool(((pointer() >= rect[:2]) & (pointer() < np.add(rect[:2], rect[2:]))).all())
        popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        covered |= imgui.HoveredFlags_.allow_when_blocked_by_popup
        # A click that closes a menu does nothing else, unless it is on a handle.
        self._reaches_handles = inside and not app.dialog and not imgui.is_window_hovered(covered)
        self._in_scene = self._reaches_handles and not popup
        if bounds := app.grammar.world.bounds:
            overlay.box(np.array(bounds.min), np.array(bounds.max), theme.MUTED, 0.45)
        self._guides.draw(overlay)
        draw_colony(app, overlay)
        self._draw_inspected(overlay)
        self.handles = overlay.handles
        self._follow_pointer()
        overlay.draw.pop_clip_rect()

    def _draw_inspected(self, overlay: Overlay) -> None:
        app = self._app
        self._editing = False
        if app.panel == "thing" and app.inspected and self._viewport.depth_of(app.inspected.position) > 0:
            gizmos = Gizmos(app, overlay, app.inspected)
            if app.tab == "Rules" or (not gizmos.template.mind and (gizmos.template.is_agent or app.tab != "Body")):
                gizmos.draw_view_cone(with_handles=app.cursor_item is None and app.tab != "Let")
            gizmos.draw_marker()
            if app.tab in ("Body", "Rules"):
                link_gizmos.draw_links(gizmos)
            if app.tab == "Rules":
                self.editor.draw(gizmos)
                self._editing = True
            elif not gizmos.template.mind and app.tab != "Let":
                gizmos.draw_lifespan()
            formula_gizmos.draw_chosen(gizmos)
            if app.tab == "Flight" and (flight := gizmos.template.flight) and flight.velocity is None:
                gizmos.draw_urges(flight)
            else:
                formula_gizmos.draw_vectors(gizmos)

    def _hovered_handle(self) -> Handle | None:
        if self._reaches_handles and not self._app.is_dragging_item:
            for handle in reversed(self.handles):
                if np.linalg.norm(handle.center - pointer()) <= handle.radius:
                    return handle
        return None

    def _follow_pointer(self) -> None:
        app = self._app
        if app.is_dragging_item and not imgui.is_mouse_down(LEFT):
            app.is_dragging_item = False
            if self._in_scene:
                self._place_cursor_item()
                app.set_cursor_item(None)
        for button in (LEFT, RIGHT, MIDDLE):
            if (self._in_scene or self._hovered_handle()) and self._gesture is None and imgui.is_mouse_clicked(button):
                self._gesture, self._dragging = self._begin_gesture(button), False
        if gesture := self._gesture:
            self._dragging |= imgui.is_mouse_dragging(gesture.button, px(5))
            if imgui.is_mouse_down(gesture.button):
                action = gesture.drag if self._dragging else None
            else:
                action, self._gesture = gesture.drop if self._dragging else gesture.click, None
            if action:
                app.attempt(action)
        elif self._in_scene:
            self._hover()

    def _hover(self) -> None:
        app, draw = self._app, self._overlay.draw
        if wheel := imgui.get_io().mouse_wheel:
            self._zoom(wheel)
        if handle := self._hovered_handle():
            imgui.set_tooltip(handle.help)
        elif app.erasing:
            draw.add_circle(pointer().tolist(), px(_ERASER_RADIUS), pack_color(theme.ERROR), 0, px(2))
        elif app.cursor_item and app.cursor_item.curve:
            Stroke(app, app.cursor_item.curve).draw(self._overlay)
        elif app.cursor_item and self._editing:
            self.editor.draw_cursor_item(app.cursor_item)
        elif brush := self._brush():
            brush.draw(self._overlay)
        elif (
            app.cursor_item
            and app.cursor_item.template
            and (point := self._placement_for(app.cursor_item.template)) is not None
        ):
            size = self._size_of(app.cursor_item.template).max() / (
                self._viewport.pixel_size * self._viewport.depth_of(point)
            )
            radius = min(max(px(7), 0.7 * float(size)), px(80))
            draw_template(draw, app.grammar, app.cursor_item.template, self._viewport.project(point), radius, 0.55)

    def _begin_gesture(self, button: int) -> _Gesture:
        app, io, cursor_item = self._app, imgui.get_io(), self._app.cursor_item
        if button == MIDDLE or io.key_shift:
            return _Gesture(button, drag=self._pan)
        if button == RIGHT:
            return _Gesture(button, click=self._opener(), drag=self._look)
        if io.key_alt:
            return _Gesture(button, drag=self._orbit)
        if handle := self._hovered_handle():
            return _Gesture(button, handle.click, handle.drag, handle.drop)
        if app.erasing:
            return _Gesture(button, click=self._erase, drag=self._erase)
        if cursor_item and cursor_item.curve:
            stroke = Stroke(app, cursor_item.curve)
            return _Gesture(button, stroke.finish, lambda: stroke.draw(self._overlay), stroke.finish)
        if self._editing:
            return _Gesture(button, click=self._place_cursor_item, drag=self._orbit)
        if brush := self._brush():
            return _Gesture(button, brush.paint, lambda: brush.draw(self._overlay), brush.paint)
        name = cursor_item.template if cursor_item else ""
        aims = name and app.grammar.templates[name].is_agent and (app.aiming or io.key_ctrl)
        if aims and (point := self._placement_for(name)) is not None:
            return _Gesture(
                button, self._place_cursor_item, lambda: self._aim(name, point), lambda: self._launch(name, point)
            )
        hit = self._viewport.pick(pointer())
        if not hit and (curve := self._guides.pointed(only_curves=True)):
            click = self._place_cursor_item if cursor_item else self._opener()
            return _Gesture(button, click, *self._guides.mover(*curve))
        return _Gesture(button, click=self._place_cursor_item, drag=self._mover(hit) if hit else self._orbit)

    def _opener(self) -> Action:
        """Opens the thing or else the form under the pointer."""
        app = self._app
        if hit := self._viewport.pick(pointer(), or_faded=True):
            return lambda: app.inspect(hit.thing)
        form = None if app.cursor_item or app.erasing else self._guides.pointed()
        return lambda: app.edit_entry("forms", form[0]) if form else app.set_cursor_item(None)

    def _brush(self) -> Brush | None:
        cursor_item = self._app.cursor_item
        paints = cursor_item and cursor_item.template and self._app.grammar.templates[cursor_item.template].on_terrain
        return Brush(self._app, cursor_item.template) if cursor_item and paints else None

    def _size_of(self, template: str) -> Floats:
        size = self._app.grammar.templates[template].size
        return np.array(
            [estimate(part, _INITIAL_VARIABLES) or 1.0 for part in (size if isinstance(size, tuple) else [size] * 3)]
        )

    def _placement_for(self, template: str) -> Floats | None:
        """A position on top of the thing under the pointer: centred on it, unless that thing is much wider."""
        viewport, size = self._viewport, self._size_of(template)
        if hit := viewport.pick(pointer()):
            middle, half = hit.box
            hit_point = viewport.along_ray(pointer(), hit.depth)
            base = np.append((hit_point if half[:2].max() > 1.5 * size[:2].max() else middle)[:2], middle[2] + half[2])
            while (above := picking.pick(viewport.things, base - UP * 0.01, UP, 0)) and above.depth < size[2] / 2:
                base[2] = max(above.box[0][2] + above.box[1][2], base[2] + 0.02)  # up to the top of the stack
        elif (ground := viewport.on_plane(pointer(), np.zeros(3), UP)) is not None:
            base = ground.round(1)
        else:
            return None
        return self._app.session.constrained_position(template, base + UP * size[2] / 2)

    def _place_cursor_item(self) -> None:
        app, cursor_item = self._app, self._app.cursor_item
        if cursor_item and self._editing:
            self.editor.drop(cursor_item)
            app.set_cursor_item(None)
        elif brush := self._brush():
            self._app.attempt(brush.paint)
        elif cursor_item and cursor_item.template:
            if (point := self._placement_for(cursor_item.template)) is None:
                app.notify("That is the sky. Click on the ground, or on a thing.")
            else:
                self._place(cursor_item.template, point)

    def _place(self, template: str, point: Floats, velocity: Floats | None = None) -> None:
        if self._app.attempt(lambda: self._app.session.place(template, point, velocity)):
            self._app.mark_hint_done("place")
            self._viewport.auto_frames = False

    def _aim(self, template: str, point: Floats) -> Floats:
        """Draws the arrow, and returns the velocity that it stands for."""
        viewport, flight = self._viewport, self._app.grammar.templates[template].flight
        draw_template(self._overlay.draw, self._app.grammar, template, viewport.project(point), px(10), 0.7)
        self._overlay.arrow(viewport.project(point), pointer(), theme.ACCENT, px(3))
        tip = viewport.on_plane(pointer(), point, viewport.camera.axes[2])
        if tip is None or flight is None or not (tip - point).any():
            return np.zeros(3)
        velocity: Floats = (
            (tip - point) / np.linalg.norm(tip - point) * (estimate(flight.max_velocity, _INITIAL_VARIABLES) or 1.0)
        )
        return velocity

    def _launch(self, template: str, point: Floats) -> None:
        self._place(template, point, self._aim(template, point))

    def _mover(self, hit: picking.Hit) -> Callable[[], None]:
        viewport, thing = self._viewport, hit.thing
        grabbed = viewport.along_ray(pointer(), hit.depth)
        grab_offset = thing.position - grabbed

        def move() -> None:
            nonlocal thing
            point = viewport.on_plane(pointer(), grabbed, UP)
            session = self._app.session
            if point is not None and not session.runner.busy:
                position = np.append((point + grab_offset)[:2].round(1), thing.position[2])
                if session.running or not np.allclose(position, thing.position):
                    viewport.auto_frames = self._app.following = False
                    thing = session.move(thing, position)

        return move

    def _erase(self) -> None:
        viewport, session = self._viewport, self._app.session
        self._overlay.draw.add_circle_filled(pointer().tolist(), px(_ERASER_RADIUS), pack_color(theme.ERROR, 0.2))
        if session.runner.busy and self._gesture:
            return
        ray, ids, things = viewport.ray(pointer()), [np.zeros(0, np.int64)], list[PickedThing]()
        for group in (*viewport.things, *(each.ends for each in viewport.strands)):
            indices = picking.near_ray(group, *ray, px(_ERASER_RADIUS) * viewport.ray_spread, padded=False)
            ids.append(group.ids[indices].astype(np.int64))
            things += [picking.thing_at(group, index) for index in indices[group.are_initial[indices]][:2000]]
        if sum(map(len, ids)):
            session.remove("Erase", np.unique(np.concatenate(ids)), things)

    def remove_pointed(self) -> bool:
        """Returns whether there was something under the pointer."""
        handle, hit = self._hovered_handle(), self._viewport.pick(pointer()) if self._in_scene else None
        curve = self._guides.pointed(only_curves=True) if self._in_scene else None
        if handle and handle.remove:
            handle.remove()
        elif hit:
            label = f"Remove {hit.thing.template}"
            self._app.attempt(lambda: self._app.session.remove(label, np.array([hit.thing.id]), [hit.thing]))
        elif curve:
            structure_actions.delete(self._app, "forms", curve[0])
        return bool((handle and handle.remove) or hit or curve)

    def _motion(self) -> Floats:
        return np.array([part / px(1) for part in imgui.get_io().mouse_delta])

    def _orbit(self) -> None:
        across, down = self._motion() * _DEGREES_A_PIXEL
        self._viewport.camera = self._viewport.camera.orbited(-across, down)

    def _look(self) -> None:
        across, down = self._motion() * _DEGREES_A_PIXEL / 3
        self._viewport.move_camera(self._viewport.camera.turned(-across, down))
        self._app.following = False

    def _pan(self) -> None:
        camera = self._viewport.camera
        offset = self._motion() * px(1) * [-1, 1] @ camera.axes[:2] * self._viewport.pixel_size * camera.distance
        self._viewport.move_camera(camera.moved(offset))
        self._app.following = False

    def pan_over_ground(self, right: int, ahead: int) -> None:
        """Pans the camera parallel to the ground, by a small part of the view."""
        camera = self._viewport.camera
        side = camera.axes[0]
        self._viewport.move_camera(
            camera.moved((side * right + np.cross(UP, side) * ahead) * camera.distance * _PAN_STEP)
        )
        self._app.following = False

    def _zoom(self, notches: float) -> None:
        viewport, camera = self._viewport, self._viewport.camera
        anchor = viewport.beside_target(pointer())
        viewport.move_camera(camera.zoomed(0.9**notches, np.array(camera.target) if self._app.following else anchor))

    def fly(self, keys_down: set[str], seconds: float) -> None:
        camera, io = self._viewport.camera, imgui.get_io()
        axes = (camera.axes[0], UP, camera.axes[2])
        moves = [axes[axis] * sign for key, (axis, sign) in _FLIGHT_KEYS.items() if key in keys_down]
        if moves and not (io.want_text_input or io.key_ctrl or io.key_super):
            distance = max(camera.distance, 10) * seconds * (2.0 if io.key_shift else 0.6)
            self._viewport.move_camera(camera.moved(np.sum(moves, axis=0) * distance))
            self._app.following = False
