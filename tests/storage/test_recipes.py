"""Pictures, meshes and pages that grow again."""

import json
import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import sgsandbox as sg
from sgsandbox.errors import InputError
from sgsandbox.export import formats
from sgsandbox.export.image.png import recipe_of
from sgsandbox.resources import GALLERY
from sgsandbox.storage import recipe
from tests.support import SAMPLES, fingerprint, grow

SAMPLE_HASH = "5c6281e045d92995"
BEES = """
templates:
  bee: {flight: {random: 1}, rules: {when: {chance: 0.5}, produce: wax}}
  wax: {color: gold}
start: {template: bee, count: 5, spread: 3, position: [0, 0, 4]}
"""
SMALL = {"size": (48, 36)}


@pytest.fixture(scope="module")
def picture(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipes") / "bees.png"
    grow(BEES, 5).export(path, **SMALL)
    return path


def picture_with(text, path):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("sgsandbox recipe", text, zip=True)
    Image.new("RGB", (1, 1)).save(path, pnginfo=texts)
    return path


@pytest.mark.parametrize(
    ("name", "options"), [("a.png", SMALL), ("a.glb", {}), ("a.GLB", {"solid": True}), ("a.html", {})]
)
def test_a_file_grows_again_with_its_edits_and_goes_on_alike(tmp_path, name, options):
    world = grow(BEES, 4, seed=2**64 - 1, overrides={"start.0.count": 3})
    world.add("bee", [[0.1, 1 / 3, 9]], velocities=[0.3, 0, 0])
    world.step(3)
    world.set("templates.wax.lifespan", 6)
    world.save(tmp_path / "between.sgworld")
    world = sg.World.open(tmp_path / "between.sgworld")
    world.step(3)
    world.remove([0])
    world.export(tmp_path / name, **options)
    told = []
    again = sg.World.open(tmp_path / name, progress=lambda task, part: told.append(part))
    assert (again.seed, again.step_count, told[0], told[-1]) == (world.seed, 10, 0, 1)
    for each in (world, again):
        each.step(4)
    assert fingerprint(again) == fingerprint(world)


@pytest.mark.parametrize("name", ["recipe-1.png", "recipe-1.glb"])
def test_format_1_still_grows(name):
    """The samples have an include, a mesh as a shape and as a surface, and edits. They are never written again."""
    assert fingerprint(sg.World.open(SAMPLES / name)) == SAMPLE_HASH


def test_the_sample_page_still_grows():
    """It has the world of the other samples, and is never written again."""
    assert fingerprint(sg.World.open(SAMPLES / "recipe-2.html")) == SAMPLE_HASH


def test_a_recipe_needs_no_other_file_and_names_no_folder(tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    shutil.copy(GALLERY / "meshes" / "ivy-leaf.obj", folder / "leaf.obj")
    (folder / "yard.map").write_text("#..\n..#\n")
    (folder / "kinds.yaml").write_text("templates: {rock: {role: fixed}, leaf: {shape: leaf.obj}}")
    (folder / "main.yaml").write_text("include: kinds.yaml\nterrain: {file: yard.map}\nstart: leaf")
    world = sg.World(sg.load(folder / "main.yaml"))
    world.export(tmp_path / "a.png", **SMALL)
    shutil.rmtree(folder)
    assert "private" not in recipe_of(tmp_path / "a.png")
    again = sg.World.open(tmp_path / "a.png")
    assert again.count("rock") == 2 and fingerprint(again) == fingerprint(world)


def test_a_picture_keeps_its_look_and_view_without_changing_the_world(tmp_path):
    world = grow(BEES, 5)
    world.export(tmp_path / "a.png", look="dusk", view="top", **SMALL)
    sg.World.open(tmp_path / "a.png").export(tmp_path / "b.png", **SMALL)
    assert np.array_equal(Image.open(tmp_path / "a.png"), Image.open(tmp_path / "b.png"))
    assert world.grammar.look == "studio"


def test_other_programs_can_open_a_picture_with_a_long_recipe(tmp_path):
    world = grow(BEES)
    world.add("wax", np.random.default_rng(1).random((20_000, 3)))
    world.remove(world.things("wax").id[1:])
    world.export(tmp_path / "a.png", **SMALL)
    assert len(recipe_of(tmp_path / "a.png")) > PngImagePlugin.MAX_TEXT_CHUNK
    assert np.shape(Image.open(tmp_path / "a.png")) == (36, 48, 3)
    assert fingerprint(sg.World.open(tmp_path / "a.png")) == fingerprint(world)


def test_a_recipe_too_long_to_read_is_left_out_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "MOST_BYTES", 100)
    with pytest.warns(sg.WorldWarning, match="Save the world to keep it"):
        grow(BEES).export(tmp_path / "a.png", **SMALL)
    assert recipe_of(tmp_path / "a.png") is None


@pytest.mark.parametrize("name", ["copy.png", "copy.jpg"])
def test_a_file_without_a_recipe_is_explained(picture, tmp_path, name):
    Image.open(picture).save(tmp_path / name)
    with pytest.raises(InputError, match=f"{name} has no recipe"):
        sg.World.open(tmp_path / name)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 3}, "newer than this sgsandbox reads"),
        ({"step": -1}, "its step is out of range"),
        ({"origin": None}, "damaged"),
        ({"arrays": {}}, "damaged"),
        ({"edits": [{"step": 6, "kind": "clear"}]}, "out of order"),
        ({"edits": [{"step": 1, "kind": "add", "template": "wasp", "count": 0}]}, "no template 'wasp'"),
        ({"edits": [{"step": 1, "kind": "set", "values": {"templates.wax.shape": "meshes/rotunda.obj"}}]}, "no mesh"),
    ],
)
def test_a_bad_recipe_is_refused(picture, tmp_path, changes, message):
    text = json.dumps(json.loads(recipe_of(picture)) | changes)
    with pytest.raises(InputError, match=message):
        sg.World.open(picture_with(text, tmp_path / "a.png"))


def test_a_newer_engine_version_warns(picture, monkeypatch):
    monkeypatch.setattr("sgsandbox.grammar.limits.ENGINE", 1)
    with pytest.warns(sg.WorldWarning, match="may grow differently"):
        assert sg.World.open(picture).step_count == 5


def test_a_notebook_shows_a_picture_that_grows_again(tmp_path):
    world = grow(BEES, 5)
    content = world._repr_png_()
    assert Image.open(BytesIO(content)).size == (800, 600)
    (tmp_path / "a.png").write_bytes(content)
    assert fingerprint(sg.World.open(tmp_path / "a.png")) == fingerprint(world)


def test_a_recipe_of_very_many_steps_is_refused_unless_the_user_will_wait(picture, monkeypatch):
    text = json.dumps(json.loads(formats.recipe_in(picture)) | {"step": 10**9})
    with (
        monkeypatch.context() as patch,
        pytest.raises(ValueError, match=r"1,000,000,000 steps.*SGSANDBOX_RECIPE_STEPS"),
    ):
        patch.setattr(formats, "recipe_in", lambda path: text)
        sg.World.open(picture)
    monkeypatch.setattr(recipe, "MOST_STEPS", 4)
    monkeypatch.setenv("SGSANDBOX_RECIPE_STEPS", "5")
    assert sg.World.open(picture).step_count == 5
