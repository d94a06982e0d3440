"""Sensing forms, and keeping agents on, in or out of them."""

import math
from typing import NamedTuple

from sgsandbox.arithmetic import clamp
from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST, FASTEST
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import value
from sgsandbox.engine.stages.neighbour_grid import actor_in_order
from sgsandbox.engine.stages.space import wrapped
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, Table, helper, inlined, kernel
from sgsandbox.kernels.quaternions import aimed_along, leveled, load_quaternion, store_quaternion, to_world
from sgsandbox.kernels.random_numbers import key_of_seed
from sgsandbox.kernels.vectors import (
    ORIGIN,
    Vec,
    bounded,
    dot,
    flattened,
    length,
    load,
    minus,
    plus,
    store,
    times,
    unit,
)
from sgsandbox.spatial.nearest_points import nearest_point

_TOUCHING = 1e-9
_NUDGE = 1e-5  # for the slope of a formula
_TURNED_OVER = -0.98  # the cosine between two normals at which no one rotation joins them
_TRIES = 24  # to reach the surface of a formula
_ANY_WAY = (0.48, 0.6, 0.64)  # out of a place where no way is the nearest


class Contact(NamedTuple):
    distance: float  # below 0 inside
    normal: Vec  # the way in which the distance grows
    surface: Vec  # the normal at the nearest point, which differs beyond an edge
    along: Vec  # of a line
    level: float  # the value of a formula
    is_at_edge: bool


@inlined
def _begin(state: State, registers: Table, step: int) -> None:
    registers[m.STEP], registers[m.SEED_KEY] = step, key_of_seed(state.header[0].seed)


@helper
def _level_at(model: Model, registers: Table, form: Record, position: Vec) -> float:
    registers[m.X], registers[m.Y], registers[m.HEIGHT] = position
    return value(model.code, registers, form.formula)


@helper
def _rise(model: Model, registers: Table, form: Record, position: Vec, nudge: Vec) -> float:
    ahead = _level_at(model, registers, form, plus(position, nudge))
    return ahead - _level_at(model, registers, form, minus(position, nudge))


@helper
def _contact(model: Model, scratch: ThreadScratch, form: Record, position: Vec) -> Contact:
    position, registers = minus(position, load(form.position)), scratch.registers
    if form.formula != NONE:
        level, nudge = _level_at(model, registers, form, position), _NUDGE + _TOUCHING * length(position)
        rises = (
            _rise(model, registers, form, position, (nudge, 0.0, 0.0)),
            _rise(model, registers, form, position, (0.0, nudge, 0.0)),
            _rise(model, registers, form, position, (0.0, 0.0, nudge)),
        )
        slope, normal = length(rises) / (2.0 * nudge), unit(rises)
        distance = level if form.is_distance or slope == 0.0 else clamp(level / slope, -FARTHEST, FARTHEST)
        return Contact(distance, normal, normal, ORIGIN, level, False)
    point, cell, part = nearest_point(
        form, model.form_nodes, model.form_cells, scratch.pending, scratch.pair_values, position
    )
    stored, offset = model.form_normals[cell, part], minus(position, point)
    direction, distance = unit((stored[0] * 1.0, stored[1] * 1.0, stored[2] * 1.0)), length(offset)
    is_apart = distance > _TOUCHING * (1.0 + length(point))
    if form.is_line:
        normal = unit(offset) if is_apart else ORIGIN
        return Contact(distance - form.radius, normal, normal, direction, distance - form.radius, False)
    distance = math.copysign(distance, dot(offset, direction) + 0.0)
    normal = times(offset, 1.0 / distance) if is_apart else direction
    return Contact(distance, normal, direction, ORIGIN, distance, stored[3] != 0.0)


@helper
def _projected(
    model: Model, scratch: ThreadScratch, form: Record, position: Vec, contact: Contact
) -> tuple[Vec, Contact]:
    """The nearest point of the surface. For a formula it is Newton's method, with steps that halve until they help."""
    share = 1.0
    for _ in range(_TRIES):
        if abs(contact.distance) <= _TOUCHING:
            break
        has_a_way = dot(contact.normal, contact.normal) > 0.0
        moved = minus(position, times(contact.normal if has_a_way else _ANY_WAY, share * contact.distance))
        if has_a_way and form.formula == NONE:
            return moved, contact
        there = _contact(model, scratch, form, moved)
        if abs(there.level) < abs(contact.level):
            position, contact, share = moved, there, 1.0
        else:
            share *= 0.5
    return position, contact


