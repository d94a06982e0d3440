"""USD scenes, read back and validated by USD itself."""

import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdLux, UsdShade, UsdValidation

import sgsandbox as sg
from sgsandbox.export.usd import phone, scene
from sgsandbox.geometry.solids import rotation_matrices
from tests.export.growing import GARDEN
from tests.support import assert_close, grow

TURNED = """
templates:
  beam: {pose: aligned, size: [1, 2, 6], color: {palette: ["#ff0000", "#0000ff"], over: x}}
start: {template: beam, count: 4, position: [0, 0, 4], line: [9, 0, 4], velocity: [1, 2, 2]}
"""


def written(world, path, **options):
    world.export(path, **options)
    return Usd.Stage.Open(str(path))


def all_of(stage, schema):
    return [schema(prim) for prim in stage.Traverse() if prim.IsA(schema)]


def instances(stage, time):
    """By template, the matrices of those that show. Their rows are the three axes and the place."""
    found = {}
    for each in all_of(stage, UsdGeom.PointInstancer):
        matrices = map(np.array, each.ComputeInstanceTransformsAtTime(time, time))
        found.setdefault(each.GetPrim().GetName().removesuffix("_moving"), []).extend(matrices)
    return {name: np.array(matrices)[:, :, :3] for name, matrices in found.items() if matrices}


def primvar(stage, path, name, time):
    return np.array(UsdGeom.PrimvarsAPI(stage.GetPrimAtPath(path)).GetPrimvar(name).Get(time))


def faults(stage):
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert len(validators) > 15
    return [each.GetErrorAsString() for each in UsdValidation.ValidationContext(validators).Validate(stage)]


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    return written(grow(GARDEN, 12), tmp_path_factory.mktemp("usd") / "a.usdc")


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.usdc", {}), ("a.usda", {}), ("a.usdz", {}), ("a.usdz", {"instanced": True, "strands": "tubes"})],
)
def test_each_kind_of_file_passes_the_validators(tmp_path, name, options):
    stage = written(grow(GARDEN, 12, overrides={"templates.stone.material": "glowing"}), tmp_path / name, **options)
    assert faults(stage) == []
    assert (tmp_path / name).read_bytes().startswith({"c": b"PXR-USDC", "a": b"#usda", "z": b"PK"}[name[-1]])
    stage.ClearDefaultPrim()
    assert faults(stage)


def test_each_frame_shows_the_world_at_that_step(garden):
    assert (garden.GetStartTimeCode(), garden.GetEndTimeCode(), garden.GetFramesPerSecond()) == (0, 12, 30)
    world = grow(GARDEN)
    for step in range(13):
        shown = instances(garden, step)
        assert set(shown) == {name for name in ("tip", "stone", "ice", "brick") if world.count(name)}
        for name, matrices in shown.items():
            assert_close(matrices[:, 3], world.things(name).position)
        world.step()
    assert "ice" in instances(garden, 0) and "brick" not in instances(garden, 0)


@pytest.mark.parametrize("step", [5, 12])
def test_a_strand_is_a_curve_with_widths_that_grows(garden, step):
    [curves], knots = all_of(garden, UsdGeom.BasisCurves), grow(GARDEN, step).things("knot").position
    points = np.array(curves.GetPointsAttr().Get(step))
    assert list(curves.GetCurveVertexCountsAttr().Get(step)) == [len(points)]
    assert_close([points.min(axis=0), points.max(axis=0)], knots[[0, -1]])
    assert_close(curves.GetWidthsAttr().Get(step), np.full(len(points), 0.8))
    assert_close(np.ptp(primvar(garden, curves.GetPath(), "birth_step", step)), step - 1)


@pytest.mark.parametrize("of", ["", "_points"])
def test_birth_steps_and_counters_are_attributes_of_instancers_and_of_their_guide_points(garden, of):
    assert_close(primvar(garden, f"/Garden/brick{of}", "birth_step", 12), 12 - grow(GARDEN, 12).things("brick").age)
    assert_close(primvar(garden, f"/Garden/stone{of}", "counter_fuel", 12), 7)
    assert_close([primvar(garden, f"/Garden/tip_moving{of}", "counter_fuel", step) for step in (0, 5)], [[20], [15]])


def test_tubes_are_instanced_balls_and_rods_that_grow(tmp_path):
    assert "Blender shows in grey" in grow(GARDEN, 3).export(tmp_path / "a.usdc")[0]
    stage = written(grow(GARDEN, 12), tmp_path / "b.usdc", strands="tubes")
    assert not all_of(stage, UsdGeom.BasisCurves)
    for step in (5, 12):
        shown, knots = instances(stage, step), grow(GARDEN, step).things("knot").position
        assert_close(shown["stalk_spheres"][:, 3], knots)
        assert_close(shown["stalk_cylinders"][:, 3], (knots[1:] + knots[:-1]) / 2)
        assert_close(np.linalg.norm(shown["stalk_cylinders"][:, :3], axis=2), [0.8, 0.8, 1], 0.01)
    assert_close(primvar(stage, "/Garden/stalk_cylinders", "displayColor", 12), [0, 0.527, 0], 0.001)


def test_an_instance_has_its_turn_size_and_colour(tmp_path):
    world = grow(TURNED)
    stage, things = written(world, tmp_path / "a.usdc"), world.things()
    axes = rotation_matrices(things.orientation).transpose(0, 2, 1) * things.size[:, :, None]
    assert_close(instances(stage, 0)["beam"][:, :3], axes, 0.01)
    [instancer] = all_of(stage, UsdGeom.PointInstancer)
    colors = []
    for path in instancer.GetPrototypesRel().GetTargets():
        material = UsdShade.MaterialBindingAPI(stage.GetPrimAtPath(path)).ComputeBoundMaterial()[0]
        colors.append(material.ComputeSurfaceSource()[0].GetInput("diffuseColor").Get())
    assert len(colors) == 2
    assert_close(np.array(colors)[list(instancer.GetProtoIndicesAttr().Get())], things.color)


