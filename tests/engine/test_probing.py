"""What the inspector is told of a thing's lets, flight formulas and neighbours."""

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.engine import readout
from sgsandbox.engine.inspection import inspect
from sgsandbox.engine.probing import VELOCITY
from sgsandbox.engine.simulation import Simulation

POND = """
world: {bounds: {min: [0, 0, 0], max: [10, 10, 10], edge: wrap}}
templates:
  fish:
    counters: [mass]
    view: {max_distance: 3, max_angle: 180}
    let:
      close: sum(fish, offset, within=2)
      ring: 2 * sees(fish, beyond=2, where=other.mass > 0.5)
      food: mean(weed, offset, nearest=4, within=100)
      both: close * ring
      fixed: [1, 2, 3]
      plain: sees(fish)
    flight: {preset: coast, max_acceleration: 99, max_velocity: 99, urges: [{vector: 0.01 * food, weight: 1}]}
    rules: {when: {chance: 0}, produce: {template: weed, offset: mass * close}}
  weed: {let: {idle: 2 * age}}
start:
  - {template: fish, count: 150, position: [5, 5, 5], box: [10, 10, 10], set: {mass: random()}}
  - {template: weed, count: 40, position: [5, 5, 5], box: [10, 10, 10]}
"""


def started(grammar, steps=0):
    simulation = Simulation.started(grammar, 1)
    simulation.step(steps)
    return simulation


def things_in(simulation):
    return readout.things_of(simulation, readout.living_rows(simulation, np.ones(len(simulation.compiled.names), bool)))


@pytest.mark.parametrize("row", [0, 71, 149])
def test_values_and_neighbours_are_those_of_a_plain_search(row):
    simulation = started(sg.loads(POND), 2)
    things, thing = things_in(simulation), inspect(simulation, row)
    offsets = (things.position - things.position[row] + 5) % 10 - 5
    distances, is_fish = np.linalg.norm(offsets, axis=1), (things.template == "fish") & (things.id != thing.id)
    close = is_fish & (distances <= 2)
    ring = is_fish & (distances > 2) & (distances <= 3) & (things.counters["mass"] > 0.5)
    food = (things.template == "weed") & (distances <= np.sort(distances[things.template == "weed"])[3])
    wanted = {
        ("let", "close"): (offsets[close].sum(axis=0), close),
        ("let", "ring"): ([2 * ring.sum()], ring),
        ("let", "food"): (offsets[food].mean(axis=0), food),
        ("let", "both"): (offsets[close].sum(axis=0) * 2 * ring.sum(), close | ring),
        ("flight", "urges", "0", "vector"): (0.01 * offsets[food].mean(axis=0), food),
    }
    for path, (value, among) in wanted.items():
        nearest_first = np.flatnonzero(among)[np.argsort(distances[among])]
        assert thing.probed[path].value == pytest.approx(value, abs=1e-5)
        assert thing.probed[path].chosen.ids.tolist() == things.id[nearest_first].tolist()
        assert thing.probed[path].chosen.offsets == pytest.approx(offsets[nearest_first])
    assert thing.probed["let", "fixed"].value.tolist() == [1, 2, 3] and thing.probed["let", "fixed"].chosen is None
    assert thing.probed["let", "plain"].value == (is_fish & (distances <= 3)).sum()
    offset = simulation.compiled.grammar.templates["fish"].rules[0].produce[0].offset
    assert [*map(thing.number, offset)] == pytest.approx(thing.counters["mass"] * offsets[close].sum(axis=0), abs=1e-5)


def test_a_block_without_rules_has_no_values():
    assert inspect(started(sg.loads(POND)), 160).probed == {}


def test_more_neighbours_than_the_scratch_space_holds():
    crowd = (
        "templates: {a: {let: {all: 'sees(a, angle=180)'}, flight: {}}}\nstart: {template: a, count: 5000, spread: 1}"
    )
    value, chosen = inspect(started(sg.loads(crowd)), 0).probed["let", "all"]
    assert value == len(chosen.ids) == 4999


@pytest.mark.parametrize("name", ["couzin", "starlings", "vicsek", "particle-life", "swarm-chemistry", "boids-paper"])
def test_the_velocity_shown_is_the_next_one_and_looking_changes_nothing(name):
    watched, unwatched = started(sg.load(name), 2), started(sg.load(name), 5)
    for row in (3, 40, 77):
        shown = inspect(watched, row).probed[VELOCITY].value
        watched.step()
        assert things_in(watched).velocity[row].tolist() == shown.tolist()
    assert things_in(watched).position.tobytes() == things_in(unwatched).position.tobytes()
