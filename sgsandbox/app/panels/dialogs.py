"""Questions, and choosing a file."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import Flags, button, flow, heading, icon, literal, paragraph
from sgsandbox.app.studio import Studio

Dialog = Callable[[Studio], None]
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


class FileChooser:
    """Opens a file if `name` is None, and otherwise saves under that name. The first suffix is the default."""

    def __init__(
        self, title: str, folder: Path, suffixes: tuple[str, ...], name: str | None, chosen: Callable[[Path], object]
    ) -> None:
        self._title, self._suffixes, self._chosen = title, suffixes, chosen
        self._saving, self._name = name is not None, name or ""
        self._enter(folder)

    def _enter(self, folder: Path) -> None:
        self._folder, self._problem = folder.resolve(), ""
        self._entries: list[tuple[bool, str]] = []
        try:
            with os.scandir(folder) as entries:
                listed = [(not entry.is_dir(), entry.name) for entry in entries if not entry.name.startswith(".")]
        except OSError as error:
            self._problem = f"This folder cannot be read: {error.strerror}."
            return
        wanted = [(is_file, name) for is_file, name in listed if not is_file or name.lower().endswith(self._suffixes)]
        self._entries = sorted(wanted, key=lambda entry: (entry[0], entry[1].casefold()))

    def __call__(self, studio: Studio) -> None:
        with modal(studio, self._title, 560):
            if button(icon("arrow_up") + "##up", "The folder above."):
                self._enter(self._folder.parent)
            imgui.same_line()
            if button(icon("house") + "##home", "Your home folder."):
                self._enter(Path.home())
            imgui.same_line()
            paragraph(_printable(str(self._folder)), theme.FAINT)
            done = self._list()
            imgui.set_next_item_width(-1)
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
            entered, self._name = imgui.input_text_with_hint(
                "##file name", "A name, or a whole path", self._name, flags
            )
            if self._problem:
                paragraph(self._problem, theme.DANGER)
            done |= button("Save" if self._saving else "Open", on=True, enabled=bool(self._name.strip()))
            imgui.same_line()
            if button("Cancel"):
                studio.dialog = None
            elif (done or entered) and self._name.strip():
                studio.attempt(lambda: self._finish(studio))

    def _list(self) -> bool:
        done = False
        imgui.begin_child("files", (0, px(270)), imgui.ChildFlags_.borders)
        for is_file, name in self._entries:
            label = f"{icon('file' if is_file else 'folder')}  {literal(_printable(name))}"
            if imgui.selectable(label, name == self._name, imgui.SelectableFlags_.allow_double_click)[0]:
                if is_file:
                    self._name, done = _printable(name), imgui.is_mouse_double_clicked(0)
                else:
                    self._enter(self._folder / name)
        imgui.end_child()
        return done

    def _finish(self, studio: Studio) -> None:
        path = self._folder / os.path.expanduser(self._name.strip())  # noqa: PTH111 (Path's raises for ~nobody)
        if path.is_dir():
            self._enter(path)
            return
        if self._saving and path.suffix.lower() not in self._suffixes:
            path = path.with_name(path.name + self._suffixes[0])
        if not (path.parent.is_dir() if self._saving else path.is_file()):
            self._problem = f"There is no {f'folder {path.parent}' if self._saving else f'file {path.name} here'}."
            return
        studio.dialog = None
        studio.home.set("folder", str(path.parent))
        if self._saving and path.exists():
            ask_to_replace(studio, path, lambda: self._chosen(path), lambda: setattr(studio, "dialog", self))
        else:
            self._chosen(path)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
