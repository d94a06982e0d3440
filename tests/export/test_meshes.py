"""Each mesh format, read back by trimesh or lib3mf, which share no code with the writers."""

import json
import re
import shutil
import subprocess
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

from sgsandbox.errors import InputError
from sgsandbox.export import writing
from sgsandbox.export.formats import suffixes_of
from sgsandbox.export.mesh import parts
from sgsandbox.export.mesh.glb import recipe_of
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import resolve
from sgsandbox.export.source import Track
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.solids import joined
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.support import assert_close, command, grow, python

NAMED, COLORED = (".glb", ".obj", ".3mf"), (".glb", ".obj", ".3mf", ".ply")
SCENE = """
templates:
  红: {size: [1, 2, 4], color: {palette: ["#ff8000", "#102030"], over: x}}
  beam: {pose: aligned, size: [1, 1, 6], color: teal}
  bee: {flight: , color: red}
  air: {shape: none}
  dust: {size: 0}
start:
  - {template: 红, count: 4, position: [10.5, 20, 30], line: [19.5, 20, 30]}
  - {template: beam, velocity: [1, 0, 0]}
  - {template: bee, position: [0, 0, 9]}
  - air
  - dust
"""
# Faces and volume at size 1; the round ones as their polygons make them.
CONVEX = {
    "tetrahedron": (4, 0.06415),
    "cube": (6, 1),
    "octahedron": (8, 1 / 6),
    "dodecahedron": (12, 0.34815),
    "icosahedron": (20, 0.31702),
    "sphere": (320, 0.5059),
    "cylinder": (18, 0.76537),
    "cone": (17, 0.25512),
}
TURNS = np.linspace(0, 2 * np.pi, 9)
HELIX = Track(2, np.c_[5 * np.cos(TURNS), 5 * np.sin(TURNS), TURNS], np.full(9, 0.5), np.tile([0.0, 0.0, 1.0], (9, 1)))


class Found(NamedTuple):
    surface: trimesh.Trimesh  # with z up
    colors: np.ndarray | None  # sRGB bytes of each triangle


def read_3mf(path):
    import lib3mf  # it has no wheel for Linux on Arm

    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile(str(path))
    assert model.GetUnit() == lib3mf.ModelUnit.MilliMeter
    items = model.GetBuildItems()
    assert items.Count() == 1 and items.MoveNext() and not items.GetCurrent().HasObjectTransform()
    whole = model.GetMeshObjectByID(items.GetCurrent().GetObjectResourceID())
    assert whole.IsManifoldAndOriented() and reader.GetWarningCount() == 0
    vertices = np.array([vertex.Coordinates[:] for vertex in whole.GetVertices()])
    assert vertices.min(axis=0).tolist() == [0, 0, 0]
    faces = np.array([triangle.Indices[:] for triangle in whole.GetTriangleIndices()])
    paints = whole.GetAllTriangleProperties()
    colors = [model.GetColorGroupByID(paint.ResourceID).GetColor(paint.PropertyIDs[0]) for paint in paints]
    colors = np.array([(color.Red, color.Green, color.Blue) for color in colors])
    with zipfile.ZipFile(path) as archive:
        volumes = ElementTree.fromstring(archive.read("Metadata/Slic3r_PE_model.config")).findall("object/volume")
    ranges = {each[0].get("value"): range(int(each.get("firstid")), int(each.get("lastid")) + 1) for each in volumes}
    assert [row for rows in ranges.values() for row in rows] == list(range(len(faces)))
    return {
        name: Found(trimesh.Trimesh(vertices, faces, process=False).submesh([rows], append=True), colors[rows])
        for name, rows in ranges.items()
    }


def colors_of(surface, suffix):
    if suffix == ".glb":
        linear = surface.visual.vertex_attributes["color"][:, :3] / 65535
        return np.rint(255 * np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055))
    return (surface.visual.to_color() if suffix == ".obj" else surface.visual).vertex_colors[:, :3]


