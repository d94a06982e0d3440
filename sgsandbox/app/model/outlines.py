"""The few lines that stand for a form in the window."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from sgsandbox.app.model.polylines import chains, length_of, level_lines, simplified
from sgsandbox.engine import memory
from sgsandbox.engine.compile.compiler import compile_grammar
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.stages.forms import probe_form
from sgsandbox.geometry.figures import Figure
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.formula import FormReference, uses
from sgsandbox.grammar.schema import Flight, Template
from sgsandbox.grammar.schema.forms import FormSettings
from sgsandbox.grammar.schema.kinds import NameTable

MOST_POINTS = 3000
_MOST_LINES = 150
_SLICES = 7  # across the longest side
_GRID, _MOVING_GRID = 48, 24  # points along each side of a slice through a formula
_WITHOUT_A_BOX = ((-30.0, -30.0, -30.0), (30.0, 30.0, 30.0))
_CIRCLE = np.linspace(0, 2 * np.pi, 49)


class Outline(NamedTuple):
    points: Floats  # (n, 3) of one line after another, before the form's `position` moves them
    joined: Floats  # (n - 1,) bool: whether a line leads from each point to the next

    @classmethod
    def of(cls, lines: Sequence[Floats]) -> "Outline":
        numbers = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
        return cls(np.vstack([np.zeros((0, 3)), *lines]), np.diff(numbers) == 0)


def _thinned(lines: list[Floats], size: float) -> Outline:
    """The longest lines, which share a budget of points by their lengths."""
    lines = sorted((line for line in lines if length_of(line) > size / 50), key=length_of)[-_MOST_LINES:]
    share = (MOST_POINTS - 4 * len(lines)) / (sum(map(length_of, lines)) or 1)
    return Outline.of([simplified(line, size / 600, 4 + int(share * length_of(line))) for line in lines])


def _planes(low: Floats, high: Floats) -> list[tuple[int, float]]:
    """The axis and place of each slice."""
    counts = np.ceil((high - low) / (high - low).max() * _SLICES).astype(int)
    return [
        (axis, low[axis] + (high - low)[axis] * (index + 0.5) / count)
        for axis, count in enumerate(counts)
        for index in range(count)
    ]


def _of_figure(figure: Figure) -> Outline:
    low, high = figure.points.min(axis=0), figure.points.max(axis=0)
    if figure.is_line:
        line = figure.points[[*figure.cells[:, 0], figure.cells[-1, 1]]]
        return Outline.of([line if len(line) <= MOST_POINTS else simplified(line, 0, MOST_POINTS)])
    lines = [] if figure.is_closed else [figure.edge.points[run] for run in chains(figure.edge.cells)]
    for axis, place in _planes(low, high):
        lines += level_lines(figure.points, figure.cells, figure.points[:, axis] - place)
    return _thinned(lines, float((high - low).max()))


def _turned(profile: Floats, rings: slice) -> Outline:
    """A profile of radii and heights at eight places round the z axis, and circles through some of its points."""
    radii, heights = np.transpose(profile)
    surface = np.stack(
        np.broadcast_arrays(*(np.outer(radii, f(_CIRCLE)) for f in (np.cos, np.sin)), heights[:, None]), 2
    )
    return Outline.of([*surface[rings], *surface[:, :-1:6].swapaxes(0, 1)])


def _of_solid(form: FormSettings) -> Outline:
    half = np.array(form.half_sides)
    radius, _, top = half
    if form.sphere:
        return _turned(radius * np.column_stack([np.sin(_CIRCLE[:25]), np.cos(_CIRCLE[:25])]), slice(4, -1, 4))
    if form.torus:
        return _turned(np.column_stack([form.torus + top * np.cos(_CIRCLE), top * np.sin(_CIRCLE)]), slice(0, -1, 12))
    if form.cylinder:
        return _turned(np.array([[radius, -top], [radius, 0], [radius, top]]), slice(None))
    edges = [np.array([[-1, *signs], [1, *signs]]) for signs in product((-1, 1), repeat=2)]
    return Outline.of([np.roll(edge, axis, axis=1) * half for edge in edges for axis in range(3)])


def _of_formula(simulation: Simulation, name: str) -> Outline:
    """The engine knows only the forms that are used, so this compiles a grammar that uses just this one."""
    grammar, reference = simulation.compiled.grammar, FormReference(name)
    form, user = grammar.forms[name], NameTable({"user": Template(flight=Flight(keep_on=reference))})
    alone = compile_grammar(
        replace(grammar, templates=user, start=(), scents=NameTable(), links=NameTable(), terrain=None)
    )
    low, high = np.array(grammar.box_of(form) or _WITHOUT_A_BOX)
    if grammar.world.ground and low[2] < -form.position[2] < high[2]:
        low[2] = -form.position[2]
    grid = _MOVING_GRID if uses(form.formula, "step") else _GRID
    scratch, rows = memory.new_scratch(), np.arange(grid * grid).reshape(grid, grid)
    corners = np.stack([rows[:-1, :-1], rows[1:, :-1], rows[1:, 1:], rows[:-1, 1:]], axis=2).reshape(-1, 4)
    triangles = np.vstack([corners[:, :3], corners[:, [0, 2, 3]]])

    def slices(low: Floats, high: Floats) -> list[Floats]:
        lines = []
        for axis, place in _planes(low, high):
            ticks = [[place] if each == axis else np.linspace(low[each], high[each], grid) for each in range(3)]
            points = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=3).reshape(-1, 3)
            probes = np.pad(points + form.position, ((0, 0), (0, 4)))
            probe_form(alone.model, simulation.state, scratch, alone.forms.index(reference), probes, 0.0)
            cell = (high - low).max() / grid  # where a formula is flat, its distance is far too large
            lines += level_lines(points, triangles, probes[:, 6].clip(-2 * cell, 2 * cell))
        return lines

    lines = slices(low, high)
    if lines and np.ptp(found := np.vstack(lines), axis=0).max() < 0.6 * (high - low).max():
        margin = (high - low).max() / _SLICES / 2  # a small form gets slices of its own
        low, high = np.maximum(found.min(axis=0) - margin, low), np.minimum(found.max(axis=0) + margin, high)
        lines = slices(low, high)
    return _thinned(lines, float((high - low).max()))


class Outliner:
    """Keeps each outline until its form changes."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, Outline]] = {}

    def outlines(self, simulation: Simulation) -> dict[str, Outline]:
        grammar, known = simulation.compiled.grammar, {}
        for name, form in grammar.forms.items():
            figure, step = (
                grammar.figures.get(FormReference(name)),
                uses(form.formula, "step") and simulation.read("step"),
            )
            version = figure or (form, grammar.world, step, simulation.read("seed"))
            if name in self._known and self._known[name][0] == version:
                known[name] = self._known[name]
            elif figure:
                known[name] = version, _of_figure(figure)
            else:
                known[name] = version, _of_solid(form) if form.formula is None else _of_formula(simulation, name)
        self._known = known
        return {name: outline for name, (_, outline) in known.items()}