def test_the_camera_sees_everything_and_the_sun_is_above(garden):
    [camera], sun = all_of(garden, UsdGeom.Camera), all_of(garden, UsdLux.DistantLight)[0]
    frustum = camera.GetCamera(12).frustum
    places = np.vstack([each[:, 3] for each in instances(garden, 12).values()])
    assert all(frustum.Intersects(tuple(place)) for place in places.tolist()) and not frustum.Intersects((0, 0, 30))
    assert sun.ComputeLocalToWorldTransform(0)[2][2] > 0.2


def test_options_choose_the_templates_and_the_frames(tmp_path):
    stage = written(grow(GARDEN, 12), tmp_path / "a.usdc", templates=["tip"], frames=4, fps=24)
    assert (stage.GetEndTimeCode(), stage.GetFramesPerSecond()) == (3, 24)
    assert list(instances(stage, 1)) == ["tip"] and not all_of(stage, UsdGeom.BasisCurves)
    assert_close(instances(stage, 1)["tip"][:, 3], grow(GARDEN, 4).things("tip").position)


def test_a_growth_past_the_budget_is_thinned_and_ends_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(scene, "GROWTH_BYTES", 1500)
    world = grow(GARDEN, 12)
    [note] = world.export(tmp_path / "a.usdc", strands="curves")
    stage = Usd.Stage.Open(str(tmp_path / "a.usdc"))
    assert "thinned" in note and all_of(stage, UsdGeom.BasisCurves)[0].GetPointsAttr().GetNumTimeSamples() < 8
    assert_close(instances(stage, 12)["tip"][:, 3], world.things("tip").position)


def test_a_model_for_phones_is_plain_meshes_that_stand_on_a_table(tmp_path):
    stage = written(grow(GARDEN, 12), tmp_path / "a.usdz")
    assert {prim.GetTypeName() for prim in stage.Traverse()} == {"Xform", "Scope", "Mesh", "Material", "Shader"}
    assert {each.GetPrim().GetName() for each in all_of(stage, UsdGeom.Mesh)} == {"tip", "stone", "brick", "stalk"}
    box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(stage.GetDefaultPrim()).ComputeAlignedRange()
    assert UsdGeom.GetStageUpAxis(stage) == "Y"
    assert_close([box.min[1], box.max[1]], [0, 0.4])


def test_any_names_make_a_valid_scene(tmp_path):
    text = (
        "name: '3 \"Bäume\" / </a>'\ntemplates: {红: , 绿: , Camera: , Materials: }\nstart: [红, 绿, Camera, Materials]"
    )
    stage = written(grow(text), tmp_path / "a.usda")
    assert len(instances(stage, 0)) == 4 and len(all_of(stage, UsdGeom.Camera)) == 1 and faults(stage) == []


def test_an_empty_world_is_a_valid_scene_with_a_note(tmp_path):
    assert "The world is empty" in grow("templates: [a]", 3).export(tmp_path / "a.usdc")[0]
    assert faults(Usd.Stage.Open(str(tmp_path / "a.usdc"))) == []
    with pytest.raises(sg.InputError):
        grow("templates: [a]").export(tmp_path / "a.usdz")


def test_a_model_for_phones_refuses_growth_and_too_many_triangles(tmp_path, monkeypatch):
    with pytest.raises(sg.InputError, match="is for phones, and has no growth"):
        grow(GARDEN).export(tmp_path / "a.usdz", frames=3)
    with pytest.raises(sg.InputError, match="is for phones, and has no curves"):
        grow(GARDEN).export(tmp_path / "a.usdz", strands="curves")
    monkeypatch.setattr(phone, "MOST_TRIANGLES", 10)
    with pytest.raises(sg.InputError, match=r"ends at 10\. Lower the detail"):
        grow(GARDEN).export(tmp_path / "a.usdz")
    assert not any(tmp_path.iterdir())


def test_names_that_usd_does_not_allow_stay_as_display_names(tmp_path):
    stage = written(grow("name: Bäume\ntemplates: {红: {counters: {größe: 2}}}\nstart: 红"), tmp_path / "a.usdc")
    [instancer] = all_of(stage, UsdGeom.PointInstancer)
    named = [stage.GetDefaultPrim(), instancer.GetPrim(), instancer.GetPrim().GetAttribute("primvars:counter_gr__e")]
    assert [each.GetDisplayName() for each in named] == ["Bäume", "红", "counter_größe"]
    assert written(grow(TURNED), tmp_path / "b.usdc").GetDefaultPrim().GetName() == "Untitled"


def test_templates_that_never_show_are_refused(tmp_path):
    with pytest.raises(sg.InputError, match="no thing among knot has shown"):
        grow(GARDEN, 3).export(tmp_path / "a.usdc", templates=["knot"])
    assert not any(tmp_path.iterdir())


def test_a_note_says_that_scents_are_left_out(tmp_path):
    text = (
        "{scents: {musk: {min: [-4, -4, 0], max: [4, 4, 1]}}, templates: {a: {rules: {deposit: {musk: 9}}}}, start: a}"
    )
    assert grow(text).export(tmp_path / "a.usdc") == []
    [note] = grow(text, 2).export(tmp_path / "a.usdc")
    assert "scents" in note
