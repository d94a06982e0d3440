"""3MF: one named object for each part, with z up, millimetres and an sRGB colour on each triangle."""

import tempfile
import zipfile
from html import escape
from pathlib import Path
from typing import IO

import numpy as np

from sgsandbox.export.mesh.model import Z_UP, Demand, Model, Part, plain
from sgsandbox.export.mesh.palette import Palette
from sgsandbox.export.mesh.streams import write_lines
from sgsandbox.files import replacing

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE, _SCHEMAS = "http://schemas.openxmlformats.org/package/2006", "http://schemas.microsoft.com/3dmanufacturing"
_MODEL = "3D/3dmodel.model"
_MANIFESTS = {
    "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
    f'<Relationship Id="model" Target="/{_MODEL}" Type="{_SCHEMAS}/2013/01/3dmodel"/></Relationships>',
}
_HEAD = (
    f'{_XML}<model unit="millimeter" xmlns="{_SCHEMAS}/core/2015/02" xmlns:m="{_SCHEMAS}/material/2015/02">\n'
    '<metadata name="Application">sgsandbox</metadata>\n<resources>\n<m:colorgroup id="1">\n'
)
_COLOR = b'<m:color color="#%06X"/>\n'
_VERTEX = b'<vertex x="%.9g" y="%.9g" z="%.9g"/>\n'
_TRIANGLE = b'<triangle v1="%d" v2="%d" v3="%d" pid="1" p1="%d"/>\n'
_LONGEST_LINE = 76


def demand(model: Model) -> Demand:
    """Past this the archive would need ZIP64, which not every slicer reads."""
    lines = sum(part.welded_count + part.element_count + len(part.colors) for part in model.parts)
    return Demand(lines * _LONGEST_LINE, 2_000_000_000, "bytes of XML")


def write(model: Model, path: Path) -> None:
    palette, ids = Palette(model.parts), range(2, len(model.parts) + 2)
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in _MANIFESTS.items():
            archive.writestr(name, _XML + text)
        with archive.open(_MODEL, "w") as document:
            document.write(_HEAD.encode())
            write_lines(document, _COLOR, palette.colors, model.report)
            document.write(b"</m:colorgroup>\n")
            for number, part in zip(ids, model.parts, strict=True):
                name, color = escape(plain(part.name, "\n")), palette.rows(part.colors[:1])[0]
                document.write(f'<object id="{number}" name="{name}" type="model" pid="1" pindex="{color}">\n'.encode())
                _write_mesh(document, model, part, palette, path.parent)
                document.write(b"</object>\n")
            items = "".join(f'<item objectid="{number}"/>' for number in ids)
            document.write(f"</resources>\n<build>{items}</build>\n</model>\n".encode())


def _write_mesh(document: IO[bytes], model: Model, part: Part, palette: Palette, folder: Path) -> None:
    document.write(b"<mesh>\n<vertices>\n")
    # Every vertex must come before any triangle.
    with tempfile.TemporaryFile(dir=folder) as triangles:
        first = 0
        for patch in model.patches(part, Z_UP):
            points, indices = patch.welded(first)
            write_lines(document, _VERTEX, points, model.report)
            colors = patch.per_element(palette.rows(patch.colors))
            write_lines(triangles, _TRIANGLE, np.column_stack([indices, colors]), model.report)
            first += len(points)
        document.write(b"</vertices>\n<triangles>\n")
        triangles.seek(0)
        while text := triangles.read(2**22):
            model.report()
            document.write(text)
    document.write(b"</triangles>\n</mesh>\n")
