"""A glTF file gives the triangles that its specification says, or is refused by the name of a feature."""

import copy
import json
import random
import shutil
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sgsandbox as sg
from sgsandbox.errors import InputError
from sgsandbox.geometry.readers import gltf_scene
from sgsandbox.geometry.readers.importing import read_mesh
from sgsandbox.grammar import limits
from sgsandbox.grammar.edit.embedded_files import snippet_of_mesh, with_files_in
from tests.geometry.gltf_files import FACES, WEDGE, Gltf, nested
from tests.support import assert_close, errors_of, fingerprint, grow

QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]  # about z
TURNED = np.array([(0, 0, 0), (0, 1, 0), (-2, 0, 0), (0, 0, 3)])
INSTANCING, DRACO, MESHOPT = "EXT_mesh_gpu_instancing", "KHR_draco_mesh_compression", "EXT_meshopt_compression"
GRAMMAR = "templates: {a: {shape: m.gltf}}\nstart: {template: a, surface: {file: m.gltf, size: 5}}"


@pytest.fixture
def file():
    return Gltf()


def corners_of(content):
    return gltf_scene.read_gltf(content, lambda count: None)


def assert_shows(file, *triangles, tolerance=1e-6):
    for content in (file.glb(), file.gltf()):
        found = corners_of(content)
        assert found.shape == np.concatenate(triangles).shape
        assert_close(found, np.concatenate(triangles), tolerance)


def refusal(content):
    with pytest.raises(InputError) as caught:
        read_mesh(content, ".glb")
    return str(caught.value)


def assert_refused(file, words):
    assert words in refusal(file.glb()) and "damaged" not in refusal(file.glb())


def moved(x, y=0, z=0):
    return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1]


def test_nested_nodes_scale_turn_and_move_in_that_order():
    file, world, wanted = nested(), np.eye(4), []
    for node in file.json["nodes"]:
        local = np.reshape(node.get("matrix", np.eye(4)), (4, 4)).T.copy()
        if "matrix" not in node:
            local[:3, :3] = Rotation.from_quat(node["rotation"]).as_matrix() * node.get("scale", 1)
            local[:3, 3] = node.get("translation", 0)
        world = world @ local
        wanted.append((WEDGE @ world[:3, :3].T + world[:3, 3])[FACES[:, :: round(np.sign(np.linalg.det(world)))]])
    assert_shows(file, *wanted, tolerance=1e-12)


def test_a_chain_of_nodes_may_be_very_long(file):
    file.show(*({"children": [row + 1], "translation": [1, 0, 0]} for row in range(5000)), {"mesh": 0})
    assert_shows(file, WEDGE[FACES] + (5000, 0, 0))


@pytest.mark.parametrize("parent", [{"camera": 0}, {"extensions": {"KHR_lights_punctual": {"light": 0}}}])
def test_a_mesh_may_hang_under_a_camera_or_a_light(file, parent):
    assert_shows(file.show(parent | {"rotation": QUARTER_TURN, "children": [1]}, {"mesh": 0}), TURNED[FACES])


def test_only_the_default_scene_is_shown(file):
    file.show(*({"mesh": 0, "translation": [x, 0, 0]} for x in range(3)))
    assert_shows(file.having(scenes=[{"nodes": [0]}, {"nodes": [2]}], scene=1), WEDGE[FACES] + (2, 0, 0))
    del file.json["scene"]
    assert_shows(file, WEDGE[FACES])
    del file.json["scenes"]
    assert_refused(file, "no scene")


def test_a_hidden_node_hides_all_under_it(file):
    hidden, shown = ({"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": each}}} for each in (False, True))
    file.requiring("KHR_node_visibility")
    assert_shows(file.show(hidden | {"children": [1]}, shown, shown | {"rotation": QUARTER_TURN}), TURNED[FACES])
    assert_refused(file.show(hidden), "shows no surface")


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(
    ("mode", "triangles"),
    [
        (4, [(0, 1, 2), (3, 4, 5)]),
        (5, [(0, 1, 2), (1, 3, 2), (2, 3, 4), (3, 5, 4)]),
        (6, [(1, 2, 0), (2, 3, 0), (3, 4, 0), (4, 5, 0)]),
    ],
)
def test_lists_strips_and_fans(file, mode, triangles, indexed):
    points = np.array([(row, row * row, 0) for row in range(6)])
    file.mesh["primitives"] = [{"mode": mode, "attributes": {"POSITION": file.add(points[:: -1 if indexed else 1])}}]
    if indexed:
        file.mesh["primitives"][0]["indices"] = file.add([5, 4, 3, 2, 1, 0], "uint8")
    assert_shows(file, points[np.array(triangles)])


