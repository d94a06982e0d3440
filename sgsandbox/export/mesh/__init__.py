"""Meshes, in five formats."""

from pathlib import Path

from sgsandbox.errors import InputError
from sgsandbox.export import formats
from sgsandbox.export.mesh.options import MeshOptions
from sgsandbox.export.mesh.parts import model_of
from sgsandbox.export.mesh.selection import check_templates
from sgsandbox.export.source import ExportSource
from sgsandbox.files import check_writable
from sgsandbox.grammar.loading import Grammar

__all__ = ["MeshOptions", "check", "check_format", "write"]

_WITH_CURVES = (".glb", ".obj", ".ply")


def check_format(path: Path, options: MeshOptions) -> None:
    if options.paths == "curves" and path.suffix.lower() not in _WITH_CURVES:
        raise InputError(
            f"A {path.suffix} file cannot hold curves. Make the paths tubes, or use one of {', '.join(_WITH_CURVES)}."
        )


def check(grammar: Grammar | None, path: Path, options: MeshOptions) -> None:
    """Raises before a long run whatever `write` can be known to raise after it."""
    check_format(path, options)
    if grammar:
        check_templates(grammar, options)
    check_writable(path)


def write(source: ExportSource, path: Path, options: MeshOptions) -> list[str]:
    """Writes the format that the suffix names, and returns sentences that the user should read."""
    check(source.grammar, path, options)
    writer = formats.module_of(formats.format_of(path).module)  # with a `demand(model)` and a `write(model, path)`
    model, notes = model_of(source, options)
    needed, most, unit = writer.size_limit(model)
    if needed > most:
        raise InputError(
            f"This mesh would take {needed:,} {unit}, and a {path.suffix} file ends at {most:,}. "
            "Lower the detail, choose fewer templates, grow fewer steps, or make it solid."
        )
    writer.write(model, path)
    return notes
