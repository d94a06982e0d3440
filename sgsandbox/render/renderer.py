"""Deferred shading: depth maps of sun and sky, the surfaces in view, their shade, bloom, then light and colour.

The ground and the sky have no geometry. They are worked out for each pixel.
"""

from functools import cache
from typing import Any

from panda3d.core import NodePath, RenderState, SamplerState, TransformState
from PIL import Image

from sgsandbox.geometry.solids import GroundOverlay
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.look import MATERIAL
from sgsandbox.render import lens
from sgsandbox.render.camera import Camera
from sgsandbox.render.daylight import Daylight
from sgsandbox.render.device import Device
from sgsandbox.render.faults import CheckedFrames
from sgsandbox.render.lens import Size, Tile
from sgsandbox.render.looks import LOOKS
from sgsandbox.render.passes import Pass, feed, screen_filler
from sgsandbox.render.scene import Scene
from sgsandbox.render.stains import Stains

TILE_MARGIN = 8  # pixels at a tile's edge that its blur gets wrong, and the period of its patterns
_OVERVIEW_SIDE = 2048
_BLOOM_SIDE = 480
_UNUSED = (16, 16)


def _within(size: Size, side: int) -> Size:
    scale = min(1.0, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _collect_garbage() -> None:
    """Panda3D keeps every state, and the buffers that it names, until asked to let go."""
    RenderState.garbage_collect()
    TransformState.garbage_collect()


class _Layers:
    """What a camera sees, before it is lit."""

    def __init__(self, device: Device, order: int, scene: Scene, stains: Stains) -> None:
        self._scene, self._stains = scene, stains
        self._surfaces = Pass(device, order, scene.root, "color", "normal", "depth")
        self._staining = Pass(device, order + 1, stains.root, "numbers", cleared=True)
        self.passes = (self._surfaces, self._staining)

    def textures(self, prefix: str = "") -> dict[str, Any]:
        named = {f"{prefix}{plane}s": texture for plane, texture in self._surfaces.textures.items()}
        return named | {f"{prefix}stains": self._staining.textures["numbers"]}

    def schedule(self, camera: Camera, size: Size, tile: Tile, pixels: Size, *, draft: bool = False) -> None:
        self._surfaces.draw(self._scene.sketch if draft else self._scene.root)
        view = lens.through(camera, size, tile, self._scene.ball())
        for drawing in self.passes:
            feed(drawing.root, **view)
        self._surfaces.schedule(*pixels)
        self._staining.schedule(*(pixels if self._stains.shown else _UNUSED))


class Renderer:
    """Draws a picture whole, or tile by tile after an overview.

    Whatever reaches far across a picture (occlusion, reflections, bloom) reads the overview, so tiles have no seams.
    """

    def __init__(self, device: Device, grammar: DocumentSettings) -> None:
        self._device = device
        self.scene = Scene()
        self.grid = False
        self.transparent = False  # colours are then premultiplied by alpha
        self.sun_turn = 0.0  # degrees round the z axis
        self.shadow_side = 2048
        self.samples = 1  # pixels a side that the caller will merge into one
        self._inputs = NodePath("inputs")  # its state is given to every pass that fills the screen
        self._stains = Stains()
        self._daylight = Daylight(device, self.scene, self._inputs)
        self._whole = _Layers(device, 3, self.scene, self._stains)
        self._part = _Layers(device, 5, self.scene, self._stains)
        self._emission = Pass(device, 7, screen_filler("emission.frag"), "numbers")
        self._bloom = Pass(device, 8, screen_filler("bloom.frag"), "numbers")
        self._shade = Pass(device, 9, screen_filler("shade.frag"), "numbers")
        self._smoothing = Pass(device, 10, screen_filler("smooth.frag"), "numbers")
        self._light = Pass(device, 11, screen_filler("light.frag"), "color")
        self._lighting = cache(screen_filler)
        self._fillers = (self._emission, self._bloom, self._shade, self._smoothing, self._light)
        self._passes = (*self._daylight.passes, *self._whole.passes, *self._part.passes, *self._fillers)
        self._frames = CheckedFrames(device, self._passes)
        self.picture = self._light.textures["color"]
        emission, bloom, rough_shade, shade = (drawing.textures["numbers"] for drawing in self._fillers[:4])
        emission.minfilter = SamplerState.FT_linear_mipmap_linear
        emission.magfilter = bloom.minfilter = bloom.magfilter = SamplerState.FT_linear
        self._inputs.set_shader_inputs(
            emission=emission, halo=bloom, rough_shade=rough_shade, shade=shade, **self._whole.textures("whole_")
        )
        self._staged: object = None
        self.stage(grammar)

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *failure: object) -> None:
        for drawing in self._passes:
            drawing.close()
        self._frames.close()

    def stage(self, grammar: DocumentSettings) -> None:
        """The sun keeps to the left of the grammar's own camera, which is the best light for it."""
        self.look = LOOKS[grammar.look]
        self._ground = grammar.world.ground and not grammar.world.wraps
        self._sun_azimuth = grammar.camera.viewpoint.azimuth + self.look.sun_angles[0]
        self._materials = [template.material for template in grammar.templates.values()]
        before, self._staged = self._staged, (self.look, self._ground, self._sun_azimuth, self._materials)
        if self._staged == before:
            return
        self.scene.set_materials([MATERIAL.choices.index(material) for material in self._materials])
        feed(self._inputs, **self.look._asdict())
        filtering = SamplerState.FT_nearest if self.look.pixel_rows else SamplerState.FT_linear
        self.picture.minfilter = self.picture.magfilter = filtering

    def show_stains(self, stains: list[GroundOverlay]) -> None:
        self.scene.changed |= bool(stains) or self._stains.shown
        self._stains.show(stains)

    @property
    def _blooms(self) -> bool:
        look = self.look
        return bool((look.glow and "glowing" in self._materials) or (look.scent_glow and self._stains.shown))

    def schedule(self, camera: Camera, size: Size, *, draft: bool = False, sky: bool = True) -> None:
        """Has the next frame draw `picture`.

        A draft is coarser, with no ambient occlusion and hard shadows. Without `sky`, changed solids get only the
        occlusion that can be judged from the picture, which is much quicker.
        """
        self._schedule_whole(camera, size, size, draft=draft, sky=sky and not draft)
        self._schedule_light(self._whole, camera, size, Tile(0, 0, *size), draft=draft)

    def schedule_overview(self, camera: Camera, size: Size) -> None:
        """Must be drawn before the tiles of a picture of this size."""
        self._schedule_whole(camera, size, _within(size, _OVERVIEW_SIDE))
        self._aim(self._whole, camera, size, Tile(0, 0, *size))

    def schedule_tile(self, camera: Camera, size: Size, tile: Tile) -> None:
        """Has the next frame draw a tile as `picture`. Its numbers must be multiples of TILE_MARGIN."""
        self._part.schedule(camera, size, tile, tile[2:])
        self._schedule_light(self._part, camera, size, tile)

    def _schedule_whole(
        self, camera: Camera, size: Size, pixels: Size, *, draft: bool = False, sky: bool = True
    ) -> None:
        if self.scene.changed:
            self.scene.simplify()
            self._daylight.forget()
            self.scene.changed = False
        side = min(self.shadow_side, self._device.largest_texture)
        self._daylight.schedule_sun(self._sun_azimuth + self.sun_turn, self.look.sun_angles[1], side, draft=draft)
        if sky and not self.look.pixel_rows:
            self._daylight.schedule_sky()
        self._whole.schedule(camera, size, Tile(0, 0, *size), pixels, draft=draft)
        if self._blooms:
            for drawing in (self._emission, self._bloom):
                drawing.schedule(*_within(size, _BLOOM_SIDE // (1 + draft)))

    def _schedule_light(self, layers: _Layers, camera: Camera, size: Size, tile: Tile, *, draft: bool = False) -> None:
        flat = bool(self.look.pixel_rows)
        switches = {
            "DRAFT": draft,
            "METAL": "metal" in self._materials,
            "BLOOM": self._blooms,
            "STAINS": self._stains.shown,
            "GRID": self.grid,
            "TRANSPARENT": self.transparent,
        }
        self._light.draw(self._lighting("flat.frag" if flat else "light.frag", *filter(switches.get, switches)))
        self._aim(layers, camera, size, tile)
        if not draft and not flat:
            for drawing in (self._shade, self._smoothing):
                drawing.schedule((tile.width + 1) // 2, (tile.height + 1) // 2)
        self._light.schedule(tile.width, tile.height)

    def _aim(self, layers: _Layers, camera: Camera, size: Size, tile: Tile) -> None:
        is_above = camera.elevation >= 0 if camera.orthographic else camera.eye[2] > 0
        view = lens.through(camera, size, tile, self.scene.ball())
        feed(self._inputs, **view, has_ground=self._ground and is_above, samples=self.samples)
        self._inputs.set_shader_inputs(**layers.textures())
        for drawing in self._fillers:
            drawing.root.set_state(self._inputs.get_state())

    def draw_frame(self) -> None:
        """Draws what is scheduled, and then the window if there is one."""
        self._frames.draw()
        _collect_garbage()

    def finish_frame(self) -> None:
        """The same, for what later passes or a file depend on."""
        self._frames.finish()
        _collect_garbage()

    def capture(self) -> Image.Image:
        """Draws what is scheduled, and fetches `picture`, with premultiplied alpha if it is transparent."""
        self.finish_frame()
        pixels = self._frames.read(self._light, "color")
        self._frames.check_context()
        mode, packing = ("RGBa", "BGRa") if self.transparent else ("RGB", "BGRX")
        return Image.frombytes(mode, (self.picture.x_size, self.picture.y_size), pixels, "raw", packing, 0, -1)
