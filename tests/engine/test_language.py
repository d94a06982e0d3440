"""The language beyond the core: frames, formulas, richer rules, urges and start entries."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import sgsandbox as sg
from sgsandbox.geometry.solids import rotation_matrices
from sgsandbox.grammar.schema.presets import FLIGHTS
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.support import assert_close, fingerprint, grow, headings


def flier(flight="", *, rules="[]", start="", others="", template=""):
    return f"""
    templates: {{a: {{flight: {{preset: coast, {flight}}}, rules: {rules}, {template}}}, {others}}}
    start: {{template: a, {start}}}
    """


def test_orientation_follows_a_loop_without_flipping():
    loop = "urges: [{around: y, center: [0, 0, 20], radius: 8}, {pace: 0.6}]"
    text = flier(loop, rules="{produce: b}", others="b: ", start="position: [0, 0, 28], velocity: [0.6, 0, 0]")
    world = grow(text, 200)
    frames = rotation_matrices(world.things("b").orientation)
    assert frames[:, 2, 2].min() < -0.99 and frames[:, 2, 2].max() > 0.99
    assert_close(frames[:, :, 0], [0, 1, 0])
    agent = world.things("a")
    assert_close(headings(agent), agent.velocity / np.linalg.norm(agent.velocity))


@pytest.mark.parametrize(
    ("turn", "velocity"),
    [("yaw: 90", [0, 1, 0]), ("pitch: 90", [0, 0, 1]), ("roll: 90, pitch: 90", [0, -1, 0])],
)
def test_a_rule_turns_the_thing(turn, velocity):
    world = grow(flier(rules=f"{{turn: {{{turn}}}}}", start="velocity: [1, 0, 0]"), 1)
    assert_close(world.things().velocity, velocity)


def test_products_are_placed_and_launched_in_the_producers_frame():
    rules = "{produce: {template: b, move: [1, 2, 3], launch: [0.5, 0, 0]}}"
    world = grow(flier(rules=rules, others="b: {flight: }", start="velocity: [0, 1, 0], scale: 2"), 1)
    assert_close(world.things("b").position, [-2, 6, 4])
    assert_close(world.things("b").velocity, [-0.5, 0, 0])


def test_a_fan_is_even_and_jitter_stays_in_its_cone():
    rules = "{produce: [{template: b, count: 5, fan: 30}, {template: c, count: 500, jitter: 20}]}"
    world = grow(flier(rules=rules, others="b: {flight: }, c: ", start="velocity: [1, 0, 0]"), 1)
    fanned = world.things("b").velocity
    assert_close(fanned[:, 0], np.cos(np.radians(30)))
    assert_close(np.linalg.norm(fanned - np.roll(fanned, 1, axis=0), axis=1), np.sin(np.radians(36)))
    tilts = np.degrees(np.arccos(headings(world.things("c"))[:, 0]))
    assert 19 < tilts.max() <= 20.001 and tilts.min() < 3


def test_poses_and_spin():
    others = "b: , c: {pose: aligned}, d: {spin: 30 * born}"
    world = grow(flier(rules="{produce: [b, c, d]}", others=others, start="velocity: [1, 0, 0]"), 3)
    solids = export_source(logged_of(world)).solids()
    frames = rotation_matrices(solids.orientation[-3:])
    assert_close(frames[0], np.eye(3))
    assert_close(frames[1][:, 2], [1, 0, 0])
    assert_close(frames[2][:, 0], [0, 1, 0])


def test_joined_blocks_leave_no_gap_even_across_a_fork():
    rules = """[{when: {every: 3}, produce: b},
        {when: {age: 8, generation: 0}, produce: {template: a, count: 2, fan: 40}, die: true}]"""
    world = grow(flier("random: 0.2", rules=rules, others="b: {pose: joined, size: [1, 1, 0]}", start="launch: 1"), 18)
    solids = export_source(logged_of(world)).solids()
    solids = solids.select(solids.template == 1)
    half = rotation_matrices(solids.orientation)[:, :, 2] * solids.size[:, 2:] / 2
    assert_close(solids.center + half, world.things("b").position)
    ends = np.vstack([[0, 0, 0], solids.center + half])
    assert_close(solids.center - half, ends[[0, 1, 2, 2, 3, 4, 5, 6]])


def test_joined_blocks_side_by_side_keep_to_their_own_lines():
    rules = "{produce: {template: b, count: 2, offset: [9 * index + 1, 0, 0]}}"
    world = grow(flier(rules=rules, others="b: {pose: joined, size: [1, 1, 0]}", start="launch: 0.5"), 3)
    assert_close(world.things("b").size[:, 2], [0, 0, 0.5, 0.5, 0.5, 0.5])


def test_a_joined_block_does_not_stretch_across_a_wrapping_world():
    text = flier(rules="{produce: b}", others="b: {pose: joined, size: 0}", start="velocity: [1, 0, 0]")
    world = grow(text + "world: {bounds: {min: [0, 0, 0], max: [5, 5, 5], edge: wrap}}", 12)
    assert_close(world.things("b").size[1:, 2], 1)


def test_formulas_reach_every_name():
    names = ["age", "generation", "step", "born", "parent_age", "x", "y", "height", "scale", "speed", "gain"]
    text = f"""
    parameters: {{gain: 7}}
    templates:
      seed:
        rules: {{when: {{age: 3}}, produce: {{template: a, offset: [1, 2, 3], scale: 0.5, velocity: [0.25, 0, 0]}}}}
      a:
        flight: {{preset: coast}}
        counters: {[f"my_{name}" for name in names]}
        rules: {{set: { {f"my_{name}": name for name in names} }}}
    start: {{template: seed, step: 1}}
    """
    counters = grow(text, 6).things("a").counters
    assert [counters[f"my_{name}"][0] for name in names] == [2, 1, 6, 4, 3, 1.25, 2, 3, 0.5, 0.25, 7]


def test_a_parameter_hides_a_built_in_name_and_is_folded_to_a_constant():
    grammar = sg.loads("parameters: {height: 4}\ntemplates: {a: {size: height * 2 + sin(30)}}")
    assert grammar.templates["a"].size == pytest.approx(8.5)


def test_a_varying_value_is_held_in_its_range():
    assert_close(grow("templates: {a: {size: 3 - age}}\nstart: a", 5).things().size, 0)
    assert grow("templates: {a: {lifespan: 0 * generation}}\nstart: a", 1).count() == 0


def test_random_is_once_a_thing_outside_rules_and_fresh_inside():
    text = (
        "templates: {a: {size: random(1, 2), counters: n, rules: {set: {n: random(5, 6)}}}}\n"
        "start: {template: a, count: 200}"
    )
    first, second = grow(text, 1).things(), grow(text, 2).things()
    np.testing.assert_array_equal(first.size, second.size)
    assert_close(first.size, first.size[:, :1])
    assert 1 <= first.size.min() < 1.1 and 1.9 < first.size.max() < 2
    assert (first.counters["n"] != second.counters["n"]).all()
    assert_close(second.counters["n"], 5.5, 0.5)


def test_looks_do_not_change_what_grows():
    plain, painted = (
        grow(flier("random: 0.3", template=looks), 20).things().position for looks in ("", "size: random(1, 2)")
    )
    np.testing.assert_array_equal(plain, painted)


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        (
            "{ramp: [black, red, white], over: generation, from: 1, to: 5}",
            [0, 0, 0, 0, 0, 0, 0.5, 0, 0, 1, 0, 0],
        ),
        ("{palette: [red, lime, blue], over: generation}", [1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0]),
        ("{inherit: red, hue: 60}", [1, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1]),
    ],
)
def test_colors(color, expected):
    text = f"templates: {{a: {{color: {color}, rules: {{when: {{age: 1}}, produce: a}}}}}}\nstart: a"
    assert_close(grow(text, 3).things().color.ravel(), expected, 1e-4)


def test_templates_get_distinct_colors():
    names = [f"t{number}" for number in range(40)]
    assert pdist(grow(f"templates: {names}\nstart: {names}").things().color).min() > 0.02


def test_choose_draws_one_option_by_weight():
    options = "[{weight: 3, produce: b}, {produce: c, die: true}, {weight: 0, produce: a}]"
    world = grow(
        (
            f"templates: {{a: {{rules: {{produce: d, choose: {options}}}}}, b: , c: , d: }}\n"
            f"start: {{template: a, count: 4000}}"
        ),
        1,
    )
    assert world.count("b") + world.count("c") == world.count("d") == 4000
    assert world.count("a") == world.count("b") == pytest.approx(3000, abs=100)


@pytest.mark.parametrize(
    ("when", "ages"),
    [
        ("{any: [{age: 2}, {every: 3}]}", [2, 3, 6]),
        ("{not: {every: 2, age: {min: 3}}}", [1, 2, 3, 5]),
        ("{age: {max: 5}, not: {any: [{age: 1}, {not: {age: {max: 3}}}]}}", [2, 3]),
        ("{test: 2 < age <= 5 and not age = 4}", [3, 5]),
        ("{sees: {b: {within: 2 * age}}}", [5, 6]),
        ("{near: {b: {max: 0, within: 4 * age}}}", [1, 2]),
    ],
)
def test_conditions(when, ages):
    text = (
        f"templates: {{a: {{rules: {{when: {when}, produce: c}}}}, b: , c: }}\n"
        f"start: [a, {{template: b, position: [10, 0, 0]}}]"
    )
    assert (6 - grow(text, 6).things("c").age).tolist() == ages


def test_a_radius_of_its_own_keeps_the_cone_of_sees():
    text = flier(rules="{when: {sees: {b: {within: 50}}}, die: true}", others="b: ", start="velocity: [1, 0, 0]")
    for place, survivors in ((-20, 1), (20, 0)):
        world = grow(text)
        world.add("b", [place, 0, 0])
        world.step()
        assert world.count("a") == survivors


def test_counters_start_change_and_pass_on():
    text = """
    templates:
      a:
        counters: {energy: 10, floor: 0}
        rules:
          - add: {energy: -1, floor: 1}
          - {when: {test: energy = 8}, add: {energy: -1}, produce: [b, c, {template: b, set: {floor: 50}}], become: d}
      b:
      c: {counters: {energy: energy / 2}}
      d: {counters: {energy: 99, rest: 5}}
    start: a
    """
    counters = grow(text, 3).things().counters
    assert counters["energy"].tolist() == [6, 8, 4, 8]
    assert counters["floor"].tolist() == [3, 2, 2, 50]
    assert counters["rest"].tolist() == [5, 0, 0, 0]


@pytest.mark.parametrize("prey", ["", "flight: {preset: coast}"])
def test_each_victim_has_one_winner(prey):
    text = f"""
    templates: {{a: {{rules: [{{consume: b, become: fed}}, {{produce: growl}}]}}, b: {{{prey}}}, fed: , growl: }}
    start: [{{template: a, count: 3}}, {{template: b, position: [0.9, 0, 0]}}, {{template: b, position: [0.5, 0, 0]}}]
    """
    world = grow(text, 1)
    assert world.things("fed").id.tolist() == [0]
    assert world.things("b").id.tolist() == [3]
    assert world.things("growl").parent.tolist() == [1, 2]
    world.step(5)
    assert (world.count("fed"), world.count("b")) == (2, 0)


def test_a_victims_products_stay():
    text = "templates: {a: {rules: {consume: b}}, b: {rules: {produce: c, become: a}}, c: }\nstart: [a, b]"
    assert grow(text, 1).things().template.tolist() == ["a", "c"]


@pytest.mark.parametrize(
    ("urge", "velocity"),
    [
        ("{toward: [3, 4, 0]}", [0.06, 0.08, 0]),
        ("{away: [3, 4, 0], weight: 0.2}", [-0.12, -0.16, 0]),
        ("{toward: [3, 4, 0], within: 4.9}", [0, 0, 0]),
        ("{around: z, center: [-2, 0, 7]}", [0, 0.1, 0]),
        ("{around: z, radius: 2}", [0.2, 0.1, 0]),
        ("{pace: 0.5}", [0, 0, 0.05]),
    ],
)
def test_urges(urge, velocity):
    assert_close(grow(flier(f"urges: {urge}"), 1).things().velocity, velocity)


def test_arrival_stops_on_the_target():
    things = grow(flier("urges: {toward: [20, 5, 9], arrive: 6, weight: 0.5}"), 150).things()
    assert_close([things.position[0], things.velocity[0]], [[20, 5, 9], [0, 0, 0]])


def test_noise_is_smooth_and_follows_the_seed():
    text = flier("urges: {noise: 10}", start="count: 400, position: [0, 0, 50], line: [80, 0, 50]")
    pushes = grow(text, 1).things().velocity
    assert np.abs(np.diff(pushes, axis=0)).max() < 0.015 < pushes.std(axis=0).min()
    assert np.abs(pushes - grow(text, 1, seed=1).things().velocity).max() > 0.05


def test_flight_in_a_plane():
    world = grow(flier("random: 1, plane: xz", start="count: 20, position: [0, 3, 50], velocity: [0, 1, 0]"), 30)
    assert_close(world.things().position[:, 1], 3, 0)
    assert world.things().position[:, [0, 2]].std(axis=0).min() > 1


@pytest.mark.parametrize(
    ("ground", "positions"),
    [("bounce", [[1.8, 0, 2]]), ("stop", [[0.3, 0, 0]]), ("slide", [[1.8, 0, 0]]), ("die", [])],
)
def test_the_ground(ground, positions):
    world = grow(flier(f"ground: {ground}", start="position: [0, 0, 0.4], velocity: [0.6, 0, -0.8]"), 3)
    assert world.things().position.round(9).tolist() == positions


def test_presets_really_differ():
    traits = {}
    for preset in FLIGHTS:
        start = "{template: a, count: 150, position: [0, 0, 500], spread: 6, launch: 0.3, jitter: 180}"
        things = grow(f"templates: {{a: {{flight: {{preset: {preset}}}}}}}\nstart: {start}", 150).things()
        speeds = np.linalg.norm(things.velocity, axis=1, keepdims=True)
        neighbours = np.sort(np.linalg.norm(things.position[None] - things.position[:, None], axis=2))[:, 1:6]
        order = np.linalg.norm((things.velocity / speeds).mean(axis=0))
        traits[preset] = np.array([np.log(speeds.mean()), np.log(neighbours.mean()), 2 * order])
    for first, second in itertools.combinations(traits, 2):
        assert np.abs(traits[first] - traits[second]).max() > 0.35, (first, second)


def test_extends_merges_view_flight_and_counters_and_replaces_the_rest():
    templates = sg.loads("""
    templates:
      child: {extends: parent, flight: {random: 2}, rules: [], counters: {m: 2}}
      parent: {size: 3, flight: {cohesion: 5}, rules: {die: true}, counters: {n: 1}}
      plain: {extends: child, flight: {preset: plain}}
      statue: {extends: child, flight: false}
    """).templates
    child = templates["child"]
    assert (child.size, child.flight.cohesion, child.flight.random, child.rules) == (3, 5, 2, ())
    assert child.counters == {"n": 1, "m": 2}
    assert templates["plain"].flight.cohesion == 0
    assert not templates["statue"].is_agent


def test_include(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/all.yaml").write_text("include: wood.yaml\ntemplates: {leaf: {size: 9}}\nstart: leaf")
    (tmp_path / "parts/wood.yaml").write_text("parameters: {girth: 2}\ntemplates: {log: {size: girth}}")
    (tmp_path / "main.yaml").write_text(
        "include: [parts/all.yaml, coral]\ntemplates: {leaf: {size: 4}}\nstart: [log, leaf]"
    )
    grammar = sg.load(tmp_path / "main.yaml", overrides={"girth": 3})
    assert "polyp" in grammar.templates
    assert sg.World(grammar).things().size[:, 0].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("entry", "points"),
    [
        ("count: 4, ring: 2", [[3, 0, 0], [1, 2, 0], [-1, 0, 0], [1, -2, 0]]),
        ("count: 3, line: [5, 2, 0]", [[1, 0, 0], [3, 1, 0], [5, 2, 0]]),
        ("line: [5, 2, 0]", [[1, 0, 0]]),
        ("grid: [2, 1, 2], spacing: [3, 1, 5]", [[1, 0, 0], [4, 0, 0], [1, 0, 5], [4, 0, 5]]),
    ],
)
def test_start_arrangements(entry, points):
    world = grow(f"templates: [a]\nstart: {{template: a, position: [1, 0, 0], {entry}}}")
    assert world.things().position.tolist() == points


def test_a_start_box():
    points = (
        grow("templates: [a]\nstart: {template: a, count: 3000, position: [0, 0, 5], box: [2, 4, 6]}").things().position
    )
    assert_close([points.min(axis=0), points.max(axis=0)], [[-1, -2, 2], [1, 2, 8]], 0.02)
    assert np.abs(np.corrcoef(points.T) - np.eye(3)).max() < 0.06


def test_a_late_start():
    text = (
        "templates: [a]\n"
        "start: [{template: a, step: 3}, {template: a, step: 5, count: 2}]\n"
        "world: {limits: {blocks: 2}}"
    )
    assert [grow(text, steps).things().age.tolist() for steps in (2, 3, 4)] == [[], [0], [1]]
    with pytest.warns(sg.WorldWarning, match="this start entry reached the limit"):
        assert grow(text, 5).count() == 2


def test_a_formula_in_braces_needs_no_quotes():
    texts = (
        "{size: [random(1, 2), 1, clamp(age, 1, min(2, 3))], spin: max(1, 2)}",
        "{size: ['random(1, 2)', 1, 2], spin: 2}",
    )
    assert len({fingerprint(grow(f"templates: {{a: {text}}}\nstart: a", 3)) for text in texts}) == 1


def test_pace_pushes_the_way_that_a_rule_has_just_turned():
    flight = "{preset: coast, max_velocity: 0.25, urges: {pace: 2}}"
    world = grow(
        f"templates: {{a: {{flight: {flight}, rules: {{turn: {{yaw: 10}}}}}}}}\n"
        "start: {template: a, position: [0, 0, 5], velocity: [0.25, 0, 0]}",
        9,
    )
    assert_close(world.things().velocity, [0, 0.25, 0])
