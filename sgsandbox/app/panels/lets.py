"""The Let tab: a template's lets and flight formulas, with their values for the inspected thing."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import escape_label, icon, paragraph, tooltip
from sgsandbox.app.panels.forms import Form
from sgsandbox.app.state import AppState
from sgsandbox.app.view.formula_gizmos import color_of_formula, name_of_formula
from sgsandbox.engine.probing import Probed, formulas_of
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.edit.formula_text import spelled
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at, rewritten
from sgsandbox.grammar.explain import explain_queries
from sgsandbox.grammar.problems import GrammarError
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.kinds import KeyPath

_ABOUT = "A let gives a name to a number or a vector, which rules and flight can then use."


def draw(app: AppState, form: Form, name: str, template: Template) -> None:
    if not template.let:
        paragraph(_ABOUT, theme.MUTED)
    elif not template.is_agent and not template.rules:
        paragraph("It has no rules, flight or mind, so these are never worked out.", theme.WARNING)
    paths = list(formulas_of(template))
    for path in paths[: len(template.let)]:
        formula_row(app, form, path)
    _new_let(app, name, template)
    if paths[len(template.let) :]:
        imgui.separator_text("Flight")
    for path in paths[len(template.let) :]:
        formula_row(app, form, path)


@contextmanager
def lighting(app: AppState, path: KeyPath) -> Iterator[None]:
    """Pointing at the widgets inside lights up this formula's neighbours, and a click keeps them lit."""
    imgui.push_id(".".join((app.template, *path)))
    imgui.begin_group()
    yield
    imgui.end_group()
    imgui.pop_id()
    flags = imgui.HoveredFlags_.child_windows | imgui.HoveredFlags_.allow_when_blocked_by_active_item
    is_inside = imgui.is_mouse_hovering_rect(imgui.get_item_rect_min(), imgui.get_item_rect_max())
    if is_inside and imgui.is_window_hovered(flags):
        app.pointed_formula = path
        app.clicked_formula = path if imgui.is_mouse_clicked(0) else app.clicked_formula


def formula_row(app: AppState, form: Form, path: KeyPath) -> None:
    template = form.grammar.templates[app.template]
    with lighting(app, path):
        name, color, probed = name_of_formula(template, path), color_of_formula(template, path), app.probed.get(path)
        is_vector = isinstance(formulas_of(template)[path], tuple)
        right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
        imgui.push_style_color(imgui.Col_.text, (*color, 1.0))
        imgui.push_style_color(imgui.Col_.header, (*theme.SELECTED, 1.0))
        imgui.set_next_item_allow_overlap()
        label = f"{icon('arrow_right_long' if is_vector else 'hashtag')} {escape_label(name)}"
        imgui.selectable(label, path == app.marked_formula)
        imgui.pop_style_color(2)
        if not probed:
            tooltip(_help(template, path, None))
        else:
            text = _summary(probed)
            after_name = imgui.calc_text_size(label).x + px(8)
            imgui.same_line(max(right - px(30) - imgui.calc_text_size(text).x, after_name))
            imgui.text_unformatted(text)
            tooltip(_help(template, path, probed))  # on the whole row, it would hide the formula whenever that is lit
        if path[0] == "let":
            imgui.same_line(right - px(24))
            if imgui.small_button(f"{icon('xmark')}##{name} remove"):
                _remove(app, name)
            tooltip(f"Remove {name}.")
        form.formula(("templates", app.template, *path))


def _numbers(value: Floats) -> str:
    """Parts that are tiny beside the largest are shown as 0."""
    parts = np.where(abs(value) < 1e-3 * abs(value).max(), 0.0, value)
    return (
        f"{value[0]:.5g}"
        if len(value) == 1
        else ", ".join(f"{part:.2g}" if abs(part) < 10 else f"{part:.0f}" for part in parts)
    )


def _summary(probed: Probed) -> str:
    return _numbers(probed.value) + (f"   {icon('eye')} {len(probed.chosen.ids):,}" if probed.chosen else "")


def _help(template: Template, path: KeyPath, probed: Probed | None) -> str:
    lines = [explain_queries(template, formulas_of(template)[path], path[1] if path[0] == "let" else None)]
    if probed and len(probed.value) == 3:
        x, y, z = probed.value
        lines.append(
            f"For this one it is x {x:.5g}, y {y:.5g}, z {z:.5g}, which is {np.linalg.norm(probed.value):.5g} long."
        )
    if probed and probed.chosen:
        lines.append(f"Neighbours chosen: {len(probed.chosen.ids):,}. Click to keep them lit.")
    return "\n".join(filter(None, lines))


def _remove(app: AppState, let: str) -> None:
    path = ("templates", app.template, "let")
    written = node_at(app.grammar.written, path)
    if written is None or let not in written.entries:
        app.notify(f"{let} comes from {app.grammar.templates[app.template].extends}. Remove it there.", is_error=True)
        return

    def remove() -> None:
        try:
            grammar = rewritten(app.grammar, {(*path, let) if len(written.entries) > 1 else path: REMOVE})
        except GrammarError:
            app.notify(f"A formula still uses {let}. Take it out of that first.", is_error=True)
        else:
            app.session.set_grammar(f"Remove {let}", grammar)

    app.attempt(remove)


def _new_let(app: AppState, name: str, template: Template) -> None:
    imgui.set_next_item_width(-1)
    hint, flags = f"{icon('plus')} Type a name for a new let", imgui.InputTextFlags_.enter_returns_true
    entered, typed = imgui.input_text_with_hint("##new let", hint, "", flags)
    tooltip(f"{_ABOUT} Press Enter to add it.")
    if entered and (let := "_".join(typed.split())):
        if let in template.let:
            app.notify(f"There is already a let called {let}. Choose another name.", is_error=True)
        elif app.change(f"Add {let}", {("templates", name, "let", let): f"mean({spelled(name)}, offset)"}):
            app.clicked_formula = ("let", let)
