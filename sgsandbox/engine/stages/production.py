"""The products and links of the rules that fired."""

from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.engine.model import Model
from sgsandbox.engine.stages.appearance import TINT_STEPS, color_of
from sgsandbox.engine.stages.births import Pose, create, placed
from sgsandbox.engine.stages.bookkeeping import room_for, row_of
from sgsandbox.engine.stages.formulas import load_actor_variables, value
from sgsandbox.engine.stages.links import connect, disconnect, find_link
from sgsandbox.engine.stages.space import offset_to, unwraps_anchors, whole_periods
from sgsandbox.engine.state import BIRTHPLACE, INHERITED, LAID, State, StepBuffers
from sgsandbox.kernels.jit import Record, Table, as_int64, helper, inlined
from sgsandbox.kernels.quaternions import aimed_along, load_quaternion, store_quaternion
from sgsandbox.kernels.random_numbers import derive
from sgsandbox.kernels.vectors import Vec, bounded, length, load, minus, plus, store, times


@helper
def note_dropped(header: Record, number: int, rule_index: int, template_index: int) -> None:
    if number > 0 and header.dropped == 0:
        header.dropped_by, header.dropped_template = rule_index, template_index
    header.dropped = min(header.dropped + number, 1 << 62)


@helper
def _has_room_for_a_link(model: Model, state: State, rule_index: int) -> bool:
    has_room: bool = state.header[0].links < model.space[0].most_links
    note_dropped(state.header[0], 1 - has_room, rule_index, m.NONE)
    return has_room


@helper
def _link_product(
    model: Model, state: State, spawn: Record, producer: int, copy: int, row: int, rule_index: int
) -> None:
    source, line = state.actors[producer].row, spawn.link_lines[0] + copy
    if spawn.link_lines[0] != m.NONE:
        if line >= spawn.link_lines[1]:
            return
        source = row_of(state, state.previous[producer, line])
        state.previous[producer, line] = state.things[row].id
    if source != m.NONE and state.things[source].alive and _has_room_for_a_link(model, state, rule_index):
        connect(state, spawn.link_kind, source, row)


@helper
def _link_or_cut(model: Model, state: State, rule_index: int, row: int, target: int) -> None:
    rule = model.rules[rule_index]
    if rule.link_action == m.CUT:
        link = find_link(state, rule.link_kind, row, target)
        if link != m.NONE:
            disconnect(state, link)
    elif rule.link_action != m.SPLIT and _has_room_for_a_link(model, state, rule_index):
        is_outgoing = rule.link_action == m.LINK_TO
        connect(state, rule.link_kind, row if is_outgoing else target, target if is_outgoing else row)


@helper
def _split(state: State, index: int, row: int) -> None:
    link = state.links[index]
    kind, start, end = as_int64(link.kind), as_int64(link.ends[0]), as_int64(link.ends[1])
    disconnect(state, index)
    connect(state, kind, start, row)
    connect(state, kind, row, end)


@helper
def _join(space: Record, spawn: Record, anchor: Table, aimed_at: Vec, block: Record, appearance: Record) -> None:
    """A line beside the producer's path starts at its first block, not with a spoke from the birthplace."""
    position = load(block.position)
    link = offset_to(space, position, load(anchor))
    if unwraps_anchors(space):
        position = minus(position, whole_periods(space, minus(position, aimed_at)))  # snapping wraps it
        link = minus(position, load(anchor))
    if anchor[3] != BIRTHPLACE or not spawn.displaced:
        appearance.reach = length(link)
        store_quaternion(block.orientation, aimed_along(load_quaternion(block.orientation), link))
    store(anchor, bounded(position, FARTHEST))
    anchor[3] = LAID


@helper
def _pass_on_anchors(model: Model, state: State, producer: int, first_child: int) -> None:
    space, anchors = model.space[0], state.anchors
    for line in range(state.previous.shape[1]):
        for child in range(first_child, state.header[0].actors):
            state.previous[child, line] = state.previous[producer, line]
    for line in range(anchors.shape[1]):
        if anchors[producer, line, 3] == LAID:
            for child in range(first_child, state.header[0].actors):
                anchor, made = load(anchors[producer, line]), state.things[state.actors[child].row]
                if unwraps_anchors(space) and model.templates[made.template].snaps:
                    jump = minus(load(made.position), load(state.things[state.actors[producer].row].position))
                    anchor = bounded(plus(anchor, whole_periods(space, jump)), FARTHEST)
                store(anchors[child, line], anchor)
                anchors[child, line, 3] = INHERITED


