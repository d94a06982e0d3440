"""PNG."""

from typing import BinaryIO

from PIL import Image

from sgsandbox.export.subject import Subject, artefact
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device, offscreen_device
from sgsandbox.render.renderer import Renderer

SIZE = (1600, 1200)
_OVERSAMPLING = 2


def check_graphics() -> None:
    with offscreen_device():
        pass


def photograph(device: Device, subject: Subject, size: tuple[int, int], camera: Camera | None = None) -> Image.Image:
    grammar, solids = subject.grammar, subject.solids()
    built = artefact(grammar, solids)
    with Renderer(device, grammar) as renderer:
        renderer.scene.show("all", solids, lit=built)
        camera = camera or Camera.of(grammar, built, size[0] / size[1])
        return renderer.capture(camera, (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING)).reduce(_OVERSAMPLING)


def write(subject: Subject, stream: BinaryIO) -> None:
    with offscreen_device() as device:
        photograph(device, subject, SIZE).save(stream, "PNG")
