"""Scent fields, and counts and scents in formulas."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import sgsandbox as sg
from sgsandbox.export.image.picture import render_image
from sgsandbox.grammar.edit import copying
from sgsandbox.history.edits import Rewrite
from sgsandbox.render.device import offscreen_device
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.engine import plain_engine
from tests.support import assert_close, errors_of, fingerprint, grow

BOX = "world: {bounds: {min: [0, 0, 0], max: [20, 10, 6]}}\n"


@given(st.booleans(), st.booleans(), st.integers(0, 10), st.integers(0, 10), st.integers(0, 2**32))
def test_scent_is_laid_spread_and_smelled_as_numpy_has_it(flat, wraps, evaporation, diffusion, seed):
    scent = {"flat": flat, "cell": 2, "evaporation": evaporation / 10, "diffusion": diffusion / 10}
    rule = {"deposit": {"air": "x"}, "set": {"smelled": "scent(air)"}}
    bounds = {"min": [0, 0, 0], "max": [20, 10, 6], "edge": "wrap" if wraps else "bounce"}
    templates = {"a": {"counters": ["smelled"], "rules": rule}}
    world = grow(json.dumps({"scents": {"air": scent}, "templates": templates, "world": {"bounds": bounds}}))
    points = np.random.default_rng(seed).uniform(0, [20, 10, 6], (30, 3))
    world.add("a", points)
    cells = tuple((points // 2).astype(int).T[::-1])[flat:]
    expected = np.zeros((3, 5, 10)[flat:])
    for _ in range(3):
        world.step()
        assert_close(world.things().counters["smelled"], expected[cells], 1e-4)
        np.add.at(expected, cells, points[:, 0])
        flow = ndimage.laplace(expected, mode="wrap" if wraps else "nearest") / (2 * expected.ndim + 1)
        expected = (expected + diffusion / 10 * flow) * (1 - evaporation / 10)
        assert_close(world.scent("air"), expected, 1e-4)


def test_scent_is_laid_before_the_move_even_by_the_dying_and_never_goes_negative():
    text = """
scents: {air: {evaporation: 0}}
templates:
  a: {flight: {preset: coast}, rules: {deposit: {air: 3}, die: true}}
  b: {rules: {deposit: {air: -2}}}
start:
  - {template: a, position: [20, 0, 0], velocity: [-1, 0, 0]}
  - {template: b, position: [19.5, 0, 0]}
  - {template: a, position: [-3, 0, 0]}
"""
    assert [grow(BOX + text, steps).scent("air").sum() for steps in (1, 2)] == [1, 0]
    assert grow(BOX + text, 1).scent("air")[0, 19] == 1


def test_a_scent_fades_to_nothing():
    text = "scents: {air: {evaporation: 0.5}}\ntemplates: {a: {rules: {deposit: {air: 1}, die: true}}}\nstart: a"
    assert grow(BOX + text, 90).scent("air").any() and not grow(BOX + text, 110).scent("air").any()


@pytest.mark.parametrize("weight", [0.1, -0.1])
def test_an_urge_follows_or_flees_a_scent(weight):
    world = grow(
        f"""{BOX}
scents: {{air: {{flat: false, diffusion: 1}}}}
templates:
  rose: {{rules: {{deposit: {{air: 1}}}}}}
  bee: {{flight: {{preset: coast, urges: {{follow: air, weight: {weight}}}}}}}
start: [{{template: rose, position: [10.5, 5.5, 3.5]}}, {{template: bee, position: [12.5, 3.5, 2.5], step: 8}}]
""",
        9,
    )
    velocity = world.things("bee").velocity[0]
    assert velocity @ [-2, 2, 1] / 3 == pytest.approx(weight, rel=0.03)


def test_an_urge_can_smell_ahead():
    text = """
scents: {air: {diffusion: 1}}
templates:
  rose: {rules: {deposit: {air: 1}}}
  bee: {flight: {preset: coast, urges: {follow: air, ahead: 8}}}
start:
  - {template: rose, position: [10.5, 5.5, 0]}
  - {template: bee, position: [2.5, 3.5, 1], velocity: [0.5, 0, 0], step: 3}
"""
    assert_close(grow(BOX + text, 4).things("bee").velocity, [0.5, 0.1, 0])


def test_counts_in_formulas_reach_chances_products_and_flight():
    world = grow("""
templates:
  a:
    counters: [seen]
    flight: {preset: coast, max_velocity: 99, max_acceleration: 99, direction: near('big oak')}
    rules:
      - {set: {seen: sees(a)}, produce: {template: b, count: near("big oak")}}
      - {when: {chance: near('big oak') - 1}, produce: c}
  big oak:
  b:
  c:
