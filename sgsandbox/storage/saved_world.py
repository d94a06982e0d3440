"""The .sgworld file. Its columns follow from the tables in `engine.fields` and in the minds."""

import json
import math
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from sgsandbox.engine import fields
from sgsandbox.engine.compile.compiler import Compiled, compile_grammar
from sgsandbox.engine.contents import STORED_ACTOR_FIELDS, STORED_LINK_FIELDS, Contents
from sgsandbox.engine.fields import Field
from sgsandbox.engine.minds.base import MEMBER_FIELDS, TALLY_FIELDS
from sgsandbox.engine.minds.colony import ColonyState, MindState, record_dtype
from sgsandbox.engine.minds.registry import RUNTIMES
from sgsandbox.errors import InputError, warn_at_caller
from sgsandbox.files import replacing
from sgsandbox.grammar import limits
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.source import stored_by
from sgsandbox.history.log import History, Snapshot
from sgsandbox.kernels.jit import Table
from sgsandbox.storage import history_codec, validation
from sgsandbox.storage.archive import HEADER_BYTES, ArchiveReader, write_archive
from sgsandbox.storage.migrations import MIGRATIONS
from sgsandbox.storage.validation import require_within, whole_number

FORMAT = len(MIGRATIONS) + 1
_MOST_THINGS = limits.AGENTS + limits.BLOCKS


def save(path: Path, snapshot: Snapshot) -> None:
    compiled, contents, history = snapshot
    header, arrays = history_codec.encode(history)
    columns = {name: values for name, _, values in contents.columns()}
    header |= {
        "format": FORMAT,
        "grammar": history_codec.source_to_json(compiled.grammar.source),
        "things": len(contents.things),
        "actors": len(contents.actors),
        "links": len(contents.links),
        "fields": list(columns),
        "lengths": {},
        **{field.stored_name: getattr(contents, field.name) for field in fields.CLOCK_FIELDS},
    }
    for name, mind in contents.colony.minds.items() if contents.colony else ():
        header["lengths"] |= {name: len(mind.members)} | {
            f"{name}.{key}": len(pool) for key, pool in mind.pools.items()
        }
    arrays |= columns | {
        "things.counters": contents.counters,
        "actors.anchors": contents.anchors,
        **({"actors.previous": contents.previous} if compiled.link_lines else {}),
        "rules.fired": contents.fired,
        **({"scents.cells": contents.scents} if len(contents.scents) else {}),
    }
    text = json.dumps(header)
    if len(text) > HEADER_BYTES:
        raise InputError(f"Cannot write {path}: its log of edits has over {HEADER_BYTES:,} bytes. Edit in bulk.")
    with replacing(path) as stream:
        write_archive(stream, text, arrays)


def read(path: Path) -> Snapshot:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_world(ArchiveReader(archive), path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror or 'it is damaged'}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        EOFError,
        OverflowError,
        RuntimeError,
    ) as error:
        reason = str(error).strip("\"'")[:200]
        raise InputError(f"Cannot open {path}: it is not a saved world, or it is damaged ({reason}).") from error


def _read_world(reader: ArchiveReader, path: Path) -> Snapshot:
    header = reader.header
    _check_versions(header, path)
    compiled = compile_grammar(
        from_source(stored_by(header["engine"], history_codec.source_from_json(header["grammar"])))
    )
    if not 0 <= whole_number(header["actors"]) <= whole_number(header["things"]) <= _MOST_THINGS:
        raise ValueError("the number of things is out of range")
    links = header["links"] = whole_number(header.get("links", 0))
    require_within("the number of links", links, 0, limits.LINKS)
    # Ids all differ, so they cannot be packed much. This stops a small file from unpacking to gigabytes.
    if max(header["things"], links // 16) > 16 * path.stat().st_size:
        raise ValueError("it is too small for its number of things")
    for migrate in MIGRATIONS[header["format"] - 1 :]:
        migrate(reader, compiled)
    contents = _read_contents(reader, compiled)
    validation.check(compiled, contents)
    return Snapshot(compiled, contents, _read_history(reader))


def _check_versions(header: dict[str, Any], path: Path) -> None:
    if whole_number(header["format"]) > FORMAT:
        raise InputError(
            f"Cannot open {path}: it has format {header['format']}, which is newer than this sgsandbox "
            f"reads ({FORMAT}). Upgrade sgsandbox."
        )
    require_within("its format", header["format"], 1, FORMAT)
    if whole_number(header["engine"]) > limits.ENGINE:
        warn_at_caller(
            f"{path} was grown by engine version {header['engine']}, and this is version "
            f"{limits.ENGINE}. It opens as it was, but may grow on differently."
        )


def _read_contents(reader: ArchiveReader, compiled: Compiled) -> Contents:
    header = reader.header
    things, actors = header["things"], header["actors"]
    cells = sum(math.prod(shape) for _, shape in compiled.scents)
    previous = (actors, len(compiled.link_lines))
    return Contents(
        **{field.name: whole_number(header[field.stored_name]) for field in fields.CLOCK_FIELDS},
        things=_read_table(reader, "things", fields.THING_FIELDS, things),
        appearances=_read_table(reader, "things", fields.APPEARANCE_FIELDS, things, fields.APPEARANCE),
        counters=reader.array("things.counters", "f8", (things, len(compiled.counters))),
        actors=_read_table(reader, "actors", STORED_ACTOR_FIELDS, actors),
        anchors=reader.array("actors.anchors", "f8", (actors, len(compiled.lines), 4)),
        previous=reader.array("actors.previous", "i8", previous)
        if compiled.link_lines
        else np.zeros(previous, np.int64),
        links=_read_table(reader, "links", STORED_LINK_FIELDS, header["links"]),
        fired=reader.array("rules.fired", "i8", (len(compiled.rules),)),
        scents=reader.array("scents.cells", "f4", (cells,)) if cells else np.zeros(0, np.float32),
        colony=_read_colony(reader, compiled) if compiled.minds else None,
    )


def _read_table(reader: ArchiveReader, prefix: str, declared: tuple[Field, ...], rows: int, dtype: Any = None) -> Table:
    """A field that is newer than the file keeps its default."""
    table = fields.defaults(declared, rows, dtype)
    for field in fields.stored(declared):
        if (name := f"{prefix}.{field.stored_name}") in reader.header["fields"]:
            table[field.name] = reader.array(name, field.type, (rows, *field.shape))
    return table


def _read_colony(reader: ArchiveReader, compiled: Compiled) -> ColonyState:
    def length_of(name: str, most: int) -> int:
        length = whole_number(reader.header["lengths"].get(name, 0))
        require_within(f"the length of {name}", length, 0, most)
        return length

    minds = {}
    for name in compiled.minds:
        runtime, ants = RUNTIMES[name], length_of(name, reader.header["actors"])
        minds[name] = MindState(
            members=_read_table(reader, name, MEMBER_FIELDS, ants),
            records=_read_table(reader, name, runtime.FIELDS, ants, record_dtype(name)),
            pools={
                pool.name: _read_table(reader, name, (pool,), length_of(f"{name}.{pool.name}", most))[pool.name]
                for pool, most in runtime.POOLS.items()
            },
        )
    return ColonyState(_read_table(reader, "colony", TALLY_FIELDS, 1), minds)


def _read_history(reader: ArchiveReader) -> History:
    lengths = history_codec.array_lengths(reader.header)
    arrays = {
        name: reader.array(name, dtype, (lengths[name], *shape))
        for name, (dtype, shape) in history_codec.ARRAYS.items()
        if lengths[name]
    }
    return history_codec.decode(reader.header, arrays)
