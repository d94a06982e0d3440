"""Checking and writing any format. Writers are imported on use, so that only a picture loads Panda3D."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sgsandbox.export.formats import format_of, is_drawn, module_of
from sgsandbox.export.image.options import PictureOptions, check_request
from sgsandbox.files import check_writable, replacing
from sgsandbox.grammar.loading import Grammar

if TYPE_CHECKING:
    from sgsandbox.export.source import ExportSource


def check(path: Path, options: Mapping[str, Any], grammar: Grammar | None = None) -> None:
    """Raises now what `write` would raise after a long run. Only a grammar can tell whether templates are there."""
    if is_drawn(path):
        check_request(path, PictureOptions(**options))
    elif format_of(path).kind == "mesh":
        from sgsandbox.export import mesh

        mesh.check(grammar, path, mesh.MeshOptions(**options))
    else:
        check_writable(path)


def write(source: "ExportSource", path: Path, options: Mapping[str, Any]) -> list[str]:
    """Any format but a saved world. Returns sentences that the user should read."""
    if is_drawn(path):
        from sgsandbox.export.drawing import drawing_work
        from sgsandbox.export.progress import finish

        finish(drawing_work(source, path, PictureOptions(**options)), source.progress)
        return []
    if format_of(path).kind == "mesh":
        from sgsandbox.export import mesh

        return mesh.write(source, path, mesh.MeshOptions(**options))
    with replacing(path) as stream:
        module_of(format_of(path).module).write(source, stream)
    return []
