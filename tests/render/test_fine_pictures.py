"""Fine pictures, judged from the pixels."""

import numpy as np
import pytest

from sgsandbox.errors import WorldWarning
from sgsandbox.export.image import capture
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.solids import GroundOverlay, to_linear
from sgsandbox.render.tracing.box_tree import box_tree
from tests.render.test_looks import PANE, RED_BALL
from tests.render.test_pictures import BALL, NEAR_AND_FAR, mostly, picture

OVERCAST = (
    "look: {ground: white, background: black, sun: {strength: 0}, sky: {color: white, strength: 0.6}, vignette: 0}\n"
)


def fine(text, size=(48, 36), **options):
    return picture(text, size=size, quality="fine", **options)


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 100])
def test_each_node_of_a_tree_holds_just_its_children(count):
    low = np.random.default_rng(count).uniform(0, 50, (count, 3)).astype(np.float32)
    with pytest.raises(StopIteration) as end:
        building = box_tree(low, low + 1)
        while True:
            next(building)
    order, texels = end.value.value

    def box_of(node):
        if node >= count:
            return low[order[node - count]], low[order[node - count]] + 1
        first, second = box_of(2 * node), box_of(2 * node + 1)
        assert np.array_equal([*first, *second], [*texels[node, :2, :3], texels[node, :, 3], texels[node, 2, :3]])
        return np.minimum(first[0], second[0]), np.maximum(first[1], second[1])

    assert sorted(order) == list(range(count)) and np.array_equal(box_of(1)[0], low.min(axis=0))


@pytest.mark.parametrize("view", ["corner", "top"])
def test_every_shape_and_a_strand_have_the_outline_and_about_the_shading_of_a_standard_picture(view):
    templates = ", ".join(
        f"{each}: {{shape: {each}, size: [2, 2.4, 3], color: gray, pose: aligned}}" for each in SHAPES
    )
    starts = ", ".join(
        f"{{template: {each}, position: [{4 * (index % 3)}, {index // 3 * 4}, {index // 3 * 4}], turn: {{pitch: 25}}}}"
        for index, each in enumerate(SHAPES)
    )
    text = f"""
templates: {{{templates}, knot: {{shape: none, color: gray}}}}
links: {{wire: {{radius: 0.5}}}}
start: [{starts}, {{template: knot, count: 4, position: [14, 4, 4], ring: 2.5, link: wire}}]
world: {{ground: false}}
"""
    traced, drawn = (
        picture(text, size=(80, 60), view=view, transparent=True, quality=each) for each in ("fine", "standard")
    )
    inside = (drawn[..., 3] == 255) & (traced[..., 3] == 255)
    assert np.abs(traced - drawn)[..., 3].max() < 80 and traced[..., 3].sum() == pytest.approx(
        drawn[..., 3].sum(), 0.02
    )
    assert inside.sum() > 200 and np.abs(traced - drawn)[inside][:, :3].mean() < 8


def test_a_black_ball_hides_as_much_sky_as_the_formula_says():
    text = RED_BALL.replace("red", "black").replace("{distance: 16}", "{view: top, distance: 24}")
    light = to_linear(fine(text + OVERCAST, size=(48, 48))[24, :, 0] / 255) / 0.6
    away = np.hypot((np.arange(48) - 23.5) * 24 * 2 * np.tan(np.radians(16)) / 48, 2)
    beside = away > 3.2
    errors = np.abs(light - (1 - (2 / away) ** 3))[beside]
    assert errors.mean() < 0.01 and errors.max() < 0.04 and light[beside].min() < 0.85


def test_colour_bounces_and_a_lamp_lights_the_floor():
    bounced = fine(RED_BALL + OVERCAST)[26, 24]
    assert bounced[0] > bounced[1] + 15 and bounced[1] > 80
    dark = OVERCAST.replace("0.6}", "0}, bloom: 0, glow: 0.5")
    lit = fine(BALL.format("glowing") + dark)[:, 24, 0]
    assert lit[28] > lit[35] + 20 > 60


