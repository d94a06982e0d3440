"""Evaluating which rules fire, and deciding who gets each consumed thing."""

import numpy as np

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import load_actor_variables, value
from sgsandbox.engine.stages.lattice import matches
from sgsandbox.engine.stages.neighbour_grid import actor_in_order
from sgsandbox.engine.stages.perception import look, nearest, perceive
from sgsandbox.engine.state import (
    HELD_BACK,
    NO_PREY,
    NO_WEIGHT,
    NOT_REACHED,
    State,
    StepBuffers,
    ThreadScratch,
)
from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.random_numbers import uniform
from sgsandbox.kernels.vectors import load

IN_RANGE, MULTIPLE, CHANCE, SENSED, PATTERN = range(5)
# Conditions are a flow chart: each test names the next one, or HOLDS or FAILS.
TEST = np.dtype(
    [
        *m.integer_fields("kind search salt if_true if_false"),
        *m.span_fields("patterns"),
        *m.value_fields("subject low high"),
    ]
)


@helper
def _passes(code: Table, registers: Table, test: Record, subject: float) -> bool:
    if test.kind == MULTIPLE:
        return int(registers[m.AGE]) % int(subject) == 0
    if test.kind == CHANCE:
        return uniform(registers[m.FRESH_KEY], test.salt) < subject
    if test.kind == IN_RANGE or test.kind == SENSED or test.kind == PATTERN:
        return value(code, registers, test.low) <= subject <= value(code, registers, test.high)
    raise NotImplementedError("This kind of test has no branch in _passes.")


@helper
def _draw_outcome(outcomes: Table, code: Table, registers: Table, rule: Record) -> int:
    total = 0.0
    for index in range(rule.outcomes[0], rule.outcomes[1]):
        total += value(code, registers, outcomes[index].weight)
    threshold = total * uniform(registers[m.FRESH_KEY], rule.salt)
    total = 0.0
    for index in range(rule.outcomes[0], rule.outcomes[1]):
        total += value(code, registers, outcomes[index].weight)
        if threshold < total:
            return index
    return NO_WEIGHT


@helper
def _ends(outcome: Record) -> bool:
    return bool(outcome.die or outcome.become != NONE)


@inlined
def evaluate_conditions(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, actor: Record, following: int
) -> int:
    """HOLDS, or else the verdict that names the last test. Things are looked for once the cheap tests have passed."""
    verdict = HELD_BACK
    while following >= 0:
        test = model.tests[following]
        if test.kind == SENSED:
            percept = perceive(look(model, state, buffers, scratch, test.search, actor), scratch)
            subject = float(percept.near + percept.others)
        elif test.kind == PATTERN:
            position = load(state.things[actor.row].position)
            subject = 1.0 * matches(model, state, test.patterns, position)
        elif test.subject != NONE:
            subject = value(model.code, scratch.registers, test.subject)
        else:
            raise NotImplementedError("This kind of test has no formula, and no branch that finds its subject.")
        verdict = HELD_BACK - following
        following = test.if_true if _passes(model.code, scratch.registers, test, subject) else test.if_false
    return m.HOLDS if following == m.HOLDS else verdict


@kernel
def evaluate_rules(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int
) -> int:
    """Writes the verdicts of these actors. Returns 0, or the scratch size needed to run again."""
    header, code, registers = state.header[0], model.code, scratch.registers
    clear(scratch)
    for order_index in range(first, last):
        actor_index = actor_in_order(state, buffers, order_index, last)
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        rules = model.templates[thing.template].rules
        if rules[0] < rules[1]:
            load_actor_variables(registers, state, buffers, actor_index, header.step + 1)
        ended = False
        for rule_number in range(rules[1] - rules[0]):
            rule = model.rules[rules[0] + rule_number]
            verdict = NOT_REACHED
            if not ended and rule.first_test != m.FAILS:
                verdict = evaluate_conditions(model, state, buffers, scratch, actor, rule.first_test)
                if verdict == m.HOLDS:
                    verdict = _draw_outcome(model.outcomes, code, registers, rule)
            if verdict >= 0 and rule.prey_search != NONE:
                sight = look(model, state, buffers, scratch, rule.prey_search, actor)
                buffers.prey_rows[actor_index, rule_number] = nearest(sight, scratch)
            elif verdict >= 0 and not rule.handles_load:
                ended = _ends(model.outcomes[verdict])
            buffers.verdicts[actor_index, rule_number] = verdict
        if scratch.cache[0].wanted:
            break
    return int(scratch.cache[0].wanted)


@kernel
def resolve_conflicts(model: Model, state: State, buffers: StepBuffers) -> None:
    """Each consumed thing goes to the oldest actor that wants it. For the others, that rule does not fire.

    An actor takes or drops only once in a step, so that no load is doubled or lost.
    """
    for marking in (True, False):
        for actor_index in range(state.header[0].actors):
            rules = model.templates[state.things[state.actors[actor_index].row].template].rules
            ended = handled = False
            for rule_number in range(rules[1] - rules[0]):
                handles = model.rules[rules[0] + rule_number].handles_load != 0
                verdict = NOT_REACHED if ended or (handled and handles) else buffers.verdicts[actor_index, rule_number]
                if verdict >= 0 and model.rules[rules[0] + rule_number].prey_search != NONE:
                    prey_row = buffers.prey_rows[actor_index, rule_number]
                    if marking and (prey_row == NONE or state.things[prey_row].claimed):
                        verdict = NO_PREY
                    else:
                        state.things[prey_row].claimed = marking
                buffers.verdicts[actor_index, rule_number] = verdict
                handled = handled or (handles and verdict >= 0)
                ended = ended or (verdict >= 0 and _ends(model.outcomes[verdict]))
