"""The unlit colours, normals and depths in view."""

from typing import Any

import numpy as np

from sgsandbox.render import projection
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device
from sgsandbox.render.passes import Pass, set_uniforms
from sgsandbox.render.projection import Size, Tile
from sgsandbox.render.scene import Scene

# The ranges of opacity that a pass draws.
OPAQUE, TRANSLUCENT, MOSTLY_OPAQUE, VISIBLE = (1.0, 1.0), (1e-6, 1 - 1e-6), (0.5, 1.0), (1e-6, 1.0)
_IN_GROUND, _LEFT_TO_RIGHT = np.diag([1.0, 1, -1, 1]), np.diag([-1.0, 1, 1, 1])


class GBuffer(Pass):
    """A mirrored one sees the solids in the ground, with left and right swapped so that faces keep their winding."""

    def __init__(
        self, device: Device, order: int, scene: Scene, opacities: tuple[float, float], *, is_mirrored: bool = False
    ) -> None:
        super().__init__(device, order, scene.root, "color", "normal", "depth")
        self._scene, self._is_mirrored = scene, is_mirrored
        set_uniforms(self.root, opacities=opacities)

    def inputs(self, prefix: str = "") -> dict[str, Any]:
        return {f"{prefix}{attachment}s": texture for attachment, texture in self.textures.items()}

    def schedule_view(self, camera: Camera, size: Size, tile: Tile, pixels: Size, *, draft: bool = False) -> None:
        self.set_content(self._scene.draft_root if draft else self._scene.root)
        view = projection.camera_uniforms(camera, size, tile, self._scene.bounding_sphere())
        if self._is_mirrored:
            view |= {
                "to_screen": _LEFT_TO_RIGHT @ np.asarray(view["to_screen"]) @ _IN_GROUND,
                "eye": _IN_GROUND @ np.asarray(view["eye"]),
            }
        set_uniforms(self.root, **view)
        self.schedule(*pixels)
