"""Links as the strands that stand for them."""

import numpy as np

from sgsandbox.engine.contents import living_links
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import solids_of
from sgsandbox.geometry.strands import Strands, cut_at_edges
from sgsandbox.kernels.jit import Table


def strands_of(simulation: Simulation) -> dict[str, Strands]:
    """By kind, for the kinds that show."""
    compiled, strands = simulation.compiled, {kind: each for kind, (each, _) in strands_with_rows(simulation).items()}
    if compiled.grammar.world.wraps:
        return {name: cut_at_edges(each, compiled.model.space["period"][0]) for name, each in strands.items()}
    return strands


def strands_with_rows(simulation: Simulation) -> dict[str, tuple[Strands, Table]]:
    """Not yet cut at the edges of a wrapping world, and with the row of the thing at each point."""
    compiled, state = simulation.compiled, simulation.state
    links, strands = living_links(state), {}
    for index, (name, kind) in enumerate(compiled.grammar.links.items()):
        ends = links["ends"][links["kind"] == index]
        if kind.radius == 0 or len(ends) == 0:
            continue
        rows, segments = np.unique(ends.astype(np.int64), return_inverse=True)
        looks, segments = solids_of(compiled, state, rows, index), segments.reshape(-1, 2)
        radius, color = looks.size[:, 0].copy(), (looks if kind.color else solids_of(compiled, state, rows)).color
        if len(segments := segments[radius[segments].any(axis=1)]):
            strands[name] = Strands(looks.center, radius, color, segments), rows
    return strands
