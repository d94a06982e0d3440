"""Applying a step: removals, becomings, products and moves."""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.births import start_counters
from sgsandbox.engine.stages.census import move_actor, register, retire, room_for, tally
from sgsandbox.engine.stages.formulas import attend, attend_actor, value
from sgsandbox.engine.stages.production import note_dropped, produce, recipes_of
from sgsandbox.engine.stages.space import shift_anchors, unwraps_anchors, whole_periods
from sgsandbox.engine.state import Plan, State
from sgsandbox.kernels.heaps import pop
from sgsandbox.kernels.jit import Table, helper, kernel
from sgsandbox.kernels.vectors import ORIGIN, length, load, minus, store

DONE, WANTS_ROOM, MET_A_LIMIT, HAS_MANY_GAPS = range(4)
_LEAST_GAPS = 4096


@helper
def _may_produce(model: Model) -> bool:
    return bool(len(model.rules) or model.space[0].terrain[0])  # on a terrain, minds drop loads


@helper
def _has_room(model: Model, state: State, plan: Plan, slate: Table) -> bool:
    """Counts what the step may add, up to the world's limits, before anything is made."""
    header, space = state.header[0], model.space[0]
    agents = blocks = acting_blocks = becomings = 0
    for actor_index in range(header.actors if _may_produce(model) else 0):
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        rules = model.templates[thing.template].rules
        becomings += actor.become != NONE
        for place in range(rules[1] - rules[0] + actor.drops):
            if place == rules[1] - rules[0] or plan.verdicts[actor_index, place] >= 0:
                recipes = recipes_of(model, state, plan, actor_index, place)
                attend_actor(slate, state, plan, actor_index, header.step + 1)
                for recipe_index in range(recipes[0], recipes[1]):
                    recipe = model.recipes[recipe_index]
                    made, count = (
                        model.templates[recipe.template],
                        int(value(model.code, slate, recipe.count)),
                    )
                    if made.is_agent:
                        agents = min(agents + count, space.most_agents)
                    else:
                        blocks = min(blocks + count, space.most_blocks)
                        acting_blocks = min(acting_blocks + count * made.is_actor, space.most_blocks)
    header.wanted_rows, header.wanted_actors = agents + blocks + becomings, agents + acting_blocks
    return bool(
        header.rows + header.wanted_rows <= len(state.things)
        and header.actors + header.wanted_actors <= len(state.actors)
        and 2 * (header.block_cells + header.wanted_rows * state.links.shape[1]) <= len(state.block_slots)
    )


@helper
def _remove_the_dead(model: Model, state: State, plan: Plan, slate: Table) -> None:
    """In the order that decides who fits: the dead and the claimed, then becomings, then the old."""
    header = state.header[0]
    for actor_index in range(header.actors):
        actor = state.actors[actor_index]
        if actor.leaving:
            retire(model, state, slate, actor.row)
        if actor.takes != NONE:
            retire(model, state, slate, actor.takes + 0)
        if plan.victims.shape[1]:
            rules = model.templates[state.things[actor.row].template].rules
            for place in range(rules[1] - rules[0]):
                if plan.verdicts[actor_index, place] >= 0 and model.rules[rules[0] + place].prey_probe != NONE:
                    retire(model, state, slate, plan.victims[actor_index, place] + 0)

    for actor_index in range(header.actors):
        actor = state.actors[actor_index]
        if actor.become == NONE or not state.things[actor.row].alive:
            continue
        old, new = model.templates[state.things[actor.row].template], model.templates[actor.become]
        if old.is_agent == new.is_agent or room_for(model.space[0], header, new) > 0:
            tally(header, old, -1)
            tally(header, new, 1)
        else:
            place = old.rules[1] - old.rules[0] - 1
            while plan.verdicts[actor_index, place] < 0:
                place -= 1
            note_dropped(header, 1, old.rules[0] + place, actor.become + 0)
            actor.become = NONE

    for actor_index in range(header.actors):
        actor = state.actors[actor_index]
        if actor.expiring and actor.become == NONE:
            retire(model, state, slate, actor.row)
    while header.expiring > 0 and state.expiry[0] >> 32 <= header.step:
        retire(model, state, slate, pop(state.expiry, header.expiring) & 0xFFFFFFFF)
        header.expiring -= 1


@helper
def _take_effect(model: Model, state: State, plan: Plan, slate: Table, veterans: int) -> None:
    """Moves the survivors, and closes the gaps in the table of actors."""
    header = state.header[0]
    kept = 0
    for actor_index in range(header.actors):
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        if not thing.alive:
            continue
        if actor_index < veterans:
            counters = state.counters[actor.row]
            if state.anchors.shape[1] and unwraps_anchors(model.space[0]):
                jump = minus(load(actor.next_position), load(thing.position))
                if model.templates[thing.template].hops == NONE:
                    jump = minus(jump, load(actor.next_velocity))
                shift_anchors(state.anchors[actor_index], whole_periods(model.space[0], jump))
            store(thing.position, load(actor.next_position))
            store(actor.velocity, load(actor.next_velocity))
            for index in range(4):
                thing.orientation[index] = actor.next_orientation[index]
            for index in range(len(counters)):
                counters[index] = plan.counters[actor_index, index]
            actor.landed, thing.load = actor.next_landed, actor.next_load
            if actor.become != NONE:
                old, new = model.templates[thing.template], model.templates[actor.become]
                register(model, state, slate, actor.row, -1)
                thing.template, thing.born, actor.landed = actor.become, header.step, False
                store(actor.velocity, load(actor.velocity) if new.is_agent else ORIGIN)
                attend(slate, header, thing, counters, header.step, length(load(actor.velocity)))
                start_counters(model.changes, model.code, slate, new, old.declared_counters, counters)
                register(model, state, slate, actor.row, 1)
                if not new.is_actor:
                    continue
        if kept < actor_index:
            move_actor(state, actor_index, kept)
        kept += 1
    header.actors = kept


@kernel
def commit(model: Model, state: State, plan: Plan, slates: Table) -> int:
    header = state.header[0]
    if not _has_room(model, state, plan, slates[0]):
        return WANTS_ROOM
    veterans, dropped = header.actors, header.dropped
    header.step += 1
    _remove_the_dead(model, state, plan, slates[0])
    if _may_produce(model):
        produce(model, state, plan, slates, veterans)
    _take_effect(model, state, plan, slates[0], veterans)
    if header.dropped and not dropped:
        return MET_A_LIMIT
    living = header.agents + header.blocks
    return HAS_MANY_GAPS if header.rows - living > max(_LEAST_GAPS, living) else DONE
