"""`sgsandbox doctor`: checks the installation, and prints what a bug report needs."""

import platform
import sys
from collections.abc import Callable
from importlib import metadata
from typing import TYPE_CHECKING

from sgsandbox.cli.sources import report_compiling
from sgsandbox.errors import described
from sgsandbox.grammar.loading import load
from sgsandbox.interrupts import Uninterrupted

if TYPE_CHECKING:
    from sgsandbox.render.device import Device

_LIBRARIES = ("sgsandbox", "numba", "llvmlite", "numpy", "panda3d", "imgui-bundle", "pillow")


def _system() -> str:
    with Uninterrupted():
        from llvmlite.binding import get_host_cpu_name

    versions = ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)
    return f"{platform.platform()}, {get_host_cpu_name()}; Python {sys.version.split()[0]}; {versions}"


def _engine() -> str:
    with Uninterrupted():
        from sgsandbox.kernels.cache import filled_folders
        from sgsandbox.kernels.threads import thread_count
        from sgsandbox.world import World
        from sgsandbox.world.kernel_examples import compile_all

    report_compiling()
    compile_all()
    world = World(load("tree"))
    world.step(20)
    folders = " and ".join(map(str, filled_folders())) or "memory only"
    return f"compiled into {folders}; grew {len(world.things())} things; threads: {thread_count()}"


def _checked(device: "Device") -> str:
    with Uninterrupted():
        from sgsandbox.cli.known_scene import check_pixels

    check_pixels(device)
    return f"drawn by {device.driver}"


def _pictures() -> str:
    with Uninterrupted():
        from sgsandbox.render.device import offscreen_device

    with offscreen_device() as device:
        return _checked(device)


def _window() -> str:
    with Uninterrupted():
        from panda3d.core import NodePath, Texture

        from sgsandbox.app.window import SIZE
        from sgsandbox.render.device import window_device
        from sgsandbox.render.passes import draw_into
        from sgsandbox.render.shaders import program
        from sgsandbox.render.shapes import attach, points

    device = window_device("sgsandbox doctor", SIZE)
    try:
        panels = NodePath("panels")  # so that the driver is given their shader too
        attach(panels, points(0, 1)).set_shader(program("gui.vert", "gui.frag"))
        panels.set_shader_inputs(screen=SIZE, image=Texture())
        draw_into(device.output, panels)
        width, height = device.output.get_size()
        return f"opens at {width}x{height}, zoom {device.zoom:g}, {_checked(device)}"
    finally:
        device.close()


def _data_folder() -> str:
    with Uninterrupted():
        from sgsandbox.app.model.user_data import UserData
        from sgsandbox.files import check_writable

    user_data = UserData()
    user_data.close()
    check_writable(user_data.folder / "preferences.json")
    return f"unsaved work and kept templates go to {user_data.folder}"


def examine() -> bool:
    checks: dict[str, Callable[[], str]] = {
        "Engine": _engine,
        "Pictures": _pictures,
        "Window": _window,
        "Files": _data_folder,
    }
    healthy = True
    print(f"System: {_system()}")
    for name, check in checks.items():
        try:
            print(f"{name}: ok, {check()}", flush=True)
        except Exception as error:  # noqa: BLE001 (a broken installation may raise anything)
            print(f"{name}: FAILED. {described(error)}", flush=True)
            healthy = False
    return healthy
