"""The command line, as a separate process."""

import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import trimesh
from PIL import Image

import sgsandbox as sg
from sgsandbox.resources import gallery
from tests.support import ROOT, command, grown, not_under_wine, python, started


def test_json_is_all_that_goes_to_standard_output(tmp_path):
    world = sg.World(sg.load("wall"), 9)
    world.step(5)
    result = command(
        "run",
        "wall",
        "--steps",
        5,
        "--seed",
        9,
        "--set",
        "templates.brick.color=#f80",
        "--json",
        "-o",
        tmp_path / "w.csv",
    )
    assert json.loads(result.stdout) == {
        "step": 5,
        "seed": 9,
        "counts": {"riser": 1, "mason": 2, "brick": 4},
        "metrics": world.metrics() | {"agents": 3, "blocks": 4, "made": 7, "dropped": 0},
    }
    assert "#ff8800" in (tmp_path / "w.csv").read_text(encoding="utf-8")


def test_a_saved_world_is_a_source(tmp_path):
    def run(*arguments):
        return json.loads(command("run", *arguments, "--json", folder=tmp_path).stdout)

    halfway = run("wall", "--steps", 50, "-o", "w.sgworld")
    assert run("w.sgworld") == halfway
    assert run("w.sgworld", "--steps", 150)["counts"]["brick"] == grown("wall").count("brick")
    assert run("w.sgworld", "--steps", 1, "--set", "templates.brick.lifespan=1")["counts"]["brick"] == 25
    assert command("run", "w.sgworld", "--seed", 1, folder=tmp_path).returncode == 2
    assert command("check", "w.sgworld", folder=tmp_path).returncode == 0


