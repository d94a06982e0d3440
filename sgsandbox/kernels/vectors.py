"""Vectors as tuples, which live in registers."""

import math

from sgsandbox.arithmetic import clamp
from sgsandbox.kernels.jit import Table, helper, inlined

Vec = tuple[float, float, float]
ORIGIN = (0.0, 0.0, 0.0)
UP = (0.0, 0.0, 1.0)
NO_BOX = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)  # its lowest and highest corner


@helper
def load(array: Table) -> Vec:
    return array[0], array[1], array[2]


@helper
def store(array: Table, vector: Vec) -> None:
    array[0], array[1], array[2] = vector


@helper
def plus(first: Vec, second: Vec) -> Vec:
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


@helper
def minus(first: Vec, second: Vec) -> Vec:
    return first[0] - second[0], first[1] - second[1], first[2] - second[2]


@helper
def times(vector: Vec, factor: float) -> Vec:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


@helper
def dot(first: Vec, second: Vec) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@helper
def cross(first: Vec, second: Vec) -> Vec:
    return (
        first[1] * second[2] - first[2] * second[1],
        first[2] * second[0] - first[0] * second[2],
        first[0] * second[1] - first[1] * second[0],
    )


@helper
def length(vector: Vec) -> float:
    return math.sqrt(dot(vector, vector))


@helper
def unit(vector: Vec) -> Vec:
    """Zero stays zero."""
    size = length(vector)
    return (vector[0] / size, vector[1] / size, vector[2] / size) if size > 1e-150 else ORIGIN


@helper
def shortened(vector: Vec, most: float) -> Vec:
    size = length(vector)
    return times(vector, most / size) if size > most else vector


@helper
def flattened(vector: Vec, normal: Vec) -> Vec:
    """Without its part along the unit vector `normal`."""
    return minus(vector, times(normal, dot(vector, normal)))


@helper
def bounded(vector: Vec, most: float) -> Vec:
    return clamp(vector[0], -most, most), clamp(vector[1], -most, most), clamp(vector[2], -most, most)


@inlined
def lowest(one: Vec, other: Vec) -> Vec:
    return min(one[0], other[0]), min(one[1], other[1]), min(one[2], other[2])


@inlined
def highest(one: Vec, other: Vec) -> Vec:
    return max(one[0], other[0]), max(one[1], other[1]), max(one[2], other[2])
