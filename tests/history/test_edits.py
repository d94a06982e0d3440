"""An edit carries its parsed grammar, and a replay needs no more than the history."""

import pytest

import sgsandbox as sg
from sgsandbox.grammar import loading
from sgsandbox.history.edits import Rewrite
from sgsandbox.history.replay import replay
from sgsandbox.world import logged_of, world_around
from tests.support import fingerprint

TEXT = "templates: {a: {flight: {random: 0.1}}}\nstart: {template: a, count: 5, spread: 3}"


@pytest.fixture
def builds(monkeypatch):
    built, build = [], loading._build  # noqa: SLF001
    monkeypatch.setattr(loading, "_build", lambda *arguments: built.append(1) or build(*arguments))
    return built


def test_a_change_reads_the_grammar_once(builds):
    world = sg.World(sg.loads(TEXT))
    assert len(builds) == 1
    world.set("templates.a.size", 2)
    assert len(builds) == 2
    logged_of(world).apply(Rewrite(sg.loads(TEXT.replace("0.1", "0.3"))))
    assert len(builds) == 3


def test_a_replay_shows_each_step_after_its_edits():
    world, seen = sg.World(sg.loads(TEXT), 4), []
    for step in range(6):
        world.set("templates.a.flight.random", step / 10)
        world.add("a", [step, 0, 1])
        seen.append(fingerprint(world))
        world.step()
    assert [fingerprint(world_around(each)) for each in replay(logged_of(world).history(), 5)] == seen
