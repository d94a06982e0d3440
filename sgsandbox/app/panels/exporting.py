"""The dialogs that export a picture, a film, a mesh or a table."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.events import is_enter_struck
from sgsandbox.app.backend.widgets import button, flow, literal, paragraph
from sgsandbox.app.model.export import Export
from sgsandbox.app.panels.dialogs import ask_to_replace, modal
from sgsandbox.app.panels.filing import choose
from sgsandbox.app.panels.forms import choice, row
from sgsandbox.app.studio import Studio
from sgsandbox.errors import InputError
from sgsandbox.export import formats, writing
from sgsandbox.export.options import EXPORT_OPTIONS, TEMPLATE_NAMES
from sgsandbox.export.output import Output, resolve
from sgsandbox.export.progress import Work
from sgsandbox.grammar.schema import look
from sgsandbox.options import OptionDeclaration, number_in
from sgsandbox.world import World, logged_of
from sgsandbox.world.export_source import export_source

_NUMBERED, _DIGITS = "numbered ", "-####"


def _drawer(studio: Studio, output: Output) -> Callable[[World], Work]:
    """It keeps the look and the view of this moment."""
    viewport, staged = studio.viewport, studio.viewport.staged
    camera, wanted = None if viewport.keeps_framing else viewport.camera, staged.camera
    if camera is None:
        wanted = look.CameraSettings(
            azimuth=viewport.camera.azimuth, elevation=(viewport.goal or viewport.camera).elevation
        )
    written = viewport.written(camera or viewport.goal or viewport.camera)

    def draw(world: World) -> Work:
        source = export_source(
            logged_of(world), look=output.options.look or staged.look, camera=output.options.view or written
        )
        source = source._replace(grammar=replace(source.grammar, look=staged.look, camera=wanted))
        return writing.render_work(source, output, device=studio.device, camera=camera)

    return draw


def _start(studio: Studio, output: Output) -> None:
    writing.check(output)
    draw = _drawer(studio, output) if output.format.is_rendered else None
    studio.export = export = Export(studio.session, output, draw)
    studio.tasks.append((export.outcome, "", lambda: studio.tell(export.outcome.result())))


class ExportForm:
    """The options of one kind of file. Only those that it shows are used."""

    def __init__(self, kind: str, endings: tuple[str, ...], **first: str) -> None:
        self._kind, self._endings = kind, endings
        self._entered: dict[str, Any] = dict(first)
        self._options: dict[str, Any] = {}

    def __call__(self, studio: Studio) -> None:
        with modal(studio, f"Export a {self._kind}", 440):
            row("format", "The kind of file.")
            ending = self._word("format", self._endings, self._endings[0]).replace(_NUMBERED, _DIGITS)
            path = Path(f"{self._kind}{ending}")
            self._fields(studio, formats.format_of(path))
            problem = self._problem(path)
            if problem:
                paragraph(problem, theme.DANGER)
            imgui.spacing()
            entered = is_enter_struck() and not problem
            if button("Export...", on=True, enabled=not problem) or entered:
                self._choose_file(studio, ending)
            imgui.same_line()
            if button("Cancel"):
                studio.dialog = None

    def _problem(self, path: Path) -> str:
        try:
            resolve(path, self._options)
        except InputError as error:
            return str(error)
        return ""

    def _choose_file(self, studio: Studio, ending: str) -> None:
        options, suffix = self._options, Path(f"a{ending}").suffix
        numbered = ending.startswith(_DIGITS)

        def start(path: Path) -> None:
            if numbered and not formats.is_numbered(path):
                path = path.with_stem(path.stem + _DIGITS)
            output = resolve(path, options)
            write, first = partial(_start, studio, output), output.first_file
            if first != path and first.exists():  # the chooser has asked only about the name as it was typed
                ask_to_replace(studio, first, write, lambda: self._choose_file(studio, ending))
            else:
                write()

        others = () if numbered else formats.suffixes_of(self._kind)
        choose(studio, f"Save a {self._kind}", (suffix, *others), start)

    def _fields(self, studio: Studio, file_format: formats.Format) -> None:
        self._options = {}
        for name, option in sorted(EXPORT_OPTIONS.items(), key=lambda entry: not entry[1].leads_form):
            if file_format.takes(option) and (not option.needs or self._options[option.needs]):
                row(name.replace("_", " "), option.full_help)
                self._options[name] = self._field(studio, name, option)

    def _field(self, studio: Studio, name: str, option: OptionDeclaration) -> object:
        """Returns its value, or None while it is unset."""
        value_type, unset = option.type, option.placeholder or option.default_text
        if value_type is TEMPLATE_NAMES:
            return self._templates(studio, name)
        if value_type.flag_type is bool:
            self._entered[name] = on = imgui.checkbox(f"##{name}", self._entered.get(name, option.default))[1]
            return on
        if value_type.choices:
            values = ({unset: None} if option.default is None else {}) | {
                str(each): each for each in value_type.choices
            }
            return values[self._word(name, values, unset if option.default is None else str(option.default))]
        self._entered[name] = text = imgui.input_text_with_hint(f"##{name}", unset, self._entered.get(name, ""))[1]
        read = value_type.from_text or (str if value_type.flag_type is str else number_in)
        return read(text) if text.strip() else None

    def _templates(self, studio: Studio, key: str) -> list[str]:
        chosen = self._entered.setdefault(key, set())
        imgui.begin_group()
        for index, name in enumerate(studio.grammar.templates):
            if index:
                flow(name)
            if button(f"{literal(name)}##only {index}", on=name in chosen):
                chosen ^= {name}
        imgui.end_group()
        return sorted(chosen)

    def _word(self, name: str, words: Iterable[str], first: str) -> str:
        word: str = self._entered.get(name, first)
        self._entered[name] = word = choice(f"##{name}", word, ((each, "") for each in words)) or word
        return word


_PICTURES = formats.suffixes_of("picture", distinct=True)
_FORMS: dict[str, Callable[[], ExportForm]] = {
    "picture": partial(ExportForm, "picture", _PICTURES, size="1920x1080"),
    "film": partial(ExportForm, "film", (*formats.suffixes_of("film"), *(_NUMBERED + each for each in _PICTURES))),
    "mesh": partial(ExportForm, "mesh", formats.suffixes_of("mesh")),
}


def export(studio: Studio, kind: str) -> None:
    """A form keeps what was entered, for as long as the window is open."""
    if studio.export:
        studio.tell(f"{studio.export.path.name} is still being written. Wait for it, or cancel it.", is_bad=True)
    elif kind in _FORMS:
        studio.dialog = studio.forms.setdefault(kind, _FORMS[kind]())
    else:
        choose(studio, f"Save a {kind}", formats.suffixes_of(kind), lambda path: _start(studio, resolve(path, {})))
