"""The table of output formats, and the options that each takes."""

import re
import zipfile
from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from os.path import isfile
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from sgsandbox.errors import InputError, suggest


class Options(TypedDict, total=False):
    """None leaves an option out. `PictureOptions` and `MeshOptions` check the values."""

    size: tuple[int, int] | str | None
    look: str | None
    view: str | None
    transparent: bool | None
    film: str | None
    frames: int | None
    fps: float | None
    agents: bool | None
    templates: Collection[str] | None
    detail: int | None
    paths: str | None
    solid: bool | None
    height: float | str | None
    base: float | str | None
    thickness: float | str | None
    drop_loose: bool | None


class Format(NamedTuple):
    kind: Literal["picture", "film", "mesh", "table", "world"]
    options: tuple[str, ...] = ()
    module: str = ""  # that writes it, where its kind has several
    recipe_reader: str = ""  # the module whose `recipe_of` finds the recipe in it


_PICTURE = ("size", "look", "view")
_FILM = ("film", "frames", "fps")
_MESH = ("agents", "templates", "detail", "paths", "solid", "height", "base", "thickness", "drop_loose")
SAVED_WORLD = ".sgworld"
OBJ_COLORS = ".colors.png"
FORMATS = {
    ".png": Format("picture", (*_PICTURE, "transparent"), recipe_reader="image.png"),
    ".jpg": Format("picture", _PICTURE),
    ".jpeg": Format("picture", _PICTURE),
    ".mp4": Format("film", _PICTURE + _FILM),
    ".gif": Format("film", _PICTURE + _FILM),
    ".glb": Format("mesh", _MESH, "mesh.glb", recipe_reader="mesh.glb"),
    ".obj": Format("mesh", _MESH, "mesh.obj"),
    ".ply": Format("mesh", _MESH, "mesh.ply"),
    ".stl": Format("mesh", _MESH, "mesh.stl"),
    ".3mf": Format("mesh", _MESH, "mesh.three_mf"),
    ".csv": Format("table", module="table"),
    SAVED_WORLD: Format("world"),
}
WITH_RECIPES = tuple(suffix for suffix, each in FORMATS.items() if each.recipe_reader)


def number_in(text: str) -> float | str:
    """An option as it was typed. What is no number is left for the options' own checks, which know the units."""
    try:
        return int(text) if text.strip().isdecimal() else float(text)
    except ValueError:
        return text


def suffixes_of(kind: str) -> tuple[str, ...]:
    return tuple(suffix for suffix, each in FORMATS.items() if each.kind == kind)


def module_of(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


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
    text: str | None = module_of(reader).recipe_of(path) if reader else None
    if not text:
        raise InputError(
            f"{path} has no recipe, so it cannot be grown again. Use a {' or '.join(WITH_RECIPES)} file "
            "just as sgsandbox wrote it: other programs drop the recipe when they save."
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
        return found._replace(kind="film", options=found.options + _FILM)
    return found


def includes(path: Path, name: str) -> bool:
    """Whether an export to `path` also writes a file of this name: a numbered frame, or an OBJ's colours."""
    if format_of(path).kind == "film" and is_numbered(path):
        start = path.stem.rstrip("#")
        pattern = f"{re.escape(start)}[0-9]{{{len(path.stem) - len(start)},}}{re.escape(path.suffix)}"
        return re.fullmatch(pattern, name) is not None
    return path.suffix.lower() == ".obj" and name == f"{path.stem}{OBJ_COLORS}"


def is_drawn(path: Path) -> bool:
    return format_of(path).kind in ("picture", "film")


def shared_out(options: Mapping[str, Any], paths: Sequence[Path]) -> list[dict[str, Any]]:
    """The options that suit each path. Every option must suit at least one."""
    suiting = [format_of(path).options for path in paths]
    for name in options:
        if name not in Options.__annotations__:
            raise InputError(f"There is no option {name!r}. {suggest(name, Options.__annotations__)}")
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    for name in given:
        if not any(name in each for each in suiting):
            takers = [suffix for suffix, each in FORMATS.items() if name in each.options]
            listed = ", ".join([*takers, *["numbered frames such as frame-####.png"] * (name in _FILM)])
            source = " or ".join(map(str, paths)) or "a run that writes no file"
            raise InputError(f"The option {name} does not apply to {source}. Leave it out, or write one of: {listed}.")
    return [{name: value for name, value in given.items() if name in each} for each in suiting]
