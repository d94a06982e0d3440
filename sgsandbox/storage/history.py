"""How a world came to be, as JSON and named arrays."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from sgsandbox.engine.edits import Add, Edit, Logged, Remove, Rewrite, Set
from sgsandbox.grammar.source import Source
from sgsandbox.kernels.jit import Table

Json = dict[str, Any]


class History(NamedTuple):
    """With the seed, this is enough to grow the world again."""

    origin: Source
    log: tuple[Logged, ...]


def source_to_json(source: Source) -> Json:
    """Only the file's own name is kept, since the folders of its author are nobody else's business."""
    return asdict(source) | {"file": source.file.replace("\\", "/").rsplit("/", 1)[-1]}


def source_from_json(record: Json) -> Source:
    return Source(
        file=str(record["file"]),
        text=str(record["text"]),
        includes={str(name): str(text) for name, text in record["includes"].items()},
        overrides=tuple((str(path), value) for path, value in record["overrides"]),
    )


def encode(history: History) -> tuple[Json, dict[str, Table]]:
    records = []
    points, ids = [np.zeros((0, 6))], [np.zeros(0, np.int64)]
    for step, edit in history.log:
        match edit:
            case Add():
                points.append(np.hstack([edit.positions, edit.velocities]))
                records.append({"step": step, "kind": "add", "template": edit.template, "count": len(edit.positions)})
            case Remove():
                ids.append(edit.ids)
                records.append({"step": step, "kind": "remove", "count": len(edit.ids)})
            case Set():
                records.append({"step": step, "kind": "set", "values": edit.values})
            case Rewrite():
                records.append({"step": step, "kind": "rewrite", "source": source_to_json(edit.source)})
    arrays = {"edits.points": np.concatenate(points), "edits.ids": np.concatenate(ids)}
    return {"origin": source_to_json(history.origin), "edits": records}, arrays


def decode(header: Json, take: Callable[[str, int], Table]) -> History:
    """`take(name, count)` gives the next rows of an array."""

    def edit(record: Json) -> Edit:
        match record["kind"]:
            case "add":
                points = take("edits.points", record["count"])
                return Add(str(record["template"]), points[:, :3].copy(), points[:, 3:].copy())
            case "remove":
                return Remove(take("edits.ids", record["count"]))
            case "set":
                return Set(dict(record["values"]))
            case "rewrite":
                return Rewrite(source_from_json(record["source"]))
        raise ValueError("an edit is of an unknown kind")

    log = tuple(Logged(int(record["step"]), edit(record)) for record in header["edits"])
    return History(source_from_json(header["origin"]), log)
