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
from sgsandbox.app.backend.widgets import Rect, heading, icon, panel
from sgsandbox.app.model.document import Document
from sgsandbox.app.model.user_data import UserData
from sgsandbox.app.panels import (
    bars,
    colony,
    file_dialogs,
    gallery,
    guidance,
    inspector,
    look_panel,
    palette,
    structures,
    world_panel,
)
from sgsandbox.app.panels.breeding import BreedingView
from sgsandbox.app.panels.rule_bars import RuleBars
from sgsandbox.app.panels.yaml_pane import YamlPane
from sgsandbox.app.state import AppState
from sgsandbox.app.view.tools import Tools
from sgsandbox.app.view.viewport import Viewport
from sgsandbox.engine.needed_kernels import begin_to_compile
from sgsandbox.render.device import Device, window_device

SIZE = (1280, 720)
_FRAME = 1 / 60
_REDRAW_AFTER_EVENT = 0.8  # seconds of frames after an event, in which ImGui settles and shows tooltips
_FILE_CHECK_EVERY = 0.5  # seconds between checks of the file on disk
_AUTOSAVE_EVERY = 3.0  # seconds between copies of unsaved work


class Window:
    def __init__(self, device: Device, user_data: UserData, document: Document | None) -> None:
        self._device = device
        self._contexts = imgui.create_context(), implot.create_context()
        imgui.get_io().set_ini_filename("")
        self._yaml = YamlPane(theme.load_fonts())
        self._canvas = Canvas(device)
        Clipboard()
        self.events = Events(device.output)
        self.app = AppState(device, Viewport(device, self._canvas), user_data, document)
        self.tools = Tools(self.app)
        self._rule_bars = RuleBars(self.tools.editor)
        self._breeding = BreedingView(self._canvas)
        self._scale = 0.0
        self._redraw_time_left = _REDRAW_AFTER_EVENT
        self._since_file_check = self._since_autosave = 0.0
        self._autosaved: object = None
        self._compiling = ""
        file_dialogs.offer_recovery(self.app)

    def frame(self, seconds: float) -> bool:
        """Runs one iteration of the event loop. Returns whether anything was drawn."""
        app = self.app
        if self.events.poll(seconds) | app.tick(seconds) | self._run_periodic_tasks(seconds):
            self._redraw_time_left = _REDRAW_AFTER_EVENT
        if self.events.close_requested:
            self.events.close_requested = False
            self._yaml.commit_text(app, now=True)
            keys.confirm_quit(app)
        self._redraw_time_left -= min(seconds, 0.1)
        drawing = self._has_compiled_more() or self._redraw_time_left > 0 or self._yaml.is_typing
        drawing = drawing or not (app.hides_scene or app.viewport.is_settled)
        if drawing:
            self._draw(seconds)
        self._device.output.set_active(drawing)
        app.viewport.renderer.draw_frame()  # this also fetches the window's events
        return drawing

    def _run_periodic_tasks(self, seconds: float) -> bool:
        self._since_file_check += seconds
        self._since_autosave += seconds
        if self._since_autosave > _AUTOSAVE_EVERY:
            self._autosave()
        if self._since_file_check < _FILE_CHECK_EVERY:
            return False
        self._since_file_check = 0.0
        return not (self._yaml.is_typing or imgui.is_any_mouse_down()) and self.app.document.watch()

    def _has_compiled_more(self) -> bool:
        """Each new figure gets a single frame, because a software driver draws on the cores that compile."""
        before, self._compiling = self._compiling, bars.compiling_notice()
        return self._compiling != before

    def _autosave(self) -> None:
        document, session = self.app.document, self.app.session
        state = document.unsaved and (session.version, session.step, document.invalid_text)
        if state != self._autosaved:
            self.app.user_data.set_autosave(document.unsaved_work() if document.unsaved else None)
        self._autosaved, self._since_autosave = state, 0.0

    def _draw(self, seconds: float) -> None:
        app, io = self.app, imgui.get_io()
        width, height = (max(side, 200) for side in self._device.output.get_size())
        scale = self._device.zoom * app.user_data.get("text_size", 1.0)
        if scale != self._scale:
            self._scale = scale
            theme.apply(scale)
        io.display_size, io.delta_time = imgui.ImVec2(width, height), max(seconds, 1e-4)
        imgui.new_frame()
        has_shortcut = any(press.name.startswith("ctrl+") for press in self.events.key_presses)
        self._yaml.commit_text(app, now=has_shortcut or not io.want_text_input)
        if not imgui.is_any_mouse_down() and not imgui.is_mouse_released(0) and not io.want_text_input:
            app.session.end_gesture()
        keys.handle(app, self.tools, self.events.key_presses)
        self.events.key_presses = []
        if app.in_gallery:
            gallery.draw(app, self._canvas, Rect(0, 0, width, height))
            bars.notices(app, Rect(0, 0, width, height))
        elif app.is_breeding:
            self._breeding.draw(app, Rect(0, 0, width, height))
            bars.notices(app, Rect(0, 0, width, height))
        else:
            self._draw_scene(width, height, seconds)
        if app.dialog:
            app.dialog(app)
        imgui.render()
        self._canvas.submit(imgui.get_draw_data())

    def _draw_scene(self, width: int, height: int, seconds: float) -> None:
        app = self.app
        app.drop_stale_selection()
        sides: dict[str | None, tuple[str, float, Callable[[AppState], None]]] = {
            "thing": ("Template", 330, inspector.draw),
            "links": ("Kind of link", 330, structures.draw_link_kind),
            "forms": ("Form", 330, structures.draw_form),
            "world": ("World", 330, world_panel.draw),
            "look": ("Light and camera", 330, look_panel.draw),
            "yaml": ("YAML", 520, self._yaml.draw),
        }
        side = sides.get(app.panel)
        bar, left = round(px(44)), round(px(164))
        right = round(min(px(side[1]), width / 2)) if side else 0
        middle = max(height - 2 * bar, 40)
        scene = Rect(left, bar, max(width - left - right, 40), middle)
        if app.dialog is None:
            self.tools.fly(self.events.keys_down, min(seconds, 0.25))
        app.viewport.draw(scene, seconds)
        parts: list[Callable[[], object]] = [
            self.tools.draw,
            lambda: palette.draw(app, Rect(0, bar, left, middle)),
            lambda: bars.top(app, Rect(0, 0, width, bar)),
            lambda: bars.bottom(app, Rect(0, height - bar, width, bar)),
            lambda: self._rule_bars.draw(app) if app.editing_rules else None,
            lambda: colony.draw(app, scene),
            lambda: guidance.draw_card(app, scene),
            lambda: structures.draw_pen(app, scene),
            lambda: bars.notices(app, scene),
        ]
        for part in parts:
            part()
            app.drop_stale_selection()
        if side and side == sides.get(app.panel):
            with panel("side", Rect(width - right, bar, right, middle), scrolls=False):
                heading(side[0], 17)
                imgui.same_line(right - px(34))
                closing = imgui.small_button(icon("xmark") + "##close")
                side[2](app)
            if closing:
                app.close_panel()

    def run(self) -> None:
        """The autosave is deleted only if the user chose to quit, so that it survives a crash."""
        last, output = time.monotonic(), self._device.output
        is_window = isinstance(output, GraphicsWindow)
        try:
            while (self.app.tasks or not self.app.quitting) and not (is_window and output.is_closed()):
                now = time.monotonic()
                drew, last = self.frame(now - last), now
                pause = _FRAME if drew or self.app.session.running else 2 * _FRAME
                time.sleep(max(0.001, now + pause - time.monotonic()))
        finally:
            if self.app.quitting:
                self.app.user_data.set_autosave(None)
            else:
                self._autosave()

    def close(self) -> None:
        if self.app.export:
            self.app.export.close()
        self.app.dialog = None
        self.app.session.runner.close()
        self.app.stop_breeding()
        self.app.user_data.close()
        implot.destroy_context(self._contexts[1])
        imgui.destroy_context(self._contexts[0])


def show(document: Document | None) -> None:
    begin_to_compile()
    device = window_device("sgsandbox", SIZE)
    window = Window(device, UserData(), document)
    try:
        window.run()
    finally:
        window.close()
        device.close()
