"""Several steps in one call of compiled code, against one step at a time through Python."""

import gc
import math
import warnings
import weakref

import pytest

import sgsandbox as sg
from sgsandbox.engine import stepping
from sgsandbox.kernels import threads
from sgsandbox.world import logged_of
from tests.random_grammars import Generator
from tests.support import fingerprint, grow


@pytest.fixture(autouse=True)
def as_many_steps_as_may_be(monkeypatch):
    monkeypatch.setattr(stepping, "_MOST_SECONDS", 1e9)
    monkeypatch.setattr(threads, "WORTH_SHARING", math.inf)


def outcome_of(grammar, runs):
    world = sg.World(grammar)
    with warnings.catch_warnings(record=True, action="always") as told:
        for steps in runs:
            world.step(steps)
    return world.step_count, fingerprint(world), world.metrics("made", "dropped"), [str(each.message) for each in told]


@pytest.mark.filterwarnings("ignore::sgsandbox.errors.WorldWarning")
@pytest.mark.parametrize("source", [*range(12), "ants-trails", "ants-goals", "ants-snapshots"])
def test_the_length_of_a_run_changes_nothing(source, monkeypatch):
    grammar, steps = (sg.load(source), 400) if isinstance(source, str) else (sg.loads(Generator(source).text()), 20)
    at_once = outcome_of(grammar, [steps])
    monkeypatch.setattr(threads, "WORTH_SHARING", 0)
    assert outcome_of(grammar, [1] * steps) == at_once


def test_start_entries_come_at_their_steps():
    steps = [1, 2, 7, 16, 17, 33, 34, 60]
    world = grow(f"templates: [a]\nstart: {[{'template': 'a', 'step': step} for step in steps]}", 70)
    assert world.things().age.tolist() == [70 - step for step in steps]


def test_a_warning_that_raises_ends_the_run_at_its_step():
    world = grow("templates: {a: {rules: {produce: b}}, b: }\nstart: a\nworld: {limits: {blocks: 5}}")
    with warnings.catch_warnings(action="error"), pytest.raises(sg.WorldWarning):
        world.step(50)
    assert world.step_count == 5


def test_a_warning_names_the_callers_line():
    world = grow("templates: {a: {rules: {produce: a}}}\nstart: a\nworld: {limits: {blocks: 5}}")
    with pytest.warns(sg.WorldWarning) as told:
        world.step(5)
    assert [each.filename for each in told] == [__file__]


def test_runs_begin_with_one_step_whenever_a_step_may_have_become_slow(monkeypatch):
    """Ctrl-C has to wait for a run."""
    runs, take = [], stepping.Stepper.take
    monkeypatch.setattr(stepping.Stepper, "take", lambda *given: runs.append(take(*given)) or runs[-1])
    world = grow("templates: {a: {flight: }, b: }\nstart: [a, {template: b, count: 9000, step: 50}]", 57)
    world.step(3)
    assert runs == [1, 2, 4, 8, 16, 16, 3, 1, 2, 4, 1, 2]


@pytest.mark.parametrize("name", ["tree", "ants-snapshots"])
def test_a_dropped_world_is_freed_at_once(name):
    world = sg.World(sg.load(name))
    world.step(3)
    state = weakref.ref(logged_of(world).simulation.state)
    gc.disable()
    try:
        del world
        assert state() is None
    finally:
        gc.enable()
