"""A user's mesh in a grammar: as a template's shape, and as a surface."""

from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import sgsandbox as sg
from sgsandbox.grammar import limits
from sgsandbox.resources import gallery
from tests.support import assert_close, errors_of, fingerprint, grow

PLANK = "templates: {plank: {shape: plank.stl, size: 8, color: red}}\nstart: {template: plank, position: [0, 0, 5]}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box([4, 2, 1]).export("plank.stl")


def exported(world):
    world.export("out.stl")
    return trimesh.load("out.stl")


@pytest.mark.parametrize(("name", "sides"), [("a.stl", [8, 4, 2]), ("a.obj", [8, 2, 4]), ("a.glb", [8, 2, 4])])
def test_a_shape_keeps_its_proportions_and_its_formats_up_axis(name, sides):
    trimesh.creation.box([4, 2, 1]).apply_translation([7, 7, 7]).export(name)
    surface = exported(grow(PLANK.replace("plank.stl", name)))
    assert_close([surface.extents, surface.centroid], [sides, [0, 0, 5]])
    assert surface.volume == pytest.approx(64)


def test_both_sides_of_a_users_mesh_show_in_a_glb():
    world = grow("templates: {plank: {shape: plank.stl}, brick: }\nstart: [plank, brick]")
    world.export("a.glb")
    sides = {name: part.visual.material.doubleSided for name, part in trimesh.load("a.glb").geometry.items()}
    assert sides == {"plank": True, "brick": False}


def test_a_picture_is_filled_by_the_mesh_and_not_by_its_box():
    grow(PLANK).export("a.png", size=(100, 40), view="front")
    pixels = np.asarray(Image.open("a.png"), int)
    assert_close(np.ptp(np.argwhere(pixels[..., 0] > pixels[..., 1] + 60), axis=0), [22, 88], 2)


def test_a_surface_is_covered_evenly_with_things_that_agents_sense():
    world = grow(
        """
        templates: {hold: {shape: none}, snail: {counters: {holds: 0}, rules: {set: {holds: near(hold)}}}}
        start:
          - {template: hold, position: [0, 0, 5], surface: {file: plank.stl, size: 8, spacing: 0.5}}
          - {template: snail, points: [[0, 0, 6], [0, 0, 8]]}
        """,
        1,
    )
    holds = world.things("hold").position - [0, 0, 5]
    assert len(holds) == 4 * 2 * (8 * 4 + 8 * 2 + 4 * 2)
    assert_close((np.abs(holds) / [4, 2, 1]).max(axis=1), 1)
    touching, above = world.things("snail").counters["holds"]
    assert 9 <= touching <= 17 and above == 0


def test_a_mesh_that_is_set_during_the_run_stays_with_the_world():
    world = grow(PLANK.replace("plank.stl", "cube"), 2)
    world.set("templates.plank.shape", "plank.stl")
    Path("plank.stl").unlink()
    world.save("a.sgworld")
    world.export("a.glb")
    for name in ("a.sgworld", "a.glb"):
        assert_close(exported(sg.World.open(name)).extents, [8, 4, 2])


def test_an_included_file_names_meshes_from_its_own_folder():
    Path("kit").mkdir()
    Path("kit/planks.yaml").write_text(PLANK)
    trimesh.creation.box([4, 1, 1]).export("kit/plank.stl")
    assert_close(exported(grow("include: kit/planks.yaml\nstart: plank")).extents, [8, 2, 2])


def test_a_copy_of_a_gallery_grammar_finds_the_gallerys_meshes():
    assert fingerprint(grow(gallery()["vines"].read_bytes())) == fingerprint(sg.World(sg.load("vines")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLANK.replace("plank.stl", "absent.obj"), "1:28: there is no mesh file 'absent.obj'"),
        (PLANK.replace("plank.stl", "plank.fbx"), "is no mesh file"),
        (PLANK.replace("plank.stl", "bad.glb"), "1:28: cannot use 'bad.glb'"),
        (PLANK.replace("position", "surface: plank.stl, count: 3, position"), "Remove count"),
        (PLANK.replace("position", "surface: {file: plank.stl, spacing: 0.001}, position"), "points on the mesh"),
        (PLANK.replace("position", "surface: plank.stl, position") + "\nworld: {limits: {blocks: 9}}", "limit of 9"),
    ],
)
def test_errors_say_where(text, message):
    Path("bad.glb").write_text("no mesh")
    assert message in errors_of(text)[0]


def test_what_an_obj_has_besides_faces_is_warned_of():
    Path("a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\nsurf 0 1 0 1 1 2 3\n")
    (doubt,) = sg.loads(PLANK.replace("plank.stl", "a.obj")).doubts
    assert "1:28: not all of 'a.obj' is used. Its lines and free-form surfaces are left out" in str(doubt)


def test_meshes_have_a_limit_in_bytes(monkeypatch):
    monkeypatch.setattr(limits, "MESH_BYTES", Path("plank.stl").stat().st_size)
    assert sg.loads(PLANK).shapes
    monkeypatch.setattr(limits, "MESH_BYTES", limits.MESH_BYTES - 1)
    assert "Simplify this one" in errors_of(PLANK)[0]
