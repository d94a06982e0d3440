"""Drives the window off screen, with injected events."""

import time

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from sgsandbox.app.window import Window
from sgsandbox.render.renderer import _collect_garbage
from sgsandbox.world import world_around

_WIDGETS = (
    "button small_button invisible_button selectable menu_item_simple checkbox slider_float slider_int drag_float "
    "input_text input_text_multiline input_text_with_hint collapsing_header begin_combo"
)


def record_widgets(replace):
    """Has every widget note its rectangle under its label. `replace` is setattr, or monkeypatch's."""
    widget_rects = {}

    def recording(widget):
        def record(label, *arguments, **options):
            result = widget(label, *arguments, **options)
            widget_rects[label] = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
            return result

        return record

    def new_frame(begin=imgui.new_frame):
        widget_rects.clear()
        begin()

    for name in _WIDGETS.split():
        replace(imgui, name, recording(getattr(imgui, name)))
    replace(imgui, "new_frame", new_frame)
    return widget_rects


def point_on(widget_rects, ending, along=0.5):
    """A point on the last widget whose label ends so. Icons come before the words."""
    left, top, right, bottom = [rect for label, rect in widget_rects.items() if label.endswith(ending)][-1]
    return np.array([left + along * (right - left), (top + bottom) / 2])


class Driver:
    def __init__(self, device, user_data, document, widget_rects):
        self.device, self.widget_rects = device, widget_rects
        user_data.set("system_dialogs", False)
        self.window = Window(device, user_data, document)
        self.app, self.events = self.window.app, self.window.events
        self.paint(False)
        self.settle()

    def paint(self, on):
        """Pixels are slow in software, and only screenshots need them."""
        renderer = self.app.viewport.renderer
        vars(renderer).pop("draw_frame", None)
        renderer.scene.changed = True
        if not on:
            renderer.draw_frame = _collect_garbage

    @property
    def session(self):
        return self.app.session

    @property
    def world(self):
        self.settle()
        return world_around(self.session.runner.replayer.current)

    def frames(self, count=3, seconds=0.01):
        for _ in range(count):
            self.window.frame(seconds)

    def _is_camera_moving(self):
        viewport = self.app.viewport
        return (viewport.goal or viewport._needs_framing or viewport._pending_groups) and not self.app.hides_scene  # noqa: SLF001

    def settle(self):
        """Until the world has caught up and the camera has arrived. No time passes while another thread works."""
        self.frames(2)
        while self.session.runner.busy or self.app.tasks or self._is_camera_moving():
            time.sleep(0.002)
            self.frames(1, 0.0 if self.session.runner.busy or self.app.tasks else 0.15)
        self.frames(1)

    def run_to(self, step):
        self.session.go_to(step)
        self.settle()

    def at(self, *position):
        return self.app.viewport.project(np.array(position, float))

    def handle(self, name):
        return next(handle.center for handle in self.window.tools.handles if handle.name == name)

    def point(self, target):
        self.events.point(*(point_on(self.widget_rects, target) if isinstance(target, str) else target))
        self.frames(2)

    def click(self, target, button="mouse1"):
        self.point(target)
        self.key(button)

    def drag(self, start, end, button="mouse1", holding=None):
        self.point(start)
        for name in filter(None, (holding, button)):
            self.events.press(name, True)
            self.frames(2)
        start = np.array([*imgui.get_mouse_pos()])
        for part in (0.5, 1):
            self.point(start + (end - start) * part)
            self.settle()
        for name in filter(None, (button, holding)):
            self.events.press(name, False)
            self.frames(2)
        self.settle()

    def stroke(self, points):
        """A drag through all these points."""
        self.point(points[0])
        self.events.press("mouse1", True)
        self.frames(2)
        for point in points[1:]:
            self.events.point(*point)
            self.frames(1)
        self.events.press("mouse1", False)
        self.settle()

    def key(self, *names):
        for name, down in [(name, True) for name in names] + [(name, False) for name in reversed(names)]:
            self.events.press(name, down)
            self.frames(1)
        self.settle()

    def type(self, text, *, enter=False):
        self.events.type(text)
        self.settle()
        if enter:
            self.key("enter")

    def screenshot(self):
        self.paint(True)
        self.frames(8, 0.3)
        self.events.point(*imgui.get_mouse_pos())
        self.frames(1)
        texture = self.device.output.get_screenshot()
        self.paint(False)
        size = texture.get_x_size(), texture.get_y_size()
        return Image.frombuffer("RGB", size, bytes(texture.get_ram_image_as("RGB")), "raw", "RGB", 0, -1)
