"""Allocating and growing the arrays, which kernels cannot do."""

import numpy as np
from numpy.typing import DTypeLike

from sgsandbox.engine import model as m
from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.contents import Contents
from sgsandbox.engine.fields import ACTOR, APPEARANCE, CLOCK_FIELDS, LINK, THING
from sgsandbox.engine.stages.bookkeeping import index_rows
from sgsandbox.engine.stages.links import change_links
from sgsandbox.engine.stages.tree_building import LEAF, TOP
from sgsandbox.engine.state import (
    CANDIDATE_CACHE,
    CHUNK,
    COLUMNS,
    COPIED_AT_ONCE,
    FLIGHT,
    HEADER,
    PACK,
    PLACE,
    QUERY_CACHE,
    QUEUE,
    TREE,
    State,
    StepBuffers,
    ThreadScratch,
)
from sgsandbox.kernels.jit import Table
from sgsandbox.kernels.lanes import LANES, SINGLE_LANES
from sgsandbox.spatial.hash_grid import SLOT, rehash, table_size

_STRIDE_ROWS = 1 << 21
_LINE_PAIR = 128  # bytes, which a CPU fetches together


def _aligned(shape: int | tuple[int, int], dtype: DTypeLike = np.float64) -> Table:
    """On lines of the CPU's cache that are its own. Threads that write to one line slow each other down."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    spare = np.zeros(size + 2 * _LINE_PAIR, np.uint8)
    return spare[-spare.ctypes.data % _LINE_PAIR :][:size].view(dtype).reshape(shape)


def new_scratch(room: int = 2048) -> ThreadScratch:
    # Each column starts on a line of the CPU's cache, and an odd number of lines keeps them from evicting each other.
    width = (room // LANES | 1) * LANES
    return ThreadScratch(
        registers=_aligned(m.REGISTER_COUNT),
        register_pair=_aligned((2, m.REGISTER_COUNT)),
        candidates=_aligned((width, COLUMNS)),
        coarse=_aligned((3, 2 * width), np.float32),
        passed=_aligned(width + SINGLE_LANES, np.uint32),
        cache=_aligned(1, CANDIDATE_CACHE),
        flight=_aligned(1, FLIGHT),
        queue=_aligned(1, QUEUE),
        neighbours=_aligned((5, width)),
        chosen=_aligned(width + LANES, np.uint32),
        pair_values=_aligned((m.LONGEST_CODE + m.PAIR_CONSTANTS, PACK)),
        terms=_aligned((m.MOST_OUTPUTS, width)),
        query_cache=_aligned(1, QUERY_CACHE),
        pending=_aligned((128, 3)),
        waiting=_aligned(128, np.uint32),
        gaps=_aligned((TOP + 1, LANES)),
    )


def empty_state(compiled: Compiled, seed: int) -> State:
    header = np.zeros(1, HEADER)
    header["seed"] = seed
    return State(
        header=header,
        things=np.zeros(0, THING),
        appearances=np.zeros(0, APPEARANCE),
        counters=np.zeros((0, len(compiled.counters))),
        actors=np.zeros(0, ACTOR),
        anchors=np.zeros((0, len(compiled.lines), 4)),
        previous=np.zeros((0, len(compiled.link_lines)), np.int64),
        links=np.zeros(0, LINK),
        link_heads=np.zeros(0, np.int32),
        population=np.zeros(len(compiled.names), np.int64),
        fired=np.zeros(len(compiled.rules), np.int64),
        expiry=np.zeros(0, np.int64),
        block_slots=np.zeros(table_size(0), SLOT),
        chains=np.zeros((0, compiled.model.grids["layer"].max(initial=m.NONE) + 1, 2), np.int32),
        scents=np.zeros((3, compiled.model.scents["cells"].prod(axis=1).sum()), np.float32),
        trees=np.zeros(len(compiled.model.tree_members), TREE),
        tree_points=np.zeros((4, 0)),
        tree_boxes=np.zeros((0, 6 * LANES)),
        indexed_actors=np.zeros(0, np.int32),
        motions=np.zeros((0, 4)),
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


def with_room(state: State, rows: int, actors: int, links: int = 0) -> State:
    """The state, or a copy of it with room for so many more things, actors and links."""
    header = state.header[0]
    used, acting = int(header["rows"]), int(header["actors"])
    if used + rows > len(state.things):
        # Long strides at first: the allocator keeps outgrown tables of a few megabytes, and does not give them back.
        capacity = max((used + rows) * 3 // 2 + 256, min(8 * used, _STRIDE_ROWS))
        state = state.replaced(
            things=_grown(state.things, used, capacity),
            appearances=_grown(state.appearances, used, capacity),
            counters=_grown(state.counters, used, capacity),
            chains=_grown(state.chains, used, capacity),
            link_heads=_grown(state.link_heads, used, capacity),
            expiry=_grown(state.expiry, int(header["expiring"]), capacity),
            motions=_aligned((capacity, 4)),
            revisions=_grown(state.revisions, capacity, capacity // CHUNK + 1),
        )
    if acting + actors > len(state.actors):
        capacity = (acting + actors) * 3 // 2 + 64
        state = state.replaced(
            actors=_grown(state.actors, acting, capacity),
            anchors=_grown(state.anchors, acting, capacity),
            previous=_grown(state.previous, acting, capacity),
            indexed_actors=_grown(state.indexed_actors, capacity, capacity),
        )
    if links and header["links"] + links >= len(state.links):
        capacity = int(header["links"] + links) * 3 // 2 + 64
        state = state.replaced(links=_grown(state.links, len(state.links), capacity))
    return _with_slots(state, rows)


def _with_slots(state: State, blocks: int) -> State:
    cells = blocks * state.chains.shape[1]
    if 2 * (state.header["block_cells"][0] + cells) <= len(state.block_slots):
        return state
    occupied = np.count_nonzero((state.block_slots["grid"] != 0) & (state.block_slots["first"] >= 0))
    header, slots = state.header.copy(), np.zeros(table_size(int(occupied) * 3 // 2 + cells), SLOT)
    header["block_cells"] = occupied
    rehash(state.block_slots, slots)
    return state.replaced(header=header, block_slots=slots)


def with_empty_trees(compiled: Compiled, state: State) -> State:
    """With room for the things that each tree is to hold, and for half as many again."""
    trees = np.zeros_like(state.trees)
    trees["capacity"] = 3 * (compiled.model.tree_members @ state.population) + 256 & -LANES
    trees["starts"][:, 0] = trees["capacity"].cumsum() - trees["capacity"]
    state.header["indexed_rows"] = state.header["indexed_actors"] = 0
    points = trees["capacity"].sum()
    return state.replaced(
        motions=_aligned(state.motions.shape),
        trees=trees,
        tree_points=_aligned((4, points + LEAF)),
        tree_boxes=_aligned((points // LEAF + 1, 6 * LANES)),
    )


def new_buffers(compiled: Compiled, state: State) -> StepBuffers:
    templates, actors = compiled.model.templates, len(state.actors)
    grids = int((np.diff(templates["grids"])[:, 0] * templates["is_agent"]).max(initial=0))
    entries = actors * grids
    rules = int(np.diff(templates["rules"]).max(initial=0))
    has_targets = any((compiled.model.rules[field] != m.NONE).any() for field in ("prey_search", "link_action"))
    return StepBuffers(
        places=np.zeros((actors, grids), PLACE),
        boxes=np.zeros((actors // CHUNK + 1, 2, 3)),
        agent_slots=np.zeros(table_size(entries), SLOT),
        strides=np.zeros((len(compiled.model.grids), 3), np.int64),
        slot_sizes=np.zeros(table_size(entries), np.int32),
        owners=np.zeros(entries, np.int32),
        entries=_aligned((entries + COPIED_AT_ONCE, COLUMNS)),
        order=np.arange(actors, dtype=np.int32),
        readings=np.zeros((actors, compiled.most_readings)),
        copy_readings=np.zeros(0),
        eventful=np.zeros(actors, np.int64),
        verdicts=np.zeros((actors, rules), np.int32),
        targets=np.zeros((actors, rules if has_targets else 0), np.int32),
        counters=np.zeros((actors, len(compiled.counters))),
    )


def grown_buffers(compiled: Compiled, state: State, buffers: StepBuffers) -> StepBuffers:
    """Buffers that suit the state, and still hold what `commit` needs of this step."""
    if len(buffers.order) == len(state.actors):
        return buffers
    acting, larger = len(buffers.order), new_buffers(compiled, state)
    larger.verdicts[:acting], larger.targets[:acting] = buffers.verdicts, buffers.targets
    larger.counters[:acting], larger.readings[:acting] = buffers.counters, buffers.readings
    return larger.replaced(copy_readings=buffers.copy_readings)


def install(compiled: Compiled, contents: Contents) -> State:
    rows, acting = len(contents.things), len(contents.actors)
    state = empty_state(compiled, contents.seed)
    state = with_room(state, rows, acting, len(contents.links)).replaced(block_slots=state.block_slots)
    _copy_onto_zeros(state.things, contents.things)
    _copy_onto_zeros(state.appearances, contents.appearances)
    state.counters[:rows] = contents.counters
    for name in contents.actors.dtype.names:
        state.actors[name][:acting] = contents.actors[name]
    state.anchors[:acting] = contents.anchors
    state.previous[:acting] = contents.previous
    state.fired[:] = contents.fired
    state.scents[contents.step & 1] = contents.scents
    header = state.header
    for field in CLOCK_FIELDS:
        header[field.name] = getattr(contents, field.name)
    header["rows"], header["actors"] = rows, acting
    registers = np.zeros(m.REGISTER_COUNT)
    for first in range(0, rows, CHUNK):  # in pieces, so that the table of cells grows only as they fill
        last = min(first + CHUNK, rows)
        state = _with_slots(state, last - first)
        index_rows(compiled.model, state, registers, np.arange(first, last), 1)
    if len(links := contents.links):
        change_links(state, links["kind"].astype(np.int64), links["ends"].astype(np.int64), True, len(links))
    return state
