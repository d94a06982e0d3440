"""The table of minds, and their settings as tables. The rest of the engine knows no mind by name."""

from importlib import import_module
from typing import Any, NamedTuple

from sgsandbox.engine.compile.assembler import Rows
from sgsandbox.engine.compile.conditions import Conditions
from sgsandbox.engine.minds.base import MindContext, MindRuntime
from sgsandbox.engine.model import NONE
from sgsandbox.grammar.schema import DocumentSettings, Template
from sgsandbox.grammar.schema.minds import MINDS
from sgsandbox.kernels.jit import Table

# In the order in which they act within a step. A template's `mind` is an index into this table.
RUNTIMES: dict[str, type[MindRuntime]] = {name: import_module(f"{__package__}.{name}").MIND for name in MINDS}


class CompiledMind(NamedTuple):
    settings: Table  # (templates,) its SETTINGS
    tables: dict[str, list[Any]]


class MindCompiler:
    def __init__(self, grammar: DocumentSettings, conditions: Conditions, scents: Table) -> None:
        used = {template.mind.kind for template in grammar.templates.values() if template.mind}
        self._rows = {name: Rows(runtime.SETTINGS) for name, runtime in RUNTIMES.items() if name in used}
        self._tables: dict[str, dict[str, list[Any]]] = {name: {} for name in self._rows}
        self._shared = tuple(grammar.templates), dict(zip(grammar.scents, scents["first"].tolist(), strict=True))
        self._conditions = conditions

    def add(self, template: Template) -> int:
        """Takes the next template, and returns its mind's index in the table, or NONE."""
        for name, rows in self._rows.items():
            settings = getattr(template.mind, name, None)
            context = MindContext(*self._shared, self._conditions, template.view, self._tables[name])
            rows.add(**({} if settings is None else RUNTIMES[name].compile(settings, context)))
        return MINDS.index(template.mind.kind) if template.mind else NONE

    def compiled(self) -> dict[str, CompiledMind]:
        return {name: CompiledMind(rows.table(), self._tables[name]) for name, rows in self._rows.items()}
