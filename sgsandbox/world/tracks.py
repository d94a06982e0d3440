"""The trajectories of a world's agents, found by growing it again."""

import numpy as np

from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import solids_of
from sgsandbox.errors import InputError
from sgsandbox.export.progress import Progress
from sgsandbox.export.source import Track
from sgsandbox.history.edits import Move
from sgsandbox.history.log import History
from sgsandbox.history.replay import TASK, replay
from sgsandbox.kernels.jit import Table

MOST_POINTS = 5_000_000
_POINT = np.dtype(
    [
        ("id", "i8"),
        ("step", "i4"),
        ("template", "i2"),  # in the last grammar, or -1 if that has dropped it
        ("moved", "?"),  # by an edit
        ("position", "f8", 3),
        ("period", "f4", 3),  # of a wrapping world
        ("width", "f4"),
        ("color", "f4", 3),
    ]
)


def _agents_of(simulation: Simulation, numbers: dict[str, int], moved: list[int]) -> Table:
    compiled, state = simulation.compiled, simulation.state
    rows = state.actors["row"][: simulation.read("actors")]
    rows = rows[compiled.model.templates["is_agent"][state.things["template"][rows]] != 0]
    solids, points = solids_of(compiled, state, rows), np.zeros(len(rows), _POINT)
    points["id"], points["step"] = state.things["id"][rows], simulation.read("step")
    points["template"] = np.array([numbers.get(name, -1) for name in compiled.names])[solids.template]
    points["moved"], points["period"] = np.isin(points["id"], moved), compiled.model.space["period"][0]
    points["position"], points["color"] = solids.center, solids.color
    points["width"] = solids.size[:, :2].mean(axis=1)
    return points


def tracks_of(history: History, last_step: int, templates: tuple[str, ...], progress: Progress) -> list[Track]:
    """A track ends where its agent wraps round, is moved by an edit or takes another template."""
    numbers = {name: number for number, name in enumerate(templates)}
    moved: dict[int, list[int]] = {}
    for step, edit in history.log:
        if isinstance(edit, Move):
            moved.setdefault(step, []).append(edit.id)
    found, count = [np.zeros(0, _POINT)], 0
    for logged in replay(history, last_step):
        step, simulation = logged.step_count, logged.simulation
        progress(TASK, step / max(last_step, 1))
        if simulation.read("agents"):
            found.append(_agents_of(simulation, numbers, moved.get(step, [])))
            count += len(found[-1])
        if count > MOST_POINTS:
            raise InputError(f"The paths pass {MOST_POINTS:,} points at step {step:,}. Use fewer steps or agents.")
    points = np.concatenate(found)
    points = points[np.argsort(points["id"], kind="stable")]
    before, after = points[:-1], points[1:]
    wrapped = (np.abs(after["position"] - before["position"]) > after["period"] / 2).any(axis=1)
    ends = (after["id"] != before["id"]) | (after["template"] != before["template"]) | after["moved"] | wrapped
    return [
        Track(
            int(way["template"][0]),
            way["position"],
            way["width"].astype(float),
            way["color"].astype(float),
            int(way["step"][0]),
        )
        for way in np.split(points, np.flatnonzero(ends) + 1)
        if len(way) > 1 and way["template"][0] >= 0
    ]
