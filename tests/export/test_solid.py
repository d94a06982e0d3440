"""Fused solids, judged by trimesh after a round trip through STL."""

import re

import numpy as np
import pytest
import trimesh

from sgsandbox.errors import InputError
from sgsandbox.export import writing
from sgsandbox.export.mesh import solid
from sgsandbox.export.output import resolve
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.fusion import distance_field
from sgsandbox.geometry.fusion import marching_cubes as marching_cubes
from sgsandbox.geometry.meshes import Mesh, unit_vectors
from sgsandbox.geometry.solids import Solids, joined
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.export.conftest import assert_manifold
from tests.export.test_meshes import HELIX, document_of, read
from tests.support import assert_close, grow


def blocks(centers, sizes=1.0, *, shape="cube", colors=(1, 0, 0), turns=(0, 0, 0, 1)):
    count = len(centers)
    columns = zip((centers, turns, sizes, colors), (3, 4, 3, 3), strict=True)
    columns = [np.broadcast_to(np.array(column, float), (count, width)) for column, width in columns]
    solids = Solids(np.full(count, SHAPES.index(shape)), np.zeros(count, int), *columns)
    return export_source(logged_of(grow(f"templates: {{a: {{shape: {shape}}}, b: , bee: {{flight: }}}}")))._replace(
        solids=lambda: solids
    )


def test_overlaps_leave_no_inner_faces(fuse, tolerance):
    surface, notes = fuse(blocks([(0, 0, 0), (1, 1, 1)], 2))
    assert (surface.volume, surface.area) == pytest.approx((15, 42), rel=tolerance)
    assert "loose" not in notes and ("traced in steps" in notes) == (tolerance > 0.01)


@pytest.mark.parametrize("step", [(1, 0, 0), (1, 1, 0), (1, 1, 1)], ids=["face", "edge", "corner"])
@pytest.mark.parametrize("distance", [0, 1e6])
def test_cubes_that_only_touch_become_one_body(fuse, step, distance):
    surface, notes = fuse(blocks(np.outer(range(4), step) + distance))
    assert surface.body_count == 1 and surface.volume == pytest.approx(4, rel=1e-3)
    assert notes == "The solid is {} mm wide, {} mm deep and {} mm high.".format(*3 * np.abs(step) + 1)


def test_a_random_lattice_stays_manifold(fuse, tolerance):
    cells = np.argwhere(np.random.default_rng(3).random((7, 7, 7)) < 0.3)
    assert fuse(blocks(cells), height=70)[0].volume == pytest.approx(1000 * len(cells), rel=max(tolerance, 0.01))


def test_a_closed_room_is_filled_with_whatever_floats_in_it(fuse, tolerance):
    walls = [cell for cell in np.ndindex(5, 5, 5) if {0, 4} & set(cell)]
    surface, notes = fuse(blocks([*walls, (2, 2, 2)]))
    assert (surface.volume, surface.area) == pytest.approx((125, 150), rel=tolerance) and "loose" not in notes


@pytest.mark.parametrize("shape", SHAPES)
def test_a_heap_of_any_shape(fuse, tolerance, shape):
    random = np.random.default_rng(1)
    turns = unit_vectors(random.normal(size=(8, 4)))
    heap = blocks(random.random((8, 3)), random.uniform(1, 3, (8, 3)), shape=shape, turns=turns)
    surface, _ = fuse(heap, height=80, base=2, thickness=1, drop_loose=True, detail=2)
    assert surface.body_count == 1
    assert_close(surface.bounds[:, 2], [0, 80], 1e-3)


def test_an_ant_is_one_piece(fuse):
    assert fuse(blocks([(0, 0, 0)], shape="ant"))[0].body_count == 1


def test_loose_pieces_are_reported_and_can_be_dropped(fuse, tolerance):
    source = blocks([(0, 0, 0), (4, 0, -2), (0, 0, 4)], [[2], [1], [1]])
    surface, notes = fuse(source)
    assert surface.body_count == 3 and "has 2 loose pieces (20% of the volume)" in notes
    surface, notes = fuse(source, drop_loose=True, height=30)
    assert surface.volume == pytest.approx(30**3, rel=tolerance) and "Dropped 2 loose pieces" in notes


def test_a_base_joins_what_stands_on_it(fuse, tolerance):
    source = blocks([(0, 0, 2), (3, 0, 1), (6, 0, 6)], [(1, 1, 4), (1, 1, 2), (1, 1, 1)])
    surface, notes = fuse(source, height=42, base=4)
    assert surface.body_count == 2 and "1 loose piece (" in notes
    surface, _ = fuse(source, height=42, base=4, drop_loose=True)
    plate = np.ptp(surface.vertices[surface.vertices[:, 2] == 0], axis=0)[:2].prod() * 4
    assert surface.body_count == 1 and surface.volume - plate == pytest.approx(100 * (38 + 18), rel=tolerance)


