"""Runs the real command line, and notes after every frame where things are on the screen."""

import json
import os
import time
from pathlib import Path

from devtools.window_driver import record_widgets
from sgsandbox.app.model import home
from sgsandbox.app.window import Window
from sgsandbox.cli import main

spots = record_widgets(setattr)
draw_frame = Window.frame
frames = 0


def frame(window, seconds):
    global frames
    while Path(os.environ["WINDOW_NOTE"]).with_suffix(".hold").exists():  # a frame as slow as the test wants
        Path(os.environ["WINDOW_NOTE"]).with_suffix(".held").touch()
        time.sleep(0.01)
    drew, studio, frames = draw_frame(window, seconds), window.studio, frames + 1
    state = {
        "frames": frames,
        "spots": spots,
        "running": studio.session.running,
        "busy": bool(window.events._waiting or studio.tasks),  # noqa: SLF001
        "moving": bool(studio.session.runner.busy or (studio.viewport.goal and not studio.in_gallery)),
        "corner": list(studio.device.output.get_properties().origin),
        "size": list(studio.device.output.get_size()),
        "text": studio.document.draft or studio.grammar.source.text,
        "path": studio.document.path and studio.document.path.name,
        "dialog": studio.dialog is not None,
        "origin": studio.viewport.project(studio.viewport.camera.eye * 0).tolist(),
        "thing": studio.inspected and studio.viewport.project(studio.inspected.position).tolist(),
        "eye": studio.viewport.camera.eye.tolist(),
        "step": studio.session.frame.step,
        "counts": studio.session.frame.counts,
    }
    note = Path(os.environ["WINDOW_NOTE"])
    note.with_suffix(".new").write_text(json.dumps(state))
    note.with_suffix(".new").replace(note)
    return drew


Window.frame = frame
home.user_data_path = lambda name: Path(os.environ["XDG_DATA_HOME"], name)  # also on Windows
main()
