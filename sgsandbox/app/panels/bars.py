"""The bars above and below the scene, and the notices on it."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from sgsandbox.app import hints, keys
from sgsandbox.app.backend import system_dialog, theme
from sgsandbox.app.backend.events import key_label
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import (
    Rect,
    button,
    card,
    escape_label,
    icon,
    panel,
    paragraph,
    same_line_if_fits,
    tooltip,
)
from sgsandbox.app.model.export_job import ExportJob
from sgsandbox.app.model.frames import FORMS
from sgsandbox.app.model.session import SPEEDS
from sgsandbox.app.panels import breeding, exporting, file_dialogs
from sgsandbox.app.state import AppState
from sgsandbox.grammar.lint.checks import is_runaway
from sgsandbox.grammar.schema.lighting import PRESETS, in_full
from sgsandbox.grammar.schema.look import VIEWS
from sgsandbox.kernels.compilers import COMPILING, compilers


def top(app: AppState, rect: Rect) -> None:
    session = app.session
    with panel("top", rect, scrolls=False):
        if button(f"{icon('bars')}  File"):
            imgui.open_popup("file")
        _file_menu(app)
        imgui.same_line()
        if button(f"{icon('camera')}  View", "The look, and named views."):
            imgui.open_popup("view")
        _view_menu(app)
        for name, glyph, steps, action in (
            ("Undo", "rotate_left", session.undos, session.undo),
            ("Redo", "rotate_right", session.redos, session.redo),
        ):
            imgui.same_line()
            if button(f"{icon(glyph)}##{name}", f"{name}: {steps[-1].label}" if steps else name, enabled=bool(steps)):
                app.attempt(action)
        imgui.same_line(spacing=px(16))
        imgui.text_unformatted(app.document.title)
        if app.document.unsaved:
            imgui.same_line()
            imgui.text_disabled("(not saved)")
        imgui.same_line(rect.width - px(400))
        if button(f"{icon('dna')}  Breed", "Grow variants of this scene, and pick the ones that you like."):
            app.attempt(lambda: breeding.begin(app))
        imgui.same_line()
        if button(f"{icon('expand')}  Frame all", "Show everything that was built. (F)"):
            keys.frame_all(app)
        for name, label, help in (
            ("world", f"{icon('sliders')}  World", "Parameters, population and settings."),
            ("yaml", f"{icon('code')}  YAML", "The grammar as text."),
        ):
            imgui.same_line()
            if button(label, help, on=app.panel == name):
                app.toggle_panel(name)
        imgui.same_line()
        if button(icon("question") + "##keys", "Keys and pointer. (?)", width=-1):
            app.dialog = keys.draw_help


def _file_menu(app: AppState) -> None:
    def item(label: str, action: Callable[[], object], shortcut: str = "") -> None:
        if imgui.menu_item_simple(label, key_label(shortcut)):
            action()

    if imgui.begin_popup("file"):
        item("Gallery, or a new scene", lambda: setattr(app, "in_gallery", True))
        item("Open...", lambda: file_dialogs.open_file(app), "Ctrl+O")
        if imgui.begin_menu("Recent", bool(app.user_data.recent())):
            for index, path in enumerate(app.user_data.recent()):
                item(f"{escape_label(path.name)}##{index}", lambda path=path: file_dialogs.open_source(app, path))  # type: ignore[misc]
            imgui.end_menu()
        item("Import a mesh...", lambda: file_dialogs.import_mesh(app))
        imgui.separator()
        item("Save", lambda: file_dialogs.save(app), "Ctrl+S")
        item("Save as...", lambda: file_dialogs.save_as(app), "Ctrl+Shift+S")
        imgui.separator()
        item("Export a picture...", lambda: exporting.export(app, "picture"), "Ctrl+P")
        item("Export a film...", lambda: exporting.export(app, "film"))
        item("Export a web page...", lambda: exporting.export(app, "page"))
        item("Export a mesh...", lambda: exporting.export(app, "mesh"), "Ctrl+E")
        item("Export a USD scene...", lambda: exporting.export(app, "scene"))
        item("Export a drawing...", lambda: exporting.export(app, "drawing"))
        item("Export a table...", lambda: exporting.export(app, "table"))
        imgui.separator()
        if system_dialog.is_available():
            is_on = app.user_data.get("system_dialogs", True)
            if imgui.menu_item_simple("Use the system's file dialogs", "", is_on):
                app.user_data.set("system_dialogs", not is_on)
        item("Quit", lambda: keys.confirm_quit(app), "Ctrl+Q")
        imgui.end_popup()


def _view_menu(app: AppState) -> None:
    if imgui.begin_popup("view"):
        if imgui.menu_item_simple("Light and camera...", "", app.panel == "look"):
            app.toggle_panel("look")
        imgui.separator_text("Look")
        for look in PRESETS:
            if imgui.menu_item_simple(look, "", look == in_full(app.grammar.look).preset):
                app.attempt(partial(app.session.restyle, "Change look", {("look",): look}))
        imgui.separator_text("View")
        for view in VIEWS:
            if imgui.menu_item_simple(view):
                app.following = False
                app.viewport.look_from(view)
        imgui.separator()
        if imgui.menu_item_simple("Show the forms", "G", FORMS in app.session.layers):
            app.session.layers ^= {FORMS}
        imgui.end_popup()


def _progress(export: ExportJob, rect: Rect) -> None:
    with card("export", (rect.x + rect.width - px(12), rect.y + rect.height - px(12)), px(300), pivot=(1, 1)):
        if export.caution and not export.cancelled:
            paragraph(export.caution)
            if button("Write it anyway", on=True):
                export.go_on()
            imgui.same_line()
            export.cancelled |= button("Cancel##export")
            return
        paragraph(f"{export.path.name}: {'Stopping' if export.cancelled else export.task}")
        imgui.progress_bar(export.fraction, (-px(76), 0))
        imgui.same_line()
        export.cancelled |= button("Cancel##export", width=-1)


def bottom(app: AppState, rect: Rect) -> None:
    session = app.session
    with panel("bottom", rect, scrolls=False):
        label = f"{icon('pause')}  Pause###run" if session.running else f"{icon('play')}  Run###run"
        if button(label, "Run or pause. (Space)", on=True, width=px(84)):
            keys.run_or_pause(app)
        for label, help, action in (
            (f"{icon('forward_step')}  Step", "One step. (Full stop)", lambda: session.go_to(session.step + 1)),
            (f"{icon('backward_fast')}  Restart", "Back to step 0 with the same seed, and pause. (R)", session.restart),
            (f"{icon('shuffle')}  New seed", "The same rules with other luck. (N)", session.reseed),
        ):
            imgui.same_line()
            if button(label, help):
                app.attempt(action)
        imgui.same_line(spacing=px(14))
        imgui.set_next_item_width(-px(176))
        behind = abs(session.frame.step - session.step) > 1 and not session.running
        counter = f"step {session.frame.step:,}" + (f", growing to {session.step:,}" if behind else "")
        if links := session.frame.link_counts:
            counter += f"  ·  {sum(links.values()):,} link{'s' * (sum(links.values()) != 1)}"
        moved, step = imgui.slider_float(
            "##timeline", session.step, 0, max(session.furthest_step, 1), counter, imgui.SliderFlags_.no_input
        )
        if session.step >= session.furthest_step:  # further back, it would only cover the number
            tooltip("Drag to go back to any earlier step.")
        if moved:
            session.go_to(round(step))
        imgui.same_line(spacing=px(14))
        imgui.set_next_item_width(-1)
        speed_label = f"{session.speed:,} steps a second"
        notch = imgui.slider_int(
            "##speed", SPEEDS.index(session.speed), 0, len(SPEEDS) - 1, speed_label, imgui.SliderFlags_.no_input
        )[1]
        session.speed = SPEEDS[notch]
        tooltip("Speed. (+ and -)")


def compiling_notice() -> str:
    compiled = compilers().progress()
    return "" if compiled is None else f"{COMPILING}: {compiled:.0%}"


def notices(app: AppState, rect: Rect) -> None:
    """Shows only the most urgent notice."""
    if app.export:
        _progress(app.export, rect)
    document = app.document
    warnings = [each for each in app.session.version.warnings if is_runaway(each)]
    has_pen = bool(app.cursor_item and app.cursor_item.curve) and not app.hides_scene
    buttons: dict[str, Callable[[], object]] = {}
    if app.notice and (app.notice.is_error or not document.changed_outside):
        text, color = app.notice.text, theme.ERROR if app.notice.is_error else theme.ACCENT
    elif compiling := compiling_notice():
        text, color = compiling, theme.TEXT
    elif app.hides_scene:
        return
    elif document.changed_outside:
        text, color = (
            f"{document.title} was changed by another program, and you have unsaved changes here.",
            theme.WARNING,
        )
        buttons = {"Load the file": document.reload, "Keep mine": document.keep_mine}
    elif document.problems and (document.invalid_text is None or app.panel != "yaml"):
        text, color = f"{document.problems[0]}\nThe last good version is still running.", theme.ERROR
    elif app.session.step == 0 and (late := app.session.late_entries()):
        first = min(app.grammar.start[index].step for index in late)
        text, color = f"What was placed during the run comes back later, from step {first:,}.", theme.TEXT
        buttons = {"Have it all here from the start": app.session.start_all_at_once}
    elif app.editing_rules or has_pen:
        return
    elif warnings and app.panel != "world":
        text, color = f"{icon('triangle_exclamation')} Watch out: {warnings[0].message}", theme.WARNING
    elif hint := hints.next_hint(app):
        text, color = f"{icon('lightbulb')}  {hint}", theme.TEXT
        buttons = {"No more hints": lambda: app.user_data.set("learned", list(hints.NAMES))}
    else:
        return
    width = min(imgui.calc_text_size(text + "".join(buttons)).x + px(24 + 26 * len(buttons)), rect.width - px(24))
    with card("notice", (rect.x + rect.width / 2, rect.y + px(62 if has_pen else 10)), width, pivot=(0.5, 0)):
        paragraph(text, color)
        for label, action in buttons.items():
            same_line_if_fits(label)
            if imgui.small_button(label):
                app.attempt(action)
