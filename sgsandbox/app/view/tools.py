"""What the pointer does in the scene: place, aim, move, erase, inspect, and steer the camera."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import packed, px
from sgsandbox.app.backend.widgets import draw_template
from sgsandbox.app.model.session import Thing
from sgsandbox.app.studio import Studio
from sgsandbox.app.view import picking
from sgsandbox.app.view.brush import Brush, draw_colony
from sgsandbox.app.view.gizmos import Surroundings
from sgsandbox.app.view.overlay import UP, Action, Handle, Overlay, pointer
from sgsandbox.app.view.rule_editor import RuleEditor
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.formula import VARIABLES, estimate

LEFT, RIGHT, MIDDLE = range(3)
_DEGREES_A_PIXEL = 0.3
_ERASER = 30.0
_SLIDE = 0.03
_NEWBORN = dict.fromkeys(VARIABLES, 0.0) | {"scale": 1.0}
_FLIGHT_KEYS = {"d": (0, 1), "a": (0, -1), "e": (1, 1), "q": (1, -1), "s": (2, 1), "w": (2, -1)}


class _Gesture(NamedTuple):
    """What a press will do, depending on whether the pointer then moves."""

    button: int
    click: Action | None = None
    drag: Action | None = None
    drop: Action | None = None


class Tools:
    def __init__(self, studio: Studio) -> None:
        self.editor = RuleEditor(studio)
        self.handles: list[Handle] = []
        self._studio = studio
        self._viewport = studio.viewport
        self._gesture: _Gesture | None = None
        self._dragging = False
        self._in_scene = self._reaches_handles = False

    def draw(self) -> None:
        studio, box = self._studio, self._viewport.box
        self._overlay = overlay = Overlay(self._viewport)
        overlay.draw.push_clip_rect(box[:2], (box.x + box.width, box.y + box.height))
        covered = imgui.HoveredFlags_.any_window | imgui.HoveredFlags_.allow_when_blocked_by_active_item
        inside = bool(((pointer() >= box[:2]) & (pointer() < np.add(box[:2], box[2:]))).all())
        popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        covered |= imgui.HoveredFlags_.allow_when_blocked_by_popup
        # A click that closes a menu does nothing else, unless it is on a handle.
        self._reaches_handles = inside and not studio.dialog and not imgui.is_window_hovered(covered)
        self._in_scene = self._reaches_handles and not popup
        if bounds := studio.grammar.world.bounds:
            overlay.box(np.array(bounds.min), np.array(bounds.max), theme.FAINT, 0.45)
        draw_colony(studio, overlay)
        self._draw_inspected(overlay)
        self.handles = overlay.handles
        self._follow_pointer()
        overlay.draw.pop_clip_rect()

    def _draw_inspected(self, overlay: Overlay) -> None:
        studio = self._studio
        self._editing = False
        if studio.panel == "thing" and studio.inspected and self._viewport.depth_of(studio.inspected.position) > 0:
            around = Surroundings(studio, overlay, studio.inspected)
            if studio.tab == "Rules" or (
                not around.template.mind and (around.template.is_agent or studio.tab != "Body")
            ):
                around.draw_senses(with_handles=studio.held is None)
            else:
                overlay.draw.add_circle(around.center.tolist(), px(10) + around.pixels, packed(theme.ACCENT), 0, px(2))
            if studio.tab == "Rules":
                self.editor.draw(around)
                self._editing = True
            elif not around.template.mind:
                around.draw_lifespan()
            if studio.tab == "Flight" and around.template.flight:
                around.draw_urges(around.template.flight)

    def _handle(self) -> Handle | None:
        if self._reaches_handles and not self._studio.carrying:
            for handle in reversed(self.handles):
                if np.linalg.norm(handle.center - pointer()) <= handle.radius:
                    return handle
        return None

    def _follow_pointer(self) -> None:
        studio = self._studio
        if studio.carrying and not imgui.is_mouse_down(LEFT):
            studio.carrying = False
            if self._in_scene:
                self._put_down()
                studio.hold(None)
        for button in (LEFT, RIGHT, MIDDLE):
            if (self._in_scene or self._handle()) and self._gesture is None and imgui.is_mouse_clicked(button):
                self._gesture, self._dragging = self._begin(button), False
        if gesture := self._gesture:
            self._dragging |= imgui.is_mouse_dragging(gesture.button, px(5))
            if imgui.is_mouse_down(gesture.button):
                action = gesture.drag if self._dragging else None
            else:
                action, self._gesture = gesture.drop if self._dragging else gesture.click, None
            if action:
                studio.attempt(action)
        elif self._in_scene:
            self._hover()

    def _hover(self) -> None:
        studio, draw = self._studio, self._overlay.draw
        if wheel := imgui.get_io().mouse_wheel:
            self._zoom(wheel)
        if handle := self._handle():
            imgui.set_tooltip(handle.help)
        elif studio.erasing:
            draw.add_circle(pointer().tolist(), px(_ERASER), packed(theme.DANGER), 0, px(2))
        elif studio.held and self._editing:
            self.editor.draw_held(studio.held)
        elif brush := self._brush():
            brush.draw(self._overlay)
        elif studio.held and studio.held.template and (spot := self._spot_for(studio.held.template)) is not None:
            size = self._size_of(studio.held.template).max() / (self._viewport.pixel * self._viewport.depth_of(spot))
            radius = min(max(px(7), 0.7 * float(size)), px(80))
            draw_template(draw, studio.grammar, studio.held.template, self._viewport.project(spot), radius, 0.55)

    def _begin(self, button: int) -> _Gesture:
        studio, io, held = self._studio, imgui.get_io(), self._studio.held
        if button == MIDDLE or io.key_shift:
            return _Gesture(button, drag=self._pan)
        if button == RIGHT:
            hit = self._viewport.pick(pointer())
            return _Gesture(
                button, click=lambda: studio.inspect(hit.thing) if hit else studio.hold(None), drag=self._look
            )
        if io.key_alt:
            return _Gesture(button, drag=self._orbit)
        if handle := self._handle():
            return _Gesture(button, handle.click, handle.drag, handle.drop)
        if studio.erasing:
            return _Gesture(button, click=self._erase, drag=self._erase)
        if self._editing:
            return _Gesture(button, click=self._put_down, drag=self._orbit)
        if brush := self._brush():
            return _Gesture(button, brush.paint, lambda: brush.draw(self._overlay), brush.paint)
        name = held.template if held else ""
        aims = name and studio.grammar.templates[name].is_agent and (studio.aiming or io.key_ctrl)
        if aims and (spot := self._spot_for(name)) is not None:
            return _Gesture(button, self._put_down, lambda: self._aim(name, spot), lambda: self._launch(name, spot))
        hit = self._viewport.pick(pointer())
        return _Gesture(button, click=self._put_down, drag=self._mover(hit) if hit else self._orbit)

    def _brush(self) -> Brush | None:
        held = self._studio.held
        paints = held and held.template and self._studio.grammar.templates[held.template].on_terrain
        return Brush(self._studio, held.template) if held and paints else None

    def _size_of(self, template: str) -> Floats:
        size = self._studio.grammar.templates[template].size
        return np.array([estimate(part, _NEWBORN) or 1.0 for part in (size if isinstance(size, tuple) else [size] * 3)])

    def _spot_for(self, template: str) -> Floats | None:
        """On top of what is under the pointer. On something much wider it stays where the pointer is."""
        viewport, size = self._viewport, self._size_of(template)
        if hit := viewport.pick(pointer()):
            middle, half = hit.box
            touched = viewport.camera.eye + viewport.ray(pointer()) * hit.depth
            base = np.append((touched if half[:2].max() > 1.5 * size[:2].max() else middle)[:2], middle[2] + half[2])
            while (above := picking.pick(viewport.things, base - UP * 0.01, UP, 0)) and above.depth < size[2] / 2:
                base[2] = max(above.box[0][2] + above.box[1][2], base[2] + 0.02)  # up to the top of the stack
        elif (ground := viewport.on_plane(pointer(), np.zeros(3), UP)) is not None:
            base = ground.round(1)
        else:
            return None
        return self._studio.session.fitted(template, base + UP * size[2] / 2)

    def _put_down(self) -> None:
        studio, held = self._studio, self._studio.held
        if held and self._editing:
            self.editor.drop(held)
            studio.hold(None)
        elif brush := self._brush():
            self._studio.attempt(brush.paint)
        elif held and held.template:
            if (spot := self._spot_for(held.template)) is None:
                studio.tell("That is the sky. Click on the ground, or on a thing.")
            else:
                self._place(held.template, spot)

    def _place(self, template: str, spot: Floats, velocity: Floats | None = None) -> None:
        if self._studio.attempt(lambda: self._studio.session.place(template, spot, velocity)):
            self._studio.learned("place")
            self._viewport.keeps_framing = False

    def _aim(self, template: str, spot: Floats) -> Floats:
        """Draws the arrow, and returns the velocity that it stands for."""
        viewport, flight = self._viewport, self._studio.grammar.templates[template].flight
        draw_template(self._overlay.draw, self._studio.grammar, template, viewport.project(spot), px(10), 0.7)
        self._overlay.arrow(viewport.project(spot), pointer(), theme.ACCENT, px(3))
        tip = viewport.on_plane(pointer(), spot, viewport.camera.axes[2])
        if tip is None or flight is None or not (tip - spot).any():
            return np.zeros(3)
        velocity: Floats = (tip - spot) / np.linalg.norm(tip - spot) * (estimate(flight.max_velocity, _NEWBORN) or 1.0)
        return velocity

    def _launch(self, template: str, spot: Floats) -> None:
        self._place(template, spot, self._aim(template, spot))

    def _mover(self, hit: picking.Hit) -> Callable[[], None]:
        viewport, thing = self._viewport, hit.thing
        grabbed = viewport.camera.eye + viewport.ray(pointer()) * hit.depth
        grip = thing.position - grabbed

        def move() -> None:
            nonlocal thing
            spot = viewport.on_plane(pointer(), grabbed, UP)
            session = self._studio.session
            if spot is not None and not session.runner.busy:
                position = np.append((spot + grip)[:2].round(1), thing.position[2])
                if session.running or not np.allclose(position, thing.position):
                    viewport.keeps_framing = self._studio.following = False
                    thing = session.move(thing, position)

        return move

    def _erase(self) -> None:
        viewport, session = self._viewport, self._studio.session
        self._overlay.draw.add_circle_filled(pointer().tolist(), px(_ERASER), packed(theme.DANGER, 0.2))
        if session.runner.busy and self._gesture:
            return
        ray, ids, things = viewport.ray(pointer()), [np.zeros(0, np.int64)], list[Thing]()
        for group in viewport.things:
            places = picking.near_ray(group, viewport.camera.eye, ray, px(_ERASER) * viewport.pixel, padded=False)
            ids.append(group.ids[places].astype(np.int64))
            things += [picking.thing_at(group, place) for place in places[group.are_started[places]][:2000]]
        if sum(map(len, ids)):
            session.remove("Erase", np.concatenate(ids), things)

    def remove_pointed(self) -> bool:
        """Returns whether there was something under the pointer."""
        handle, hit = self._handle(), self._viewport.pick(pointer()) if self._in_scene else None
        if handle and handle.remove:
            handle.remove()
        elif hit:
            label = f"Remove {hit.thing.template}"
            self._studio.attempt(lambda: self._studio.session.remove(label, np.array([hit.thing.id]), [hit.thing]))
        return bool(handle and handle.remove) or hit is not None

    def _motion(self) -> Floats:
        return np.array([part / px(1) for part in imgui.get_io().mouse_delta])

    def _orbit(self) -> None:
        across, down = self._motion() * _DEGREES_A_PIXEL
        self._viewport.camera = self._viewport.camera.orbited(-across, down)

    def _look(self) -> None:
        across, down = self._motion() * _DEGREES_A_PIXEL / 3
        self._viewport.steer(self._viewport.camera.turned(-across, down))
        self._studio.following = False

    def _pan(self) -> None:
        camera = self._viewport.camera
        offset = self._motion() * px(1) * [-1, 1] @ camera.axes[:2] * self._viewport.pixel * camera.distance
        self._viewport.steer(camera.moved(offset))
        self._studio.following = False

    def slide(self, right: int, ahead: int) -> None:
        """Over the ground, by a small part of the view."""
        camera = self._viewport.camera
        side = camera.axes[0]
        self._viewport.steer(camera.moved((side * right + np.cross(UP, side) * ahead) * camera.distance * _SLIDE))
        self._studio.following = False

    def _zoom(self, notches: float) -> None:
        viewport, camera = self._viewport, self._viewport.camera
        anchor = camera.eye + viewport.ray(pointer()) * camera.distance
        viewport.steer(camera.zoomed(0.9**notches, np.array(camera.target) if self._studio.following else anchor))

    def fly(self, held: set[str], seconds: float) -> None:
        camera, io = self._viewport.camera, imgui.get_io()
        axes = (camera.axes[0], UP, camera.axes[2])
        moves = [axes[axis] * sign for key, (axis, sign) in _FLIGHT_KEYS.items() if key in held]
        if moves and not (io.want_text_input or io.key_ctrl or io.key_super):
            pace = max(camera.distance, 10) * seconds * (2.0 if io.key_shift else 0.6)
            self._viewport.steer(camera.moved(np.sum(moves, axis=0) * pace))
            self._studio.following = False
