"""A whole scene: the growth as animation, with its camera, lights and ground."""

import math
from collections.abc import Iterator
from typing import Any

from pxr import UsdGeom

from sgsandbox.errors import InputError
from sgsandbox.export.growth.recording import GrowthRecording, note_on_thinning, record_growth
from sgsandbox.export.growth.rods import with_rods
from sgsandbox.export.image.scene_setup import set_up_scene
from sgsandbox.export.output import Output
from sgsandbox.export.sizes import caution_if_huge
from sgsandbox.export.source import ExportSource
from sgsandbox.export.usd.curves import add_curves
from sgsandbox.export.usd.instancers import SceneContext, add_instancer, add_shape, frame_counts, instances_of
from sgsandbox.export.usd.prims import child_path, define, identifier, new_stage
from sgsandbox.export.usd.setting import add_setting
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.grammar.schema.lighting import in_full

MOST_SHOWN = 5_000_000
GROWTH_BYTES = 60_000_000  # that the earlier steps may add to a file
_LONGEST_GROWTH = 10  # seconds, as for a film
_RECORDING_SHARE = 0.6
# For an instance, a point of a curve, a hidden instance and a counter. A hidden one is mostly a cost in memory.
_BINARY_BYTES, _TEXT_BYTES = (52, 32, 1, 4), (220, 130, 6, 16)


def _byte_count(recording: GrowthRecording, output: Output, counters: int) -> int:
    instance, point, hidden, counter = _TEXT_BYTES if output.format.suffix == ".usda" else _BINARY_BYTES
    steps, total = recording.steps, 0
    for _, states, is_moving in instances_of(recording):
        shown, rows = int(frame_counts(states, steps).sum()), len(states.key)
        total += (instance + counter * counters) * (shown if is_moving else rows)
        total += 0 if is_moving else hidden * (rows * len(steps) - shown)
    points = sum(int(frame_counts(each.points, steps).sum()) for each in recording.strands.values())
    return total + (point + counter * counters) * points


def _fitted(recording: GrowthRecording, output: Output, counters: int) -> tuple[GrowthRecording, int]:
    least, fitted = _byte_count(recording.thinned(1), output, counters), recording
    while (added := _byte_count(fitted, output, counters) - least) > GROWTH_BYTES:
        fitted = recording.thinned(max(1, math.floor(len(fitted.steps) * min(GROWTH_BYTES / added, 0.9))))
    return fitted, least + added


def _things(context: SceneContext, recording: GrowthRecording, detail: int) -> list[Iterator[None]]:
    library = context.root.GetStage().CreateClassPrim(child_path(context.root, "Shapes"))
    shapes = {
        name: add_shape(
            library, name, recording.meshes.get(name) or unit_mesh(name, detail), is_two_sided=name in recording.meshes
        )
        for name in dict.fromkeys(group.shape for group in recording.groups)
    }
    return [
        *(add_instancer(context, each, shapes[each.group.shape]) for each in instances_of(recording)),
        *(add_curves(context, kind, strands) for kind, strands in recording.strands.items()),
    ]


def scene_stage(source: ExportSource, output: Output) -> tuple[Any, list[str]]:
    """Returns the stage, and notes for the user."""
    grammar, options = source.grammar, output.options
    last_step = source.growth.last_step if source.growth else 0
    frames = options.frames or min(last_step + 1, round(_LONGEST_GROWTH * output.fps))
    counters = grammar.counters
    recording = record_growth(
        source, frames, most_shown=MOST_SHOWN, names=options.templates, counters=counters, share=_RECORDING_SHARE
    )
    if options.templates and not recording.groups and not recording.strands:
        raise InputError(
            f"There is nothing to make a scene of: no thing among {', '.join(options.templates)} has shown. "
            "Choose other templates, or a kind of link."
        )
    if options.strands == "tubes":
        recording = with_rods(recording, lambda: source.progress("Building the scene", _RECORDING_SHARE))
    recording, byte_count = _fitted(recording, output, len(counters))
    lighter = "A .usdc is far lighter." if output.format.suffix == ".usda" else "With --frames 1 it has no growth."
    caution_if_huge(source, output, byte_count, f"{lighter} Fewer --templates make it lighter too.")
    setup = set_up_scene(source, options, output.size, source.camera, is_shaded=False)
    stage, root = new_stage(grammar.title, UsdGeom.Tokens.z)
    times = {step: float(round(step * (frames - 1) / max(last_step, 1))) for step in recording.steps}
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(max(times.values()))
    stage.SetTimeCodesPerSecond(output.fps)
    stage.SetFramesPerSecond(output.fps)
    materials = define(UsdGeom.Scope, root, "Materials").GetPrim()
    add_setting(root, materials, setup)
    names: dict[str, str] = {}
    for name in ("birth_step", *(f"counter_{counter}" for counter in counters)):
        names[identifier(name, names.__contains__)] = name
    context = SceneContext(root, materials, times, names, in_full(setup.grammar.look).glow or 1.0, grammar.world.wraps)
    parts = _things(context, recording, options.detail)
    for number, part in enumerate(parts):
        for frame, _ in enumerate(part):
            done = (number + frame / len(times)) / len(parts)
            source.progress("Building the scene", _RECORDING_SHARE + (1 - _RECORDING_SHARE) * done)
    notes = note_on_thinning(len(times), last_step, options.frames, "so that the file stays light")
    if recording.strands and not options.strands:
        notes.append("Strands are curves, which Blender shows in grey. For their colours there, use --strands tubes.")
    return stage, notes
