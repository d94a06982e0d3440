"""Each of the seven goals, hunger, memory, scent and births."""

import math
from itertools import groupby, pairwise

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.colony import find_path
from sgsandbox.engine.minds.report import thoughts_of
from sgsandbox.world import logged_of
from tests.support import assert_close, grow

MAZE = ["N.#...", "..#.#.", "....#F"]


def colony(rows, *, seed=0, store=0, **mind):
    settings = {"edge_steps": 1, "explore": 0, "scent": "marks"} | mind
    return grow(
        f"""
        scents: {{marks: {{edges: true, evaporation: 0, fading: 0.01}}}}
        templates:
          rock: {{role: fixed}}
          nest: {{role: nest, counters: {{food: {store}}}}}
          food: {{role: food, counters: {{food: 100}}}}
          ant: {{mind: {{goals: {settings}}}}}
        terrain: {{map: {rows}, shapes: {{template: ant, at: nest}}}}
        """,
        seed=seed,
    )


def thoughts(world):
    simulation = logged_of(world).simulation
    return thoughts_of(simulation, simulation.rows_of(world.things("ant").id)[0])


def cell(world):
    """The node that the ant is on, or has last left."""
    simulation = logged_of(world).simulation
    mind, index = simulation.colony.find(simulation.given, world.things("ant").id[0])
    node = int(mind.ants.records["node"][index])
    return divmod(node, world.grammar.terrain.sides[0])[::-1] if node >= 0 else None


def walk_until(world, holds, most=3000):
    """The cells that the ant comes to on the way."""
    cells = [cell(world)]
    for _ in range(most):
        world.step()
        cells.append(cell(world))
        if holds(world.metrics()):
            return [each for each, _ in groupby(cells) if each]
    raise AssertionError("It never came to pass.")


def laden(metrics):
    return metrics["carried"]


def empty(metrics):
    return not metrics["carried"]


def length(cells):
    return sum(math.dist(*pair) for pair in pairwise(cells))


def test_move_to_node_glides_along_one_edge():
    world = colony(["N."], edge_steps=29)
    places = []
    for _ in range(29):
        world.step()
        places.append(world.things("ant").position[0])
        assert ("MoveToNode" in thoughts(world).goals) == (len(places) < 29)
    assert_close(np.diff(places, axis=0), [1 / 29, 0, 0])


@pytest.mark.parametrize("heuristic", ["octile", "straight"])
def test_follow_path_takes_a_shortest_way_round_the_rocks(heuristic):
    world = colony(MAZE, heuristic=heuristic, edge_steps=3)
    walk_until(world, laden)
    assert thoughts(world).goals == ("Forage", "GoHome", "FollowPath", "MoveToNode")
    cells = walk_until(world, empty)
    passable = [[character != "#" for character in row] for row in reversed(MAZE)]
    assert length(cells) == pytest.approx(length(find_path(passable, (5, 0), (0, 2))))
    assert all(passable[y][x] for x, y in cells)


def test_go_home_chooses_the_nearest_nest_and_turns_when_a_rock_is_put_in_its_way():
    world = colony(["........", "N....F..", "........"], edge_steps=3)
    world.step()
    world.add("nest", [[7, 2, 0]])
    walk_until(world, laden)
    world.add("rock", [[6, 2, 0], [6, 1, 0]])
    assert walk_until(world, empty) == [(5, 1), (5, 0), (6, 0), (7, 0), (7, 1), (7, 2)]


def test_find_food_goes_back_to_what_it_remembers():
    def second_search(memories):
        world = colony(["N" + "." * 11, *["." * 12] * 5, "." * 11 + "F"], mark=0, memories=memories)
        walk_until(world, laden, 20_000)
        walk_until(world, empty)
        return len(walk_until(world, laden, 20_000))

    assert second_search(3) <= 13 < second_search(0)


