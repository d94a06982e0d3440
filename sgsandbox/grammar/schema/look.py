"""The keys that say how a world is shown. None of them changes what grows."""

from __future__ import annotations

from dataclasses import dataclass

from sgsandbox.grammar.kinds import Section, Settings, setting
from sgsandbox.grammar.limits import COORDINATE
from sgsandbox.grammar.scalars import Angle, Number, Triple, Word
from sgsandbox.grammar.schema.common import FIXED, Point

LOOK = Word("studio", "dusk", "clay", "pixel")
MATERIAL = Word("matt", "metal", "glowing")


@dataclass(frozen=True, kw_only=True)
class Camera(Settings):
    """Where pictures are taken from, and where the window first looks from."""

    azimuth: float = setting(Angle(variables=()), 30.0, "Round the z axis; 0 looks along +y.")
    elevation: float = setting(Angle(-90, 90, variables=()), 14.0, "Above the horizon.")
    target: Point | None = setting(
        Triple(FIXED), None, "The point that it looks at.", default_text="the artefact's middle"
    )
    distance: float | None = setting(
        Number(1e-3, COORDINATE, variables=()), None, "From the target.", default_text="fills the frame"
    )


CAMERA = Section(lambda: Camera)
