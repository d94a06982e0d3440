"""Each output format, read back with another reader than its writer."""

import csv
import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from support import assert_close, grow

from sgsandbox.export import glb
from sgsandbox.export.picture import photograph
from sgsandbox.geometry import SHAPES
from sgsandbox.render.device import offscreen_device

# Faces and volume at size 1; the round ones as their polygons make them.
SOLIDS = {
    "tetrahedron": (4, 0.06415),
    "cube": (6, 1),
    "octahedron": (8, 1 / 6),
    "dodecahedron": (12, 0.34815),
    "icosahedron": (20, 0.31702),
    "sphere": (320, 0.5059),
    "cylinder": (18, 0.76537),
    "cone": (17, 0.25512),
}


def meshes_of(world, folder):
    world.export(folder / "w.glb")
    return trimesh.load(folder / "w.glb").geometry


@pytest.mark.parametrize("shape", SHAPES)
def test_solids_are_closed_and_face_outward(tmp_path, shape):
    mesh = meshes_of(grow(f"templates: {{a: {{shape: {shape}, size: 2}}}}\nstart: a"), tmp_path)["a"]
    assert (np.einsum("ij,ij->i", mesh.vertex_normals[mesh.faces[:, 0]], mesh.face_normals) > 0.9).all()
    mesh.merge_vertices(merge_norm=True, merge_tex=True)
    assert mesh.is_watertight and mesh.is_convex
    assert len(np.unique(mesh.face_normals.round(3) + 0.0, axis=0)) == SOLIDS[shape][0]
    assert mesh.volume == pytest.approx(8 * SOLIDS[shape][1], rel=1e-3)


def test_a_glb_has_y_up_linear_colors_and_only_the_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(glb, "_VERTICES_AT_ONCE", 50)
    text = """
    templates:
      红: {size: [1, 2, 4], color: "#ff8000"}
      beam: {pose: aligned, size: [1, 1, 6]}
      bee: {flight: }
      air: {shape: none}
    start:
      - {template: 红, count: 5, position: [10, 20, 30], line: [18, 20, 30]}
      - {template: beam, velocity: [1, 0, 0]}
      - bee
      - air
    """
    meshes = meshes_of(grow(text), tmp_path)
    assert set(meshes) == {"红", "beam"}
    assert_close(meshes["红"].bounds, [[9.5, 28, -21], [18.5, 32, -19]])
    assert meshes["红"].volume == pytest.approx(40)
    assert_close(meshes["beam"].extents, [6, 1, 1])
    assert_close(meshes["红"].visual.vertex_attributes["color"] / 65535, [1, 0.2159, 0, 1], 1e-4)
    content = (tmp_path / "w.glb").read_bytes()
    accessor = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])["accessors"][0]
    assert_close([accessor["min"], accessor["max"]], meshes["红"].bounds)


def test_a_mesh_of_agents_alone_and_of_nothing(tmp_path):
    assert set(meshes_of(grow("templates: {a: {flight: }}\nstart: a"), tmp_path)) == {"a"}
    with pytest.raises(ValueError, match="nothing to make a mesh of"):
        meshes_of(grow("templates: [a]"), tmp_path)


def test_csv(tmp_path):
    names = ["Größe, 红", "=1+1", "+a", "-a", "@a", " =a", "a;=1+1"]
    templates = {name: {"color": "teal", "counters": {"n": 2}} for name in names}
    start = [{"template": name, "position": [0.1, -2, 3]} for name in names]
    grow(json.dumps({"templates": templates, "start": start}), 4).export(tmp_path / "w.CSV")
    with (tmp_path / "w.CSV").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["template"] for row in rows] == ["Größe, 红", "'=1+1", "'+a", "'-a", "'@a", "' =a", "a;'=1+1"]
    wanted = {
        "id": "1",
        "parent": "-1",
        "age": "4",
        "x": "0.1",
        "y": "-2.0",
        "color": "#008080",
        "counter_n": "2.0",
    }
    assert rows[1].items() >= wanted.items()


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch, failure):
    def fail(piece):
        raise failure

    monkeypatch.setattr(glb, "_vertices", fail)
    (tmp_path / "w.glb").write_text("precious")
    with pytest.raises(failure):
        grow("templates: [a]\nstart: a").export(tmp_path / "w.glb")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def picture_of(text):
    with offscreen_device() as device:
        return np.asarray(photograph(device, grow(text)._subject(), (240, 180)), float)


def where_strongest(picture, channel):
    return picture[..., channel] > np.delete(picture, channel, axis=2).max(axis=2) + 40


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [0.05, 300])
def test_a_picture_frames_the_artefact_the_right_way_up(shape, size):
    picture = picture_of(f"""
    templates:
      low: {{shape: {shape}, size: {size}, color: red}}
      high: {{extends: low, color: blue}}
      stray: {{flight: }}
    start:
      - {{template: low, position: [0, 0, {size}]}}
      - {{template: high, position: [{2 * size}, 0, {3 * size}]}}
      - {{template: stray, position: [1e6, 0, 0]}}
    """)
    red, blue = np.argwhere(where_strongest(picture, 0)), np.argwhere(where_strongest(picture, 2))
    assert red[:, 0].min() > blue[:, 0].max() and red[:, 1].mean() < blue[:, 1].mean()
    assert 3 < blue[:, 0].min() < 45 and 135 < red[:, 0].max() < 177


def test_a_thing_casts_a_shadow_on_the_ground_if_there_is_one():
    text = (
        "templates: {a: {shape: sphere, size: 4, color: red}}\n"
        "start: {template: a, position: [0, 0, 2]}\n"
        "camera: {elevation: 40, distance: 18}"
    )
    for world, shadowed in (("", True), ("\nworld: {ground: false}", False)):
        picture = picture_of(text + world)
        dark = (picture[..., 0] < 160) & (picture[..., 2] > picture[..., 0]) & (picture[..., 2] < 170)
        assert (dark.sum() > 800) == shadowed


def test_a_picture_frames_a_flock_round_its_perch_and_not_what_is_underground():
    templates = "templates: {rock: {color: red}, bird: {flight: , color: blue, size: 3}}\n"
    flock = picture_of(templates + "start: [rock, {template: bird, count: 50, spread: 9, position: [0, 0, 30]}]")
    assert where_strongest(flock, 2).sum() > 500
    with pytest.warns(UserWarning, match="The ground hides 49 things"):
        root = picture_of(templates + "start: {template: rock, count: 52, position: [0, 0, 2], line: [0, 0, -49]}")
    assert where_strongest(root, 0).sum() > 3000


def test_a_png_is_opaque_even_of_an_empty_world(tmp_path):
    grow("templates: [a]").export(tmp_path / "w.png")
    with Image.open(tmp_path / "w.png") as picture:
        assert (picture.mode, picture.size) == ("RGB", (1600, 1200))
        assert np.asarray(picture).min() > 100
