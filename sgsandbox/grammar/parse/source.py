"""A grammar's text, with all that it includes, as one normalized document."""

import contextlib
import json
import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from sgsandbox.errors import suggest
from sgsandbox.geometry import MESH_SUFFIXES
from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.nodes import Node, Plain
from sgsandbox.grammar.parse.parser import Parser
from sgsandbox.grammar.parse.text_files import MOST_BYTES, TOO_LARGE, read_text
from sgsandbox.grammar.problems import Location, ProblemCode, Report, quote
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import normalize_key
from sgsandbox.resources import GALLERY, gallery

ENGINE_PATH = ".engine"
SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Source:
    """All that is needed to read a grammar again, on any computer."""

    file: str
    text: str
    includes: Mapping[str, str] = field(default_factory=dict)  # by path from the main file's folder
    overrides: tuple[tuple[str, Plain], ...] = ()
    meshes: Mapping[str, str] = field(default_factory=dict, repr=False)  # in base64, by the name that is written


def stored_by(engine: object, source: Source) -> Source:
    """The source as it must be read, given the version of the engine that wrote it down.

    The grammars of engine 1 could not name an engine.
    """
    return replace(source, overrides=((ENGINE_PATH, "1"), *source.overrides)) if engine == 1 else source


def engine_of_folder(folder: Path) -> object:
    """The version that the sweep or search in this folder runs on, or None if there is none."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads((folder / "plan.json").read_bytes())["engine"]
    return None


def locate(name: str | os.PathLike[str]) -> Path:
    """A path, else a gallery name."""
    if os.path.isfile(name):  # noqa: PTH113 (unlike Path.is_file, it never raises)
        return Path(name)
    grammars = gallery()
    if os.fspath(name).lower() in grammars:
        return grammars[os.fspath(name).lower()]
    remedy = suggest(Path(name).stem, grammars)
    remedy = "Check the path." if Path(name).suffix and Path(name).stem not in grammars else remedy
    raise Report().fatal(
        Location(os.fspath(name)), f"there is no such file or gallery grammar. {remedy}", ProblemCode.BAD_FILE
    )


def named_file(noun: str, name: str, location: Location, folder: Path | None, report: Report) -> Path:
    """From `folder`, else from the gallery's, so that a copy of a gallery grammar works. With no `folder`, nowhere.

    A name that was given on the command line counts from the current folder.
    """
    for each in () if folder is None else (folder if location.line else Path(), GALLERY):
        if os.path.isfile(each / name):  # noqa: PTH113
            return each / name
    raise report.fatal(location, f"there is no {noun} file {quote(name)}. Check the path.", ProblemCode.BAD_FILE)


def _with_meshes_from(folder: str, document: Node) -> Node:
    """An included file names its meshes from its own folder, and a source from the main file's."""

    def moved(section: Node, key: str) -> Node:
        file = section.entries.get(key)
        if file is None or not file.text.lower().endswith(MESH_SUFFIXES):
            return section
        name = posixpath.normpath(posixpath.join(folder, file.text.replace("\\", "/")))
        return section.with_value({**section.entries, key: Node(name, file.location)})

    entries = dict(document.entries)
    for table, key in (("templates", "shape"), ("forms", "mesh")):
        if folder and table in entries and (sections := entries[table].entries):
            entries[table] = entries[table].with_value({name: moved(each, key) for name, each in sections.items()})
    return document.with_value(entries)


def with_map_file(source: Source, root: Node, folder: Path | None, report: Report) -> tuple[Source, Node]:
    """The source with the file that `terrain.file` names, and the document with its text as `terrain.map`."""
    terrain = root.entries.get("terrain", root.with_value({}))
    entry = terrain.entries.get("file")
    if entry is None or not entry.text:
        return source, root
    if "map" in terrain.entries:
        report.error(entry.location, "a terrain cannot have both map and file. Keep one.", ProblemCode.CONFLICT)
    name = entry.text.replace("\\", "/")
    if name not in source.includes:
        path = named_file("map", name, entry.location, folder, report)
        source = replace(source, includes={**source.includes, name: read_text(path)})
    text = Node(source.includes[name].removeprefix("\ufeff"), Location(name, 1))
    return source, root.with_value({**root.entries, "terrain": terrain.with_value({**terrain.entries, "map": text})})


def _map_length(root: Node) -> int:
    """How many characters of a file, as it was parsed, are its map."""
    terrains = (node for key, node in root.entries.items() if normalize_key(key) == "terrain")
    maps = (node.extent for terrain in terrains for key, node in terrain.entries.items() if normalize_key(key) == "map")
    return sum(extent.end - extent.start for extent in maps if extent)


