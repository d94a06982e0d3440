"""How triangles hang together."""

import numpy as np

from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.interrupts import Uninterrupted

# Between the facets of a sphere of 80 triangles (22°) and those of an icosahedron (42°).
CREASE_COSINE = 0.82


def welded(vertices: Floats) -> tuple[Floats, Integers]:
    """The distinct points, and the row among them of each vertex."""
    order = np.lexsort(vertices.T)
    fresh = np.r_[True, (np.diff(vertices[order], axis=0) != 0).any(axis=1)]
    rows = np.empty(len(vertices), np.int64)
    rows[order] = np.cumsum(fresh) - 1
    return vertices[order[fresh]], rows


def compacted(vertices: Floats, triangles: Integers) -> tuple[Floats, Integers]:
    """Without the vertices that no triangle uses."""
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    return vertices[used], (np.cumsum(used) - 1)[triangles]


def clusters(count: int, first: Integers, second: Integers) -> Integers:
    """A label from 0 up for each of `count` items, the same for those that the pairs link."""
    # SciPy takes longer to import than a grammar takes to check.
    with Uninterrupted():
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(first.size, bool), (first.ravel(), second.ravel())), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.int64)


def members(labels: Integers) -> list[Integers]:
    """The rows that bear each label."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def twins(triangles: Integers) -> Integers:
    """For the edge that leaves each corner, the corner that it leaves going back, or -1 unless there is just one."""
    starts, ends = triangles.ravel().astype(np.int64), np.roll(triangles, -1, axis=1).ravel().astype(np.int64)
    edges = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    order = np.argsort(edges)
    same = np.r_[False, np.diff(edges[order]) == 0, False]
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    here, there = order[pairs], order[pairs + 1]
    opposed = starts[here] != starts[there]
    found = np.full(triangles.size, -1)
    found[here[opposed]], found[there[opposed]] = there[opposed], here[opposed]
    return found


def area_vectors(corners: Floats) -> Floats:
    """Each triangle's normal times its area, from (..., 3 corners, 3)."""
    return np.cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :]) / 2


def cone_volumes(corners: Floats) -> Floats:
    """From the origin to each triangle. Over a closed surface they add up to its volume."""
    volumes: Floats = np.einsum("ij,ij->i", corners[:, 0], area_vectors(corners)) / 3
    return volumes


def _mean_normals(areas: Floats, triangles: Integers) -> Floats:
    """For each vertex, from the `area_vectors` round it. Where they cancel, it points up."""
    sums = np.stack([np.bincount(triangles.ravel(), np.repeat(axis, 3)) for axis in areas.T], axis=1)
    sums[~sums.any(axis=1), 2] = 1
    return unit_vectors(sums)


def creased(vertices: Floats, triangles: Integers, cosine: float = CREASE_COSINE) -> tuple[Floats, Integers, Integers]:
    """Splits vertices along sharp edges: those between normals whose cosine is no more than this.

    Returns the new vertices' normals, the old vertex that each comes from, and the new triangles.
    """
    areas, back = area_vectors(vertices[triangles]), twins(triangles)
    normals, corners = unit_vectors(areas), np.flatnonzero(back >= 0)
    here, there = corners // 3, back[corners] // 3
    smooth = np.einsum("ij,ij->i", normals[here], normals[there]) > cosine
    across = there * 3 + (back[corners] + 1) % 3
    split = clusters(triangles.size, corners[smooth], across[smooth]).reshape(-1, 3)
    origins = np.empty(split.max() + 1, np.int64)
    origins[split] = triangles
    return _mean_normals(areas, split), origins, split
