"""Means and spreads, over steps or over seeds."""

import math
from dataclasses import dataclass

_DIGITS = 12  # further ones are rounding errors


@dataclass
class Tally:
    """Of numbers that come one by one, by Welford's method. Equal numbers have a spread of exactly 0."""

    count: int = 0
    _mean: float = 0.0
    _squares: float = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        change = value - self._mean
        self._mean += change / self.count
        self._squares += change * (value - self._mean)

    @property
    def mean(self) -> float | None:
        return _rounded(self._mean) if self.count else None

    @property
    def deviation(self) -> float | None:
        """The standard deviation of a sample, which takes two numbers."""
        return _rounded(math.sqrt(abs(self._squares) / (self.count - 1))) if self.count > 1 else None


def _rounded(value: float) -> float | None:
    return float(f"{value:.{_DIGITS}g}") if math.isfinite(value) else None
