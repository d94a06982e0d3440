"""From a Grammar to the tables of a Model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import LOAD, Assembler, Rows, salt_of
from sgsandbox.engine.compile.conditions import Conditions
from sgsandbox.engine.compile.forms import Forms
from sgsandbox.engine.compile.link_actions import link_action
from sgsandbox.engine.compile.readings import Readings
from sgsandbox.engine.compile.searches import Searches
from sgsandbox.engine.compile.spawns import ProductLine, Spawns
from sgsandbox.engine.fields import ACTOR, ACTOR_FIELDS, THING_FIELDS, defaults
from sgsandbox.engine.minds.registry import CompiledMind, MindCompiler
from sgsandbox.engine.stages.actions import OUTCOME
from sgsandbox.engine.stages.urges import AROUND, AWAY, FORMULA, NOISE, PACE, TOWARD, URGE
from sgsandbox.geometry import SHAPES
from sgsandbox.grammar.formula import FormReference, Formula, Instruction, Value, apply
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema import (
    ZERO,
    ColorSettings,
    Flight,
    Product,
    Rule,
    Start,
    Template,
    Urge,
    ViewSettings,
    When,
)
from sgsandbox.grammar.schema.presets import distinct_color
from sgsandbox.grammar.schema.scalars import Vector, parse_color
from sgsandbox.grammar.schema.terrain import FOOD, ROLES
from sgsandbox.kernels.jit import Table
from sgsandbox.spatial.scent_fields import FIELD

_ANY_LEVEL_DIRECTION = (apply(arithmetic.RANDOM, -1.0, 1.0), apply(arithmetic.RANDOM, -1.0, 1.0), 0.0)
_WEIGHTS = ("max_velocity", "max_acceleration", "separation", "alignment", "cohesion", "random", "direction")
_UNSTEERED: dict[str, Any] = dict.fromkeys(_WEIGHTS, 0.0) | {"max_velocity": np.inf}


@dataclass(frozen=True, eq=False)
class Compiled:
    """A model, with what the Python side needs to know about it."""

    grammar: Grammar
    model: m.Model
    names: tuple[str, ...]  # of the templates
    counters: tuple[str, ...]
    loads: tuple[str, ...]  # the templates that can be carried
    minds: Mapping[str, CompiledMind]  # those that it uses
    lines: tuple[ProductLine, ...]  # of joined blocks
    link_lines: tuple[ProductLine, ...]
    forms: tuple[FormReference, ...]  # those that it uses
    rules: tuple[tuple[str, int], ...]  # template and number of each row of the rules
    scents: tuple[tuple[str, tuple[int, int, int]], ...]  # name and cells
    readings: tuple[Mapping[Instruction, int], ...]  # for each template, their columns in the buffer of readings
    test_paths: tuple[str, ...]
    arrivals: dict[int, list[int]]  # start entries by step; then come the templates' plain spawns, and the shapes'
    shapes: Table  # (templates,) index into SHAPES and then the grammar's own shapes, or NONE
    layout: object  # equal for two grammars if one's state suits the other as it is

    @property
    def most_readings(self) -> int:
        return max(map(len, self.readings), default=0)

    @property
    def keeps_to_forms(self) -> bool:
        return any(each.flight and each.flight.kept for each in self.grammar.templates.values())

    def plain_spawn(self, template: str) -> int:
        return len(self.grammar.start) + self.names.index(template)

    def shape_spawn(self, shape: int) -> int:
        return len(self.grammar.start) + len(self.names) + shape


def compile_grammar(grammar: Grammar) -> Compiled:
    return _Compiler(grammar).compiled()


def _space(grammar: Grammar, searches: Searches) -> Table:
    space, world = np.zeros(1, m.SPACE), grammar.world
    space["terrain"], space["terrain_grid"] = grammar.terrain.sides if grammar.terrain else 0, searches.terrain_grid
    space["period"], space["engine"] = np.inf, grammar.engine
    space["most_agents"], space["most_blocks"] = world.limits.agents, world.limits.blocks
    space["most_links"] = world.limits.links
    space["ground"], space["lattice"], space["lattice_grid"] = world.ground, world.lattice, searches.lattice_grid
    if bounds := world.bounds:
        space["low"], space["high"] = bounds.min, bounds.max
        space["edge"] = {"bounce": m.BOUNCE, "wrap": m.WRAP, "remove": m.REMOVE}[bounds.edge]
        if world.wraps:
            space["period"], space["ground"] = space["high"] - space["low"], False
    return space


def _only_moves(template: dict[str, Any]) -> bool:
    lasts = template["lifespan"] == m.NONE and template.get("ground") != m.GROUND_DIE
    return bool(lasts and template["rules"][0] == template["rules"][1] and template["mind"] == m.NONE)


def _note_formulas(templates: Table, code: Table, searches: Table) -> Table:
    """Fills in which templates `move` can treat as all alike."""

    def are_numbers(table: Table, *fields: str) -> Table:
        starts = np.column_stack([table[field] for field in fields])
        return np.append(code["operator"] == m.CONSTANT, True)[starts].all(axis=1)  # the last stands for NONE

    has_fixed_view = np.append(are_numbers(searches, "near", "far", "cosine"), True)[templates["flock_search"]]
    templates["is_steady"] = is_steady = has_fixed_view & are_numbers(templates, *_WEIGHTS, "heading", "plane")
    has_formulas = ~(is_steady & are_numbers(templates, "velocity"))
    templates["needs_variables"] = (
        (has_formulas & (templates["mind"] == m.NONE))
        | (templates["lifespan"] != m.NONE)
        | (np.diff(templates["rules"]) + np.diff(templates["urges"]) > 0)[:, 0]
    )
    return templates


def _scents(grammar: Grammar) -> Table:
    table, end = np.zeros(len(grammar.scents), FIELD), 0
    for field, scent in zip(table, grammar.scents.values(), strict=True):
        low, high = np.array(scent.corners(grammar))
        field["origin"], field["cells"] = low, scent.cells(grammar)
        axes = 2 if scent.flat else 3
        field["density"][:axes] = field["cells"][:axes] / (high - low)[:axes]
        field["first"], end = end, end + field["cells"].prod()
        field["wraps"] = grammar.world.wraps and scent.min is None
        field["kept"], field["diffusion"] = 1 - scent.evaporation, scent.diffusion
        field["edges"], field["fading"] = scent.edges, scent.fading
    return table


class _Compiler:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.names = tuple(grammar.templates)
        self.agents = tuple(name for name, template in grammar.templates.items() if template.is_agent)
        rules = [rule for template in grammar.templates.values() for rule in template.rules]
        has_minds = any(template.mind for template in grammar.templates.values())
        portable = [name for name, each in grammar.templates.items() if has_minds and each.role in ("food", "movable")]
        self.loads = tuple(dict.fromkeys([*(rule.take.template for rule in rules if rule.take), *portable]))
        self.dropped = [  # one of these has a count of 1
            Product(template=name, count=apply(arithmetic.EQUAL, LOAD, float(self.names.index(name))))
            for name in self.loads
        ]
        self.store = {FOOD: 0.0} if has_minds else {}
        self.assembler = Assembler(tuple(dict.fromkeys([*grammar.counters, *self.store])), grammar.links)
        self.value, self.vector = self.assembler.value, self.assembler.vector
        self.searches = Searches(grammar, self.assembler)
        self.conditions = Conditions(self.assembler, self.searches, self.names)
        self.spawns = Spawns(grammar, self.assembler)
        self.scents = _scents(grammar)
        self.minds = MindCompiler(grammar, self.conditions, self.scents)
        self.rules, self.outcomes, self.urges = Rows(m.RULE), Rows(OUTCOME), Rows(URGE)
        self.readings = Readings(grammar, self.assembler, self.searches)
        self.forms = Forms(grammar, self.assembler)
        self.colors: list[tuple[float, float, float]] = []

    def compiled(self) -> Compiled:
        grammar, searches = self.grammar, self.searches
        arrivals: dict[int, list[int]] = {}
        for entry in grammar.start:
            arrivals.setdefault(entry.step, []).append(self.spawns.start(entry))
            if entry.form:
                self.forms.index_of(entry.form)
        templates = Rows(m.TEMPLATE)
        for name in self.names:
            self.spawns.start(Start(template=name))
        for shape in grammar.terrain.shapes if grammar.terrain else ():
            self.spawns.start(
                Start(template=shape.template, set=shape.set)
            ) if shape.template else self.spawns.rows.add()
        own_searches, registers = [], []
        for index, template in enumerate(grammar.templates.values()):
            self.assembler.readings = {}
            fields = self._template(template, index)
            readings, queried = self.readings.add(template)
            templates.add(**fields, **readings, form_readings=self.forms.readings())
            own_searches.append([fields.get("flock_search", m.NONE), *queried])
            registers.append(self.assembler.readings)
        search_table = searches.finish()
        for name, row, own in zip(self.names, templates.rows, own_searches, strict=True):
            row["grids"] = searches.listed(searches.grids_of(name))
            row["home_grid"] = searches.home_of(name, own)
        space = _space(grammar, searches)
        searching = (row.get("flock_search", row.get("search", m.NONE)) for row in (*templates.rows, *self.urges.rows))
        space["flight_searches"] = any(search != m.NONE for search in searching)
        space["only_moves"] = (
            not grammar.terrain and space["edge"] != m.REMOVE and all(map(_only_moves, templates.rows))
        )
        link_looks, forms = Rows(m.TEMPLATE), self.forms.tables()
        for kind in grammar.links.values():
            color = self._color(kind.color or ColorSettings(base=ZERO))
            link_looks.add(pose=m.UPRIGHT, size=self.vector(kind.radius, "radius"), spin=self.value(0.0), **color)
        model = m.Model(
            space=space,
            code=(code := self.assembler.table()),
            templates=_note_formulas(templates.table(), code, search_table),
            rules=self.rules.table(),
            tests=self.conditions.rows.table(),
            outcomes=self.outcomes.table(),
            changes=self.spawns.changes.table(),
            spawns=self.spawns.rows.table(),
            urges=self.urges.table(),
            searches=search_table,
            patterns=np.array(self.conditions.patterns, np.int64).reshape(-1, 27),
            readings=self.readings.rows.table(),
            filters=self.readings.filters.table(),
            pair_code=self.readings.pair_code.table(),
            pair_constants=np.array([float.fromhex(each) for each in self.readings.pair_constants], float),
            outputs=self.readings.outputs.table(),
            tree_members=self.readings.tree_members(),
            scents=self.scents,
            grids=searches.grid_table(),
            grid_lists=np.array(searches.lists, np.int64),
            link_looks=link_looks.table(),
            **forms,
            new_thing=defaults(THING_FIELDS, 1),
            new_actor=defaults(ACTOR_FIELDS, 1, ACTOR),
            colors=np.array(self.colors, float).reshape(-1, 3),
        )
        parts = grammar.templates.items()
        rules = tuple((name, rule_number) for name, template in parts for rule_number in range(len(template.rules)))
        known = (*SHAPES, *grammar.shapes)
        shapes = [m.NONE if each.drawn_shape == "none" else known.index(each.drawn_shape) for _, each in parts]
        lives = [(name, template.is_agent, template.lifespan, template.role) for name, template in parts]
        fields_of_scent = tuple((name, scent.cells(grammar)) for name, scent in grammar.scents.items())
        return Compiled(
            grammar=grammar,
            model=model,
            names=self.names,
            counters=self.assembler.counters,
            loads=self.loads,
            minds=self.minds.compiled(),
            lines=self.spawns.lines.all,
            link_lines=self.spawns.link_lines.all,
            forms=tuple(self.forms.used),
            rules=rules,
            scents=fields_of_scent,
            readings=tuple(registers),
            test_paths=tuple(self.conditions.paths),
            arrivals=arrivals,
            shapes=np.array(shapes, np.int8),
            layout=(
                lives,
                rules,
                self.assembler.counters,
                self.loads,
                self.spawns.lines.all,
                self.spawns.link_lines.all,
                tuple(grammar.links),
                searches.grids,
                tuple(self.readings.trees),
                grammar.world.bounds,
                fields_of_scent,
                grammar.terrain and grammar.terrain.sides,
            ),
        )

    def _template(self, template: Template, index: int) -> dict[str, Any]:
        store = self.store if template.role == "nest" else {}
        lifespan, counters = template.lifespan, {**store, **template.counters}
        if isinstance(lifespan, Formula):
            lifespan = apply(arithmetic.MAX, lifespan, 1.0)  # dwindling to 0 must not mean for ever
        rules = [
            self._rule(rule, template.view, f"rules.{rule_number}") for rule_number, rule in enumerate(template.rules)
        ]
        heading = _ANY_LEVEL_DIRECTION if template.mind else (template.flight or Flight()).heading
        return {
            "is_agent": template.is_agent,
            "snaps": template.snap,
            "is_actor": template.is_agent or bool(rules),
            "lifespan": self.value(lifespan or None, "lifespan"),
            "rules": self.rules.extend(rules),
            "counters": self.spawns.counter_changes("counters", counters),
            "declared_counters": sum(1 << self.assembler.counters.index(name) for name in counters),
            "pose": {"upright": m.UPRIGHT, "aligned": m.ALIGNED, "joined": m.JOINED}[template.drawn_pose],
            "size": self.vector(template.size, "size"),
            "spin": self.value(template.spin, "spin"),
            "heading": self.vector(heading, "flight.heading"),
            "role": ROLES.index(template.role) if template.role else m.NONE,
            "priority": template.rank if template.on_terrain else m.NONE,
            "mind": self.minds.add(template),
            "drops": self.spawns.products((), "mind", self.dropped if template.mind else ()),
            **self._color(template.color or ColorSettings(base=parse_color(distinct_color(index)))),
            **(self._flight(template.flight, template.view) if template.flight else {}),
        }

    def _color(self, color: ColorSettings) -> dict[str, Any]:
        stops = color.ramp or color.palette or (color.base or color.inherit or (0.0, 0.0, 0.0),)
        self.colors += stops
        position = color.over
        if color.ramp and position is not None:
            travelled = apply(arithmetic.SUBTRACT, position, color.from_)
            position = apply(arithmetic.DIVIDE, travelled, apply(arithmetic.SUBTRACT, color.to, color.from_) or 1e-9)
        elif position is None:
            position = apply(arithmetic.RANDOM, 0.0, len(color.palette) or 1.0)
        fields = {
            "coloring": m.RAMP
            if color.ramp
            else m.PALETTE
            if color.palette
            else m.INHERIT
            if color.inherit
            else m.BASE,
            "colors": (len(self.colors) - len(stops), len(self.colors)),
            "color_position": self.value(position, "color.over"),
        }
        if (color.hue, color.saturation, color.brightness) != (0, 1, 1):
            shifts = ("hue", "saturation", "brightness")
            fields |= {key: self.value(getattr(color, key), f"color.{key}") for key in shifts}
        return fields

    def _flight(self, flight: Flight, view: ViewSettings) -> dict[str, Any]:
        if flight.velocity is not None:
            flight = replace(flight, **_UNSTEERED)
        mates = self.agents if flight.flocks_with is None else flight.flocks_with
        flocks = mates and (flight.separation or flight.alignment or flight.cohesion)
        urges = [self._urge(urge, view, f"flight.urges.{index}") for index, urge in enumerate(flight.urges)]
        grounds = {
            "bounce": m.GROUND_BOUNCE,
            "stop": m.GROUND_STOP,
            "slide": m.GROUND_SLIDE,
            "die": m.GROUND_DIE,
        }
        return {
            **{key: self.value(getattr(flight, key), f"flight.{key}") for key in _WEIGHTS},
            "velocity": self.vector(flight.velocity, "flight.velocity"),
            "plane": self.vector(flight.plane, "flight.plane"),
            "hops": {None: m.NONE, "free": m.FREE, "surface": m.SURFACE}[flight.hops],
            "ground": grounds[flight.ground],
            "flock_search": self.searches.in_view(mates, view) if flocks else m.NONE,
            "urges": self.urges.extend(urges),
            **{key: self.forms.index_of(form) for key, form in flight.kept.items()},
        }

    def _urge(self, urge: Urge, view: ViewSettings, path: str) -> dict[str, Any]:
        row: dict[str, Any] = {"weight": self.value(urge.weight, f"{path}.weight")}
        amount = partial(self.value, path=f"{path}.amount")
        if urge.toward is not None:
            return row | {"kind": TOWARD, "amount": amount(urge.arrive), **self._target(urge.toward, urge, view, path)}
        if urge.away is not None:
            return row | {"kind": AWAY, **self._target(urge.away, urge, view, path)}
        if urge.around is not None:
            axis, point = self.vector(urge.around, f"{path}.around"), self.vector(urge.center, f"{path}.point")
            return row | {"kind": AROUND, "amount": amount(urge.radius), "axis": axis, "point": point}
        if urge.pace is not None:
            return row | {"kind": PACE, "amount": amount(urge.pace)}
        if urge.noise is not None:
            return row | {"kind": NOISE, "amount": amount(urge.noise)}
        if urge.follow is not None:
            self.readings.followed[path] = urge.follow, self.value(urge.ahead, f"{path}.ahead")
            uphill = [self.value(Formula("", (Instruction(m.UPHILL + axis, path),))) for axis in range(3)]
            return row | {"kind": FORMULA, "axis": uphill}
        if urge.vector is not None:
            return row | {"kind": FORMULA, "axis": self.vector(urge.vector, f"{path}.vector")}
        raise NotImplementedError(f"The urge {urge.kind} is not compiled.")

    def _target(self, target: Vector | str, urge: Urge, view: ViewSettings, path: str) -> dict[str, Any]:
        fields = {"nearest": urge.pick == "nearest", "within": self.value(urge.within, f"{path}.within")}
        if not isinstance(target, str):
            return fields | {"point": self.vector(target, f"{path}.point")}
        if urge.within is None:
            return fields | {"search": self.searches.in_view([target], view)}
        return fields | {"search": self.searches.all_round(target, view, urge.within)}

    def _deposits(self, amounts: Mapping[str, Value], path: str) -> tuple[int, int]:
        scents = list(self.grammar.scents)
        rows = [
            {"counter": scents.index(name), "amount": self.value(amount, f"{path}.{name}")}
            for name, amount in amounts.items()
        ]
        return self.spawns.changes.extend(rows)

    def _rule(self, rule: Rule, view: ViewSettings, path: str) -> dict[str, Any]:
        first_test, load, dropped = self.conditions.compile(rule.when, view, f"{path}.when"), m.SAME_LOAD, []
        if rule.take:
            first_test = self.conditions.compile(When(carrying=()), view, f"{path}.take", first_test)
            load = self.names.index(rule.take.template)
        elif rule.drop:
            laden = When(not_=When(carrying=()))
            first_test, load = self.conditions.compile(laden, view, f"{path}.drop", first_test), m.NONE
            dropped = self.dropped
        outcomes = [
            {
                "weight": self.value(outcome.weight, f"{path}.{index}.weight"),
                "die": outcome.die,
                "load": load,
                "become": m.NONE if outcome.become is None else self.names.index(outcome.become),
                "turn": self.spawns.turn(outcome.turn, f"{path}.{index}"),
                "spawns": self.spawns.products(outcome.produce, f"{path}.{index}", dropped, splits=bool(rule.split)),
                "changes": self.spawns.counter_changes(f"{path}.{index}", outcome.set, outcome.add),
                "deposits": self._deposits(outcome.deposit, f"{path}.{index}.deposit"),
            }
            for index, outcome in enumerate(rule.outcomes())
        ]
        prey = rule.prey
        return {
            "first_test": first_test,
            "handles_load": load != m.SAME_LOAD,
            "prey_search": self.searches.all_round(prey.template, view, prey.within) if prey else m.NONE,
            "salt": salt_of(path),
            "outcomes": self.outcomes.extend(outcomes),
            **link_action(self.grammar, self.assembler, rule, path),
        }