def read(path):
    if path.suffix == ".3mf":
        return read_3mf(path)
    found = {}
    for name, surface in trimesh.load_scene(
        path, process=False, split_objects=True, group_material=False
    ).geometry.items():
        colors = None if path.suffix == ".stl" else colors_of(surface, path.suffix)[surface.faces[:, 0]]
        vertices = surface.vertices[:, [0, 2, 1]] * (1, -1, 1) if path.suffix in (".glb", ".obj") else surface.vertices
        found[name] = Found(trimesh.Trimesh(vertices, surface.faces), colors)
    return found


def source_of(text, **more):
    return export_source(logged_of(grow(text)))._replace(**more)


def exported(source, path, **options):
    writing.write(source, resolve(path, options))
    return read(path)


def document_of(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])


@pytest.mark.parametrize("suffix", suffixes_of("mesh"))
def test_blocks_arrive_in_place_facing_outward_with_their_colors_and_names(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(parts, "_VERTICES_AT_ONCE", 80)
    grow(SCENE).export(tmp_path / f"w{suffix}")
    found = read(tmp_path / f"w{suffix}")
    whole = trimesh.util.concatenate([each.surface for each in found.values()])
    if suffix == ".3mf":  # it was moved on to the plate
        whole.apply_translation([-3, -0.5, -0.5])
    assert_close(whole.bounds, [[-3, -0.5, -0.5], [20, 21, 32]])
    assert whole.is_volume and whole.volume == pytest.approx(4 * 8 + 6)
    if suffix in NAMED:
        assert {name: len(each.surface.faces) for name, each in found.items()} == {"红": 48, "beam": 12}
    if suffix in COLORED:
        wanted = np.array([(0, 128, 128), (255, 128, 0), (16, 32, 48), (255, 128, 0), (16, 32, 48)])
        blocks = np.digitize(whole.triangles_center[:, 0], [9, 12, 15, 18])
        assert_close(np.concatenate([each.colors for each in found.values()]), wanted[blocks])


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".stl"])
def test_written_normals_follow_a_stretched_and_turned_solid(tmp_path, suffix):
    text = "templates: {a: {shape: octahedron, pose: aligned, size: [1, 2, 7]}}\n"
    path = tmp_path / f"w{suffix}"
    grow(text + "start: {template: a, count: 2, velocity: [1, 2, 3], line: [9, 0, 0]}").export(path)
    with path.open("rb") as stream:
        raw = getattr(getattr(trimesh.exchange, "gltf" if suffix == ".glb" else suffix[1:]), f"load_{suffix[1:]}")(
            stream
        )
    raw = raw["geometry"]["a"] if "geometry" in raw else raw
    normals = raw["face_normals"][:, None] if suffix == ".stl" else raw["vertex_normals"][raw["faces"]]
    assert_close(normals, trimesh.triangles.normals(raw["vertices"][raw["faces"]])[0][:, None], 1e-4)


@pytest.mark.parametrize("shape", sorted(set(SHAPES) - {"ant"}))
def test_convex_shapes_are_closed_and_face_outward(tmp_path, shape):
    surface = exported(source_of(f"templates: {{a: {{shape: {shape}, size: 2}}}}\nstart: a"), tmp_path / "w.glb")["a"][
        0
    ]
    assert surface.is_watertight and surface.is_convex
    assert len(np.unique(surface.face_normals.round(3) + 0.0, axis=0)) == CONVEX[shape][0]
    assert surface.volume == pytest.approx(8 * CONVEX[shape][1], rel=1e-3)
    written = trimesh.load(tmp_path / "w.glb").geometry["a"]
    assert (np.einsum("ij,ij->i", written.vertex_normals[written.faces[:, 0]], written.face_normals) > 0.9).all()


@pytest.mark.parametrize("coarse", [False, True])
def test_the_ant_is_closed_parts_on_six_feet(coarse):
    ant = unit_mesh("ant", coarse=coarse)
    surface = trimesh.Trimesh(ant.vertices, ant.triangles, process=False)
    pieces = surface.split(only_watertight=False, repair=False)
    assert len(pieces) == (9 if coarse else 13) and all(piece.is_volume for piece in pieces)
    assert len(ant.triangles) < 250 and np.abs(ant.vertices).max() == 0.5
    assert ant.vertices[:, 1].min() == -0.2 and (ant.vertices[:, 1] == -0.2).sum() == 6
    assert (np.einsum("tij,tj->ti", ant.normals[ant.triangles], surface.face_normals).mean(axis=1) > 0.2).all()
    assert max(pieces, key=lambda piece: piece.volume).centroid[2] < -0.2


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"agents": True}, {"红", "beam", "bee"}),
        ({"templates": ["bee", "beam"]}, {"bee", "beam"}),
        ({"templates": "beam"}, {"beam"}),
    ],
)
def test_a_choice_of_things(tmp_path, options, names):
    assert set(exported(source_of(SCENE), tmp_path / "w.glb", **options)) == names


