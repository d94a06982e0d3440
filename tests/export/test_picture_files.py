"""Picture files, their recipes, and what is refused."""

import numpy as np
import pytest
from PIL import Image

from sgsandbox.errors import InputError, SetupError
from sgsandbox.export import writing
from sgsandbox.export.image import capture, png
from sgsandbox.export.image.png import recipe_of
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import resolve
from sgsandbox.export.writing import check, render_work, write
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.support import grow

SMALL = {"size": "64x48"}


@pytest.fixture(scope="module")
def world():
    return grow("templates: {a: {color: red}}\nstart: {template: a, position: [0, 0, 0.5]}")


@pytest.fixture(scope="module")
def source(world):
    return export_source(logged_of(world))._replace(recipe=str)


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("a.JPG", "JPEG")])
def test_the_name_chooses_the_format(source, tmp_path, name, kind):
    write(source, resolve(tmp_path / name, SMALL))
    with Image.open(tmp_path / name) as picture:
        red, green, _ = picture.getpixel((32, 24))
        assert (picture.format, picture.size) == (kind, (64, 48)) and red > green + 80


def test_a_world_exports_a_jpeg_with_no_options(tmp_path):
    grow("templates: [a]\nstart: a\nlook: pixel").export(tmp_path / "a.jpeg")
    with Image.open(tmp_path / "a.jpeg") as picture:
        assert (picture.format, picture.size) == ("JPEG", (1600, 1200))


@pytest.mark.parametrize("size", [(1, 1), (12_000, 2), (3, 2100)])
def test_the_extreme_sizes_come_out_exactly(source, tmp_path, size):
    write(source, resolve(tmp_path / "a.png", {"size": size}))
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.size == size and np.asarray(picture)[..., 0].min() > 40


def test_a_png_carries_its_recipe_and_a_damaged_one_is_told_apart(source, tmp_path, monkeypatch):
    path, recipe = tmp_path / "a.png", "seed: 7\n" * 500
    write(source, resolve(path, SMALL))
    assert recipe_of(path) is None
    write(source._replace(recipe=lambda: recipe), resolve(path, SMALL))
    with Image.open(path) as picture:
        assert recipe_of(path) == picture.text["sgsandbox recipe"] == recipe
    whole = path.read_bytes()
    inside = whole.index(b"sgsandbox recipe") + 25
    for content, message in (
        (whole[:-40], "damaged"),
        (whole[:inside] + b"\xff\xff" + whole[inside + 2 :], "damaged"),
        (b"GIF89a", "not a PNG"),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            recipe_of(path)
    path.write_bytes(whole)
    monkeypatch.setattr(png, "MAX_RECIPE_BYTES", 1000)
    with pytest.raises(InputError, match="is larger than"):
        recipe_of(path)
    with pytest.raises(InputError, match="Cannot read"):
        recipe_of(tmp_path / "missing.png")


def test_progress_rises_and_cancelling_leaves_the_old_file(source, tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "_TILE_SIDE", 32)
    path = tmp_path / "a.png"
    parts = [part for _, part in render_work(source, resolve(path, SMALL))]
    assert parts == [0, 0.25, 0.5, 0.75, 1]
    path.write_bytes(b"old")

    def cancel(task, part):
        if part > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(source._replace(progress=cancel), resolve(path, SMALL))
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"size": "big"}, "as in 1920x1080"),
        ({"size": (12_001, 5)}, "from 1 to 12,000"),
        ({"size": (0, 5)}, "from 1 to 12,000"),
        ({"size": (5.5, 5)}, "size cannot be"),
        ({"look": "dsuk"}, "Did you mean 'dusk'"),
        ({"view": 3}, "Choose from: corner"),
        ({"film": "spin"}, "growth, turntable"),
        ({"transparent": "yes"}, "True or False"),
        ({"frames": True}, "whole number"),
        ({"fps": float("nan")}, "from 1 to 240"),
    ],
)
def test_bad_options_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        ExportOptions(**given)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("a.bmp", {}, "not an output format"),
        ("a.jpg", {"transparent": True}, r"transparent does not apply.*one of: \.png\."),
        ("a.png", {"frames": 3}, r"frames does not apply.*\.mp4, \.gif, \.html, .*numbered frames"),
        ("a.gif", {"fps": 60}, "at most 50"),
        ("a.mp4", {"size": (101, 50)}, "Use 102x50"),
        ("a.mp4", {"size": (4096, 4096)}, "too large for an MP4"),
        ("nowhere/a-##.png", {}, "there is no folder"),
    ],
)
def test_what_a_format_cannot_do_is_refused(world, tmp_path, name, given, message):
    with pytest.raises(InputError, match=message):
        world.export(tmp_path / name, **given)


def test_only_an_mp4_needs_the_video_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "find_spec", lambda name: None)
    check(resolve(tmp_path / "a.gif", {}))
    with pytest.raises(SetupError, match=r"uv tool install '\.\[video\]'"):
        check(resolve(tmp_path / "a.mp4", {}))
    assert not list(tmp_path.iterdir())
