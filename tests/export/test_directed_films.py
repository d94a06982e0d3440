"""Films with a moving camera, holds, loops and motion between steps."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

import sgsandbox as sg
from sgsandbox.errors import WorldWarning
from sgsandbox.export.image.between_steps import Moment, source_between
from sgsandbox.grammar.explain import explain_grammar
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.export.test_films import COLUMN, PAIR, film, mostly
from tests.support import assert_close, grow

BIRD = """
templates: {bird: {shape: cube, size: 2, color: red, flight: {preset: coast, max_velocity: 9}}}
start: {template: bird, position: [0, 0, 9], velocity: [8, 0, 0]}
"""


def filmed(world, folder, **options):
    film(world, folder / "##.png", **{"look": "pixel"} | options)
    return sorted(folder.glob("*.png"))


def grammars_of(paths):
    return [sg.World.open(path).grammar for path in paths]


def is_in_frame(path, channel=0):
    mask = mostly(Image.open(path), channel)
    return mask.any() and not mask[[0, -1]].any() and not mask[:, [0, -1]].any()


def test_the_camera_orbits_during_growth_and_a_picture_is_the_end(tmp_path):
    world = grow(COLUMN + "camera: {azimuth: 90 * time, lens: 30 + 20 * time}", 4)
    grammars = grammars_of(filmed(world, tmp_path, frames=3))
    assert [(each.camera.azimuth, each.camera.lens) for each in grammars] == [(0, 30), (45, 40), (90, 50)]
    assert world.grammar.camera.viewpoint.azimuth == 90
    assert "In a film, the camera changes its azimuth and lens." in explain_grammar(world.grammar)


def test_a_whole_orbit_keeps_everything_in_the_frame_and_repeats_without_a_double_frame(tmp_path):
    paths = filmed(grow(PAIR + "camera: {azimuth: 90 + 360 * time, elevation: 30}"), tmp_path, film="still", frames=4)
    assert [each.camera.azimuth for each in grammars_of(paths)] == [90, 180, 270, 360]
    assert all(is_in_frame(path, channel) for path in paths for channel in (0, 2))


def test_the_look_changes_with_time(tmp_path):
    paths = filmed(grow(PAIR + "look: {exposure: -4 + 4 * time}"), tmp_path, film="still", frames=3, look=None)
    assert (np.diff([np.mean(Image.open(path)) for path in paths]) > 30).all()
    assert [each.look.exposure for each in grammars_of(paths)] == [-4, -2, 0]


def test_the_camera_passes_through_its_marks_smoothly_and_never_overshoots():
    marks = [
        {"azimuth": each, "elevation": up, "target": [0, 0, 0], "distance": 9}
        for each, up in ((0, 0), (10, 90), (90, 80))
    ]
    camera = sg.loads("{}", overrides={"camera.marks": marks}).camera
    azimuths, elevations = np.transpose([camera.at(time).viewpoint[:2] for time in np.linspace(0, 1, 201)])
    assert_close(azimuths[::100], [0, 10, 90])
    assert elevations.max() == 90 and np.abs(np.diff(azimuths, 2)).max() < 0.05 and (np.diff(azimuths) > 0).all()


def test_easing_starts_and_stops_slowly(tmp_path):
    paths = filmed(grow(PAIR + "camera: {azimuth: 64 * time}"), tmp_path, film="still", frames=5, ease=True)
    assert [each.camera.azimuth for each in grammars_of(paths)] == [0, 10, 32, 54, 64]


@pytest.mark.parametrize("name", ["a.gif", "##.png"])
def test_holds_and_the_way_back_repeat_frames(tmp_path, name):
    film(grow(COLUMN, 9), tmp_path / name, frames=4, fps=2, hold=0.5, loop=True, look="pixel")
    frames = (frame for path in sorted(tmp_path.iterdir()) for frame in ImageSequence.Iterator(Image.open(path)))
    areas = [mostly(frame, 0).sum() for frame in frames]
    assert np.unique(areas, return_inverse=True)[1].tolist() == [0, 0, 1, 2, 3, 3, 2, 1]


def test_a_following_camera_stays_close_to_what_moves_and_keeps_it_in_the_frame(tmp_path):
    still, following = (
        [mostly(Image.open(path), 0).sum() for path in filmed(grow(BIRD + camera, 30), tmp_path, frames=31)]
        for camera in ("", "camera: {follow: true}")
    )
    assert min(following) > 20 * max(*still, 1) and all(map(is_in_frame, tmp_path.iterdir()))


def test_things_glide_between_steps(tmp_path):
    paths = filmed(grow(BIRD, 1), tmp_path, frames=5, view="front")
    strides = np.diff([np.argwhere(mostly(Image.open(path), 0))[:, 1].mean() for path in paths])
    assert strides.min() > 9 and np.ptp(strides) <= 1


def halfway(world):
    before = Moment.of(export_source(logged_of(world)))
    world.step(1)
    return source_between(before, Moment.of(export_source(logged_of(world))), 0.25)


def test_between_steps_a_new_thing_swells_and_a_strand_lengthens():
    text = COLUMN.replace("produce: brick", "produce: {template: brick, link: {kind: stem, from: previous}}")
    source = halfway(grow(text + "links: [stem]", 3))
    assert_close(source.solids().size[:, 0], [1.5, 1.5, 1.5, 0.375])
    assert_close(np.diff(source.strands()["stem"].points[:, 2]), [1, 1, 0.25])


def test_between_steps_what_dies_shrinks_and_what_wraps_does_not_cross_the_world():
    assert_close(halfway(grow("templates: {a: {size: 2, rules: {die: true}}}\nstart: a")).solids().size, [[1.5] * 3])
    wrapping = BIRD + "world: {bounds: {min: [-20, -9, 0], max: [5, 9, 18], edge: wrap}}"
    assert_close(halfway(grow(wrapping)).solids().center, [[2, 0, 9]])


def test_a_camera_that_was_edited_during_the_run_is_not_passed_over_in_silence(tmp_path):
    world = grow(COLUMN, 1)
    world.set("camera.azimuth", 80)
    filmed(world, tmp_path)
    world.step(1)
    with pytest.warns(WorldWarning, match="changed during the run"):
        filmed(world, tmp_path)


@pytest.mark.parametrize(
    ("text", "told"), [("", "Nothing moves"), ("camera: {follow: true, azimuth: time}", "follow does nothing")]
)
def test_a_still_film_says_what_it_cannot_do(tmp_path, text, told):
    with pytest.warns(WorldWarning, match=told):
        filmed(grow(PAIR + text), tmp_path, film="still", frames=1)


@pytest.mark.parametrize(
    ("camera", "told"),
    [
        ("{azimuth: 0, marks: {azimuth: 0, elevation: 0, target: [0, 0, 0], distance: 9}}", "Remove azimuth"),
        ("{follow: true, target: [0, 0, 0], distance: 9}", "must be free"),
        ("{azimuth: random(0, 9)}", "cannot use random"),
        ("{azimuth: step}", "Use time"),
    ],
)
def test_a_camera_that_cannot_work_has_a_remedy(camera, told):
    with pytest.raises(sg.GrammarError, match=told):
        sg.loads(f"camera: {camera}")


def test_a_sun_that_goes_round_repeats_without_a_double_frame(tmp_path):
    world = grow(PAIR + "look: {preset: pixel, sun: {azimuth: 360 * time}}")
    paths = filmed(world, tmp_path, film="still", frames=4, look=None)
    assert [each.look.sun.azimuth for each in grammars_of(paths)] == [0, 90, 180, 270]


@pytest.mark.parametrize(
    ("written", "options", "message"),
    [
        ("camera: {azimuth: 90 * time}", {"view": "low"}, "replaces the grammar's moving camera"),
        ("look: {fog: 0.5}", {}, "set look.preset instead"),
    ],
)
def test_an_option_that_replaces_settings_says_so(written, options, message, tmp_path):
    with pytest.warns(WorldWarning, match=message):
        filmed(grow(COLUMN + written, 2), tmp_path, frames=2, **options)


def test_a_formula_of_time_that_leaves_its_range_is_doubted():
    [warning] = warnings_for(sg.loads(PAIR + "camera: {elevation: 180 * time}"))
    assert "is 135 at time 0.75" in warning.message
