"""Sensing forms, keeping to them, and starting on them."""

import json

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree

import sgsandbox as sg
from sgsandbox.grammar.lint.checks import warnings_for
from tests.support import assert_close, errors_of, fingerprint, grow, headings

BALL, TORUS = {"sphere": 5, "position": [1, 2, 3]}, {"torus": 5, "radius": 2}


def text_of(form, template=None, **start):
    document = {"forms": {"it": form}, "templates": {"a": template or {}}, "world": {"ground": False}}
    return json.dumps(document | {"start": {"template": "a", **start} if start else []})


def sensed(form, points, name="it"):
    """The distance and the normal at each point."""
    readings = {"d": f"distance_to({name})"} | {f"n{axis}": f"normal_of({name}).{axis}" for axis in "xyz"}
    world = grow(text_of(form, {"counters": dict.fromkeys(readings, 0), "rules": {"set": readings}}))
    world.add("a", points)
    world.step()
    counters = world.things().counters
    return counters["d"], np.column_stack([counters[f"n{axis}"] for axis in "xyz"])


def mesh_form(folder, mesh, **keys):
    mesh.export(folder / "it.stl")
    return {"mesh": str(folder / "it.stl"), **keys}


@pytest.fixture
def tray(tmp_path):
    """An open square of side 8, at a height of 2."""
    corners = [[0, 0, 2], [8, 0, 2], [8, 8, 2], [0, 8, 2]]
    return mesh_form(tmp_path, trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]]))


@pytest.mark.parametrize(
    ("form", "point", "distance", "normal"),
    [
        (BALL, [1, 2, 5], -3, [0, 0, 1]),
        ({"box": [2, 4, 6]}, [4, 6, 0], 5, [0.6, 0.8, 0]),
        ({"box": 4}, [0, -1.5, 1], -0.5, [0, -1, 0]),
        ({"cylinder": 2, "height": 10}, [1, 0, 7], 2, [0, 0, 1]),
        (TORUS, [0, 1, 0], 2, [0, -1, 0]),
        ({"formula": "3 * (z - step)"}, [7, 7, 5], 4, [0, 0, 1]),
        ({"curve": [[0, 0, 0], [9, 0, 0]], "radius": 1}, [4, 0, -3], 2, [0, 0, -1]),
    ],
)
def test_the_distance_and_normal_of_each_kind(form, point, distance, normal):
    found = sensed(form, [point])
    assert_close(found[0], distance)
    assert_close(found[1], normal)


def test_a_mesh_in_its_own_coordinates_gives_the_distance_to_its_nearest_triangle(tmp_path):
    mesh = trimesh.creation.torus(5, 2, 24, 12).apply_translation([100, 0, 0])
    points = np.random.default_rng(0).uniform(-9, 9, (150, 3))
    moved = np.add(points, [100, 0, 0])
    distances, _ = sensed(mesh_form(tmp_path, mesh), moved)
    for point, distance in zip(moved, distances, strict=True):
        nearest = trimesh.triangles.closest_point(mesh.triangles, np.tile(point, (len(mesh.faces), 1)))
        assert abs(distance) == pytest.approx(np.linalg.norm(nearest - point, axis=1).min(), abs=1e-4)
    assert_close(distances, sensed(TORUS, points)[0], 0.15)


def test_an_open_mesh_has_two_sides_and_an_edge(tray):
    assert_close(sensed(tray, [[3, 4, 5], [3, 4, 1]])[0], [3, -1])
    assert_close(sensed(tray, [[3, 4, 2], [11, 4, 6]], "edge(it)")[0], [3, 5])


def flown(form, key, steps=150, **start):
    flight = {"preset": "coast", "random": 0.2, "max_velocity": 0.7, key: "it"}
    world = grow(text_of(form, {"flight": flight}, count=40, launch=0.7, jitter=180, **start))
    places = []
    for _ in range(steps):
        world.step()
        places.append(world.things().position)
    return np.array(places)


@pytest.mark.parametrize("form", [BALL, TORUS, {"formula": "(x / 2)^2 + y^2 + z^2 - 16"}])
def test_flight_keeps_on_inside_or_outside_a_form(form):
    on, inside, outside = (flown(form, f"keep_{key}", spread=9) for key in ("on", "inside", "outside"))
    assert_close(sensed(form, on.reshape(-1, 3))[0], 0)
    assert np.linalg.norm(np.diff(on, axis=0), axis=2).mean() > 0.4
    assert sensed(form, inside.reshape(-1, 3))[0].max() < 1e-6 < -sensed(form, inside[-1])[0].mean()
    assert sensed(form, outside.reshape(-1, 3))[0].min() > -1e-6


def test_flight_on_an_open_mesh_stays_within_its_edge(tray):
    places = flown(tray, "keep_on", position=[4, 4, 2]).reshape(-1, 3)
    assert_close([places.min(axis=0), places.max(axis=0)], [[0, 0, 2], [8, 8, 2]])


