"""PNG and JPEG."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from sgsandbox.export.image.capture import open_capture
from sgsandbox.export.image.options import NOTEBOOK_SIZE, PictureOptions
from sgsandbox.export.image.scene_setup import SceneSetup, set_up_scene
from sgsandbox.export.image.stills import write_still
from sgsandbox.export.progress import Work, finish
from sgsandbox.export.source import ExportSource
from sgsandbox.files import replacing
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

_TASK = "Drawing"
_DEFAULTS = PictureOptions()


def render_image(
    device: Device | None, source: ExportSource, size: tuple[int, int], camera: Camera | None = None
) -> Image.Image:
    setup = set_up_scene(source, _DEFAULTS, size, camera)
    with open_capture(device, setup) as capture:
        picture = Image.new(capture.mode, size)
        for _ in capture.fill(picture, setup.camera):
            pass
        return picture


def _drawing(setup: SceneSetup, source: ExportSource, suffix: str, stream: BinaryIO, device: Device | None) -> Work:
    yield _TASK, 0.0
    with open_capture(device, setup) as capture:
        for part in write_still(capture, setup.camera, suffix, source.recipe, stream):
            yield _TASK, part


def picture_work(
    source: ExportSource, path: Path, options: PictureOptions, device: Device | None, camera: Camera | None
) -> Work:
    """Yields after each tile. The file appears only when it has run to its end."""
    setup = set_up_scene(source, options, options.size_for(path), camera)
    with replacing(path) as stream:
        yield from _drawing(setup, source, path.suffix, stream, device)


def png_bytes(source: ExportSource, options: PictureOptions = _DEFAULTS) -> bytes:
    """For a notebook."""
    stream, setup = BytesIO(), set_up_scene(source, options, options.size or NOTEBOOK_SIZE, None)
    finish(_drawing(setup, source, ".png", stream, None), source.progress)
    return stream.getvalue()
