"""Running the programs that a build needs."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from devtools.kit.systems import LINUX, ROOT, System

_DEBIAN_PACKAGES = "binutils gcc libc6-dev gcc-mingw-w64-x86-64-win32 wine wine64"


class BuildError(Exception):
    """The message says what to change."""


def check_tools(system: System) -> None:
    if missing := [name for name in ("uv", "micromamba", "objdump", *system.tools) if not shutil.which(name)]:
        raise BuildError(
            f"The kit for {system.name} needs {', '.join(missing)}. Install uv and micromamba from their makers, "
            f"and the rest on Debian or Ubuntu with: sudo apt install {_DEBIAN_PACKAGES}"
        )


def run(*command: object, settings: dict[str, str] | None = None) -> str:
    """Returns its output. All three streams are pipes, as Python needs under Wine."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "SGSANDBOX_"))}
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=ROOT, env=inherited | (settings or {}), input="", capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise BuildError(f"This failed: {' '.join(words)}\n{done.stdout}{done.stderr}")
    return done.stdout


@contextmanager
def python_of(system: System, program: Path, work: Path) -> Iterator[Callable[..., str]]:
    """Gives a function that runs the kit's own Python, with an empty cache."""
    python = program / system.interpreter, "-I"
    settings = {"NUMBA_CACHE_DIR": str(work / "cache")}
    if system is LINUX:
        yield lambda *arguments: run(*python, *arguments, settings=settings)
        return
    # Wine's own C library lacks functions that NumPy calls. The others would download things or add to the menu.
    overrides = "ucrtbase=n,b;mscoree=;mshtml=;winemenubuilder.exe="
    settings |= {"WINEPREFIX": str(work / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": overrides, "DISPLAY": ""}
    try:
        run("wine", "winecfg", "-v", "win10", settings=settings)
        yield lambda *arguments: run("wine", *python, *arguments, settings=settings)
    finally:
        subprocess.run(["wineserver", "--kill"], env=os.environ | settings, check=False)
