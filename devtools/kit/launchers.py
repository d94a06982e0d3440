"""What a user starts, and the read-me beside it."""

import shutil
from pathlib import Path

from PIL import Image, ImageOps

from devtools.kit.systems import FILES, ROOT, WINDOWS, System
from devtools.kit.tools import run

_LONGEST_WINDOWS_PATH = 259
_MINGW = "x86_64-w64-mingw32"


def longest_folder_path(kit: Path) -> int:
    """With a longer one, Windows could not open some of the kit's files."""
    return _LONGEST_WINDOWS_PATH - 1 - max(len(str(path.relative_to(kit))) for path in kit.rglob("*"))


def add_python_settings(system: System, program: Path) -> None:
    shutil.copy(FILES / "sitecustomize.py", program / system.packages)
    if system is WINDOWS:
        (program / "wine").mkdir()
        library = program / "wine" / "bcryptprimitives.dll"
        run(f"{_MINGW}-gcc", "-shared", "-s", "-o", library, FILES / "random_for_wine.c")


def _add_for_windows(kit: Path, work: Path) -> None:
    with Image.open(ROOT / "assets" / "thumbnails" / "tree.jpg") as picture:
        ImageOps.fit(picture, (256, 256)).save(work / "icon.ico")
    (work / "icon.rc").write_text('1 ICON "icon.ico"\n')
    run(f"{_MINGW}-windres", "-I", work, work / "icon.rc", work / "icon.o")
    limit = f"-DLONGEST_FOLDER={longest_folder_path(kit)}"
    command = f"{_MINGW}-gcc", "-Os", "-s", "-Wall", "-Werror", "-municode", limit, FILES / "start_windows.c"
    run(*command, "-lshlwapi", "-o", kit / "sgsandbox.exe")
    run(*command, "-lshlwapi", "-DWINDOW", "-mwindows", work / "icon.o", "-o", kit / "Start sgsandbox.exe")


def _add_for_linux(kit: Path) -> None:
    shutil.copy(FILES / "sgsandbox.sh", kit / "sgsandbox")
    (kit / "sgsandbox").chmod(0o755)
    # Static, so that it runs with an older C library than this computer's.
    run("gcc", "-Os", "-s", "-Wall", "-Werror", "-static", FILES / "start_linux.c", "-o", kit / "Start sgsandbox")


def add_launchers(system: System, kit: Path, work: Path) -> None:
    """Last of all, since those for Windows are told how long the kit's paths are."""
    shutil.copy(FILES / "start_window.py", kit / "program")
    if system is WINDOWS:
        _add_for_windows(kit, work)
    else:
        _add_for_linux(kit)
    parts = (FILES / f"read-me-{name}.txt" for name in (system.name, "both"))
    text = "\n".join(part.read_text(encoding="utf-8") for part in parts)
    (kit / "Read me.txt").write_text(text.format(longest=longest_folder_path(kit)), encoding="utf-8")
