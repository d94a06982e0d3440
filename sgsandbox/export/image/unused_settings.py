"""Telling the user of the settings that a picture cannot show."""

from collections.abc import Iterator
from typing import Any

from sgsandbox.errors import warn_at_caller
from sgsandbox.export.options import ExportOptions
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.lighting import LookSettings, in_full
from sgsandbox.grammar.schema.phrases import format_list
from sgsandbox.render.camera import Camera

_NOT_FLAT = ("lights", "exposure", "fog", "glow", "bloom", "vignette")


def _unused(grammar: DocumentSettings, camera: Camera, options: ExportOptions) -> Iterator[str]:
    given = grammar.look if isinstance(grammar.look, LookSettings) else LookSettings()
    if in_full(grammar.look).preset == "pixel":
        owners: tuple[Any, ...] = (*grammar.templates.values(), *grammar.links.values())
        found = {key: getattr(given, key) for key in _NOT_FLAT} | {
            "the fine quality": options.quality == "fine",
            "softness": given.sun and given.sun.softness,
            "mirror": given.ground == "mirror",
            "opacity": any(0 < each.opacity < 1 for each in owners),
            "roughness": any(each.roughness is not None for each in owners),
        }
        if keys := [key for key, value in found.items() if value]:
            yield f"The pixel look is flat, so it leaves out {format_list(keys)}. Use another preset."
    if camera.aperture and camera.orthographic:
        yield "An orthographic view is sharp all over, whatever camera.aperture is. Set camera.orthographic to false."
    elif camera.aperture and options.quality != "fine":
        yield "Only a fine picture shows the blur of camera.aperture. Set the quality to fine."
    elif camera.focus and not camera.aperture:
        yield "camera.focus does nothing without camera.aperture. Add one, such as 2.8."
    if options.transparent and given.background:
        yield "A transparent picture leaves out look.background."
    if given.ground not in (None, "none") and (not grammar.world.ground or grammar.world.wraps):
        yield "look.ground does not show, since this world has no ground. See world.ground."
    if camera.orthographic and grammar.camera.lens and not grammar.camera.distance:
        yield "An orthographic view has no lens. Set camera.orthographic to false."


def warn_of_unused(grammar: DocumentSettings, camera: Camera, options: ExportOptions) -> None:
    for message in _unused(grammar, camera, options):
        warn_at_caller(message)
