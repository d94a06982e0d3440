"""Each measure, on shapes whose answer is known."""

import math

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import sgsandbox as sg
from sgsandbox.engine.minds.report import metrics_of
from sgsandbox.measures.metrics import names_for
from sgsandbox.world import logged_of
from tests.support import fingerprint, grow, grown

FORM = ("height", "width", "volume", "compactness", "pieces")


def heap(points, template="{}"):
    world = grow(f"templates: {{a: {template}}}")
    world.add("a", points)
    return world


def flock(positions, velocities, world=""):
    world = grow("templates: {bird: {flight: {}}, perch: {}}\nstart: {template: perch, position: [9, 9, 9]}\n" + world)
    world.add("bird", positions, velocities=velocities)
    return world.metrics("polarisation", "rotation")


def ring(count=12):
    angles = np.arange(count) * 2 * math.pi / count
    return np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)


def test_a_box_of_cubes():
    assert heap(list(np.ndindex(2, 3, 4))).metrics(*FORM) == dict(zip(FORM, (4, 3, 24, 1, 1), strict=True))


def test_two_cubes_apart():
    assert heap([[0, 0, 0], [3, 0, 0]]).metrics(*FORM) == dict(zip(FORM, (1, 4, 2, 0.5, 2), strict=True))


def test_nothing_built_is_zero_although_an_agent_flies():
    world = grow("templates: {a: {flight: {}}, b: {}, ghost: {shape: none}}\nstart: [a, ghost]", 3)
    assert world.metrics(*FORM) == dict.fromkeys(FORM, 0)


def test_a_grammar_without_blocks_is_measured_by_its_flock():
    assert heap([[0, 0, 0], [0, 0, 9]], "{flight: {}, shape: sphere}").metrics("height") == {"height": 10}


@pytest.mark.parametrize(
    ("shape", "height", "volume"),
    [
        ("sphere", 2, 4 / 3 * math.pi),
        ("cylinder", 2, 2 * math.pi),
        ("cone", 2, 2 / 3 * math.pi),
        ("octahedron", 2, 4 / 3),
        ("tetrahedron", 4 / 3, 8 / 9 / math.sqrt(3)),
    ],
)
def test_one_solid(shape, height, volume):
    measures = heap([[5, 5, 5]], f"{{shape: {shape}, size: 2}}").metrics("height", "volume")
    assert measures == pytest.approx({"height": height, "volume": volume}, rel=1e-5)


def test_a_turned_solid():
    assert heap([[0, 0, 0]], "{spin: 45}").metrics("width", "compactness") == pytest.approx(
        {"width": math.sqrt(2), "compactness": 0.5}, rel=1e-5
    )
    assert heap([[0, 0, 0]], "{spin: 45, shape: sphere}").metrics("width")["width"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("points", "template", "volume"),
    [
        ([[0, 0, 0]] * 3000, "{}", 1),
        ([[0, 0, z / 4] for z in range(37)], "{}", 10),
        ([[0, 0, 0], [1, 0, 0]], "{shape: sphere, size: 2}", 9 / 4 * math.pi),
        ([[0, 0, 0]] * 2, "{shape: icosahedron, size: 2}", 2.53615),
        ([[0, 0, 0], [0, 0, 1]], "{shape: cone, size: 2}", 2 / 3 * math.pi * 15 / 8),
        ([[0, 0, 0]], "{size: [1, 1, 0]}", 0),
    ],
)
def test_overlaps_count_once(points, template, volume):
    assert heap(points, template).metrics("volume", "pieces") == pytest.approx({"volume": volume, "pieces": 1}, 0.01)


