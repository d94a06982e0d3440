"""Line drawings, read back from their SVG and compared with a plain depth buffer."""

from concurrent.futures import CancelledError
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

import sgsandbox as sg
from sgsandbox.export import writing
from sgsandbox.export.drawing import parts, plot
from sgsandbox.export.output import resolve
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.solids import rotation_matrices
from sgsandbox.render.camera import Camera
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.strand_shapes import chain, graph, ring, source_of
from tests.support import command, grow

LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
SQUARE = {"paper": "100x100", "margin": 0}
CUBE = "templates: {box: {size: 2}}\nstart: {template: box, position: [0, 0, 1]}\n"
HEAP = """
templates:
  a: {shape: cube, size: [5, 3, 4]}
  b: {shape: sphere, size: [3, 4, 6]}
  c: {shape: cylinder, size: [2, 3, 9]}
  d: {shape: cone, size: [4, 4, 7]}
  e: {shape: tetrahedron, size: 6}
  f: {shape: dodecahedron, size: 4}
  g: {shape: ring.stl, size: 8}
start:
  - {template: a, position: [0, 0, 8], turn: {pitch: 20, yaw: 30}}
  - {template: b, position: [2, -1, 9], turn: {pitch: 50, yaw: 70}}
  - {template: c, position: [-1, -1, 8], turn: {pitch: 65, yaw: -40}}
  - {template: d, position: [-2, 1, 11], turn: {pitch: -20, yaw: 35}}
  - {template: e, position: [3, 3, 6], turn: {pitch: 20}}
  - {template: f, position: [-3, -1, 5.5]}
  - {template: g, position: [2, 0, 12], turn: {pitch: 30}}
"""


def layers_in(path):
    """The paths of each layer, by its label."""
    return {
        group.get(LABEL): [np.array([point.split(",") for point in each.get("d")[1:].split()], float) for each in group]
        for group in ElementTree.parse(path).findall("{*}g")
    }


def length_of(paths):
    return sum(np.hypot(*np.diff(path, axis=0).T).sum() for path in paths)


def points_on(paths):
    return np.vstack(
        [
            np.linspace(start, end, 2 + int(np.hypot(*(end - start)) / 0.2))
            for path in paths
            for start, end in pairwise(path)
        ]
    )


def source_from(text):
    return export_source(logged_of(grow(text)))


@pytest.fixture
def draw(tmp_path):
    def paths_of(source, **options):
        writing.write(source_from(source) if isinstance(source, str) else source, resolve(tmp_path / "a.svg", options))
        return [path for paths in layers_in(tmp_path / "a.svg").values() for path in paths]

    return paths_of


def depth_buffer(source, camera, pixels):
    """On a square that the solids just fill: the solid in front, its depth, and the normal of its triangle."""
    meshes = []
    for shape, _, center, orientation, size, _ in zip(*source.solids(), strict=True):
        mesh = unit_mesh(SHAPES[shape], 4) if shape < len(SHAPES) else next(iter(source.grammar.shapes.values()))
        vertices = (mesh.vertices * size) @ rotation_matrices(orientation[None])[0].T + center
        meshes.append(((vertices - camera.eye) @ camera.axes.T * [1, -1, -1])[mesh.triangles])
    owners, corners = np.repeat(np.arange(len(meshes)), list(map(len, meshes))), np.vstack(meshes)
    normals = trimesh.util.unitize(np.cross(*np.diff(corners, axis=1).transpose(1, 0, 2)))
    places = corners[..., :2] / (1 if camera.orthographic else corners[..., 2:])
    low, high = places.min(axis=(0, 1)), places.max(axis=(0, 1))
    places = (places - (low + high) / 2) * pixels / (high - low).max() + pixels / 2
    keys = corners[..., 2] if camera.orthographic else -1 / corners[..., 2]
    front, nearest = np.full((pixels, pixels), -1), np.full((pixels, pixels), np.inf)
    for number, triangle in enumerate(places):
        first, last = np.floor(triangle.min(axis=0)).clip(0), np.ceil(triangle.max(axis=0)).clip(0, pixels)
        x, y = np.mgrid[int(first[0]) : int(last[0]), int(first[1]) : int(last[1])].reshape(2, -1)
        weights = np.c_[x + 0.5, y + 0.5, np.ones(len(x))] @ np.linalg.inv(np.c_[triangle, np.ones(3)])
        key = weights @ keys[number]
        wins = (weights >= 0).all(axis=1) & (key < nearest[x, y])
        front[x[wins], y[wins]], nearest[x[wins], y[wins]] = number, key[wins]
    depths = np.where(front < 0, 0, nearest if camera.orthographic else -1 / nearest)
    return np.r_[owners, -1][front], depths, np.vstack([normals, [0, 0, 0]])[front]


