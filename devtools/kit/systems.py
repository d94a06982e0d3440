"""What differs between the kits."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
FILES = Path(__file__).parent / "files"
PYTHON = (ROOT / ".python-version").read_text().strip()


@dataclass(frozen=True)
class System:
    name: str
    conda_platform: str
    wheel_platform: str
    interpreter: str  # this and the following are within conda's folder, and within the kit's `program`
    standard_library: str
    extensions: str
    shared_libraries: str
    tools: tuple[str, ...]  # that the build runs, besides those of every kit

    @property
    def packages(self) -> str:
        return f"{self.standard_library}/site-packages"


WINDOWS = System(
    name="windows",
    conda_platform="win-64",
    wheel_platform="x86_64-pc-windows-msvc",
    interpreter="python.exe",
    standard_library="Lib",
    extensions="DLLs",
    shared_libraries="Library/bin",
    tools=("wine", "wineserver", "x86_64-w64-mingw32-gcc"),
)
LINUX = System(
    name="linux",
    conda_platform="linux-64",
    wheel_platform="x86_64-manylinux_2_28",
    interpreter=f"bin/python{PYTHON}",
    standard_library=f"lib/python{PYTHON}",
    extensions=f"lib/python{PYTHON}/lib-dynload",
    shared_libraries="lib",
    tools=("gcc",),
)
SYSTEMS = {system.name: system for system in (WINDOWS, LINUX)}
