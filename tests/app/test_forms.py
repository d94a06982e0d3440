"""The pen, the outlines of forms and their panel, with injected events."""

import numpy as np
import pytest
import trimesh
from PIL import Image

import sgsandbox as sg
from sgsandbox.app import structure_actions
from sgsandbox.app.model.outlines import MOST_POINTS
from sgsandbox.app.model.polylines import MOST_CURVE_POINTS, curve_of_stroke, distances_to_segments
from tests.app.test_exports import export
from tests.support import fingerprint

ARC = np.linspace(0, np.pi, 16)
SCENE = """
forms:
  guide: {curve: [[-10, 0, 2], [0, 0, 2], [10, 5, 2]]}  # stays a comment
  ball: {sphere: 5, position: [0, 0, 15]}
templates:
  bee: {flight: {preset: plain, max_velocity: 0.5}}
  bead: {}
camera: {azimuth: 0, elevation: 30, target: [0, 0, 8], distance: 70}
"""


@pytest.fixture
def open_text(open_window, tmp_path):
    def open_it(text):
        (tmp_path / "scene.yaml").write_text(text)
        return open_window(tmp_path / "scene.yaml")

    return open_it


def draw_arc(window, angles=ARC, radius=12):
    window.stroke([window.at(radius * np.cos(angle), radius * np.sin(angle), 0.5) for angle in angles])


def curve(window, name="guide"):
    form = window.app.grammar.forms[name]
    return np.add(form.curve, form.position)


def distances(points, line):
    return distances_to_segments(np.array(points)[:, None], line[:-1], line[1:]).min(axis=1)


def choose(window, offer, template):
    window.click(f"##{offer}")
    window.click(template)


def test_a_shaky_stroke_becomes_a_smooth_curve_of_few_short_numbers():
    angles = np.linspace(0, 3 * np.pi, 900)
    wave = np.column_stack([3 * angles, 5 * np.sin(angles), 0 * angles])
    points = curve_of_stroke(wave + np.random.default_rng(0).normal(0, 0.03, wave.shape), 0.05, closed=False)
    assert 12 < len(points) <= MOST_CURVE_POINTS and (points == points.round(2)).all()
    assert distances(wave, points).max() < 0.2 and np.diff(points[:, 0]).min() > 0


def test_a_drawn_curve_is_followed_saved_and_undone(open_window, tmp_path):
    window = open_window()
    text = window.app.grammar.source.text
    window.click("##pen")
    draw_arc(window)
    drawn = curve(window)
    assert np.linalg.norm(drawn[:, :2], axis=1) == pytest.approx(12, abs=0.4) and (drawn[:, 2] == 0.5).all()
    assert window.app.grammar.source.text.count("\n") < text.count("\n") + 14
    choose(window, "followed by", "sprout")
    window.click("live to the end")
    window.run_to(150)
    wood = window.world.things("wood").position
    assert distances(wood, drawn).max() < 0.6 and np.linalg.norm(wood[-1] - drawn[-1]) < 4
    window.app.document.save(tmp_path / "arc.yaml", {}).result()
    again = sg.World(sg.load(tmp_path / "arc.yaml"))
    again.step(150)
    assert fingerprint(again) == fingerprint(window.world)
    for _ in range(3):  # the lifespan, the urge with its sprout, and the curve
        window.key("control", "z")
    assert window.app.grammar.source.text == text and window.app.panel is None and not window.session.frame.outlines


def test_an_upright_curve_rises_from_where_it_was_begun(open_window):
    window = open_window()
    window.type("c")
    window.click(window.at(0, 0, 0))
    assert not window.app.grammar.forms and "drag" in window.app.notice.text
    window.click("Upright")
    window.stroke([window.at(5, 5, 0) - np.array([0, rise]) for rise in range(0, 200, 20)])
    first, last = curve(window)[[0, -1]]
    assert first == pytest.approx([5, 5, 0], abs=0.3) and last[2] > 12 and last[:2] == pytest.approx([5, 5], abs=1)


def test_a_closed_curve_is_covered_with_a_linked_ring_that_goes_with_it(open_window):
    window = open_window()
    window.click("##pen")
    draw_arc(window, np.linspace(0, 6.2, 24))
    choose(window, "cover it with", "pearl")
    window.click("more for them")
    window.click("link")
    count = window.session.frame.counts["pearl"]
    assert count > 50 and window.session.frame.link_counts == {"strand": count}
    window.click("Closed")
    assert window.session.frame.link_counts == {"strand": count - 1}
    lift = window.handle(("guide", "up_down"))
    window.drag(lift, lift - [0, 80])
    assert window.app.grammar.forms["guide"].position[:2] == (0, 0) and curve(window)[0, 2] > 4
    assert distances(window.world.things("pearl").position, curve(window)).max() < 1e-6
    window.click("Draw again")
    draw_arc(window, radius=6)
    assert np.linalg.norm(window.world.things("pearl").position, axis=1) == pytest.approx(6, abs=0.4)


