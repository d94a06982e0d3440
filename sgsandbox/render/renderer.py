"""Deferred shading: shadow maps, the G-buffer, bloom, ambient occlusion, then lighting.

The ground and the sky have no geometry. They are computed for each pixel.
"""

from functools import cache
from typing import Any

from panda3d.core import NodePath, RenderState, SamplerState, TransformState
from PIL import Image

from sgsandbox.geometry.solids import GroundOverlay
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.look import MATERIAL
from sgsandbox.render import projection
from sgsandbox.render.camera import Camera
from sgsandbox.render.checked_frames import CheckedFrames
from sgsandbox.render.device import Device
from sgsandbox.render.ground_overlays import GroundOverlays
from sgsandbox.render.looks import LOOKS
from sgsandbox.render.passes import Pass, fullscreen_triangle, set_uniforms
from sgsandbox.render.projection import Size, Tile
from sgsandbox.render.scene import Scene
from sgsandbox.render.shadow_maps import ShadowMaps

TILE_MARGIN = 8  # pixels at a tile's edge that its blur gets wrong, and the period of its patterns
_OVERVIEW_SIDE = 2048
_BLOOM_SIDE = 480
_UNUSED = (16, 16)


def _within(size: Size, side: int) -> Size:
    scale = min(1.0, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _collect_garbage() -> None:
    """Panda3D caches every render state, and the buffers that it refers to, until this is called."""
    RenderState.garbage_collect()
    TransformState.garbage_collect()


class _GBuffer:
    """The unlit colours, normals and depths in view, and the ground overlays."""

    def __init__(self, device: Device, order: int, scene: Scene, ground_overlays: GroundOverlays) -> None:
        self._scene, self._ground_overlays = scene, ground_overlays
        self._surfaces = Pass(device, order, scene.root, "color", "normal", "depth")
        self._overlay_pass = Pass(device, order + 1, ground_overlays.root, "half_float", cleared=True)
        self.passes = (self._surfaces, self._overlay_pass)

    def textures(self, prefix: str = "") -> dict[str, Any]:
        named = {f"{prefix}{attachment}s": texture for attachment, texture in self._surfaces.textures.items()}
        return named | {f"{prefix}ground_overlays": self._overlay_pass.textures["half_float"]}

    def schedule(self, camera: Camera, size: Size, tile: Tile, pixels: Size, *, draft: bool = False) -> None:
        self._surfaces.set_content(self._scene.draft_root if draft else self._scene.root)
        view = projection.camera_uniforms(camera, size, tile, self._scene.bounding_sphere())
        for render_pass in self.passes:
            set_uniforms(render_pass.root, **view)
        self._surfaces.schedule(*pixels)
        self._overlay_pass.schedule(*(pixels if self._ground_overlays.shown else _UNUSED))


class Renderer:
    """Draws a picture whole, or tile by tile after an overview.

    Effects that sample far away (occlusion, reflections, bloom) read the overview, so tiles have no seams.
    """

    def __init__(self, device: Device, grammar: DocumentSettings) -> None:
        self._device = device
        self.scene = Scene()
        self.grid = False
        self.transparent = False  # colours are then premultiplied by alpha
        self.sun_turn = 0.0  # degrees around the z axis
        self.shadow_side = 2048
        self.samples = 1  # supersampling: pixels a side that the caller will merge into one
        self._inputs = NodePath("inputs")  # its state is given to every pass that fills the screen
        self._ground_overlays = GroundOverlays()
        self._shadow_maps = ShadowMaps(device, self.scene, self._inputs)
        self._whole = _GBuffer(device, 3, self.scene, self._ground_overlays)
        self._tile = _GBuffer(device, 5, self.scene, self._ground_overlays)
        self._emission = Pass(device, 7, fullscreen_triangle("emission.frag"), "half_float")
        self._bloom = Pass(device, 8, fullscreen_triangle("bloom.frag"), "half_float")
        self._ambient_occlusion = Pass(device, 9, fullscreen_triangle("ambient_occlusion.frag"), "half_float")
        self._blur = Pass(device, 10, fullscreen_triangle("bilateral_blur.frag"), "half_float")
        self._light = Pass(device, 11, fullscreen_triangle("light.frag"), "color")
        self._lighting_variant = cache(fullscreen_triangle)
        self._fullscreen_passes = (self._emission, self._bloom, self._ambient_occlusion, self._blur, self._light)
        self._passes = (*self._shadow_maps.passes, *self._whole.passes, *self._tile.passes, *self._fullscreen_passes)
        self._frames = CheckedFrames(device, self._passes)
        self.picture = self._light.textures["color"]
        emission, bloom, noisy_occlusion, ambient_occlusion = (
            render_pass.textures["half_float"] for render_pass in self._fullscreen_passes[:4]
        )
        emission.minfilter = SamplerState.FT_linear_mipmap_linear
        emission.magfilter = bloom.minfilter = bloom.magfilter = SamplerState.FT_linear
        self._inputs.set_shader_inputs(
            emission=emission,
            blurred_emission=bloom,
            noisy_occlusion=noisy_occlusion,
            ambient_occlusion=ambient_occlusion,
            **self._whole.textures("whole_"),
        )
        self._settings: object = None
        self.apply_settings(grammar)

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *failure: object) -> None:
        for render_pass in self._passes:
            render_pass.close()
        self._frames.close()

    def apply_settings(self, grammar: DocumentSettings) -> None:
        """Sets the look, ground and materials. The sun is to the left of the grammar's camera, to light that view."""
        self.look = LOOKS[grammar.look]
        self._ground = grammar.world.ground and not grammar.world.wraps
        self._sun_azimuth = grammar.camera.viewpoint.azimuth + self.look.sun_angles[0]
        self._materials = [template.material for template in grammar.templates.values()]
        self._materials += [kind.material for kind in grammar.links.values()]
        before, self._settings = self._settings, (self.look, self._ground, self._sun_azimuth, self._materials)
        if self._settings == before:
            return
        self.scene.set_materials([MATERIAL.choices.index(material) for material in self._materials])
        set_uniforms(self._inputs, **self.look._asdict())
        filtering = SamplerState.FT_nearest if self.look.pixel_rows else SamplerState.FT_linear
        self.picture.minfilter = self.picture.magfilter = filtering

    def show_ground_overlays(self, ground_overlays: list[GroundOverlay]) -> None:
        self.scene.changed |= bool(ground_overlays) or self._ground_overlays.shown
        self._ground_overlays.show(ground_overlays)

    @property
    def _blooms(self) -> bool:
        look = self.look
        return bool((look.glow and "glowing" in self._materials) or (look.scent_glow and self._ground_overlays.shown))

    def schedule(self, camera: Camera, size: Size, *, draft: bool = False, sky: bool = True) -> None:
        """Schedules `picture` for the next frame.

        A draft is coarser, with no ambient occlusion and hard shadows. Without `sky`, changed solids get only
        screen-space occlusion, which is much quicker.
        """
        self._schedule_whole(camera, size, size, draft=draft, sky=sky and not draft)
        self._schedule_light(self._whole, camera, size, Tile(0, 0, *size), draft=draft)

    def schedule_overview(self, camera: Camera, size: Size) -> None:
        """Must be drawn before the tiles of a picture of this size."""
        self._schedule_whole(camera, size, _within(size, _OVERVIEW_SIDE))
        self._set_view_uniforms(self._whole, camera, size, Tile(0, 0, *size))

    def schedule_tile(self, camera: Camera, size: Size, tile: Tile) -> None:
        """Schedules a tile as `picture`. Its corner and size must be multiples of TILE_MARGIN."""
        self._tile.schedule(camera, size, tile, tile[2:])
        self._schedule_light(self._tile, camera, size, tile)

    def _schedule_whole(
        self, camera: Camera, size: Size, pixels: Size, *, draft: bool = False, sky: bool = True
    ) -> None:
        if self.scene.changed:
            self.scene.update_lod()
            self._shadow_maps.invalidate()
            self.scene.changed = False
        side = min(self.shadow_side, self._device.largest_texture)
        self._shadow_maps.schedule_sun(self._sun_azimuth + self.sun_turn, self.look.sun_angles[1], side, draft=draft)
        if sky and not self.look.pixel_rows:
            self._shadow_maps.schedule_sky()
        self._whole.schedule(camera, size, Tile(0, 0, *size), pixels, draft=draft)
        if self._blooms:
            for render_pass in (self._emission, self._bloom):
                render_pass.schedule(*_within(size, _BLOOM_SIDE // (1 + draft)))

    def _schedule_light(
        self, g_buffer: _GBuffer, camera: Camera, size: Size, tile: Tile, *, draft: bool = False
    ) -> None:
        flat = bool(self.look.pixel_rows)
        macros = {
            "DRAFT": draft,
            "METAL": "metal" in self._materials,
            "BLOOM": self._blooms,
            "GROUND_OVERLAYS": self._ground_overlays.shown,
            "GRID": self.grid,
            "TRANSPARENT": self.transparent,
        }
        self._light.set_content(
            self._lighting_variant("flat.frag" if flat else "light.frag", *filter(macros.get, macros))
        )
        self._set_view_uniforms(g_buffer, camera, size, tile)
        if not draft and not flat:
            for render_pass in (self._ambient_occlusion, self._blur):
                render_pass.schedule((tile.width + 1) // 2, (tile.height + 1) // 2)
        self._light.schedule(tile.width, tile.height)

    def _set_view_uniforms(self, g_buffer: _GBuffer, camera: Camera, size: Size, tile: Tile) -> None:
        is_above = camera.elevation >= 0 if camera.orthographic else camera.eye[2] > 0
        view = projection.camera_uniforms(camera, size, tile, self.scene.bounding_sphere())
        set_uniforms(self._inputs, **view, has_ground=self._ground and is_above, samples=self.samples)
        self._inputs.set_shader_inputs(**g_buffer.textures())
        for render_pass in self._fullscreen_passes:
            render_pass.root.set_state(self._inputs.get_state())

    def draw_frame(self) -> None:
        """Draws what is scheduled, and then the window if there is one."""
        self._frames.draw()
        _collect_garbage()

    def finish_frame(self) -> None:
        """Like `draw_frame`, but retries skipped frames. For results that later passes or a file depend on."""
        self._frames.finish()
        _collect_garbage()

    def capture(self) -> Image.Image:
        """Draws what is scheduled, and fetches `picture`, with premultiplied alpha if it is transparent."""
        self.finish_frame()
        pixels = self._frames.read(self._light, "color")
        self._frames.check_context()
        mode, packing = ("RGBa", "BGRa") if self.transparent else ("RGB", "BGRX")
        return Image.frombytes(mode, (self.picture.x_size, self.picture.y_size), pixels, "raw", packing, 0, -1)
