"""The steps of a build."""

import re
import shutil
import tempfile
from collections.abc import Callable
from compileall import compile_dir
from pathlib import Path
from py_compile import PycInvalidationMode

from devtools.kit.contents import copy_python, install_libraries
from devtools.kit.launchers import add_launchers, add_python_settings
from devtools.kit.licences import write_licences
from devtools.kit.manual import write_manual
from devtools.kit.systems import System
from devtools.kit.tools import BuildError, python_of

_NOT_ON_A_STICK = re.compile(r'[<>:"\\|?*]|[. ]$')


def check_fits_a_stick(kit: Path) -> None:
    """FAT32 and exFAT have no links, ignore case, and forbid some signs."""
    seen = set[str]()
    for path in sorted(kit.rglob("*")):
        if path.is_symlink() or _NOT_ON_A_STICK.search(path.name) or str(path).casefold() in seen:
            raise BuildError(f"A USB stick cannot hold {path.relative_to(kit)}. Leave it out in contents.py.")
        seen.add(str(path).casefold())


def _let_everyone_read(kit: Path) -> None:
    for path in (kit, *kit.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def _compile_modules(program: Path) -> None:
    """Bytecode is the same on both systems, and Wine would take several times as long."""
    unchecked = PycInvalidationMode.UNCHECKED_HASH  # a stick rounds the files' times, and a copy changes them
    if not compile_dir(program, force=True, quiet=1, stripdir=str(program), invalidation_mode=unchecked, workers=0):
        raise BuildError("Some modules could not be compiled.")


def _assemble(system: System, kit: Path, work: Path, report: Callable[[str], None]) -> None:
    program = kit / "program"
    report("fetching Python and the libraries")
    copy_python(system, program, work / "conda")
    install_libraries(system, program / system.packages, work)
    add_python_settings(system, program)
    report("compiling the modules")
    _compile_modules(program)
    report("compiling the engine")
    with python_of(system, program, work) as python:
        python(Path(__file__).with_name("compile_engine.py"))
    write_licences(kit, work / "conda", program / system.packages)
    write_manual(kit / "manual")
    add_launchers(system, kit, work)
    _let_everyone_read(kit)
    check_fits_a_stick(kit)


def build(system: System, kit: Path, report: Callable[[str], None]) -> None:
    """The folder appears only once it is whole."""
    kit.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="sgsandbox-kit-") as work,
        tempfile.TemporaryDirectory(prefix="unfinished-", dir=kit.parent) as beside,
    ):
        _assemble(system, Path(work, "kit"), Path(work), report)
        Path(shutil.move(Path(work, "kit"), beside)).rename(kit)