def _first_and_last_uses(entries: list[Node]) -> list[Node]:
    """Of a file that is included again and again, these decide the order of the names and their values."""
    last = {entry.text: index for index, entry in enumerate(entries)}
    first = {entry.text: index for index, entry in reversed(list(enumerate(entries)))}
    return [entries[index] for index in sorted({*first.values(), *last.values()})]


class IncludeResolver:
    """Without a `folder`, nothing is read from disk: the source must already hold what it includes."""

    def __init__(self, source: Source, folder: Path | None, report: Report) -> None:
        self.includes = dict(source.includes)
        self._source = source
        self._folder = folder
        self._report = report
        self._parser = Parser(report)
        self._documents: dict[str, Node] = {}
        self._length = self._map_length = 0

    def document(self) -> Node:
        return self._assemble(self._source.text, self._source.file, (Path(self._source.file).name,))

    def _assemble(self, text: str, file: str, chain: tuple[str, ...]) -> Node:
        self._length += len(text)
        if self._length > MOST_BYTES:
            raise self._report.fatal(Location(file, 1, 1), TOO_LARGE, ProblemCode.TOO_LARGE)
        root = self._parser.parse(text.removeprefix("\ufeff"), file)
        self._map_length += _map_length(root)
        if self._length - self._map_length > limits.FILE_BYTES:
            raise self._report.fatal(Location(file, 1, 1), TOO_LARGE, ProblemCode.TOO_LARGE)
        if root.blank:
            raise self._report.fatal(
                root.location, "this file is empty. A grammar has templates: and start:.", ProblemCode.BAD_FILE
            )
        if not isinstance(root.value, dict):
            raise self._report.fatal(
                root.location, "this is not a grammar. One has templates: and start:.", ProblemCode.BAD_FILE
            )
        self._refuse_newer_format(root)
        document = _with_meshes_from(posixpath.dirname(chain[-1]), DOCUMENT.normalize(root, (), self._report))
        entries = dict(document.entries)
        for entry in reversed(_first_and_last_uses(entries["include"].items) if "include" in entries else []):
            included = self._include(entry, chain)
            for key in ("parameters", "templates", "links", "forms", "scents"):
                if included and key in included.entries:
                    own = entries.get(key, included.entries[key])
                    if isinstance(own.value, dict):
                        entries[key] = own.with_value(included.entries[key].entries | own.value)
        return document.with_value(entries)

    def _refuse_newer_format(self, root: Node) -> None:
        """First and alone: a newer file's other problems would only mislead."""
        for key, node in root.entries.items():
            if key.lower() == "format" and node.text[:9].isdecimal() and int(node.text[:9]) > limits.FORMAT:
                raise Report().fatal(
                    node.location,
                    f"this grammar has format {node.text[:9]}, which is newer than this sgsandbox reads "
                    f"({limits.FORMAT}). Upgrade sgsandbox.",
                    ProblemCode.BAD_FILE,
                )

    def _include(self, entry: Node, chain: tuple[str, ...]) -> Node | None:
        key = entry.text.replace("\\", "/")
        if key.lower().endswith(SUFFIXES):
            key = posixpath.normpath(posixpath.join(posixpath.dirname(chain[-1]), key))
        if key in chain:
            cycle = " -> ".join([*chain[chain.index(key) :], key])
            self._report.error(
                entry.location, f"include goes round in a cycle: {cycle}. Remove this one.", ProblemCode.CONFLICT
            )
            return None
        if key not in self._documents:
            if len(self._documents) + len(chain) > limits.INCLUDES:
                raise self._report.fatal(
                    entry.location, f"over {limits.INCLUDES} files are included. Use fewer.", ProblemCode.TOO_LARGE
                )
            if key not in self.includes:
                self.includes[key] = read_text(self._find(key, entry.location))
            file = os.path.normpath(Path(self._source.file).parent / key)
            self._documents[key] = self._assemble(self.includes[key], file, (*chain, key))
        return self._documents[key]

    def _find(self, key: str, location: Location) -> Path:
        if self._folder and key.lower().endswith(SUFFIXES) and os.path.isfile(self._folder / key):  # noqa: PTH113
            return self._folder / key
        if self._folder and key in gallery():
            return gallery()[key]
        raise self._report.fatal(
            location,
            f"cannot include {quote(key)}. Name a .yaml file, from this file's folder, or a gallery grammar.",
            ProblemCode.BAD_FILE,
        )
