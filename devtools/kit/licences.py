"""The list of what a kit holds, with the place of each part's licence."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path, PurePosixPath

from devtools.kit.systems import FILES

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.I)
_GNU_LICENCES = Path("/usr/share/common-licenses")  # PyAV's wheel lacks the texts for the libraries in it


def _entry(name: str, version: str, licence: str, places: list[Path], kit: Path) -> str:
    return "\n    ".join([f"{name} {version}: {licence}", *(place.relative_to(kit).as_posix() for place in places)])


def _conda_entries(kit: Path, conda: Path) -> Iterator[str]:
    """Of those packages from which a program or a shared library was taken."""
    program = kit / "program"
    taken = {path.name for pattern in ("*.dll", "*.exe", "bin/*", "lib/*.so*") for path in program.glob(pattern)}
    for record in sorted(conda.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        if taken & {PurePosixPath(name).name for name in package["files"]}:
            texts = Path(package["extracted_package_dir"], "info", "licenses")
            places = [shutil.copytree(texts, program / "licences" / package["name"])] if texts.is_dir() else []
            yield _entry(package["name"], package["version"], package["license"], places, kit)


def _licence_of(wheel: metadata.Distribution) -> str:
    fields = wheel.metadata
    classified = [each.rpartition(" :: ")[2] for each in fields.get_all("Classifier", []) if each.startswith("License")]
    free_text = fields.get("License", "").partition("\n")[0]
    return fields.get("License-Expression") or ", ".join(classified) or free_text or "see the text"


def _wheel_entries(kit: Path, packages: Path) -> Iterator[str]:
    for folder in sorted(packages.glob("*.dist-info")):
        wheel = metadata.Distribution.at(folder)
        texts = [path for path in sorted(folder.iterdir()) if _LICENCE_FILE.search(path.name)]
        yield _entry(wheel.name, wheel.version, _licence_of(wheel), texts or [folder / "METADATA"], kit)


def write_licences(kit: Path, conda: Path, packages: Path) -> None:
    (kit / "program" / "licences").mkdir()
    for text in _GNU_LICENCES.glob("*GPL-3"):
        shutil.copy(text, kit / "program" / "licences" / f"{text.name}.txt")
    entries = [*_conda_entries(kit, conda), *_wheel_entries(kit, packages)]
    text = "\n".join([(FILES / "licences.txt").read_text(encoding="utf-8"), *entries, ""])
    (kit / "Licences.txt").write_text(text, encoding="utf-8")
