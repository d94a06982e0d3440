"""Ground overlays, such as scents and a terrain's floor, each as one texture on the plane z = 0."""

import numpy as np
from panda3d.core import ColorBlendAttrib, NodePath, SamplerState, Texture

from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import GroundOverlay
from sgsandbox.render.shaders import program
from sgsandbox.render.shapes import attach, drawable

_SQUARE = Mesh(
    np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), np.zeros((4, 3)), np.array([[0, 1, 2], [0, 2, 3]])
)
_MAX_TEXELS = 4096  # along a side


class GroundOverlays:
    def __init__(self) -> None:
        self.root = NodePath("ground_overlays")
        self.root.set_shader(program("ground_overlay.vert", "ground_overlay.frag"))
        self.root.set_attrib(
            ColorBlendAttrib.make(
                ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one_minus_incoming_alpha
            )
        )
        self.root.set_depth_test(False)
        self.root.set_two_sided(True)
        self.root.set_bin("unsorted", 0)
        self.shown = False

    def show(self, ground_overlays: list[GroundOverlay]) -> None:
        self.root.node().remove_all_children()
        self.shown = bool(ground_overlays)
        for corners, cover, color in ground_overlays:
            cover = cover[tuple(slice(None, None, 1 + side // (_MAX_TEXELS + 1)) for side in cover.shape)]
            texture = Texture("ground_overlay")
            texture.setup_2d_texture(*cover.shape[::-1], Texture.T_float, Texture.F_r32)
            texture.set_ram_image(cover.astype(np.float32).tobytes())
            texture.minfilter = texture.magfilter = SamplerState.FT_linear
            texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
            square = attach(self.root, drawable(_SQUARE))
            square.set_shader_inputs(cover=texture, corners=tuple(corners.ravel().tolist()), color=color)
