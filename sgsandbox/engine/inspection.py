"""A close look at one thing: its values, what holds its rules back, and what a rule would make."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.engine import readout
from sgsandbox.engine.compile.compiler import Compiled, compile_grammar
from sgsandbox.engine.contents import extract, translate
from sgsandbox.engine.minds.base import Thoughts
from sgsandbox.engine.minds.report import thoughts_of
from sgsandbox.engine.model import NONE
from sgsandbox.engine.probing import Probed, probe
from sgsandbox.engine.simulation import Simulation
from sgsandbox.engine.solids import solids_of
from sgsandbox.engine.state import HELD_BACK, NO_WEIGHT, NOT_REACHED
from sgsandbox.geometry.solids import Floats, Solids, rotation_matrices
from sgsandbox.grammar.explain import explain_condition
from sgsandbox.grammar.formula import HIDDEN_VARIABLES, Code, Formula, Instruction, Shared, Value, estimate
from sgsandbox.grammar.prospects import Prospects
from sgsandbox.grammar.schema import LimitsSettings, When
from sgsandbox.grammar.schema.kinds import KeyPath, NameTable
from sgsandbox.grammar.schema.phrases import with_article

NEVER_AGAIN = "can never fire again"
_MOST_PREVIEWED = 300
_LOAD_CONDITIONS = {"take": "it carries nothing", "drop": "it carries something"}


class Inspection(NamedTuple):
    id: int
    template: str
    position: Floats
    axes: Floats  # rows: left, up, ahead
    variables: dict[str, float]  # as formulas see them
    counters: dict[str, float]
    obstacles: tuple[str, ...]  # for each rule, what holds it back in the next step; empty if nothing does
    thoughts: Thoughts | None
    size: float  # its longest side
    readings: dict[Instruction, float]  # what it senses in the next step, and its counters
    probed: dict[KeyPath, Probed]  # empty unless it is an actor

    def number(self, value: Value) -> float:
        """A formula's value for this thing, with every draw at its middle. 0 if that cannot be known."""
        if not isinstance(value, Formula):
            return value
        return estimate(Formula("", _filled_in(value.code, self.readings, {})), self.variables) or 0.0


def _filled_in(code: Code, readings: dict[Instruction, float], done: dict[Shared, Shared]) -> Code:
    filled = []
    for instruction in code:
        if isinstance(shared := instruction.argument, Shared):
            if shared not in done:
                done[shared] = Shared(_filled_in(shared.code, readings, done))
            filled.append(instruction._replace(argument=done[shared]))
        else:
            filled.append(
                Instruction(arithmetic.NUMBER, readings[instruction]) if instruction in readings else instruction
            )
    return tuple(filled)


def _actor_at(simulation: Simulation, row: int) -> int:
    return int(np.searchsorted(simulation.state.actors["row"][: simulation.read("actors")], row))


def inspect(simulation: Simulation, row: int) -> Inspection:
    thing, record = readout.things_of(simulation, np.array([row])), simulation.state.things[row]
    variables = {name: float(record[name]) for name in ("generation", "born", "parent_age", "scale")}
    variables |= dict(zip(("x", "y", "height"), thing.position[0].tolist(), strict=True))
    variables |= {"age": float(thing.age[0]), "step": simulation.read("step"), "index": 0, "count": 1}
    variables["laden"] = float(thing.load[0] != "")
    variables["speed"] = float(np.linalg.norm(thing.velocity))
    motion = [*thing.velocity[0].tolist(), *thing.orientation[0].tolist(), float(thing.id[0])]
    variables |= dict(zip(HIDDEN_VARIABLES, motion, strict=False))
    counters = {name: float(values[0]) for name, values in thing.counters.items()}
    is_actor = simulation.compiled.model.templates["is_actor"][record["template"]]
    readings, probed = probe(simulation, _actor_at(simulation, row), int(record["template"])) if is_actor else ({}, {})
    grammar = simulation.compiled.grammar
    has_a_mind = grammar.templates[thing.template[0]].mind is not None
    return Inspection(
        id=int(thing.id[0]),
        template=thing.template[0],
        position=thing.position[0],
        axes=rotation_matrices(thing.orientation)[0].T,
        variables=variables,
        counters=counters,
        obstacles=_obstacles(
            simulation, row, thing.template[0], Prospects(grammar, thing.template[0], variables, counters)
        ),
        thoughts=thoughts_of(simulation, row) if has_a_mind else None,
        size=float(thing.size.max()),
        readings=readings | {Instruction(arithmetic.COUNTER, name): value for name, value in counters.items()},
        probed=probed,
    )


def _obstacles(simulation: Simulation, row: int, template: str, prospects: Prospects) -> tuple[str, ...]:
    compiled = simulation.compiled
    rules = compiled.grammar.templates[template].rules
    if not rules:
        return ()
    actor = _actor_at(simulation, row)
    obstacles = []
    for rule_number, (rule, verdict) in enumerate(zip(rules, simulation.verdicts_for(actor), strict=False)):
        if verdict <= HELD_BACK and (reason := prospects.why_never(rule.when)):
            obstacles.append(f"{NEVER_AGAIN}: {reason}")
        elif verdict <= HELD_BACK:
            part, key, name = [*compiled.test_paths[HELD_BACK - verdict].split(".", 4)[2:], ""][:3]
            obstacles.append(f"waits until {_LOAD_CONDITIONS.get(part) or explain_condition(rule.when, key, name)}")
        elif verdict == NOT_REACHED:
            obstacles.append("is not reached: an earlier rule ends the thing")
        elif verdict == NO_WEIGHT:
            obstacles.append("waits until an option has a weight")
        elif rule.prey and simulation.buffers.targets[actor, rule_number] == NONE:
            obstacles.append(f"waits until {with_article(rule.prey.template)} is in reach")
        elif rule.link_action and simulation.buffers.targets[actor, rule_number] == NONE:
            obstacles.append(f"waits until {'a thing to link is in reach' if rule.link else 'one of its links fits'}")
        else:
            obstacles.append("")
    return tuple(obstacles)


@lru_cache(maxsize=1)
def _preview_grammar(compiled: Compiled, template: str, rule_number: int) -> Compiled:
    """The grammar with only this rule left, firing for certain."""
    grammar, templates = compiled.grammar, dict(compiled.grammar.templates)
    rule = replace(templates[template].rules[rule_number], when=When(), drop=False)
    rule = replace(rule, consume=None, take=None, link=None, cut=None, split=None)
    templates[template] = replace(templates[template], rules=(rule,))
    world = replace(grammar.world, ground=False, limits=LimitsSettings(agents=_MOST_PREVIEWED, blocks=_MOST_PREVIEWED))
    return compile_grammar(replace(grammar, templates=NameTable(templates), start=(), world=world))


def preview(simulation: Simulation, row: int, rule_number: int) -> Solids:
    """What the thing's rule would make if it fired now."""
    compiled, state = simulation.compiled, simulation.state
    alone = replace(extract(state, None, np.array([row])), dropped=1)  # as if it had warned of a limit already
    alone_compiled = _preview_grammar(compiled, compiled.names[state.things["template"][row]], rule_number)
    alone_world = Simulation.restored(alone_compiled, translate(alone, compiled, alone_compiled))
    alone_world.step()
    return solids_of(
        alone_compiled, alone_world.state, readout.living_rows(alone_world, alone_compiled.shapes != NONE, first=1)
    )
