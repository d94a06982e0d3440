"""The panel of the whole world: parameters, population, rules and settings."""

import numpy as np
from imgui_bundle import imgui, implot

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import color_of, escape_label, paragraph, tooltip
from sgsandbox.app.panels import guidance, start_entries
from sgsandbox.app.panels.forms import Form, row, text_field
from sgsandbox.app.state import AppState
from sgsandbox.grammar.explain import rule_as_text

_MAX_LINES = 12


def draw(app: AppState) -> None:
    imgui.begin_child("world")
    if app.grammar.description:
        paragraph(app.grammar.description, theme.MUTED)
    guidance.draw_words(app.grammar)
    for warning in app.session.version.warnings:
        paragraph(warning.message, theme.WARNING)
    _parameters(app)
    imgui.separator_text("Population")
    _plot(app)
    _rules(app)
    imgui.spacing()
    if app.grammar.start and imgui.collapsing_header("Start"):
        imgui.indent()
        start_entries.draw(Form(app), range(len(app.grammar.start)))
        imgui.unindent()
    if imgui.collapsing_header("Settings"):
        form = Form(app)
        form.fields((), "name", "description", "watch", "try")
        row("seed", "Decides every random draw.")
        if seed := text_field("##seed", str(app.grammar.seed)):
            app.change("Change seed", {("seed",): seed}, regrow=True)
        form.fields(("world",), "ground")
        form.fields(("world", "limits"), "agents", "blocks", *["links"] * bool(app.grammar.links))
        form.other_fields(("world",), besides=["ground", "limits"])
        form.fields((), "scents")
        if terrain := app.grammar.terrain:
            form.fields(("terrain",), *["size"] * bool(terrain.size), "shapes")
    imgui.end_child()


def _parameters(app: AppState) -> None:
    if not app.grammar.parameters:
        return
    imgui.separator_text("Parameters")
    for name in app.grammar.parameters:
        guidance.parameter_slider(app, name)
    app.sliders_regrow = imgui.checkbox("Grow again from the start", app.sliders_regrow)[1]
    tooltip("On: a slider shows what would have grown with that value. Off: it acts from now on.")


def _plot(app: AppState) -> None:
    population, grammar = app.session.frame.population, app.grammar
    steps = np.array(list(population), float)
    lines = {
        name: np.array([counts.get(name, 0) for counts in population.values()], float) for name in grammar.templates
    }
    lines = dict([(name, line) for name, line in lines.items() if line.any()][:_MAX_LINES])
    if implot.begin_plot(
        "##population", (-1, px(200)), implot.Flags_.no_menus | implot.Flags_.no_frame | implot.Flags_.no_box_select
    ):
        implot.setup_axes("", "", implot.AxisFlags_.no_label, implot.AxisFlags_.no_label)
        most = max((line.max() for line in lines.values()), default=0)
        implot.setup_axes_limits(0, max(steps.max(initial=0), 10), 0, max(most, 5) * 1.08, imgui.Cond_.always)
        implot.setup_legend(implot.Location_.north_west)
        for name, line in lines.items():
            style = implot.Spec(line_color=imgui.ImVec4(*color_of(grammar, name), 1), line_weight=px(2))
            implot.plot_line(escape_label(name), steps, line, style)
        implot.end_plot()


def _rules(app: AppState) -> None:
    rules = [
        (name, index, rule) for name, each in app.grammar.templates.items() for index, rule in enumerate(each.rules)
    ]
    if rules:
        imgui.separator_text("How often rules fired")
    for name, index, rule in rules:
        if imgui.selectable(f"{escape_label(name)}, rule {index + 1}", False)[0]:
            app.edit_template(name)
            app.tab, app.rule = "Rules", index
        tooltip(rule_as_text(rule))
        number = f"{app.session.frame.fired.get((name, index), 0):,}"
        imgui.same_line(imgui.get_window_width() - imgui.calc_text_size(number).x - px(14))
        imgui.text_unformatted(number)
