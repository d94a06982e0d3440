"""PNG."""

import warnings
from typing import BinaryIO

from PIL import Image

from sgsandbox.errors import WorldWarning
from sgsandbox.export.subject import Subject, artefact
from sgsandbox.geometry.solids import Solids, half_extents
from sgsandbox.grammar.loading import Grammar
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device, offscreen_device
from sgsandbox.render.renderer import Renderer

SIZE = (1600, 1200)
_OVERSAMPLING = 2


def check_graphics() -> None:
    with offscreen_device():
        pass


def _worth_framing(grammar: Grammar, solids: Solids) -> Solids:
    """What was built, unless it is only a perch for a flock, and not what the ground hides."""
    built = artefact(grammar, solids)
    chosen = built if 2 * len(built.shape) >= len(solids.shape) else solids
    if not grammar.world.ground or grammar.world.wraps:
        return chosen
    shown = chosen.center[:, 2] + half_extents(chosen)[:, 2] > 0
    if 4 * (~shown).sum() > len(shown):
        message = f"The ground hides {(~shown).sum():,} things. To see them, set world.ground to false."
        warnings.warn(message, WorldWarning, stacklevel=2)
    return chosen.select(shown)


def photograph(device: Device, subject: Subject, size: tuple[int, int], camera: Camera | None = None) -> Image.Image:
    grammar, solids = subject.grammar, subject.solids()
    built = _worth_framing(grammar, solids) if camera is None else solids
    with Renderer(device, grammar) as renderer:
        renderer.scene.show("all", solids, lit=built)
        renderer.show_stains(subject.stains())
        camera = camera or Camera.of(grammar, built, size[0] / size[1])
        return renderer.capture(camera, (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING)).reduce(_OVERSAMPLING)


def write(subject: Subject, stream: BinaryIO) -> None:
    with offscreen_device() as device:
        photograph(device, subject, SIZE).save(stream, "PNG")
