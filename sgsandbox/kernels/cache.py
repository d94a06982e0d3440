"""Compiled kernels on disk.

Each is one file, written whole and checked when read, so neither a kill nor two programs at once can spoil it.
Nothing in it depends on where the package lies, so a cache can be copied along with the package.
"""

import getpass
import hashlib
import os
import pickle
import re
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from sgsandbox.errors import InputError
from sgsandbox.files import check_writable, replacing

# Whatever defines a kernel, a helper, or a constant that one of them reads.
SOURCES = (
    "arithmetic.py",
    "engine/fields.py",
    "engine/model.py",
    "engine/state.py",
    "engine/minds/*.py",
    "engine/stages/*.py",
    "grammar/formula.py",
    "grammar/limits.py",
    "grammar/schema/minds.py",
    "kernels/*.py",
    "measures/contacts.py",
    "spatial/*.py",
)
KEPT_DAYS = 14  # since its last use; until then another installation may want it
_SUFFIX = ".kernel"
_OWN_FILE = re.compile(r".*\.(kernel|part|nbi|nbc)(\..*)?")  # the last two are numba's own
_CHECKSUM = hashlib.sha256().digest_size


def _digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:16]


@cache
def _folder_name() -> str:
    """After all kernel sources, since numba misses a change in a function from another file."""
    package, processor = Path(__file__).parent.parent, cpu_target.target_context.codegen().magic_tuple()
    tools = numba.__version__, llvmlite.__version__, sys.implementation.cache_tag, numba.config.BOUNDSCHECK, processor
    paths = [path for pattern in SOURCES for path in sorted(package.glob(pattern), key=str)]
    return _digest(repr(tools).encode() + b"".join(path.read_bytes() for path in paths))


@cache
def _usual_root() -> Path:
    return Path(numba.config.CACHE_DIR or user_cache_path("sgsandbox"))


def _temporary_root() -> Path:
    """Of this user alone, because what is read from it is run."""
    with suppress(OSError, KeyError):
        root = Path(tempfile.gettempdir(), f"sgsandbox-{getpass.getuser()}")
        root.mkdir(mode=0o700, exist_ok=True)
        if sys.platform == "win32" or (root.lstat().st_uid == os.getuid() and not root.lstat().st_mode & 0o022):
            return root
    return Path(tempfile.mkdtemp(prefix="sgsandbox-"))


@cache
def writable_folder() -> Path:
    """The usual folder, or a temporary one if that is read-only."""
    folder = _usual_root() / _folder_name()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder / f"trial{_SUFFIX}")
    except (OSError, InputError):
        folder = _temporary_root() / _folder_name()
        folder.mkdir(exist_ok=True)
    os.utime(folder)
    clear_old_folders(folder.parent)
    return folder


def clear_old_folders(root: Path) -> None:
    for folder in root.glob("[0-9a-f]" * 16):
        with suppress(OSError):
            is_old = time.time() - folder.stat().st_mtime > KEPT_DAYS * 86_400
            if is_old and all(each.is_dir() or _OWN_FILE.fullmatch(each.name) for each in folder.rglob("*")):
                shutil.rmtree(folder)


def share_writable_root() -> None:
    """With libraries that numba compiles. It would try their own folders, and fail or hang if those are read-only."""
    numba.config.CACHE_DIR = str(writable_folder().parent)


def _folders() -> list[Path]:
    """In the order in which they are read. A kit's is never written to."""
    roots = filter(None, [os.environ.get("SGSANDBOX_KIT_ENGINE"), _usual_root()])
    return list(dict.fromkeys([*(Path(root, _folder_name()) for root in roots), writable_folder()]))


def filled_folders() -> list[Path]:
    return [folder for folder in _folders() if any(folder.glob(f"*{_SUFFIX}"))]


def cached_names() -> set[str]:
    return {path.name.partition("-")[0] for folder in _folders() for path in folder.glob(f"*{_SUFFIX}")}


class KernelCache(NullCache):  # type: ignore[misc]
    """In place of numba's own, which also loads all of its compiler to read a file."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _file_name(self, signature: object) -> str:
        return f"{self._name}-{_digest(str(signature))}{_SUFFIX}"

    def load_overload(self, signature: object, target: Any) -> Any:
        for folder in _folders():
            with suppress(OSError):
                content = (folder / self._file_name(signature)).read_bytes()
                if hashlib.sha256(content[_CHECKSUM:]).digest() == content[:_CHECKSUM]:
                    return CompileResult._rebuild(target, *pickle.loads(content[_CHECKSUM:]))  # noqa: SLF001
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        content = dumps(result._reduce())  # noqa: SLF001
        with suppress(OSError, InputError), replacing(writable_folder() / self._file_name(signature)) as stream:
            stream.write(hashlib.sha256(content).digest() + content)