def test_metal_mirrors_what_is_out_of_the_picture():
    text = """
    templates: {ball: {shape: sphere, size: 4, color: white, material: metal}, wall: {size: 30, color: red}}
    start: [{template: ball, position: [0, 0, 2]}, {template: wall, position: [0, -40, 2]}]
    camera: {azimuth: 0, elevation: 0, target: [0, 0, 2], distance: 10}
    """
    assert mostly(fine(text), 0)[17, 24]


def test_a_background_stays_exact_and_a_mirror_mirrors():
    pixels = fine(RED_BALL + "look: {background: '#405060', ground: mirror}")
    assert (pixels[:5] == (0x40, 0x50, 0x60)).all() and np.abs(pixels[-1, 0] - (0x40, 0x50, 0x60)).max() <= 1
    assert mostly(pixels, 0)[30:].sum() > 12


def test_translucent_things_add_up():
    text = (
        PANE.format(0.5).replace("[0, -3, 3]}", "[0, -3, 3], count: 2, line: [3, -4, 3]}").replace("size: 3", "size: 0")
    )
    alpha = fine(text + "world: {ground: false}", transparent=True)[18, :, 3]
    assert alpha[[8, 24, 40]] / 255 == pytest.approx([0.5, 0.75, 0.5], abs=0.02)


def test_a_strand_far_thinner_than_a_pixel_is_an_even_line():
    text = """
    templates: {knot: {shape: none}}
    links: {hair: {radius: 0.03}}
    start: {template: knot, count: 2, position: [-20, 0, -3], line: [20, 0, 3], link: hair}
    world: {ground: false}
    camera: {view: front, target: [0, 0, 0], distance: 20}
    """
    widths = fine(text, transparent=True)[..., 3].sum(axis=0) / 255
    assert widths.mean() == pytest.approx(0.06 * 36 / 11.47, 0.06) and widths.std() < 0.2 * widths.mean()


@pytest.mark.parametrize(("focus", "sharp", "blurred"), [(21, np.s_[:24], np.s_[24:]), (39, np.s_[24:], np.s_[:24])])
def test_only_what_is_in_focus_is_sharp(focus, sharp, blurred):
    camera = f"camera: {{azimuth: 0, elevation: 0, target: [0, 0, 1], distance: 31, focus: {focus}, aperture: 1}}"
    alpha = fine(NEAR_AND_FAR + camera + "\nworld: {ground: false}", transparent=True)[18, :, 3]
    assert np.abs(np.diff(alpha[sharp])).max() > 1.5 * np.abs(np.diff(alpha[blurred])).max()


def test_scents_show_as_in_a_standard_picture():
    cover = np.zeros((8, 8), np.float32)
    cover[5:, :2] = 0.8
    overlays = [
        GroundOverlay(np.array([[-9.0, -9], [9, 9]]), cover, (0.0, 1.0, 0.0)),
        GroundOverlay(np.array([[2.0, -6, 0], [6, -2, 4]]), np.full((2, 2, 2), 0.5), (0.0, 0.0, 1.0)),
    ]
    options = {"size": (48, 36), "ground_overlays": overlays, "look": "dusk", "view": "aerial"}
    traced, drawn = (picture("templates: [a]", quality=each, **options) for each in ("fine", "standard"))
    assert mostly(traced, 1).sum() > 20 < mostly(traced, 2).sum() and np.abs(traced - drawn).mean() < 3


def test_tiles_have_no_seams(monkeypatch):
    whole = fine(BALL.format("glowing"))
    monkeypatch.setattr(capture, "_TILE_SIDE", 24)
    assert np.abs(fine(BALL.format("glowing")) - whole).max() <= 3


@pytest.mark.parametrize(
    ("text", "options", "told"),
    [
        ("camera: {aperture: 2}", {}, "Only a fine picture"),
        ("camera: {aperture: 2}", {"view": "top"}, "sharp all over"),
        ("camera: {focus: 2}", {}, "nothing without camera.aperture"),
        ("look: pixel", {"quality": "fine"}, "leaves out the fine quality"),
    ],
)
def test_what_cannot_apply_says_so(text, options, told):
    with pytest.warns(WorldWarning, match=told):
        picture(NEAR_AND_FAR + text, size=(16, 16), **options)
