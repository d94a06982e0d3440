"""Ready-made flights and palettes."""

import colorsys
from typing import NamedTuple


class Preset(NamedTuple):
    description: str
    settings: dict[str, object]


def _flight(
    description: str,
    *,
    limits: tuple[float, float],
    flocking: tuple[float, float, float] = (0, 0, 0),
    random: float = 0,
    direction: float = 0,
    urges: tuple[dict[str, float], ...] = (),
) -> Preset:
    """Every preset gives every key, so that it hides all of an extended template's values."""
    keys = ("max_velocity", "max_acceleration", "separation", "alignment", "cohesion")
    settings: dict[str, object] = dict(zip(keys, (*limits, *flocking), strict=True))
    return Preset(description, settings | {"random": random, "direction": direction, "urges": list(urges)})


FLIGHTS = {
    "plain": _flight("Ignores others and flies along its heading.", limits=(0.5, 0.25), direction=0.1),
    "coast": _flight("Has no urges: keeps the velocity that it was given.", limits=(1, 0.25)),
    "paper": _flight(
        "The paper's weights and speed limit, which outruns the default view.",
        limits=(40, 40),
        flocking=(0.4, 0.7, 0.7),
        random=0.4,
        direction=0.1,
    ),
    "birds": _flight(
        "Lines up in wide, fast flocks.",
        limits=(0.8, 0.1),
        flocking=(0.3, 0.25, 0.006),
        random=0.02,
        urges=({"pace": 0.7, "weight": 0.3},),
    ),
    "fish": _flight(
        "Packs into tight, slow schools.",
        limits=(0.4, 0.08),
        flocking=(0.15, 0.15, 0.03),
        random=0.02,
        urges=({"pace": 0.3, "weight": 0.3},),
    ),
    "gnats": _flight(
        "Dances on the spot in a cloud, every one its own way.",
        limits=(0.5, 0.3),
        flocking=(0.3, 0, 0.06),
        random=0.2,
    ),
    "smoke": _flight(
        "Drifts upward along smooth swirls.",
        limits=(0.3, 0.1),
        direction=0.04,
        urges=({"noise": 10, "weight": 0.08},),
    ),
}

PALETTES = {
    "autumn": "#5b2a1a #a63d1e #d9731f #eeb333",
    "forest": "#2f2418 #2f5a2a #5c9432 #b5d65a",
    "ocean": "#0d2a52 #14659c #1fb0b8 #a5ecd7",
    "sunset": "#33195c #9c2c77 #ee5d50 #fdc05e",
    "blossom": "#6b1d4d #c43d7e #f28fb1 #fde0e6",
    "stone": "#5e564d #8f8372 #c2b49a #eae0c9",
}

_DISTINCT = "#e8a33d #2a9d8f #d1495b #3a7bd5 #7cb342 #8e5bb5 #ef7d3c #36b5d8 #e06aa5 #8d6e4f #c9c93b #52616e"


def distinct_color(index: int) -> str:
    """The colour of a template that names none. Past the chosen ones, hues advance by the golden angle."""
    chosen = _DISTINCT.split()
    if index < len(chosen):
        return chosen[index]
    channels = colorsys.hsv_to_rgb(index * 0.381966 % 1, 0.5 + index % 3 * 0.15, 0.9 - index % 4 * 0.1)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


# The keys of flight that `velocity` takes the place of.
STEERING_KEYS = (
    "preset",
    "max_velocity",
    "max_acceleration",
    "separation",
    "alignment",
    "cohesion",
    "random",
    "direction",
    "flocks_with",
    "urges",
)
