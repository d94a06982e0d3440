"""Averages over steps, and means and spreads over seeds."""

import math
from statistics import fmean, stdev

import pytest
from typer.testing import CliRunner

import sgsandbox as sg
from sgsandbox.cli.commands import commands_for
from sgsandbox.explore import evolve, sweep
from tests.explore.test_sweeps import POLE, Page, pole, regrown
from tests.support import rows_of


def test_an_average_is_that_of_the_same_world_stepped_by_hand(tmp_path, jobs):
    grammar = sg.load("flock", overrides={"birds": 60, "steps": 12})
    [row] = sweep(grammar, {}, average="4..10", measures=["polarisation_bird"], pictures=False, out=tmp_path)
    world, values = sg.World(grammar), []
    for _ in range(10):
        world.step()
        values.append(world.metrics("polarisation")["polarisation"])
    assert row["polarisation_bird"] == pytest.approx(fmean(values[3:]), 1e-9)
    assert row["step"] == 12 and "height" not in row


@pytest.mark.parametrize(
    ("options", "blocks", "step"),
    [
        ({"average": (0, 3)}, 1.5, 5),
        ({"average": range(2, 5)}, 3, 5),
        ({"average": "1..6:3"}, 2.5, 5),
        ({"average": "6..9"}, 7.5, 9),
        ({"average": "2..5", "until": "blocks == 3"}, 2.5, 3),
        ({"average": "4..5", "until": "blocks == 3"}, None, 3),
    ],
)
def test_which_steps_are_averaged(tmp_path, jobs, options, blocks, step):
    [row] = pole(tmp_path, {"pace": [1]}, **options)
    assert (row["blocks"], row["step"], row["error"]) == (blocks, step, "")
    assert regrown(tmp_path / row["grammar"]).step_count == step


@pytest.mark.parametrize(("average", "expected"), [(None, [15, 5, 5]), ((1, 5), [13, 3, 3.5])])
def test_each_measure_of_ones_own_sees_an_untouched_world(tmp_path, jobs, average, expected):
    def ahead(world):
        world.step(10)
        return world.count("rung")

    own = {"ahead": ahead, "now": lambda world: world.count("rung")}
    own["late"] = lambda world: world.step_count if world.step_count > 1 else math.nan
    [row] = pole(tmp_path, {"pace": [1]}, measures=own, average=average)
    assert [row[name] for name in own] == expected and row["step"] == 5


def test_until_may_name_a_measure_of_ones_own(tmp_path):
    def next_count(world):
        world.step()
        return world.count("rung") if world.step_count > 2 else math.nan

    [row] = pole(tmp_path, {"pace": [1]}, measures={"next count": next_count}, until="next_count + blocks >= 7")
    assert (row["step"], row["next count"], row["error"]) == (3, 4, "")


def test_a_measure_of_ones_own_keeps_a_name_that_a_template_also_gives(tmp_path, jobs):
    assert pole(tmp_path, measures={"height_rung": lambda world: -1})[0]["height_rung"] == -1


def test_the_summary_has_mean_spread_and_count_of_the_runs_that_did_not_fail(tmp_path, jobs):
    def fussy(world):
        pace = world.grammar.start[0].velocity[2]
        return 1 / ((world.seed != 5 or pace != 2) * pace)

    rows = pole(tmp_path, {"pace": [1, 2, 0]}, seeds=3, measures=["width", {"fussy": fussy}])
    summary = rows_of(tmp_path / "summary.csv")
    assert [(row["pace"], row["n_width"], row["sd_fussy"]) for row in summary] == [
        ("1", "3", "0.0"),
        ("2", "2", "0.0"),
        ("0", "0", ""),
    ]
    for row, alike in zip(summary, (rows[:3], rows[3:6:2]), strict=False):
        widths = [each["width"] for each in alike]
        assert [float(row["mean_width"]), float(row["sd_width"])] == pytest.approx([fmean(widths), stdev(widths)])
    assert "over 2 to 3 seeds" in Page(tmp_path / "index.html").text


def test_a_search_is_scored_by_the_averages_of_what_it_needs(tmp_path, jobs):
    options = {"runs": 8, "seeds": 2, "average": (1, 4), "pictures": False, "out": tmp_path}
    rows = evolve(sg.loads(POLE), {"pace": None}, maximise="height_rung / blocks", **options)
    assert rows[0]["blocks"] == 2.5 and rows[0]["score"] == pytest.approx(rows[0]["height_rung"] / 2.5)
    assert "volume" not in rows[0] and [row["n_score"] for row in rows_of(tmp_path / "summary.csv")] == ["2"] * 4


def test_from_the_command_line(tmp_path, jobs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SGSANDBOX_DEBUG", "1")  # these two leave the logging and the signals of this process alone
    monkeypatch.setattr("signal.signal", lambda number, handler: None)
    flags = "flock --set birds=20 --vary alignment=0..1:0.5 --seeds 2 --steps 6 --average 3..6 --until step==5"
    flags += " --measures polarisation,width_bird --no-pictures -o out"
    result = CliRunner().invoke(commands_for(["sweep"]), ["sweep", *flags.split()], catch_exceptions=False)
    assert "6 of 6 runs ended before the last step of the average" in result.stderr
    assert {path.name for path in tmp_path.glob("out/*.svg")} == {"plot-polarisation.svg", "plot-width_bird.svg"}
    assert "polarisation against alignment, averaged over steps 3 to 6" in Page(tmp_path / "out/index.html").text
