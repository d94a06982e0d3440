"""Steering a world from Python, and reading it as arrays."""

import numpy as np
import pytest
from PIL import Image

import sgsandbox as sg
from sgsandbox.storage import history_codec, recipe
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.support import SAMPLES, assert_close, fingerprint, grow, rows_of

YARD = """
world: {bounds: {min: [0, 0, 0], max: [20, 20, 10]}}
scents: {air: {cell: 5, flat: false}}
templates:
  hen: {flight: {preset: coast}, counters: {rank: 1, seen: 0, scale: 7}, rules: {set: {seen: near(post)}}}
  post: {lifespan: 20}
  brick: {snap: true}
start:
  - {template: hen, points: [[1, 1, 1], [5, 5, 5], [9, 9, 9]]}
  - {template: post, position: [15, 15, 5]}
  - {template: brick, points: [[0, 0, 0], [1, 0, 0]]}
"""


def steered():
    world = grow(YARD, 2)
    for step in range(3):
        world.update([2, 0], velocity=[[0.1 * step, 0, 0], [0, 0.3, 0]], counters={"rank": step})
        world.step()
    world.update(3, position=[5, 5, 5.5], scale=3)
    world.add("hen", [[3, 3, 3], [4, 4, 4]], scales=[2, 0.5], counters={"rank": [8, 9]})
    world.set_scent("air", np.arange(32).reshape(2, 4, 4))
    world.step(2)
    return world


def state_of(world):
    return fingerprint(world), world.scent("air").tobytes()


def test_update_changes_what_it_names_and_nothing_else():
    world = grow(YARD, 2)
    world.update([2, 0], position=[[7, 7, 7], [2, 2, 2]], velocity=[0.5, 0, 0], scale=2, counters={"scale": [3, 4]})
    hens = world.things("hen")
    assert_close(hens.position, [[2] * 3, [5] * 3, [7] * 3])
    assert (hens.scale.tolist(), hens.counters["scale"].tolist(), hens.age.tolist()) == ([2, 1, 2], [4, 7, 3], [2] * 3)
    world.step()
    assert world.things("hen").position[:, 0].tolist() == [2.5, 5, 7.5]


def test_a_moved_block_is_sensed_in_its_new_place_and_expires_on_time():
    world = steered()
    assert world.things("hen").counters["seen"].tolist() == [0, 1, 0, 0, 0]
    world.step(12)
    assert world.count("post") == 1
    world.step()
    assert world.count("post") == 0


def test_added_things_get_their_scales_and_counters():
    hens = steered().things("hen")
    assert (hens.scale[3:].tolist(), hens.counters["rank"][3:].tolist(), hens.counters["scale"][3]) == (
        [2, 0.5],
        [8, 9],
        7,
    )


def test_blocks_that_snap_go_to_the_middles_of_cells_and_may_swap():
    world = grow(YARD)
    world.update([4, 5], position=[[1.9, 0.2, 0], [0, 0, 0.7]])
    assert_close(world.things("brick").position, [[1.5, 0.5, 0.5], [0.5, 0.5, 0.5]])


@pytest.mark.parametrize(
    ("ids", "values", "cause"),
    [
        ([0, 99], {"scale": 2}, "No living thing has the id 99"),
        ([1, 0, 1], {"scale": 2}, "id 1 is given twice"),
        ([0.5], {"scale": 2}, "whole numbers"),
        ([0, 1], {"position": [[1, 1, 1]] * 3}, "3 positions for 2 ids"),
        ([0, 1], {"position": [1, 1]}, r"as \[x, y, z\]"),
        ([0], {"position": [1, 1, 1], "velocity": [0, np.nan, 0]}, "finite"),
        ([0], {"scale": -1}, "from 0 to"),
        ([0], {"scale": 1j}, "from 0 to"),
        ([0], {"scale": 2, "counters": {"rnk": 1}}, "no counter 'rnk'. Did you mean 'rank'"),
        ([0], {"counters": {"rank": "high"}}, "values of 'rank'"),
        ([0], {"counters": [1]}, "by name"),
        ([0, 3], {"velocity": [1, 0, 0]}, "'post' is a block"),
        ([0, 4], {"position": [1.2, 0, 0]}, "share the lattice cell"),
    ],
)
def test_bad_input_changes_nothing(ids, values, cause):
    world = grow(YARD, 1)
    before = fingerprint(world)
    with pytest.raises(sg.InputError, match=cause):
        world.update(ids, **values)
    assert fingerprint(world) == before and not world.snapshot().history.log


def test_what_is_on_a_terrain_stays_on_it():
    world = sg.World(sg.load("termites"))
    chip = world.things("chip").id[0]
    with pytest.raises(sg.InputError, match="must stay on it"):
        world.update(chip, position=[-3, 0, 0])
    world.update(chip, position=[3.2, 4.9, 7])
    assert_close(world.things("chip").position[0], [3.5, 4.5, 0])


