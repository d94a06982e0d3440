"""PNG and JPEG."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from sgsandbox.export.imaging.options import NOTEBOOK_SIZE, PictureOptions
from sgsandbox.export.imaging.photographer import photographer_for
from sgsandbox.export.imaging.staging import Stage, staged
from sgsandbox.export.imaging.stills import write_still
from sgsandbox.export.imaging.work import Work, finish
from sgsandbox.export.subject import Subject
from sgsandbox.files import replacing
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

_TASK = "Drawing"
_DEFAULTS = PictureOptions()


def photograph(
    device: Device | None, subject: Subject, size: tuple[int, int], camera: Camera | None = None
) -> Image.Image:
    stage = staged(subject, _DEFAULTS, size, camera)
    with photographer_for(device, stage) as photographer:
        picture = Image.new(photographer.mode, size)
        for _ in photographer.fill(picture, stage.camera):
            pass
        return picture


def _drawing(stage: Stage, subject: Subject, suffix: str, stream: BinaryIO, device: Device | None) -> Work:
    yield _TASK, 0.0
    with photographer_for(device, stage) as photographer:
        for part in write_still(photographer, stage.camera, suffix, subject.recipe, stream):
            yield _TASK, part


def picture_work(
    subject: Subject, path: Path, options: PictureOptions, device: Device | None, camera: Camera | None
) -> Work:
    """Yields after each tile. The file appears only when it has run to its end."""
    stage = staged(subject, options, options.size_for(path), camera)
    with replacing(path) as stream:
        yield from _drawing(stage, subject, path.suffix, stream, device)


def png_bytes(subject: Subject, options: PictureOptions = _DEFAULTS) -> bytes:
    """For a notebook."""
    stream, stage = BytesIO(), staged(subject, options, options.size or NOTEBOOK_SIZE, None)
    finish(_drawing(stage, subject, ".png", stream, None), subject.progress)
    return stream.getvalue()
