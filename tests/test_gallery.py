"""What makes each gallery grammar itself."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import cKDTree

import sgsandbox as sg
from sgsandbox.geometry.solids import rotation_matrices
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.resources import ASSETS, gallery
from tests.support import ROOT, assert_close, grow, grown, headings


def width(points):
    return np.linalg.norm(points[:, :2] - points[:, :2].mean(axis=0), axis=1).mean()


@pytest.mark.parametrize("name", gallery())
def test_is_described_and_draws_no_warning(name):
    grammar = sg.load(name)
    assert grammar.description and grammar.parameters
    assert warnings_for(grammar) == []


@pytest.mark.parametrize("name", gallery())
def test_has_a_comment_a_thumbnail_and_a_row(name):
    assert gallery()[name].read_text(encoding="utf-8").startswith("# ")
    with Image.open(ASSETS / "thumbnails" / f"{name}.jpg") as thumbnail:
        assert thumbnail.size == (400, 300)
    page = (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")
    assert f"/{name}.jpg) | [{name}](../grammars/{name}.yaml) |" in page


@pytest.mark.parametrize("name", gallery())
def test_takes_both_ends_of_each_parameter(name):
    for key, parameter in sg.load(name).parameters.items():
        assert parameter.description
        for end in (parameter.min, parameter.max):
            assert sg.load(name, overrides={key: end}).parameters[key].default == end


@pytest.mark.parametrize("name", ["willow", "tower", "bridge", "predator"])
def test_is_short(name):
    lines = gallery()[name].read_text(encoding="utf-8").splitlines()
    assert len(lines) < 40 and max(map(len, lines)) <= 120


def test_cloud_rises_in_clusters_and_billows():
    puffs = grown("cloud").things("puff")
    assert len(np.unique(puffs.parent)) == 60
    assert set(np.unique(np.stack([puffs.parent, puffs.age]), axis=1, return_counts=True)[1]) == {3}
    early, late = puffs.position[:1000], puffs.position[-1000:]
    assert late[:, 2].mean() > early[:, 2].mean() + 25 and width(late) > 2 * width(early)


def test_wall_is_laid_in_courses_to_the_right_of_an_undisturbed_riser():
    bricks = grown("wall").things("brick")
    firsts = bricks.position[np.unique(bricks.parent, return_index=True)[1]]
    assert_close(firsts, [[0, 0, 0.5 + course] for course in range(42)])
    assert headings(bricks)[:, 0].min() > 0.3
    length, depth, height = np.ptp(bricks.position, axis=0)
    assert length > height > depth > 2


def test_tree_forks_in_two_and_tapers():
    wood = grown("tree").things("wood")
    assert [len(np.unique(wood.parent[wood.generation == level + 1])) for level in range(11)] == [
        2**n for n in range(11)
    ]
    assert wood.size[0, 0] == 0 < wood.size[-1, 0] < wood.size[1, 0] / 20
    assert grown("tree").things("leaf").position[:, 2].min() > 10


def test_branching_triples_and_widens_with_separation():
    widths = [width(grown("branching", separation=weight).things("bud").position) for weight in (0.003, 0.009, 0.04)]
    assert grown("branching").count("bud") == 3**6
    assert widths[0] * 1.2 < widths[1] < widths[2] / 1.2


def test_trails_pair_golden_spheres_with_offset_green_cubes():
    pearls, jade = grown("trails").things("pearl"), grown("trails").things("jade")
    assert_close(jade.position - pearls.position, [1.5, 0, 0])
    assert (pearls.color.argmax(axis=1) == 0).all() and (jade.color.argmax(axis=1) == 1).all()
    assert np.corrcoef(pearls.id, pearls.position[:, 2])[0, 1] > 0.9


def test_flock_lines_up_through_alignment():
    def agreement(birds):
        neighbours = cKDTree(birds.position).query(birds.position, 2)[1][:, 1]
        return (headings(birds) * headings(birds)[neighbours]).sum(axis=1).mean()

    assert agreement(grown("flock").things()) > 0.97
    assert agreement(grown("flock", alignment=0).things()) < agreement(grown("flock").things()) - 0.05


def test_coral_is_cubes_that_bud_without_any_agent():
    world = grown("coral")
    polyps = world.things()
    assert world.metrics()["agents"] == 0 and polyps.generation.max() == 43 and len(polyps) > 3000
    buds = polyps.parent >= 0
    gaps = np.linalg.norm(polyps.position[buds] - polyps.position[polyps.parent[buds]], axis=1)
    assert (gaps < polyps.size[buds, 0]).all()


def test_willow_weeps_because_of_droop():
    def falling(**parameters):
        stems = grown("willow", **parameters).things("stem")
        return (headings(stems)[:, 2] < -0.9).mean()

    assert falling() > 0.5 and falling(droop=0) < 0.05


def test_tower_has_even_floors_that_twist():
    slabs = grown("tower").things("slab")
    tallest = slabs.parent == 0
    assert_close(np.diff(slabs.position[tallest, 2]), [2] * 35)
    sides = rotation_matrices(slabs.orientation[tallest])[:, :, 0]
    assert_close(np.diff(np.unwrap(np.arctan2(sides[:, 1], sides[:, 0]))), np.radians(3.6), 1e-4)


@pytest.mark.parametrize("pier", [[45, 0, 6], [-10, 70, 6]])
def test_bridge_spans_the_piers_wherever_they_stand(pier):
    world = sg.World(sg.load("bridge", overrides={"start.1.position": pier}))
    world.step(world.grammar.steps)
    deck, ribs = world.things("deck").position, world.things("rib").position
    assert_close(deck[[0, -1], :2], [pier[:2], [-45, 0]], 7)
    assert np.linalg.norm(np.diff(deck, axis=0), axis=1).max() < 1
    assert ribs[[0, -1], 2].max() < 14 and ribs[:, 2].max() > 28


def test_predators_live_on_their_prey():
    assert grown("predator").count("hunter") > 3 and grown("predator").count("fish") > 500
    assert grown("predator", appetite=0).count("hunter") == 0


def test_slime_gathers_into_veins_only_by_following_its_scent():
    def crowding(**parameters):
        return np.median(grown("slime", **parameters).things().counters["crowd"])

    assert crowding() > 4 * crowding(appetite=0)


def test_boid_ants_deliver_more_by_flocking_with_their_marks():
    def delivered(attractions):
        world = sg.World(sg.load("ants-boids", overrides={"templates.searcher.flight.flocks_with": attractions}))
        world.step(1200)
        return world.count("crumb")

    assert delivered(["mark", "food"]) > 2 * delivered(["food"])


def test_wasps_stack_combs_only_by_their_patterns():
    def levels(world):
        return np.unique(world.things("comb").position[:, 2])

    assert_close(np.diff(levels(grown("wasp-nest"))), [4] * 7)
    blind = sg.World(sg.load("wasp-nest", overrides={"templates.wasp.rules.5.when.any": {"chance": 0.01}}))
    blind.step(500)
    assert np.diff(levels(blind)).max() == 1


def test_termites_raise_pillars_and_arches_only_by_scent():
    def solid(world):
        cells = np.zeros((52, 52, 22), bool)
        cells[tuple((world.things("pellet").position + np.array([26, 26, 0])).astype(int).T)] = True
        return cells

    mound, joined = solid(grown("termite-mound")), np.ones((3, 3, 3))
    assert ndimage.label(mound[:, :, 8:14], joined)[1] > ndimage.label(mound[:, :, 8:], joined)[1] + 1
    assert not solid(grown("termite-mound", keenness=0))[:, :, 2:].any()


def test_termites_gather_chips_into_piles_only_by_counting_them():
    def share_in_piles(world):
        cells = np.zeros((60, 48), bool)
        cells[tuple(world.things("chip").position[:, :2].astype(int).T)] = True
        assert cells.sum() + world.metrics()["carried"] == 500
        sizes = np.bincount(ndimage.label(cells)[0][cells])
        return sizes[sizes >= 30].sum() / sizes.sum()

    assert share_in_piles(grown("termites")) > 0.9
    assert share_in_piles(grown("termites", choosiness=0)) < 0.2


def test_arches_rise_over_all_roads_of_the_city_only_by_their_scent():
    city, unmarked = grown("ant-city"), grown("ant-city", marking=0)
    crowns = city.things("lamp").position[:, :2]
    assert city.scent("road")[tuple(crowns.astype(int).T[::-1])].min() > 0.5
    assert np.bincount((crowns > [40, 35]) @ [1, 2], minlength=4).min() >= 6
    stones = city.things("stone").position
    feet = stones[stones[:, 2] < 0.3].astype(int)
    assert len(feet) >= len(crowns) and np.median(city.scent("road")[feet[:, 1], feet[:, 0]]) < 0.5
    assert unmarked.metrics()["delivered"] > 5000 and unmarked.count("flier") > 0
    assert unmarked.count("stone") == unmarked.count("house") == 0


def test_vines_reach_the_dome_by_clinging_to_the_mesh():
    holds = "{template: hold, position: [0, 0, 16], surface: {file: meshes/rotunda.obj, size: 32, spacing: 0.4}}"
    stone = cKDTree(grow(f"templates: [hold]\nstart: {holds}").things().position)

    def gaps(world):
        return stone.query(world.things("stem").position)[0]

    vines = grown("vines")
    assert np.quantile(gaps(vines), 0.95) < 1.5 and vines.things("stem").position[:, 2].max() > 28
    assert np.median(gaps(grown("vines", grip=0))) > 3