start: [{template: a, count: 1200, box: 30}, {template: big oak, count: 500, box: 15}]
world: {ground: false}
""")
    before = world.things()
    _, near, seen = (part[:1200] for part in plain_engine.perception(world.grammar, before))
    oaks = near[:, 1200:].sum(axis=1)
    world.step()
    assert world.things("a").counters["seen"].tolist() == seen[:, :1200].sum(axis=1).tolist()
    assert np.bincount(world.things("b").parent, minlength=1200).tolist() == oaks.tolist()
    assert world.things("c").parent.tolist() == np.flatnonzero(oaks > 1).tolist()
    assert_close(world.things("a").velocity[:, 2], oaks)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scents: [air]", "1:10: a scent needs room with an end."),
        ("scents: {air: {min: [0, 0, 0]}}\n" + BOX, "needs both min and max"),
        ("scents: {air: {cell: 0.001}}\n" + BOX, "would have 200,000,000 cells"),
        ("scents: [air]\ntemplates: {a: {rules: {deposit: {aer: 1}}}}\n" + BOX, "no scent 'aer'. Did you mean 'air'?"),
        ("templates: {wood: {rules: {when: {test: sees(wod)}}}}", "no template. Did you mean 'wood'?"),
        ("templates: {a: {size: near(a)}}", "cannot use near here."),
        ("templates: {a: {rules: {consume: {template: a, within: sees(a)}}}}", "cannot use sees here."),
    ],
)
def test_errors(text, message):
    (error,) = errors_of(text)
    assert message in error


def test_scents_outlast_saving_and_a_changed_grammar(tmp_path):
    world, twin = (sg.World(sg.load("slime", overrides={"start.0.count": 1500})) for _ in range(2))
    twin.step(12)
    world.step(5)
    world.save(tmp_path / "w.sgworld")
    world = sg.World.open(tmp_path / "w.sgworld")
    world.set("scents.other", {"min": [0, 0, 0], "max": [5, 5, 0]})
    world.step(7)
    assert fingerprint(world) == fingerprint(twin)
    np.testing.assert_array_equal(world.scent("slime"), twin.scent("slime"))


def test_a_copied_template_counts_its_own_kind():
    grammar = sg.loads("templates: {a: {rules: {when: {test: sees(a) > near('b')}, die: true}}, b: }")
    assert copying.copy_of(grammar, "a", "a 2")["rules"][0]["when"]["test"] == "sees('a 2') > near('b')"
    assert copying.dependencies_of(grammar, "a") == ["a", "b"]


def test_each_scent_is_drawn_where_it_lies():
    text = """
scents: {red: {color: red, cell: 5}, blue: {color: blue, cell: 5, flat: false}}
templates: {a: {shape: none, rules: {deposit: {red: 99 * (x < 5), blue: 99 * (x > 5)}}}}
start: [{template: a, position: [2, 2, 0]}, {template: a, position: [18, 8, 5]}]
camera: {azimuth: 0, elevation: 90, target: [10, 5, 0], distance: 10 / 0.28675}
"""
    with offscreen_device() as device:
        picture = np.asarray(render_image(device, export_source(logged_of(grow(BOX + text, 1))), (200, 200)), float)
    assert_close([picture[125, 25], picture[75, 175]], [[220, 30, 30], [30, 30, 220]], 45)
    assert np.ptp(picture[75, 25]) < 20


CHIPS = """
templates:
  chip: {snap: true}
  straw: {snap: true}
  termite:
    size: 1 + laden
    flight: {preset: coast, random: 1, max_acceleration: 1, hops: surface}
    rules:
      - {when: {chance: 0.3}, take: {template: chip, within: 2}}
      - {when: {chance: 0.3}, take: {template: straw, within: 2}}
      - {when: {chance: 0.3}, drop: true}
      - {when: {chance: 0.3, carrying: [chip, straw]}, drop: true}
start:
  - {template: chip, grid: [6, 3, 1]}
  - {template: straw, grid: [6, 3, 1], position: [0, 3, 0]}
  - {template: termite, count: 25, position: [3, 3, 1]}
world: {bounds: {min: [0, 0, 0], max: [7, 7, 3]}}
"""


def test_carried_things_are_neither_lost_nor_doubled(tmp_path):
    world = grow(CHIPS)
    for step in range(150):
        world.step()
        if step == 60:
            world.save(tmp_path / "w.sgworld")
            world = sg.World.open(tmp_path / "w.sgworld")
            logged_of(world).apply(Rewrite(sg.loads(CHIPS.replace("templates:", "templates:\n  first:")).source))
        termites = world.things("termite")
        assert [world.count(name) + (termites.load == name).sum() for name in ("chip", "straw")] == [18, 18]
        assert termites.size[:, 0].tolist() == (1 + (termites.load != "")).tolist()
    assert world.metrics()["made"] > 300 and termites.counters == {}


def test_a_load_goes_through_become_and_not_to_products():
    text = """
templates:
  chip:
  a: {rules: [{take: chip}, {when: {carrying: chip}, produce: b, become: b}]}
  b: {rules: [{when: {age: 2}, drop: true}, {when: {age: 1, carrying: []}, die: true}]}
start: [chip, {template: a, position: [0.5, 0, 0]}]
"""
    assert grow(text, 2).things("b").load.tolist() == ["chip", ""]
    things = grow(text, 4).things()
    assert (things.template.tolist(), things.load.tolist(), things.position[1, 0]) == (["b", "chip"], ["", ""], 0.5)
