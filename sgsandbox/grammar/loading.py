"""The Grammar, and the ways to get one."""

import math
import os
from collections.abc import Mapping
from dataclasses import field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import FormReference
from sgsandbox.grammar.parse import inheritance
from sgsandbox.grammar.parse import overrides as overriding
from sgsandbox.grammar.parse.nodes import Node, Plain, from_python, to_plain
from sgsandbox.grammar.parse.parser import decode
from sgsandbox.grammar.parse.source import (
    IncludeResolver,
    Source,
    engine_of_folder,
    locate,
    stored_by,
    with_map_file,
)
from sgsandbox.grammar.parse.text_files import read_text
from sgsandbox.grammar.problems import Location, Problem, ProblemCode, Report, quote
from sgsandbox.grammar.schema import DOCUMENT, DocumentSettings
from sgsandbox.grammar.schema.kinds import FAILED, Named, Reader
from sgsandbox.grammar.schema.look import OPTICS, OVER_A_TERRAIN
from sgsandbox.grammar.schema.presets import STEERING_KEYS
from sgsandbox.interrupts import Uninterrupted

if TYPE_CHECKING:
    from sgsandbox.geometry.figures import Figure
    from sgsandbox.geometry.meshes import Mesh

_NO_FILE = "<text>"


class Grammar(DocumentSettings):
    """A checked grammar. It never changes; `with_overrides` gives a changed copy."""

    source: Source = field(compare=False)
    written: Node = field(compare=False)  # normalized and overridden, with `extends` not yet followed
    effective: Node = field(compare=False)  # with `extends` and presets written out
    places: Mapping[tuple[str, ...], Location] = field(compare=False)
    shapes: Mapping[str, "Mesh"] = field(compare=False)  # the users' own, numbered on from SHAPES in this order
    figures: Mapping[FormReference, "Figure"] = field(compare=False)  # of the forms that are meshes, curves or edges
    doubts: tuple[Problem, ...] = field(compare=False)  # warnings about how values were typed

    def __repr__(self) -> str:
        return f"<Grammar {self.title!r} with templates {', '.join(self.templates)}>"

    @property
    def title(self) -> str:
        """Its name, or else its file's."""
        return self.name or ("Untitled" if self.source.file == _NO_FILE else Path(self.source.file).stem)

    @property
    def counters(self) -> tuple[str, ...]:
        """The names of all its templates' counters."""
        return tuple(dict.fromkeys(name for template in self.templates.values() for name in template.counters))

    def place(self, *path: str | int) -> Location:
        """Where the value at this path, or else what holds it, was written."""
        return _location_of(self.places, tuple(map(str, path)))

    def with_overrides(self, overrides: Mapping[str, object]) -> "Grammar":
        """A copy with these values, by path, as `--set` takes them."""
        return overridden(self, overrides, Path())

    def to_yaml(self) -> str:
        """Its text, with overrides and included grammars written in. Mesh and map files are only named."""
        with Uninterrupted():
            from sgsandbox.grammar.edit.standalone import standalone  # which imports this module

        return standalone(self, {}).source.text


def overridden(grammar: Grammar, overrides: Mapping[str, object], folder: Path | None = None) -> Grammar:
    """Without a `folder`, nothing is read from disk."""
    return _build(grammar.source, grammar.written, _plain(overrides), Report(), folder)


def _location_of(locations: Mapping[tuple[str, ...], Location], path: tuple[str, ...]) -> Location:
    while path not in locations:
        path = path[:-1]
    return locations[path]


def load(source: str | os.PathLike[str], *, overrides: Mapping[str, object] | None = None) -> Grammar:
    """Reads a grammar from a path, else from the gallery."""
    path = locate(source)
    grammar = from_source(Source(str(path), read_text(path), overrides=_plain(overrides)), path.parent)
    folder = path.resolve().parent
    return on_engine_of(folder.parent, grammar) if folder.name == "runs" and path.stem.isdecimal() else grammar


def on_engine_of(folder: Path, grammar: Grammar) -> Grammar:
    """The grammar on the engine that a sweep's folder was begun with, unless it names one."""
    source = (
        grammar.source if "engine" in grammar.written.entries else stored_by(engine_of_folder(folder), grammar.source)
    )
    return grammar if source is grammar.source else from_source(source)


