"""The system's own file dialog.

It runs in a process of its own, with this file as its script: portable-file-dialogs cannot close a dialog on Windows,
and stops the whole program when one is abandoned.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
from imgui_bundle import portable_file_dialogs as dialogs

_LINUX_PROGRAMS = ("zenity", "kdialog", "matedialog", "qarma")


def is_available() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(shutil.which, _LINUX_PROGRAMS))


class SystemDialog:
    """Opens a file if `name` is None, and otherwise saves under that name."""

    def __init__(self, title: str, folder: Path, suffixes: tuple[str, ...], name: str | None) -> None:
        request = json.dumps([title, str(folder.resolve()), suffixes, name])
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__, request],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    @property
    def is_open(self) -> bool:
        return self._process.poll() is None

    def answer(self) -> Path | None:
        """None if it was cancelled. Raises ValueError if it failed."""
        chosen = json.loads(self._process.communicate()[0])
        return Path(chosen) if chosen else None

    def close(self) -> None:
        if self.is_open:
            with contextlib.suppress(psutil.Error):
                for helper in psutil.Process(self._process.pid).children(recursive=True):
                    helper.kill()
            self._process.kill()
            self._process.communicate()


def _show(title: str, folder: str, suffixes: list[str], name: str | None) -> str:
    patterns = [f"*{suffix}" for suffix in dict.fromkeys(suffixes)]
    capitals = [pattern.upper() for pattern in patterns if sys.platform == "linux"]  # its filters are case-sensitive
    filters = [", ".join(patterns), " ".join(patterns + capitals)]
    if name is None:
        return "".join(dialogs.open_file(title, folder + os.sep, filters).result())
    return dialogs.save_file(title, str(Path(folder, name)), filters).result()


if __name__ == "__main__":
    print(json.dumps(_show(*json.loads(sys.argv[1]))))
