"""Every measure of a world, by name."""

from collections.abc import Callable, Collection

import numpy as np

from sgsandbox.engine import readout
from sgsandbox.engine.minds.report import metrics_of
from sgsandbox.engine.model import NONE
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import solids_of, velocities_of
from sgsandbox.errors import InputError, suggest
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.measures import flock

_COUNTS = {"agents": "agents", "blocks": "blocks", "made": "next_id", "dropped": "dropped"}
_FORM = ("height", "width", "volume", "compactness", "pieces")
_FLOCK = ("polarisation", "rotation")
_COLONY = (
    *("delivered", "first_found", "first_delivered", "trip_length", "starved", "shortest_path"),
    *("ants", "stored", "carried", "eaten", "food_left"),
)
_DIGITS = 7  # orientations are held in single precision, so further digits are noise


def names_for(grammar: DocumentSettings) -> tuple[str, ...]:
    has_minds = any(template.mind for template in grammar.templates.values())
    return (*_COUNTS, *_FORM, *_FLOCK, *(_COLONY if has_minds else ()))


def measured(simulation: Simulation, names: Collection[str]) -> dict[str, float]:
    """Does only the work that these need. One that has no value yet, such as `first_found`, is left out."""
    known = names_for(simulation.compiled.grammar)
    for name in (name for name in names if name not in known):
        raise InputError(f"There is no measure {name!r}. {suggest(str(name), known)}")
    groups: dict[Collection[str], Callable[[], dict[str, float]]] = {
        tuple(_COUNTS): lambda: {name: simulation.read(field) for name, field in _COUNTS.items()},
        _FORM: lambda: _form(simulation, [name for name in _FORM if name in names]),
        _FLOCK: lambda: _flock(simulation),
        _COLONY: lambda: metrics_of(simulation),
    }
    values: dict[str, float] = {}
    for group, measure in groups.items():
        if any(name in names for name in group):
            values |= measure()
    return {name: values[name] for name in names if name in values}


def _rounded(value: float) -> float:
    return value if isinstance(value, int) else float(f"{value:.{_DIGITS}g}")


def _are_agents(simulation: Simulation) -> np.ndarray:
    return np.array([template.is_agent for template in simulation.compiled.grammar.templates.values()], bool)


def _period(grammar: DocumentSettings) -> np.ndarray | None:
    bounds = grammar.world.bounds
    return np.subtract(bounds.max, bounds.min) if bounds and grammar.world.wraps else None


def _form(simulation: Simulation, names: list[str]) -> dict[str, float]:
    """Of the blocks that can be seen. In a grammar that has none, of the flock."""
    from sgsandbox.measures.form import FormMeasures  # it loads SciPy's spatial module, which stepping can do without

    compiled = simulation.compiled
    visible = compiled.shapes != NONE
    built = visible & ~_are_agents(simulation)
    rows = readout.living_rows(simulation, built if built.any() else visible)
    if len(rows) == 0:
        return dict.fromkeys(names, 0)
    period = None if compiled.grammar.engine == 1 else _period(compiled.grammar)
    form = FormMeasures(solids_of(compiled, simulation.state, rows), [*compiled.grammar.shapes.values()], period)
    return {name: _rounded(getattr(form, name)) for name in names}


def _flock(simulation: Simulation) -> dict[str, float]:
    rows = readout.living_rows(simulation, _are_agents(simulation))
    positions, velocities = simulation.state.things["position"][rows], velocities_of(simulation.state, rows)
    return {
        "polarisation": _rounded(flock.polarisation(velocities)),
        "rotation": _rounded(flock.rotation(positions, velocities, _period(simulation.compiled.grammar))),
    }
