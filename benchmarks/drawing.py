"""The renderer alone at full quality, on whatever driver there is. This is for a graphics card."""

from dataclasses import replace
from statistics import median

import sgsandbox as sg
from benchmarks.timing import row, seconds
from sgsandbox.engine.readout import visible_solids
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import offscreen_device
from sgsandbox.render.renderer import Renderer
from sgsandbox.world import logged_of


def heap(shape, count):
    """A ball of solids in no order, of which about a fifth is filled."""
    radius = count ** (1 / 3) * 1.1
    return f"""
    templates: {{a: {{shape: {shape}, color: {{ramp: forest, over: height, to: {2 * radius}}}}}}}
    start: {{template: a, count: {count}, spread: {radius}, position: [0, 0, {radius}]}}
    """


def frame_time(renderer, camera, size, frames):
    """While the camera moves, with the shadows drawn anew as in a growing world. Fetching the picture is included."""

    def draw(turn):
        renderer.scene.changed = True
        renderer.schedule(replace(camera, azimuth=turn), size, sky=False)
        return renderer.capture()

    return median(seconds(draw, turn) for turn in range(frames))


def drawing(frames=7):
    for shape in ("cube", "sphere"):
        world = sg.World(sg.loads(heap(shape, 1_000_000)))
        solids = visible_solids(logged_of(world).simulation)
        with offscreen_device() as device, Renderer(device, world.grammar) as renderer:
            renderer.scene.show("all", solids)
            rate = 1 / frame_time(renderer, Camera.of(world.grammar, solids, 16 / 9), (1920, 1080), frames)
            row(f"1,000,000 {shape}s at 1920×1080", rate, "a second", least=60, note=device.driver)
