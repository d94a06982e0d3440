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


# Panda3D reports each small trackpad movement as a whole wheel notch, so notches are rate-limited.
_NOTCHES_A_SECOND, _NOTCHES_AT_ONCE = 8.0, 3.0


class KeyPress(NamedTuple):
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
    """The keys as this platform names them. On a Mac, ImGui takes Cmd for Ctrl."""
    is_mac = imgui.get_io().config_mac_osx_behaviors
    return keys.replace("Ctrl", "Cmd").replace("Alt", "Option") if is_mac else keys


def is_enter_pressed() -> bool:
    """Ignores key repeat, which would answer one dialog after another."""
    return imgui.is_key_pressed(Key.enter, False)


class Events:
    """Without a window, as in tests, `point`, `press` and `type` stand in for the user."""

    def __init__(self, output: Any) -> None:
        self.key_presses: list[KeyPress] = []  # this frame's
        self.keys_down: set[str] = set()  # keys by their position on a US keyboard
        self.close_requested = False
        self._modifiers: set[imgui.Key] = set()
        # Panda3D sends a held key as one press after another.
        self._pressed: set[str] = set()
        self._typed: set[str] = set()
        self._queue: deque[_Input] = deque()
        self._latest = self._delivered = Position(0, 0, False)
        self._notches = _NOTCHES_AT_ONCE
        self._has_input, self._has_focus = True, False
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
        has_input, self._has_input = self._has_input, False
        return has_input or bool(self.keys_down or self._queue)

    def _poll_window(self) -> None:
        window, queue = self._output, EventQueue.get_global_event_queue()
        while not queue.is_queue_empty():
            self.close_requested |= queue.dequeue_event().name == _CLOSE
            self._has_input = True
        self.queue_from(window.get_input_device(0))

        had_focus, self._has_focus = self._has_focus, window.get_properties().foreground
        if had_focus and not self._has_focus:
            self._queue.append(_Input(_FOCUS_LOST, "", self._latest))

    def queue_from(self, device: Any) -> None:
        """Queues the events of one of Panda3D's input devices, each with the pointer's position at the time."""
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
        self._queue.extend(reversed(inputs))

    def _deliver(self) -> None:
        """Sends as much as one frame can take. Widgets see only a frame's state, and not the order within it."""
        if _is_imgui_waiting():  # ImGui, too, takes quick events one at a time
            self._has_input = True
            return
        has_typed = False
        while self._queue:
            event = self._queue[0]
            if self._move_to(event.position) and event.is_button and event.kind == ButtonEvent.T_up:
                return  # or a quick drag would be a click
            is_text = event.kind == ButtonEvent.T_keystroke and self._is_text(event.name)
            is_alone = self._needs_own_frame(event)
            if is_text or is_alone or event.is_button:
                _release_keys()
            if (is_alone and _is_imgui_waiting()) or (has_typed and (event.is_button or _is_modifier(event.name))):
                return
            self._handle(self._queue.popleft())
            if is_alone or event.is_button:
                return
            has_typed |= is_text
        self._move_to(self._latest)

    def _needs_own_frame(self, event: _Input) -> bool:
        """A text editor obeys one key a frame, with the modifiers that are down at the frame's end."""
        is_new_press = event.kind == ButtonEvent.T_down and event.name not in self._pressed
        return event.kind == _FOCUS_LOST or (is_new_press and self._is_command(event.name))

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
            self.keys_down.add(name)
        elif kind == ButtonEvent.T_raw_up:
            self.keys_down.discard(name)
        elif kind == _FOCUS_LOST:  # a key released in another window is never reported
            for keys in (self.keys_down, self._modifiers, self._pressed, self._typed):
                keys.clear()
            imgui.get_io().clear_input_keys()
        if kind in (ButtonEvent.T_up, ButtonEvent.T_raw_up) and name not in _BUTTONS and not _is_modifier(name):
            self._typed.clear()  # nothing tells which key a character came from

    def point(self, x: float, y: float) -> None:
        self._has_input = True
        imgui.get_io().add_mouse_pos_event(x, y)

    def press(self, name: str, down: bool) -> None:
        self._has_input, io = True, imgui.get_io()
        if name in _BUTTONS:
            io.add_mouse_button_event(_BUTTONS[name], down)
        elif name in _WHEEL and down:
            part = min(self._notches, 1.0)
            self._notches -= part
            io.add_mouse_wheel_event(*(part * direction for direction in _WHEEL[name]))
        elif name in _KEYS:
            if not down or _is_modifier(name) or (self._is_command(name) and name not in self._pressed):
                io.add_key_event(_KEYS[name], down)
            if _is_modifier(name):
                (self._modifiers.add if down else self._modifiers.discard)(_KEYS[name])
            elif down:
                self._add_key_press(name, repeated=name in self._pressed)
            (self._pressed.add if down else self._pressed.discard)(name)

    @property
    def _is_command_down(self) -> bool:
        """Ctrl, or a Mac's Cmd. Some layouts type characters with Ctrl+Alt."""
        return bool(self._modifiers & {Key.mod_ctrl, Key.mod_super}) and Key.mod_alt not in self._modifiers

    def _is_command(self, name: str) -> bool:
        """Whether the key does more than type. ImGui gets the others only as text, which needs no pacing."""
        is_character = len(name) == 1 or name == "space"
        return name in _KEYS and not _is_modifier(name) and (self._is_command_down or not is_character)

    def _is_text(self, text: str) -> bool:
        return text.isprintable() and not self._is_command_down

    def _add_key_press(self, name: str, *, repeated: bool) -> None:
        if self._is_command_down:
            self.key_presses.append(KeyPress(f"ctrl+{'shift+' * (Key.mod_shift in self._modifiers)}{name}", repeated))
        elif len(name) > 1:  # a character comes through `type`, as the layout has it
            self.key_presses.append(KeyPress(name, repeated))

    def type(self, text: str, *, repeated: bool = False) -> None:
        self._has_input = True
        if self._is_text(text):
            self.key_presses += [KeyPress(letter.lower(), repeated) for letter in text]
            imgui.get_io().add_input_characters_utf8(text)


def _is_modifier(name: str) -> bool:
    return _KEYS.get(name) in _MODIFIERS.values()


def _is_imgui_waiting() -> bool:
    return imgui.get_current_context().input_events_queue.size() > 0


def _release_keys() -> None:
    """ImGui repeats a key that stays down over a slow frame, as one would while the next is delivered."""
    for key in _KEYS.values():
        if key not in _MODIFIERS.values() and imgui.is_key_down(key):
            imgui.get_io().add_key_event(key, False)
