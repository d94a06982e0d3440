"""Orientations, as unit quaternions (x, y, z, w). A thing's own axes are x left, y up and z ahead."""

import math

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.kernels.jit import Table, helper
from sgsandbox.kernels.vectors import UP, Vec, cross, dot, flattened, length, plus, times, unit

Frame = tuple[float, float, float, float]
IDENTITY = (0.0, 0.0, 0.0, 1.0)


@helper
def normalized(frame: Frame) -> Frame:
    x, y, z, w = frame
    factor = 1.0 / math.sqrt(x * x + y * y + z * z + w * w)
    return x * factor, y * factor, z * factor, w * factor


@helper
def load_frame(array: Table) -> Frame:
    # Multiplying widens the stored single precision.
    return normalized((array[0] * 1.0, array[1] * 1.0, array[2] * 1.0, array[3] * 1.0))


@helper
def store_frame(array: Table, frame: Frame) -> None:
    array[0], array[1], array[2], array[3] = frame


@helper
def composed(outer: Frame, inner: Frame) -> Frame:
    """`inner` taken in the axes of `outer`."""
    first, second = (outer[0], outer[1], outer[2]), (inner[0], inner[1], inner[2])
    x, y, z = plus(plus(times(second, outer[3]), times(first, inner[3])), cross(first, second))
    return x, y, z, outer[3] * inner[3] - dot(first, second)


@helper
def to_world(frame: Frame, vector: Vec) -> Vec:
    axis = (frame[0], frame[1], frame[2])
    twice = times(cross(axis, vector), 2.0)
    return plus(plus(vector, times(twice, frame[3])), cross(axis, twice))


@helper
def carried(vector: Vec, before: Frame, after: Frame) -> Vec:
    """The vector, turned as the frame was."""
    return to_world(after, to_world((-before[0], -before[1], -before[2], before[3]), vector))


@helper
def turned(frame: Frame, angles: Vec) -> Frame:
    """By roll, then pitch, then yaw, in degrees."""
    if angles[0] != 0.0:
        sine, cosine = sine_and_cosine(angles[0] / 2)
        frame = composed(frame, (0.0, 0.0, sine, cosine))
    if angles[1] != 0.0:
        sine, cosine = sine_and_cosine(angles[1] / 2)
        frame = composed(frame, (-sine, 0.0, 0.0, cosine))
    if angles[2] != 0.0:
        sine, cosine = sine_and_cosine(angles[2] / 2)
        frame = composed(frame, (0.0, sine, 0.0, cosine))
    return frame


@helper
def swung(frame: Frame, direction: Vec) -> Frame:
    """Facing `direction` by the smallest turn, so that it never flips or twists."""
    if length(direction) < 1e-12:
        return frame
    ahead, wanted = to_world(frame, UP), unit(direction)
    agreement = 1.0 + dot(ahead, wanted)
    if agreement < 1e-12:
        return composed(frame, (0.0, 1.0, 0.0, 0.0))
    x, y, z = cross(ahead, wanted)
    return composed(normalized((x, y, z, agreement)), frame)


@helper
def leveled(frame: Frame, up: Vec) -> Frame:
    """Rolled until its own up is as close to `up` as its heading allows."""
    wanted = flattened(up, to_world(frame, UP))
    if length(wanted) < 1e-6:
        return frame
    left, own_up = to_world(frame, (1.0, 0.0, 0.0)), to_world(frame, (0.0, 1.0, 0.0))
    agreement = 1.0 + dot(own_up, unit(wanted))
    if agreement < 1e-12:
        return composed(frame, (0.0, 0.0, 1.0, 0.0))
    return composed(frame, normalized((0.0, 0.0, -dot(left, unit(wanted)), agreement)))
