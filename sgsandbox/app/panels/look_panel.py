"""The panel of the look and the camera. It shows what a preset gives, and writes only what is changed."""

from typing import Any

from imgui_bundle import imgui

from sgsandbox.app.backend.widgets import button, icon, tooltip
from sgsandbox.app.panels import film_controls
from sgsandbox.app.panels.forms import Form, choice, color_field, row
from sgsandbox.app.state import AppState
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.schema.kinds import KeyPath, settings_of
from sgsandbox.grammar.schema.lighting import FURTHER_LIGHTS, GROUNDS, PRESETS, Light, LookSettings, in_full
from sgsandbox.grammar.schema.scalars import color_code

_LOOK, _LIGHTS = ("look",), ("look", "lights")
_PLAIN_GREY = "#d0d0d0"
_FIRST_APERTURE = 4


class _StyleForm(Form):
    """Its edits leave the history alone, since they change nothing that grows."""

    def set(self, path: KeyPath, value: object) -> None:
        changes = {path: value}
        if path[:2] == _LIGHTS and node_at(self.grammar.written, _LIGHTS) is None:
            changes = {_LIGHTS: PRESETS[in_full(self.grammar.look).preset].get("lights", [])} | changes
        self._app.attempt(lambda: self._app.session.restyle(f"Change {path[-1].replace('_', ' ')}", changes))

    def shown(self, path: KeyPath, values: object, *keys: str) -> None:
        """These keys, with those of `values` where none is written."""
        shown = {key: getattr(values, key) for key in keys}
        self.fields(path, *keys, shown={k: color_code(v) if k == "color" else v for k, v in shown.items()})


def draw(app: AppState) -> None:
    form, look = _StyleForm(app), in_full(app.grammar.look)
    imgui.begin_child("look")
    _quality(app)
    form.shown(_LOOK, look, "preset")
    _background(form, look)
    _ground(form, look)
    form.shown(_LOOK, look, "exposure", "fog", "glow", "bloom", "vignette")
    if imgui.collapsing_header("Camera", imgui.TreeNodeFlags_.default_open):
        _camera(app, form)
    if imgui.collapsing_header("Film"):
        film_controls.draw(app, form)
    if imgui.collapsing_header("Sun", imgui.TreeNodeFlags_.default_open):
        _light(form, (*_LOOK, "sun"), look.sun)
    if imgui.collapsing_header("Sky"):
        form.shown((*_LOOK, "sky"), look.sky, "color", "strength")
    _further_lights(form, look)
    imgui.end_child()


def _quality(app: AppState) -> None:
    refinement = app.viewport.refinement
    row(
        "fine quality", "While the view is still, follow the light as it bounces. That is slow without a graphics card."
    )
    is_changed, refinement.goes_to_fine = imgui.checkbox("##fine", refinement.goes_to_fine)
    if is_changed:
        app.user_data.set("fine_view", refinement.goes_to_fine)
    if refinement.goes_to_fine:
        imgui.same_line()
        imgui.progress_bar(refinement.fine_share, (-1, 0))


def _background(form: _StyleForm, look: Any) -> None:
    path, colors = (*_LOOK, "background"), [color_code(each) for each in look.background or ()]
    kinds = {"the preset's": REMOVE, "one colour": colors[:1] or [_PLAIN_GREY]}
    kinds["gradient"] = [*(colors[:1] or ["white"]), *(colors[1:] or [_PLAIN_GREY])]
    row("background", settings_of(LookSettings)["background"].help)
    if kind := choice("##background", [*kinds][len(colors)], ((each, "") for each in kinds)):
        form.set(path, kinds[kind])
    for index, color in enumerate(look.background or ()):
        row("", "")
        if code := color_field(f"##background {index}", color):
            form.set(path, [*colors[:index], code, *colors[index + 1 :]])


def _ground(form: _StyleForm, look: Any) -> None:
    path, is_colored = (*_LOOK, "ground"), not isinstance(look.ground, str)
    row("ground", settings_of(LookSettings)["ground"].help)
    if kind := choice(
        "##ground", "colour" if is_colored else look.ground, ((each, "") for each in ("colour", *GROUNDS))
    ):
        form.set(path, kind if kind in GROUNDS else color_code(look.ground) if is_colored else _PLAIN_GREY)
    if is_colored:
        row("", "")
        if code := color_field("##ground colour", look.ground):
            form.set(path, code)


def _camera(app: AppState, form: _StyleForm) -> None:
    camera = app.viewport.camera
    row("orthographic", "Has no perspective.")
    if imgui.checkbox("##orthographic", camera.orthographic)[0]:
        form.set(("camera", "orthographic"), not camera.orthographic)
        app.viewport.set_orthographic(on=not camera.orthographic)
    if not camera.orthographic:
        form.shown(("camera",), camera, "lens")
        _depth_of_field(app, form)


def _depth_of_field(app: AppState, form: _StyleForm) -> None:
    camera = app.viewport.camera
    row("depth of field", "Blurs what is out of focus. It shows in fine quality.")
    if imgui.checkbox("##depth of field", bool(camera.aperture))[0]:
        changes: dict[KeyPath, object] = {
            ("camera", "aperture"): REMOVE if camera.aperture else _FIRST_APERTURE,
            ("camera", "focus"): REMOVE,
        }
        app.attempt(lambda: app.session.restyle("Change depth of field", changes))
    if camera.aperture:
        shown: dict[str, object] = {"aperture": camera.aperture, "focus": round(camera.distance, 2)}
        form.fields(("camera",), "aperture", "focus", shown=shown)


def _light(form: _StyleForm, path: KeyPath, light: Light) -> None:
    imgui.push_id(".".join(path))
    form.shown(path, light, "color", "strength", "azimuth", "elevation", "softness", "fixed_to")
    imgui.pop_id()


def _further_lights(form: _StyleForm, look: Any) -> None:
    for index, light in enumerate(look.lights):
        is_open, stays = imgui.collapsing_header(f"Light {index + 1}", True, imgui.TreeNodeFlags_.default_open)
        tooltip("The cross removes it.")
        if not stays:
            form.set((*_LIGHTS, str(index)), REMOVE)
        elif is_open:
            _light(form, (*_LIGHTS, str(index)), light)
    if button(f"{icon('plus')} Add a light", enabled=len(look.lights) < FURTHER_LIGHTS):
        form.set((*_LIGHTS, str(len(look.lights))), {"color": "white"})
