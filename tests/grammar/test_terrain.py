"""Maps, shapes and the generator, and what is said of a bad terrain."""

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.grammar.lint.checks import warnings_for
from tests.support import cells, errors_of, fingerprint, grow

KINDS = """\
scents: {to-home: , to-food: }
templates: {rock: {role: fixed}, nest: {role: nest}, food: {role: food}, ant: {mind: trails}}
"""
ROWS = ["N.#.", "A.#F", "...."]
HEADER = "type octile\nheight 3\nwidth 4\nmap\n"


def mapped(*rows):
    return KINDS + "terrain:\n  map: |\n" + "".join(f"    {row}\n" for row in rows)


def shaped(*shapes, size="[9, 9]"):
    return KINDS + f"terrain:\n  size: {size}\n  shapes:\n" + "".join(f"    - {{{shape}}}\n" for shape in shapes)


def test_the_last_row_of_a_map_is_at_the_origin():
    world = grow(mapped(*ROWS))
    assert [cells(world, name) for name in ("nest", "ant", "food", "rock")] == [
        [(0, 2)],
        [(0, 1)],
        [(3, 1)],
        [(2, 1), (2, 2)],
    ]


@pytest.mark.parametrize(
    "text",
    [
        mapped(*(" ".join(row) + "  " for row in ROWS)),
        mapped(*ROWS).replace("\n", "\r\n"),
        mapped(*ROWS).replace("map: |", "map:"),
        KINDS + f"terrain: {{map: {ROWS}}}",
        mapped(*(row.replace(".", "0").replace("#", "1") for row in ROWS)) + "  key: {0: ., 1: rock}",
    ],
)
def test_a_map_as_people_type_it(text):
    assert fingerprint(grow(text, 9)) == fingerprint(grow(mapped(*ROWS), 9))


def test_one_row_with_spaces_is_one_row():
    assert sg.loads(mapped("N . . F")).terrain.sides == (4, 1)


def test_a_terrain_is_seen_from_above_as_it_was_typed_unless_it_has_a_camera():
    assert sg.loads(mapped(*ROWS)).camera.viewpoint == (0, 55, False)
    assert sg.loads(mapped(*ROWS) + "camera: corner").camera.viewpoint == (30, 14, False)


@pytest.mark.parametrize(("header", "ending", "encoding"), [("", "\n", "utf-8"), (HEADER, "\r\n", "utf-8-sig")])
def test_a_map_file_is_read_and_stays_with_a_saved_world(tmp_path, header, ending, encoding):
    (tmp_path / "yard.map").write_text(header + "\n".join(ROWS), encoding, newline=ending)
    (tmp_path / "yard.yaml").write_text(KINDS + "terrain: {file: yard.map}")
    sg.World(sg.load(tmp_path / "yard.yaml")).save(tmp_path / "yard.sgworld")
    (tmp_path / "yard.map").unlink()
    world = sg.World.open(tmp_path / "yard.sgworld")
    world.step(9)
    assert fingerprint(world) == fingerprint(grow(mapped(*ROWS), 9))
    with pytest.raises(sg.GrammarError, match=r"yard\.map"):
        sg.load(tmp_path / "yard.yaml")


def test_shapes_are_drawn_in_order():
    world = grow(
        shaped(
            "template: rock, at: [0, 0], to: [2, 1]",
            "cells: [[1, 0], [1, 1]]",
            "template: food, at: [5, 5], radii: [2, 0.5], angle: 90",
            "template: nest, at: [1, 1]",
            "template: ant, at: nest, count: 3",
        )
    )
    assert cells(world, "rock") == [(0, 0), (0, 1), (2, 0), (2, 1)]
    assert cells(world, "food") == [(5, y) for y in range(3, 8)]
    assert cells(world, "ant") == [(1, 1)] * 3