@inlined
def _make(
    model: Model,
    state: State,
    buffers: StepBuffers,
    register_pair: Table,
    actor_index: int,
    spawns: tuple[int, int],
    rule_index: int,
) -> None:
    """The products of one outcome, or the load that a mind puts down."""
    header, space, code, registers = state.header[0], model.space[0], model.code, register_pair[0]
    actor = state.actors[actor_index]
    thing = state.things[actor.row]
    for spawn_index in range(spawns[0], spawns[1]):
        spawn = model.spawns[spawn_index]
        made = model.templates[spawn.template]
        load_actor_variables(registers, state, buffers, actor_index, as_int64(header.step))
        count, key = int(value(code, registers, spawn.count)), registers[m.FRESH_KEY]
        position, link = load(thing.position), m.NONE
        if spawn.splits:
            partner = as_int64(buffers.targets[actor_index, rule_index - model.templates[thing.template].rules[0]])
            position = plus(position, times(offset_to(space, load(state.things[partner].position), position), 0.5))
            link = find_link(state, model.rules[rule_index].link_kind, actor.row, partner)  # an end may have just died
            count *= link != m.NONE and _has_room_for_a_link(model, state, rule_index)
        origin = Pose(position, load_quaternion(thing.orientation), load(actor.velocity), registers[m.SCALE])
        fitting, rows_before = min(count, room_for(space, header, made)), header.rows
        note_dropped(header, count - fitting, rule_index, spawn.template)
        readings, sensed = model.templates[thing.template].copy_readings, 0
        if readings[0] < readings[1] and rule_index != m.NONE:
            sensed = int(buffers.copy_readings[header.copy_cursor])
            header.copy_cursor += 1 + sensed * (readings[1] - readings[0])
        for copy in range(fitting):
            for index in range(readings[1] - readings[0] if copy < sensed else 0):
                at = header.copy_cursor - (sensed - copy) * (readings[1] - readings[0]) + index
                registers[model.readings[readings[0] + index].target] = buffers.copy_readings[at]
            registers[m.INDEX], registers[m.COUNT], registers[m.FRESH_KEY] = copy, count, derive(key, copy)
            pose = placed(space.engine, code, registers, spawn, origin)
            row = create(model, state, register_pair, spawn, pose, actor.row, registers[:0])
            if row == m.NONE:
                continue
            if link != m.NONE:
                _split(state, link, row)
            if spawn.link_kind != m.NONE:
                _link_product(model, state, spawn, actor_index, copy, row, rule_index)
            product, appearance = state.things[row], state.appearances[row]
            if spawn.lines[0] + copy < spawn.lines[1]:
                anchor = state.anchors[actor_index, spawn.lines[0] + copy]
                _join(space, spawn, anchor, pose.position, product, appearance)
            if made.coloring == m.INHERIT:
                color = color_of(
                    model.colors, code, registers, model.templates[thing.template], state.appearances[actor.row]
                )
                for channel in range(3):
                    appearance.tint[channel] = int(color[channel] * TINT_STEPS + 0.5)
                appearance.tinted = True
        if spawn.is_load and count and header.rows == rows_before:  # no room to put it down
            actor.next_load = spawn.template


@inlined
def spawns_of(model: Model, state: State, buffers: StepBuffers, actor_index: int, rule_number: int) -> tuple[int, int]:
    """What the actor's rule with this number makes now. The number after its last rule is what its mind drops."""
    actor = state.actors[actor_index]
    template = model.templates[state.things[actor.row].template]
    if rule_number == template.rules[1] - template.rules[0]:
        return template.drops[0], template.drops[1]
    span = model.outcomes[buffers.verdicts[actor_index, rule_number]].spawns
    return span[0], span[1]


@helper
def produce(model: Model, state: State, buffers: StepBuffers, register_pair: Table, actors: Table) -> None:
    """Runs before the moves are applied, so each producer is still as its rules saw it."""
    for actor_index in actors:
        actor = state.actors[actor_index]
        rules = model.templates[state.things[actor.row].template].rules
        first, last, first_child = rules[0], rules[1], state.header[0].actors
        for rule_number in range(last - first + actor.drops):
            is_rule = rule_number < last - first
            if not is_rule or buffers.verdicts[actor_index, rule_number] >= 0:
                if is_rule:
                    state.fired[first + rule_number] += 1
                    if model.rules[first + rule_number].link_action != m.NONE:
                        target = as_int64(buffers.targets[actor_index, rule_number])
                        _link_or_cut(model, state, first + rule_number, actor.row, target)
                spawns = spawns_of(model, state, buffers, actor_index, rule_number)
                _make(
                    model,
                    state,
                    buffers,
                    register_pair,
                    actor_index,
                    spawns,
                    first + rule_number if is_rule else m.NONE,
                )
        _pass_on_anchors(model, state, actor_index, first_child)
