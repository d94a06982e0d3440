"""Unions of any size, by a directed distance field.

Rays along the grid's lines count the surfaces that they cross, which tells the nodes inside. Each edge that leaves
the union then keeps its distance to the outermost crossing. The cost follows the area, not the overlaps.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sgsandbox.geometry.fusion.bodies import Body, ProgressCallback, bounds, portion, slices
from sgsandbox.geometry.fusion.marching_cubes import cut_edges, march, strides_of
from sgsandbox.geometry.fusion.thickening import ClosedMeshes
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors

# Gives all the meshes, each at least so thick.
MeshBatches = Callable[[float, ProgressCallback], Iterator[ClosedMeshes]]

THINNEST = 1.75  # cells: a ball of this width holds a node wherever it lies
_NODES = 48_000_000
_VERTICES = 1_500_000
_AREA = 40_000_000  # of all the meshes, in squares of the grid
_MOST_CELLS_ACROSS = 4000
_CROSSINGS_AT_ONCE = 1_000_000
_STEPS = 1024  # in which an edge is measured
_COLOR_BITS = 24


class SampleGrid(NamedTuple):
    origin: Floats
    cell: float
    shape: tuple[int, ...]


class Crossings(NamedTuple):
    """Where rays along one axis pass through triangles."""

    node: Integers  # the last before the crossing
    past: Floats  # the distance from that node, in cells
    enters: NDArray[np.bool_]
    color: Integers


class Samples(NamedTuple):
    """A union on a grid."""

    grid: SampleGrid
    inside: NDArray[np.bool_]
    edges: Integers  # as `cut_edges` gives them
    vertices: Floats  # (e, 3) where the surface cuts each
    colors: Integers  # (e,)


def traced(source: MeshBatches, least: float, progress: ProgressCallback) -> tuple[Body, float]:
    """The union, and the cell of its grid."""
    low, high, area = survey(source(least, portion(progress, 0, 0.1)))
    samples = sampled(source, least, finest_cell(high - low, area), THINNEST, portion(progress, 0.1, 0.9))
    triangles = march(samples.inside, samples.edges, portion(progress, 0.9, 1))
    return Body(samples.vertices, triangles, samples.colors[triangles[:, 0]]), samples.grid.cell


def finest_cell(extent: Floats, area: float, room: Callable[[float], int] = lambda cell: 0) -> float:
    """That time and memory allow, with `room` more cells on every side."""
    cell: float = max((area / _AREA) ** 0.5, extent.max() / _MOST_CELLS_ACROSS)
    while (extent / cell + 12 + 2 * room(cell)).prod() > _NODES:
        cell *= 1.02
    return cell


def sampled(
    source: MeshBatches,
    least: float,
    cell: float,
    thinnest: float,
    progress: ProgressCallback,
    check: Callable[[float], None] = lambda cell: None,
) -> Samples:
    """No part is thinner than `thinnest` cells.

    The cell grows if the surface would have too many vertices, and `check` may then refuse it.
    """
    done = 0.0
    while True:
        # Marching cubes shave up to a cell off a thin rod.
        thickness = max(least + cell, thinnest * cell)
        grid = _grid_round(source(thickness, portion(progress, done, done)), cell)
        inside = _inside(source(thickness, portion(progress, done, (done + 0.5) / 2)), grid)
        done = (done + 0.5) / 2
        progress(done)
        inside = without_cavities(inside)
        progress(done)
        edges = cut_edges(inside)
        if len(edges) <= _VERTICES:
            return Samples(
                grid, inside, edges, *_measured(source(thickness, portion(progress, done, 1)), grid, inside, edges)
            )
        cell *= 1.05 * (len(edges) / _VERTICES) ** 0.5
        check(cell)


def survey(batches: Iterator[ClosedMeshes]) -> tuple[Floats, Floats, float]:
    """The lowest and the highest coordinates, and the area."""
    ends, area = [], 0.0
    for closed_meshes in batches:
        ends.append(bounds([closed_meshes.vertices]))
        area += np.linalg.norm(area_vectors(closed_meshes.vertices[:, closed_meshes.triangles]), axis=-1).sum()
    low, high = bounds(ends)
    return low, high, area


def _grid_round(batches: Iterator[ClosedMeshes], cell: float) -> SampleGrid:
    low, high = bounds(closed_meshes.vertices for closed_meshes in batches)
    return SampleGrid(low - 1.5 * cell, cell, tuple(((high - low) / cell + 4).astype(int).tolist()))


def _inside(batches: Iterator[ClosedMeshes], grid: SampleGrid) -> NDArray[np.bool_]:
    depths = np.zeros(grid.shape, np.int32)
    for closed_meshes in batches:
        for crossings in _crossings(closed_meshes, grid, 0):
            signs = np.where(crossings.enters, 1, -1).astype(np.int32)
            np.add.at(depths.reshape(-1), crossings.node + depths[0].size, signs)
    for layer in range(1, len(depths)):
        depths[layer] += depths[layer - 1]
    return depths > 0


def without_cavities(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    spaces = ndimage.label(~inside)[0]
    return np.asarray(spaces != spaces[0, 0, 0])


def _measured(
    batches: Iterator[ClosedMeshes], grid: SampleGrid, inside: NDArray[np.bool_], edges: Integers
) -> tuple[Floats, Integers]:
    """The place and the colour of the outermost crossing on each edge."""
    nodes, strides = inside.ravel(), strides_of(grid.shape)
    outermost = np.full(len(edges), -1)
    for closed_meshes in batches:
        for axis, stride in enumerate(strides):
            for found in _crossings(closed_meshes, grid, axis):
                outer = (nodes[found.node + stride] == found.enters) & (nodes[found.node] != found.enters)
                reach = np.where(found.enters[outer], 1 - found.past[outer], found.past[outer])
                rows = np.searchsorted(edges, axis * len(nodes) + found.node[outer])
                np.maximum.at(outermost, rows, np.rint(reach * _STEPS).astype(int) << _COLOR_BITS | found.color[outer])
    # A node that lies right on a surface may be inside for one axis' rays and outside for another's.
    crossed = np.maximum.accumulate(np.where(outermost >= 0, np.arange(len(edges)), 0))
    colors = outermost[crossed].clip(0) & (2**_COLOR_BITS - 1)
    reach = ((outermost >> _COLOR_BITS) / _STEPS).clip(0.02, 0.98)
    axes, lower = np.divmod(edges, len(nodes))
    places = np.stack(np.unravel_index(lower, grid.shape), axis=1).astype(float)
    places[np.arange(len(edges)), axes] += np.where(nodes[lower], reach, 1 - reach)
    return grid.origin + places * grid.cell, colors


def _runs(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """For every whole number in every run: its run, and the number."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]


