"""The window's one table of keys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from sgsandbox.app import structure_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.events import KeyPress, key_label
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, paragraph
from sgsandbox.app.model.frames import FORMS, LAYERS
from sgsandbox.app.panels import colony, exporting, file_dialogs, minds
from sgsandbox.app.panels.dialogs import ask, modal
from sgsandbox.app.state import AppState
from sgsandbox.app.view.tools import Tools


class Binding(NamedTuple):
    """`triggers` are names of key presses; `keys` and `meaning` are shown in the help."""

    keys: str
    meaning: str
    triggers: tuple[str, ...] = ()
    action: Callable[[AppState, Tools], object] | None = None
    repeats: bool = False
    listed: bool = True  # False if another row of the help covers it


def run_or_pause(app: AppState) -> None:
    app.session.running = not app.session.running
    app.mark_hint_done("run")


def frame_all(app: AppState) -> None:
    app.following = False
    app.viewport.frame_all()


def confirm_quit(app: AppState) -> None:
    def leave() -> None:
        file_dialogs.confirm_close(app, lambda: setattr(app, "quitting", True))

    if app.export:
        text = f"{app.export.path.name} is still being written, and would be lost."
        ask(app, "Quit now?", text, {"Keep writing": None, "Quit anyway": leave})
    else:
        leave()


def _minus(app: AppState, tools: Tools) -> None:
    if not tools.remove_pointed():
        app.session.change_speed(-1)


def _escape(app: AppState, tools: Tools) -> None:
    if app.cursor_item or app.erasing:
        app.set_cursor_item(None)
    else:
        app.close_panel()


def _scale_text(app: AppState, factor: float) -> None:
    app.user_data.set("text_size", min(3.0, max(0.7, app.user_data.get("text_size", 1.0) * factor)))


def _arrow(side: str, app: AppState, tools: Tools) -> None:
    if minds.is_steerable(app):
        minds.steer(app, side)
    else:
        tools.pan_over_ground(*_ARROWS[side])


def _layer(name: str, app: AppState, tools: Tools) -> None:
    colony.toggle_layer(app, name)


_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
POINTER = (
    Binding("Click", "Place the chosen template"),
    Binding("Drag on a terrain", "Paint with it"),
    Binding("Right-click", "Open a thing or a form"),
    Binding("Drag a thing or curve", "Move it"),
    Binding("Drag, or Alt+drag", "Orbit"),
    Binding("Shift+drag", "Pan"),
    Binding("Right-drag", "Look round"),
    Binding("Ctrl+drag", "Place an agent and aim it"),
    Binding("Scroll", "Zoom to the pointer"),
    Binding("W A S D, Q E", "Fly; Shift is faster"),
    *(
        Binding("Arrows", "Pan, or steer a desert ant", (f"arrow_{side}",), partial(_arrow, side), True, side == "left")
        for side in _ARROWS
    ),
    Binding("C", "Draw a guide curve", ("c",), lambda app, _: structure_actions.take_pen(app)),
    Binding("F", "Frame all", ("f",), lambda app, _: frame_all(app)),
    Binding("Delete", "Remove what is pointed at", ("delete", "backspace"), lambda _, tools: tools.remove_pointed()),
    Binding("-", "The same; elsewhere, slower", ("-",), _minus),
    Binding("+", "Faster", ("+", "="), lambda app, _: app.session.change_speed(1)),
    Binding("Esc", "Empty hand; close the panel", ("escape",), _escape),
    Binding("?", "This list", ("?",), lambda app, _: setattr(app, "dialog", draw_help)),
)
COMMANDS = (
    Binding("Space", "Run or pause", ("space",), lambda app, _: run_or_pause(app)),
    Binding("Full stop", "One step on", (".",), lambda app, _: app.session.go_to(app.session.step + 1), True),
    Binding("Comma", "One step back", (",",), lambda app, _: app.session.go_to(app.session.step - 1), True),
    *(
        Binding(str(number), f"Show the {name}", (str(number),), partial(_layer, name))
        for number, name in enumerate(LAYERS, start=1)
    ),
    Binding("G", "Show or hide the forms", ("g",), partial(_layer, FORMS)),
    Binding("R", "Restart", ("r",), lambda app, _: app.session.restart()),
    Binding("N", "New seed", ("n",), lambda app, _: app.session.reseed()),
    Binding("Ctrl+Z", "Undo", ("ctrl+z",), lambda app, _: app.session.undo(), True),
    Binding("Ctrl+Y", "Redo", ("ctrl+y", "ctrl+shift+z"), lambda app, _: app.session.redo(), True),
    Binding(
        "Ctrl++",
        "Larger text",
        ("ctrl+=", "ctrl+shift+=", "ctrl++"),
        lambda app, _: _scale_text(app, 1.1),
    ),
    Binding("Ctrl+-", "Smaller text", ("ctrl+-",), lambda app, _: _scale_text(app, 1 / 1.1)),
)
FILES = (
    Binding("Ctrl+O", "Open", ("ctrl+o",), lambda app, _: file_dialogs.open_file(app)),
    Binding("Ctrl+S", "Save", ("ctrl+s",), lambda app, _: file_dialogs.save(app)),
    Binding("Ctrl+Shift+S", "Save as", ("ctrl+shift+s",), lambda app, _: file_dialogs.save_as(app)),
    Binding("Ctrl+P", "Export a picture", ("ctrl+p",), lambda app, _: exporting.export(app, "picture")),
    Binding("Ctrl+E", "Export a mesh", ("ctrl+e",), lambda app, _: exporting.export(app, "mesh")),
    Binding("Ctrl+Q", "Quit", ("ctrl+q",), lambda app, _: confirm_quit(app)),
)


def handle(app: AppState, tools: Tools, key_presses: list[KeyPress]) -> None:
    # Keys are ignored during a drag, since they could delete or undo what is being dragged.
    if app.dialog or imgui.is_any_mouse_down() or imgui.is_mouse_released(0):
        return
    bindings = FILES if imgui.get_io().want_text_input or app.hides_scene else (*POINTER, *COMMANDS, *FILES)
    for name, repeated in key_presses:
        for binding in bindings:
            if binding.action and name in binding.triggers and (binding.repeats or not repeated):
                in_menu = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
                imgui.internal.close_popups_except_modals()
                if not (in_menu and name == "escape"):
                    app.attempt(partial(binding.action, app, tools))


def draw_help(app: AppState) -> None:
    with modal(app, "Keys and pointer", 700):
        for column, bindings in enumerate((POINTER, (*COMMANDS, *FILES))):
            if column:
                imgui.same_line(px(410))
            imgui.begin_group()
            for binding in (each for each in bindings if each.listed):
                paragraph(key_label(binding.keys), theme.ACCENT)
                imgui.same_line(px(115 if column else 155))
                imgui.text_unformatted(binding.meaning)
            imgui.end_group()
        if button("Close", on=True):
            app.dialog = None
