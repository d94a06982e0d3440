"""Instanced GLB, birth steps, and the warning before a huge file."""

import json
import struct

import numpy as np
import pytest
from scipy.spatial import KDTree

import sgsandbox as sg
from sgsandbox.export import sizes
from sgsandbox.export.mesh.instancing import EXTENSION
from sgsandbox.geometry.solids import rotation_matrices
from tests.export.growing import GARDEN
from tests.support import assert_close, grow, grown

BEAMS = """
templates:
  layer: {shape: none, flight: {random: 1}, rules: [{produce: beam}]}
  beam: {shape: cone, pose: aligned, size: [1, 2, 5], color: {palette: ["#ff8000", "#102030"], over: x}}
start: {template: layer, count: 3, spread: 4, position: [0, 0, 9]}
"""


class Glb:
    def __init__(self, world, path, **options):
        world.export(path, **options)
        content = path.read_bytes()
        [length] = struct.unpack_from("<I", content, 12)
        self.document, self._binary = json.loads(content[20 : 20 + length]), content[28 + length :]
        self.nodes = [node for node in self.document["nodes"] if "mesh" in node]

    def primitive(self, node):
        return self.document["meshes"][node["mesh"]]["primitives"][0]

    def floats(self, attributes, name):
        accessor = self.document["accessors"][attributes[name]]
        view, width = (
            self.document["bufferViews"][accessor["bufferView"]],
            int(accessor["type"].replace("SCALAR", "1")[-1]),
        )
        start, strides = view["byteOffset"] + accessor.get("byteOffset", 0), (view.get("byteStride", 4 * width), 4)
        return np.ndarray((accessor["count"], width), "<f4", self._binary, start, strides)

    def vertices(self, node, name="POSITION"):
        return self.floats(self.primitive(node)["attributes"], name)

    def instances(self, node, name):
        return self.floats(node["extensions"][EXTENSION]["attributes"], name)


def test_instances_have_the_vertices_colours_and_births_of_the_plain_mesh(tmp_path):
    world = grow(BEAMS, 6)
    plain, light = (Glb(world, tmp_path / "a.glb", instanced=each, births=True) for each in (False, True))
    expected, things, count = plain.vertices(plain.nodes[0]), world.things("beam"), 0
    assert light.document["extensionsRequired"] == [EXTENSION] and len(light.nodes) == 2
    for node in light.nodes:
        places, turns, scales = (light.instances(node, name) for name in ("TRANSLATION", "ROTATION", "SCALE"))
        vertices = (light.vertices(node) * scales[:, None]) @ rotation_matrices(turns).mT + places[:, None]
        assert_close(KDTree(expected).query(vertices)[0], 0, 1e-4)
        rows = KDTree(things.position[:, [0, 2, 1]] * (1, 1, -1)).query(places)[1]
        assert_close(light.instances(node, "_BIRTH_STEP")[:, 0], 6 - things.age[rows])
        material = light.document["materials"][light.primitive(node)["material"]]
        assert_close(things.color[rows] ** 2.2, material["pbrMetallicRoughness"]["baseColorFactor"][:3], 0.01)
        count += vertices.size
    assert count == expected.size


@pytest.mark.parametrize("strands", ["tubes", "curves"])
def test_each_vertex_can_carry_its_birth_step(tmp_path, strands):
    world = grow(GARDEN, 12)
    mesh = Glb(world, tmp_path / "a.glb", births=True, strands=strands)
    nodes, knots = {node["name"]: node for node in mesh.nodes}, world.things("knot")
    assert_close(mesh.vertices(nodes["brick"], "_BIRTH_STEP"), 12 - world.things("brick").age)
    heights, births = mesh.vertices(nodes["stalk"])[:, 1], mesh.vertices(nodes["stalk"], "_BIRTH_STEP")[:, 0]
    assert_close(births, np.interp(heights, knots.position[:, 2], 12 - knots.age), 0.01)
    assert "_BIRTH_STEP" not in json.dumps(Glb(world, tmp_path / "a.glb").document)


def test_strands_stay_plain_beside_instances(tmp_path):
    mesh = Glb(grow(GARDEN, 12), tmp_path / "a.glb", instanced=True)
    assert {node["name"]: "extensions" in node for node in mesh.nodes} == {
        "stalk": False,
        "stone #ff0000": True,
        "brick #ffff00": True,
    }


def test_the_shell_takes_under_10_mb(tmp_path):
    world = grown("shell")
    mesh = Glb(world, tmp_path / "a.glb", instanced=True)
    assert (tmp_path / "a.glb").stat().st_size < 10e6
    assert sum(len(mesh.instances(node, "SCALE")) for node in mesh.nodes) == world.count("tile") + world.count("spine")


def test_a_huge_mesh_is_announced_before_it_is_begun_with_the_lighter_way(tmp_path):
    """The tests make a warning an error."""
    with pytest.raises(
        sg.WorldWarning, match=r"a.glb will take about 39\d MB. A .glb with --instanced takes about 2 MB"
    ):
        grown("shell").export(tmp_path / "a.glb")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".stl", ".3mf", ".usdz", ".usda"])
def test_the_announced_size_is_near_the_real_one(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(sizes, "HUGE", 0)
    monkeypatch.setattr(sizes, "megabytes", str)
    with pytest.warns(sg.WorldWarning) as caught:
        grow(BEAMS, 60).export(tmp_path / f"a{suffix}")
    announced = float(str(caught[0].message).split()[4].rstrip("."))
    assert announced == pytest.approx((tmp_path / f"a{suffix}").stat().st_size, rel=0.35)


@pytest.mark.parametrize("option", ["instanced", "births"])
def test_they_suit_neither_a_solid_nor_another_format(tmp_path, option):
    with pytest.raises(sg.InputError, match="one fused body"):
        grow(GARDEN).export(tmp_path / "a.glb", solid=True, **{option: True})
    with pytest.raises(sg.InputError, match=r"write one of: \.glb"):
        grow(GARDEN).export(tmp_path / "a.stl", **{option: True})