@pytest.mark.parametrize(("mode", "name"), [(0, "points"), (1, "lines"), (2, "line loop"), (3, "line strip")])
def test_points_and_lines_are_refused_where_they_are_shown(file, mode, name):
    file.json["meshes"].append({"primitives": [file.primitive | {"mode": mode}]})
    assert_shows(file, WEDGE[FACES])
    assert_refused(file.show({"mesh": 0}, {"mesh": 1}), name)


def test_a_primitive_without_positions_is_skipped(file):
    file.mesh["primitives"].insert(0, {"attributes": {"NORMAL": 0}})
    assert_shows(file, WEDGE[FACES])


def test_interleaved_positions_may_end_before_their_last_stride(file):
    view = file.view(np.c_[np.full((4, 2), 9), TURNED, np.full(4, 9)].astype("f4").ravel()[:-1], byteStride=24)
    file.primitive["attributes"]["POSITION"] = file.accessor(4, bufferView=view, byteOffset=8)
    assert_shows(file, TURNED[FACES])


def test_sparse_values_replace_stored_ones_or_zeros(file):
    file.accessors[0]["sparse"] = file.sparse([1, 2], TURNED[1:3])
    assert_shows(file, TURNED[FACES])
    del file.accessors[0]["bufferView"]
    assert_shows(file, TURNED[FACES] * (1, 1, 0))


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(("component", "most"), [("int8", 127), ("uint8", 255), ("int16", 32767), ("uint16", 65535)])
def test_quantized_positions(file, component, most, normalized):
    stored = np.array([(np.iinfo(component).min, 0, 0, 0), (most, 0, 0, 0), (0, 50, 0, 0), (0, 0, 9, 0)], component)
    view = file.view(stored, byteStride=stored.strides[0])
    position = file.accessor(4, component=component, bufferView=view, normalized=normalized)
    file.primitive["attributes"]["POSITION"] = position
    wanted = np.clip(stored / most, -1, 1) if normalized else stored
    assert_shows(file.requiring("KHR_mesh_quantization"), wanted[FACES, :3], tolerance=1e-12)


def test_instances_are_placed_within_their_node(file):
    attributes = {
        "TRANSLATION": file.add([(0, 0, 0), (5, 0, 0)]),
        "ROTATION": file.add([(0, 0, 90, 90), (0, 0, 0, 127)], "int8", normalized=True),
        "SCALE": file.add([(1, 1, 1), (-1, 1, 1)]),
    }
    file.show({"mesh": 0, "scale": [2, 1, 1], "extensions": {INSTANCING: {"attributes": attributes}}})
    assert_shows(file.requiring(INSTANCING), TURNED[FACES] * (2, 1, 1), WEDGE[FACES[:, ::-1]] * (-2, 1, 1) + (10, 0, 0))
    del attributes["ROTATION"], attributes["SCALE"]
    assert_shows(file, WEDGE[FACES] * (2, 1, 1), WEDGE[FACES] * (2, 1, 1) + (10, 0, 0))


def test_morph_targets_take_the_nodes_weights_or_else_the_meshs(file):
    tip = file.accessor(4, sparse=file.sparse([3], [(0, 0, 3)]))
    file.primitive["targets"] = [{"POSITION": file.add(TURNED - WEDGE)}, {"POSITION": tip}]
    assert_shows(file, WEDGE[FACES])
    file.mesh["weights"] = [1, 0.5]
    file.show({"mesh": 0}, {"mesh": 0, "weights": [0, -0.5]})
    assert_shows(file, TURNED[FACES] * (1, 1, 1.5), WEDGE[FACES] * (1, 1, 0.5))


