"""A real window under Xvfb, worked with xdotool."""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
import trimesh
from PIL import Image

import sgsandbox as sg
from devtools.window_driver import point_on
from tests.support import ROOT, command, needs

pytestmark = needs("Xvfb", "xdotool", "xclip")
TIMEOUT = 600  # seconds
PYTHON = shlex.split(os.environ.get("WINDOW_PYTHON", "")) or [sys.executable]  # that the window runs on


@pytest.fixture
def desktop(tmp_path):
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"], stdout=subprocess.PIPE
    ) as server:
        yield {"DISPLAY": f":{int(server.stdout.readline())}", "XDG_DATA_HOME": str(tmp_path / "data")}
        server.terminate()


@pytest.fixture
def launch(desktop, tmp_path):
    def launch(*arguments, system_dialogs=False, **more):
        (user_data := tmp_path / "data" / "sgsandbox").mkdir(parents=True)
        (user_data / "preferences.json").write_text(json.dumps({"system_dialogs": system_dialogs}))
        environment = (
            os.environ | desktop | {"WINDOW_NOTE": str(tmp_path / "note.json"), "PYTHONPATH": str(ROOT)} | more
        )
        program = [*PYTHON, "-m", "tests.app.watched_window", *arguments]
        process = stack.enter_context(subprocess.Popen(program, cwd=tmp_path, env=environment))
        stack.callback(process.kill)
        return User(process, environment)

    with ExitStack() as stack:
        yield launch


