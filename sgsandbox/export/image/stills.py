"""One picture into a stream."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from PIL import Image

from sgsandbox.export.image.capture import ImageCapture
from sgsandbox.export.image.png import PngWriter
from sgsandbox.render.camera import Camera

_PIXELS_AT_ONCE = 2_000_000  # that are compressed between two yields


def _write_png(capture: ImageCapture, camera: Camera, recipe: str, stream: BinaryIO) -> Iterator[float]:
    """Holds only one row of tiles."""
    mode, width = capture.mode, capture.size[0]
    writer = PngWriter(stream, capture.size, mode, recipe)
    rows = max(1, _PIXELS_AT_ONCE // width)
    for tile in capture.tiles(camera):
        if tile.left == 0:
            band = Image.new(mode, (width, tile.image.height))
        band.paste(tile.image, (tile.left, 0))
        yield tile.done
        if tile.left + tile.image.width == width:
            for top in range(0, band.height, rows):
                if top:
                    yield tile.done
                writer.add(band.crop((0, top, width, min(top + rows, band.height))))
    writer.finish()


def write_still(
    capture: ImageCapture, camera: Camera, suffix: str, recipe: Callable[[], str], stream: BinaryIO
) -> Iterator[float]:
    """Yields the part that is done."""
    if suffix.lower() == ".png":
        yield from _write_png(capture, camera, recipe(), stream)
    else:
        picture = Image.new(capture.mode, capture.size)
        yield from capture.fill(picture, camera)
        picture.save(stream, "JPEG", quality=93, subsampling="4:4:4")
