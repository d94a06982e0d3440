"""Vectors in formulas, `let`, and flight by formula."""

import json
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.support import assert_close, errors_of, grow

V, W = np.array([1.0, -2.0, 2.0]), np.array([0.5, 3.0, 4.0])


def flown(flight, *, let=None, count=1, steps=1, seed=0, **document):
    """It starts at W with the velocity V."""
    template = {"flight": flight, "let": let or {}, "counters": {"n": 2}}
    start = {"template": "a", "count": count, "position": W.tolist(), "velocity": V.tolist()}
    return grow(
        json.dumps({"templates": {"a": template}, "start": start, "world": {"ground": False}, **document}),
        steps,
        seed=seed,
    ).things()


def turn(axis, degrees):
    return Rotation.from_rotvec(np.radians(degrees) * axis / np.linalg.norm(axis)).apply(V)


CASES = {
    "v + w - -v": 2 * V + W,
    "n * v + w * n + v / n": 2.5 * V + 2 * W,
    "v / (n - 2)": 0 * V,
    "v if n > 2 else w": W,
    "vector(v.z, w.x, (v + w).y)": [2, 0.5, 1],
    "vector(length(v), dot(v, w), atan2(v.y, -v.x))": [3, V @ W, np.degrees(np.arctan2(-2, -1))],
    "vector(tanh(n), tanh(-n / 1e4), mix(n, 10, 0.25))": [np.tanh(2), np.tanh(-2e-4), 4],
    "unit(v) + unit(v - v)": V / 3,
    "cross(v, w)": np.cross(V, W),
    "limit(v, n) + limit(w, 99) + limit(v, -n)": V * 2 / 3 + W,
    "mix(v, w, n)": V + 2 * (W - V),
    "rotated(v, w, 35 * n)": turn(W, 70),
    "rotated(v, 0 * w, 35 * n)": V,
    "turned(v, w, 5 * n)": turn(np.cross(V, W), 10),
    "turned(v, w, 90 * n)": 3 * W / np.linalg.norm(W),
    "turned(v, w - w, 90) + turned(v - v, w, 90)": V,
    "turned(v, -v, 90 * n)": -V,
}


@pytest.mark.parametrize("formula", CASES)
def test_a_function_gives_the_same_on_loading_in_a_step_and_in_a_query(formula):
    assert_close(flown({"velocity": formula}, let={"v": "velocity", "w": "position"}).velocity, CASES[formula], 1e-12)
    assert_close(flown({"velocity": formula}, let={"v": V.tolist(), "w": W.tolist()}).velocity, CASES[formula], 1e-12)
    of_other = formula.replace("v.", "(v).").replace("w.", "(w).")
    of_other = "".join(
        {"v": "other.velocity", "w": "other.position"}.get(word, word) for word in re.split(r"(\w+)", of_other)
    )
    assert_close(flown({"velocity": f"mean(a, {of_other})"}, count=2).velocity, CASES[formula], 1e-12)


def test_a_thing_knows_its_heading_and_id():
    assert_close(flown({"velocity": "ahead * id"}, count=3).velocity, np.outer([0, 1, 2], V / 3))


def test_draws_have_their_distributions_and_are_new_in_each_step():
    normal = flown({"velocity": "vector(normal(5, 2), normal(0, 1), 0)"}, count=20_000).velocity
    assert_close([*normal.mean(axis=0), *normal.std(axis=0)], [5, 0, 0, 2, 1, 0], 0.05)
    assert abs(np.corrcoef(normal[:, :2].T)[0, 1]) < 0.03 and (np.abs(normal[:, 1]) > 2).mean() == pytest.approx(
        0.0455, abs=0.006
    )
    first, second = (
        flown({"velocity": "way"}, let={"way": "random_direction()"}, count=20_000, steps=n).velocity for n in (1, 2)
    )
    assert_close(np.linalg.norm(first, axis=1), 1, 1e-12)
    assert_close([*first.mean(axis=0), *first.var(axis=0), (first * second).mean()], [0, 0, 0, *[1 / 3] * 3, 0], 0.02)


def test_a_let_is_drawn_once_however_often_it_is_used():
    assert_close(flown({"velocity": "way - twin"}, let={"way": "random_direction()", "twin": "way"}).velocity, 0, 0)


def test_noise_is_smooth_and_depends_on_the_seed_alone():
    def line(**options):
        return flown({"velocity": "vector(noise(vector(id / 100, 0.3, -7)), 0, 0)"}, count=5000, **options).velocity[
            :, 0
        ]

    assert -1 <= line().min() < -0.4 and 0.4 < line().max() <= 1 and np.abs(np.diff(line())).max() < 0.05
    assert (line() == line(steps=3)).all() and (line() != line(seed=1)).any()


