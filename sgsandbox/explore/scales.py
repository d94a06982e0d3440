"""Where values lie along the side of a chart, and which of them get a tick."""

import math
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from sgsandbox.explore.tables import CsvValue

_TICKS = 6  # at most about so many intervals
_LOGARITHMIC_FROM = 100  # the greatest value over the least
_INSET = 0.04  # keeps the outermost points off the frame


class Tick(NamedTuple):
    place: float  # from 0 to 1
    label: str


class Scale(NamedTuple):
    place: Callable[[float], float]  # of a value, from 0 to 1
    ticks: list[Tick]


def label_of(value: CsvValue) -> str:
    return value if isinstance(value, str) else f"{value:,.12g}".replace("-", "−")


def of_measure(values: Sequence[float]) -> Scale:
    """Linear, from one round number to another."""
    low, high = _ends(values)
    step = _round_step(high - low)
    return _linear(math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step)


def of_numbers(values: Sequence[float]) -> Scale:
    """Of a varied value. It is logarithmic for such values as 0.01, 0.1 and 1."""
    low, high = _ends(values)
    if low > 0 and high >= _LOGARITHMIC_FROM * low and median(values) < (high - low) / 4:
        return _logarithmic(math.log10(low), math.log10(high))
    inset = _INSET * (high - low)
    return _linear(low - inset, high + inset, _round_step(high - low))


def of_cells(values: Sequence[CsvValue]) -> Scale:
    """An equal cell for each value. It places their indices."""

    def place(index: float) -> float:
        return (index + 0.5) / len(values)

    return Scale(place, [Tick(place(index), label_of(value)) for index, value in enumerate(values)])


def _ends(values: Sequence[float]) -> tuple[float, float]:
    """Apart, even if the values are all alike."""
    low, high = min(values), max(values)
    if math.isclose(low, high, abs_tol=1e-100):
        room = abs(low) / 10 if abs(low) > 1e-100 else 1
        return low - room, high + room
    return low, high


def _round_step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / _TICKS))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power * _TICKS >= span * (1 - 1e-9))


def _linear(low: float, high: float, step: float) -> Scale:
    def place(value: float) -> float:
        return (value - low) / (high - low)

    def label(value: float) -> str:
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        return f"{value:,.{decimals}f}".replace("-", "−") if 1e-4 <= step < 1e9 else label_of(value)

    counts = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    return Scale(place, [Tick(place(count * step), label(count * step)) for count in counts])


def _logarithmic(low: float, high: float) -> Scale:
    """The ends are exponents."""
    inset = _INSET * (high - low)

    def place(value: float) -> float:
        return (math.log10(value) - low + inset) / (high - low + 2 * inset)

    powers = (10.0**exponent for exponent in range(math.ceil(low - 1e-9), math.floor(high + 1e-9) + 1))
    return Scale(place, [Tick(place(power), label_of(power)) for power in powers])
