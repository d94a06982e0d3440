"""What `sense` takes for a template: counts, scents, lets and queries, each after those that it uses."""

from functools import cache, reduce
from itertools import groupby
from operator import or_
from typing import Any

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import Assembler, Rows
from sgsandbox.engine.compile.pair_programs import PairProgram
from sgsandbox.engine.compile.searches import Searches
from sgsandbox.grammar.formula import (
    READINGS,
    Code,
    Instruction,
    NeighbourFilter,
    Query,
    Value,
    apply,
    code_of,
    value_of,
    walk,
)
from sgsandbox.grammar.schema import DocumentSettings, Template, ViewSettings
from sgsandbox.grammar.schema.lets import references
from sgsandbox.kernels.jit import Table

_AGGREGATES = {"sum": m.SUM, "mean": m.MEAN, "least": m.LEAST, "most": m.MOST, "nearest": m.LEAST, "sees": m.HOW_MANY}
_TAKEN_APART = (arithmetic.QUERY, arithmetic.FORM)
_PER_COPY = (Instruction(arithmetic.VARIABLE, "index"), Instruction(arithmetic.VARIABLE, "count"))


def _inputs_of(query: Query) -> list[Instruction]:
    return list(walk(query.value, *query.chosen.keywords, into_queries=False))


def _is_per_copy(query: Query) -> bool:
    return any(each in _PER_COPY for each in _inputs_of(query))


def _is_known_beforehand(code: Code) -> bool:
    return not any(each.operator in (*READINGS, arithmetic.RANDOM) or each in _PER_COPY for each in walk(code))


