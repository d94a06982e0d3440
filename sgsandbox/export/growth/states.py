"""What things were like from step to step, with a row only where something changed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.solids import Floats, Integers


class States(NamedTuple):
    """Each row says that the thing with this key had these values at every recorded step from `first` to `last`."""

    key: Integers  # (n,)
    first: Integers  # (n,)
    last: Integers  # (n,)
    values: NDArray[Any]  # (n, columns)

    def select(self, which: NDArray[Any]) -> "States":
        return States(*(column[which] for column in self))

    def at(self, step: int) -> "States":
        return self.select(np.flatnonzero((self.first <= step) & (step <= self.last)))

    def at_any(self, steps: Sequence[int]) -> "States":
        """`steps` must rise."""
        return self.select(np.searchsorted(steps, self.first) < np.searchsorted(steps, self.last, "right"))


def concatenated(parts: Sequence[States]) -> States:
    return States(*map(np.concatenate, zip(*parts, strict=True)))


class StateRecorder:
    """`tolerances` gives, for rows of values, how far each value may move before it counts as changed."""

    def __init__(self, none: NDArray[Any], tolerances: Callable[[Floats], Floats] | None = None) -> None:
        self._open = States(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64), none)
        self._closed: list[States] = []
        self._tolerances = tolerances

    @property
    def past_count(self) -> int:
        """Of the rows that do not reach the latest step."""
        return sum(len(each.key) for each in self._closed)

    def add(self, step: int, keys: Integers, values: NDArray[Any], *, is_exact: bool) -> None:
        old, values = self._open, values.astype(self._open.values.dtype, copy=False)
        if (np.diff(keys) <= 0).any():
            keys, rows = np.unique(keys, return_index=True)
            values = values.take(rows, axis=0)
        places = np.searchsorted(old.key, keys).clip(max=len(old.key) - 1)
        rows = np.flatnonzero(old.key[places] == keys) if len(old.key) else places[:0]
        before = old.values.take(places[rows], axis=0)
        allowed = self._tolerances(before) if self._tolerances and not is_exact else 0
        is_same = (np.abs(values.take(rows, axis=0) - before) <= allowed).all(axis=1)
        rows, first, ends = rows[is_same], np.full(len(keys), step), np.ones(len(old.key), bool)
        first[rows], values[rows], ends[places[rows]] = old.first[places[rows]], before[is_same], False
        self._closed.append(old.select(ends))
        self._open = States(keys, first, np.full(len(keys), step), values)

    def end_all(self) -> None:
        self._closed.append(self._open)
        self._open = self._open.select(np.zeros(0, int))

    def keep_only(self, steps: Sequence[int]) -> None:
        self._closed = [each.at_any(steps) for each in self._closed]

    def states(self) -> States:
        """By key, and then by step."""
        found = concatenated([*self._closed, self._open])
        return found.select(np.argsort(found.key, kind="stable"))
