"""Queries over neighbours, against a plain version."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree

import sgsandbox as sg
from sgsandbox.engine.stages.sensing import sense
from sgsandbox.world import logged_of
from tests.support import assert_close, fingerprint, grow

SIDE = 7.3
NAMES = ["owl", "big hawk", "stone"]


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


# Each formula, and the same for a dict of the observer's values and one of the other's.
NUMBERS = {
    "distance": lambda own, other: other["distance"],
    "other.rank - rank": lambda own, other: other["rank"] - own["rank"],
    "other.id * 3 + other.age": lambda own, other: other["id"] * 3 + 1,
    "other.scale / (distance - 1)": lambda own, other: other["scale"] / ((other["distance"] - 1) or math.inf),
    "dot(offset, other.velocity) + other.generation": lambda own, other: other["offset"] @ other["velocity"],
    "exp(-distance^2) * other.position.z": lambda own, other: (
        math.exp(-(other["distance"] ** 2)) * other["position"][2]
    ),
    "min(offset.x, abs(offset.y)) if other.rank else -id": lambda own, other: (
        min(other["offset"][0], abs(other["offset"][1])) if other["rank"] else -own["id"]
    ),
}
VECTORS = {
    "unit(offset)": lambda own, other: unit(other["offset"]),
    "other.velocity - velocity": lambda own, other: other["velocity"] - own["velocity"],
    "cross(offset, position) * other.rank": lambda own, other: (
        np.cross(other["offset"], own["position"]) * other["rank"]
    ),
}
TESTS = {
    "other.rank > rank": lambda own, other: other["rank"] > own["rank"],
    "other.id % 2": lambda own, other: other["id"] % 2,
    "offset.z = 0 or other.rank <= 1": lambda own, other: other["offset"][2] == 0 or other["rank"] <= 1,
}
KEYWORDS = {
    "within": st.sampled_from(["0", "1", "2.5", "1 + rank", "1e9"]),
    "beyond": st.sampled_from(["0", "1", "rank / 2"]),
    "angle": st.sampled_from(["0", "45", "90", "135", "180", "50 * rank"]),
    "nearest": st.sampled_from(["0", "1", "3", "rank", "40", "1000"]),
    "where": st.sampled_from(list(TESTS)),
}


@st.composite
def queries(draw):
    aggregate = draw(st.sampled_from(["sum", "mean", "least", "most", "nearest", "sees"]))
    values = NUMBERS if aggregate in ("least", "most") else NUMBERS | VECTORS
    who = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3))
    return aggregate, who, draw(st.sampled_from(list(values))), draw(st.fixed_dictionaries({}, optional=KEYWORDS))


def written(aggregate, who, value, keywords):
    arguments = [str(who), *[value] * (aggregate != "sees"), *(f"{key}={text}" for key, text in keywords.items())]
    call = f"{aggregate}({', '.join(arguments)})"
    return f"dot({call}, vector(1, 3, -7))" if value in VECTORS and aggregate != "sees" else call


def is_seen(own, other, angle):
    lengths = other["distance"] * np.linalg.norm(own["velocity"])
    is_ahead = other["offset"] @ own["velocity"] >= math.cos(math.radians(min(angle, 180))) * lengths - 1e-9
    return is_ahead or other["distance"] <= 1


def plain(query, own, things, wraps):
    aggregate, who, value, keywords = query
    numbers = {key: eval(text, {"rank": own["rank"]}) for key, text in keywords.items() if key != "where"}
    chosen = []
    for thing in (thing for thing in things if thing is not own and thing["template"] in who):
        offset = thing["position"] - own["position"]
        offset = offset - SIDE * np.round(offset / SIDE) * wraps
        other = thing | {"offset": offset, "distance": math.sqrt(sum(offset * offset))}
        is_in_range = numbers.get("beyond", -1) < other["distance"] <= numbers.get("within", 3)
        passes = "where" not in keywords or TESTS[keywords["where"]](own, other)
        if is_in_range and passes and is_seen(own, other, numbers.get("angle", 100)):
            chosen.append(other)
    chosen.sort(key=lambda other: (sum(other["offset"] * other["offset"]), other["id"]))
    chosen = chosen[: int(numbers.get("nearest", len(chosen)))]
    terms = [
        np.sum((NUMBERS | VECTORS)[value](own, other) * np.array([1, 3, -7] if value in VECTORS else 1))
        for other in chosen
    ]
    combine = {"sum": sum, "mean": np.mean, "least": min, "most": max, "nearest": lambda terms: terms[0], "sees": len}
    return combine[aggregate](terms) if terms else 0


@settings(max_examples=150)
@given(
    st.lists(queries(), min_size=1, max_size=3),
    st.sampled_from([2, 30, 200]),
    st.booleans(),
    st.booleans(),
    st.integers(0, 99),
)
def test_random_queries_agree_with_a_plain_version(asked, count, wraps, has_ties, seed):
    dice = np.random.default_rng(seed)
    results = {f"result{index}": written(*query) for index, query in enumerate(asked)}
    observer = {
        "view": {"max_distance": 3, "max_angle": 100},
        "flight": {},
        "counters": ["rank", *results],
        "rules": {"set": results},
    }
    bounds = {"bounds": {"min": [0] * 3, "max": [SIDE] * 3, "edge": "wrap"}} if wraps else {}
    world = grow(json.dumps({"templates": {"owl": observer, "big hawk": {"flight": {}}, "stone": {}}, "world": bounds}))
    things = []
    for identity in range(count):
        name = NAMES[dice.integers(3) * (identity > 0)]
        position, velocity = dice.uniform(0, 7, 3), dice.normal(size=3) * (name != "stone") * (identity % 7 != 3)
        if has_ties:
            position, velocity = np.floor(position), np.round(velocity)
        rank, scale = float(dice.integers(4)), float(dice.integers(1, 4))
        world.add(name, position, velocities=velocity, scales=scale, counters={"rank": rank})
        things.append(
            {"id": identity, "template": name, "position": position, "velocity": velocity, "rank": rank, "scale": scale}
        )
    world.step()
    counters = world.things().counters
    for own in [thing for thing in things if thing["template"] == "owl"][:8]:
        for name, query in zip(results, asked, strict=True):
            expected = np.clip(plain(query, own, things, wraps), -1e6, 1e6)
            assert counters[name][own["id"]] == pytest.approx(expected, rel=1e-9, abs=1e-9), results[name]


SUMMING = """
templates:
  eye: {counters: [total], view: {max_distance: 99}, let: {found: "sum(dot, other.term)"},
        rules: {set: {total: found / 1e6}}}
  dot: {counters: [term]}
