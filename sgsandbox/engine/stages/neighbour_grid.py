"""Sorting the agents that anything looks for into cells."""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import CHUNK, POSITION, ROUNDER, ROW, VELOCITY, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.intrinsics import prefetch
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.vectors import NO_BOX, Vec, highest, load, lowest, minus, plus, store
from sgsandbox.spatial.hash_grid import AXIS_CELLS, LEAST_SLOTS, cell_of, find_slot_from, key_of, row_by_row

_AHEAD = 16  # how many entries before its use a record is fetched
_BATCH = 8
_CACHED_ACTORS, _CACHED_SLOTS = 4096, 32768  # so few stay in the CPU's cache


@inlined
def actor_in_order(state: State, buffers: StepBuffers, order_index: int, last: int) -> int:
    """Neighbours are handled one after another but lie anywhere in memory, so the coming ones are fetched meanwhile."""
    if order_index % _BATCH == 0 and len(buffers.order) > _CACHED_ACTORS:  # together, so that their waits overlap
        for coming in range(order_index + 2 * _BATCH, min(order_index + 3 * _BATCH, last)):
            prefetch(state.actors, buffers.order[coming])
        for coming in range(order_index + _BATCH, min(order_index + 2 * _BATCH, last)):
            row = state.actors[buffers.order[coming]].row
            prefetch(state.things, row)
            if state.counters.shape[1]:
                prefetch(state.counters, row)
    prefetch(state.actors, buffers.order[min(order_index + 2, last - 1)])  # on into the nearest cache
    following = buffers.order[min(order_index + 1, last - 1)]
    prefetch(state.things, state.actors[following].row)
    if buffers.readings.shape[1]:
        prefetch(buffers.readings, following)
        prefetch(buffers.readings, following + 1)  # where its row ends
    return int(buffers.order[order_index])


@inlined
def fetch_following(state: State, actor_index: int) -> None:
    """For a quick pass through the actors, with which the CPU's own guesses do not keep up."""
    if len(state.actors) > _CACHED_ACTORS:
        prefetch(state.actors, actor_index + 4 * _AHEAD)
        prefetch(state.things, state.actors[actor_index].row + 4 * _AHEAD)


@inlined
def write_entry(entry: Table, row: int, position: Vec, velocity: Vec) -> None:
    entry[ROW] = row
    store(entry[POSITION:], position)
    store(entry[VELOCITY:], plus(velocity, (ROUNDER, ROUNDER, ROUNDER)))


@inlined
def agent_slot(buffers: StepBuffers, size: int, grid_index: int, key: int) -> int:
    return find_slot_from(buffers.agent_slots, size, grid_index, key, row_by_row(key, buffers.strides[grid_index]))


@helper
def _choose_strides(grids: Table, span: Vec, strides: Table) -> None:
    """For the box that the agents fill. Any strides give the same world; good ones give it sooner."""
    taken = 0
    for index in range(len(grids)):
        grid = grids[index]
        if grid.layer == NONE:
            wide, deep, tall = (grid.cells[0], grid.cells[1], grid.cells[2])
            if not wide and span[0] >= 0.0:
                wide, deep, tall = cell_of(grid, span)
            # Odd, so that rows and layers never fall on each other.
            wide, deep, tall = wide % AXIS_CELLS + 3 | 1, deep % AXIS_CELLS + 3 | 1, tall % AXIS_CELLS + 3
            strides[index, 0], strides[index, 1], strides[index, 2] = wide, wide * deep, taken
            taken = (taken + wide * deep * tall) % (1 << 40)


