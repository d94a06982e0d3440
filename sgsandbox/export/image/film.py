"""Films: which moment each frame shows, and the order in which the frames are played."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sgsandbox.errors import warn_at_caller
from sgsandbox.export.image.between_steps import Moment, source_between
from sgsandbox.export.image.capture import open_capture
from sgsandbox.export.image.film_camera import FilmCamera
from sgsandbox.export.image.scene_setup import SceneSetup, extreme_solids, set_up_scene
from sgsandbox.export.image.video import open_frame_writer
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import Output
from sgsandbox.export.progress import Work
from sgsandbox.export.source import ExportSource, Growth
from sgsandbox.geometry.solids import Solids, joined
from sgsandbox.grammar.formula import uses
from sgsandbox.grammar.limits import COORDINATE
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.schema.film_time import at_time, written_at_time
from sgsandbox.grammar.schema.kinds import Settings
from sgsandbox.grammar.schema.look import OPTICS, CameraSettings
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

_TASK, _EXTENT_TASK = "Filming", "Finding the frame"
_LONGEST_GROWTH, _ONE_MOVE = 10, 6  # seconds, unless the frames are given
_EXTENT_SHARE = 0.1
_MAX_SAMPLED = 100  # steps


def _times(frames: int, options: ExportOptions, *, is_closed: bool) -> list[float]:
    """A film that ends as it begins leaves out its end, which would show twice when it repeats."""
    is_endless = is_closed and not (options.hold or options.loop)
    even = np.arange(frames) / frames if is_endless else np.linspace(1, 0, frames)[::-1]
    return [float(time) for time in (even * even * (3 - 2 * even) if options.ease else even)]


def _playing_order(frames: int, options: ExportOptions, fps: float) -> list[int]:
    held = round((options.hold or 0) * fps)
    return [*[0] * held, *range(frames), *[frames - 1] * held, *(range(frames - 2, 0, -1) if options.loop else ())]


def _find_extents(growth: Growth, frames: int) -> Generator[tuple[str, float], None, dict[float, Solids]]:
    """By time, the solids that reach farthest, since a flock may end far from where it has been."""
    steps = set(np.linspace(growth.last_step, 0, min(frames, _MAX_SAMPLED)).round().astype(int).tolist())
    found = {}
    style: object = None
    for step, source in enumerate(growth.sources()):
        time = step / max(growth.last_step, 1)
        if step in steps:
            found[time] = extreme_solids(source)
        before, style = style, (source.grammar.camera, source.grammar.look)
        if before and before != style and step < growth.last_step:
            warn_at_caller(
                "The camera or the look was changed during the run, and the whole film has the last one. "
                "To change it in a film, use a formula of time, as in azimuth: 90 * time."
            )
        yield _EXTENT_TASK, _EXTENT_SHARE * time
    return found


def _growing(growth: Growth, times: Sequence[float], *, glides: bool) -> Iterator[ExportSource | None]:
    """What each frame shows, and None for each step, so that many steps between two frames can be cancelled."""
    wanted = np.round(np.multiply(times, growth.last_step), 6 if glides else 0)
    before = None
    for step, source in enumerate(growth.sources()):
        due = wanted[(step - 1 < wanted) & (wanted <= step)]
        now = Moment.of(source) if (wanted != step)[abs(wanted - step) < 1].any() else None
        for at in due.tolist():
            yield source_between(before, now, at - step + 1) if before and now and at < step else source
        before = now
        yield None


def _recipe_of(setup: SceneSetup, camera: Camera, time: float, source: ExportSource) -> str:
    """A film's camera is not the one that would frame this moment, so the recipe stores it."""
    grammar = setup.grammar
    view: dict[str, Plain] = {
        "azimuth": str(camera.azimuth),
        "elevation": str(camera.elevation),
        "orthographic": str(camera.orthographic).lower(),
    }
    if max(camera.distance, *map(abs, camera.target)) <= COORDINATE:
        view |= {"target": [*map(str, camera.target)], "distance": str(camera.distance)}
    if lead := grammar.camera.light_azimuth - setup.camera.azimuth:
        view["lit_from"] = str(camera.azimuth + lead)
    view |= {key: str(getattr(camera, key)) for key in OPTICS if getattr(grammar.camera, key)}
    look = grammar.look if isinstance(grammar.look, str) else to_plain(grammar.written.entries["look"])
    return source.styled_recipe({"look": written_at_time(look, grammar.look, time), "camera": view})


