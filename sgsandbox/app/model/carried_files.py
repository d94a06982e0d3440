"""Putting the meshes and the map that a grammar carries beside it, when it is saved."""

from base64 import b64decode
from dataclasses import replace
from itertools import chain, count
from pathlib import Path, PureWindowsPath

from sgsandbox.files import replacing
from sgsandbox.grammar.kinds import Path as GrammarPath
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.rewriting import rewritten


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _put(folder: Path, name: str, content: bytes) -> str:
    """Returns the name that it has there. It never leaves the folder, and never replaces another file."""
    if _holds(folder / name, content):
        return name
    plain = Path(PureWindowsPath(name).name.lstrip(".") or "file")
    names = chain([plain.name], (f"{plain.stem}-{number}{plain.suffix}" for number in count(2)))
    free = next(folder / each for each in names if _holds(folder / each, content) or not (folder / each).exists())
    if not free.exists():
        with replacing(free) as stream:
            stream.write(content)
    return free.name


def with_files_in(folder: Path, grammar: Grammar) -> Grammar:
    """The grammar that names its files as they are in this folder, after any that were missing are written."""
    source, renamed = grammar.source, dict[GrammarPath, str]()
    meshes, includes = dict(source.meshes), dict(source.includes)
    for path, name in grammar.mesh_files.items():
        if (there := _put(folder, name, b64decode(source.meshes[name]))) != name:
            renamed[path], meshes[there] = there, source.meshes[name]
    if grammar.terrain and grammar.terrain.file:
        name = grammar.terrain.file.replace("\\", "/")
        if (there := _put(folder, name, source.includes[name].encode())) != name:
            renamed["terrain", "file"], includes[there] = there, includes.pop(name)
    carrying = replace(grammar, source=replace(source, meshes=meshes, includes=includes))
    return rewritten(carrying, renamed) if renamed else grammar