def test_agents_stand_in_where_nothing_was_built(tmp_path):
    assert set(exported(source_of("templates: {a: {flight: }}\nstart: a"), tmp_path / "w.glb")) == {"a"}


def test_detail(tmp_path):
    ball = source_of("templates: {a: {shape: sphere}}\nstart: a")
    counts = [len(exported(ball, tmp_path / "w.glb", detail=detail)["a"].surface.faces) for detail in range(1, 6)]
    assert counts == [20, 80, 320, 1280, 5120]


@pytest.mark.parametrize("suffix", NAMED)
def test_names_stay_text(tmp_path, suffix):
    names = ['<a b="c">&', "x #1\\", "x__1_", "a\u2028v 1 2 3", "%d{0}"]
    text = json.dumps({"templates": names, "start": [{"template": name} for name in names]})
    found = exported(source_of(text), tmp_path / f"-my #1 mesh{suffix}")
    assert [len(each.surface.faces) for each in found.values()] == [12] * 5
    changed = {".glb": [], ".3mf": [names[3]], ".obj": [*names[:2], names[3]]}[suffix]
    assert set(names) - set(found) == set(changed)


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="needs PrusaSlicer")
@pytest.mark.parametrize("solid", [False, True])
def test_a_slicer_leaves_a_cap_on_its_post(tmp_path, solid):
    world = grow("""
    templates: {post: {size: [4, 4, 8]}, cap: {size: [9, 9, 2]}}
    start: [{template: post, position: [-50, 0, -7]}, {template: cap, position: [-50, 0, -2]}]
    """)
    world.export(tmp_path / "a.3mf", solid=solid)
    slicing = ["prusa-slicer", "--export-gcode", "--datadir", "settings", "a.3mf", "-o", "a.gcode"]
    subprocess.run(slicing, cwd=tmp_path, check=True, capture_output=True)
    assert_close(float(re.findall(r";Z:(.*)", (tmp_path / "a.gcode").read_text())[-1]), 10, 0.2)


@pytest.mark.parametrize(("typed", "length"), [("80mm", 80), (" 8 CM ", 80), ("2.5in", 63.5), (".5mm", 0.5), (7, 7)])
def test_a_length_may_have_a_unit(typed, length):
    for name in ("height", "base", "thickness"):
        assert getattr(ExportOptions(solid=True, **{name: typed}), name) == length


def test_the_command_takes_lengths_with_and_without_units(tmp_path):
    flags = "--solid --height 3cm --base 2 --thickness 1mm"
    assert command(*f"run wall --steps 20 -o a.stl {flags}".split(), folder=tmp_path).returncode == 0
    assert trimesh.load(tmp_path / "a.stl").extents[2] == pytest.approx(30)


def test_materials(tmp_path):
    source = source_of("""
    templates:
      a: {material: matt}
      b: {material: metal}
      c: {material: glowing, color: {palette: ["#ff8000", teal, navy], over: x}}
    start: [a, b, {template: c, count: 3, position: [0.5, 0, 0], line: [4.5, 0, 0]}]
    """)
    wanted = exported(source, tmp_path / "w.glb")["c"].colors
    found = trimesh.load(tmp_path / "w.glb").geometry
    assert [found[name].visual.material.metallicFactor for name in "abc"] == [0, 1, 0]
    glow = found["c"].visual
    emitted = trimesh.visual.uv_to_color(glow.uv, glow.material.emissiveTexture)[found["c"].faces[:, 0], :3]
    assert_close(emitted * glow.material.emissiveFactor, wanted)
    assert len(np.unique(wanted, axis=0)) == 3
    writing.write(source, resolve(tmp_path / "w.obj", {}))
    library = trimesh.exchange.obj.parse_mtl((tmp_path / "w.mtl").read_text())
    assert float(np.ravel(library["b"]["pm"])[0]) == 1 and ["map_ke" in library[name] for name in "abc"] == [0, 0, 1]


