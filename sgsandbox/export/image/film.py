"""Films of a world's growth, and turntables."""

from collections import Counter
from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from sgsandbox.export.image.capture import ImageCapture, open_capture
from sgsandbox.export.image.scene_setup import SceneSetup, extreme_solids, set_up_scene
from sgsandbox.export.image.video import open_frame_writer
from sgsandbox.export.output import Output
from sgsandbox.export.progress import Work
from sgsandbox.export.source import ExportSource, Growth, written_optics, written_style
from sgsandbox.geometry.solids import Solids, joined
from sgsandbox.grammar.limits import COORDINATE
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

_TASK, _EXTENT_TASK = "Filming", "Finding the frame"
_LONGEST_GROWTH, _ONE_TURN = 10, 6  # seconds, unless the frames are given
_EXTENT_SHARE = 0.1
_MAX_SAMPLED = 100  # steps

# Each sets the scene for its frames in turn, and yields the camera and what it sees; None for a step between frames.
_FrameViews = Iterator[tuple[Camera, ExportSource] | None]


def _steps_of(growth: Growth, frames: int) -> Counter[int]:
    """How many frames show each step. The last step always has one."""
    return Counter(np.linspace(growth.last_step, 0, frames).round().astype(int).tolist())


def _find_extent(growth: Growth, frames: int) -> Generator[tuple[str, float], None, Solids]:
    """The solids that reach farthest at any time, since a flock may end far from where it has been."""
    steps, found = _steps_of(growth, min(frames, _MAX_SAMPLED)), []
    for step, source in enumerate(growth.sources()):
        if step in steps:
            found.append(extreme_solids(source))
        yield _EXTENT_TASK, _EXTENT_SHARE * step / max(growth.last_step, 1)
    return joined(found)


def _growth_views(capture: ImageCapture, setup: SceneSetup, growth: Growth, frames: int) -> _FrameViews:
    steps = _steps_of(growth, frames)
    for step, source in enumerate(growth.sources()):
        if step in steps:
            capture.show(source, setup)
            yield from [(setup.camera, source)] * steps[step]
        else:
            yield None


def _turntable_views(capture: ImageCapture, setup: SceneSetup, source: ExportSource, frames: int) -> _FrameViews:
    """The sun orbits with the camera, so it is the artefact that seems to turn."""
    for frame in range(frames):
        capture.renderer.sun_turn = turn = 360 * frame / frames
        yield setup.camera.orbited(turn, 0), source


def _recipe_of(setup: SceneSetup, camera: Camera, source: ExportSource) -> str:
    """A film's camera is not the one that would frame this moment, so the recipe stores it."""
    view: dict[str, Plain] = {
        "azimuth": str(camera.azimuth),
        "elevation": str(camera.elevation),
        "orthographic": str(camera.orthographic).lower(),
    }
    if max(camera.distance, *map(abs, camera.target)) <= COORDINATE:
        view |= {"target": [*map(str, camera.target)], "distance": str(camera.distance)}
    look = setup.grammar.look if isinstance(setup.grammar.look, str) else written_style(setup.grammar, "look")
    return source.styled_recipe({"look": look, "camera": view | written_optics(setup.grammar)})


def film_work(source: ExportSource, output: Output, device: Device | None, camera: Camera | None) -> Work:
    """Yields after each step, and each tile of each frame. Nothing appears until it has run to its end."""
    options = output.options
    growth = None if options.film == "turntable" else source.growth
    size, fps, begun = output.size, output.fps, _EXTENT_SHARE if growth else 0.0
    if growth:
        frames = options.frames or min(growth.last_step + 1, round(_LONGEST_GROWTH * fps))
        setup = set_up_scene(source, options, size, camera, extra_solids=(yield from _find_extent(growth, frames)))
    else:
        frames = options.frames or round(_ONE_TURN * fps)
        setup = set_up_scene(source, options, size, camera, turntable=True)
    yield _TASK, begun
    with open_capture(device, setup) as capture, open_frame_writer(output, capture) as write_frame:
        views = (
            _growth_views(capture, setup, growth, frames)
            if growth
            else _turntable_views(capture, setup, source, frames)
        )
        done = 0
        for view in views:
            for fraction in write_frame(view[0], partial(_recipe_of, setup, *view)) if view else [0.0]:
                yield _TASK, begun + (1 - begun) * (done + fraction) / frames
            done += view is not None
