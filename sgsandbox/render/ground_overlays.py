"""Scents and a terrain's floor: the flat ones as textures on the plane z = 0, the others as volumes."""

from typing import Any

import numpy as np
from panda3d.core import ColorBlendAttrib, NodePath, SamplerState, Texture

from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, GroundOverlay
from sgsandbox.render.passes import fullscreen_triangle
from sgsandbox.render.shaders import program
from sgsandbox.render.shapes import attach, drawable

_SQUARE = Mesh(
    np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), np.zeros((4, 3)), np.array([[0, 1, 2], [0, 2, 3]])
)
_MAX_TEXELS = {2: 4096, 3: 256}  # along a side, by the number of sides


def _layers(name: str) -> Any:
    """Its children are laid over each other in their order, with premultiplied alpha."""
    root = NodePath(name)
    root.set_attrib(
        ColorBlendAttrib.make(
            ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one_minus_incoming_alpha
        )
    )
    root.set_depth_test(False)
    root.set_two_sided(True)
    root.set_bin("unsorted", 0)
    return root


def _texture(cover: Floats) -> Any:
    cover = cover[tuple(slice(None, None, 1 + side // (_MAX_TEXELS[cover.ndim] + 1)) for side in cover.shape)]
    texture = Texture("ground_overlay")
    set_up = texture.setup_2d_texture if cover.ndim == 2 else texture.setup_3d_texture
    set_up(*cover.shape[::-1], Texture.T_float, Texture.F_r32)
    texture.set_ram_image(cover.astype(np.float32).tobytes())
    texture.minfilter = texture.magfilter = SamplerState.FT_linear
    texture.wrap_u = texture.wrap_v = texture.wrap_w = SamplerState.WM_clamp
    return texture


class GroundOverlays:
    def __init__(self) -> None:
        self.root, self.volumes_root = _layers("ground_overlays"), _layers("volumes")
        self.root.set_shader(program("ground_overlay.vert", "ground_overlay.frag"))
        self.flat: list[GroundOverlay] = []
        self.has_volumes = False

    def show(self, ground_overlays: list[GroundOverlay]) -> None:
        for root in (self.root, self.volumes_root):
            root.node().remove_all_children()
        self.flat = [each for each in ground_overlays if each.cover.ndim == 2]
        self.has_volumes = len(self.flat) < len(ground_overlays)
        for corners, cover, color in ground_overlays:
            if cover.ndim == 2:
                node = attach(self.root, drawable(_SQUARE))
                node.set_shader_inputs(corners=tuple(corners.ravel().tolist()))
            else:
                node = fullscreen_triangle("volume.frag")
                node.reparent_to(self.volumes_root)
                node.set_shader_inputs(low=tuple(corners[0].tolist()), high=tuple(corners[1].tolist()))
            node.set_shader_inputs(cover=_texture(cover), color=color)
