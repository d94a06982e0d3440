"""Looks, materials and views, judged from the pixels."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from sgsandbox.export.image import capture
from sgsandbox.export.image.picture import png_bytes
from sgsandbox.export.options import ExportOptions
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import GroundOverlay, Solids
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.look import VIEWS
from sgsandbox.render import shaders
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import offscreen_device
from sgsandbox.render.renderer import Renderer
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.support import grow

BALL = """
templates: {{ball: {{shape: sphere, size: 4, color: red, material: {}}}}}
start: {{template: ball, position: [0, 0, 2]}}
camera: {{distance: 16}}
"""
NEAR_AND_FAR = """
templates: {near: {size: 2, color: red}, far: {size: 2, color: blue}}
start: [{template: near, position: [-2, -9, 1]}, {template: far, position: [2, 9, 1]}]
"""
MEDLEY = """
templates:
  a: {shape: sphere, size: 3, color: gold, material: metal}
  b: {size: 2, color: cyan, material: glowing}
  c: {shape: cone, size: [2, 2, 7], color: red}
start: [{template: a, position: [0, 0, 1.5]}, {template: b, position: [3, 0, 1]}, {template: c, position: [-3, 0, 3.5]}]
"""


def picture(text, *, size=(120, 90), ground_overlays=(), **options):
    subject = export_source(logged_of(grow(text)))._replace(ground_overlays=lambda: list(ground_overlays))
    return np.asarray(Image.open(BytesIO(png_bytes(subject, ExportOptions(size=size, **options)))), int)


def mostly(pixels, channel):
    return pixels[..., channel] > np.delete(pixels[..., :3], channel, axis=-1).max(axis=-1) + 50


def extent(mask):
    return np.ptp(np.argwhere(mask), axis=0) + 1


def test_dusk_is_dark_and_clay_has_one_colour():
    studio, dusk = picture(BALL.format("matt")), picture(BALL.format("matt") + "look: dusk")
    clay = picture(BALL.format("matt") + "look: dusk", look="clay")
    assert np.median(dusk) < 70 and np.median(studio) > 190
    assert mostly(studio, 0).sum() > 1000 and mostly(dusk, 0).sum() > 600 and not mostly(clay, 0).any()
    assert clay[35, 55].mean() > clay[5, 5].mean() + 30


def test_the_pixel_look_is_whole_squares_in_a_few_flat_colours():
    pixels = picture(BALL.format("matt"), size=(722, 541), look="pixel")
    assert np.array_equal(pixels, pixels[::3, ::3].repeat(3, axis=0).repeat(3, axis=1)[:541, :722])
    assert 3 <= len(np.unique(pixels[::3, ::3].reshape(-1, 3), axis=0)) <= 6


def test_metal_mirrors_its_neighbour():
    text = """
    templates:
      ball: {{shape: sphere, size: 4, color: white, material: {}}}
      other: {{shape: sphere, size: 4, color: red}}
    start: [{{template: ball, position: [0, 0, 2]}}, {{template: other, position: [4, 0, 2]}}]
    camera: {{view: front, target: [0, 0, 2], distance: 16}}
    """
    matt, metal = (picture(text.format(material), size=(240, 180))[:, :158] for material in ("matt", "metal"))
    assert not mostly(matt, 0).any() and mostly(metal, 0).sum() > 30


def test_a_glowing_thing_has_no_dark_side_and_lights_what_is_round_it():
    matt, glowing = (picture(BALL.format(material), look="dusk") for material in ("matt", "glowing"))
    ball, beside = np.s_[32:58, 47:73, 0], np.s_[40:50, 84:88, 0]
    assert glowing[ball].min() > matt[ball].min() + 60 and glowing[beside].mean() > matt[beside].mean() + 15


def test_a_scent_glows_at_dusk_and_only_tints_by_day():
    cover = np.zeros((1024, 1024), np.float32)
    cover[:, 490:534] = 1
    ground_overlays = [GroundOverlay(np.array([[-50.0, -50], [50, 50]]), cover, (0.0, 0.4, 0.0))]
    day, dusk = (
        picture("templates: [a]", ground_overlays=ground_overlays, view="top", look=look)[45]
        for look in ("studio", "dusk")
    )
    assert dusk[60, 1] > 200 > 130 > day[60, 1]
    assert dusk[64, 1] > dusk[20, 1] + 15 and abs(day[64, 1] - day[50, 1]) < 4


def test_edges_are_smooth_and_a_crevice_is_darker_than_open_ground():
    pixels = picture(BALL.format("matt"), transparent=True)
    upper_half = pixels[:45, :, 3]
    assert ((upper_half > 40) & (upper_half < 215)).sum() > 25
    # The sun is on the left, so there it is only the sky that the block hides.
    block = picture("templates: {a: {size: 4, color: red}}\nstart: {template: a, position: [0, 0, 2]}", view="top")
    edge = np.argmax(mostly(block, 0)[45])
    assert block[45, edge - 2, 1] < block[45, 2, 1] - 8


@pytest.mark.parametrize(("view", "alike"), [("front", True), ("low", False)])
def test_only_perspective_makes_a_far_thing_smaller(view, alike):
    pixels = picture(NEAR_AND_FAR, view=view)
    assert (abs(extent(mostly(pixels, 0))[0] - extent(mostly(pixels, 2))[0]) <= 1) == alike


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_fills_the_frame(view):
    world = grow(NEAR_AND_FAR + f"camera: {view}")
    solids = export_source(logged_of(world)).solids()
    camera = Camera.of(world.grammar, solids, 1.5)
    corners = (solids.center[:, None] + np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1).reshape(-1, 3)
    seen = (corners - camera.eye) @ camera.axes.T
    half_frame = camera.ray(1, 1, 1.5) @ camera.axes[:2].T * (camera.distance if camera.orthographic else -seen[:, 2:])
    assert 0.85 < np.abs(seen[:, :2] / half_frame).max() < 0.9


def test_a_wide_flat_field_is_seen_from_above_and_its_trails_are_in_the_frame():
    ground_overlays = [
        GroundOverlay(np.array([[-50.0, -50], [50, 50]]), np.ones((200, 200), np.float32), (0.0, 0.0, 1.0))
    ]
    field = mostly(
        picture("templates: [a]\nstart: {template: a, count: 900, spread: 0.5}", ground_overlays=ground_overlays), 2
    )
    assert (extent(field) > (55, 95)).all() and not field[[0, -1]].any() and not field[:, [0, -1]].any()


def test_a_transparent_picture_keeps_its_shadow_and_has_no_pale_fringe():
    pixels = picture(BALL.format("matt"), transparent=True)
    alpha = pixels[..., 3]
    assert alpha[0, 0] == 0 and alpha[45, 60] == 255
    assert ((alpha > 30) & (pixels[..., 0] < 10)).sum() > 100
    assert mostly(pixels[:40], 0)[alpha[:40] > 40].all()


@pytest.mark.parametrize("options", [{"look": "dusk"}, {"view": "isometric", "transparent": True}])
def test_tiles_make_the_same_picture_as_one_piece(options, monkeypatch):
    def premultiplied(pixels):
        return pixels if pixels.shape[-1] == 3 else pixels * pixels[..., 3:] // 255

    whole = picture(MEDLEY, size=(150, 101), **options)
    monkeypatch.setattr(capture, "_TILE_SIDE", 48)
    difference = np.abs(premultiplied(picture(MEDLEY, size=(150, 101), **options)) - premultiplied(whole)).max(axis=-1)
    assert difference.mean() < 0.3 and (difference > 12).mean() < 0.002


@pytest.mark.parametrize(
    "look", ["studio", "{preset: noir, ground: mirror}\ncamera: {view: isometric}", "noon\ncamera: {view: front}"]
)
def test_shading_the_plain_ground_once_a_pixel_changes_nothing(look, monkeypatch):
    text = f"""templates: {{ball: {{shape: sphere}}, pane: {{opacity: 0.5}}}}
