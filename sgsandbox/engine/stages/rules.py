"""Evaluating which rules fire, and deciding who gets each thing or link that several want."""

import numpy as np

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.bookkeeping import row_of
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import load_actor_variables, value
from sgsandbox.engine.stages.lattice import matches
from sgsandbox.engine.stages.links import find_link
from sgsandbox.engine.stages.neighbour_grid import actor_in_order
from sgsandbox.engine.stages.perception import look, nearest, perceive
from sgsandbox.engine.state import (
    HELD_BACK,
    NO_TARGET,
    NO_WEIGHT,
    NOT_REACHED,
    State,
    StepBuffers,
    ThreadScratch,
)
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.random_numbers import uniform
from sgsandbox.kernels.vectors import load

IN_RANGE, MULTIPLE, CHANCE, SENSED, PATTERN = range(5)
_CONSUMED, _GIVES_LINK, _GETS_LINK = 1, 2, 4  # the bits of a thing's `claimed`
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


@helper
def _count_ruled(model: Model, state: State) -> int:
    count = 0
    for index in range(len(model.templates)):
        count += state.population[index] * (model.templates[index].rules[0] < model.templates[index].rules[1])
    return count


@kernel
def evaluate_rules(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int
) -> int:
    """Writes the verdicts of these actors. Returns 0, or the scratch size needed to run again."""
    header, code, registers = state.header[0], model.code, scratch.registers
    left = header.ruled = _count_ruled(model, state)  # now, before a mind can remove one
    clear(scratch)
    for order_index in range(first, last):
        actor_index = actor_in_order(state, buffers, order_index, last)
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        rules = model.templates[thing.template].rules
        if rules[0] < rules[1]:
            left -= 1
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
                buffers.targets[actor_index, rule_number] = nearest(sight, scratch)
            elif verdict >= 0 and rule.link_action != NONE:
                partner = int(value(code, registers, rule.partner))
                buffers.targets[actor_index, rule_number] = row_of(state, partner - 1) if partner else NONE
            elif verdict >= 0 and not rule.handles_load:
                ended = _ends(model.outcomes[verdict])
            buffers.verdicts[actor_index, rule_number] = verdict
        if scratch.cache[0].wanted or not left:
            break
    return int(scratch.cache[0].wanted)


@helper
def _claim(state: State, rule: Record, row: int, target: int, marking: bool) -> bool:
    """Whether the rule gets what it wants. Without `marking`, it gives that back."""
    thing, other, is_free = state.things[row], state.things[target], True
    if rule.link_action == m.CUT or rule.link_action == m.SPLIT:
        link = state.links[find_link(state, rule.link_kind, row, target)]
        is_free, link.claimed = not link.claimed, marking
    elif not marking:
        thing.claimed = other.claimed = 0
    elif rule.link_action == NONE:
        is_free = not other.claimed & _CONSUMED
        other.claimed |= _CONSUMED
    else:
        is_free = not (thing.claimed & _GETS_LINK or other.claimed & (_GIVES_LINK | _GETS_LINK))
        thing.claimed |= _GIVES_LINK * is_free
        other.claimed |= _GETS_LINK * is_free
    return not marking or is_free


@kernel
def resolve_conflicts(model: Model, state: State, buffers: StepBuffers) -> int:
    """Each thing to consume and each link to cut goes to the oldest actor that wants it. The others' rules do not fire.

    In a step a thing either makes links or is given one, so two cannot make the same link, and a count of links holds.
    An actor takes or drops only once in a step, so that no load is doubled or lost.
    """
    for marking in (True, False):
        for actor_index in range(state.header[0].actors):
            row = state.actors[actor_index].row
            rules = model.templates[state.things[row].template].rules
            ended = handled = False
            for rule_number in range(rules[1] - rules[0]):
                rule = model.rules[rules[0] + rule_number]
                handles = rule.handles_load != 0
                verdict = NOT_REACHED if ended or (handled and handles) else buffers.verdicts[actor_index, rule_number]
                if verdict >= 0 and (rule.prey_search != NONE or rule.link_action != NONE):
                    target = as_int64(buffers.targets[actor_index, rule_number])
                    if target == NONE or not _claim(state, rule, row, target, marking):
                        verdict = NO_TARGET
                buffers.verdicts[actor_index, rule_number] = verdict
                handled = handled or (handles and verdict >= 0)
                ended = ended or (verdict >= 0 and _ends(model.outcomes[verdict]))
    return 0
