"""Offspring, and the window's grid of them."""

import time
from random import Random

import pytest

import sgsandbox as sg
from sgsandbox.explore.breeding import BreedJob, grown_variant, offspring
from sgsandbox.explore.runs import RunLimits
from sgsandbox.grammar.edit.standalone import standalone
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.grammar.loading import from_source
from sgsandbox.resources import gallery
from tests.support import fingerprint

SHOOT = """# my shoot
steps: 12
parameters: {lean: {default: 0.1, min: 0, max: 0.2}, girth: {default: 1, min: 0.5, max: 3}}
templates:
  shoot: {lifespan: 20, flight: {preset: plain, random: lean}, rules: [{produce: wood}]}
  wood: {size: girth, color: teal}
  unused: {size: 2}
start: [shoot]
"""


@pytest.mark.parametrize("name", gallery())
def test_children_and_grandchildren_of_the_gallery_are_valid_and_readable(name):
    parent, chance = standalone(sg.load(name), {}), Random(name)
    children = [offspring([parent], chance, 2)[0] for _ in range(2)]
    grandchild, descriptions = offspring(children, chance)
    assert descriptions and grandchild not in children and parent not in children
    assert from_source(grandchild.source) == grandchild and not grandchild.source.overrides
    assert len(warnings_for(grandchild)) <= len(warnings_for(parent))
    assert {line for line in parent.source.text.splitlines() if line[:1] == "#"} <= {
        *grandchild.source.text.split("\n")
    }
    sg.World(grandchild).step(2)


def test_mutation_covers_values_colours_and_rules_of_what_is_used():
    parent = sg.loads(SHOOT)
    children = [offspring([parent], Random(seed))[0] for seed in range(25)]
    shoots, woods = ([child.templates[name] for child in children] for name in ("shoot", "wood"))
    assert len({child.parameters["lean"].default for child in children}) > 5
    assert len({shoot.flight.max_velocity for shoot in shoots}) > 1 and len({wood.color for wood in woods}) > 5
    assert {len(shoot.rules) for shoot in shoots} >= {1, 2}
    assert {child.templates["unused"] for child in children} == {parent.templates["unused"]}


def test_a_cross_has_something_of_each_parent():
    def values(grammar):
        return {grammar.parameters["lean"].default, grammar.parameters["girth"].default}

    parents = [standalone(sg.loads(SHOOT, overrides=own), {}) for own in ({}, {"lean": 0.2, "girth": 3})]
    children = [values(offspring(parents, Random(seed))[0]) for seed in range(12)]
    assert {0.1, 3} in children and {0.2, 1} in children


@pytest.mark.parametrize("text", ["start: []", "templates: {a: &same {flight: {}}, b: *same}\nstart: [a, b]"])
def test_awkward_grammars_still_have_children(text):
    parent = sg.loads(text)
    assert all(offspring([parent], Random(seed))[0] != parent for seed in range(4))


def test_a_runaway_is_cut_short_but_keeps_its_steps_for_breeding():
    runaway = sg.loads("steps: 90\ntemplates: {a: {rules: {produce: a}}}\nstart: a")
    variant = grown_variant(BreedJob([runaway.source], None, 1, RunLimits(agents=0, blocks=50), ()))
    assert variant.outcome.error == "Cut short at step 6: over 50 blocks." and variant.outcome.picture
    assert (from_source(variant.source).steps, from_source(variant.outcome.source).steps) == (90, 6)


def test_breeding_in_the_window(open_window, tmp_path, monkeypatch):
    def wait():
        while not all(slot.is_done for slot in breeder.generation.slots):
            time.sleep(0.02)
            window.frames(1)
        window.frames(2)

    monkeypatch.setattr("sgsandbox.app.model.breeder.SIZE", 3)
    monkeypatch.setattr("sgsandbox.app.model.breeder._SECONDS", 10**6)
    (tmp_path / "shoot.yaml").write_bytes(SHOOT.encode())
    window = open_window(tmp_path / "shoot.yaml")
    window.click("Breed")
    breeder = window.app.breeder
    wait()
    first = breeder.generation.slots
    assert len({slot.variant.outcome.picture for slot in first}) == 3

    for label in ("variant 1", "variant 3", "variant 2", "variant 1", "Breed favourites"):
        window.click(label)
    wait()
    *parents, child = breeder.generation.slots
    assert parents == [first[2], first[1]] and "A cross" in child.variant.descriptions

    window.click("##earlier")
    assert breeder.generation.slots == first
    window.click("Open##2")
    wanted = sg.World(from_source(first[1].variant.source))
    wanted.step(12)
    assert not window.app.is_breeding and fingerprint(window.world) == fingerprint(wanted)

    window.click("Breed")
    assert window.app.breeder is breeder and len(breeder.generations) == 2
    window.key("escape")
    window.click("##Undo")
    assert window.session.grammar.source.text == SHOOT
    assert (tmp_path / "shoot.yaml").read_text() == SHOOT


def test_the_empty_ground_cannot_be_bred(open_window):
    window = open_window()
    window.click("Breed")
    assert not window.app.is_breeding and "place an agent" in window.app.notice.text
