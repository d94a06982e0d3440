"""The core model: its worked cases, and the corners that they leave out."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy import stats

import sgsandbox as sg
from sgsandbox.world import logged_of
from tests.support import assert_close, grow

CASES = sorted((Path(__file__).parent / "cases").glob("*.yaml"))


@pytest.mark.filterwarnings("ignore::sgsandbox.errors.WorldWarning")
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_worked_case(path):
    case = yaml.safe_load(path.read_bytes())
    world = grow(yaml.safe_dump(case["grammar"]), case["steps"])
    for name, expected in case["expect"].items():
        things = world.things(name)
        assert world.count(name) == len(things) == expected.pop("count")
        for column, values in expected.items():
            assert_close(getattr(things, column), values, 1e-4)


def test_siblings_part():
    world = grow(
        (
            "templates: {a: {flight: {preset: coast, separation: 0.2}}}\n"
            "start: {template: a, count: 2, position: [0, 0, 9]}"
        ),
        1,
    )
    first, second = world.things().velocity
    assert_close(np.linalg.norm([first, second], axis=1), 0.2)
    assert np.linalg.norm(first - second) > 0.01


def test_the_random_urge_is_uniform_on_the_sphere_and_fresh():
    world = grow(
        (
            "templates: {a: {flight: {preset: coast, random: 0.1}}}\n"
            "start: {template: a, count: 4000, position: [0, 0, 9]}"
        ),
        1,
    )
    first = world.things().velocity / 0.1
    assert_close(np.linalg.norm(first, axis=1), 1)
    assert all(stats.kstest(axis, "uniform", (-1, 2)).pvalue > 0.001 for axis in first.T)
    world.step()
    second = world.things().velocity / 0.1 - first
    assert abs((first * second).sum(axis=1).mean()) < 0.04


def test_each_chance_is_its_own_draw():
    rules = "[{when: {chance: 0.3}, produce: b}, {when: {chance: 0.3}, produce: c}]"
    world = grow(f"templates: {{a: {{rules: {rules}}}, b: , c: }}\nstart: {{template: a, count: 10000}}", 1)
    assert world.count("b") == pytest.approx(3000, abs=160)
    assert len(np.intersect1d(world.things("b").parent, world.things("c").parent)) == pytest.approx(900, abs=110)


def test_spread_fills_a_ball_and_is_confined():
    text = "templates: [a]\nstart: {template: a, count: 4000, spread: 2}"
    points = grow(text).things().position
    assert stats.kstest((np.linalg.norm(points, axis=1) / 2) ** 3, "uniform").pvalue > 0.001
    assert points[:, 2].min() >= 0
    cut = grow(text + "\nworld: {bounds: {min: [0, -9, 0], max: [9, 9, 9], edge: remove}}").things().position
    np.testing.assert_array_equal(cut, points[points[:, 0] >= 0])


def test_ids_follow_producer_rule_and_product():
    text = "templates: {a: {rules: [{produce: [b, {template: c, count: 2}]}, {produce: b}]}, b: , c: }\nstart: [a, a]"
    things = grow(text, 1).things()
    assert "".join(things.template) == "aabccbbccb"
    assert things.parent.tolist() == [-1, -1, 0, 0, 0, 0, 1, 1, 1, 1]
    assert things.id.tolist() == list(range(10))


def test_a_block_has_no_velocity_however_it_was_made():
    text = """
    templates: {a: {rules: {produce: [{template: b, velocity: [1, 0, 0]}, c]}}, b: , c: {flight: }}
    start: {template: a, velocity: [0, 1, 0]}
    """
    assert_close(grow(text, 1).things().velocity, 0)


def test_a_name_does_not_mean_the_templates_that_extend_it():
    text = "templates: {a: {rules: {when: {sees: b}, die: true}}, b: , c: {extends: b}}\nstart: [a, c]"
    assert grow(text, 1).count("a") == 1


def test_become_outranks_the_old_lifespan_and_starts_the_new_one():
    text = "templates: {a: {lifespan: 2, rules: {when: {age: 2}, become: b}}, b: {lifespan: 3}}\nstart: a"
    assert [grow(text, steps).count("b") for steps in range(1, 7)] == [0, 1, 1, 1, 0, 0]


def test_the_dead_make_room_for_products_of_the_same_step():
    text = (
        "templates: {a: {rules: {produce: a, die: true}}}\nstart: {template: a, count: 3}\nworld: {limits: {blocks: 3}}"
    )
    assert grow(text, 4).things().id.tolist() == [12, 13, 14]


def test_a_become_that_does_not_fit_does_not_happen():
    text = (
        "templates: {a: {rules: {become: b}}, b: {flight: }}\n"
        "start: {template: a, count: 3}\n"
        "world: {limits: {agents: 2}}"
    )
    with pytest.warns(sg.WorldWarning, match="rule 1 of 'a' reached the limit of 2 agents"):
        assert grow(text, 2).things().template.tolist() == ["b", "b", "a"]


def test_a_runaway_stops_at_the_limit_and_says_so_once():
    text = "templates: {a: {rules: {produce: {template: a, count: 1e9}}}}\nstart: a\nworld: {limits: {blocks: 500}}"
    with pytest.warns(sg.WorldWarning, match=r"<text>:1:24: at step 1, rule 1 of 'a'") as warned:
        world = grow(text, 20)
    assert len(warned) == 1
    assert world.things().id.tolist() == list(range(500))
    assert len(logged_of(world).simulation.state.things) < 2000


def test_a_bounce_is_clamped_in_a_narrow_box():
    text = """
    templates: {a: {flight: {preset: coast, max_velocity: 9}}}
    start: {template: a, position: [0.5, 0.5, 0.5], velocity: [5, 0, 0]}
    world: {bounds: {min: [0, 0, 0], max: [1, 1, 1]}}
    """
    things = grow(text, 1).things()
    assert_close([things.position[0], things.velocity[0]], [[0, 0.5, 0.5], [-5, 0, 0]])


def test_a_block_at_exactly_the_personal_space_is_near_on_any_course():
    text = """
    templates: {a: {flight: {preset: coast}, rules: [produce: b, {when: {near: b}, produce: c}]}, b: , c: }
    start: {template: a, count: 50, ring: 5000, position: [0, 0, 500], launch: 2, jitter: 180}
    """
    assert grow(text, 10).count("c") == 50 * 9


def test_an_agent_far_away_still_moves_finely():
    text = (
        "templates: {a: {flight: {preset: coast}}}\n"
        "start: {template: a, position: [1e6, 0, 0], velocity: [0.001, 0, 0]}"
    )
    assert_close(grow(text, 100).things().position, [1e6 + 0.1, 0, 0], 1e-6)


def test_expiring_blocks_hold_steady_memory():
    text = """
    templates:
      a: {flight: {preset: coast}, rules: [{when: {sees: b}}, {produce: {template: b, count: 50, spread: 20}}]}
      b: {lifespan: 10}
    start: {template: a, velocity: [1, 0, 0]}
    """
    world = grow(text, 3000)
    assert world.things("b").id.tolist() == list(range(149501, 150001))
    state = logged_of(world).simulation.state
    assert len(state.things) < 10_000
    assert len(state.block_slots) < 20_000


def test_blocks_without_rules_are_not_visited():
    world = grow("templates: {a: {flight: }, b: }\nstart: [a, {template: b, count: 50000, spread: 99}]", 2)
    assert logged_of(world).simulation.read("actors") == 1


def test_huge_values_never_become_infinite():
    text = """
    templates:
      a:
        counters: {n: 2}
        flight:
          <<: {max_velocity: n, max_acceleration: n, direction: n}
          urges: [{noise: 1 / n}, {toward: [n, -n, 0 / (n - n)]}]
        rules: {set: {n: n ^ n}, produce: {template: a, scale: n, move: n, launch: n, turn: {yaw: n}}, die: true}
    start: a
    """
    things = grow(text, 30).things()
    assert np.isfinite(np.hstack([things.position, things.velocity, things.size, things.orientation])).all()