def loads(text: str | bytes, *, overrides: Mapping[str, object] | None = None) -> Grammar:
    """Reads a grammar from text. What it includes is looked for in the current folder."""
    text = decode(text, _NO_FILE) if isinstance(text, bytes) else text
    return from_source(Source(_NO_FILE, text, overrides=_plain(overrides)), Path())


def from_source(source: Source, folder: Path | None = None) -> Grammar:
    report = Report()
    assembler = IncludeResolver(source, folder, report)
    document = assembler.document()
    return _build(
        replace(source, includes=assembler.includes, overrides=()), document, source.overrides, report, folder
    )


def _plain(overrides: Mapping[str, object] | None) -> tuple[tuple[str, Plain], ...]:
    return tuple(
        (str(path), to_plain(from_python(value, overriding.location_of(str(path)))))
        for path, value in (overrides or {}).items()
    )


def _build(
    source: Source, written: Node, changes: tuple[tuple[str, Plain], ...], report: Report, folder: Path | None
) -> Grammar:
    history = list(source.overrides)
    for path, value in changes:
        written = overriding.apply(written, path, value, report)
        if history and history[-1][0] == path:
            history.pop()  # so that dragging a slider leaves one entry
        history.append((path, value))
    root = inheritance.resolve(written, report)
    reader = _reader_for(root, report)
    source, filled = with_map_file(source, root, folder, report)
    document = reader.read(DOCUMENT, filled, ())
    shapes: Mapping[str, Mesh] = {}
    figures: Mapping[FormReference, Figure] = {}
    if document is not FAILED and (document.mesh_files or source.meshes or document.forms):
        with Uninterrupted():
            from sgsandbox.grammar.parse.form_geometry import with_forms  # these load NumPy
            from sgsandbox.grammar.parse.mesh_files import with_meshes

        location_of = partial(_location_of, reader.locations)
        source, document, shapes = with_meshes(source, document, location_of, folder, report)
        document, figures = with_forms(source, document, location_of, report)
    if document is not FAILED:
        _check_links(document, reader)
        _check_start(document, reader)
        _check_flights(root, reader)
        _check_scents(document, reader)
        _check_lattice(document, reader)
        _check_colony(document, reader)
        camera = root.entries.get("camera")
        if document.terrain and (camera is None or (camera.entries and camera.entries.keys() <= {*OPTICS, "follow"})):
            document = replace(document, camera=replace(document.camera, **OVER_A_TERRAIN))
    report.raise_errors()
    return Grammar(
        **vars(document),
        source=replace(source, overrides=tuple(history)),
        written=written,
        effective=root,
        places=reader.locations,
        shapes=shapes,
        figures=figures,
        doubts=tuple(report.warnings),
    )


def _reader_for(root: Node, report: Report) -> Reader:
    """Names can be used above the line that defines them, so they are gathered first."""
    nothing = root.with_value({})
    templates = root.entries.get("templates", nothing)
    sizes = {"templates": limits.TEMPLATES, "scents": limits.SCENTS, "links": limits.LINK_KINDS, "forms": limits.FORMS}
    for key, most in sizes.items():
        if (
            len((table := root.entries.get(key, nothing)).entries) > most
        ):  # every use of a name would be compared with them all
            raise report.fatal(table.location, f"{key} has more than {most} names. Remove some.", ProblemCode.TOO_LARGE)
    counters = {
        name: None
        for template in templates.entries.values()
        for name in template.entries.get("counters", nothing).entries
    }
    if len(counters) > limits.COUNTERS:
        raise report.fatal(
            templates.location, f"there are more than {limits.COUNTERS} counters. Use fewer.", ProblemCode.TOO_LARGE
        )
    reader = Reader(report, counters=tuple(counters), templates=templates.entries)
    reader.scents, reader.links, reader.forms = (
        tuple(root.entries.get(key, nothing).entries) for key in ("scents", "links", "forms")
    )
    kind = DOCUMENT.settings["parameters"].kind
    assert isinstance(kind, Named)
    for name, node in list(root.entries.get("parameters", nothing).entries.items())[: kind.most]:
        parameter = reader.read(kind.item, node, ("parameters", name))
        reader.parameters[name] = 1.0 if parameter is FAILED else parameter.default
    return reader