@pytest.mark.parametrize("orthographic", [False, True])
def test_lines_are_where_a_depth_buffer_has_edges_and_nowhere_else(tmp_path, draw, orthographic):
    trimesh.creation.torus(1, 0.3, 48, 24).export(tmp_path / "ring.stl")
    (tmp_path / "heap.yaml").write_text(HEAP)
    camera = Camera(target=(0, 0, 9), distance=32, azimuth=10, elevation=20, orthographic=orthographic)
    source = export_source(logged_of(sg.World(sg.load(tmp_path / "heap.yaml"))))._replace(camera=camera)
    drawn = points_on(draw(source, **SQUARE))
    owners, depths, normals = depth_buffer(source, camera, 400)
    owners, depths = np.pad(owners, 1, constant_values=-1), np.pad(depths, 1)
    normals = np.pad(normals, [(1, 1), (1, 1), (0, 0)])

    def edges(cosine, jump):
        found = np.zeros(owners.shape, bool)
        for axis in (0, 1):
            bends = (normals * np.roll(normals, 1, axis)).sum(axis=2) < cosine
            bends |= np.abs(depths - np.roll(depths, 1, axis)) > jump
            found |= (owners != np.roll(owners, 1, axis)) | bends & (owners >= 0)
        return (np.argwhere(found) - 0.75) / 4

    assert KDTree(edges(0.95, 0.25)).query(drawn)[0].max() < 0.7
    missed = KDTree(drawn).query(edges(0.5, 1))[0] > 0.6
    assert len(missed) > 3000 and missed.mean() < 0.005


def test_a_cube_has_nine_straight_edges_and_a_ball_is_one_circle(draw):
    paths = draw(CUBE, view="isometric", **SQUARE)
    assert sum(len(path) - 1 for path in paths) == 9 and length_of(paths) == pytest.approx(9 * 50, rel=1e-3)
    [circle] = draw(CUBE.replace("size", "shape: sphere, size"), view="front", **SQUARE)
    assert (circle[0] == circle[-1]).all() and np.hypot(*(points_on([circle]) - 50).T) == pytest.approx(50, abs=0.04)


def test_edges_that_blocks_share_are_drawn_once(draw):
    cells = ", ".join(f"{{template: box, position: {[x, y, z + 1]}}}" for x, y, z in np.ndindex(4, 3, 4))
    paths = draw(f"templates: [box]\nstart: [{cells}]", view="front", **SQUARE)
    assert length_of(paths) == pytest.approx(10 * 100, rel=0.01)


@pytest.mark.parametrize(("more", "lines"), [("", 400), (", opacity: 0.5", 400 + 160)])
def test_only_what_is_opaque_hides(draw, more, lines):
    start = "start: [{template: wall, position: [0, 0, 5]}, {template: box, position: [0, 9, 5]}]"
    paths = draw(f"templates: {{wall: {{size: 5{more}}}, box: {{size: 2}}}}\n{start}", view="front", **SQUARE)
    assert length_of(paths) == pytest.approx(lines, rel=1e-3)


