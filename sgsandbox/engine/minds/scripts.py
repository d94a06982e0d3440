"""The scripted agents of Agents2007: one action a step, chosen by what lies ahead."""

from sgsandbox.engine import model as m
from sgsandbox.engine.minds import ants
from sgsandbox.engine.minds import tables as t
from sgsandbox.engine.minds.tables import Colony, Scripts
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.candidates import clear
from sgsandbox.engine.stages.formulas import attend_actor
from sgsandbox.engine.stages.lattice import lattice_of
from sgsandbox.engine.stages.rules import follow_chart
from sgsandbox.engine.stages.stacks import cell_under, top_of
from sgsandbox.engine.state import Desk, Plan, State
from sgsandbox.kernels.draws import uniform
from sgsandbox.kernels.frames import load_frame, to_world
from sgsandbox.kernels.jit import Record, helper, kernel
from sgsandbox.kernels.vectors import UP, load
from sgsandbox.stigmergy.scents import EAST, NORTH

_AGENT, _MOVABLE, _FIXED, _NOTHING, _ROUTINES = range(5)
_FIRST_WAY, _WHIM = range(2)


@helper
def _facing(thing: Record, key: float) -> int:
    """The nearest of the four straight ways, or any if it points up."""
    east, north, _ = to_world(load_frame(thing.orientation), UP)
    if abs(east) + abs(north) < 1e-3:
        return 2 * int(uniform(key, _FIRST_WAY) * 4)
    return (0 if east > 0.0 else 4) if abs(east) >= abs(north) else (2 if north > 0.0 else 6)


@helper
def _situation(model: Model, state: State, scripts: Scripts, priority: int, x: int, y: int) -> tuple[int, int, int]:
    """What that cell is to an ant of this priority, the template on top there, and the row of its top block."""
    width, height = model.space[0].terrain[0], model.space[0].terrain[1]
    if not (0 <= x < width and 0 <= y < height):
        return _FIXED, NONE, NONE
    occupant = scripts.occupants[y * width + x] - 1
    if occupant != NONE and model.templates[occupant].priority >= priority:
        return _AGENT, occupant, NONE
    top = top_of(lattice_of(model, state), model.templates, x, y)
    if top == NONE:
        return _NOTHING, occupant, NONE
    name = state.things[top].template + 0
    template = model.templates[name]
    return _MOVABLE if template.role == m.MOVABLE else _FIXED if template.priority >= priority else _NOTHING, name, top


@helper
def _run(
    model: Model, state: State, plan: Plan, desk: Desk, scripts: Scripts, actor: Record, task: tuple[int, int, int]
) -> int:
    """The action of the first line that applies. A routine that decides nothing hands back to its caller."""
    first_list, situation, ahead = task
    calls, depth = scripts.calls, 0
    # A routine gives the same answer all through a step, so it is entered once. No script can loop.
    entered = 0
    calls[0, 0], calls[0, 1] = scripts.lists[first_list + situation, 0], scripts.lists[first_list + situation, 1]
    while depth >= 0:
        if calls[depth, 0] == calls[depth, 1]:
            depth -= 1
            continue
        line = scripts.lines[calls[depth, 0]]
        calls[depth, 0] += 1
        if line.ahead not in (NONE, ahead) or follow_chart(model, state, plan, desk, actor, line.first_test) != m.HOLDS:
            continue
        if line.deed >= 0:
            return int(line.deed)
        routine = -1 - line.deed
        if not entered >> routine & 1:
            entered, depth, span = entered | 1 << routine, depth + 1, scripts.lists[first_list + _ROUTINES + routine]
            calls[depth, 0], calls[depth, 1] = span[0], span[1]
    return t.GO


@helper
def _mark(model: Model, state: State, scripts: Scripts, present: bool) -> None:
    space = model.space[0]
    for index in range(state.header[0].actors):
        thing = state.things[state.actors[index].row]
        if model.templates[thing.template].mind != NONE:
            x, y = cell_under(space, load(thing.position))
            scripts.occupants[y * space.terrain[0] + x] = (thing.template + 1) * present


