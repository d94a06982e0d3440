"""The compiled stages against plain versions, one step at a time."""

import colorsys
import copy
import json
import math

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from sgsandbox import arithmetic
from sgsandbox.kernels import jit
from sgsandbox.kernels import random_numbers as draws
from sgsandbox.world import logged_of
from tests.engine import plain_engine
from tests.support import assert_close, grow, python


def tenths(low, high):
    return st.integers(int(low * 10), int(high * 10)).map(lambda number: number / 10)


views = st.builds(
    lambda near, beyond, angle: {"min_distance": near, "max_distance": near + beyond, "max_angle": angle},
    tenths(0, 3),
    tenths(0, 12),
    st.integers(0, 180),
)
flights = st.fixed_dictionaries(
    {
        **dict.fromkeys(("separation", "alignment", "cohesion", "direction"), tenths(-1, 2)),
        **dict.fromkeys(("max_velocity", "max_acceleration"), tenths(0, 9)),
        "random": st.just(0),
        "heading": st.lists(tenths(-1, 1), min_size=3, max_size=3),
    },
    optional={"flocks_with": st.lists(st.sampled_from(["a", "b", "stone"]), max_size=3)},
)
boxes = st.builds(
    lambda sides, edge: {"min": [-4, -3, -1], "max": np.add([-4, -3, -1], sides).tolist(), "edge": edge},
    st.lists(tenths(0.5, 30), min_size=3, max_size=3),
    st.sampled_from(["bounce", "wrap", "remove"]),
)
spaces = st.fixed_dictionaries({"ground": st.booleans()}, optional={"bounds": boxes})
seeds = st.integers(0, 2**32)


def scatter(templates, space, seed, count=25):
    world = grow(json.dumps({"templates": templates, "world": space}))
    random = np.random.default_rng(seed)
    for name in ("a", "b", "stone"):
        velocities = random.normal(size=(count, 3)) * (random.random((count, 1)) > 0.2)
        world.add(name, random.uniform(-7, 9, (count, 3)), velocities=velocities)
    return world


@given(views, views, flights, flights, spaces, seeds)
def test_flight(view_a, view_b, flight_a, flight_b, space, seed):
    templates = {
        "a": {"view": view_a, "flight": flight_a},
        "b": {"view": view_b, "flight": flight_b},
        "stone": {},
    }
    world = scatter(templates, space, seed)
    expected = plain_engine.flight(world.grammar, world.things())
    world.step()
    things = world.things()
    assert things.id.tolist() == list(expected)
    assert_close(np.stack([things.position, things.velocity], axis=1), list(expected.values()))


@given(views, spaces, seeds, st.sampled_from(["a", "b", "stone"]), st.integers(0, 5), st.integers(0, 8))
def test_counts_stay_right_while_blocks_come_and_go(view, space, seed, target, least, most):
    rules = [
        {"when": {sense: {target: {"min": least, "max": least + most}}}, "produce": sense} for sense in ("sees", "near")
    ]
    templates = {
        "a": {"view": view, "flight": {}, "rules": rules},
        "b": {
            "flight": {},
            "rules": [
                {"when": {"chance": 0.5}, "produce": "stone"},
                {"when": {"chance": 0.2}, "become": "stone"},
            ],
        },
        "stone": {"lifespan": "random(1, 4)"},
        "sees": {"lifespan": 1},
        "near": {"lifespan": 1},
    }
    world = scatter(templates, space, seed)
    for _ in range(4):
        before = world.things()
        _, near, seen = plain_engine.perception(world.grammar, before)
        world.step()
        for sense, sensed in (("sees", seen), ("near", near)):
            counts = sensed[:, before.template == target].sum(axis=1)
            holds = (before.template == "a") & (counts >= least) & (counts <= least + most)
            assert world.things(sense).parent.tolist() == before.id[holds].tolist()


@given(views, spaces, seeds, st.sampled_from(["nearest", "mean"]), st.sampled_from(["a", "stone"]))
def test_toward(view, space, seed, pick, target):
    flight = {"preset": "coast", "max_velocity": 99, "max_acceleration": 99}
    flight["urges"] = [{"toward": target, "pick": pick, "weight": 1}]
    if "bounds" in space:
        space["bounds"]["edge"] = "wrap"
    world = scatter({"a": {"view": view, "flight": flight}, "b": {}, "stone": {}}, space | {"ground": False}, seed)
    before = world.things()
    offsets, _, seen = plain_engine.perception(world.grammar, before)
    world.step()
    for index, velocity in enumerate(world.things("a").velocity):
        targets = offsets[index, seen[index] & (before.template == target)]
        pull = np.zeros(3)
        if len(targets):
            pull = targets.mean(axis=0) if pick == "mean" else targets[np.linalg.norm(targets, axis=1).argmin()]
            pull /= np.linalg.norm(pull)
        assert_close(velocity, before.velocity[index] + pull, 1e-4)


