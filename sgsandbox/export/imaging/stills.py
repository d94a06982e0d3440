"""One picture into a stream."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from PIL import Image

from sgsandbox.export.imaging.photographer import Photographer
from sgsandbox.export.imaging.png import PngWriter
from sgsandbox.render.camera import Camera

_PIXELS_AT_ONCE = 2_000_000  # that are compressed between two yields


def _write_png(photographer: Photographer, camera: Camera, recipe: str, stream: BinaryIO) -> Iterator[float]:
    """Holds only one row of pieces."""
    mode, width = photographer.mode, photographer.size[0]
    writer = PngWriter(stream, photographer.size, mode, recipe)
    rows = max(1, _PIXELS_AT_ONCE // width)
    for piece in photographer.pieces(camera):
        if piece.left == 0:
            band = Image.new(mode, (width, piece.image.height))
        band.paste(piece.image, (piece.left, 0))
        yield piece.done
        if piece.left + piece.image.width == width:
            for top in range(0, band.height, rows):
                if top:
                    yield piece.done
                writer.add(band.crop((0, top, width, min(top + rows, band.height))))
    writer.finish()


def write_still(
    photographer: Photographer, camera: Camera, suffix: str, recipe: Callable[[], str], stream: BinaryIO
) -> Iterator[float]:
    """Yields the part that is done."""
    if suffix.lower() == ".png":
        yield from _write_png(photographer, camera, recipe(), stream)
    else:
        picture = Image.new(photographer.mode, photographer.size)
        yield from photographer.fill(picture, camera)
        picture.save(stream, "JPEG", quality=93, subsampling="4:4:4")
