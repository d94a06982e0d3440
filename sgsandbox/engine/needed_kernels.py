"""Which kernels a grammar needs, so that they can be compiled side by side before it starts."""

from typing import Any

import numpy as np

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.stages.appearance import compute_solids
from sgsandbox.engine.stages.births import enter
from sgsandbox.engine.stages.commit import commit, commit_moves
from sgsandbox.engine.stages.forms import keep_to_forms, probe_form, sense_forms
from sgsandbox.engine.stages.links import change_links
from sgsandbox.engine.stages.motion import move
from sgsandbox.engine.stages.neighbour_grid import build_neighbour_grid, fill_entries, locate_agents
from sgsandbox.engine.stages.rules import evaluate_rules
from sgsandbox.engine.stages.scents import update_scents
from sgsandbox.engine.stages.sensing import sense, sense_copies
from sgsandbox.engine.stages.tree_building import update_trees
from sgsandbox.kernels.compilers import compilers
from sgsandbox.kernels.jit import KERNELS

_GRID = [fill_entries, build_neighbour_grid, locate_agents]
_USUAL = [enter, commit, compute_solids, *_GRID, evaluate_rules, move]


def needed_kernels(compiled: Compiled) -> list[Any]:
    """The slow ones are at the ends, beside those with which they share helpers. Rare ones wait for their call."""
    model, grammar = compiled.model, compiled.grammar
    of_minds = tuple(f"engine.minds.{name}." for name in (*compiled.minds, "ants") if compiled.minds)
    is_needed = {
        enter: True,
        commit: True,
        commit_moves: model.space["only_moves"][0],
        **{kernel: name.startswith(of_minds) for name, kernel in KERNELS.items() if name.startswith("engine.minds.")},
        probe_form: any(entry.form for entry in grammar.start),
        keep_to_forms: compiled.keeps_to_forms,
        sense_forms: len(model.form_readings),
        change_links: grammar.links,
        update_scents: len(model.scents),
        compute_solids: True,
        **dict.fromkeys(_GRID, (model.grids["layer"] < 0).any()),
        update_trees: len(model.filters),
        sense_copies: np.diff(model.templates["copy_readings"]).any(),
        evaluate_rules: len(model.rules),
        move: True,
        sense: len(model.readings),
    }
    return [kernel for kernel, is_so in is_needed.items() if is_so]


def begin_to_compile() -> None:
    """Before any grammar is chosen."""
    compilers().begin(_USUAL, later=KERNELS.values())


def wait_for_kernels(compiled: Compiled) -> None:
    compilers().wait_for(needed_kernels(compiled))
