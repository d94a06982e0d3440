"""Deferred shading: the sun's depth map, the surfaces in view, ambient occlusion, scents, then light and colour.

The ground and the sky have no geometry. They are worked out for each pixel.
"""

from itertools import product

import numpy as np
from panda3d.core import SamplerState
from PIL import Image

from sgsandbox.geometry.solids import Floats, Stain
from sgsandbox.grammar.schema import Document
from sgsandbox.render.camera import SLOPE, Camera, axes_toward
from sgsandbox.render.device import Device
from sgsandbox.render.passes import Pass, screen_filler
from sgsandbox.render.scene import Scene
from sgsandbox.render.stains import Stains

_SHADOW_MAP = 2048
_SUN_FROM_CAMERA, _SUN_ELEVATION = -58.0, 50.0


def _view(axes: Floats, origin: Floats) -> Floats:
    return np.block([[axes, -(axes @ origin)[:, None]], [np.array([[0.0, 0.0, 0.0, 1.0]])]])


class Renderer:
    def __init__(self, device: Device, grammar: Document) -> None:
        self._device = device
        self.scene = Scene()
        self.grid = False
        self._shadows = Pass(device, 1, self.scene.root, "depth")
        self._surfaces = Pass(device, 2, self.scene.root, "color", "normal", "depth")
        self._occlusion = Pass(device, 3, screen_filler("occlusion.frag"), "color")
        self._stains = Stains()
        self._staining = Pass(device, 4, self._stains.root, "color", cleared=True)
        self._light = Pass(device, 5, screen_filler("light.frag"), "color")
        self._passes = (self._shadows, self._surfaces, self._occlusion, self._staining, self._light)
        sun_depths = self._shadows.textures["depth"]
        sun_depths.minfilter = sun_depths.magfilter = SamplerState.FT_shadow
        self.picture = self._light.textures["color"]
        self.picture.minfilter = self.picture.magfilter = SamplerState.FT_linear
        surfaces = self._surfaces.textures
        for reader in (self._occlusion, self._light):
            reader.root.set_shader_inputs(depths=surfaces["depth"], normals=surfaces["normal"])
        self._light.root.set_shader_inputs(
            stains=self._staining.textures["color"],
            colors=surfaces["color"],
            sun_depths=sun_depths,
            occlusion=self._occlusion.textures["color"],
        )
        self.stage(grammar)

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *failure: object) -> None:
        for drawing in self._passes:
            drawing.close()

    def stage(self, grammar: Document) -> None:
        """The sun keeps to the left of the grammar's own camera, which is the best light for it."""
        self._ground = grammar.world.ground and not grammar.world.wraps
        self._sun = axes_toward(grammar.camera.azimuth + _SUN_FROM_CAMERA, _SUN_ELEVATION)
        self.scene.changed = True

    def show_stains(self, stains: list[Stain]) -> None:
        self.scene.changed |= bool(stains) or self._stains.shown
        self._stains.show(stains)

    def schedule(self, camera: Camera, size: tuple[int, int], *, draft: bool = False) -> None:
        """Has the next frame draw `picture`. A draft is coarser, with no ambient occlusion and hard shadows."""
        self.scene.set_coarse(draft)
        if self.scene.changed:
            self._schedule_shadows()
        slopes, near = (SLOPE * size[0] / size[1], SLOPE), camera.distance / 100
        # With no far plane, a stored depth d means a distance of near / (1 - d).
        lens = np.array([[1 / slopes[0], 0, 0, 0], [0, 1 / slopes[1], 0, 0], [0, 0, -1, -2 * near], [0, 0, -1, 0]])
        right, up, back = camera.axes
        for drawing in self._passes[1:]:
            drawing.feed(
                to_screen=lens @ _view(camera.axes, camera.eye),
                eye=(*camera.eye, 1.0),
                view_right=right * slopes[0],
                view_up=up * slopes[1],
                view_ahead=-back,
                near=near,
                focus=camera.distance,
                has_ground=self._ground and camera.eye[2] > 0,
                has_grid=self.grid,
                draft=draft,
            )
        self._surfaces.schedule(*size)
        if not draft or self._occlusion.buffer.get_x_size() == 16:
            self._occlusion.schedule((size[0] + 1) // 2, (size[1] + 1) // 2)
        self._staining.schedule(*(size if self._stains.shown else (16, 16)))
        self._light.schedule(*size)

    def _schedule_shadows(self) -> None:
        corners = np.array(list(product(*self.scene.extent().T))) @ self._sun.T
        low, high = corners.min(axis=0), corners.max(axis=0)
        half = np.maximum((high - low) / 2, 1.0) * 1.05
        half[:2] = half[:2].max()
        to_sun = np.diag([*(np.array([1, 1, -1]) / half), 1.0]) @ _view(self._sun, (low + high) / 2 @ self._sun)
        self._shadows.feed(to_screen=to_sun, eye=(*self._sun[2], 0.0))
        self._light.feed(to_sun=to_sun, sun=self._sun[2], sun_texel=2 * half[0] / _SHADOW_MAP)
        self._shadows.schedule(_SHADOW_MAP, _SHADOW_MAP)
        self.scene.changed = False

    def draw_frame(self) -> None:
        """Draws what is scheduled, and then the window if there is one."""
        self._device.engine.render_frame()
        self._rest()

    def _rest(self) -> None:
        for drawing in self._passes:
            drawing.buffer.set_active(False)

    def capture(self, camera: Camera, size: tuple[int, int]) -> Image.Image:
        self.schedule(camera, size)
        self.draw_frame()
        self._device.engine.extract_texture_data(self.picture, self._device.output.get_gsg())
        pixels = bytes(self.picture.get_ram_image_as("RGB"))
        return Image.frombuffer("RGB", size, pixels, "raw", "RGB", 0, -1)
