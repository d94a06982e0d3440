"""The user's meshes that a grammar names. They travel in its source, so it needs no other file later."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from sgsandbox.errors import InputError
from sgsandbox.geometry.importing import read_mesh, scatter
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.scattering import point_count
from sgsandbox.grammar import limits
from sgsandbox.grammar.problems import Place, Report, quote
from sgsandbox.grammar.schema.common import Point
from sgsandbox.grammar.schema.document import Document, Start, Surface
from sgsandbox.grammar.source import Source, named_file
from sgsandbox.grammar.surfaces import SurfacePoints

_TOO_LARGE = (
    f"A grammar's meshes may have {limits.MESH_BYTES // 10**6} MB in all. "
    "Simplify this one, or export it as a GLB without textures."
)


def packed(path: Path) -> str:
    """A file as `Source.meshes` holds it."""
    try:
        with path.open("rb") as stream:
            return b64encode(stream.read(limits.MESH_BYTES + 1)).decode()
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from error


# Every edit of a grammar reads it anew, so the slow parts are remembered.
@lru_cache(maxsize=limits.MESHES)
def _unpacked(content: str, suffix: str) -> Mesh:
    try:
        raw = b64decode(content, validate=True)
    except ValueError as error:
        raise InputError("The copy of it in this file is damaged. Use another copy of the file.") from error
    return read_mesh(raw, suffix)


@lru_cache(maxsize=limits.MESHES)
def _scattered(content: str, surface: Surface) -> tuple[Point, ...]:
    points, _ = scatter(_unpacked(content, Path(surface.file).suffix), surface.spacing, size=surface.size)
    return tuple(map(tuple, points.tolist()))


def with_meshes(
    source: Source,
    document: Document,
    place_of: Callable[[tuple[str, ...]], Place],
    folder: Path | None,
    report: Report,
) -> tuple[Source, Document, dict[str, Mesh]]:
    """The source with just the files that are named, the document with its surfaces' points, and the shapes."""
    contents: dict[str, str] = {}
    meshes: dict[str, Mesh] = {}
    for path, name in document.mesh_files.items():
        if name in contents:
            continue
        place = place_of(path)
        if len(contents) == limits.MESHES:
            raise report.fatal(place, f"over {limits.MESHES} mesh files are named. Use fewer.")
        file = None if name in source.meshes else named_file("mesh", name, place, folder, report)
        try:
            contents[name] = packed(file) if file else source.meshes[name]
            if sum(len(each) * 3 // 4 - each[-2:].count("=") for each in contents.values()) > limits.MESH_BYTES:
                raise InputError(_TOO_LARGE)
            meshes[name] = _unpacked(contents[name], Path(name).suffix)
        except InputError as error:
            raise report.fatal(place, f"cannot use {quote(name)}. {error}") from error

    def spread(index: int, entry: Start) -> Start:
        if not (surface := entry.surface):
            return entry
        try:
            count = point_count(meshes[surface.file], surface.spacing, size=surface.size)
            points = SurfacePoints(count, partial(_scattered, contents[surface.file], surface))
            return replace(entry, points=points)  # type: ignore[arg-type]
        except InputError as error:
            raise report.fatal(place_of(("start", str(index), "surface")), str(error)) from error

    start = tuple(spread(index, entry) for index, entry in enumerate(document.start))
    shapes = {
        each.drawn_shape: meshes[each.drawn_shape] for each in document.templates.values() if each.shape in meshes
    }
    return replace(source, meshes=contents), replace(document, start=start), shapes
