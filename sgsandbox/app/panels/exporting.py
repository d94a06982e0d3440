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
from sgsandbox.export.drawing import drawing_work
from sgsandbox.export.image.options import FILMS, PictureOptions, check_options, first_file
from sgsandbox.export.mesh import MeshOptions, check_format
from sgsandbox.export.progress import Work
from sgsandbox.geometry.meshes import SIDES, USUAL_DETAIL
from sgsandbox.grammar.schema import look
from sgsandbox.world import World

_AS_SHOWN = "as in the window"
_NUMBERED, _DIGITS = "numbered ", "-####"
_SOLID_LENGTHS = {
    "height": ("a unit is 1 mm", "In millimetres, with the base."),
    "base": ("none", "The thickness in millimetres of a plate underneath."),
    "thickness": ("any", "Blocks that are thinner than so many millimetres are widened."),
}


def _drawer(studio: Studio, path: Path, options: dict[str, Any]) -> Callable[[World], Work]:
    """It keeps the look and the view of this moment."""
    viewport, staged = studio.viewport, studio.viewport.staged
    camera, wanted = None if viewport.keeps_framing else viewport.camera, staged.camera
    if camera is None:
        wanted = look.Camera(azimuth=viewport.camera.azimuth, elevation=(viewport.goal or viewport.camera).elevation)
    written = viewport.written(camera or viewport.goal or viewport.camera)

    def draw(world: World) -> Work:
        subject = world._subject(look=options.get("look", staged.look), camera=options.get("view", written))
        subject = subject._replace(grammar=replace(subject.grammar, look=staged.look, camera=wanted))
        return drawing_work(subject, path, PictureOptions(**options), device=studio.device, camera=camera)

    return draw


def _start(studio: Studio, options: dict[str, Any], path: Path) -> None:
    options = formats.shared_out(options, [path])[0]
    writing.check(path, options)
    draw = _drawer(studio, path, options) if formats.is_drawn(path) else None
    studio.export = export = Export(studio.session, path, options, draw)
    studio.tasks.append((export.outcome, "", lambda: studio.tell(export.outcome.result())))


class ExportForm:
    """The options of one kind of file. Only those that it shows are used."""

    def __init__(self, kind: str, endings: tuple[str, ...], **first: str) -> None:
        self._kind, self._endings = kind, endings
        self._entered: dict[str, Any] = dict(first)
        self._options: dict[str, Any] = {}

    def __call__(self, studio: Studio) -> None:
        with modal(studio, f"Export a {self._kind}", 440):
            self._options = {}
            ending = self._word("format", "The kind of file.", self._endings).replace(_NUMBERED, _DIGITS)
            del self._options["format"]
            if self._kind == "mesh":
                self._mesh(studio)
            else:
                self._picture(formats.format_of(Path(f"a{ending}")).options)
            problem = self._problem(ending)
            if problem:
                paragraph(problem, theme.DANGER)
            imgui.spacing()
            entered = is_enter_struck() and not problem
            if button("Export...", on=True, enabled=not problem) or entered:
                self._choose_file(studio, ending)
            imgui.same_line()
            if button("Cancel"):
                studio.dialog = None

    def _problem(self, ending: str) -> str:
        path = Path(f"{self._kind}{ending}")
        try:
            if self._kind == "mesh":
                check_format(path, MeshOptions(**self._options))
            else:
                check_options(path, PictureOptions(**self._options))
        except InputError as error:
            return str(error)
        return ""

    def _choose_file(self, studio: Studio, ending: str) -> None:
        options, suffix = self._options, Path(f"a{ending}").suffix
        numbered = ending.startswith(_DIGITS)

        def start(path: Path) -> None:
            if numbered and not formats.is_numbered(path):
                path = path.with_stem(path.stem + _DIGITS)
            write, first = partial(_start, studio, options, path), first_file(path)
            if first != path and first.exists():  # the chooser has asked only about the name as it was typed
                ask_to_replace(studio, first, write, lambda: self._choose_file(studio, ending))
            else:
                write()

        others = () if numbered else formats.suffixes_of(self._kind)
        choose(studio, f"Save a {self._kind}", (suffix, *others), start)

    def _picture(self, suiting: tuple[str, ...]) -> None:
        if "film" in suiting:
            self._word("film", "The growth up to this step, or one turn round what is there.", FILMS)
        self._typed("size", "the format's own", "Width and height in pixels, as in 1920x1080.", str)
        self._word("look", "The light, ground and sky.", (_AS_SHOWN, *look.LOOK.choices))
        self._word("view", "A named view fills the frame with what was built.", (_AS_SHOWN, *look.VIEWS))
        if "transparent" in suiting:
            self._switch("transparent", "Leaves out the sky and the ground.")
        if "film" in suiting:
            self._typed("frames", "automatic", "How many frames.")
            self._typed("fps", "30, or 25 for a GIF", "Frames a second.")

    def _mesh(self, studio: Studio) -> None:
        self._switch("agents", "Includes the agents.")
        row("templates", "Takes only the marked ones. With none marked, it takes all.")
        chosen = self._entered.setdefault("templates", set())
        imgui.begin_group()
        for index, name in enumerate(studio.grammar.templates):
            if index:
                flow(name)
            if button(f"{literal(name)}##only {index}", on=name in chosen):
                chosen ^= {name}
        imgui.end_group()
        self._options["templates"] = sorted(chosen)
        self._options["detail"] = int(self._word("detail", "Of spheres and all that is round.", map(str, SIDES)))
        if self._word("paths", "The ways that the agents went.", ("none", "curves", "tubes")) == "none":
            del self._options["paths"]
        if self._switch("solid", "Fuses everything into one watertight body, for printing."):
            for name, (hint, help) in _SOLID_LENGTHS.items():
                self._typed(name, hint, help)
            self._switch("drop_loose", "Keeps only the largest piece, and whatever else stands on the base.")

    def _word(self, name: str, help: str, choices: Iterable[str]) -> str:
        words = list(choices)
        row(name, help)
        word: str = self._entered.get(name, words[0])
        self._entered[name] = word = choice(f"##{name}", word, ((each, "") for each in words)) or word
        if word != _AS_SHOWN:
            self._options[name] = word
        return word

    def _switch(self, name: str, help: str) -> bool:
        row(name.replace("_", " "), help)
        self._options[name] = self._entered[name] = on = imgui.checkbox(f"##{name}", self._entered.get(name, False))[1]
        return on

    def _typed(self, name: str, hint: str, help: str, read: Callable[[str], object] = formats.number_in) -> None:
        row(name, help)
        self._entered[name] = text = imgui.input_text_with_hint(f"##{name}", hint, self._entered.get(name, ""))[1]
        if text.strip():
            self._options[name] = read(text)


_FORMS: dict[str, Callable[[], ExportForm]] = {
    "picture": partial(ExportForm, "picture", (".png", ".jpg"), size="1920x1080"),
    "film": partial(ExportForm, "film", (*formats.suffixes_of("film"), f"{_NUMBERED}.png", f"{_NUMBERED}.jpg")),
    "mesh": partial(ExportForm, "mesh", formats.suffixes_of("mesh"), detail=str(USUAL_DETAIL)),
}


def export(studio: Studio, kind: str) -> None:
    """A form keeps what was entered, for as long as the window is open."""
    if studio.export:
        studio.tell(f"{studio.export.path.name} is still being written. Wait for it, or cancel it.", is_bad=True)
    elif kind in _FORMS:
        studio.dialog = studio.forms.setdefault(kind, _FORMS[kind]())
    else:
        choose(studio, f"Save a {kind}", formats.suffixes_of(kind), partial(_start, studio, {}))