def test_a_glb_states_its_bounds_and_carries_the_recipe(tmp_path):
    path, recipe = tmp_path / "w.glb", 'a "recipe"\n\\'
    writing.write(source_of(SCENE, recipe=lambda: recipe), resolve(path, {}))
    accessor = document_of(path)["accessors"][0]
    assert [accessor["min"], accessor["max"]] == trimesh.load(path).geometry["红"].bounds.tolist()
    assert recipe_of(path) == recipe
    trimesh.creation.box().export(path)
    assert recipe_of(path) is None
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match="damaged"):
        recipe_of(path)
    with pytest.raises(InputError, match="Cannot read"):
        recipe_of(tmp_path / "absent.glb")


@pytest.mark.parametrize("suffix", suffixes_of("mesh"))
def test_tubes_are_closed_and_rounder_than_their_tracks(tmp_path, suffix):
    source = source_of(SCENE, tracks=lambda: [HELIX], solids=lambda: joined([]))
    ((surface, colors),) = exported(source, tmp_path / f"w{suffix}", paths="tubes").values()
    assert surface.is_volume and surface.volume == pytest.approx(np.pi * 0.25**2 * 2 * np.pi * 26**0.5, rel=0.04)
    if suffix == ".3mf":  # it was moved on to the plate
        surface.apply_translation(exported(source, tmp_path / "w.stl", paths="tubes")["w.stl"].surface.bounds[0])
    # The chords between the track's points come within 4.62 of the axis.
    assert np.hypot(*surface.vertices[:, :2].T).min() > 4.6
    assert suffix == ".stl" or (colors == (0, 0, 255)).all()


def test_curves(tmp_path):
    source = source_of(SCENE, tracks=lambda: [HELIX, HELIX._replace(points=HELIX.points + 1)])
    for suffix in (".glb", ".obj", ".ply"):
        assert writing.write(source, resolve(tmp_path / f"w{suffix}", {"paths": "curves"})) == []
    starts = np.vstack([HELIX.points[:-1], HELIX.points[:-1] + 1])
    ends, y_up = np.vstack([HELIX.points[1:], HELIX.points[1:] + 1]), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    segments = np.stack([starts, ends], axis=1)
    curve = trimesh.load(tmp_path / "w.glb", process=False).geometry["bee paths"]
    assert_close(curve.vertices, np.vstack([HELIX.points, HELIX.points + 1]) @ y_up)
    assert document_of(tmp_path / "w.glb")["meshes"][2]["primitives"][0]["mode"] == 1
    lines = [line.split() for line in (tmp_path / "w.obj").read_text(encoding="utf-8").splitlines()]
    points = np.array([line[1:] for line in lines if line[0] == "v"], float)
    links = np.array([[word.split("/")[0] for word in line[1:]] for line in lines if line[0] == "l"], int)
    assert_close(points[links - 1], segments @ y_up)
    with (tmp_path / "w.ply").open("rb") as stream:
        raw = trimesh.exchange.ply.load_ply(stream)
    assert_close(raw["vertices"][raw["metadata"]["_ply_raw"]["edge"]["data"].tolist()], segments)


def test_tracks_that_stand_still_or_double_back(tmp_path):
    still = HELIX._replace(points=np.zeros((9, 3)))
    notes = writing.write(source_of(SCENE, tracks=lambda: [still]), resolve(tmp_path / "w.glb", {"paths": "tubes"}))
    assert notes == ["The mesh has no paths, since no chosen agent has moved."]
    shuttle = HELIX._replace(points=np.outer([0, 1, 1, 0, 0, 2, 0, 1, 3], [0, 0, 1.0]))
    found = exported(source_of(SCENE, tracks=lambda: [shuttle]), tmp_path / "w.3mf", paths="tubes")
    assert_close(found["bee paths"].surface.bounds[:, 2], [0.25, 3.75], 0.02)  # the beam is on the plate


