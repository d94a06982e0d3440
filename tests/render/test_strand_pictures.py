"""Strands, judged from the pixels."""

import numpy as np
import pytest

from sgsandbox.errors import WorldWarning
from sgsandbox.export.image import capture
from sgsandbox.export.image.picture import render_image
from sgsandbox.export.options import ExportOptions
from sgsandbox.geometry.joints import joints_of
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.look import Material
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import offscreen_device
from sgsandbox.render.renderer import Renderer
from tests.render.test_pictures import drawn, extent, mostly
from tests.strand_shapes import BLUE, FORK, RED, chain, graph, ring, source_of

FLOATING = "world: {ground: false}"


def picture(source, camera=None, device=None, **options):
    return np.asarray(render_image(device, source, (120, 120), camera, ExportOptions(**options)), int)


def test_a_segment_is_the_hull_of_its_balls_from_every_side():
    cone = chain([(0, 0, -1), (0, 0, 1)], [1.0, 0.3])
    along = np.linspace(0, 1, 100)
    with offscreen_device() as device, Renderer(device, source_of(cone, more=FLOATING).grammar) as renderer:
        renderer.scene.show_strands("cone", cone, joints_of(cone), Material())
        for elevation in (0, 40, 69.5, 90, -80):  # at 69.5° the rays run along its side
            camera = Camera((0, 0, 0), 2.4 / Camera().slope, 20, elevation, orthographic=True)
            down, right = (np.indices((120, 120))[..., None] - 59.5) * 0.04
            heights = (2 * along - 1) * np.cos(np.radians(elevation))
            gaps = (np.hypot(right, down + heights) - (1 - 0.7 * along)).min(axis=-1)
            assert (drawn(renderer, camera, draft=True) == (gaps < 0))[np.abs(gaps) > 0.005].all()


def test_a_chain_looks_like_one_rod_and_its_colour_is_blended():
    heights = np.linspace(1, 9, 9)
    colors = np.outer(9 - heights, RED) / 8 + np.outer(heights - 1, BLUE) / 8
    rod = picture(source_of(chain([(0, 0, 1), (0, 0, 9)], [1, 0.5], [RED, BLUE])), view="front")
    links = picture(source_of(chain(np.outer(heights, (0, 0, 1)), np.linspace(1, 0.5, 9), colors)), view="front")
    assert np.abs(rod - links).mean() < 0.2
    assert mostly(rod, 2)[15, 60] and mostly(rod, 0)[105, 60] and abs(rod[55, 60, 0] - rod[55, 60, 2]) < 40


def test_shading_has_no_crease_at_a_joint():
    elbow = chain([(-4, 0, 0), (0, 0, 1), (4, 0, 0)], 1, (0.6, 0.6, 0.6))
    camera = Camera((0, 0, 1), 4 / Camera().slope, 0, -70, orthographic=True)
    under = picture(source_of(elbow, "{curved: false}", FLOATING), camera)[:, :, 0]
    assert np.abs(under[54:66, 57] - under[54:66, 62]).max() < 5


def test_the_frame_fits_the_curved_strands_and_they_cast_a_shadow():
    pixels = picture(source_of(ring(3), more="camera: aerial"), transparent=True)
    strand = mostly(pixels, 0) & (pixels[..., 3] == 255)
    assert 95 < extent(strand).max() < 112 and ((pixels[..., 3] > 30) & (pixels[..., 0] < 10)).sum() > 100


def test_a_kind_has_its_material():
    matt, metal, glowing = (
        picture(source_of(ring(12, 0.8), f"{{material: {material}}}"), look="dusk", view="front")
        for material in ("matt", "metal", "glowing")
    )
    assert np.abs(metal - matt).mean() > 2 and glowing[60, 32, 0] > matt[60, 32, 0] + 15


def test_tiles_make_the_same_picture_as_one_piece(monkeypatch):
    whole = picture(source_of(FORK))
    monkeypatch.setattr(capture, "_TILE_SIDE", 64)
    assert mostly(whole, 0).sum() > 500 and np.abs(picture(source_of(FORK)) - whole).mean() < 0.3


def test_strands_under_the_ground_are_reported():
    with pytest.warns(WorldWarning, match="hides 50% of the strands"):
        picture(source_of(chain([(0, 0, z) for z in (-3, -1, 1, 3)])))


def test_the_draft_of_many_strands_covers_about_what_the_full_picture_does():
    random = np.random.default_rng(1)
    starts = random.uniform(0, 200, (20_000, 1, 3))
    points = np.concatenate([starts, starts + random.normal(0, 2, starts.shape)], axis=1).reshape(-1, 3)
    straws = graph(points, np.arange(len(points)).reshape(-1, 2))
    with offscreen_device() as device, Renderer(device, DocumentSettings()) as renderer:
        renderer.scene.show_strands("straws", straws, joints_of(straws), Material())
        camera = Camera((100, 100, 100), 600)
        full = drawn(renderer, camera, sky=False).sum()
        renderer.scene.changed = True
        assert full > 1000 and drawn(renderer, camera, draft=True).sum() == pytest.approx(full, 0.2)
