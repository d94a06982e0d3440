"""The keys that say how a world is shown. None of them changes what grows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from sgsandbox.grammar.limits import COORDINATE
from sgsandbox.grammar.schema.common import FIXED, Coordinates
from sgsandbox.grammar.schema.kinds import Section, Settings, setting
from sgsandbox.grammar.schema.scalars import Angle, Number, Switch, Triple, Word


class Viewpoint(NamedTuple):
    azimuth: float
    elevation: float
    orthographic: bool


VIEWS = {
    "corner": Viewpoint(30, 14, False),
    "low": Viewpoint(30, 2, False),
    "aerial": Viewpoint(30, 48, False),
    "front": Viewpoint(0, 0, True),
    "back": Viewpoint(180, 0, True),
    "left": Viewpoint(270, 0, True),
    "right": Viewpoint(90, 0, True),
    "top": Viewpoint(0, 90, True),
    "bottom": Viewpoint(0, -90, True),
    "isometric": Viewpoint(45, math.degrees(math.atan(0.5**0.5)), True),
}
LOOK = Word("studio", "dusk", "clay", "pixel")
MATERIAL = Word("matt", "metal", "glowing")


@dataclass(frozen=True, kw_only=True)
class CameraSettings(Settings):
    """Where pictures are taken from, and where the window first looks from. A bare word is the `view`."""

    view: str = setting(Word(*VIEWS), "corner", "A named direction. From `front` on, they are orthographic.")
    azimuth: float | None = setting(
        Angle(variables=()), None, "Round the z axis; 0 looks along +y.", default_text="the view's"
    )
    elevation: float | None = setting(
        Angle(-90, 90, variables=()), None, "Above the horizon.", default_text="the view's"
    )
    orthographic: bool | None = setting(
        Switch(), None, "Pictures have no perspective. The window always has.", default_text="the view's"
    )
    target: Coordinates | None = setting(
        Triple(FIXED), None, "The point that it looks at.", default_text="the artefact's middle"
    )
    distance: float | None = setting(
        Number(1e-3, COORDINATE, variables=()), None, "From the target.", default_text="fills the frame"
    )

    @property
    def tilts(self) -> bool:
        """Whether it is free to rise over a flat artefact."""
        return self.view == "corner" and self.elevation is None

    @property
    def viewpoint(self) -> Viewpoint:
        """The named view, with what the other keys change in it."""
        given = (self.azimuth, self.elevation, self.orthographic)
        azimuth, elevation, orthographic = (
            named if own is None else own for own, named in zip(given, VIEWS[self.view], strict=True)
        )
        return Viewpoint(float(azimuth), float(elevation), bool(orthographic))


OVER_A_TERRAIN = CameraSettings(azimuth=0.0, elevation=55.0)  # so that a map reads as it was typed
CAMERA = Section(lambda: CameraSettings, shorthand=lambda node: ("view",))
