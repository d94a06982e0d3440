"""What the window is told of a world's links."""

from typing import NamedTuple

import numpy as np

from sgsandbox.engine.simulation import Simulation
from sgsandbox.geometry.solids import Floats
from sgsandbox.kernels.jit import Table


class OwnLink(NamedTuple):
    """One link of the inspected thing, and the thing at its other end."""

    kind: str
    is_outgoing: bool
    id: int
    template: str
    position: Floats
    offset: Floats  # the shortest way round

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.offset))


def _used(simulation: Simulation) -> Table:
    return simulation.state.links[: simulation.read("link_rows") + 1]


def link_counts(simulation: Simulation) -> dict[str, int]:
    kinds = simulation.compiled.grammar.links
    if not kinds:
        return {}
    links = _used(simulation)
    return dict(zip(kinds, np.bincount(links["kind"][links["alive"] != 0], minlength=len(kinds)).tolist(), strict=True))


def linked_rows(simulation: Simulation, kind: int) -> Table:
    links, is_linked = _used(simulation), np.zeros(simulation.read("rows"), bool)
    is_linked[links["ends"][(links["alive"] != 0) & (links["kind"] == kind)]] = True
    return np.flatnonzero(is_linked)


def links_of(simulation: Simulation, row: int) -> list[OwnLink]:
    compiled, things, links = simulation.compiled, simulation.state.things, _used(simulation)
    kinds, own = list(compiled.grammar.links), []
    for link in links[(links["alive"] != 0) & (links["ends"] == row).any(axis=1)]:
        is_outgoing = bool(link["ends"][0] == row)
        other = things[link["ends"][int(is_outgoing)]]
        position = other["position"].copy()
        offset = position - things["position"][row]
        if compiled.grammar.world.wraps:
            period = compiled.model.space["period"][0]
            offset -= period * np.round(offset / period)
        name = compiled.names[other["template"]]
        own.append(OwnLink(kinds[link["kind"]], is_outgoing, int(other["id"]), name, position, offset))
    return sorted(own, key=lambda link: link[:3])
