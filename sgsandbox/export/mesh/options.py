"""What goes into a mesh, and how."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from sgsandbox.errors import InputError
from sgsandbox.geometry.meshes import SIDES, USUAL_DETAIL

_MILLIMETRES = (0.001, 100_000)


@dataclass(frozen=True, kw_only=True)
class MeshOptions:
    agents: bool = False  # as well as the blocks
    templates: Collection[str] = ()  # only these, be they blocks or agents; none means all
    detail: int = USUAL_DETAIL  # of what is round
    paths: Literal["curves", "tubes"] | None = None
    solid: bool = False
    # The rest are for a solid, and lengths are millimetres.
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
        least, most = _MILLIMETRES
        lengths = {name: getattr(self, name) for name in ("height", "base", "thickness")}
        for name, length in lengths.items():
            if length is None:
                continue
            if isinstance(length, bool) or not isinstance(length, Real) or not least <= float(length) <= most:
                raise InputError(
                    f"{name} cannot be {length!r}. Give millimetres as a number from {least} to {most:,}, with no unit."
                )
            if name != "height" and self.height is not None and float(length) >= self.height:
                raise InputError(f"A {name} of {length} mm does not fit in a height of {self.height} mm. Lessen it.")
        for name in (*lengths, "drop_loose"):
            if getattr(self, name) and not self.solid:
                raise InputError(f"{name} applies only to a solid. Ask for solid too, or leave {name} out.")
        if self.solid and self.paths == "curves":
            raise InputError("Curves have no thickness, so they cannot be part of a solid. Make the paths tubes.")
