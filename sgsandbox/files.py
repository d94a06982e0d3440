"""Writing files without ever damaging the ones that are there."""

import contextlib
import os
import re
import secrets
import shutil
import socket
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sgsandbox.errors import InputError
from sgsandbox.interrupts import Uninterrupted

# A temporary file's name says which computer and process made it, so that one left by a kill can be told.
_COMPUTER = f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"
_TEMPORARY = re.compile(r"\.sgsandbox-(?:([0-9a-f]{8})-([0-9]{1,9})-)?[0-9a-f]+\.part")
_ABANDONED = 24 * 3600  # seconds without a change, for a file from another computer

# On Windows a file cannot be replaced while it is open. A virus scanner or a preview lets go soon.
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8)  # seconds
_IN_USE = "it is open in another program, or protected. Close it there, or choose another name"


_unfinished: set[Path] = set()


def _temporary_beside(path: Path) -> Path:
    temporary = path.resolve().parent / f".sgsandbox-{_COMPUTER}-{os.getpid()}-{secrets.token_hex(6)}.part"
    _unfinished.add(temporary)
    return temporary


def _discard(temporary: Path) -> None:
    with contextlib.suppress(OSError):  # a later export clears it
        temporary.unlink()
    _unfinished.discard(temporary)


def discard_unfinished() -> None:
    """For a program that ends without unwinding."""
    for temporary in list(_unfinished):
        _discard(temporary)


def _is_abandoned(entry: os.DirEntry[str], computer: str | None, process: str | None) -> bool:
    with Uninterrupted():
        import psutil

    if computer == _COMPUTER:
        return not psutil.pid_exists(int(process or 0))
    return computer is None or time.time() - entry.stat().st_mtime > _ABANDONED


def clear_leftovers(folder: Path) -> None:
    """Removes the temporary files of programs that were killed."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (name := _TEMPORARY.fullmatch(entry.name)) and _is_abandoned(entry, name[1], name[2]):
                _discard(Path(entry.path))


def _create(temporary: Path, path: Path) -> BinaryIO:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
        return temporary.open("xb")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def check_writable(path: Path) -> None:
    temporary = _temporary_beside(path)
    try:
        _create(temporary, path).close()
    finally:
        _discard(temporary)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failure to write names this file. The system names none, or the temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or ".sgsandbox-" in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def _replace(temporary: Path, path: Path) -> None:
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            temporary.replace(path.resolve())
            return
        time.sleep(pause)
    try:
        temporary.replace(path.resolve())
    except PermissionError as error:
        raise PermissionError(error.errno, _IN_USE, str(path)) from error


class FileSet:
    """Files that take the place of the old ones at the end of the `with` block: all of them, or none."""

    def __init__(self) -> None:
        self._written: list[tuple[Path, Path]] = []  # the temporary file, and the one that it becomes
        self._temporaries: list[Path] = []

    def __enter__(self) -> "FileSet":
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        with Uninterrupted():
            try:
                if failure is None:
                    self._commit()
            finally:
                for temporary in self._temporaries:
                    _discard(temporary)

    @contextmanager
    def writing(self, path: Path) -> Iterator[BinaryIO]:
        temporary = self._temporary(path)
        with naming(path), _create(temporary, path) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        self._written.append((temporary, path))

    def write(self, path: Path, content: bytes) -> None:
        with self.writing(path) as stream:
            stream.write(content)

    def _temporary(self, path: Path) -> Path:
        self._temporaries.append(_temporary_beside(path))
        return self._temporaries[-1]

    def _backup(self, path: Path) -> Path:
        backup = self._temporary(path)
        try:
            backup.hardlink_to(path.resolve())
        except OSError:  # a USB stick has no links
            shutil.copy2(path, backup)
        return backup

    def _commit(self) -> None:
        replaced: list[tuple[Path | None, Path]] = []
        try:
            for temporary, path in self._written:
                with naming(path):
                    backup = None
                    if path.exists():
                        with contextlib.suppress(OSError):  # nor has it permissions
                            shutil.copymode(path, temporary)
                        backup = None if temporary == self._written[-1][0] else self._backup(path)
                    _replace(temporary, path)
                replaced.append((backup, path))
        except OSError:
            for backup, path in replaced:
                with contextlib.suppress(OSError):
                    _replace(backup, path) if backup else path.unlink()
            raise


@contextmanager
def file_set_in(folder: Path) -> Iterator[FileSet]:
    clear_leftovers(folder)
    with FileSet() as files:
        yield files


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only once it is complete."""
    with file_set_in(path.resolve().parent) as files, files.writing(path) as stream:
        yield stream
