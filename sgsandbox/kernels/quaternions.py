"""Orientations, as unit quaternions (x, y, z, w). A thing's own axes are x left, y up and z ahead."""

import math

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.kernels.jit import Table, helper, inlined
from sgsandbox.kernels.vectors import UP, Vec, cross, dot, flattened, length, plus, times, unit

Quaternion = tuple[float, float, float, float]
IDENTITY = (0.0, 0.0, 0.0, 1.0)


@inlined
def normalized(rotation: Quaternion) -> Quaternion:
    x, y, z, w = rotation
    factor = 1.0 / math.sqrt(x * x + y * y + z * z + w * w)
    return x * factor, y * factor, z * factor, w * factor


@helper
def rough_quaternion(array: Table) -> Quaternion:
    """Only about of unit length. Multiplying widens the stored single precision."""
    return array[0] * 1.0, array[1] * 1.0, array[2] * 1.0, array[3] * 1.0


@helper
def load_quaternion(array: Table) -> Quaternion:
    return normalized(rough_quaternion(array))


@helper
def store_quaternion(array: Table, rotation: Quaternion) -> None:
    array[0], array[1], array[2], array[3] = rotation


@inlined
def composed(outer: Quaternion, inner: Quaternion) -> Quaternion:
    """`inner` taken in the axes of `outer`."""
    first, second = (outer[0], outer[1], outer[2]), (inner[0], inner[1], inner[2])
    x, y, z = plus(plus(times(second, outer[3]), times(first, inner[3])), cross(first, second))
    return x, y, z, outer[3] * inner[3] - dot(first, second)


@inlined
def to_world(rotation: Quaternion, vector: Vec) -> Vec:
    axis = (rotation[0], rotation[1], rotation[2])
    twice = times(cross(axis, vector), 2.0)
    return plus(plus(vector, times(twice, rotation[3])), cross(axis, twice))


@helper
def rotated_with(vector: Vec, before: Quaternion, after: Quaternion) -> Vec:
    """The vector, turned as the orientation was."""
    return to_world(after, to_world((-before[0], -before[1], -before[2], before[3]), vector))


@helper
def turned(rotation: Quaternion, angles: Vec) -> Quaternion:
    """By roll, then pitch, then yaw, in degrees."""
    if angles[0] != 0.0:
        sine, cosine = sine_and_cosine(angles[0] / 2)
        rotation = composed(rotation, (0.0, 0.0, sine, cosine))
    if angles[1] != 0.0:
        sine, cosine = sine_and_cosine(angles[1] / 2)
        rotation = composed(rotation, (-sine, 0.0, 0.0, cosine))
    if angles[2] != 0.0:
        sine, cosine = sine_and_cosine(angles[2] / 2)
        rotation = composed(rotation, (0.0, sine, 0.0, cosine))
    return rotation


@helper
def aimed_along(rotation: Quaternion, direction: Vec) -> Quaternion:
    """Facing `direction` by the smallest turn, so that it never flips or twists."""
    if length(direction) < 1e-12:
        return rotation
    ahead, wanted = to_world(rotation, UP), unit(direction)
    agreement = 1.0 + dot(ahead, wanted)
    if agreement < 1e-12:
        return composed(rotation, (0.0, 1.0, 0.0, 0.0))
    x, y, z = cross(ahead, wanted)
    return composed(normalized((x, y, z, agreement)), rotation)


@helper
def leveled(rotation: Quaternion, up: Vec) -> Quaternion:
    """Rolled until its own up is as close to `up` as its heading allows."""
    wanted = flattened(up, to_world(rotation, UP))
    if length(wanted) < 1e-6:
        return rotation
    left, own_up = to_world(rotation, (1.0, 0.0, 0.0)), to_world(rotation, (0.0, 1.0, 0.0))
    agreement = 1.0 + dot(own_up, unit(wanted))
    if agreement < 1e-12:
        return composed(rotation, (0.0, 0.0, 1.0, 0.0))
    return composed(rotation, normalized((0.0, 0.0, -dot(left, unit(wanted)), agreement)))
