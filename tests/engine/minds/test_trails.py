"""The trails mind against MASON's figures, and the double bridge against its control."""

from statistics import median

import numpy as np
import pytest

import sgsandbox as sg
from devtools.colony_trials import metrics_at, share_of_near_branch
from tests.support import assert_close, grow

CORRIDOR = """
scents: {to-home: {evaporation: 0}, to-food: {evaporation: 0}}
templates: {nest: {role: nest}, food: {role: food}, ant: {mind: {trails: {momentum: 1, stray: 0}}}}
terrain: {map: [N...F], shapes: {template: ant, at: nest}}
"""


@pytest.mark.parametrize(("evaporation", "least", "most"), [(0.1, 200, 200), (0.001, 100, 130)])
def test_ants_leave_an_emptied_pile_once_its_scent_is_gone(evaporation, least, most):
    text = f"""
    scents: {{to-home: {{evaporation: {evaporation}}}, to-food: {{evaporation: {evaporation}}}}}
    templates: {{nest: {{role: nest}}, pile: {{role: food, counters: {{food: 100}}}}, ant: {{mind: trails}}}}
    terrain:
      size: [40, 40]
      shapes:
        - {{template: nest, at: [20, 20]}}
        - {{template: pile, cells: [[14, 20], [38, 35]]}}
        - {{template: ant, at: nest, count: 30}}
    """
    assert least <= grow(text, 3000).metrics()["delivered"] <= most


def test_rules_fire_in_the_step_in_which_an_ant_removes_a_pile_with_rules():
    world = grow(
        """
        scents: {to-home: , to-food: , trace: {evaporation: 0}}
        templates:
          nest: {role: nest}
          pile: {role: food, counters: {food: 1}, rules: {produce: crumb}}
          clock: {rules: {produce: tick, deposit: {trace: 1}}}
          ant: {mind: {trails: {momentum: 1, stray: 0}}}
          crumb:
          tick:
        terrain:
          size: [5, 1]
          shapes:
            - {template: nest, at: [0, 0]}
            - {template: pile, at: [4, 0]}
            - {template: ant, at: nest}
        """
    )
    world.add("clock", [2.5, 0.5, 0])
    world.step(6)
    assert [world.count(name) for name in ("pile", "crumb", "tick")] == [0, 4, 6]
    assert world.scent("trace").sum() == 6


def test_one_ant_lays_both_scents_by_the_rule():
    world = grow(CORRIDOR, 8)
    assert_close(world.scent("to-home")[0], [1, 0.9, 0.81, 0.729, 0])
    assert_close(world.scent("to-food")[0], [0, 0.729, 0.81, 0.9, 1])
    figures = ("first_found", "first_delivered", "delivered", "trip_length", "shortest_path", "stored")
    assert [world.metrics()[name] for name in figures] == [4, 8, 1, 4, 4, 1]


@pytest.mark.parametrize(("name", "rocks", "moves"), [("ants-trails", 1202, 85), ("ants-trails-large", 3626, 228)])
def test_the_scenes_are_those_of_the_references(name, rocks, moves):
    world = sg.World(sg.load(name))
    assert (world.count("rock"), world.metrics()["shortest_path"]) == (rocks, moves)


def test_the_medians_of_ten_seeds_are_masons():
    runs = [next(metrics_at("ants-trails", seed, 10_000)) for seed in range(10)]
    assert 550 <= median(run["first_found"] for run in runs) <= 950
    assert 46_500 <= median(run["delivered"] for run in runs) <= 49_000
    assert 92 <= median(run["trip_length"] for run in runs) <= 94


def test_the_large_scene_is_within_masons_ranges():
    runs = [next(metrics_at("ants-trails-large", seed, 10_000)) for seed in range(5)]
    assert 1420 <= median(run["first_found"] for run in runs) <= 5110
    assert 743 <= median(run["delivered"] for run in runs) <= 1355
    assert 251 <= median(run["trip_length"] for run in runs) <= 302


def test_the_tuned_colony_finds_the_shortest_path_and_finds_it_again():
    before, cut_off, recovered, last = metrics_at("ants-trails-best", 1, 4999, 5200, 6500, 10_000)
    assert (before["shortest_path"], last["shortest_path"]) == (85, 96)
    assert before["trip_length"] < 85 * 1.03 and 96 <= last["trip_length"] < 96 * 1.03
    assert recovered["delivered"] > cut_off["delivered"] + 1000


def test_the_double_bridge_settles_on_either_branch_or_mostly_on_the_short_one():
    def settled(**parameters):
        shares = np.array([share_of_near_branch(seed, **parameters) for seed in range(10)])
        return (shares > 0.8).sum(), (shares < 0.2).sum()

    near, far = settled(ratio=1)
    assert near + far >= 8 and min(near, far) >= 2
    near, far = settled(ratio=2)
    assert near >= 6 and near >= 2 * far
    assert settled(ratio=2, marking=0) == (0, 0)
