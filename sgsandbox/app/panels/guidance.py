"""What a grammar asks its reader to watch for and to try, and the sliders of parameters."""

import re

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import Rect, card, icon, paragraph, tooltip
from sgsandbox.app.panels.forms import row, slider
from sgsandbox.app.state import AppState
from sgsandbox.grammar.loading import Grammar

_WIDTH = 290.0


def draw_card(app: AppState, scene: Rect) -> None:
    """It gives way to a panel, so that the scene stays in view; the World panel has the same words."""
    grammar = app.grammar
    if not (app.shows_guidance and (grammar.watch or grammar.try_)) or app.panel or app.export:
        return
    corner, width = (scene.x + scene.width - px(10), scene.y + scene.height - px(10)), min(px(_WIDTH), scene.width)
    with card("guidance", corner, width, pivot=(1, 1)):
        top = imgui.get_cursor_pos()
        imgui.set_cursor_pos_x(width - px(34))
        app.shows_guidance = not imgui.small_button(icon("xmark") + "##close guidance")
        tooltip("Close this. The World panel has it too.")
        imgui.set_cursor_pos(top)
        draw_words(grammar)
        for name in dict.fromkeys(re.findall("`([^`]*)`", grammar.try_)):
            if name in grammar.parameters:
                parameter_slider(app, name)


def draw_words(grammar: Grammar) -> None:
    for label, text in ((f"{icon('eye')}  Watch", grammar.watch), (f"{icon('flask')}  Try", grammar.try_)):
        if text:
            paragraph(label, theme.ACCENT)
            paragraph(text.replace("`", ""))


def parameter_slider(app: AppState, name: str) -> None:
    parameter = app.grammar.parameters[name]
    value_range = None if parameter.min is None or parameter.max is None else (parameter.min, parameter.max)
    whole = (
        value_range is not None
        and value_range[1] - value_range[0] > 5
        and not any(end % 1 for end in (*value_range, parameter.default))
    )
    row(name, parameter.description)
    value = slider(f"##{name}", parameter.default, value_range, whole=whole)
    tooltip(parameter.description)
    if value is not None:
        app.change(f"Change {name}", {("parameters", name, "default"): value}, regrow=app.sliders_regrow)
