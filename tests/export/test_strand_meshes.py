"""Strands in each mesh format."""

import struct

import numpy as np
import pytest
import trimesh

from sgsandbox.errors import InputError
from sgsandbox.export import writing
from sgsandbox.export.formats import suffixes_of
from sgsandbox.export.mesh import parts
from sgsandbox.export.output import resolve
from tests.export.test_meshes import document_of, exported
from tests.strand_shapes import FORK, chain, graph, ring, source_of
from tests.support import assert_close

TO_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@pytest.mark.parametrize("suffix", suffixes_of("mesh"))
def test_a_fork_is_two_closed_tubes_whose_colour_runs_along_them(tmp_path, suffix):
    pointed = FORK._replace(radius=FORK.radius * (1, 1, 1, 0))
    ((surface, colors),) = exported(source_of(pointed), tmp_path / f"w{suffix}").values()
    assert surface.is_volume and surface.body_count == 2
    assert_close(surface.extents[1:], (1.2, 7.6), 0.03)
    if suffix != ".stl":
        blueness = colors[np.argsort(surface.triangles_center[:, 2]), 2]
        assert blueness[0] == 0 and blueness[-1] == 255 and len(np.unique(blueness)) > 5


def test_a_kind_gives_its_name_its_material_and_its_bends(tmp_path):
    round_one = exported(source_of(ring(6)), tmp_path / "w.glb")["vein"].surface
    angular = exported(source_of(ring(6), "{curved: false, material: metal}"), tmp_path / "w.glb")["vein"].surface
    assert round_one.extents[2] > 8.3 and angular.extents[2] < 7.4
    assert document_of(tmp_path / "w.glb")["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] == 1


def test_thin_strands_have_fewer_sides_and_patches_change_nothing(tmp_path, monkeypatch):
    points = [(x, 0, z) for x in range(6) for z in (0, 100)]
    rods = source_of(graph(points, np.arange(12).reshape(6, 2), [0.6] * 2 + [0.1] * 10))
    whole = exported(rods, tmp_path / "w.glb")["vein"].surface
    assert len(whole.faces) == 2 * 6 * (16 + 5 * 8)
    monkeypatch.setattr(parts, "_VERTICES_AT_ONCE", 30)
    in_patches = exported(rods, tmp_path / "w.glb")["vein"].surface
    assert in_patches.is_volume and in_patches.volume == pytest.approx(whole.volume)


def test_curves_keep_their_forks_and_radii(tmp_path):
    notes = [
        writing.write(source_of(FORK), resolve(tmp_path / f"w{suffix}", {"strands": "curves"}))
        for suffix in (".glb", ".ply", ".obj")
    ]
    assert notes[:2] == [[], []] and "no radii" in notes[2][0]

    document, content = document_of(tmp_path / "w.glb"), (tmp_path / "w.glb").read_bytes()
    (primitive,), binary = document["meshes"][0]["primitives"], content[28 + struct.unpack_from("<I", content, 12)[0] :]
    radius, (vertices, indices) = document["accessors"][primitive["attributes"]["_RADIUS"]], document["bufferViews"]
    assert primitive["mode"] == 1 and radius["type"] == "SCALAR"
    assert_close(np.ndarray(4, "<f4", binary, radius["byteOffset"], vertices["byteStride"]), FORK.radius)
    assert_close(np.ndarray((3, 2), "<u4", binary, indices["byteOffset"]), FORK.segments)

    with (tmp_path / "w.ply").open("rb") as stream:
        raw = trimesh.exchange.ply.load_ply(stream)
    assert_close(raw["vertices"], FORK.points)
    assert_close(raw["metadata"]["_ply_raw"]["vertex"]["data"]["radius"], FORK.radius)
    assert_close(raw["metadata"]["_ply_raw"]["edge"]["data"].tolist(), FORK.segments)

    lines = [line.split() for line in (tmp_path / "w.obj").read_text(encoding="utf-8").splitlines()]
    assert_close(np.array([line[1:] for line in lines if line[0] == "v"], float), FORK.points @ TO_Y_UP)
    assert_close(
        [[int(word.split("/")[0]) - 1 for word in line[1:]] for line in lines if line[0] == "l"], FORK.segments
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("w.stl", {"strands": "curves"}, "cannot hold curves. Make the strands tubes"),
        ("w.glb", {"strands": "curves", "solid": True}, "part of a solid. Make the strands tubes"),
        ("w.glb", {"strands": "lines"}, "curves or tubes"),
        ("w.glb", {"templates": ["vien"]}, "Did you mean 'vein'"),
        ("w.glb", {"templates": ["a"]}, "nothing to make a mesh of"),
    ],
)
def test_bad_requests(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        writing.write(source_of(FORK), resolve(tmp_path / name, options))


def test_links_with_no_length_make_no_mesh(tmp_path):
    with pytest.raises(InputError, match="nothing to make a mesh of"):
        writing.write(source_of(chain([(1, 2, 3)] * 3)), resolve(tmp_path / "w.glb", {}))