class Readings:
    def __init__(self, grammar: DocumentSettings, assembler: Assembler, searches: Searches) -> None:
        self._grammar, self._assembler, self._searches = grammar, assembler, searches
        self.rows, self.filters, self.outputs = Rows(m.READING), Rows(m.FILTER), Rows(m.OUTPUT)
        self.pair_code = Rows(m.PAIR_INSTRUCTION)
        self.pair_constants: dict[str, int] = {}
        self.followed: dict[str, tuple[str, int]] = {}  # scent and distance ahead, by the urge's path
        self.trees: dict[tuple[str, ...], int] = {}  # by their templates

    def tree_members(self) -> Table:
        members = [[name in who for name in self._grammar.templates] for who in self.trees]
        return np.array(members, np.uint8).reshape(len(self.trees), len(self._grammar.templates))

    def add(self, template: Template) -> tuple[dict[str, Any], list[int]]:
        """For the readings that the assembler has met. Returns the template's fields, and its queries' searches."""
        lets = self._lets(template)
        needed = self._assembler.readings

        @cache
        def depth(reading: Instruction) -> int:
            query = reading.argument
            inputs = _inputs_of(query) if isinstance(query, Query) else lets.get(reading, ([], 0))[0]
            used = [each for each in inputs if each.operator in READINGS]
            for each in (reading, *used):
                self._assembler.register_of(each)
            return 1 + max(map(depth, used), default=0)

        for reading in (*needed, *lets):
            depth(reading)
        queries = [each.argument for each in needed if isinstance(each.argument, Query)]
        self._view, self._filters = template.view, dict[NeighbourFilter, int]()
        self._search_of = self._share_searches(queries, template.view)
        once = [each for each in needed if not (isinstance(each.argument, Query) and _is_per_copy(each.argument))]
        # Lets keep their order, since the parts of a vector share values. What smells ahead may use any let.
        order = {reading: index for index, reading in enumerate(lets)}
        once.sort(key=lambda each: (each.operator >= m.UPHILL, depth(each), order.get(each, -1)))
        rows: list[dict[str, Any]] = []
        for _, level in groupby(once, depth):
            readings = list(level)
            rows += self._queries([each.argument for each in readings if isinstance(each.argument, Query)])
            rows += [self._plain(each, lets) for each in readings if each.operator not in _TAKEN_APART]
        per_copy = [row for query in queries if _is_per_copy(query) for row in self._queries([query])]
        fields = {"readings": self.rows.extend(rows), "copy_readings": self.rows.extend(per_copy)}
        return fields, list(self._search_of.values())

    def _lets(self, template: Template) -> dict[Instruction, tuple[list[Instruction], int]]:
        """For each part that is computed: the instructions of its whole let, and where its own code starts."""
        lets: dict[Instruction, tuple[list[Instruction], int]] = {}
        for name, value in template.let.items():
            parts = value if isinstance(value, tuple) else (value,)
            reads = [code[0] for code in references(name, value)]
            computed = {read: part for read, part in zip(reads, parts, strict=True) if read.operator == arithmetic.LET}
            starts = self._assembler.values(list(computed.values()), [f"let.{read.argument}" for read in computed])
            inputs = list(walk(*map(code_of, computed.values()), into_queries=False))
            lets |= {read: (inputs, start) for read, start in zip(computed, starts, strict=True)}
            for read in reads:
                if read.operator == arithmetic.QUERY:  # the inspector shows it, even if nothing uses it
                    self._assembler.register_of(read)
        return lets

    def _plain(self, reading: Instruction, lets: dict[Instruction, tuple[list[Instruction], int]]) -> dict[str, Any]:
        operator, name, scents = reading.operator, str(reading.argument), list(self._grammar.scents)
        row: dict[str, Any] = {"target": self._assembler.register_of(reading)}
        if operator == arithmetic.LET:
            return row | {"kind": m.COMPUTED, "formula": lets[reading][1]}
        if operator == arithmetic.SEES:
            return row | {"kind": m.COUNTED, "source": self._searches.in_view([name], self._view)}
        if operator == arithmetic.NEAR:
            return row | {"kind": m.COUNTED, "source": self._searches.all_round(name, self._view, None)}
        if operator == arithmetic.SCENT:
            return row | {"kind": m.AMOUNT, "source": scents.index(name)}
        scent, ahead = self.followed[name]
        return row | {"kind": m.SLOPE, "source": scents.index(scent), "axis": operator - m.UPHILL, "formula": ahead}

    def _share_searches(self, queries: list[Query], view: ViewSettings) -> dict[tuple[str, ...], int]:
        """One for each WHO, which reaches as far as the furthest of its queries, where that is known beforehand."""
        reaches: dict[tuple[str, ...], dict[Value, None]] = {}
        for chosen in (query.chosen for query in queries if not query.chosen.nearest and not query.chosen.links):
            within = chosen.within or code_of(view.max_distance)
            reaches.setdefault(chosen.who, {})[value_of(within)] = None
        searches = {}
        for who, all_reaches in reaches.items():
            known = [reach for reach in all_reaches if _is_known_beforehand(code_of(reach))]
            numbers = [reach for reach in known if isinstance(reach, float)]
            formulas = [reach for reach in known if not isinstance(reach, float)]
            longest = max(numbers, default=0.0)
            shared = apply(arithmetic.MAX, formulas[0], longest) if formulas else longest
            searches[who] = self._searches.for_queries(who, shared, list(all_reaches), view)
        return searches

    def _queries(self, queries: list[Query]) -> list[dict[str, Any]]:
        """Those with one filter share a program, and those with one WHO follow each other."""
        by_filter: dict[NeighbourFilter, list[Query]] = {}
        for query in sorted(queries, key=lambda query: (query.chosen.nearest is not None, query.chosen.who)):
            by_filter.setdefault(query.chosen, []).append(query)
        rows = []
        for chosen, waiting in by_filter.items():
            while waiting:
                program, outputs = PairProgram(self._assembler, self.pair_constants), list[dict[str, Any]]()
                while waiting and len(outputs) < m.MOST_OUTPUTS and not (outputs and _overflows(program, waiting[0])):
                    query = waiting.pop(0)
                    column = 0 if query.aggregate == "sees" else program.add(query.value, query.salt)
                    target = self._assembler.register_of(Instruction(arithmetic.QUERY, query))
                    outputs.append({"aggregate": _AGGREGATES[query.aggregate], "column": column, "target": target})
                spans = {"program": self._written(program), "outputs": self.outputs.extend(outputs)}
                rows.append({"kind": m.QUERIED, "source": self._filter(chosen), "target": target, **spans})
        return rows

    def _written(self, program: PairProgram) -> tuple[int, int]:
        return self.pair_code.extend([instruction._asdict() for instruction in program.columns])

    def _filter(self, chosen: NeighbourFilter) -> int:
        if chosen in self._filters:
            return self._filters[chosen]
        view, value = self._view, self._assembler.value

        def keyword(code: Code, name: str) -> int:
            return value(value_of(code), f"let.{chosen.salt}.{name}")

        where = PairProgram(self._assembler)
        if chosen.where:
            where.add(chosen.where, f"{chosen.salt}.where")
        within, angle = chosen.within, chosen.angle
        if chosen.links:  # a link holds however far away and wherever its other end is
            within, angle = within or code_of(arithmetic.LARGEST), angle or code_of(180)
        row = {
            "within": keyword(within, "within") if within else value(view.max_distance, "view.max_distance"),
            "beyond": keyword(chosen.beyond or code_of(-1), "beyond"),
            "near": value(view.min_distance, "view.min_distance"),
            "cosine": keyword(code_of(_cosine(value_of(angle))), "angle")
            if angle
            else value(_cosine(view.max_angle), "view.max_angle"),
            "where": self._written(where),
        }
        if chosen.nearest:
            row["nearest"] = keyword(chosen.nearest, "nearest")
        if chosen.links:
            kinds = list(self._grammar.links)
            row["links"] = reduce(or_, (ways << 2 * kinds.index(kind) for kind, ways in chosen.links))
        elif chosen.nearest:
            row["tree"] = self.trees.setdefault(chosen.who, len(self.trees))
        else:
            row["search"] = self._search_of[chosen.who]
        self._filters[chosen] = self.filters.add(**row)
        return self._filters[chosen]


def _cosine(angle: Value) -> Value:
    return apply(arithmetic.COS, apply(arithmetic.MIN, apply(arithmetic.MAX, angle, 0.0), 180.0))


def _overflows(program: PairProgram, query: Query) -> bool:
    return len(program.columns) + len(_inputs_of(query)) > m.LONGEST_CODE
