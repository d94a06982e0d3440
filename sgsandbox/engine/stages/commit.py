"""Applying a step: removals, becomings, products and moves."""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.births import start_counters
from sgsandbox.engine.stages.bookkeeping import add_to_counts, move_actor, retire, room_for, update_indexes
from sgsandbox.engine.stages.formulas import load_actor_variables, load_variables, value
from sgsandbox.engine.stages.neighbour_grid import fetch_following
from sgsandbox.engine.stages.production import note_dropped, produce, spawns_of
from sgsandbox.engine.stages.space import shift_anchors, unwraps_anchors, whole_periods
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.heaps import pop
from sgsandbox.kernels.jit import Table, as_int64, helper, inlined, kernel
from sgsandbox.kernels.vectors import ORIGIN, load, minus, store

DONE, WANTS_ROOM, MET_A_LIMIT, HAS_MANY_GAPS = range(0, -4, -1)
_LEAST_GAPS = 4096


@helper
def _list_eventful(model: Model, state: State, buffers: StepBuffers) -> int:
    """Returns how many actors do more than move. Only those are visited again, until all move."""
    count, left = 0, state.header[0].ruled
    for actor_index in range(0 if model.space[0].only_moves else state.header[0].actors):
        actor = state.actors[actor_index]
        is_eventful = (actor.leaving | actor.expiring | actor.drops != 0) | (actor.takes & actor.become != NONE)
        if left:
            rules = model.templates[state.things[actor.row].template].rules
            left -= rules[0] < rules[1]
            for rule_number in range(rules[1] - rules[0]):
                is_eventful |= buffers.verdicts[actor_index, rule_number] >= 0
        buffers.eventful[count] = actor_index
        count += is_eventful
    return count


@helper
def _has_room(model: Model, state: State, buffers: StepBuffers, registers: Table, eventful: Table) -> bool:
    """Counts what the step may add, up to the world's limits, before anything is made."""
    header, space = state.header[0], model.space[0]
    agents = blocks = acting_blocks = becomings = links = 0
    for actor_index in eventful:
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        rules = model.templates[thing.template].rules
        becomings += actor.become != NONE
        for rule_number in range(rules[1] - rules[0] + actor.drops):
            if rule_number == rules[1] - rules[0] or buffers.verdicts[actor_index, rule_number] >= 0:
                spawns = spawns_of(model, state, buffers, actor_index, rule_number)
                load_actor_variables(registers, state, buffers, actor_index, header.step + 1)
                links += rule_number < rules[1] - rules[0] and model.rules[rules[0] + rule_number].link_action != NONE
                for spawn_index in range(spawns[0], spawns[1]):
                    spawn = model.spawns[spawn_index]
                    made, count = (
                        model.templates[spawn.template],
                        int(value(model.code, registers, spawn.count)),
                    )
                    links = min(links + count * (spawn.link_kind != NONE), space.most_links)
                    if made.is_agent:
                        agents = min(agents + count, space.most_agents)
                    else:
                        blocks = min(blocks + count, space.most_blocks)
                        acting_blocks = min(acting_blocks + count * made.is_actor, space.most_blocks)
    header.wanted_rows, header.wanted_actors = agents + blocks + becomings, agents + acting_blocks
    header.wanted_links = min(links, space.most_links)
    return bool(
        (links == 0 or header.links + header.wanted_links < len(state.links))
        and header.rows + header.wanted_rows <= len(state.things)
        and header.actors + header.wanted_actors <= len(state.actors)
        and 2 * (header.block_cells + header.wanted_rows * state.chains.shape[1]) <= len(state.block_slots)
    )


