"""Judging which rules fire, and settling who gets each consumed thing."""

import numpy as np

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import attend_actor, value
from sgsandbox.engine.stages.lattice import lattice_of, matches
from sgsandbox.engine.stages.perception import look, nearest, perceive
from sgsandbox.engine.stages.survey import actor_in_turn
from sgsandbox.engine.state import (
    HELD_BACK,
    NO_PREY,
    NO_WEIGHT,
    NOT_REACHED,
    Desk,
    Plan,
    State,
)
from sgsandbox.kernels.draws import uniform
from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.vectors import load

IN_RANGE, MULTIPLE, CHANCE, SENSED, PATTERN = range(5)
# Conditions are a flow chart: each test names the next one, or HOLDS or FAILS.
TEST = np.dtype(
    [
        *m.integer_fields("kind probe salt if_true if_false"),
        *m.span_fields("patterns"),
        *m.value_fields("subject low high"),
    ]
)


@helper
def _passes(code: Table, slate: Table, test: Record, subject: float) -> bool:
    if test.kind == MULTIPLE:
        return int(slate[m.AGE]) % int(subject) == 0
    if test.kind == CHANCE:
        return uniform(slate[m.FRESH_KEY], test.salt) < subject
    if test.kind == IN_RANGE or test.kind == SENSED or test.kind == PATTERN:
        return value(code, slate, test.low) <= subject <= value(code, slate, test.high)
    raise NotImplementedError("This kind of test has no branch in _passes.")


@helper
def _draw_outcome(outcomes: Table, code: Table, slate: Table, rule: Record) -> int:
    total = 0.0
    for index in range(rule.outcomes[0], rule.outcomes[1]):
        total += value(code, slate, outcomes[index].weight)
    threshold = total * uniform(slate[m.FRESH_KEY], rule.salt)
    total = 0.0
    for index in range(rule.outcomes[0], rule.outcomes[1]):
        total += value(code, slate, outcomes[index].weight)
        if threshold < total:
            return index
    return NO_WEIGHT


@helper
def _ends(outcome: Record) -> bool:
    return bool(outcome.die or outcome.become != NONE)


@inlined
def follow_chart(model: Model, state: State, plan: Plan, desk: Desk, actor: Record, following: int) -> int:
    """HOLDS, or else the verdict that names the last test. Things are looked for once the cheap tests have passed."""
    verdict = HELD_BACK
    while following >= 0:
        test = model.tests[following]
        if test.kind == SENSED:
            percept = perceive(look(model, state, plan, desk, test.probe, actor), desk)
            subject = float(percept.near + percept.others)
        elif test.kind == PATTERN:
            position = load(state.things[actor.row].position)
            subject = 1.0 * matches(lattice_of(model, state), model.patterns, test.patterns, position)
        elif test.subject != NONE:
            subject = value(model.code, desk.slate, test.subject)
        else:
            raise NotImplementedError("This kind of test has no formula, and no branch that finds its subject.")
        verdict = HELD_BACK - following
        following = test.if_true if _passes(model.code, desk.slate, test, subject) else test.if_false
    return m.HOLDS if following == m.HOLDS else verdict


@kernel
def judge(model: Model, state: State, plan: Plan, desk: Desk, first: int, last: int) -> int:
    """Writes the verdicts of these actors. Returns 0, or the room that the desk lacks."""
    header, code, slate = state.header[0], model.code, desk.slate
    clear(desk)
    for turn in range(first, last):
        actor_index = actor_in_turn(state, plan, turn, last)
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        rules = model.templates[thing.template].rules
        if rules[0] < rules[1]:
            attend_actor(slate, state, plan, actor_index, header.step + 1)
        ended = False
        for place in range(rules[1] - rules[0]):
            rule = model.rules[rules[0] + place]
            verdict = NOT_REACHED
            if not ended and rule.first_test != m.FAILS:
                verdict = follow_chart(model, state, plan, desk, actor, rule.first_test)
                if verdict == m.HOLDS:
                    verdict = _draw_outcome(model.outcomes, code, slate, rule)
            if verdict >= 0 and rule.prey_probe != NONE:
                sight = look(model, state, plan, desk, rule.prey_probe, actor)
                plan.victims[actor_index, place] = nearest(sight, desk)
            elif verdict >= 0 and not rule.handles_load:
                ended = _ends(model.outcomes[verdict])
            plan.verdicts[actor_index, place] = verdict
        if desk.memo[0].wanted:
            break
    return int(desk.memo[0].wanted)


@kernel
def claim(model: Model, state: State, plan: Plan) -> None:
    """Each victim goes to the oldest actor that wants it. For the others, that rule does not fire.

    An actor takes or drops only once in a step, so that no load is doubled or lost.
    """
    for marking in (True, False):
        for actor_index in range(state.header[0].actors):
            rules = model.templates[state.things[state.actors[actor_index].row].template].rules
            ended = handled = False
            for place in range(rules[1] - rules[0]):
                handles = model.rules[rules[0] + place].handles_load != 0
                verdict = NOT_REACHED if ended or (handled and handles) else plan.verdicts[actor_index, place]
                if verdict >= 0 and model.rules[rules[0] + place].prey_probe != NONE:
                    victim = plan.victims[actor_index, place]
                    if marking and (victim == NONE or state.things[victim].claimed):
                        verdict = NO_PREY
                    else:
                        state.things[victim].claimed = marking
                plan.verdicts[actor_index, place] = verdict
                handled = handled or (handles and verdict >= 0)
                ended = ended or (verdict >= 0 and _ends(model.outcomes[verdict]))
