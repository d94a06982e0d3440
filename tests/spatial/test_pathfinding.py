"""Path finding, against Dijkstra's algorithm as SciPy has it."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from sgsandbox.colony import find_path


def moves(passable, cut_corners):
    height, width = passable.shape
    costs = np.zeros((height, width, height, width))
    for (y, x), (to_y, to_x) in itertools.permutations(np.argwhere(passable).tolist(), 2):
        sides_free = passable[y, to_x] and passable[to_y, x]
        if max(abs(to_x - x), abs(to_y - y)) == 1 and (cut_corners or sides_free):
            costs[y, x, to_y, to_x] = math.hypot(to_x - x, to_y - y)
    return costs


@given(st.integers(0, 2**32), st.integers(1, 14), st.integers(1, 14), st.booleans())
def test_paths_are_legal_and_shortest(seed, width, height, cut_corners):
    random = np.random.default_rng(seed)
    passable = random.random((height, width)) > 0.27
    passable[0, 0] = True
    costs = moves(passable, cut_corners)
    shortest = dijkstra(costs.reshape(passable.size, -1), indices=0).reshape(height, width)
    for heuristic, (y, x) in itertools.product(("octile", "straight", "manhattan"), np.ndindex(height, width)):
        path = find_path(passable, (0, 0), (x, y), heuristic=heuristic, cut_corners=cut_corners)
        assert path[:1] + path[-1:] == ([] if np.isinf(shortest[y, x]) else [(0, 0), (x, y)])
        lengths = [costs[*here[::-1], *there[::-1]] for here, there in itertools.pairwise(path)]
        assert all(lengths)
        if path and heuristic != "manhattan":
            assert sum(lengths) == pytest.approx(shortest[y, x])


def test_corners_are_not_cut_by_default():
    assert find_path([[1, 0], [1, 1]], (0, 0), (1, 1)) == [(0, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("grid", "goal", "message"),
    [
        ([[1, 1]], (0, 1), "outside the grid"),
        ([1, 1], (0, 0), "rows of equal length"),
        ([[1, 1], [1]], (0, 0), "rows of equal length"),
        ([list(".#.")], (2, 0), "not characters"),
        ([[1, 1]], (1.5, 0.5), "two whole numbers"),
        ([[1, 1]], (1, 0, 0), "two whole numbers"),
    ],
)
def test_bad_input(grid, goal, message):
    with pytest.raises(ValueError, match=message):
        find_path(grid, (0, 0), goal)
