"""The products of the rules that fired."""

from sgsandbox.engine import model as m
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.engine.model import Model
from sgsandbox.engine.stages.births import Pose, create, placed
from sgsandbox.engine.stages.census import room_for
from sgsandbox.engine.stages.formulas import attend_actor, value
from sgsandbox.engine.stages.looks import TINT_STEPS, color_of
from sgsandbox.engine.stages.space import offset_to, unwraps_anchors, whole_periods
from sgsandbox.engine.state import BIRTHPLACE, INHERITED, LAID, Plan, State
from sgsandbox.kernels.draws import derive
from sgsandbox.kernels.frames import load_frame, store_frame, swung
from sgsandbox.kernels.jit import Record, Table, helper, inlined
from sgsandbox.kernels.vectors import Vec, bounded, length, load, minus, plus, store


@helper
def note_dropped(header: Record, number: int, rule_index: int, template_index: int) -> None:
    if number > 0 and header.dropped == 0:
        header.dropped_by, header.dropped_template = rule_index, template_index
    header.dropped = min(header.dropped + number, 1 << 62)


@helper
def _join(space: Record, recipe: Record, anchor: Table, aimed_at: Vec, block: Record, trim: Record) -> None:
    """A strand beside the producer's path starts at its first block, not with a spoke from the birthplace."""
    position = load(block.position)
    link = offset_to(space, position, load(anchor))
    if unwraps_anchors(space):
        position = minus(position, whole_periods(space, minus(position, aimed_at)))  # snapping wraps it
        link = minus(position, load(anchor))
    if anchor[3] != BIRTHPLACE or not recipe.displaced:
        trim.reach = length(link)
        store_frame(block.orientation, swung(load_frame(block.orientation), link))
    store(anchor, bounded(position, FARTHEST))
    anchor[3] = LAID


@helper
def _hand_down_anchors(model: Model, state: State, producer: int, first_child: int) -> None:
    space, anchors = model.space[0], state.anchors
    for strand in range(anchors.shape[1]):
        if anchors[producer, strand, 3] == LAID:
            for child in range(first_child, state.header[0].actors):
                anchor, made = load(anchors[producer, strand]), state.things[state.actors[child].row]
                if unwraps_anchors(space) and model.templates[made.template].snaps:
                    jump = minus(load(made.position), load(state.things[state.actors[producer].row].position))
                    anchor = bounded(plus(anchor, whole_periods(space, jump)), FARTHEST)
                store(anchors[child, strand], anchor)
                anchors[child, strand, 3] = INHERITED


@inlined
def _make(
    model: Model, state: State, plan: Plan, slates: Table, actor_index: int, recipes: tuple[int, int], rule_index: int
) -> None:
    """The products of one outcome, or the load that a mind puts down."""
    header, space, code, slate = state.header[0], model.space[0], model.code, slates[0]
    actor = state.actors[actor_index]
    thing = state.things[actor.row]
    for recipe_index in range(recipes[0], recipes[1]):
        recipe = model.recipes[recipe_index]
        made = model.templates[recipe.template]
        attend_actor(slate, state, plan, actor_index, header.step + 0)
        origin = Pose(load(thing.position), load_frame(thing.orientation), load(actor.velocity), slate[m.SCALE])
        count, key = int(value(code, slate, recipe.count)), slate[m.FRESH_KEY]
        fitting, rows_before = min(count, room_for(space, header, made)), header.rows
        note_dropped(header, count - fitting, rule_index, recipe.template)
        for copy in range(fitting):
            slate[m.INDEX], slate[m.COUNT], slate[m.FRESH_KEY] = copy, count, derive(key, copy)
            pose = placed(space.engine, code, slate, recipe, origin)
            row = create(model, state, slates, recipe, pose, actor.row)
            if row == m.NONE:
                continue
            product, trim = state.things[row], state.trims[row]
            if recipe.strands[0] + copy < recipe.strands[1]:
                anchor = state.anchors[actor_index, recipe.strands[0] + copy]
                _join(space, recipe, anchor, pose.position, product, trim)
            if made.coloring == m.INHERIT:
                color = color_of(model.colors, code, slate, model.templates[thing.template], state.trims[actor.row])
                for channel in range(3):
                    trim.tint[channel] = int(color[channel] * TINT_STEPS + 0.5)
                trim.tinted = True
        if recipe.is_load and count and header.rows == rows_before:  # no room to put it down
            actor.next_load = recipe.template


@inlined
def recipes_of(model: Model, state: State, plan: Plan, actor_index: int, place: int) -> tuple[int, int]:
    """The span of what the actor's rule at this place makes now. One place past its rules is what its mind drops."""
    actor = state.actors[actor_index]
    template = model.templates[state.things[actor.row].template]
    if place == template.rules[1] - template.rules[0]:
        return template.drops[0], template.drops[1]
    span = model.outcomes[plan.verdicts[actor_index, place]].recipes
    return span[0], span[1]


@helper
def produce(model: Model, state: State, plan: Plan, slates: Table, actors: int) -> None:
    """Runs before the moves are applied, so each producer is still as its rules saw it."""
    for actor_index in range(actors):
        actor = state.actors[actor_index]
        rules = model.templates[state.things[actor.row].template].rules
        first, last, first_child = rules[0], rules[1], state.header[0].actors
        for place in range(last - first + actor.drops):
            is_rule = place < last - first
            if not is_rule or plan.verdicts[actor_index, place] >= 0:
                if is_rule:
                    state.fired[first + place] += 1
                recipes = recipes_of(model, state, plan, actor_index, place)
                _make(model, state, plan, slates, actor_index, recipes, first + place if is_rule else m.NONE)
        _hand_down_anchors(model, state, actor_index, first_child)