def test_the_ground_hides_what_is_sunk_in_it_and_leaves_a_line(draw):
    sunk, camera = CUBE.replace("0, 1]", "0, 0]"), "camera: {azimuth: 0, elevation: 30, orthographic: true}\n"
    top, side = 2 * np.sin(np.radians(30)), np.cos(np.radians(30))
    assert length_of(draw(sunk + camera, **SQUARE)) == pytest.approx(50 * (6 + 2 * top + 2 * side), rel=0.01)
    whole = draw(sunk + camera + "world: {ground: false}", **SQUARE)
    assert length_of(whole) == pytest.approx(100 / (top + 2 * side) * (6 + 2 * top + 4 * side), rel=0.01)


def test_what_reaches_past_the_frame_or_behind_the_eye_is_cut_off(draw):
    beam = "templates: {box: {size: [1, 200, 1]}}\nstart: {template: box, position: [0, 0, 0.5]}"
    camera = Camera(target=(0, 10, 2), distance=10, azimuth=0, elevation=0)
    points = points_on(draw(source_from(beam)._replace(camera=camera), **SQUARE))
    # Its top runs from a depth of 100 to where it leaves the frame, 1 below the eye.
    height = camera.slope - 1 / 100
    assert np.ptp(points, axis=0) == pytest.approx([100, 100 * height / camera.slope], abs=0.2)


def test_a_strand_is_one_path_unless_it_is_outlined(draw):
    angles = np.linspace(0, 6 * np.pi, 100)
    spiral = source_of(chain(np.c_[(2 + angles) * np.cos(angles), (2 + angles) * np.sin(angles), 1 + 0 * angles], 0.5))
    [line], (*scraps, outline) = draw(spiral, view="top"), sorted(draw(spiral, view="top", outline=1), key=len)
    assert length_of(scraps) < 0.01 * length_of([outline])
    assert length_of([outline]) == pytest.approx(2 * length_of([line]), rel=0.03)
    [loop] = draw(source_of(ring(24), more="world: {ground: false}"), view="isometric")
    assert (loop[0] == loop[-1]).all()


def test_a_strand_passes_behind_another_but_joins_its_own_fork(draw):
    points = [(-5, 0, 5), (0, 0, 5), (5, 0, 5), (0, 2, 0), (0, 2, 10)]
    crossing = draw(source_of(graph(points, [(0, 1), (1, 2), (3, 4)])), view="front", **SQUARE)
    assert sorted(round(length_of([path])) for path in crossing) == [49, 49, 100]
    fork = draw(source_of(graph(points[:4], [(0, 1), (1, 2), (1, 3)])), view="front", **SQUARE)
    assert sorted(round(length_of([path])) for path in fork) == [50, 100]


def test_agents_paths_are_lines(tmp_path):
    bee = "templates: {bee: {shape: none, flight: {preset: coast}}}\n"
    world = grow(bee + "start: {template: bee, position: [0, 0, 1], velocity: [0.4, 0, 0.3]}", 10)
    world.export(tmp_path / "a.svg", paths="curves", view="front", **SQUARE)
    assert length_of(layers_in(tmp_path / "a.svg")["1 bee"]) == pytest.approx(125, rel=1e-3)


@pytest.mark.parametrize(
    ("paper", "page"),
    [(None, (297, 210)), ("A3-portrait", (297, 420)), ("4x6in", (101.6, 152.4)), ((90, 80), (90, 80))],
)
def test_the_drawing_fills_the_paper_within_its_margins(tmp_path, draw, paper, page):
    points = np.vstack(draw(CUBE.replace("2}", "[8, 1, 2]}"), view="front", paper=paper, margin="2cm"))
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert (root.get("width"), root.get("height")) == tuple(f"{side}mm" for side in page)
    assert root.get("viewBox") == f"0 0 {page[0]} {page[1]}"
    assert points.min(axis=0)[0] == 20 and points.min(axis=0) + points.max(axis=0) == pytest.approx(page, abs=0.002)


