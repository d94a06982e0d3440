"""An OpenGL context, in a window or with no display at all."""

import atexit
import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from panda3d.core import (
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsPipe,
    GraphicsPipeSelection,
    Notify,
    StringStream,
    WindowProperties,
    load_prc_file_data,
    unload_prc_file,
)

from sgsandbox.errors import SetupError

OPENGL = (3, 3)

load_prc_file_data(
    "sgsandbox",
    "\n".join(
        [
            # Many drivers give exactly the version that is asked for. This one is a core profile, as macOS needs.
            "gl-version {} {}".format(*OPENGL),
            "cache-generated-shaders false",  # or one that was rejected would never be tried again
            "textures-power-2 none",
            "model-cache-dir",
            "notify-level error",
            "print-pipe-types false",
            "sync-video true",
        ]
    ),
)

# Panda3D reports a driver's errors only in its log, and raises nothing.
_LOG = StringStream()
Notify.ptr().set_ostream_ptr(_LOG, False)


@atexit.register
def _release_log() -> None:
    """Panda3D logs errors during shutdown, after Python has freed the log stream."""
    load_prc_file_data("sgsandbox at exit", "notify-level fatal")
    Notify.ptr().set_ostream_ptr(None, False)


_LINUX_REMEDY = "on Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libgl1-mesa-dri libx11-6 libxext6"
_SOFTWARE = ("llvmpipe", "softpipe", "software", "basic render")
_LOG_LINES = 20
_ONE_AT_A_TIME = threading.Lock()

# In pixels at a scale factor of 1.
_TITLE_BAR, _BORDER = 38, 8
_PANELS = 110  # a Mac's menu bar and Dock, or a desktop's panels

_GET_WORK_AREA = 0x30


def take_log() -> str:
    """The errors that were logged since the last call, each once."""
    text = _LOG.data.decode(errors="replace")
    _LOG.clear_data()
    return "\n".join(list(dict.fromkeys(filter(None, text.splitlines())))[:_LOG_LINES])


@cache
def _opengl() -> Any:
    if sys.platform == "win32":
        return ctypes.windll.opengl32
    return ctypes.CDLL(
        "/System/Library/Frameworks/OpenGL.framework/OpenGL" if sys.platform == "darwin" else "libGL.so.1"
    )


def take_error() -> int:
    """OpenGL's own error code, while a frame is being drawn. Panda3D asks only once a second."""
    return int(_opengl().glGetError())


class ScreenRect(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def _work_area(width: int, height: int, zoom: float) -> ScreenRect:
    """The main screen without its taskbar. Panda3D knows only its whole size."""
    if sys.platform == "win32":
        sides = (ctypes.c_long * 4)()
        ctypes.windll.user32.SystemParametersInfoW(_GET_WORK_AREA, 0, sides, 0)
        return ScreenRect(sides[0], sides[1], sides[2] - sides[0], sides[3] - sides[1])
    return ScreenRect(0, 0, width, height - round(_PANELS * zoom))


def fit_window(size: tuple[int, int], zoom: float, area: ScreenRect) -> ScreenRect:
    """The client rectangle of a window centred in the area: `size` × `zoom`, or less if that does not fit."""
    title_bar, border = round(_TITLE_BAR * zoom), round(_BORDER * zoom)
    room = area.width - 2 * border, area.height - title_bar - border
    # A screen that does not know its size says 0.
    width, height = (min(round(side * zoom), most) if most > 0 else side for side, most in zip(size, room, strict=True))
    left, top = max(room[0] - width, 0) // 2, max(room[1] - height, 0) // 2
    return ScreenRect(area.left + border + left, area.top + title_bar + top, width, height)


class Device(NamedTuple):
    engine: Any
    output: Any  # the window, or a tiny buffer that only holds the context
    driver: str  # its name, maker and OpenGL version

    @property
    def is_software(self) -> bool:
        return any(word in self.driver.lower() for word in _SOFTWARE)

    @property
    def zoom(self) -> float:
        """The display's scale factor: 1 for a standard screen, more for a high-DPI one."""
        return float(self.output.get_pipe().get_display_zoom())

    @property
    def largest_texture(self) -> int:
        return int(self.output.get_gsg().get_max_texture_dimension())

    def failure(self, problem: str, log: str) -> SetupError:
        return SetupError(
            f"Drawing failed: {problem}. Update the graphics driver, and if that does not help, "
            f"report this with what `sgsandbox doctor` prints.\nDriver: {self.driver}\nLog: {log or 'empty'}"
        )

    def close(self) -> None:
        self.engine.remove_all_windows()


def _first_device(
    modules: tuple[str, ...], size: tuple[int, int], title: str | None, version: tuple[int, int]
) -> Device | None:
    """Of the first of Panda3D's display modules that gives at least this version. With a title, it opens a window."""
    for module in modules:
        pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
        if pipe is None or not pipe.is_valid():
            continue
        colors = FrameBufferProperties()
        colors.set_rgba_bits(8, 8, 8, 0)
        colors.set_rgb_color(True)
        colors.set_back_buffers(int(title is not None))
        if title is None:
            properties, flags = WindowProperties(size=size), GraphicsPipe.BF_refuse_window
        else:
            zoom = max(pipe.get_display_zoom(), 1.0)
            rect = fit_window(size, zoom, _work_area(pipe.display_width, pipe.display_height, zoom))
            properties, flags = WindowProperties(title=title, size=rect[2:]), GraphicsPipe.BF_require_window
            if sys.platform == "win32":  # elsewhere the window manager picks the position, and knows of other screens
                properties.origin = rect[:2]
        engine = GraphicsEngine(pipe)
        output = engine.make_output(pipe, "sgsandbox", 100, colors, properties, flags)
        engine.open_windows()
        context = output and output.is_valid() and output.get_gsg()
        if context and (context.driver_version_major, context.driver_version_minor) >= version:
            driver = f"{context.driver_renderer}, {context.driver_vendor}, OpenGL {context.driver_version}"
            return Device(engine, output, driver)
        engine.remove_all_windows()
    return None


def _driver_of_any_version(modules: tuple[str, ...], size: tuple[int, int], title: str | None) -> str:
    """Only a context can tell the driver's name. Empty if there is none."""
    page = load_prc_file_data("any version", "gl-version")
    try:
        device = _first_device(modules, size, title, (1, 0))
    finally:
        unload_prc_file(page)
    if device:
        device.close()
    return device.driver if device else ""


def _open(modules: tuple[str, ...], size: tuple[int, int], title: str | None = None) -> Device:
    take_log()
    device, logged = _first_device(modules, size, title, OPENGL), take_log()
    if device:
        return device
    driver = _driver_of_any_version(modules, size, title)
    remedy = _LINUX_REMEDY if sys.platform == "linux" and not driver else "update the graphics driver."
    details = "".join(f"\n{name}: {text}" for name, text in (("Driver", driver), ("Log", logged)) if text)
    raise SetupError(f"Drawing needs OpenGL 3.3, which could not be started; {remedy}{details}")


@contextmanager
def offscreen_device(size: tuple[int, int] = (16, 16)) -> Iterator[Device]:
    with _ONE_AT_A_TIME:
        device = _open(("p3headlessgl", "pandagl"), size)  # EGL needs no display, but only Linux has it
        try:
            yield device
        finally:
            device.close()


def window_device(title: str, size: tuple[int, int]) -> Device:
    """`size` is scaled for a high-DPI screen, and reduced to fit a small one."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise SetupError("There is no display for a window; to grow without one, use: sgsandbox run tree -o tree.png")
    return _open(("pandagl",), size, title)