def test_each_flag_goes_to_the_files_that_it_suits_and_a_picture_is_a_source(tmp_path):
    files = "-o a.png -o a.gif -o a.stl --size 48x36 --look pixel --view top --transparent --frames 3 --fps 10"
    solid = "--templates brick,mason --solid --height 30 --base 2 --thickness 1 --drop-loose"
    first = command(*f"run wall --steps 20 --seed 4 --json {files} {solid}".split(), folder=tmp_path)
    assert first.returncode == 0, first.stderr
    with Image.open(tmp_path / "a.png") as picture, Image.open(tmp_path / "a.gif") as gif:
        assert (picture.size, picture.mode, gif.n_frames, gif.info["duration"]) == ((48, 36), "RGBA", 3, 100)
    assert trimesh.load(tmp_path / "a.stl").extents[2] == pytest.approx(30)
    assert command("run", "a.png", "--json", folder=tmp_path).stdout == first.stdout
    assert "has its seed already" in command("run", "a.png", "--seed", 1, folder=tmp_path).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run tre", "Did you mean 'tree'?"),
        ("run absent.sgworld", "Cannot open absent.sgworld"),
        ("run tree --steps -1", "out of range"),
        ("run tree --steps many", "--steps"),
        ("run tree --set forks", "is not PATH=VALUE"),
        ("run tree --set forks=99", "out of this parameter's range"),
        ("run flock --steps 99999999 -o a.xyz", ".xyz is not an output format"),
        ("run flock --steps 99999999 -o absent/a.csv", "there is no folder absent"),
        ("run flock --steps 99999999 -o a.png --size 12001x9", "from 1 to 12,000"),
        ("run flock --steps 99999999 -o a.gif --solid", "solid does not apply to a.gif"),
        ("run flock --steps 99999999 -o a.glb --templates birb", "Did you mean 'bird'?"),
        ("run a.stl", "a.stl has no recipe"),
    ],
)
def test_bad_input(tmp_path, arguments, message):
    result = command(*arguments.split(), folder=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and "Traceback" not in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_check(tmp_path):
    (tmp_path / "oak.yaml").write_text("templates:\n  a:\n    flight: {cohesoin: 1}")
    (tmp_path / "elm.yaml").write_text("templates: {a: {rules: {produce: a}}}\nstart: a")
    result = command("check", "oak.yaml", "elm.yaml", "--explain", folder=tmp_path)
    assert result.returncode == 2
    assert "oak.yaml:3:14: flight has no setting 'cohesoin'. Did you mean 'cohesion'?\n" in result.stderr
    assert (
        "elm.yaml:1:24: warning: rule 1 of 'a' will reach the limit of 2,000,000 blocks at about step 21"
        in result.stderr
    )
    assert "1. Every step, it makes one a." in result.stdout
    assert command("check", "elm.yaml", folder=tmp_path).returncode == 0


@pytest.mark.parametrize("arguments", ["check tree", "list", "run --help"])
def test_quick_commands_load_nothing_heavy(arguments):
    imports = python("-X", "importtime", "-m", "sgsandbox", *arguments.split()).stderr
    assert [name for name in ("typer", "numba", "panda3d", "trimesh", "scipy") if name in imports] == ["typer"]


@pytest.mark.parametrize(
    ("name", "ending"), [("open", " [SOURCE]"), ("list", " [WORD]..."), ("site", " [WORD]..."), ("check", "}...")]
)
def test_help_gives_the_arguments_plainly(name, ending):
    text = command(name, "--help").stdout
    usage = text.splitlines()[0]
    assert usage.endswith(ending) and usage.count("...") <= 1 and "<" not in text


def test_list():
    lines = command("list").stdout.splitlines()
    assert sorted(line.split()[0] for line in lines) == list(gallery())
    assert lines[0].split()[:5] == ["tree", "start", "here", "A", "shoot"]


def test_list_searches():
    assert [line.split()[0] for line in command("list", "FISH", "torus").stdout.splitlines()] == ["couzin"]
    nothing = command("list", "zebra")
    assert (nothing.returncode, nothing.stdout) == (2, "") and "'zebra'" in nothing.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_window_without_a_display_is_one_sentence():
    result = command("open", "tree")
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("There is no display for a window")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_long_run_shows_progress_and_ctrl_c_spares_the_old_file(tmp_path):
    (tmp_path / "w.csv").write_text("precious")
    arguments = [sys.executable, "-m", "sgsandbox", "run", "flock", "--steps", "9999999", "-o", "w.csv"]
    with subprocess.Popen(
        arguments,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any("of 9,999,999" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("SIGINT", "a.stl --solid"),
        ("SIGTERM", "a.gif --film turntable --frames 9 --size 16x16"),
        ("SIGHUP", "a-#.png --film turntable --frames 9 --size 16x16"),
    ],
)
def test_a_stopped_export_says_one_word_and_leaves_nothing(tmp_path, name, output):
    count = 2000 if "--solid" in output else 1
    (tmp_path / "heap.yaml").write_text(
        f"templates: {{a: {{shape: sphere}}}}\nstart: {{template: a, count: {count}, spread: 1.5}}"
    )
    number = signal.Signals[name]
    wait_midway = f"""
    import sys, time, contextlib
    from sgsandbox.cli import outputs
    if {number:d} != signal.SIGINT:
        signal.signal({number:d}, signal.SIG_DFL)
    def report(task, part):
        if part > 0.3:
            print("midway", file=sys.stderr)
            time.sleep(3600)
    outputs.reporting = lambda prefix: contextlib.nullcontext(report)
    """
    arguments = ["run", "heap.yaml", "--set", "world.ground=false", "-o", *output.split()]
    with started(wait_midway, *arguments, folder=tmp_path) as process:
        assert "midway\n" in process.stderr
        process.send_signal(number)
        assert process.stderr.read().splitlines()[-1] == "Stopped."
    assert [path.name for path in tmp_path.iterdir()] == ["heap.yaml"]


@not_under_wine("needs uv and the checkout")
def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    uv = os.environ.get("UV") or shutil.which("uv")
    subprocess.run([uv, "build", "-q", "--wheel", "-o", tmp_path, ROOT], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    outside = {"folder": tmp_path, "PYTHONPATH": str(tmp_path / "site")}
    assert python("-c", "import sgsandbox.resources as r; print(r.ASSETS)", **outside).stdout.startswith(str(tmp_path))
    result = command("run", "tree", "-o", "tree.png", "-o", "tree.glb", **outside)
    assert result.returncode == 0, result.stderr
    assert set(trimesh.load(tmp_path / "tree.glb").geometry) == {"wood", "leaf"}
    pixels = np.asarray(Image.open(tmp_path / "tree.png"), float)
    assert (pixels[..., 0] > pixels[..., 2] + 80).mean() > 0.1
