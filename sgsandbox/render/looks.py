"""A look's settings as the numbers that the shaders take. Colours are linear, unless they say otherwise."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sgsandbox.geometry.solids import Floats, to_linear
from sgsandbox.grammar.schema.lighting import FURTHER_LIGHTS, LookSettings, in_full
from sgsandbox.render.camera import axes_toward

Color = tuple[float, float, float]
_DARK = 0.1  # on a ground or a background that is darker, scents glow
_PIXEL_ROWS = 180


class _Style(NamedTuple):
    """What a preset has besides its settings."""

    horizon: Color = (0.8, 0.8, 0.8)  # these two show where there is no `background`
    zenith: Color = (0.8, 0.8, 0.8)
    bounce: Color | None = None  # the light that comes up from its own ground
    backlight: Color = (0, 0, 0)  # a rim light, on edges that face away from the sun
    occlusion_exponent: float = 1.0
    color_override: tuple[float, float, float, float] = (0, 0, 0, 0)  # one colour for all solids, and how much of it


_STYLES = {
    "studio": _Style((0.80, 0.79, 0.775), (0.42, 0.52, 0.66), (0.56, 0.51, 0.45), (0.16, 0.19, 0.24)),
    "dusk": _Style((0.075, 0.036, 0.062), (0.004, 0.007, 0.028), (0.12, 0.06, 0.05), (0.22, 0.30, 0.70)),
    "clay": _Style(
        (0.34, 0.32, 0.30), (0.22, 0.21, 0.205), (0.62, 0.56, 0.51), (0.10, 0.10, 0.11), 1.6, (0.80, 0.70, 0.60, 1)
    ),
    "pixel": _Style((0.89, 0.85, 0.76), (0.89, 0.85, 0.76)),
}


def _radiance(light: Any) -> Floats:
    radiance: Floats = to_linear(np.array(light.color)) * light.strength
    return radiance


def _on_ground(settings: Any) -> Floats:
    lights = (settings.sun, *settings.lights)
    direct = sum(_radiance(each) * max(math.sin(math.radians(each.elevation)), 0) for each in lights)
    total: Floats = _radiance(settings.sky) + direct + 1e-6
    return total


class Look:
    def __init__(self, look: str | LookSettings) -> None:
        self.settings = settings = in_full(look)
        self.lights = (settings.sun, *settings.lights)
        self.is_flat = settings.preset == "pixel"
        self.has_ground, self.mirrors = settings.ground != "none", settings.ground == "mirror"
        self._style = _STYLES.get(settings.preset, _Style())
        self._shows_ground = not isinstance(settings.ground, str)
        # In sRGB, from top to bottom. It is laid behind the finished picture, so that nothing changes it.
        self.background = settings.background
        if not self.background and self.has_ground and not self._shows_ground:
            self.background = [np.power(each, 1 / 2.2) for each in (self._style.zenith, self._style.horizon)]
        floor = settings.ground if self._shows_ground else self.background and self.background[-1]
        self._ground = np.array(self._style.horizon) if floor is None else to_linear(np.array(floor))
        self.scent_glow = 1.3 if self._ground.max() < _DARK and not self.is_flat else 0.0

    def square_side(self, size: tuple[int, int]) -> int:
        """The side in pixels of one square of the pixel look."""
        return max(1, round(min(size) / _PIXEL_ROWS))

    def _bounce(self) -> Floats:
        settings, preset = self.settings, in_full(self.settings.preset)
        if self._style.bounce and (settings.ground == preset.ground or not self.has_ground):
            bounce: Floats = self._style.bounce * _on_ground(settings) / _on_ground(preset)
        else:
            bounce = 0.5 * self._ground * _on_ground(settings) + 0.15 * _radiance(settings.sky)
        return bounce

    def uniforms(self, *, transparent: bool) -> dict[str, ArrayLike]:
        settings, is_backed = self.settings, bool(self.background) and not transparent
        top, bottom = (self.background[0], self.background[-1]) if is_backed else ((0, 0, 0), (0, 0, 0))
        light_colors = np.zeros((4, 1 + FURTHER_LIGHTS))  # a column each, with its angular radius as a tangent
        for column, light in zip(light_colors.T, self.lights, strict=False):
            column[:] = *_radiance(light), math.tan(math.radians(light.softness / 2))
        return self._style._asdict() | {
            "bounce": self._bounce(),
            "backlight": np.multiply(
                self._style.backlight, settings.sky.strength / in_full(settings.preset).sky.strength
            ),
            "sunlight": light_colors[:3, 0],
            "sun_width": light_colors[3, 0],
            "light_colors": light_colors,
            "light_count": len(self.lights),
            "skylight": _radiance(settings.sky),
            "ground": self._ground,
            "shows_ground": self._shows_ground and not transparent,
            "mirrors": self.mirrors,
            "background_top": (*top, is_backed),
            "background_bottom": (*bottom, is_backed),
            "exposure": 2.0**settings.exposure,
            "fog": min(settings.fog, 0.999),
            "glow": settings.glow,
            "bloom": settings.bloom,
            "scent_glow": self.scent_glow,
            "vignette": 0.0 if transparent else settings.vignette,
        }

    def light_angles(self, camera_azimuth: float, usual_azimuth: float) -> list[tuple[float, float]]:
        """The azimuth and elevation in the world of each light, the sun first."""
        origins = {"world": 0.0, "camera": camera_azimuth, None: usual_azimuth}
        return [(origins[light.fixed_to] + light.azimuth, light.elevation) for light in self.lights]


def light_directions(angles: list[tuple[float, float]]) -> Floats:
    """A column toward each light."""
    directions = np.zeros((4, 1 + FURTHER_LIGHTS))
    directions[:3, : len(angles)] = np.transpose([axes_toward(*each)[2] for each in angles])
    return directions
