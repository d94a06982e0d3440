"""The .sgworld file: a zip of `world.json` and one `.npy` file for each named array."""

import json
import math
import warnings
import zipfile
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from sgsandbox.engine.compiler import Compiled, compile_grammar
from sgsandbox.engine.contents import Contents, Recollections
from sgsandbox.engine.minds.tables import ALBUMS, ANT, OBJECTS, PAGES, TALLY
from sgsandbox.engine.state import FARTHEST, THING, TRIM
from sgsandbox.errors import InputError, WorldWarning
from sgsandbox.files import replacing
from sgsandbox.grammar import limits
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.source import stored_by
from sgsandbox.kernels.jit import Table
from sgsandbox.storage import history as histories
from sgsandbox.storage import soundness
from sgsandbox.storage.history import History

FORMAT = 1
_HEADER_BYTES = 64_000_000
_MOST_THINGS = limits.AGENTS + limits.BLOCKS
_CLOCK = ("seed", "step", "next_id", "dropped")
_COLUMNS = tuple(name for name in THING.names or () if name not in ("alive", "claimed"))
_TRIMS = TRIM.names or ()


def save(path: Path, compiled: Compiled, contents: Contents, history: History) -> None:
    header, arrays = histories.encode(history)
    header |= {
        "format": FORMAT,
        "grammar": histories.source_to_json(compiled.grammar.source),
        "things": len(contents.things),
        "actors": len(contents.actor_rows),
        **{name: getattr(contents, name) for name in _CLOCK},
    }
    arrays |= {f"things.{name}": contents.things[name] for name in _COLUMNS}
    arrays |= {f"things.{name}": contents.trims[name] for name in _TRIMS}
    arrays |= {
        "things.counters": contents.counters,
        "actors.row": contents.actor_rows.astype(np.int64),
        "actors.velocity": contents.velocities,
        "actors.landed": contents.landed,
        "actors.anchors": contents.anchors,
        "rules.fired": contents.fired,
        **({"scents.cells": contents.scents} if len(contents.scents) else {}),
    }
    if colony := contents.colony:
        header["albums"], arrays["colony.albums"] = len(colony.albums), colony.albums
        for prefix, table in (("colony", colony.tally), ("ants", colony.ants)):
            arrays |= {f"{prefix}.{name}": table[name] for name in table.dtype.names}
    text = json.dumps(header)
    if len(text) > _HEADER_BYTES:
        raise InputError(f"Cannot write {path}: its log of edits has over {_HEADER_BYTES:,} bytes. Edit in bulk.")
    with (
        replacing(path) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open("world.json", "w") as member:
            member.write(text.encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), allow_pickle=False)


def read(path: Path) -> tuple[Compiled, Contents, History]:
    try:
        with zipfile.ZipFile(path) as archive:
            return _Opener(archive, path).world()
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


class _Opener:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive = archive
        self._path = path

    def world(self) -> tuple[Compiled, Contents, History]:
        header = self._header()
        compiled = compile_grammar(
            from_source(stored_by(header["engine"], histories.source_from_json(header["grammar"])))
        )
        count, acting = _whole(header["things"]), _whole(header["actors"])
        if not 0 <= acting <= count <= _MOST_THINGS:
            raise ValueError("the number of things is out of range")
        # Ids all differ, so they cannot be packed much. This stops a small file from unpacking to gigabytes.
        if count > 16 * self._path.stat().st_size:
            raise ValueError("it is too small for its number of things")
        things = self._table("things", THING, count, _COLUMNS)
        things["alive"] = True
        cells = sum(math.prod(shape) for _, shape in compiled.scents)
        contents = Contents(
            **{name: _whole(header[name]) for name in _CLOCK},
            things=things,
            trims=self._table("things", TRIM, count, _TRIMS),
            counters=self._array("things.counters", "f8", (count, len(compiled.counters))),
            actor_rows=self._array("actors.row", "i8", (acting,)),
            velocities=self._array("actors.velocity", "f8", (acting, 3)),
            landed=self._array("actors.landed", "u1", (acting,)),
            anchors=self._array("actors.anchors", "f8", (acting, len(compiled.strands), 4)),
            fired=self._array("rules.fired", "i8", (len(compiled.rules),)),
            scents=self._array("scents.cells", "f4", (cells,)) if cells else np.zeros(0, np.float32),
            colony=self._colony(acting, _whole(header["albums"])) if compiled.has_minds else None,
        )
        soundness.check(compiled, contents)
        return compiled, contents, self._history(header)

    def _table(self, prefix: str, dtype: np.dtype[Any], count: int, columns: tuple[str, ...] | None = None) -> Table:
        table = np.zeros(count, dtype)
        for name in columns or dtype.names or ():
            table[name] = self._array(f"{prefix}.{name}", dtype[name].base, (count, *dtype[name].shape))
        return table

    def _colony(self, acting: int, albums: int) -> Recollections:
        soundness.require_within("the number of albums", albums, 0, ALBUMS)
        pictures = self._array("colony.albums", "f4", (albums, PAGES, OBJECTS, 4))
        return Recollections(self._table("colony", TALLY, 1), self._table("ants", ANT, acting), pictures)

    def _header(self) -> dict[str, Any]:
        if self._archive.getinfo("world.json").file_size > _HEADER_BYTES:
            raise ValueError("its header is too large")
        with self._archive.open("world.json") as member:
            header: dict[str, Any] = json.loads(member.read(_HEADER_BYTES))
        if _whole(header["format"]) > FORMAT:
            raise InputError(
                f"Cannot open {self._path}: it has format {header['format']}, which is newer than this sgsandbox "
                f"reads ({FORMAT}). Upgrade sgsandbox."
            )
        if _whole(header["engine"]) > limits.ENGINE:
            warnings.warn(
                f"{self._path} was grown by engine version {_whole(header['engine'])}, and this is version "
                f"{limits.ENGINE}. It opens as it was, but may grow on differently.",
                WorldWarning,
                stacklevel=2,
            )
        return header

    def _history(self, header: dict[str, Any]) -> History:
        totals: Counter[str] = Counter()
        for record in header["edits"]:
            totals[record["kind"]] += _whole(record.get("count", 0))
        arrays = {
            "edits.points": self._array("edits.points", "f8", (totals["add"], 6)),
            "edits.ids": self._array("edits.ids", "i8", (totals["remove"],)),
        }
        soundness.require_within("an added thing's position", arrays["edits.points"], -FARTHEST, FARTHEST)
        return histories.decode(header, arrays)

    def _array(self, name: str, dtype: Any, shape: tuple[int, ...]) -> Table:
        """Its type and shape are compared with the expected ones before any of it is unpacked."""
        with self._archive.open(f"{name}.npy") as member:
            np.lib.format.read_magic(member)
            if np.lib.format.read_array_header_1_0(member) != (shape, False, np.dtype(dtype)):
                raise ValueError(f"{name} has the wrong type or shape")
            content = member.read(math.prod(shape) * np.dtype(dtype).itemsize + 1)
        return np.frombuffer(content, dtype).reshape(shape)


def _whole(value: object) -> int:
    if not isinstance(value, int) or value < 0:
        raise ValueError("a count is not a whole number")
    return value
