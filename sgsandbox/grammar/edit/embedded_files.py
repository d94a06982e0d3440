"""The meshes and the map that a grammar carries: adding to them, and putting them beside it when it is saved."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path, PureWindowsPath

from sgsandbox.errors import InputError
from sgsandbox.files import replacing
from sgsandbox.geometry.readers.gltf import GLTF_SUFFIXES
from sgsandbox.grammar.edit import copying, writing
from sgsandbox.grammar.edit.rewriting import rewritten
from sgsandbox.grammar.formula import FormReference
from sgsandbox.grammar.loading import Grammar, from_source
from sgsandbox.grammar.parse.mesh_files import packed
from sgsandbox.grammar.parse.source import Source
from sgsandbox.grammar.schema.kinds import KeyPath

_IMPORTED_SIZE = "4"


def _names_like(name: str) -> Iterator[str]:
    """Without folders, since the name may come from a stranger's recipe."""
    plain = Path(PureWindowsPath(name).name.lstrip(".") or "file")
    yield plain.name
    yield from (f"{plain.stem}-{number}{plain.suffix}" for number in count(2))


def _holds(path: Path, content: bytes) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() in GLTF_SUFFIXES:  # the copy that is carried has taken in its files of data
        try:
            return b64decode(packed(path)) == content
        except InputError:
            return False
    return path.stat().st_size == len(content) and path.read_bytes() == content


def _put(folder: Path, name: str, suffix: str, content: bytes) -> str:
    """Returns the name that it has there. It never leaves the folder, and never replaces another file."""
    if _holds(folder / name, content):
        return name
    paths = ((folder / each).with_suffix(suffix) for each in _names_like(name))
    free = next(path for path in paths if _holds(path, content) or not path.exists())
    if not free.exists():
        with replacing(free) as stream:
            stream.write(content)
    return free.name


def _renamed(grammar: Grammar, source: Source, names: dict[KeyPath, str]) -> Grammar:
    return rewritten(replace(grammar, source=source), names) if names else grammar


def with_files_in(folder: Path, grammar: Grammar) -> Grammar:
    """The grammar that names its files as they are in this folder, after any that were missing are written."""
    source, names = grammar.source, dict[KeyPath, str]()
    meshes, includes = dict(source.meshes), dict(source.includes)
    for path, name in grammar.mesh_files.items():
        if (there := _put(folder, name, name[name.rindex(".") :], b64decode(source.meshes[name]))) != name:
            names[path], meshes[there] = there, source.meshes[name]
    if grammar.terrain and grammar.terrain.file:
        name = grammar.terrain.file.replace("\\", "/")
        if (there := _put(folder, name, ".map", source.includes[name].encode())) != name:
            names["terrain", "file"], includes[there] = there, includes.pop(name)
    return _renamed(grammar, replace(source, meshes=meshes, includes=includes), names)


def snippet_of(grammar: Grammar, template: str) -> Grammar:
    return from_source(Source(template, copying.snippet_text(grammar, template), meshes=grammar.source.meshes))


def snippet_of_mesh(path: Path) -> Grammar:
    text = writing.block({"templates": {path.stem: {"shape": path.name, "size": _IMPORTED_SIZE}}}, 0)
    return from_source(Source(path.name, text, meshes={path.name: packed(path)}))


def with_mesh_form(grammar: Grammar, name: str, path: Path, size: float) -> Grammar:
    """With a new form of this mesh, which stands on the ground."""
    meshes, content = dict(grammar.source.meshes), packed(path)
    file = next(each for each in _names_like(path.name) if meshes.setdefault(each, content) == content)
    form = {"mesh": file, "size": f"{size:g}"}
    grammar = rewritten(replace(grammar, source=replace(grammar.source, meshes=meshes)), {("forms", name): form})
    lift = 0.0 - grammar.figures[FormReference(name)].points[:, 2].min()
    return rewritten(grammar, {("forms", name, "position"): ["0", "0", f"{lift:.3g}"]})


def with_snippet(grammar: Grammar, snippet: Grammar) -> tuple[str, Grammar]:
    """The name that the snippet's first template gets, and the grammar that has the snippet and its meshes."""
    meshes, names = dict(grammar.source.meshes), dict[KeyPath, str]()
    for path, name in snippet.mesh_files.items():
        content = snippet.source.meshes[name]
        names[path] = next(each for each in _names_like(name) if meshes.setdefault(each, content) == content)
    first, changes = copying.changes_to_import(
        grammar, _renamed(snippet, replace(snippet.source, meshes=meshes), names)
    )
    return first, rewritten(replace(grammar, source=replace(grammar.source, meshes=meshes)), changes)
