"""Taking the readings that formulas use: counts of things, scents, queries and lets."""

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import load_actor_variables, value
from sgsandbox.engine.stages.neighbour_grid import actor_in_order
from sgsandbox.engine.stages.pair_formulas import fill_constants
from sgsandbox.engine.stages.perception import look, perceive
from sgsandbox.engine.stages.queries import answer, forget_neighbours
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.quaternions import load_quaternion, to_world
from sgsandbox.kernels.random_numbers import derive
from sgsandbox.kernels.vectors import load, plus
from sgsandbox.spatial.scent_fields import amount_at, cell_at, uphill


@inlined
def _plain_reading(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, reading: Record, actor: Record
) -> float:
    if reading.kind == m.COMPUTED:
        return value(model.code, scratch.registers, reading.formula)
    if reading.kind == m.COUNTED:
        percept = perceive(look(model, state, buffers, scratch, reading.source, actor), scratch)
        return float(percept.near + percept.others)
    thing, scents = state.things[actor.row], state.scents[state.header[0].step & 1]
    field, spot = model.scents[reading.source], load(thing.position)
    if reading.formula != NONE:
        antenna = (0.0, 0.0, value(model.code, scratch.registers, reading.formula))
        spot = plus(spot, to_world(load_quaternion(thing.orientation), antenna))
    cell = cell_at(field, wrapped(model.space[0], spot))
    if cell == NONE:
        return 0.0
    return (
        amount_at(field, scents, cell) if reading.kind == m.AMOUNT else float(uphill(field, scents, cell)[reading.axis])
    )


@helper
def _take_readings(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, span: Table, actor: Record
) -> None:
    forget_neighbours(scratch)
    for index in range(span[0], span[1]):
        reading = model.readings[index]
        if reading.kind == m.QUERIED:
            answer(model, state, buffers, scratch, reading, actor)
        else:
            scratch.registers[reading.target] = _plain_reading(model, state, buffers, scratch, reading, actor)


@kernel
def sense(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int) -> int:
    """Writes the readings of these actors. Returns 0, or the scratch size needed to run again."""
    clear(scratch)
    fill_constants(model, scratch)
    for order_index in range(first, last):
        actor_index = actor_in_order(state, buffers, order_index, last)
        actor = state.actors[actor_index]
        readings = model.templates[state.things[actor.row].template].readings
        if readings[0] < readings[1]:
            load_actor_variables(scratch.registers, state, buffers, actor_index, state.header[0].step + 1)
            _take_readings(model, state, buffers, scratch, readings, actor)
            for index in range(buffers.readings.shape[1]):
                buffers.readings[actor_index, index] = scratch.registers[m.FIRST_READING + index]
        if scratch.cache[0].wanted:
            break
    return int(scratch.cache[0].wanted)


@inlined
def _record(header: Record, copy_readings: Table, number: float) -> None:
    if header.copy_cursor < len(copy_readings):
        copy_readings[header.copy_cursor] = number
    header.copy_cursor += 1


@kernel
def sense_copies(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch) -> int:
    """Answers the queries that use `index` or `count`, for each copy that the fired rules will make, and in that order.

    Returns 0, or the scratch size needed to run again, or NONE if `copy_readings` must first reach `copy_cursor`.
    """
    header, registers, space = state.header[0], scratch.registers, model.space[0]
    header.copy_cursor, room_for_agents, room_for_blocks = 0, space.most_agents, space.most_blocks
    clear(scratch)
    fill_constants(model, scratch)
    for actor_index in range(header.actors):
        actor = state.actors[actor_index]
        template = model.templates[state.things[actor.row].template]
        readings = template.copy_readings
        for rule_number in range(template.rules[1] - template.rules[0] if readings[0] < readings[1] else 0):
            verdict = buffers.verdicts[actor_index, rule_number]
            spawns = model.outcomes[max(verdict, 0)].spawns
            for spawn in model.spawns[spawns[0] : spawns[1] if verdict >= 0 else 0]:
                load_actor_variables(registers, state, buffers, actor_index, header.step + 1)
                count, key = int(value(model.code, registers, spawn.count)), registers[m.FRESH_KEY]
                is_agent = model.templates[spawn.template].is_agent
                copies = min(count, room_for_agents if is_agent else room_for_blocks)
                room_for_agents, room_for_blocks = (
                    room_for_agents - copies * is_agent,
                    room_for_blocks - copies * (1 - is_agent),
                )
                _record(header, buffers.copy_readings, float(copies))
                for copy in range(copies):
                    registers[m.INDEX], registers[m.COUNT], registers[m.FRESH_KEY] = copy, count, derive(key, copy)
                    _take_readings(model, state, buffers, scratch, readings, actor)
                    for reading in model.readings[readings[0] : readings[1]]:
                        _record(header, buffers.copy_readings, registers[reading.target])
    return NONE if header.copy_cursor > len(buffers.copy_readings) else int(scratch.cache[0].wanted)
