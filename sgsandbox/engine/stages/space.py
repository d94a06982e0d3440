"""The ground and the bounds."""

import numpy as np

from sgsandbox.arithmetic import clamp
from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.kernels.jit import Record, Table, helper
from sgsandbox.kernels.vectors import ORIGIN, Vec, bounded, load, minus, plus, store, times


@helper
def _wrap(coordinate: float, low: float, high: float) -> float:
    if low <= coordinate < high:
        return coordinate
    return clamp(coordinate - (high - low) * np.floor((coordinate - low) / (high - low)), low, high)


@helper
def wrapped(space: Record, position: Vec) -> Vec:
    """The same place inside a wrapping world. Products may lie outside it."""
    if space.edge != m.WRAP:
        return position
    return (
        _wrap(position[0], space.low[0], space.high[0]),
        _wrap(position[1], space.low[1], space.high[1]),
        _wrap(position[2], space.low[2], space.high[2]),
    )


@helper
def shortest(difference: float, period: float) -> float:
    half = 0.5 * period
    return difference - (period if difference > half else -period if difference < -half else 0.0)


@helper
def offset_to(space: Record, target: Vec, position: Vec) -> Vec:
    x, y, z = minus(wrapped(space, target), wrapped(space, position))
    return shortest(x, space.period[0]), shortest(y, space.period[1]), shortest(z, space.period[2])


@helper
def whole_periods(space: Record, offset: Vec) -> Vec:
    """The nearest offset that leads to the same place in a wrapping world."""
    x, y, z = load(space.period)
    return x * np.floor(offset[0] / x + 0.5), y * np.floor(offset[1] / y + 0.5), z * np.floor(offset[2] / z + 0.5)


@helper
def unwraps_anchors(space: Record) -> bool:
    """Whether anchors go round with a thing that wraps. In engine 1 a limb takes the shortest way instead."""
    return bool(space.edge == m.WRAP and space.engine > 1)


@helper
def shift_anchors(anchors: Table, offset: Vec) -> None:
    for line in range(len(anchors)):
        store(anchors[line], bounded(plus(load(anchors[line]), offset), FARTHEST))


@helper
def _bounce(coordinate: float, speed: float, low: float, high: float) -> tuple[float, float]:
    if coordinate < low:
        return min(2.0 * low - coordinate, high), abs(speed)
    if coordinate > high:
        return max(2.0 * high - coordinate, low), -abs(speed)
    return coordinate, speed


@helper
def confined(space: Record, ground: int, position: Vec, velocity: Vec) -> tuple[Vec, Vec, bool, bool]:
    """Position and velocity after ground and bounds, whether the thing is gone, and whether it has landed."""
    gone = landed = False
    if space.ground and position[2] < 0.0:
        if ground == m.GROUND_BOUNCE:
            position = (position[0], position[1], -position[2])
            velocity = (velocity[0], velocity[1], abs(velocity[2]))
        else:
            if ground == m.GROUND_STOP:
                if velocity[2] <= position[2]:  # back along its path to where it touched
                    position = minus(position, times(velocity, position[2] / velocity[2]))
                velocity, landed = ORIGIN, True
            position = (position[0], position[1], 0.0)
            velocity = (velocity[0], velocity[1], 0.0)
            gone = ground == m.GROUND_DIE
    if space.edge == m.BOUNCE:
        x, speed_x = _bounce(position[0], velocity[0], space.low[0], space.high[0])
        y, speed_y = _bounce(position[1], velocity[1], space.low[1], space.high[1])
        z, speed_z = _bounce(position[2], velocity[2], space.low[2], space.high[2])
        position, velocity = (x, y, z), (speed_x, speed_y, speed_z)
    elif space.edge == m.REMOVE:
        for axis in range(3):
            gone = gone or not space.low[axis] <= position[axis] <= space.high[axis]
    return bounded(wrapped(space, position), FARTHEST), velocity, gone, landed
