"""Every measure of a world, by name."""

from collections.abc import Collection

import numpy as np

from sgsandbox.engine import readout
from sgsandbox.engine.minds.report import metrics_of
from sgsandbox.engine.model import NONE
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import solids_of, velocities_of
from sgsandbox.engine.strands import strands_of
from sgsandbox.errors import InputError, suggest
from sgsandbox.geometry.solids import joined
from sgsandbox.geometry.strands import balls_and_rods, visible
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.measures import flock

_COUNTS = {"agents": "agents", "blocks": "blocks", "links": "links", "made": "next_id", "dropped": "dropped"}
_MORPHOLOGY = ("height", "width", "volume", "compactness", "pieces")
_FLOCK = ("polarisation", "rotation")
_COLONY = (
    *("delivered", "first_found", "first_delivered", "trip_length", "starved", "shortest_path"),
    *("ants", "stored", "carried", "eaten", "food_left"),
)
_OF_A_TEMPLATE = ("count", *_MORPHOLOGY, *_FLOCK)  # none has an underscore, so the first one ends the measure's name
_DIGITS = 7  # orientations are held in single precision, so further digits are noise


def names_for(grammar: DocumentSettings) -> tuple[str, ...]:
    """Of the measures of the whole world."""
    has_minds = any(template.mind for template in grammar.templates.values())
    return (
        *(name for name in _COUNTS if name != "links" or grammar.links),
        *_MORPHOLOGY,
        *_FLOCK,
        *(_COLONY if has_minds else ()),
    )


def template_names_for(grammar: DocumentSettings, measures: Collection[str] = _OF_A_TEMPLATE) -> tuple[str, ...]:
    """Of the measures of one template, such as `height_wood`."""
    return tuple(f"{measure}_{template}" for measure in measures for template in grammar.templates)


def measured(simulation: Simulation, names: Collection[str]) -> dict[str, float]:
    """Does only the work that these need. One that has no value yet, such as `first_found`, is left out."""
    grammar = simulation.compiled.grammar
    of_world = names_for(grammar)
    wanted: dict[str | None, dict[str, str]] = {}  # by template, then by measure: the name
    for name in names:
        measure, _, template = str(name).partition("_")
        if name in of_world:
            wanted.setdefault(None, {})[name] = name
        elif measure in _OF_A_TEMPLATE and template in grammar.templates:
            wanted.setdefault(template, {})[measure] = name
        else:
            known = (*of_world, *template_names_for(grammar))
            raise InputError(f"There is no measure {name!r}. {suggest(str(name), known)}")
    values = {
        measures[measure]: value
        for subject, measures in wanted.items()
        for measure, value in _values(simulation, measures, subject).items()
        if measure in measures
    }
    return {name: values[name] for name in names if name in values}


def _values(simulation: Simulation, measures: Collection[str], template: str | None) -> dict[str, float]:
    """At least these measures, of one template or of the whole world."""
    values: dict[str, float] = {name: simulation.read(field) for name, field in _COUNTS.items() if name in measures}
    if "count" in measures:
        values["count"] = int(simulation.population[simulation.compiled.names.index(template)])
    if of_morphology := [name for name in _MORPHOLOGY if name in measures]:
        values |= _morphology(simulation, of_morphology, template)
    if any(name in measures for name in _FLOCK):
        values |= _flock(simulation, _chosen(simulation, template, _are_agents(simulation)))
    if any(name in measures for name in _COLONY):
        values |= metrics_of(simulation)
    return values


def _rounded(value: float) -> float:
    return value if isinstance(value, int) else float(f"{value:.{_DIGITS}g}")


def _are_agents(simulation: Simulation) -> np.ndarray:
    return np.array([template.is_agent for template in simulation.compiled.grammar.templates.values()], bool)


def _are_built(simulation: Simulation) -> np.ndarray:
    """The blocks that can be seen. In a grammar that has neither those nor strands, the agents."""
    are_agents = _are_agents(simulation)
    built: np.ndarray = (simulation.compiled.shapes != NONE) & ~are_agents
    has_strands = any(kind.radius != 0 for kind in simulation.compiled.grammar.links.values())
    return built if built.any() or has_strands else are_agents


def _chosen(simulation: Simulation, template: str | None, usual: np.ndarray) -> np.ndarray:
    return usual if template is None else np.array([name == template for name in simulation.compiled.names], bool)


def _period(grammar: DocumentSettings) -> np.ndarray | None:
    bounds = grammar.world.bounds
    return np.subtract(bounds.max, bounds.min) if bounds and grammar.world.wraps else None


def _morphology(simulation: Simulation, names: list[str], template: str | None) -> dict[str, float]:
    with Uninterrupted():
        from sgsandbox.measures.morphology import Morphology  # it loads SciPy, which stepping can do without

    compiled = simulation.compiled
    templates = _chosen(simulation, template, _are_built(simulation))
    solids = solids_of(
        compiled, simulation.state, readout.living_rows(simulation, templates & (compiled.shapes != NONE))
    )
    if template is None and compiled.grammar.links:
        solids = joined(
            [solids, *(part for each in strands_of(simulation).values() for part in balls_and_rods(visible(each)))]
        )
    if compiled.grammar.engine > 1:
        solids = solids.select(solids.size.max(axis=1) > 0)
    if len(solids.center) == 0:
        return dict.fromkeys(names, 0)
    period = None if compiled.grammar.engine == 1 else _period(compiled.grammar)
    morphology = Morphology(solids, [*compiled.grammar.shapes.values()], period)
    return {name: _rounded(getattr(morphology, name)) for name in names}


def _flock(simulation: Simulation, templates: np.ndarray) -> dict[str, float]:
    rows = readout.living_rows(simulation, templates)
    positions, velocities = simulation.state.things["position"][rows], velocities_of(simulation.state, rows)
    return {
        "polarisation": _rounded(flock.polarisation(velocities)),
        "rotation": _rounded(flock.rotation(positions, velocities, _period(simulation.compiled.grammar))),
    }
