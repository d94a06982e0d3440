"""Users' meshes, as trimesh writes them or as they are typed."""

import hashlib
import json
import struct

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from sgsandbox.errors import InputError
from sgsandbox.geometry import MESH_SUFFIXES
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.readers import importing
from sgsandbox.geometry.readers.importing import read_mesh, scatter
from tests.support import assert_close, python

SQUARE = b"v 0 0 0\nv 2 0 0\nv 2 0 -2\nv 0 0 -2\nf 1 2 3 4\n"


def content_of(surface, kind):
    content = surface.export(file_type=kind)
    return content.encode() if isinstance(content, str) else content


def glb_with(**more):
    content = content_of(trimesh.creation.box(), "glb")
    end = 20 + int.from_bytes(content[12:16], "little")
    text = json.dumps(json.loads(content[20:end]) | more).encode()
    text += b" " * (-len(text) % 4)
    return (
        struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(content[end:]), len(text), b"JSON")
        + text
        + content[end:]
    )


@pytest.mark.parametrize("kind", ["glb", "obj", "stl", "stl_ascii"])
def test_a_mesh_is_centred_upright_and_of_size_one(kind):
    box = trimesh.creation.box((2, 4, 8)).apply_translation((5, 6, 7))
    found = read_mesh(content_of(box, kind), f".{kind[:3].upper()}")
    sides = np.array([0.25, 0.5, 1] if "stl" in kind else [0.25, 1, 0.5])
    surface = trimesh.Trimesh(found.vertices, found.triangles)
    assert_close(surface.bounds, [-sides / 2, sides / 2])
    assert surface.volume == pytest.approx(0.125)
    assert_close(found.normals[found.triangles], surface.face_normals[:, None])


def test_objects_keep_their_places_and_mirrored_ones_face_outward():
    scene = trimesh.Scene(trimesh.creation.box())
    scene.add_geometry(trimesh.creation.box(), transform=[[-1, 0, 0, 3], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    found = read_mesh(content_of(scene, "glb"), ".glb")
    assert trimesh.Trimesh(found.vertices, found.triangles).volume == pytest.approx(2 / 4**3)


def test_round_surfaces_are_smooth():
    found = read_mesh(content_of(trimesh.creation.icosphere(2), "stl"), ".stl")
    assert len(found.vertices) == 162
    assert_close(found.normals, 2 * found.vertices, 0.03)


def test_an_open_obj_with_a_missing_library_and_an_old_encoding():
    found = read_mesh("# Größe\nmtllib absent.mtl\nusemtl a\n".encode("latin-1") + SQUARE, ".obj")
    assert len(found.triangles) == 2
    assert_close(found.normals, (0, 0, 1))


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("first", range(4))
@pytest.mark.parametrize(
    ("outline", "area"),
    [([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)], 3 / 4), ([(0, 0), (1, 1), (2, 0), (1, 2)], 1 / 4)],
)
def test_a_concave_face_keeps_its_outline_and_its_side(outline, area, first, way):
    corners = np.roll(outline, first, axis=0)[::way]
    text = "".join(f"v {x} 0 {-y}\n" for x, y in corners) + "f " + " ".join(map(str, range(1, len(corners) + 1)))
    found = read_mesh(text.encode(), ".obj")
    assert trimesh.Trimesh(found.vertices, found.triangles).area == pytest.approx(area)
    assert_close(found.normals, (0, 0, way))


def test_negative_indices_count_back_from_their_own_face():
    text = "".join(f"o part{z}\nv 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 -2 -1\n" for z in (0, 5))
    assert_close(np.ptp(read_mesh(text.encode(), ".obj").vertices, axis=0), (0.2, 1, 0.2))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b" ", b"\t"),
        (b"\n", b"\n  "),
        (b"\n", b" # C:\\meshes\\\r\n"),
        (b"\n", b"\r"),
        (b"2 3", b"2 \\\r\n3"),
        (b"1 2 3 4", b"1/1/1 2//1 3/2 4"),
        (b"-2\n", b"-2 1 0.5 0\n"),
    ],
)
def test_an_obj_may_be_laid_out_in_any_way(old, new):
    assert_close(read_mesh(SQUARE.replace(old, new), ".obj").vertices, read_mesh(SQUARE, ".obj").vertices)


def stl_of(corners, normal="0 0 1"):
    loop = "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners)
    return f"solid a vertex 1 2 3\nfacet normal {normal}\nouter loop\n{loop}endloop\nendfacet\nendsolid a\n"


def obj_of(corners):
    return "".join(f"v {x} {z} {-y}\n" for x, y, z in corners) + "f " + " ".join(map(str, range(-len(corners), 0)))


TEXTS = pytest.mark.parametrize(("text_of", "suffix"), [(obj_of, ".obj"), (stl_of, ".stl")])
TRIANGLE = np.array([(0, 0, 0), (2.5, 0, 0), (0, 1.25, 0)])
FITTED = [(-0.5, -0.25, 0), (0.5, -0.25, 0), (-0.5, 0.25, 0)]


def assert_is_the_triangle(content, suffix, tolerance=0):
    found = read_mesh(content, suffix)
    assert_close(found.vertices[found.triangles.ravel()], FITTED, tolerance)


@TEXTS
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("point", ".,")
def test_text_may_be_utf_16_and_have_decimal_commas(text_of, suffix, encoding, point):
    assert_is_the_triangle(("\ufeff" + text_of(TRIANGLE).replace(".", point)).encode(encoding), suffix)