def test_a_tiny_piece_underneath_does_not_take_the_base_from_the_rest(fuse):
    surface, notes = fuse(blocks([(0, 0, 0), (0, 0, -9)], [[4], [1]]), height=41, base=2, drop_loose=True)
    assert surface.volume > 40**3 and "Dropped 1 loose piece" in notes


def test_a_far_stray_that_is_dropped_does_not_coarsen_the_rest(fuse, tolerance):
    source = blocks([(0, 0, 0), (0, 0, 9), (0, 0, 500)], [(9, 9, 9), (3, 3, 9), (1, 1, 1)])
    surface, notes = fuse(source, height=18, thickness=0.3, drop_loose=True)
    assert surface.volume == pytest.approx(729 + 81, rel=tolerance) and "Dropped 1 loose piece" in notes


def test_thin_parts_are_thickened_in_millimetres(fuse, tolerance):
    surface, notes = fuse(blocks([(0, 0, 0)], (0.01, 3, 10)), height=50, thickness=2)
    cell = sum(map(float, re.findall(r"steps of (\S+) mm", notes)))  # the field adds one, to be safe
    assert 2 <= surface.extents[0] < 2.03 + cell and surface.extents[1] == pytest.approx(15, rel=tolerance)


def test_a_thickness_that_cannot_fit_is_refused(fuse):
    with pytest.raises(InputError, match="greater height or a smaller thickness"):
        fuse(blocks([(0, 0, 0)], shape="tetrahedron"), height=10, thickness=9.9)


def test_a_flat_block_and_an_open_mesh_get_a_body(fuse, tolerance, monkeypatch):
    assert fuse(blocks([(0, 0, 0)], (4, 4, 0)), thickness=1)[0].volume == pytest.approx(16, rel=tolerance)
    leaf = Mesh(np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0.0)]), None, np.array([(0, 1, 2), (0, 2, 3)]))
    monkeypatch.setattr(solid, "template_mesh", lambda *_: leaf)
    surface, _ = fuse(blocks([(0, 0, 0)], 10), thickness=1)
    assert surface.body_count == 1 and 100 < surface.volume < 150


def test_a_path_that_crosses_itself(fuse, tolerance):
    points = np.array([(-3, 0, 0), (3, 0, 0), (3, 0, -3), (0, 0, -3), (0, 0, 3.0)])
    track = HELIX._replace(points=points, width=np.ones(5), color=HELIX.color[:5])
    source = blocks([(0, 0, 0)])._replace(solids=lambda: joined([]), tracks=lambda: [track])
    surface, _ = fuse(source, paths="tubes", detail=2)
    assert surface.body_count == 1 and surface.euler_number == 0 and 11 < surface.volume < 15


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".3mf"])
def test_a_solid_keeps_its_colors_and_is_closed_in_every_format(tmp_path, tolerance, monkeypatch, suffix):
    monkeypatch.setattr(distance_field, "_NODES", 30_000)
    source, path = blocks([(0, 0, 0), (0, 0, 1)], [[2], [1]], colors=[(1, 0, 0), (0, 0, 1)]), tmp_path / f"w{suffix}"
    writing.write(source, resolve(path, {"solid": True, "height": 25}))
    ((surface, colors),) = read(path).values()
    assert_manifold(surface)
    assert_close(colors[surface.triangles_center[:, 2] < 18], (255, 0, 0))
    assert_close(colors[surface.triangles_center[:, 2] > 22], (0, 0, 255))
    assert suffix != ".glb" or document_of(path)["nodes"][0]["scale"] == [0.001] * 3


def test_fusing_reports_progress_and_can_be_cancelled(tmp_path, tolerance):
    told, options = [], {"solid": True, "base": 1}
    source = blocks([(0, 0, 0), (0.5, 0.5, 0.5)])._replace(progress=lambda task, part: told.append(part))
    writing.write(source, resolve(tmp_path / "w.stl", options))
    assert told == sorted(told) and told[-1] == 1

    def cancel(task, part):
        if task == "Fusing" and part > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        writing.write(source._replace(progress=cancel), resolve(tmp_path / "other.stl", options))
    assert [path.name for path in tmp_path.iterdir()] == ["w.stl"]


def test_marching_cubes_make_a_manifold_of_noise():
    inside = np.pad(np.random.default_rng(0).random((18, 18, 18)) < 0.5, 1)
    edges = marching_cubes.cut_edges(inside)
    axes, nodes = np.divmod(edges, inside.size)
    middles = np.transpose(np.unravel_index(nodes, inside.shape)) + np.eye(3)[axes] / 2
    surface = trimesh.Trimesh(middles, marching_cubes.march(inside, edges, lambda part: None))
    assert_manifold(surface)
    assert surface.volume > inside.sum() / 2