start: eye
"""


@pytest.mark.parametrize("count", [5, 2048, 2049, 30_000])
def test_a_sum_has_the_same_bits_in_any_order(count):
    dice = np.random.default_rng(count)
    terms, totals = 10 ** dice.uniform(-6, 6, count) * dice.choice([-1, 1], count), set()
    for _ in range(3):
        world = grow(SUMMING)
        world.add("dot", dice.uniform(0, 50, (count, 3)), counters={"term": dice.permutation(terms)})
        world.step()
        totals.add(world.things("eye").counters["total"][0])
    [total] = totals
    assert abs(total * 1e6 - math.fsum(terms)) < 1e-6 * np.abs(terms).max()


def test_the_nearest_is_right_while_blocks_come_go_and_are_moved():
    world = grow("""
    world: {ground: false}
    templates:
      eye: {flight: {velocity: "random_direction()"}, view: {max_distance: 1e6, max_angle: 180}, counters: [gap],
            rules: {set: {gap: "most(mark, distance, nearest=3)"}}}
      pen: {flight: {velocity: 3 * random_direction()}, rules: [{produce: mark}, {when: {chance: 0.2}, produce: seed}]}
      seed: {rules: {when: {age: 2}, become: mark}}
      mark: {lifespan: "random(3, 30)"}
    start: [{template: eye, count: 20, spread: 40}, {template: pen, count: 150}, {template: mark, count: 5, box: 9}]
    """)
    for step in range(70):
        if step % 9 == 8:
            world.update(world.things("mark").id[::7], position=world.things("eye").position[0] + step / 50)
        expected = cKDTree(world.things("mark").position).query(world.things("eye").position, 3)[0][:, 2]
        world.step()
        assert_close(world.things("eye").counters["gap"], expected, 1e-9)


SPREADS = {
    "even": lambda dice, count: dice.uniform(0, 64, (count, 3)),
    "lattice": lambda dice, count: dice.integers(0, 16, (count, 3)) * 4.0,
    "clumps": lambda dice, count: 32 + dice.normal(size=(count, 3)) * 10.0 ** -dice.integers(0, 9, (count, 1)),
    "line": lambda dice, count: dice.uniform(0, 64, (count, 1)) * [1, 0, 0],
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(("count", "most", "wraps"), [(257, 1, True), (2049, 300, False), (17_000, 7, True)])
def test_the_nearest_are_right_in_a_deep_tree(spread, count, most, wraps):
    world = grow(f"""
    world: {{ground: false, {"bounds: {min: [0, 0, 0], max: [64, 64, 64], edge: wrap}" * wraps}}}
    templates:
      a: {{flight: {{}}, view: {{max_distance: 1e6, max_angle: 180}}, counters: [ids],
          rules: {{set: {{ids: "mean(a, other.id, nearest={most}, beyond=0)"}}}}}}
    """)
    points = SPREADS[spread](np.random.default_rng(count), count)
    world.add("a", points)
    world.step()
    found = world.things().counters["ids"]
    for own in range(0, count, count // 40):
        offsets = points - points[own]
        squared = ((offsets - 64 * np.round(offsets / 64) * wraps) ** 2).sum(axis=1)
        order = np.argsort(squared, kind="stable")
        assert found[own] == pytest.approx(order[squared[order] > 0][:most].mean(), abs=1e-6)


def test_an_agent_that_became_a_block_has_no_velocity():
    world = grow("""
    templates:
      eye: {counters: [seen], view: {max_distance: 99}, rules: {set: {seen: "sum([seed, stone], other.velocity.z)"}}}
      seed: {flight: {velocity: "vector(0, 0, 2)"}, rules: {when: {age: 2}, become: stone}}
      stone:
    start: [eye, seed]
    """)
    world.step(2)
    assert world.things("eye").counters["seen"] == [2]
    world.step()
    assert world.things("eye").counters["seen"] == [0]


def test_queries_with_one_who_share_one_search():
    model = logged_of(sg.World(sg.load("couzin"))).simulation.compiled.model
    assert (len(model.filters), len(model.searches), len(model.grids)) == (3, 1, 1)


def test_a_changed_number_compiles_nothing():
    world = sg.World(sg.load("couzin"))
    world.step()
    world.set("zone", 7)
    world.set("templates.fish.let.join", "mean(fish, offset, nearest=4)")
    world.step()
    assert len(sense.signatures) == 1


def test_a_query_in_a_product_can_use_the_index_of_its_copy():
    world = grow(
        """
        templates:
          post:
          flag: {counters: [gap]}
          eye:
            view: {max_distance: 99}
            rules:
              produce:
                - flag
                - template: flag
                  count: 3
                  offset: 0.5 * nearest(post, offset, where=other.id > index)
                  set: {gap: "sees(post, within=3 * count)"}
        start: [eye, {template: post, points: [[2, 0, 0], [0, 4, 0], [0, 0, 10]]}]
        """,
        1,
    )
    assert_close(world.things("flag").position, [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 5]])
    assert world.things("flag").counters["gap"].tolist() == [0, 2, 2, 2]


def test_a_draw_in_a_query_is_new_for_each_neighbour_and_step():
    world = grow("""
    templates: {dot: , eye: {counters: [share, gap], let: {half: "sees(dot, where=random() < 0.5)"},
                rules: {set: {share: half / 2000, gap: "most(dot, random()) - least(dot, random())"}}}}
    start: [eye, {template: dot, count: 2000, spread: 3}]
    """)
    shares = []
    for _ in range(4):
        world.step()
        shares.append(world.things("eye").counters["share"][0])
    assert len(set(shares)) > 1 and np.allclose(shares, 0.5, atol=0.05)
    assert world.things("eye").counters["gap"][0] > 0.99


def test_naming_a_query_under_let_changes_no_bit():
    text = "templates: {{a: {{let: {{near_by: '{}'}}, flight: {{urges: {{vector: '{}'}}}}}}}}\n"
    text += "start: {{template: a, count: 50, spread: 5}}"
    query = "mean(a, cross(offset, other.velocity), nearest=4)"
    assert fingerprint(grow(text.format(query, "near_by"), 9)) == fingerprint(grow(text.format(0, query), 9))
