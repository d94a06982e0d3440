"""Records of a run, and stopping on a condition."""

import json
import math

import pytest

from sgsandbox.explore import record
from tests.support import command, fingerprint, grow, rows_of

CLIMB = """
templates:
  =riser: {flight: {preset: coast}, lifespan: 6, rules: {produce: rung}}
  rung: {}
start: {template: =riser, position: [-2, 0, 0], velocity: [0, 0, 1]}
"""


def test_a_table_has_every_measure_of_every_step(tmp_path):
    world = grow(CLIMB)
    assert not record(world, 4, table=tmp_path / "m.csv")
    rows = rows_of(tmp_path / "m.csv")
    assert [(row["step"], float(row["height"]), row["count_rung"]) for row in rows] == [
        (str(step), step, str(step)) for step in range(5)
    ]
    assert {name: float(rows[-1][name]) for name in world.metrics()} == world.metrics()


def test_each_measure_of_ones_own_sees_an_untouched_world(tmp_path):
    def wreck(world):
        world.step(2)
        height = world.metrics("height")["height"]
        world.remove(world.things().id)
        world.set("templates.rung.size", 3)
        return height

    world, own = grow(CLIMB), {"ahead": wreck, "things": lambda world: world.count() if world.step_count else math.nan}
    record(world, 2, table=tmp_path / "m.csv", measures=[own, "count_rung"])
    lines = (tmp_path / "m.csv").read_text("utf-8-sig").split()
    assert lines == ["step,ahead,things,count_rung", "0,2.0,,0", "1,3.0,2.0,1", "2,4.0,3.0,2"]
    assert fingerprint(world) == fingerprint(grow(CLIMB, 2)) and world.grammar == grow(CLIMB).grammar


def test_measures_of_ones_own_alone_join_the_usual_ones(tmp_path):
    record(grow(CLIMB), 1, table=tmp_path / "m.csv", measures={"own": lambda world: 7})
    assert {"own": "7.0", "count_rung": "1"}.items() <= rows_of(tmp_path / "m.csv")[-1].items()


def test_trajectories_keep_names_as_text_and_numbers_as_numbers(tmp_path):
    record(grow(CLIMB), 5, trajectories=tmp_path / "t.csv", every=2)
    assert [list(row.values()) for row in rows_of(tmp_path / "t.csv")] == [
        [str(step), "0", "'=riser", "-2.0", "0.0", f"{step}.0", "0.0", "0.0", "1.0"] for step in (0, 2, 4, 5)
    ]


@pytest.mark.parametrize(
    ("until", "step"),
    [
        ("agents == 0", 6),
        ("height >= 3", 3),
        ("blocks / height > 0 and count_rung > 1", 2),
        ("step < 1", 0),
        ("height_rung >= 4", 4),
    ],
)
def test_a_run_stops_at_the_first_step_where_the_condition_holds(until, step):
    world = grow(CLIMB)
    assert record(world, 50, until=until) and world.step_count == step


def test_a_formula_counts_templates_with_any_name():
    world = grow("templates: {red ant: {rules: {produce: dead-leaf}}, dead-leaf: , old_wood: , old wood: }")
    world.add("red ant", [[0, 0, 0]])
    world.add("old wood", [[0, 0, 0]])
    assert record(world, 9, until="count_dead_leaf >= 3 * count_red_ant + count_old_wood") and world.step_count == 3
    with pytest.raises(ValueError, match="Did you mean 'count_dead_leaf'"):
        record(world, 9, until="count_dead-leaf > 3")


def test_a_measure_of_ones_own_stops_a_run_that_records_nothing():
    world = grow(CLIMB)
    assert record(world, 9, until="twice > 5", measures={"twice": lambda world: 2 * world.count("rung")})
    assert world.step_count == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"until": lambda world: True}, "a formula in text"),
        ({"table": "m.csv", "measures": "height"}, "as a list"),
        ({"until": "hieght > 3"}, "which is no measure. Did you mean 'height'"),
        ({"until": "1 > 0"}, "names no measure"),
        ({"until": "height.real"}, "has the number 'height' where a vector belongs"),
        ({"until": "height[0]"}, "not plain arithmetic"),
        ({"table": "m.csv", "measures": ["widht"]}, "Did you mean 'width'"),
        ({"measures": ["width"]}, "no file to record"),
        ({"table": "m.csv", "measures": {"own": lambda world: world.things().id.tolist()}}, "'own' returned a list"),
        ({"every": 2}, "no file to record"),
        ({"table": "m.yaml"}, "End its name in .csv"),
        ({"table": "m.csv", "trajectories": "m.csv"}, "Name two files"),
        ({"table": "m.csv", "trajectories": "absent/t.csv"}, "no folder absent"),
        ({"table": "m.csv", "every": 0}, "every 0 steps"),
    ],
)
def test_bad_input_is_told_before_the_first_step(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    world = grow(CLIMB)
    with pytest.raises(ValueError, match=message):
        record(world, 5, **options)
    assert world.step_count == 0 and list(tmp_path.iterdir()) == []


def test_from_the_command_line(tmp_path):
    (tmp_path / "climb.yaml").write_text(CLIMB)
    flags = "--until agents==0 --record m.csv --measures blocks,agents --every 4 --trajectories t.csv --json"
    assert json.loads(command("run", "climb.yaml", *flags.split(), folder=tmp_path).stdout)["step"] == 6
    assert (tmp_path / "m.csv").read_text("utf-8-sig").split() == ["step,blocks,agents", "0,0,1", "4,4,1", "6,6,0"]
    assert len(rows_of(tmp_path / "t.csv")) == 2
