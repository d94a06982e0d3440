"""Marching cubes, with a table that makes every surface a manifold.

Corner c of a cell lies at (c & 1, c >> 1 & 1, c >> 2). An edge is its two corners, the lower first.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sgsandbox.geometry.fusion.bodies import ProgressCallback, slices
from sgsandbox.geometry.solids import Integers

Edge = tuple[int, int]
_FACES = ((0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6))  # anticlockwise
_MOST_TRIANGLES = 5


def strides_of(shape: tuple[int, ...]) -> Integers:
    return np.array([shape[1] * shape[2], shape[2], 1])


def cut_edges(inside: NDArray[np.bool_]) -> Integers:
    """The grid's edges that the surface cuts, sorted, each as axis × nodes + lower node. No outer node is inside."""
    nodes = inside.ravel()
    return np.concatenate(
        [
            axis * len(nodes) + np.flatnonzero(nodes[:-stride] != nodes[stride:])
            for axis, stride in enumerate(strides_of(inside.shape))
        ]
    )


def march(inside: NDArray[np.bool_], edges: Integers, progress: ProgressCallback) -> Integers:
    """(t, 3) rows of `edges`."""
    nodes, strides = inside.ravel().view(np.uint8), strides_of(inside.shape)
    cases: Integers = nodes
    for axis, stride in enumerate(strides):
        cases = cases[:-stride] | cases[stride:] << (1 << axis)
    cells = np.flatnonzero((cases != 0) & (cases != 255))
    table = _table()
    lower, axes = table[..., 0], (table[..., 1] - table[..., 0]) // 2
    offsets = axes * len(nodes) + sum((lower >> axis & 1) * stride for axis, stride in enumerate(strides))
    used, triangles = table[:, :, 0, 1] > 0, []
    for rows in slices(len(cells), 100_000):
        progress(rows.start / len(cells))
        cell, slot = np.nonzero(used[cases[cells[rows]]])
        origins = cells[rows][cell]
        triangles.append(np.searchsorted(edges, origins[:, None] + offsets[cases[origins], slot]))
    return np.concatenate(triangles)


@cache
def _table() -> Integers:
    """[case, triangle, vertex, end of its edge], with zeros where there is no triangle."""
    table = np.zeros((256, _MOST_TRIANGLES, 3, 2), np.int64)
    for case in range(1, 255):
        triangles = [triangle for loop in _loops(case) for triangle in next(_triangulations(loop))]
        table[case, : len(triangles)] = triangles
    return table


def _loops(case: int) -> Iterator[list[Edge]]:
    """On each face, a segment cuts off each run of empty corners. So solid corners join across a diagonal."""
    following = {}
    for face in _FACES:
        sides = [(face[at - 1], face[at]) for at in range(4) if (case >> face[at - 1] ^ case >> face[at]) & 1]
        for (start, end), before in zip(sides, sides[-1:] + sides, strict=False):
            if case >> end & 1:
                following[min(start, end), max(start, end)] = (min(before), max(before))
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        yield loop


def _triangulations(loop: list[Edge]) -> Iterator[list[tuple[Edge, Edge, Edge]]]:
    """Those with no diagonal in a face of the cell, where the next cell might have the same one."""
    if len(loop) < 3:
        yield []
    for tip in range(1, len(loop) - 1):
        halves = loop[: tip + 1], loop[tip:]
        if not any(len(half) > 2 and {*half[0], *half[-1]} <= set(face) for half in halves for face in _FACES):
            for left in _triangulations(halves[0]):
                for right in _triangulations(halves[1]):
                    yield [*left, (loop[0], loop[tip], loop[-1]), *right]
