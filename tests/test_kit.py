"""What can be told of the portable kit without building one."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from devtools.kit.__main__ import main
from devtools.kit.building import check_fits_a_stick
from devtools.kit.contents import remove_unused
from devtools.kit.files import sitecustomize
from devtools.kit.manual import write_manual
from devtools.kit.systems import FILES, PYTHON
from devtools.kit.tools import BuildError
from tests.support import python

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="kits are built on Linux")


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_only_a_processor_with_every_feature_gets_the_kits_engine():
    haswell = dict.fromkeys(sitecustomize.FEATURES, True)
    settings = sitecustomize.engine_settings("engine", haswell)
    assert settings["SGSANDBOX_KIT_ENGINE"] == "engine" and "+avx2" in settings["NUMBA_CPU_FEATURES"].split(",")
    assert sitecustomize.engine_settings("engine", haswell | {"avx512f": True}) == settings
    for name in haswell:
        assert sitecustomize.engine_settings("engine", haswell | {name: False}) == {}


def test_workers_are_kept_from_another_pythons_modules(tmp_path):
    make(tmp_path, "stray.py")
    worker = "import importlib.util, site; print(importlib.util.find_spec('stray'), site.ENABLE_USER_SITE)"
    program = (
        f"import runpy, subprocess, sys; runpy.run_path({sitecustomize.__file__!r}, run_name='sitecustomize');"
        f"subprocess.run([sys.executable, '-c', {worker!r}])"
    )
    done = python("-I", "-c", program, folder=tmp_path, PYTHONPATH=str(tmp_path), PYTHONHOME="/none", SGSANDBOX_KIT="")
    assert done.stdout.split() == ["None", "False"]


def test_what_the_program_loads_is_kept(tmp_path):
    kept = ["numpy/testing/a.py", "panda3d/core.cp311-win_amd64.pyd", "panda3d/libp3headlessgl.so", "panda3d/etc/a.prc"]
    make(tmp_path, *kept, "numpy/fft/tests/a.pyi", "panda3d/MSVCP140.dll", "panda3d/libpandaegg.so", "bin/typer")
    remove_unused(tmp_path)
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()} == set(kept)


@on_linux
@pytest.mark.parametrize("name", ["lib/A.py", "Lib/b.py", "lib/a:b", "lib/a.", "link"])
def test_what_a_stick_cannot_hold_is_refused(tmp_path, name):
    make(tmp_path, "lib/a.py")
    check_fits_a_stick(tmp_path)
    (tmp_path / name).symlink_to("lib") if name == "link" else make(tmp_path, name)
    with pytest.raises(BuildError, match="cannot hold"):
        check_fits_a_stick(tmp_path)


@on_linux
def test_a_kit_that_exists_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr("platform.python_version", lambda: f"{PYTHON}.0")
    make(tmp_path, "sgsandbox-linux/my tree.yaml")
    with pytest.raises(SystemExit, match="exists"):
        main(["linux", "--out", str(tmp_path)])
    assert (tmp_path / "sgsandbox-linux" / "my tree.yaml").exists()


@on_linux
def test_the_launcher_passes_arguments_on_and_shows_a_failure(tmp_path):
    kit = tmp_path / "Klasse 7ä" / "my kit"
    scripts = {
        kit / "program" / "bin" / "python3": 'printf "<%s>" "$@"; exit 3',
        tmp_path / "zenity": 'echo "$@" >"$0.shown"',
    }
    for path, text in scripts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
    shutil.copy(FILES / "sgsandbox.sh", kit / "sgsandbox")
    (tmp_path / "link").symlink_to(kit / "sgsandbox")

    def launch(*arguments):
        environment = {"PATH": f"{tmp_path}:{os.defpath}"}
        return subprocess.run(["sh", tmp_path / "link", *arguments], env=environment, capture_output=True, text=True)

    done = launch("run", "a b", "*")
    assert (done.returncode, done.stdout) == (3, "<-I><-m><sgsandbox><run><a b><*>")
    assert launch("--double-click", "a b").returncode == 3
    assert f"<{kit}/program/start_window.py><a b>" in (tmp_path / "zenity.shown").read_text()
    shutil.rmtree(kit / "program")
    assert "whole kit" in launch().stderr


def test_the_manuals_links_lead_somewhere(tmp_path):
    write_manual(tmp_path)
    pages = {path: path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.html")}
    assert "<table>" in pages[tmp_path / "docs" / "lesson.html"]
    for path, text in pages.items():
        for name, heading in re.findall(r'(?:href|src)="([^"#:]*)(?:#([^"]+))?"', text):
            target = (path.parent / (name or path.name)).resolve()
            assert target.exists() and (not heading or f'id="{heading}"' in pages[target]), (path.name, name)
