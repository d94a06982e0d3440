"""Every key takes effect, in order and with its modifiers, however many arrive in one frame."""

from random import Random

import pytest
from imgui_bundle import imgui

from tests.app.test_input import send

_CHARACTERS = {"enter": "\r", "backspace": "\b", "delete": "\x7f", "space": " "}


def events_of(keys, order=1):
    """`keys` are words to type, <names> of keys, and single events such as +control."""
    events = []
    for word in keys.split():
        if word[0] in "+-":
            events.append(word)
            continue
        for name in [word[1:-1]] if word[0] == "<" else word:
            characters = name if len(name) == 1 else _CHARACTERS.get(name, "")
            events += [*[f"+{name}", *characters][::order], f"-{name}"]
    return events


def deliver(window, events, seconds):
    send(window, *events)
    while window.events._queue:  # noqa: SLF001
        window.frames(1, seconds)
    window.frames(3, seconds)


@pytest.fixture
def pane(open_window, monkeypatch):
    """Gives the text that some events leave in an empty YAML pane."""
    clipboard = []
    monkeypatch.setattr("copykitten.copy", clipboard.append)
    monkeypatch.setattr("copykitten.paste", lambda: clipboard[-1])
    window = open_window()
    window.click("YAML")
    window.click((1000, 300))
    editor = window.window._yaml._editor  # noqa: SLF001

    def text_after(events, seconds):
        editor.set_text("")
        deliver(window, events, seconds)
        return editor.get_text().removesuffix("\n")

    return text_after


EDITS = {
    "hello <backspace> <backspace> <enter> two": "hel\ntwo",
    "hello <backspace> <enter> x": "hell\nx",
    "hello <arrow_left> <arrow_left> <backspace>": "helo",
    "ab +control a +c -control -c <end> +control +v -control -v": "abab",
    "ab +control axvv -control c": "ababc",
    "abc +shift <arrow_left> <arrow_left> -shift x <space> y": "ax y",
    "abcd +backspace x -backspace": "abcx",
    "abcd +arrow_left +backspace -arrow_left -backspace x": "abxd",
}


@pytest.mark.parametrize("seconds", [1 / 60, 0.5])
@pytest.mark.parametrize("order", [1, -1], ids=["Windows", "X11"])
def test_keys_that_arrive_together(pane, order, seconds):
    assert {keys: pane(events_of(keys, order), seconds) for keys in EDITS} == EDITS


def test_random_keys_that_arrive_together(pane):
    random, keys, before, after = Random(1), [], "", ""
    for _ in range(120):
        keys.append(key := random.choice(["a", "bb", "cd", "<enter>", "<backspace>", "<delete>", "<arrow_left>"]))
        if key == "<backspace>":
            before = before[:-1]
        elif key == "<delete>":
            after = after[1:]
        elif key == "<arrow_left>":
            before, after = before[:-1], before[-1:] + after
        else:
            before += key.replace("<enter>", "\n")
    assert pane(events_of(" ".join(keys)), 0.5).rstrip("\n") == (before + after).rstrip("\n")


def test_text_does_not_queue_up_behind_slow_frames(open_window):
    window = open_window()
    window.click("YAML")
    window.click((1000, 300))
    send(window, *events_of("hello <space> there"))
    window.frames(1)
    assert "hello there" in window.window._yaml._editor.get_text()  # noqa: SLF001


def test_a_file_is_saved_after_the_text_before_it_and_under_the_name_after_it(open_window, tmp_path):
    window = open_window()
    window.click("YAML")
    window.click((1000, 300))
    keys = "+control a -control steps: <space> 78 <backspace> +control s -control mine <enter>"
    deliver(window, events_of(keys), 0.5)
    window.settle()
    assert (tmp_path / "mine.yaml").read_text().splitlines()[0] == "steps: 7"


def test_both_fonts_have_greek_and_cyrillic(open_window):
    open_window()
    fonts = imgui.get_io().fonts.fonts
    assert [all(font.is_glyph_in_font(ord(letter)) for letter in "aéλЖ") for font in fonts] == [True, True]
