"""Choosing a file: in the system's dialog where there is one, and otherwise in the built-in one."""

import os
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from sgsandbox.app.backend import system_dialog, theme
from sgsandbox.app.backend.events import is_enter_pressed
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, escape_label, icon, paragraph
from sgsandbox.app.panels.dialogs import ask_to_replace, modal
from sgsandbox.app.state import AppState
from sgsandbox.interrupts import Uninterrupted


def _drives() -> list[str]:
    """Where disks, sticks and shares are mounted. On Windows no folder leads from one to another."""
    with Uninterrupted():
        import psutil

    return [drive.mountpoint for drive in psutil.disk_partitions(all=os.name == "nt") if drive.fstype != "squashfs"]


class FileChooser:
    """Opens a file if `name` is None, and otherwise saves under that name. The first suffix is the default."""

    def __init__(
        self, title: str, folder: Path, suffixes: tuple[str, ...], name: str | None, on_chosen: Callable[[Path], object]
    ) -> None:
        self._title, self._suffixes, self._on_chosen = title, suffixes, on_chosen
        self._saving, self._name = name is not None, name or ""
        self._needs_focus = False  # from the system's dialog
        self._enter(folder)

    def show(self, app: AppState) -> None:
        app.dialog = self
        if app.user_data.get("system_dialogs", True) and system_dialog.is_available():
            name = self._name if self._saving else None
            app.system_dialog = system_dialog.SystemDialog(self._title, self._folder, self._suffixes, name)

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

    def __call__(self, app: AppState) -> None:
        if app.system_dialog:
            self._needs_focus = True
            self._wait_for(app, app.system_dialog)
        else:
            self._draw(app)

    def _wait_for(self, app: AppState, dialog: system_dialog.SystemDialog) -> None:
        with modal(app, self._title, 560):
            paragraph("Choose the file in the dialog that has opened. It may be behind this window.")
            if button("Choose here instead"):
                app.dialog = self
            imgui.same_line()
            if button("Cancel"):
                app.dialog = None
            elif app.system_dialog and not dialog.is_open:
                app.attempt(lambda: self._take_answer(app, dialog))

    def _take_answer(self, app: AppState, dialog: system_dialog.SystemDialog) -> None:
        app.dialog = self
        try:
            path = dialog.answer()
        except ValueError:
            return  # fall back to the built-in dialog
        if path is None:
            app.dialog = None
        else:
            self._enter(path.parent)
            self._name = path.name
            self._finish(app, path, may_replace=path)

    def _draw(self, app: AppState) -> None:
        with modal(app, self._title, 560):
            if button(icon("arrow_up") + "##up", "The folder above."):
                self._go_up()
            imgui.same_line()
            if button(icon("house") + "##home", "Your home folder."):
                self._enter(Path.home())
            imgui.same_line()
            if button(icon("hard_drive") + "##drives", "The drives of this computer."):
                self._list_drives()
            imgui.same_line()
            paragraph(_printable(str(self._folder)), theme.MUTED)
            done = self._list()
            imgui.set_next_item_width(-1)
            if imgui.is_window_appearing() or self._needs_focus:
                self._needs_focus = False
                imgui.set_keyboard_focus_here()
            flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
            entered, self._name = imgui.input_text_with_hint(
                "##file name", "A name, or a whole path", self._name, flags
            )
            if self._problem:
                paragraph(self._problem, theme.ERROR)
            done |= button("Save" if self._saving else "Open", on=True, enabled=bool(self._name.strip()))
            imgui.same_line()
            if button("Cancel"):
                app.dialog = None
            elif (done or (entered and is_enter_pressed())) and self._name.strip():
                typed = os.path.expanduser(self._name.strip())  # noqa: PTH111 (Path's raises for ~nobody)
                app.attempt(lambda: self._finish(app, self._folder / typed))

    def _go_up(self) -> None:
        if self._folder.parent == self._folder:
            self._list_drives()
        else:
            self._enter(self._folder.parent)

    def _list_drives(self) -> None:
        self._entries = [(False, drive) for drive in _drives()]

    def _list(self) -> bool:
        done = False
        imgui.begin_child("files", (0, px(270)), imgui.ChildFlags_.borders)
        for is_file, name in self._entries:
            label = f"{icon('file' if is_file else 'folder')}  {escape_label(_printable(name))}"
            if imgui.selectable(label, name == self._name, imgui.SelectableFlags_.allow_double_click)[0]:
                if is_file:
                    self._name, done = _printable(name), imgui.is_mouse_double_clicked(0)
                else:
                    self._enter(self._folder / name)
        imgui.end_child()
        return done

    def _finish(self, app: AppState, path: Path, may_replace: Path | None = None) -> None:
        """The system's dialog has asked about the name that it gave, but not about one with a suffix added."""
        if path.is_dir():
            self._enter(path)
            return
        if self._saving and path.suffix.lower() not in self._suffixes:
            path = path.with_name(path.name + self._suffixes[0])
        if not (path.parent.is_dir() if self._saving else path.is_file()):
            self._problem = f"There is no {f'folder {path.parent}' if self._saving else f'file {path.name} here'}."
            return
        app.dialog = None
        app.user_data.set("folder", str(path.parent))
        if self._saving and path.exists() and path != may_replace:
            ask_to_replace(app, path, lambda: self._on_chosen(path), lambda: self.show(app))
        else:
            self._on_chosen(path)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
