"""Wavefront OBJ with y up, and beside it an MTL file and a picture of the colours.

Some readers take a material's own colour as linear and others as sRGB, but all agree on a picture.
"""

import contextlib
import math
import re
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.formats import OBJ_COLORS
from sgsandbox.export.image.png import recipe_of
from sgsandbox.export.mesh.model import SEGMENT, Y_UP, MeshModel, SizeLimit, safe_name
from sgsandbox.export.mesh.palette import Palette
from sgsandbox.export.mesh.streams import write_lines
from sgsandbox.files import file_set_in
from sgsandbox.geometry.topology import welded
from sgsandbox.grammar.schema.look import Material

# These end a name, begin a comment or join two lines.
_SYNTAX = r'[\s#\\"]'
_MATERIALS = {
    "matt": "Kd 1 1 1\nKs 0.1 0.1 0.1\nNs {shine:.0f}\nPr {roughness:g}\nPm 0\nillum 2\nmap_Kd {picture}",
    "metal": "Kd 1 1 1\nKs 0.5 0.5 0.5\nNs {shine:.0f}\nPr {roughness:g}\nPm 1\nillum 3\nmap_Kd {picture}",
    "glowing": "Kd 1 1 1\nKs 0 0 0\nKe 1 1 1\nillum 1\nmap_Kd {picture}\nmap_Ke {picture}",
}


def _material(material: Material, picture: str) -> str:
    shine = 1000 * (1 - material.roughness) ** 2  # as Blender converts it
    text = _MATERIALS[material.kind].format(picture=picture, shine=shine, roughness=material.roughness)
    return text + f"\nd {material.opacity:g}" * (material.opacity < 1)


def byte_count(model: MeshModel) -> int:
    """Roughly, since it is text, and vertices with the same normal share it."""
    digits = math.log10(1 + sum(part.welded_count for part in model.parts)) + 0.5
    lines = (
        36 * part.welded_count
        + 15 * part.vertex_count * part.has_normals
        + (11 + 2 * digits * part.corners) * part.element_count
        for part in model.parts
    )
    return round(sum(lines))


def size_limit(model: MeshModel) -> SizeLimit:
    """Readers number vertices in 31 bits."""
    return SizeLimit(sum(part.vertex_count for part in model.parts), 2**31 - 1, "vertices")


def _library_of(path: Path) -> str | None:
    """The MTL file that an OBJ names near its top."""
    with contextlib.suppress(OSError), path.open("rb") as stream:
        if found := re.search(rb"^mtllib[ \t]+(.*\S)", stream.read(4096), re.MULTILINE):
            return found[1].decode(errors="replace").casefold()
    return None


def _is_taken(library: Path, picture: Path, path: Path) -> bool:
    """Whether they belong to another OBJ, or the picture is an export of its own."""
    if not library.exists():
        return picture.exists()
    with contextlib.suppress(InputError):
        if recipe_of(picture):
            return True
    others = (each for each in path.parent.iterdir() if each.suffix.lower() == ".obj" and each.is_file())
    return any(
        _library_of(other) == library.name.casefold() and not (path.exists() and other.samefile(path))
        for other in others
    )


def _companions(path: Path) -> tuple[Path, Path]:
    stem = safe_name(path.stem.lstrip("-"), _SYNTAX)  # a dash would begin a picture's options
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    pairs = ((path.with_name(f"{each}.mtl"), path.with_name(each + OBJ_COLORS)) for each in stems)
    return next(pair for pair in pairs if not _is_taken(*pair, path))


def write(model: MeshModel, path: Path) -> None:
    names, palette = model.names(_SYNTAX), Palette(model.parts)
    library, picture = _companions(path)
    materials = (
        f"newmtl {name}\n{_material(part.material, picture.name)}\n\n"
        for name, part in zip(names, model.parts, strict=True)
    )
    with file_set_in(path.parent) as files:
        files.write(picture, palette.png())
        files.write(library, "".join(materials).encode())
        with files.writing(path) as stream:
            stream.write(f"# sgsandbox\nmtllib {library.name}\n".encode())
            _write_parts(stream, model, names, palette)


def _write_parts(stream: BinaryIO, model: MeshModel, names: list[str], palette: Palette) -> None:
    write_lines(stream, b"vt %.9g %.9g\n", palette.uv_coordinates(palette.colors) * (1, -1) + (0, 1), model.report)
    next_vertex = next_normal = 1
    for name, part in zip(names, model.parts, strict=True):
        stream.write(f"o {name}\nusemtl {name}\n".encode())
        for patch in model.patches(part, Y_UP):
            points, indices = patch.welded(next_vertex)
            write_lines(stream, b"v %.9g %.9g %.9g\n", points, model.report)
            next_vertex += len(points)
            columns = [indices, patch.per_element(palette.rows(patch.colors) + 1)[:, None]]
            if patch.normals is not None:
                normals, rows = welded(patch.normals.reshape(-1, 3).round(4) + 0.0)
                write_lines(stream, b"vn %g %g %g\n", normals, model.report)
                columns.append(next_normal + rows[patch.indices(0)])
                next_normal += len(normals)
            corner = b" " + b"/".join([b"%d"] * len(columns))
            pattern = (b"l" if part.corners == SEGMENT else b"f") + corner * part.corners + b"\n"
            table = np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(len(indices), -1)
            write_lines(stream, pattern, table, model.report)
