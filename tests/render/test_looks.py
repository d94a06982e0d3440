"""The settings of looks, materials, scents and the lens, judged from the pixels."""

from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import sgsandbox as sg
from sgsandbox.errors import WorldWarning
from sgsandbox.export.image import capture
from sgsandbox.grammar.explain import explain_grammar
from sgsandbox.grammar.schema.lighting import PRESETS
from tests.render.test_pictures import BALL, MEDLEY, NEAR_AND_FAR, extent, mostly, picture
from tests.support import grow

RED_BALL = BALL.format("matt")
WHITE_BALL = RED_BALL.replace("red", "white")
PANE = """
templates:
  pane: {{size: [6, 0.1, 6], color: blue, opacity: {}}}
  ball: {{shape: sphere, size: 3, color: red}}
start: [{{template: pane, position: [0, -3, 3]}}, {{template: ball, position: [0, 0, 3]}}]
camera: front
"""
CLOUD = """
scents: {{air: {{flat: false, min: [-8, -8, 0], max: [8, 8, 16], color: blue, visible: {}}}}}
world: {{ground: false}}
camera: {{view: front, target: [0, 0, 8], distance: 30}}
"""


def test_the_named_looks_differ():
    pictures = [picture(MEDLEY, size=(48, 36), look=name) for name in PRESETS]
    assert len(pictures) >= 8 and min(np.abs(one - other).mean() for one, other in combinations(pictures, 2)) > 10


@pytest.mark.parametrize("preset", ["studio", "dusk", "pixel", "noon"])
def test_a_background_comes_out_as_typed_and_keeps_the_shadow(preset):
    pixels = picture(RED_BALL + f"look: {{preset: {preset}, background: '#c8dcb4'}}")
    assert (pixels[:10] == (0xC8, 0xDC, 0xB4)).all() and (pixels[-1, 0] == (0xC8, 0xDC, 0xB4)).all()
    assert ((pixels[..., 1] < 0xC8) & (pixels[..., 1] > pixels[..., 0])).sum() > 40


def test_a_gradient_runs_from_top_to_bottom_and_no_ground_has_no_shadow():
    pixels = picture(RED_BALL + "look: {background: [black, blue], ground: none}")
    assert (
        np.abs(pixels[:, 0, 2] - np.linspace(1.4, 253.6, 90)).max() < 2 and np.ptp(pixels[75:, :, 2], axis=1).max() <= 1
    )


def test_a_ground_has_a_colour_or_mirrors():
    green, mirror = (picture(RED_BALL + f"look: {{preset: noir, ground: {ground}}}") for ground in ("lime", "mirror"))
    assert mostly(green, 1)[-1].all() and not mostly(green, 0)[72:].any() and mostly(mirror, 0)[72:].sum() > 50


@pytest.mark.parametrize(("fixed_to", "is_lit_on_the_left"), [("camera", True), ("world", False)])
def test_a_light_is_fixed_to_the_camera_or_the_world(fixed_to, is_lit_on_the_left):
    look = f"look: {{sky: {{strength: 0}}, sun: {{azimuth: -90, elevation: 0, fixed_to: {fixed_to}}}}}"
    pixels = picture(WHITE_BALL.replace("{distance", "{azimuth: 180, distance") + look)
    assert (pixels[45, 45, 0] > pixels[45, 75, 0]) == is_lit_on_the_left and abs(pixels[45, 45] - pixels[45, 75])[
        0
    ] > 99


def test_a_further_light_has_its_own_side_and_colour():
    pixels = picture(WHITE_BALL + "look: {preset: noir, lights: {color: lime, azimuth: 90, strength: 1}}")
    assert mostly(pixels, 1)[40, 75] and not mostly(pixels, 1)[:, :55].any()


def test_softness_widens_the_edge_of_a_shadow():
    def penumbra(softness):
        text = RED_BALL.replace("2]", "4]") + f"look: {{sky: {{strength: 0}}, sun: {{softness: {softness}}}}}"
        alpha = picture(text.replace("{distance: 16}", "{view: top, distance: 30}"), transparent=True)[..., 3]
        return ((alpha > 20) & (alpha < 200)).sum()

    assert penumbra(12) > 1.4 * penumbra(0)


def test_a_stop_of_exposure_doubles_the_light():
    darker, dark = (picture(RED_BALL + f"look: {{exposure: {stops}}}")[85, 5] / 255 for stops in (-2, -1))
    assert ((dark + 0.055) / (darker + 0.055)) ** 2.4 == pytest.approx(2, 0.04)


