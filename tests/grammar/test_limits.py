"""What expands is counted first, and what is within the limits is as it would be without counting."""

import json
import random
import tracemalloc
from contextlib import contextmanager

import pytest

import sgsandbox as sg
from sgsandbox.grammar import limits
from sgsandbox.grammar.lint import checks as checks
from sgsandbox.grammar.lint import forecast
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.grammar.parse import mesh_files
from sgsandbox.grammar.terrain import scattering as scattering
from sgsandbox.grammar.terrain.layout import placements_for
from sgsandbox.grammar.terrain.outlines import CellCounts
from tests.grammar.plain_terrain import plain_patches
from tests.support import cells, errors_of, grow

KINDS = "templates: {path: {role: trail}, rock: {role: fixed}, food: {role: food}, fly: {flight: {}}, post: }\n"
ALL = "at: [0, 0], to: [2047, 2047]"
ONE, DOUBLE, FILL = "template: path, at: [0, 0]", "template: path, at: path", f"template: path, {ALL}"
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"


def shaped(*shapes, size="[2048, 2048]"):
    """The first shape is on line 5."""
    return KINDS + f"terrain:\n  size: {size}\n  shapes:\n" + "".join(f"    - {{{shape}}}\n" for shape in shapes)


@contextmanager
def at_most_megabytes(most):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < most * 1e6
    finally:
        tracemalloc.stop()


def calls_of(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or function(*given, **named))
    return calls


def random_terrain(dice):
    sides = [dice.choice([1, 4, 9, 23]) for _ in "xy"]

    def cell():
        return [dice.randrange(side) for side in sides]

    def shape():
        names = ["path", "path", "rock", "food", "fly", "post"]
        radii = [dice.choice([0.001, 1, 5, 1e6, dice.uniform(0.1, 9)]) for _ in "xy"]
        forms = [
            {"at": cell(), "to": cell()},
            {"at": cell(), "radii": radii, "angle": dice.choice([0, 90, dice.uniform(0, 360)])},
            {"cells": [cell(), cell()] * 2},
            {"scatter": dice.choice([3, 999, "random(0, 60)"]), "gap": dice.choice([0, 1, 1.5, 2, 5, 8.5, 1e6])},
            {"at": dice.choice(names)},
            {"at": dice.choice(names)},
        ]
        put = {"template": dice.choice(names), "count": dice.choice([0, 1, 1, "random(0, 9)"])}
        return dice.choice(forms) | (put if dice.random() < 0.8 else {})

    return KINDS + "terrain: " + json.dumps({"size": sides, "shapes": [shape() for _ in range(9)]})


@pytest.mark.parametrize("batch", range(5))
def test_a_terrain_is_counted_and_listed_as_if_drawn_cell_by_cell(batch):
    for seed in range(40 * batch, 40 * batch + 40):
        text = random_terrain(random.Random(seed))
        expected = plain_patches(sg.loads(text), seed)
        blocks = sum(len(spots) * copies for name, _, spots, copies in expected if name != "fly")
        grammar = sg.loads(text, overrides={"seed": seed, "world.limits.blocks": blocks})
        found = [patch._replace(cells=[*map(tuple, patch.cells.tolist())]) for patch in placements_for(grammar, seed)]
        assert found == expected
        if blocks:
            (error,) = errors_of(text, overrides={"seed": seed, "world.limits.blocks": blocks - 1})
            assert f"the terrain has {blocks:,} blocks" in error


@pytest.mark.parametrize(
    ("shapes", "line", "amount"),
    [
        ([ONE, *[DOUBLE] * 80], 26, "2,097,152 blocks"),
        ([ONE, *[DOUBLE] * 80, "at: rock"], 26, "2,097,152 blocks"),
        ([ONE, *[f"{DOUBLE}, count: 0"] * 20, "template: fly, at: path"], 26, "1,048,576 agents"),
        ([FILL] * 40, 5, "4,194,304 blocks"),
        ([*[FILL] * 40, "at: [7, 7]"], 5, "4,194,303 blocks"),
        ([*[FILL] * 40, "at: rock"], 5, "4,194,304 blocks"),
        (["template: path, at: [1024, 1024], radii: [2000, 1900], angle: 20"] * 40, 5, "4,194,304 blocks"),
        (["template: fly, scatter: 50000000, gap: 1.5"], 5, "200,001 agents"),
        (["template: rock, scatter: 3000000, count: 100"], 5, "2,000,100 blocks"),
        (["template: path, at: [0, 0], to: [99, 99], count: 50000000"], 5, "500,000,000,000 blocks"),
    ],
)
def test_too_large_a_terrain_is_refused_at_its_shape_in_little_memory(shapes, line, amount):
    with at_most_megabytes(200):
        (error,) = errors_of(shaped(*shapes))
    assert f":{line}:" in error and f"has {amount} or more" in error and "raise world.limits." in error


@pytest.mark.parametrize(
    "shapes",
    [
        [*[FILL] * 20, ALL],
        [ONE, *[DOUBLE] * 80, "at: path"],
        [ONE, *[f"{DOUBLE}, count: 0"] * 80],
    ],
)
def test_what_is_cleared_or_never_made_does_not_count(shapes):
    with at_most_megabytes(250):
        patches = list(placements_for(sg.loads(shaped(*shapes, "template: rock, at: [3, 4]")), 0))
    assert patches[-1].cells.tolist() == [[3, 4]] and sum(len(patch.cells) for patch in patches) <= 2


