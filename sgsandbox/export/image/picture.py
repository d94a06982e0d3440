"""PNG and JPEG."""

from collections.abc import Callable, Iterator
from io import BytesIO
from typing import BinaryIO

from PIL import Image

from sgsandbox.export.image.capture import ImageCapture, ImageTile, open_capture
from sgsandbox.export.image.png import PngWriter
from sgsandbox.export.image.scene_setup import SceneSetup, set_up_scene
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import Output
from sgsandbox.export.progress import Work, finish
from sgsandbox.export.source import ExportSource
from sgsandbox.files import replacing
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

_TASK = "Drawing"
_DEFAULTS = ExportOptions()
_NOTEBOOK_SIZE = (800, 600)
_PIXELS_AT_ONCE = 2_000_000  # that are compressed between two yields
_Writer = Callable[[ImageCapture, Camera, Callable[[], str], BinaryIO], Iterator[float]]


def write_png(capture: ImageCapture, camera: Camera, recipe: Callable[[], str], stream: BinaryIO) -> Iterator[float]:
    """Yields the fraction done. Holds only one row of tiles."""
    mode, width = capture.mode, capture.size[0]
    writer = PngWriter(stream, capture.size, mode, recipe())
    rows = max(1, _PIXELS_AT_ONCE // width)
    for tile in capture.tiles(camera):
        if not isinstance(tile, ImageTile):
            yield tile
            continue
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


def write_jpeg(capture: ImageCapture, camera: Camera, recipe: Callable[[], str], stream: BinaryIO) -> Iterator[float]:
    picture = Image.new(capture.mode, capture.size)
    yield from capture.fill(picture, camera)
    picture.save(stream, "JPEG", quality=93, subsampling="4:4:4")


def render_image(
    device: Device | None,
    source: ExportSource,
    size: tuple[int, int],
    camera: Camera | None = None,
    options: ExportOptions = _DEFAULTS,
) -> Image.Image:
    setup = set_up_scene(source, options, size, camera)
    with open_capture(device, setup) as capture:
        picture = Image.new(capture.mode, size)
        for _ in capture.fill(picture, setup.camera):
            pass
        return picture


def _drawing(setup: SceneSetup, source: ExportSource, write: _Writer, stream: BinaryIO, device: Device | None) -> Work:
    yield _TASK, 0.0
    with open_capture(device, setup) as capture:
        for fraction in write(capture, setup.camera, source.recipe, stream):
            yield _TASK, fraction


def picture_work(source: ExportSource, output: Output, device: Device | None, camera: Camera | None) -> Work:
    """Yields after each tile. The file appears only when it has run to its end."""
    setup = set_up_scene(source, output.options, output.size, camera)
    with replacing(output.path) as stream:
        yield from _drawing(setup, source, output.format.load_writer(), stream, device)


def png_bytes(source: ExportSource, options: ExportOptions = _DEFAULTS) -> bytes:
    """For a notebook."""
    stream, setup = BytesIO(), set_up_scene(source, options, options.size or _NOTEBOOK_SIZE, None)
    finish(_drawing(setup, source, write_png, stream, None), source.progress)
    return stream.getvalue()
