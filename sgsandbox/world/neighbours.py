"""The pairs of things that are near each other, for rules that are written in NumPy."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.stages.perception import SLACK
from sgsandbox.errors import InputError
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.kernels.jit import Table

MOST_PAIRS = 50_000_000


@dataclass(frozen=True)
class Neighbours:
    """One row for each thing and neighbour of it, in the order of their ids."""

    ids: NDArray[np.int64]  # (n, 2): the thing and its neighbour
    indices: NDArray[np.int64]  # (n, 2): their rows in `world.things(template)` and `world.things(other)`
    offset: NDArray[np.float64]  # (n, 3): from the thing to its neighbour, the shortest way round
    distance: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.ids)


def neighbours_of(simulation: Simulation, rows: Table, other_rows: Table, within: float) -> Neighbours:
    with Uninterrupted():
        from scipy.spatial import KDTree  # slow to load

    if not isinstance(within, Real) or not within >= 0:
        raise InputError(f"within cannot be {within!r}. Give a distance of 0 or more.")
    things, space = simulation.state.things, simulation.compiled.model.space[0]
    period = space["period"] if simulation.compiled.grammar.world.wraps else None

    def tree_of(chosen: Table) -> KDTree:
        points = things["position"][chosen]
        # A tiny negative number leaves the whole period after one remainder.
        return KDTree(points if period is None else (points - space["low"]) % period % period, boxsize=period)

    tree, others, reach = tree_of(rows), tree_of(other_rows), within * (1 + SLACK)
    if len(rows) * len(other_rows) > MOST_PAIRS and (count := tree.count_neighbors(others, reach)) > MOST_PAIRS:
        raise InputError(
            f"There are {count:,} pairs within {within:g}, and the limit is {MOST_PAIRS:,}. Look less far."
        )
    found = tree.sparse_distance_matrix(others, reach, output_type="ndarray")
    found = found[rows[found["i"]] != other_rows[found["j"]]]
    first, second = np.divmod(np.sort(found["i"].astype(np.int64) * len(other_rows) + found["j"]), len(other_rows) or 1)
    offset = others.data[second] - tree.data[first]
    if period is not None:
        offset -= period * np.round(offset / period)
    ids = np.column_stack([things["id"][rows][first], things["id"][other_rows][second]])
    return Neighbours(ids, np.column_stack([first, second]), offset, np.linalg.norm(offset, axis=1))
