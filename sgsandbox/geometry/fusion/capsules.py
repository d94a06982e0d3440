"""Strands as closed meshes: each segment is the hull of the balls at its ends."""

from collections.abc import Iterator

import numpy as np

from sgsandbox.geometry.fusion.bodies import packed, slices
from sgsandbox.geometry.fusion.thickening import TRIANGLES_AT_ONCE, ClosedMeshes
from sgsandbox.geometry.meshes import skin, unit_vectors
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.strands import Strands

_STEEPEST = 0.999  # the sine of a taper; past it, one ball holds the other


def capsule_triangles(sides: int) -> Integers:
    return skin(np.array([2 * _rings_in_cap(sides)]), sides, np.array([False]))


def capsules_of(strands: Strands, sides: int, least: float, margin: float) -> Iterator[ClosedMeshes]:
    """Each is at least `least` thick, and then grown by `margin` on every side."""
    triangles = capsule_triangles(sides)
    for rows in slices(len(strands.segments), max(TRIANGLES_AT_ONCE // len(triangles), 1)):
        ends = strands.segments[rows]
        radii = np.maximum(strands.radius[ends], least / 2 / np.cos(np.pi / sides)) + margin
        colors = packed(strands.color[ends].mean(axis=1))
        yield ClosedMeshes(_vertices(strands.points[ends], radii, sides), triangles, colors[:, None])


def _rings_in_cap(sides: int) -> int:
    return (sides + 3) // 4


def _vertices(centers: Floats, radii: Floats, sides: int) -> Floats:
    """From (n, 2, 3) and (n, 2), in the order that `skin` takes."""
    steps = centers[:, 1] - centers[:, 0]
    lengths, shrinking = np.linalg.norm(steps, axis=1), radii[:, 0] - radii[:, 1]
    is_ball = np.abs(shrinking) >= _STEEPEST * lengths
    ends = np.where(is_ball[:, None], radii.argmax(axis=1)[:, None], [0, 1])
    centers, radii = np.take_along_axis(centers, ends[..., None], 1), np.take_along_axis(radii, ends, 1)
    axes = np.where(is_ball[:, None], (0, 0, 1), unit_vectors(steps))

    # The caps meet the cone at one latitude. A lone ball has its two middle rings apart, so that no triangle is flat.
    count = _rings_in_cap(sides)
    meeting = np.arcsin(np.where(is_ball, 0, shrinking) / np.where(is_ball, 1, lengths))[:, None]
    to_pole = np.where(is_ball[:, None], (np.arange(count) + 0.5) / (count + 0.5), np.arange(count) / count)
    latitudes = np.hstack(
        [meeting - (np.pi / 2 + meeting) * to_pole[:, ::-1], meeting + (np.pi / 2 - meeting) * to_pole]
    )

    ring_radii = radii.repeat(count, axis=1)
    middles = centers.repeat(count, axis=1) + (ring_radii * np.sin(latitudes))[..., None] * axes[:, None]
    rings = middles[:, :, None] + (ring_radii * np.cos(latitudes))[..., None, None] * _spokes(axes, sides)[:, None]
    poles = centers + (radii * (-1, 1))[..., None] * axes[:, None]
    return np.concatenate([rings.reshape(len(axes), -1, 3), poles], axis=1)


def _spokes(axes: Floats, sides: int) -> Floats:
    """(n, sides, 3) directions across each axis. They turn little with it, so the facets along a strand line up."""
    halfway = unit_vectors(axes * np.where(axes[:, 2:] < 0, -1, 1) + (0, 0, 1))
    across = (1, 0, 0) - 2 * halfway[:, :1] * halfway
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    spokes: Floats = np.stack([np.cos(angles), np.sin(angles)], axis=1) @ np.stack([across, np.cross(axes, across)], 1)
    return spokes
