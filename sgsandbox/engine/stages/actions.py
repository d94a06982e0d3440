"""What a rule that fires does to the thing itself. Products are made in `production`, and scent is laid in `scents`."""

import numpy as np

from sgsandbox.arithmetic import LARGEST, clamp
from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import value, vector
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.quaternions import Quaternion, rotated_with, turned
from sgsandbox.kernels.vectors import Vec

# The actions of a rule under one of its options.
OUTCOME = np.dtype(
    [
        *m.value_fields("weight"),
        *m.integer_fields("die become load"),
        *m.vector_fields("turn"),
        *m.span_fields("spawns changes deposits"),
    ]
)


@helper
def change_counters(changes: Table, code: Table, registers: Table, span: Table, counters: Table) -> None:
    for index in range(span[0], span[1]):
        change = changes[index]
        before = counters[change.counter] if change.adds else 0.0
        counters[change.counter] = clamp(before + value(code, registers, change.amount), -LARGEST, LARGEST)


@inlined
def apply_actions(
    model: Model, registers: Table, outcome: Record, actor: Record, counters: Table, motion: tuple[Vec, Quaternion]
) -> tuple[Vec, Quaternion]:
    """Writes the actor's fate, next counters and next load. Takes and returns its velocity and orientation."""
    velocity, rotation = motion
    change_counters(model.changes, model.code, registers, outcome.changes, counters)
    actor.leaving, actor.become = outcome.die, outcome.become
    if outcome.load != m.SAME_LOAD:
        actor.next_load = outcome.load
    if outcome.turn[0] != NONE:
        before, rotation = rotation, turned(rotation, vector(model.code, registers, outcome.turn))
        velocity = rotated_with(velocity, before, rotation)
    return velocity, rotation
