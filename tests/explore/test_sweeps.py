"""What a sweep runs and writes, and how it goes on."""

import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sgsandbox as sg
from sgsandbox.explore import sweep
from sgsandbox.explore.variations import values_of
from tests.support import SAMPLES, command, fingerprint, python, rows_of

SAMPLE = SAMPLES / "sweep-1"
POLE = """
name: Pole
seed: 4
steps: 5
parameters:
  pace: {default: 1, min: -2, max: 2}  # upward
  height: 1
templates:
  riser: {flight: {preset: coast, max_velocity: 9, random: 0.01}, rules: {produce: rung}}
  rung: {size: height, color: red}
start: {template: riser, position: [0, 0, 20], velocity: [0, 0, pace]}
"""


def pole(out, vary=None, text=POLE, **options):
    return sweep(sg.loads(text), vary or {"pace": [1, 2]}, out=out, **{"pictures": False, **options})


def regrown(path):
    world = sg.World(sg.load(path))
    world.step(world.grammar.steps)
    return world


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("1, 2,2", ["1", "2"]),
        ("-1..1,10", ["-1", "0", "1", "10"]),
        ("0..0.3:0.1", ["0", "0.1", "0.2", "0.3"]),
        ("100..350:100", ["100", "200", "300"]),
        ("#f80,teal,'a,b',min(1, 2)", ["#f80", "teal", "a,b", "min(1, 2)"]),
        ("[0,0,1],{max: 2, min: 1}", [["0", "0", "1"], {"max": "2", "min": "1"}]),
        ("1e-3,age - 1,age==2,'1-2'", ["1e-3", "age - 1", "age==2", "1-2"]),
        (np.arange(2), ["0", "1"]),
    ],
)
def test_values_and_ranges(typed, values):
    assert values_of("path", typed) == values


def test_every_combination_is_a_row_whose_grammar_grows_it_again(tmp_path, jobs):
    rows = pole(tmp_path, {"pace": "-1,2", "height": [0.5, 3]}, seeds=2, steps=30, until="blocks >= 4")
    table = rows_of(tmp_path / "results.csv")
    assert [(row["pace"], row["parameters.height"], row["seed"]) for row in table] == [
        (pace, height, seed) for pace in ("-1", "2") for height in ("0.5", "3") for seed in "45"
    ]
    for row, written in zip(rows, table, strict=True):
        world = sg.World(
            sg.loads(POLE, overrides={"pace": row["pace"], "height": row["parameters.height"]}), row["seed"]
        )
        world.step(4)
        assert world.metrics().items() <= row.items() and float(written["height"]) == row["height"]
        assert fingerprint(regrown(tmp_path / row["grammar"])) == fingerprint(world)
    assert "# upward" in (tmp_path / rows[0]["grammar"]).read_text()


