"""A body with no more triangles than a budget, by the Manifold library, whose edge collapses keep it a manifold."""

import itertools
import math

import numpy as np
from manifold3d import Manifold

from sgsandbox.errors import InputError
from sgsandbox.geometry.fusion.bodies import (
    PLATE_COLOR,
    Body,
    ProgressCallback,
    nearest_colors,
    pieces_of,
    portion,
    snapped,
)
from sgsandbox.geometry.fusion.union import body_of, mesh_of
from sgsandbox.geometry.solids import Floats

_FOOT, _PLATE = 1, 2  # flags
_NEAR_ENOUGH = 0.94  # of the budget
_TRIES = 8  # after which any result within the budget will do
_LEAST_VOLUME = 0.8  # of what it was


def simplified(body: Body, budget: int, progress: ProgressCallback) -> tuple[Body, int]:
    """It stands on z = 0, and keeps its height and its flat foot. Also returns how many pieces it then has."""
    pieces = pieces_of(body, portion(progress, 0, 0.05))
    # Manifold keeps the borders between colours, which would use up the budget. So it sees only these two.
    flags = _FOOT * (body.vertices[:, 2] == 0)[body.triangles].all(axis=1) | _PLATE * (body.colors == PLATE_COLOR)
    result = body_of(_within(body._replace(colors=flags), budget, portion(progress, 0.05, 0.9)))
    if len(result.triangles):
        after = pieces_of(result, portion(progress, 0.9, 0.9))
        # A thin twig may snap. What was one body stays one.
        kept = after.volumes > 0 if len(pieces.volumes) > 1 else after.volumes == after.volumes.max()
    if not len(result.triangles) or after.volumes[kept].sum() < _LEAST_VOLUME * pieces.volumes.sum():
        raise InputError(f"This solid falls apart with only {budget:,} triangles. Allow more, or make it thicker.")
    result = result.select(kept[after.labels])
    heights = result.vertices[:, 2]
    heights[result.triangles[result.colors & _FOOT > 0]] = 0
    heights -= max(heights.min(), 0)
    heights[:] = heights.clip(0) * (body.vertices[:, 2].max() / heights.max())
    colors, own = np.full(len(result.colors), PLATE_COLOR), flags & _PLATE == 0
    if own.any():
        nearest = nearest_colors(_middles(body)[own], body.colors[own], _middles(result))
        colors = np.where(result.colors & _PLATE, colors, nearest)
    return snapped(result._replace(colors=colors), portion(progress, 1, 1)), int(kept.sum())


def _middles(body: Body) -> Floats:
    first, second, third = body.triangles.T
    middles: Floats = (body.vertices[first] + body.vertices[second] + body.vertices[third]) / 3
    return middles


def _within(body: Body, budget: int, progress: ProgressCallback) -> Manifold:
    """Manifold takes a tolerance and not a count, so this searches for one. The count is about its inverse."""
    source, best = Manifold(mesh_of(body)), Manifold()
    tolerance = 0.15 * math.sqrt(source.surface_area() / budget)
    too_fine, too_coarse, longest = 0.0, math.inf, np.ptp(body.vertices, axis=0).max()
    for tries in itertools.count(1):
        progress(1 - 0.5 ** (tries - 1))
        trial = source.simplify(tolerance)
        count = trial.num_tri()
        if count > budget:
            too_fine = tolerance
            # Going on from here is quicker, and adds little to the error.
            source = trial if count > 1.5 * budget else source
        else:
            too_coarse, best = tolerance, trial
        if (
            _NEAR_ENOUGH * budget <= count <= budget
            or (tries >= _TRIES and too_coarse < math.inf)
            or too_fine > longest
        ):
            break
        tolerance *= min(max(count / budget / 0.97, 0.25), 8) ** 1.2
        if not too_fine < tolerance < too_coarse:
            tolerance = math.sqrt(too_fine * too_coarse)
    return best
