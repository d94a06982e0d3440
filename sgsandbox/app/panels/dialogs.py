"""Dialogs that ask a question."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from imgui_bundle import imgui

from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import Flags, button, heading, paragraph, same_line_if_fits
from sgsandbox.app.state import AppState

DialogButtons = Mapping[str, Callable[[], object] | None]


@contextmanager
def modal(app: AppState, title: str, width: float) -> Iterator[None]:
    """Closes when `app.dialog` is changed, or on Escape."""
    dialog, screen = app.dialog, imgui.get_io().display_size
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
    if imgui.is_key_pressed(imgui.Key.escape, False) and app.dialog is dialog:
        app.dialog = None
    if is_open:
        if app.dialog is not dialog:
            imgui.close_current_popup()
        imgui.end_popup()


def _draw_buttons(app: AppState, buttons: DialogButtons) -> None:
    imgui.spacing()
    for index, (label, action) in enumerate(buttons.items()):
        if index:
            same_line_if_fits(label)
        if button(label, on=index == 0):
            app.dialog = None
            if action:
                app.attempt(action)


def ask(app: AppState, title: str, text: str, buttons: DialogButtons) -> None:
    def draw(app: AppState) -> None:
        with modal(app, title, 500):
            paragraph(text)
            _draw_buttons(app, buttons)

    app.dialog = draw


def ask_to_replace(app: AppState, path: Path, replace: Callable[[], object], rename: Callable[[], object]) -> None:
    buttons = {"Replace it": replace, "Choose another name": rename}
    ask(app, f"Replace {path.name}?", "A file of that name is there already.", buttons)
