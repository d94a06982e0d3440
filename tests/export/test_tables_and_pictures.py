"""Tables and pictures, read back with another reader than their writer."""

import csv
import json

import numpy as np
import pytest
from PIL import Image

from sgsandbox.export.image.picture import render_image
from sgsandbox.export.mesh import glb
from sgsandbox.geometry import SHAPES
from sgsandbox.render.device import offscreen_device
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.support import grow


def test_csv(tmp_path):
    names = ["Größe, 红", "=1+1", "+a", "-a", "@a", " =a", "a;=1+1"]
    templates = {name: {"color": "teal", "counters": {"n": 2}} for name in names}
    start = [{"template": name, "position": [0.1, -2, 3]} for name in names]
    grow(json.dumps({"templates": templates, "start": start}), 4).export(tmp_path / "w.CSV")
    with (tmp_path / "w.CSV").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["template"] for row in rows] == ["Größe, 红", "'=1+1", "'+a", "'-a", "'@a", "' =a", "a;'=1+1"]
    wanted = {
        "id": "1",
        "parent": "-1",
        "age": "4",
        "x": "0.1",
        "y": "-2.0",
        "color": "#008080",
        "counter_n": "2.0",
    }
    assert rows[1].items() >= wanted.items()


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch, failure):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr(glb, "_vertices", fail)
    (tmp_path / "w.glb").write_text("precious")
    with pytest.raises(failure):
        grow("templates: [a]\nstart: a").export(tmp_path / "w.glb")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("name", ["w.png", "w.STL", "w.3mf"])
def test_saving_never_passes_a_world_off_as_another_format(tmp_path, name):
    with pytest.raises(ValueError, match="or use export"):
        grow("templates: [a]").save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("start", "film", "is_empty"), [("[]", "growth", True), ("a", "growth", False), ("a", "turntable", True)]
)
def test_a_film_of_nothing_says_so(tmp_path, start, film, is_empty):
    world = grow(f"templates: {{a: {{lifespan: 1}}}}\nstart: {start}", 3)
    notes = world.export(tmp_path / "w.gif", size="16x16", look="pixel", frames=2, film=film, progress=None)
    assert notes == ["The world is empty, so no thing is in this file."] * is_empty


def picture_of(text):
    with offscreen_device() as device:
        return np.asarray(render_image(device, export_source(logged_of(grow(text))), (240, 180)), float)


def where_strongest(picture, channel):
    return picture[..., channel] > np.delete(picture, channel, axis=2).max(axis=2) + 40


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [0.05, 300])
def test_a_picture_frames_the_artefact_the_right_way_up(shape, size):
    picture = picture_of(f"""
    templates:
      low: {{shape: {shape}, size: {size}, color: red}}
      high: {{extends: low, color: blue}}
      stray: {{flight: }}
    start:
      - {{template: low, position: [0, 0, {size}]}}
      - {{template: high, position: [{2 * size}, 0, {3 * size}]}}
      - {{template: stray, position: [1e6, 0, 0]}}
    """)
    red, blue = np.argwhere(where_strongest(picture, 0)), np.argwhere(where_strongest(picture, 2))
    assert red[:, 0].min() > blue[:, 0].max() and red[:, 1].mean() < blue[:, 1].mean()
    assert 3 < blue[:, 0].min() < 45 and 135 < red[:, 0].max() < 177


def test_a_thing_casts_a_shadow_on_the_ground_if_there_is_one():
    text = (
        "templates: {a: {shape: sphere, size: 4, color: red}}\n"
        "start: {template: a, position: [0, 0, 2]}\n"
        "camera: {elevation: 40, distance: 18}"
    )
    for world, shadowed in (("", True), ("\nworld: {ground: false}", False)):
        picture = picture_of(text + world)
        dark = (picture[..., 0] < 160) & (picture[..., 2] > picture[..., 0]) & (picture[..., 2] < 170)
        assert (dark.sum() > 800) == shadowed


def test_a_picture_frames_a_flock_round_its_perch_and_not_what_is_underground():
    templates = "templates: {rock: {color: red}, bird: {flight: , color: blue, size: 3}}\n"
    flock = picture_of(templates + "start: [rock, {template: bird, count: 50, spread: 9, position: [0, 0, 30]}]")
    assert where_strongest(flock, 2).sum() > 500
    with pytest.warns(UserWarning, match="The ground hides 49 things"):
        root = picture_of(templates + "start: {template: rock, count: 52, position: [0, 0, 2], line: [0, 0, -49]}")
    assert where_strongest(root, 0).sum() > 3000


def test_a_png_is_opaque_even_of_an_empty_world(tmp_path):
    grow("templates: [a]").export(tmp_path / "w.png")
    with Image.open(tmp_path / "w.png") as picture:
        assert (picture.mode, picture.size) == ("RGB", (1600, 1200))
        assert np.asarray(picture).min() > 100
