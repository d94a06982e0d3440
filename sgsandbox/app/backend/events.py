"""Passing Panda3D's keyboard and pointer on to Dear ImGui."""

import string
from typing import Any, NamedTuple

from imgui_bundle import imgui
from panda3d.core import ButtonEvent, EventQueue, GraphicsWindow

Key = imgui.Key
_CLOSE = "sgsandbox-close"
_BUTTONS = {"mouse1": 0, "mouse3": 1, "mouse2": 2}
_WHEEL = {"wheel_up": (0, 1), "wheel_down": (0, -1), "wheel_left": (1, 0), "wheel_right": (-1, 0)}
_MODIFIERS = {"control": Key.mod_ctrl, "shift": Key.mod_shift, "alt": Key.mod_alt, "meta": Key.mod_super}
_SAME_NAME = "tab enter escape space backspace delete insert home end page_up page_down"
_KEYS = {
    **{name: getattr(Key, name) for name in (*string.ascii_lowercase, *_SAME_NAME.split())},
    **{f"arrow_{side}": getattr(Key, f"{side}_arrow") for side in ("left", "right", "up", "down")},
    **{"-": Key.minus, "=": Key.equal, "+": Key.equal},
    **_MODIFIERS,
    **{side + name: key for side in "lr" for name, key in _MODIFIERS.items()},
}


class Stroke(NamedTuple):
    name: str  # a character, a key such as "space", or a chord such as "ctrl+shift+s"
    repeated: bool


class Events:
    """Without a window, as in tests, the methods below `poll` stand in for the user."""

    def __init__(self, output: Any) -> None:
        # This frame's keys. ImGui's own state loses the Ctrl of a chord that is struck within one slow frame.
        self.strokes: list[Stroke] = []
        self._modifiers: set[imgui.Key] = set()
        self.held: set[str] = set()  # keys by their place on a US keyboard
        self.close_requested = False
        self._arrived = True
        self._output = output
        self._last: tuple[Any, ...] = ()
        if isinstance(output, GraphicsWindow):
            output.set_close_request_event(_CLOSE)

    def poll(self) -> bool:
        """Returns whether anything happened since the last call."""
        if isinstance(self._output, GraphicsWindow):
            self._poll_window()
        arrived, self._arrived = self._arrived, False
        return arrived or bool(self.held)

    def _poll_window(self) -> None:
        window, queue = self._output, EventQueue.get_global_event_queue()
        while not queue.is_queue_empty():
            self.close_requested |= queue.dequeue_event().name == _CLOSE
            self._arrived = True
        pointer, in_front = window.get_pointer(0), window.get_properties().foreground
        if self._last and self._last[3] and not in_front:  # a key let go in another window is never reported
            self.held.clear()
            self._modifiers.clear()
            imgui.get_io().clear_input_keys()
        now = (pointer.x, pointer.y, pointer.in_window, in_front)
        if now != self._last:
            self._last = now
            self.point(*(now[:2] if pointer.in_window or imgui.is_any_mouse_down() else (-imgui.FLT_MAX,) * 2))
        for event in window.get_input_device(0).get_button_events().events:
            name = event.button.name
            if event.type == ButtonEvent.T_keystroke:
                self.type(chr(event.keycode))
            elif event.type in (ButtonEvent.T_down, ButtonEvent.T_up):
                self.press(name, event.type == ButtonEvent.T_down)
            elif event.type == ButtonEvent.T_repeat:
                self._strike(name, repeated=True)
            elif event.type == ButtonEvent.T_raw_down:
                self.held.add(name)
            elif event.type == ButtonEvent.T_raw_up:
                self.held.discard(name)

    def point(self, x: float, y: float) -> None:
        self._arrived = True
        imgui.get_io().add_mouse_pos_event(x, y)

    def press(self, name: str, down: bool) -> None:
        self._arrived, io = True, imgui.get_io()
        if name in _BUTTONS:
            io.add_mouse_button_event(_BUTTONS[name], down)
        elif name in _WHEEL and down:
            io.add_mouse_wheel_event(*_WHEEL[name])
        elif name in _KEYS:
            io.add_key_event(_KEYS[name], down)
            if _KEYS[name] in _MODIFIERS.values():
                (self._modifiers.add if down else self._modifiers.discard)(_KEYS[name])
            elif down:
                self._strike(name)

    @property
    def _commanding(self) -> bool:
        """Ctrl, or a Mac's Command. Some layouts type characters with Ctrl+Alt."""
        return bool(self._modifiers & {Key.mod_ctrl, Key.mod_super}) and Key.mod_alt not in self._modifiers

    def _strike(self, name: str, *, repeated: bool = False) -> None:
        self._arrived = True
        if self._commanding:
            self.strokes.append(Stroke(f"ctrl+{'shift+' * (Key.mod_shift in self._modifiers)}{name}", repeated))
        elif len(name) > 1:  # a character comes through `type`, as the layout has it
            self.strokes.append(Stroke(name, repeated))

    def type(self, text: str) -> None:
        self._arrived = True
        if text.isprintable():
            self.strokes += [] if self._commanding else [Stroke(letter.lower(), False) for letter in text]
            imgui.get_io().add_input_characters_utf8(text)