class User:
    def __init__(self, process, environment):
        self.process, self.environment = process, environment

    def until(self, holds):
        state_file, deadline = Path(self.environment["WINDOW_NOTE"]), time.monotonic() + TIMEOUT
        while self.process.poll() is None and time.monotonic() < deadline:
            if state_file.exists() and holds(state := json.loads(state_file.read_text())):
                return state
            time.sleep(0.01)
        pytest.fail(f"the window ended or hangs (status {self.process.poll()})")

    def look(self):
        """Waits until the window is idle. A running world may keep moving."""
        frames = self.until(lambda state: True)["frames"]
        return self.until(
            lambda state: (
                state["frames"] > frames + 5 and not state["busy"] and (state["running"] or not state["moving"])
            )
        )

    def send(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def do(self, *words):
        self.send(*words)
        return self.look()

    def within_one_frame(self, *words):
        hold_file = Path(self.environment["WINDOW_NOTE"]).with_suffix(".hold")
        hold_file.with_suffix(".held").unlink(missing_ok=True)
        hold_file.touch()
        self.until(lambda state: hold_file.with_suffix(".held").exists())
        self.send(*words)
        hold_file.unlink()
        return self.look()

    def move(self, target):
        state = self.look()
        target = point_on(state["widget_rects"], target) if isinstance(target, str) else target
        return "mousemove", *np.round(np.add(target, state["corner"])).astype(int)

    def point(self, target):
        self.do(*self.move(target))

    def click(self, target, button=1):
        self.point(target)
        return self.do("click", button)

    def drag(self, start, end):
        self.point(start)
        self.do("mousedown", 1)
        self.point(end)
        self.do("mouseup", 1)

    def save(self, keys, name):
        if "Export..." in self.do("key", keys)["widget_rects"]:
            self.do("key", "Return")
        self.until(lambda state: "##file name" in state["widget_rects"])
        self.do("type", name)
        self.do("key", "Return")
        self.until(lambda state: "##file name" not in state["widget_rects"] and not state["busy"])


def test_a_pupil_builds_a_tree_and_it_grows_again_without_a_window(launch, tmp_path):
    as_on_macos = {"MESA_GL_VERSION_OVERRIDE": "4.1FC"}  # a core profile with nothing deprecated
    user = launch(**{} if "WINDOW_PYTHON" in os.environ else as_on_macos)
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
    user.do("keydown", "w")
    assert user.do("keyup", "w")["eye"] != before

    user.send("key", "space")
    user.until(lambda state: state["step"] > 70)
    user.send("key", "space")
    shown = user.until(lambda state: not (state["running"] or state["moving"]))
    user.save("ctrl+s", "pupil")
    user.save("ctrl+e", "pupil")
    user.save("ctrl+p", "pupil")
    user.send("key", "ctrl+q")
    assert user.process.wait(TIMEOUT) == 0

    regrown = json.loads(command("run", "pupil.yaml", "--json", folder=tmp_path).stdout)
    assert (regrown["step"], regrown["counts"]) == (shown["step"], shown["counts"])
    assert regrown["metrics"]["made"] - regrown["counts"]["wood"] in (15, 31)
    limbs = shown["counts"]["wood"] - 1  # the first joined block only marks where the second starts
    assert len(trimesh.load(tmp_path / "pupil.glb").geometry["wood"].faces) == 12 * limbs
    pixels = np.asarray(Image.open(tmp_path / "pupil.png"), float)
    assert (pixels[..., 0] > pixels[..., 2] + 40).mean() > 0.005
    assert list((tmp_path / "data" / "sgsandbox" / "unsaved").iterdir()) == []


def test_a_curve_drawn_with_the_pointer_is_covered_without_a_window(launch, tmp_path):
    user = launch()
    user.click("Empty ground")
    ground = np.array(user.click("##pen")["origin"])
    user.point(ground)
    user.do("mousedown", 1)
    for offset in ((60, 30), (120, 0), (60, -30), (3, -2)):
        user.point(ground + offset)
    user.do("mouseup", 1)
    user.click("##cover it with")
    user.click("gem")
    shown = user.until(lambda state: state["counts"]["gem"])
    user.save("ctrl+s", "ring")
    saved = sg.load(tmp_path / "ring.yaml")
    points = saved.forms["guide"].curve
    assert points[0] == points[-1] and sg.World(saved).count("gem") == shown["counts"]["gem"] > 10


def test_drags_start_and_end_where_the_button_did_although_all_happens_in_one_frame(launch, tmp_path):
    (tmp_path / "box.yaml").write_text("templates: {box: {size: 4}}\nstart: box\nsteps: 0\ncamera: {distance: 60}")
    user = launch("open", "box.yaml")
    user.point((600, 100))
    state = user.do("key", "r")
    has_taskbar = "WINDOW_PYTHON" not in os.environ  # Wine reports none, and elsewhere one is allowed for
    assert state["size"][0] == 1280 and (state["size"][1] < 768 - 100 if has_taskbar else state["size"][1] == 720)
    box, beside = np.array(state["origin"]), np.array([200, 0])
    drag = (*user.move(box), "mousedown", 1, *user.move(box + beside), "mouseup", 1, *user.move(box - beside))
    after = user.within_one_frame(*drag)
    position = sg.loads(after["text"]).start[0].position
    assert after["eye"] == state["eye"] and 8 < np.linalg.norm(position) < 16


def test_a_held_key_acts_once(launch, tmp_path):
    (tmp_path / "row.yaml").write_text("templates: [box]\nstart: {template: box, count: 9}\ncamera: {distance: 30}")
    user = launch("open", "row.yaml")
    user.point(user.look()["origin"])
    user.do("key", "r")
    for key, left in (("Delete", 8), ("minus", 7)):
        user.send("keydown", key, "sleep", 1.5)  # X repeats it meanwhile
        assert user.do("keyup", key)["counts"] == {"box": left}


def test_text_goes_to_and_from_other_programs(launch, desktop):
    user = launch("open", "wall")
    text = user.click("YAML")["text"]
    user.click((1000, 300))
    user.do("key", "ctrl+a")
    user.do("key", "ctrl+c")
    xclip = ["xclip", "-selection", "clipboard"]
    assert subprocess.check_output([*xclip, "-o"], env=user.environment, text=True).strip() == text.strip()
    subprocess.run(xclip, input="name: Мост\r\nsteps: 3".encode(), env=user.environment, check=True)
    user.do("key", "ctrl+v")
    assert user.until(lambda state: state["text"] != text)["text"] == "name: Мост\nsteps: 3\n"


def test_the_systems_dialog_chooses_a_file_and_ours_can_take_over(launch, tmp_path):
    (tmp_path / "bin").mkdir()
    zenity = tmp_path / "bin" / "zenity"
    zenity.write_text(f"#!/bin/sh\necho \"$@\" > asked\necho '{tmp_path}/my wall'")
    zenity.chmod(0o755)
    user = launch("open", "wall", system_dialogs=True, PATH=f"{zenity.parent}:{os.environ['PATH']}")
    user.point((600, 300))
    user.do("key", "r")
    user.send("key", "ctrl+s")
    user.until(lambda state: state["path"] == "my wall.yaml")
    assert all(word in (tmp_path / "asked").read_text() for word in ("--save", "wall.yaml", "*.sgworld"))

    zenity.write_text("#!/bin/sh\necho $$ > waiting.new\nmv waiting.new waiting\nexec sleep 3600")
    user.send("key", "ctrl+o")
    user.until(lambda state: (tmp_path / "waiting").exists())
    dialog = psutil.Process(int((tmp_path / "waiting").read_text()))
    assert "##file name" in user.click("Choose here instead")["widget_rects"]
    user.until(lambda state: not dialog.is_running() or dialog.status() == psutil.STATUS_ZOMBIE)


def test_doctor(desktop):
    report = command("doctor", **desktop).stdout
    assert report.count(": ok") == 4 and all(word in report for word in ("Python 3.", "panda3d 1.", "OpenGL "))
    without_display = command("doctor", XDG_DATA_HOME=desktop["XDG_DATA_HOME"])
    assert without_display.returncode == 1 and "Window: FAILED. There is no display" in without_display.stdout


def test_an_old_graphics_driver_gets_a_remedy(desktop):
    result = command("open", "tree", MESA_GL_VERSION_OVERRIDE="3.2", **desktop)
    assert result.returncode == 1
    message, cause, *_ = [line for line in result.stderr.splitlines() if not line.startswith("Xlib")]
    assert message.startswith("Drawing needs OpenGL 3.3") and cause.startswith("Driver: ") and "OpenGL 3.2" in cause
