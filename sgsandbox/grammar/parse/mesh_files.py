"""The user's meshes that a grammar names. They travel in its source, so it needs no other file later."""

import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from sgsandbox.errors import InputError
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.readers.gltf import GLTF_SUFFIXES, self_contained
from sgsandbox.geometry.readers.importing import read_mesh, scatter
from sgsandbox.geometry.scattering import point_count
from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.source import Source, named_file
from sgsandbox.grammar.problems import Location, ProblemCode, Report, quote
from sgsandbox.grammar.schema.common import Coordinates
from sgsandbox.grammar.schema.document import DocumentSettings, Start, Surface

_TOO_LARGE = (
    f"A grammar's meshes may have {limits.MESH_BYTES // 10**6} MB in all, in which a .bin file counts a third more. "
    "Simplify this one, or export it as a GLB without textures."
)


@dataclass(frozen=True)
class SurfacePoints(Sequence[Coordinates]):
    """The points of a start entry's surface. Their number is known at once, and they are spread only when needed."""

    length: int
    spread: Callable[[], Sequence[Coordinates]] = field(compare=False, repr=False)

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Coordinates]:
        return iter(self.spread())

    def __getitem__(self, index: Any) -> Any:
        return self.spread()[index]


def packed(path: Path) -> str:
    """A file as `Source.meshes` holds it. A glTF takes in its files of data, so that each mesh is one file."""
    room = limits.MESH_BYTES

    def read(file: Path, title: str) -> bytes:
        nonlocal room
        try:
            with file.open("rb") as stream:
                content = stream.read(room + 1)
        except OSError as error:
            raise InputError(f"{title} cannot be read: {error.strerror}.") from error
        room -= len(content)
        if room < 0:
            raise InputError(_TOO_LARGE)
        return content

    def read_beside(name: str) -> bytes:
        if not os.path.isfile(path.parent / name):  # noqa: PTH113 (unlike Path.is_file, it never raises)
            raise InputError(f"It keeps its data in {quote(name)}, which is missing. Put that file beside it.")
        return read(path.parent / name, f"Its data in {quote(name)}")

    content = read(path, "It")
    return b64encode(self_contained(content, read_beside) if path.suffix.lower() in GLTF_SUFFIXES else content).decode()


# Every edit of a grammar reads it anew, so the slow parts are remembered.
@lru_cache(maxsize=limits.MESHES)
def unpacked(content: str, suffix: str, engine: int, *, fitted: bool) -> tuple[Mesh, list[str]]:
    """And the warnings about it."""
    try:
        raw = b64decode(content, validate=True)
    except ValueError as error:
        raise InputError("The copy of it in this file is damaged. Use another copy of the file.") from error
    warnings: list[str] = []
    return read_mesh(raw, suffix, engine=engine, fitted=fitted, warn=warnings.append), warnings


@lru_cache(maxsize=limits.MESHES)
def _scattered(content: str, surface: Surface, engine: int) -> tuple[Coordinates, ...]:
    mesh, _ = unpacked(content, Path(surface.file).suffix, engine, fitted=True)
    points, _ = scatter(mesh, surface.spacing, size=surface.size)
    return tuple(map(tuple, points.tolist()))


def with_meshes(
    source: Source,
    document: DocumentSettings,
    location_of: Callable[[tuple[str, ...]], Location],
    folder: Path | None,
    report: Report,
) -> tuple[Source, DocumentSettings, dict[str, Mesh]]:
    """The source with just the files that are named, the document with its surfaces' points, and the shapes."""
    contents: dict[str, str] = {}
    meshes: dict[str, Mesh] = {}
    for path, name in document.mesh_files.items():
        fitted, location = path[0] != "forms" or document.forms[path[1]].size is not None, location_of(path)
        if name in meshes and fitted:
            continue
        if len(contents) == limits.MESHES and name not in contents:
            raise report.fatal(
                location, f"over {limits.MESHES} mesh files are named. Use fewer.", ProblemCode.TOO_LARGE
            )
        file = None if name in (*source.meshes, *contents) else named_file("mesh", name, location, folder, report)
        try:
            contents[name] = packed(file) if file else (contents if name in contents else source.meshes)[name]
            if sum(len(each) * 3 // 4 - each[-2:].count("=") for each in contents.values()) > limits.MESH_BYTES:
                raise InputError(_TOO_LARGE)
            mesh, warnings = unpacked(contents[name], Path(name).suffix, document.engine, fitted=fitted)
        except InputError as error:
            raise report.fatal(location, f"cannot use {quote(name)}. {error}", ProblemCode.BAD_FILE) from error
        meshes |= {name: mesh} if fitted else {}
        for warning in warnings:
            report.warn(location, f"not all of {quote(name)} is used. {warning}", ProblemCode.NO_EFFECT)

    def spread(index: int, entry: Start) -> Start:
        if not (surface := entry.surface):
            return entry
        try:
            count = point_count(meshes[surface.file], surface.spacing, size=surface.size)
            points = SurfacePoints(count, partial(_scattered, contents[surface.file], surface, document.engine))
            return replace(entry, points=points)
        except InputError as error:
            raise report.fatal(
                location_of(("start", str(index), "surface")), str(error), ProblemCode.BAD_VALUE
            ) from error

    start = tuple(spread(index, entry) for index, entry in enumerate(document.start))
    shapes = {
        each.drawn_shape: meshes[each.drawn_shape] for each in document.templates.values() if each.shape in meshes
    }
    return replace(source, meshes=contents), replace(document, start=start), shapes