@inlined
def _sliding(form: Record, contact: Contact, velocity: Vec, former_up: Vec) -> Vec:
    """What pushed into the surface is lost. The rest tilts as the surface does, and keeps its speed round a corner."""
    if form.is_line and form.radius == 0.0:
        return times(contact.along, dot(velocity, contact.along))
    cosine, flat = dot(former_up, contact.surface), velocity
    if cosine > _TURNED_OVER:
        flat = flattened(velocity, former_up)
        flat = minus(flat, times(plus(former_up, contact.surface), dot(flat, contact.surface) / (1.0 + cosine)))
    flat = flattened(flat, contact.surface)
    if contact.is_at_edge:
        return flattened(flat, unit(flattened(contact.normal, contact.surface)))
    return flat


@kernel
def keep_to_forms(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int
) -> int:
    """Corrects the intentions of these actors."""
    _begin(state, scratch.registers, state.header[0].step + 1)
    for order_index in range(first, last):
        actor = state.actors[actor_in_order(state, buffers, order_index, last)]
        thing = state.things[actor.row]
        template = model.templates[thing.template]
        position, velocity, up, is_changed = load(actor.next_position), load(actor.next_velocity), ORIGIN, False
        for form_index, side in ((template.keep_inside, 1.0), (template.keep_outside, -1.0), (template.keep_on, 0.0)):
            if form_index == NONE or actor.landed:
                continue
            form = model.forms[form_index]
            contact = _contact(model, scratch, form, position)
            if side * contact.distance < 0.0:
                continue
            position, contact = _projected(model, scratch, form, position, contact)
            if side:
                outward = max(side * dot(velocity, contact.normal), 0.0)
                velocity = minus(velocity, times(contact.normal, 2.0 * side * outward))
            else:
                former_up = to_world(load_quaternion(thing.orientation), (0.0, 1.0, 0.0))
                velocity = _sliding(form, contact, velocity, former_up)
                up = contact.surface if form.radius or not form.is_line else ORIGIN
            is_changed = True
        if is_changed:
            store(actor.next_position, bounded(wrapped(model.space[0], position), FARTHEST))
            store(actor.next_velocity, bounded(velocity, FASTEST))
            rotation = load_quaternion(actor.next_orientation)
            heading = velocity if length(velocity) > _TOUCHING else flattened(to_world(rotation, (0.0, 0.0, 1.0)), up)
            store_quaternion(actor.next_orientation, leveled(aimed_along(rotation, heading), up))
    return 0


@kernel
def sense_forms(model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, first: int, last: int) -> int:
    """Writes these actors' readings of forms, before `sense` takes the others."""
    _begin(state, scratch.registers, state.header[0].step + 1)
    contact = Contact(0.0, ORIGIN, ORIGIN, ORIGIN, 0.0, False)
    for order_index in range(first, last):
        actor_index = actor_in_order(state, buffers, order_index, last)
        thing = state.things[state.actors[actor_index].row]
        span, sensed = model.templates[thing.template].form_readings, NONE
        for reading in model.form_readings[span[0] : span[1]]:
            if reading.form != sensed:
                contact, sensed = (
                    _contact(model, scratch, model.forms[reading.form], load(thing.position)),
                    reading.form,
                )
            parts = (contact.distance,) + contact.normal + contact.along  # noqa: RUF005 (numba cannot unpack)
            buffers.readings[actor_index, reading.column] = parts[reading.part]
    return 0


@kernel
def probe_form(
    model: Model, state: State, scratch: ThreadScratch, form_index: int, probes: Table, reach: float
) -> None:
    """Each row has a position, and gets a facing and a distance. One that is within reach is moved onto the form."""
    _begin(state, scratch.registers, state.header[0].step)
    form = model.forms[form_index]
    for probe in probes:
        contact = _contact(model, scratch, form, load(probe))
        if abs(contact.distance) < reach:
            position, contact = _projected(model, scratch, form, load(probe), contact)
            store(probe, position)
        store(probe[3:], contact.along if form.is_line and form.radius == 0.0 else contact.surface)
        probe[6] = contact.distance
