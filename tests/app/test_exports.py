"""Export dialogs, recipes, looks and users' meshes in the window, with injected events."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom

import sgsandbox as sg
from sgsandbox.app import template_actions
from sgsandbox.app.backend.widgets import escape_label
from sgsandbox.app.model.document import EMPTY_GROUND
from sgsandbox.app.panels import solid_preview
from sgsandbox.export import sizes
from sgsandbox.render.camera import Camera
from tests.support import assert_close, fingerprint

TEXT = """\
templates:
  post: {size: 2, color: red}
  bee: {flight: {preset: coast}}
start: [{template: post, position: [0, 0, 1]}, {template: bee, position: [0, 0, 4], velocity: [0.2, 0, 0]}]
"""


@pytest.fixture
def window(open_window, tmp_path):
    (tmp_path / "mine.yaml").write_text(TEXT)
    return open_window("mine.yaml")


def choose_file(window, item, name):
    window.click("File")
    window.click(item)
    window.frames(3)
    window.type(name, enter=True)


def fill_in(window, kind, **entries):
    """True ticks a box, and text is typed unless the field is a list to pick from."""
    window.click("File")
    window.click(f"Export a {kind}...")
    for name, value in entries.items():
        window.click(f"##{name}")
        if value in window.widget_rects:
            window.click(value)
        elif value is not True:
            window.key("control", "a")
            window.type(value)


def begin(window, name):
    """Without waiting for the export to end."""
    window.click("Export...")
    window.frames(3)
    window.type(name)
    press(window, "enter")


def press(window, key):
    for down in (True, False):
        window.events.press(key, down)
        window.frames(2)


def export(window, kind, name, **entries):
    fill_in(window, kind, **entries)
    begin(window, name)
    window.settle()


def test_a_picture_opens_again_with_its_edits_look_and_view(window, open_window):
    window.run_to(3)
    window.drag(window.at(0, 0, 1), window.at(3, 0, 1))
    window.run_to(6)
    window.drag(np.array([300.0, 150]), np.array([400.0, 180]))
    export(window, "picture", "a", size="64x48", look="clay", transparent=True)
    grown, eye, picture = fingerprint(window.world), window.app.viewport.camera.eye, Path("a.png").read_bytes()
    assert np.shape(Image.open("a.png")) == (48, 64, 4) and fingerprint(sg.World.open("a.png")) == grown
    window = open_window()
    choose_file(window, "Open...", "a.png")
    assert (fingerprint(window.world), window.world.step_count, window.app.grammar.look) == (grown, 6, "clay")
    assert_close(window.app.viewport.camera.eye, eye, 0.1)
    window.key("control", "s")
    assert "##file name" in window.widget_rects and Path("a.png").read_bytes() == picture


def test_a_film_and_a_solid_take_their_options(window):
    window.run_to(5)
    export(window, "film", "a", format=".gif", size="48x36", frames="3", look="pixel")
    with Image.open("a.gif") as gif:
        assert (gif.size, gif.n_frames) == ((48, 36), 3)
    export(window, "mesh", "a", format=".stl", agents=True, solid=True, height="5 cm")
    solid = trimesh.load("a.stl")
    assert solid.is_watertight and solid.extents[2] == pytest.approx(50)
    assert "loose piece" in window.app.notice.text


def test_a_page_opens_again_and_a_scene_has_the_present_view(window, open_window):
    window.run_to(4)
    window.drag(np.array([300.0, 150]), np.array([400.0, 180]))
    axes = window.app.viewport.camera.axes  # the frame is automatic, so only the direction is handed on
    export(window, "web page", "a", look="clay")
    export(window, "USD scene", "a", frames="3")
    grown, stage = fingerprint(window.world), Usd.Stage.Open("a.usdc")
    [camera] = [UsdGeom.Camera(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Camera)]
    assert stage.GetEndTimeCode() == 2
    assert_close(camera.GetCamera(0).frustum.ComputeViewDirection(), -axes[2], 0.01)
    window = open_window("a.html")
    assert (fingerprint(window.world), window.app.grammar.look) == (grown, "clay")
    assert_close(window.app.viewport.camera.axes, axes, 0.01)


def test_what_is_built_on_the_empty_ground_is_titled_after_its_file(open_window):
    def heading(name):
        export(window, "web page", name)
        return re.findall("<h1>(.*)</h1><p>(.*)</p>", Path(f"{name}.html").read_text("utf-8"))

    window = open_window(EMPTY_GROUND)
    assert heading("Castle") == [("Castle", "")]
    choose_file(window, "Save as...", "Dragon.yaml")
    assert heading("a") == [("Dragon", "")]


@pytest.mark.parametrize(
    ("kind", "answer", "written"), [("mesh", "Write it anyway", ["a.glb"]), ("USD scene", "Cancel##export", [])]
)
def test_a_huge_file_waits_for_an_answer(window, monkeypatch, kind, answer, written):
    monkeypatch.setattr(sizes, "HUGE", 0)
    fill_in(window, kind)
    begin(window, "a")
    while not window.app.export.caution:
        window.frames(1)
    window.frames(3)
    assert "will take about" in window.app.export.caution and not any(Path().glob("a.*"))
    window.point(answer)
    press(window, "mouse1")
    window.settle()
    assert [path.name for path in Path().glob("a.*")] == written


def test_a_solid_is_previewed_until_an_option_changes(window, monkeypatch):
    canvas, shown = window.app.viewport.canvas, []
    monkeypatch.setattr(solid_preview, "SIDE", 120)
    monkeypatch.setattr(canvas, "picture", lambda image, load=canvas.picture: shown.append(image) or load(image))
    before = set(Path().iterdir())
    fill_in(window, "mesh", solid=True)
    window.click("Preview")
    while window.app.export:
        window.frames(1)
    window.settle()
    window.click("##turn left")
    first, turned = ((red > 2 * green + 40).sum() for red, green, _ in (np.asarray(each, int).T for each in shown))
    assert 1000 < first != turned > 1000 and set(Path().iterdir()) == before
    window.click("##agents")
    assert "Preview" in window.widget_rects


def test_a_picture_can_show_the_solid(window):
    export(window, "picture", "a", size="48x36", look="pixel")
    export(window, "picture", "b", solid=True, base="1")
    assert (np.asarray(Image.open("a.png")) != np.asarray(Image.open("b.png"))).any()


def test_earlier_frames_are_replaced_only_on_request(window):
    Path("a-0001.png").write_text("precious")
    export(window, "film", "a", format="numbered .png", size="48x36", look="pixel")
    assert Path("a-0001.png").read_text() == "precious"
    window.click("Replace it")
    assert np.shape(Image.open("a-0001.png")) == (36, 48, 3)


@pytest.mark.parametrize(
    ("start", "note"), [("[]", "The world is empty"), ("{template: a, position: [0, 0, -5]}", "The ground hides 1")]
)
def test_a_picture_that_shows_nothing_says_why(open_window, start, note):
    Path("mine.yaml").write_text(f"templates: [a]\nstart: {start}")
    window = open_window("mine.yaml")
    export(window, "picture", "a", size="48x36", look="pixel")
    assert window.app.notice.text.startswith(f"Saved a.png. {note}")


def test_a_bad_option_holds_the_dialog(window):
    fill_in(window, "picture", size="huge")
    window.click("Export...")
    window.key("enter")
    assert "##size" in window.widget_rects


def test_a_long_export_shows_progress_holds_up_quitting_and_can_be_cancelled(window):
    before = set(Path().iterdir())
    fill_in(window, "film", format=".gif", film="turntable", size="48x36", frames="99999", look="pixel")
    begin(window, "long")
    while window.app.export.fraction == 0:
        window.frames(1)
    window.events.close_requested = True
    window.frames(4)
    for label in ("Keep writing", "Cancel##export"):
        window.point(label)
        press(window, "mouse1")
    window.settle()
    assert "Cancelled" in window.app.notice.text and not window.app.quitting
    assert set(Path().iterdir()) == before


def test_a_look_and_a_named_view_are_saved_without_a_question(window):
    window.run_to(3)
    for name in ("dusk", "left"):
        window.click("View")
        window.click(name)
    assert window.app.viewport.applied_grammar.look == "dusk"
    window.key("control", "s")
    saved = sg.load("mine.yaml")
    assert (saved.look, saved.camera.azimuth % 360, saved.camera.elevation) == ("dusk", 270, 0)


def test_a_large_mesh_is_picked_by_its_form(open_window):
    trimesh.creation.annulus(6, 10, 1).export("ring.stl")
    Path("ring.yaml").write_text(
        "templates: {ring: {shape: ring.stl, size: 20}, gem: }\ncamera: aerial\n"
        "start: [{template: ring, position: [0, 0, 2]}, {template: gem, position: [0, 0, 0.5]}]"
    )
    window = open_window("ring.yaml")
    assert window.app.viewport.pick(window.at(0, 0, 0.5)).thing.template == "gem"
    window.click("template gem")
    window.click(window.at(8, 0, 2.5))
    assert_close(window.world.things("gem").position[-1], [8, 0, 3], 0.05)


def test_meshes_of_one_name_are_imported_kept_and_saved_apart(window, open_window):
    for folder, sides in (("one", [4, 2, 1]), ("two", [4, 1, 1])):
        Path(folder).mkdir()
        trimesh.creation.box(sides).export(f"{folder}/plank.stl")
    choose_file(window, "Import a mesh...", str(Path("one/plank.stl").resolve()))
    template_actions.save(window.app, "plank")
    shutil.rmtree("one")
    window = open_window("mine.yaml")
    choose_file(window, "Import a mesh...", str(Path("two/plank.stl").resolve()))
    template_actions.import_template(window.app, window.app.user_data.snippets()["plank"])
    shutil.rmtree("two")
    Path("plank.stl").write_text("precious")
    window.key("control", "s")
    shapes = sg.load("mine.yaml").shapes.values()
    assert_close([np.ptp(mesh.vertices, axis=0) * 4 for mesh in shapes], [[4, 1, 1], [4, 2, 1]])
    assert Path("plank.stl").read_text() == "precious"


def test_a_grammar_saved_elsewhere_takes_its_includes_map_and_meshes_along(open_window, tmp_path):
    Path("old/kit").mkdir(parents=True)
    trimesh.creation.box().export("old/kit/box.stl")
    Path("old/kit/kinds.yaml").write_text("templates: {rock: {role: fixed, shape: box.stl}, hold: }")
    Path("old/yard.txt").write_text("#..\n..#\n")
    Path("old/a.yaml").write_text(
        "include: kit/kinds.yaml\nterrain: {file: yard.txt}\n"
        "start: {template: hold, surface: {file: kit/box.stl, size: 2}}"
    )
    window = open_window("old/a.yaml")
    choose_file(window, "Save as...", str(tmp_path / "new.yaml"))
    shutil.rmtree("old")
    assert fingerprint(sg.World(sg.load("new.yaml"))) == fingerprint(window.world)
    assert window.world.count() == 26


def test_no_part_of_a_name_with_hashes_is_hidden():
    assert escape_label("a-###.png") == "a-# # #.png"


def test_a_drawing_has_the_present_view_and_its_options(window):
    def directions(name):
        """How many directions the post's edges have on the paper."""
        paths = [np.array([each.split(",") for each in path.get("d")[1:].split()], float) for path in paths_of(name)]
        steps = np.vstack([np.diff(path, axis=0) for path in paths])
        return len(set(np.rint(np.degrees(np.arctan2(*steps.T))) % 180))

    def paths_of(name):
        return ElementTree.parse(name).findall("{*}g[@id='layer1']/{*}path")

    export(window, "drawing", "a", paper="100x80", pens="1")
    assert ElementTree.parse("a.svg").getroot().get("width") == "100mm" and "in 1 layer" in window.app.notice.text
    viewport = window.app.viewport
    viewport.move_camera(Camera(target=(0, 0, 1), distance=5, azimuth=0, elevation=0, orthographic=True))
    export(window, "drawing", "b")
    assert directions("a.svg") > 2 and directions("b.svg") == 2
