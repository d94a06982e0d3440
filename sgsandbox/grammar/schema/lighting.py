"""The keys of a look, and the named looks, which are written in those keys."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from sgsandbox.grammar.formula import Value
from sgsandbox.grammar.parse.nodes import Node, from_python
from sgsandbox.grammar.problems import InvalidValue, Location, Report
from sgsandbox.grammar.schema.film_time import END, TimedAngle, TimedNumber, at_time
from sgsandbox.grammar.schema.kinds import NO, KeyPath, ListOf, Reader, Section, Settings, normalize_key, setting
from sgsandbox.grammar.schema.phrases import format_list
from sgsandbox.grammar.schema.scalars import Paint, Srgb, Word

FURTHER_LIGHTS = 3
GROUNDS = ("shadow", "mirror", "none")
_UNLESS_GIVEN: dict[str, Any] = {"exposure": 0, "fog": 0, "glow": 1.5, "bloom": 0.2, "vignette": 0}


def _light(color: str, strength: float, azimuth: float, elevation: float, softness: float) -> dict[str, Any]:
    return {"color": color, "strength": strength, "azimuth": azimuth, "elevation": elevation, "softness": softness}


PRESETS: dict[str, dict[str, Any]] = {
    "studio": {
        "ground": "#bfbcb6",
        "sky": {"color": "#dfebff", "strength": 0.84},
        "sun": _light("#fff3de", 1.12, -58, 48, 1.26),
        "vignette": 0.3,
    },
    "dusk": {
        "ground": "#323a51",
        "sky": {"color": "#b0bcff", "strength": 0.3},
        "sun": _light("#ffb97c", 1.9, -68, 22, 1.72),
        "glow": 2.2,
        "bloom": 0.55,
        "vignette": 0.9,
    },
    "clay": {
        "ground": "#898582",
        "sky": {"color": "#f3f6ff", "strength": 0.8},
        "sun": _light("#fff4e4", 0.85, -55, 52, 6.87),
        "glow": 0,
        "vignette": 0.5,
    },
    "pixel": {
        "ground": "#f2ede2",
        "sky": {"color": "#eae8ff", "strength": 0.68},
        "sun": _light("white", 1, -45, 55, 0),
        "glow": 0,
    },
    "paper": {
        "background": "white",
        "ground": "shadow",
        "sky": {"color": "white", "strength": 0.8},
        "sun": _light("#fffaf2", 0.8, -50, 55, 20),
    },
    "noon": {
        "background": ["#2f7fd8", "#d5ecfa"],
        "ground": "#d9bd8c",
        "sky": {"color": "#b5d3ff", "strength": 0.6},
        "sun": _light("#fff6e0", 1.5, -40, 64, 0.6),
    },
    "mist": {
        "background": ["#aebfc0", "#e4e9e2"],
        "ground": "#7f9184",
        "sky": {"color": "#eef8f6", "strength": 0.9},
        "sun": _light("#fff0d0", 0.9, 130, 30, 14),
        "fog": 0.14,
    },
    "noir": {
        "background": "black",
        "ground": "none",
        "sky": {"color": "white", "strength": 0.07},
        "sun": _light("#fff6ea", 2.2, -78, 32, 5),
        "lights": [_light("#cfe0ff", 2.4, 140, 25, 10)],
    },
    "neon": {
        "background": ["#1c0838", "#05020d"],
        "ground": "mirror",
        "sky": {"color": "#9c8cff", "strength": 0.2},
        "sun": _light("#ff8ad4", 2.2, -70, 30, 10),
        "lights": [_light("#70e6ff", 2.0, 85, 22, 10)],
        "glow": 2.6,
        "bloom": 0.7,
    },
    "abyss": {
        "background": ["#0f6c8c", "#020d1e"],
        "ground": "#173947",
        "sky": {"color": "#62c4f0", "strength": 0.4},
        "sun": _light("#d0fff4", 1.9, -30, 74, 12),
        "fog": 0.2,
        "glow": 2.2,
        "bloom": 0.55,
    },
}


class Ground(Paint):
    noun = f"{', '.join(f'`{word}`' for word in GROUNDS)}, or a colour"

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if (word := normalize_key(node.text)) in (*GROUNDS, *NO):
            return "none" if word in NO else word
        try:
            return super().read(node, path, reader)
        except InvalidValue as problem:
            raise InvalidValue(f"{problem} A ground can also be one of: {', '.join(GROUNDS)}.") from problem


def _of_preset(kind: Any, help: str, slider: tuple[float, float] | None = None) -> Any:
    return setting(kind, None, help, default_text="the preset's", slider=slider)


class Sky(Settings):
    """The light that comes from all above. A bare colour is its `color`."""

    color: Srgb | None = _of_preset(Paint(), "Its colour.")
    strength: Value | None = _of_preset(
        TimedNumber(0, 100), "At 1, it shows a level surface in its own colour.", (0, 2)
    )


class Light(Settings):
    """A distant light. What it leaves out is the preset's for the sun, and as below for a further light."""

    color: Srgb | None = setting(Paint(), None, "Its colour.", default_text="`white`")
    strength: Value | None = setting(
        TimedNumber(0, 100),
        None,
        "At 1, it shows what faces it in its own colour.",
        default_text="`0.6`",
        slider=(0, 4),
    )
    azimuth: Value | None = setting(
        TimedAngle(), None, "Round the z axis; -90 is from the left.", default_text="`70`", slider=(-180, 180)
    )
    elevation: Value | None = setting(
        TimedAngle(-90, 90), None, "Above the horizon.", default_text="`25`", slider=(-90, 90)
    )
    softness: Value | None = setting(
        TimedNumber(0, 90), None, "Its width in degrees, which blurs its shadows.", default_text="`10`", slider=(0, 40)
    )
    fixed_to: str | None = setting(
        Word("world", "camera"),
        None,
        "What its azimuth is counted from.",
        default_text="the camera, but it stays put while you turn the window's view",
    )


