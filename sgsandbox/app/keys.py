"""The window's one table of keys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.events import Stroke, key_label
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, paragraph
from sgsandbox.app.model.frames import LAYERS
from sgsandbox.app.panels import colony, exporting, filing, minds
from sgsandbox.app.panels.dialogs import ask, modal
from sgsandbox.app.studio import Studio
from sgsandbox.app.view.tools import Tools


class Binding(NamedTuple):
    """Triggers are the names of strokes."""

    keys: str
    meaning: str
    triggers: tuple[str, ...] = ()
    action: Callable[[Studio, Tools], object] | None = None
    repeats: bool = False
    listed: bool = True  # or the row before it speaks for it


def run_or_pause(studio: Studio) -> None:
    studio.session.running = not studio.session.running
    studio.learned("run")


def frame_all(studio: Studio) -> None:
    studio.following = False
    studio.viewport.frame_all()


def quit_asking(studio: Studio) -> None:
    def leave() -> None:
        filing.leave(studio, lambda: setattr(studio, "quitting", True))

    if studio.export:
        text = f"{studio.export.path.name} is still being written, and would be lost."
        ask(studio, "Quit now?", text, {"Keep writing": None, "Quit anyway": leave})
    else:
        leave()


def _minus(studio: Studio, tools: Tools) -> None:
    if not tools.remove_pointed():
        studio.session.change_speed(-1)


def _escape(studio: Studio, tools: Tools) -> None:
    if studio.held or studio.erasing:
        studio.hold(None)
    else:
        studio.close_panel()


def _enlarge(studio: Studio, factor: float) -> None:
    studio.home.set("text_size", min(3.0, max(0.7, studio.home.get("text_size", 1.0) * factor)))


def _arrow(side: str, studio: Studio, tools: Tools) -> None:
    if minds.is_steerable(studio):
        minds.steer(studio, side)
    else:
        tools.slide(*_ARROWS[side])


def _layer(name: str, studio: Studio, tools: Tools) -> None:
    colony.toggle_layer(studio, name)


_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
POINTER = (
    Binding("Click", "Place the chosen template"),
    Binding("Drag on a terrain", "Paint with it"),
    Binding("Right-click", "Open a thing"),
    Binding("Drag a thing", "Move it"),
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
    Binding("F", "Frame all", ("f",), lambda studio, _: frame_all(studio)),
    Binding("Delete", "Remove what is pointed at", ("delete", "backspace"), lambda _, tools: tools.remove_pointed()),
    Binding("-", "The same; elsewhere, slower", ("-",), _minus),
    Binding("+", "Faster", ("+", "="), lambda studio, _: studio.session.change_speed(1)),
    Binding("Esc", "Empty hand; close the panel", ("escape",), _escape),
    Binding("?", "This list", ("?",), lambda studio, _: setattr(studio, "dialog", draw_list)),
)
COMMANDS = (
    Binding("Space", "Run or pause", ("space",), lambda studio, _: run_or_pause(studio)),
    Binding("Full stop", "One step on", (".",), lambda studio, _: studio.session.go_to(studio.session.step + 1), True),
    Binding("Comma", "One step back", (",",), lambda studio, _: studio.session.go_to(studio.session.step - 1), True),
    *(
        Binding(str(number), f"Show the {name}", (str(number),), partial(_layer, name))
        for number, name in enumerate(LAYERS, start=1)
    ),
    Binding("R", "Restart", ("r",), lambda studio, _: studio.session.restart()),
    Binding("N", "New seed", ("n",), lambda studio, _: studio.session.reseed()),
    Binding("Ctrl+Z", "Undo", ("ctrl+z",), lambda studio, _: studio.session.undo(), True),
    Binding("Ctrl+Y", "Redo", ("ctrl+y", "ctrl+shift+z"), lambda studio, _: studio.session.redo(), True),
    Binding(
        "Ctrl++",
        "Larger text",
        ("ctrl+=", "ctrl+shift+=", "ctrl++"),
        lambda studio, _: _enlarge(studio, 1.1),
    ),
    Binding("Ctrl+-", "Smaller text", ("ctrl+-",), lambda studio, _: _enlarge(studio, 1 / 1.1)),
)
FILES = (
    Binding("Ctrl+O", "Open", ("ctrl+o",), lambda studio, _: filing.open_file(studio)),
    Binding("Ctrl+S", "Save", ("ctrl+s",), lambda studio, _: filing.save(studio)),
    Binding("Ctrl+Shift+S", "Save as", ("ctrl+shift+s",), lambda studio, _: filing.save_as(studio)),
    Binding("Ctrl+P", "Export a picture", ("ctrl+p",), lambda studio, _: exporting.export(studio, "picture")),
    Binding("Ctrl+E", "Export a mesh", ("ctrl+e",), lambda studio, _: exporting.export(studio, "mesh")),
    Binding("Ctrl+Q", "Quit", ("ctrl+q",), lambda studio, _: quit_asking(studio)),
)


def handle(studio: Studio, tools: Tools, strokes: list[Stroke]) -> None:
    # A drag holds on to things that a key could take away.
    if studio.dialog or imgui.is_any_mouse_down() or imgui.is_mouse_released(0):
        return
    bindings = FILES if imgui.get_io().want_text_input or studio.hides_scene else (*POINTER, *COMMANDS, *FILES)
    for name, repeated in strokes:
        for binding in bindings:
            if binding.action and name in binding.triggers and (binding.repeats or not repeated):
                in_menu = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
                imgui.internal.close_popups_except_modals()
                if not (in_menu and name == "escape"):
                    studio.attempt(partial(binding.action, studio, tools))


def draw_list(studio: Studio) -> None:
    with modal(studio, "Keys and pointer", 700):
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
            studio.dialog = None
