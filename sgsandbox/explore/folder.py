"""The folder of a sweep or a search: what was asked, and a file for each run that is done."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sgsandbox.errors import InputError, warn_at_caller
from sgsandbox.explore.runs import Outcome
from sgsandbox.files import FileSet, clear_leftovers
from sgsandbox.grammar.edit.embedded_files import with_files_in
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.parse.source import IncludeResolver, with_map_file
from sgsandbox.grammar.problems import Report
from sgsandbox.storage.history_codec import source_from_json

FORMAT = 1
_PLAN, _LOCK, _RUNS = "plan.json", ".lock", "runs"
_CAPTIONS = ("description", "watch", "try")


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    number: int  # from 1
    values: dict[str, Plain]  # by path
    seed: int
    measures: dict[str, float] = field(default_factory=dict)
    error: str = ""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.runs = {run.number: run for file in (path / _RUNS).glob("*.json") if (run := _read_run(file))}

    def link(self, number: int, suffix: str) -> str | None:
        """The path from this folder to one of a run's files, if it has that."""
        return link if (self.path / (link := _link(number, suffix))).exists() else None

    def store(self, run: RunRecord, outcome: Outcome) -> None:
        """The run's own file comes last, since that marks it as done."""
        (self.path / _RUNS).mkdir(exist_ok=True)
        if source := outcome.source:
            if source.includes or source.meshes:
                source = with_files_in(self.path / _RUNS, from_source(source)).source
            self.write(_link(run.number, ".yaml"), source.text.encode())
        if outcome.picture:
            self.write(_link(run.number, ".png"), outcome.picture)
        if run.number not in self.runs:
            self.write(_link(run.number, ".json"), _encoded(asdict(run)))
            self.runs[run.number] = run

    def write(self, name: str, content: bytes) -> None:
        with FileSet() as files:
            files.write(self.path / name, content)

    def write_summary(self, name: str, content: bytes, *, is_final: bool = True) -> None:
        """A file that is made from the runs, and that the user may well have open."""
        try:
            self.write(name, content)
        except PermissionError:
            if is_final:
                message = (
                    f"{self.path / name} is open in another program, so it is out of date. "
                    "Close it and give the same command again; no run is repeated."
                )
                warn_at_caller(message)


@contextmanager
def folder_for(path: Path, plan: dict[str, Any]) -> Iterator[Folder]:
    """A new one, or the one that was begun with this very plan. Nobody else can use it meanwhile."""
    plan = json.loads(_encoded({"format": FORMAT, **plan}))
    _check_is_free_or_has(path, plan)
    lock = FileLock(path / _LOCK, blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another sgsandbox is at work in {path}. Wait for it, or choose another folder.") from error
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Choose another folder.") from error
    try:
        _check_is_free_or_has(path, plan)
        for place in (path, path / _RUNS):
            clear_leftovers(place)
        folder = Folder(path)
        if not (path / _PLAN).exists():
            folder.write(_PLAN, _encoded(plan))
        yield folder
    finally:
        lock.release()


def _link(number: int, suffix: str) -> str:
    return f"{_RUNS}/{number:04}{suffix}"


def _encoded(record: dict[str, Any]) -> bytes:
    return json.dumps(record, indent=1).encode() + b"\n"


def _read_run(file: Path) -> RunRecord | None:
    """A damaged one is run again."""
    try:
        run = RunRecord(**json.loads(file.read_bytes()))
        are_numbers = all(isinstance(value, int | float) for value in (run.seed, *run.measures.values()))
        is_sound = are_numbers and isinstance(run.values, dict) and isinstance(run.error, str)
        return run if is_sound and run.number == int(file.stem) else None
    except (ValueError, TypeError, AttributeError):
        return None


def _is_same(key: str, begun: Any, asked: Any) -> bool:
    """A grammar's comments, layout and captions may differ, as the gallery's do from one release to the next."""
    if key != "grammar" or begun == asked:
        return bool(begun == asked)
    try:
        return _without_words(begun) == _without_words(asked)
    except (InputError, AttributeError, KeyError, TypeError, ValueError):
        return False


def _without_words(record: dict[str, Any]) -> str:
    """As JSON, because the order of templates decides what grows."""
    source = source_from_json(record)
    document = IncludeResolver(source, None, Report()).document()
    _, document = with_map_file(source, document, None, Report())
    keys = {key: to_plain(node) for key, node in document.entries.items() if key not in _CAPTIONS}
    return json.dumps([source.file, keys, source.overrides, source.meshes])


def _check_is_free_or_has(path: Path, plan: dict[str, Any]) -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a new or empty folder.")
    if not (path / _PLAN).exists():
        if any(not entry.name.startswith(".") for entry in path.glob("*")):
            raise InputError(f"{path} holds other files, which could be overwritten. Name a new or empty folder.")
        return
    try:
        begun = json.loads((path / _PLAN).read_bytes())
        is_newer = begun["format"] > FORMAT
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path / _PLAN} is damaged, or is not from sgsandbox. Choose another folder.") from error
    if is_newer:
        raise InputError(f"{path} has format {begun['format']}, which is newer than this sgsandbox reads. Upgrade it.")
    if differences := [key for key in plan | begun if not _is_same(key, begun.get(key), plan.get(key))]:
        how = f"is of the command {begun.get('command')}" if "command" in differences else "differs in: "
        raise InputError(
            f"{path} holds other work, which {how}{'' if 'command' in differences else ', '.join(differences)}. "
            "Choose another folder, or give the same command again to go on with it."
        )
