"""With `engine: 1` a mesh has the bits that release 1 gave it, faults and all. The hashes were taken from release 1."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

import sgsandbox as sg
from tests.geometry.gltf_files import FACES, WEDGE, Gltf
from tests.support import SAMPLES

NESTED = SAMPLES / "nested.glb"
FAR = WEDGE * 0.37 + 10_000.1


def with_a_fan_and_lines():
    file = Gltf()
    file.mesh["primitives"] += [{"attributes": {"POSITION": file.add(WEDGE + 5)}, "mode": mode} for mode in (1, 6)]
    return file.glb()


def text_stl(triangles):
    loops = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in corners) for corners in triangles)
    facets = "".join(f"facet normal -1.#IND00 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid\n{facets}endsolid\n".encode()


def binary_stl(triangles):
    facets = (bytes(12) + corners.astype("<f4").tobytes() + bytes(2) for corners in triangles)
    return bytes(80) + len(triangles).to_bytes(4, "little") + b"".join(facets)


FILES = {
    "many.glb": Gltf().show(*({"mesh": 0, "translation": [2.1 * row, 0, 0]} for row in range(12))).glb(),
    "dropped.glb": with_a_fan_and_lines(),
    "far.obj": ("".join(f"v {x} {y} {z}\n" for x, y, z in FAR) + "f 1 2 3 4\nf -1 -2 -4\nl 1 2\n").encode(),
    "far.stl": text_stl(FAR[FACES]),
    "binary.stl": binary_stl(FAR[FACES]) + b"end",
}
HASHES = {
    "many.glb": "4da3131bd2d6d3c9",
    "dropped.glb": "0a6df09780169f02",
    "far.obj": "e6d1d955b24e799b",
    "far.stl": "38980378a32fbd9a",
    "binary.stl": "38980378a32fbd9a",
    "meshes/rotunda.obj": "ce30a7bc32b2460e",
    "meshes/ivy-leaf.obj": "788474195f627e70",
}


def grammar_with(name, head=""):
    return sg.loads(f"{head}\ntemplates: {{a: {{shape: {name}}}}}\nstart: {{template: a, surface: {name}}}")


def hash_of(*arrays):
    return hashlib.sha256(b"".join(np.asarray(each, "<f8").tobytes() for each in arrays)).hexdigest()[:16]


def bits_of(grammar):
    (mesh,) = grammar.shapes.values()
    return hash_of(mesh.vertices, mesh.triangles, grammar.start[0].points)


@pytest.mark.parametrize("name", HASHES)
def test_engine_one_reads_as_release_one_did_and_warns_of_nothing(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    if name in FILES:
        Path(name).write_bytes(FILES[name])
    assert bits_of(grammar_with(name, "engine: 1")) == HASHES[name]
    assert grammar_with(name, "engine: 1").doubts == ()


def test_the_engines_do_not_share_what_they_remember(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("far.stl").write_bytes(FILES["far.stl"])
    present = grammar_with("far.stl")
    assert bits_of(present.with_overrides({"engine": 1})) == HASHES["far.stl"] != bits_of(present)


def test_turned_nodes_give_the_same_bits_everywhere(monkeypatch):
    monkeypatch.chdir(NESTED.parent)
    assert bits_of(grammar_with(NESTED.name)) == "aebaa0b5801f4c24"