def test_a_scent_is_written_as_it_is_read():
    world = grow(YARD, 1)
    world.set_scent("air", amounts := np.arange(32.0).reshape(2, 4, 4))
    assert (world.scent("air") == amounts).all()
    world.set_scent("air", 3)
    for bad in (amounts.T, -amounts, "much"):
        with pytest.raises(sg.InputError, match=r"shape \(2, 4, 4\)"):
            world.set_scent("air", bad)
    assert (world.scent("air") == 3).all()


def test_the_log_keeps_its_own_copies():
    world, velocities = grow(YARD), np.ones((3, 3))
    world.update([0, 1, 2], velocity=velocities)
    velocities[:] = 0
    assert world.snapshot().history.log[0].edit.values["velocity"].all()


@pytest.mark.parametrize("name", ["kept.sgworld", "kept.glb"])
def test_saves_and_recipes_replay_the_edits(name, tmp_path):
    world = steered()
    world.export(tmp_path / name)
    sg.World.open(tmp_path / name).export(tmp_path / "again.glb")
    assert state_of(sg.World.open(tmp_path / "again.glb")) == state_of(world)


@pytest.mark.parametrize("name", ["steered-2.sgworld", "steered-2.glb"])
def test_the_samples_of_format_2_still_open(name):
    """They are never written again."""
    assert state_of(sg.World.open(SAMPLES / name)) == state_of(steered())


def test_a_log_that_outgrows_a_recipe_is_left_out_of_it_but_is_saved(monkeypatch, tmp_path):
    world = grow("templates: {a: {flight: }}\nstart: {template: a, count: 100, spread: 50}")
    for _ in range(50):
        world.update(world.things().id, velocity=np.ones((100, 3)))
        world.step()
    arrays = history_codec.encode(world.snapshot().history)[1]
    assert (len(arrays["edits.ids"]), len(arrays["edits.values"])) == (100, 50 * 300)
    monkeypatch.setattr(recipe, "MOST_BYTES", 100_000)
    with pytest.warns(sg.WorldWarning, match="no recipe"):
        assert export_source(logged_of(world)).recipe() == ""
    world.save(tmp_path / "all.sgworld")
    assert len(sg.World.open(tmp_path / "all.sgworld").snapshot().history.log) == 50


def test_columns_are_those_of_the_table(tmp_path):
    world = steered()
    world.export(tmp_path / "things.csv")
    rows, columns = rows_of(tmp_path / "things.csv"), world.things().columns()
    assert list(columns) == list(rows[0]) and {column.shape for column in columns.values()} == {(8,)}
    assert all([row[name] for row in rows] == list(map(str, columns[name].tolist())) for name in columns)


@pytest.mark.parametrize("edge", ["wrap", "bounce"])
def test_neighbours_are_those_that_a_query_sums_over(edge):
    world = grow(f"""
    world: {{bounds: {{min: [-5, -5, 0], max: [5, 5, 4], edge: {edge}}}}}
    templates:
      b:
      a: {{counters: [pull], rules: {{set: {{pull: "sum([a, b], offset.x * distance, within=2.5)"}}}}}}
    start: [{{template: b, count: 60, box: [10, 10, 4], position: [0, 0, 2]}},
            {{template: a, count: 40, box: [10, 10, 4], position: [0, 0, 2]}}]
    """)
    found = world.neighbours(2.5, "a")
    world.step()
    assert_close(
        np.bincount(found.indices[:, 0], found.offset[:, 0] * found.distance, 40), world.things("a").counters["pull"]
    )
    assert (found.ids == found.indices + np.array([60, 0])).all() and found.ids.tolist() == sorted(found.ids.tolist())
    assert len(world.neighbours(0)) == 0 and world.links().shape == (0, 2)


def test_too_many_neighbours_are_refused():
    with pytest.raises(sg.InputError, match="Look less far"):
        grow("templates: [a]\nstart: {template: a, count: 8000, spread: 9}").neighbours(99)


def test_a_picture_has_the_pixels_of_the_png(tmp_path):
    world, options = steered(), {"size": (96, 64), "view": "top", "transparent": True}
    world.export(tmp_path / "yard.png", **options)
    with Image.open(tmp_path / "yard.png") as written:
        assert np.array_equal(world.picture(**options), written) and np.ptp(written) > 100


def test_a_grammars_yaml_has_its_overrides_its_includes_and_its_comments():
    grammar = sg.load("ants-trails-large", overrides={"seed": 77})
    text = grammar.to_yaml()
    assert text.startswith("# ") and "include" not in sg.loads(text).written.entries
    assert vars(sg.loads(text)).items() >= {key: vars(grammar)[key] for key in ("seed", "templates", "terrain")}.items()
