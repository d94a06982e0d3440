"""Deferred shading: shadow maps, the G-buffer, bloom, ambient occlusion, then lighting.

The ground and the sky have no geometry. They are computed for each pixel.
"""

from collections.abc import Iterator
from functools import cache

from panda3d.core import NodePath, RenderState, SamplerState, TransformState
from PIL import Image

from sgsandbox.geometry.solids import GroundOverlay
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.look import Material
from sgsandbox.render import projection
from sgsandbox.render.camera import Camera
from sgsandbox.render.checked_frames import CheckedFrames
from sgsandbox.render.device import Device
from sgsandbox.render.g_buffer import MOSTLY_OPAQUE, OPAQUE, TRANSLUCENT, VISIBLE, GBuffer
from sgsandbox.render.ground_overlays import GroundOverlays
from sgsandbox.render.looks import Look, light_directions
from sgsandbox.render.passes import Pass, fullscreen_triangle, set_uniforms
from sgsandbox.render.projection import Size, Tile
from sgsandbox.render.scene import Scene
from sgsandbox.render.shadow_maps import ShadowMaps
from sgsandbox.render.tracing.tracer import Tracer

TILE_MARGIN = 8  # pixels at a tile's edge that its blur gets wrong, and the period of its patterns
_OVERVIEW_SIDE = 2048
_BLOOM_SIDE = 480
_COARSE_SIZE = 12  # samples, and texels of the sun's map, across the largest solid that gets its coarse mesh
_UNUSED = (16, 16)