def test_a_run_keeps_what_its_grammar_includes_and_names(tmp_path, jobs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parts.yaml").write_text("templates: {a: &same {shape: chip.obj}, b: *same}")
    Path("chip.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    [row] = pole(tmp_path / "out", {"templates.a.size": [2]}, "include: parts.yaml\nstart: a")
    Path("parts.yaml").unlink()
    Path("chip.obj").unlink()
    assert row["volume"] == pytest.approx(8 / 6, 1e-4) == regrown(tmp_path / "out" / row["grammar"]).metrics()["volume"]


def test_pictures_lead_to_their_grammars_and_can_be_added_later(tmp_path, jobs):
    vary = {"templates.rung.color": ["red", "blue"]}
    pole(tmp_path, vary)
    assert list(tmp_path.rglob("*.png")) == []
    pole(tmp_path, vary, pictures=True)
    tags = Page(tmp_path / "index.html").tags
    assert [(tags[at - 1][1]["href"], tag[1]["src"]) for at, tag in enumerate(tags) if tag[0] == "img"] == [
        (f"runs/000{number}.yaml", f"runs/000{number}.png") for number in (1, 2)
    ]
    left, right = np.array_split(np.asarray(Image.open(tmp_path / "contact-sheet.png"), int), 2, axis=1)
    reds, blues = ([(half[..., own] > half[..., 2 - own] + 100).sum() for half in (left, right)] for own in (0, 2))
    assert reds[1] == 0 == blues[0] and min(reds[0], blues[1]) > 1000
    assert sg.World.open(tmp_path / "runs/0002.png").things("rung").color[0].tolist() == [0, 0, 1]


def test_users_text_stays_text(tmp_path, jobs):
    markup = '</title><script>alert("&amp;")</script>'
    text = POLE.replace("Pole", repr(markup)).replace("rung", "'=<i>'")
    pole(tmp_path, {"description": [markup, "=1+1", "-1+1", "@a\n=b"]}, text, measures={"+own": lambda world: -1})
    page, table = Page(tmp_path / "index.html"), rows_of(tmp_path / "results.csv")
    assert not {"script", "i"} & {tag for tag, _ in page.tags} and page.text.count(markup) >= 4
    assert [row["description"] for row in table] == [markup, "'=1+1", "'-1+1", "'@a\n=b"]
    assert table[0]["'+own"] == "-1.0"


def test_a_failing_run_is_a_row_with_its_error(tmp_path, jobs):
    measures = {"slowness": lambda world: 1 / world.grammar.start[0].velocity[2]}
    with pytest.warns(sg.WorldWarning, match="Some runs will fail.*7 is out of"):
        rows = pole(tmp_path, {"pace": [0, 1, 7]}, measures=measures)
    assert [row["slowness"] for row in rows] == [None, 1, None]
    assert rows[0]["error"].startswith("ZeroDivisionError") and rows[1]["error"] == "" and "range" in rows[2]["error"]
    assert "ZeroDivisionError" in Page(tmp_path / "index.html").text


def test_going_on_repeats_only_what_is_missing_or_damaged(tmp_path, jobs):
    def interrupt(task, part):
        if part == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pole(tmp_path / "broken", seeds=4, progress=interrupt)
    assert len(rows_of(tmp_path / "broken/results.csv")) == 4
    assert "4 of 8 runs" in Page(tmp_path / "broken/index.html").text
    (tmp_path / "broken/runs/0001.json").write_text('{"number": 1, "val')
    jobs.clear()
    rows = pole(tmp_path / "broken", seeds=4)
    assert len(jobs) == 5
    assert rows == pole(tmp_path / "whole", seeds=4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"vary": {"pace": [1, 2, 0]}}, "vary"),
        ({"seeds": 2}, "seeds"),
        ({"steps": 6}, "steps"),
        ({"until": "blocks > 1"}, "until"),
        ({"average": (1, 3)}, "average"),
        ({"measures": ["height"]}, "measures"),
        ({"text": POLE.replace("0.01", "0.02")}, "grammar"),
        ({"measures": {"own": lambda world: 2}}, "measures"),
    ],
)
def test_a_different_sweep_is_refused(tmp_path, jobs, change, message):
    same = {"measures": {"own": lambda world: 1}}
    pole(tmp_path, **same)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(ValueError, match=f"differs in: {message}\\."):
        pole(tmp_path, **same | change)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_sweep_goes_on_when_only_the_words_of_its_grammar_have_changed(tmp_path, jobs):
    reworded = "# A pole.\nwatch: It rises.\n" + POLE.replace("  # upward", "").replace(
        "{produce: rung}", "[{produce: rung}]"
    )
    assert pole(tmp_path) == pole(tmp_path, text=reworded) and len(jobs) == 2
    *head, riser, rung, start = POLE.splitlines()
    with pytest.raises(ValueError, match="differs in: grammar"):
        pole(tmp_path, text="\n".join([*head, rung, riser, start]))


def test_an_averaged_sweep_goes_on_only_with_the_same_average(tmp_path, jobs):
    assert pole(tmp_path, average="2..4") == pole(tmp_path, average=(2, 4)) and len(jobs) == 2
    with pytest.raises(ValueError, match="differs in: average"):
        pole(tmp_path)


