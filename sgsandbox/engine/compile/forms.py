"""The tables of the forms that a grammar uses."""

from functools import lru_cache

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import Assembler, Rows
from sgsandbox.geometry.figures import Figure
from sgsandbox.grammar.formula import FORM_PARTS, FormReference, form_read_by
from sgsandbox.grammar.loading import Grammar
from sgsandbox.kernels.jit import Table
from sgsandbox.kernels.lanes import LANES
from sgsandbox.spatial.bounding_trees import NODE_ROWS, bounding_tree


@lru_cache(maxsize=2)  # every edit compiles the grammar anew
def _joined(figures: tuple[Figure, ...]) -> dict[str, Table]:
    trees = list(map(bounding_tree, figures))
    return {
        "form_nodes": np.vstack([np.zeros((0, LANES)), *(tree.nodes for tree in trees)]),
        "form_cells": np.vstack([np.zeros((0, 3, 3)), *(tree.cells for tree in trees)]),
        "form_normals": np.vstack([np.zeros((0, 7, 4), np.float32), *(tree.normals for tree in trees)]),
    }


class Forms:
    def __init__(self, grammar: Grammar, assembler: Assembler) -> None:
        self._grammar, self._assembler = grammar, assembler
        self._readings = Rows(m.FORM_READING)
        self.used: dict[FormReference, int] = {}

    def index_of(self, form: FormReference) -> int:
        return self.used.setdefault(form, len(self.used))

    def readings(self) -> tuple[int, int]:
        """For those that the assembler has met in this template. A form's readings follow each other."""
        columns = self._assembler.readings
        met = sorted((*form_read_by(each), columns[each]) for each in columns if each.operator == arithmetic.FORM)
        return self._readings.extend(
            [{"form": self.index_of(form), "part": FORM_PARTS.index(part), "column": at} for form, part, at in met]
        )

    def tables(self) -> dict[str, Table]:
        rows, figures, nodes, cells = Rows(m.FORM), [], 0, 0
        for reference in self.used:
            form, figure = self._grammar.forms[reference.name], self._grammar.figures.get(reference)
            row = {"position": form.position, "radius": 0.0, "is_line": False, "is_distance": form.formula is None}
            if figure is None:
                rows.add(**row, formula=self._assembler.value(form.field))
                continue
            tree = bounding_tree(figure)
            levels = np.pad(np.add(tree.levels, nodes), (0, 8 - len(tree.levels)))
            row |= {"radius": form.radius or 0.0, "is_line": figure.is_line}
            rows.add(**row, first_cell=cells, depth=len(tree.levels), levels=levels)
            figures.append(figure)
            nodes, cells = nodes + len(tree.nodes) // NODE_ROWS, cells + len(tree.cells)
        return {"forms": rows.table(), "form_readings": self._readings.table(), **_joined(tuple(figures))}
