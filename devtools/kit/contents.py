"""Python and the libraries, without what the program never loads."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from devtools.kit.systems import PYTHON, WINDOWS, System
from devtools.kit.tools import run

_UNUSED_OF_PYTHON = """
    __pycache__ site-packages config-3* test idlelib ensurepip lib2to3 venv turtledemo tkinter turtle.py curses *.pdb
    _tkinter.* _curses* readline.* nis.* _crypt.* _test* _ctypes_test.*
""".split()  # noqa: SIM905
_UNUSED_OF_LIBRARIES = """
    bin .lock *.dist-info/direct_url.json **/*.pyi **/*.lib **/*.a **/*.pxd **/*.pyx
    numba/**/tests numpy/**/tests pandas/tests scipy/**/tests sklearn/**/tests numpy/_core/include
    imgui_bundle/demos_* imgui_bundle/python_backends direct pandac panda3d_tools deploy_libs
""".split()  # noqa: SIM905
# Panda3D's wheel also has sound, physics and model loaders, some of them not free. It has an old copy of Microsoft's
# C++ library too, on which the other libraries would crash if it were loaded first.
_USED_OF_PANDA = re.compile(
    r"__init__\.py|etc|core\..*|cg(GL)?\.dll"
    r"|lib(panda|pandaexpress|pandagl|p3dtool|p3dtoolconfig|p3interrogatedb|p3headlessgl|p3windisplay|Cg|CgGL)\..*"
)


def _needed_by(binaries: Iterable[Path], folders: list[Path]) -> set[Path]:
    """Those shared libraries in the folders that the binaries load, directly or not."""
    offered = {path.name.lower(): path for folder in folders for path in folder.iterdir()}
    needed, unread = set[Path](), set(binaries)
    while unread:
        names = re.findall(r"(?:NEEDED|DLL Name:)\s+(\S+)", run("objdump", "-p", *unread))
        # Windows resolves the api-ms names itself.
        unread = {offered[name] for name in map(str.lower, names) if name in offered and "api-ms-" not in name} - needed
        needed |= unread
    return needed


def copy_python(system: System, program: Path, conda: Path) -> None:
    """Fetches it into `conda` first. Links become files, since a USB stick has none."""
    # The prefix is compiled into some files. It must be a place that no other user of a computer can write.
    options = "--yes", "--quiet", "--no-pyc", "--relocate-prefix", "/opt/sgsandbox", "--platform", system.conda_platform
    run("micromamba", "create", *options, "-p", conda, "--override-channels", "-c", "conda-forge", f"python={PYTHON}")
    unused = shutil.ignore_patterns(*_UNUSED_OF_PYTHON)
    for folder in (system.standard_library, system.extensions):
        shutil.copytree(conda / folder, program / folder, ignore=unused, dirs_exist_ok=True)
    (program / system.interpreter).parent.mkdir(exist_ok=True)
    shutil.copy(conda / system.interpreter, program / system.interpreter)
    binaries = [program / system.interpreter, *(program / system.extensions).glob("*.[ps][yo]*")]
    libraries = _needed_by(binaries, [conda / system.shared_libraries, conda])
    if system is WINDOWS:  # the wheels need Microsoft's C++ libraries, which a bare Windows lacks
        libraries |= {*conda.glob("*140*.dll"), conda / "python3.dll", conda / "ucrtbase.dll"}
    for library in libraries:
        shutil.copy(library, program if system is WINDOWS else program / system.shared_libraries)


def install_libraries(system: System, packages: Path, work: Path) -> None:
    """This clone as a wheel, and the locked versions of all that it and its extras need."""
    run("uv", "export", "--locked", "--no-dev", "--no-emit-project", "--all-extras", "-o", work / "locked.txt")
    run("uv", "build", "--wheel", "-o", work / "wheel")
    target = "--target", packages, "--python-platform", system.wheel_platform, "--python-version", PYTHON
    options = "--only-binary=:all:", "--no-deps", "--link-mode=copy"
    run("uv", "pip", "install", *target, *options, "-r", work / "locked.txt", *(work / "wheel").glob("*.whl"))
    remove_unused(packages)


def remove_unused(packages: Path) -> None:
    unused = [path for pattern in _UNUSED_OF_LIBRARIES for path in packages.glob(pattern)]
    unused += [path for path in packages.glob("panda3d/*") if not _USED_OF_PANDA.fullmatch(path.name)]
    for path in unused:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
