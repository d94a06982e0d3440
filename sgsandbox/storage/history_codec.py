"""A history as JSON and named arrays."""

from dataclasses import asdict
from os.path import commonprefix
from typing import Any

import numpy as np

from sgsandbox.engine.fields import FARTHEST
from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.source import Source, stored_by
from sgsandbox.history.edits import Add, Clear, Edit, LazyGrammar, Move, Place, Remove, Rewrite, Set, Steer
from sgsandbox.history.log import History, Logged
from sgsandbox.kernels.jit import Table
from sgsandbox.storage.validation import require_within

Json = dict[str, Any]
_MOST_CHARACTERS = 1_000_000_000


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
    records = []
    source = history.origin.source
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
    arrays = {"edits.points": np.concatenate(points), "edits.ids": np.concatenate(ids)}
    return {"engine": limits.ENGINE, "seed": history.seed, "origin": origin, "edits": records}, arrays


def decode(header: Json, arrays: dict[str, Table]) -> History:
    """Uses up the arrays."""

    def take(name: str, count: int) -> Table:
        rows, arrays[name] = arrays[name][:count], arrays[name][count:]
        return rows

    origin = source = source_from_json(header["origin"])
    characters, engine = 0, header.get("engine", 1)  # release 1 left it out of unsaved work

    def edit(record: Json) -> Edit:
        nonlocal source, characters
        match record["kind"]:
            case "add":
                points = take("edits.points", record["count"])
                return Add(str(record["template"]), points[:, :3].copy(), points[:, 3:].copy())
            case "remove":
                return Remove(take("edits.ids", record["count"]))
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
