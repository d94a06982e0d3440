"""What one thing senses: the values of its lets and flight formulas, and the neighbours that their queries choose.

Each answer comes from the kernel `sense`, run for that thing on a model whose readings are cut short or added to.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.state import NEIGHBOUR_ROW, SQUARED, ThreadScratch
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.grammar.formula import Instruction, Query, Value, constant_in, formulas_in, walk
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.lets import references
from sgsandbox.grammar.schema.scalars import Vector
from sgsandbox.kernels.jit import Table

VELOCITY: KeyPath = ("flight", "velocity")
_RESULT = m.REGISTER_COUNT - 3  # three registers that no formula reaches


class Chosen(NamedTuple):
    """Neighbours, the nearest first."""

    ids: Integers
    positions: Floats
    offsets: Floats  # the shortest way round


class Probed(NamedTuple):
    value: Floats  # one number or three, in the next step
    chosen: Chosen | None  # by its queries and those of the lets that it uses; None if there are no queries


class _Plan(NamedTuple):
    formulas: dict[KeyPath, m.Model]  # each leaves a vector of the flight in the registers from _RESULT on
    filters: dict[int, m.Model]  # each ends on a query with this filter
    filters_of: dict[KeyPath, set[int]]


def formulas_of(template: Template) -> dict[KeyPath, Value | Vector]:
    """Its lets, and the formulas that it flies by, under their paths in the template."""
    formulas: dict[KeyPath, Value | Vector] = {("let", name): value for name, value in template.let.items()}
    if flight := template.flight:
        if flight.velocity:
            formulas[VELOCITY] = flight.velocity
        for index, urge in enumerate(flight.urges):
            if urge.vector:
                formulas["flight", "urges", str(index), "vector"] = urge.vector
    return formulas


def _with_readings(model: m.Model, template: int, readings: Table) -> m.Model:
    templates = model.templates.copy()
    templates["readings"][template] = 0, len(readings)
    return model.replaced(templates=templates, readings=readings)


def _then_computing(readings: Table, starts: Table) -> Table:
    added = np.zeros(3, m.READING)
    added["kind"], added["formula"], added["target"] = m.COMPUTED, starts, _RESULT + np.arange(3)
    return np.concatenate([readings, added])


@lru_cache(maxsize=1)
def _plan(compiled: Compiled, template: int) -> _Plan:
    model, record = compiled.model, compiled.model.templates[template]
    readings, columns = model.readings[slice(*record["readings"])], compiled.readings[template]
    filter_by_column, filters = {}, {}
    for end, reading in enumerate(readings, start=1):
        if reading["kind"] == m.QUERIED:
            filters[int(reading["source"])] = _with_readings(model, template, readings[:end])
            for target in model.outputs["target"][slice(*reading["outputs"])].tolist():
                filter_by_column[target - m.FIRST_READING] = int(reading["source"])

    formulas, filters_of, behind_lets = {}, {}, dict[Instruction, set[int]]()
    for path, value in formulas_of(compiled.grammar.templates[compiled.names[template]]).items():
        used: set[int] = set()
        for each in walk(*(formula.code for formula in formulas_in(value))):
            used |= behind_lets.get(each, set())
            if isinstance(each.argument, Query) and each in columns:
                used.add(filter_by_column[columns[each]])
        filters_of[path] = used
        if path[0] == "let":
            behind_lets |= {code[0]: used for code in references(path[1], value) if code[0].operator == arithmetic.LET}
        else:
            starts = record["velocity"] if path == VELOCITY else model.urges["axis"][record["urges"][0] + int(path[2])]
            formulas[path] = _with_readings(model, template, _then_computing(readings, starts))
    wanted = set().union(*filters_of.values())
    return _Plan(formulas, {index: filters[index] for index in wanted}, filters_of)


def _neighbours_in(scratch: ThreadScratch) -> Table:
    return scratch.neighbours[:, scratch.chosen[: scratch.query_cache["chosen"][0]]]


def _chosen(simulation: Simulation, neighbours: list[Table]) -> Chosen:
    columns = np.hstack(neighbours)
    columns = columns[:, np.unique(columns[NEIGHBOUR_ROW], return_index=True)[1]]
    columns = columns[:, np.argsort(columns[SQUARED], kind="stable")]
    things = simulation.state.things[columns[NEIGHBOUR_ROW].astype(np.int64)]
    return Chosen(things["id"], things["position"], columns[:3].T)


def probe(simulation: Simulation, actor: int, template: int) -> tuple[dict[Instruction, float], dict[KeyPath, Probed]]:
    """The actor's readings, and what each of `formulas_of` comes to. The world stays as it is."""
    compiled = simulation.compiled
    columns, formulas = compiled.readings[template], formulas_of(compiled.grammar.templates[compiled.names[template]])
    if not columns and not formulas:
        return {}, {}
    plan = _plan(compiled, template)
    runs = simulation.sense_with(actor, [*plan.filters.values(), *plan.formulas.values(), compiled.model])
    neighbours = {index: _neighbours_in(next(runs)) for index in plan.filters}
    values = {path: next(runs).registers[_RESULT:].copy() for path in plan.formulas}
    next(runs)
    readings = {each: float(simulation.buffers.readings[actor, column]) for each, column in columns.items()}
    probed = {}
    for path, formula in formulas.items():
        chosen = [neighbours[index] for index in plan.filters_of[path]]
        value = values[path] if path in values else _let_value(path[1], formula, readings)
        probed[path] = Probed(value, _chosen(simulation, chosen) if chosen else None)
    return readings, probed


def _let_value(name: str, value: Value | Vector, readings: Mapping[Instruction, float]) -> Floats:
    return np.array([readings.get(code[0], constant_in(code)) for code in references(name, value)], float)
