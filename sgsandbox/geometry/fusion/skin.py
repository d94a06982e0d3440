"""One smooth surface over a union, with fillets and a flat foot."""

import math

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.geometry.fusion import distance_field, fillets
from sgsandbox.geometry.fusion.bodies import Body, ProgressCallback, nearest_colors, portion
from sgsandbox.geometry.fusion.distance_field import Samples
from sgsandbox.geometry.fusion.marching_cubes import cut_edges, march, strides_of
from sgsandbox.geometry.fusion.stock import Stock
from sgsandbox.geometry.solids import Floats, Integers

# In cells. A fillet gets the usual number if memory allows. More than the most would take too long.
_USUAL_RADIUS, _MOST_RADIUS = 4, 16
_USUAL_THINNEST, THINNEST = 6, 2.6  # across a part; the blur would eat into a thinner one
_LEAST_ACROSS = 100
_FOOT = 1.5  # the level of the foot, between the two layers that are alike


def skinned(
    stock: Stock, least: float, radius: float, scale: float, floor: float | None, progress: ProgressCallback
) -> tuple[Body, float]:
    """The skin, and the cell of its grid.

    Its foot is at `floor`, if that is above its lowest point. `scale` is in millimetres to a unit.
    """
    low, high, area = distance_field.survey(stock.closed_meshes(least, portion(progress, 0, 0.04)))
    thinnest = max(stock.thinnest, least)
    cell = _cell(high - low, area, thinnest, radius, scale)

    def check(coarser: float) -> None:
        if coarser > radius:
            raise InputError(
                f"A smooth of {radius * scale:.3g} mm is too fine to fit in memory for a solid with so much surface. "
                "Give a greater one or a smaller height, or grow less."
            )

    samples = distance_field.sampled(stock.closed_meshes, least, cell, THINNEST, portion(progress, 0.04, 0.45), check)
    origin, cell, _ = samples.grid
    radius, thinnest = radius / cell, max(thinnest / cell, THINNEST)
    # A round underside is pared, so that the foot is broad. The grid starts a cell and a half below the body.
    pared = int(min(0.4 * radius, 0.35 * thinnest))
    lowest = 2 if floor is None else round((floor - origin[2]) / cell + 0.5)
    layer = pared + (lowest if lowest > 2 + pared else 2)
    depths, corner = _depths(samples, radius, thinnest, layer, portion(progress, 0.45, 0.85))
    places, triangles = _surface(depths, portion(progress, 0.85, 0.95))
    vertices = origin + (corner + places) * cell
    progress(0.95)
    colors = nearest_colors(samples.vertices, samples.colors, vertices)
    return Body(vertices, triangles, colors[triangles[:, 0]]), cell


def _cell(extent: Floats, area: float, thinnest: float, radius: float, scale: float) -> float:
    longest = extent.max()
    if radius > longest:
        raise InputError(
            f"A smooth of {radius * scale:.3g} mm is more than the whole solid, "
            f"which is {longest * scale:.3g} mm long. Lessen it, or give a greater height."
        )
    finest = distance_field.finest_cell(extent, area, lambda cell: fillets.reach_of(1))
    if radius < finest:
        raise InputError(
            f"A smooth of {radius * scale:.3g} mm is too fine to fit in memory for a solid that is "
            f"{longest * scale:,.0f} mm long. Give at least {_rounded_up(finest * scale):g} mm, or a smaller height."
        )
    enough = min(radius / _USUAL_RADIUS, thinnest / _USUAL_THINNEST, longest / _LEAST_ACROSS)
    fitting = distance_field.finest_cell(extent, area, lambda cell: fillets.reach_of(radius / cell))
    return float(max(enough, fitting, radius / _MOST_RADIUS))


def _rounded_up(length: float) -> float:
    """To two figures."""
    step = 10.0 ** (math.floor(math.log10(length)) - 1)
    return math.ceil(length / step) * step


def _depths(
    samples: Samples, radius: float, thinnest: float, layer: int, progress: ProgressCallback
) -> tuple[Floats, Floats]:
    """Of the nodes from a layer up, with room round them. Also returns where `_surface`'s grid starts."""
    room = fillets.reach_of(radius)
    corner = np.array([-room, -room, layer])
    inside = np.pad(samples.inside[:, :, layer:], [(room, room), (room, room), (0, room)])
    points = (samples.vertices - samples.grid.origin) / samples.grid.cell - corner
    axes = np.where(points[:, 2] > -0.5, samples.edges // samples.inside.size, -1)
    depths = fillets.filleted(inside, [points[axes == axis] for axis in range(3)], radius, thinnest, progress)
    return depths, corner - (0, 0, 2)


def _surface(depths: Floats, progress: ProgressCallback) -> tuple[Floats, Integers]:
    """Two more layers close the underside: the mirror image of the lowest, and an empty one."""
    depths = np.pad(depths, [(0, 0), (0, 0), (2, 0)], "edge")
    depths[:, :, 0] = -1
    inside = distance_field.without_cavities(depths > 0)
    edges = cut_edges(inside)
    if len(edges) == 0:
        raise InputError("Nothing is left of the solid once it is smoothed. Give it a thickness.")
    axes, lower = np.divmod(edges, inside.size)
    here, there = depths.ravel()[lower], depths.ravel()[lower + strides_of(inside.shape)[axes]]
    places = np.stack(np.unravel_index(lower, inside.shape), axis=1).astype(float)
    places[np.arange(len(edges)), axes] += (here / (here - there)).clip(0.01, 0.99)
    places[:, 2] = np.maximum(places[:, 2], _FOOT)
    return places, march(inside, edges, progress)
