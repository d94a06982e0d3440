"""Films, read back frame by frame."""

from itertools import islice

import numpy as np
import pytest
from PIL import Image, ImageSequence
from support import assert_close, grow

from sgsandbox.errors import InputError
from sgsandbox.export.imaging.film import Growth, film_work, write_film
from sgsandbox.export.imaging.options import PictureOptions
from sgsandbox.export.imaging.png import recipe_of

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


def small(**options):
    return PictureOptions(size=(64, 48), **options)


def growing(asked):
    world = grow(COLUMN)

    def subject_at(step):
        asked.append(step)
        world.step(step - world.step_count)
        return world._subject()._replace(recipe=lambda: f"step {step}")

    return grow(COLUMN, 9)._subject(), Growth(subject_at, 9)


def film_growth(path, **options):
    asked = []
    subject, growth = growing(asked)
    write_film(subject, path, small(**options), growth)
    return asked


def mostly(frame, channel):
    pixels = np.asarray(frame.convert("RGB"), int)
    return pixels[..., channel] > np.delete(pixels, channel, axis=-1).max(axis=-1) + 50


def assert_grows(frames):
    areas = [mostly(frame, 0).sum() for frame in frames]
    assert len(areas) == 4 and areas[0] == 0 and (np.diff(areas) > 20).all()


def test_a_gif_shows_the_growth_loops_and_keeps_its_rate(tmp_path):
    assert film_growth(tmp_path / "a.gif", frames=4, fps=30) == [0, 3, 6, 9]
    with Image.open(tmp_path / "a.gif") as film:
        assert film.info["loop"] == 0
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(film)] == [30, 40, 30, 30]
        assert_grows(ImageSequence.Iterator(film))


def test_an_mp4_has_the_colours_of_numbered_frames_which_carry_their_recipes(tmp_path):
    av = pytest.importorskip("av")
    film_growth(tmp_path / "a.mp4", frames=4, fps=12)
    film_growth(tmp_path / "a-###.png", frames=4)
    with av.open(tmp_path / "a.mp4") as container:
        assert container.streams.video[0].average_rate == 12
        frames = [frame.to_image() for frame in container.decode(video=0)]
    assert_grows(frames)
    assert [recipe_of(tmp_path / f"a-00{number}.png") for number in (1, 4)] == ["step 0", "step 9"]
    with Image.open(tmp_path / "a-004.png") as still:
        for part in (np.s_[15:35, 31:33], np.s_[:10, :10]):
            assert_close(np.asarray(frames[3])[part].mean((0, 1)), np.asarray(still)[part].mean((0, 1)), 10)


@pytest.mark.parametrize(("frames", "steps"), [(None, list(range(10))), (1, [0, 9]), (14, list(range(10)))])
def test_each_step_is_asked_for_once_and_the_last_is_shown(tmp_path, frames, steps):
    assert film_growth(tmp_path / "#.png", frames=frames, look="pixel") == steps
    assert len(list(tmp_path.iterdir())) == (frames or 10) and recipe_of(tmp_path / f"{frames or 10}.png") == "step 9"


def test_a_turntable_goes_round_once_and_keeps_the_artefact_in_the_frame(tmp_path):
    write_film(grow(PAIR)._subject(), tmp_path / "#.png", small(frames=4, view="aerial", transparent=True))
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
    subject, growth = growing([])
    work = film_work(subject, tmp_path / name, small(look="pixel"), growth)
    assert [part for _, part in islice(work, 4)] == [0, 0.1, 0.2, 0.3] and list(tmp_path.iterdir())
    work.close()
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_filmed_is_refused(tmp_path):
    subject = grow(PAIR)._subject()
    with pytest.raises(InputError, match="Film a turntable"):
        write_film(subject, tmp_path / "a.gif", small(film="growth"))
    with pytest.raises(InputError, match=r"frame-####\.png"):
        write_film(subject, tmp_path / "a.png", small())


def test_a_window_can_film_a_little_in_each_of_its_frames(open_window, tmp_path):
    window = open_window()
    window.paint(True)
    subject, growth = growing([])
    for _ in film_work(subject, tmp_path / "a.gif", small(frames=4), growth, device=window.device):
        window.studio.viewport.steer(window.studio.viewport.camera.orbited(5, 0))
        window.frames(1)
    with Image.open(tmp_path / "a.gif") as film:
        assert_grows(ImageSequence.Iterator(film))
