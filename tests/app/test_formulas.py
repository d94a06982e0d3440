"""The Let tab, flight by formula and the force curve, with injected events."""

import numpy as np
import pytest

import sgsandbox as sg
from devtools.window_driver import point_on
from sgsandbox.app import template_actions
from sgsandbox.app.model.tokens import Token
from sgsandbox.engine.probing import VELOCITY
from sgsandbox.grammar.edit.force_curves import curve_of
from tests.support import fingerprint

POND = """
templates:
  fish:
    lifespan: 90
    view: {max_distance: 8, max_angle: 180}
    let:
      tired: age / 10
      close: sum(fish, offset, within=3)
      food: nearest(weed, offset)
    flight: {velocity: 0.1 * unit(close + food)}
    rules: {when: {age: 50}, produce: {template: weed, offset: 0.5 * food, move: unit(close)}}
  crab: {view: {max_distance: 8}, flight: {preset: coast}}
  weed: {let: {idle: 2 * age}}
start:
  - {template: fish, points: [[0, 0, 5], [2, 0, 5], [-6, 0, 5]]}
  - {template: weed, position: [0, 0, 9]}
  - {template: crab, position: [5, 0, 9], velocity: [0, 0, 0]}
"""


@pytest.fixture
def pond(open_window, tmp_path):
    (tmp_path / "pond.yaml").write_text(POND)
    return open_window(tmp_path / "pond.yaml")


@pytest.fixture
def fish(pond):
    pond.click(pond.at(0, 0, 5), "mouse3")
    return pond


@pytest.fixture
def crab(pond):
    pond.click(pond.at(5, 0, 9), "mouse3")
    pond.click("Flight")
    pond.click("##attract or repel")
    pond.click("weed")
    return pond


def retype(window, label, text):
    window.click(label)
    window.key("control", "a")
    window.type(text, enter=True)


def lit(window):
    return window.app.probed[window.app.lit_formula].chosen.positions.tolist()


def curve(window):
    return curve_of(window.app.grammar.templates["crab"].flight.urges[-1])


def on_curve(window, distance, force):
    left, top, right, bottom = window.widget_rects["curve for weed"]
    across = (right - left - 20) * distance / (1.25 * curve(window).reach)
    return np.array([left + 10 + across, (top + bottom) / 2 - force * (bottom - top - 20) / 2])


def test_pointing_at_a_let_or_clicking_it_lights_its_neighbours(fish):
    assert fish.app.tab == "Let" and lit(fish) == [[2, 0, 5]]
    assert fish.app.probed["let", "close"].value == pytest.approx([2, 0, 0])
    fish.point(" food")
    assert lit(fish) == [[0, 0, 9]] and fish.app.marked_formula == ("let", "food")
    fish.point("Body")
    assert lit(fish) == [[2, 0, 5]]
    fish.click(" velocity")
    fish.point("Body")
    assert fish.app.lit_formula == VELOCITY and lit(fish) == [[2, 0, 5], [0, 0, 9]]


def test_a_let_is_added_edited_and_removed(fish):
    text = fish.app.grammar.source.text
    retype(fish, "##new let", "far ones")
    retype(fish, "##far_ones formula", "sees(fish, beyond=3)")
    assert fish.app.probed["let", "far_ones"].value == 1 and lit(fish) == [[-6, 0, 5]]
    fish.click("##far_ones remove")
    assert fish.app.grammar.source.text == text
    fish.click("##close remove")
    assert fish.app.grammar.source.text == text and "still uses close" in fish.app.notice.text


def test_a_formula_with_an_error_stays_to_be_mended(fish):
    retype(fish, "##tired formula", "2 * (age + 1")
    assert str(fish.app.grammar.templates["fish"].let["tired"]) == "age / 10"
    fish.click(point_on(fish.widget_rects, "##tired formula", 0.9))
    fish.type(")", enter=True)
    assert str(fish.app.grammar.templates["fish"].let["tired"]) == "2 * (age + 1)"
    retype(fish, "##tired formula", "3 * (age")
    fish.click("##tired formula")
    fish.key("escape")
    fish.click(point_on(fish.widget_rects, "##tired formula", 0.9))
    fish.type("/ 2", enter=True)
    assert str(fish.app.grammar.templates["fish"].let["tired"]) == "2 * (age + 1)/ 2"


