"""The table of output formats."""

import math
import zipfile
from collections.abc import Callable
from os.path import isfile
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sgsandbox.errors import InputError
from sgsandbox.interrupts import import_whole
from sgsandbox.options import OptionDeclaration

SAVED_WORLD = ".sgworld"
OBJ_COLORS = ".colors.png"
_FILM_SIZE = (1280, 720)
_FASTEST_GIF = 50  # a GIF counts in hundredths of a second, and browsers slow down a delay of 1
_H264_SIDE, _H264_BLOCKS = 4096, 36_864  # of 16 by 16 pixels, at the highest level that players commonly support


class Extra(NamedTuple):
    """An optional dependency."""

    name: str
    module: str
    needed_by: str  # starts the message


class Format(NamedTuple):
    """`writer` and `recipe_reader` name a `module:function` of this package, which is imported on use.

    A mesh's writer is a module, with `size_limit(model)`, `byte_count(model)` and `write(model, path)`.
    `image/picture.py` and `image/video.py` have those of pictures and films. Any other is `write(source, output)`, and
    returns its notes.
    """

    suffix: str
    kind: Literal["picture", "film", "page", "mesh", "scene", "drawing", "table", "world"]
    writer: str = ""
    recipe_reader: str = ""
    size: tuple[int, int] = (1600, 1200)  # by default
    fps: float = 30  # by default
    problem_with: Callable[[tuple[int, int], float], str] = lambda size, fps: ""  # why it cannot have these
    extra: Extra | None = None
    has_curves: bool = False
    has_radii: bool = False  # on its curves
    companion: str = ""  # the ending of another file that is written beside it
    is_sequence: bool = False  # a film as numbered pictures, which has the writer of a picture
    has_view: bool = False  # it is not rendered, but takes the window's look and view as a picture does

    @property
    def is_rendered(self) -> bool:
        return self.kind in ("picture", "film")

    def is_for_phones(self, *, instanced: bool) -> bool:
        return self.suffix == ".usdz" and not instanced

    def takes(self, option: OptionDeclaration, *, solid: bool = False, instanced: bool = True) -> bool:
        """The options of a mesh choose what goes into a solid, so a picture of one takes them too.

        A scene for phones is only meshes, so it takes no option that a mesh lacks.
        """
        if self.is_for_phones(instanced=instanced) and not {"mesh", self.suffix} & {*option.formats}:
            return False
        shows_mesh = solid and self.kind == "picture" and "mesh" in option.formats
        return shows_mesh or self.kind in option.formats or self.suffix in option.formats

    def load_writer(self) -> Any:
        return _load(self.writer)


def _gif_problem(size: tuple[int, int], fps: float) -> str:
    if fps > _FASTEST_GIF:
        return f"a GIF cannot play at an fps of {fps}. Use at most {_FASTEST_GIF}, or write an .mp4."
    return ""


def _mp4_problem(size: tuple[int, int], fps: float) -> str:
    width, height = size
    if width % 2 or height % 2:
        return f"an MP4 needs an even width and height. Use {width + width % 2}x{height + height % 2}."
    if max(size) > _H264_SIDE or math.ceil(width / 16) * math.ceil(height / 16) > _H264_BLOCKS:
        return (
            f"a size of {width}x{height} is too large for an MP4. "
            "Keep within 4096x2304, 2304x4096 or 3072x3072, or write numbered frames, such as frame-####.png."
        )
    return ""


_VIDEO = Extra("video", "av", "An MP4")
_USD = Format(
    "", "scene", "usd.writer:write", size=(1920, 1080), extra=Extra("usd", "pxr", "USD"), has_curves=True, has_view=True
)
FORMATS = {
    each.suffix: each
    for each in (
        Format(".png", "picture", "image.picture:write_png", recipe_reader="image.png:recipe_of"),
        Format(".jpg", "picture", "image.picture:write_jpeg"),
        Format(".jpeg", "picture", "image.picture:write_jpeg"),
        Format(".mp4", "film", "image.video:encode_mp4", size=_FILM_SIZE, problem_with=_mp4_problem, extra=_VIDEO),
        Format(".gif", "film", "image.video:encode_gif", size=(640, 480), fps=25, problem_with=_gif_problem),
        Format(".html", "page", "web.page:write", recipe_reader="web.recipe:recipe_of", has_view=True),
        Format(".glb", "mesh", "mesh.glb", recipe_reader="mesh.glb:recipe_of", has_curves=True, has_radii=True),
        Format(".obj", "mesh", "mesh.obj", has_curves=True, companion=OBJ_COLORS),
        Format(".ply", "mesh", "mesh.ply", has_curves=True, has_radii=True),
        Format(".stl", "mesh", "mesh.stl"),
        Format(".3mf", "mesh", "mesh.three_mf"),
        *(_USD._replace(suffix=suffix) for suffix in (".usdc", ".usda", ".usdz")),
        Format(".svg", "drawing", "drawing.svg:write", has_curves=True, has_view=True),
        Format(".csv", "table", "table:write"),
        Format(SAVED_WORLD, "world"),
    )
}
WITH_RECIPES = tuple(suffix for suffix, each in FORMATS.items() if each.recipe_reader)


def suffixes_of(kind: str, *, distinct: bool = False) -> tuple[str, ...]:
    """With `distinct`, only the first of the suffixes that share a writer."""
    found = [each for each in FORMATS.values() if each.kind == kind]
    first = {each.writer: each for each in reversed(found)}
    return tuple(each.suffix for each in found if not distinct or first[each.writer] is each)


def _load(name: str) -> Any:
    module, _, function = name.partition(":")
    loaded = import_whole(f"{__package__}.{module}")
    return getattr(loaded, function) if function else loaded


def is_exported(source: str | Path) -> bool:
    """Whether it is to be opened by its recipe, if it has one."""
    found = FORMATS.get(Path(source).suffix.lower())
    return found is not None and found.kind != "world"


def is_saved_world(source: str | Path) -> bool:
    """`World.save` takes any name but an export's, so the content counts too."""
    is_zip = not is_exported(source) and isfile(source) and zipfile.is_zipfile(source)  # noqa: PTH113
    return is_zip or str(source).lower().endswith(SAVED_WORLD)


def recipe_in(path: Path) -> str:
    reader = FORMATS[path.suffix.lower()].recipe_reader
    text: str | None = _load(reader)(path) if reader else None
    if not text:
        raise InputError(
            f"{path} has no recipe, so it cannot be grown again. Use a {' or '.join(WITH_RECIPES)} file "
            "just as sgsandbox wrote it: other programs drop the recipe when they save. "
            "A world with too many edits for a recipe must be saved as .sgworld."
        )
    return text


def is_numbered(path: Path) -> bool:
    """A # elsewhere is only part of a name, as in "Tree #2.png"."""
    return path.stem.endswith("#")


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        problem = f"{path.suffix} is not an output format" if path.suffix else "its name has no suffix"
        raise InputError(f"Cannot write {path}: {problem}. Use one of {', '.join(FORMATS)}.")
    found = FORMATS[path.suffix.lower()]
    if found.kind == "picture" and is_numbered(path):
        return found._replace(kind="film", size=_FILM_SIZE, is_sequence=True)
    return found
