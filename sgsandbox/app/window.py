"""The window: its layout, and the loop that draws it only when something has changed."""

import time
from collections.abc import Callable

from imgui_bundle import imgui, implot
from panda3d.core import GraphicsWindow

from sgsandbox.app import keys
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.canvas import Canvas
from sgsandbox.app.backend.clipboard import Clipboard
from sgsandbox.app.backend.events import Events
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import Box, heading, icon, panel
from sgsandbox.app.model.document import Document
from sgsandbox.app.model.home import Home
from sgsandbox.app.panels import bars, colony, filing, gallery, inspector, palette, world_panel
from sgsandbox.app.panels.breeding import BreedingView
from sgsandbox.app.panels.rule_bars import RuleBars
from sgsandbox.app.panels.yaml_pane import YamlPane
from sgsandbox.app.studio import Studio
from sgsandbox.app.view.tools import Tools
from sgsandbox.app.view.viewport import Viewport
from sgsandbox.render.device import Device, window_device

SIZE = (1280, 720)
_FRAME = 1 / 60
_AFTERGLOW = 0.8  # seconds of frames after an event, in which ImGui settles and shows tooltips
_HOUSEKEEPING = 0.5  # seconds between looks at the file on disk
_RESCUE = 3.0  # seconds between copies of unsaved work


class Window:
    def __init__(self, device: Device, home: Home, document: Document | None) -> None:
        self._device = device
        self._contexts = imgui.create_context(), implot.create_context()
        imgui.get_io().set_ini_filename("")
        self._yaml = YamlPane(theme.load_fonts())
        self._canvas = Canvas(device)
        Clipboard()
        self.events = Events(device.output)
        self.studio = Studio(device, Viewport(device, self._canvas), home, document)
        self.tools = Tools(self.studio)
        self._rule_bars = RuleBars(self.tools.editor)
        self._breeding = BreedingView(self._canvas)
        self._scale = 0.0
        self._lively = _AFTERGLOW
        self._unkept = self._unrescued = 0.0
        self._rescued: object = None
        filing.offer_crashed_work(self.studio)

    def frame(self, seconds: float) -> bool:
        """Lets time pass. Returns whether anything had to be drawn."""
        studio = self.studio
        if self.events.poll(seconds) | studio.tick(seconds) | self._keep_house(seconds):
            self._lively = _AFTERGLOW
        if self.events.close_requested:
            self.events.close_requested = False
            self._yaml.hand_over(studio, now=True)
            keys.quit_asking(studio)
        self._lively -= min(seconds, 0.1)
        drawing = self._lively > 0 or self._yaml.is_typing or not (studio.hides_scene or studio.viewport.is_settled)
        if drawing:
            self._draw(seconds)
        self._device.output.set_active(drawing)
        studio.viewport.renderer.draw_frame()  # this also fetches the window's events
        return drawing

    def _keep_house(self, seconds: float) -> bool:
        self._unkept += seconds
        self._unrescued += seconds
        if self._unrescued > _RESCUE:
            self._rescue()
        if self._unkept < _HOUSEKEEPING:
            return False
        self._unkept = 0.0
        return not (self._yaml.is_typing or imgui.is_any_mouse_down()) and self.studio.document.watch()

    def _rescue(self) -> None:
        document, session = self.studio.document, self.studio.session
        state = document.unsaved and (session.version, session.step, document.draft)
        if state != self._rescued:
            self.studio.home.keep_unsaved(document.unsaved_work() if document.unsaved else None)
        self._rescued, self._unrescued = state, 0.0

    def _draw(self, seconds: float) -> None:
        studio, io = self.studio, imgui.get_io()
        width, height = (max(side, 200) for side in self._device.output.get_size())
        scale = self._device.zoom * studio.home.get("text_size", 1.0)
        if scale != self._scale:
            self._scale = scale
            theme.apply(scale)
        io.display_size, io.delta_time = imgui.ImVec2(width, height), max(seconds, 1e-4)
        imgui.new_frame()
        commanding = any(stroke.name.startswith("ctrl+") for stroke in self.events.strokes)
        self._yaml.hand_over(studio, now=commanding or not io.want_text_input)
        if not imgui.is_any_mouse_down() and not imgui.is_mouse_released(0) and not io.want_text_input:
            studio.session.end_gesture()
        keys.handle(studio, self.tools, self.events.strokes)
        self.events.strokes = []
        if studio.in_gallery:
            gallery.draw(studio, self._canvas, Box(0, 0, width, height))
            bars.notices(studio, Box(0, 0, width, height))
        elif studio.is_breeding:
            self._breeding.draw(studio, Box(0, 0, width, height))
            bars.notices(studio, Box(0, 0, width, height))
        else:
            self._draw_scene(width, height, seconds)
        if studio.dialog:
            studio.dialog(studio)
        imgui.render()
        self._canvas.submit(imgui.get_draw_data())

    def _draw_scene(self, width: int, height: int, seconds: float) -> None:
        studio = self.studio
        studio.drop_what_is_gone()
        sides: dict[str | None, tuple[str, float, Callable[[Studio], None]]] = {
            "thing": ("Template", 330, inspector.draw),
            "world": ("World", 330, world_panel.draw),
            "yaml": ("YAML", 520, self._yaml.draw),
        }
        side = sides.get(studio.panel)
        bar, left = round(px(44)), round(px(164))
        right = round(min(px(side[1]), width / 2)) if side else 0
        middle = max(height - 2 * bar, 40)
        scene = Box(left, bar, max(width - left - right, 40), middle)
        if studio.dialog is None:
            self.tools.fly(self.events.held, min(seconds, 0.25))
        studio.viewport.draw(scene, seconds)
        parts: list[Callable[[], object]] = [
            self.tools.draw,
            lambda: palette.draw(studio, Box(0, bar, left, middle)),
            lambda: bars.top(studio, Box(0, 0, width, bar)),
            lambda: bars.bottom(studio, Box(0, height - bar, width, bar)),
            lambda: self._rule_bars.draw(studio) if studio.editing_rules else None,
            lambda: colony.draw(studio, scene),
            lambda: bars.notices(studio, scene),
        ]
        for part in parts:
            part()
            studio.drop_what_is_gone()
        if side and side == sides.get(studio.panel):
            with panel("side", Box(width - right, bar, right, middle), scrolls=False):
                heading(side[0], 17)
                imgui.same_line(right - px(34))
                closing = imgui.small_button(icon("xmark") + "##close")
                side[2](studio)
            if closing:
                studio.close_panel()

    def run(self) -> None:
        """Unsaved work is given up only when the user has said so."""
        last, output = time.monotonic(), self._device.output
        is_window = isinstance(output, GraphicsWindow)
        try:
            while (self.studio.tasks or not self.studio.quitting) and not (is_window and output.is_closed()):
                now = time.monotonic()
                drew, last = self.frame(now - last), now
                pause = _FRAME if drew or self.studio.session.running else 2 * _FRAME
                time.sleep(max(0.001, now + pause - time.monotonic()))
        finally:
            if self.studio.quitting:
                self.studio.home.keep_unsaved(None)
            else:
                self._rescue()

    def close(self) -> None:
        if self.studio.export:
            self.studio.export.close()
        self.studio.dialog = None
        self.studio.session.runner.close()
        self.studio.stop_breeding()
        self.studio.home.close()
        implot.destroy_context(self._contexts[1])
        imgui.destroy_context(self._contexts[0])


def show(document: Document | None) -> None:
    device = window_device("sgsandbox", SIZE)
    window = Window(device, Home(), document)
    try:
        window.run()
    finally:
        window.close()
        device.close()