@given(views, flights, spaces, seeds, st.sampled_from([2.0, 2.5]))
def test_flight_of_a_flock_that_lies_flat(view, flight, space, seed, watchers_height):
    flight["flocks_with"] = ["a"]
    templates = {name: {"view": view, "flight": flight} for name in "ab"}
    world, random = grow(json.dumps({"templates": templates, "world": space})), np.random.default_rng(seed)
    for name, height in (("a", 2.0), ("b", watchers_height)):
        positions = random.uniform([-7, -7, height], [9, 9, height], (40, 3))
        world.add(name, positions, velocities=random.normal(size=(40, 3)))
    expected = plain_engine.flight(world.grammar, world.things())
    world.step()
    things = world.things()
    assert things.id.tolist() == list(expected)
    if expected:
        assert_close(np.stack([things.position, things.velocity], axis=1), list(expected.values()))


def test_a_clump_larger_than_the_buffer_on_several_threads():
    world = grow(
        "templates: {a: {flight: {random: 0}}}\nstart: {template: a, count: 1500, spread: 3, position: [0, 0, 9]}"
    )
    expected = plain_engine.flight(world.grammar, world.things())
    world.step()
    assert_close(world.things().position, [position for position, _ in expected.values()])


@pytest.mark.parametrize("target", ["flight: {preset: coast}", ""])
def test_a_radius_far_beyond_the_cell_size(target):
    text = f"""
    templates:
      a:
        view: {{max_distance: 1 + 5000 * (age - 1)}}
        rules: {{when: {{sees: {{b: {{min: 2, max: 2}}}}}}, produce: c}}
      b: {{{target}}}
      c:
    start: [a, {{template: b, count: 3, position: [4000, 0, 0], line: [0, 5500, 0]}}]
    """
    assert grow(text, 3).things("c").age.tolist() == [1]


def formulas():
    leaves = st.sampled_from(["x", "y", "height", "age", "0.5", "3", "7"])

    def combine(parts):
        binary = ["({} + {})", "({} - {})", "({} * {})", "({} / (1 + abs({})))", "min({}, {})", "max({}, {})"]
        binary += ["(abs({}) ** (1 / (1 + abs({}))))", "(3 if {} < {} + 0.0123 else x)"]
        unary = ["(-{})", "sqrt(abs({}))", "sin({})", "cos({})", "log(1 + abs({}))", "exp(-abs({}))"]
        return st.builds(str.format, st.sampled_from(binary + unary), parts, parts)

    return st.recursive(leaves, combine, max_leaves=8)


@given(formulas(), seeds)
def test_formulas(formula, seed):
    world = grow(f"templates: {{a: {{counters: result, rules: {{set: {{result: '{formula}'}}}}}}}}")
    points = np.random.default_rng(seed).uniform(-9, 9, (10, 3))
    world.add("a", points)
    world.step(2)
    names = {"x": points[:, 0], "y": points[:, 1], "height": points[:, 2], "age": 2, "min": np.minimum}
    names |= {"max": np.maximum, "sqrt": np.sqrt, "log": np.log, "exp": np.exp}
    names |= {"sin": lambda angle: np.sin(np.radians(angle)), "cos": lambda angle: np.cos(np.radians(angle))}
    expected = [eval(formula, names | {"x": x, "y": y, "height": z}) for x, y, z in points]
    np.testing.assert_allclose(world.things().counters["result"], expected, rtol=1e-9, atol=1e-9)


@given(st.floats(-1e4, 1e4), st.floats(1e-200, 1e15))
def test_portable_functions_match_the_c_library(number, positive):
    radians = math.radians(number)
    assert arithmetic.sine_and_cosine(number) == pytest.approx((math.sin(radians), math.cos(radians)), abs=1e-12)
    assert arithmetic.exponential(number / 300) == pytest.approx(math.exp(number / 300), rel=1e-13)
    assert arithmetic.logarithm(positive) == pytest.approx(math.log(positive), rel=1e-13, abs=1e-15)


@given(st.lists(st.integers(-400, 400), min_size=3, max_size=3))
def test_turns_add_up(angles):
    roll, pitch, yaw = angles
    product = f"{{template: a, turn: {{roll: {roll}, pitch: {pitch}, yaw: {yaw}}}, move: [1, 2, 3]}}"
    things = grow(f"templates: {{a: {{rules: {{when: {{age: 1}}, produce: {product}}}}}}}\nstart: a", 4).things()
    turn = Rotation.from_euler("ZXY", [roll, -pitch, yaw], degrees=True)
    frames = [turn**generation for generation in range(5)]
    assert_close(Rotation.from_quat(things.orientation).as_matrix(), [frame.as_matrix() for frame in frames])
    assert_close(things.position[1:], np.cumsum([frame.apply([1, 2, 3]) for frame in frames[1:]], axis=0))