def test_layers_follow_templates_or_colors_and_names_stay_text(tmp_path):
    colors = {"<a&b>": "#000080", "sky": "#000090", "rose": "#ff0000"}
    templates = ", ".join(f"'{name}': {{color: '{color}'}}" for name, color in colors.items())
    start = ", ".join(f"{{template: '{name}', position: [{2 * x}, 0, 1]}}" for x, name in enumerate(colors))
    world = grow(f"name: </svg>\ntemplates: {{{templates}}}\nstart: [{start}]")

    def labels(**options):
        world.export(tmp_path / "a.svg", view="front", **options)
        return list(layers_in(tmp_path / "a.svg"))

    assert labels() == ["1 rose", "2 sky", "3 <a&b>"]
    assert labels(pens=2) == ["1 rose", "2 <a&b>, sky"]
    assert labels(layers="color", pens=2) == ["1 #ff0000", "2 #000088"]
    assert labels(templates=["sky"]) == ["1 sky"]
    assert ElementTree.parse(tmp_path / "a.svg").find("{*}title").text == "</svg>"


def test_the_pen_travels_less_than_by_always_going_to_the_nearest_end(draw):
    random = np.random.default_rng(1)
    starts = random.uniform(1, 100, (400, 1, 3))
    points = np.hstack([starts, starts + random.normal(0, 1, starts.shape)]).reshape(-1, 3)
    paths = draw(source_of(graph(points, np.arange(800).reshape(-1, 2), 0.01)), view="top")
    ends = np.array([path[[0, -1]] for path in paths])
    travel, nearest, here = np.hypot(*(ends[1:, 0] - ends[:-1, 1]).T).sum(), 0, ends[0, 0].copy()
    for _ in paths:
        distances = np.linalg.norm(ends - here, axis=2)
        path, end = np.unravel_index(distances.argmin(), distances.shape)
        nearest, here, ends[path] = nearest + distances.min(), ends[path, 1 - end].copy(), 1e9
    assert len(paths) > 380 and travel < nearest


def test_it_reports_progress_and_cancelling_keeps_the_old_file(tmp_path):
    world, path, reports = grow(CUBE), tmp_path / "a.svg", []
    world.export(path, progress=lambda task, part: reports.append(part))
    assert len(reports) > 4 and reports == sorted(reports) and reports[-1] == 1

    def cancel(task, part):
        if part == 1:
            raise CancelledError

    path.write_text("precious")
    with pytest.raises(CancelledError):
        world.export(path, progress=cancel)
    assert path.read_text() == "precious" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("limit", "remedy"), [((parts, "MOST_BODIES", 0), "fewer templates"), ((plot, "MOST_TESTS", 1000), "wider pen")]
)
def test_past_a_limit_it_is_refused_before_the_work(tmp_path, monkeypatch, limit, remedy):
    monkeypatch.setattr(*limit)
    reports = []
    with pytest.raises(ValueError, match=remedy):
        grow(CUBE).export(tmp_path / "a.svg", progress=lambda task, part: reports.append(part))
    assert not any(reports) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CUBE, {"paper": "a9"}, "Use one of a6"),
        (CUBE, {"paper": "3x4"}, "from 10 to 5,000 mm"),
        (CUBE, {"paper": "a6", "margin": 60}, "leaves no room"),
        (CUBE, {"pen_width": 0}, "from 0.05 to 10"),
        (CUBE, {"size": "64x48"}, "does not apply"),
        (CUBE.replace("size: 2", "shape: none"), {}, "nothing to draw"),
        (CUBE + "camera: {target: [99, 0, 1], distance: 5}", {}, "nothing to draw"),
    ],
)
def test_mistakes_are_named(tmp_path, text, options, message):
    with pytest.raises(ValueError, match=message):
        grow(text).export(tmp_path / "a.svg", **options)


def test_the_command_draws_without_graphics(tmp_path):
    arguments = "run wall --steps 5 -o a.svg --paper a5-portrait --pen-width 0.5 --layers color --pens 2"
    result = command(*arguments.split(), folder=tmp_path, PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0 and "in 2 layers, on 148 x 210 mm" in result.stderr and "panda3d" not in result.stderr
    assert {group.get("stroke-width") for group in ElementTree.parse(tmp_path / "a.svg").findall("{*}g")} == {"0.5"}
