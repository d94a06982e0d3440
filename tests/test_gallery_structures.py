"""The structure that defines each of the gallery's linked grammars."""

import numpy as np
import pytest
import trimesh
from scipy.optimize import curve_fit
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

import sgsandbox as sg
from sgsandbox.resources import gallery
from tests.support import assert_close, grown


def graph_of(world, template, kind=None):
    """The things, and the links as pairs of their rows."""
    things = world.things(template)
    return things, np.searchsorted(things.id, world.links(kind))


def pieces(count, links):
    return connected_components(coo_array((np.ones(len(links)), links.T), (count, count)), directed=False)[0]


def is_one_tree(things, links):
    return len(links) == len(things) - 1 and pieces(len(things), links) == 1


@pytest.mark.parametrize("name", ["differential-growth", "venation", "dla", "pavilion", "hanging-vault", "lampshade"])
def test_is_short(name):
    lines = gallery()[name].read_text(encoding="utf-8").splitlines()
    assert len(lines) < 45 and max(map(len, lines)) <= 120


def test_differential_growth_is_one_closed_flat_curve_that_never_crosses_itself():
    def side(line, point):
        along, across = line[:, 1] - line[:, 0], point - line[:, 0]
        return along[:, 0] * across[:, 1] - along[:, 1] * across[:, 0]

    def straddles(first, second):
        return side(first, second[:, 0]) * side(first, second[:, 1]) < 0

    world = sg.World(sg.load("differential-growth"))
    while world.step_count < world.grammar.steps:
        world.step(20)
        nodes, links = graph_of(world, "node")
        lines = nodes.position[links]
        longest = np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1).max()
        first, second = lines[cKDTree(lines.mean(axis=1)).query_pairs(longest, output_type="ndarray").T]
        assert not (straddles(first, second) & straddles(second, first)).any()
    assert len(links) >= 2000 and pieces(len(nodes), links) == 1 and np.ptp(nodes.position[:, 2]) == 0
    assert sorted(links[:, 0]) == sorted(links[:, 1]) == list(range(len(nodes)))


def test_venation_is_one_tree_whose_veins_count_what_they_carry():
    nodes, links = graph_of(grown("venation"), "node")
    assert len(links) >= 1000 and is_one_tree(nodes, links)
    carried = np.ones(len(nodes))
    for parent, child in links[::-1]:
        carried[parent] += carried[child]
    assert_close(nodes.counters["load"], carried, 0.01 * len(nodes))


def test_in_venation_a_source_pulls_only_its_nearest_node():
    world = sg.World(sg.load("venation"))
    world.step(149)
    nodes, sources = world.things("node"), world.things("source")
    world.step()
    sources = sources.position[np.isin(sources.id, world.things("source").id)]
    distances, nearest = cKDTree(nodes.position).query(sources)
    pulls = np.zeros((len(nodes), 3))
    np.add.at(pulls, nearest, (sources - nodes.position[nearest]) / distances[:, None] * (distances <= 30)[:, None])
    world.step()
    after = world.things("node")
    parents = np.searchsorted(nodes.id, after.parent[len(nodes) :])
    strides = 0.7 * pulls[parents] / np.linalg.norm(pulls[parents], axis=1, keepdims=True)
    assert len(parents) > 10
    assert_close(after.position[len(nodes) :] - nodes.position[parents], strides)


@pytest.mark.parametrize(("depth", "dimension"), [(1, 2.5), (0, 1.71)])
def test_dla_is_one_tree_with_the_known_dimension(depth, dimension):
    """From how the radius of gyration grows with the number of limbs."""
    world, sizes = sg.World(sg.load("dla", overrides={"depth": depth})), []
    while world.step_count < 2 or (world.count("walker") and world.step_count < world.grammar.steps):
        world.step(20)
        if world.count("knot") > 100:
            sizes.append((world.count("knot"), np.sqrt(world.things("knot").position.var(axis=0).sum())))
    knots, links = graph_of(world, "knot")
    assert len(links) >= 2000 and is_one_tree(knots, links)
    assert 1 / np.polyfit(*np.log(sizes).T, 1)[0] == pytest.approx(dimension, rel=0.07)


def test_the_pavilion_lies_on_its_shell_and_bundles_only_by_its_traces():
    def crowding(world):
        """How many others touch a knot, away from the feet."""
        knots = world.things("knot").position
        return np.median(cKDTree(knots).query_ball_point(knots[knots[:, 2] > 8], 0.4, return_length=True) - 1)

    x, y, z = grown("pavilion").things("knot").position.T
    assert np.quantile(np.abs(z - 17 + (x**2 + y**2) / 900 * (10 + 7 * np.cos(5 * np.arctan2(y, x)))), 0.99) < 1
    assert crowding(grown("pavilion")) > 2 * crowding(grown("pavilion", bundling=0))


def test_the_hanging_vault_is_a_woven_net_that_comes_to_rest_on_its_feet():
    knots, links = graph_of(grown("hanging-vault"), "knot")
    assert (len(knots), len(links)) == (25 * 25, 2 * 25 * 24)
    assert np.abs(knots.velocity).max() < 1e-3 and knots.position[:, 2].argmax() == len(knots) // 2
    assert (knots.position[:, 2] < 0.2).sum() == 12


def test_each_thread_of_the_barrel_vault_is_a_catenary_and_no_parabola():
    knots = grown("hanging-vault", open=0, slack=1.5).things("knot")
    for weaver in (0, 12):
        x, _, z = knots.position[knots.parent == weaver].T

        def catenary(x, top, bend):
            return top - bend * (np.cosh(x / bend) - 1)

        error = np.abs(catenary(x, *curve_fit(catenary, x, z, (10, 8))[0]) - z).max()
        assert z.max() > 10 and error < 0.1 * np.abs(np.polyval(np.polyfit(x, z, 2), x) - z).max()


def test_the_lampshade_prints_as_one_watertight_body_with_a_flat_foot(tmp_path):
    grown("lampshade").export(
        tmp_path / "shade.stl", solid=True, height=120, smooth=1.5, triangles=200_000, drop_loose=True
    )
    shade = trimesh.load(tmp_path / "shade.stl")
    assert shade.is_watertight and shade.body_count == 1 and len(shade.faces) <= 200_000
    assert shade.extents[2] == pytest.approx(120, abs=0.01) and shade.euler_number < -400
    assert shade.area_faces[shade.triangles[:, :, 2].max(axis=1) < shade.bounds[0, 2] + 1e-4].sum() > 200
