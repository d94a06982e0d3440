"""One drawing pass into textures of its own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import Camera as CameraNode
from panda3d.core import (
    FrameBufferProperties,
    GraphicsOutput,
    GraphicsPipe,
    LMatrix4f,
    NodePath,
    PythonCallbackObject,
    SamplerState,
    Texture,
    WindowProperties,
)

from sgsandbox.geometry.meshes import Mesh
from sgsandbox.render.device import Device, take_error, take_log
from sgsandbox.render.shaders import program
from sgsandbox.render.shapes import attach, drawable

_ATTACHMENTS = {
    "color": GraphicsOutput.RTP_color,
    "half_float": GraphicsOutput.RTP_color,
    "normal": GraphicsOutput.RTP_aux_hrgba_0,
    "depth": GraphicsOutput.RTP_depth,
    "float0": GraphicsOutput.RTP_color,
    **{f"float{1 + index}": GraphicsOutput.RTP_aux_float_0 + index for index in range(4)},
}
_WHOLE_SCREEN = Mesh(np.array([[-1.0, -1, 0], [3, -1, 0], [-1, 3, 0]]), np.zeros((3, 3)), np.array([[0, 1, 2]]))


def fullscreen_triangle(fragment_shader: str, *macros: str) -> Any:
    root = NodePath(fragment_shader)
    attach(root, drawable(_WHOLE_SCREEN))
    root.set_shader(program("screen.vert", fragment_shader, *macros))
    root.set_depth_test(False)
    root.set_depth_write(False)
    return root


def set_uniforms(root: Any, **inputs: ArrayLike) -> None:
    """Takes numbers, vectors and 4×4 matrices."""
    values = {}
    for name, value in inputs.items():
        numbers = np.asarray(value, float)
        listed = numbers.ravel("F").tolist()
        values[name] = LMatrix4f(*listed) if numbers.ndim == 2 else tuple(listed)
    root.set_shader_inputs(**values)


def draw_into(output: Any, root: Any) -> Any:
    """Returns the display region."""
    camera = CameraNode("camera")
    camera.set_scene(root)
    region = output.make_display_region()
    region.set_camera(NodePath(camera))
    return region


class Pass:
    """Draws `content`. Shader inputs go on `root`, so two passes can draw one scene in their own ways."""

    def __init__(self, device: Device, order: int, content: Any, *attachments: str, cleared: bool = False) -> None:
        self._device = device
        self.root = NodePath("pass")
        self._content = None
        self.set_content(content)
        formats = FrameBufferProperties()
        if "color" in attachments:
            formats.set_rgb_color(True)
            formats.set_rgba_bits(8, 8, 8, 8)
        if "half_float" in attachments:
            formats.set_rgb_color(True)
            formats.set_float_color(True)
            formats.set_rgba_bits(16, 16, 16, 16)
        if "float0" in attachments:  # with further ones, numbered on
            formats.set_rgb_color(True)
            formats.set_float_color(True)
            formats.set_rgba_bits(32, 32, 32, 32)
            formats.set_aux_float(len(attachments) - 1)
        formats.set_aux_hrgba(int("normal" in attachments))
        formats.set_depth_bits(24 * ("depth" in attachments))
        if attachments == ("depth",):  # a shadow map, whose depths are evenly spaced
            formats.set_depth_bits(16)
            formats.set_rgb_color(True)
            formats.set_rgba_bits(8, 0, 0, 0)  # Panda3D would add a full colour buffer
        host = device.output
        flags = GraphicsPipe.BF_refuse_window | GraphicsPipe.BF_resizeable
        self.buffer = device.engine.make_output(
            host.get_pipe(),
            "pass",
            order,
            formats,
            WindowProperties(size=(16, 16)),
            flags,
            host.get_gsg(),
            host,
        )
        if self.buffer is None:
            raise device.failure("the driver cannot draw into textures", take_log())
        self.textures = {attachment: Texture(attachment) for attachment in attachments}
        for attachment, texture in self.textures.items():
            texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
            texture.minfilter = texture.magfilter = SamplerState.FT_nearest
            self.buffer.add_render_texture(texture, GraphicsOutput.RTM_bind_or_copy, _ATTACHMENTS[attachment])
        self.buffer.set_clear_color((0, 0, 0, 0))
        self.buffer.set_clear_color_active(cleared)
        self.buffer.set_clear_depth_active("depth" in attachments)
        self.buffer.set_active(False)
        draw_into(self.buffer, self.root)

        # Panda3D reaches a buffer's regions only if its framebuffer is complete.
        self._errors: list[int] = []
        self.buffer.make_display_region().set_draw_callback(
            PythonCallbackObject(lambda data, errors=self._errors: errors.append(take_error()))
        )

    def set_content(self, content: Any) -> None:
        if content is not self._content:
            self._content = content
            self.root.node().remove_all_children()
            content.instance_to(self.root)

    def schedule(self, width: int, height: int) -> None:
        """Activates the pass for the next frame."""
        if tuple(self.buffer.get_size()) != (width, height):
            if max(width, height) > (most := self._device.largest_texture):  # Panda3D would shrink it silently
                raise self._device.failure(f"it needs {width}x{height} pixels, and textures end at {most}", "")
            self.buffer.set_size(width, height)
        self.buffer.set_active(True)

    def after_frame(self) -> int:
        """Deactivates the pass if it was drawn. Returns OpenGL's error code from drawing it, or 0."""
        if not self._errors:
            return 0
        self.buffer.set_active(False)
        return self._errors.pop()

    def close(self) -> None:
        self._device.engine.remove_window(self.buffer)
        for texture in self.textures.values():
            texture.release_all()  # Panda3D's cache of states may hold on to it for long
