"""Runs the real command line, and records after every frame where things are on the screen."""

import json
import os
import time
from pathlib import Path

from devtools.window_driver import record_widgets
from sgsandbox.app.model import user_data
from sgsandbox.app.window import Window
from sgsandbox.cli import main

widget_rects = record_widgets(setattr)
draw_frame = Window.frame
frames = 0


def frame(window, seconds):
    global frames
    while Path(os.environ["WINDOW_NOTE"]).with_suffix(".hold").exists():  # a frame as slow as the test wants
        Path(os.environ["WINDOW_NOTE"]).with_suffix(".held").touch()
        time.sleep(0.01)
    drew, app, frames = draw_frame(window, seconds), window.app, frames + 1
    state = {
        "frames": frames,
        "widget_rects": widget_rects,
        "running": app.session.running,
        "busy": bool(window.events._queue or app.tasks),  # noqa: SLF001
        "moving": bool(app.session.runner.busy or (app.viewport.goal and not app.in_gallery)),
        "corner": list(app.device.output.get_properties().origin),
        "size": list(app.device.output.get_size()),
        "text": app.document.invalid_text or app.grammar.source.text,
        "path": app.document.path and app.document.path.name,
        "dialog": app.dialog is not None,
        "origin": app.viewport.project(app.viewport.camera.eye * 0).tolist(),
        "thing": app.inspected and app.viewport.project(app.inspected.position).tolist(),
        "eye": app.viewport.camera.eye.tolist(),
        "step": app.session.frame.step,
        "counts": app.session.frame.counts,
    }
    state_file = Path(os.environ["WINDOW_NOTE"])
    state_file.with_suffix(".new").write_text(json.dumps(state))
    state_file.with_suffix(".new").replace(state_file)
    return drew


Window.frame = frame
user_data.user_data_path = lambda name: Path(os.environ["XDG_DATA_HOME"], name)  # also on Windows
main()
