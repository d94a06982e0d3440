"""What each actor will be at the end of the step."""

from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.actions import apply_actions
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.flight import board, fly
from sgsandbox.engine.stages.formulas import attend_actor, value
from sgsandbox.engine.stages.perception import look, perceive
from sgsandbox.engine.stages.survey import actor_in_turn
from sgsandbox.engine.stages.urges import flocking, listed_urge, wandering_and_heading
from sgsandbox.engine.state import SEATS, Desk, Plan, State
from sgsandbox.kernels.frames import IDENTITY, load_frame, store_frame
from sgsandbox.kernels.jit import kernel
from sgsandbox.kernels.vectors import load, plus, store, times


@kernel
def move(model: Model, state: State, plan: Plan, desk: Desk, first: int, last: int) -> int:
    """Writes the `next` fields of these actors. Returns 0, or the room that the desk lacks."""
    header, code, slate = state.header[0], model.code, desk.slate
    queue = desk.queue[0]
    clear(desk)
    for turn in range(first, last):
        actor_index = actor_in_turn(state, plan, turn, last)
        actor = state.actors[actor_index]
        thing = state.things[actor.row]
        template = model.templates[thing.template]
        velocity, frame = load(actor.velocity), load_frame(thing.orientation) if template.mind == NONE else IDENTITY
        if template.mind == NONE or template.lifespan != NONE or template.rules[0] < template.rules[1]:
            attend_actor(slate, state, plan, actor_index, header.step + 1)
        actor.leaving, actor.become, actor.next_landed = False, NONE, actor.landed
        actor.next_load, actor.takes, actor.drops = thing.load, NONE, False
        actor.expiring = template.lifespan != NONE and slate[m.AGE] >= value(code, slate, template.lifespan)
        for counter in range(plan.counters.shape[1]):
            plan.counters[actor_index, counter] = state.counters[actor.row, counter]

        for place in range(template.rules[1] - template.rules[0]):
            if plan.verdicts[actor_index, place] >= 0:
                outcome = model.outcomes[plan.verdicts[actor_index, place]]
                counters = plan.counters[actor_index]
                velocity, frame = apply_actions(model, slate, outcome, actor, counters, (velocity, frame))

        if template.is_agent and template.mind == NONE and not actor.landed:
            total = wandering_and_heading(code, slate, template)
            own = load(actor.velocity) if model.space[0].engine == 1 else velocity  # before its rules' turns, or after
            if template.flock_probe != NONE:
                sight = look(model, state, plan, desk, template.flock_probe, actor)
                percept = perceive(sight, desk)
                total = plus(total, flocking(code, slate, template, percept, own))
            for index in range(template.urges[0], template.urges[1]):
                urge = model.urges[index]
                weight = value(code, slate, urge.weight)
                if weight != 0.0:
                    push = listed_urge(model, state, plan, desk, urge, actor, (velocity, frame))
                    total = plus(total, times(push, weight))
            queue.actor[board(queue, code, slate, template, total, velocity, frame)] = actor_index
            if queue.taken == SEATS:
                fly(model, state, queue)
        else:
            store(actor.next_position, load(thing.position))
            store(actor.next_velocity, velocity)
            store_frame(actor.next_orientation, frame)
        if desk.memo[0].wanted:
            break
    fly(model, state, queue)
    return int(desk.memo[0].wanted)
