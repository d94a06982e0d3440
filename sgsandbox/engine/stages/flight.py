"""From urges to the next velocity, position and orientation.

This is a long chain of roots and quotients, so agents are queued and integrated in batches, which vectorise.
"""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import fresh_key_of, unit_vector, value
from sgsandbox.engine.stages.lattice import hop
from sgsandbox.engine.stages.perception import view_of
from sgsandbox.engine.stages.space import confined
from sgsandbox.engine.stages.urges import WANDER, with_wandering
from sgsandbox.engine.state import BATCH_SIZE, State
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined, inlined_copy
from sgsandbox.kernels.quaternions import Quaternion, aimed_along, leveled, normalized, store_quaternion
from sgsandbox.kernels.random_numbers import derive, key_of_seed, on_sphere, try_on_sphere
from sgsandbox.kernels.vectors import ORIGIN, Vec, flattened, load, plus, shortened, store, times

_aimed_along, _leveled = inlined_copy(aimed_along), inlined_copy(leveled)
# A vector, the weight of wandering, and a vector. They are summed in this order.
Urges = tuple[Vec, float, Vec]


@inlined
def _vector(columns: Table, lane: int) -> Vec:
    return columns[0, lane], columns[1, lane], columns[2, lane]


@inlined
def _put_vector(columns: Table, lane: int, vector: Vec) -> None:
    columns[0, lane], columns[1, lane], columns[2, lane] = vector


@inlined
def _quaternion(columns: Table, lane: int) -> Quaternion:
    return columns[0, lane], columns[1, lane], columns[2, lane], columns[3, lane]


@inlined
def _put_quaternion(columns: Table, lane: int, rotation: Quaternion) -> None:
    columns[0, lane], columns[1, lane], columns[2, lane], columns[3, lane] = rotation


@helper
def read_flight(model: Model, registers: Table, template: Record, flight: Record) -> None:
    code = model.code
    heading = unit_vector(code, registers, template.heading)
    store(flight.heading, times(heading, value(code, registers, template.direction)))
    flight.in_plane = template.plane[0] != NONE
    store(flight.normal, unit_vector(code, registers, template.plane) if flight.in_plane else ORIGIN)
    flight.random = value(code, registers, template.random)
    flight.max_acceleration = value(code, registers, template.max_acceleration)
    flight.max_velocity = value(code, registers, template.max_velocity)
    if template.flock_search != NONE:
        flight.search, flight.itself, flight.near, flight.far, flight.cosine = view_of(
            model, registers, template.flock_search, template
        )
        flight.separation = value(code, registers, template.separation)
        flight.alignment = value(code, registers, template.alignment)
        flight.cohesion = value(code, registers, template.cohesion)


@inlined
def enqueue(queue: Record, flight: Record, urges: Urges, velocity: Vec, rotation: Quaternion) -> int:
    """Returns its lane in the batch."""
    lane, (urge, random, flocking) = as_int64(queue.taken), urges
    queue.in_plane[lane], queue.random[lane] = flight.in_plane, random
    queue.has_planes, queue.wanders = queue.has_planes | flight.in_plane, queue.wanders | (random != 0.0)
    _put_vector(queue.urge, lane, urge)
    _put_vector(queue.flocking, lane, flocking)
    _put_vector(queue.velocity, lane, velocity)
    _put_vector(queue.normal, lane, load(flight.normal))
    _put_quaternion(queue.rotation, lane, rotation)
    queue.max_acceleration[lane], queue.max_velocity[lane] = flight.max_acceleration, flight.max_velocity
    queue.taken += 1
    return int(lane)


@inlined
def _flatten(queue: Record, columns: Table, lane: int) -> None:
    whole = _vector(columns, lane)
    flat = flattened(whole, _vector(queue.normal, lane))
    _put_vector(columns, lane, flat if queue.in_plane[lane] else whole)


@inlined
def _draw_wandering(header: Record, queue: Record, lanes: int) -> None:
    seed, step, failures = key_of_seed(header.seed), header.step + 1, 0
    for lane in range(lanes):
        queue.key[lane] = fresh_key_of(seed, queue.id[lane], step)
    for lane in range(lanes):
        _put_vector(queue.wandering, lane, try_on_sphere(queue.key[lane], WANDER))
    for lane in range(lanes):
        queue.failed[failures] = lane
        failures += queue.wandering[2, lane] <= -1.0
    for lane in queue.failed[:failures]:
        _put_vector(queue.wandering, lane, on_sphere(derive(queue.key[lane], -1), WANDER))


@helper
def integrate(model: Model, state: State, queue: Record) -> None:
    """Empties the queue."""
    lanes = min(queue.taken, BATCH_SIZE)
    _draw_wandering(state.header[0], queue, lanes if queue.wanders else 0)
    for lane in range(lanes):
        total = with_wandering(_vector(queue.urge, lane), _vector(queue.wandering, lane), queue.random[lane])
        _put_vector(queue.urge, lane, plus(total, _vector(queue.flocking, lane)))
    for lane in range(lanes if queue.has_planes else 0):
        _flatten(queue, queue.urge, lane)
        _flatten(queue, queue.velocity, lane)
    for lane in range(lanes):
        push = shortened(_vector(queue.urge, lane), queue.max_acceleration[lane])
        velocity = shortened(plus(_vector(queue.velocity, lane), push), queue.max_velocity[lane])
        _put_vector(queue.velocity, lane, velocity)

    for lane in range(lanes):
        actor = state.actors[queue.actor[lane]]
        thing = state.things[actor.row]
        template, position, velocity = (
            model.templates[thing.template],
            load(thing.position),
            _vector(queue.velocity, lane),
        )
        gone = landed = False
        if template.hops == NONE:
            position, velocity, gone, landed = confined(
                model.space[0], template.ground, plus(position, velocity), velocity
            )
        else:
            position, velocity = hop(model, state, template.hops, position, velocity)
        store(actor.next_position, position)
        store(actor.next_velocity, velocity)
        actor.leaving, actor.next_landed = actor.leaving | gone, landed
        _put_vector(queue.velocity, lane, velocity)

    for lane in range(lanes):
        rough = _quaternion(queue.rotation, lane)
        exact = normalized(rough)
        _put_quaternion(queue.rotation, lane, exact if queue.is_rough[lane] else rough)
    for lane in range(lanes):
        _put_quaternion(
            queue.rotation, lane, _aimed_along(_quaternion(queue.rotation, lane), _vector(queue.velocity, lane))
        )
    for lane in range(lanes if queue.has_planes else 0):
        _put_quaternion(queue.rotation, lane, _leveled(_quaternion(queue.rotation, lane), _vector(queue.normal, lane)))
    for lane in range(lanes):
        store_quaternion(state.actors[queue.actor[lane]].next_orientation, _quaternion(queue.rotation, lane))
    queue.taken, queue.has_planes, queue.wanders = 0, False, False