def _check_flights(root: Node, reader: Reader) -> None:
    for template in root.entries["templates"].entries.values() if "templates" in root.entries else ():
        written = template.entries["flight"].entries if "flight" in template.entries else {}
        beside = [key for key in STEERING_KEYS if key in written] if "velocity" in written else []
        for key in beside[:1] if "preset" in beside else beside:
            reader.report.error(
                written[key].location,
                f"{key} has no effect beside velocity, which is the next velocity outright. "
                "Remove it, or turn the velocity into an urge: {vector: ...}.",
                ProblemCode.CONFLICT,
            )


def _check_links(document: DocumentSettings, reader: Reader) -> None:
    for name in document.links.keys() & document.templates.keys():
        reader.report.error(
            reader.locations["links", name],
            f"{quote(name)} is already a template, and a query could not tell them apart. Choose another name.",
            ProblemCode.CONFLICT,
        )


def _check_scents(document: DocumentSettings, reader: Reader) -> None:
    total = 0
    if document.terrain and math.prod(document.terrain.sides) > limits.TERRAIN_CELLS:
        return  # the terrain is the cause, and has said so
    for name, scent in document.scents.items():
        location, total = reader.locations["scents", name], total + math.prod(scent.cells(document))
        if scent.corners(document) is None:
            reader.report.error(
                location,
                "a scent needs room with an end. Give it min and max, or add bounds or a terrain.",
                ProblemCode.CONFLICT,
            )
        elif total > limits.SCENT_CELLS:
            most = f"{limits.SCENT_CELLS:,}"
            reader.report.error(
                location,
                f"the scents would have {total:,} cells, and may have {most}. Use a larger cell.",
                ProblemCode.TOO_LARGE,
            )
            return


def _check_lattice(document: DocumentSettings, reader: Reader) -> None:
    for name, template in document.templates.items():
        for index, rule in enumerate(template.rules):
            location = reader.locations["templates", name, "rules", str(index)]
            for heir in {outcome.become for outcome in rule.outcomes() if outcome.become is not None}:
                if document.templates[heir].snap and not template.snap:
                    remedy = "Use produce and die instead."
                    reader.report.error(
                        location,
                        f"only a thing that snaps can become {quote(heir)}, which snaps. {remedy}",
                        ProblemCode.CONFLICT,
                    )
            for pattern in (when.pattern for when in rule.when.parts() if when.pattern):
                for loose in (each for each in pattern.key.values() if not document.templates[each].snap):
                    reader.report.error(
                        location,
                        f"a pattern cannot find {quote(loose)}. Give that template snap: true.",
                        ProblemCode.CONFLICT,
                    )


def _check_colony(document: DocumentSettings, reader: Reader) -> None:
    if reader.report.errors or not (document.terrain or any(each.on_terrain for each in document.templates.values())):
        return
    with Uninterrupted():
        from sgsandbox.grammar.lint.colonies import terrain_problems  # it loads NumPy

    for where, message, is_error in terrain_problems(document):
        location = where if isinstance(where, Location) else _location_of(reader.locations, where)
        (reader.report.error if is_error else reader.report.warn)(location, message, ProblemCode.TERRAIN)


def _check_start(document: DocumentSettings, reader: Reader) -> None:
    totals = {"agents": 0, "blocks": 0}
    for index, entry in enumerate(document.start):
        kind = "agents" if document.templates[entry.template].is_agent else "blocks"
        totals[kind] += entry.copies if entry.step == 0 else 0
        wanted, limit = max(totals[kind], entry.copies), getattr(document.world.limits, kind)
        if wanted > limit:
            reader.report.error(
                reader.locations["start", str(index)],
                f"start asks for {wanted:,} {kind}, beyond the limit of {limit:,}. "
                f"Start fewer, or raise world.limits.{kind}.",
                ProblemCode.TOO_LARGE,
            )
            return