@helper
def _remove_and_admit_becomings(
    model: Model, state: State, buffers: StepBuffers, registers: Table, eventful: Table
) -> None:
    """In the order that decides who fits: the dead and the claimed, then becomings, then the old."""
    header, becomings, expiries = state.header[0], 0, 0
    for actor_index in eventful:
        actor = state.actors[actor_index]
        becomings, expiries = becomings + (actor.become != NONE), expiries + actor.expiring
        if actor.leaving:
            retire(model, state, registers, actor.row)
        if actor.takes != NONE:
            retire(model, state, registers, as_int64(actor.takes))
        if buffers.targets.shape[1]:
            rules = model.templates[state.things[actor.row].template].rules
            for rule_number in range(rules[1] - rules[0]):
                if (
                    buffers.verdicts[actor_index, rule_number] >= 0
                    and model.rules[rules[0] + rule_number].prey_search != NONE
                ):
                    retire(model, state, registers, as_int64(buffers.targets[actor_index, rule_number]))

    for actor_index in eventful[: len(eventful) * (becomings > 0)]:
        actor = state.actors[actor_index]
        if actor.become == NONE or not state.things[actor.row].alive:
            continue
        old, new = model.templates[state.things[actor.row].template], model.templates[actor.become]
        if old.is_agent == new.is_agent or room_for(model.space[0], header, new) > 0:
            add_to_counts(header, old, -1)
            add_to_counts(header, new, 1)
        else:
            rule_number = old.rules[1] - old.rules[0] - 1
            while buffers.verdicts[actor_index, rule_number] < 0:
                rule_number -= 1
            note_dropped(header, 1, old.rules[0] + rule_number, as_int64(actor.become))
            actor.become = NONE

    for actor_index in eventful[: len(eventful) * (expiries > 0)]:
        actor = state.actors[actor_index]
        if actor.expiring and actor.become == NONE:
            retire(model, state, registers, actor.row)
    while header.expiring > 0 and state.expiry[0] >> 32 <= header.step:
        retire(model, state, registers, pop(state.expiry, header.expiring) & 0xFFFFFFFF)
        header.expiring -= 1


@inlined
def _apply_move(state: State, buffers: StepBuffers, actor_index: int) -> None:
    actor = state.actors[actor_index]
    thing = state.things[actor.row]
    store(thing.position, load(actor.next_position))
    store(actor.velocity, load(actor.next_velocity))
    for index in range(4):
        thing.orientation[index] = actor.next_orientation[index]
    for index in range(state.counters.shape[1]):
        state.counters[actor.row, index] = buffers.counters[actor_index, index]
    actor.landed, thing.load = actor.next_landed, actor.next_load


@helper
def _apply_intentions(model: Model, state: State, buffers: StepBuffers, registers: Table, older_actors: int) -> None:
    """Moves the survivors, and closes the gaps in the table of actors."""
    header = state.header[0]
    kept = 0
    for actor_index in range(header.actors):
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        if not thing.alive:
            continue
        if actor_index < older_actors:
            counters = state.counters[actor.row]
            if state.anchors.shape[1] and unwraps_anchors(model.space[0]):
                jump = minus(load(actor.next_position), load(thing.position))
                if model.templates[thing.template].hops == NONE:
                    jump = minus(jump, load(actor.next_velocity))
                shift_anchors(state.anchors[actor_index], whole_periods(model.space[0], jump))
            _apply_move(state, buffers, actor_index)
            if actor.become != NONE:
                old, new = model.templates[thing.template], model.templates[actor.become]
                update_indexes(model, state, registers, actor.row, -1)
                thing.template, thing.born, actor.landed = actor.become, header.step, False
                store(actor.velocity, load(actor.velocity) if new.is_agent else ORIGIN)
                load_variables(registers, header, thing, counters, header.step, load(actor.velocity))
                start_counters(model.changes, model.code, registers, new, old.declared_counters, counters)
                update_indexes(model, state, registers, actor.row, 1)
                if not new.is_actor:
                    continue
        if kept < actor_index:
            move_actor(state, actor_index, kept)
        kept += 1
    header.actors = kept


@kernel
def commit_moves(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int
) -> int:
    """Where things only move, their order does not matter, so threads can share this part of `commit`."""
    for actor_index in range(first, last):
        fetch_following(state, actor_index)
        _apply_move(state, buffers, actor_index)
    return 0


@kernel
def commit(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch) -> int:
    header, register_pair = state.header[0], scratch.register_pair
    eventful = buffers.eventful[: _list_eventful(model, state, buffers)]
    if not _has_room(model, state, buffers, register_pair[0], eventful):
        return WANTS_ROOM
    older_actors, dropped = header.actors, header.dropped
    header.step += 1
    header.copy_cursor = 0
    if not model.space[0].only_moves:
        _remove_and_admit_becomings(model, state, buffers, register_pair[0], eventful)
        produce(model, state, buffers, register_pair, eventful)
        _apply_intentions(model, state, buffers, register_pair[0], older_actors)
    if header.dropped and not dropped:
        return MET_A_LIMIT
    living = header.agents + header.blocks
    return HAS_MANY_GAPS if header.rows - living > max(_LEAST_GAPS, living) else DONE
