"""An output never costs another: full disks, files in use, closed pipes and kills."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from PIL import Image

import sgsandbox as sg
from sgsandbox import files
from sgsandbox.explore import record, sweep
from tests.support import command, grow, rows_of, started

RED, BLUE = (f"templates: {{a: {{color: {color}}}}}\nstart: a" for color in ("red", "blue"))
FRAMES = {"film": "turntable", "frames": 3, "size": "16x16"}
limits_sizes = pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def in_use(monkeypatch):
    """As on Windows, a file in this dict cannot be replaced, for so many tries."""
    held = {}

    def replace(source, target, replace=Path.replace):
        if held.get(target.name):
            held[target.name] -= 1
            raise PermissionError(errno.EACCES, "Access is denied", str(source), 5, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    return held


def test_a_file_that_a_scanner_holds_for_a_moment_is_replaced(tmp_path, in_use):
    in_use["a.csv"] = 3
    grow(RED).export(tmp_path / "a.csv")
    assert rows_of(tmp_path / "a.csv")[0]["color"] == "#ff0000"


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    ("output", "held"),
    [("a.obj", "a.obj"), ("a.obj", "a.mtl"), ("a.obj", "a.colors.png"), ("a-#.png", "a-2.png"), ("a.csv", "a.csv")],
)
def test_a_set_of_files_is_replaced_together_or_not_at_all(
    tmp_path, in_use, monkeypatch, output, held, is_new, has_links
):
    def no_link(link, target):
        raise OSError(errno.EPERM, "Operation not permitted")

    options = FRAMES if "#" in output else {}
    if not is_new:
        grow(RED).export(tmp_path / output, **options)
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", no_link)
    before, in_use[held] = contents(tmp_path), 99
    with pytest.raises(PermissionError, match="open in another program") as caught:
        grow(BLUE).export(tmp_path / output, **options)
    assert caught.value.filename == str(tmp_path / held) and contents(tmp_path) == before


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows keeps an open file from being replaced")
def test_a_file_that_is_really_open_is_named_and_the_others_are_written(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with (tmp_path / "a.csv").open():
        result = command("run", "wall", "-o", "a.csv", "-o", "b.csv", folder=tmp_path)
    assert result.returncode == 1 and "a.csv was not written: it is open in another program" in result.stderr
    assert sorted(contents(tmp_path)) == ["a.csv", "b.csv"]


def test_an_open_table_does_not_stop_a_sweep(tmp_path, in_use, jobs, monkeypatch):
    monkeypatch.setattr("sgsandbox.explore.runs.warnings", Mock())  # a worker silences those of its process
    wall, in_use["results.csv"] = sg.load("wall", overrides={"steps": 3}), 999
    with pytest.warns(sg.WorldWarning, match="results.csv is open in another program") as told:
        assert len(sweep(wall, {"sway": [0, 0.1]}, out=tmp_path, pictures=False)) == 2
    assert len(told) == 1 and (tmp_path / "index.html").exists()
    in_use.clear()
    sweep(wall, {"sway": [0, 0.1]}, out=tmp_path, pictures=False)
    assert len(rows_of(tmp_path / "results.csv")) == len(jobs) == 2


def test_a_record_that_cannot_be_written_leaves_the_other(tmp_path, in_use):
    world, in_use["agents.csv"] = sg.World(sg.load("wall")), 99
    with pytest.raises(PermissionError, match=r"agents\.csv"):
        record(world, 4, table=tmp_path / "table.csv", measures=["blocks"], trajectories=tmp_path / "agents.csv")
    assert len(rows_of(tmp_path / "table.csv")) == 5 and list(contents(tmp_path)) == ["table.csv"]


@limits_sizes
def test_a_full_disk_names_each_file_and_the_others_are_written(tmp_path):
    (tmp_path / "g.yaml").write_text(
        "templates: {a: {shape: sphere, flight: }}\nstart: {template: a, count: 99, spread: 9}"
    )
    large = ["a.glb", "a.obj", "a.ply", "a.stl", "a.3mf", "a.png", "a.gif", "a.mp4"]
    for name in large:
        (tmp_path / name).write_text("old")
    patch = """
    import resource, sgsandbox
    world = sgsandbox.World(sgsandbox.load("g.yaml"))
    world.step(2), world.things()  # so that nothing is left to compile
    resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000))
    """
    flags = (
        "run g.yaml --steps 9 --trajectories paths.csv --record small.csv --measures agents --size 400x300 --frames 3"
    )
    outputs = [word for name in (*large, "small.sgworld") for word in ("-o", name)]
    with started(patch, *flags.split(), *outputs, folder=tmp_path) as process:
        told = process.stderr.read()
    assert process.returncode == 1 and "Traceback" not in told and ".sgsandbox-" not in told
    assert [name for name in (*large, "paths.csv") if f"{name} was not written: File too large" not in told] == []
    assert {name for name, content in contents(tmp_path).items() if content != b"old"} == {
        *("g.yaml", "small.csv", "small.sgworld")
    }
    assert sg.World.open(tmp_path / "small.sgworld").step_count == 9


@pytest.mark.parametrize("closed", ["stdout", "stderr"])
def test_a_closed_pipe_costs_no_file(tmp_path, closed):
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | {closed: writing}
    arguments = [sys.executable, "-m", "sgsandbox", "run", "wall", "--json", "-o", "a.csv", "-o", "b.csv"]
    result = subprocess.run(arguments, cwd=tmp_path, text=True, **streams)
    os.close(writing)
    assert sorted(contents(tmp_path)) == ["a.csv", "b.csv"]
    if closed == "stdout":
        assert result.returncode == 1 and result.stderr.splitlines()[-1].startswith("Standard output could not be")
    else:
        assert result.returncode == 0 and '"step"' in result.stdout


def test_the_next_export_clears_what_a_kill_left_but_not_what_is_being_written(tmp_path):
    script = """
    import sys, time, pathlib, sgsandbox.files
    with sgsandbox.files.replacing(pathlib.Path("slow.csv")):
        print(file=sys.stderr, flush=True)
        time.sleep(3600)
    """
    foreign = [tmp_path / f".sgsandbox-00000000-1-{name}.part" for name in ("aa", "bb")]
    for path in (*foreign, tmp_path / ".sgsandbox-notes.txt"):
        path.touch()
    os.utime(foreign[1], (0, 0))
    with started(script, folder=tmp_path) as process:
        process.stderr.readline()
        grow(RED).export(tmp_path / "a.csv")
        assert len(list(tmp_path.glob("*.part"))) == 2
        process.kill()
    grow(RED).export(tmp_path / "a.csv")
    assert set(contents(tmp_path)) == {"a.csv", ".sgsandbox-notes.txt", foreign[0].name}


def color_of(path):
    def named(path, key):
        return path.with_name(next(line for line in path.read_text().splitlines() if line.startswith(key)).split()[1])

    with Image.open(named(named(path, "mtllib"), "map_Kd")) as picture:
        return picture.getpixel((0, 0))


@pytest.mark.parametrize(
    "names", [("a_b.obj", "a b.obj"), ("a b.obj", "a_b.obj"), ("a#b.obj", "a b.obj"), ("a.obj", "-a.obj")]
)
def test_one_obj_never_recolours_another(tmp_path, names):
    for _ in range(2):
        grow(RED).export(tmp_path / names[0])
        grow(BLUE).export(tmp_path / names[1])
        assert [color_of(tmp_path / name) for name in names] == [(255, 0, 0), (0, 0, 255)]
    assert len(contents(tmp_path)) == 6


def test_an_obj_leaves_a_picture_that_has_the_name_of_its_colours(tmp_path):
    grow(RED).export(tmp_path / "a.colors.png", size="16x16")
    picture = (tmp_path / "a.colors.png").read_bytes()
    grow(BLUE).export(tmp_path / "a.obj")
    assert color_of(tmp_path / "a.obj") == (0, 0, 255) and (tmp_path / "a.colors.png").read_bytes() == picture


@pytest.mark.parametrize("outputs", ["-o a.obj -o a.colors.png", "-o f-07.png -o f-##.png"])
def test_outputs_that_would_replace_each_other_are_refused(tmp_path, outputs):
    result = command("run", "wall", *outputs.split(), folder=tmp_path)
    assert result.returncode == 2 and "is one of the files of" in result.stderr


def test_a_missing_extra_is_told_before_the_run_and_costs_only_its_output(tmp_path):
    patch = "import sys; sys.modules['av'] = None"
    with started(patch, "run", "wall", "-o", "a.mp4", "-o", "a.csv", folder=tmp_path) as process:
        told = process.stderr.read()
    assert told.startswith("a.mp4 cannot be written. An MP4 needs the video extra") and "will write a.csv." in told
    assert process.returncode == 1 and list(contents(tmp_path)) == ["a.csv"]
