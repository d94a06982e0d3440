"""Every export option. Its flag, keyword, field in the window and row in the docs follow from its declaration."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any

from sgsandbox.errors import InputError, suggest
from sgsandbox.export.paper import PAPERS, UNITS, Paper, paper_in
from sgsandbox.geometry import SIDES, USUAL_DETAIL
from sgsandbox.grammar.schema.lighting import PRESETS
from sgsandbox.grammar.schema.look import VIEWS
from sgsandbox.options import OptionSet, ValueType, number_in, option, options_of

_LONGEST_SIDE = 12_000
_MILLIMETRES = (0.001, 100_000)
_WITH_UNIT = re.compile(rf"(\d+(?:\.\d*)?|\.\d+)\s*({'|'.join(UNITS)})")


def _short_repr(value: object) -> str:
    return f"{value!r:.60}"


def _is_within(value: Any, kind: type, minimum: float, maximum: float) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and bool(minimum <= value <= maximum)  # type: ignore[operator]


def _number(kind: type[float], minimum: float, maximum: float) -> ValueType:
    allowed = f"a {'whole ' * (kind is int)}number from {minimum:,} to {maximum:,}"

    def check(name: str, value: object) -> object:
        if not _is_within(value, Integral if kind is int else Real, minimum, maximum):
            raise InputError(f"{name} cannot be {_short_repr(value)}. Give {allowed}.")
        return value

    return ValueType(kind, "N", allowed, check=check)


def _named_choice(metavar: str, choices: Collection[str]) -> ValueType:
    def check(name: str, value: object) -> object:
        if not isinstance(value, str) or value not in choices:
            raise InputError(f"There is no {name} {_short_repr(value)}. {suggest(str(value), choices)}")
        return value

    return ValueType(str, metavar, choices=tuple(choices), check=check)


def _one_of(metavar: str, choices: tuple[Any, ...], allowed: str) -> ValueType:
    def check(name: str, value: object) -> object:
        if isinstance(value, bool | float) or value not in choices:
            raise InputError(f"{name} cannot be {value!r}. Use {allowed}.")
        return value

    return ValueType(type(choices[0]), metavar, choices=choices, check=check)


def _switch(remedy: str = "Use True or False.") -> ValueType:
    def check(name: str, value: object) -> object:
        if not isinstance(value, bool):
            raise InputError(f"{name} cannot be {_short_repr(value)}. {remedy}")
        return value

    return ValueType(bool, check=check)


def _check_size(name: str, size: object) -> tuple[int, int]:
    if isinstance(size, str):
        sides = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", size)
        if not sides:
            raise InputError(
                f"{name} cannot be {_short_repr(size)}. Write the width and height in pixels, as in 1920x1080."
            )
        size = int(sides[1]), int(sides[2])
    is_pair = isinstance(size, tuple | list) and len(size) == 2
    pair: Any = size
    if not is_pair or not all(_is_within(side, Integral, 1, _LONGEST_SIDE) for side in pair):
        raise InputError(
            f"{name} cannot be {_short_repr(size)}. "
            f"Give a width and a height in pixels, each from 1 to {_LONGEST_SIDE:,}."
        )
    return int(pair[0]), int(pair[1])


def _check_length(name: str, length: Any, limits: tuple[float, float] = _MILLIMETRES) -> float:
    minimum, maximum = limits
    typed = _WITH_UNIT.fullmatch(length.strip().lower()) if isinstance(length, str) else None
    value = float(typed[1]) * UNITS[typed[2]] if typed else length
    if not _is_within(value, Real, minimum, maximum):
        raise InputError(
            f"{name} cannot be {length!r}. Give millimetres as a number from {minimum} to {maximum:,}, "
            f"or a length such as 2.5cm, with one of the units {', '.join(UNITS)}."
        )
    return float(value)


def _check_paper(name: str, value: object) -> Paper:
    if not (paper := paper_in(value)):
        raise InputError(
            f"{name} cannot be {_short_repr(value)}. Use one of {', '.join(PAPERS)}, which may end in -portrait or "
            "-landscape, or a width and a height from 10 to 5,000 mm, as in 300x200 or 9x12in."
        )
    return paper


def _check_names(name: str, value: object) -> tuple[str, ...]:
    names = (value,) if isinstance(value, str) else value
    if not isinstance(names, Collection) or not all(isinstance(each, str) for each in names):
        raise InputError(f"{name} cannot be {value!r}. Give a list of templates' names.")
    return tuple(names)


_SIZE = ValueType(str, "WxH", "`1920x1080`, or a pair", check=_check_size)
_LENGTH = ValueType(
    str, "LENGTH", f"millimetres, or with a unit: {', '.join(UNITS)}", check=_check_length, from_text=number_in
)
_LENGTH_FROM_ZERO = _LENGTH._replace(check=partial(_check_length, limits=(0, _MILLIMETRES[1])))
_PEN_WIDTH = _LENGTH._replace(check=partial(_check_length, limits=(0.05, 10)))
_PAPER = ValueType(
    str, "SIZE", f"{', '.join(f'`{name}`' for name in PAPERS)}, `300x200`, or a pair", check=_check_paper
)
TEMPLATE_NAMES = ValueType(
    list[str], "NAME,...", check=_check_names, from_text=lambda text: [name.strip() for name in text.split(",")]
)
_LINES = _one_of("KIND", ("curves", "tubes"), "curves or tubes")
_DETAILS = f"from {min(SIDES)} to {max(SIDES)}"

_PICTURES = {"group": "Pictures and films", "formats": ("picture", "film")}
_FILMS = {"group": "Films", "formats": ("film",)}
_MESHES = {"group": "Meshes", "formats": ("mesh",)}
_DRAWINGS = {"group": "Drawings, for plotters", "formats": ("drawing",)}
_SOLIDS = {"group": "Solids, for printing", "formats": ("mesh", "picture")}
_AS_SHOWN = {"default_text": "the grammar's", "placeholder": "as in the window"}


@dataclass(frozen=True, kw_only=True)
class ExportOptions(OptionSet):
    """None leaves the choice to the grammar or the format. Lengths are in millimetres."""

    size: tuple[int, int] | None = option(
        _SIZE, None, f"In pixels, up to {_LONGEST_SIDE:,} a side.", default_text="the format's own", **_PICTURES
    )
    look: str | None = option(
        _named_choice("NAME", PRESETS),
        None,
        f"One of {', '.join(PRESETS)}.",
        details="It replaces the grammar's look, with all its settings. A page and a scene take it too.",
        **_PICTURES | _AS_SHOWN | {"formats": ("picture", "film", "page", "scene")},
    )
    view: str | None = option(
        _named_choice("NAME", VIEWS),
        None,
        f"One of {', '.join(VIEWS)}.",
        details="A named view fills the frame with what was built. A page, a scene and a drawing take it too.",
        **_PICTURES | _AS_SHOWN | {"formats": ("picture", "film", "page", "scene", "drawing")},
    )
    quality: str = option(
        _named_choice("NAME", ("standard", "fine")),
        "standard",
        "standard (the default) or fine.",
        details="A fine picture follows the light as it bounces, and takes far longer.",
        **_PICTURES,
    )
    transparent: bool = option(
        _switch("Give True or False."),
        False,
        "Leave the sky and ground out of a PNG.",
        details="Shadows, scents and halos stay.",
        **_PICTURES | {"formats": (".png",)},
    )

    film: str = option(
        _named_choice("KIND", ("growth", "turntable", "still")),
        "growth",
        "growth (the default), turntable or still.",
        details="The growth up to this step, one turn round what is there, or what is there as the camera moves.",
        leads_form=True,
        **_FILMS,
    )
    frames: int | None = option(
        _number(int, 1, 100_000),
        None,
        "How many frames.",
        details="Holds and the way back come on top. With more frames than steps, things glide between steps. "
        "A page or a scene records at most this many steps, and with 1 only the last.",
        default_text="one a step for at most 10 seconds; 6 seconds for a turn, and at least that if the camera moves",
        placeholder="automatic",
        **_FILMS | {"formats": ("film", "page", "scene")},
    )
    fps: float | None = option(
        _number(float, 1, 240),
        None,
        "Frames a second. Default: 30, or 25 for a GIF.",
        details="A scene takes it too.",
        default_text="30, or 25 for a GIF",
        placeholder="automatic",
        **_FILMS | {"formats": ("film", "scene")},
    )
    hold: float | None = option(
        _number(float, 0, 60), None, "Seconds to rest on the first and the last frame.", default_text="none", **_FILMS
    )
    ease: bool = option(_switch(), False, "Start and stop gently.", **_FILMS)
    loop: bool = option(_switch(), False, "Run there and back, so that it repeats without a jump.", **_FILMS)

    agents: bool = option(_switch(), False, "Include the agents.", **_MESHES)
    templates: Collection[str] = option(
        TEMPLATE_NAMES,
        (),
        "Take only these templates and kinds of link.",
        details="Templates may be blocks or agents, and only their paths are added. With none chosen, it takes all. "
        "A scene and a drawing take this too.",
        default_text="all",
        **_MESHES | {"formats": ("mesh", "scene", "drawing")},
    )
    detail: int = option(
        _one_of("N", tuple(SIDES), f"a whole number {_DETAILS}"),
        USUAL_DETAIL,
        f"Of what is round, {_DETAILS}. Default: {USUAL_DETAIL}.",
        details="A sphere has 20, 80, 320, 1,280 or 5,120 triangles; "
        "a cylinder, cone or tube has 6, 8, 16, 32 or 64 sides. A scene takes it too.",
        **_MESHES | {"formats": ("mesh", "scene")},
    )
    paths: str | None = option(
        _LINES,
        None,
        "Add the agents' paths, as curves or tubes.",
        details='Tubes are smoothed. The object is named "TEMPLATE paths". A drawing takes this too.',
        default_text="none",
        **_MESHES | {"formats": ("mesh", "drawing")},
    )
    strands: str | None = option(
        _LINES,
        None,
        "Write links as tubes or curves. Default: tubes in a mesh, curves in a scene.",
        details="Curves keep their forks, and in a GLB, a PLY or a scene their radii. "
        "Blender colours a scene's tubes, but not its curves.",
        default_text="tubes in a mesh, curves in a scene",
        placeholder="automatic",
        **_MESHES | {"formats": ("mesh", "scene")},
    )
    instanced: bool = option(
        _switch(),
        False,
        "Store each shape of a GLB once, which is far lighter.",
        details="Not every reader knows instances. A USDZ with it is the whole scene, and no longer for phones.",
        **_MESHES | {"formats": (".glb", ".usdz")},
    )
    births: bool = option(
        _switch(),
        False,
        "Give each vertex of a GLB its birth step.",
        details="It is the attribute _BIRTH_STEP, of each instance if those are used.",
        **_MESHES | {"formats": (".glb",)},
    )

    solid: bool = option(
        _switch(),
        False,
        "Fuse a mesh into one watertight body.",
        details="A picture then shows that body, and takes the options of meshes too.",
        **_SOLIDS,
    )
    height: float | None = option(
        _LENGTH,
        None,
        "Scale it to this height, in millimetres or as in 8cm or 3in.",
        details="That includes the base. A GLB is scaled to glTF's metres.",
        default_text="a unit is 1 mm",
        needs="solid",
        **_SOLIDS,
    )
    base: float | None = option(
        _LENGTH,
        None,
        "Stand it on a plate of this thickness.",
        details="In millimetres. The artefact is sunk halfway into it.",
        default_text="none",
        needs="solid",
        **_SOLIDS,
    )
    thickness: float | None = option(
        _LENGTH,
        None,
        "Widen the blocks and strands that are thinner than this.",
        details="In millimetres.",
        default_text="any",
        needs="solid",
        **_SOLIDS,
    )
    smooth: float | None = option(
        _LENGTH,
        None,
        "Blend it into one skin, with fillets of this radius.",
        details="In millimetres. Gaps narrower than about that close, and it gets a flat foot.",
        default_text="none",
        needs="solid",
        **_SOLIDS,
    )
    triangles: int | None = option(
        _number(int, 100, 100_000_000),
        None,
        "Simplify it to at most this many triangles.",
        details="It stays watertight.",
        default_text="any number",
        needs="solid",
        **_SOLIDS,
    )
    drop_loose: bool = option(
        _switch(),
        False,
        "Leave out loose pieces.",
        details="It keeps the largest piece, and whatever else stands on the base.",
        needs="solid",
        **_SOLIDS,
    )

    paper: Paper | None = option(
        _PAPER,
        None,
        "A size such as a3 or letter, or millimetres as in 300x200. Default: a4.",
        details="A named size is turned to suit the drawing, unless it ends in -portrait or -landscape.",
        default_text="a4",
        leads_form=True,
        **_DRAWINGS,
    )
    margin: float = option(
        _LENGTH_FROM_ZERO,
        15.0,
        "Keep this much clear on every side. Default: 15 mm.",
        default_text="15 mm",
        leads_form=True,
        **_DRAWINGS,
    )
    pen_width: float = option(
        _PEN_WIDTH,
        0.3,
        "The width of a line. Default: 0.3 mm.",
        details="Lines that this pen could not keep apart are drawn once.",
        default_text="0.3 mm",
        leads_form=True,
        **_DRAWINGS,
    )
    layers: str = option(
        _one_of("KIND", ("template", "color"), "template or color"),
        "template",
        "A layer for each template (the default) or color.",
        details="A kind of link counts as a template.",
        leads_form=True,
        **_DRAWINGS,
    )
    pens: int | None = option(
        _number(int, 1, 64),
        None,
        "Use at most this many layers.",
        details="The most alike colours share one.",
        default_text="any number by template, 6 by color",
        leads_form=True,
        **_DRAWINGS,
    )
    outline: float | None = option(
        _LENGTH_FROM_ZERO,
        None,
        "Outline the strands that are wider than this on the paper.",
        details="The others are single lines.",
        default_text="none",
        leads_form=True,
        **_DRAWINGS,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if 2 * self.margin >= (side := min(self.sheet.width, self.sheet.height)):
            raise InputError(
                f"A margin of {self.margin:g} mm leaves no room on paper that is {side:g} mm across. Lessen it."
            )
        for name, length in (("base", self.base), ("thickness", self.thickness)):
            if length and length >= (self.height or math.inf):
                raise InputError(
                    f"A {name} of {length:g} mm does not fit in a height of {self.height:g} mm. Lessen it."
                )
        for name, declared in EXPORT_OPTIONS.items():
            if (needed := declared.needs) and getattr(self, name) != declared.default and not getattr(self, needed):
                raise InputError(f"{name} applies only to a {needed}. Ask for {needed} too, or leave {name} out.")
        for name in ("instanced", "births"):
            if self.solid and getattr(self, name):
                raise InputError(f"A solid is one fused body, so {name} does not apply to it. Leave one of them out.")
        if self.solid and self.as_curves:
            raise InputError(
                f"Curves have no thickness, so they cannot be part of a solid. Make the {self.as_curves} tubes."
            )

    @property
    def sheet(self) -> Paper:
        return self.paper or PAPERS["a4"]

    @property
    def as_curves(self) -> str:
        """The options that ask for curves, in words."""
        return " and ".join(name for name in ("paths", "strands") if getattr(self, name) == "curves")


EXPORT_OPTIONS = options_of(ExportOptions)
