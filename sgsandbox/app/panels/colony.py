"""The card over a terrain: what the colony has delivered, and which layers are shown."""

import numpy as np
from imgui_bundle import imgui, implot

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import Rect, button, card, paragraph, same_line_if_fits
from sgsandbox.app.model.frames import DELIVERED, LAYERS
from sgsandbox.app.state import AppState

_PLOT = implot.Flags_.canvas_only | implot.Flags_.no_frame | implot.Flags_.no_inputs


def toggle_layer(app: AppState, layer: str) -> None:
    app.session.layers ^= {layer}


def draw(app: AppState, scene: Rect) -> None:
    frame = app.session.frame
    if frame.colony is None or app.editing_rules:
        return
    with card("colony", (scene.x + px(10), scene.y + scene.height - px(10)), px(224), pivot=(0, 1)):
        if any(template.role == "nest" for template in app.grammar.templates.values()):
            figures = frame.colony.figures
            phrases = [f"{figures['delivered']:,} delivered"]
            phrases += [f"trips of {figures['trip_length']:,.0f}"] if "trip_length" in figures else []
            phrases += [f"{figures['starved']:,} starved"] if figures["starved"] else []
            paragraph(", ".join(phrases))
            _plot(frame.population)
        for number, (layer, meaning) in enumerate(LAYERS.items(), start=1):
            if number > 1:
                same_line_if_fits(layer)
            if button(layer, f"Show {meaning}. ({number})", on=layer in app.session.layers):
                toggle_layer(app, layer)


def _plot(samples: dict[int, dict[str, int]]) -> None:
    steps = np.array(list(samples), float)
    totals = np.array([counts.get(DELIVERED, 0) for counts in samples.values()], float)
    implot.push_style_var(implot.StyleVar_.plot_padding, imgui.ImVec2(0, 0))
    if implot.begin_plot("##deliveries", (-1, px(46)), _PLOT):
        implot.setup_axes("", "", implot.AxisFlags_.no_decorations, implot.AxisFlags_.no_decorations)
        last, most = max(steps.max(initial=0), 10), max(totals.max(initial=0), 5)
        implot.setup_axes_limits(0, last, -0.04 * most, 1.05 * most, imgui.Cond_.always)
        implot.plot_line(
            "##delivered", steps, totals, implot.Spec(line_color=imgui.ImVec4(*theme.ACCENT, 1), line_weight=px(2))
        )
        implot.end_plot()
    implot.pop_style_var()
