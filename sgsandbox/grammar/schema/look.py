"""The keys of the camera and of materials. None of them changes what grows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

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
MATERIAL = Word("matt", "metal", "glowing")
OPTICS = ("lens", "focus", "aperture")  # the keys of a camera that stay when it is moved
USUAL_LENS = 12 / math.tan(math.radians(16))  # in millimetres: it sees 32 degrees from top to bottom


class Material(NamedTuple):
    kind: str = "matt"
    roughness: float = 0.7
    opacity: float = 1.0

    @classmethod
    def of(cls, owner: Any) -> Material:
        """Of a template or a kind of link."""
        usual = 0.3 if owner.material == "metal" else 0.7
        return cls(owner.material, usual if owner.roughness is None else owner.roughness, owner.opacity)


def roughness_setting() -> Any:
    meaning = "From polished at 0 to dull at 1."
    return setting(Number(0, 1, variables=()), None, meaning, default_text="`0.7`; `0.3` for metal", slider=(0, 1))


def opacity_setting() -> Any:
    return setting(Number(0, 1, variables=()), 1.0, "Below 1, what is behind it shows through.", slider=(0, 1))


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
    orthographic: bool | None = setting(Switch(), None, "Has no perspective.", default_text="the view's")
    target: Coordinates | None = setting(
        Triple(FIXED), None, "The point that it looks at.", default_text="the artefact's middle"
    )
    distance: float | None = setting(
        Number(1e-3, COORDINATE, variables=()), None, "From the target.", default_text="fills the frame"
    )
    lens: float | None = setting(
        Number(8, 2000, variables=()),
        None,
        "Its focal length in millimetres, for a frame 24 mm high.",
        default_text="about 42",
        slider=(14, 200),
    )
    focus: float | None = setting(
        Number(1e-3, COORDINATE, variables=()), None, "How far ahead it is sharp.", default_text="at the target"
    )
    aperture: float | None = setting(
        Number(0.1, 1000, variables=()),
        None,
        "An f-number: the lower, the more a fine picture blurs what is out of focus.",
        default_text="all is sharp",
        slider=(0.7, 16),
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


OVER_A_TERRAIN: dict[str, Any] = {"azimuth": 0.0, "elevation": 55.0}  # so that a map reads as it was typed
CAMERA = Section(lambda: CameraSettings, shorthand=lambda node: ("view",))
