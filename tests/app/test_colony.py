"""Painting a terrain, the layers over it, and the Mind tab."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sgsandbox as sg
from sgsandbox.app.model.cells import cells_along
from sgsandbox.app.model.document import Document
from sgsandbox.app.model.frames import DELIVERED
from sgsandbox.app.model.session import PickedThing
from tests.support import cells, fingerprint

YARD = """
scents: {marks: {edges: true}}
templates:
  rock: {role: fixed}
  nest: {role: nest}
  food: {role: food}
  ant: {mind: {goals: {edge_steps: 1, scent: marks}}}
terrain:
  size: [20, 12]
  shapes:
    - {template: nest, at: [2, 5]}
    - {template: food, at: [17, 5]}
    - {template: rock, at: [6, 9], to: [8, 9]}
    - {template: ant, at: nest, count: 12}
camera: {elevation: 70}
"""


@pytest.fixture
def yard(open_window, tmp_path):
    (tmp_path / "yard.yaml").write_text(YARD)
    return open_window(tmp_path / "yard.yaml")


def cells_of(world, template):
    return set(cells(world, template))


def regrown(window):
    world = sg.World(sg.loads(window.app.grammar.source.text))
    world.step(window.session.step)
    return world


def inspect(window, template):
    things = window.world.things(template)
    window.app.inspect(PickedThing(int(things.id[0]), template, things.position[0], 0))
    window.settle()


@given(*[st.tuples(st.integers(-9, 9), st.integers(-9, 9))] * 2)
def test_a_stroke_has_no_gap_at_a_corner(start, end):
    stroke = np.array([start, *cells_along(start, end)])
    assert tuple(stroke[-1]) == end
    assert np.abs(np.diff(stroke, axis=0)).sum(axis=1).tolist() == [1] * np.abs(np.subtract(end, start)).sum()


def test_a_colony_runs_once_it_is_opened():
    session = Document.open("ants-goals").session
    session.runner.close()
    assert session.running


def test_a_wall_painted_during_the_run_is_walked_round_and_is_in_the_text(yard):
    yard.run_to(300)
    assert yard.world.metrics()["shortest_path"] == 15
    yard.click("##template rock")
    yard.drag(yard.at(12.5, -3, 0), yard.at(12.5, 9.5, 0))
    wall = {(12, y) for y in range(10)}
    assert cells_of(yard.world, "rock") == wall | {(6, 9), (7, 9), (8, 9)}
    assert yard.world.metrics()["shortest_path"] == 16  # 9 to the end of the wall, 2 around it and 5 back
    yard.run_to(350)
    before = yard.world.metrics()["delivered"]
    for step in range(400, 600, 50):
        yard.run_to(step)
        assert not cells_of(yard.world, "ant") & wall
    assert yard.world.metrics()["delivered"] > before + 30
    assert fingerprint(regrown(yard)) == fingerprint(yard.world)
    yard.key("control", "z")
    assert yard.world.count("rock") == 3


def test_food_nests_and_ants_are_painted_too_and_only_on_the_terrain(yard):
    for row, name in enumerate(("food", "nest", "ant")):
        count = yard.world.count(name)
        yard.click(f"##template {name}")
        yard.drag(yard.at(9.5, row + 0.5, 0), yard.at(11.5, row + 0.5, 0))
        yard.click(yard.at(14.2, row + 0.8, 0))
        assert yard.world.count(name) == count + 4
        assert cells_of(yard.world, name) >= {(9, row), (10, row), (11, row), (14, row)}
    yard.click(yard.at(15, -1.5, 0))
    assert "needs the terrain" in yard.app.notice.text


def test_a_stroke_spares_the_nest_and_a_taken_cell_says_so(yard):
    yard.click("##template rock")
    yard.drag(yard.at(1.5, 5.5, 0), yard.at(3.5, 5.5, 0))
    assert {(x, y) for x, y in cells_of(yard.world, "rock") if y == 5} == {(1, 5), (3, 5)}
    yard.click("##template food")
    yard.click(yard.at(7.5, 9.5, 0))
    assert "taken" in yard.app.notice.text and len(yard.world.grammar.start) == 1


def test_what_is_erased_or_moved_stays_so_after_a_restart(yard):
    yard.click("##template rock")
    yard.drag(yard.at(12.5, 1.5, 0), yard.at(14.5, 1.5, 0))
    yard.key("escape")
    yard.run_to(2)
    for spot in ((13.5, 1.5, 0.9), (7.5, 9.5, 0.9), (6.5, 9.5, 0.9)):
        yard.point(yard.at(*spot))
        yard.key("delete")
    yard.drag(yard.at(17.5, 5.5, 1), yard.at(15.5, 7.5, 1))
    for world in (yard.world, regrown(yard)):
        assert cells_of(world, "rock") == {(12, 1), (14, 1), (8, 9)}
        assert cells_of(world, "food") == {(15, 7)}


def test_the_number_keys_switch_the_layers(yard):
    yard.session.change("Starve", {("templates", "ant", "mind", "goals", "hunger_every"): 1}, regrow=True)
    yard.run_to(5)
    viewport = yard.app.viewport
    floor, scent = (overlay.color for overlay in viewport.ground_overlays)
    assert not yard.session.frame.colony.routes
    yard.type("2")
    assert [overlay.color for overlay in viewport.ground_overlays] == [floor]
    yard.type("52")
    assert [overlay.color for overlay in viewport.ground_overlays] == [scent]
    yard.type("123")
    (graph,) = viewport.ground_overlays
    fine = len(graph.cover) // 12
    assert graph.cover[fine // 2 :: fine, fine // 2 :: fine].astype(bool).sum() == 20 * 12 - 3
    starts = [route[0] for route in yard.session.frame.colony.routes]
    assert starts and all((yard.world.things("ant").position[:, :2] == start).all(axis=1).any() for start in starts)
    yard.session.change("Clear", {("terrain", "shapes", "1", "count"): 0}, regrow=True)
    yard.run_to(200)
    yard.click("dead")
    assert len(yard.session.frame.colony.death_positions) == yard.world.metrics()["starved"] == 12


def test_deliveries_are_plotted_and_an_ants_mind_is_shown(yard):
    yard.run_to(200)
    totals = [counts[DELIVERED] for counts in yard.session.frame.population.values()]
    assert totals == sorted(totals) and totals[0] == 0 < totals[-1] == yard.world.metrics()["delivered"]
    inspect(yard, "ant")
    thoughts = yard.app.inspected.thoughts
    assert yard.app.tab == "Mind" and thoughts.goals[0] == "Forage"
    assert set(thoughts.facts) == {"load", "hunger", "memory"}
    yard.click("##heuristic")
    yard.click("manhattan")
    assert yard.world.grammar.templates["ant"].mind.goals.heuristic == "manhattan"
    for mind in ("trails", "script", "snapshots"):
        yard.click("##mind")
        yard.click(mind)
        yard.type(".")
        assert yard.world.grammar.templates["ant"].mind.kind == mind and yard.app.notice is None


def test_arrows_pan_and_the_full_stop_steps(yard):
    target = np.array(yard.app.viewport.camera.target)
    right = yard.app.viewport.camera.axes[0]
    yard.key("arrow_right")
    moved = yard.app.viewport.camera.target - target
    assert moved @ right == pytest.approx(np.linalg.norm(moved)) and moved.any()
    yard.type("...,")
    assert yard.world.step_count == 2


def test_a_script_is_edited_while_it_runs(open_window):
    window = open_window("ants-scripted")
    window.run_to(2)
    window.app.edit_template("ant")
    window.settle()
    window.click("##do nothing 0")
    window.click("wait")
    window.click("##agent 0")
    script = window.world.grammar.templates["ant"].mind.script
    assert script.nothing[0].do == "wait" and script.agent == ()
    window.click("line##agent")
    assert [line.do for line in window.world.grammar.templates["ant"].mind.script.agent] == ["go"]
    window.run_to(10)
    places = window.world.things("ant").position
    window.run_to(15)
    assert (window.world.things("ant").position == places).all()


def test_the_lines_of_a_script_change_places(open_window):
    window = open_window("ants-scripted")
    window.app.edit_template("ant")
    window.settle()
    first, second = window.world.grammar.templates["ant"].mind.script.movable
    window.click("##raise movable 1")
    assert window.world.grammar.templates["ant"].mind.script.movable == (second, first)
    assert regrown(window).grammar.templates["ant"].mind.script.movable == (second, first)


def test_a_small_terrain_fills_the_view(open_window, tmp_path):
    (tmp_path / "strip.yaml").write_text(
        "templates: {rock: {role: fixed}}\nterrain: {map: ['#...........', '............']}"
    )
    window = open_window(tmp_path / "strip.yaml")
    (left, level), (right, other) = window.at(0, 1, 0), window.at(12, 1, 0)
    assert right - left > 600 and level == pytest.approx(other)


def test_the_desert_ant_is_steered_and_shows_both_views(open_window):
    window = open_window("ants-snapshots")
    window.run_to(6)
    inspect(window, "ant")
    before, place = window.app.inspected.thoughts.views, window.app.inspected.position
    assert len(before.seen) and len(before.remembered)
    heading = window.app.inspected.axes[2]
    for _ in range(9):
        window.key("arrow_left")
    turned = window.app.inspected
    assert (turned.position == place).all() and window.world.step_count == 15
    np.testing.assert_allclose(turned.axes[2], np.cross([0, 0, 1], heading), atol=1e-4)
    assert not np.array_equal(turned.thoughts.views.seen, before.seen)
    window.click("##up")
    np.testing.assert_allclose(window.app.inspected.position, place + turned.axes[2], atol=1e-4)
