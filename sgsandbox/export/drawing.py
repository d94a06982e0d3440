"""A picture or a film, whichever a file's name asks for."""

from pathlib import Path

from sgsandbox.export.imaging.film import film_work
from sgsandbox.export.imaging.options import PictureOptions, check_request, is_film
from sgsandbox.export.imaging.work import Work
from sgsandbox.export.picture import picture_work
from sgsandbox.export.subject import Subject
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device


def drawing_work(
    subject: Subject, path: Path, options: PictureOptions, *, device: Device | None = None, camera: Camera | None = None
) -> Work:
    """With no `device`, it opens one of its own. A `camera` takes the place of the grammar's."""
    check_request(path, options)
    yield from (film_work if is_film(path) else picture_work)(subject, path, options, device, camera)
