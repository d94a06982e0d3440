"""Terrain cells: those along a brush stroke, and the changes to a grammar that erase some."""

from collections.abc import Iterator, Sequence

import numpy as np

from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.edit.rewriting import REMOVE
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema.common import ZERO
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.terrain import TerrainCell
from sgsandbox.grammar.terrain.layout import TerrainLayout


def cell_of(position: Sequence[float] | Floats) -> TerrainCell:
    return int(np.floor(position[0])), int(np.floor(position[1]))


def cells_along(start: TerrainCell, end: TerrainCell) -> Iterator[TerrainCell]:
    """Excludes `start`. Each shares a side with the one before, so that no ant slips through a painted wall."""
    (x, y), across, up = start, end[0] - start[0], end[1] - start[1]
    while (x, y) != end:
        if y == end[1] or (
            x != end[0] and (2 * abs(x - start[0]) + 1) * abs(up) < (2 * abs(y - start[1]) + 1) * abs(across)
        ):
            x += 1 if across > 0 else -1
        else:
            y += 1 if up > 0 else -1
        yield x, y


def changes_to_erase(grammar: Grammar, erased: set[tuple[str, TerrainCell]]) -> dict[KeyPath, object]:
    """The changes after which neither the terrain nor a painted stroke puts these templates on these cells."""
    changes: dict[KeyPath, object] = {}
    if not erased or grammar.terrain is None:
        return changes
    is_filled = np.zeros(grammar.terrain.sides, bool)
    for patch in TerrainLayout(grammar, grammar.terrain, grammar.seed).placements():
        if any(template == patch.template for template, _ in erased):
            is_filled[tuple(patch.cells.T)] = True
    if cells := sorted(
        {cell for _, cell in erased if np.less(cell, is_filled.shape).all() and min(cell) >= 0 and is_filled[cell]}
    ):
        shapes = grammar.terrain.shapes
        extends_last = bool(shapes) and shapes[-1].template is None and bool(shapes[-1].cells)
        earlier = shapes[-1].cells if extends_last else ()
        changes["terrain", "shapes", str(len(shapes) - extends_last)] = {
            "cells": [[*cell] for cell in (*earlier, *cells)]
        }
    for index, entry in reversed(list(enumerate(grammar.start))):
        kept = [point for point in entry.points if (entry.template, cell_of(point)) not in erased]
        if len(kept) < len(entry.points) and entry.position == ZERO and entry.count is None:
            points = [[f"{part:.12g}" for part in point] for point in kept]
            changes |= {("start", str(index), "points"): points} if kept else {("start", str(index)): REMOVE}
    return changes
