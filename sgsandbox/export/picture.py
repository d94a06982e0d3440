"""PNG and JPEG."""

from pathlib import Path
from typing import BinaryIO

from PIL import Image

from sgsandbox.errors import InputError
from sgsandbox.export.imaging.options import PICTURE_SIZE, PictureOptions, check_request, is_film
from sgsandbox.export.imaging.photographer import photographer_for
from sgsandbox.export.imaging.staging import Stage, staged
from sgsandbox.export.imaging.stills import write_still
from sgsandbox.export.imaging.work import Work, finish
from sgsandbox.export.subject import Subject
from sgsandbox.files import replacing
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device, offscreen_device

_TASK = "Drawing"


def check_graphics() -> None:
    with offscreen_device():
        pass


def photograph(
    device: Device | None,
    subject: Subject,
    size: tuple[int, int],
    camera: Camera | None = None,
    *,
    options: PictureOptions | None = None,
) -> Image.Image:
    """A picture in memory. An empty world shows its ground."""
    stage = staged(subject, options or PictureOptions(), size, camera)
    with photographer_for(device, stage) as photographer:
        picture = Image.new(photographer.mode, size)
        for piece in photographer.pieces(stage.camera):
            picture.paste(piece.image, piece[:2])
        return picture


def _drawing(stage: Stage, subject: Subject, suffix: str, stream: BinaryIO, device: Device | None) -> Work:
    with photographer_for(device, stage) as photographer:
        yield _TASK, 0.0
        for part in write_still(photographer, stage.camera, suffix, subject.recipe, stream):
            yield _TASK, part


def picture_work(
    subject: Subject, path: Path, options: PictureOptions, *, device: Device | None = None, camera: Camera | None = None
) -> Work:
    """Yields after each tile. The file appears only when it has run to its end."""
    if is_film(path):
        raise InputError(f"Cannot write {path} as one picture: its name is that of a film. Use a name like tree.png.")
    check_request(path, options)
    stage = staged(subject, options, options.size_for(path), camera)
    stage.refuse_if_empty()
    with replacing(path) as stream:
        yield from _drawing(stage, subject, path.suffix, stream, device)


def write_picture(
    subject: Subject, path: Path, options: PictureOptions, *, device: Device | None = None, camera: Camera | None = None
) -> None:
    finish(picture_work(subject, path, options, device=device, camera=camera), subject.progress)


def write(subject: Subject, stream: BinaryIO) -> None:
    """A PNG with no options. An empty world shows its ground."""
    stage = staged(subject, PictureOptions(), PICTURE_SIZE, None)
    finish(_drawing(stage, subject, ".png", stream, None), subject.progress)
