"""Scripted ants: situations, actions, routines, priorities and trails."""

import pytest

import sgsandbox as sg
from sgsandbox.grammar.lint.checks import warnings_for
from tests.support import cells, errors_of, grow, headings


def yard(rows, script, ants=((1, 1, 1, 0),), extra=""):
    """Each ant is its cell and the way that it faces."""
    start = [{"template": "ant", "position": [x, y, 0], "velocity": [east, north, 0]} for x, y, east, north in ants]
    return f"""
    templates:
      wall: {{role: fixed}}
      seed: {{role: movable}}
      trail: {{role: trail, lifespan: 3}}
      ant: {{mind: {{script: {{{script}}}}}, {extra}}}
    terrain: {{map: {rows}}}
    start: {start}
    """


OPEN = ["...", "...", "..."]


def poses(world):
    ants = world.things("ant")
    return [
        (int(x), int(y), round(east), round(north))
        for (x, y, _), (east, north, _) in zip(ants.position, headings(ants), strict=True)
    ]


@pytest.mark.parametrize(
    ("action", "pose"),
    [
        ("go", (2, 1, 1, 0)),
        ("wait", (1, 1, 1, 0)),
        ("left", (1, 1, 0, 1)),
        ("turn right", (1, 1, 0, -1)),
        ("back", (1, 1, -1, 0)),
        ("take", (1, 1, 1, 0)),
        ("drop", (1, 1, 1, 0)),
    ],
)
def test_each_action(action, pose):
    assert poses(grow(yard(OPEN, f"nothing: {action}"), 1)) == [pose]


def test_a_random_action_is_any_move_or_turn():
    assert len({poses(grow(yard(OPEN, "nothing: random"), 1, seed=seed))[0] for seed in range(30)}) == 5


@pytest.mark.parametrize(
    ("row", "others", "facing"),
    [
        ("...", [], (1, 0)),
        ("...", [(2, 1, 1, 0)], (0, 1)),
        ("..o", [], (0, -1)),
        ("..#", [], (-1, 0)),
        ("..", [], (-1, 0)),
    ],
)
def test_the_four_situations(row, others, facing):
    text = yard([row] * 3, "agent: left, movable: right, fixed: back, nothing: wait", [(1, 1, 1, 0), *others])
    assert poses(grow(text, 1))[0] == (1, 1, *facing)


def test_without_a_script_it_goes_on_until_something_is_in_the_way():
    assert poses(grow(yard(["....#."] * 2, ""), 9)) == [(3, 1, 1, 0)]


def test_of_two_that_want_one_cell_the_older_gets_it():
    assert poses(grow(yard(OPEN, "", [(2, 1, -1, 0), (0, 1, 1, 0)]), 5)) == [(1, 1, -1, 0), (0, 1, 1, 0)]


def test_a_higher_priority_walks_over_a_wall():
    assert poses(grow(yard(["..#."] * 2, "", extra="priority: 6"), 2)) == [(3, 1, 1, 0)]


CARRY = "movable: take, fixed: drop"


def test_take_moves_onto_the_thing_and_drop_steps_off_it_clockwise():
    world = grow(yard(["....", "..o#", "...."], CARRY), 1)
    assert (poses(world), cells(world, "seed"), world.metrics()["carried"]) == ([(2, 1, 1, 0)], [], 1)
    world.step()
    assert (poses(world), cells(world, "seed"), world.metrics()["carried"]) == ([(2, 0, 0, -1)], [(2, 1)], 0)


def test_a_drop_waits_for_a_free_cell():
    world = grow(yard(["..#.", "..o#", "..#."], CARRY), 1)
    (wall,) = world.add("wall", [[1, 1, 0]])
    world.step(3)
    assert world.metrics()["carried"] == 1
    world.remove([wall])
    world.step()
    assert (poses(world), cells(world, "seed")) == ([(1, 1, -1, 0)], [(2, 1)])


def test_routines_call_routines_and_hand_back_what_they_leave_open():
    script = """nothing: [first, right], routines: {
        first: [{when: {age: 1}, do: second}, {when: {age: 2}, do: first}], second: left}"""
    world = grow(yard(OPEN, script), 1)
    assert poses(world) == [(1, 1, 0, 1)]
    world.step()  # a routine that calls itself decides nothing
    assert poses(world) == [(1, 1, 1, 0)]


def test_a_line_can_ask_what_is_ahead_and_what_is_carried():
    script = "movable: [{when: {carrying: seed}, do: left}, take], fixed: [{ahead: wall, do: left}, wait]"
    assert poses(grow(yard(["..#.", "..oo", "...."], script), 3)) == [(2, 1, -1, 0)]
    assert poses(grow(yard([".."] * 2, script), 3)) == [(1, 1, 1, 0)]


def test_trails_stack_and_count_down():
    world = grow(yard(OPEN, "nothing: wait", extra="rules: {when: {age: {max: 2}}, produce: trail}"), 2)
    stacks = []
    for _ in range(4):
        stacks.append(cells(world, "trail"))
        world.step()
    assert stacks == [[(1, 1)] * 2, [(1, 1)] * 2, [(1, 1)], []]


def test_an_unknown_action_is_named():
    assert "there is no action or routine 'lft'. Did you mean 'left'?" in errors_of(yard(OPEN, "fixed: lft"))[0]


def test_the_original_example_loses_no_seed_and_no_two_ants_share_a_cell():
    world = sg.World(sg.load("ants-scripted"))
    seeds, walls = world.count("seed"), set(cells(world, "wall"))
    for _ in range(100):
        world.step()
        ants = cells(world, "ant")
        assert len(set(ants) - walls) == len(ants) and world.count("seed") + world.metrics()["carried"] == seeds
    assert world.metrics()["carried"] >= 5


@pytest.mark.parametrize(
    ("lines", "warnings"),
    [("[left, go, go]", 1), ("[{when: {chance: 0.5}, do: left}, go]", 0), ("[maybe, go]", 0)],
)
def test_lines_written_as_steps_draw_a_warning(lines, warnings):
    script = f"{{fixed: {lines}, routines: {{maybe: {{when: {{chance: 0.5}}, do: left}}}}}}"
    grammar = sg.loads(f"templates: {{ant: {{mind: {{script: {script}}}}}}}\nterrain: {{size: [5, 5]}}")
    assert ["'go' is never done" in warning.message for warning in warnings_for(grammar)] == [True] * warnings