@kernel
def locate_agents(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int
) -> int:
    """Finds the cells of the agents in the chunks that begin among these actors, and the box around each chunk."""
    for chunk in range((first + CHUNK - 1) // CHUNK, (last + CHUNK - 1) // CHUNK):
        low, high = NO_BOX
        for actor_index in range(chunk * CHUNK, min((chunk + 1) * CHUNK, state.header[0].actors)):
            fetch_following(state, actor_index)
            thing = state.things[state.actors[actor_index].row]
            template, position = model.templates[thing.template], wrapped(model.space[0], load(thing.position))
            for number in range(buffers.places.shape[1]):
                place, listed = buffers.places[actor_index, number], template.grids[0] + number
                place.grid, place.at_home = NONE, False
                if listed < template.grids[1] * template.is_agent:
                    grid_index = model.grid_lists[listed]
                    place.key = key_of(model.grids[grid_index], cell_of(model.grids[grid_index], position))
                    place.grid, place.at_home = grid_index, grid_index == template.home_grid
                    low, high = lowest(low, position), highest(high, position)
        store(buffers.boxes[chunk, 0], low)
        store(buffers.boxes[chunk, 1], high)
    return 0


@helper
def _count(header: Record, buffers: StepBuffers, size: int) -> int:
    """Counts each cell's agents in a table of this size. Returns how many cells they fill, or NONE if too many."""
    slots, sizes, places = buffers.agent_slots, buffers.slot_sizes, buffers.places
    for index in range(size):
        slots[index].grid = sizes[index] = 0
    cells = gridless = 0
    for actor_index in range(header.actors):
        if size > _CACHED_SLOTS and actor_index + _AHEAD < header.actors:
            coming = places[actor_index + _AHEAD, 0]
            index = row_by_row(coming.key, buffers.strides[max(coming.grid, 0)]) & size - 1
            prefetch(slots, index)
            prefetch(sizes, index)
        has_home = False
        for number in range(places.shape[1]):
            place = places[actor_index, number]
            if place.grid != NONE:
                index = agent_slot(buffers, size, as_int64(place.grid), place.key)
                cells += sizes[index] == 0
                if 2 * cells > size:
                    return NONE
                slots[index].key, slots[index].grid = place.key, place.grid + 1
                place.slot, place.rank = index, sizes[index]
                sizes[index] += 1
                has_home |= place.at_home != 0
        if not has_home:
            buffers.order[gridless] = actor_index
            gridless += 1
    header.gridless = gridless
    return cells


@kernel
def build_neighbour_grid(model: Model, state: State, buffers: StepBuffers) -> int:
    """A counting sort: count each cell's agents, and give each cell a range of entries."""
    header, (low, high) = state.header[0], NO_BOX
    for box in buffers.boxes[: (header.actors + CHUNK - 1) // CHUNK]:
        low, high = lowest(low, load(box[0])), highest(high, load(box[1]))
    header.agent_bottom, header.agent_top = low[2], high[2]
    _choose_strides(model.grids, minus(high, low), buffers.strides)
    # A table that suits the cells of the last step stays in the CPU's cache; one for every agent would not.
    size = LEAST_SLOTS
    while size < min(9 * header.agent_cells // 4, len(buffers.agent_slots)):
        size *= 2
    header.agent_cells = _count(header, buffers, size)
    while header.agent_cells == NONE:
        size = min(4 * size, len(buffers.agent_slots))
        header.agent_cells = _count(header, buffers, size)
    header.agent_slots = size

    entries = 0
    for index in range(size):
        buffers.agent_slots[index].first = entries
        entries += buffers.slot_sizes[index]
    return 0


@inlined
def _entry_of(buffers: StepBuffers, place: Record) -> int:
    return int(buffers.agent_slots[place.slot].first + place.rank)


@helper
def _order_actors(header: Record, buffers: StepBuffers) -> None:
    entries, ordered = 0, as_int64(header.gridless)
    for actor_index in range(header.actors):
        for place in buffers.places[actor_index]:
            if place.grid != NONE:
                buffers.owners[_entry_of(buffers, place)] = actor_index if place.at_home else NONE
                entries += 1
    for owner in buffers.owners[:entries]:
        if owner != NONE:
            buffers.order[ordered] = owner
            ordered += 1


@kernel
def fill_entries(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int
) -> int:
    if first == 0:  # one thread must do this, and the others can go on meanwhile
        _order_actors(state.header[0], buffers)
    for actor_index in range(first, last):
        fetch_following(state, actor_index)
        if len(state.actors) > _CACHED_ACTORS:
            prefetch(buffers.entries, _entry_of(buffers, buffers.places[min(actor_index + 2 * _AHEAD, last - 1), 0]))
        for place in buffers.places[actor_index]:
            if place.grid != NONE:
                actor = state.actors[actor_index]
                position = wrapped(model.space[0], load(state.things[actor.row].position))
                write_entry(buffers.entries[_entry_of(buffers, place)], actor.row, position, load(actor.velocity))
    return 0