def _crossings(closed_meshes: ClosedMeshes, grid: SampleGrid, axis: int) -> Iterator[Crossings]:
    """Scans each triangle row by row.

    Both triangles at an edge work it out from its lower end, to the same bits, so no ray slips between them.
    """
    turned = [(axis + 1) % 3, (axis + 2) % 3, axis]
    across, up, depth = (
        ((closed_meshes.vertices[..., each] - grid.origin[each]) / grid.cell).ravel() for each in turned
    )
    strides = strides_of(grid.shape)[turned]
    first = np.arange(len(closed_meshes.vertices))[:, None] * closed_meshes.vertices.shape[1]
    corners = np.array([(first + column).ravel() for column in closed_meshes.triangles.T])
    colors = np.broadcast_to(closed_meshes.colors, (len(first), len(closed_meshes.triangles))).ravel()
    levels = np.ceil(up).astype(int)[corners]
    lowest = levels.min(axis=0)
    triangle, row = _runs(lowest, levels.max(axis=0) - lowest)
    for some in slices(len(row), _CROSSINGS_AT_ONCE // 4):
        own, level = triangle[some], row[some]
        above = levels[:, own] > level
        # The row cuts the two edges at the corner that is alone on its side.
        lone = np.where(above[0] == above[1], 2, above[0] == above[2])
        on_top = above.sum(axis=0) == 1
        tip, ends = corners[lone, own], []
        for other in (corners[lone - 1, own], corners[lone - 2, own]):
            low, high = np.where(on_top, other, tip), np.where(on_top, tip, other)
            part = (level - up[low]) / (up[high] - up[low])
            ends.append([values[low] + part * (values[high] - values[low]) for values in (across, depth)])
        (start, near), (end, far) = ends
        lengths = (np.ceil(end) - np.ceil(start)).astype(int)
        enters, leftmost = (lengths > 0) == on_top, np.ceil(np.minimum(start, end)).astype(int)
        slope = (far - near) / np.where(lengths == 0, 1, end - start)
        lengths = np.abs(lengths)
        for spans in slices(len(own), max(len(own) * _CROSSINGS_AT_ONCE // (int(lengths.sum()) + 1), 1)):
            span, column = _runs(leftmost[spans], lengths[spans])
            span += spans.start
            reached = near[span] + slope[span] * (column - start[span])
            layer = reached.astype(int)
            node = column * strides[0] + level[span] * strides[1] + layer * strides[2]
            yield Crossings(node, reached - layer, enters[span], colors[own[span]])