def test_a_plan_names_no_option_that_release_1_lacks_unless_it_is_used(tmp_path, jobs):
    pole(tmp_path)
    plan, released = (json.loads((folder / "plan.json").read_text()) for folder in (tmp_path, SAMPLE))
    assert plan | {"engine": 1} == released


def test_a_folder_in_use_or_with_other_files_is_refused(tmp_path, jobs):
    def intrude(task, part):
        with pytest.raises(ValueError, match="Another sgsandbox is at work"):
            pole(tmp_path / "out")

    pole(tmp_path / "out", progress=intrude)
    with pytest.raises(ValueError, match="holds other files"):
        pole(tmp_path)


def test_a_folder_of_format_1_goes_on_and_a_newer_one_is_refused(tmp_path, jobs):
    out = shutil.copytree(SAMPLE, tmp_path / "out")
    assert [row["blocks"] for row in pole(out)] == [5, 5] and len(jobs) == 1
    (out / "plan.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(ValueError, match="format 2, which is newer"):
        pole(out)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"templates.riser.flight.randon": [1, 2]}}, "Did you mean 'random'"),
        ({"vary": {"pace": [1], "hieght": [1]}}, "Did you mean 'height'"),
        ({"vary": {"pace": "0..1:0.001", "height": "1..1000"}}, "1,001 × 1,000 × 1 = 1,001,000 runs"),
        ({"vary": {"height": "1..1e30"}}, "too many runs"),
        ({"vary": {"height": range(10**12)}}, "too many runs"),
        ({"vary": {"pace": "0.1..0.5"}}, "needs a step"),
        ({"vary": {"pace": "2..1"}}, "does not go upward"),
        ({"vary": {"pace": "1,,2"}}, "empty value"),
        *(
            ({"vary": {"pace": typed}}, "is no list or range")
            for typed in ("1-2", "0,1 - 2", "0:2:1", "0-2:1", "1...2", "0..2..1", "1 to 2", "0 1 2", "1;2")
        ),
        ({"vary": {"pace": "1,2,height=1,2"}}, "its own --vary"),
        ({"vary": {"pace": []}}, "no values"),
        ({"vary": {"seed": [1, 2]}}, "number of seeds"),
        ({"seeds": 0}, "cannot be 0 seeds"),
        ({"seeds": [1, 2]}, "number of seeds"),
        ({"vary": ["pace"]}, "paths with their values"),
        ({"steps": -1}, "out of range"),
        ({"workers": 0}, "cannot be 0 workers"),
        ({"measures": {"width": len}}, "column 'width' already"),
        ({"measures": [{"own": len}, {"own": id}]}, "column 'own' already"),
        ({"measures": ["height_rugn"]}, "Did you mean 'height_rung'"),
        ({"measures": [len]}, "names with functions"),
        *(
            ({"average": steps}, "Cannot average over")
            for steps in ("2:4", "4..2", "1.5..4", "1..4:0.5", "-1..4", "3", 3, (1.0, 4), (1, 2, 3), range(4, 1, -1))
        ),
        ({"average": "2..9", "steps": 5}, "runs end at step 5"),
        ({"average": "2..4", "vary": {"steps": [5, 6]}}, "cannot be varied"),
        ({"measures": {"own": (each for each in ()).send}}, "cannot be sent to a worker"),
    ],
)
def test_bad_input_is_told_before_work_starts(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        pole(tmp_path / "out", **options)
    assert list(tmp_path.iterdir()) == []


def test_a_mistyped_option_is_bad_input(tmp_path):
    result = command("sweep", "tree", "--vary", "angle", "--out", tmp_path)
    assert result.returncode == 2 and "--vary angle=1,2,5" in result.stderr


def test_help_loads_nothing_heavy():
    result = python("-X", "importtime", "-m", "sgsandbox", "evolve", "--help")
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "--map" in result.stdout and not loaded & {"numba", "panda3d", "scipy", "ribs", "dask", "loky"}
