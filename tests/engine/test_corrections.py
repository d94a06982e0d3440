"""What engine 2 corrects, and that what release 1 stored still grows as it did. Its hashes come from release 1."""

import json
import shutil

import numpy as np
import pytest
from scipy import stats

import sgsandbox as sg
from sgsandbox.app.model.document import Document
from sgsandbox.explore import sweep
from tests.support import SAMPLES, assert_close, fingerprint, grow, headings

AT_14, AT_24 = "fbcfd6d077e72be1", "16f8cd20e994148b"
WRAPS = "world: {bounds: {min: [0, 0, 0], max: [20, 20, 20], edge: wrap}}\n"


@pytest.mark.parametrize("angle", [5, 60, 120, 180])
@pytest.mark.parametrize("who", ["start: {template: a, %s}", "start: {template: b}"])
def test_jitter_is_even_over_its_cap(angle, who):
    copies = f"count: 4000, launch: 1, jitter: {angle}"
    text = f"templates: {{a: {{flight: }}, b: {{rules: {{produce: {{template: a, {copies}}}}}}}}}\n"
    x, y, z = grow(text + who.replace("%s", copies), "%s" not in who).things("a").velocity.T
    rim = np.cos(np.radians(angle))
    assert stats.kstest(z, "uniform", (rim, 1 - rim)).pvalue > 0.01
    assert stats.kstest(np.arctan2(y, x), "uniform", (-np.pi, 2 * np.pi)).pvalue > 0.01


@pytest.mark.parametrize(
    ("urge", "expected"),
    [("alignment: 1", [0, 0, 1]), ("urges: {toward: b, arrive: 27, weight: 1}", [1, 0, 0])],
)
def test_urges_start_from_the_velocity_after_a_turn(urge, expected):
    text = f"""
    templates:
      a: {{flight: {{preset: coast, max_acceleration: 9, max_velocity: 9, {urge}}}, rules: {{turn: {{yaw: 70}}}}}}
      b: {{flight: {{preset: coast}}}}
    start:
      - {{template: a, position: [0, 0, 5], velocity: [1, 0, 0]}}
      - {{template: b, position: [3, 0, 5], velocity: [0, 0, 1]}}
    """
    assert_close(grow(text, 1).things("a").velocity, expected)


@pytest.mark.parametrize("snap", ["false", "true"])
@pytest.mark.parametrize(("first", "pace"), [(1.5, 1), (15.5, 1), (3.5, -1), (2.5, 3)])
def test_a_limb_follows_the_way_that_was_flown_in_a_wrapping_world(first, pace, snap):
    text = f"""
templates:
  limb: {{pose: joined, size: [1, 1, 0], snap: {snap}}}
  tip: {{flight: {{preset: coast, max_velocity: 9}}, rules: [{{when: {{every: 13}}, produce: limb}}]}}
start: {{template: tip, position: [{first}, 5.5, 5.5], velocity: [{pace}, 0, 0]}}
"""
    limbs = grow(text + WRAPS, 26).things("limb")
    assert_close(limbs.size[:, 2], np.abs([12 * pace, 13 * pace]))
    assert_close(headings(limbs), [np.sign(pace), 0, 0])


def test_a_branch_that_is_born_beyond_the_edge_joins_its_stem():
    text = """
templates:
  limb: {pose: joined, size: [1, 1, 0]}
  stem: {rules: {produce: [limb, {template: tip, offset: [3, 0, 0], velocity: [1, 0, 0]}], die: true}}
  tip: {flight: {preset: coast}, rules: [{when: {age: 10}, produce: limb}]}
start: {template: stem, position: [19, 5, 5]}
"""
    assert_close(grow(text + WRAPS, 11).things("limb").size[1, 2], 12)


@pytest.mark.parametrize("seed", range(6))
def test_measures_do_not_depend_on_where_the_edges_lie(seed):
    random = np.random.default_rng(seed)
    points = random.random((60, 3)) * random.choice([6, 20], 3)

    def measures(shift):
        world = grow("templates: {a: {size: 3}}\n" + WRAPS)
        world.add("a", (points + shift) % 20)
        return world.metrics("height", "width", "pieces", "volume", "compactness")

    here, there = measures(0), measures(random.random(3) * 20)
    assert here == pytest.approx(there, rel=0.02) and (here["pieces"], here["width"]) == (
        there["pieces"],
        there["width"],
    )


@pytest.mark.parametrize(
    ("xs", "expected"),
    [
        ([0.5, 19.5], {"pieces": 1, "width": 3, "volume": 12}),
        ([1, 10], {"pieces": 2, "width": 11, "volume": 16}),
        (np.arange(0, 20, 1.25), {"pieces": 1, "width": 20, "volume": 80}),
    ],
)
def test_measures_across_an_edge(xs, expected):
    world = grow("templates: {a: {size: 2}}\n" + WRAPS)
    world.add("a", [[x, 0, 19.9] for x in xs])
    assert world.metrics(*expected) == pytest.approx(expected, rel=0.01)


def test_a_grammar_can_ask_for_engine_1(tmp_path):
    shutil.copy(SAMPLES / "nested.glb", tmp_path)
    (tmp_path / "old.yaml").write_text((SAMPLES / "corrected-1.yaml").read_text() + "engine: 1\n")
    world = sg.World(sg.load(tmp_path / "old.yaml"))
    world.step(24)
    assert (fingerprint(world), world.metrics("pieces", "width")) == (
        "2912c38f9fe13352",
        {"pieces": 31, "width": 8.133241},
    )


@pytest.mark.parametrize("again", [None, "again.sgworld", "again.glb"])
@pytest.mark.parametrize("sample", ["corrected-1.sgworld", "corrected-1.png"])
def test_what_release_1_stored_grows_on_alike_also_once_stored_again(sample, again, tmp_path):
    world = sg.World.open(SAMPLES / sample)
    if again:
        world.export(tmp_path / again)
        world = sg.World.open(tmp_path / again)
    assert fingerprint(world) == AT_14
    world.step(10)
    assert fingerprint(world) == AT_24


@pytest.mark.parametrize("sample", ["corrected-1.sgworld", "corrected-1.png"])
def test_the_window_keeps_it_on_engine_1_and_says_so(sample, open_window):
    window = open_window(SAMPLES / sample)
    window.run_to(2)
    window.run_to(24)
    assert fingerprint(window.world) == AT_24 and "\nengine: 1" in window.app.grammar.source.text


def test_unsaved_work_of_release_1_comes_back_on_engine_1():
    document = Document.open("tree")
    work = json.loads(json.dumps(document.unsaved_work()))
    engines = [Document.recover(work).session.grammar.engine]
    del work["engine"]
    assert [*engines, Document.recover(work).session.grammar.engine] == [2, 1]


def test_a_sweep_of_release_1_resumes_alike_and_its_grammars_grow_their_runs(tmp_path, jobs):
    out = shutil.copytree(SAMPLES / "corrected-sweep-1", tmp_path / "out")
    table = (out / "results.csv").read_bytes()
    sweep(sg.load(SAMPLES / "corrected-1.yaml"), {"engine": [0.3, 0.9]}, out=out, pictures=False)
    assert (out / "results.csv").read_bytes() == table and len(jobs) == 1
    assert sg.load(shutil.copy(out / "runs/0002.yaml", out / "runs/copy.yaml")).engine == 1
    world = sg.World(sg.load(out / "runs/0001.yaml"))
    world.step(24)
    assert fingerprint(world) == "cee97e91a95cb963"
