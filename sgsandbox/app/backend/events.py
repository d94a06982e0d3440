"""Passing Panda3D's keyboard and pointer on to Dear ImGui."""

import string
import sys
from collections import deque
from typing import Any, NamedTuple

from imgui_bundle import imgui
from panda3d.core import ButtonEvent, EventQueue, GraphicsWindow

from sgsandbox.app.backend.pointer import ButtonChange, Position, positions_at

Key = imgui.Key
_CLOSE = "sgsandbox-close"
_FOCUS_LOST = -1  # beside the types of ButtonEvent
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


# Panda3D makes a whole notch of each twitch of a trackpad, so notches count only up to the pace of a wheel.
_NOTCHES_A_SECOND, _NOTCHES_AT_ONCE = 8.0, 3.0


class Stroke(NamedTuple):
    name: str  # a character, a key such as "space", or a chord such as "ctrl+shift+s"
    repeated: bool


class _Input(NamedTuple):
    kind: int  # a type of ButtonEvent
    name: str  # of the button or key, or the character
    position: Position

    @property
    def is_button(self) -> bool:
        return self.kind in (ButtonEvent.T_down, ButtonEvent.T_up) and self.name in _BUTTONS


def key_label(keys: str) -> str:
    """As this computer's keyboard has them. On a Mac, ImGui takes Cmd for Ctrl."""
    is_mac = imgui.get_io().config_mac_osx_behaviors
    return keys.replace("Ctrl", "Cmd").replace("Alt", "Option") if is_mac else keys


def is_enter_struck() -> bool:
    """Not merely held, which would answer one dialog after another."""
    return imgui.is_key_pressed(Key.enter, False)


