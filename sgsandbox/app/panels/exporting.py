"""The dialogs that export a picture, a film, a page, a mesh, a scene, a drawing or a table."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.events import is_enter_pressed
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, escape_label, paragraph, same_line_if_fits
from sgsandbox.app.model.export_job import Draw, ExportJob
from sgsandbox.app.panels.dialogs import ask_to_replace, modal
from sgsandbox.app.panels.file_dialogs import choose
from sgsandbox.app.panels.forms import choice, row
from sgsandbox.app.panels.solid_preview import SIDE, SolidPreview
from sgsandbox.app.state import AppState
from sgsandbox.errors import InputError
from sgsandbox.export import formats, writing
from sgsandbox.export.options import EXPORT_OPTIONS, TEMPLATE_NAMES
from sgsandbox.export.output import Output, resolve
from sgsandbox.export.progress import in_background
from sgsandbox.export.source import written_style, written_view
from sgsandbox.grammar.schema import look
from sgsandbox.options import OptionDeclaration, number_in
from sgsandbox.world import World, logged_of
from sgsandbox.world.export_source import export_source

_NUMBERED, _DIGITS = "numbered ", "-####"
_WIDTH = 440


def _job_with_view(app: AppState, output: Output) -> Draw:
    """The returned function uses the look and the view as they are now, even if they change later."""
    viewport, applied_grammar = app.viewport, app.viewport.applied_grammar
    camera, wanted = None if viewport.auto_frames else viewport.camera, applied_grammar.camera
    if camera is None:
        wanted = look.CameraSettings(
            azimuth=viewport.camera.azimuth,
            lit_from=wanted.light_azimuth,
            elevation=(viewport.goal or viewport.camera).elevation,
            orthographic=viewport.camera.orthographic or (False if app.grammar.camera.orthographic is False else None),
            **{key: getattr(wanted, key) for key in look.OPTICS},
        )
    if output.format.kind == "film" and app.grammar.camera.moves:
        camera, wanted = None, app.grammar.camera
    elif output.format.kind == "film" and app.grammar.camera.follow:
        direction: dict[str, Any] = {"azimuth": viewport.camera.azimuth, "elevation": viewport.camera.elevation}
        direction["lit_from"] = wanted.light_azimuth
        camera, wanted = None, replace(app.grammar.camera, orthographic=viewport.camera.orthographic, **direction)
    written = viewport.camera_section(camera or viewport.goal or viewport.camera)
    if not output.format.is_rendered:  # it has no size of its own, so its frame has the window's proportions
        height = output.size[1]
        output = replace(output, format=output.format._replace(size=(round(height * viewport.aspect), height)))
    name, description = (
        (output.path.stem, "") if app.document.is_unnamed else (app.grammar.name, app.grammar.description)
    )

    def draw(world: World) -> Generator[tuple[str, float], None, list[str]]:
        source = export_source(
            logged_of(world),
            look=output.options.look or written_style(applied_grammar, "look") or "studio",
            camera=written_view(applied_grammar, output.options.view) or written,
        )
        named = replace(source.grammar, name=name, description=description)
        source = source._replace(
            grammar=replace(named, look=applied_grammar.look, camera=wanted, written=applied_grammar.written),
            caution=app.export.ask if app.export else source.caution,
        )
        if not output.format.is_rendered:
            return (
                yield from in_background(
                    lambda progress: writing.write(source._replace(progress=progress, camera=camera), output)
                )
            )
        shown, _ = yield from in_background(
            lambda progress: writing.as_shown(source._replace(progress=progress), output.options)
        )
        yield from writing.render_work(shown, output, device=app.device, camera=camera)
        return []

    return draw


def _start(app: AppState, output: Output) -> None:
    writing.check(output)
    draw = _job_with_view(app, output) if output.format.is_rendered or output.format.has_view else None
    app.export = export = ExportJob(app.session, output, draw)
    app.tasks.append((export.outcome, "", lambda: app.notify(export.outcome.result())))


class ExportForm:
    """The options of one kind of file. Only those that it shows are used."""

    def __init__(self, kind: str, endings: tuple[str, ...], **first: str) -> None:
        self._kind, self._endings = kind, endings
        self._entered: dict[str, Any] = dict(first)
        self._options: dict[str, Any] = {}
        self._preview = SolidPreview()

    @property
    def _is_solid(self) -> bool:
        return bool(self._entered.get("solid"))

    def __call__(self, app: AppState) -> None:
        previews = self._is_solid
        with modal(app, f"Export a {self._kind}", _WIDTH + (SIDE + 18) * previews):
            imgui.begin_child(
                "form",
                (px(_WIDTH - 36) * previews, 0),
                imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.nav_flattened,
            )
            row("format", "The kind of file.")
            ending = self._choice_field("format", self._endings, self._endings[0]).replace(_NUMBERED, _DIGITS)
            path = Path(f"{self._kind}{ending}")
            self._fields(app, formats.format_of(path))
            problem = self._problem(path)
            if problem:
                paragraph(problem, theme.ERROR)
            imgui.end_child()
            if previews:
                imgui.same_line(spacing=px(18))
                imgui.begin_group()
                self._preview.draw(app, self._options, is_valid=self._is_solid and not problem)
                imgui.end_group()
            imgui.spacing()
            is_ready = not problem and not app.export
            if button("Export...", on=True, enabled=is_ready) or (is_enter_pressed() and is_ready):
                self._choose_file(app, ending)
            imgui.same_line()
            if button("Cancel"):
                app.dialog = None
        if app.dialog is not self or not previews:
            self._preview.stop()

    def _problem(self, path: Path) -> str:
        try:
            resolve(path, self._options)
        except InputError as error:
            return str(error)
        return ""

    def _choose_file(self, app: AppState, ending: str) -> None:
        options, suffix = self._options, Path(f"a{ending}").suffix
        numbered = ending.startswith(_DIGITS)

        def start(path: Path) -> None:
            if numbered and not formats.is_numbered(path):
                path = path.with_stem(path.stem + _DIGITS)
            output = resolve(path, options)
            write, first = partial(_start, app, output), output.first_file
            if first != path and first.exists():  # the chooser has asked only about the name as it was typed
                ask_to_replace(app, first, write, lambda: self._choose_file(app, ending))
            else:
                write()

        others = () if numbered else formats.suffixes_of(self._kind)
        choose(app, f"Save a {self._kind}", (suffix, *others), start)

    def _fields(self, app: AppState, file_format: formats.Format) -> None:
        self._options = {}
        switches = {name: bool(self._entered.get(name)) for name in ("solid", "instanced")}
        for name, option in sorted(EXPORT_OPTIONS.items(), key=lambda entry: not entry[1].leads_form):
            if file_format.takes(option, **switches) and (not option.needs or self._options[option.needs]):
                row(name.replace("_", " "), option.full_help)
                self._options[name] = self._field(app, name, option)

    def _field(self, app: AppState, name: str, option: OptionDeclaration) -> object:
        """Returns its value, or None while it is unset."""
        value_type, unset = option.type, option.placeholder or option.default_text
        if value_type is TEMPLATE_NAMES:
            return self._templates(app, name)
        if value_type.flag_type is bool:
            self._entered[name] = on = imgui.checkbox(f"##{name}", self._entered.get(name, option.default))[1]
            return on
        if value_type.choices:
            values = ({unset: None} if option.default is None else {}) | {
                str(each): each for each in value_type.choices
            }
            return values[self._choice_field(name, values, unset if option.default is None else str(option.default))]
        self._entered[name] = text = imgui.input_text_with_hint(f"##{name}", unset, self._entered.get(name, ""))[1]
        read = value_type.from_text or (str if value_type.flag_type is str else number_in)
        return read(text) if text.strip() else None

    def _templates(self, app: AppState, key: str) -> list[str]:
        chosen = self._entered.setdefault(key, set())
        imgui.begin_group()
        for index, name in enumerate([*app.grammar.templates, *app.grammar.links]):
            if index:
                same_line_if_fits(name)
            if button(f"{escape_label(name)}##only {index}", on=name in chosen):
                chosen ^= {name}
        imgui.end_group()
        return sorted(chosen)

    def _choice_field(self, name: str, choices: Iterable[str], first: str) -> str:
        selected: str = self._entered.get(name, first)
        self._entered[name] = selected = choice(f"##{name}", selected, ((each, "") for each in choices)) or selected
        return selected


_PICTURES = formats.suffixes_of("picture", distinct=True)
_FORMS: dict[str, Callable[[], ExportForm]] = {
    "picture": partial(ExportForm, "picture", _PICTURES, size="1920x1080"),
    "film": partial(ExportForm, "film", (*formats.suffixes_of("film"), *(_NUMBERED + each for each in _PICTURES))),
    "mesh": partial(ExportForm, "mesh", formats.suffixes_of("mesh")),
    "page": partial(ExportForm, "page", formats.suffixes_of("page")),
    "scene": partial(ExportForm, "scene", formats.suffixes_of("scene")),
    "drawing": partial(ExportForm, "drawing", formats.suffixes_of("drawing")),
}


def export(app: AppState, kind: str) -> None:
    """A form keeps what was entered, for as long as the window is open."""
    if app.export:
        app.notify(f"{app.export.path.name} is still being written. Wait for it, or cancel it.", is_error=True)
    elif kind in _FORMS:
        app.dialog = app.forms.setdefault(kind, _FORMS[kind]())
    else:
        choose(app, f"Save a {kind}", formats.suffixes_of(kind), lambda path: _start(app, resolve(path, {})))
