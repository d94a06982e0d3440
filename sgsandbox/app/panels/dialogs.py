"""Dialogs that ask a question."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from imgui_bundle import imgui

from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import Flags, button, flow, heading, paragraph
from sgsandbox.app.studio import Studio

Answers = Mapping[str, Callable[[], object] | None]


@contextmanager
def modal(studio: Studio, title: str, width: float) -> Iterator[None]:
    """Closes when `studio.dialog` is changed, or on Escape."""
    dialog, screen = studio.dialog, imgui.get_io().display_size
    if not imgui.is_popup_open("dialog"):
        imgui.open_popup("dialog")
    imgui.set_next_window_pos((screen.x / 2, screen.y / 2), pivot=(0.5, 0.5))
    imgui.set_next_window_size((min(px(width), screen.x), 0))
    imgui.push_style_var(imgui.StyleVar_.window_padding, (px(18), px(16)))
    imgui.push_style_var(imgui.StyleVar_.window_rounding, px(10))
    is_open = imgui.begin_popup_modal("dialog", flags=Flags.no_title_bar | Flags.no_resize | Flags.no_move)[0]
    imgui.pop_style_var(2)
    heading(title)
    yield
    if imgui.is_key_pressed(imgui.Key.escape, False) and studio.dialog is dialog:
        studio.dialog = None
    if is_open:
        if studio.dialog is not dialog:
            imgui.close_current_popup()
        imgui.end_popup()


def _answer(studio: Studio, answers: Answers) -> None:
    imgui.spacing()
    for index, (label, action) in enumerate(answers.items()):
        if index:
            flow(label)
        if button(label, on=index == 0):
            studio.dialog = None
            if action:
                studio.attempt(action)


def ask(studio: Studio, title: str, text: str, answers: Answers) -> None:
    def draw(studio: Studio) -> None:
        with modal(studio, title, 500):
            paragraph(text)
            _answer(studio, answers)

    studio.dialog = draw


def ask_to_replace(studio: Studio, path: Path, replace: Callable[[], object], rename: Callable[[], object]) -> None:
    answers = {"Replace it": replace, "Choose another name": rename}
    ask(studio, f"Replace {path.name}?", "A file of that name is there already.", answers)
