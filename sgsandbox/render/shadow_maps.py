"""Shadow maps: one for the sun, and an atlas of sky directions for ambient occlusion."""

from typing import Any

import numpy as np
from panda3d.core import ColorWriteAttrib, NodePath

from sgsandbox.geometry.solids import Floats
from sgsandbox.render.camera import axes_toward
from sgsandbox.render.device import Device
from sgsandbox.render.passes import Pass, draw_into, set_uniforms
from sgsandbox.render.projection import light_uniforms
from sgsandbox.render.scene import Scene

_COLUMNS, _ROWS = 8, 4  # of the atlas; ambient_occlusion.frag has the same numbers and directions
_SKY_SIDE = 320
_MAX_SOLIDS_IN_SKY_MAPS = 200_000  # each sky map draws every solid, so more would take longer than the picture
_SPRITE_TEXELS = 8  # across the largest solid for which a sprite will do in a sky map
_GOLDEN_ANGLE = 137.50776


def _sky_axes() -> list[Floats]:
    """Directions spread evenly over the half of the sky that is above the horizon."""
    count = _COLUMNS * _ROWS
    elevations = np.degrees(np.arcsin((np.arange(count) + 0.5) / count))
    return [axes_toward(index * _GOLDEN_ANGLE, elevation) for index, elevation in enumerate(elevations)]


class ShadowMaps:
    """The maps do not depend on the camera, so all tiles of a picture share them. Uniforms are set on `inputs`."""

    def __init__(self, device: Device, scene: Scene, inputs: Any) -> None:
        self._scene, self._inputs = scene, inputs
        self._sun = Pass(device, 1, scene.root, "depth")
        self._sky = Pass(device, 2, NodePath("nothing"), "depth")
        self.passes = (self._sun, self._sky)
        self._sky_views = [(axes, NodePath("sky")) for axes in _sky_axes()]
        self._roots = (self._sun.root, *(root for _, root in self._sky_views))
        for index, (_, root) in enumerate(self._sky_views):
            row, column = divmod(index, _COLUMNS)
            scene.draft_root.instance_to(root)
            region = draw_into(self._sky.buffer, root)
            region.set_dimensions(column / _COLUMNS, (column + 1) / _COLUMNS, row / _ROWS, (row + 1) / _ROWS)
        for root in self._roots:
            root.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
        inputs.set_shader_inputs(sun_depths=self._sun.textures["depth"], sky_depths=self._sky.textures["depth"])
        self.invalidate()

    def set_casters(self, opacities: tuple[float, float]) -> None:
        """What has an opacity in this range casts shadows."""
        for root in self._roots:
            set_uniforms(root, opacities=opacities)

    def invalidate(self) -> None:
        """Call this when the solids have changed."""
        self._sun_drawn: object = None
        self._sky_is_drawn = False
        set_uniforms(self._inputs, has_sky=False)

    def schedule_sun(self, azimuth: float, elevation: float, side: int, *, draft: bool) -> None:
        if self._sun_drawn in ((azimuth, elevation, side, False), (azimuth, elevation, side, draft)):
            return
        self._sun_drawn = (azimuth, elevation, side, draft)
        axes, (middle, radius) = axes_toward(azimuth, elevation), self._scene.bounding_sphere()
        side = side // 2 if draft else side
        self._sun.set_content(self._scene.draft_root if draft else self._scene.root)
        set_uniforms(self._sun.root, **light_uniforms(axes, middle, radius, side))
        set_uniforms(self._inputs, sun_right=axes[0], sun_up=axes[1], sun=axes[2], bounding_sphere=(*middle, radius))
        self._sun.schedule(side, side)

    def schedule_sky(self) -> None:
        if self._sky_is_drawn or self._scene.count > _MAX_SOLIDS_IN_SKY_MAPS:
            return
        self._sky_is_drawn = True
        self._scene.update_lod(_SPRITE_TEXELS * 2 * self._scene.bounding_sphere()[1] / _SKY_SIDE)
        for axes, root in self._sky_views:
            set_uniforms(root, **light_uniforms(axes, *self._scene.bounding_sphere(), _SKY_SIDE))
        set_uniforms(self._inputs, has_sky=True)
        self._sky.schedule(_COLUMNS * _SKY_SIDE, _ROWS * _SKY_SIDE)