def test_each_seed_of_the_generator_is_another_world_within_its_ranges():
    layouts = set()
    for seed in range(20):
        world = sg.World(sg.load("ants-goals"), seed)
        piles, rocks = world.things("food").counters["food"], cells(world, "rock")
        assert 5 <= len(piles) <= 15 and piles.min() >= 50 and piles.max() <= 750
        assert 10 <= len(rocks) <= 50 and 30 <= world.count("ant") <= 60
        assert set(cells(world, "ant")) == set(cells(world, "hill"))
        assert len({*rocks, *cells(world, "food"), *cells(world, "hill")}) == len(rocks) + len(piles) + 1
        layouts.add(tuple(rocks))
    assert len(layouts) == 20


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (mapped("N..F", "...", "...."), 6, "row 2 of the map has 3 cells, not 4"),
        (mapped("N..F", "..x."), 6, "row 2, column 3 of the map has 'x', which stands for nothing"),
        (mapped("N   F", "#   #"), 5, "row 1 of the map has a space in column 2"),
        (mapped("#####", "#N F#", "# # #"), 6, "row 2 of the map has a space in column 3"),
        (mapped("####", "N..F").replace("map: |", "map:"), 4, "would be lost as comments"),
        (mapped("N . F", "# # #").replace("map: |", "map:"), 4, "would be lost as comments"),
        (mapped("N . F", ". . .").replace("map: |", "map:"), 5, "nothing shows where the rows of this map end"),
        (mapped("- N..F", "- ####").replace("map: |", "map:"), 6, "put the row in quotes"),
        (KINDS + "terrain: {map: yard.map}", 3, "write file: in place of map:"),
        (mapped("N.oF", "...."), 5, "no template has role: movable"),
        (mapped(*HEADER.splitlines(), *ROWS[:2]), 4, "has 2 rows, but its header says 3"),
        (
            shaped("template: rock, at: [2, 3]", "template: nest, at: [2, 3]"),
            7,
            "a nest and a rock in one cell, [2, 3]",
        ),
        (shaped("template: nest, at: [9, 0]"), 6, "the cell [9, 0] is outside the terrain"),
        (shaped("template: nest, at: [0, 0]", size="[1e6, 1e6]"), 4, "too large for memory"),
        ("templates: {ant: {mind: goals}}", 1, "needs a terrain"),
        (mapped(*ROWS).replace("to-food", "other"), 2, "needs the scent 'to-food'"),
    ],
)
def test_a_bad_terrain_is_an_error_that_names_the_place(text, line, message):
    error = errors_of(text)[0]
    assert f":{line}:" in error and message in error


@pytest.mark.parametrize("mind", ["trails", "goals", "snapshots"])
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["A..F"], "there is no nest"),
        (["NA#..", "..#.F"], "the food at [4, 0] cannot be reached"),
        (["N#.", "#A#", ".#F"], None),
        (["A"], "there is no nest"),
    ],
)
def test_a_hopeless_terrain_draws_a_warning_and_still_runs(mind, rows, message):
    grammar = sg.loads(mapped(*rows).replace("mind: trails", f"mind: {mind}"))
    if message:
        assert any(message in str(warning) for warning in warnings_for(grammar))
    world = sg.World(grammar)
    world.step(300)
    assert np.isfinite(world.things("ant").position).all() and world.count("ant") == 1


@pytest.mark.parametrize("mind", ["trails", "{goals: {edge_steps: 1}}", "snapshots"])
@pytest.mark.parametrize(
    "fate", ["lifespan: 23", "rules: {when: {chance: 0.02}, die: true}", "rules: {when: {age: 23}, become: moth}"]
)
def test_food_is_conserved_when_laden_ants_are_lost(mind, fate):
    text = mapped("N......F", "........") + "  shapes: {template: ant, at: nest, count: 40}"
    text = text.replace("mind: trails}", f"mind: {mind}, {fate}}}, moth: {{flight: {{preset: coast}}}}")
    world = grow(text.replace("role: food", "role: food, counters: {food: 500}"))
    for step in range(12):
        world.step(5)
        if step == 3:
            world.remove(world.things("ant").id[::3])
            world.restore(world.snapshot())
        metrics = world.metrics()
        assert metrics["food_left"] + metrics["carried"] + metrics["stored"] + metrics["eaten"] == 500
    assert metrics["eaten"] and metrics["stored"]


def test_the_desert_ant_reaches_over_a_thin_wall():
    grammar = sg.loads(mapped("NA#F", "..#.").replace("mind: trails", "mind: snapshots"))
    world = sg.World(grammar)
    world.step(100)
    assert world.metrics()["delivered"] and not warnings_for(grammar)


@pytest.mark.parametrize(
    ("more", "line", "message"),
    [
        ("  shapes: {template: ant, at: [2, 1], count: 9}", 8, "no 'ant' is put down, as the cell [2, 1] is taken"),
        ("  shapes: {template: food, at: nest}", 8, "no 'food' is put down, as the cell [0, 2] is taken"),
        ("start: {template: nest, position: [4, 1, 0]}", 8, "the cell [4, 1] is outside the terrain"),
    ],
)
def test_what_finds_no_place_draws_a_warning(more, line, message):
    (warning,) = warnings_for(sg.loads(mapped(*ROWS) + more))
    assert warning.place.line == line and message in warning.message
    assert grow(mapped(*ROWS) + more).count() == grow(mapped(*ROWS)).count()


def test_a_scent_on_edges_leads_back_the_way_that_it_was_laid():
    world = grow(
        """
        scents: {way: {edges: true, evaporation: 0, fading: 0.25}}
        templates: {ant: {mind: script, rules: {deposit: {way: 2}}}}
        terrain: {size: [5, 3]}
        start: {template: ant, position: [0, 1, 0], velocity: [1, 0, 0]}
        """,
        3,
    )
    west = world.scent("way")[4]
    assert west[1].tolist() == [1.25, 1.5, 1.75, 0, 0] and world.scent("way").sum() == west.sum()