def test_a_skin_follows_its_joints_and_not_its_own_node(file):
    file.primitive["attributes"] |= {
        "JOINTS_0": file.add([(0, 0, 0, 0)] * 4, "uint8"),
        "WEIGHTS_0": file.add([(255, 0, 0, 0)] * 3 + [(51, 0, 0, 0)], "uint8", normalized=True),
        "JOINTS_1": file.add([(0, 0, 0, 0)] * 3 + [(0, 0, 1, 0)], "uint8"),
        "WEIGHTS_1": file.add([(0, 0, 0, 0)] * 3 + [(0, 0, 0.8, 0)]),
    }
    skin = {"joints": [1, 2], "inverseBindMatrices": file.add([moved(0), moved(-1)])}
    joints = {"rotation": QUARTER_TURN, "children": [2]}, {"translation": [6, 0, 0]}
    file.having(skins=[skin]).show({"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, *joints)
    assert_shows(file, np.r_[TURNED[:3], [(0, 4, 3)]][FACES])
    del skin["inverseBindMatrices"]
    assert_shows(file, np.r_[TURNED[:3], [(0, 4.8, 3)]][FACES])


@pytest.mark.parametrize(
    "name",
    ["KHR_materials_unlit", "KHR_texture_basisu", "EXT_texture_webp", "KHR_lights_punctual", "ADOBE_materials_x"],
)
def test_extensions_of_looks_do_not_matter(file, name):
    assert_shows(file.requiring(name), WEDGE[FACES])


@pytest.mark.parametrize("name", [DRACO, MESHOPT, "ACME_voxels", "KHR_materials_displacement"])
def test_other_extensions_are_refused_by_name_only_if_required(file, name):
    assert_shows(file.having(extensionsUsed=[name]), WEDGE[FACES])
    assert_refused(file.requiring(name), name)


def test_compression_needs_its_fallback(file):
    file.primitive["extensions"] = {DRACO: {"bufferView": 0, "attributes": {"POSITION": 0}}}
    file.views[0]["extensions"] = {MESHOPT: {"buffer": 0}}
    assert_shows(file, WEDGE[FACES])
    file.views[0]["buffer"] = 1
    assert_refused(file.having(buffers=[{"byteLength": len(file.data)}, {"byteLength": 48}]), MESHOPT)
    del file.accessors[0]["bufferView"]
    assert_refused(file, DRACO)


def test_versions(file):
    assert_shows(file.having(asset={"version": "2.1"}), WEDGE[FACES])
    assert_refused(file.having(asset={"version": "2.1", "minVersion": "2.1"}), "glTF 2.1")
    assert_refused(file.having(asset={"version": "1.0"}), "glTF 1.0")
    assert "glTF 1.0" in refusal(b"glTF\1\0\0\0" + bytes(20))


def test_rare_spellings(file):
    as_floats = json.dumps(json.loads(file.gltf(), parse_int=float)).encode()
    unpadded = file.gltf().replace(b"=", b"")
    escaped = file.gltf("data:application/octet-stream," + quote(file.data))
    for content in (as_floats, unpadded, escaped, b"\xef\xbb\xbf" + file.gltf(), file.glb(last_chunk=b"1234")):
        assert_close(corners_of(content), WEDGE[FACES], 0)


def test_a_small_mesh_far_away_keeps_its_shape(file):
    near = read_mesh(file.glb(), ".glb")
    far = read_mesh(file.show({"mesh": 0, "translation": [4e6, 5e6, 6e6], "scale": [0.01] * 3}).glb(), ".glb")
    assert_close(far.vertices, near.vertices, 1e-7)


def test_triangles_and_data_are_counted_before_they_are_made(file):
    many = {INSTANCING: {"attributes": {"TRANSLATION": file.accessor(10**12)}}}
    assert_refused(file.show({"mesh": 0, "extensions": many}), "4,000,000,000,000 triangles")
    file.primitive["attributes"]["POSITION"] = file.accessor(10**12)
    assert_refused(file.show({"mesh": 0}), "20,000,000 numbers")
    file.primitive |= {"indices": file.accessor(1_200_000, "SCALAR", "uint8"), "targets": [{"POSITION": 0}] * 99}
    assert_refused(file.show({"mesh": 0, "weights": [1] * 99}), "too many primitives, morph targets or joints")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.show({"mesh": 0, "children": [1]}, {"children": [0]}),
        lambda file: file.show({"children": [2]}, {"children": [2]}, {"mesh": 0}),
        lambda file: file.show({"mesh": -1}),
        lambda file: file.accessors[0].update(count=3),
        lambda file: file.accessors[0].update(count=5),
        lambda file: file.accessors[0].update(byteOffset=4),
        lambda file: file.accessors[0].update(sparse=file.sparse([4], [(1, 1, 1)])),
        lambda file: file.views[1].update(byteLength=999),
        lambda file: file.primitive.update(mode=7),
        lambda file: file.primitive.update(indices=file.add([0, 1, -1], "int8")),
    ],
)
def test_damage_is_called_so(file, damage):
    damage(file)
    assert "damaged" in refusal(file.glb())