@pytest.mark.parametrize(
    ("template", "second", "pieces"),
    [
        ("{}", [1.01, 0, 0], 2),
        ("{}", [1, 0.7, 0], 1),
        ("{}", [1, 1, 1], 1),
        ("{shape: sphere}", [0.8, 0.8, 0], 2),
        ("{shape: octahedron}", [0.55, 0.55, 0], 2),
        ("{shape: octahedron}", [0.45, 0.45, 0], 1),
        ("{size: [10, 1, 1], spin: 45}", [1, -1, 0], 2),
        ("{size: [10, 1, 1], spin: 45}", [7, 7, 0], 1),
    ],
)
def test_pieces_follow_the_solids_and_not_their_boxes(template, second, pieces):
    assert heap([[0, 0, 0], second], template).metrics("pieces") == {"pieces": pieces}


@pytest.mark.parametrize(("shape", "metric"), [("sphere", "euclidean"), ("cube", "chebyshev")])
def test_pieces_agree_with_a_look_at_every_pair(shape, metric):
    world = heap(np.random.default_rng(3).uniform(0, 16, (700, 3)), f"{{shape: {shape}, size: 0.2 + 2 * random()^3}}")
    things = world.things()
    reach = (things.size[:, :1] + things.size[:, 0]) / 2 + np.minimum(things.size[:, :1], things.size[:, 0]) / 1000
    expected = connected_components(cdist(things.position, things.position, metric) <= reach)[0]
    assert 50 < expected == world.metrics("pieces")["pieces"] < 650


def test_a_flock_in_line_a_mill_and_a_burst():
    assert flock(5 * ring(), [0, 0.3, 0]) == {"polarisation": 1, "rotation": 0}
    assert flock(5 * ring() + 7, np.roll(ring(), 3, axis=0) / 2) == {"polarisation": 0, "rotation": 1}
    assert flock(5 * ring(), ring()) == {"polarisation": 0, "rotation": 0}
    assert flock(ring(3), [[1, 0, 0], [0, 0.1, 0], [0, 0, 0]])["polarisation"] == pytest.approx(math.sqrt(0.5))


def test_a_mill_across_the_edge_of_a_wrapping_world():
    world = "world: {bounds: {min: [0, 0, -9], max: [40, 40, 9], edge: wrap}}"
    assert flock(5 * ring() % [40, 40, 99], np.roll(ring(), 3, axis=0), world)["rotation"] == 1


def test_measuring_changes_nothing_and_knows_every_measure_of_a_colony():
    watched = sg.World(sg.load("ants-snapshots"))
    for _ in range(20):
        watched.step(20)
        measures = watched.metrics()
    assert fingerprint(watched) == fingerprint(grown("ants-snapshots", steps=400))
    assert tuple(measures) == names_for(watched.grammar) and set(metrics_of(logged_of(watched).simulation)) <= set(
        measures
    )


def test_each_template_has_its_own_measures():
    world = grow("templates: {a: {}, big_b: {size: 2}, none: {}, hawk: {flight: {}, shape: cube}, dove: {flight: {}}}")
    world.add("a", [[0, 0, 0], [0, 0, 4]])
    world.add("big_b", [[9, 0, 0]])
    world.add("hawk", [[0, 0, 20], [0, 0, 22]], velocities=[1, 0, 0])
    world.add("dove", 5 * ring(), velocities=np.roll(ring(), 3, axis=0))
    expected = {"height_a": 5, "pieces_a": 2, "pieces": 3, "volume_big_b": 8, "count_a": 2, "height_hawk": 3}
    expected |= {"polarisation_hawk": 1, "polarisation_dove": 0, "rotation_dove": 1, "polarisation": 2 / 14}
    expected |= {"height_none": 0, "count_none": 0, "polarisation_a": 0}
    assert world.metrics(*expected) == pytest.approx(expected) and "height_a" not in world.metrics()
    with pytest.raises(ValueError, match="Did you mean 'height_hawk'"):
        world.metrics("height_hwak")


def test_a_mistyped_measure():
    with pytest.raises(ValueError, match="Did you mean 'height'"):
        heap([[0, 0, 0]]).metrics("hieght")
