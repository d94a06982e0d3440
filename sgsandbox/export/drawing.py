"""A picture or a film, whichever a file's name asks for."""

from pathlib import Path

from sgsandbox.export.image.film import film_work
from sgsandbox.export.image.options import PictureOptions, check_request, is_film
from sgsandbox.export.image.picture import picture_work
from sgsandbox.export.progress import Work
from sgsandbox.export.source import ExportSource
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device


def drawing_work(
    source: ExportSource,
    path: Path,
    options: PictureOptions,
    *,
    device: Device | None = None,
    camera: Camera | None = None,
) -> Work:
    """With no `device`, it opens one of its own. A `camera` takes the place of the grammar's."""
    check_request(path, options)
    yield from (film_work if is_film(path) else picture_work)(source, path, options, device, camera)