@kernel
def decide(model: Model, state: State, plan: Plan, desk: Desk, colony: Colony, scripts: Scripts) -> int:
    """Writes the deeds, from the world as the step found it. Returns 0, or the room that the desk lacks."""
    header = state.header[0]
    clear(desk)
    _mark(model, state, scripts, True)
    for index in range(header.actors):
        actor = state.actors[index]
        thing = state.things[actor.row]
        template = model.templates[thing.template]
        if template.mind == t.SCRIPT:
            attend_actor(desk.slate, state, plan, index, header.step + 1)
            x, y = cell_under(model.space[0], load(thing.position))
            way = _facing(thing, desk.slate[m.OWN_KEY])
            situation, ahead, _ = _situation(model, state, scripts, template.priority, x + EAST[way], y + NORTH[way])
            task = (colony.minds[thing.template].first_list, situation, ahead)
            deed = _run(model, state, plan, desk, scripts, actor, task)
            scripts.deeds[index] = int(uniform(desk.slate[m.FRESH_KEY], _WHIM) * t.RANDOM) if deed == t.RANDOM else deed
    _mark(model, state, scripts, False)
    return int(desk.memo[0].wanted)


@helper
def _fire(model: Model, plan: Plan, template: Record, index: int, from_last: int) -> int:
    """Fires one of the two rules that the compiler gives every scripted ant, and returns its place."""
    place = template.rules[1] - template.rules[0] - from_last
    plan.verdicts[index, place] = model.rules[template.rules[0] + place].outcomes[0]
    return int(place)


@helper
def _is_occupied(scripts: Scripts, width: int, block: Record) -> bool:
    return bool(scripts.occupants[int(block.position[1]) * width + int(block.position[0])])


@kernel
def think(model: Model, state: State, plan: Plan, colony: Colony, scripts: Scripts) -> None:
    """Ants act in id order, so of two that want one cell the older gets it."""
    ants.begin(model, state, plan, colony)
    header, space, width = state.header[0], model.space[0], model.space[0].terrain[0]
    _mark(model, state, scripts, True)
    for index in range(header.actors):
        actor = state.actors[index]
        thing = state.things[actor.row]
        template, deed = model.templates[thing.template], scripts.deeds[index]
        if template.mind != t.SCRIPT:
            continue
        x, y = cell_under(space, load(thing.position))
        way = _facing(thing, ants.own_key(header, colony.ants[index]))
        way = way + (2 if deed == t.LEFT else 4 if deed == t.BACK else 6 if deed == t.RIGHT else 0) & 7
        laden, moves = ants.load_of(plan, index) != 0, False
        situation, ahead, top = _situation(model, state, scripts, template.priority, x + EAST[way], y + NORTH[way])
        if deed == t.GO:
            moves = situation == _NOTHING
        elif (
            deed == t.TAKE and situation == _MOVABLE and not (laden or _is_occupied(scripts, width, state.things[top]))
        ):
            plan.victims[index, _fire(model, plan, template, index, 2)] = top
            ants.set_load(plan, index, ahead + 1)
            moves = True
        elif deed == t.DROP and laden and state.counters[actor.row, plan.counters.shape[1] - 1]:
            for quarter in range(4):
                side = way - 2 * quarter & 7
                if _situation(model, state, scripts, template.priority, x + EAST[side], y + NORTH[side])[0] == _NOTHING:
                    way, moves = side, True
                    _fire(model, plan, template, index, 1)
                    ants.set_load(plan, index, 0)
                    break
        if moves:
            # A cell where a load is about to lie stays marked, so that nobody steps onto it.
            scripts.occupants[y * width + x] *= deed == t.DROP
            x, y = x + EAST[way], y + NORTH[way]
            scripts.occupants[y * width + x] = thing.template + 1
        ants.put(actor, thing, x + 0.5, y + 0.5)
        ants.face(actor, way)
    _mark(model, state, scripts, False)
    for index in range(header.actors):
        x, y = cell_under(space, load(state.actors[index].next_position))
        scripts.occupants[y * width + x] = 0
