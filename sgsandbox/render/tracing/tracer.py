"""Sums many passes, each of which traces one path of light for every pixel."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from panda3d.core import ColorBlendAttrib, NodePath, SamplerState, ScissorAttrib

from sgsandbox.errors import InputError
from sgsandbox.render.batches import buffer_of
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device
from sgsandbox.render.ground_overlays import GroundOverlays
from sgsandbox.render.passes import Pass, fullscreen_triangle, set_uniforms
from sgsandbox.render.projection import Size
from sgsandbox.render.scene import Scene
from sgsandbox.render.tracing.tables import tables_of

PASSES = 64  # a power of two, which sampling.glsl relies on
_SUMS = ("solid_sums", "ground_sums", "albedo_sums", "normal_sums", "overlay_sums")
_BUFFERS = ("nodes", "parts", "segments", "meshes", "triangles", "glowing_parts")
# Pixels in one frame: the window stays responsive, and no system takes the driver for hung.
_SOFTWARE_BAND, _HARDWARE_BAND = 2**15, 2**17
_FLOOR_SIDES = (1024, 4096)
_ADDED = ColorBlendAttrib.make(ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one)


class Tracer:
    def __init__(self, device: Device, scene: Scene, ground_overlays: GroundOverlays) -> None:
        self._device, self._scene, self._ground_overlays = device, scene, ground_overlays
        self._floor = Pass(device, 4, ground_overlays.root, "half_float", cleared=True)
        self._paths = Pass(device, 5, NodePath("nothing"), *(f"float{index}" for index in range(len(_SUMS))))
        self.passes = (self._floor, self._paths)
        self.sums = dict(zip(_SUMS, self._paths.textures.values(), strict=True))
        self._floor.textures["half_float"].minfilter = SamplerState.FT_linear
        self._floor.textures["half_float"].magfilter = SamplerState.FT_linear
        self._content: Any = None

    def invalidate(self) -> None:
        """Call this when the scene has changed."""
        self._content = None
        self._paths.set_content(NodePath("nothing"))

    def prepare(self) -> Iterator[None]:
        if self._content is not None:
            return
        tables = yield from tables_of(self._scene)
        most = self._device.output.get_gsg().get_max_buffer_texture_size()
        if any(each.size > 4 * most for each in tables.buffers.values()):
            raise InputError(
                "This scene is too large for a fine picture on this graphics card. Use the standard quality."
            )
        content = fullscreen_triangle("path.frag", *tables.macros)
        buffers = {name: tables.buffers.get(name, np.zeros(0)) for name in _BUFFERS}
        content.set_shader_inputs(
            **{name: buffer_of(each if each.size else np.zeros(4)) for name, each in buffers.items()}
        )
        set_uniforms(content, part_count=tables.part_count, glowing_area=tables.glowing_area)
        self._schedule_floor(content)
        self._content = content

    def _schedule_floor(self, content: Any) -> None:
        """The flat overlays in one texture, as seen from above."""
        flat = self._ground_overlays.flat
        corners = np.concatenate([each.corners for each in flat] or [np.eye(2)])
        low, high = corners.min(axis=0), corners.max(axis=0)
        to_screen = np.diag([*2 / (high - low), 0, 1])
        to_screen[:2, 3] = (low + high) / (low - high)
        set_uniforms(self._floor.root, to_screen=to_screen)
        side = int(np.clip(4 * max(max(each.cover.shape) for each in flat), *_FLOOR_SIDES)) if flat else 16
        self._floor.schedule(side, side)
        content.set_shader_input("floor_overlays", self._floor.textures["half_float"])
        set_uniforms(content, floor_corners=(*low, *high))

    def schedule_bands(self, inputs: Any, camera: Camera, pixels: Size) -> Iterator[float]:
        """Schedules a band of rows at a time, and yields how many passes are summed once that is drawn."""
        root, (width, height) = self._paths.root, pixels
        self._paths.set_content(self._content)
        rows = max(1, (_SOFTWARE_BAND if self._device.is_software else _HARDWARE_BAND) // width)
        root.set_state(inputs.get_state())
        set_uniforms(root, sharp_depth=camera.focus or camera.distance, lens_radius=camera.lens_radius)
        for number in range(PASSES):
            set_uniforms(root, pass_number=number)
            if number == 1:
                root.set_attrib(_ADDED)
            for bottom in range(0, height, rows):
                top = min(bottom + rows, height)
                root.set_attrib(ScissorAttrib.make(0, 1, (bottom + 0.01) / height, min((top + 0.01) / height, 1)))
                self._paths.schedule(width, height)
                yield number + top / height
