"""A history as JSON and named arrays."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from os.path import commonprefix
from typing import Any

import numpy as np

from sgsandbox.arithmetic import LARGEST
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.source import Source, stored_by
from sgsandbox.history.edits import (
    Add,
    ChangeLinks,
    Clear,
    Edit,
    LazyGrammar,
    Move,
    Place,
    Remove,
    Rewrite,
    Set,
    SetScent,
    Steer,
    Update,
)
from sgsandbox.history.log import History, Logged
from sgsandbox.history.updates import shape_and_range
from sgsandbox.kernels.jit import Table
from sgsandbox.storage.validation import require_within, whole_number

Json = dict[str, Any]
_MOST_CHARACTERS = 1_000_000_000
# The type of each array and the shape of a row. The edits use up their rows in order.
ARRAYS = {"edits.points": ("<f8", (6,)), "edits.ids": ("<i8", ()), "edits.values": ("<f8", ())}


def source_to_json(source: Source) -> Json:
    """Only the file's own name is kept, since the folders of its author are nobody else's business."""
    return asdict(source) | {"file": source.file.replace("\\", "/").rsplit("/", 1)[-1]}


def source_from_json(record: Json) -> Source:
    return Source(
        file=str(record["file"]),
        text=str(record["text"]),
        includes={str(name): str(text) for name, text in record["includes"].items()},
        overrides=tuple((str(path), value) for path, value in record["overrides"]),
        meshes={str(name): str(content) for name, content in record.get("meshes", {}).items()},
    )


def difference(old: Source, new: Source) -> Json:
    """Only what changed, since one drag of a slider makes hundreds of rewrites."""
    head = len(commonprefix([old.text, new.text]))  # noqa: RUF071 (these are no paths)
    tail = len(commonprefix([old.text[head:][::-1], new.text[head:][::-1]]))  # noqa: RUF071
    before, after = source_to_json(old), source_to_json(new)
    rest = {key: after[key] for key in after if key != "text" and after[key] != before[key]}
    return {"head": head, "middle": new.text[head : len(new.text) - tail], "tail": tail, "source": rest}


def patched(old: Source, record: Json) -> Source:
    text = old.text[: record["head"]] + record["middle"] + old.text[len(old.text) - record["tail"] :]
    return source_from_json(source_to_json(old) | record["source"] | {"text": text})


def encode(history: History) -> tuple[Json, dict[str, Table]]:
    header, pieces = encode_in_pieces(history)
    return header, joined(pieces)


def joined(pieces: dict[str, list[Table]]) -> dict[str, Table]:
    return {
        name: np.concatenate([np.zeros((0, *shape), dtype), *pieces[name]]) for name, (dtype, shape) in ARRAYS.items()
    }


def encode_in_pieces(history: History) -> tuple[Json, dict[str, list[Table]]]:
    """The size of the arrays can be known from their pieces, which are mostly not copies."""
    records = []
    source, updated = history.origin.source, None
    points: list[Table] = []
    ids: list[Table] = []
    values: list[Table] = []

    def columns(given: Mapping[str, Table]) -> Json:
        values.extend(column.ravel() for column in given.values())
        return {"columns": {key: len(column) for key, column in given.items()}} if given else {}

    for step, edit in history.log:
        match edit:
            case Add():
                points.append(np.hstack([edit.positions, edit.velocities]))
                records.append(
                    {
                        "step": step,
                        "kind": "add",
                        "template": edit.template,
                        "count": len(edit.positions),
                        **columns(edit.values),
                    }
                )
            case Update():  # without a count, it has the ids of the update before it
                records.append({"step": step, "kind": "update", **columns(edit.values)})
                if edit.ids is not updated:
                    ids.append(updated := edit.ids)
                    records[-1]["count"] = len(edit.ids)
            case SetScent():
                values.append(edit.amounts)
                records.append({"step": step, "kind": "scent", "name": edit.name, "count": len(edit.amounts)})
            case Remove():
                ids.append(edit.ids)
                records.append({"step": step, "kind": "remove", "count": len(edit.ids)})
            case ChangeLinks():
                ids.append(edit.ids.ravel())
                records.append(
                    {"step": step, "kind": "links", "name": edit.kind, "adds": edit.adds, "count": len(edit.ids)}
                )
            case Set():
                records.append({"step": step, "kind": "set", "values": edit.values})
            case Rewrite() | Place():
                kind = "rewrite" if isinstance(edit, Rewrite) else "place"
                records.append({"step": step, "kind": kind, **difference(source, edit.source)})
                source = edit.source
            case Move():
                records.append({"step": step, "kind": "move", "id": edit.id, "position": edit.position})
            case Clear():
                records.append({"step": step, "kind": "clear"})
            case Steer():
                records.append({"step": step, "kind": "steer", **asdict(edit)})
    origin = source_to_json(history.origin.source)
    pieces = {"edits.points": points, "edits.ids": ids, "edits.values": values}
    return {"engine": limits.ENGINE, "seed": history.seed, "origin": origin, "edits": records}, pieces


def array_lengths(header: Json) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for record in header["edits"]:
        counts[record["kind"]] += whole_number(record.get("count", 0))
        for key, rows in record.get("columns", {}).items():
            counts["columns"] += whole_number(rows) * math.prod(shape_and_range(key)[0])
    return {
        "edits.points": counts["add"],
        "edits.ids": counts["remove"] + counts["update"] + 2 * counts["links"],
        "edits.values": counts["columns"] + counts["scent"],
    }


def decode(header: Json, arrays: dict[str, Table]) -> History:
    """Uses up the arrays. One that no edit needs may be missing."""
    if any(len(arrays.get(name, ())) != length for name, length in array_lengths(header).items()):
        raise ValueError("its edits do not match their values")

    def take(name: str, count: int) -> Table:
        whole = arrays.get(name, np.zeros((0, *ARRAYS[name][1]))).astype(ARRAYS[name][0], copy=False)
        rows, arrays[name] = whole[:count].reshape(-1, *ARRAYS[name][1]), whole[count:]
        return rows

    def columns(record: Json, things: int) -> dict[str, Table]:
        values = {}
        for key, rows in record.get("columns", {}).items():
            shape, low, high = shape_and_range(key)
            values[key] = take("edits.values", rows * math.prod(shape)).reshape(-1, *shape)
            require_within("a value that was given to a thing", values[key], low, high)
            if rows not in (1, things):
                raise ValueError("an edit has too few or too many values")
        return values

    origin = source = source_from_json(header["origin"])
    updated = np.zeros(0, np.int64)
    characters, engine = 0, header.get("engine", 1)  # release 1 left it out of unsaved work

    def edit(record: Json) -> Edit:
        nonlocal source, characters, updated
        match record["kind"]:
            case "add":
                points = take("edits.points", record["count"])
                require_within("an added thing's position", points, -FARTHEST, FARTHEST)
                return Add(
                    str(record["template"]), points[:, :3].copy(), points[:, 3:].copy(), columns(record, len(points))
                )
            case "update":
                updated = take("edits.ids", record["count"]) if "count" in record else updated
                return Update(updated, columns(record, len(updated)))
            case "scent":
                require_within("a scent", amounts := take("edits.values", record["count"]), 0, 2 * LARGEST)
                return SetScent(str(record["name"]), amounts.astype(np.float32))
            case "remove":
                return Remove(take("edits.ids", record["count"]))
            case "links":
                ends = take("edits.ids", 2 * record["count"]).reshape(-1, 2)
                return ChangeLinks(str(record["name"]), ends, bool(record["adds"]))
            case "set":
                return Set(dict(record["values"]))
            case "rewrite" | "place":
                source = patched(source, record)
                characters += len(source.text)
                require_within("the size of its edits", characters, 0, _MOST_CHARACTERS)
                return (Rewrite if record["kind"] == "rewrite" else Place)(stored_by(engine, source))
            case "move":
                x, y, z = map(float, record["position"])
                require_within("a moved thing's position", np.array([x, y, z]), -FARTHEST, FARTHEST)
                return Move(int(np.int64(record["id"])), (x, y, z))
            case "clear":
                return Clear()
            case "steer":
                turn, pace = float(record["turn"]), float(record["pace"])
                require_within("a steered ant's turn or pace", np.array([turn / 360, pace]), -1, 1)
                return Steer(int(np.int64(record["id"])), turn, pace)
        raise ValueError("an edit is of an unknown kind")

    log = tuple(Logged(int(record["step"]), edit(record)) for record in header["edits"])
    return History(LazyGrammar(stored_by(engine, origin)), header["seed"], log)