def test_cover_is_even_and_faces_along_the_normal():
    things = grow(text_of(BALL, count=500, cover="it")).things()
    outward = things.position - BALL["position"]
    assert_close(np.linalg.norm(outward, axis=1), 5)
    assert_close(headings(things), outward / 5, 1e-4)
    gaps = cKDTree(outward).query(outward, 2)[0][:, 1]
    assert len(gaps) == 500 and gaps.std() < 0.35 * gaps.mean() and np.abs(outward.mean(axis=0)).max() < 0.3


def test_fill_is_even_through_a_mesh(tmp_path):
    places = grow(text_of(mesh_form(tmp_path, trimesh.creation.box([4, 4, 4])), count=800, fill="it")).things().position
    assert np.abs(places).max() < 2 and np.ptp(np.bincount((places > 0) @ [1, 2, 4])) < 30


def test_vertices_are_linked_along_the_edges_of_the_mesh(tmp_path):
    document = json.loads(text_of(mesh_form(tmp_path, trimesh.creation.icosahedron()), vertices="it", link="strut"))
    world = grow(json.dumps(document | {"links": {"strut": {}}}))
    assert world.count() == 12 and set(np.bincount(world.links().ravel())) == {5}


def test_a_saved_world_carries_the_mesh_of_its_form(tray, tmp_path):
    world = grow(text_of(tray, {"flight": {"keep_on": "it"}}, count=9, cover="it"), 3)
    world.save(tmp_path / "kept.sgworld")
    (tmp_path / "it.stl").unlink()
    opened = sg.World.open(tmp_path / "kept.sgworld")
    world.step(5)
    opened.step(5)
    assert fingerprint(opened) == fingerprint(world)


def test_a_form_with_no_inside_is_refused_on_loading(tray):
    assert "has none: it is open along 4 edges" in errors_of(text_of(tray, count=5, fill="it"))[0]
    line = {"curve": [[0, 0, 0], [1, 0, 0]]}
    assert "Give it a radius" in errors_of(text_of(line, {"flight": {"keep_inside": "it"}}, count=1))[0]
    assert "min and max" in errors_of(text_of({"formula": "z"}, count=5, fill="it"))[0]
    empty = sg.loads(text_of({"formula": "length(position) + 1"}, {"flight": {"keep_on": "it"}}, count=1))
    assert "seems to have no inside" in warnings_for(empty)[0].message


@pytest.mark.parametrize("is_mesh", [False, True])
@pytest.mark.parametrize("climb", [0, 0.05])
def test_coasting_round_a_square_column_keeps_its_speed_and_its_climb(is_mesh, climb, tmp_path):
    form = mesh_form(tmp_path, trimesh.creation.box([4, 4, 60])) if is_mesh else {"box": [4, 4, 60]}
    flight = {"preset": "coast", "keep_on": "it"}
    world, turns = grow(text_of(form, {"flight": flight}, position=[2, 0, 0], velocity=[0, 0.3, climb])), []
    for _ in range(150):
        world.step()
        turns.append(np.arctan2(*world.things().position[0, 1::-1]))
    velocity = world.things().velocity[0]
    assert_close([np.hypot(*velocity[:2]), velocity[2]], [0.3, climb], 1e-4)
    assert np.unwrap(turns)[-1] > 2.4 * 2 * np.pi


@pytest.mark.parametrize(
    ("form", "let", "message"),
    [
        ({"formula": "length(position) < 5"}, 1, "write a - (b)"),
        ({"formula": "x^2 + y^2 = 25"}, 1, "write a - (b)"),
        ({"formula": "x > 0 and y > 0"}, 1, "use max("),
        ({"formula": "min(it, x)"}, 1, "Write it out"),
        ({"formula": "distance_to(it)"}, 1, "Write it out"),
        (BALL, "along(it)", "along needs a line"),
        (BALL, "normal(it)", "normal_of(form)"),
        (BALL, "normalize(velocity)", "unit(v)"),
        (BALL, "max(a, distance)", "most(template, value)"),
        (BALL, "sum(a, other.x)", "other.position"),
        (BALL, "velocity + [0,0,1]", "vector(a, b, c)"),
    ],
)
def test_a_slip_in_a_formula_gets_its_remedy(form, let, message):
    assert message in errors_of(text_of(form, {"let": {"value": let}}, count=1))[0]


@pytest.mark.parametrize(("apart", "is_doubted"), [(2.5, True), (5, False)])
def test_a_mesh_whose_parts_overlap_is_doubted(apart, is_doubted, tmp_path):
    mesh = trimesh.creation.box([4, 4, 4]) + trimesh.creation.box([4, 4, 4]).apply_translation([apart, 1, 1])
    found = warnings_for(sg.loads(text_of(mesh_form(tmp_path, mesh), count=5, fill="it")))
    assert ["inside itself" in each.message for each in found] == [True] * is_doubted
