"""Films, read back frame by frame."""

import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

import sgsandbox as sg
from sgsandbox.export.image.video import encode_gif
from sgsandbox.export.output import resolve
from sgsandbox.export.writing import render_work
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from sgsandbox.world.recipes import read_recipe
from tests.support import assert_close, grow

COLUMN = """
templates:
  mason: {shape: none, flight: {preset: coast, max_velocity: 1}, rules: {produce: brick}}
  brick: {size: 1.5, color: red}
start: {template: mason, position: [0, 0, 0.5], velocity: [0, 0, 1]}
"""
PAIR = """
templates: {a: {size: 2, color: red}, b: {size: 2, color: blue}}
start: [{template: a, position: [-6, 0, 1]}, {template: b, position: [6, 0, 1]}]
"""


def film(world, path, **options):
    world.export(path, size=(64, 48), **options)


def film_growth(path, **options):
    film(grow(COLUMN, 9), path, **options)


def mostly(frame, channel):
    pixels = np.asarray(frame.convert("RGB"), int)
    return pixels[..., channel] > np.delete(pixels, channel, axis=-1).max(axis=-1) + 50


def assert_grows(frames):
    areas = [mostly(frame, 0).sum() for frame in frames]
    assert len(areas) == 4 and areas[0] == 0 and (np.diff(areas) > 20).all()


def test_a_gif_shows_the_growth_loops_and_keeps_its_rate(tmp_path):
    film_growth(tmp_path / "a.gif", frames=4, fps=30)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["loop"] == 0
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [30, 40, 30, 30]
        assert_grows(ImageSequence.Iterator(gif))


def test_small_things_keep_their_colours_in_a_gif(tmp_path):
    world = grow("""
    templates:
      ball: {shape: sphere, size: 9, color: {ramp: sunset, over: x, from: -15, to: 15}}
      speck: {size: 0.7, color: {palette: [lime, cyan, blue, white], over: x}}
    start:
      - {template: ball, count: 4, position: [-15, 0, 5], line: [15, 0, 5]}
      - {template: speck, count: 4, position: [-7.5, -9, 1], line: [7.5, -9, 1]}
    """)
    for name in ("a.gif", "a-#.png"):
        world.export(tmp_path / name, size=(200, 150), film="turntable", frames=1)
    gif, png = (Image.open(tmp_path / name).convert("RGB") for name in ("a.gif", "a-1.png"))
    errors = np.abs(np.asarray(gif, int) - np.asarray(png, int))
    assert 0 < mostly(png, 1).sum() < 30 and errors.max() < 30
    assert errors[:10].max() <= 2  # the sky has no bands


@pytest.mark.parametrize("count", [1, 2, 3, 256])
def test_a_gif_keeps_up_to_256_colours_exactly(count):
    colors = np.random.default_rng(0).integers(256, size=(1, count, 3), dtype=np.uint8)
    with encode_gif(stream := io.BytesIO(), (count, 1), 25) as encode:
        encode(Image.fromarray(colors))
    assert np.array_equal(Image.open(stream).convert("RGB"), colors)


def test_an_mp4_has_the_colours_of_numbered_frames_which_carry_their_recipes(tmp_path):
    av = pytest.importorskip("av")
    film_growth(tmp_path / "a.mp4", frames=4, fps=12)
    film_growth(tmp_path / "a-###.png", frames=4)
    with av.open(tmp_path / "a.mp4") as container:
        assert container.streams.video[0].average_rate == 12
        frames = [frame.to_image() for frame in container.decode(video=0)]
    assert_grows(frames)
    assert [sg.World.open(tmp_path / f"a-00{number}.png").count("brick") for number in range(1, 5)] == [0, 3, 6, 9]
    with Image.open(tmp_path / "a-004.png") as still:
        for part in (np.s_[15:35, 31:33], np.s_[:10, :10]):
            assert_close(np.asarray(frames[3])[part].mean((0, 1)), np.asarray(still)[part].mean((0, 1)), 10)


@pytest.mark.parametrize(
    ("frames", "steps"), [(None, list(range(10))), (1, [9]), (12, [0, 1, 2, 2, 3, 4, 5, 6, 7, 7, 8, 9])]
)
def test_frames_are_spread_over_the_steps_and_the_last_is_shown(tmp_path, frames, steps):
    film_growth(tmp_path / "##.png", frames=frames, look="pixel")
    assert [read_recipe(path).step for path in sorted(tmp_path.iterdir())] == steps


