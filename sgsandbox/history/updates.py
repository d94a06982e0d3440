"""Checking new values of things against a world, before any of them is written."""

from collections.abc import Mapping

import numpy as np

from sgsandbox.arithmetic import LARGEST
from sgsandbox.engine.fields import FARTHEST, FASTEST, LARGEST_SCALE
from sgsandbox.engine.model import NONE
from sgsandbox.engine.readout import living_rows
from sgsandbox.engine.simulation import Simulation, counter_key
from sgsandbox.errors import InputError, suggest
from sgsandbox.kernels.jit import Table

_OWN_VALUES = {
    "position": ((3,), -FARTHEST, FARTHEST),
    "velocity": ((3,), -FASTEST, FASTEST),
    "scale": ((), 0.0, LARGEST_SCALE),
}


def shape_and_range(key: str) -> tuple[tuple[int, ...], float, float]:
    """Of one thing's value. Any other key is a counter's."""
    return _OWN_VALUES.get(key, ((), -LARGEST, LARGEST))


def check_counters(simulation: Simulation, values: Mapping[str, Table]) -> None:
    counters = simulation.compiled.grammar.counters
    for key in values.keys() - _OWN_VALUES.keys() - set(map(counter_key, counters)):
        name = key.removeprefix(counter_key(""))
        remedy = suggest(name, counters) if counters else "Declare it under a template's counters."
        raise InputError(f"There is no counter {name!r}. {remedy}")


def _check_alive(ids: Table, rows: Table) -> None:
    if (rows == NONE).any():
        raise InputError(f"No living thing has the id {ids.flat[rows.argmin()]}. Take the ids from world.things().id.")


def check_links(simulation: Simulation, ids: Table, ends: Table) -> None:
    _check_alive(ids, ends)
    if (loops := ids[:, 0] == ids[:, 1]).any():
        raise InputError(f"The thing {ids[loops.argmax(), 0]} cannot be linked to itself. Give two different ids.")
    if simulation.read("links") + len(ids) > (limit := simulation.compiled.grammar.world.limits.links):
        raise InputError(
            f"{len(ids):,} more links would pass the limit of {limit:,}. Add fewer, or raise world.limits.links."
        )


def rows_to_update(simulation: Simulation, ids: Table) -> Table:
    _check_alive(ids, rows := simulation.rows_of(ids))
    if (repeated := _repeated(ids)) is not None:
        raise InputError(f"The id {repeated} is given twice. Give each once.")
    return rows


def _repeated(values: Table) -> Table | None:
    if values.ndim == 1 and (values[:-1] < values[1:]).all():
        return None
    distinct, counts = np.unique(values, axis=0, return_counts=True)
    return distinct[counts.argmax()] if len(distinct) < len(values) else None


def checked(simulation: Simulation, rows: Table, values: Mapping[str, Table]) -> Mapping[str, Table]:
    """The values, with what sits in a cell moved to the middle of that cell."""
    check_counters(simulation, values)
    templates, made_from = simulation.compiled.model.templates, simulation.state.things["template"][rows]
    if "velocity" in values:
        moving_blocks = (templates["is_agent"][made_from] == 0) & values["velocity"].any(axis=1)
        if moving_blocks.any():
            name = simulation.compiled.names[made_from[moving_blocks.argmax()]]
            raise InputError(f"{name!r} is a block, so it has no velocity. Set its position, or give it flight.")
    if "position" not in values:
        return values
    positions = np.broadcast_to(values["position"], (len(rows), 3)).copy()
    if (snaps := templates["snaps"][made_from] != 0).any():
        positions[snaps] = _in_free_lattice_cells(simulation, rows[snaps], positions[snaps])
    if (grounded := templates["priority"][made_from] != NONE).any():
        positions[grounded] = _in_terrain_cells(simulation, positions[grounded])
    return {**values, "position": positions}


def _in_free_lattice_cells(simulation: Simulation, rows: Table, positions: Table) -> Table:
    model, world = simulation.compiled.model, simulation.compiled.grammar.world
    space = model.space[0]
    if world.wraps:
        positions = space["low"] + (positions - space["low"]) % space["period"]
    middles = ((np.floor(positions / world.lattice) + 0.5) * world.lattice).clip(-FARTHEST, FARTHEST)
    staying = np.setdiff1d(living_rows(simulation, model.templates["snaps"] != 0), rows, assume_unique=True)
    others = np.unique(simulation.state.things["position"][staying], axis=0)
    if (shared := _repeated(np.concatenate([middles, others]))) is not None:
        raise InputError(f"Two blocks would share the lattice cell at {shared.tolist()}. Choose an empty one.")
    return middles


def _in_terrain_cells(simulation: Simulation, positions: Table) -> Table:
    sides = simulation.compiled.model.space[0]["terrain"]
    if not ((positions[:, :2] >= 0) & (positions[:, :2] <= sides)).all():
        raise InputError(f"What is on the terrain must stay on it. Keep x and y from 0 to {sides[0]} and {sides[1]}.")
    return np.pad(np.minimum(np.floor(positions[:, :2]), sides - 1) + 0.5, ((0, 0), (0, 1)))
