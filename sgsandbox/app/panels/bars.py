"""The bars above and below the scene, and the notices on it."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from sgsandbox.app import keys
from sgsandbox.app.backend import system_dialog, theme
from sgsandbox.app.backend.events import key_label
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import Box, button, card, flow, icon, literal, panel, paragraph, tooltip
from sgsandbox.app.model.export import Export
from sgsandbox.app.model.session import SPEEDS
from sgsandbox.app.panels import breeding, exporting, filing
from sgsandbox.app.studio import Studio
from sgsandbox.grammar.lint.checks import is_runaway
from sgsandbox.grammar.schema.look import LOOK, VIEWS

_LESSONS = {
    "place": "Pick an agent on the left, then click on the ground to put it there.",
    "run": "Press Space to let it run. Drag the ground to look from another side.",
    "inspect": "Right-click an agent to change how it flies and what it builds. Is it gone? Restart brings it back.",
}


def top(studio: Studio, box: Box) -> None:
    session = studio.session
    with panel("top", box, scrolls=False):
        if button(f"{icon('bars')}  File"):
            imgui.open_popup("file")
        _file_menu(studio)
        imgui.same_line()
        if button(f"{icon('camera')}  View", "The look, and named views."):
            imgui.open_popup("view")
        _view_menu(studio)
        for name, glyph, steps, action in (
            ("Undo", "rotate_left", session.undos, session.undo),
            ("Redo", "rotate_right", session.redos, session.redo),
        ):
            imgui.same_line()
            if button(f"{icon(glyph)}##{name}", f"{name}: {steps[-1].label}" if steps else name, enabled=bool(steps)):
                studio.attempt(action)
        imgui.same_line(spacing=px(16))
        imgui.text_unformatted(studio.document.title)
        if studio.document.unsaved:
            imgui.same_line()
            imgui.text_disabled("(not saved)")
        imgui.same_line(box.width - px(400))
        if button(f"{icon('dna')}  Breed", "Grow variants of this scene, and pick the ones that you like."):
            studio.attempt(lambda: breeding.begin(studio))
        imgui.same_line()
        if button(f"{icon('expand')}  Frame all", "Show everything that was built. (F)"):
            keys.frame_all(studio)
        for name, label, help in (
            ("world", f"{icon('sliders')}  World", "Parameters, population and settings."),
            ("yaml", f"{icon('code')}  YAML", "The grammar as text."),
        ):
            imgui.same_line()
            if button(label, help, on=studio.panel == name):
                studio.toggle_panel(name)
        imgui.same_line()
        if button(icon("question") + "##keys", "Keys and pointer. (?)", width=-1):
            studio.dialog = keys.draw_list


def _file_menu(studio: Studio) -> None:
    def item(label: str, action: Callable[[], object], shortcut: str = "") -> None:
        if imgui.menu_item_simple(label, key_label(shortcut)):
            action()

    if imgui.begin_popup("file"):
        item("Gallery, or a new scene", lambda: setattr(studio, "in_gallery", True))
        item("Open...", lambda: filing.open_file(studio), "Ctrl+O")
        if imgui.begin_menu("Recent", bool(studio.home.recent())):
            for index, path in enumerate(studio.home.recent()):
                item(f"{literal(path.name)}##{index}", lambda path=path: filing.open_source(studio, path))  # type: ignore[misc]
            imgui.end_menu()
        item("Import a mesh...", lambda: filing.import_mesh(studio))
        imgui.separator()
        item("Save", lambda: filing.save(studio), "Ctrl+S")
        item("Save as...", lambda: filing.save_as(studio), "Ctrl+Shift+S")
        imgui.separator()
        item("Export a picture...", lambda: exporting.export(studio, "picture"), "Ctrl+P")
        item("Export a film...", lambda: exporting.export(studio, "film"))
        item("Export a mesh...", lambda: exporting.export(studio, "mesh"), "Ctrl+E")
        item("Export a table...", lambda: exporting.export(studio, "table"))
        imgui.separator()
        if system_dialog.is_available():
            is_on = studio.home.get("system_dialogs", True)
            if imgui.menu_item_simple("Use the system's file dialogs", "", is_on):
                studio.home.set("system_dialogs", not is_on)
        item("Quit", lambda: keys.quit_asking(studio), "Ctrl+Q")
        imgui.end_popup()


def _view_menu(studio: Studio) -> None:
    if imgui.begin_popup("view"):
        imgui.separator_text("Look")
        for look in LOOK.choices:
            if imgui.menu_item_simple(look, "", look == studio.grammar.look):
                studio.attempt(partial(studio.session.annotate, {("look",): look}))
                studio.viewport.restage(studio.grammar)
        imgui.separator_text("View")
        for view in VIEWS:
            if imgui.menu_item_simple(view):
                studio.following = False
                studio.viewport.look_from(view)
        imgui.end_popup()


def _progress(export: Export, box: Box) -> None:
    with card("export", (box.x + box.width - px(12), box.y + box.height - px(12)), px(300), pivot=(1, 1)):
        paragraph(f"{export.path.name}: {'Stopping' if export.cancelled else export.task}")
        imgui.progress_bar(export.part, (-px(76), 0))
        imgui.same_line()
        export.cancelled |= button("Cancel##export", width=-1)


def bottom(studio: Studio, box: Box) -> None:
    session = studio.session
    with panel("bottom", box, scrolls=False):
        label = f"{icon('pause')}  Pause###run" if session.running else f"{icon('play')}  Run###run"
        if button(label, "Run or pause. (Space)", on=True, width=px(84)):
            keys.run_or_pause(studio)
        for label, help, action in (
            (f"{icon('forward_step')}  Step", "One step. (Full stop)", lambda: session.go_to(session.step + 1)),
            (f"{icon('backward_fast')}  Restart", "Back to step 0 with the same seed, and pause. (R)", session.restart),
            (f"{icon('shuffle')}  New seed", "The same rules with other luck. (N)", session.reseed),
        ):
            imgui.same_line()
            if button(label, help):
                studio.attempt(action)
        imgui.same_line(spacing=px(14))
        imgui.set_next_item_width(-px(176))
        behind = abs(session.frame.step - session.step) > 1 and not session.running
        counter = f"step {session.frame.step:,}" + (f", growing to {session.step:,}" if behind else "")
        moved, step = imgui.slider_float(
            "##timeline", session.step, 0, max(session.furthest, 1), counter, imgui.SliderFlags_.no_input
        )
        tooltip("Drag to go back to any earlier step.")
        if moved:
            session.go_to(round(step))
        imgui.same_line(spacing=px(14))
        imgui.set_next_item_width(-1)
        pace = f"{session.speed:,} steps a second"
        notch = imgui.slider_int(
            "##speed", SPEEDS.index(session.speed), 0, len(SPEEDS) - 1, pace, imgui.SliderFlags_.no_input
        )[1]
        session.speed = SPEEDS[notch]
        tooltip("Speed. (+ and -)")


def notices(studio: Studio, box: Box) -> None:
    """One at a time, the most pressing first."""
    if studio.export:
        _progress(studio.export, box)
    document, learned = studio.document, studio.home.get("learned", [])
    warnings = [each for each in studio.session.version.warnings if is_runaway(each)]
    beside_the_point = {
        "place": not studio.grammar.is_empty,
        "run": studio.session.step > 0,
        "inspect": bool(studio.panel),
    }
    lesson = next((name for name in _LESSONS if name not in learned and not beside_the_point[name]), None)
    answers: dict[str, Callable[[], object]] = {}
    if studio.notice and (studio.notice.is_bad or not document.changed_outside):
        text, color = studio.notice.text, theme.DANGER if studio.notice.is_bad else theme.ACCENT
    elif studio.hides_scene:
        return
    elif not studio.session.frame.counts and studio.grammar.templates and studio.is_first_use:
        text, color = "Getting ready. This takes half a minute, and only the first time.", theme.INK
    elif document.changed_outside:
        text, color = (
            f"{document.title} was changed by another program, and you have unsaved changes here.",
            theme.CAUTION,
        )
        answers = {"Load the file": document.reload, "Keep mine": document.keep_mine}
    elif document.problems and (document.draft is None or studio.panel != "yaml"):
        text, color = f"{document.problems[0]}\nThe last good version is still running.", theme.DANGER
    elif studio.session.step == 0 and (late := studio.session.late_entries()):
        first = min(studio.grammar.start[index].step for index in late)
        text, color = f"What was placed during the run comes back later, from step {first:,}.", theme.INK
        answers = {"Have it all here from the start": studio.session.start_all_at_once}
    elif studio.editing_rules:
        return
    elif warnings and studio.panel != "world":
        text, color = f"{icon('triangle_exclamation')} Watch out: {warnings[0].message}", theme.CAUTION
    elif lesson:
        text, color = f"{icon('lightbulb')}  {_LESSONS[lesson]}", theme.INK
        answers = {"No more hints": lambda: studio.home.set("learned", list(_LESSONS))}
    else:
        return
    width = min(imgui.calc_text_size(text + "".join(answers)).x + px(24 + 26 * len(answers)), box.width - px(24))
    with card("notice", (box.x + box.width / 2, box.y + px(10)), width, pivot=(0.5, 0)):
        paragraph(text, color)
        for label, action in answers.items():
            flow(label)
            if imgui.small_button(label):
                studio.attempt(action)