def test_flight_by_formula_offers_nothing_that_conflicts_with_it(fish):
    fish.click("Flight")
    assert not {"##attract or repel", "##cohesion", "birds"} & fish.widget_rects.keys()
    fish.click("more for flight")
    assert "plane" in fish.widget_rects and not {"urges", "flocks with", "preset"} & fish.widget_rects.keys()
    fish.key("escape")
    retype(fish, "##velocity formula", "0.2 * unit(food)")
    fish.click("by urges")
    assert fish.app.grammar.templates["fish"].flight.velocity is None and "##attract or repel" in fish.widget_rects
    fish.click("by formula")
    assert fish.app.probed[VELOCITY].value == pytest.approx([0, 0, 0.2])


def test_the_rule_editor_places_a_product_by_its_vector_formula(fish):
    fish.click("Rules")
    assert fish.handle(Token("produce", "weed")) == pytest.approx(fish.at(0, 0, 7))
    fish.click("###parts")
    retype(fish, "##move", "2 * ahead")
    assert str(fish.app.grammar.templates["fish"].rules[0].produce[0].move) == "2 * ahead"


def test_a_block_with_a_let_and_a_template_that_only_a_query_names(pond):
    pond.click(pond.at(0, 0, 9), "mouse3")
    assert pond.app.tab == "Let" and pond.app.probed == {} and "##idle formula" in pond.widget_rects
    pond.app.change("Change", {("templates", "fish", "let", "food"): "nearest(crab, offset)"})
    template_actions.delete(pond.app, "crab")
    assert "fish still uses crab" in pond.app.notice.text


def test_dragging_the_curve_turns_attraction_into_repulsion_in_one_undo_step(crab):
    first, undos = curve(crab), len(crab.session.undos)
    assert lit(crab) == [[0, 0, 9]] and crab.app.probed[crab.app.lit_formula].value[0] < 0
    crab.drag(on_curve(crab, *first.points[2]), on_curve(crab, 5, -0.5))
    assert curve(crab).points[2] == (5, -0.5) and len(crab.session.undos) == undos + 1
    crab.run_to(1)
    assert crab.world.things("crab").velocity[0] == pytest.approx([0.05, 0, 0])
    crab.key("control", "z")
    assert curve(crab) == first


def test_points_are_added_removed_and_kept_in_order(crab):
    crab.drag(on_curve(crab, 1, 0.5), on_curve(crab, 7, 1))
    assert curve(crab).points[:3] == ((0, -1), (2.3, 1), (2.4, 0))
    crab.click(on_curve(crab, 2.3, 1), "mouse3")
    crab.drag(on_curve(crab, 8, 0), on_curve(crab, 9.5, 0))
    crab.drag(on_curve(crab, 0, -1), on_curve(crab, 2, 0.25))
    assert curve(crab).points == ((0, 0.25), (2.4, 0), (4.8, 0.6), (9.5, 0))
    kept = curve(crab)
    crab.click("birds")
    assert curve(crab) == kept and crab.app.grammar.templates["crab"].flight.urges[0].pace
    crab.click("##remove curve")
    assert curve(crab) is None


def test_a_curve_changed_during_a_run_is_saved_replayed_and_shown_again(crab, open_window, tmp_path):
    crab.run_to(5)
    crab.drag(on_curve(crab, 4.8, 0.6), on_curve(crab, 4, -1))
    crab.run_to(12)
    kept, world = curve(crab), fingerprint(crab.world)
    crab.world.save(tmp_path / "pond.sgworld")
    crab.run_to(2)
    crab.run_to(12)
    assert fingerprint(crab.world) == world
    again = open_window(tmp_path / "pond.sgworld")
    again.app.edit_template("crab")
    again.app.show_tab("Flight")
    assert fingerprint(again.world) == world and curve(again) == kept and "curve for weed" in again.widget_rects
    assert curve_of(sg.loads(again.app.grammar.source.text).templates["crab"].flight.urges[0]) == kept
