"""Strands in a solid, its smooth skin, its budget of triangles, and pictures of it."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

import sgsandbox as sg
from sgsandbox.errors import InputError
from sgsandbox.export import writing
from sgsandbox.export.mesh import solid
from sgsandbox.export.output import resolve, resolve_all
from sgsandbox.geometry.fusion import distance_field, fillets, skin
from sgsandbox.geometry.solids import joined
from sgsandbox.geometry.strands import Strands
from tests.export.test_meshes import read
from tests.export.test_solid import blocks
from tests.support import assert_close

GRAMMAR = sg.loads("{templates: {a: {shape: sphere}}, links: {limb: {curved: false}}}")
FORK = [(0, 0, 0), (0, 0, 6), (-5, 0, 11), (5, 0, 11)], [(0, 1), (1, 2), (1, 3)]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(skin, "_LEAST_ACROSS", 30)
    monkeypatch.setattr(solid, "_CHEAP_TRIANGLES", 30_000)


def linked(points, segments=None, radius=1.0, *, beside=None):
    """A chain, unless segments are given."""
    count = len(points)
    segments = np.arange(count - 1)[:, None] + (0, 1) if segments is None else np.array(segments)
    radii = np.broadcast_to(np.array(radius, float), count)
    strands = Strands(np.array(points, float), radii, np.tile([0.0, 0, 1], (count, 1)), segments)
    source = beside or blocks([(0, 0, 0)])._replace(solids=lambda: joined([]))
    return source._replace(grammar=GRAMMAR, strands=lambda: {"limb": strands})


def cut(surface, axis, level):
    """The points on a plane across an axis."""
    return trimesh.intersections.mesh_plane(surface, np.eye(3)[axis], np.eye(3)[axis] * level).reshape(-1, 3)


def girths(surface, levels):
    """The mean distance from the z axis at each."""
    return np.array([np.linalg.norm(cut(surface, 2, level)[:, :2], axis=1).mean() for level in levels])


def foot_area(surface):
    return surface.area_faces[(surface.triangles[:, :, 2] == 0).all(axis=1)].sum()


@pytest.mark.parametrize(
    ("radii", "volume"), [((1, 1), 16 / 3), ((2, 1), 191 / 12), ((1, 6), 288), ((2, 0), 12)], ids=str
)
def test_a_link_is_the_hull_of_its_two_balls(fuse, tolerance, radii, volume):
    surface, _ = fuse(linked([(0, 0, 0), (0, 2.4, -3.2)], radius=radii), detail=5)
    assert surface.volume == pytest.approx(np.pi * volume, rel=max(tolerance, 0.01))


def test_strands_join_blocks_and_are_thickened(fuse, tolerance):
    source = linked([(0, 0, 0), (0, 0, 3), (0, 0, 6)], radius=0.01, beside=blocks([(0, 0, 0), (0, 0, 6)], 2))
    surface, _ = fuse(source, thickness=0.6)
    assert surface.body_count == 1 and 0.29 < girths(surface, [4])[0] < 0.36


@pytest.mark.parametrize("kind", ["links", "balls"])
def test_a_chain_has_no_ribs(fuse, kind):
    points, levels = np.outer(np.arange(11) * 1.2, (0, 0, 1)), np.linspace(4, 9, 41)
    source = linked(points) if kind == "links" else blocks(points, 2, shape="sphere")
    smooth = girths(fuse(source, smooth=1.5)[0], levels)
    assert np.ptp(smooth) < 0.015 and smooth.mean() == pytest.approx(1 if kind == "links" else 0.95, abs=0.03)
    assert kind == "links" or np.ptp(girths(fuse(source)[0], levels)) > 0.15


@pytest.mark.parametrize("radius", [1, 2])
def test_a_right_angle_gets_a_fillet_of_the_radius(fuse, radius):
    source = blocks([(0, 0, 1.5), (-4, 0, 5.5)], [(11, 10, 3), (3, 10, 11)])
    points = cut(fuse(source, smooth=radius)[0], 1, 0)
    corner = points[:, 0].min() + 3, 0, points[:, 2].max() - 8
    assert np.linalg.norm(points - corner, axis=1).min() == pytest.approx(radius * (2**0.5 - 1), rel=0.2)


def test_a_fork_is_filled_only_in_its_crotch(fuse):
    surface, _ = fuse(linked(*FORK), smooth=1.5)
    tips = surface.bounds[1, 2] - 1
    crotch = cut(surface, 0, 0)[:, 2].max() - (tips - 5)
    assert surface.body_count == 1 and surface.euler_number == 2
    assert 0.3 < crotch - 2**0.5 < 0.7
    assert_close(girths(surface, [2.5]), 1, 0.03)


def test_neighbours_grow_no_fins_towards_each_other(fuse):
    surface, _ = fuse(linked([(0, 0, 0), (0, 0, 9), (4.6, 0, 0), (4.6, 0, 9)], [(0, 1), (2, 3)]), smooth=1.5)
    assert surface.body_count == 2 and np.abs(cut(surface, 2, 5)[:, 0]).min() == pytest.approx(1.3, abs=0.08)


def test_a_hair_survives_a_wide_fillet(fuse):
    source = linked([(0, 0, 0), (9, 7, 12)], radius=0.001, beside=blocks([(0, 0, 0), (9, 7, 12)], 3, shape="sphere"))
    assert fuse(source, smooth=4)[0].body_count == 1


@pytest.mark.parametrize("options", [{}, {"triangles": 600}], ids=["whole", "simplified"])
def test_a_ring_stands_on_a_flat_foot(fuse, options):
    angles = np.linspace(0, 2 * np.pi, 25)
    surface, _ = fuse(linked(np.c_[6 * np.cos(angles), 6 * np.sin(angles), 0 * angles]), smooth=1.5, **options)
    assert surface.bounds[0, 2] == 0 and surface.euler_number == 0
    assert foot_area(surface) > 1.5 * 12 * np.pi


def test_what_is_dropped_takes_neither_the_foot_nor_the_size_of_fillets(fuse):
    options = {"smooth": 3, "height": 26, "drop_loose": True}
    alone, _ = fuse(linked(*FORK), **options)
    surface, notes = fuse(linked(*FORK, beside=blocks([(0, 0, -8)], 2, shape="sphere")), **options)
    assert "Dropped 1 loose piece" in notes
    assert (surface.volume, foot_area(surface)) == pytest.approx((alone.volume, foot_area(alone)), rel=0.05)


@pytest.mark.parametrize("options", [{}, {"smooth": 3}, {"smooth": 3, "base": 2}], ids=str)
def test_a_budget_is_kept_and_used(fuse, options):
    whole, _ = fuse(linked(*FORK), height=26, detail=4, **options)
    surface, notes = fuse(linked(*FORK), height=26, detail=4, triangles=800, **options)
    assert 700 < len(surface.faces) <= 800 and f"to {len(surface.faces)} triangles" in notes
    assert surface.body_count == 1 and surface.volume == pytest.approx(whole.volume, rel=0.03)
    assert_close(surface.bounds[:, 2], [0, 26], 1e-3)


def test_a_body_within_its_budget_is_left_alone(fuse):
    surface, notes = fuse(blocks([(0, 0, 0)]), triangles=100)
    assert len(surface.faces) == 12 and "Simplified" not in notes


def test_a_budget_that_would_ruin_it_is_refused(fuse):
    with pytest.raises(InputError, match="falls apart with only 100 triangles"):
        fuse(blocks(list(np.ndindex(5, 5, 2)), 0.5, shape="sphere"), detail=2, triangles=100)


def test_a_simplified_skin_keeps_its_colors(tmp_path):
    source = linked([(0, 0, 0), (0, 0, 8)], beside=blocks([(0, 0, 0)], 4, shape="sphere"))
    writing.write(source, resolve(tmp_path / "w.3mf", {"solid": True, "smooth": 1, "triangles": 900}))
    ((surface, colors),) = read(tmp_path / "w.3mf").values()
    assert_close(colors[surface.triangles_center[:, 2] < 2.5], (255, 0, 0))
    assert_close(colors[surface.triangles_center[:, 2] > 5], (0, 0, 255))


def test_a_skin_too_fine_is_refused_before_the_work_with_a_radius_that_fits(fuse, monkeypatch):
    monkeypatch.setattr(distance_field, "_NODES", 200_000)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="too fine to fit in memory") as refusal:
        patch.delattr(distance_field, "sampled")
        fuse(linked(*FORK), height=100, smooth=0.01)
    least = float(str(refusal.value).split("at least ")[1].split()[0])
    assert fuse(linked(*FORK), height=100, smooth=least)[0].body_count == 1
    with pytest.raises(InputError, match="more than the whole solid"):
        fuse(linked(*FORK), smooth=20)


def test_a_skin_with_too_much_surface_is_refused_and_not_blurred_away(fuse, monkeypatch):
    monkeypatch.setattr(distance_field, "_VERTICES", 200)
    with pytest.raises(InputError, match="too fine to fit in memory for a solid with so much surface"):
        fuse(linked(*FORK), smooth=0.7)


def test_a_skin_reports_progress(tmp_path):
    told, options = [], {"solid": True, "smooth": 1.5, "triangles": 500, "drop_loose": True}
    source = linked(*FORK, beside=blocks([(0, 0, -8)], 2))._replace(progress=lambda task, part: told.append(part))
    writing.write(source, resolve(tmp_path / "w.stl", options))
    assert told == sorted(told) and told[-1] == 1


def test_distances_on_the_grid_are_those_to_the_nearest_crossing():
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(14, 17, 20)), 3).astype(np.float32)
    crossings = list(fillets._crossings(field))  # noqa: SLF001
    depths = fillets._depths(field > 0, crossings, 4, lambda part: None)  # noqa: SLF001
    plain = KDTree(np.vstack(crossings)).query(np.moveaxis(np.indices(field.shape), 0, -1))[0]
    assert_close(depths, np.sign(field) * plain.clip(0, 4), 1e-4)


def test_a_picture_shows_the_solid_in_its_colors(tmp_path):
    source = linked([(0, 0, 0), (0, 0, 8)], beside=blocks([(0, 0, 0), (0, 0, 14)], [[4], [2]], shape="sphere"))

    def red_rows(**options):
        notes = writing.write(source, resolve(tmp_path / "w.png", {"size": (60, 80), "solid": True, **options}))
        red, green, blue = np.asarray(Image.open(tmp_path / "w.png"), int).transpose(2, 0, 1)
        assert "The solid is" in notes[0] and (blue > 2 * red + 40).sum() > 50
        return (red > 2 * green + 40).any(axis=1)

    assert ndimage.label(red_rows())[1] == 2
    assert ndimage.label(red_rows(smooth=1, drop_loose=True))[1] == 1


def test_a_picture_takes_the_options_of_a_mesh_only_for_a_solid(tmp_path):
    paths = [tmp_path / "w.png", tmp_path / "w.stl"]
    assert [each.options.agents for each in resolve_all(paths, {"agents": True})] == [False, True]
    assert [each.options.agents for each in resolve_all(paths, {"agents": True, "solid": True})] == [True, True]