def test_a_curve_is_dragged_and_deleted_in_the_scene_with_what_used_it(open_text):
    window = open_text(SCENE)
    window.drag(window.at(-5, 0, 2), window.at(-5, -6, 2))
    assert window.app.grammar.forms["guide"].position == pytest.approx((0, -6, 0), abs=0.2)
    window.click(window.at(-5, -6, 2), "mouse3")
    choose(window, "followed by", "bee")
    choose(window, "cover it with", "bead")
    window.app.change("Fewer", {("start", "1", "count"): 2}, regrow=True)
    window.settle()
    window.point(window.at(0, -6, 2))
    window.key("delete")
    grammar = window.app.grammar
    assert list(grammar.forms) == ["ball"] and not grammar.templates["bee"].flight.urges
    assert [entry.template for entry in grammar.start] == ["bee"]


def test_a_form_changed_during_a_run_is_replayed_and_renamed_everywhere(open_text):
    window = open_text(SCENE)
    window.run_to(3)
    window.click("##forms guide")
    choose(window, "followed by", "bee")
    window.run_to(10)
    window.click("Reverse")
    window.run_to(14)
    world = fingerprint(window.world)
    window.click("##name")
    window.key("control", "a")
    window.type("my path", enter=True)
    assert "along('my path')" in str(window.app.grammar.templates["bee"].flight.urges[0].vector)
    window.run_to(2)
    window.run_to(14)
    assert window.app.entry == "my path" and fingerprint(window.world) == world
    structure_actions.rename(window.app, "forms", "my path", "ball")
    assert "taken" in window.app.notice.text and "my path" in window.app.grammar.forms


@pytest.mark.parametrize("kind", structure_actions.NEW_FORMS)
def test_each_new_form_has_an_outline_on_its_surface(open_window, kind):
    window = open_window()
    window.click(" New")
    window.click(f"{kind.title()}##form")
    name = window.app.entry
    points = window.session.frame.outlines[name].points + window.app.grammar.forms[name].position
    probe = {"rules": {"set": {"gap": f"distance_to({name})"}}, "counters": {"gap": 99}}
    world = sg.World(window.app.grammar.with_overrides({"templates.probe": probe}))
    world.add("probe", points)
    world.step()
    assert np.abs(world.things("probe").counters["gap"]).max() < 0.1 and np.ptp(points, axis=0).max() > 12


def test_a_formula_of_the_step_moves_its_outline(open_text):
    window = open_text("forms: {swelling: {formula: length(position) - 5 - step}}")
    window.run_to(10)
    assert np.linalg.norm(window.session.frame.outlines["swelling"].points, axis=1) == pytest.approx(15, abs=0.3)


def test_an_imported_mesh_has_a_small_outline_and_offers_only_what_suits_it(open_window, tmp_path):
    ball = trimesh.creation.icosphere(5)
    ball.update_faces(ball.triangles_center[:, 2] > 0)
    ball.export(tmp_path / "dome.stl")
    window = open_window()
    structure_actions.import_form(window.app, tmp_path / "dome.stl")
    window.settle()
    points = window.session.frame.outlines["dome"].points + window.app.grammar.forms["dome"].position
    assert 100 < len(points) <= MOST_POINTS and points[:, 2].min() == pytest.approx(0, abs=0.1)
    assert np.linalg.norm(points, axis=1) == pytest.approx(15, abs=0.5)
    window.click("Look at it")
    assert window.app.viewport.camera.target == pytest.approx((0, 0, 7.5), abs=0.3)
    assert "##keep on it" in window.widget_rects and "##fill it with" not in window.widget_rects
    choose(window, "keep on it", "blank")
    window.click("blank: keep on")
    window.app.change("Change", {("templates", "blank", "flight", "keep_on"): "edge(dome)"})
    window.run_to(3)
    assert window.world.things("blank").position[0, 2] < 0.6


def violet(picture):
    red, green, blue = np.asarray(picture.convert("RGB"), int).T
    return ((blue > green + 25) & (red > green + 5)).sum()


def test_forms_are_in_no_picture_and_can_be_hidden(open_text, tmp_path):
    window, scene = open_text(SCENE + "start: bead"), (200, 100, 1280, 650)
    assert violet(window.screenshot().crop(scene)) > 500
    export(window, "picture", "shot", size="160x90")
    assert violet(Image.open(tmp_path / "shot.png")) == 0
    window.type("g")
    assert violet(window.screenshot().crop(scene)) == 0