class Events:
    """Without a window, as in tests, `point`, `press` and `type` stand in for the user."""

    def __init__(self, output: Any) -> None:
        # This frame's keys. ImGui's own state loses the Ctrl of a chord that is struck within one slow frame.
        self.strokes: list[Stroke] = []
        self.held: set[str] = set()  # keys by their place on a US keyboard
        self.close_requested = False
        self._modifiers: set[imgui.Key] = set()
        # Panda3D sends a held key as one press after another.
        self._pressed: set[str] = set()
        self._typed: set[str] = set()
        self._waiting: deque[_Input] = deque()
        self._latest = self._delivered = Position(0, 0, False)
        self._notches = _NOTCHES_AT_ONCE
        self._arrived, self._in_front = True, False
        self._output = output
        if isinstance(output, GraphicsWindow):
            output.set_close_request_event(_CLOSE)
            output.enable_pointer_events(0)

    def poll(self, seconds: float) -> bool:
        """Returns whether anything happened since the last call."""
        self._notches = min(self._notches, _NOTCHES_AT_ONCE) + seconds * _NOTCHES_A_SECOND
        if isinstance(self._output, GraphicsWindow):
            self._poll_window()
        self._deliver()
        arrived, self._arrived = self._arrived, False
        return arrived or bool(self.held or self._waiting)

    def _poll_window(self) -> None:
        window, queue = self._output, EventQueue.get_global_event_queue()
        while not queue.is_queue_empty():
            self.close_requested |= queue.dequeue_event().name == _CLOSE
            self._arrived = True
        self.take_from(window.get_input_device(0))

        was_in_front, self._in_front = self._in_front, window.get_properties().foreground
        if was_in_front and not self._in_front:
            self._waiting.append(_Input(_FOCUS_LOST, "", self._latest))

    def take_from(self, device: Any) -> None:
        """Queues what one of Panda3D's input devices has gathered, each event with the pointer's place at the time."""
        path, now = [self._latest], device.get_pointer()
        if moves := device.get_pointer_events() if device.has_pointer_event() else None:
            for at in range(moves.get_num_events()):
                path.append(Position(moves.get_xpos(at), moves.get_ypos(at), moves.get_in_window(at)))
        self._latest = Position(int(now.x), int(now.y), now.in_window)

        gathered = device.get_button_events()  # its events live only as long as it does
        events = list(gathered.events)
        changes = {
            number: ButtonChange(event.type == ButtonEvent.T_down, event.time)
            for number, event in enumerate(events)
            if event.type in (ButtonEvent.T_down, ButtonEvent.T_up) and event.button.name.startswith(("mouse", "wheel"))
        }
        positions = dict(zip(changes, positions_at([*changes.values()], path, sys.platform), strict=True))
        inputs, position = [], self._latest
        for number, event in reversed(list(enumerate(events))):
            position = positions.get(number, position)  # a key goes with the next button
            name = chr(event.keycode) if event.type == ButtonEvent.T_keystroke else event.button.name
            inputs.append(_Input(event.type, name, position))
        self._waiting.extend(reversed(inputs))

    def _deliver(self) -> None:
        """One button in a frame, and a release only after the move that led to it, or a quick drag would be a click."""
        if imgui.get_current_context().input_events_queue.size():  # ImGui, too, takes quick events one at a time
            self._arrived = True
            return
        while self._waiting:
            waiting = self._waiting[0]
            if self._move_to(waiting.position) and waiting.is_button and waiting.kind == ButtonEvent.T_up:
                return
            self._handle(self._waiting.popleft())
            if waiting.is_button:
                return
        self._move_to(self._latest)

    def _move_to(self, position: Position) -> bool:
        if position == self._delivered:
            return False
        self._delivered = position
        self.point(*(position[:2] if position.in_window or imgui.is_any_mouse_down() else (-imgui.FLT_MAX,) * 2))
        return True

    def _handle(self, event: _Input) -> None:
        kind, name, _ = event
        if kind == ButtonEvent.T_keystroke:
            self.type(name, repeated=name in self._typed)
            self._typed.add(name)
        elif kind in (ButtonEvent.T_down, ButtonEvent.T_up):
            self.press(name, kind == ButtonEvent.T_down)
        elif kind == ButtonEvent.T_raw_down:
            self.held.add(name)
        elif kind == ButtonEvent.T_raw_up:
            self.held.discard(name)
        elif kind == _FOCUS_LOST:  # a key let go in another window is never reported
            for keys in (self.held, self._modifiers, self._pressed, self._typed):
                keys.clear()
            imgui.get_io().clear_input_keys()
        if kind in (ButtonEvent.T_up, ButtonEvent.T_raw_up) and name not in _BUTTONS and not _is_modifier(name):
            self._typed.clear()  # nothing tells which key a character came from

    def point(self, x: float, y: float) -> None:
        self._arrived = True
        imgui.get_io().add_mouse_pos_event(x, y)

    def press(self, name: str, down: bool) -> None:
        self._arrived, io = True, imgui.get_io()
        if name in _BUTTONS:
            io.add_mouse_button_event(_BUTTONS[name], down)
        elif name in _WHEEL and down:
            part = min(self._notches, 1.0)
            self._notches -= part
            io.add_mouse_wheel_event(*(part * way for way in _WHEEL[name]))
        elif name in _KEYS:
            io.add_key_event(_KEYS[name], down)
            if _is_modifier(name):
                (self._modifiers.add if down else self._modifiers.discard)(_KEYS[name])
            elif down:
                self._strike(name, repeated=name in self._pressed)
            (self._pressed.add if down else self._pressed.discard)(name)

    @property
    def _commanding(self) -> bool:
        """Ctrl, or a Mac's Cmd. Some layouts type characters with Ctrl+Alt."""
        return bool(self._modifiers & {Key.mod_ctrl, Key.mod_super}) and Key.mod_alt not in self._modifiers

    def _strike(self, name: str, *, repeated: bool) -> None:
        if self._commanding:
            self.strokes.append(Stroke(f"ctrl+{'shift+' * (Key.mod_shift in self._modifiers)}{name}", repeated))
        elif len(name) > 1:  # a character comes through `type`, as the layout has it
            self.strokes.append(Stroke(name, repeated))

    def type(self, text: str, *, repeated: bool = False) -> None:
        self._arrived = True
        if text.isprintable() and not self._commanding:
            self.strokes += [Stroke(letter.lower(), repeated) for letter in text]
            imgui.get_io().add_input_characters_utf8(text)


def _is_modifier(name: str) -> bool:
    return _KEYS.get(name) in _MODIFIERS.values()