_FURTHER_LIGHT = Light(color=(1.0, 1.0, 1.0), strength=0.6, azimuth=70.0, elevation=25.0, softness=10.0)
_LIGHT = Section(lambda: Light, shorthand=lambda node: ("color",))


class LookSettings(Settings):
    """The light, ground and background. A bare word is the `preset`. Its numbers may use `time`."""

    preset: str = setting(Word(*PRESETS), "studio", "The named look that the other keys change.")
    background: tuple[Srgb, ...] | None = _of_preset(
        ListOf(Paint(), most=2, filled=True), "A colour that comes out exactly as typed, or two from top to bottom."
    )
    ground: Srgb | str | None = setting(
        Ground(),
        None,
        "`shadow` shows only the shadows on it, and `mirror` the reflections too.",
        default_text="the preset's; with a `background`, `shadow` in place of a colour",
    )
    sky: Sky | None = _of_preset(Section(lambda: Sky, shorthand=lambda node: ("color",)), "The light from all above.")
    sun: Light | None = _of_preset(_LIGHT, "The main light.")
    lights: tuple[Light, ...] | None = _of_preset(
        ListOf(_LIGHT, most=FURTHER_LIGHTS), f"Up to {FURTHER_LIGHTS} further lights."
    )
    exposure: Value | None = _of_preset(TimedNumber(-10, 10), "In stops: 1 more is twice as bright.", (-3, 3))
    fog: Value | None = _of_preset(TimedNumber(0, 1), "How much of what is at the camera's target it hides.", (0, 0.9))
    glow: Value | None = _of_preset(TimedNumber(0, 100), "How bright the material `glowing` is.", (0, 8))
    bloom: Value | None = _of_preset(TimedNumber(0, 10), "How strong the halo round what glows is.", (0, 2))
    vignette: Value | None = _of_preset(TimedNumber(0, 2), "Darkens the corners, but not a `background`.", (0, 2))

    def phrase(self) -> str:
        changed = [key for key, value in vars(self).items() if key != "preset" and value is not None]
        return f"{self.preset}, with its own {format_list(changed)}"


class _NameOrSettings(Section):
    """A look that only names a preset is read as that name."""

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        look = super().read(node, path, reader)
        return look.preset if isinstance(look, LookSettings) and look == LookSettings(preset=look.preset) else look


LOOK = _NameOrSettings(lambda: LookSettings, shorthand=lambda node: ("preset",))
_Part = TypeVar("_Part", bound=Settings)


def _over(own: _Part, base: _Part) -> _Part:
    given = {key: value for key, value in vars(own).items() if value is not None}
    for key, value in given.items():
        if isinstance(value, Settings):
            given[key] = _over(value, getattr(base, key))
    return replace(base, **given)


@cache
def _preset(name: str) -> LookSettings:
    node, path = from_python({"preset": name, "lights": []} | _UNLESS_GIVEN | PRESETS[name], Location("")), ("look",)
    look: LookSettings = LOOK.read(LOOK.normalize(node, path, Report()), path, Reader(Report()))
    return look


def _completed(lights: Iterable[Light] | None) -> tuple[Light, ...]:
    return tuple(_over(light, _FURTHER_LIGHT) for light in lights or ())


def in_full(look: str | LookSettings) -> Any:
    """The look in a still picture, with every key set apart from `background` and `fixed_to`."""
    if isinstance(look, str):
        return _preset(look)
    full = _over(at_time(look, END), _preset(look.preset))
    has_bare_ground = look.background and look.ground is None and not isinstance(full.ground, str)
    return replace(full, ground="shadow" if has_bare_ground else full.ground, lights=_completed(full.lights))