def test_find_food_follows_the_scent_of_another_ant():
    world = colony(["N.......", "........", ".......F"], memories=0, edge_steps=4)
    walk_until(world, laden, 20_000)
    homeward = walk_until(world, empty)
    world.remove(world.things("ant").id)
    world.add("ant", [[0, 2, 0]])
    outward = walk_until(world, laden)
    assert outward == homeward[::-1]


def test_explore_takes_nothing_and_remembers_the_last_three_piles():
    world = colony(["NF.F.F.F.."], explore=1)
    passed = []
    for _ in range(200):
        if cell(world) in [(x, 0) for x in (1, 3, 5, 7)]:
            passed = [cell(world), *(each for each in passed if each != cell(world))]
        world.step()
        assert thoughts(world).places == tuple(passed[:3]) and thoughts(world).goals[0] == "Explore"
    assert len(passed) == 4 and world.metrics()["food_left"] == 400


def test_explore_ends():
    world = colony(["N..F"], explore=1)
    world.step(5)
    world.set("templates.ant.mind.goals.explore", 0)
    walk_until(world, laden, 60)
    assert thoughts(world).goals[0] == "Forage"


def test_forage_moves_one_unit_and_marks_each_edge_toward_the_food():
    world = colony(["N..F"])
    walk_until(world, laden)
    assert world.metrics()["food_left"] == 99
    walk_until(world, empty)
    assert [world.metrics()[name] for name in ("stored", "delivered", "trip_length")] == [1, 1, 3]
    assert_close(world.scent("marks")[0, 0], [9.98, 9.97, 9.96, 0])
    assert not world.scent("marks")[1:].any()


@pytest.mark.parametrize(("store", "stored", "left"), [(5, 4, 100), (0, 0, 99)])
def test_eat_takes_from_the_store_or_else_from_a_pile(store, stored, left):
    world = colony(["N...F"], store=store, explore=1, hunger_every=1)
    walk_until(world, lambda metrics: metrics["eaten"])
    assert 60 * 0.65 <= world.step_count <= 101 * 1.35 and int(thoughts(world).facts["hunger"]) <= 1
    assert (world.metrics()["stored"], world.metrics()["food_left"]) == (stored, left)


def test_without_food_an_ant_starves_past_a_hunger_of_100():
    ages = []
    for seed in range(30):
        world = colony(["N.."], seed=seed, hunger_every=2)
        while world.count("ant"):
            world.step()
        ages.append(world.step_count)
        assert world.metrics()["starved"] == 1
    assert 202 * 0.65 <= min(ages) < 160 and 245 < max(ages) <= 202 * 1.35 + 1


def test_a_store_pays_for_new_ants():
    world = sg.World(sg.load("ants-goals", overrides={"templates.hill.counters.food": 47, "terrain.shapes.3.count": 0}))
    world.step(600)
    assert [world.metrics()[name] for name in ("ants", "stored", "eaten")] == [4, 43, 4]


@pytest.mark.parametrize("seed", range(3))
def test_food_is_conserved_through_births_hunger_and_death(seed):
    hasty = {"templates.ant.mind.goals.edge_steps": 2, "templates.ant.mind.goals.hunger_every": 3}
    world = sg.World(sg.load("ants-goals", overrides=hasty), seed)
    total = world.metrics()["food_left"]
    for _ in range(100):
        world.step(37)
        metrics = world.metrics()
        assert metrics["food_left"] + metrics["carried"] + metrics["stored"] + metrics["eaten"] == total
    assert metrics["delivered"] and metrics["eaten"] and metrics["starved"]


def test_scent_raises_the_food_delivered():
    def delivered(seed, mark):
        world = sg.World(sg.load("ants-goals", overrides={"mark": mark}), seed)
        world.step(6000)
        return world.metrics()["delivered"]

    assert sum(delivered(seed, 10) for seed in range(4)) > 1.2 * sum(delivered(seed, 0) for seed in range(4))
