"""Which kernels a grammar needs, so that they can be compiled side by side before it starts."""

from typing import Any

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.stages.appearance import compute_solids
from sgsandbox.engine.stages.births import enter
from sgsandbox.engine.stages.calling import call_stages
from sgsandbox.engine.stages.commit import commit
from sgsandbox.engine.stages.forms import probe_form
from sgsandbox.engine.stages.links import change_links
from sgsandbox.engine.stages.motion import move
from sgsandbox.engine.stages.neighbour_grid import build_neighbour_grid, fill_entries, locate_agents
from sgsandbox.engine.stages.rules import evaluate_rules
from sgsandbox.engine.stages.sensing import sense, sense_copies
from sgsandbox.engine.step_order import step_order
from sgsandbox.kernels.compilers import compilers
from sgsandbox.kernels.jit import KERNELS

_GRID = [fill_entries, build_neighbour_grid, locate_agents]
_USUAL = [enter, commit, compute_solids, call_stages, *_GRID, evaluate_rules, move]


def needed_kernels(compiled: Compiled) -> list[Any]:
    """The slow ones are at the ends, beside those with which they share helpers. Rare ones wait for their call."""
    grammar, of_a_step = compiled.grammar, [kernel for part in step_order(compiled) for kernel in part]
    of_minds = tuple(f"engine.minds.{name}." for name in (*compiled.minds, "ants") if compiled.minds)
    is_needed = {
        enter: True,
        commit: True,
        **{kernel: name.startswith(of_minds) for name, kernel in KERNELS.items() if name.startswith("engine.minds.")},
        probe_form: any(entry.form for entry in grammar.start),
        change_links: grammar.links,
        compute_solids: True,
        call_stages: True,
    }
    last = [kernel for kernel in (sense_copies, evaluate_rules, move, sense) if kernel in of_a_step]
    first = [kernel for kernel, is_so in is_needed.items() if is_so]
    return [*first, *(kernel for kernel in of_a_step if kernel not in first + last), *last]


def begin_to_compile() -> None:
    """Before any grammar is chosen."""
    compilers().begin(_USUAL, later=KERNELS.values())


def wait_for_kernels(compiled: Compiled) -> None:
    compilers().wait_for(needed_kernels(compiled))
