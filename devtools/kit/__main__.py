"""Builds folders that run sgsandbox with nothing installed. See docs/kit.md."""

import argparse
import platform
import sys
from pathlib import Path

from devtools.kit.building import build
from devtools.kit.systems import PYTHON, ROOT, SYSTEMS
from devtools.kit.tools import BuildError, check_tools


def _build_all(names: list[str], folder: Path) -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise BuildError("Kits are built on Linux for x86-64. On Windows, use WSL.")
    if not platform.python_version().startswith(f"{PYTHON}."):
        raise BuildError(f"Kits are built with Python {PYTHON}, which they hold. Use: uv run python -m devtools.kit")
    kits = {SYSTEMS[name]: folder / f"sgsandbox-{name}" for name in names}
    for system, kit in kits.items():
        if kit.exists():  # someone may have saved work in it
            raise BuildError(f"{kit} exists. Delete it, or choose another folder with --out.")
        check_tools(system)
    for system, kit in kits.items():
        build(system, kit, lambda step, name=kit.name: print(f"{name}: {step}", flush=True))
        sizes = [path.stat().st_size for path in kit.rglob("*") if path.is_file()]
        print(f"Wrote {kit}: {sum(sizes) / 1e6:.0f} MB in {len(sizes):,} files")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m devtools.kit", description=__doc__)
    parser.add_argument("system", nargs="?", choices=SYSTEMS, help="Default: both.")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="FOLDER", help="Default: dist.")
    given = parser.parse_args(arguments)
    try:
        _build_all([given.system] if given.system else list(SYSTEMS), given.out.absolute())
    except (BuildError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