start: [{{template: ball, position: [0, 0, 1]}}, {{template: pane, position: [2, 0, 1], turn: {{pitch: 30}}}}]
look: {look}"""
    quick, source = picture(text, size=(120, 91)), shaders._source  # noqa: SLF001
    monkeypatch.setattr(shaders, "_source", lambda name: source(name).replace("is_plain(first) ?", "false ?"))
    monkeypatch.setattr(shaders, "_programs", {})
    assert "is_plain(first) ?" in source("light.frag")
    assert np.abs(picture(text, size=(120, 91)) - quick).max() <= 2


def solids_of(shape, centers):
    count = len(centers)
    upright, red = np.tile([0.0, 0, 0, 1], (count, 1)), np.tile([1.0, 0, 0], (count, 1))
    return Solids(np.full(count, shape), np.zeros(count, int), np.array(centers), upright, np.ones((count, 3)), red)


def drawn(renderer, camera, **quality):
    renderer.schedule(camera, (120, 120), **quality)
    return mostly(np.asarray(renderer.capture(), int), 0)


def test_an_extra_mesh_is_drawn_from_both_sides():
    corners = np.array([[-0.5, 0, -0.5], [0.5, 0, -0.5], [-0.5, 0, 0.5]])
    with offscreen_device() as device, Renderer(device, DocumentSettings()) as renderer:
        renderer.scene.set_extra_meshes([Mesh(corners, np.tile([0.0, -1, 0], (3, 1)), np.array([[0, 1, 2]]))])
        renderer.scene.show("leaf", solids_of(len(SHAPES), [[0.0, 0, 1]]))
        front, back = (drawn(renderer, Camera((0, 0, 1), 2.5, azimuth, 0)) for azimuth in (0, 180))
    assert front[30, 25] and not front[30, 95] and back[30, 95] and not back[30, 25]
    assert front.sum() == pytest.approx(extent(front).prod() / 2, rel=0.08)


def test_cylinders_lose_corners_only_while_they_are_small():
    places = [[0.0, 0, 1], [40, 0, 1]]
    pair = solids_of(SHAPES.index("cylinder"), places)._replace(size=np.array([[0.2] * 3, [9.0] * 3]))
    with offscreen_device() as device, Renderer(device, DocumentSettings()) as renderer:
        renderer.scene.show("pair", pair)
        far, near, large = (
            drawn(renderer, Camera(tuple(places[row]), distance, 0, 90, orthographic=True), sky=False)
            for row, distance in ((0, 8), (0, 0.4), (1, 18))
        )
    assert far.any()
    for disc in (near, large):  # a hexagon would fill 0.75 of its box
        assert extent(disc).min() > 0.97 * extent(disc).max() and disc.sum() > 0.76 * extent(disc).prod()


def test_the_draft_of_a_large_scene_covers_about_what_the_full_picture_does():
    crowd = solids_of(SHAPES.index("sphere"), np.random.default_rng(1).uniform(0, 200, (20_000, 3)))
    with offscreen_device() as device, Renderer(device, DocumentSettings()) as renderer:
        renderer.scene.show("crowd", crowd)
        camera = Camera().framing(crowd, 1)
        assert drawn(renderer, camera, draft=True).sum() == pytest.approx(drawn(renderer, camera, sky=False).sum(), 0.2)


def test_the_window_follows_the_look_and_the_view(open_window, tmp_path):
    text = BALL.format("matt").replace("{distance: 16}", "front")
    (tmp_path / "ball.yaml").write_text(text + "look: dusk\n")
    window = open_window(tmp_path / "ball.yaml")
    viewport = window.app.viewport

    def seen():
        viewport.renderer.schedule(viewport.camera, (120, 90), draft=True)
        window.paint(True)
        pixels = np.asarray(viewport.renderer.capture(), int)
        window.paint(False)
        return pixels

    dusk = seen()
    window.app.document.type_text(text + "look: studio\n")
    window.settle()
    assert np.median(dusk) < 80 and np.median(seen()) > 180 and viewport.camera.orthographic
