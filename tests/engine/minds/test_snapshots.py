"""The desert ant."""

import numba
import numpy as np
import pytest

import sgsandbox as sg
from devtools.colony_trials import at_the_food, gets_home
from sgsandbox.engine.minds.matching import keer
from tests.support import fingerprint


def test_the_worked_example():
    yellow = 0xFFFF00
    snapshot, view = np.float32([[yellow, 6.256, 3, 7]]), np.float32([[0xFF, 2, 0, 1], [yellow, 5.949, 7, 10]])
    assert numba.njit(lambda *given: keer(*given))(snapshot, view) == pytest.approx((1, 0.8, 0.951, -3.5), abs=5e-4)


@pytest.mark.parametrize(
    ("method", "colors", "least", "most"),
    [
        ("panoramic", 20, 90, 100),
        ("panoramic", 4, 80, 100),
        ("keer", 20, 37, 60),
        ("keer", 4, 10, 25),
        ("blind", 20, 0, 20),
    ],
)
def test_how_often_it_gets_home_in_100_worlds(method, colors, least, most):
    grammar = sg.load("ants-snapshots", overrides={"colors": colors, "templates.ant.mind.snapshots.method": method})
    assert least <= sum(gets_home(grammar, seed) for seed in range(100)) <= most


def test_it_goes_where_the_nest_was_since_it_knows_only_its_snapshots():
    world = at_the_food(sg.load("ants-snapshots"), 1)
    nest, food = world.things("nest"), world.things("food").position[0]
    world.remove(nest.id)
    world.add("nest", [[*np.where(food[:2] < 50, 0, 99), 0]])
    distances = []
    for _ in range(150):
        world.step()
        distances.append(np.linalg.norm(world.things("ant").position[0] - nest.position[0]))
    assert distances[0] > 25 and min(distances) < 3


def test_rocks_that_change_with_age_look_the_same_after_a_restore():
    grammar = sg.load("ants-snapshots")
    rock = next(name for name, template in grammar.templates.items() if template.role == "fixed")
    grammar = grammar.with_overrides({f"templates.{rock}.size": [2, 2, "1 + age / 9"]})
    unbroken, restored = sg.World(grammar), sg.World(grammar)
    for _ in range(30):
        unbroken.step(5)
        restored.step(5)
        restored.restore(restored.snapshot())
    assert unbroken.metrics()["first_found"] < 120 and fingerprint(restored) == fingerprint(unbroken)
