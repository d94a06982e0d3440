"""What the window keeps between runs: preferences, recent files, saved templates and unsaved work."""

import contextlib
import json
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from sgsandbox.errors import InputError
from sgsandbox.files import replacing
from sgsandbox.grammar.edit.embedded_files import with_files_in
from sgsandbox.grammar.loading import Grammar

_MAX_RECENT = 8


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def _read_json(path: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


class UserData:
    """The user's data folder. Failed writes are ignored, since a school account may have nowhere to write."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or user_data_path("sgsandbox")
        self._preferences = _read_json(self.folder / "preferences.json")
        self._autosave_path = self.folder / "unsaved" / f"{secrets.token_hex(6)}.json"
        # Held while this window is open, so that another window does not offer to recover its autosave.
        self._lock = FileLock(self._autosave_path.with_suffix(".lock"))
        with contextlib.suppress(OSError):
            for name in ("unsaved", "templates"):
                (self.folder / name).mkdir(parents=True, exist_ok=True)
            self._lock.acquire()

    def get(self, key: str, default: Any) -> Any:
        value = self._preferences.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: Any) -> None:
        self._preferences[key] = value
        with contextlib.suppress(InputError, OSError):
            write_text(self.folder / "preferences.json", json.dumps(self._preferences))

    def recent(self) -> list[Path]:
        return [Path(str(name)) for name in self.get("recent", [])]

    def add_recent(self, path: Path) -> None:
        others = [str(each) for each in self.recent() if each != path.resolve()]
        self.set("recent", [str(path.resolve()), *others][:_MAX_RECENT])

    def snippets(self) -> dict[str, Path]:
        return {unquote(path.stem): path for path in sorted((self.folder / "templates").glob("*.yaml"))}

    def save_snippet(self, name: str, snippet: Grammar) -> None:
        safe = "".join(letter if letter.isalnum() or letter == " " else quote(letter, safe="") for letter in name)
        folder = self.folder / "templates"
        write_text(folder / f"{safe}.yaml", with_files_in(folder, snippet).source.text)

    def set_autosave(self, work: dict[str, Any] | None) -> None:
        with contextlib.suppress(InputError, OSError):
            if work is None:
                self._autosave_path.unlink(missing_ok=True)
            else:
                write_text(self._autosave_path, json.dumps(work))

    def orphaned_autosaves(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        for path in sorted((self.folder / "unsaved").glob("*.json")):
            with contextlib.suppress(Timeout, OSError):
                if path != self._autosave_path:
                    with FileLock(path.with_suffix(".lock"), timeout=0):
                        work = _read_json(path)
                    if work:
                        yield path, work

    def delete_autosave(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        path.with_suffix(".lock").unlink(missing_ok=True)

    def close(self) -> None:
        """An autosave that still exists is offered for recovery at the next start."""
        self._lock.release()
        with contextlib.suppress(OSError):
            self._autosave_path.with_suffix(".lock").unlink(missing_ok=True)
