"""Random numbers without a state: each is a hash of who draws, when, and what for.

A key is a whole number below 2^53, held as a float so that it can sit among a formula's variables.
"""

import math

import numpy as np

from sgsandbox.kernels.jit import helper
from sgsandbox.kernels.vectors import ORIGIN, Vec, cross, dot, plus, times

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@helper
def splitmix64(bits: np.uint64) -> np.uint64:
    """The finishing step of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def key_of_seed(seed: np.uint64) -> float:
    return float(splitmix64(seed + _GOLDEN) >> np.uint64(11))


@helper
def derive(key: float, salt: int) -> float:
    return key_of_seed(np.uint64(np.int64(key)) + np.uint64(salt) * _GOLDEN)


@helper
def uniform(key: float, salt: int) -> float:
    """From 0 up to, but not including, 1."""
    return derive(key, salt) * 2.0**-53


@helper
def in_cube(key: float, salt: int) -> Vec:
    key = derive(key, salt)
    return 2.0 * uniform(key, 0) - 1.0, 2.0 * uniform(key, 1) - 1.0, 2.0 * uniform(key, 2) - 1.0


@helper
def in_ball(key: float, salt: int) -> Vec:
    while True:
        point = in_cube(key, salt)
        if dot(point, point) <= 1.0:
            return point
        key = derive(key, -1)


@helper
def try_on_sphere(key: float, salt: int) -> Vec:
    """Marsaglia's method, which needs no sine. One try in five fails, and its z is -1 or less."""
    first, second, _ = in_cube(key, salt)
    square = first * first + second * second
    factor = 2.0 * math.sqrt(abs(1.0 - square))
    return first * factor, second * factor, 1.0 - 2.0 * square


@helper
def on_sphere(key: float, salt: int) -> Vec:
    while True:
        point = try_on_sphere(key, salt)
        if point[2] > -1.0:
            return point
        key = derive(key, -1)


@helper
def _blend(fraction: float, side: int) -> tuple[float, float]:
    """A lattice point's weight along one axis, and that weight's slope."""
    weight, slope = fraction * fraction * (3.0 - 2.0 * fraction), 6.0 * fraction * (1.0 - fraction)
    return (weight, slope) if side else (1.0 - weight, -slope)


@helper
def curl_noise(key: float, point: Vec) -> Vec:
    """The curl of smooth noise: a flow of about unit strength, with no sinks in which agents would collect."""
    # Shifted, as the flow stands still at lattice points and things often start at the origin.
    x, y, z = plus(point, (0.37, 0.59, 0.43))
    cell_x, cell_y, cell_z = math.floor(x), math.floor(y), math.floor(z)
    flow = ORIGIN
    for corner in range(8):
        side_x, side_y, side_z = corner & 1, (corner >> 1) & 1, corner >> 2
        weight_x, slope_x = _blend(x - cell_x, side_x)
        weight_y, slope_y = _blend(y - cell_y, side_y)
        weight_z, slope_z = _blend(z - cell_z, side_z)
        gradient = (
            slope_x * weight_y * weight_z,
            weight_x * slope_y * weight_z,
            weight_x * weight_y * slope_z,
        )
        potential = in_cube(derive(derive(key, cell_x + side_x), cell_y + side_y), cell_z + side_z)
        flow = plus(flow, cross(gradient, potential))
    return times(flow, 0.7)


@helper
def value_noise(key: float, point: Vec) -> float:
    """From -1 to 1, and smooth: a random value at each whole point, blended between them."""
    x, y, z = point
    cell_x, cell_y, cell_z = math.floor(x), math.floor(y), math.floor(z)
    total = 0.0
    for corner in range(8):
        side_x, side_y, side_z = corner & 1, (corner >> 1) & 1, corner >> 2
        weight = _blend(x - cell_x, side_x)[0] * _blend(y - cell_y, side_y)[0] * _blend(z - cell_z, side_z)[0]
        corner_key = derive(derive(derive(key, cell_x + side_x), cell_y + side_y), cell_z + side_z)
        total += weight * (2.0 * uniform(corner_key, 3) - 1.0)
    return min(max(total, -1.0), 1.0)