def test_fog_hides_what_is_far_more():
    pixels = picture(NEAR_AND_FAR.replace("blue", "red") + "look: {background: white, fog: 0.3}", view="front")
    assert pixels[45, 100, 1] > pixels[45, 20, 1] + 60


def test_bloom_sets_the_halo():
    none, much = (picture(BALL.format("glowing") + f"look: {{preset: noir, bloom: {each}}}") for each in (0, 1))
    assert none[45, 85, 0] == 0 and much[45, 85, 0] > 30


@pytest.mark.parametrize("material", ["matt", "metal"])
def test_a_polished_surface_has_a_smaller_highlight(material):
    look = "look: {preset: noir, lights: [], exposure: -1, sun: {azimuth: -20}}"
    texts = (BALL.format(f"{material}, roughness: {each}").replace("red", "'#404040'") + look for each in (0.2, 0.9))
    polished, rough = (picture(text)[..., 0] for text in texts)
    assert (
        polished.max() > rough.max() + 20
        and (polished > 0.8 * polished.max()).sum() < (rough > 0.8 * rough.max()).sum()
    )


def test_opacity_lets_what_is_behind_show():
    reds = [picture(PANE.format(opacity))[45, 60, 0] for opacity in (1, 0.7, 0.3, 0)]
    assert (np.diff(reds) > 15).all()


@pytest.mark.parametrize("visible", [True, False])
def test_a_scent_in_space_is_drawn_where_it_is_unless_it_is_hidden(tmp_path, visible):
    world, amounts = grow(CLOUD.format(visible)), np.zeros((16, 16, 16))
    amounts[11:15, 6:10, 10:14] = 5
    world.set_scent("air", amounts)
    world.export(tmp_path / "a.png", size=(120, 90))
    places = np.argwhere(mostly(np.asarray(Image.open(tmp_path / "a.png"), int), 2))
    assert places.mean(axis=0) == pytest.approx((45 - 5 * 5.23, 60 + 4 * 5.23), abs=1.5) if visible else not len(places)


def test_a_lens_twice_as_long_doubles_the_size():
    short, long = (picture(RED_BALL.replace("16", f"40, lens: {lens}")) for lens in (50, 100))
    assert extent(mostly(short, 0))[1] == pytest.approx(90 * 4 / 40 * 50 / 24, abs=1.5)
    assert extent(mostly(long, 0))[1] == pytest.approx(90 * 4 / 40 * 100 / 24, abs=1.5)


def test_mirrors_and_translucent_things_have_no_seams(monkeypatch):
    text = MEDLEY.replace("color: red", "color: red, opacity: 0.6") + "look: {preset: neon, fog: 0.1}"
    whole = picture(text, size=(150, 101))
    monkeypatch.setattr(capture, "_TILE_SIDE", 48)
    assert (np.abs(picture(text, size=(150, 101)) - whole).max(axis=-1) > 12).mean() < 0.002


@pytest.mark.parametrize(
    ("text", "options", "told"),
    [
        ("look: {preset: pixel, fog: 0.2, ground: mirror}", {}, "leaves out fog and mirror"),
        ("look: {background: red}", {"transparent": True}, "leaves out look.background"),
        ("look: {ground: red}\nworld: {ground: false}", {}, "has no ground"),
        ("camera: {lens: 80}", {"view": "top"}, "has no lens"),
    ],
)
def test_a_setting_that_cannot_apply_says_so(text, options, told):
    with pytest.warns(WorldWarning, match=told):
        picture(NEAR_AND_FAR + text, size=(16, 16), **options)


@pytest.mark.parametrize(("name", "written", "options"), [("a.png", "a.png", {}), ("#.png", "1.png", {"frames": 1})])
def test_a_look_and_a_lens_travel_in_a_recipe(tmp_path, name, written, options):
    world = grow(NEAR_AND_FAR + "look: {preset: noon, sun: {azimuth: 20}, lights: red}\ncamera: {lens: 85}")
    world.export(tmp_path / name, size=(16, 16), view="low", **options)
    again = sg.World.open(tmp_path / written).grammar
    assert again.look == world.grammar.look and again.camera.lens == 85
    assert "The look is noon, with its own sun and lights." in explain_grammar(again)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("look: {ground: mirorr}", "one of: shadow, mirror, none"),
        ("look: dsuk", "Did you mean 'dusk'"),
        ("look: {background: [red, green, blue]}", "more than 2"),
        ("look: {background: #fff}", "Put it in quotes"),
    ],
)
def test_a_slip_in_a_look_has_a_remedy(text, told):
    with pytest.raises(sg.GrammarError, match=told):
        sg.loads(text)
