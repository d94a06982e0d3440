"""The keys of the camera and of materials. None of them changes what grows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import MISSING, replace
from itertools import pairwise
from typing import Any, NamedTuple

from sgsandbox.grammar.formula import Value, uses
from sgsandbox.grammar.limits import COORDINATE
from sgsandbox.grammar.schema.common import FIXED, Conflicts, Coordinates
from sgsandbox.grammar.schema.film_time import END, TimedAngle, TimedNumber, at_time
from sgsandbox.grammar.schema.kinds import ListOf, Section, Settings, setting
from sgsandbox.grammar.schema.scalars import Angle, Number, Switch, Triple, Vector, Word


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
MOST_MARKS = 100
POSE = ("azimuth", "elevation", "target", "distance")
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


class Mark(Settings):
    """A view that a film's camera passes through."""

    azimuth: float = setting(Angle(variables=()), MISSING, "Round the z axis. From 0 to 360 is a whole turn.")
    elevation: float = setting(Angle(-90, 90, variables=()), MISSING, "Above the horizon.")
    target: Coordinates = setting(Triple(FIXED), MISSING, "The point that it looks at.")
    distance: float = setting(Number(1e-3, COORDINATE, variables=()), MISSING, "From the target.")


def _among(marks: Sequence[Mark], time: float) -> dict[str, Any]:
    """The keys of a mark, on a smooth curve that passes through the marks at even times and never overshoots one."""
    rows = [(each.azimuth, each.elevation, math.log(each.distance), *each.target) for each in marks]
    is_closed = replace(marks[-1], azimuth=marks[0].azimuth) == marks[0] and math.isclose(
        math.remainder(marks[-1].azimuth - marks[0].azimuth, 360), 0, abs_tol=1e-6
    )
    index = max(min(int(time * (len(rows) - 1)), len(rows) - 2), 0)
    part, values = time * (len(rows) - 1) - index, []
    for column in zip(*rows, strict=True):
        gaps = [last - first for first, last in pairwise(column)] or [0.0]
        before, gap, after = [gaps[-1 if is_closed else 0], *gaps, gaps[0 if is_closed else -1]][index : index + 3]
        leaving, arriving = (2 * gap * other / (gap + other) if gap * other > 0 else 0.0 for other in (before, after))
        bend = part * (1 - part) * ((leaving - gap) * (1 - part) - (arriving - gap) * part)
        values.append(column[index] + gap * part + bend)
    azimuth, elevation, zoom, *target = values
    return {"azimuth": azimuth, "elevation": elevation, "target": tuple(target), "distance": math.exp(zoom)}


class CameraSettings(Settings):
    """Where pictures are taken from, and where the window first looks from. A bare word is the `view`.

    Its numbers may use `time`, which runs from 0 to 1 over a film, and is 1 in a picture.
    """

    view: str = setting(Word(*VIEWS), "corner", "A named direction. From `front` on, they are orthographic.")
    azimuth: Value | None = setting(
        TimedAngle(), None, "Round the z axis; 0 looks along +y.", default_text="the view's"
    )
    elevation: Value | None = setting(TimedAngle(-90, 90), None, "Above the horizon.", default_text="the view's")
    orthographic: bool | None = setting(Switch(), None, "Has no perspective.", default_text="the view's")
    target: Vector | None = setting(
        Triple(TimedNumber()), None, "The point that it looks at.", default_text="the artefact's middle"
    )
    distance: Value | None = setting(TimedNumber(1e-3), None, "From the target.", default_text="fills the frame")
    lens: Value | None = setting(
        TimedNumber(8, 2000),
        None,
        "Its focal length in millimetres, for a frame 24 mm high.",
        default_text="about 42",
        slider=(14, 200),
    )
    focus: Value | None = setting(TimedNumber(1e-3), None, "How far ahead it is sharp.", default_text="at the target")
    aperture: Value | None = setting(
        TimedNumber(0.1, 1000),
        None,
        "An f-number: the lower, the more a fine picture blurs what is out of focus.",
        default_text="all is sharp",
        slider=(0.7, 16),
    )
    lit_from: Value | None = setting(
        TimedAngle(),
        None,
        "The azimuth that lights count from. The window saves it, so that a turned view stays lit as it was.",
        default_text="`azimuth`",
    )
    follow: bool = setting(Switch(), False, "In a film of the growth, it frames what is there at each moment.")
    marks: tuple[Mark, ...] = setting(
        ListOf(Section(lambda: Mark), most=MOST_MARKS), (), "In a film, it glides through these views at even times."
    )

    def conflicts(self) -> Conflicts:
        for key in (*POSE, "follow") if self.marks else ():
            if getattr(self, key) is not None and getattr(self, key) is not False:
                yield key, f"the marks already say where the camera is. Remove {key}, or the marks."
        if self.follow and self.target and self.distance:
            yield "follow", "to follow, the camera must be free to choose its target or its distance. Remove one."

    def at(self, time: float) -> Any:
        """The same section with plain numbers, and no marks."""
        return replace(at_time(self, time), marks=(), **(_among(self.marks, time) if self.marks else {}))

    @property
    def moves(self) -> bool:
        """Whether its place or its direction changes over a film by itself."""
        return bool(self.marks) or uses(tuple(getattr(self, key) for key in POSE), "time")

    @property
    def tilts(self) -> bool:
        """Whether it is free to rise over a flat artefact."""
        return self.view == "corner" and self.elevation is None and not self.marks

    @property
    def light_azimuth(self) -> float:
        given = self.at(END).lit_from
        return self.viewpoint.azimuth if given is None else float(given)

    def light_azimuth_at(self, azimuth: float) -> float:
        """In a film, the lights turn with the camera."""
        return self.light_azimuth + azimuth - self.viewpoint.azimuth

    @property
    def viewpoint(self) -> Viewpoint:
        """The named view, with what the other keys change in it."""
        still = self.at(END)
        given = (still.azimuth, still.elevation, still.orthographic)
        azimuth, elevation, orthographic = (
            named if own is None else own for own, named in zip(given, VIEWS[self.view], strict=True)
        )
        return Viewpoint(float(azimuth), float(elevation), bool(orthographic))


OVER_A_TERRAIN: dict[str, Any] = {"azimuth": 0.0, "elevation": 55.0}  # so that a map reads as it was typed
CAMERA = Section(lambda: CameraSettings, shorthand=lambda node: ("view",))
