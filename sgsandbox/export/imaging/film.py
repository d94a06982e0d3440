"""Films of a world's growth, and turntables."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.imaging.options import PictureOptions, check_request, is_film
from sgsandbox.export.imaging.photographer import Photographer, photographer_for
from sgsandbox.export.imaging.reels import reel_for
from sgsandbox.export.imaging.staging import Stage, staged
from sgsandbox.export.imaging.work import Work, finish
from sgsandbox.export.subject import Subject
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

_TASK = "Filming"
_LONGEST_GROWTH, _ONE_TURN = 10, 6  # seconds, unless the frames are given


class Growth(NamedTuple):
    """`subject_at` is asked for steps from 0 to `last_step` in rising order, so one world that runs forward serves."""

    subject_at: Callable[[int], Subject]
    last_step: int


# Each sets the scene for its frames in turn, and yields the camera and what it sees.
_Shots = Iterator[tuple[Camera, Subject]]


def _growing(photographer: Photographer, stage: Stage, growth: Growth, first: Subject, frames: int) -> _Shots:
    shown, subject = None, first
    for step in np.linspace(growth.last_step, 0, frames).round().astype(int)[::-1].tolist():
        if step != shown:
            shown, subject = step, growth.subject_at(step) if step else first
            photographer.show(subject, stage)
        yield stage.camera, subject


def _turning(photographer: Photographer, stage: Stage, subject: Subject, frames: int) -> _Shots:
    """The sun goes round with the camera, so it is the artefact that seems to turn."""
    for frame in range(frames):
        photographer.renderer.sun_turn = turn = 360 * frame / frames
        yield stage.camera.orbited(turn, 0), subject


def film_work(
    subject: Subject,
    path: Path,
    options: PictureOptions,
    growth: Growth | None = None,
    *,
    device: Device | None = None,
    camera: Camera | None = None,
) -> Work:
    """Yields after each tile of each frame. Nothing appears until it has run to its end.

    `subject` is the grown world. With no `growth`, the film is a turntable.
    """
    if not is_film(path):
        raise InputError(f"Cannot write {path} as a film. Use a name like tree.mp4, tree.gif or frame-####.png.")
    check_request(path, options)
    if options.film == "growth" and growth is None:
        raise InputError("The growth of this world cannot be filmed, since its past is not known. Film a turntable.")
    growth = None if options.film == "turntable" else growth
    size, fps = options.size_for(path), options.fps_for(path)
    yield _TASK, 0.0
    if growth:
        frames = options.frames or min(growth.last_step + 1, round(_LONGEST_GROWTH * fps))
        first = growth.subject_at(0)
        stage = staged(subject, options, size, camera, also=first)
    else:
        frames = options.frames or round(_ONE_TURN * fps)
        stage = staged(subject, options, size, camera, circling=True)
    with photographer_for(device, stage) as photographer, reel_for(path, photographer, fps) as shoot:
        if growth:
            shots = _growing(photographer, stage, growth, first, frames)
        else:
            shots = _turning(photographer, stage, subject, frames)
        for frame, (viewer, seen) in enumerate(shots):
            for part in shoot(viewer, seen.recipe):
                yield _TASK, (frame + part) / frames


def write_film(subject: Subject, path: Path, options: PictureOptions, growth: Growth | None = None) -> None:
    finish(film_work(subject, path, options, growth), subject.progress)
