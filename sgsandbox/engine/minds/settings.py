"""Minds and scripts as tables."""

from typing import Any, NamedTuple

import numpy as np

from sgsandbox.arithmetic import power
from sgsandbox.engine.assembler import Rows
from sgsandbox.engine.conditions import Conditions
from sgsandbox.engine.minds.tables import LINE, MIND
from sgsandbox.engine.model import NONE
from sgsandbox.grammar.schema import DocumentSettings, Template, ViewSettings
from sgsandbox.grammar.schema.minds import ACTIONS, HEURISTICS, METHODS, MINDS, Goals, Script, Snapshots, Trails
from sgsandbox.kernels.jit import Table


class MindTables(NamedTuple):
    minds: Table  # (templates,) MIND
    lists: Table
    lines: Table


class MindSettings:
    def __init__(self, grammar: DocumentSettings, conditions: Conditions, scents: Table) -> None:
        self._names = list(grammar.templates)
        self._conditions = conditions
        self._places = dict(zip(grammar.scents, scents["first"].tolist(), strict=True))
        self._minds, self._lines = Rows(MIND), Rows(LINE)
        self._lists: list[tuple[int, int]] = []

    def tables(self) -> MindTables:
        return MindTables(self._minds.table(), np.array(self._lists, np.int64).reshape(-1, 2), self._lines.table())

    def add(self, template: Template) -> int:
        """Returns the kind of its mind, or NONE."""
        mind, fields = template.mind, {}
        match mind and getattr(mind, mind.kind):
            case Trails() as trails:
                fields = self._trails(trails)
            case Goals() as goals:
                scent = NONE if goals.scent is None else self._places[goals.scent]
                fields = vars(goals) | {"scent": scent, "heuristic": HEURISTICS.index(goals.heuristic)}
            case Script() as script:
                fields = {"first_list": self._script(script, template.view)}
            case Snapshots() as snapshots:
                fields = vars(snapshots) | {
                    "method": METHODS.index(snapshots.method),
                    "field": snapshots.degrees,
                    "rays": snapshots.rays or round(snapshots.degrees / 2),
                    "every": snapshots.every or (5 if snapshots.method == "keer" else 3),
                }
        kind = MINDS.index(mind.kind) if mind else NONE
        self._minds.add(kind=kind, **fields)
        return kind

    def _trails(self, trails: Trails) -> dict[str, Any]:
        diagonal = trails.diagonal_cut_down
        return vars(trails) | {
            "to_home": self._places[trails.to_home],
            "to_food": self._places[trails.to_food],
            "diagonal_cut_down": power(trails.cut_down, 1.4142135623730951) if diagonal is None else diagonal,
            "laden_stray": trails.stray if trails.laden_stray is None else trails.laden_stray,
        }

    def _script(self, script: Script, view: ViewSettings) -> int:
        first, routines = len(self._lists), list(script.routines)
        for path, lines in script.lists().items():
            rows = [
                {
                    "first_test": self._conditions.chart(line.when, view, f"mind.{'.'.join(path)}.{index}.when"),
                    "ahead": NONE if line.ahead is None else self._names.index(line.ahead),
                    "deed": ACTIONS.index(action)
                    if (action := script.action_of(line))
                    else -1 - routines.index(line.do),
                }
                for index, line in enumerate(lines)
            ]
            self._lists.append(self._lines.extend(rows))
        return first
