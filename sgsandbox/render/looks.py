"""The named looks. Each field is a uniform of the shaders, and colours are linear."""

from typing import NamedTuple

Color = tuple[float, float, float]


class Look(NamedTuple):
    sunlight: Color
    skylight: Color
    bounce: Color  # the light that comes up from the ground
    backlight: Color  # a rim light, on edges that face away from the sun
    ground: Color
    horizon: Color
    zenith: Color
    sun_angles: tuple[float, float]  # degrees around from the camera, and above the horizon
    sun_width: float  # the penumbra's width for each unit of distance from the shadow's caster
    occlusion_exponent: float = 1.0  # the exponent applied to ambient occlusion
    color_override: tuple[float, float, float, float] = (0, 0, 0, 0)  # one colour for all solids, and how much of it
    glow: float = 1.0  # how bright a glowing material is
    bloom: float = 0.2  # how much of that light spreads over the picture
    scent_glow: float = 0.0
    vignette: float = 0.3
    pixel_rows: int = 0  # if not 0, the picture is flat, with about this many squares along its shorter side

    def square_side(self, size: tuple[int, int]) -> int:
        """The side in pixels of one square of the pixel look."""
        return max(1, round(min(size) / self.pixel_rows))


LOOKS = {
    "studio": Look(
        sunlight=(1.12, 1.0, 0.82),
        skylight=(0.62, 0.70, 0.84),
        bounce=(0.56, 0.51, 0.45),
        backlight=(0.16, 0.19, 0.24),
        ground=(0.52, 0.50, 0.47),
        horizon=(0.80, 0.79, 0.775),
        zenith=(0.42, 0.52, 0.66),
        sun_angles=(-58, 48),
        sun_width=0.011,
        glow=1.5,
    ),
    "dusk": Look(
        sunlight=(1.9, 0.92, 0.38),
        skylight=(0.13, 0.15, 0.30),
        bounce=(0.12, 0.06, 0.05),
        backlight=(0.22, 0.30, 0.70),
        ground=(0.032, 0.042, 0.082),
        horizon=(0.075, 0.036, 0.062),
        zenith=(0.004, 0.007, 0.028),
        sun_angles=(-68, 22),
        sun_width=0.015,
        glow=2.2,
        bloom=0.55,
        scent_glow=1.3,
        vignette=0.9,
    ),
    "clay": Look(
        sunlight=(0.85, 0.77, 0.66),
        skylight=(0.72, 0.74, 0.80),
        bounce=(0.62, 0.56, 0.51),
        backlight=(0.10, 0.10, 0.11),
        ground=(0.25, 0.235, 0.225),
        horizon=(0.34, 0.32, 0.30),
        zenith=(0.22, 0.21, 0.205),
        sun_angles=(-55, 52),
        sun_width=0.06,
        occlusion_exponent=1.6,
        color_override=(0.80, 0.70, 0.60, 1),
        glow=0.0,
        vignette=0.5,
    ),
    "pixel": Look(
        sunlight=(1, 1, 1),
        skylight=(0.56, 0.55, 0.68),
        bounce=(0, 0, 0),
        backlight=(0, 0, 0),
        ground=(0.89, 0.85, 0.76),
        horizon=(0.89, 0.85, 0.76),
        zenith=(0.89, 0.85, 0.76),
        sun_angles=(-45, 55),
        sun_width=0.0,
        glow=0.0,
        vignette=0.0,
        pixel_rows=180,
    ),
}
