"""Allocating and growing the arrays, which kernels cannot do."""

import numpy as np

from sgsandbox.engine import model as m
from sgsandbox.engine.compiler import Compiled
from sgsandbox.engine.contents import Contents
from sgsandbox.engine.fields import ACTOR, APPEARANCE, CLOCK_FIELDS, THING
from sgsandbox.engine.stages.census import register_rows
from sgsandbox.engine.state import CHUNK, COLUMNS, HEADER, MEMO, OWNER, QUEUE, Desk, Plan, State
from sgsandbox.kernels.jit import Table
from sgsandbox.kernels.machine import LANES
from sgsandbox.stigmergy.cells import SLOT, rehash, table_size

_STRIDE_ROWS = 1 << 21


def new_desk(room: int = 2048) -> Desk:
    # Each column starts on a line of the CPU's cache, and an odd number of lines keeps them from evicting each other.
    width = (room // LANES | 1) * LANES
    spare = np.zeros(COLUMNS * width + LANES)
    found = spare[-spare.ctypes.data // 8 % LANES :][: COLUMNS * width].reshape(COLUMNS, width)
    return Desk(np.zeros(m.SLATE_SIZE), found, np.full((COLUMNS, LANES), 1e200), np.zeros(1, MEMO), np.zeros(1, QUEUE))


def empty_state(compiled: Compiled, seed: int) -> State:
    header = np.zeros(1, HEADER)
    header["seed"] = seed
    return State(
        header=header,
        things=np.zeros(0, THING),
        trims=np.zeros(0, APPEARANCE),
        counters=np.zeros((0, len(compiled.counters))),
        actors=np.zeros(0, ACTOR),
        anchors=np.zeros((0, len(compiled.strands), 4)),
        population=np.zeros(len(compiled.names), np.int64),
        fired=np.zeros(len(compiled.rules), np.int64),
        expiry=np.zeros(0, np.int64),
        block_slots=np.zeros(table_size(0), SLOT),
        links=np.zeros((0, compiled.model.grids["layer"].max(initial=m.NONE) + 1, 2), np.int32),
        scents=np.zeros((3, compiled.model.scents["cells"].prod(axis=1).sum()), np.float32),
        revisions=np.zeros(0, np.int64),
    )


def _copy_onto_zeros(target: Table, source: Table) -> None:
    """Pages that are never written take no memory, so spare capacity and unused columns are free."""
    if source.view(np.uint8).any():
        target[: len(source)].view(np.uint8)[...] = source.view(np.uint8)  # far faster than field by field


def _grown(array: Table, used: int, capacity: int) -> Table:
    larger = np.zeros((capacity, *array.shape[1:]), array.dtype)
    _copy_onto_zeros(larger, array[:used])
    return larger


def with_room(state: State, rows: int, actors: int) -> State:
    """The state, or a copy of it with room for so many more things and actors."""
    header = state.header[0]
    used, acting = int(header["rows"]), int(header["actors"])
    if used + rows > len(state.things):
        # Long strides at first: the allocator keeps outgrown tables of a few megabytes, and does not give them back.
        capacity = max((used + rows) * 3 // 2 + 256, min(8 * used, _STRIDE_ROWS))
        state = state.replaced(
            things=_grown(state.things, used, capacity),
            trims=_grown(state.trims, used, capacity),
            counters=_grown(state.counters, used, capacity),
            links=_grown(state.links, used, capacity),
            expiry=_grown(state.expiry, int(header["expiring"]), capacity),
            revisions=_grown(state.revisions, capacity, capacity // CHUNK + 1),
        )
    if acting + actors > len(state.actors):
        capacity = (acting + actors) * 3 // 2 + 64
        state = state.replaced(
            actors=_grown(state.actors, acting, capacity), anchors=_grown(state.anchors, acting, capacity)
        )
    return _with_slots(state, rows)


def _with_slots(state: State, blocks: int) -> State:
    cells = blocks * state.links.shape[1]
    if 2 * (state.header["block_cells"][0] + cells) <= len(state.block_slots):
        return state
    occupied = np.count_nonzero((state.block_slots["grid"] != 0) & (state.block_slots["first"] >= 0))
    header, slots = state.header.copy(), np.zeros(table_size(int(occupied) * 3 // 2 + cells), SLOT)
    header["block_cells"] = occupied
    rehash(state.block_slots, slots)
    return state.replaced(header=header, block_slots=slots)


def new_plan(compiled: Compiled, state: State) -> Plan:
    templates, actors = compiled.model.templates, len(state.actors)
    entries = actors * int((np.diff(templates["grids"])[:, 0] * templates["is_agent"]).max(initial=0))
    rules = int(np.diff(templates["rules"]).max(initial=0))
    consumes = (compiled.model.rules["prey_probe"] != m.NONE).any()
    return Plan(
        agent_slots=np.zeros(table_size(entries), SLOT),
        strides=np.zeros((len(compiled.model.grids), 3), np.int64),
        slot_sizes=np.zeros(table_size(entries), np.int32),
        unsorted=np.zeros(entries, OWNER),
        owners=np.zeros(entries, OWNER),
        entries=np.zeros((COLUMNS, entries + LANES)),
        order=np.arange(actors, dtype=np.int32),
        readings=np.zeros((actors, int(np.diff(templates["readings"]).max(initial=0)))),
        verdicts=np.zeros((actors, rules), np.int32),
        victims=np.zeros((actors, rules if consumes else 0), np.int32),
        counters=np.zeros((actors, len(compiled.counters))),
    )


def grown_plan(compiled: Compiled, state: State, plan: Plan) -> Plan:
    """A plan that suits the state, and still holds what `commit` needs of this step."""
    if len(plan.order) == len(state.actors):
        return plan
    acting, larger = len(plan.order), new_plan(compiled, state)
    larger.verdicts[:acting], larger.victims[:acting] = plan.verdicts, plan.victims
    larger.counters[:acting], larger.readings[:acting] = plan.counters, plan.readings
    return larger


def install(compiled: Compiled, contents: Contents) -> State:
    rows, acting = len(contents.things), len(contents.actors)
    state = empty_state(compiled, contents.seed)
    state = with_room(state, rows, acting).replaced(block_slots=state.block_slots)
    _copy_onto_zeros(state.things, contents.things)
    _copy_onto_zeros(state.trims, contents.trims)
    state.counters[:rows] = contents.counters
    for name in contents.actors.dtype.names:
        state.actors[name][:acting] = contents.actors[name]
    state.anchors[:acting] = contents.anchors
    state.fired[:] = contents.fired
    state.scents[contents.step & 1] = contents.scents
    header = state.header
    for field in CLOCK_FIELDS:
        header[field.name] = getattr(contents, field.name)
    header["rows"], header["actors"] = rows, acting
    slate = np.zeros(m.SLATE_SIZE)
    for first in range(0, rows, CHUNK):  # in pieces, so that the table of cells grows only as they fill
        last = min(first + CHUNK, rows)
        state = _with_slots(state, last - first)
        register_rows(compiled.model, state, slate, first, last)
    return state
