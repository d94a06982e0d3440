"""A rule is said never to fire again only if it then never does."""

import pytest

import sgsandbox as sg
from sgsandbox.engine.inspection import NEVER_AGAIN, inspect
from sgsandbox.world import logged_of

STEPS = 24


def obstacles_and_firings(when, keys="", other_rule="{}"):
    """Before each step what the inspector says of the first rule, and whether it fires in that step."""
    rules = f"[{{when: {when}, produce: b}}, {other_rule}]"
    world = sg.World(sg.loads(f"templates: {{b: , a: {{counters: [n], rules: {rules}, {keys}}}}}\nstart: a"))
    said, fired = [], []
    while world.step_count < STEPS and world.count("a"):
        said.append(inspect(logged_of(world).simulation, 0).obstacles[0])
        before = world.count("b")
        world.step()
        fired.append(world.count("b") > before)
    return said, fired


@pytest.mark.parametrize(
    ("when", "keys", "other_rule", "from_step"),
    [
        ("{age: 1}", "", "{}", 1),
        ("{step: {max: 5}}", "", "{}", 5),
        ("{generation: {min: 1}}", "", "{}", 0),
        ("{every: 4, age: {max: 10}}", "", "{}", 8),
        ("{every: 4}", "lifespan: 11", "{}", 8),
        ("{step: 12}", "lifespan: 11", "{}", 0),
        ("{age: {max: 2.6 + generation}}", "", "{}", 3),
        ("{age: 'random(3, 6)'}", "", "{}", 6),
        ("{test: 2 * age + 1 < 9 and sees(b) < 9}", "", "{}", 3),
        ("{test: height > 1}", "", "{}", 0),
        ("{test: n == 1}", "", "{}", 0),
        ("{chance: 1 - age / 5}", "", "{}", 4),
        ("{any: [{age: 2}, {step: 7, sees: b}]}", "", "{}", 7),
        ("{not: {age: {min: 4}}}", "", "{}", 3),
        ("{any: [{age: 2}, {sees: {b: 5}}]}", "", "{}", None),
        ("{not: {age: {min: 4}, sees: b}}", "", "{}", None),
        ("{test: age % 9 == 0}", "", "{}", None),
        ("{test: height > 1}", "flight: ", "{}", None),
        ("{test: n == 9}", "", "{add: {n: 1}}", None),
        ("{age: 1}", "", "{when: {age: 6}, become: a}", None),
    ],
)
def test_never_again_is_said_as_soon_as_it_is_sure_and_is_true(when, keys, other_rule, from_step):
    said, fired = obstacles_and_firings(when, keys, other_rule)
    steps = [step for step, words in enumerate(said) if words.startswith(NEVER_AGAIN)]
    assert steps == ([] if from_step is None else list(range(from_step, len(said))))
    assert not any(fired[step] for step in steps)


def test_the_reason_is_given():
    assert obstacles_and_firings("{age: 1}")[0][1].endswith("its last chance has just passed")
    assert obstacles_and_firings("{age: 1}")[0][20].endswith("only when its age is 1, and its age is already 20")
    assert obstacles_and_firings("{age: 9}", "lifespan: 5")[0][0].endswith("its life ends when its age is 5")
