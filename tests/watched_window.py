"""Runs the real command line, and notes after every frame where things are on the screen."""

import json
import os
from pathlib import Path

from window_driver import record_widgets

from sgsandbox.app.window import Window
from sgsandbox.cli import main

spots = record_widgets(setattr)
draw_frame = Window.frame
frames = 0


def frame(window, seconds):
    global frames
    drew, studio, frames = draw_frame(window, seconds), window.studio, frames + 1
    state = {
        "frames": frames,
        "spots": spots,
        "calm": not (studio.session.runner.busy or studio.tasks or (studio.viewport.goal and not studio.in_gallery)),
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
main()