@given(st.binary(min_size=3, max_size=3), st.integers(-400, 400), tenths(0, 2), tenths(0, 2))
def test_color_shifts(color, hue, saturation, brightness):
    shift = {"base": f"#{color.hex()}", "hue": hue, "saturation": saturation, "brightness": brightness}
    things = grow(json.dumps({"templates": {"a": {"color": shift}}, "start": "a"})).things()
    old = colorsys.rgb_to_hsv(*(channel / 255 for channel in color))
    new = (old[0] + hue / 360) % 1, min(1, old[1] * saturation), min(1, old[2] * brightness)
    assert_close(things.color, colorsys.hsv_to_rgb(*new))


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([0.5, 7, 13, 19, 31, 170]), min_size=3, max_size=3), st.booleans(), st.booleans(), seeds
)
def test_a_crowd_is_counted_rightly_across_many_cells(sides, wraps, is_flat, seed):
    bounds = {"bounds": {"min": [0, 0, 0], "max": sides, "edge": "wrap"}} if wraps else {}
    rules = {"set": {"seen": "sees(a)"}}
    template = {"view": {"max_angle": 180}, "flight": {}, "counters": {"seen": 0}, "rules": rules}
    world = grow(json.dumps({"templates": {"a": template}, "world": bounds}))
    world.add("a", np.random.default_rng(seed).random((1500, 3)) * [1, 1, not is_flat] * sides)
    for _ in range(2):  # the second step sizes its table by the first
        points = world.things().position % sides if wraps else world.things().position
        others = cKDTree(points, boxsize=sides if wraps else None).query_ball_point(points, 6, return_length=True) - 1
        world.step()
        assert (world.things().counters["seen"] == others).all()


@settings(max_examples=40)
@given(st.sampled_from([1e-3, 0.7, 6, 1e4]), st.sampled_from([0, 30, 1e4]), st.booleans(), seeds)
def test_the_coarse_test_loses_nothing_at_the_very_edge_of_sight(reach, reaches_away, wraps, seed):
    side = reach * (2 * reaches_away + 5)
    bounds = {"bounds": {"min": [0, 0, 0], "max": [side] * 3, "edge": "wrap"}} if wraps else {}
    view = {"min_distance": 0, "max_distance": reach, "max_angle": 180}
    watcher = {"view": view, "flight": {}, "counters": {"seen": 0}, "rules": {"set": {"seen": "sees(b)"}}}
    world = grow(json.dumps({"templates": {"a": watcher, "b": {"flight": {}}}, "world": bounds}))
    random = np.random.default_rng(seed)
    middle, around = side - reach * random.random(3), random.normal(size=(200, 3))
    around *= reach / np.linalg.norm(around, axis=1, keepdims=True)
    world.add("a", [middle])
    world.add("b", middle + around * np.repeat([[1 - 1e-8], [1 + 1e-8]], 100, axis=0))  # too fine for singles
    world.step()
    assert world.things("a").counters["seen"].tolist() == [100]


@pytest.mark.parametrize(
    ("keys", "space"),
    [
        ("lifespan: 2, flight: ", ""),
        ("flight: {ground: die}", ""),
        ("flight: ", "{max: [9, 9, 9], min: [-9, -9, 0.5], edge: remove}"),
    ],
)
def test_things_without_rules_can_still_leave(keys, space):
    bounds = f"world: {{bounds: {space}}}" if space else ""
    start = "start: {template: a, position: [0, 0, 1], velocity: [0, 0, -1]}"
    assert len(grow(f"templates: {{a: {{{keys}}}}}\n{start}\n{bounds}", 4).things()) == 0


def test_a_copied_bundle_points_at_its_own_arrays():
    world = grow("templates: {a: {flight: }}\nstart: {template: a, count: 9, spread: 3}", 1)
    simulation = logged_of(world).simulation
    original, simulation._state = simulation.state, copy.deepcopy(simulation.state)  # noqa: SLF001
    world.step()
    assert (original.header["step"][0], world.step_count) == (1, 2)


def test_numbas_inner_interfaces_are_those_that_the_helpers_compiler_expects():
    assert jit.helper_compiler is not None


@pytest.mark.parametrize(
    "change",
    [
        "del numba.core.types.misc.unliteral",
        "JITCodeLibrary._finalize_final_module = lambda library, old=JITCodeLibrary._finalize_final_module: "
        "old(library)",
    ],
)
def test_helpers_are_compiled_plainly_if_numbas_inner_interfaces_have_moved(change):
    script = f"import numba; from numba.core.codegen import JITCodeLibrary; numba.njit(lambda: 0)(); {change}\n"
    script += "from sgsandbox.kernels import jit, random_numbers as draws\n"
    script += "print(jit.helper_compiler, numba.njit(lambda: draws.uniform(5.0, 7))())"
    result = python("-c", script)
    assert result.stdout.split() == ["None", str(numba.njit(lambda: draws.uniform(5.0, 7))())], result.stderr


@pytest.mark.parametrize("values", [1, 2, 7, 1000])
def test_the_nearest_are_found_among_points_that_share_their_coordinates(values):
    rule = {"set": {"total": "sum(a, distance, nearest=5)"}}
    view = {"max_distance": 1e6, "max_angle": 180}
    world = grow(json.dumps({"templates": {"a": {"view": view, "counters": {"total": 0}, "rules": rule}}}))
    points = np.random.default_rng(values).integers(0, values, (700, 3)) + 1.0
    world.add("a", points)
    world.step()
    assert_close(world.things().counters["total"], cKDTree(points).query(points, 6)[0].sum(axis=1))
