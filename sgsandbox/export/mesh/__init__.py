"""Meshes, in five formats."""

from importlib import import_module
from pathlib import Path

from sgsandbox.errors import InputError
from sgsandbox.export.mesh.glb import recipe_of
from sgsandbox.export.mesh.options import MeshOptions
from sgsandbox.export.mesh.parts import model_of
from sgsandbox.export.mesh.selection import check_templates
from sgsandbox.export.subject import Subject
from sgsandbox.files import check_writable
from sgsandbox.grammar.loading import Grammar

__all__ = ["SUFFIXES", "MeshOptions", "check", "recipe_of", "write"]

# Modules with a `demand(model)` and a `write(model, path)`.
_WRITERS = {".glb": "glb", ".obj": "obj", ".ply": "ply", ".stl": "stl", ".3mf": "three_mf"}
_WITH_CURVES = (".glb", ".obj", ".ply")
SUFFIXES = tuple(_WRITERS)


def check(grammar: Grammar, path: Path, options: MeshOptions) -> None:
    """Raises before a long run whatever `write` can be known to raise after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path} as a mesh. End its name with one of {', '.join(SUFFIXES)}.")
    if options.paths == "curves" and path.suffix.lower() not in _WITH_CURVES:
        raise InputError(
            f"A {path.suffix} file cannot hold curves. Make the paths tubes, or use one of {', '.join(_WITH_CURVES)}."
        )
    check_templates(grammar, options)
    check_writable(path)


def write(subject: Subject, path: Path, options: MeshOptions) -> list[str]:
    """Writes the format that the suffix names, and returns sentences that the user should read."""
    check(subject.grammar, path, options)
    writer = import_module(f"{__name__}.{_WRITERS[path.suffix.lower()]}")
    model, notes = model_of(subject, options)
    needed, most, unit = writer.demand(model)
    if needed > most:
        raise InputError(
            f"This mesh would take {needed:,} {unit}, and a {path.suffix} file ends at {most:,}. "
            "Lower the detail, choose fewer templates, grow fewer steps, or make it solid."
        )
    writer.write(model, path)
    return notes
