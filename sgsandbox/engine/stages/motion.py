"""What each actor will be at the end of the step."""

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.actions import apply_actions
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.flight import enqueue, integrate, read_flight
from sgsandbox.engine.stages.formulas import load_actor_variables, load_motion, value, vector
from sgsandbox.engine.stages.neighbour_grid import actor_in_order
from sgsandbox.engine.stages.perception import look_through, perceive_flock
from sgsandbox.engine.stages.urges import WANDER, flocking, listed_urge, with_wandering
from sgsandbox.engine.state import BATCH_SIZE, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import kernel
from sgsandbox.kernels.quaternions import IDENTITY, normalized, rough_quaternion, store_quaternion
from sgsandbox.kernels.random_numbers import on_sphere
from sgsandbox.kernels.vectors import ORIGIN, load, plus, store, times

_NOTHING = (-0.0, -0.0, -0.0)  # adding it keeps even the sign of a zero


@kernel
def move(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int) -> int:
    """Writes the `next` fields of these actors. Returns 0, or the scratch size needed to run again."""
    header, code, registers = state.header[0], model.code, scratch.registers
    queue, flight = scratch.queue[0], scratch.flight[0]
    flight.template = NONE
    searches = model.space[0].flight_searches  # if not, the order of the table is the quickest
    clear(scratch)
    for order_index in range(first, last):
        actor_index = actor_in_order(state, buffers, order_index, last) if searches else order_index
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        template = model.templates[thing.template]
        flies = template.is_agent and template.mind == NONE and not actor.landed
        # If nothing needs its orientation before the batch does, that makes it exact for several at once.
        is_rough = flies and template.rules[0] == template.rules[1] and template.urges[0] == template.urges[1]
        velocity, rotation = load(actor.velocity), rough_quaternion(thing.orientation)
        if not is_rough:
            rotation = normalized(rotation) if template.mind == NONE else IDENTITY
        if template.needs_variables:
            load_actor_variables(registers, state, buffers, actor_index, header.step + 1)
        actor.leaving, actor.become, actor.next_landed = False, NONE, actor.landed
        actor.next_load, actor.takes, actor.drops = thing.load, NONE, False
        actor.expiring = template.lifespan != NONE and registers[m.AGE] >= value(code, registers, template.lifespan)
        for counter in range(buffers.counters.shape[1]):
            buffers.counters[actor_index, counter] = state.counters[actor.row, counter]

        for rule_number in range(template.rules[1] - template.rules[0]):
            if buffers.verdicts[actor_index, rule_number] >= 0:
                outcome = model.outcomes[buffers.verdicts[actor_index, rule_number]]
                counters = buffers.counters[actor_index]
                velocity, rotation = apply_actions(model, registers, outcome, actor, counters, (velocity, rotation))

        if flies:
            if template.rules[0] < template.rules[1]:  # which may have turned it
                load_motion(registers, velocity, rotation)
            if template.velocity[0] != NONE:  # the compiler has switched its urges and clamps off
                velocity = vector(code, registers, template.velocity)
            if flight.template != thing.template:
                read_flight(model, registers, template, flight)
                flight.template = thing.template if template.is_steady else NONE
            total, random, from_flock = load(flight.heading), flight.random, _NOTHING
            own = load(actor.velocity) if model.space[0].engine == 1 else velocity  # before its rules' turns, or after
            if template.flock_search != NONE:
                sight = look_through(model, state, buffers, scratch, flight, actor)
                percept = perceive_flock(sight, scratch)
                from_flock = flocking(header, thing, flight, percept, own)
            if template.urges[0] < template.urges[1]:  # these are added last, so wandering cannot wait for the batch
                total = with_wandering(total, on_sphere(registers[m.FRESH_KEY], WANDER) if random else ORIGIN, random)
                total, random, from_flock = plus(total, from_flock), 0.0, _NOTHING
            for index in range(template.urges[0], template.urges[1]):
                urge = model.urges[index]
                weight = value(code, registers, urge.weight)
                if weight != 0.0:
                    push = listed_urge(model, state, buffers, scratch, urge, actor, (velocity, rotation))
                    total = plus(total, times(push, weight))
            lane = enqueue(queue, flight, (total, random, from_flock), velocity, rotation)
            queue.actor[lane], queue.id[lane], queue.is_rough[lane] = actor_index, thing.id, is_rough
            if queue.taken == BATCH_SIZE:
                integrate(model, state, queue)
        else:
            store(actor.next_position, load(thing.position))
            store(actor.next_velocity, velocity)
            store_quaternion(actor.next_orientation, rotation)
        if scratch.cache[0].wanted:
            break
    integrate(model, state, queue)
    return int(scratch.cache[0].wanted)
