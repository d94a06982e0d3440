"""Snapping, patterns and hopping."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import errors_of, grow


def test_one_to_a_cell_and_the_first_producer_wins():
    text = """
templates: {a: {rules: {produce: [b, c]}}, b: {snap: true}, c: {snap: true}}
start:
  - {template: a, position: [1.9, -0.1, 0]}
  - {template: a, position: [0.1, -1.9, 1]}
  - {template: a, position: [0, 0, -1]}
world: {lattice: 2}
"""
    world = grow(text, 3)
    built = world.things("b")
    assert (built.id.tolist(), built.parent.tolist(), built.position.tolist()) == ([3], [0], [[1, -1, 1]])
    assert world.count("c") == 0 and world.add("c", [[1, -1, 1], [5, 5, 5], [4, 4, 4]]).tolist() == [4]
    world.remove([3])
    world.step()
    assert world.things("b").id.tolist() == [5]


@given(st.text("????????.*_ab", min_size=27, max_size=27), st.booleans(), st.booleans(), st.integers(0, 2**32))
def test_patterns_match_as_numpy_has_it(letters, turns, wraps, seed):
    random = np.random.default_rng(seed)
    wanted = np.where(random.random(27) < 0.3, list(letters), "?").reshape(3, 3, 3)  # [z, y, x]
    layers = {
        name: ["".join(row) for row in layer[::-1]]
        for name, layer in zip(("below", "level", "above"), wanted, strict=True)
    }
    rule = {"when": {"pattern": layers | {"key": {"a": "a", "b": "b"}, "turns": turns}}, "die": True}
    templates = {
        "a": {"snap": True},
        "b": {"snap": True},
        "probe": {"rules": [{"when": {"near": "a"}, "set": {}}, rule]},
    }
    bounds = {"min": [0, 0, 0], "max": [5, 5, 5], "edge": "wrap" if wraps else "bounce"}
    world = grow(json.dumps({"templates": templates, "world": {"bounds": bounds}}))
    cells = random.choice(list(".ab"), (5, 5, 5))
    for name in "ab":
        world.add(name, np.argwhere(cells == name)[:, ::-1] + 0.3)
    places = np.argwhere(cells != "")
    ids = world.add("probe", places[:, ::-1] + 0.7)
    padded = np.pad(cells, 1, "wrap") if wraps else np.pad(cells, 1, constant_values=".")
    padded[0] = padded[0] if wraps else "_"

    def fits(found, pattern):
        return ((pattern == "?") | (pattern == found) | ((pattern == "*") & (found != "."))).all()

    turned = [np.rot90(wanted, quarters, (1, 2)) for quarters in range(4 if turns else 1)]
    matched = [any(fits(padded[z : z + 3, y : y + 3, x : x + 3], each) for each in turned) for z, y, x in places]
    world.step()
    assert world.things("probe").id.tolist() == ids[~np.array(matched)].tolist()


def heights_crossing_a_wall(manner, start):
    world = grow(f"""
templates:
  wall: {{snap: true}}
  ant: {{flight: {{preset: coast, hops: {manner}, max_acceleration: 9, direction: 9, heading: [1, 0, 0.3 * (x < 3)]}}}}
start: [{{template: ant, position: {start}}}, {{template: wall, grid: [1, 1, 3], position: [3, 0, 0]}}]
world: {{bounds: {{min: [0, 0, 0], max: [7, 1, 9]}}}}
""")
    path = []
    for _ in range(9):
        world.step()
        path.append(tuple(world.things("ant").position[0, [0, 2]] - 0.5))
    return path


def test_a_walker_falls_and_climbs_over_what_is_built():
    path = heights_crossing_a_wall("surface", [0, 0, 3])
    assert path == [(0, 2), (0, 1), (1, 0), (2, 0), (2, 1), (2, 2), (3, 3), (4, 2), (4, 1)]


def test_a_free_hopper_needs_no_hold_and_stays_inside():
    path = heights_crossing_a_wall("free", [0, 0, 5])
    assert path[:6] == [(x, 5) for x in range(1, 7)] and {x for x, _ in path[6:]} == {6}


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{snap: true, flight: }", "only a block can snap"),
        ("{rules: {become: b}}", "only a thing that snaps can become 'b'"),
        ("{rules: {when: {pattern: {level: [..., .., ...]}}}}", "takes three rows of three characters"),
        ("{rules: {when: {pattern: {level: ... .w. ...}}}}", "'w' stands for nothing"),
        ("{rules: {when: {not: {pattern: {key: {w: a}}}}}}", "a pattern cannot find 'a'"),
    ],
)
def test_errors(template, message):
    (error,) = errors_of(f"templates: {{a: {template}, b: {{snap: true}}}}")
    assert message in error


def test_scattered_blocks_go_on_past_a_taken_cell():
    world = grow("templates: {a: {snap: true}}\nstart: {template: a, count: 500, box: [50, 50, 0]}")
    assert 440 < world.count("a") < 470  # 2,500 × (1 − e^−0.2) = 453