def test_no_wrong_value_gives_a_traceback():
    def places(holder):
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            yield from places(holder[key]) if isinstance(holder[key], dict | list) else ()

    whole, draw, refused = json.loads(nested().gltf()), random.Random(1), 0
    for _ in range(600):
        holder, key = draw.choice(list(places(document := copy.deepcopy(whole))))
        holder[key] = draw.choice([None, -1, 0, 1, 0.5, 10**30, 10**400, float("nan"), float("inf"), "a", [], {}, [[]]])
        try:
            assert np.abs(read_mesh(json.dumps(document).encode(), ".gltf").vertices).max() == pytest.approx(0.5)
        except InputError:
            refused += 1
    assert 200 < refused < 600


class TestFilesOfData:
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch, file):
        (tmp_path / "first" / "da ta").mkdir(parents=True)
        monkeypatch.chdir(tmp_path / "first")
        Path("da ta/größe 100%.bin").write_bytes(file.data)
        Path("m.gltf").write_bytes(file.gltf(quote("da ta/größe 100%.bin")))

    def test_they_travel_with_worlds_recipes_and_copies(self, tmp_path):
        world = grow(GRAMMAR)
        assert_close(np.ptp(world.grammar.shapes["m.gltf"].vertices, axis=0), (1 / 3, 1, 2 / 3))
        shutil.rmtree("da ta")
        Path("m.gltf").unlink()
        world.save("a.sgworld")
        world.export("a.glb")
        (tmp_path / "a.yaml").write_text(with_files_in(tmp_path, world.grammar).source.text)
        for again in (sg.World.open("a.sgworld"), sg.World.open("a.glb"), sg.World(sg.load(tmp_path / "a.yaml"))):
            assert fingerprint(again) == fingerprint(world)

    def test_saving_beside_them_copies_nothing_unless_they_changed(self, file):
        grammar = sg.loads(GRAMMAR)
        assert with_files_in(Path(), grammar).source.text == GRAMMAR and len(list(Path().iterdir())) == 2
        Path("da ta/größe 100%.bin").write_bytes(bytes(len(file.data)))
        assert fingerprint(grow(with_files_in(Path(), grammar).source.text)) == fingerprint(sg.World(grammar))

    def test_a_glb_may_have_them_too_and_the_window_imports_both(self, file):
        file.views[0]["buffer"] = 1
        buffers = [{"byteLength": len(file.data)}, {"byteLength": 48, "uri": "./b.bin"}]
        Path("b.bin").write_bytes((WEDGE * (3, 1, 1)).astype("f4").tobytes())
        Path("m.glb").write_bytes(file.having(buffers=buffers).glb())
        for name, width in (("m.glb", 1), ("m.gltf", 1 / 3)):
            assert_close(np.ptp(snippet_of_mesh(Path(name)).shapes[name].vertices, axis=0), (width, 1, 2 / 3))

    @pytest.mark.parametrize(
        "uri", ["https://example.invalid/a.bin", "/a.bin", "C:\\a.bin", "../a.bin", "%2E%2E/a.bin"]
    )
    def test_only_those_in_its_folder_are_read(self, tmp_path, file, uri):
        (tmp_path / "a.bin").write_bytes(file.data)
        Path("m.gltf").write_bytes(file.gltf(uri))
        assert "only files in its own folder" in errors_of(GRAMMAR)[0]

    def test_a_missing_one_is_named(self):
        shutil.rmtree("da ta")
        assert "'da ta/größe 100%.bin', which is missing" in errors_of(GRAMMAR)[0]

    def test_they_count_towards_the_limit(self, monkeypatch):
        monkeypatch.setattr(limits, "MESH_BYTES", Path("m.gltf").stat().st_size + 10)
        assert "Simplify this one" in errors_of(GRAMMAR)[0]
