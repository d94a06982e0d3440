"""A tree over the triangles or segments of a figure, for `nearest_points`. Each node bounds eight children.

The bounds are cylinders along the mean normal. On a smooth surface they are so flat that even a search from far away
visits few nodes, which is not so with boxes.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.figures import Figure, dots, units
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors
from sgsandbox.kernels.jit import Table
from sgsandbox.kernels.lanes import LANES

# The rows of a node. Each has a column for each child.
CENTER, AXIS, RADIUS, HALF_HEIGHT, NODE_ROWS = 0, 3, 6, 7, 8
NOWHERE = 1e100  # the centre of a child that is missing
_BITS = 21  # a group, a coordinate and a cell's row share one sorting key


class BoundingTree(NamedTuple):
    nodes: Table  # (nodes * NODE_ROWS, LANES), level by level from the root
    levels: list[int]  # the first node of each
    cells: Table  # (n, 3, 3) corners, in the order of the last level's children
    normals: Table  # (n, 7, 4) float32: `Figure.normals`, and 1 where that part lies on the figure's edge


def _order(middles: Floats) -> Integers:
    """Each aligned run of a power of two is one side of a cut across the longest side of the run that holds it."""
    places = ((middles - middles.min(axis=0)) / (np.ptp(middles, axis=0).max() or 1) * (2**_BITS - 1)).astype(np.int64)
    order = indices = np.arange(len(places), dtype=np.int64)
    for shift in range((len(places) - 1).bit_length(), 3, -1):
        ordered, starts, groups = places[order], indices[:: 1 << shift], indices >> shift
        axes = (np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts)).argmax(axis=1)
        order = np.sort((groups << _BITS | ordered[indices, axes[groups]]) << _BITS | order) & (2**_BITS - 1)
    return order


def _level(cells: Floats, size: int) -> Floats:
    """The nodes whose children each bound so many cells."""
    starts, groups = np.arange(0, len(cells), size), np.arange(len(cells)) // size
    centers = (np.minimum.reduceat(cells.min(axis=1), starts) + np.maximum.reduceat(cells.max(axis=1), starts)) / 2
    axes = units(np.add.reduceat(area_vectors(cells), starts))
    offsets = cells - centers[groups, None]
    heights = dots(offsets, axes[groups, None])
    low, high = np.minimum.reduceat(heights.min(axis=1), starts), np.maximum.reduceat(heights.max(axis=1), starts)
    radii = np.sqrt(np.maximum.reduceat((dots(offsets, offsets) - heights * heights).max(axis=1), starts).clip(0))
    slack = 1e-6 * (radii + high - low) + 1e-14 * np.abs(centers).max(axis=1)  # for rounding
    children = np.zeros((-(-len(starts) // LANES) * LANES, NODE_ROWS))
    children[:, CENTER] = NOWHERE
    children[: len(starts)] = np.column_stack(
        [centers + axes * (low + high)[:, None] / 2, axes, radii + slack, (high - low) / 2 + slack]
    )
    return children.reshape(-1, LANES, NODE_ROWS).transpose(0, 2, 1).reshape(-1, LANES)


@lru_cache(maxsize=64)
def bounding_tree(figure: Figure) -> BoundingTree:
    cells = figure.points[figure.cells[:, [0, 1, -1]]]
    order = _order(cells[:, 0] + cells[:, 1] + cells[:, 2])
    cells = cells[order]
    depth = max(1, -(-(len(cells) - 1).bit_length() // 3))
    levels = [_level(cells, LANES**below) for below in reversed(range(depth))]
    firsts = np.cumsum([0, *map(len, levels)])[:-1] // NODE_ROWS
    normals = np.dstack([figure.normals(), figure.on_edge()])[order].astype(np.float32)
    return BoundingTree(np.vstack(levels), firsts.tolist(), cells, normals)
