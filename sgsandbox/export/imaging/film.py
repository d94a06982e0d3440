"""Films of a world's growth, and turntables."""

from collections import Counter
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from sgsandbox.export.imaging.options import PictureOptions
from sgsandbox.export.imaging.photographer import Photographer, photographer_for
from sgsandbox.export.imaging.reels import reel_for
from sgsandbox.export.imaging.staging import Stage, outermost, staged
from sgsandbox.export.imaging.work import Work
from sgsandbox.export.subject import Growth, Subject
from sgsandbox.geometry.solids import Solids, joined
from sgsandbox.grammar.limits import COORDINATE
from sgsandbox.grammar.nodes import Plain
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

_TASK, _SURVEY = "Filming", "Finding the frame"
_LONGEST_GROWTH, _ONE_TURN = 10, 6  # seconds, unless the frames are given
_SURVEY_SHARE = 0.1
_MOST_SURVEYED = 100  # steps

# Each sets the scene for its frames in turn, and yields the camera and what it sees; None for a step between frames.
_Shots = Iterator[tuple[Camera, Subject] | None]


def _steps_of(growth: Growth, frames: int) -> Counter[int]:
    """How many frames show each step. The last step always has one."""
    return Counter(np.linspace(growth.last_step, 0, frames).round().astype(int).tolist())


def _survey(growth: Growth, frames: int) -> Generator[tuple[str, float], None, Solids]:
    """The solids that reach farthest at any time, since a flock may end far from where it has been."""
    steps, found = _steps_of(growth, min(frames, _MOST_SURVEYED)), []
    for step, subject in enumerate(growth.subjects()):
        if step in steps:
            found.append(outermost(subject))
        yield _SURVEY, _SURVEY_SHARE * step / max(growth.last_step, 1)
    return joined(found)


def _growing(photographer: Photographer, stage: Stage, growth: Growth, frames: int) -> _Shots:
    steps = _steps_of(growth, frames)
    for step, subject in enumerate(growth.subjects()):
        if step in steps:
            photographer.show(subject, stage)
            yield from [(stage.camera, subject)] * steps[step]
        else:
            yield None


def _turning(photographer: Photographer, stage: Stage, subject: Subject, frames: int) -> _Shots:
    """The sun goes round with the camera, so it is the artefact that seems to turn."""
    for frame in range(frames):
        photographer.renderer.sun_turn = turn = 360 * frame / frames
        yield stage.camera.orbited(turn, 0), subject


def _recipe_of(stage: Stage, camera: Camera, subject: Subject) -> str:
    """A film's camera is not the one that would frame this moment, so the recipe spells it out."""
    view: dict[str, Plain] = {
        "azimuth": str(camera.azimuth),
        "elevation": str(camera.elevation),
        "orthographic": str(camera.orthographic).lower(),
    }
    if max(camera.distance, *map(abs, camera.target)) <= COORDINATE:
        view |= {"target": [*map(str, camera.target)], "distance": str(camera.distance)}
    return subject.styled_recipe({"look": stage.grammar.look, "camera": view})


def film_work(
    subject: Subject, path: Path, options: PictureOptions, device: Device | None, camera: Camera | None
) -> Work:
    """Yields after each step, and each tile of each frame. Nothing appears until it has run to its end."""
    growth = None if options.film == "turntable" else subject.growth
    size, fps, begun = options.size_for(path), options.fps_for(path), _SURVEY_SHARE if growth else 0.0
    if growth:
        frames = options.frames or min(growth.last_step + 1, round(_LONGEST_GROWTH * fps))
        stage = staged(subject, options, size, camera, also=(yield from _survey(growth, frames)))
    else:
        frames = options.frames or round(_ONE_TURN * fps)
        stage = staged(subject, options, size, camera, circling=True)
    yield _TASK, begun
    with photographer_for(device, stage) as photographer, reel_for(path, photographer, fps) as shoot:
        shots = (
            _growing(photographer, stage, growth, frames) if growth else _turning(photographer, stage, subject, frames)
        )
        done = 0
        for shot in shots:
            for part in shoot(shot[0], partial(_recipe_of, stage, *shot)) if shot else [0.0]:
                yield _TASK, begun + (1 - begun) * (done + part) / frames
            done += shot is not None
