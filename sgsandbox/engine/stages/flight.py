"""From urges to the next velocity, position and orientation.

This is a long chain of roots and quotients, so agents are queued and then flown together, several in one instruction.
"""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import direction, value
from sgsandbox.engine.stages.lattice import hop, lattice_of
from sgsandbox.engine.stages.space import confined
from sgsandbox.engine.state import SEATS, State
from sgsandbox.kernels.frames import Frame, leveled, store_frame, swung
from sgsandbox.kernels.jit import Record, Table, helper, inlined, merged
from sgsandbox.kernels.vectors import ORIGIN, Vec, flattened, load, plus, shortened, store

_swung, _leveled = merged(swung), merged(leveled)


@inlined
def _vector(columns: Table, seat: int) -> Vec:
    return columns[0, seat], columns[1, seat], columns[2, seat]


@inlined
def _put_vector(columns: Table, seat: int, vector: Vec) -> None:
    columns[0, seat], columns[1, seat], columns[2, seat] = vector


@inlined
def _frame(columns: Table, seat: int) -> Frame:
    return columns[0, seat], columns[1, seat], columns[2, seat], columns[3, seat]


@inlined
def _put_frame(columns: Table, seat: int, frame: Frame) -> None:
    columns[0, seat], columns[1, seat], columns[2, seat], columns[3, seat] = frame


@inlined
def board(queue: Record, code: Table, slate: Table, template: Record, urge: Vec, velocity: Vec, frame: Frame) -> int:
    """Returns the seat."""
    seat, normal = queue.taken + 0, ORIGIN
    if template.plane[0] != NONE:
        normal, queue.has_planes = direction(code, slate, template.plane), True
        urge, velocity = flattened(urge, normal), flattened(velocity, normal)
    _put_vector(queue.urge, seat, urge)
    _put_vector(queue.velocity, seat, velocity)
    _put_vector(queue.normal, seat, normal)
    _put_frame(queue.frame, seat, frame)
    queue.max_acceleration[seat] = value(code, slate, template.max_acceleration)
    queue.max_velocity[seat] = value(code, slate, template.max_velocity)
    queue.taken += 1
    return int(seat)


@helper
def fly(model: Model, state: State, queue: Record) -> None:
    """Empties the queue."""
    seats = min(queue.taken, SEATS)
    for seat in range(seats):
        push = shortened(_vector(queue.urge, seat), queue.max_acceleration[seat])
        velocity = shortened(plus(_vector(queue.velocity, seat), push), queue.max_velocity[seat])
        _put_vector(queue.velocity, seat, velocity)

    for seat in range(seats):
        actor = state.actors[queue.actor[seat]]
        thing = state.things[actor.row]
        template, position, velocity = (
            model.templates[thing.template],
            load(thing.position),
            _vector(queue.velocity, seat),
        )
        gone = landed = False
        if template.hops == NONE:
            position, velocity, gone, landed = confined(
                model.space[0], template.ground, plus(position, velocity), velocity
            )
        else:
            position, velocity = hop(lattice_of(model, state), template.hops, position, velocity)
        store(actor.next_position, position)
        store(actor.next_velocity, velocity)
        actor.leaving, actor.next_landed = actor.leaving | gone, landed
        _put_vector(queue.velocity, seat, velocity)

    for seat in range(seats):
        _put_frame(queue.frame, seat, _swung(_frame(queue.frame, seat), _vector(queue.velocity, seat)))
    for seat in range(seats if queue.has_planes else 0):
        _put_frame(queue.frame, seat, _leveled(_frame(queue.frame, seat), _vector(queue.normal, seat)))
    for seat in range(seats):
        store_frame(state.actors[queue.actor[seat]].next_orientation, _frame(queue.frame, seat))
    queue.taken, queue.has_planes = 0, False
