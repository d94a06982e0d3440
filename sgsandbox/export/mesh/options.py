"""What goes into a mesh, and how."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from sgsandbox.errors import InputError
from sgsandbox.geometry.meshes import SIDES, USUAL_DETAIL

_MILLIMETRES = (0.001, 100_000)
_UNITS = {"mm": 1.0, "cm": 10.0, "in": 25.4}
_LENGTH = re.compile(rf"(\d+(?:\.\d*)?|\.\d+)\s*({'|'.join(_UNITS)})")


def _millimetres(name: str, length: object) -> float:
    least, most = _MILLIMETRES
    typed = _LENGTH.fullmatch(length.strip().lower()) if isinstance(length, str) else None
    value = float(typed[1]) * _UNITS[typed[2]] if typed else length
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(
            f"{name} cannot be {length!r}. Give millimetres as a number from {least} to {most:,}, "
            f"or a length such as 2.5cm, with one of the units {', '.join(_UNITS)}."
        )
    return float(value)


@dataclass(frozen=True, kw_only=True)
class MeshOptions:
    agents: bool = False  # as well as the blocks
    templates: Collection[str] = ()  # only these, be they blocks or agents; none means all
    detail: int = USUAL_DETAIL  # of what is round
    paths: Literal["curves", "tubes"] | None = None
    solid: bool = False
    # The rest are for a solid, and lengths are millimetres. Text with a unit, such as "8cm", is converted.
    height: float | None = None  # with the plate; None makes a unit a millimetre
    base: float | None = None  # the thickness of a plate underneath
    thickness: float | None = None  # the least of any part
    drop_loose: bool = False

    def __post_init__(self) -> None:
        names = (self.templates,) if isinstance(self.templates, str) else self.templates
        if not isinstance(names, Collection) or not all(isinstance(name, str) for name in names):
            raise InputError(f"templates cannot be {self.templates!r}. Give a list of templates' names.")
        object.__setattr__(self, "templates", tuple(names))
        for switch in ("agents", "solid", "drop_loose"):
            if not isinstance(getattr(self, switch), bool):
                raise InputError(f"{switch} cannot be {getattr(self, switch)!r}. Use True or False.")
        if isinstance(self.detail, bool | float) or self.detail not in list(SIDES):
            raise InputError(f"detail cannot be {self.detail!r}. Use a whole number from {min(SIDES)} to {max(SIDES)}.")
        if self.paths not in (None, "curves", "tubes"):
            raise InputError(f"paths cannot be {self.paths!r}. Use curves or tubes.")
        self._check_solid()

    def _check_solid(self) -> None:
        given = {name: getattr(self, name) for name in ("height", "base", "thickness")}
        lengths = {name: _millimetres(name, length) for name, length in given.items() if length is not None}
        for name, length in lengths.items():
            object.__setattr__(self, name, length)
            if name != "height" and length >= (height := lengths.get("height", math.inf)):
                raise InputError(f"A {name} of {length:g} mm does not fit in a height of {height:g} mm. Lessen it.")
        for name in (*lengths, "drop_loose"):
            if getattr(self, name) and not self.solid:
                raise InputError(f"{name} applies only to a solid. Ask for solid too, or leave {name} out.")
        if self.solid and self.paths == "curves":
            raise InputError("Curves have no thickness, so they cannot be part of a solid. Make the paths tubes.")