@pytest.mark.parametrize("suffix", suffixes_of("mesh"))
def test_cancelling_at_any_moment_leaves_the_old_file(tmp_path, suffix):
    path, told, source = tmp_path / f"w{suffix}", [], source_of(SCENE)
    writing.write(source._replace(progress=lambda task, part: told.append(part)), resolve(path, {}))
    assert told == sorted(told) and (told[0], told[-1]) == (0, 1)
    for written in tmp_path.iterdir():
        written.unlink()
    path.write_text("precious")
    for moment in set(told):

        def cancel(task, part, moment=moment):
            if part == moment:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            writing.write(source._replace(progress=cancel), resolve(path, {}))
        assert [each.read_text() for each in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("suffix", suffixes_of("mesh"))
def test_too_much_for_the_format_is_refused_beforehand(tmp_path, suffix):
    ball = source_of("templates: {a: {shape: sphere}}\nstart: a")
    many = ball.solids().select(np.zeros(850_000, int))
    with pytest.raises(InputError, match=rf"would take .* a \{suffix} file ends at .* Lower the detail"):
        writing.write(ball._replace(solids=lambda: many), resolve(tmp_path / f"w{suffix}", {"detail": 5}))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("w.fbx", {}, "not an output format"),
        ("w.stl", {"paths": "curves"}, "cannot hold curves"),
        ("w.glb", {"templates": ["baem"]}, "Did you mean 'beam'"),
        ("w.glb", {"templates": ["air", "dust"]}, "nothing to make a mesh of.* among air, dust"),
        ("w.glb", {"templates": 3}, "list of templates' names"),
        ("w.glb", {"detail": 6}, "from 1 to 5"),
        ("w.glb", {"detail": 2.0}, "whole number"),
        ("w.glb", {"agents": "no"}, "True or False"),
        ("w.glb", {"paths": "lines"}, "curves or tubes"),
        ("w.glb", {"height": 50}, "only to a solid"),
        ("w.glb", {"drop_loose": True}, "only to a solid"),
        ("w.glb", {"solid": True, "paths": "curves"}, "Make the paths tubes"),
        ("w.glb", {"solid": True, "height": float("nan")}, "Give millimetres"),
        ("w.glb", {"solid": True, "base": -1}, "Give millimetres"),
        ("w.glb", {"solid": True, "thickness": "2"}, "Give millimetres"),
        ("w.glb", {"solid": True, "height": 5, "base": 5}, "does not fit"),
        ("w.glb", {"solid": True, "height": "9mm", "base": "1cm"}, "base of 10 mm does not fit in a height of 9 mm"),
        ("w.glb", {"solid": True, "height": "3ft"}, "one of the units mm, cm, in"),
        ("w.glb", {"solid": True, "height": "0mm"}, "from 0.001"),
    ],
)
def test_bad_requests(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        writing.write(source_of(SCENE), resolve(tmp_path / name, options))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("solid", [False, True])
def test_an_empty_world(tmp_path, solid):
    with pytest.raises(InputError, match=r"^There is nothing to make a mesh of[^.]*\.$"):
        writing.write(source_of("templates: [a]"), resolve(tmp_path / "w.stl", {"solid": solid}))


def test_the_heavy_libraries_wait_until_they_are_needed():
    modules = "import sys, sgsandbox.cli.running, sgsandbox.export.mesh, sgsandbox.geometry.readers.importing"
    assert python("-c", modules + "; print({'scipy', 'trimesh', 'manifold3d'} & set(sys.modules))").stdout == "set()\n"


def test_roughness_and_opacity_reach_a_mesh(tmp_path):
    world = grow("templates: {a: {roughness: 0.25, opacity: 0.4}}\nstart: a")
    for name in ("a.glb", "a.obj"):
        world.export(tmp_path / name)
    material = trimesh.load(tmp_path / "a.glb").geometry["a"].visual.material
    assert (material.roughnessFactor, material.alphaMode, material.baseColorFactor[3]) == (0.25, "BLEND", 102)
    assert {"Pr 0.25", "d 0.4"} <= {*(tmp_path / "a.mtl").read_text().splitlines()}
