"""Keys, pointers and drives as other systems have them."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from imgui_bundle import imgui
from panda3d.core import ButtonEvent, ButtonRegistry

from sgsandbox.app.backend.pointer import ButtonChange, Position, positions_at

A, B, C, D = (Position(x, 0) for x in range(4))
OUTSIDE = Position(0, 0, False)


def changes(text, pause=1.0):
    return [ButtonChange(letter == "v", pause * number) for number, letter in enumerate(text)]


@pytest.mark.parametrize(
    ("platform", "buttons", "path", "expected"),
    [
        ("linux", changes("v"), [A, B, B, C, D], [B]),
        ("linux", changes("v"), [A, A, B], [A]),
        ("linux", changes("v^v^"), [A, A, A, B, B, C, C, D], [A, A, B, C]),
        ("linux", changes("v"), [OUTSIDE, B, B, C, C, D], [C]),
        ("win32", changes("v^"), [A, B, B, C, D], [B, C]),
        ("win32", changes("v^"), [A, A, B], [A, B]),
        ("win32", changes("v^", 0.1), [A, A, B], [A, A]),
        ("win32", changes("v^", 0), [A, B, B, C, D], [B, C]),
        ("win32", changes("v^v^", 0.1), [A, A, A, B, B, B, C], [A, A, B, B]),
        ("darwin", changes("v"), [A, B, C], [B]),
        ("darwin", changes("v^", 0), [A, B], [B, B]),
        ("darwin", changes("^"), [A], [A]),
    ],
)
def test_where_the_pointer_was_at_each_button(platform, buttons, path, expected):
    assert positions_at(buttons, path, platform) == expected


def send(window, *inputs):
    """Each is a button's name after + or -, or a character."""

    def event(text):
        if len(text) == 1:
            return SimpleNamespace(type=ButtonEvent.T_keystroke, keycode=ord(text))
        kind = ButtonEvent.T_down if text[0] == "+" else ButtonEvent.T_up
        return SimpleNamespace(type=kind, button=ButtonRegistry.ptr().get_button(text[1:]), time=0.0)

    x, y = imgui.get_mouse_pos() if imgui.is_mouse_pos_valid() else (600, 400)
    device = SimpleNamespace(
        has_pointer_event=lambda: False,
        get_pointer=lambda: SimpleNamespace(x=x, y=y, in_window=True),
        get_button_events=lambda: SimpleNamespace(events=map(event, inputs)),
    )
    window.events.queue_from(device)
    window.frames(1, 1 / 60)


@pytest.mark.parametrize("order", [1, -1], ids=["Windows", "X11"])
def test_a_held_key_acts_once_unless_it_is_meant_to_repeat(open_window, order):
    def hold(name, character, times):
        for _ in range(times):
            send(window, *[f"+{name}", character][::order])
        send(window, f"-{name}")
        window.settle()

    window = open_window()
    hold("space", " ", 4)
    assert window.session.running
    hold("space", " ", 6)
    assert not window.session.running
    hold("r", "r", 3)
    hold(".", ".", 5)
    assert window.session.step == 5
    hold("=", "=", 5)
    hold("=", "=", 5)
    assert window.session.speed == 60


def test_a_held_enter_answers_one_dialog(open_window, tmp_path):
    window = open_window("wall")
    window.key("control", "e")
    for _ in range(60):
        send(window, "+enter")
    assert "##file name" in window.widget_rects and window.app.export is None and not list(tmp_path.glob("*.glb"))


@pytest.mark.parametrize(("per_second", "least", "most"), [(5, 5, 5), (60, 9, 12), (240, 9, 12)])
def test_a_trackpad_zooms_no_faster_than_a_wheel(open_window, per_second, least, most):
    window = open_window()
    window.point((700, 400))
    before = window.app.viewport.camera.distance
    for frame in range(60):
        send(window, *["+wheel_up", "-wheel_up"] * ((frame + 1) * per_second // 60 - frame * per_second // 60))
    window.frames(5)
    assert least <= round(math.log(window.app.viewport.camera.distance / before, 0.9), 3) <= most


@pytest.fixture
def mac(open_window):
    window = open_window()
    imgui.get_io().config_mac_osx_behaviors = True
    return window


def test_on_a_mac_cmd_aims_and_undoes(mac):
    mac.click("template blank")
    mac.drag(mac.at(0, 0, 0), mac.at(9, 0, 9), holding="meta")
    assert np.linalg.norm(mac.world.things().velocity) > 0.1
    mac.key("meta", "z")
    assert mac.world.count() == 0


def test_on_a_mac_the_help_says_cmd(mac, monkeypatch):
    shown = []
    for name in ("text_unformatted", "menu_item_simple"):
        draw = getattr(imgui, name)
        monkeypatch.setattr(imgui, name, lambda *words, draw=draw: shown.extend(map(str, words)) or draw(*words))
    mac.click("File")
    mac.key("escape")
    mac.type("?")
    assert {"Cmd+O", "Cmd+Z", "Cmd+drag", "Drag, or Option+drag"} <= set(shown) and "Ctrl" not in "".join(shown)


@pytest.mark.parametrize("modifier", ["control", "meta"])
def test_on_a_mac_a_letter_with_ctrl_or_cmd_is_not_typed(mac, modifier):
    mac.click("YAML")
    mac.click((1000, 500))
    send(mac, f"+{modifier}", "+k", "k", "-k", f"-{modifier}")
    mac.frames(8)
    send(mac, "+3", "#", "-3")
    mac.frames(8, 0.2)
    text = mac.app.document.invalid_text or mac.app.grammar.source.text
    assert len(text) == len(mac.session.undos[0].version.grammar.source.text) + 1


def test_up_from_a_root_leads_to_the_other_drives(open_window, tmp_path, monkeypatch):
    (stick := tmp_path / "stick").mkdir()
    (stick / "mine.yaml").write_text("name: From the stick")
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [SimpleNamespace(mountpoint=str(stick), fstype="FAT32")])
    window = open_window()
    window.key("control", "o")
    for _ in tmp_path.parts:
        window.click("##up")
    for label in (str(stick), "mine.yaml", "Open"):
        window.click(label)
    assert window.app.grammar.name == "From the stick"


def test_a_system_dialog_that_fails_gives_way_to_ours(open_window, monkeypatch):
    monkeypatch.setattr("sgsandbox.app.backend.system_dialog.is_available", lambda: True)
    monkeypatch.setattr("sgsandbox.app.backend.system_dialog.__file__", "missing.py")
    window = open_window()
    window.app.user_data.set("system_dialogs", True)
    window.key("control", "o")
    while window.app.system_dialog:
        window.frames(1)
    window.frames()
    assert "##file name" in window.widget_rects