@TEXTS
def test_a_small_mesh_far_from_the_origin_keeps_its_shape(text_of, suffix):
    assert_is_the_triangle(text_of(TRIANGLE / 100 + (5e5, 6e6, 300)).encode(), suffix, 1e-7)
    outline = np.array([(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)])
    found = read_mesh(text_of(outline / 1024 + 2**32).encode(), suffix)
    assert trimesh.Trimesh(found.vertices, found.triangles).area == pytest.approx(3 / 4)


def test_a_seam_of_rounding_errors_is_closed():
    box = trimesh.creation.box()
    corners = box.triangles + np.random.default_rng(0).uniform(-1e-15, 1e-15, box.triangles.shape)
    found = read_mesh("\n".join(map(obj_of, corners)).encode(), ".obj")
    assert len(np.unique(found.vertices, axis=0)) == 8 and len(found.triangles) == 12


@pytest.mark.parametrize(
    "change", [str.upper, lambda text: text.replace("\n", "\r"), lambda text: "solid\nendsolid\n" + text]
)
def test_a_text_stl_may_be_laid_out_in_any_way_and_have_any_normals(change):
    assert_is_the_triangle(change(stl_of(TRIANGLE, "-1.#IND00 1.#QNAN0 nan")).encode(), ".stl")


@pytest.mark.parametrize("engine", [1, 2])
def test_reading_prints_nothing(engine):
    content = stl_of(TRIANGLE, "-1.#IND00 -1.#IND00 -1.#IND00").encode()
    done = python(
        "-c", f"from sgsandbox.geometry.readers.importing import *; read_mesh({content}, '.stl', engine={engine})"
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("count", [12, 5, 0])
def test_a_binary_stl_may_begin_like_text_and_count_too_few(count):
    content = b"solid".ljust(80) + struct.pack("<I", count) + content_of(trimesh.creation.box(), "stl")[84:]
    assert len(read_mesh(content, ".stl").triangles) == 12


def test_a_binary_stl_may_be_padded():
    assert len(read_mesh(content_of(trimesh.creation.box(), "stl") + bytes(2), ".stl").triangles) == 12


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        (SQUARE, ".fbx", "Use .glb, .obj, .stl"),
        *((content, suffix, "damaged") for content in (b"", bytes(range(256))) for suffix in MESH_SUFFIXES),
        (glb_with()[:-9], ".glb", "damaged"),
        (glb_with(accessors=[]), ".glb", "damaged"),
        (glb_with(extensionsRequired=["KHR_draco_mesh_compression"]), ".glb", "without Draco"),
        (glb_with(buffers=[{"uri": "other.bin"}]), ".glb", "another file"),
        (glb_with(accessors=[{"count": 3 * 10**9}] * 2), ".glb", "the limit is 1,000,000"),
        *((SQUARE + b"f 1 2 %d\n" % corner, ".obj", "damaged") for corner in (99, 0, -5)),
        (SQUARE.replace(b"v 2 0 0", b"v nan 0 0"), ".obj", "not a number"),
        (b"v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", ".obj", "no triangle in it has an area"),
        (SQUARE.replace(b"v 2 0 0", b"v 2,0,0"), ".obj", "'2,0,0', which is not three numbers with spaces"),
        (SQUARE.replace(b"f", b"l"), ".obj", "has only lines"),
        (SQUARE.replace(b"f", b"#"), ".obj", "has only points"),
        (SQUARE.decode().encode("utf-16-le"), ".obj", "not in UTF-8"),
        (stl_of(TRIANGLE)[:-12].encode(), ".stl", "damaged"),
        (stl_of(TRIANGLE[:2]).encode(), ".stl", "damaged"),
        (content_of(trimesh.creation.box(), "stl")[:-9], ".stl", "it is empty, cut short or damaged. Export"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(content, suffix, message):
    with pytest.raises(InputError, match=message):
        read_mesh(content, suffix)


def test_triangles_have_a_limit(monkeypatch):
    monkeypatch.setattr(importing, "MOST_TRIANGLES", 1)
    with pytest.raises(InputError, match="Simplify it"):
        read_mesh(SQUARE, ".obj")


def test_scattered_points_lie_evenly_on_the_surface():
    sides = np.array([4, 8, 12])
    points, normals = scatter(unit_mesh("cube"), 0.5, size=sides)
    assert len(points) == 2 * (32 + 48 + 96) * 4
    assert_close(np.abs(points / sides).max(axis=1), 0.5)
    assert_close(np.einsum("ij,ij->i", points / sides, normals), 0.5)
    tree, probes = KDTree(points), trimesh.sample.sample_surface(trimesh.creation.box(sides), 5000, seed=1)[0]
    assert tree.query(probes)[0].max() < 0.65
    assert np.percentile(tree.query(points, 2)[0][:, 1], 5) > 0.2


def test_scattering_gives_the_same_bits_everywhere():
    points, _ = scatter(read_mesh(SQUARE + b"v 1 3 0\nf 1 2 5\n", ".obj"), 0.05)
    assert hashlib.sha256(points.astype("<f8").tobytes()).hexdigest()[:16] == "f3072fe7aa44af58"


def test_a_concave_face_is_cut_alike_everywhere():
    found = read_mesh(b"v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6", ".obj")
    assert hashlib.sha256(scatter(found, 0.05)[0].astype("<f8").tobytes()).hexdigest()[:16] == "20cb19e2348e9e4c"


def test_spacings_at_the_extremes():
    cube = unit_mesh("cube")
    assert len(scatter(cube, 1e300)[0]) == 1
    for spacing, message in ((0, "above 0"), (np.nan, "above 0"), (1e-300, "Use 0.00247 or more")):
        with pytest.raises(InputError, match=message):
            scatter(cube, spacing)
    with pytest.raises(InputError, match="no surface"):
        scatter(cube, 1, size=0)
