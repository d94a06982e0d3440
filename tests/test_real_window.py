"""A real window under Xvfb, worked with xdotool."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from support import command
from window_driver import spot_of

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@pytest.fixture
def desktop(tmp_path):
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"], stdout=subprocess.PIPE
    ) as server:
        yield {"DISPLAY": f":{int(server.stdout.readline())}", "XDG_DATA_HOME": str(tmp_path / "data")}
        server.terminate()


class User:
    def __init__(self, process, environment):
        self.process, self.environment = process, environment

    def until(self, holds):
        note, deadline = Path(self.environment["WINDOW_NOTE"]), time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            if note.exists() and holds(state := json.loads(note.read_text())):
                return state
            time.sleep(0.01)
        pytest.fail(f"the window ended or hangs (status {self.process.poll()})")

    def look(self):
        frames = self.until(lambda state: True)["frames"]
        return self.until(lambda state: state["frames"] > frames + 5 and state["calm"])

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)
        return self.look()

    def point(self, target):
        target = spot_of(self.look()["spots"], target) if isinstance(target, str) else target
        self.do("mousemove", *np.round(target).astype(int))

    def click(self, target, button=1):
        self.point(target)
        return self.do("click", button)

    def drag(self, start, end):
        self.point(start)
        self.do("mousedown", 1)
        self.point(end)
        self.do("mouseup", 1)

    def save(self, keys, name):
        if "Export..." in self.do("key", keys)["spots"]:
            self.do("key", "Return")
        self.until(lambda state: "##file name" in state["spots"])
        self.do("type", name)
        self.do("key", "Return")
        self.until(lambda state: "##file name" not in state["spots"] and state["calm"])


def test_a_pupil_builds_a_tree_and_it_grows_again_without_a_window(desktop, tmp_path):
    # A core profile with nothing deprecated, as macOS has.
    environment = (
        os.environ | desktop | {"WINDOW_NOTE": str(tmp_path / "note.json"), "MESA_GL_VERSION_OVERRIDE": "4.1FC"}
    )
    program = [sys.executable, Path(__file__).with_name("watched_window.py")]
    with subprocess.Popen(program, cwd=tmp_path, env=environment) as process:
        try:
            user = User(process, environment)
            user.click("Empty ground")
            ground = np.array(user.click("template blank")["origin"])
            user.click(ground)
            agent = np.array(user.click(ground - [0, 9], button=3)["thing"])

            user.drag("template wood", agent)
            user.click(" Rule")
            user.drag(" Timer", agent - [200, 100])
            user.drag("template blank", agent + np.array([100, -40]))
            user.drag("template blank", agent + np.array([-100, -40]))
            user.click("after 4 generations")
            before = user.do("key", "Escape")["eye"]
            user.point(ground)
            assert user.do("keydown", "w", "sleep", 0.3, "keyup", "w")["eye"] != before

            user.do("key", "space")
            user.until(lambda state: state["step"] > 70)
            shown = user.do("key", "space")
            user.save("ctrl+s", "pupil")
            user.save("ctrl+e", "pupil")
            user.save("ctrl+p", "pupil")
            subprocess.run(["xdotool", "key", "ctrl+q"], env=environment, check=True)
            assert process.wait(60) == 0
        finally:
            process.kill()

    regrown = json.loads(command("run", "pupil.yaml", "--json", folder=tmp_path).stdout)
    assert (regrown["step"], regrown["counts"]) == (shown["step"], shown["counts"])
    assert regrown["metrics"]["made"] - regrown["counts"]["wood"] in (15, 31)
    assert len(trimesh.load(tmp_path / "pupil.glb").geometry["wood"].faces) == 12 * shown["counts"]["wood"]
    pixels = np.asarray(Image.open(tmp_path / "pupil.png"), float)
    assert (pixels[..., 0] > pixels[..., 2] + 40).mean() > 0.005
    assert list((tmp_path / "data" / "sgsandbox" / "unsaved").iterdir()) == []


def test_doctor(desktop):
    assert command("doctor", **desktop).stdout.count(": ok") == 4
    without_display = command("doctor", XDG_DATA_HOME=desktop["XDG_DATA_HOME"])
    assert without_display.returncode == 1 and "Window: FAILED. There is no display" in without_display.stdout


def test_an_old_graphics_driver_gets_a_remedy(desktop):
    result = command("open", "tree", MESA_GL_VERSION_OVERRIDE="3.2", **desktop)
    assert result.returncode == 1
    (message,) = [line for line in result.stderr.splitlines() if not line.startswith("Xlib")]
    assert message.startswith("Drawing needs OpenGL 3.3")
