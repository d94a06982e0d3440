"""Directing a film in the window: marking views, previewing the move, and exporting it."""

import math
from dataclasses import replace

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, icon, paragraph
from sgsandbox.app.model.session import format_vector
from sgsandbox.app.panels import exporting
from sgsandbox.app.panels.forms import Form
from sgsandbox.app.state import AppState
from sgsandbox.export.source import written_optics
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.formula import uses
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.schema.look import MOST_MARKS

_MARKS = ("camera", "marks")


def draw(app: AppState, form: Form) -> None:
    camera = app.grammar.camera
    if not camera.marks:
        paragraph("Fly to a view and mark it, then to the next. A film glides through the marks.", theme.MUTED)
    for index, mark in enumerate(camera.marks):
        if button(f"Mark {index + 1}", "Go there.", width=px(110)):
            app.viewport.move_camera(replace(app.viewport.camera, **vars(mark)))
        imgui.same_line()
        if button(f"Move here##{index}", "Replace it with the present view."):
            _set_mark(app, index)
        imgui.same_line()
        if button(f"{icon('trash')}##mark {index}", "Remove it."):
            _change(app, "Remove a mark", (*_MARKS, str(index)) if len(camera.marks) > 1 else _MARKS, REMOVE)
    if button(f"{icon('plus')} Mark this view", enabled=len(camera.marks) < MOST_MARKS):
        _set_mark(app, len(camera.marks))
    if not camera.marks:
        form.fields(("camera",), "follow")
    _preview(app, is_enabled=camera.moves or uses((camera, app.grammar.look), "time"))
    if button("Export the film..."):
        exporting.export(app, "film")


def _preview(app: AppState, *, is_enabled: bool) -> None:
    viewport = app.viewport
    glyph = icon("pause" if viewport.is_playing else "play")
    if button(f"{glyph} Preview", "Play the camera's move over what is there now.", enabled=is_enabled):
        if viewport.is_playing:
            viewport.end_preview()
        else:
            viewport.film_time, viewport.is_playing = 0.0, True
    if is_enabled:
        imgui.same_line()
        imgui.set_next_item_width(-1)
        is_changed, time = imgui.slider_float("##time", viewport.film_time, 0, 1, "time %.2f")
        if is_changed:
            viewport.is_playing = False
            viewport.preview(min(max(time, 0.0), 1.0))
        if imgui.is_item_deactivated():
            viewport.end_preview()


def _change(app: AppState, label: str, path: tuple[str, ...], value: object) -> None:
    app.attempt(lambda: app.session.restyle(label, {path: value}))
    app.viewport.apply_grammar(app.grammar, is_saved_view=True)


def _set_mark(app: AppState, index: int) -> None:
    """The marks take the place of the camera's own position. It turns the shorter way from the mark before."""
    view, marks = app.viewport.camera, app.grammar.camera.marks
    before = marks[index - 1].azimuth if index else view.azimuth
    mark: dict[str, Plain] = {
        "azimuth": f"{before + math.remainder(view.azimuth - before, 360):.1f}",
        "elevation": f"{view.elevation:.1f}",
        "target": [*format_vector(view.target)],
        "distance": f"{view.distance:.4g}",
    }
    if app.grammar.camera.moves and not marks:
        app.notify("The mark replaces the camera's formulas. Undo brings them back.")
    written = [to_plain(each) for each in node.items] if (node := node_at(app.grammar.written, _MARKS)) else []
    written[index : index + 1] = [mark]
    projection = {"orthographic": "true"} if view.orthographic else {}
    _change(app, "Mark a view", ("camera",), {**projection, **written_optics(app.grammar), "marks": written})
