"""Two ways to compare a snapshot with the view."""

import math

from sgsandbox.arithmetic import RADIAN, sine_and_cosine
from sgsandbox.engine.minds.sight import COLOR, FIRST_BAR, HEIGHT, LAST_BAR, bearing, count_of
from sgsandbox.engine.model import NONE
from sgsandbox.kernels.jit import Record, Table, helper
from sgsandbox.kernels.vectors import ORIGIN, Vec, cross, dot, plus, times

_TURNS = 60  # that are tried before the fit
_ROUNDS = 6
_FAR_OFF = 0.25  # a squared mismatch that counts as no match
_USUAL_ERROR = 0.06  # in radians, or as a part of the height


@helper
def keer(snapshot: Table, view: Table) -> tuple[int, float, float, float]:
    """How many objects match by colour, and their mean width match, height match and turn in bars to the left."""
    matches, width, height, turn = 0, 0.0, 0.0, 0.0
    for remembered in snapshot[: count_of(snapshot)]:
        for seen in view[: count_of(view)]:
            if seen[COLOR] == remembered[COLOR]:
                matches += 1
                width += (seen[LAST_BAR] - seen[FIRST_BAR] + 1.0) / (remembered[LAST_BAR] - remembered[FIRST_BAR] + 1.0)
                height += seen[HEIGHT] * 1.0 / remembered[HEIGHT]
                turn += 0.5 * (remembered[FIRST_BAR] - seen[FIRST_BAR] + remembered[LAST_BAR] - seen[LAST_BAR])
                break
    share = 1.0 / max(matches, 1)
    return matches, width * share, height * share, turn * share


@helper
def _middle(mind: Record, thing: Table) -> float:
    return bearing(mind, 0.5 * (thing[FIRST_BAR] + thing[LAST_BAR]))


@helper
def _mismatch(mind: Record, remembered: Table, seen: Table, turn: float) -> tuple[float, float]:
    """How much further left it is seen, in radians, and how much larger, as a part."""
    degrees = _middle(mind, seen) - _middle(mind, remembered) - turn
    larger = 2.0 * (seen[HEIGHT] - remembered[HEIGHT] * 1.0) / (seen[HEIGHT] + remembered[HEIGHT] * 1.0)
    return (degrees - 360.0 * math.floor(degrees / 360.0 + 0.5)) / RADIAN, larger


@helper
def _partner(
    mind: Record, remembered: Table, view: Table, turn: float, expected: tuple[float, float]
) -> tuple[int, float]:
    """The object of its colour that is nearest in bearing and height, and the squared mismatch."""
    best, least = NONE, math.inf
    for index in range(len(view)):
        if view[index, COLOR] == remembered[COLOR]:
            aside, larger = _mismatch(mind, remembered, view[index], turn)
            aside, larger = aside - expected[0], larger - expected[1]
            if aside * aside + larger * larger < least:
                best, least = index, aside * aside + larger * larger
    return best, least


@helper
def _solved(rows: tuple[Vec, Vec, Vec], wanted: Vec) -> Vec:
    """Of a symmetric system, by Cramer's rule."""
    first, second, third = cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1])
    return times((dot(first, wanted), dot(second, wanted), dot(third, wanted)), 1.0 / dot(rows[0], first))


@helper
def panoramic(mind: Record, snapshot: Table, view: Table) -> tuple[int, float, float]:
    """How many objects match, and how far ahead and to the left the snapshot was taken, in landmark heights.

    A step toward an object makes it larger, a step past it shifts it aside, and both the more, the taller it looks.
    """
    snapshot, view = snapshot[: count_of(snapshot)], view[: count_of(view)]
    turn, least = 0.0, math.inf
    for attempt in range(_TURNS):
        candidate, cost = 360.0 * attempt / _TURNS, 0.0
        for remembered in snapshot:
            cost += min(_partner(mind, remembered, view, candidate, (0.0, 0.0))[1], _FAR_OFF)
        if cost < least:
            turn, least = candidate, cost

    fit, matches = ORIGIN, 0  # a further turn, and the way from the snapshot's place to its own
    for round_number in range(_ROUNDS):
        rows, wanted, matches = ((1e-3, 0.0, 0.0), (0.0, 1e-3, 0.0), (0.0, 0.0, 1e-3)), ORIGIN, 0
        tolerance = _USUAL_ERROR * (_ROUNDS - round_number)
        for remembered in snapshot:
            left, ahead = sine_and_cosine(_middle(mind, remembered) + turn)
            nearness = min(remembered[HEIGHT] * 1.0, 2.0)  # the model is linear, and fails right beside a landmark
            shifting, growing = (1.0, left * nearness, -ahead * nearness), (0.0, ahead * nearness, left * nearness)
            partner, error = _partner(mind, remembered, view, turn, (dot(shifting, fit), dot(growing, fit)))
            if partner != NONE:
                matches += error < _FAR_OFF
                aside, larger = _mismatch(mind, remembered, view[partner], turn)
                weight = 1.0 / (1.0 + error / (tolerance * tolerance))
                for slopes, change in ((shifting, aside), (growing, larger)):
                    weighted = times(slopes, weight * weight)
                    rows = (
                        plus(rows[0], times(weighted, slopes[0])),
                        plus(rows[1], times(weighted, slopes[1])),
                        plus(rows[2], times(weighted, slopes[2])),
                    )
                    wanted = plus(wanted, times(weighted, change))
        fit = _solved(rows, wanted)
    return matches, -fit[1], -fit[2]
