"""The Flight tab: whether a template flies, by urges or by a formula, and what it sees."""

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, paragraph, same_line_if_fits
from sgsandbox.app.panels import curve_editor
from sgsandbox.app.panels.forms import Form
from sgsandbox.app.panels.lets import formula_row
from sgsandbox.app.state import AppState
from sgsandbox.engine.probing import VELOCITY
from sgsandbox.grammar.edit.force_curves import curve_of
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.formula import estimate
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.schema import Flight, Template
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.presets import FLIGHTS, STEERING_KEYS

_WEIGHTS = ("max_velocity", "max_acceleration", "direction", "separation", "alignment", "cohesion", "random")
_NO_CURVES = (
    "This formula alone decides where it flies, so a curve that attracts or repels would do nothing. "
    "For that, let it fly by urges."
)


def draw(app: AppState, form: Form, name: str, template: Template) -> None:
    path, flight = ("templates", name, "flight"), template.flight
    changed, flies = imgui.checkbox("It flies", template.is_agent)
    if changed:
        _switch_flight(app, name, template, flies=flies)
    elif flight:
        _way_of_steering(app, path, flight)
        if flight.velocity is None:
            _presets(app, path, flight)
            curve_editor.draw(app, form, name, template)
            form.fields(path, *_WEIGHTS, "heading")
        else:
            formula_row(app, form, VELOCITY)
            paragraph(_NO_CURVES, theme.MUTED)
    imgui.separator_text("What it sees")
    form.fields((*path[:-1], "view"), "max_distance", "max_angle", "min_distance")
    if flight and not changed:
        imgui.separator_text("More")
        shown = [*_WEIGHTS, "heading", "preset"] if flight.velocity is None else STEERING_KEYS
        form.other_fields(path, besides=[*shown, "velocity"])


def _switch_flight(app: AppState, name: str, template: Template, *, flies: bool) -> None:
    path = ("templates", name, "flight")
    inherits = template.extends is not None and app.grammar.templates[template.extends].is_agent
    no_flight = False if inherits else REMOVE
    same_shape: dict[KeyPath, object] = {} if template.shape else {(*path[:-1], "shape"): template.drawn_shape}
    if written := node_at(app.grammar.effective, path) if template.is_agent else None:
        app.disabled_flights[name] = to_plain(written)
    flight = app.disabled_flights.get(name, {"preset": "plain"})
    app.change("Change flight", {path: flight if flies else no_flight, **same_shape})


def _way_of_steering(app: AppState, path: KeyPath, flight: Flight) -> None:
    by_urges = flight.velocity is None
    imgui.same_line(px(122))
    to_urges = button("by urges", "Urges push it, within its limits of speed and acceleration.", on=by_urges)
    same_line_if_fits("by formula")
    to_formula = button("by formula", "One formula gives its next velocity outright.", on=not by_urges)
    if to_formula if by_urges else to_urges:
        _swap_steering(app, path, flight)


def _swap_steering(app: AppState, path: KeyPath, flight: Flight) -> None:
    """The keys of the way that is left are kept, for switching back."""
    by_urges, written = flight.velocity is None, node_at(app.grammar.written, path)
    own = {key: to_plain(node) for key, node in written.entries.items()} if written else {}
    leaving = {key: own.pop(key) for key in (STEERING_KEYS if by_urges else ("velocity",)) if key in own}
    if not leaving and (inherited := node_at(app.grammar.effective, path)):
        leaving = {
            key: to_plain(node) for key, node in inherited.entries.items() if key in (*STEERING_KEYS, "velocity")
        }
    speed = estimate(flight.max_velocity, {}) or 0.5
    first: dict[str, Plain] = (
        {"velocity": f"{speed:g} * unit(ahead + 0.1 * random_direction())"} if by_urges else {"preset": "plain"}
    )
    coming = app.unused_steering.pop((path[1], not by_urges), first)
    if app.change("Change flight", {path: own | coming}):
        app.unused_steering[path[1], by_urges] = leaving


def _presets(app: AppState, path: KeyPath, flight: Flight) -> None:
    for index, (preset, (description, settings)) in enumerate(FLIGHTS.items()):
        if index:
            same_line_if_fits(preset)
        if button(preset, description, on=flight.preset == preset):
            own = [(*path, key) for key in settings if node_at(app.grammar.written, (*path, key))]
            changes: dict[KeyPath, object] = {**dict.fromkeys(own, REMOVE), (*path, "preset"): preset}
            urges = node_at(app.grammar.effective, (*path, "urges"))
            nodes = urges.items if urges else []
            if curves := [to_plain(node) for node, urge in zip(nodes, flight.urges, strict=True) if curve_of(urge)]:
                assert isinstance(settings["urges"], list)
                changes[*path, "urges"] = [*settings["urges"], *curves]  # a preset leaves the curves as they are
            app.change("Change flight", changes)
