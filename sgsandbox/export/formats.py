"""The table of output formats."""

import zipfile
from collections.abc import Callable
from importlib import import_module
from os.path import isfile
from pathlib import Path
from typing import BinaryIO

from sgsandbox.errors import InputError
from sgsandbox.export import mesh
from sgsandbox.export.subject import Subject
from sgsandbox.files import check_writable, replacing

SAVED_WORLD = ".sgworld"
# Modules with a `write(subject, stream)`. They are imported on use, so that only a picture loads Panda3D.
_WRITERS = {".png": "picture", ".jpg": "imaging.jpeg", ".jpeg": "imaging.jpeg", ".csv": "table"}
SUFFIXES = (*_WRITERS, *mesh.SUFFIXES, SAVED_WORLD)


def is_saved_world(source: str | Path) -> bool:
    """`World.save` takes any name, so the content counts too."""
    return str(source).lower().endswith(SAVED_WORLD) or (isfile(source) and zipfile.is_zipfile(source))  # noqa: PTH113


def suffix_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        problem = f"{path.suffix} is not an output format" if path.suffix else "its name has no suffix"
        raise InputError(f"Cannot write {path}: {problem}. Use one of {', '.join(SUFFIXES)}.")
    return path.suffix.lower()


def check(path: Path) -> None:
    """Raises now what `write` would raise after a long run."""
    suffix = suffix_of(path)
    check_writable(path)
    if suffix in (".png", ".jpg", ".jpeg"):
        import_module("sgsandbox.export.picture").check(path)


def write(subject: Subject, path: Path) -> None:
    if suffix_of(path) in mesh.SUFFIXES:
        mesh.write(subject, path, mesh.MeshOptions())
        return
    writer: Callable[[Subject, BinaryIO], None] = import_module(f"{__package__}.{_WRITERS[suffix_of(path)]}").write
    with replacing(path) as stream:
        writer(subject, stream)
