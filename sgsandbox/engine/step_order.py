"""The kernels of a step, in order, without those that a grammar has no use for."""

from typing import Any, NamedTuple

import numpy as np

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.model import NONE
from sgsandbox.engine.stages.commit import commit, commit_moves
from sgsandbox.engine.stages.forms import keep_to_forms, sense_forms
from sgsandbox.engine.stages.motion import move
from sgsandbox.engine.stages.neighbour_grid import build_neighbour_grid, fill_entries, locate_agents
from sgsandbox.engine.stages.rules import evaluate_rules, resolve_conflicts
from sgsandbox.engine.stages.scents import update_scents
from sgsandbox.engine.stages.sensing import sense, sense_copies
from sgsandbox.engine.stages.tree_building import update_trees

SHARED = {locate_agents, fill_entries, sense_forms, sense, evaluate_rules, move, keep_to_forms, commit_moves}


class StepOrder(NamedTuple):
    indexing: list[Any]
    sensing: list[Any]
    deciding: list[Any]
    applying: list[Any]  # the minds act before these


def step_order(compiled: Compiled) -> StepOrder:
    model, templates = compiled.model, compiled.model.templates
    has_grid = (np.diff(templates["grids"])[:, 0] * templates["is_agent"]).any()
    parts: tuple[dict[Any, Any], ...] = (
        {
            locate_agents: has_grid,
            build_neighbour_grid: has_grid,
            fill_entries: has_grid,
            update_trees: len(model.filters),
        },
        {sense_forms: len(model.form_readings), sense: len(model.readings)},
        {
            evaluate_rules: len(model.rules),
            resolve_conflicts: any((model.rules[field] != NONE).any() for field in ("prey_search", "link_action")),
            sense_copies: np.diff(templates["copy_readings"]).any(),
            move: True,
            keep_to_forms: compiled.keeps_to_forms,
        },
        {update_scents: len(model.scents), commit_moves: model.space["only_moves"][0], commit: True},
    )
    return StepOrder(*([kernel for kernel, is_needed in part.items() if is_needed] for part in parts))
