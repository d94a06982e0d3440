"""Pictures of any size from a renderer, a tile at a time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from PIL import Image

from sgsandbox.export.image.scene_setup import SceneSetup
from sgsandbox.export.source import ExportSource, drawn_strands
from sgsandbox.geometry.joints import joints_of
from sgsandbox.grammar.schema.look import Material
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device, offscreen_device
from sgsandbox.render.projection import Size, Tile
from sgsandbox.render.renderer import TILE_MARGIN, Renderer
from sgsandbox.render.tracing.tracer import PASSES

_TILE_SIDE = 1024  # pixels of the picture
_SMALL = 640 * 480  # pixels in a picture that can afford more samples
_SHADOW_SIDES = (2048, 4096, 8192)


class ImageTile(NamedTuple):
    """Tiles come row by row from the top left, and those of one row are equally high."""

    left: int
    top: int
    image: Image.Image
    done: float  # the fraction of the picture that is drawn, including this tile


def _even_step(length: int) -> int:
    """The side of equal tiles that cover a length with little to spare."""
    return TILE_MARGIN * math.ceil(length / math.ceil(length / _TILE_SIDE) / TILE_MARGIN)


class ImageCapture:
    def __init__(self, renderer: Renderer, size: Size, *, transparent: bool, is_fine: bool) -> None:
        self.renderer, self.size = renderer, size
        self.mode = "RGBA" if transparent else "RGB"
        self._kinds: set[str] = set()  # of link, whose strands are in the scene
        self._is_fine = is_fine
        renderer.samples = 1 if renderer.look.is_flat or is_fine else 3 if math.prod(size) <= _SMALL else 2
        fitting = (side for side in _SHADOW_SIDES if side >= 1.5 * max(size))
        renderer.shadow_side = 16 if is_fine and not renderer.look.is_flat else next(fitting, _SHADOW_SIDES[-1])

    def show(self, source: ExportSource, setup: SceneSetup) -> None:
        """Another moment of the same world, whose templates may have been edited since."""
        grammar, strands = source.grammar, drawn_strands(source.grammar, source.strands())
        self.set_scene(
            setup._replace(
                grammar=grammar, solids=source.solids(), strands=strands, ground_overlays=source.ground_overlays()
            )
        )

    def set_scene(self, setup: SceneSetup) -> None:
        scene = self.renderer.scene
        scene.set_extra_meshes([*setup.grammar.shapes.values()])
        scene.show("all", setup.solids, shadow_bounds=setup.shadow_bounds)
        for kind in self._kinds - setup.strands.keys():
            scene.hide(("strands", kind))
        for kind, strands in setup.strands.items():
            material = Material.of(setup.grammar.links[kind])
            scene.show_strands(
                ("strands", kind), strands, joints_of(strands), material, shadow_bounds=setup.shadow_bounds
            )
        self._kinds = set(setup.strands)
        self.renderer.show_ground_overlays(setup.ground_overlays)

    def tiles(self, camera: Camera) -> Iterator[ImageTile | float]:
        """Between the tiles of a fine picture come the fractions done."""
        if self.renderer.look.is_flat:
            yield from self._enlarged(camera)
        elif not self._is_fine and math.prod(self.size) <= 2 * _TILE_SIDE**2 and max(self.size) <= 2 * _TILE_SIDE:
            # Every tile draws all the solids, so a picture that fits is much quicker in one piece.
            self.renderer.schedule(camera, self._sampled_size)
            yield ImageTile(0, 0, self._captured(), 1.0)
        else:
            yield from self._tiled(camera)

    def fill(self, picture: Image.Image, camera: Camera) -> Iterator[float]:
        """Yields the fraction done."""
        for tile in self.tiles(camera):
            if isinstance(tile, ImageTile):
                picture.paste(tile.image, tile[:2])
            yield tile.done if isinstance(tile, ImageTile) else tile

    @property
    def _sampled_size(self) -> Size:
        return self.size[0] * self.renderer.samples, self.size[1] * self.renderer.samples

    def _captured(self) -> Image.Image:
        return self.renderer.capture().convert(self.mode)

    def _tiled(self, camera: Camera) -> Iterator[ImageTile | float]:
        (width, height), samples, margin = self.size, self.renderer.samples, TILE_MARGIN
        # A fine picture takes only its halos from the overview, and thin things need samples to have one.
        scale = 2 if self._is_fine else samples
        self.renderer.schedule_overview(camera, (width * scale, height * scale), sky=not self._is_fine)
        self.renderer.finish_frame()
        across, down = _even_step(width), _even_step(height)
        corners = [(left, bottom) for bottom in reversed(range(0, height, down)) for left in range(0, width, across)]
        for number, (left, bottom) in enumerate(corners, 1):
            tile = (left - margin, bottom - margin, across + 2 * margin, down + 2 * margin)
            if self._is_fine:
                for passes in self.renderer.schedule_paths(camera, self.size, Tile(*tile)):
                    self.renderer.finish_frame()
                    yield (number - 1 + passes / PASSES) / len(corners)
                self.renderer.schedule_fine(Tile(*tile), PASSES)
            else:
                self.renderer.schedule_tile(camera, self._sampled_size, Tile(*(samples * pixels for pixels in tile)))
            spare = max(0, bottom + down - height)
            kept = (margin, margin + spare, margin + min(across, width - left), margin + down)
            image = self._captured().crop(kept)
            yield ImageTile(left, height - bottom - image.height, image, number / len(corners))

    def _enlarged(self, camera: Camera) -> Iterator[ImageTile]:
        """A small picture, with each of its pixels enlarged to a square of whole pixels."""
        (width, height), square = self.size, self.renderer.look.square_side(self.size)
        self.renderer.schedule(camera, (math.ceil(width / square), math.ceil(height / square)))
        small = self._captured()
        rows = max(1, _TILE_SIDE // square)
        for row in range(0, small.height, rows):
            band = small.crop((0, row, small.width, min(row + rows, small.height)))
            band = band.resize((band.width * square, band.height * square), Image.Resampling.NEAREST)
            bottom = min(height, (row + rows) * square)
            yield ImageTile(0, row * square, band.crop((0, 0, width, bottom - row * square)), bottom / height)


@contextmanager
def open_capture(device: Device | None, setup: SceneSetup) -> Iterator[ImageCapture]:
    """With no device, it opens one of its own."""
    with (
        nullcontext(device) if device else offscreen_device() as opened,
        Renderer(opened, setup.grammar, transparent=setup.transparent) as renderer,
    ):
        capture = ImageCapture(renderer, setup.size, transparent=setup.transparent, is_fine=setup.is_fine)
        capture.set_scene(setup)
        yield capture