def test_what_roams_and_comes_back_stays_in_the_frame(tmp_path):
    world = grow("templates: {bird: {size: 6, color: red, flight: {preset: coast, max_velocity: 9}}}")
    world.add("bird", [0, 0, 9], velocities=[8, 0, 0])
    world.set("world.bounds", {"min": [-9, -9, 0], "max": [48, 9, 18]})
    world.step(12)
    film(world, tmp_path / "#.png", frames=5, view="front", look="pixel")
    places = [np.argwhere(mostly(Image.open(path), 0))[:, 1] for path in sorted(tmp_path.iterdir())]
    assert all(0 < columns.min() <= columns.max() < 63 for columns in places)
    assert places[2].mean() > max(places[0].mean(), places[4].mean()) + 30


def test_a_film_shows_edits_when_they_were_made(tmp_path):
    world = grow(PAIR, 1)
    world.set("templates.a.color", "blue")
    world.step(1)
    world.remove(world.things().id)
    film(world, tmp_path / "#.png", look="pixel")
    frames = [Image.open(path) for path in sorted(tmp_path.iterdir())]
    assert [[mostly(frame, channel).any() for channel in (0, 2)] for frame in frames] == [[1, 1], [0, 1], [0, 0]]


def test_a_turntable_goes_round_once_and_keeps_the_artefact_in_the_frame(tmp_path):
    film(grow(PAIR), tmp_path / "#.png", film="turntable", frames=4, view="aerial", transparent=True)
    frames = [Image.open(tmp_path / f"{number}.png").copy() for number in range(1, 5)]
    places = [[np.argwhere(mostly(frame, channel)) for channel in (0, 2)] for frame in frames]
    assert_close([places[2][1].mean(0), places[3][1].mean(0)], [places[0][0].mean(0), places[1][0].mean(0)], 1)
    assert abs(places[0][0].mean(0) - places[2][0].mean(0))[1] > 20
    everywhere = np.vstack([place for pair in places for place in pair])
    assert everywhere.min() > 0 and (everywhere.max(axis=0) < (47, 63)).all() and frames[0].mode == "RGBA"


@pytest.mark.parametrize("name", ["a.gif", "a.mp4", "a-#.jpg"])
def test_a_cancelled_film_leaves_nothing(tmp_path, name):
    if name == "a.mp4":
        pytest.importorskip("av")

    def cancel(task, part):
        if part > 0.5:
            assert list(tmp_path.iterdir())
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        film_growth(tmp_path / name, look="pixel", progress=cancel)
    assert not list(tmp_path.iterdir())


def test_a_window_films_a_little_in_each_of_its_frames(open_window, tmp_path):
    window = open_window()
    window.paint(True)
    output = resolve(tmp_path / "a.gif", {"size": (64, 48), "frames": 4})
    for task, _ in render_work(export_source(logged_of(grow(COLUMN, 9))), output, device=window.device):
        window.app.viewport.move_camera(window.app.viewport.camera.orbited(5, 0))
        window.frames(task == "Filming")
    with Image.open(tmp_path / "a.gif") as gif:
        assert_grows(ImageSequence.Iterator(gif))


@pytest.mark.parametrize(
    ("name", "files"),
    [("Tree #2.png", {"Tree #2.png"}), ("C# in red.jpg", {"C# in red.jpg"}), ("#2 ##.png", {"#2 01.png", "#2 02.png"})],
)
def test_only_a_name_that_ends_in_a_hash_is_numbered(tmp_path, name, files):
    film(grow(COLUMN, 1), tmp_path / name, look="pixel")
    assert {path.name for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize(("kind", "view"), [("growth", "front"), ("turntable", "aerial")])
def test_a_frame_grows_again_with_the_films_look_and_camera(tmp_path, kind, view):
    world = grow(COLUMN, 9)
    world.add("brick", [5, 0, 1])
    film(world, tmp_path / "#.png", film=kind, frames=3, look="pixel", view=view)
    again = sg.World.open(tmp_path / "2.png")
    film(again, tmp_path / "again.png")
    was, now = (mostly(Image.open(tmp_path / name), 0) for name in ("2.png", "again.png"))
    assert again.grammar.look == "pixel" and was.any() and np.array_equal(was, now)
