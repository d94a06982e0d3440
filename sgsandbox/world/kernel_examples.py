"""Arguments of the right types for every kernel, from which it can be compiled before it is called."""

from typing import Any

import numba
import numpy as np

from sgsandbox.engine import memory
from sgsandbox.engine.compile.compiler import compile_grammar
from sgsandbox.engine.minds import ants
from sgsandbox.engine.minds.base import Ants, Colony, Roll
from sgsandbox.engine.minds.colony import ColonyState, MindState
from sgsandbox.engine.minds.registry import RUNTIMES
from sgsandbox.engine.stages import (
    appearance,
    births,
    bookkeeping,
    calling,
    commit,
    forms,
    links,
    motion,
    neighbour_grid,
    rules,
    scents,
    sensing,
    tree_building,
)
from sgsandbox.geometry.solids import Solids
from sgsandbox.grammar.loading import loads
from sgsandbox.kernels.compilers import compilers
from sgsandbox.measures import contacts
from sgsandbox.spatial import hash_grid, pathfinding


def _examples() -> dict[Any, tuple[Any, ...]]:
    """Those that most worlds come to need are first."""
    compiled = compile_grammar(loads("templates: {block: }"))
    model, state, scratch = compiled.model, memory.empty_state(compiled, 0), memory.new_scratch(8)
    buffers = memory.new_buffers(compiled, state)
    step, given, stage = (
        (model, state, buffers),
        (model, state, buffers, scratch),
        (model, state, buffers, scratch, 0, 0),
    )
    row, rows, table = np.zeros(2), np.zeros(2, np.int64), np.zeros((2, 2))
    pairs, cells, passable = table.astype(np.int64), row.astype(np.uint8), table.astype(bool)
    solids = Solids(compiled.shapes, state.things["template"].copy(), table, table, table, table)
    bodies = contacts.Bodies(table, np.zeros((2, 3, 3)), table, rows, rows, pairs, table, table)
    tree, colony = contacts.Tree(table, table), Colony(ColonyState.empty().tally, rows, rows, cells, cells)
    of_minds: dict[Any, tuple[Any, ...]] = {}
    for name, runtime in RUNTIMES.items():
        members, records, _ = MindState.empty(name)
        own = Ants(rows, rows, members, np.zeros(0, runtime.SETTINGS), records)
        of_minds |= runtime.examples(given, colony, own)
    return {
        births.enter: (model, state, table, 0, table, rows),
        commit.commit: given,
        calling.call_stages: (*given, pairs, 0, 0),
        appearance.compute_solids: (model, state, row, rows, table, solids, 0),
        neighbour_grid.locate_agents: stage,
        neighbour_grid.build_neighbour_grid: step,
        neighbour_grid.fill_entries: stage,
        rules.evaluate_rules: stage,
        motion.move: stage,
        contacts.find_boxes: (bodies, table, table),
        contacts.unshared_part: (bodies, tree, rows, table),
        contacts.count_pieces: (bodies, tree, row, rows, rows),
        commit.commit_moves: stage,
        hash_grid.rehash: (state.block_slots, state.block_slots),
        bookkeeping.index_rows: (model, state, row, rows, 0),
        bookkeeping.retire_rows: (model, state, row, rows),
        bookkeeping.close_gaps: (state,),
        bookkeeping.find_rows: (state, rows),
        bookkeeping.find_actors: (state, rows),
        rules.resolve_conflicts: step,
        scents.update_scents: given,
        links.change_links: (state, rows, pairs, True, 0),
        sensing.sense: stage,
        tree_building.update_trees: given,
        ants.match_members: (*given, colony, Roll(rows, rows, members)),
        ants.count_what_nests_eat: (*given, colony),
        pathfinding.flood: (passable, 0, rows, rows, 0),
        pathfinding.search: (passable, 0, 0, 0, True, *pathfinding.workspace(1)),
        **of_minds,
        forms.sense_forms: stage,
        forms.keep_to_forms: stage,
        forms.probe_form: (model, state, scratch, 0, table, 0.0),
        sensing.sense_copies: given,
    }


def signatures() -> dict[Any, tuple[Any, ...]]:
    return {kernel: tuple(map(numba.typeof, arguments)) for kernel, arguments in _examples().items()}


def compile_all() -> None:
    kinds = signatures()
    compilers().wait_for(list(kinds))
    for kernel, signature in kinds.items():
        kernel.compile(signature)
