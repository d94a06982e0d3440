"""The arrays that programs pass to a World, checked and copied."""

from collections.abc import Mapping
from collections.abc import Set as AbstractSet

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sgsandbox.arithmetic import LARGEST
from sgsandbox.engine.simulation import counter_key
from sgsandbox.errors import InputError
from sgsandbox.geometry.solids import Floats
from sgsandbox.history.updates import shape_and_range

_PLURALS = {"position": "positions", "velocity": "velocities", "scale": "scales"}


def ids_of(ids: ArrayLike | AbstractSet[int]) -> NDArray[np.int64]:
    numbers = np.asarray(sorted(ids) if isinstance(ids, AbstractSet) else ids).ravel()
    if numbers.size and numbers.dtype.kind not in "iu":
        raise InputError("Ids are whole numbers, as in world.things().id.")
    return numbers.astype(np.int64)


def pairs_of(pairs: ArrayLike) -> NDArray[np.int64]:
    remedy = "Give links as [from, to] or as a list of those, with ids as in world.things().id."
    try:
        numbers = np.asarray(pairs)
    except ValueError as error:
        raise InputError(remedy) from error
    if numbers.size and (2,) not in (numbers.shape, numbers.shape[1:]):
        raise InputError(remedy)
    return ids_of(numbers).reshape(-1, 2)


def _numbers(values: ArrayLike, low: float, high: float, remedy: str) -> Floats:
    try:
        numbers = np.asarray(values).astype(float, order="C", casting="unsafe" if np.isrealobj(values) else "safe")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(remedy) from error
    if not ((numbers >= low) & (numbers <= high)).all():
        raise InputError(remedy)
    return numbers


def column_of(key: str, values: ArrayLike, things: int | None = None, noun: str = "") -> Floats:
    """One row, or one for each of so many things, which the messages call `noun`."""
    shape, low, high = shape_and_range(key)
    what = _PLURALS.get(key) or f"values of {key.removeprefix(counter_key(''))!r}"
    remedy = f"Give {what} as a number or as a list of numbers, from {low:g} to {high:g}."
    if shape:
        remedy = f"Give {what} as [x, y, z] or as a list of those, with finite numbers up to {high:g}."
    column = _numbers(values, low, high, remedy)
    if column.size and shape not in (column.shape, column.shape[1:]):
        raise InputError(remedy)
    column = column.reshape(-1, *shape)
    if things is not None and len(column) not in (1, things):
        raise InputError(f"There are {len(column)} {what} for {things} {noun}. Give one for each.")
    return column


def columns_of(
    own: Mapping[str, ArrayLike | None], counters: Mapping[str, ArrayLike] | None, things: int, noun: str
) -> dict[str, Floats]:
    if not isinstance(counters, Mapping | None):
        raise InputError('Give counters by name, as in counters={"energy": 3}.')
    given = {key: values for key, values in own.items() if values is not None}
    given |= {counter_key(name): values for name, values in (counters or {}).items()}
    return {key: column_of(key, values, things, noun) for key, values in given.items()}


def amounts_of(amounts: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float32]:
    remedy = f"Give one amount or an array of shape {shape}, with numbers from 0 to {LARGEST:g}."
    numbers = _numbers(amounts, 0, LARGEST, remedy)
    if numbers.shape not in ((), shape):
        raise InputError(f"The amounts have the shape {numbers.shape}. {remedy}")
    return numbers.astype(np.float32).ravel()
