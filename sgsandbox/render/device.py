"""An OpenGL context, in a window or with no display at all."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from panda3d.core import (
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsPipe,
    GraphicsPipeSelection,
    WindowProperties,
    load_prc_file_data,
)

from sgsandbox.errors import SetupError

load_prc_file_data(
    "sgsandbox",
    "\n".join(
        [
            "gl-version 3 2",  # a core profile, which is all that macOS offers
            "textures-power-2 none",
            "model-cache-dir",
            "notify-level fatal",
            "print-pipe-types false",
            "sync-video true",
        ]
    ),
)

_LINUX_REMEDY = "on Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libgl1-mesa-dri libx11-6 libxext6"
_ONE_AT_A_TIME = threading.Lock()


class Device(NamedTuple):
    engine: Any
    output: Any  # the window, or a tiny buffer that only holds the context

    @property
    def driver(self) -> str:
        return str(self.output.get_gsg().get_driver_renderer())

    @property
    def zoom(self) -> float:
        """How much denser than an ordinary screen this one is."""
        return float(self.output.get_pipe().get_display_zoom())

    def close(self) -> None:
        self.engine.remove_all_windows()


def _open(module: str, properties: Any, flags: int) -> Device | None:
    pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
    if pipe is None or not pipe.is_valid():
        return None
    if flags == GraphicsPipe.BF_require_window and pipe.get_display_zoom() > 1:
        wanted = [side * pipe.get_display_zoom() for side in properties.size]
        properties.size = (int(min(wanted[0], pipe.display_width)), int(min(wanted[1], pipe.display_height)))
    engine = GraphicsEngine(pipe)
    colors = FrameBufferProperties()
    colors.set_rgba_bits(8, 8, 8, 0)
    colors.set_rgb_color(True)
    colors.set_back_buffers(int(flags == GraphicsPipe.BF_require_window))
    output = engine.make_output(pipe, "sgsandbox", 100, colors, properties, flags)
    engine.open_windows()
    context = output and output.is_valid() and output.get_gsg()
    if context and (context.get_driver_version_major(), context.get_driver_version_minor()) >= (3, 3):
        return Device(engine, output)
    engine.remove_all_windows()
    return None


def _no_opengl() -> SetupError:
    remedy = _LINUX_REMEDY if sys.platform == "linux" else "update the graphics driver."
    return SetupError(f"Drawing needs OpenGL 3.3, which could not be started; {remedy}")


@contextmanager
def offscreen_device(size: tuple[int, int] = (16, 16)) -> Iterator[Device]:
    with _ONE_AT_A_TIME:
        properties = WindowProperties(size=size)
        # EGL needs no display, but only Linux has it.
        device = _open("p3headlessgl", properties, GraphicsPipe.BF_refuse_window) or _open(
            "pandagl", properties, GraphicsPipe.BF_refuse_window
        )
        if device is None:
            raise _no_opengl()
        try:
            yield device
        finally:
            device.close()


def window_device(title: str, size: tuple[int, int]) -> Device:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise SetupError("There is no display for a window; to grow without one, use: sgsandbox run tree -o tree.png")
    device = _open("pandagl", WindowProperties(title=title, size=size), GraphicsPipe.BF_require_window)
    if device is None:
        raise _no_opengl()
    return device
