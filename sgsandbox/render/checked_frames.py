"""Drawing frames so that a driver's failure is an error. OpenGL itself only leaves the picture black."""

import time
from collections.abc import Sequence

from panda3d.core import NodePath

from sgsandbox.interrupts import Uninterrupted
from sgsandbox.render import shaders
from sgsandbox.render.device import Device, take_log
from sgsandbox.render.passes import Pass

_LAST = 99  # sort order: after every other pass, and before the window
_PROBE_EVERY = 1.0  # seconds; reading back makes the CPU wait for the GPU
_TRIES, _PAUSE = 100, 0.05  # frames, and seconds between them
_LOST = "the OpenGL context was lost"
# OpenGL's other errors only mean that one call was ignored. Panda3D causes some as it tries what a driver can do.
_FATAL = {0x505: "the graphics card is out of memory", 0x506: "a framebuffer is incomplete", 0x507: _LOST}


class CheckedFrames:
    def __init__(self, device: Device, passes: Sequence[Pass]) -> None:
        self._device = device
        # The probe is cleared to a new colour each time. Reading another colour back means that the context is lost.
        self._probe = Pass(device, _LAST, NodePath("nothing"), "color", cleared=True)
        self._passes = (*passes, self._probe)
        self._level, self._probe_due = 0, 0.0

    def draw(self) -> None:
        """Draws one frame. A window that is being resized skips it, and its passes then stay scheduled."""
        is_due = time.monotonic() >= self._probe_due
        if is_due:
            self._schedule_probe()
        if self._render() and is_due:
            self.check_context()

    def finish(self) -> None:
        """Draws frames until no pass is left scheduled."""
        self._schedule_probe()
        for _ in range(_TRIES):
            if self._render():
                return
            time.sleep(_PAUSE)
        raise self._device.failure("the driver draws nothing", take_log())

    def check_context(self) -> None:
        """Raises unless the context has worked from before the last `finish` until now."""
        if self.read(self._probe, "color")[:4] != bytes([self._level] * 4):
            raise self._device.failure(_LOST, take_log())

    def read(self, render_pass: Pass, attachment: str) -> bytes:
        """The texture's pixels, as BGRA from the bottom row up."""
        texture = render_pass.textures[attachment]
        if not self._device.engine.extract_texture_data(texture, self._device.output.get_gsg()):
            raise self._device.failure(_LOST, take_log())
        return bytes(texture.get_ram_image())

    def close(self) -> None:
        self._probe.close()

    def _schedule_probe(self) -> None:
        self._level, self._probe_due = self._level % 254 + 1, time.monotonic() + _PROBE_EVERY
        self._probe.buffer.set_clear_color((self._level / 255,) * 4)
        self._probe.schedule(16, 16)

    def _render(self) -> bool:
        """Returns whether every scheduled pass was drawn."""
        device = self._device
        with Uninterrupted():  # Panda3D drops what is raised in a callback
            device.engine.render_frame()
        log, context = take_log(), device.output.get_gsg()
        errors = [render_pass.after_frame() for render_pass in self._passes]
        undrawn = [render_pass for render_pass in self._passes if render_pass.buffer.is_active()]
        if rejected := shaders.take_rejected():
            raise device.failure(f"the driver rejected the shader {' and '.join(rejected)}", log)
        if context is None or not (context.is_valid() and context.is_active()):
            raise device.failure(_LOST, log)
        for code in filter(_FATAL.get, errors):
            raise device.failure(_FATAL[code], f"OpenGL error {code:#x}\n{log}".strip())
        if undrawn and log:
            width, height = undrawn[0].buffer.get_size()
            problem = _LOST if self._probe in undrawn else f"a framebuffer of {width}x{height} pixels is incomplete"
            raise device.failure(problem, log)
        return not undrawn