def _within(size: Size, side: int) -> Size:
    scale = min(1.0, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _collect_garbage() -> None:
    """Panda3D caches every render state, and the buffers that it refers to, until this is called."""
    RenderState.garbage_collect()
    TransformState.garbage_collect()


class Renderer:
    """Draws a picture whole, or tile by tile after an overview.

    Effects that sample far away (occlusion, reflections, bloom) read the overview, so tiles have no seams.
    """

    def __init__(self, device: Device, grammar: DocumentSettings, *, transparent: bool = False) -> None:
        self._device = device
        self.scene = Scene()
        self.grid = False
        self._transparent = transparent  # colours are then premultiplied by alpha
        self.sun_turn = 0.0  # degrees around the z axis, for the lights that are fixed to nothing
        self.shadow_side = 2048
        self.samples = 1  # a side, that are merged into one pixel of `picture`; sizes and tiles count samples
        self._inputs = NodePath("inputs")  # its state is given to every pass that fills the screen
        self._ground_overlays = GroundOverlays()
        self._shadow_maps = ShadowMaps(device, self.scene, self._inputs)
        self._whole, self._tile = (GBuffer(device, 3, self.scene, OPAQUE) for _ in range(2))
        self._translucent = GBuffer(device, 3, self.scene, TRANSLUCENT)
        self._mirrored = GBuffer(device, 3, self.scene, MOSTLY_OPAQUE, is_mirrored=True)
        self._overlays = {
            g_buffer: Pass(device, 4, self._ground_overlays.root, "half_float", cleared=True)
            for g_buffer in (self._whole, self._tile)
        }
        self._tracer = Tracer(device, self.scene, self._ground_overlays)
        self._volumes = Pass(device, 6, self._ground_overlays.volumes_root, "half_float", cleared=True)
        self._emission = Pass(device, 7, fullscreen_triangle("emission.frag"), "half_float")
        self._bloom = Pass(device, 8, fullscreen_triangle("bloom.frag"), "half_float")
        self._ambient_occlusion = Pass(device, 9, fullscreen_triangle("ambient_occlusion.frag"), "half_float")
        self._blur = Pass(device, 10, fullscreen_triangle("bilateral_blur.frag"), "half_float")
        self._light = Pass(device, 11, fullscreen_triangle("light.frag"), "color")
        self._lighting_variant = cache(fullscreen_triangle)
        self._fullscreen_passes = (
            self._emission,
            self._bloom,
            self._ambient_occlusion,
            self._blur,
            self._volumes,
            self._light,
        )
        g_buffers = (self._whole, self._tile, self._translucent, self._mirrored)
        self._passes = (
            *self._shadow_maps.passes,
            *g_buffers,
            *self._overlays.values(),
            *self._tracer.passes,
            *self._fullscreen_passes,
        )
        self._frames = CheckedFrames(device, self._passes)
        self.picture = self._light.textures["color"]
        emission, bloom, noisy_occlusion, ambient_occlusion, volumes = (
            render_pass.textures["half_float"] for render_pass in self._fullscreen_passes[:5]
        )
        emission.minfilter = SamplerState.FT_linear_mipmap_linear
        emission.magfilter = bloom.minfilter = bloom.magfilter = volumes.magfilter = SamplerState.FT_linear
        self._inputs.set_shader_inputs(
            emission=emission,
            blurred_emission=bloom,
            noisy_occlusion=noisy_occlusion,
            ambient_occlusion=ambient_occlusion,
            volumes=volumes,
            whole_ground_overlays=self._overlays[self._whole].textures["half_float"],
            **self._whole.inputs("whole_"),
            **self._translucent.inputs("translucent_"),
            **self._mirrored.inputs("mirrored_"),
        )
        self._settings: object = None
        self._materials: list[Material] = []
        self.revision = 0  # counts the changes of the look
        self.apply_settings(grammar)

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *failure: object) -> None:
        for render_pass in self._passes:
            render_pass.close()
        self._frames.close()

    def apply_settings(self, grammar: DocumentSettings, *extra_materials: Material) -> None:
        """Sets the look, ground and materials. Lights are placed round the grammar's camera, to light that view.

        Extra materials are numbered on from the grammar's, for solids to name as their template.
        """
        if (materials := [*grammar.materials.values(), *extra_materials]) != self._materials:
            self._materials = materials
            self.scene.set_materials(materials)
        has_ground = grammar.world.ground and not grammar.world.wraps
        self._usual_azimuth = grammar.camera.light_azimuth
        before, self._settings = self._settings, (grammar.look, has_ground, self._usual_azimuth)
        if self._settings == before:
            return
        self.look, self.revision = Look(grammar.look), self.revision + 1
        self._shadow_maps.set_casters(VISIBLE if self.look.is_flat else MOSTLY_OPAQUE)
        self._ground = has_ground and self.look.has_ground
        set_uniforms(self._inputs, **self.look.uniforms(transparent=self._transparent))
        filtering = SamplerState.FT_nearest if self.look.is_flat else SamplerState.FT_linear
        self.picture.minfilter = self.picture.magfilter = filtering

    def show_ground_overlays(self, ground_overlays: list[GroundOverlay]) -> None:
        self.scene.changed |= bool(ground_overlays or self._ground_overlays.flat) or self._ground_overlays.has_volumes
        self._ground_overlays.show(ground_overlays)

    def _uses(self, kind: str) -> bool:
        return any(material.kind == kind for material in self._materials)

    @property
    def _blooms(self) -> bool:
        look = self.look
        return bool((look.settings.glow and self._uses("glowing")) or (look.scent_glow and self._ground_overlays.flat))

    def schedule(self, camera: Camera, size: Size, *, draft: bool = False, sky: bool = True) -> None:
        """Schedules `picture` for the next frame.

        A draft is coarser, with no ambient occlusion and hard shadows. Without `sky`, changed solids get only
        screen-space occlusion, which is much quicker.
        """
        self._schedule_whole(camera, size, size, draft=draft, sky=sky)
        self._schedule_light(self._whole, camera, size, Tile(0, 0, *size), draft=draft)

    def schedule_overview(self, camera: Camera, size: Size, *, sky: bool = True) -> None:
        """Must be drawn before the tiles of a picture of this size."""
        self._schedule_whole(camera, size, _within(size, _OVERVIEW_SIDE), sky=sky)
        self._set_view_uniforms(self._whole, camera, size, Tile(0, 0, *size))

    def schedule_tile(self, camera: Camera, size: Size, tile: Tile) -> None:
        """Schedules a tile as `picture`. Its corner and size must be multiples of TILE_MARGIN."""
        self._schedule_surfaces(self._tile, camera, size, tile, tile[2:])
        self._schedule_light(self._tile, camera, size, tile)

    def schedule_paths(self, camera: Camera, size: Size, tile: Tile) -> Iterator[float]:
        """Traces a tile of a fine picture, after an overview or a whole picture of the same view.

        Yields how many passes are summed, and a frame must be drawn each time. The look cannot be a flat one.
        """
        for _ in self._tracer.prepare():
            yield 0.0
        if has_volumes := self._ground_overlays.has_volumes:
            self._schedule_surfaces(self._tile, camera, size, tile, tile[2:])
            self._volumes.schedule(*tile[2:])
        set_uniforms(self._inputs, has_volumes=has_volumes)
        self._set_view_uniforms(self._tile, camera, size, tile)
        yield from self._tracer.schedule_bands(self._inputs, camera, tile[2:])

    def schedule_fine(self, tile: Tile, passes: int) -> None:
        """Schedules as `picture` what `schedule_paths` has summed, which must be a whole number of passes."""
        macros = {"BLOOM": self._blooms, "GRID": self.grid, "BACKGROUND": self._transparent or self.look.background}
        self._light.set_content(self._lighting_variant("fine.frag", *filter(macros.get, macros)))
        self._light.root.set_shader_inputs(**self._tracer.sums)
        set_uniforms(self._light.root, summed=passes)
        self._light.schedule(*tile[2:])

    def _schedule_whole(
        self, camera: Camera, size: Size, pixels: Size, *, draft: bool = False, sky: bool = True
    ) -> None:
        if self.scene.changed:
            self._shadow_maps.invalidate()
            self._tracer.invalidate()
            self.scene.changed = False
        side = min(self.shadow_side, self._device.largest_texture)
        sphere = self.scene.bounding_sphere()
        texel, sample = 2 * sphere[1] / side, projection.pixel_length(camera, size, sphere)
        self.scene.update_detail(_COARSE_SIZE * min(texel, sample))
        angles = self.look.light_angles(camera.azimuth, self._usual_azimuth + self.sun_turn)
        set_uniforms(self._inputs, light_directions=light_directions(angles))
        self._shadow_maps.schedule_sun(*angles[0], side, draft=draft)
        if draft:
            self.scene.update_lod()
        elif sky and not self.look.is_flat:
            self._shadow_maps.schedule_sky()
        self._schedule_surfaces(self._whole, camera, size, Tile(0, 0, *size), pixels, draft=draft)
        if self._blooms:
            for render_pass in (self._emission, self._bloom):
                render_pass.schedule(*_within(size, _BLOOM_SIDE // (1 + draft)))

    def _schedule_surfaces(
        self, g_buffer: GBuffer, camera: Camera, size: Size, tile: Tile, pixels: Size, *, draft: bool = False
    ) -> None:
        set_uniforms(g_buffer.root, opacities=VISIBLE if self.look.is_flat else OPAQUE)
        g_buffer.schedule_view(camera, size, tile, pixels, draft=draft)
        overlays = self._overlays[g_buffer]
        overlays.root.set_state(g_buffer.root.get_state())
        overlays.schedule(*(pixels if self._ground_overlays.flat else _UNUSED))

    def _schedule_layers(self, camera: Camera, size: Size, tile: Tile, *, draft: bool) -> dict[str, bool]:
        """Schedules the passes that layers.glsl reads, and returns its macros."""
        look, has_volumes = self.look, self._ground_overlays.has_volumes
        has_translucent = any(0 < material.opacity < 1 for material in self._materials)
        set_uniforms(self._inputs, has_volumes=has_volumes)
        for g_buffer, is_needed in ((self._translucent, has_translucent), (self._mirrored, look.mirrors)):
            if is_needed and not look.is_flat:
                g_buffer.schedule_view(camera, size, tile, tile[2:], draft=draft)
        if has_volumes:
            self._volumes.schedule((tile.width + 1) // 2, (tile.height + 1) // 2)
        has_any = bool(has_translucent or has_volumes or look.mirrors or look.settings.fog or look.settings.lights)
        return {"LAYERS": has_any, "MIRRORS": look.mirrors, "TRANSLUCENT": has_translucent}

    def _schedule_light(
        self, g_buffer: GBuffer, camera: Camera, size: Size, tile: Tile, *, draft: bool = False
    ) -> None:
        flat = self.look.is_flat
        macros = {
            "DRAFT": draft,
            "METAL": self._uses("metal"),
            "BLOOM": self._blooms,
            "GROUND_OVERLAYS": self._ground_overlays.flat,
            "GRID": self.grid,
            "BACKGROUND": self._transparent or self.look.background,
            **self._schedule_layers(camera, size, tile, draft=draft),
            f"MERGED {self.samples}": self.samples > 1,
        }
        self._light.set_content(
            self._lighting_variant("flat.frag" if flat else "light.frag", *filter(macros.get, macros))
        )
        self._set_view_uniforms(g_buffer, camera, size, tile)
        if not draft and not flat:
            for render_pass in (self._ambient_occlusion, self._blur):
                render_pass.schedule((tile.width + 1) // 2, (tile.height + 1) // 2)
        self._light.schedule(tile.width // self.samples, tile.height // self.samples)

    def _set_view_uniforms(self, g_buffer: GBuffer, camera: Camera, size: Size, tile: Tile) -> None:
        is_above = camera.elevation >= 0 if camera.orthographic else camera.eye[2] > 0
        view = projection.camera_uniforms(camera, size, tile, self.scene.bounding_sphere())
        set_uniforms(self._inputs, **view, has_ground=self._ground and is_above, samples=self.samples)
        self._inputs.set_shader_inputs(
            **g_buffer.inputs(), ground_overlays=self._overlays[g_buffer].textures["half_float"]
        )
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
        mode, packing = ("RGBa", "BGRa") if self._transparent else ("RGB", "BGRX")
        return Image.frombytes(mode, (self.picture.x_size, self.picture.y_size), pixels, "raw", packing, 0, -1)
