"""Pictures of any size from a renderer, a tile at a time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from sgsandbox.export.imaging.staging import Stage
from sgsandbox.export.subject import Subject
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device, offscreen_device
from sgsandbox.render.lens import Size, Tile
from sgsandbox.render.renderer import TILE_MARGIN, Renderer

_TILE_SIDE = 1024  # pixels of the picture
_SMALL = 640 * 480  # pixels in a picture that can afford more samples
_SHADOW_SIDES = (2048, 4096, 8192)


class Piece(NamedTuple):
    """Pieces come row by row from the top left, and those of one row are equally high."""

    left: int
    top: int
    image: Image.Image
    done: float  # the part of the picture that is drawn with this piece


def _even_step(length: int) -> int:
    """The side of equal tiles that cover a length with little to spare."""
    return TILE_MARGIN * math.ceil(length / math.ceil(length / _TILE_SIDE) / TILE_MARGIN)


class Photographer:
    def __init__(self, renderer: Renderer, size: Size, *, transparent: bool) -> None:
        self.renderer, self.size = renderer, size
        self.mode = "RGBA" if transparent else "RGB"
        renderer.transparent = transparent
        renderer.samples = 1 if renderer.look.pixel_rows else 3 if math.prod(size) <= _SMALL else 2
        renderer.shadow_side = next((side for side in _SHADOW_SIDES if side >= 1.5 * max(size)), _SHADOW_SIDES[-1])

    def show(self, subject: Subject, stage: Stage) -> None:
        """Another moment of the staged world, whose templates may have been edited since."""
        self.renderer.stage(replace(subject.grammar, look=stage.grammar.look, camera=stage.grammar.camera))
        self.renderer.scene.set_extra_meshes([*subject.grammar.shapes.values()])
        self.renderer.scene.show("all", subject.solids(), lit=stage.lit)
        self.renderer.show_stains(subject.stains())

    def pieces(self, camera: Camera) -> Iterator[Piece]:
        if self.renderer.look.pixel_rows:
            yield from self._enlarged(camera)
        elif math.prod(self.size) <= 2 * _TILE_SIDE**2 and max(self.size) <= 2 * _TILE_SIDE:
            # Every tile draws all the solids, so a picture that fits is much quicker in one piece.
            self.renderer.schedule(camera, self._sampled_size)
            yield Piece(0, 0, self._developed(self.renderer.capture()), 1.0)
        else:
            yield from self._tiled(camera)

    def fill(self, picture: Image.Image, camera: Camera) -> Iterator[float]:
        """Yields the part that is done."""
        for piece in self.pieces(camera):
            picture.paste(piece.image, piece[:2])
            yield piece.done

    @property
    def _sampled_size(self) -> Size:
        return self.size[0] * self.renderer.samples, self.size[1] * self.renderer.samples

    def _developed(self, samples: Image.Image) -> Image.Image:
        """Samples are merged while still premultiplied, so the background leaves no fringe."""
        return samples.reduce(self.renderer.samples).convert(self.mode)

    def _tiled(self, camera: Camera) -> Iterator[Piece]:
        (width, height), samples, margin = self.size, self.renderer.samples, TILE_MARGIN
        self.renderer.schedule_overview(camera, self._sampled_size)
        self.renderer.finish_frame()
        across, down = _even_step(width), _even_step(height)
        corners = [(left, bottom) for bottom in reversed(range(0, height, down)) for left in range(0, width, across)]
        for number, (left, bottom) in enumerate(corners, 1):
            tile = (left - margin, bottom - margin, across + 2 * margin, down + 2 * margin)
            self.renderer.schedule_tile(camera, self._sampled_size, Tile(*(samples * pixels for pixels in tile)))
            spare = max(0, bottom + down - height)
            kept = (margin, margin + spare, margin + min(across, width - left), margin + down)
            image = self._developed(self.renderer.capture()).crop(kept)
            yield Piece(left, height - bottom - image.height, image, number / len(corners))

    def _enlarged(self, camera: Camera) -> Iterator[Piece]:
        """A small picture, with each of its pixels blown up to a square of whole pixels."""
        (width, height), square = self.size, self.renderer.look.square_in(self.size)
        self.renderer.schedule(camera, (math.ceil(width / square), math.ceil(height / square)))
        small = self._developed(self.renderer.capture())
        rows = max(1, _TILE_SIDE // square)
        for row in range(0, small.height, rows):
            band = small.crop((0, row, small.width, min(row + rows, small.height)))
            band = band.resize((band.width * square, band.height * square), Image.Resampling.NEAREST)
            bottom = min(height, (row + rows) * square)
            yield Piece(0, row * square, band.crop((0, 0, width, bottom - row * square)), bottom / height)


@contextmanager
def photographer_for(device: Device | None, stage: Stage) -> Iterator[Photographer]:
    """With no device, it opens one of its own."""
    with (
        nullcontext(device) if device else offscreen_device() as opened,
        Renderer(opened, stage.grammar) as renderer,
    ):
        renderer.scene.set_extra_meshes([*stage.grammar.shapes.values()])
        renderer.scene.show("all", stage.solids, lit=stage.lit)
        renderer.show_stains(stage.stains)
        yield Photographer(renderer, stage.size, transparent=stage.transparent)