def _numbers_in(value: object, key: str = "") -> list[float]:
    if isinstance(value, Settings):
        return [number for name, part in vars(value).items() for number in _numbers_in(part, name)]
    if isinstance(value, tuple):
        return [number for part in value for number in _numbers_in(part)]
    return [value % 360 if key == "azimuth" else value] if isinstance(value, int | float) else []


def _is_closed(cameras: FilmCamera, look: object) -> bool:
    first, last = (np.hstack([each.eye, each.target, each.lens, each.focus or 0]) for each in map(cameras.at, (0, 1)))
    before, after = (_numbers_in(at_time(look, time)) for time in (0, 1))
    return bool(np.allclose(first, last, atol=1e-6) and np.allclose(before, after, atol=1e-6))


def _warn_of_unused(wanted: CameraSettings, options: ExportOptions, *, changes: bool) -> None:
    if wanted.follow and options.film != "growth":
        warn_at_caller(f"camera.follow does nothing in a {options.film} film.")
    if options.film == "still" and not changes:
        message = "Nothing moves in this film. Give the camera marks, or a formula such as azimuth: 360 * time."
        warn_at_caller(message)


def film_work(source: ExportSource, output: Output, device: Device | None, camera: Camera | None) -> Work:
    """Yields after each step, and each tile of each frame. Nothing appears until it has run to its end."""
    options, fps, turns = output.options, output.fps, output.options.film == "turntable"
    growth, camera = source.growth if options.film == "growth" else None, None if options.view else camera
    frames = options.frames or round(_ONE_MOVE * fps)
    if growth and not options.frames:
        one_a_step = min(growth.last_step + 1, round(_LONGEST_GROWTH * fps))
        frames = max(frames, one_a_step) if source.grammar.camera.moves and not options.view else one_a_step
    extents = (yield from _find_extents(growth, frames)) if growth else {}
    extra_solids = joined([*extents.values()]) if growth else None
    setup = set_up_scene(source, options, output.size, camera, extra_solids=extra_solids, turntable=turns)
    look, wanted = setup.grammar.look, setup.grammar.camera
    changes = wanted.moves or uses((look, wanted), "time")
    if options.view and source.grammar.camera.moves:
        warn_at_caller("The view replaces the grammar's moving camera. Leave it out to keep that.")
    _warn_of_unused(wanted, options, changes=changes or source.grammar.camera.moves)
    cameras = FilmCamera(setup, extents, is_given=camera is not None, turns=turns)
    is_closed = turns or (not growth and changes and _is_closed(cameras, look))
    times, begun = _times(frames, options, is_closed=is_closed), _EXTENT_SHARE if growth else 0.0
    glides = options.ease or frames > (growth.last_step + 1 if growth else math.inf)
    yield _TASK, begun
    order, done = _playing_order(frames, options, fps), 0
    with open_capture(device, setup) as capture, open_frame_writer(output, capture, order) as write_frame:
        for shown in _growing(growth, times, glides=glides) if growth else [source] * frames:
            if shown is None:
                yield _TASK, begun + (1 - begun) * done / frames
                continue
            time = times[done]
            view = cameras.at(time)
            capture.renderer.apply_settings(replace(shown.grammar, look=at_time(look, time), camera=wanted))
            capture.renderer.sun_turn = view.azimuth - setup.camera.azimuth
            if growth:
                capture.show(shown, setup)
            for fraction in write_frame(view, partial(_recipe_of, setup, view, time, shown)):
                yield _TASK, begun + (1 - begun) * (done + fraction) / frames
            done += 1
