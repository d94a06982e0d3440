"""Searching toward a score, and for a map."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import sgsandbox as sg
from sgsandbox.cli.commands import commands_for
from sgsandbox.explore import evolve
from sgsandbox.explore.genes import genes_for
from sgsandbox.explore.search import Candidate, CmaSearch, MapElitesSearch
from tests.support import rows_of

BOX = sg.loads("""
steps: 0
parameters:
  wide: {default: 1, min: 1, max: 4}
  high: {default: 1, min: 1, max: 30}
templates: {box: {size: [wide, 1, high]}}
start: {template: box, position: [0, 0, high / 2]}
""")


def box(out, vary=None, **options):
    return evolve(BOX, vary, out=out, **{"runs": 24, "pictures": False, **options})


def searched(search, judge, candidates=240):
    while len(search.tried) < candidates:
        search.tried += [Candidate(genome, *judge(genome)) for genome in search.ask()]
    return search


@pytest.mark.parametrize("seed", range(3))
def test_both_searches_beat_chance_with_as_many_tries(seed):
    def hill(genome):
        return (None if genome[0] > 0.9 else -np.linalg.norm(genome - 0.3),)

    def skewed(genome):
        return 0, (genome[:3].prod(), genome[3:].prod())

    def best(batch):
        search = searched(CmaSearch(genes=6, batch=batch, seed=seed), hill)
        return search.tried[search.ranking()[0]].score

    def cells(batch):
        return len(
            searched(MapElitesSearch(genes=6, batch=batch, seed=seed, cells=10, fixed=[(0, 1)] * 2), skewed).elites()
        )

    assert best(8) > best(240) / 2 and cells(8) > cells(240)


def test_it_finds_the_least_and_goes_on_as_if_it_had_never_stopped(tmp_path, jobs):
    aim = {"minimise": "abs(height - 17) / 10 + own", "measures": {"own": lambda world: world.metrics()["width"]}}
    box(tmp_path / "broken", runs=20, **aim)
    rows = box(tmp_path / "broken", runs=160, **aim)
    assert len(jobs) == 160 and rows == box(tmp_path / "whole", runs=160, **aim)
    assert rows[0]["high"] == 17 and 1 <= rows[0]["score"] < 1.2
    assert rows[0]["score"] == min(float(row["score"]) for row in rows_of(tmp_path / "whole/results.csv"))
    with pytest.raises(ValueError, match="differs in: score"):
        box(tmp_path / "whole", **aim | {"minimise": "height"})


def test_a_map_has_the_best_of_each_cell_in_its_place(tmp_path, jobs):
    rows = box(tmp_path, map=["width=1..4.2", "height=0.5..30.5"], cells=2, maximise="volume", pictures=True)
    best = {}
    for row in sorted(rows_of(tmp_path / "results.csv"), key=lambda row: float(row["volume"])):
        best[float(row["height"]) < 15.5, float(row["width"]) > 2.6] = float(row["volume"])
    in_page_order = sorted(rows, key=lambda row: (tmp_path / "index.html").read_text().index(row["picture"]))
    assert [row["volume"] for row in in_page_order] == [best[cell] for cell in sorted(best)] and len(best) == 4
    assert len(list(tmp_path.glob("runs/*.png"))) == 4 and Image.open(tmp_path / "map.png").width > 800


def test_a_candidate_is_judged_by_the_mean_over_its_seeds(tmp_path, jobs):
    luck = {"luck": lambda world: world.grammar.parameters["high"].default * (1, -3)[world.seed]}
    rows = box(tmp_path, maximise="luck", seeds=2, measures=luck)
    assert rows[0]["high"] == min(int(row["high"]) for row in rows_of(tmp_path / "results.csv"))


def test_a_runaway_is_cut_short_and_cannot_win(tmp_path, jobs):
    swarm = sg.loads("steps: 30\ntemplates: {a: {flight: {flocks_with: []}, rules: {produce: a, when: {}}}}\nstart: a")
    vary = {"templates.a.rules.0.when.chance": [0.1, 1]}
    rows = evolve(swarm, vary, out=tmp_path, maximise="agents", runs=4, batch=4, pictures=False)
    assert len(rows) == 1 and rows[0]["agents"] < 1000
    assert "Cut short at step 15: over 20,010 agents." in [row["error"] for row in rows_of(tmp_path / "results.csv")]


def test_genes_keep_to_their_ranges_and_to_whole_numbers():
    vary = {"high": None, "wide": "1..2", "start.0.count": "1..3", "templates.box.shape": "cube,cone"}
    assert [[gene.value(part) for part in (0, 0.4, 1)] for gene in genes_for(BOX, vary)] == [
        ["1", "13", "30"],
        ["1", "1.4", "2"],
        ["1", "2", "3"],
        ["cube", "cube", "cone"],
    ]
    plain = sg.loads("templates: {a: {flight: {preset: coast}, rules: {when: {chance: 0.8}, die: true}}}\nstart: a")
    assert ("templates.a.rules.0.when.chance", 0.4, 1) in [gene[:3] for gene in genes_for(plain, {})]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs an aim"),
        ({"maximise": "height", "minimise": "width"}, "one score"),
        ({"maximise": "delivered"}, "no measure"),
        ({"maximise": len}, "a formula in text"),
        ({"map": ["height"]}, "two measures"),
        ({"map": ["height=0-80", "width"]}, "'0-80' is no list or range"),
        ({"maximise": "height", "vary": {"wide": "9-2"}}, "'9-2' is no list or range"),
        ({"map": ["height", "width"], "cells": 500}, "500 cells"),
        ({"maximise": "height", "runs": 10**9}, "1,000,000,000 runs"),
        ({"maximise": "height", "batch": 1}, "1 candidates"),
        ({"maximise": "height", "vary": {"wid": None}}, "Did you mean 'wide'"),
        ({"maximise": "height", "vary": {"templates.bux.size": "1..2"}}, "Did you mean 'box'"),
    ],
)
def test_bad_input_is_told_before_work_starts(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        box(tmp_path / "out", **options)
    assert list(tmp_path.iterdir()) == []


def test_from_the_command_line(tmp_path, jobs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SGSANDBOX_DEBUG", "1")  # these two leave the logging and the signals of this process alone
    monkeypatch.setattr("signal.signal", lambda number, handler: None)
    flags = "tower --steps 30 --vary waist --maximize width --map height,max(width,1) --runs 10 --no-pictures -o out"
    result = CliRunner().invoke(commands_for(["evolve"]), ["evolve", *flags.split()], catch_exceptions=False)
    best = max(rows_of(tmp_path / "out/results.csv"), key=lambda row: float(row["width"]))
    assert len(jobs) == 10 and f"{Path('out', best['grammar'])}, whose width is" in result.stdout


def test_a_score_that_never_has_a_value(tmp_path, jobs):
    with pytest.raises(ValueError, match="divides by zero"):
        box(tmp_path, maximise="height / agents", runs=8)
