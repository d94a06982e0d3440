"""The window's controls for the look and the camera."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sgsandbox as sg
from devtools.window_driver import point_on
from sgsandbox.app.view.refinement import Refinement
from sgsandbox.geometry import SHAPES
from sgsandbox.grammar.schema.lighting import in_full
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import offscreen_device
from sgsandbox.render.renderer import Renderer
from tests.app.test_exports import export
from tests.render.test_pictures import mostly, solids_of
from tests.support import assert_close

SCENE = """
templates: {near: {size: 2, color: red}, far: {size: 2, color: blue}}
start: [{template: near, position: [-3, -60, 1]}, {template: far, position: [3, 9, 1]}]
"""


@pytest.fixture
def window(open_window, tmp_path):
    (tmp_path / "scene.yaml").write_text(SCENE)
    window = open_window(tmp_path / "scene.yaml")
    window.click("View")
    window.click("Light and camera...")
    return window


def slide(window, label, along):
    window.click(point_on(window.widget_rects, label, along))


def test_a_slider_changes_the_look_at_once_and_is_undone_saved_and_exported(window):
    window.run_to(3)
    slide(window, "##exposure", 0.8)
    exposure = window.app.viewport.renderer.look.settings.exposure
    assert 1 < exposure < 2.5 and window.session.version.is_reproducible_from_text
    window.key("control", "z")
    assert window.app.viewport.renderer.look.settings.exposure == 0
    window.session.redo()
    slide(window, "##lens", 0.5)
    export(window, "picture", "a", size="32x24")
    window.key("control", "s")
    for grammar in (sg.load("scene.yaml"), sg.World.open(Path("a.png")).grammar):
        assert grammar.look.exposure == exposure and grammar.camera.lens == window.app.viewport.camera.lens > 90


def test_a_light_is_added_to_those_of_the_preset(window):
    window.click("View")
    window.click("noir")
    for header in ("Sun", "Camera", "Light 1"):
        window.click(header)
    window.click("Add a light")
    assert in_full(window.app.grammar.look).lights[:-1] == in_full("noir").lights != ()


def test_an_orthographic_view_picks_and_places_and_is_saved(window):
    viewport = window.app.viewport
    window.click("View")
    window.click("front")
    near, far = (window.at(x, y, 2) - window.at(x, y, 0) for x, y in ((-3, -60), (3, 9)))
    assert_close(near, far)
    assert [viewport.pick(window.at(*at)).thing.template for at in ((-3, -60, 1), (3, 9, 1))] == ["near", "far"]
    assert viewport.pick(window.at(0, 0, 1)) is None
    viewport.look_from("top")
    window.settle()
    assert_close(viewport.on_plane(window.at(7, -5, 0), np.zeros(3), np.array([0, 0, 1.0])), [7, -5, 0], 1e-6)
    window.key("control", "s")
    assert sg.load("scene.yaml").camera.viewpoint == (0, 90, True)
    window.click("##orthographic")
    assert not viewport.camera.orthographic and viewport.camera.elevation == 90


def test_a_camera_that_is_typed_moves_the_view(window):
    window.run_to(3)
    window.app.document.type_text(SCENE + "camera: {azimuth: 100}")
    window.settle()
    assert window.app.viewport.camera.azimuth == 100


def test_fine_quality_and_depth_of_field_are_switched_on(window):
    window.click("##depth of field")
    window.click("##fine")
    viewport = window.app.viewport
    assert window.app.user_data.get("fine_view", False) and viewport.refinement.goes_to_fine
    assert viewport.camera.aperture == window.app.grammar.camera.aperture == 4


def test_a_still_view_is_refined_to_a_fine_picture_and_then_rests():
    camera, size, pictures = Camera((0, 0, 1), 12, aperture=0.3, focus=2), (48, 36), []
    with offscreen_device() as device, Renderer(device, sg.loads("templates: [a]")) as renderer:
        renderer.scene.show("ball", solids_of(SHAPES.index("cube"), [[0.0, 0, 1]]))
        refinement = Refinement(renderer, is_software=False)
        while not refinement.is_done(camera, size):
            refinement.advance(camera, size, 1.0, is_held=False)
            pictures.append(mostly(np.asarray(renderer.capture(), int), 0))
        assert refinement.fine_share == 1 and pictures[0].any() and not pictures[-1].any()  # it is far out of focus
        refinement.advance(camera.orbited(1, 0), size, 1.0, is_held=False)
        assert refinement.fine_share == 0 and mostly(np.asarray(renderer.capture(), int), 0).any()


def test_views_are_marked_previewed_saved_and_filmed(window):
    viewport = window.app.viewport
    window.click("Film")
    for azimuth, distance in ((340, 90), (40, 160)):
        viewport.move_camera(Camera((0, 0, 1), distance, azimuth, 20))
        window.click("Mark this view")
        assert viewport.camera.azimuth == azimuth
    window.click("Preview")
    viewport.film_time = 0.0
    window.frames(1, 3.0)
    assert (viewport.camera.azimuth, viewport.camera.distance) == pytest.approx((370, 120))
    window.frames(1, 3.0)
    assert not viewport.is_playing
    viewport.move_camera(Camera())
    window.key("control", "s")
    assert [mark.azimuth for mark in sg.load("scene.yaml").camera.marks] == [340, 400]
    export(window, "film", "a", format="numbered .png", film="still", size="16x16", frames="3", look="pixel")
    cameras = [sg.World.open(path).grammar.camera for path in sorted(Path().glob("a-*.png"))]
    assert [camera.distance for camera in cameras] == pytest.approx([90, 120, 160])
    window.click("##mark 0")
    assert [mark.azimuth for mark in window.app.grammar.camera.marks] == [400]


def test_a_turned_view_is_lit_alike_in_its_export_its_recipe_and_its_file(window, open_window):
    viewport = window.app.viewport
    lit_from = viewport.applied_grammar.camera.light_azimuth
    viewport.camera = viewport.camera.orbited(140, 0)
    export(window, "picture", "a", size="64x48")
    window.key("control", "s")
    regrown = sg.World.open("a.png")
    for camera in (viewport.applied_grammar.camera, regrown.grammar.camera, sg.load("scene.yaml").camera):
        assert camera.light_azimuth == lit_from
    assert regrown.grammar.camera.azimuth == pytest.approx(viewport.camera.azimuth, abs=0.1)
    export(open_window("a.png"), "picture", "b", size="64x48")
    first, second = (np.array(Image.open(name), float) for name in ("a.png", "b.png"))
    assert np.abs(first - second).mean() < 0.5
