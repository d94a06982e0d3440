"""Making sure, before a lesson, that this computer is ready."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from sgsandbox.errors import InputError, SetupError
from sgsandbox.grammar.loading import load, loads

# Calls on every kernel.
_EXERCISE = """
templates:
  moth:
    flight:
    rules: [{produce: {template: dust, count: 40, spread: 99}}, {consume: dust, deposit: {air: near(dust)}}]
  dust:
scents: {air: {min: [-9, -9, 0], max: [9, 9, 0]}}
start: {template: moth, count: 3}
"""


def _engine() -> str:
    from sgsandbox.kernels.threads import thread_count
    from sgsandbox.world import World

    world = World(loads(_EXERCISE))
    world.step(5)
    world.metrics()
    world.remove([0])
    world.restore(world.snapshot())
    for colony in ("ants-trails", "ants-goals", "ants-scripted", "ants-snapshots"):
        World(load(colony)).step()
    return f"compiled; grew {len(world.things())} things; threads: {thread_count()}"


def _pictures() -> str:
    from sgsandbox.render.device import offscreen_device
    from sgsandbox.world import World

    with tempfile.TemporaryDirectory() as folder:
        World(loads(_EXERCISE)).export(Path(folder) / "trial.png")
    with offscreen_device() as device:
        return f"drawn by {device.driver}"


def _window() -> str:
    from sgsandbox.app.window import SIZE
    from sgsandbox.render.device import window_device

    device = window_device("sgsandbox doctor", SIZE)
    driver = device.driver
    device.close()
    return f"opens, drawn by {driver}"


def _own_folder() -> str:
    from sgsandbox.app.model.home import Home
    from sgsandbox.files import check_writable

    home = Home()
    home.close()
    check_writable(home.folder / "preferences.json")
    return f"unsaved work and kept templates go to {home.folder}"


def examine() -> bool:
    checks: dict[str, Callable[[], str]] = {
        "Engine": _engine,
        "Pictures": _pictures,
        "Window": _window,
        "Files": _own_folder,
    }
    healthy = True
    print("The first check takes about a minute on a new computer.")
    for name, check in checks.items():
        try:
            print(f"{name}: ok, {check()}", flush=True)
        except (InputError, SetupError) as error:
            print(f"{name}: FAILED. {error}", flush=True)
            healthy = False
    return healthy
