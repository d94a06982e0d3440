"""The standard models of the gallery, against their published equations in plain NumPy and their known behaviour."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import sgsandbox as sg
from sgsandbox.resources import gallery
from tests.support import assert_close, grown


def unit(vectors):
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths, lengths, 1)


def limit(vectors, most):
    return unit(vectors) * np.minimum(np.linalg.norm(vectors, axis=-1, keepdims=True), most)


def pairs(things, period=None):
    """Offsets and distances, indexed [observer, other]. Nothing is its own neighbour."""
    offsets = things.position[None] - things.position[:, None]
    offsets -= period * np.round(offsets / period) if period is not None else 0
    return offsets, np.linalg.norm(offsets, axis=2) + np.diag(np.full(len(things), 1e9))


def total(chosen, values):
    return (chosen[..., None] * values).sum(axis=1)


def mean(chosen, values):
    return total(chosen, values) / np.maximum(chosen.sum(axis=1, keepdims=True), 1)


def one_step(name, after, overrides, template=None):
    """The world before a step, and the velocities after it."""
    world = sg.World(sg.load(name, overrides=overrides))
    world.step(after)
    before = {each: world.things(each) for each in world.grammar.templates}
    world.step()
    return (before if template else next(iter(before.values()))), world.things(template or next(iter(before))).velocity


def order(world, steps, samples):
    """The mean polarisation and rotation."""
    return np.mean(
        [world.step(steps) or [*world.metrics("polarisation", "rotation").values()] for _ in range(samples)], axis=0
    )


def groups(positions, gap):
    tree = cKDTree(positions)
    return connected_components(tree.sparse_distance_matrix(tree, gap))[1]


@pytest.mark.parametrize("name", ["vicsek", "couzin", "starlings", "swarm-chemistry", "particle-life", "boids-paper"])
def test_is_under_thirty_lines(name):
    lines = gallery()[name].read_text(encoding="utf-8").splitlines()
    assert len(lines) < 30 and max(map(len, lines)) <= 120


def test_vicsek_takes_the_mean_heading_with_an_even_error():
    birds, after = one_step("vicsek", 20, {"noise": 2})
    headings = birds.velocity + total(pairs(birds, 10)[1] <= 1, birds.velocity)
    errors = np.angle((after @ [1, 1j, 0]) / (headings @ [1, 1j, 0]))
    assert np.abs(np.sort(errors) - np.linspace(-1, 1, 400)).max() < 0.12 and np.abs(errors).max() <= 1
    birds, after = one_step("vicsek", 5, {"noise": 0})
    assert_close(after, 0.03 * unit(birds.velocity + total(pairs(birds, 10)[1] <= 1, birds.velocity)), 1e-12)


@pytest.mark.parametrize(("noise", "expected"), [(1, 0.95), (2, 0.79), (3, 0.55), (4, 0.24)])
def test_vicsek_loses_its_order_as_a_plain_version_does(noise, expected):
    world = sg.World(sg.load("vicsek", overrides={"noise": noise}))
    world.step(1000)
    assert order(world, 10, 200)[0] == pytest.approx(expected, abs=0.04)


def test_couzin_follows_the_three_zones():
    fish, after = one_step("couzin", 30, {"wobble": 0})
    (offsets, distances), headings = pairs(fish), unit(fish.velocity)
    seen = (unit(offsets) * headings[:, None]).sum(axis=2) >= np.cos(np.radians(135))
    near, aligning, joining = (
        distances <= 1,
        seen & (distances > 1) & (distances <= 3),
        seen & (distances > 3) & (distances <= 16),
    )
    social = unit(headings + total(aligning, headings)) * aligning.any(axis=1)[:, None] + unit(
        total(joining, unit(offsets))
    )
    wishes = unit(np.where(near.any(axis=1)[:, None], -total(near, unit(offsets)), social))
    angles = np.minimum(np.arccos((wishes * headings).sum(axis=1).clip(-1, 1)), np.radians(4))
    assert_close(
        after, Rotation.from_rotvec(unit(np.cross(headings, wishes)) * angles[:, None]).apply(fish.velocity), 1e-7
    )
    assert near.any() and not near.any(axis=1).all()


def test_couzin_has_three_phases_and_remembers_which_it_came_from():
    world, phases = sg.World(sg.load("couzin", overrides={"zone": 1})), []
    for zone in (1, 2.5, 8, 2.5, 1):
        world.set("zone", zone)
        world.step(900)
        polarisation, rotation = order(world, 40, 8)
        phases.append((bool(polarisation > 0.65), bool(rotation > 0.65)))
    swarm, torus, parallel = (False, False), (False, True), (True, False)
    assert phases == [swarm, torus, parallel, parallel, swarm]


def test_starlings_follow_their_seven_nearest_and_flee_the_hawk():
    calm = {"wobble": 0, "start.0.count": 500}
    before, after = one_step("starlings", 55, calm, "starling")
    birds, (offsets, distances) = before["starling"], pairs(before["starling"])
    mates = distances <= np.sort(distances)[:, 6:7]
    follow = mean(mates, birds.velocity + 0.08 * (distances[..., None] - 2.4) * unit(offsets))
    danger = before["hawk"].position - birds.position
    flee = 0.5 * np.minimum(np.linalg.norm(danger, axis=1, keepdims=True) / 10 - 1, 0) * unit(danger)
    assert flee.any()
    assert_close(after, 0.6 * unit(birds.velocity + follow + flee - 0.0006 * birds.position), 1e-12)


def test_starlings_hold_together_better_than_a_flock_that_heeds_a_distance():
    def pieces(seed, **overrides):
        world = sg.World(
            sg.load("starlings", overrides={"roost": 0, "start.0.count": 500, "start.0.box": [22, 18, 8], **overrides}),
            seed,
        )
        world.step(30)
        heeded = len(world.neighbours(2.7, "starling", "starling")) / 500
        world.step(270)
        return groups(world.things("starling").position, 5).max() + 1, heeded

    topological, metric = np.array(
        [[pieces(seed, **each) for seed in range(3)] for each in ({}, {"mates": 1000, "reach": 2.7})]
    )
    assert metric[:, 1].min() >= 7, "The control must begin with at least as many neighbours."
    assert 2 * topological[:, 0].max() < metric[:, 0].min()


def test_swarm_chemistry_follows_sayamas_rule():
    particles, after = one_step("swarm-chemistry", 3, {"templates.particle.counters.whim": 0})
    offsets, distances = pairs(particles, np.array([1200, 900, 18]))
    own = {name: values[:, None] for name, values in particles.counters.items()}
    seen = distances <= own["reach"]
    push = own["join"] * mean(seen, offsets) + own["match"] * (mean(seen, particles.velocity) - particles.velocity)
    tried = limit(particles.velocity + push - own["part"] * total(seen, offsets / distances[..., None] ** 2), 20)
    assert_close(after, own["keep"] * own["pace"] * unit(tried) + (1 - own["keep"]) * tried, 1e-9)


def test_swarm_chemistry_forms_cells_with_a_nucleus_a_body_and_a_skin():
    particles = grown("swarm-chemistry").things()
    kinds, places = particles.counters["kind"], (particles.position + np.array([600, 450, 9])) % [1200, 900, 18]
    trees = [cKDTree(places[kinds == kind], boxsize=[1200, 900, 18]) for kind in range(3)]
    assert (kinds[cKDTree(places).query(places, 2)[1][:, 1]] == kinds).mean() > 0.9
    assert trees[1].query(trees[0].data)[0].max() < trees[2].query(trees[0].data)[0].min() + 40
    assert np.median(trees[0].query(trees[1].data)[0]) < np.median(trees[0].query(trees[2].data)[0])


def test_particle_life_follows_its_matrix_of_forces():
    particles, after = one_step("particle-life", 20, {"start.0.count": 1000})
    (offsets, distances), kinds = pairs(particles, np.array([64, 48, 2])), particles.counters["kind"].astype(int)
    matrix = sum(pull * np.roll(np.eye(5), shift, 1) for shift, pull in ((0, 0.8), (1, 0.4), (-1, -0.2)))
    scaled, core = distances / 4, 1 / 4
    tent = 0.09 * matrix[kinds][:, kinds] * (1 - np.abs(2 * scaled - 1 - core) / (1 - core))
    forces = np.where(scaled < core, scaled / core - 1, tent * (scaled < 1))
    assert_close(after, 0.7 * particles.velocity + 0.06 * total(forces, unit(offsets)), 1e-12)


def test_particle_life_forms_cells_that_chase_only_by_unequal_pulls():
    def speed_and_sorting(**overrides):
        particles = grown("particle-life", steps=250, **overrides).things()
        kinds, nearest = particles.counters["kind"], cKDTree(particles.position).query(particles.position, 2)[1][:, 1]
        return np.linalg.norm(particles.velocity, axis=1).mean(), (kinds[nearest] == kinds).mean()

    (speed, sorting), (even_speed, _) = speed_and_sorting(), speed_and_sorting(chase=0.1, shy=0.1)
    assert sorting > 0.8 and speed > 3 * even_speed


def test_the_boids_written_out_fly_as_the_built_in_ones_and_as_the_paper_says():
    boids, after = one_step("boids-paper", 12, {"whim": 0})
    offsets, distances = pairs(boids)
    in_cone = (unit(offsets) * unit(boids.velocity)[:, None]).sum(axis=2) >= np.cos(1.4)
    near, others = distances <= 1, in_cone & (distances > 1) & (distances <= 6)
    flocking = mean(others, boids.velocity - boids.velocity[:, None]) + mean(others, offsets)
    assert_close(
        after, limit(boids.velocity + limit(-0.4 * mean(near, offsets) + 0.7 * flocking + [0, 0, 0.1], 0.25), 1), 1e-9
    )
    built_in = {"templates.boid.flight": {"random": 0}}
    assert_close(one_step("boids-paper", 12, built_in)[1], after, 1e-4)
