"""A bounding volume hierarchy in the layout of a binary heap, which a shader can walk without a stack.

With n boxes, the nodes are 1 to 2n - 1. The children of node i are 2i and 2i + 1, and the nodes from n on are leaves.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.solids import Floats, Integers


class BoxTree(NamedTuple):
    order: Integers  # (n,) the box at each leaf
    texels: Floats  # (n, 3, 4) for each inner node, the boxes of its two children, as walking.glsl reads them


def box_tree(low: Floats, high: Floats) -> Generator[None, None, BoxTree]:
    """Splits each node along the axis on which its centres spread most. Yields after each level."""
    count = len(low)
    depth = (count - 1).bit_length()
    leaves = np.roll(np.arange(count, 2 * count), count - 2**depth)  # from left to right
    on_last_level = np.where(leaves < 2**depth, 2 * leaves, leaves)
    order, centers = np.arange(count), (low + high).astype(float)
    for levels_below in range(depth, 0, -1):
        parents = (on_last_level >> levels_below) - 2 ** (depth - levels_below)
        firsts = np.flatnonzero(np.diff(parents, prepend=-1))
        least = np.minimum.reduceat(centers, firsts)
        spans = np.maximum.reduceat(centers, firsts) - least
        axes = spans.argmax(axis=1)[parents]
        along = (centers[np.arange(count), axes] - least[parents, axes]) / (1.01 * spans[parents, axes] + 1e-30)
        moves = np.argsort(parents + along)
        order, centers = order[moves], centers[moves]
        yield
    lows, highs = np.zeros((2, 2 * count, 3), np.float32)
    lows[leaves], highs[leaves] = low[order], high[order]
    for level in reversed(range(depth)):
        first, last = 2**level, min(2 ** (level + 1), count)
        for corners, extreme in ((lows, np.minimum), (highs, np.maximum)):
            corners[first:last] = extreme(corners[2 * first : 2 * last : 2], corners[2 * first + 1 : 2 * last : 2])
    texels = np.concatenate([np.stack([lows[::2], highs[::2], highs[1::2]], axis=1), lows[1::2, :, None]], axis=2)
    return BoxTree(order[np.argsort(leaves)], texels)