def test_velocity_passes_no_clamp_but_keeps_to_the_plane_and_the_bounds():
    assert_close(flown({"velocity": "100 * velocity", "plane": "xy"}).velocity, [100, -200, 0])
    walls = {"bounds": {"min": [-1, -9, 0], "max": [1, 9, 9]}}
    assert_close(flown({"velocity": "velocity"}, world=walls).velocity, [-1, -2, 2])


def test_a_vector_urge_adds_to_the_others():
    flight = {
        "preset": "coast",
        "max_velocity": 9,
        "max_acceleration": 9,
        "urges": [{"vector": "position", "weight": 0.5}, {"vector": [0, 0, 1], "weight": 2}],
    }
    assert_close(flown(flight).velocity, V + 0.5 * W + [0, 0, 2])


def test_extends_merges_lets_and_the_heir_chooses_its_way_of_flying():
    things = grow(
        """
        templates:
          a: {let: {pace: 1, way: "vector(pace, 0, 0)"}, flight: {velocity: way}}
          b: {extends: a, let: {pace: 3}}
          c: {extends: a, flight: {preset: coast}}
          d: {extends: c, flight: {velocity: 2 * way}}
        start: [a, b, c, d]
        """,
        1,
    ).things()
    assert things.velocity[:, 0].tolist() == [1, 3, 0, 2]


def test_a_vector_formula_goes_wherever_three_numbers_go():
    world = grow(
        """
        parameters: {gap: 2}
        templates:
          a: {size: "vector(1, 2, 3) * scale / 2", flight: {preset: coast, urges: {toward: 2 * position, weight: 0}},
              rules: {produce: {template: b, offset: 3 * unit(position)}}}
          b:
        start: {template: a, position: "rotated(vector(gap, 0, 0), vector(0, 0, 1), 90 * index)", count: 2, scale: 2}
        """,
        1,
    )
    assert_close(world.things("b").position, [[8, 0, 0], [0, 8, 0]])
    assert_close(world.things("a").size, [2, 4, 6])


def test_own_names_hide_the_new_built_in_ones():
    things = grow(
        "parameters: {offset: 2, id: 3}\ntemplates: {a: {counters: {velocity: offset * id}, size: velocity}}\nstart: a"
    ).things()
    assert_close(things.size, 6)


@pytest.mark.parametrize(
    ("lines", "cause", "remedy"),
    [
        ("flight: {velocity: 2 * speed}", "is a number, where a vector belongs", "multiply a vector by it"),
        ("flight: {velocity: velocity + 1}", "has the number '1' where a vector belongs", "vector(a, b, c)"),
        ("flight: {cohesion: velocity}", "is a vector, where a number belongs", "length(...)"),
        ("let: {p: 'most(a, offset)'}", "has the vector 'offset' where a number belongs", ".z"),
        ("let: {p: 'sum(a, 1, withn=2)'}", "the keyword 'withn'", "Did you mean 'within'?"),
        ("let: {p: 'sum(a, other.enrgy)'}", "other.enrgy, which is no counter", "Did you mean 'energy'?"),
        ("let: {p: q + 1, q: 2}", "'q', which comes later in let", "Move it above"),
        ("let: {p: p + 1}", "which is itself", "use a counter"),
        ("let: {p: length(offset)}", "uses offset outside a query", "mean(WHO, offset)"),
        ("let: {p: 'sum(a, 1, within=distance)'}", "uses distance outside a query's value or where", "one of"),
        ("let: {p: 'mean(a, other.velocity[0])'}", "an index on the vector 'other.velocity'", "Write .x"),
        ("let: {p: 'sum(a, sees(a))'}", "inside another query", "under let"),
        ("let: {p: 'sum([a, bee], 1)'}", "'bee', which is no template", "a"),
        ("let: {p: velocity * velocity}", "multiplies two vectors", "dot(v, w)"),
        ("let: {energy: 1}", "already a counter", "another name"),
        ("flight: {velocity: velocity, cohesion: 1}", "cohesion has no effect beside velocity", "Remove it"),
        ("flight: {velocity: velocity, max_velocity: 1}", "max_velocity has no effect", "Remove it"),
        ("let: {p: sum([a], 1)}", "not valid YAML", "needs quotes"),
    ],
)
def test_a_slip_gets_its_place_and_a_remedy(lines, cause, remedy):
    [message] = errors_of(f"templates:\n  a:\n    counters: [energy]\n    {lines}")
    assert message.startswith("<text>:4:") and cause in message and remedy in message
