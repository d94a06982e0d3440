"""3MF: one object that stands on the plate, with z up, millimetres and an sRGB colour on each triangle.

Its parts are named ranges of one mesh's triangles. PrusaSlicer would take components for objects of their own, and
drop each on the plate.
"""

import tempfile
import zipfile
from collections.abc import Iterator
from html import escape
from itertools import accumulate
from pathlib import Path
from typing import IO

import numpy as np

from sgsandbox.export.mesh.model import Z_UP, MeshModel, SizeLimit, safe_name
from sgsandbox.export.mesh.palette import Palette
from sgsandbox.export.mesh.streams import write_lines
from sgsandbox.files import replacing
from sgsandbox.geometry.fusion.bodies import bounds
from sgsandbox.geometry.solids import Floats

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE, _SCHEMAS = "http://schemas.openxmlformats.org/package/2006", "http://schemas.microsoft.com/3dmanufacturing"
_MODEL, _SLICER_PARTS = "3D/3dmodel.model", "Metadata/Slic3r_PE_model.config"
_MANIFESTS = {
    "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="config" ContentType="application/xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
    f'<Relationship Id="model" Target="/{_MODEL}" Type="{_SCHEMAS}/2013/01/3dmodel"/></Relationships>',
}
_HEAD = (
    f'{_XML}<model unit="millimeter" xmlns="{_SCHEMAS}/core/2015/02" xmlns:m="{_SCHEMAS}/material/2015/02">\n'
    '<metadata name="Application">sgsandbox</metadata>\n<resources>\n<m:colorgroup id="1">\n'
)
_TAIL = '</mesh>\n</object>\n</resources>\n<build><item objectid="2"/></build>\n</model>\n'
_COLOR = b'<m:color color="#%06X"/>\n'
_VERTEX = b'<vertex x="%.9g" y="%.9g" z="%.9g"/>\n'
_TRIANGLE = b'<triangle v1="%d" v2="%d" v3="%d" pid="1" p1="%d"/>\n'
_LONGEST_LINE = 76


def byte_count(model: MeshModel) -> int:
    """Roughly, since it is compressed text."""
    return sum(14 * part.welded_count + 8 * part.element_count for part in model.parts)


def size_limit(model: MeshModel) -> SizeLimit:
    """Past this the archive would need ZIP64, which not every slicer reads."""
    lines = sum(part.welded_count + part.element_count + len(part.colors) for part in model.parts)
    return SizeLimit(lines * _LONGEST_LINE, 2_000_000_000, "bytes of XML")


def write(model: MeshModel, path: Path) -> None:
    palette, name = Palette(model.parts), _attribute(path.stem)
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member, text in (_MANIFESTS | {_SLICER_PARTS: _volumes(model, name)}).items():
            archive.writestr(member, _XML + text)
        with archive.open(_MODEL, "w") as document:
            document.write(_HEAD.encode())
            write_lines(document, _COLOR, palette.colors, model.report)
            color = palette.rows(model.parts[0].colors[:1])[0]
            opening = f'<object id="2" name="{name}" type="model" pid="1" pindex="{color}">\n<mesh>\n'
            document.write(f"</m:colorgroup>\n{opening}".encode())
            _write_mesh(document, model, palette, path.parent)
            document.write(_TAIL.encode())


def _attribute(text: str) -> str:
    return escape(safe_name(text, "\n"))


def _volumes(model: MeshModel, title: str) -> str:
    """The parts as PrusaSlicer records them, so that each can have its own filament."""
    ends = accumulate(part.element_count for part in model.parts)
    volumes = "".join(
        f'<volume firstid="{end - part.element_count}" lastid="{end - 1}">'
        f'<metadata type="volume" key="name" value="{_attribute(part.name)}"/></volume>\n'
        for part, end in zip(model.parts, ends, strict=True)
    )
    return f'<config><object id="2"><metadata type="object" key="name" value="{title}"/>\n{volumes}</object></config>\n'


def _lowest_corner(model: MeshModel) -> Floats:
    def batches() -> Iterator[Floats]:
        for part in model.parts:
            for patch in part.patches(Z_UP):
                model.report()
                yield patch.vertices

    corner: Floats = bounds(batches())[0]
    return corner


def _write_mesh(document: IO[bytes], model: MeshModel, palette: Palette, folder: Path) -> None:
    origin, first = _lowest_corner(model), 0  # the plate's corner is at 0, and no coordinate may be below that
    document.write(b"<vertices>\n")
    # Every vertex must come before any triangle.
    with tempfile.TemporaryFile(dir=folder) as triangles:
        for part in model.parts:
            for patch in model.patches(part, Z_UP):
                points, indices = patch.welded(first)
                write_lines(document, _VERTEX, points - origin, model.report)
                colors = patch.per_element(palette.rows(patch.colors))
                write_lines(triangles, _TRIANGLE, np.column_stack([indices, colors]), model.report)
                first += len(points)
        document.write(b"</vertices>\n<triangles>\n")
        triangles.seek(0)
        while text := triangles.read(2**22):
            model.report()
            document.write(text)
    document.write(b"</triangles>\n")