def test_cells_that_are_named_without_end_and_then_used_are_refused():
    idle = [f"{DOUBLE}, count: 0"] * 80
    text = shaped(ONE, *idle, "template: rock, at: [0, 0]", "template: path, at: [1, 1]", "template: food, at: path")
    assert "shapes with a count of 0 name over" in errors_of(text)[0]


def test_small_shapes_touch_only_their_own_cells(monkeypatch):
    reads = calls_of(monkeypatch, CellCounts, "read")
    shapes = ["template: rock, at: [{}, 9], radii: [2, 1]", "at: [{}, 9]", "template: food, scatter: 2, gap: 3"]
    grammar = sg.loads(shaped(*(shape.format(9 * x + 5) for x in range(200) for shape in shapes)))
    assert sum(len(patch.cells) for patch in placements_for(grammar, 0)) == 200 * (7 - 1 + 2)
    assert sum(len(spots.cells) for spots, _ in reads) < 100 * 200


def test_a_vast_gap_is_searched_once(monkeypatch):
    windows = calls_of(monkeypatch, scattering._Scatterer, "_around")  # noqa: SLF001
    grammar = sg.loads(shaped("template: rock, at: [5, 5]", "template: rock, scatter: 1000000, gap: 1000000"))
    assert "room for only 0 of these 1,000,000" in grammar.doubts[0].message and len(windows) == 2


def test_another_seed_drops_a_little_too_much_and_refuses_far_too_much():
    drawn = "template: path, at: [0, 0], count: {} * (random() < 0.5)"
    with pytest.warns(sg.WorldWarning, match="the terrain reached the limit of 5 blocks"):
        world = grow(shaped(drawn.format(9), size="[2, 2]"), seed=1, overrides={"world.limits.blocks": 5})
    assert cells(world, "path") == [(0, 0)] * 5
    grammar = sg.loads(shaped("template: path, scatter: random() < 0.5", *[DOUBLE] * 80, size="[2, 2]"))
    assert sg.World(grammar).count() == 0
    with at_most_megabytes(20), pytest.raises(sg.GrammarError, match=":28:7: with the seed 1, the terrain has"):
        sg.World(grammar, 1)


def test_a_wide_field_of_food_is_checked_in_little_memory():
    text = shaped("template: food, at: [0, 0], to: [900, 2000]", "template: rock, at: [999, 0], to: [999, 2047]")
    text = (
        text.replace("post: ", "nest: {role: nest}, ant: {mind: snapshots}") + "    - {template: nest, at: [2000, 0]}"
    )
    with at_most_megabytes(200):
        warnings = warnings_for(sg.loads(text))
    assert [warning.message[:19] for warning in warnings] == [f"the food at [0, {y}] " for y in range(3)]


def test_surfaces_are_counted_without_being_spread(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "square.obj").write_text(SQUARE)
    spreads = calls_of(monkeypatch, mesh_files, "scatter")
    entries = "".join(
        f"  - {{template: a, step: 0, surface: {{file: square.obj, size: {900 + n}}}}}\n" for n in range(99)
    )
    (error,) = errors_of("templates: [a]\nstart:\n" + entries)
    assert f":5:5: start asks for {900**2 + 901**2 + 902**2:,} blocks" in error
    late = sg.loads("templates: [a]\nstart:\n" + entries.replace("step: 0", "step: 5"))
    assert late.start[1].copies == 901**2 and not spreads
    assert grow("templates: [a]\nstart: {template: a, surface: {file: square.obj, size: 7}}").count() == 49


def test_a_file_that_is_included_again_keeps_its_first_place_and_its_last_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.yaml").write_text("templates: {x: {size: 2}, a: }")
    (tmp_path / "b.yaml").write_text("templates: {b: , x: {size: 3}}")
    templates = sg.loads("include: [" + "a.yaml, b.yaml, " * 999 + "a.yaml]").templates
    assert list(templates) == ["x", "a", "b"] and templates["x"].size == 2


def test_too_many_names_are_told_before_any_use_of_them():
    names = ", ".join(f"t{number}" for number in range(limits.TEMPLATES + 1))
    assert errors_of(f"templates: [{names}]\nstart: [x, y]") == [
        "<text>:1:12: templates has more than 500 names. Remove some."
    ]


def test_the_forecast_stops_within_a_step_that_has_too_many_cohorts(monkeypatch):
    estimates = calls_of(monkeypatch, forecast, "estimate")
    sizes = ", ".join(f"{{template: b, scale: {1.1**power:.3g}}}" for power in range(140))
    rules = "&r {when: {chance: 1e-9}, produce: [" + "b, " * 50 + "]}" + ", *r" * 199
    text = f"templates:\n  a: {{rules: {{when: {{test: scale}}, produce: [{sizes}]}}}}\n  b: {{rules: [{rules}]}}"
    assert forecast.first_overflow(sg.loads(text + "\nstart: a")) is None
    assert len(estimates) < 300_000


def test_thousands_of_tests_are_not_each_tried_at_every_age(monkeypatch):
    estimates = calls_of(monkeypatch, checks, "estimate")
    rules = "&r {when: {test: age > 3000}, die: true}" + ", *r" * 199
    heirs = "".join(f"  t{number}: {{extends: a}}\n" for number in range(9))
    warnings_for(sg.loads(f"templates:\n  a: {{lifespan: 2000, rules: [{rules}]}}\n{heirs}start: a"))
    assert len(estimates) < 200_000
