"""The inspected thing stays in sight, whatever is built round it."""

import numpy as np
import pytest

from sgsandbox.app.model.session import PickedThing

# The camera looks along +y at a red ball that is walled in.
WALLED_IN = """
look: {look}
world: {{ground: false}}
camera: {{azimuth: 0, elevation: 0, target: [0, 0, 0], distance: 90, orthographic: false}}
links: {{rope: {{radius: 2, color: blue}}}}
templates:
  ball: {{shape: sphere, size: 2, color: red, rules: {{when: {{age: 1}}, turn: {{yaw: 1}}}}}}
  brick: {{size: 2, color: blue}}
  slab: {{size: [60, 1, 60], color: blue}}
  knot: {{shape: none}}
start: [ball, {cover}]
"""
BRICKS = "{template: brick, grid: [9, 6, 9], spacing: 2, position: [-8, -14, -8]}"


def inspected(open_window, tmp_path, cover, look="studio"):
    (tmp_path / "scene.yaml").write_text(WALLED_IN.format(cover=cover, look=look))
    window = open_window("scene.yaml")
    window.app.inspect(PickedThing(0, "ball", np.zeros(3), 0))
    window.settle()
    return window


def is_ball_in_sight(window):
    return (hit := window.app.viewport.pick(window.at(0, 0, 0))) is not None and hit.thing.id == 0


@pytest.mark.parametrize(
    "cover",
    [
        BRICKS,
        "{template: slab, position: [20, -9, 20]}",
        "{template: knot, count: 9, position: [-8, -9, 0], line: [8, -9, 0], link: rope}",
    ],
)
def test_what_hides_the_thing_is_faded_until_the_panel_closes(open_window, tmp_path, cover):
    window = inspected(open_window, tmp_path, cover)
    window.app.fades_the_rest = False
    window.settle()
    assert is_ball_in_sight(window)
    window.key("escape")
    assert not is_ball_in_sight(window) and len(window.app.viewport.renderer.scene.materials) == 5


@pytest.mark.parametrize("look", ["studio", "pixel"])
def test_the_thing_shows_in_the_picture(open_window, tmp_path, look, monkeypatch):
    monkeypatch.setattr("sgsandbox.app.view.refinement._STAGES", ())
    window = inspected(open_window, tmp_path, BRICKS, look)
    window.click("Body")
    red, _, blue = window.screenshot().getpixel(tuple(window.at(0, 0, 0).astype(int).tolist()))
    assert red > blue + 60


def test_the_fading_follows_the_camera(open_window, tmp_path):
    window = inspected(open_window, tmp_path, "{template: brick, position: [0, 9, 0]}")
    viewport = window.app.viewport
    assert viewport.refinement.may_trace and not window.app.fades_the_rest
    viewport.camera = viewport.camera.orbited(180, 0)
    window.settle()
    assert is_ball_in_sight(window) and not viewport.refinement.may_trace


def test_the_rest_is_faded_in_a_crowd_and_can_still_be_right_clicked(open_window, tmp_path):
    window = inspected(open_window, tmp_path, BRICKS)
    viewport, corner = window.app.viewport, window.at(8, -4, 6)
    assert window.app.fades_the_rest and viewport.pick(corner) is None
    window.click("Fade the rest")
    assert viewport.pick(corner).thing.template == "brick"
    window.click("Fade the rest")
    window.click(corner, "mouse3")
    assert window.app.template == "brick"


def test_the_camera_stops_outside_what_is_built(open_window, tmp_path):
    free = inspected(open_window, tmp_path, "knot").app.viewport.camera.distance
    cover = f"{{template: brick, grid: [3, 5, 3], spacing: 2, position: [-2, {-free - 4}, -2]}}"
    assert inspected(open_window, tmp_path, cover).app.viewport.camera.distance > free + 7


def test_a_thing_without_a_shape_is_reached_from_its_template(open_window):
    window = open_window("shell")
    window.run_to(30)
    window.app.edit_template("lip")
    window.settle()
    window.click("Go to the oldest")
    assert window.app.inspected.template == "lip" and window.app.following
    assert np.allclose(window.app.viewport.camera.target, window.world.things("lip").position[0], atol=1e-3)


def test_a_successor_is_kept_up_to_date_by_a_frame_that_was_asked_for_the_thing_before(open_window, tmp_path):
    (tmp_path / "scene.yaml").write_text("templates: {elf: {flight: , lifespan: 2 + 99 * id}}\nstart: [elf, elf]")
    window = open_window("scene.yaml")
    window.app.inspect(PickedThing(0, "elf", np.zeros(3), 0))
    window.settle()
    gone = window.session.focus
    window.run_to(3)
    assert window.app.inspected.id == 1
    runner = window.session.runner
    request_view = runner.request_view
    runner.request_view = lambda request: request_view(request._replace(focus=gone))
    window.run_to(4)
    assert window.app.inspected.variables["age"] == 4


def test_a_scene_that_was_framed_automatically_is_found_again_after_a_close_up(open_window, tmp_path):
    text = "templates: {elf: {flight: {preset: coast}}}\nstart: {template: elf, velocity: [1, 0, 0]}"
    (tmp_path / "scene.yaml").write_text(text)
    window = open_window("scene.yaml")
    window.app.inspect(PickedThing(0, "elf", np.zeros(3), 0))
    window.run_to(100)
    window.key("escape")
    for step in (100, 200):
        window.run_to(step)
        assert window.app.viewport.camera.target[0] == pytest.approx(step, abs=2)
