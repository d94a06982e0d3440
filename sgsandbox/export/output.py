"""A file to write, resolved once to its format and checked options. Importing this loads no graphics."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sgsandbox.errors import InputError, suggest
from sgsandbox.export.formats import FORMATS, Format, format_of
from sgsandbox.export.options import EXPORT_OPTIONS, ExportOptions


@dataclass(frozen=True)
class Output:
    """It is path-like, so `World.export` takes it in place of a path and options."""

    path: Path
    format: Format
    options: ExportOptions

    def __post_init__(self) -> None:
        if self.options.as_curves and not self.format.has_curves:
            listed = ", ".join(suffix for suffix, each in FORMATS.items() if each.has_curves)
            raise InputError(
                f"A {self.path.suffix} file cannot hold curves. "
                f"Make the {self.options.as_curves} tubes, or use one of {listed}."
            )
        if self.is_for_phones and self.options.as_curves:
            raise _not_for_phones(self.path, "curves")
        if problem := self.format.problem_with(self.size, self.options.fps or self.format.fps):
            raise InputError(f"Cannot write {self.path}: {problem}")

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def size(self) -> tuple[int, int]:
        return self.options.size or self.format.size

    @property
    def fps(self) -> float:
        return float(self.options.fps or self.format.fps)

    @property
    def is_for_phones(self) -> bool:
        return self.format.is_for_phones(instanced=self.options.instanced)

    @property
    def first_file(self) -> Path:
        return self.frame_path(1) if self.format.is_sequence else self.path

    def frame_path(self, number: int) -> Path:
        """The name with the run of # before its suffix as a number of at least that many digits."""
        start, digits = self._numbering
        return self.path.with_stem(f"{start}{number:0{digits}}")

    def also_writes(self, name: str) -> bool:
        """Whether a file of this name is a numbered frame of it, or its companion."""
        if self.format.is_sequence:
            start, digits = self._numbering
            return re.fullmatch(f"{re.escape(start)}[0-9]{{{digits},}}{re.escape(self.path.suffix)}", name) is not None
        return bool(self.format.companion) and name == self.path.stem + self.format.companion

    @property
    def _numbering(self) -> tuple[str, int]:
        start = self.path.stem.rstrip("#")
        return start, len(self.path.stem) - len(start)


def _not_for_phones(path: Path, lacks: str) -> InputError:
    return InputError(f"{path} is for phones, and has no {lacks}. Make it instanced, or write a .usdc.")


def resolve(path: str | os.PathLike[str], options: Mapping[str, Any]) -> Output:
    return path if isinstance(path, Output) and not options else resolve_all([Path(path)], options)[0]


def resolve_all(paths: Sequence[Path], options: Mapping[str, Any]) -> list[Output]:
    """Each path gets the options that its format takes, and every option must suit one. None and False are unset."""
    formats = [format_of(path) for path in paths]
    for name in options:
        if name not in EXPORT_OPTIONS:
            raise InputError(f"There is no option {name!r}. {suggest(name, EXPORT_OPTIONS)}")
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    switches = {name: name in given for name in ("solid", "instanced")}
    taken = [
        {name: value for name, value in given.items() if each.takes(EXPORT_OPTIONS[name], **switches)}
        for each in formats
    ]
    for name in given:
        declared = EXPORT_OPTIONS[name]
        if not any(name in each for each in taken):
            for path, each in zip(paths, formats, strict=True):
                if each.takes(declared, instanced=True):
                    raise _not_for_phones(path, "growth, look or view")
            supported = [suffix for suffix, each in FORMATS.items() if each.takes(declared)]
            listed = ", ".join(
                [
                    *supported,
                    *["numbered frames such as frame-####.png"]
                    * ("film" in declared.formats and "picture" not in declared.formats),
                ]
            )
            target = " or ".join(map(str, paths)) or "a run that writes no file"
            raise InputError(f"The option {name} does not apply to {target}. Leave it out, or write one of: {listed}.")
    return [Output(path, each, ExportOptions(**own)) for path, each, own in zip(paths, formats, taken, strict=True)]
